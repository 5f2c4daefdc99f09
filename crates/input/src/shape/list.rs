//! A table with a pair on each line, and which of its columns hold the pair.

use super::header::{Opening, check_titles, headings, opening};
use super::keys::{Keys, Spellings};
use super::profile::Profile;
use super::vocabulary::{Naming, heads_values, naming};
use super::{data_rows, describe_framing, filled, is_comment, show_cell, usual_width};
use crate::error::{InputError, Result, malformed, needs};
use crate::names::{fold, is_blank, trim};
use crate::spec::{Pick, Source};
use crate::table::{Cells, Separator, Table};
use crate::words::{counted, listed, printable, quoted};
use linkfold_study::suggestion;
use std::ops::Range;

pub struct List<'a> {
    pub table: &'a Table,
    /// One for each column; all empty if there is no header.
    pub headings: Vec<String>,
    /// One for each column, if there are more than two.
    profiles: Vec<Profile>,
    has_header: bool,
    titles: usize,
    rows: Range<usize>,
    /// The columns of the two entity types.
    pub ends: [usize; 2],
    /// Whether the header or the study says which type is in which column.
    pub is_oriented: bool,
}

/// What a pass over the lines found, besides the pairs.
pub struct Walked {
    pub keys: [Keys; 2],
    /// The lines that lack one of their two names.
    pub incomplete: usize,
}

impl Walked {
    /// The keys of a file in which every line must have both names.
    pub fn complete(self) -> Result<[Keys; 2]> {
        match self.incomplete {
            0 => Ok(self.keys),
            lines => Err(malformed(format!(
                "a name is missing on {}",
                counted(lines, "line")
            ))),
        }
    }
}

impl<'a> List<'a> {
    pub fn find(table: &'a Table, source: &Source, types: [&str; 2]) -> Result<Self> {
        let width = usual_width(table);
        let Opening { first, is_header } = opening(table, source, types, width)?;
        let start = first + usize::from(is_header);
        let rows = data_rows(table, start)?;
        let mut headings = match is_header {
            true => headings(table, first),
            false => vec![String::new(); width.max(2)],
        };
        let width = width.max(headings.len());
        let profiles = match width {
            ..=2 => Vec::new(),
            _ => Profile::of_columns(table, rows.clone(), width),
        };
        let is_used = |column: usize| profiles.get(column).is_some_and(|p| !p.is_empty());
        if headings.len() + 1 == width && is_used(width - 1) && profiles[0].is_counter() {
            headings.insert(0, String::new());
        }
        let mut list = Self {
            table,
            headings,
            profiles,
            has_header: is_header,
            titles: first,
            rows,
            ends: [0, 1],
            is_oriented: true,
        };
        list.choose_ends(source, types)?;
        check_titles(table, first, start, list.ends)?;
        Ok(list)
    }

    fn choose_ends(&mut self, source: &Source, types: [&str; 2]) -> Result<()> {
        if let [first, second, ..] = &source.columns[..] {
            self.ends = [self.column(first)?, self.column(second)?];
        } else if source.columns.is_empty() {
            self.ends = self.evident_ends(types)?;
        }
        match self.ends[0] == self.ends[1] || source.columns.len() == 1 {
            true => Err(needs(
                "columns",
                "`columns` must name two different columns",
            )),
            false => Ok(()),
        }
    }

    fn evident_ends(&mut self, types: [&str; 2]) -> Result<[usize; 2]> {
        let [rows, columns] = types.map(|type_name| self.named(type_name));
        let generic = [self.named("row"), self.named("column")];
        let unclear = || self.unclear_ends(types);
        Ok(match (&rows[..], &columns[..]) {
            (&[row], &[column]) if row != column => [row, column],
            (&[first, second], _) if rows == columns => [first, second],
            ([], []) if generic.iter().all(|named| named.len() == 1) => generic.map(|n| n[0]),
            (rows, columns) => {
                let [first, second] = self.only_ends().ok_or_else(unclear)?;
                let is_in = |named: &[usize], column| named.is_empty() || named == [column];
                let straight = is_in(rows, first) && is_in(columns, second);
                let swapped = is_in(rows, second) && is_in(columns, first);
                let is_value = |end: usize| heads_values(&self.headings[end]);
                if (!straight && !swapped && types[0] != types[1])
                    || is_value(first)
                    || is_value(second)
                {
                    return Err(unclear());
                }
                self.is_oriented = straight != swapped;
                match swapped && !straight {
                    true => [second, first],
                    false => [first, second],
                }
            }
        })
    }

    /// The columns whose headings name a type best.
    fn named(&self, type_name: &str) -> Vec<usize> {
        let naming = |column: usize| naming(&self.headings[column], type_name);
        let columns = 0..self.headings.len();
        let best = columns.clone().map(naming).max();
        let best = best.filter(|&best| best != Naming::Not);
        columns
            .filter(|&column| Some(naming(column)) == best)
            .collect()
    }

    /// The first two columns in use, if no other could hold entities.
    fn only_ends(&self) -> Option<[usize; 2]> {
        if self.profiles.is_empty() {
            return Some([0, 1]);
        }
        let profile = |column: usize| &self.profiles[column];
        let mut used: Vec<usize> = self.others(&[]).map(|(column, _)| column).collect();
        if let [first, second, third, ..] = used[..] {
            let is_unheaded = self.has_header && self.headings[first].is_empty();
            let has_names = profile(second).is_text() && profile(third).is_text();
            if profile(first).is_counter() && (is_unheaded || has_names) {
                used.remove(0);
            }
        }
        let (&[first, second], rest) = used.split_first_chunk()?;
        let are_names = profile(first).is_text() && profile(second).is_text();
        let may_be_end = |&column: &usize| {
            profile(column).is_text() || (!are_names && profile(column).is_references())
        };
        (!rest.iter().any(may_be_end)).then_some([first, second])
    }

