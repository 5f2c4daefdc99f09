//! A table that is a matrix, with or without names along its top and its side.

use super::keys::check_name;
use super::profile::Profile;
use super::{PREAMBLE, data_rows, extent, filled};
use crate::error::{InputError, Result, malformed};
use crate::limits::{ENTITIES, PAIRS};
use crate::names::{is_blank, trim};
use crate::spec::Source;
use crate::table::{Cells, Separator, Table, value, whole};
use crate::words::{counted, quoted};
use std::collections::BTreeSet;
use std::ops::Range;

pub struct Grid<'a> {
    pub table: &'a Table,
    /// The rows of the table that hold values.
    pub rows: Range<usize>,
    /// The number of values in a full row.
    pub width: usize,
    /// The numbers of columns of text before the values, and after them.
    margins: [usize; 2],
    pub row_names: Option<Vec<String>>,
    pub column_names: Option<Vec<String>>,
    /// The cell above the row names.
    pub corner: String,
}

fn profile(cells: &[impl AsRef<str>]) -> Profile {
    Profile::of(cells.iter().map(AsRef::as_ref))
}

/// Whether the cells may be ids rather than values: all different, and not just 0 and 1.
fn are_distinct_numbers(cells: &[impl AsRef<str>]) -> bool {
    let mut seen = BTreeSet::new();
    let is_new = |cell: &str| whole(cell).is_some_and(|number| seen.insert(number));
    cells.iter().map(AsRef::as_ref).all(is_new) && seen.last() > Some(&1)
}

/// Whether the cells count up from 0 or 1, as the names that pandas makes up.
fn count_up(cells: &[impl AsRef<str>]) -> bool {
    let numbers = || cells.iter().map(|cell| whole(cell.as_ref()));
    [0, 1]
        .iter()
        .any(|&first| numbers().eq((first..first + cells.len() as u64).map(Some)))
}

impl<'a> Grid<'a> {
    pub fn find(table: &'a Table, source: &Source) -> Result<Self> {
        let mut sample: Vec<Cells> = table.sample(0).collect();
        sample.retain(|cells| profile(cells).is_numeric());
        let widest = sample.iter().map(extent).max();
        let widest = widest.ok_or_else(|| malformed("the matrix has no row of numbers"))?;
        // Among counts, numbers that all differ are no sign of ids.
        let has_counts = sample.iter().skip(1).any(|cells| {
            let values = profile(&cells[1..]);
            values.is_whole() && !values.is_binary()
        });
        let (header, start) = opening(table, source.header, widest, has_counts);
        let rows = data_rows(table, start)?;
        ENTITIES.check(rows.len().max(widest - 1))?;
        PAIRS.check(rows.len() * (widest - 1))?;

        let side: Vec<String> = rows
            .clone()
            .map(|row| table.first_cell(row).into())
            .collect();
        let headings = header.map(|row| header_cells(table, row));
        let is_distinct = side.iter().collect::<BTreeSet<_>>().len() == side.len();
        let has_corner = headings.as_ref().is_some_and(|cells| {
            is_blank(&cells[0])
                || (cells.len() < widest && is_distinct && !profile(&side).is_binary())
        });
        let has_ids =
            are_distinct_numbers(&side) && (!has_counts || header.is_some() || count_up(&side));
        let has_side =
            (source.row_names).unwrap_or(has_corner || has_ids || profile(&side).is_text());
        let mut grid = Self {
            table,
            rows,
            width: 0,
            margins: [usize::from(has_side), 0],
            row_names: has_side.then_some(side),
            column_names: None,
            corner: String::new(),
        };
        if header.is_some() {
            grid.widen_margins(widest);
        }
        grid.width = widest.saturating_sub(grid.margins[0] + grid.margins[1]);
        if let Some((row, headings)) = header.zip(headings) {
            grid.head(headings)
                .map_err(|error| error.at(table.line(row)))?;
        }
        for (row, name) in grid.rows.clone().zip(grid.row_names.iter().flatten()) {
            check_name(name).map_err(|error| error.at(table.line(row)))?;
        }
        match grid.width {
            0 => Err(malformed("the matrix has names, but no values")),
            _ => Ok(grid),
        }
    }

    /// Columns of remarks may stand beside the values, and the names may come after them.
    fn widen_margins(&mut self, widest: usize) {
        let sample: Vec<Cells> = self
            .table
            .sample(self.rows.start)
            .take(self.rows.len())
            .collect();
        let is_text = |column: &usize| {
            let mut cells = sample.iter().filter_map(|cells| cells.get(*column));
            let is_long = |cell: &str| trim(cell).chars().nth(1).is_some();
            cells.clone().all(|cell| value(cell).is_none())
                && Profile::of(cells.clone().map(AsRef::as_ref)).count() * 2 > sample.len()
                && cells.any(|cell| is_long(cell))
        };
        let before = self.margins[0];
        self.margins[0] += (before..widest).take_while(is_text).count() * before;
        self.margins[1] = (self.margins[0]..widest).rev().take_while(is_text).count();
        if self.row_names.is_none() && self.margins[1] == 1 {
            let last = |row| {
                self.table
                    .cells(row)
                    .get(widest - 1)
                    .map(|cell| cell.to_string())
            };
            let names: Vec<String> = self
                .rows
                .clone()
                .map(|row| last(row).unwrap_or_default())
                .collect();
            let are_distinct = names.iter().collect::<BTreeSet<_>>().len() == names.len();
            self.row_names = are_distinct.then_some(names);
        }
    }

