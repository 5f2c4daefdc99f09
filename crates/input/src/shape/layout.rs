//! Whether a table is a list of pairs or a matrix.

use super::header::named_header;
use super::profile::Profile;
use super::vocabulary::is_total;
use super::{PREAMBLE, extent, is_comment};
use crate::names::is_blank;
use crate::spec::{Layout, Source};
use crate::table::{Cells, Table};
use std::collections::BTreeSet;

/// What the later rows of a table hold, below any title and header.
struct Tail {
    columns: Vec<Profile>,
    /// Whether two rows open alike, which those of a labelled matrix never do.
    first_repeats: bool,
}

impl Tail {
    fn of(table: &Table) -> Self {
        let start = (table.len().min(2 * PREAMBLE) + 1) / 3;
        let mut rows: Vec<Cells> = table.sample(start).collect();
        rows.retain(|cells| !is_comment(cells, table) && !is_total(&cells[0]));
        let width = rows.iter().map(extent).max().unwrap_or(0);
        let column = |nth: usize| {
            rows.iter()
                .filter_map(move |cells| Some(cells.get(nth)?.as_ref()))
        };
        Self {
            columns: (0..width.min(50))
                .map(|nth| Profile::of(column(nth)))
                .collect(),
            first_repeats: column(0).collect::<BTreeSet<_>>().len() < rows.len(),
        }
    }

    /// Whether a further column holds names or indices, and is no margin of a block of values.
    fn has_second_end(&self) -> bool {
        let later = || self.columns.iter().skip(1);
        let texts = later().filter(|column| column.is_text()).count();
        let has_repeated_names =
            self.first_repeats && self.columns.first().is_some_and(Profile::is_text);
        let is_block = later().filter(|column| column.is_numeric()).count() > 4 * texts;
        let is_index = |column: &Profile| column.is_whole() && !column.is_binary();
        let is_narrow = self.columns.len() <= if self.first_repeats { 6 } else { 4 };
        (texts > 0 && (has_repeated_names || !is_block))
            || (later().next().is_some_and(is_index) && is_narrow)
    }
}

fn stated_layout(table: &Table, source: &Source, types: [&str; 2]) -> Option<Layout> {
    let is_list = || !source.columns.is_empty() || named_header(table, source, types).is_some();
    (source.layout)
        .or_else(|| source.row_names.map(|_| Layout::Matrix))
        .or_else(|| is_list().then_some(Layout::List))
}

pub fn layout_of_links(table: &Table, source: &Source, types: [&str; 2]) -> Layout {
    stated_layout(table, source, types).unwrap_or_else(|| {
        let tail = Tail::of(table);
        let is_matrix = match &tail.columns[..] {
            [] | [_] => false,
            [first, second] => first.is_binary() && second.is_binary() && table.len() > 4,
            [first, _, _] if tail.first_repeats && first.is_text() => false,
            [first, rest @ ..]
                if first.is_text()
                    && rest.iter().all(Profile::is_numeric)
                    && is_blank(&table.first_cell(0)) =>
            {
                true
            }
            _ => !tail.has_second_end(),
        };
        if is_matrix {
            Layout::Matrix
        } else {
            Layout::List
        }
    })
}

pub fn layout_of_similarity(table: &Table, source: &Source, of: &str) -> Layout {
    stated_layout(table, source, [of, of]).unwrap_or_else(|| {
        let tail = Tail::of(table);
        let is_long = tail.columns.len() == 3
            && table.sample(0).all(|cells| extent(&cells) <= 3)
            && table.len() > 6;
        match tail.has_second_end() || is_long {
            true => Layout::List,
            false => Layout::Matrix,
        }
    })
}
