//! Says in users' words why a study cannot go on from the results of an earlier one.

use linkfold_study::{Dataset, Job, Scheme};
use std::collections::BTreeSet;

/// Empty if every stored result holds for the new job too.
pub fn differences(old: &Job, new: &Job) -> Vec<String> {
    let mut found = Vec::new();
    let (was, is) = (&old.plan, &new.plan);
    if was.seed != is.seed {
        found.push(format!("the seed was {} and is now {}", was.seed, is.seed));
    }
    if was.validation.scheme != is.validation.scheme {
        let [was, is] = [was, is].map(|plan| folds_in_words(plan.validation.scheme));
        found.push(format!("the folds were {was} and are now {is}"));
    }
    found.extend(data_differences(&old.dataset, &new.dataset));
    found
}

fn folds_in_words(scheme: Scheme) -> String {
    let k = match scheme {
        Scheme::KFold { k } | Scheme::Given { k } | Scheme::NewBoth { k } => Some(k),
        Scheme::NewRows { k } | Scheme::NewColumns { k } => k,
        Scheme::LeaveOneOut | Scheme::Holdout => None,
    };
    scheme.name().to_owned() + &k.map_or(String::new(), |k| format!(" with k = {k}"))
}

fn data_differences(old: &Dataset, new: &Dataset) -> Vec<String> {
    let mut found = Vec::new();
    let [was, is] = [old, new].map(named_links);
    if was != is {
        let (added, removed) = (is.difference(&was), was.difference(&is));
        let example = added.clone().chain(removed.clone()).next();
        let (row, column) = example.copied().unwrap_or_default();
        found.push(format!(
            "the data differs in the target links: {} added and {} removed, such as {row:?} with {column:?}",
            added.count(),
            removed.count()
        ));
    }
    let same_links = was == is;
    let (was, is) = (&old.background, &new.background);
    let parts = [
        (was.entities != is.entities, "the entities or their names"),
        (was.side_relations != is.side_relations, "the side links"),
        (was.supplied != is.supplied, "the similarities"),
        (
            same_links && old.listed_folds != new.listed_folds,
            "the listed folds",
        ),
    ];
    let changed = parts.into_iter().filter(|part| part.0);
    found.extend(changed.map(|(_, part)| format!("the data differs in {part}")));
    found
}

fn named_links(dataset: &Dataset) -> BTreeSet<(&str, &str)> {
    let [rows, columns] = [0, 1].map(|side| &dataset.background.entities[side].names);
    let cells = dataset.target.pairs().iter().map(|pair| pair.cell());
    cells
        .map(|(row, column)| (&*rows[row], &*columns[column]))
        .collect()
}
