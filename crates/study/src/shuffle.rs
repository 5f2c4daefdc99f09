//! A network with the same degrees and nothing else in common: the audit's null model.

use crate::{Dataset, Links, ListedFold, Pair, Seed};
use rand::RngExt;
use std::collections::HashSet;

const SWAPS_PER_LINK: usize = 30;

/// Swaps the columns of random pairs of links wherever that repeats no link. A listed fold keeps
/// its links as they are rewired, and gets a new balanced sample.
pub(crate) fn shuffled(dataset: &Dataset, seed: Seed) -> (Links, Vec<ListedFold>) {
    let original = dataset.target.pairs();
    let mut links = original.to_vec();
    let mut present: HashSet<Pair> = links.iter().copied().collect();
    let mut rng = seed.rng("shuffle");
    for _ in 0..SWAPS_PER_LINK * links.len() {
        let [a, b] = [(); 2].map(|()| rng.random_range(0..links.len() as u64) as usize);
        let swapped = [(a, b), (b, a)].map(|(own, other)| Pair {
            row: links[own].row,
            column: links[other].column,
        });
        if swapped.iter().any(|link| present.contains(link)) {
            continue;
        }
        for (index, link) in [a, b].into_iter().zip(swapped) {
            present.remove(&links[index]);
            present.insert(link);
            links[index] = link;
        }
    }
    let rewired = |fold: &ListedFold| {
        let moved = |link: &Pair| links[original.partition_point(|other| other < link)];
        let mut held_out: Vec<Pair> = fold.held_out.iter().map(moved).collect();
        held_out.sort_unstable();
        ListedFold {
            held_out,
            candidates: Vec::new(),
        }
    };
    let listed = dataset.listed_folds.iter().map(rewired).collect();
    (Links::new(dataset.target.shape(), links), listed)
}
