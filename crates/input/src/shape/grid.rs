//! A table that is a matrix, with or without names along its top and its side.

use super::profile::Profile;
use super::words::is_total;
use super::{PREAMBLE, check_name, extent, filled};
use crate::error::{InputError, Result, malformed};
use crate::limits::{ENTITIES, PAIRS};
use crate::names::{is_blank, trim};
use crate::spec::Source;
use crate::table::{Cells, Separator, Table, whole};
use crate::wording::{counted, quoted};
use std::collections::BTreeSet;
use std::ops::Range;

pub struct Grid<'a> {
    pub table: &'a Table,
    /// The rows of the table that hold values.
    pub rows: Range<usize>,
    /// The number of values in a full row.
    pub width: usize,
    pub row_names: Option<Vec<String>>,
    pub column_names: Option<Vec<String>>,
    /// The cell above the row names.
    pub corner: String,
}

fn profile(cells: &[impl AsRef<str>]) -> Profile {
    Profile::of(cells.iter().map(AsRef::as_ref))
}

/// Whether the cells are ids or positions rather than values: all different, and not just 0 and 1.
fn are_numbered(cells: &[impl AsRef<str>]) -> bool {
    let numbers: Option<BTreeSet<u64>> = cells.iter().map(|cell| whole(cell.as_ref())).collect();
    numbers.is_some_and(|numbers| numbers.len() == cells.len() && numbers.last() > Some(&1))
}

impl<'a> Grid<'a> {
    pub fn find(table: &'a Table, source: &Source) -> Result<Self> {
        let widest = table.sample(0).filter(|cells| profile(cells).is_numeric());
        let widest = widest.map(|cells| extent(&cells)).max();
        let widest = widest.ok_or_else(|| malformed("the matrix has no row of numbers"))?;
        let (header, start) = opening(table, source.header, widest);
        let has_total = table.len() > start + 1 && is_total(&table.first_cell(table.len() - 1));
        let rows = start..table.len() - usize::from(has_total);
        if rows.is_empty() {
            return Err(malformed("there is a header, but no data below it"));
        }
        ENTITIES.check(rows.len().max(widest - 1))?;
        PAIRS.check(rows.len() * (widest - 1))?;

        let side: Vec<String> = rows
            .clone()
            .map(|row| table.first_cell(row).into())
            .collect();
        let header = header.map(|row| (row, header_cells(table, row)));
        let has_blank_corner = (header.as_ref()).is_some_and(|(_, cells)| is_blank(&cells[0]));
        let is_named = || has_blank_corner || profile(&side).is_text() || are_numbered(&side);
        let has_row_names = source.row_names.unwrap_or_else(is_named);
        let mut grid = Self {
            table,
            rows,
            width: widest - usize::from(has_row_names),
            row_names: has_row_names.then_some(side),
            column_names: None,
            corner: String::new(),
        };
        if let Some((row, cells)) = header {
            grid.head(cells).map_err(|e| e.at(table.line(row)))?;
        }
        for (row, name) in grid.rows.clone().zip(grid.row_names.iter().flatten()) {
            check_name(name).map_err(|error| error.at(table.line(row)))?;
        }
        match grid.width {
            0 => Err(malformed("the matrix has names, but no values")),
            _ => Ok(grid),
        }
    }

    fn head(&mut self, mut names: Vec<String>) -> Result<()> {
        // R writes no corner cell.
        let has_corner = names.len() > self.width || is_blank(&names[0]);
        if self.row_names.is_some() && has_corner {
            self.corner = trim(&names.remove(0)).to_owned();
        }
        if names.len() < self.width {
            let (names, width) = (counted(names.len(), "name"), self.width);
            return Err(malformed(format!(
                "the header has {names} for {width} columns"
            )));
        }
        ENTITIES.check(names.len())?;
        names.iter().try_for_each(|name| check_name(name))?;
        self.width = names.len();
        self.column_names = Some(names);
        Ok(())
    }

    /// The values of a row, NaN where a cell has none, without the blank cells that end it.
    pub fn values<'v>(&self, row: usize, values: &'v mut Vec<f64>) -> Result<&'v [f64]> {
        self.table.values(row, values);
        let skip = usize::from(self.row_names.is_some());
        if values.len() > skip && values.last().is_some_and(|last| last.is_nan()) {
            values.truncate(extent(&self.table.cells(row)).max(skip));
        }
        match values.len() - skip {
            count if count > self.width => Err(self.wrong_length(row, count)),
            _ => Ok(&values[skip..]),
        }
    }

    pub fn wrong_length(&self, row: usize, count: usize) -> InputError {
        let (count, width) = (counted(count, "value"), self.width);
        malformed(format!(
            "this row has {count}, and the matrix has {width} columns"
        ))
        .at(self.table.line(row))
    }

    /// The cells of a row that hold its values.
    pub fn cells(&self, row: usize) -> Cells<'_> {
        let mut cells = self.table.cells(row);
        cells.drain(..usize::from(self.row_names.is_some()));
        cells
    }

    /// An error about the `nth` value of a row.
    pub fn fault(&self, row: usize, nth: usize, is: &str) -> InputError {
        let cells = self.cells(row);
        let cell = match cells.get(nth).filter(|cell| !is_blank(cell)) {
            Some(cell) => quoted(cell),
            None => "the empty cell".to_owned(),
        };
        let column = match &self.column_names {
            Some(names) => quoted(&names[nth]),
            None => (nth + 1 + usize::from(self.row_names.is_some())).to_string(),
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
        let total = match self.rows.end < self.table.len() {
            true => ", and a last row of totals",
            false => "",
        };
        format!(
            "a {} × {} matrix with {names}{total}",
            self.rows.len(),
            self.width
        )
    }
}

fn header_cells(table: &Table, row: usize) -> Vec<String> {
    let cells = table.cells(row);
    let is_marked = cells[0] == "#" && table.separator() == Some(Separator::Spaces);
    let names = cells[..extent(&cells).max(1)]
        .iter()
        .skip(usize::from(is_marked && cells.len() > 1));
    names.map(|name| name.to_string()).collect()
}

/// The header's row if there is one, and the first row of values.
fn opening(table: &Table, stated: Option<bool>, widest: usize) -> (Option<usize>, usize) {
    let (mut header, mut first_values) = (None, None);
    for row in 0..table.len().min(PREAMBLE) {
        let cells = table.cells(row);
        let cells = &cells[..extent(&cells).max(1)];
        let body = &cells[1..];
        let is_wide = filled(cells) + 1 >= widest && filled(cells) > 1;
        let is_first_wide = is_wide && header.is_none();
        let has_ids = || {
            are_numbered(body)
                || (is_blank(&cells[0]) && filled(body) + 1 == widest && is_pair_of_ids(body))
        };
        let is_header = match stated {
            Some(false) => false,
            _ if is_wide && profile(body).is_text() => true,
            Some(true) => is_first_wide,
            None => is_first_wide && row + 1 < table.len() && has_ids(),
        };
        if is_header {
            (header, first_values) = (Some(row), None);
        } else if profile(cells).is_numeric() && !cells[0].starts_with('#') {
            // "Rows: 40" above a header is no row of values, but such a line opens a triangle.
            first_values.get_or_insert(row);
            if filled(cells) > 2 || is_wide {
                break;
            }
        }
    }
    match header {
        Some(row) => (header, row + 1),
        None => (None, first_values.unwrap_or(0)),
    }
}

/// The header that pandas gives two unnamed columns.
fn is_pair_of_ids(cells: &[impl AsRef<str>]) -> bool {
    cells.iter().map(AsRef::as_ref).eq(["0", "1"])
}
