//! What a table's cells are: titles, header, names or values.

mod grid;
mod header;
mod keys;
mod layout;
mod list;
mod profile;
mod roster;
pub mod vocabulary;

pub use grid::Grid;
pub use keys::Keys;
pub use layout::{layout_of_links, layout_of_similarity};
pub use list::List;
pub use profile::Profile;
pub use roster::{Roster, read_labels};

use crate::error::{Result, malformed};
use crate::names::{fold, is_blank};
use crate::spec::Pick;
use crate::table::{Cells, Separator, Table, commonest};
use crate::words::{counted, quoted};
use std::ops::Range;

/// How many rows may precede a header.
const PREAMBLE: usize = 60;

/// The rows from `start` on, but for a last row of totals.
fn data_rows(table: &Table, start: usize) -> Result<Range<usize>> {
    let last = table.len() - 1;
    if start > last {
        return Err(malformed("there is a header, but no data below it"));
    }
    let name = table.first_cell(last);
    let is_total = start < last
        && vocabulary::is_total(&name)
        && !Profile::of(table.cells(last).iter().skip(1).map(AsRef::as_ref)).has_words()
        && (start..last).all(|row| table.first_cell(row) != name);
    Ok(start..table.len() - usize::from(is_total))
}

/// What was passed over above and below the data, as a clause.
fn describe_framing(table: &Table, titles: usize, rows: &Range<usize>) -> String {
    let titles = (titles > 0).then(|| format!("; passed over {}", counted(titles, "title line")));
    let total = if rows.end < table.len() {
        "; passed over a last line of totals"
    } else {
        ""
    };
    titles.unwrap_or_default() + total
}

fn show_cell(cells: &Cells, nth: usize) -> String {
    match cells.get(nth).filter(|cell| !is_blank(cell)) {
        Some(cell) => quoted(cell),
        None => "the empty cell".to_owned(),
    }
}

fn filled(cells: &[impl AsRef<str>]) -> usize {
    cells.iter().filter(|cell| !is_blank(cell.as_ref())).count()
}

/// The number of cells up to the last that holds anything.
fn extent(cells: &Cells) -> usize {
    (cells.iter().rposition(|cell| !is_blank(cell))).map_or(0, |last| last + 1)
}

fn is_comment(cells: &Cells, table: &Table) -> bool {
    cells[0].starts_with('#')
        && (cells[0].starts_with("# ")
            || filled(cells) < 2
            || table.separator() == Some(Separator::Spaces))
}

fn usual_width(table: &Table) -> usize {
    let rows = table
        .sample(0)
        .filter(|cells| filled(cells) > 1 && !is_comment(cells, table));
    commonest(rows.map(|cells| cells.len())).0
}

fn pick_column(headings: &[impl AsRef<str>], pick: &Pick) -> Option<usize> {
    match pick {
        Pick::Nth(nth) => (*nth < headings.len()).then_some(*nth),
        Pick::Named(name) => {
            let is_named = |&column: &usize| fold(headings[column].as_ref()) == fold(name);
            let mut named = (0..headings.len()).filter(is_named);
            named.next().filter(|_| named.next().is_none())
        }
    }
}
