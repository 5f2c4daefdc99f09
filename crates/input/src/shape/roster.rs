//! A table with an entity on each line: a name, perhaps with its number or its label.

use super::header::headings;
use super::keys::check_name;
use super::profile::Profile;
use super::vocabulary::{Naming, is_heading, may_be_name, naming, stem};
use super::{extent, filled, pick_column};
use crate::error::{Result, malformed, needs};
use crate::limits::ENTITIES;
use crate::names::is_blank;
use crate::spec::{Pick, Source};
use crate::table::{Cells, Expect, Table, cell, number, whole};
use crate::words::{counted, listed, quoted};
use std::collections::BTreeSet;

pub struct Roster {
    pub names: Vec<String>,
    /// The number that the file gives each name, if it has a column of them.
    pub numbers: Option<Vec<u64>>,
    pub description: String,
}

/// The lines below the titles and the header.
struct Entries<'a> {
    table: &'a Table,
    /// Empty texts if there is no header.
    headings: Vec<String>,
    rows: Vec<(usize, Cells<'a>)>,
}

impl<'a> Entries<'a> {
    fn find(table: &'a Table, source: &Source, type_name: &str) -> Result<Self> {
        ENTITIES.check(table.len())?;
        let is_comment = |cells: &Cells| cells[0].starts_with("# ");
        let mut rows: Vec<_> = (0..table.len())
            .map(|row| (row, table.cells(row)))
            .collect();
        rows.retain(|(_, cells)| !is_comment(cells) && filled(cells) > 0);
        let width = rows
            .iter()
            .map(|(_, cells)| extent(cells))
            .max()
            .unwrap_or(1);
        let (start, has_header) = opening(table, &rows, source, type_name)?;
        let mut headings = match has_header {
            true => headings(table, rows[start - 1].0),
            false => Vec::new(),
        };
        if has_header && headings.len() + 1 == width {
            headings.insert(0, String::new());
        }
        headings.resize(width, String::new());
        rows.drain(..start);
        match rows.is_empty() {
            true => Err(malformed("the file lists no names")),
            false => Ok(Self {
                table,
                headings,
                rows,
            }),
        }
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        (self.rows.iter()).map(move |(_, cells)| cell(cells, column))
    }

    fn names(&self, column: usize) -> Result<Vec<String>> {
        let checked = |((row, _), name): (&(usize, Cells), &str)| {
            check_name(name).map_err(|error| error.at(self.table.line(*row)))?;
            Ok(name.to_owned())
        };
        self.rows
            .iter()
            .zip(self.cells(column))
            .map(checked)
            .collect()
    }

    fn numbers(&self, column: usize) -> Option<Vec<u64>> {
        let numbers: Vec<u64> = self.cells(column).map(whole).collect::<Option<_>>()?;
        (numbers.iter().collect::<BTreeSet<_>>().len() == numbers.len()).then_some(numbers)
    }

    fn picked(&self, source: &Source, nth: usize) -> Result<Option<usize>> {
        let absent = || {
            let first = listed(self.table.cells(0), 12);
            malformed(format!(
                "`columns` names a column that the file ({first}) lacks"
            ))
        };
        let column = |pick| pick_column(&self.headings, pick).ok_or_else(absent);
        source.columns.get(nth).map(column).transpose()
    }

    fn named(&self, type_name: &str, among: impl Iterator<Item = usize>) -> Option<usize> {
        let naming = |column: &usize| naming(&self.headings[*column], type_name);
        let among = among.filter(|column| naming(column) != Naming::Not);
        among.min_by_key(|column| std::cmp::Reverse(naming(column)))
    }
}

