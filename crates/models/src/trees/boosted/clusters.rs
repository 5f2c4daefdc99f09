//! k-means over the unknown pairs, and an even draw of negatives from its clusters.
//!
//! A pair is a row of R joined to a row of C, and so is a centre. A squared distance is therefore
//! the sum of two numbers that are worked out once for each entity, not for each pair.

use super::features::Features;
use crate::network::Network;
use crate::{Context, ModelError};
use linkfold_numeric::{dot, product, vectorized};
use linkfold_study::{Groups, Pair};
use ndarray::{Array1, Array2, ArrayView2, Axis};
use rand::{Rng, RngExt};
use std::collections::BTreeSet;

const MAX_ROUNDS: u32 = 300;
/// The clusters have settled once a round moves no more than one pair in this many.
const SETTLED: u64 = 10_000;
/// The label of a link, and of any pair before the first round.
const NO_CLUSTER: u32 = u32::MAX;

/// One side's part of the points: a row for each group.
struct Side {
    /// Each feature is scaled by the root of the number of alike ones that it stands for.
    points: Array2<f32>,
    squared_norms: Array1<f32>,
    sizes: Vec<f32>,
}

impl Side {
    fn new(similarity: &Array2<f32>, groups: &Groups) -> Self {
        let sizes: Vec<f32> = groups.sizes.iter().map(|&size| size as f32).collect();
        let points = similarity * &Array1::from_iter(sizes.iter().map(|size| size.sqrt()));
        Self {
            squared_norms: squared_norms(points.view()),
            points,
            sizes,
        }
    }

    /// The squared distances, centres × groups.
    fn distances(&self, centres: ArrayView2<f32>) -> Array2<f32> {
        let mut distances = product(centres, self.points.t());
        for (mut line, own) in distances.outer_iter_mut().zip(squared_norms(centres)) {
            line.zip_mut_with(&self.squared_norms, |cell, norm| {
                *cell = (own + norm - 2.0 * *cell).max(0.0);
            });
        }
        distances
    }

    /// Moves each centre to the mean of its pairs. `partners` says, for each cluster and group,
    /// with how many entities of the other side each member of the group is in the cluster.
    fn recentre(&self, centres: &mut Array2<f32>, partners: &Array2<u32>) {
        let pairs = partners.mapv(|count| count as f32) * ndarray::aview1(&self.sizes);
        let sums = product(pairs.view(), self.points.view());
        for (cluster, mut centre) in centres.outer_iter_mut().enumerate() {
            let total = linkfold_numeric::sum(line(&pairs, cluster));
            if total > 0.0 {
                centre.zip_mut_with(&sums.row(cluster), |mean, sum| *mean = sum / total);
            }
        }
    }
}

fn squared_norms(points: ArrayView2<f32>) -> Array1<f32> {
    let norm = |point: &[f32]| {
        vectorized(
            #[inline(always)]
            || dot(point, point),
        )
    };
    let points = points.as_standard_layout();
    let cells = points.as_slice().expect("standard layout");
    cells.chunks_exact(points.ncols()).map(norm).collect()
}

#[inline(always)]
fn line<T>(matrix: &Array2<T>, index: usize) -> &[T] {
    matrix.row(index).to_slice().expect("standard layout")
}

pub(super) struct Clusters<'a> {
    network: &'a Network<'a>,
    /// The cluster of each pair of groups.
    pub labels: Array2<u32>,
    /// For each side, as [`Side::recentre`] takes it.
    partners: [Array2<u32>; 2],
}

impl<'a> Clusters<'a> {
    /// Lloyd's algorithm from a k-means++ start. There are fewer than `count` clusters if there
    /// are fewer distinct pairs.
    pub fn of(
        features: &Features,
        network: &'a Network,
        count: usize,
        context: &Context,
    ) -> Result<Self, ModelError> {
        let groups = [&network.rows, &network.columns];
        let sides = [0, 1].map(|side| Side::new(&features.sides[side], groups[side]));
        let seeds = seeds(&sides, network, count, context)?;
        let mut centres = points_of(&sides, &seeds);
        let mut clusters = Self {
            network,
            labels: Array2::from_elem(network.links.shape(), NO_CLUSTER),
            partners: groups.map(|groups| Array2::zeros((seeds.len(), groups.len()))),
        };
        let pairs = (network.rows.of.len() * network.columns.of.len()) as u64;
        for _ in 0..MAX_ROUNDS {
            // How many rounds it will take is not known, so there is no share of them to report.
            context.monitor.progress("clustering", 0, 1, None)?;
            let distances = [0, 1].map(|side| sides[side].distances(centres[side].view()));
            if clusters.assign(&distances) <= pairs / SETTLED {
                break;
            }
            for side in [0, 1] {
                sides[side].recentre(&mut centres[side], &clusters.partners[side]);
            }
        }
        Ok(clusters)
    }

