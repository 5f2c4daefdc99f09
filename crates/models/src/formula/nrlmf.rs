//! Neighbourhood-regularised logistic matrix factorisation: P = σ(U Vᵀ).
//!
//! With E = cY − (1 + (c − 1)Y) ∘ P, AdaGrad climbs the gradients E V − (λI + α L_R) U and
//! Eᵀ U − (λI + β L_C) V in turn, where L is the Laplacian of a side's nearest neighbours.

use crate::memory::{factor_footprint, footprint};
use crate::progress::{meter, repeat};
use crate::registry::{Parameters, within};
use crate::{Context, Model, ModelError};
use linkfold_numeric::linalg::{Meter, Sparse, Stopped, cells};
use linkfold_numeric::{sigmoid_each, vectorized};
use linkfold_study::{Axis, Background, Links, Training};
use ndarray::{Array2, ArrayView1, s};
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

/// Rows of P that are formed at a time, so that they stay in cache.
const BAND: usize = 96;

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Nrlmf {
    rank: u32,
    importance: f64,
    lambda: f64,
    alpha: f64,
    beta: f64,
    neighbours: u32,
    learning_rate: f64,
    rounds: u32,
}

impl Default for Nrlmf {
    fn default() -> Self {
        Self {
            rank: 50,
            importance: 5.0,
            lambda: 0.125,
            alpha: 0.25,
            beta: 0.125,
            neighbours: 5,
            learning_rate: 0.5,
            rounds: 100,
        }
    }
}

impl Parameters for Nrlmf {
    const KIND: &str = "nrlmf";
    const SUMMARY: &str = "Logistic matrix factorisation that keeps similar entities close";
    const SOURCE: &str = "NRLMF, doi:10.1371/journal.pcbi.1004760";
    const DEPARTURES: &str = "GIP stands in where no supplied similarity covers a pair. Only an \
        entity of positive similarity can be a neighbour, and ties go to the first by name. Every \
        round is run, with no test of convergence.";
    const MEANINGS: &[(&str, &str)] = &[
        ("rank", "the length of each entity's vector"),
        ("importance", "how many unknown pairs a link weighs (c)"),
        ("lambda", "the penalty on the size of the vectors"),
        ("alpha", "the pull between neighbouring rows"),
        ("beta", "the pull between neighbouring columns"),
        ("neighbours", "how many nearest entities are neighbours"),
        ("learning_rate", "the step of AdaGrad"),
        ("rounds", "the number of steps on each side"),
    ];
    const THRESHOLD: Option<f64> = Some(0.5);

    fn checked(self) -> Result<Self, String> {
        within("rank", self.rank, 1..=4096)?;
        within("importance", self.importance, 1e-6..=1e6)?;
        within("lambda", self.lambda, 0.0..=1e6)?;
        within("alpha", self.alpha, 0.0..=1e6)?;
        within("beta", self.beta, 0.0..=1e6)?;
        within("neighbours", self.neighbours, 0..=1000)?;
        within("learning_rate", self.learning_rate, 1e-6..=1e3)?;
        within("rounds", self.rounds, 1..=1_000_000)?;
        Ok(self)
    }

    fn trials() -> Vec<Self> {
        vec![Self {
            rank: 10,
            rounds: 20,
            ..Self::default()
        }]
    }
}

/// One side's vectors, written here as U, and all that their gradient needs.
struct Side {
    /// With this side's entities as the rows.
    links: Links,
    /// λI + αL
    penalty: Sparse,
    /// Gives an entity with no link the weighted mean vector of its nearest that have one.
    stand_ins: Sparse,
    vectors: Array2<f64>,
    squared_gradients: Array2<f64>,
}