/// The first entry's place among `rows`, and whether a header precedes it.
fn opening(
    table: &Table,
    rows: &[(usize, Cells)],
    source: &Source,
    type_name: &str,
) -> Result<(usize, bool)> {
    let is_header = |(_, cells): &(usize, Cells)| {
        let is_picked =
            |pick| matches!(pick, &Pick::Named(_)) && pick_column(cells, pick).is_some();
        source.columns.iter().any(is_picked)
            || (cells.iter().take(2)).any(|cell| is_heading(cell, &[type_name]))
    };
    // Only a blank line sets titles off: further down, `disease` is the name of a disease.
    let follows_gap = |&nth: &usize| table.line(rows[nth].0) > table.line(rows[nth - 1].0) + 1;
    let after_titles = (1..rows.len().min(6))
        .find(follows_gap)
        .filter(|_| source.skip.is_none());
    let Some(((row, first), rest)) = rows.split_first() else {
        return Ok((0, false));
    };
    match (source.header, after_titles) {
        (Some(false), _) => return Ok((0, false)),
        (_, Some(nth)) if is_header(&rows[nth]) => return Ok((nth + 1, true)),
        (Some(true), _) => return Ok((1, true)),
        _ => {}
    }
    let below = Profile::of(rest.iter().map(|(_, cells)| cells[0].as_ref()));
    let is_numbered = below.is_numeric() && !below.has_words();
    let is_default = ["0", "x", "V1", ""].contains(&first[0].as_ref()) && below.is_text();
    let is_doubtful =
        first.len() == 1 && may_be_name(&first[0], type_name) && source.columns.is_empty();
    let is_evident =
        is_header(&rows[0]) && !is_doubtful && !(is_numbered && number(&first[0]).is_some());
    let opens_with_title = after_titles == Some(1) && first[0].contains(' ');
    if is_evident || is_default || (is_numbered && number(&first[0]).is_none() && !opens_with_title)
    {
        return Ok((1, true));
    }
    let stems: BTreeSet<_> = rest.iter().map(|(_, cells)| stem(&cells[0])).collect();
    let is_odd = rest.len() >= 5
        && stems.len() == 1
        && !stems.contains(&None)
        && !stems.contains(&stem(&first[0]))
        && !first[0].contains(|c: char| c.is_ascii_digit());
    if is_odd || is_doubtful || opens_with_title {
        let cause = format!(
            "cannot tell whether {} is a name or a heading; give the list as \
             {{ file = \"…\", header = true }} or with `header = false`",
            quoted(&first[0])
        );
        return Err(needs("header", cause).at(table.line(*row)).likely(true));
    }
    Ok((0, false))
}

impl Roster {
    pub fn read(source: &Source, type_name: &str) -> Result<Self> {
        let table = Table::read(source, Expect::Names)?;
        let entries = Entries::find(&table, source, type_name)?;
        let columns = || 0..entries.headings.len();
        let texts = || columns().filter(|&column| Profile::of(entries.cells(column)).is_text());
        let is_counter = |&column: &usize| Profile::of(entries.cells(column)).is_counter();
        let column = (entries.picked(source, 0)?)
            .or_else(|| entries.named(type_name, texts()))
            .or_else(|| {
                texts()
                    .next()
                    .filter(|&column| column < 2 || is_counter(&0))
            })
            .or_else(|| columns().find(|column| !is_counter(column)))
            .unwrap_or(0);
        // Numbers after the name may be counts; they are its index only if they number the lines.
        let mut beside = columns()
            .filter(|other| *other < column || (*other == column + 1 && is_counter(other)));
        let numbers = beside.find_map(|other| entries.numbers(other));
        let names = entries.names(column)?;
        let numbered = if numbers.is_some() {
            "numbered name"
        } else {
            "name"
        };
        let (count, first) = (counted(names.len(), numbered), quoted(&names[0]));
        Ok(Self {
            description: format!("{}; {count}, from {first} on", table.format),
            names,
            numbers,
        })
    }
}

/// Each id with its readable name.
pub fn read_labels(source: &Source, type_name: &str) -> Result<Vec<[String; 2]>> {
    let table = Table::read(source, Expect::Names)?;
    let entries = Entries::find(&table, source, type_name)?;
    let ids = entries.picked(source, 0)?.unwrap_or(0);
    let labels = entries.picked(source, 1)?.unwrap_or(1);
    if entries.headings.len() < 2 {
        return Err(malformed(
            "labels need two columns: the id, then the readable name",
        ));
    }
    let pairs = entries.cells(ids).zip(entries.cells(labels));
    let complete = pairs.filter(|(id, label)| !is_blank(id) && !is_blank(label));
    Ok(complete
        .map(|(id, label)| [id.to_owned(), label.to_owned()])
        .collect())
}
