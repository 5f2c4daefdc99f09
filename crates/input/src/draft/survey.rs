//! What a file holds, judged without a study to say so.

use super::Entry;
use crate::error::{ErrorKind, Result, in_file};
use crate::names::fold;
use crate::relation::Relation;
use crate::shape::vocabulary::{ENTITY_WORDS, Naming, naming, squashed};
use crate::shape::{Grid, Keys, List, Profile, Roster, layout_of_links, read_labels};
use crate::spec::{Layout, Pick, Source};
use crate::table::{Expect, Table, whole};
use std::collections::BTreeSet;

/// Stand-ins, until the types are known.
const UNKNOWN: [&str; 2] = ["row", "column"];

pub enum Content {
    Ontology,
    Names(Roster),
    Labels(Keys),
    Similarity(Keys),
    Folds,
    /// With the types that the header names.
    Links([Keys; 2], [Option<String>; 2]),
}

/// A file that is alone must hold links.
pub fn survey(entry: &mut Entry, is_alone: bool) -> Result<Content> {
    loop {
        match in_file(&entry.path.clone(), || content(entry, is_alone)) {
            Err(error) if entry.settle(&error) => {}
            result => return result,
        }
    }
}

fn content(entry: &mut Entry, is_alone: bool) -> Result<Content> {
    if entry
        .path
        .to_string_lossy()
        .to_lowercase()
        .trim_end_matches(".gz")
        .ends_with(".obo")
    {
        return Ok(Content::Ontology);
    }
    let source = entry.source()?;
    if !is_alone && let Some(content) = of_one_type(&source)? {
        return Ok(content);
    }
    let table = Table::read(&source, Expect::Pairs)?;
    let mut headed = [None, None];
    if layout_of_links(&table, &source, UNKNOWN) == Layout::Matrix {
        if let Some(keys) = similar_rows(Grid::find(&table, &source)?).filter(|_| !is_alone) {
            return Ok(Content::Similarity(keys));
        }
    } else {
        let list = list(&table, entry)?;
        let has_folds = list
            .headings
            .iter()
            .any(|heading| squashed(heading).contains("fold"));
        if has_folds && !is_alone {
            return Ok(Content::Folds);
        }
        if let Some(keys) = similar_pairs(&list)?.filter(|_| !is_alone) {
            return Ok(Content::Similarity(keys));
        }
        headed = list.ends.map(|end| type_of(&list.headings[end]));
    }
    let relation = Relation::read(&entry.source()?, UNKNOWN)?;
    Ok(Content::Links(relation.keys, headed))
}

/// A list of names, perhaps numbered, or of ids and their labels.
fn of_one_type(source: &Source) -> Result<Option<Content>> {
    let table = Table::read(source, Expect::Names)?;
    let rows: Vec<_> = table.sample(1).collect();
    let column = |nth: usize| {
        rows.iter()
            .filter_map(move |cells| Some(cells.get(nth)?.as_ref()))
    };
    let is_distinct = |nth| column(nth).collect::<BTreeSet<_>>().len() * 10 > rows.len() * 9;
    let [first, second, third] = [0, 1, 2].map(|nth| Profile::of(column(nth)));
    let is_numbered = |numbers: &Profile, names: &Profile| numbers.is_whole() && names.is_text();
    let is_pair = third.is_empty() && is_distinct(0) && is_distinct(1);
    let is_spaced = || {
        Table::read(source, Expect::Pairs).is_ok_and(|table| {
            let mut widths = table.sample(0).map(|cells| cells.len());
            widths.next().is_some_and(|first| {
                first > 1 && widths.all(|width| width.abs_diff(first) * 3 < first)
            })
        })
    };
    let is_one_column =
        second.is_empty() && is_distinct(0) && (table.cells(0).len() > 1 || !is_spaced());
    if is_one_column || (is_pair && is_numbered(&first, &second)) {
        return Ok(Some(Content::Names(Roster::read(source, UNKNOWN[0])?)));
    }
    let heads_labels = |heading: &str| ["name", "label", "title"].contains(&&*squashed(heading));
    if is_pair && second.is_text() && table.cells(0).get(1).is_some_and(|h| heads_labels(h)) {
        let ids = read_labels(source, UNKNOWN[0])?
            .into_iter()
            .map(|[id, _]| id);
        return Ok(Some(Content::Labels(Keys::Spelt(ids.collect()))));
    }
    Ok(None)
}