impl Nrlmf {
    fn side(&self, training: &Training, axis: Axis, rng: &mut impl Rng) -> Side {
        let (links, pull) = match axis {
            Axis::Rows => (training.links().clone(), self.alpha),
            Axis::Columns => (training.links().transposed(), self.beta),
        };
        let degrees = links.degrees().0;
        let count = degrees.len();
        let everyone: Vec<u32> = (0..count as u32).collect();
        let similarity = training.supplied_or_gip_between(axis, &everyone);
        let (mut penalty, mut stand_ins) = (Vec::new(), Vec::new());
        for (a, row) in similarity.outer_iter().enumerate() {
            penalty.push(((a, a), self.lambda));
            for b in self.nearest(row, |b| b != a) {
                let half = pull * row[b] / 2.0;
                penalty.extend([((a, a), half), ((b, b), half)]);
                penalty.extend([((a, b), -half), ((b, a), -half)]);
            }
            let donors = self.nearest(row, |b| degrees[a] == 0 && degrees[b] > 0);
            let total: f64 = donors.iter().map(|&b| row[b]).sum();
            stand_ins.extend(donors.iter().map(|&b| ((a, b), row[b] / total)));
            stand_ins.extend(donors.is_empty().then_some(((a, a), 1.0)));
        }
        let shape = (count, self.rank as usize);
        let spread = f64::from(self.rank).sqrt().recip();
        Side {
            links,
            penalty: Sparse::new((count, count), penalty.iter().copied()),
            stand_ins: Sparse::new((count, count), stand_ins.iter().copied()),
            vectors: Array2::from_shape_simple_fn(shape, || spread * normal(rng)),
            squared_gradients: Array2::zeros(shape),
        }
    }

    /// The most similar of the eligible entities, nearest first.
    fn nearest(&self, similarity: ArrayView1<f64>, eligible: impl Fn(usize) -> bool) -> Vec<usize> {
        let (mut best, most) = (Vec::new(), self.neighbours as usize);
        let mut least = 0.0;
        for (entity, &value) in similarity.iter().enumerate() {
            if value > least && eligible(entity) {
                best.insert(best.partition_point(|&b| similarity[b] >= value), entity);
                if best.len() > most {
                    least = best.pop().map_or(least, |dropped| similarity[dropped]);
                }
            }
        }
        best
    }

    fn climb(&self, side: &mut Side, other: &Side, meter: &Meter) -> Result<(), Stopped> {
        let (own, other) = (&mut side.vectors, &other.vectors);
        // The gradient's negative, from −E: P at an unknown pair, and c (P − 1) at a link.
        let mut descent = side.penalty.times(own.view(), meter)?;
        let other_transposed = other.t().as_standard_layout().into_owned();
        let mut links = side.links.pairs().iter().map(|link| link.cell()).peekable();
        for start in (0..own.nrows()).step_by(BAND) {
            let end = own.nrows().min(start + BAND);
            let band = s![start..end, ..];
            let mut errors = meter.product(own.slice(band), other_transposed.view())?;
            sigmoid_each(cells(&mut errors));
            while let Some((row, column)) = links.next_if(|link| link.0 < end) {
                let error = &mut errors[(row - start, column)];
                *error = self.importance * (*error - 1.0);
            }
            meter.add_product(descent.slice_mut(band), errors.view(), other.view())?;
        }
        let state = cells(own)
            .iter_mut()
            .zip(cells(&mut side.squared_gradients));
        let descent = cells(&mut descent);
        let rate = self.learning_rate;
        vectorized(
            #[inline(always)]
            || {
                for ((value, squares), &descent) in state.zip(&*descent) {
                    *squares += descent * descent;
                    *value -= rate * descent / squares.max(f64::MIN_POSITIVE).sqrt();
                }
            },
        );
        Ok(())
    }
}

/// A draw from N(0, 1), by Box and Muller's transform.
fn normal(rng: &mut impl Rng) -> f64 {
    let (radius, turn): (f64, f64) = (rng.random(), rng.random());
    (-2.0 * libm::log(1.0 - radius)).sqrt() * libm::cos(std::f64::consts::TAU * turn)
}

impl Model for Nrlmf {
    fn score(&self, training: &Training, context: &Context) -> Result<Array2<f64>, ModelError> {
        let rng = &mut context.seed.rng("start");
        let mut rows = self.side(training, Axis::Rows, rng);
        let mut columns = self.side(training, Axis::Columns, rng);
        repeat(context, self.rounds, |meter| {
            self.climb(&mut rows, &columns, meter)?;
            self.climb(&mut columns, &rows, meter)
        })?;
        let meter = &meter(context, "scoring");
        let vectors = |side: Side| side.stand_ins.times(side.vectors.view(), meter);
        let mut scores = meter.product(vectors(rows)?.view(), vectors(columns)?.t())?;
        sigmoid_each(cells(&mut scores));
        Ok(scores)
    }

    fn memory(&self, background: &Background, links: usize) -> u64 {
        let width = 4 * u64::from(self.rank) + 24 * u64::from(self.neighbours) + BAND as u64;
        footprint(background, links, 1, 1) + factor_footprint(background, width)
    }
}
