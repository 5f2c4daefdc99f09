//! What a table's cells are: titles, header, names or values.

mod grid;
mod header;
mod list;
mod profile;
mod roster;
pub mod words;

pub use grid::Grid;
pub use list::List;
pub use profile::Profile;
pub use roster::{Roster, read_labels};

use crate::Map;
use crate::error::{Result, malformed};
use crate::limits::ENTITIES;
use crate::names::{fold, is_blank};
use crate::spec::{Layout, Pick, Source};
use crate::table::{Cells, DATE_MARK, Separator, Table, commonest, is_spreadsheet_error};
use crate::wording::quoted;

/// How many rows may precede a header.
const PREAMBLE: usize = 60;

/// How one side of a file refers to its entities.
#[derive(Clone, Debug)]
pub enum Keys {
    /// Names or indices, as they are spelt.
    Spelt(Vec<String>),
    /// This many rows or columns with no names.
    Positions(usize),
}

impl Keys {
    pub fn of(names: Option<Vec<String>>, count: usize) -> Self {
        names.map_or(Self::Positions(count), Self::Spelt)
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Spelt(names) => names.len(),
            Self::Positions(count) => *count,
        }
    }

    pub fn name(&self, place: usize) -> String {
        match self {
            Self::Spelt(names) => names[place].clone(),
            Self::Positions(_) => (place + 1).to_string(),
        }
    }
}

/// The distinct cells of a column, in the order in which they came.
#[derive(Default)]
struct Spellings {
    names: Vec<String>,
    places: Map<String, u32>,
    last: u32,
}

impl Spellings {
    fn place(&mut self, name: &str) -> Result<u32> {
        // Most lists are sorted by one of their columns.
        if self
            .names
            .get(self.last as usize)
            .is_some_and(|last| last == name)
        {
            return Ok(self.last);
        }
        self.last = match self.places.get(name) {
            Some(&place) => place,
            None => {
                check_name(name)?;
                ENTITIES.check(self.names.len() + 1)?;
                self.places.insert(name.to_owned(), self.names.len() as u32);
                self.names.push(name.to_owned());
                self.names.len() as u32 - 1
            }
        };
        Ok(self.last)
    }

    fn has(&self, name: &str) -> bool {
        self.places.contains_key(name)
    }

    fn refuse_commented_out(&self) -> Result<()> {
        let is_one = |name: &&String| name.strip_prefix('#').is_some_and(|rest| self.has(rest));
        self.names.iter().find(is_one).map_or(Ok(()), |name| {
            Err(malformed(format!(
                "{} may be a name or open a comment; put a space after the `#` of a comment",
                quoted(name)
            )))
        })
    }

    fn into_keys(self) -> Keys {
        Keys::Spelt(self.names)
    }
}

fn check_name(name: &str) -> Result<()> {
    let fault = if is_blank(name) {
        "a name is empty".to_owned()
    } else if is_spreadsheet_error(name) {
        format!("{} is a spreadsheet's error, not a name", quoted(name))
    } else if name.starts_with(DATE_MARK) {
        "a name has been turned into a date, as spreadsheets do to `SEPT2`; retype it as text"
            .into()
    } else {
        return Ok(());
    };
    Err(malformed(fault))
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

/// What the last rows of a table hold, below any title and header.
struct Tail {
    columns: Vec<Profile>,
    first_repeats: bool,
}

impl Tail {
    fn of(table: &Table) -> Self {
        let mut rows: Vec<Cells> = table.sample(table.len().min(2 * PREAMBLE) / 3).collect();
        rows.retain(|cells| !is_comment(cells, table) && !words::is_total(&cells[0]));
        let width = rows.iter().map(extent).max().unwrap_or(0);
        let column = |nth: usize| {
            rows.iter()
                .filter_map(move |cells| Some(cells.get(nth)?.as_ref()))
        };
        let first: std::collections::BTreeSet<&str> = column(0).collect();
        Self {
            columns: (0..width.min(50))
                .map(|nth| Profile::of(column(nth)))
                .collect(),
            first_repeats: first.len() < rows.len(),
        }
    }

    /// Whether names or indices fill the second column.
    fn has_second_end(&self) -> bool {
        let is_index = |column: &Profile| column.is_whole() && !column.is_binary();
        let is_narrow = self.columns.len() <= if self.first_repeats { 6 } else { 4 };
        self.columns.iter().skip(1).any(Profile::is_text)
            || (self.columns.get(1).is_some_and(is_index) && is_narrow)
    }
}

fn stated_layout(table: &Table, source: &Source, types: [&str; 2]) -> Option<Layout> {
    let is_list =
        || !source.columns.is_empty() || header::named_header(table, source, types).is_some();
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
            // A row of a labelled matrix occurs once.
            [first, _, _] if tail.first_repeats && first.is_text() => false,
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
        let is_long = tail.columns.len() == 3 && table.len() > 6;
        match tail.has_second_end() || is_long {
            true => Layout::List,
            false => Layout::Matrix,
        }
    })
}
