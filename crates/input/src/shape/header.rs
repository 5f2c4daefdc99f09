//! Where a list of pairs starts: after any title lines, and after its header if it has one.

use super::vocabulary::{Naming, is_heading, is_numbered_heading, naming, stem};
use super::{PREAMBLE, filled, is_comment};
use crate::error::{Result, malformed, needs};
use crate::names::{fold, is_blank, trim};
use crate::spec::{Pick, Source};
use crate::table::{Cells, Separator, Table, is_missing, number, value};
use crate::words::listed;

pub struct Opening {
    /// The first row that is no title.
    pub first: usize,
    pub is_header: bool,
}

/// The cells of a row, without the `#` that some programs put before a header.
pub fn headings(table: &Table, row: usize) -> Vec<String> {
    let cells = table.cells(row);
    let mut headings: Vec<String> = cells.iter().map(|cell| trim(cell).to_owned()).collect();
    if headings[0] == "#" && table.separator() == Some(Separator::Spaces) && headings.len() > 1 {
        headings.remove(0);
    } else if headings[0].len() > 1 {
        headings[0] = headings[0].trim_start_matches(['#', ' ']).to_owned();
    }
    headings
}

/// The first row that has the column names of `columns`, or else both entity types.
pub fn named_header(table: &Table, source: &Source, types: [&str; 2]) -> Option<usize> {
    let picked: Vec<String> = (source.columns.iter())
        .filter_map(|pick| match pick {
            Pick::Named(name) => Some(fold(name)),
            Pick::Nth(_) => None,
        })
        .collect();
    let names_them = |&row: &usize| {
        let headings = headings(table, row);
        if !picked.is_empty() {
            let headings: Vec<String> = headings.iter().map(|heading| fold(heading)).collect();
            return picked.iter().all(|name| headings.contains(name));
        }
        let naming_of = |end: usize| {
            let names = |&nth: &usize| naming(&headings[nth], types[end]) != Naming::Not;
            (0..headings.len()).filter(names).collect::<Vec<_>>()
        };
        let (first, second) = (naming_of(0), naming_of(1));
        first.iter().any(|a| second.iter().any(|b| a != b))
    };
    let is_narrow = |&row: &usize| table.cells(row).len() <= 500;
    let rows = (0..table.len().min(PREAMBLE)).take_while(is_narrow);
    // In lines divided by spaces, a title such as "drug target pairs" also names both.
    let mut naming_rows = rows.filter(names_them);
    let first = naming_rows
        .next()
        .filter(|_| source.header != Some(false))?;
    let is_title = !is_as_wide(table, first, super::usual_width(table));
    Some(naming_rows.next().filter(|_| is_title).unwrap_or(first))
}

/// R leaves out the heading of its row names.
fn is_as_wide(table: &Table, row: usize, width: usize) -> bool {
    (width.saturating_sub(1)..=width).contains(&headings(table, row).len())
}

pub fn opening(table: &Table, source: &Source, types: [&str; 2], width: usize) -> Result<Opening> {
    let is_spaced = matches!(table.separator(), Some(Separator::Spaces | Separator::Gaps));
    let header = |first| Opening {
        first,
        is_header: true,
    };
    let named = named_header(table, source, types);
    if let Some(row) = named.filter(|&row| !is_spaced || is_as_wide(table, row, width)) {
        return Ok(header(row));
    }
    let is_title = |&row: &usize| {
        let cells = table.cells(row);
        filled(&cells) < 2 || is_comment(&cells, table) || (is_spaced && cells.len() != width)
    };
    let first = (0..table.len()).find(|row| !is_title(row)).ok_or_else(|| {
        let cause = "no line has two cells; if linkfold took the wrong separator, set `separator`";
        needs("separator", cause)
    })?;
    let is_of_headings = |&row: &usize| {
        let headings = headings(table, row);
        let count = headings
            .iter()
            .filter(|cell| is_heading(cell, &types))
            .count();
        count >= 2 && count * 2 >= filled(&headings) && !is_title(&row)
    };
    // `Bacteria` and `Cancer` may also be a link.
    let is_unique = |&row: &usize| {
        let own = table.cells(row);
        !likeness(table, &own, row + 1)
            .iter()
            .any(|column| column.recurs)
    };
    let evident = (first..table.len().min(PREAMBLE))
        .find(is_of_headings)
        .filter(is_unique);
    let is_picked_by_name = source.columns.iter().any(|p| matches!(p, Pick::Named(_)));
    let is_header = match (source.header, evident) {
        (Some(false), _) => false,
        (_, Some(row)) => return Ok(header(row)),
        (Some(true), _) => true,
        (None, _) => is_picked_by_name || judge(table, first, types)?,
    };
    Ok(Opening { first, is_header })
}

