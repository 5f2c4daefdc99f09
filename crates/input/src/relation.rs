//! The links of one file, before its names are matched with those of other files.

use crate::error::{InputError, Result, needs};
use crate::limits::LINKS;
use crate::names::is_blank;
use crate::shape::vocabulary::{Naming, heads_references, heads_values, naming};
use crate::shape::{Grid, Keys, List, Profile, layout_of_links};
use crate::spec::{Comparison, Layout, Pick, Rule, Source};
use crate::table::{Cells, Expect, Table, cell, value, whole};

use linkfold_study::Pair;

pub struct Relation {
    pub keys: [Keys; 2],
    /// Places in `keys`, with any repeats.
    pub links: Vec<Pair>,
    /// The pairs that a label marks as no link.
    pub denied: Vec<Pair>,
    /// The lines that a label or a rule marks as no link.
    pub rejected: usize,
    /// The lines that lack one of their two names.
    pub incomplete: usize,
    /// Whether the file or the study says which side is of which type.
    pub is_oriented: bool,
    pub layout: Layout,
    /// How the file was read, for each of the two orientations.
    pub descriptions: [String; 2],
}

impl Relation {
    pub fn read(source: &Source, types: [&str; 2]) -> Result<Self> {
        let table = Table::read(source, Expect::Pairs)?;
        let mut relation = match layout_of_links(&table, source, types) {
            Layout::List => from_list(&List::find(&table, source, types)?, source, types)?,
            Layout::Matrix => from_grid(Grid::find(&table, source)?, source, types)?,
        };
        for description in &mut relation.descriptions {
            *description = format!("{}; {description}", table.format);
        }
        if let Some(rows) = source.rows.as_ref().filter(|_| !relation.is_oriented) {
            relation.is_oriented = true;
            if rows != types[0] {
                relation.transpose();
            }
        }
        Ok(relation)
    }

    pub fn transpose(&mut self) {
        self.keys.swap(0, 1);
        self.descriptions.swap(0, 1);
        for pair in self.links.iter_mut().chain(&mut self.denied) {
            std::mem::swap(&mut pair.row, &mut pair.column);
        }
    }
}

/// What makes a line of a list a link.
enum Test<'a> {
    Always,
    Label(usize),
    Rule(usize, &'a Comparison),
}

impl<'a> Test<'a> {
    fn choose(list: &List, source: &'a Source) -> Result<Self> {
        let columns: Vec<(usize, &Profile)> = match source.columns.get(2) {
            Some(pick) => {
                let picked = list.column(pick)?;
                list.others(&[]).filter(|&(c, _)| c == picked).collect()
            }
            None => (list.others(&list.ends))
                .filter(|&(column, profile)| holds_values(list, column, profile))
                .collect(),
        };
        let is_label = |&&(column, profile): &&(usize, &Profile)| {
            let is_headed = heads_values(&list.headings[column]);
            profile.is_binary() && (is_headed || list.others(&list.ends).count() == 1)
        };
        let labels: Vec<_> = columns.iter().filter(is_label).collect();
        let says_nothing =
            |(_, profile): &&(usize, &Profile)| profile.is_binary() && profile.zeros == 0;
        let open = columns.iter().find(|c| !says_nothing(c) && !is_label(c));
        match (&source.link_if, &labels[..], open) {
            (Some(Rule::Any), ..) | (None, [], None) => Ok(Self::Always),
            (Some(Rule::Compare(rule)), ..) => {
                let columns: Vec<usize> = columns.iter().map(|&(column, _)| column).collect();
                Ok(Self::Rule(compared(list, rule, &columns)?, rule))
            }
            (None, [(label, _)], None) => Ok(Self::Label(*label)),
            (None, _, Some((column, _))) | (None, [_, (column, _), ..], _) => {
                Err(needs_rule(list, *column))
            }
        }
    }

    #[inline]
    fn passes(&self, list: &List, cells: &Cells) -> Result<bool> {
        let (column, verdict) = match *self {
            Self::Always => return Ok(true),
            Self::Label(column) => {
                let label = value(cell(cells, column));
                (
                    column,
                    label
                        .map(|label| label == 1.0)
                        .ok_or("is not a label of 0 or 1"),
                )
            }
            Self::Rule(column, rule) => (column, rule.of_cell(cell(cells, column))),
        };
        verdict.map_err(|is| list.fault(cells, column, is))
    }

    fn describe(&self, list: &List) -> String {
        let label = match *self {
            Self::Always => None,
            Self::Label(column) | Self::Rule(column, _) => Some(column),
        };
        let used = [list.ends[0], list.ends[1], label.unwrap_or(list.ends[0])];
        let unused: Vec<String> = list.others(&used).map(|(c, _)| list.call(c)).collect();
        let label = label.map(|column| format!("; {} marks the links", list.call(column)));
        let unused = (!unused.is_empty()).then(|| format!("; not used: {}", unused.join(", ")));
        label.unwrap_or_default() + &unused.unwrap_or_default()
    }
}

/// Whether a column may say if a line is a link, as against where the line came from.
fn holds_values(list: &List, column: usize, profile: &Profile) -> bool {
    let heading = &list.headings[column];
    let is_row_number = profile.is_counter() && list.ends.iter().all(|&end| column < end);
    let is_reference = heads_references(heading)
        || (!heads_values(heading) && (profile.is_references() || is_row_number));
    profile.is_signs() || (profile.is_numeric() && !is_reference)
}

