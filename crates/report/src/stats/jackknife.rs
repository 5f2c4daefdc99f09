//! The two-way jackknife over rows and columns: intervals, and paired differences.
//!
//! With V the sum of squared delete-one changes, V_rows and V_columns each contain V_links, so the
//! entities add V_rows + V_columns − 2 V_links to it. A plain two-way bootstrap counts V_links
//! three times, and misses real differences for that reason.

use super::{Estimate, Influence, Interval, student, sum_of_squares};
use crate::metrics::Metric;
use linkfold_study::Axis;

// The jackknife cannot see that a link which one fold tests trains the models of the others. The
// factors for that overlap are calibrated by simulation; see docs/metrics.md.
const ENTITY_OVERLAP: f64 = 2.0;
const LINK_OVERLAP: f64 = 2.5;
/// Two models train on the same links, so the links' overlap cancels in a difference of AUCs.
const PAIRED_LINK_OVERLAP: f64 = 1.0;
/// A few links at the top of the list make most of a low AUPR, and a network often lacks them.
const AUPR_LINK_OVERLAP: f64 = 3.5;

/// A standard error and its degrees of freedom.
struct StandardError {
    size: f64,
    freedom: f64,
}

impl StandardError {
    /// From V_links with its factor, and each side's V and degrees of freedom.
    fn new(links: f64, overlap: f64, sides: &[(f64, f64)]) -> Self {
        let entities: f64 = sides.iter().map(|side| side.0 - links).sum();
        // Satterthwaite's degrees of freedom; `max` also covers sides of no variance.
        let sum: f64 = sides.iter().map(|side| side.0).sum();
        let noise: f64 = sides.iter().map(|(v, freedom)| v * v / freedom).sum();
        Self {
            size: (overlap * links + ENTITY_OVERLAP * entities.max(0.0)).sqrt(),
            freedom: (sum * sum / noise).max(1.0),
        }
    }

    fn reach(&self) -> f64 {
        student::critical(self.freedom) * self.size
    }
}

/// Wilson's interval, for the proportion that has this reach, so that it stays within 0 to 1.
fn wilson(value: f64, reach: f64) -> Option<Interval> {
    let spread = value * (1.0 - value);
    (spread > 1e-12).then(|| {
        let pull = reach * reach / spread;
        let half = (reach * reach + pull * pull / 4.0).sqrt();
        [-half, half].map(|half| (value + pull / 2.0 + half) / (1.0 + pull))
    })
}

/// One model's metric less another's, on the same folds.
#[derive(Clone, Copy)]
pub struct Difference {
    pub estimate: Estimate,
    /// Two-sided; `None` where there is no interval.
    pub p: Option<f64>,
}

impl Influence {
    pub fn estimate(&self) -> Estimate {
        Estimate {
            value: self.value,
            interval: self.interval_over(&[Axis::Rows, Axis::Columns]),
        }
    }

    /// The interval that treats the entities of these sides as a sample, and the others as fixed.
    pub fn interval_over(&self, axes: &[Axis]) -> Option<Interval> {
        let side = |&axis: &Axis| {
            let side = self.sides[axis as usize].as_ref()?;
            Some((sum_of_squares(side.changes.iter().copied()), side.freedom))
        };
        let sides: Vec<_> = axes.iter().map(side).collect::<Option<_>>()?;
        let links = sum_of_squares(self.links.iter().copied());
        let mut error = StandardError::new(links, self.overlap(LINK_OVERLAP), &sides);
        error.size = libm::hypot(error.size, self.sampling.sqrt());
        wilson(self.value, error.reach())
    }

    pub fn minus(&self, other: &Self) -> Difference {
        let value = self.value - other.value;
        let error = self.error_of_difference(other);
        let reach = error.as_ref().map(StandardError::reach);
        let interval = reach.map(|reach| [(value - reach).max(-1.0), (value + reach).min(1.0)]);
        // Rounding error is no evidence, however small the standard error.
        let p = error.map(|e| student::two_sided_p(value / e.size.max(1e-12), e.freedom));
        Difference {
            estimate: Estimate { value, interval },
            p,
        }
    }

    fn overlap(&self, for_an_auc: f64) -> f64 {
        match self.metric {
            Metric::Aupr => AUPR_LINK_OVERLAP,
            _ => for_an_auc,
        }
    }

    fn error_of_difference(&self, other: &Self) -> Option<StandardError> {
        let squares = |a: &[f64], b: &[f64]| sum_of_squares(a.iter().zip(b).map(|(a, b)| a - b));
        let side = |side: usize| {
            let (own, others) = (self.sides[side].as_ref()?, other.sides[side].as_ref()?);
            Some((squares(&own.changes, &others.changes), own.freedom))
        };
        let overlap = self.overlap(PAIRED_LINK_OVERLAP);
        let links = squares(&self.links, &other.links);
        Some(StandardError::new(links, overlap, &[side(0)?, side(1)?]))
    }
}
