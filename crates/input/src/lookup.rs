//! Names that come from outside a study: from the command line, or from a file of evidence.

use crate::catalog::Catalog;
use crate::error::{InputError, in_file, mismatch};
use crate::links::{assemble, read_known};
use crate::names::{Matching, fold};
use crate::spec::Source;
use crate::words::{listed, printable, quoted};
use linkfold_study::{Axis, Entity, Pair, Study, suggestion};
use std::path::Path;

const AXES: [Axis; 2] = [Axis::Rows, Axis::Columns];

fn catalogs(study: &Study) -> [Catalog; 2] {
    let matching = match study.about.exact_names {
        true => Matching::Exact,
        false => Matching::Folded,
    };
    AXES.map(|axis| {
        let entities = study.dataset.background.entities(axis);
        Catalog::of_names(&entities.type_name, matching, &entities.names)
    })
}

/// The row or column with this name or label. `type:name` looks among one type only.
pub fn find_entity(study: &Study, name: &str) -> Result<Entity, InputError> {
    let catalogs = catalogs(study);
    let entities = |axis: Axis| study.dataset.background.entities(axis);
    let labels = |axis: Axis| &study.about.labels[axis as usize];
    let called = |axis: Axis, name: &str| -> Vec<Entity> {
        let (folded, named) = (fold(name), catalogs[axis as usize].find(name));
        let labelled = (0..)
            .zip(labels(axis))
            .filter(|(_, label)| fold(label) == folded);
        let indices = named.map_or_else(|| labelled.map(|(index, _)| index).collect(), |i| vec![i]);
        indices
            .into_iter()
            .map(|index| Entity { axis, index })
            .collect()
    };
    let typed = name.split_once(':').and_then(|(type_name, name)| {
        let is_named = |&axis: &Axis| fold(&entities(axis).type_name) == fold(type_name);
        Some((AXES.into_iter().find(is_named)?, name))
    });
    let mut found = typed
        .map(|(axis, name)| called(axis, name))
        .unwrap_or_default();
    if found.is_empty() {
        found = AXES.iter().flat_map(|&axis| called(axis, name)).collect();
    }
    let cause = match found[..] {
        [entity] => return Ok(entity),
        [] => {
            let (axes, name) =
                typed.map_or((AXES.to_vec(), name), |(axis, name)| (vec![axis], name));
            let known = axes
                .iter()
                .flat_map(|&axis| entities(axis).names.iter().chain(labels(axis)));
            let advice = printable(&suggestion(name, known.map(String::as_str)));
            let types: Vec<&str> = axes
                .iter()
                .map(|&axis| entities(axis).type_name.as_str())
                .collect();
            format!(
                "no {} is called {}; {advice}",
                types.join(" or "),
                quoted(name)
            )
        }
        _ => {
            let in_full = found.iter().map(|entity| {
                let entities = entities(entity.axis);
                format!(
                    "{}:{}",
                    entities.type_name, entities.names[entity.index as usize]
                )
            });
            format!(
                "{} may be any of {}; write it as one of these",
                quoted(name),
                listed(in_full, 10)
            )
        }
    };
    Err(mismatch(cause))
}

/// The links of another database, between the study's entities.
pub struct Evidence {
    /// Sorted.
    pub pairs: Vec<Pair>,
    /// Sentences on unmatched names and repeats.
    pub notes: Vec<String>,
}

pub fn read_evidence(study: &Study, path: &Path) -> Result<Evidence, InputError> {
    in_file(path, || {
        let [rows, columns] = &catalogs(study);
        let (relation, matches) = read_known(&Source::at(path), [rows, columns])?;
        let (shape, mut notes) = (study.dataset.target.shape(), Vec::new());
        let links = assemble(&relation, &matches, shape, "the evidence", &mut notes)?;
        let pairs = links.pairs().to_vec();
        Ok(Evidence { pairs, notes })
    })
}