/// How a cell of the first line compares with the cells below it.
#[derive(Clone, Default)]
struct Likeness {
    recurs: bool,
    shares_stem: bool,
    numbers_below: bool,
    zero_below: bool,
    words_below: bool,
}

fn likeness(table: &Table, own: &Cells, start: usize) -> Vec<Likeness> {
    let (mut columns, mut cells) = (vec![Likeness::default(); own.len()], Vec::new());
    for row in start..table.len() {
        table.fill(row, &mut cells);
        for ((column, own), cell) in columns.iter_mut().zip(own).zip(&cells) {
            column.recurs |= !is_blank(own) && trim(own).eq_ignore_ascii_case(trim(cell));
            column.zero_below |= trim(cell) == "0";
            column.shares_stem |= stem(own).is_some_and(|own| stem(cell) == Some(own));
            if !column.words_below && !is_missing(cell) {
                match value(cell) {
                    Some(_) => column.numbers_below = true,
                    None => column.words_below = true,
                }
            }
        }
        if columns.iter().all(|column| column.recurs) {
            break;
        }
    }
    columns
}

/// Whether a first line that does not name the types is a header.
fn judge(table: &Table, row: usize, types: [&str; 2]) -> Result<bool> {
    let own = table.cells(row);
    let below = likeness(table, &own, row + 1);
    let columns = || (own.iter().zip(&below)).filter(|(cell, _)| !is_missing(cell));
    let is_numeric = |column: &Likeness| column.numbers_below && !column.words_below;
    let is_default_header = (own.iter().enumerate()).all(|(nth, cell)| *cell == nth.to_string());
    let has_digit = |cell: &str| cell.contains(|c: char| c.is_ascii_digit());
    let verdict = if columns().any(|(cell, column)| is_numeric(column) && value(cell).is_none()) {
        // Unless that is one faulty value in a line of data.
        let is_data = columns().any(|(_, column)| column.recurs);
        (!is_data).then_some(true)
    } else if is_default_header && !below.iter().take(2).any(|column| column.zero_below) {
        below
            .iter()
            .any(|column| column.words_below)
            .then_some(true)
    } else if columns().any(|(cell, column)| column.recurs && !is_heading(cell, &types))
        || columns().any(|(cell, column)| is_numeric(column) && number(cell).is_some())
    {
        Some(false)
    } else if columns().any(|(_, column)| column.recurs) {
        columns()
            .any(|(cell, _)| !is_heading(cell, &types))
            .then_some(false)
    } else if columns().any(|(cell, _)| types.iter().any(|own| naming(cell, own) != Naming::Not)) {
        Some(true)
    } else if columns().all(|(_, column)| column.shares_stem)
        || columns().any(|(cell, column)| column.shares_stem && has_digit(cell))
    {
        Some(false)
    } else {
        columns()
            .all(|(cell, _)| is_numbered_heading(cell, &types))
            .then_some(true)
    };
    verdict.ok_or_else(|| {
        let cause = format!(
            "cannot tell whether this line ({}) is a header or data; set `header = true` or \
             `header = false`, or `skip` to the number of title lines",
            listed(&own, 5)
        );
        let has_heading = own.iter().any(|cell| is_heading(cell, &types));
        needs("header", cause)
            .at(table.line(row))
            .likely(has_heading)
    })
}

/// Refuses to take for a title a line with a name that the data has too.
pub fn check_titles(table: &Table, titles: usize, start: usize, ends: [usize; 2]) -> Result<()> {
    for row in 0..titles {
        let own = table.cells(row);
        if filled(&own) < 2 || own[0].starts_with('#') {
            continue;
        }
        let below = likeness(table, &own, start);
        let recurs = |end: usize| below.get(end).is_some_and(|column| column.recurs);
        let is_name = |end: usize| recurs(end) && number(&own[end]).is_none();
        if ends.into_iter().any(is_name) || ends.into_iter().all(recurs) {
            let cause = format!(
                "this line looks like data, but the table starts on line {}; mend it, or set \
                 `skip` to pass over it",
                table.line(titles)
            );
            return Err(malformed(cause).at(table.line(row)));
        }
    }
    Ok(())
}