    fn head(&mut self, mut names: Vec<String>) -> Result<()> {
        let [before, after] = self.margins;
        let widest = before + self.width + after;
        // R writes no corner cell.
        if before > 0 && names.len() + 1 == widest && !is_blank(&names[0]) {
            names.insert(0, String::new());
        }
        if names.len() < before + self.width {
            let (names, width) = (counted(names.len(), "cell"), counted(widest, "cell"));
            return Err(malformed(format!(
                "the header has {names}, and the rows have {width}"
            )));
        }
        if after > 0 {
            names.truncate(before + self.width);
        }
        self.corner = names.drain(..before).next().unwrap_or_default();
        ENTITIES.check(names.len())?;
        names.iter().try_for_each(|name| check_name(name))?;
        self.width = names.len();
        self.column_names = Some(names);
        Ok(())
    }

    /// The values of a row, NaN where a cell has none, without the blank cells that end it.
    pub fn values<'v>(&self, row: usize, values: &'v mut Vec<f64>) -> Result<&'v [f64]> {
        self.table.values(row, values);
        let [before, after] = self.margins;
        let end = before + self.width;
        let are_remarks = |rest: &[f64]| rest.iter().all(|value| value.is_nan());
        if after > 0 && values.get(end..).is_some_and(are_remarks) {
            values.truncate(end);
        } else if values.last().is_some_and(|last| last.is_nan()) {
            values.truncate(extent(&self.table.cells(row)));
        }
        match values.get(before..).unwrap_or_default() {
            values if values.len() > self.width => Err(self.wrong_length(row, values.len())),
            values => Ok(values),
        }
    }

    pub fn wrong_length(&self, row: usize, count: usize) -> InputError {
        let (count, width) = (counted(count, "value"), self.width);
        malformed(format!(
            "this row has {count}, and the matrix has {width} columns"
        ))
        .at(self.table.line(row))
    }

    /// The cells of a row from its first value on.
    pub fn cells(&self, row: usize) -> Cells<'_> {
        self.table
            .cells(row)
            .into_iter()
            .skip(self.margins[0])
            .collect()
    }

    /// An error about the `nth` value of a row.
    pub fn fault(&self, row: usize, nth: usize, is: &str) -> InputError {
        let cell = super::show_cell(&self.cells(row), nth);
        let column = match &self.column_names {
            Some(names) => quoted(&names[nth]),
            None => (self.margins[0] + nth + 1).to_string(),
        };
        malformed(format!("{cell} in column {column} {is}")).at(self.table.line(row))
    }

    pub fn describe(&self) -> String {
        let names = match (&self.row_names, &self.column_names) {
            (Some(_), Some(_)) => "row and column names",
            (Some(_), None) => "row names",
            (None, Some(_)) => "column names",
            (None, None) => "no names",
        };
        let mut words = format!("a {} × {} matrix with {names}", self.rows.len(), self.width);
        let remarks = self.margins[0] + self.margins[1] - usize::from(self.row_names.is_some());
        if remarks > 0 {
            words += &format!("; not used: {} of text", counted(remarks, "column"));
        }
        let titles = self.rows.start - usize::from(self.column_names.is_some());
        words + &super::describe_framing(self.table, titles, &self.rows)
    }
}

fn header_cells(table: &Table, row: usize) -> Vec<String> {
    let cells = table.cells(row);
    let cells = &cells[..extent(&cells).max(1)];
    let names = cells
        .iter()
        .skip(usize::from(is_marked(table, cells) && cells.len() > 1));
    names
        .map(|name| name.strip_prefix("# ").unwrap_or(name).to_owned())
        .collect()
}

/// NumPy writes a header as a comment.
fn is_marked(table: &Table, cells: &[impl AsRef<str>]) -> bool {
    cells[0].as_ref() == "#" && table.separator() == Some(Separator::Spaces)
}

/// The header's row if there is one, and the first row of values.
fn opening(
    table: &Table,
    stated: Option<bool>,
    widest: usize,
    has_counts: bool,
) -> (Option<usize>, usize) {
    let (mut header, mut first_values) = (None, None);
    for row in 0..table.len().min(PREAMBLE) {
        let cells = table.cells(row);
        let cells = &cells[..extent(&cells).max(1)];
        let (corner, body) = (&cells[0], &cells[1..]);
        let is_comment = is_marked(table, cells) || corner.starts_with("# ");
        let count = filled(cells) - usize::from(is_marked(table, cells));
        let is_wide = count + 1 >= widest && count > 1 && !(is_comment && count > widest);
        let has_ids = || match is_blank(corner) {
            true => are_distinct_numbers(body) || count_up(body),
            false => {
                are_distinct_numbers(body) && (!has_counts || count_up(body) || count_up(cells))
            }
        };
        let is_header = match stated {
            Some(false) => false,
            _ if is_wide && profile(body).is_text() => true,
            _ if !is_wide || header.is_some() => false,
            Some(true) => true,
            None => row + 1 < table.len() && has_ids(),
        };
        if is_header {
            (header, first_values) = (Some(row), None);
        } else if !is_comment && (is_wide || profile(cells).is_numeric()) {
            // "Rows: 40" above a header is no row of values, but such a line opens a triangle.
            first_values.get_or_insert(row);
            if count > 2 || is_wide {
                break;
            }
        }
    }
    match header {
        Some(row) => (header, row + 1),
        None => (None, first_values.unwrap_or(0)),
    }
}
