//! How near the top of a pool the links come.

use super::{Metric, Ranks};
use serde::Serialize;
use std::collections::BTreeMap;

/// The cut-offs of hits@k.
pub const HITS_AT: [u32; 4] = [1, 10, 50, 100];

#[derive(Serialize)]
pub struct Retrieval {
    /// The mean of 1/r.
    pub mrr: f64,
    /// For each k, the share of links with r ≤ k.
    pub hits_at: BTreeMap<u32, f64>,
}

impl Retrieval {
    /// In the pools of `metric`.
    pub fn new(ranks: &Ranks, metric: Metric) -> Option<Self> {
        let (mut links, mut reciprocals, mut hits) = (0.0, 0.0, [0.0; HITS_AT.len()]);
        for pool in ranks.placements().filter_map(|link| metric.pool(link)) {
            links += 1.0;
            reciprocals += 1.0 / pool.rank();
            for (hits, k) in hits.iter_mut().zip(HITS_AT) {
                *hits += f64::from(pool.rank() <= f64::from(k));
            }
        }
        (links > 0.0).then(|| Self {
            mrr: reciprocals / links,
            hits_at: HITS_AT.into_iter().zip(hits.map(|n| n / links)).collect(),
        })
    }
}