    fn unclear_ends(&self, [rows, columns]: [&str; 2]) -> InputError {
        let (shown, example) = match self.has_header {
            true => (listed(&self.headings, 12), "by heading or by number"),
            false => (listed(self.table.cells(self.titles), 12), "such as [1, 2]"),
        };
        let cause = format!(
            "cannot tell which columns ({shown}) hold the {rows} and the {columns}; set \
             `columns = [...]` to these two in this order, {example}"
        );
        needs("columns", cause).at(self.table.line(self.titles))
    }

    pub fn column(&self, pick: &Pick) -> Result<usize> {
        super::pick_column(&self.headings, pick).ok_or_else(|| {
            let cause = match pick {
                Pick::Nth(nth) => format!("there is no column {}", nth + 1),
                Pick::Named(name) => {
                    let known = self.headings.iter().filter(|heading| !heading.is_empty());
                    let advice = printable(&suggestion(name, known.map(String::as_str)));
                    format!("not just one column is headed {}; {advice}", quoted(name))
                }
            };
            malformed(cause).at(self.table.line(self.titles))
        })
    }

    /// The columns in use, but for these.
    pub fn others(&self, but: &[usize]) -> impl Iterator<Item = (usize, &Profile)> {
        let profiles = self.profiles.iter().take(self.headings.len()).enumerate();
        profiles.filter(move |(column, profile)| !but.contains(column) && !profile.is_empty())
    }

    pub fn call(&self, column: usize) -> String {
        match self.headings[column].as_str() {
            "" => format!("column {}", column + 1),
            heading => format!("column {}", quoted(heading)),
        }
    }

    /// An error about one cell of a line.
    pub fn fault(&self, cells: &Cells, column: usize, is: &str) -> InputError {
        let shown = show_cell(cells, column);
        malformed(format!("{shown} in {} {is}", self.call(column)))
    }

    pub fn describe(&self, types: [&str; 2]) -> String {
        let header = if self.has_header { "a" } else { "no" };
        let framing = describe_framing(self.table, self.titles, &self.rows);
        let [first, second] =
            [0, 1].map(|end| format!("{} in {}", types[end], self.call(self.ends[end])));
        format!("a list with {header} header{framing}; {first}, {second}")
    }

    /// Visits each complete line with its two names, as places in the keys that are returned.
    pub fn walk(&self, mut visit: impl FnMut([u32; 2], &Cells) -> Result<()>) -> Result<Walked> {
        let mut spellings = [Spellings::default(), Spellings::default()];
        let (mut cells, mut incomplete) = (Vec::new(), 0);
        for row in self.rows.clone() {
            self.table.fill(row, &mut cells);
            let at_line = |error: InputError| error.at(self.table.line(row));
            // A full line of two names that came before needs no further look.
            let is_plain = cells.len() == self.headings.len() && !cells[0].starts_with('#');
            let mut known = [None; 2];
            if is_plain {
                known = [
                    spellings[0].find(&cells[self.ends[0]]),
                    spellings[1].find(&cells[self.ends[1]]),
                ];
            }
            let places = match known {
                [Some(first), Some(second)] => [first, second],
                _ if !self
                    .is_data(&cells, row + 1 == self.table.len())
                    .map_err(at_line)? =>
                {
                    continue;
                }
                _ => {
                    let name =
                        |end: usize| cells.get(self.ends[end]).filter(|cell| !is_blank(cell));
                    let (Some(first), Some(second)) = (name(0), name(1)) else {
                        incomplete += 1;
                        continue;
                    };
                    let first = spellings[0].place(first).map_err(at_line)?;
                    [first, spellings[1].place(second).map_err(at_line)?]
                }
            };
            visit(places, &cells).map_err(at_line)?;
        }
        if incomplete * 2 > self.rows.len() {
            let [first, second] = self.ends.map(|end| self.call(end));
            let cause = format!("most lines ({incomplete}) have nothing in {first} or in {second}");
            return Err(malformed(cause));
        }
        let [first, second] = spellings;
        Ok(Walked {
            keys: [first.into_keys()?, second.into_keys()?],
            incomplete,
        })
    }

    /// False for a comment, a footer or the header again; an error for a line of the wrong width.
    fn is_data(&self, cells: &Cells, is_last: bool) -> Result<bool> {
        let width = self.headings.len();
        let repeats = |end: usize| {
            let is_heading = |cell: &str| trim(cell).eq_ignore_ascii_case(&self.headings[end]);
            self.has_header && cells.get(end).is_some_and(|cell| is_heading(cell))
        };
        if is_comment(cells, self.table) || self.ends.into_iter().all(repeats) {
            return Ok(false);
        }
        if cells.len() == width {
            return Ok(true);
        }
        let separator = self.table.separator();
        let is_shifted = match separator {
            Some(Separator::Byte(_)) if cells.len() == 1 => !is_last || !is_footer(&cells[0]),
            Some(Separator::Byte(_)) => filled(cells.get(width..).unwrap_or_default()) > 0,
            _ => true,
        };
        if !is_shifted {
            return Ok(cells.len() > 1);
        }
        let (found, format) = (counted(cells.len(), "cell"), &self.table.format);
        Err(malformed(format!(
            "this line has {found} ({}) where the table ({format}) has {width}; a name that holds \
             the separator needs double quotes",
            listed(cells, 6)
        )))
    }
}

/// Such as "(450 rows)", which database clients print.
fn is_footer(cell: &str) -> bool {
    let cell = fold(cell);
    ["rows", "records", "source:"]
        .iter()
        .any(|word| cell.contains(word))
}