    /// Puts each unknown pair in the cluster of the nearest centre, and counts those that moved.
    fn assign(&mut self, distances: &[Array2<f32>; 2]) -> u64 {
        let network = self.network;
        let mut nearest = vec![NO_CLUSTER; self.labels.ncols()];
        let mut least = vec![0.0; nearest.len()];
        let mut moved = 0;
        for (row, links) in network.links.by_row().enumerate() {
            vectorized(
                #[inline(always)]
                || find_nearest(distances, row, &mut least, &mut nearest),
            );
            for link in links {
                nearest[link.column as usize] = NO_CLUSTER;
            }
            let labels = self.labels.row_mut(row).into_slice();
            let labels = labels.expect("standard layout").iter_mut().zip(&nearest);
            for (column, (label, &new)) in labels.enumerate().filter(|(_, (old, new))| old != new) {
                let old = std::mem::replace(label, new);
                let sizes = [network.columns.sizes[column], network.rows.sizes[row]];
                for (side, group) in [row, column].into_iter().enumerate() {
                    self.partners[side][(new as usize, group)] += sizes[side];
                    if old != NO_CLUSTER {
                        self.partners[side][(old as usize, group)] -= sizes[side];
                    }
                }
                moved += network.pairs_in(Pair::new(row, column));
            }
        }
        moved
    }

    /// Draws `quota` pairs of entities from each cluster, or all of a smaller one, and says how
    /// many fell in each pair of groups.
    pub fn draw(&self, quota: usize, rng: &mut impl Rng) -> Vec<(Pair, u64)> {
        let sizes = &self.network.rows.sizes;
        // For each cluster, the places of the drawn pairs among its own, and how many were passed.
        let mut queues: Vec<_> = (self.partners[0].outer_iter())
            .map(|partners| {
                let pairs = partners
                    .iter()
                    .zip(sizes)
                    .map(|(&a, &b)| u64::from(a) * u64::from(b));
                (
                    distinct_below(pairs.sum(), quota as u64, rng)
                        .into_iter()
                        .peekable(),
                    0,
                )
            })
            .collect();
        let mut drawn = Vec::new();
        for ((row, column), &label) in self.labels.indexed_iter() {
            if let Some((places, passed)) = queues.get_mut(label as usize) {
                let pair = Pair::new(row, column);
                *passed += self.network.pairs_in(pair);
                let count = std::iter::from_fn(|| places.next_if(|place| place < passed)).count();
                if count > 0 {
                    drawn.push((pair, count as u64));
                }
            }
        }
        drawn
    }
}

/// Sets `nearest` to the nearest centre of each pair in `row`.
#[inline(always)]
fn find_nearest(distances: &[Array2<f32>; 2], row: usize, least: &mut [f32], nearest: &mut [u32]) {
    least.fill(f32::INFINITY);
    for (cluster, own) in distances[0].column(row).iter().enumerate() {
        let cells = least.iter_mut().zip(&mut *nearest);
        for ((least, nearest), other) in cells.zip(line(&distances[1], cluster)) {
            let distance = own + other;
            let is_nearer = distance < *least;
            *nearest = std::hint::select_unpredictable(is_nearer, cluster as u32, *nearest);
            *least = if is_nearer { distance } else { *least };
        }
    }
}

/// `count` distinct numbers below `bound`, or all of them, by Floyd's algorithm.
fn distinct_below(bound: u64, count: u64, rng: &mut impl Rng) -> Vec<u64> {
    let mut drawn = BTreeSet::new();
    for most in bound.saturating_sub(count)..bound {
        if !drawn.insert(rng.random_range(0..=most)) {
            drawn.insert(most);
        }
    }
    drawn.into_iter().collect()
}

