//! Matches the links of a file with the study's entities.

use crate::catalog::{Catalog, Reach, common_base};
use crate::error::{InputError, Result, malformed, needs};
use crate::limits::PAIRS;
use crate::relation::Relation;
use crate::shape::Keys;
use crate::spec::{Layout, Source};
use crate::words::{counted, examples, quoted};
use linkfold_study::{Links, Pair};

/// For each side of a file, the entity of each of its keys.
pub type Matches = [Vec<Option<u32>>; 2];

/// Turns the relation round if its names or its size show that it lies the other way.
pub fn orient(relation: &mut Relation, catalogs: [&Catalog; 2]) -> Result<()> {
    let types = catalogs.map(|catalog| catalog.type_name.as_str());
    if relation.is_oriented || types[0] == types[1] {
        return Ok(());
    }
    let [first, second] = &relation.keys;
    let ways = [[first, second], [second, first]].map(|keys| catalogs.into_iter().zip(keys));
    let reach = (ways.clone()).map(|way| way.filter_map(|(own, keys)| own.reach(keys)).min());
    let [straight, swapped] = ways.map(|way| way.map(|(own, keys)| own.fit(keys)).sum::<f64>());
    let is_square = relation.layout == Layout::Matrix && first.len() == second.len();
    let are_indices = relation.layout == Layout::List && reach.iter().all(Option::is_some);
    let is_swapped = match reach {
        // One wrong index must not turn a file round, so the other way has to fit exactly.
        [Some(Reach::Beyond), Some(Reach::End)] if are_indices => true,
        [Some(Reach::Within), Some(Reach::End)] if are_indices => {
            return Err(either_way_round(types));
        }
        _ if are_indices => false,
        _ if (straight - swapped).abs() >= 0.25 * straight.max(swapped).max(0.4) => {
            swapped > straight
        }
        _ if is_square && straight > 0.0 => return Err(either_way_round(types)),
        _ => false,
    };
    if is_swapped {
        relation.transpose();
    }
    relation.is_oriented = catalogs.iter().any(|catalog| !catalog.is_empty());
    Ok(())
}

pub fn either_way_round([rows, columns]: [&str; 2]) -> InputError {
    let cause = format!(
        "the file could be either way round; say which type the rows of a square matrix are, or \
         the first column of a list, with rows = \"{rows}\" or rows = \"{columns}\""
    );
    needs("rows", cause)
}

pub fn bases(
    source: &Source,
    keys: &[Keys; 2],
    catalogs: [&Catalog; 2],
) -> Result<[Option<u64>; 2]> {
    common_base(
        source.index_from,
        [0, 1].map(|end| (catalogs[end], &keys[end])),
    )
}

/// Reads links between entities that are settled, and that the file cannot add to.
pub fn read_known(source: &Source, catalogs: [&Catalog; 2]) -> Result<(Relation, Matches)> {
    let mut relation = Relation::read(source, catalogs.map(|catalog| catalog.type_name.as_str()))?;
    orient(&mut relation, catalogs)?;
    let bases = bases(source, &relation.keys, catalogs)?;
    let matched = |end: usize| catalogs[end].match_all(&relation.keys[end], bases[end]);
    let matches = [matched(0)?, matched(1)?];
    Ok((relation, matches))
}

pub fn translate(pair: Pair, [rows, columns]: &Matches) -> Option<Pair> {
    let (row, column) = pair.cell();
    Some(Pair {
        row: rows[row]?,
        column: columns[column]?,
    })
}

/// The distinct links between known entities. The notes call the file `role`.
pub fn assemble(
    relation: &Relation,
    matches: &Matches,
    shape: (usize, usize),
    role: &str,
    notes: &mut Vec<String>,
) -> Result<Links> {
    PAIRS.check(shape.0 as u64 * shape.1 as u64)?;
    let mut pairs = Vec::with_capacity(relation.links.len());
    pairs.extend(
        relation
            .links
            .iter()
            .filter_map(|&pair| translate(pair, matches)),
    );
    let pairs = sorted(pairs, shape);
    let count = pairs.len();
    let links = Links::new(shape, pairs);
    let is_link =
        |pair: &&Pair| translate(**pair, matches).is_some_and(|pair| links.contains(pair));
    if let Some(pair) = relation.denied.iter().find(is_link) {
        let [rows, columns] = &relation.keys;
        let (row, column) = (rows.name(pair.cell().0), columns.name(pair.cell().1));
        return Err(needs(
            "link_if",
            format!(
                "the pair of {} and {} is labelled both 1 and 0; mend that, or set link_if = \"> 0\" \
             to count it as a link",
                quoted(&row),
                quoted(&column)
            ),
        ));
    }
    if relation.links.is_empty() {
        return Err(malformed("the file holds no link"));
    }
    let mut note = |count: usize, noun: &str, what: &str| {
        if count > 0 {
            notes.push(format!(
                "In {role}, dropped {} {what}.",
                counted(count, noun)
            ));
        }
    };
    note(count - links.len(), "link", "as repeated");
    note(relation.incomplete, "line", "for lack of a name");
    note(relation.rejected, "line", "marked as no link");
    let unmatched = unmatched(&relation.keys, matches);
    if !unmatched.is_empty() {
        notes.push(format!(
            "In {role}, dropped {} for {} that the study lacks: {}.",
            counted(relation.links.len() - count, "link"),
            counted(unmatched.len(), "unmatched name"),
            examples(unmatched.iter().map(String::as_str)),
        ));
    }
    Ok(links)
}

/// Two passes of a counting sort, so that ten times the links take ten times as long.
fn sorted(mut pairs: Vec<Pair>, (rows, columns): (usize, usize)) -> Vec<Pair> {
    let mut spare = pairs.clone();
    for (count, by_row) in [(columns, false), (rows, true)] {
        let key = |pair: &Pair| if by_row { pair.row } else { pair.column };
        let mut next = vec![0; count + 1];
        pairs
            .iter()
            .for_each(|pair| next[key(pair) as usize + 1] += 1);
        (1..count).for_each(|place| next[place] += next[place - 1]);
        for pair in &pairs {
            let slot = &mut next[key(pair) as usize];
            spare[*slot] = *pair;
            *slot += 1;
        }
        std::mem::swap(&mut pairs, &mut spare);
    }
    pairs
}

/// The names that match no entity, once each on each side, however they are spelt.
pub fn unmatched(keys: &[Keys], matches: &[Vec<Option<u32>>]) -> Vec<String> {
    let of_side = |(keys, found): (&Keys, &Vec<Option<u32>>)| {
        let places = (0..found.len()).filter(|&place| found[place].is_none());
        let named = places.map(|place| keys.name(place));
        let mut names: Vec<_> = named
            .map(|name| (crate::names::fold(&name), name))
            .collect();
        names.sort_unstable();
        names.dedup_by(|a, b| a.0 == b.0);
        names.into_iter().map(|(_, name)| name)
    };
    keys.iter().zip(matches).flat_map(of_side).collect()
}
