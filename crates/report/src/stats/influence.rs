//! How far a metric moves when one row entity, one column entity or one link is taken out.
//!
//! An entity takes its links away, and its candidates too. The two often cancel: a popular
//! disease has links that rank high, and candidates that outrank other links. Counting the links
//! alone made intervals up to twice too wide in simulation.

use crate::metrics::{Metric, Ranks, weighted_mean};
use linkfold_study::{Axis, Placement, Pool};

/// What the influences of all a model's metrics share.
pub struct Layout<'a> {
    ranks: &'a Ranks<'a>,
    /// Best first.
    knots: Vec<Knot>,
    distinct_links: usize,
    /// Each entity's share of the candidates, for the rows and for the columns.
    shares: [Vec<f64>; 2],
}

/// A placement, as a point on the ROC curve of all candidates and on those of its two entities.
struct Knot {
    slot: u32,
    /// The same in every repeat, and for every model on these folds.
    link: u32,
    entities: [u32; 2],
    /// The share of all candidates above the link.
    overall: f64,
    /// The share of its row's candidates above it, and of its column's.
    own: [f64; 2],
}

/// The delete-one changes of a metric, to first order.
pub struct Influence {
    pub(super) metric: Metric,
    pub(super) value: f64,
    /// For the rows and for the columns; `None` where all the links share one entity.
    pub(super) sides: [Option<Side>; 2],
    pub(super) links: Vec<f64>,
    /// The variance that drawing the balanced sample adds.
    pub(super) sampling: f64,
}

pub(super) struct Side {
    pub changes: Vec<f64>,
    /// The number of entities whose links count, less 1.
    pub freedom: f64,
}

impl<'a> Layout<'a> {
    pub fn new(ranks: &'a Ranks<'a>) -> Self {
        let mut links: Vec<_> = ranks.placements().map(|at| at.link).collect();
        links.sort_unstable();
        links.dedup();
        let above = |pool: Pool| pool.auc().map(|auc| 1.0 - auc);
        let knot = |(slot, at): (u32, &Placement)| {
            let overall = above(at.overall)?;
            Some(Knot {
                slot,
                link: links.partition_point(|&other| other < at.link) as u32,
                entities: [at.link.row, at.link.column],
                overall,
                own: [at.in_row, at.in_column].map(|pool| above(pool).unwrap_or(overall)),
            })
        };
        let mut knots: Vec<Knot> = (0..).zip(ranks.placements()).filter_map(knot).collect();
        // Floats that are not negative sort as their bits do.
        knots.sort_by_key(|knot| (knot.overall.to_bits(), knot.link));

        let target = &ranks.job.dataset.target;
        let ((rows, columns), degrees) = (target.shape(), target.degrees());
        let candidates = (rows * columns - target.len()).max(1) as f64;
        let shares = [(degrees.0, columns), (degrees.1, rows)].map(|(degrees, pairs)| {
            let share = |degree| (pairs as f64 - f64::from(degree)) / candidates;
            degrees.into_iter().map(share).collect()
        });
        Self {
            ranks,
            knots,
            distinct_links: links.len(),
            shares,
        }
    }

    /// `None` where the metric is undefined.
    pub fn influence(&self, metric: Metric) -> Option<Influence> {
        let terms = metric.terms(self.ranks);
        let value = weighted_mean(&terms)?;
        let total: f64 = terms.iter().map(|term| term.weight).sum();
        let mut links = vec![0.0; self.distinct_links];
        let mut entities = (self.shares.each_ref()).map(|side| vec![Entity::default(); side.len()]);
        let mut passed = Passed::default();
        for knot in &self.knots {
            let term = terms[knot.slot as usize];
            if term.weight == 0.0 {
                continue;
            }
            let weight = term.weight / total;
            let change = weight * (term.value - value + term.lift);
            links[knot.link as usize] += change;
            passed.add(knot.overall, weight * term.slope);
            for (side, entities) in entities.iter_mut().enumerate() {
                let entity = &mut entities[knot.entities[side] as usize];
                entity.counts = true;
                entity.gain += change;
                entity.reach(knot.overall, knot.own[side], &passed);
            }
        }
        let is_constant = links.iter().all(|&change| change == 0.0);
        let sides = [Axis::Rows, Axis::Columns].map(|axis| {
            let entities = &mut entities[axis as usize];
            for entity in entities.iter_mut() {
                entity.reach(1.0, 1.0, &passed);
                // Its candidates meet no other entity's links, or make no difference to any.
                if metric.within() == Some(axis) || is_constant {
                    entity.loss = 0.0;
                }
            }
            side(entities, &self.shares[axis as usize])
        });
        let sampled = || self.ranks.folds.iter().map(|fold| fold.1.balanced.len());
        Some(Influence {
            metric,
            value,
            sides,
            links,
            sampling: match metric.is_balanced() {
                true => passed.candidate_variance() / sampled().sum::<usize>() as f64,
                false => 0.0,
            },
        })
    }
}

/// Running sums over the links passed so far, each with its slope s and its overall share x.
#[derive(Clone, Copy, Default)]
struct Passed {
    /// Σ s
    slopes: f64,
    /// Σ s·x
    moments: f64,
    /// Σ over pairs of links of s·s′·min(x, x′)
    overlaps: f64,
}

impl Passed {
    fn add(&mut self, overall: f64, slope: f64) {
        self.overlaps += slope * (2.0 * self.moments + slope * overall);
        self.slopes += slope;
        self.moments += slope * overall;
    }

    /// The variance of Σ s over the links that one random candidate outranks.
    fn candidate_variance(&self) -> f64 {
        (self.overlaps - self.moments * self.moments).max(0.0)
    }
}

#[derive(Clone, Copy, Default)]
struct Entity {
    /// Whether any of its links has a part in the metric.
    counts: bool,
    /// What its links add to the metric.
    gain: f64,
    /// Σ over all links of slope · (the share of this entity's candidates above the link).
    loss: f64,
    /// Its latest knot, and the sums there.
    last: (f64, f64, Passed),
}

impl Entity {
    /// The share of an entity's candidates above a link is known at its own links, and taken as
    /// linear in the overall share between them.
    fn reach(&mut self, overall: f64, own: f64, passed: &Passed) {
        let (from, own_before, before) = self.last;
        let slopes = passed.slopes - before.slopes;
        self.loss += own_before * slopes;
        if overall - from > 1e-12 {
            let gradient = (own - own_before) / (overall - from);
            self.loss += gradient * (passed.moments - before.moments - from * slopes);
        }
        self.last = (overall, own, *passed);
    }
}

/// Centres the entities' parts, and scales them by √(G / (G − 1)) for the G that count.
fn side(entities: &[Entity], shares: &[f64]) -> Option<Side> {
    let count = entities.iter().filter(|entity| entity.counts).count() as f64;
    let part = |(entity, &share): (&Entity, &f64)| (entity.gain - share * entity.loss, share);
    let parts = || entities.iter().zip(shares).map(part);
    let total: f64 = parts().map(|(part, _)| part).sum();
    let scale = (count / (count - 1.0)).sqrt();
    (count > 1.0).then(|| Side {
        changes: Vec::from_iter(parts().map(|(part, share)| scale * (part - share * total))),
        freedom: count - 1.0,
    })
}