fn points_of(sides: &[Side; 2], pairs: &[Pair]) -> [Array2<f32>; 2] {
    let groups: (Vec<_>, Vec<_>) = pairs.iter().map(|pair| pair.cell()).unzip();
    let [rows, columns] = sides;
    [
        rows.points.select(Axis(0), &groups.0),
        columns.points.select(Axis(0), &groups.1),
    ]
}

/// Greedy k-means++: each centre is the best of 2 + ln k pairs, drawn in proportion to their
/// squared distance from the centres so far.
fn seeds(
    sides: &[Side; 2],
    network: &Network,
    count: usize,
    context: &Context,
) -> Result<Vec<Pair>, ModelError> {
    let rng = &mut context.seed.rng("centres");
    // A link is at distance 0 from the start, so it is never drawn and adds nothing to a sum.
    let mut gaps = network.links.dense::<f32>().mapv(|link| 1.0 - link);
    let mut row_sums = sums_after(sides, &gaps, None);
    let mut seeds = Vec::new();
    while seeds.len() < count {
        context.monitor.progress("clustering", 0, 1, None)?;
        let tries = if seeds.is_empty() {
            1
        } else {
            2 + libm::log(count as f64) as usize
        };
        let mut draw = || {
            let row = draw_by_weight(row_sums.iter().copied(), rng)?;
            let weights = line(&gaps, row).iter().zip(&sides[1].sizes);
            let column = draw_by_weight(weights.map(|(gap, size)| f64::from(gap * size)), rng)?;
            Some(Pair::new(row, column))
        };
        let tried: Vec<Pair> = (0..tries).filter_map(|_| draw()).collect();
        let points = points_of(sides, &tried);
        let distances = [0, 1].map(|side| sides[side].distances(points[side].view()));
        let from = |nth| distances.each_ref().map(|side| line(side, nth));
        let total = |nth| {
            (
                sums_after(sides, &gaps, Some(from(nth)))
                    .iter()
                    .sum::<f64>(),
                nth,
            )
        };
        let Some((_, best)) = (0..tried.len())
            .map(total)
            .min_by(|a, b| a.0.total_cmp(&b.0))
        else {
            break;
        };
        let [rows, columns] = from(best);
        for (mut gaps, own) in gaps.outer_iter_mut().zip(rows) {
            gaps.zip_mut_with(&ndarray::aview1(columns), |gap, other| {
                *gap = if seeds.is_empty() {
                    *gap * (own + other)
                } else {
                    gap.min(own + other)
                };
            });
        }
        gaps[tried[best].cell()] = 0.0;
        row_sums = sums_after(sides, &gaps, None);
        seeds.push(tried[best]);
    }
    Ok(seeds)
}

/// Each row group's sum of squared distances to the nearest centre, if one more were added at
/// the distances given.
fn sums_after(sides: &[Side; 2], gaps: &Array2<f32>, added: Option<[&[f32]; 2]>) -> Vec<f64> {
    let mut narrowed = vec![0.0; gaps.ncols()];
    let mut sums = vec![0.0; gaps.nrows()];
    vectorized(
        #[inline(always)]
        || {
            for (row, sum) in sums.iter_mut().enumerate() {
                let mut gaps = line(gaps, row);
                if let Some([rows, columns]) = added {
                    for ((narrowed, gap), other) in narrowed.iter_mut().zip(gaps).zip(columns) {
                        *narrowed = gap.min(rows[row] + other);
                    }
                    gaps = &narrowed;
                }
                *sum = f64::from(sides[0].sizes[row]) * f64::from(dot(gaps, &sides[1].sizes));
            }
        },
    );
    sums
}

/// An index with a chance in proportion to its weight, if any weight is positive.
pub(super) fn draw_by_weight(
    weights: impl Iterator<Item = f64> + Clone,
    rng: &mut impl Rng,
) -> Option<usize> {
    let mut rest = rng.random::<f64>() * weights.clone().sum::<f64>();
    let mut drawn = None;
    for (index, weight) in weights.enumerate().filter(|&(_, weight)| weight > 0.0) {
        drawn = Some(index);
        rest -= weight;
        if rest < 0.0 {
            break;
        }
    }
    drawn
}
