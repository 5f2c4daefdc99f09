//! The folds that a file lists: those of `given`, and the one of `holdout`.

use crate::catalog::Catalog;
use crate::error::{InputError, Result, malformed, mismatch, needs};
use crate::links::{assemble, bases, read_known};
use crate::names::trim;
use crate::shape::vocabulary::{heads_values, squashed};
use crate::shape::{Keys, List};
use crate::spec::Source;
use crate::table::{Expect, Table, cell, is_missing, value, whole};
use crate::words::{counted, quoted};
use linkfold_study::{Links, ListedFold, Pair};
use std::collections::BTreeMap;

pub struct Listed {
    /// Repeat after repeat.
    pub folds: Vec<ListedFold>,
    pub repeats: u32,
    pub description: String,
}

/// Adds the test links to the target.
pub fn holdout(
    source: &Source,
    catalogs: [&Catalog; 2],
    target: &mut Links,
    notes: &mut Vec<String>,
) -> Result<Listed> {
    let (relation, matches) = read_known(source, catalogs)?;
    let test = assemble(&relation, &matches, target.shape(), "the test links", notes)?;
    let held_out = test.without(target.pairs());
    if held_out.is_empty() {
        let cause = "no link is left to test: each is in the target too, or has an unmatched name";
        return Err(mismatch(cause));
    }
    let new = |before: &[u32], tested: &[u32]| {
        (before.iter().zip(tested))
            .filter(|&(&before, &tested)| before == 0 && tested > 0)
            .count()
    };
    let (before, tested) = (target.degrees(), held_out.degrees());
    let (rows, columns) = (new(&before.0, &tested.0), new(&before.1, &tested.1));
    notes.push(format!(
        "Dropped from the test {} that the target has too; {} left to test.",
        counted(test.len() - held_out.len(), "link"),
        counted(held_out.len(), "link"),
    ));
    notes.push(format!(
        "The test has {}, with no training link: {rows} of type {} and {columns} of type {}.",
        counted(rows + columns, "new entity"),
        catalogs[0].type_name,
        catalogs[1].type_name,
    ));
    *target = Links::new(target.shape(), [target.pairs(), held_out.pairs()].concat());
    let [description, _] = relation.descriptions;
    Ok(Listed {
        folds: vec![ListedFold {
            held_out: held_out.pairs().to_vec(),
            candidates: Vec::new(),
        }],
        repeats: 1,
        description,
    })
}

/// What a file calls a fold or a repeat. Numbers sort as numbers.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Tag {
    Number(u64),
    Text(String),
}

struct Columns {
    label: Option<usize>,
    fold: usize,
    repeat: Option<usize>,
}

impl Columns {
    fn find(list: &List) -> Result<Self> {
        let others: Vec<usize> = (0..list.headings.len())
            .filter(|c| !list.ends.contains(c))
            .collect();
        let headed =
            |is: &dyn Fn(&str) -> bool| others.iter().copied().find(|&c| is(&list.headings[c]));
        let has = |word: &'static str| move |heading: &str| squashed(heading).contains(word);
        match (headed(&has("fold")), &others[..]) {
            (Some(fold), _) => Ok(Self {
                label: headed(&|heading| heads_values(heading) && !has("fold")(heading)),
                fold,
                repeat: headed(&has("repeat")),
            }),
            (None, &[label, fold, ref rest @ ..]) if rest.len() <= 1 => Ok(Self {
                label: Some(label),
                fold,
                repeat: rest.first().copied(),
            }),
            _ => Err(needs(
                "columns",
                "given folds need the columns row, column, label and fold, and may have repeat",
            )),
        }
    }
}

/// Spreadsheets would run a name such as `=1+1`, so exported folds put an apostrophe before it.
fn unguarded(keys: Keys, catalog: &Catalog) -> Keys {
    let Keys::Spelt(mut names) = keys else {
        return keys;
    };
    for name in &mut names {
        let bare = name.strip_prefix('\'');
        let bare = bare.filter(|bare| bare.trim_start().starts_with(['=', '+', '-', '@', '\'']));
        if bare.is_some_and(|bare| catalog.find(bare).is_some()) {
            name.remove(0);
        }
    }
    Keys::Spelt(names)
}