/// The rows of a square matrix that has the same names along both sides, or holds fractions.
fn similar_rows(grid: Grid) -> Option<Keys> {
    let folded = |names: &[String]| names.iter().map(|name| fold(name)).collect::<BTreeSet<_>>();
    let has_fractions = || {
        grid.table.sample(grid.rows.start).any(|cells| {
            let values = Profile::of(cells.iter().skip(1).map(AsRef::as_ref));
            values.is_numeric() && !values.is_whole()
        })
    };
    let has_same_names = (grid.row_names.as_deref().zip(grid.column_names.as_deref())).is_some_and(
        |(rows, columns)| whole(&rows[0]).is_none() && folded(rows) == folded(columns),
    );
    let is_similarity = grid.rows.len() == grid.width && (has_same_names || has_fractions());
    is_similarity.then(|| Keys::of(grid.row_names, grid.width))
}

/// The names of a list whose values are fractions, and whose two columns have names in common.
fn similar_pairs(list: &List) -> Result<Option<Keys>> {
    let mut others = list.others(&list.ends);
    if !others.any(|(_, profile)| profile.is_numeric() && !profile.is_whole()) {
        return Ok(None);
    }
    let keys = list.walk(|_, _| Ok(()))?.keys;
    let [first, second] = keys.map(|keys| keys.names().collect::<BTreeSet<_>>());
    let names = first.union(&second).cloned();
    Ok((!first.is_disjoint(&second)).then(|| Keys::Spelt(names.collect())))
}

/// Where the columns are not evident, takes the full ones, and first those that name a known type.
fn list<'a>(table: &'a Table, entry: &mut Entry) -> Result<List<'a>> {
    let source = entry.source()?;
    let error = match List::find(table, &source, UNKNOWN) {
        Err(error) if error.kind == ErrorKind::Needs("columns") => error,
        found => return found,
    };
    let columns = vec![Pick::Nth(0), Pick::Nth(1)];
    let list = List::find(table, &Source { columns, ..source }, UNKNOWN)?;
    let known = |column: usize| known_type(&list.headings[column]);
    let mut columns: Vec<(usize, &Profile)> = list.others(&[]).collect();
    let fullest = columns.iter().map(|(_, profile)| profile.count()).max();
    columns.sort_by_key(|&(column, profile)| {
        let is_sparse = Some(profile.count() * 10 / 9) < fullest;
        (is_sparse, known(column).is_none(), !profile.is_text())
    });
    let mut columns = columns.into_iter().map(|(column, _)| column);
    let first = columns.next().unwrap_or(0);
    let second = columns.find(|&other| known(other).is_none() || known(other) != known(first));
    let mut ends = [first, second.unwrap_or(1)];
    ends.sort_unstable();
    let picks = ends.map(
        |end| match list.column(&Pick::Named(list.headings[end].clone())) {
            Ok(_) if !list.headings[end].is_empty() => super::text::string(&list.headings[end]),
            _ => (end + 1).to_string(),
        },
    );
    let is_evident = ends.iter().all(|&end| known(end).is_some());
    let reason =
        (!is_evident).then(|| "the file has more columns that may hold entities".to_owned());
    entry
        .keys
        .push(("columns", format!("[{}]", picks.join(", ")), reason));
    List::find(table, &entry.source()?, UNKNOWN).map_err(|_| error)
}

fn known_type(heading: &str) -> Option<&'static str> {
    (ENTITY_WORDS.iter().copied()).find(|word| naming(heading, word) != Naming::Not)
}

fn type_of(heading: &str) -> Option<String> {
    let own = fold(heading).replace(|c: char| !c.is_alphanumeric(), "_");
    let is_word = own.starts_with(char::is_alphabetic);
    match known_type(heading) {
        Some(known) if naming(heading, known) == Naming::Qualified => Some(known.to_owned()),
        _ => is_word.then_some(own),
    }
}
