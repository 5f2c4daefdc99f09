//! The exact search for the split that most lowers the weighted Gini impurity.
//!
//! A row feature has one value for all the pairs of a row, so weights are summed by row, and the
//! rows are walked in an order that is sorted once. The same holds for columns. The lanes of a
//! vector carry several nodes through one walk.

use super::clusters::draw_by_weight;
use super::features::Features;
use crate::network::Network;
use crate::trees::tree::{Learner, Split, Tree};
use crate::{Context, ModelError};
use linkfold_numeric::{share, vectorized};
use linkfold_study::Pair;
use ndarray::{Array2, ArrayView1};
use rand_chacha::ChaCha8Rng;

const LANES: usize = 8;
/// No split falls between values this close, as in scikit-learn.
const SAME_VALUE: f32 = 1e-7;
/// A share of a weight or of a gain that is rounding error.
const NEGLIGIBLE: f64 = 1e-13;
/// Marks a holder whose value is clearly below that of the next, so that a split may follow it.
const GAP: u32 = 1 << 31;
/// Steps of a walk that are worth handing to another thread.
const CHUNK: usize = 1 << 17;

type Lanes = [f64; LANES];

#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub pair: Pair,
    pub weight: f64,
    pub is_link: bool,
}

/// For each of several nodes, shares of its weight: those of some samples, and their excess of
/// links, Σ w (y − p), where p is the node's share of links.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Sums {
    weight: Lanes,
    excess: Lanes,
}

/// The fall in impurity, up to a factor for the node, if these sums go to one side.
#[inline(always)]
fn gain(weight: f64, excess: f64) -> f64 {
    excess * excess / (weight * (1.0 - weight)).max(NEGLIGIBLE)
}

/// Features that depend on one thing alone, its holder: a sample's row, its column, or itself.
struct Part {
    /// For each feature, the holders by rising value.
    orders: Array2<u32>,
    /// The holder of each sample.
    holders: Vec<u32>,
    sums: Vec<Sums>,
}

impl Part {
    /// `values` is features × holders.
    fn new(values: &Array2<f32>, holders: Vec<u32>, context: &Context) -> Result<Self, ModelError> {
        let mut orders = Vec::with_capacity(values.len());
        for (feature, values) in values.outer_iter().enumerate() {
            if feature % 256 == 0 {
                context.monitor.progress("sorting", 0, 1, None)?;
            }
            orders.extend(order(values));
        }
        Ok(Self {
            orders: Array2::from_shape_vec(values.dim(), orders).expect("a place for each value"),
            holders,
            sums: vec![Sums::default(); values.ncols()],
        })
    }

    /// The best gain of each feature.
    fn gains(&self, threads: usize) -> Vec<Lanes> {
        let (orders, holders) = (
            self.orders.as_slice().expect("standard layout"),
            self.sums.len(),
        );
        let chunks = share(
            threads,
            orders.chunks(CHUNK.next_multiple_of(holders)),
            |orders| {
                let walk = |order| {
                    vectorized(
                        #[inline(always)]
                        || best_gains(order, &self.sums),
                    )
                };
                orders.chunks(holders).map(walk).collect::<Vec<_>>()
            },
        );
        chunks.concat()
    }

    /// The last holder on the left of a feature's best split of one node.
    fn last_on_left(&self, feature: usize, lane: usize) -> usize {
        let (mut weight, mut excess, mut best) = (0.0, 0.0, (0.0, 0));
        for &entry in self.orders.row(feature) {
            let holder = (entry & !GAP) as usize;
            weight += self.sums[holder].weight[lane];
            excess += self.sums[holder].excess[lane];
            if entry & GAP != 0 && gain(weight, excess) > best.0 {
                best = (gain(weight, excess), holder);
            }
        }
        best.1
    }
}

fn order(values: ArrayView1<f32>) -> impl Iterator<Item = u32> {
    // The bits of a float, with those of a negative one reversed, sort as it does.
    let key = |(holder, value): (u32, &f32)| {
        let bits = value.to_bits() as i32;
        i64::from(bits ^ (bits >> 31 & i32::MAX)) << 32 | i64::from(holder)
    };
    let mut keys: Vec<i64> = (0..).zip(values).map(key).collect();
    keys.sort_unstable();
    (0..keys.len()).map(move |at| {
        let value = |key: i64| values[key as u32 as usize];
        let is_gap =
            (keys.get(at + 1)).is_some_and(|&next| value(next) > value(keys[at]) + SAME_VALUE);
        keys[at] as u32 | if is_gap { GAP } else { 0 }
    })
}

#[inline(always)]
fn best_gains(order: &[u32], sums: &[Sums]) -> Lanes {
    let (mut left, mut best) = (Sums::default(), [0.0; LANES]);
    for &entry in order {
        let own = &sums[(entry & !GAP) as usize];
        for lane in 0..LANES {
            left.weight[lane] += own.weight[lane];
            left.excess[lane] += own.excess[lane];
        }
        if entry & GAP != 0 {
            for (lane, best) in best.iter_mut().enumerate() {
                let gain = gain(left.weight[lane], left.excess[lane]);
                *best = if gain > *best { gain } else { *best };
            }
        }
    }
    best
}

pub(super) struct Gini<'a> {
    pub samples: Vec<Sample>,
    /// Whether the last tree takes each sample for a link.
    pub guesses: Vec<bool>,
    features: &'a Features,
    parts: Vec<Part>,
    /// How many alike features each one stands for.
    copies: Vec<u32>,
    context: &'a Context<'a>,
    /// Trees grown, and trees in all.
    progress: (u32, u32),
    ties: ChaCha8Rng,
}

