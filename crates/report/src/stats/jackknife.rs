//! The two-way jackknife over rows and columns: intervals, and paired differences.
//!
//! With V the sum of squared delete-one changes, V_rows and V_columns each contain V_links, so the
//! entities add V_rows + V_columns − 2 V_links to it. A plain two-way bootstrap counts V_links
//! three times, and misses real differences for that reason.

use super::{Estimate, Influence, Interval, bounded_interval, student, sum_of_squares};
use crate::metrics::Metric;
use linkfold_study::Axis;

/// Factors on the links' and the entities' variance, for what the jackknife cannot see: a link
/// that is tested in one fold trains the models of the others.
#[derive(Clone, Copy)]
struct Overlap {
    links: f64,
    entities: f64,
}

/// Each link counts in both its roles, much as in the corrected resampled t.
const BOTH_ROLES: Overlap = Overlap {
    links: 2.0,
    entities: 2.0,
};

/// Two models train on the same links, so part of that cancels in a difference of AUCs. These
/// factors hold the test's level in simulation; see docs/metrics.md.
const PAIRED_AUC: Overlap = Overlap {
    links: 1.0,
    entities: 1.75,
};

impl Overlap {
    /// The variance and its degrees of freedom (Satterthwaite), from each V with its own.
    fn combine(self, (links, link_freedom): (f64, f64), sides: &[(f64, f64)]) -> (f64, f64) {
        let added = |side: &(f64, f64)| (self.entities * (side.0 - links), side.1);
        let entities: f64 = sides.iter().map(|side| added(side).0).sum();
        let variance = self.links * links + entities.max(0.0);
        let parts = sides
            .iter()
            .map(added)
            .chain([(self.links * links, link_freedom)]);
        let noise: f64 = parts.map(|(part, freedom)| part * part / freedom).sum();
        // `max` also covers a variance of 0, where the ratio is NaN.
        (variance, (variance * variance / noise).max(1.0))
    }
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
        let (variance, freedom) = BOTH_ROLES.combine((links, self.link_freedom), &sides);
        bounded_interval(self.value, variance + self.sampling, freedom)
    }

    pub fn minus(&self, other: &Self, metric: Metric) -> Difference {
        let value = self.value - other.value;
        let test = self.error_of_difference(other, metric);
        let interval = test.map(|(error, freedom)| {
            let reach = student::critical(freedom) * error;
            [(value - reach).max(-1.0), (value + reach).min(1.0)]
        });
        // Rounding error is no evidence, however small the standard error.
        let p =
            test.map(|(error, freedom)| student::two_sided_p(value / error.max(1e-12), freedom));
        Difference {
            estimate: Estimate { value, interval },
            p,
        }
    }

    fn error_of_difference(&self, other: &Self, metric: Metric) -> Option<(f64, f64)> {
        let squares = |a: &[f64], b: &[f64]| sum_of_squares(a.iter().zip(b).map(|(a, b)| a - b));
        let side = |side: usize| {
            let (own, others) = (self.sides[side].as_ref()?, other.sides[side].as_ref()?);
            Some((squares(&own.changes, &others.changes), own.freedom))
        };
        let overlap = match metric {
            Metric::Aupr => BOTH_ROLES,
            _ => PAIRED_AUC,
        };
        let links = (squares(&self.links, &other.links), self.link_freedom);
        let (variance, freedom) = overlap.combine(links, &[side(0)?, side(1)?]);
        Some((variance.sqrt(), freedom))
    }
}
