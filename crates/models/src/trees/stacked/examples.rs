//! What the learners learn from: hidden links and unknown pairs, described without those links.

use super::Stacked;
use super::features::Sources;
use super::parts::{ENOUGH_LINKS, Part};
use super::situation::{Degrees, Situation};
use crate::{Context, ModelError, Monitor};
use linkfold_numeric::share;
use linkfold_study::Training;
use ndarray::ArrayView2;
use rand::{Rng, RngExt};

/// The weight of the links among any learner's examples, over that of the unknown pairs.
pub(super) const ODDS: f64 = 1.0 / 16.0;
/// The share of the negatives that is drawn evenly. The others favour pairs that look like links.
const EVEN_SHARE: f64 = 0.3;
/// Above this many entities, a part takes too much memory for several to be described at once.
const MAX_ENTITIES_FOR_THREADS: usize = 1500;
const STAGE: &str = "hiding links";

#[derive(Default)]
pub(super) struct Examples {
    /// The values of each feature.
    pub columns: Vec<Vec<f32>>,
    pub labels: Labels,
}

#[derive(Default)]
pub(super) struct Labels {
    pub is_link: Vec<bool>,
    pub weights: Vec<f32>,
}

impl Examples {
    fn append(&mut self, other: Self) {
        self.columns
            .resize(self.columns.len().max(other.columns.len()), Vec::new());
        for (column, more) in self.columns.iter_mut().zip(other.columns) {
            column.extend(more);
        }
        self.labels.is_link.extend(other.labels.is_link);
        self.labels.weights.extend(other.labels.weights);
    }
}

impl Labels {
    /// Scales the weights of the unknown pairs so that links have the [`ODDS`], and returns the
    /// factor. `None` if a class is absent.
    pub fn balance(&mut self) -> Option<f64> {
        let mut totals = [0.0; 2];
        for (&weight, &is_link) in self.weights.iter().zip(&self.is_link) {
            totals[usize::from(is_link)] += f64::from(weight);
        }
        if totals.contains(&0.0) {
            return None;
        }
        let factor = totals[1] / totals[0] / ODDS;
        for (weight, &is_link) in self.weights.iter_mut().zip(&self.is_link) {
            *weight *= if is_link { 1.0 } else { factor as f32 };
        }
        Some(factor)
    }
}

impl Stacked {
    pub(super) fn most_examples(&self, links: usize) -> u64 {
        let hidden =
            (links * self.repeats as usize).min(ENOUGH_LINKS + links / self.parts as usize);
        hidden as u64 * u64::from(1 + self.negatives)
    }

    pub(super) fn examples(
        &self,
        training: &Training,
        sources: &Sources,
        situation: Situation,
        context: &Context,
    ) -> Result<Examples, ModelError> {
        let parts = self.split(training.links(), situation, context.seed);
        let (rows, columns) = training.links().shape();
        let (mut examples, mut done) = (Examples::default(), 0);
        while done < parts.len() {
            context
                .monitor
                .progress(STAGE, done as u32, parts.len() as u32, None)?;
            if done > 0 && context.monitor.has_seen_enough() {
                break;
            }
            let threads = match rows + columns {
                ..=MAX_ENTITIES_FOR_THREADS => context.monitor.threads().max(1),
                _ => 1,
            };
            let batch = &parts[done..parts.len().min(done + threads)];
            let monitor = &Hiding {
                outer: context.monitor,
                done: done as u32,
                total: parts.len() as u32,
                at_once: batch.len(),
            };
            let context = &Context {
                monitor,
                ..*context
            };
            let describe = |part| self.describe(part, training, sources, situation, context);
            for described in share(threads, batch, describe) {
                examples.append(described?);
            }
            done += batch.len();
        }
        Ok(examples)
    }

    /// The part's hidden links and some unknown pairs, all in the given situation.
    pub(super) fn describe(
        &self,
        part: &Part,
        training: &Training,
        sources: &Sources,
        situation: Situation,
        context: &Context,
    ) -> Result<Examples, ModelError> {
        let rest = training.without(&part.hidden);
        let mut block = Degrees::of(rest.links()).block(Situation::WARM);
        for side in [0, 1].into_iter().filter(|&side| situation.cold[side]) {
            block.0[side].clone_from(&part.emptied[side]);
        }
        let hidden = part.hidden.iter().map(|link| link.cell());
        let mut cells: Vec<_> = hidden.filter(|&cell| block.contains(cell)).collect();
        let links = cells.len();
        let (mut columns, mut weights) = (Vec::new(), vec![1.0; links]);
        let known = training.links().dense::<u8>();
        sources.describe(&rest, situation, context, &mut |feature| {
            if columns.is_empty() {
                let unknown = block.cells().filter(|&cell| known[cell] == 0);
                // A part with no link in the block still shows how rare links are.
                let count = links.max(1) * self.negatives as usize;
                let drawn = draw(unknown, feature, count, &mut part.seed.rng("negatives"));
                cells.extend(drawn.iter().map(|drawn| drawn.0));
                weights.extend(drawn.iter().map(|drawn| drawn.1));
            }
            columns.push(cells.iter().map(|&cell| feature[cell]).collect());
        })?;
        let is_link = (0..cells.len()).map(|at| at < links).collect();
        Ok(Examples {
            columns,
            labels: Labels { is_link, weights },
        })
    }
}

/// About `count` of the cells, each with the number that it stands for. Most unknown pairs are
/// easily told from links, so a cell's chance grows with the root of its `likeness` to one.
pub(super) fn draw(
    cells: impl Iterator<Item = (usize, usize)> + Clone,
    likeness: ArrayView2<f32>,
    count: usize,
    rng: &mut impl Rng,
) -> Vec<((usize, usize), f32)> {
    let appeal = |cell| f64::from(likeness[cell]).sqrt();
    let (sum, all) = (cells.clone()).fold((0.0, 0.0), |(sum, all), cell| {
        (sum + appeal(cell), all + 1.0)
    });
    let even = count as f64 * EVEN_SHARE / all;
    let per_appeal = count as f64 * (1.0 - EVEN_SHARE) / sum.max(f64::MIN_POSITIVE.sqrt());
    // The chances are laid end to end, and one point is drawn from each unit of their length.
    let (mut drawn, mut length, mut point) = (Vec::new(), 0.0, rng.random::<f64>());
    cells.for_each(|cell| {
        let chance = (even + per_appeal * appeal(cell)).min(1.0);
        length += chance;
        while point < length {
            drawn.push((cell, chance.recip() as f32));
            point = drawn.len() as f64 + rng.random::<f64>();
        }
    });
    drawn
}

/// Reports any step of describing some parts as the count of the parts before them, and shares
/// the threads among them.
struct Hiding<'a> {
    outer: &'a dyn Monitor,
    done: u32,
    total: u32,
    at_once: usize,
}

impl Monitor for Hiding<'_> {
    fn progress(&self, _: &str, _: u32, _: u32, _: Option<f64>) -> Result<(), ModelError> {
        self.outer.progress(STAGE, self.done, self.total, None)
    }

    fn threads(&self) -> usize {
        (self.outer.threads() / self.at_once).max(1)
    }
}