pub fn given(
    source: &Source,
    catalogs: [&Catalog; 2],
    target: &Links,
    notes: &mut Vec<String>,
) -> Result<Listed> {
    let table = Table::read(source, Expect::Pairs)?;
    if table
        .cells(0)
        .starts_with(&["type".into(), "held_out".into()])
    {
        return Err(malformed(
            "these are cold-start folds, which list entities and not pairs; to repeat them, use the same `seed`, `scheme` and `k`",
        ));
    }
    let types = catalogs.map(|catalog| catalog.type_name.as_str());
    let list = List::find(&table, source, types)?;
    let columns = Columns::find(&list)?;
    let mut folds: BTreeMap<[Tag; 2], Vec<([u32; 2], bool)>> = BTreeMap::new();
    let walked = list.walk(|places, cells| {
        let tag = |column: usize| match (whole(cell(cells, column)), trim(cell(cells, column))) {
            (Some(number), _) => Ok(Tag::Number(number)),
            (_, text) if value(text).is_none() && !is_missing(text) => {
                Ok(Tag::Text(text.to_owned()))
            }
            _ => Err(list.fault(cells, column, "names no fold or repeat")),
        };
        let label = |column: usize| match value(cell(cells, column)) {
            Some(label) if label == 0.0 || label == 1.0 => Ok(label == 1.0),
            _ => Err(list.fault(cells, column, "is not a label of 0 or 1")),
        };
        let fold = [
            columns.repeat.map_or(Ok(Tag::Number(0)), tag)?,
            tag(columns.fold)?,
        ];
        (folds.entry(fold).or_default()).push((places, columns.label.map_or(Ok(true), label)?));
        Ok(())
    })?;
    let [first, second] = walked.complete()?;
    let keys = [
        unguarded(first, catalogs[0]),
        unguarded(second, catalogs[1]),
    ];
    let bases = bases(source, &keys, catalogs)?;
    let [rows, columns] = [0, 1].map(|end| all_known(&keys[end], catalogs[end], bases[end]));
    let given = Given {
        keys,
        entities: [rows?, columns?],
        target,
    };
    let (folds, repeats) = given.arrange(folds, notes)?;
    let shape = format!(
        "{} in {}",
        counted(folds.len(), "fold"),
        counted(repeats as usize, "repeat")
    );
    Ok(Listed {
        folds,
        repeats,
        description: format!("{}; {}; {shape}", table.format, list.describe(types)),
    })
}

fn all_known(keys: &Keys, catalog: &Catalog, base: Option<u64>) -> Result<Vec<u32>> {
    let known = |(place, entity): (usize, Option<u32>)| {
        let (type_name, name) = (&catalog.type_name, quoted(&keys.name(place)));
        entity.ok_or_else(|| mismatch(format!("the study has no {type_name} called {name}")))
    };
    catalog
        .find_all(keys, base)?
        .into_iter()
        .enumerate()
        .map(known)
        .collect()
}

struct Given<'a> {
    keys: [Keys; 2],
    entities: [Vec<u32>; 2],
    target: &'a Links,
}

impl Given<'_> {
    fn fault(&self, places: [u32; 2], is: &str) -> InputError {
        let [row, column] = [0, 1].map(|end| quoted(&self.keys[end].name(places[end] as usize)));
        mismatch(format!("the pair of {row} and {column} {is}"))
    }

    /// `tested` has, for each link, the number from 1 of the last fold that held it out.
    fn fold(
        &self,
        lines: &[([u32; 2], bool)],
        own: usize,
        first_of_repeat: usize,
        tested: &mut [usize],
    ) -> Result<ListedFold> {
        let (mut held_out, mut candidates) = (Vec::new(), Vec::new());
        for &(places, is_link) in lines {
            let [row, column] = [0, 1].map(|end| self.entities[end][places[end] as usize]);
            let pair = Pair { row, column };
            match (is_link, self.target.pairs().binary_search(&pair)) {
                (true, Ok(link)) if (first_of_repeat..own).contains(&tested[link]) => {
                    let is = "is held out in two folds of one repeat; list only each fold's test \
                        pairs, and tell repeats apart in a column `repeat`";
                    return Err(self.fault(places, is));
                }
                (true, Ok(link)) => {
                    tested[link] = own;
                    held_out.push(pair);
                }
                (false, Err(_)) => candidates.push(pair),
                (true, Err(_)) => {
                    return Err(self.fault(places, "has label 1, but is no link of the target"));
                }
                (false, Ok(_)) => {
                    return Err(self.fault(places, "has label 0, but is a link of the target"));
                }
            }
        }
        let [held_out, candidates] = [held_out, candidates]
            .map(|pairs| Links::new(self.target.shape(), pairs).pairs().to_vec());
        match held_out.len() {
            0 => Err(malformed("a fold has no line with label 1")),
            count if count == self.target.len() => Err(malformed("one fold holds out every link")),
            _ => Ok(ListedFold {
                held_out,
                candidates,
            }),
        }
    }

    /// The folds in order, and the number of repeats.
    fn arrange(
        &self,
        folds: BTreeMap<[Tag; 2], Vec<([u32; 2], bool)>>,
        notes: &mut Vec<String>,
    ) -> Result<(Vec<ListedFold>, u32)> {
        let folds: Vec<_> = folds.into_iter().collect();
        let repeats: Vec<_> = folds.chunk_by(|a, b| a.0[0] == b.0[0]).collect();
        if repeats
            .iter()
            .any(|repeat| repeat.len() != repeats[0].len())
        {
            return Err(malformed(
                "the repeats do not all have the same number of folds",
            ));
        }
        let (mut listed, mut tested) = (Vec::new(), vec![0; self.target.len()]);
        for repeat in &repeats {
            let first = listed.len() + 1;
            for (_, lines) in *repeat {
                listed.push(self.fold(lines, listed.len() + 1, first, &mut tested)?);
            }
        }
        let untested = tested.iter().filter(|&&fold| fold == 0).count();
        if untested > 0 {
            let count = counted(untested, "link");
            notes.push(format!("In no given fold, and so never held out: {count}."));
        }
        Ok((listed, repeats.len() as u32))
    }
}
