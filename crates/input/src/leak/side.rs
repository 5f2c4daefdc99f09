//! Whether a side relation repeats the target, under the same entity types or under others.

use crate::Map;
use crate::links::translate;
use crate::names::fold;
use linkfold_study::{Dataset, EntityType, Pair, SideRelation};

#[derive(Default)]
pub struct Overlap {
    /// The target links that the side relation has too.
    pub shared: usize,
    pub is_repeat: bool,
}

pub fn overlap(side: &SideRelation, dataset: &Dataset) -> Overlap {
    let ways = [
        [EntityType::ROWS, EntityType::COLUMNS],
        [EntityType::COLUMNS, EntityType::ROWS],
    ];
    let overlaps = ways.map(|as_types| overlap_as(side, as_types, dataset));
    (overlaps.into_iter().max_by_key(|overlap| overlap.shared)).unwrap_or_default()
}

/// With the names on the side relation's two ends read as these types.
fn overlap_as(side: &SideRelation, as_types: [EntityType; 2], dataset: &Dataset) -> Overlap {
    let names = |of: EntityType| dataset.background.entities(of).names.iter();
    let matches = [0, 1].map(|end| {
        let (own, other) = (side.between[end], as_types[end]);
        if own == other {
            return (0..names(own).len() as u32).map(Some).collect();
        }
        let places: Map<String, u32> = names(other).map(|name| fold(name)).zip(0..).collect();
        names(own)
            .map(|name| places.get(&fold(name)).copied())
            .collect()
    });
    let target = &dataset.target;
    let pairs = side
        .links
        .pairs()
        .iter()
        .filter_map(|&pair| translate(pair, &matches));
    let turned = |pair: Pair| match as_types[0] == EntityType::ROWS {
        true => pair,
        false => Pair {
            row: pair.column,
            column: pair.row,
        },
    };
    let shared = pairs.filter(|&pair| target.contains(turned(pair))).count();
    let (own, all) = (side.links.len(), target.len());
    if side.between != as_types {
        // Entities that are only numbered share their names, and some links, by chance.
        let is_repeat = shared * 10 >= own * 9 && shared * 2 >= all;
        return Overlap {
            shared: if is_repeat { shared } else { 0 },
            is_repeat,
        };
    }
    let (rows, columns) = target.shape();
    let by_chance = own as f64 * all as f64 / (rows as f64 * columns as f64);
    let is_telling = shared * 20 >= all && shared >= 3 && shared as f64 > 3.0 * by_chance;
    Overlap {
        shared,
        is_repeat: shared * 2 >= own.min(all) || is_telling,
    }
}