/// The column that a rule speaks of.
fn compared(list: &List, rule: &Comparison, value_columns: &[usize]) -> Result<usize> {
    let name = rule.column.as_str();
    let pick = match whole(name.trim_start_matches("column")) {
        Some(nth @ 1..) => Pick::Nth(nth as usize - 1),
        _ => Pick::Named(name.to_owned()),
    };
    match (name, value_columns, list.column(&pick)) {
        ("", &[only], _) | ("value", &[only], Err(_)) => Ok(only),
        ("", ..) => Err(needs(
            "link_if",
            "`link_if` must name its column here, as in \"score > 0\" or \"column 3 > 0\"",
        )),
        (.., column) => column,
    }
}

fn needs_rule(list: &List, column: usize) -> InputError {
    let name = match list.headings[column].as_str() {
        "" => format!("column {}", column + 1),
        heading => crate::words::printable(heading),
    };
    let cause = format!(
        "{} holds values (signs, weights or scores); say which lines are links, such as \
         link_if = \"{name} > 0\", or link_if = \"any\" if they all are",
        list.call(column)
    );
    needs("link_if", cause).likely(format!("{name} > 0"))
}

fn from_list(list: &List, source: &Source, types: [&str; 2]) -> Result<Relation> {
    let test = Test::choose(list, source)?;
    let (mut links, mut others) = (Vec::with_capacity(list.table.len()), Vec::new());
    let walked = list.walk(|[row, column], cells| {
        let pairs = if test.passes(list, cells)? {
            &mut links
        } else {
            &mut others
        };
        pairs.push(Pair { row, column });
        Ok(())
    })?;
    let describe = |types| format!("{}{}", list.describe(types), test.describe(list));
    Ok(Relation {
        keys: walked.keys,
        links,
        rejected: others.len(),
        denied: if let Test::Label(_) = test {
            others
        } else {
            Vec::new()
        },
        incomplete: walked.incomplete,
        is_oriented: list.is_oriented,
        layout: Layout::List,
        descriptions: [types, [types[1], types[0]]].map(describe),
    })
}

fn from_grid(grid: Grid, source: &Source, types: [&str; 2]) -> Result<Relation> {
    let links = marked_cells(&grid, source.link_if.as_ref())?;
    // A corner may name the rows, or both sides: `drug\target`.
    let corner = grid.corner.split(['\\', '/']).next().unwrap_or_default();
    let [down, across] = types.map(|type_name| naming(corner, type_name) != Naming::Not);
    let is_oriented = down != across && source.rows.is_none();
    let descriptions = types.map(|rows| format!("{}; a row for each {rows}", grid.describe()));
    let mut relation = Relation {
        keys: [
            Keys::of(grid.row_names, grid.rows.len()),
            Keys::of(grid.column_names, grid.width),
        ],
        links,
        denied: Vec::new(),
        rejected: 0,
        incomplete: 0,
        is_oriented,
        layout: Layout::Matrix,
        descriptions,
    };
    if is_oriented && across {
        relation.transpose();
    }
    Ok(relation)
}

fn marked_cells(grid: &Grid, rule: Option<&Rule>) -> Result<Vec<Pair>> {
    let (mut links, mut values) = (Vec::new(), Vec::new());
    let (mut has_zeros, mut first_blank) = (false, None);
    for (nth, row) in grid.rows.clone().enumerate() {
        let values = grid.values(row, &mut values)?;
        if values.len() < grid.width || values.iter().fold(false, |any, v| any | v.is_nan()) {
            first_blank = first_blank.or(Some((row, blank_cell(grid, row, values)?)));
        }
        has_zeros = has_zeros || values.contains(&0.0);
        let zero_is_link =
            matches!(rule, Some(Rule::Compare(r)) if r.of_number(0.0) != Some(false));
        for (column, &value) in values.iter().enumerate() {
            if (value == 0.0 && !zero_is_link) || value.is_nan() {
                continue;
            }
            let is_link = match rule {
                Some(Rule::Compare(rule)) => rule.of_number(value),
                _ => (value == 1.0).then_some(true),
            };
            if is_link.ok_or_else(|| matrix_needs_rule(grid, row, column))? {
                links.push(Pair::new(nth, column));
            }
        }
        LINKS.check(links.len())?;
    }
    // Where only links are marked, a blank is no link; beside zeros, it is a value that got lost.
    match first_blank.filter(|_| has_zeros) {
        Some((row, column)) => Err(grid.fault(row, column, "is not a number")),
        None => Ok(links),
    }
}

/// The first blank cell of a row that lacks a value; an error if the row has any other fault.
fn blank_cell(grid: &Grid, row: usize, values: &[f64]) -> Result<usize> {
    let cells = grid.cells(row);
    if cells.len() < grid.width {
        return Err(grid.wrong_length(row, cells.len()));
    }
    let mut lacking = (0..grid.width).filter(|&nth| values.get(nth).is_none_or(|v| v.is_nan()));
    match lacking.clone().find(|&nth| !is_blank(&cells[nth])) {
        Some(nth) => Err(grid.fault(row, nth, "is not a number")),
        None => Ok(lacking.next().unwrap_or(0)),
    }
}

fn matrix_needs_rule(grid: &Grid, row: usize, column: usize) -> InputError {
    let is = "is neither 0 nor 1; say which values are links, such as link_if = \"> 0\" \
        (or, if this is no matrix, set layout = \"list\")";
    InputError {
        kind: crate::ErrorKind::Needs("link_if"),
        ..grid.fault(row, column, is).likely("> 0")
    }
}
