//! A supplied similarity, as a symmetric matrix over the study's entities.

mod matrix;
mod pairs;
mod symmetry;

use crate::catalog::Catalog;
use crate::error::{Result, in_file};
use crate::limits::SIMILAR_ENTITIES;
use crate::ontology::Ontology;
use crate::shape::{Grid, Keys, List, Roster, layout_of_similarity};
use crate::spec::{Layout, SimilaritySpec, Source};
use crate::table::{Expect, Table};
use crate::words::{counted, examples};
use linkfold_study::{EntityType, Supplied};
use ndarray::Array2;

/// The entities that a similarity is read for.
#[derive(Clone, Copy)]
pub struct Subjects<'a> {
    pub catalog: &'a Catalog,
    pub names: &'a [String],
}

/// Symmetric values between the entities. Those of an entity that is not covered mean nothing.
pub struct Values {
    pub values: Array2<f64>,
    pub covered: Vec<bool>,
    pub description: String,
    /// The file's names that match no entity.
    pub unmatched: Vec<String>,
    /// The entities that have several rows, of which the first in bytewise order counts.
    pub doubled: Vec<usize>,
}

pub struct Similarity {
    pub supplied: Supplied,
    /// From an ontology, each entity's proper ancestors.
    pub ancestors: Option<Vec<Vec<u32>>>,
    pub description: String,
}

/// The notes call it `role`.
pub fn read(
    spec: &SimilaritySpec,
    subjects: Subjects,
    role: &str,
    notes: &mut Vec<String>,
) -> Result<Similarity> {
    SIMILAR_ENTITIES.check(subjects.names.len())?;
    let (mut read, ancestors) = match spec.is_ontology {
        true => {
            let (values, ancestors) = Ontology::read(&spec.source)?.similarity(subjects)?;
            (values, Some(ancestors))
        }
        false => (read_file(&spec.source, subjects)?, None),
    };
    if let Some(source) = &spec.uncovered {
        for entity in in_file(&source.path, || listed_entities(source, subjects.catalog))? {
            read.covered[entity as usize] = false;
        }
    }
    let uncovered: Vec<usize> = (0..read.covered.len())
        .filter(|&e| !read.covered[e])
        .collect();
    for &entity in &uncovered {
        read.values.row_mut(entity).fill(0.0);
        if spec.missing_is_zero {
            read.values[(entity, entity)] = 1.0;
        }
    }
    for (entity, mut row) in read.values.rows_mut().into_iter().enumerate() {
        let others = uncovered.iter().filter(|&&other| other != entity);
        others.for_each(|&other| row[other] = 0.0);
    }
    take_notes(&read, &uncovered, spec, subjects, role, notes);
    if spec.missing_is_zero {
        read.covered.fill(true);
    }
    Ok(Similarity {
        supplied: Supplied {
            of: EntityType(spec.of),
            values: read.values,
            covered: read.covered,
        },
        ancestors,
        description: read.description,
    })
}

fn read_file(source: &Source, subjects: Subjects) -> Result<Values> {
    let table = Table::read(source, Expect::Pairs)?;
    let of = subjects.catalog.type_name.as_str();
    let mut values = match layout_of_similarity(&table, source, of) {
        Layout::List => pairs::read(&List::find(&table, source, [of, of])?, source, subjects),
        Layout::Matrix => matrix::read(&Grid::find(&table, source)?, source, subjects),
    }?;
    values.description = format!("{}; {}", table.format, values.description);
    Ok(values)
}

fn listed_entities(source: &Source, catalog: &Catalog) -> Result<Vec<u32>> {
    let keys = Keys::Spelt(Roster::read(source, &catalog.type_name)?.names);
    Ok(catalog
        .match_all(&keys, None)?
        .into_iter()
        .flatten()
        .collect())
}

fn take_notes(
    read: &Values,
    uncovered: &[usize],
    spec: &SimilaritySpec,
    Subjects { catalog, names }: Subjects,
    role: &str,
    notes: &mut Vec<String>,
) {
    let shown = |entities: &[usize]| examples(entities.iter().map(|&e| names[e].as_str()));
    let noun = format!("{} name", catalog.type_name);
    if !uncovered.is_empty() {
        let effect = match spec.missing_is_zero {
            true => "their pairs count as 0",
            false => "it is left out for their pairs",
        };
        let (count, all) = (uncovered.len(), counted(names.len(), &noun));
        notes.push(format!(
            "Not covered by {role}: {count} of {all} ({}); {effect}.",
            shown(uncovered)
        ));
    }
    if !read.unmatched.is_empty() {
        let count = counted(read.unmatched.len(), "unmatched name");
        let shown = examples(read.unmatched.iter().map(String::as_str));
        notes.push(format!(
            "In {role}, dropped {count} that the study lacks: {shown}."
        ));
    }
    if !read.doubled.is_empty() {
        let (count, shown) = (counted(read.doubled.len(), &noun), shown(&read.doubled));
        notes.push(format!(
            "In {role}, kept one of several rows for {count}: {shown}."
        ));
    }
}