impl<'a> Gini<'a> {
    pub fn new(
        features: &'a Features,
        network: &Network,
        samples: Vec<Sample>,
        context: &'a Context,
    ) -> Result<Self, ModelError> {
        let pairs = || samples.iter().map(|sample| sample.pair);
        let (rows, columns) = pairs().map(|pair| (pair.row, pair.column)).unzip();
        let mut parts = vec![
            Part::new(&features.sides[0], rows, context)?,
            Part::new(&features.sides[1], columns, context)?,
        ];
        if let Some(borrowed) = &features.borrowed {
            let value = |(_, at): (usize, usize)| borrowed[samples[at].pair.cell()];
            let values = Array2::from_shape_fn((1, samples.len()), value);
            parts.push(Part::new(
                &values,
                (0..samples.len() as u32).collect(),
                context,
            )?);
        }
        Ok(Self {
            guesses: vec![false; samples.len()],
            samples,
            features,
            parts,
            copies: [&network.rows.sizes, &network.columns.sizes, &[1][..]].concat(),
            context,
            progress: (0, 0),
            ties: context.seed.rng("ties"),
        })
    }

    pub fn grow(&mut self, depth: u32, progress: (u32, u32)) -> Result<Tree<f32>, ModelError> {
        self.progress = progress;
        Tree::grow(self, (0..self.samples.len() as u32).collect(), depth)
    }

    /// The weight of some samples, and the share of it that is on links.
    fn weigh(&self, members: &[u32]) -> (f64, f64) {
        let (mut all, mut links) = (0.0, 0.0);
        for sample in members.iter().map(|&at| &self.samples[at as usize]) {
            all += sample.weight;
            links += sample.weight * f64::from(sample.is_link);
        }
        (all, if all > 0.0 { links / all } else { 0.0 })
    }

    /// The best splits of up to [`LANES`] nodes.
    fn search(&mut self, nodes: &[&[u32]]) -> Vec<Option<Split<f32>>> {
        for part in &mut self.parts {
            part.sums.fill(Sums::default());
        }
        for (lane, members) in nodes.iter().enumerate() {
            let (all, share) = self.weigh(members);
            for &at in *members {
                let sample = self.samples[at as usize];
                let weight = sample.weight / all;
                for part in &mut self.parts {
                    let sums = &mut part.sums[part.holders[at as usize] as usize];
                    sums.weight[lane] += weight;
                    sums.excess[lane] += weight * (f64::from(sample.is_link) - share);
                }
            }
        }
        let threads = self.context.monitor.threads();
        let gains: Vec<Lanes> = self
            .parts
            .iter()
            .flat_map(|part| part.gains(threads))
            .collect();
        let split = |(lane, members): (usize, &&[u32])| {
            // Small nodes have many equally good features; always taking the first would bias them.
            let best = gains.iter().map(|gains| gains[lane]).fold(0.0, f64::max);
            let is_best = |gain: f64| gain > best * (1.0 - NEGLIGIBLE);
            let chances = (gains.iter().zip(&self.copies))
                .map(|(gains, &copies)| f64::from(copies * u32::from(is_best(gains[lane]))));
            let feature = draw_by_weight(chances, &mut self.ties)?;
            self.split_on(feature, lane, members)
        };
        nodes.iter().enumerate().map(split).collect()
    }

    /// Puts the threshold halfway between the node's nearest values on the two sides.
    fn split_on(&self, feature: usize, lane: usize, members: &[u32]) -> Option<Split<f32>> {
        let (mut part, mut within) = (0, feature);
        while within >= self.parts[part].orders.nrows() {
            within -= self.parts[part].orders.nrows();
            part += 1;
        }
        let (holder, feature) = (self.parts[part].last_on_left(within, lane), feature as u32);
        let edge = match self.features.sides.get(part) {
            Some(values) => values[(within, holder)],
            None => self.value(holder as u32, feature),
        };
        let (mut below, mut above) = (f32::NEG_INFINITY, f32::INFINITY);
        for value in members.iter().map(|&at| self.value(at, feature)) {
            below = below.max(if value <= edge { value } else { below });
            above = above.min(if value > edge { value } else { above });
        }
        let halfway = below.midpoint(above);
        let threshold = if halfway < above { halfway } else { below };
        halfway.is_finite().then_some(Split { feature, threshold })
    }
}

impl Learner for Gini<'_> {
    type Value = f32;

    fn value(&self, sample: u32, feature: u32) -> f32 {
        self.features
            .value(self.samples[sample as usize].pair, feature)
    }

    fn splits(&mut self, level: &[&[u32]]) -> Result<Vec<Option<Split<f32>>>, ModelError> {
        let is_mixed = |&node: &usize| {
            let share = self.weigh(level[node]).1;
            share * (1.0 - share) > f64::EPSILON
        };
        let mixed: Vec<usize> = (0..level.len()).filter(is_mixed).collect();
        let mut splits = vec![None; level.len()];
        let (done, total) = self.progress;
        for batch in mixed.chunks(LANES) {
            self.context
                .monitor
                .progress("boosting", done, total, None)?;
            let nodes: Vec<_> = batch.iter().map(|&node| level[node]).collect();
            for (&node, split) in batch.iter().zip(self.search(&nodes)) {
                splits[node] = split;
            }
        }
        Ok(splits)
    }

    fn leaf(&mut self, samples: &[u32]) -> f64 {
        let share = self.weigh(samples).1;
        for &at in samples {
            self.guesses[at as usize] = share > 0.5;
        }
        share
    }
}
