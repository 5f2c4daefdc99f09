//! Link propagation: the X with X + σ (2X − N(R) X − X N(C)) = Y.
//!
//! With N(R) = U a Uᵀ and N(C) = V b Vᵀ, that is U (UᵀYV ∘ gain) Vᵀ for
//! gain = 1 / (1 + σ(2 − aᵢ − bⱼ)). For a small σ, a short series is quicker than decomposing.

use crate::memory::footprint;
use crate::network::{Network, shifted};
use crate::progress::meter;
use crate::registry::{Parameters, within};
use crate::{Context, Model, ModelError};
use linkfold_numeric::linalg::{Eigen, Meter, Stopped, cells, inverse};
use linkfold_numeric::{dot, vectorized};
use linkfold_study::{Background, Gip, Groups, Training};
use ndarray::{Array1, Array2, Axis};
use serde::{Deserialize, Serialize};

/// Above this σ the series takes more terms than the decompositions cost.
const SERIES_LIMIT: f64 = 0.1;
/// A bound on what the series leaves out, relative to the norm of the scores: a tenth of the step
/// to which scores are rounded for ranking.
const TOLERANCE: f64 = 1e-12;

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct LinkPropagation {
    pub sigma: f64,
}

impl Default for LinkPropagation {
    fn default() -> Self {
        Self { sigma: 0.01 }
    }
}

impl Parameters for LinkPropagation {
    const KIND: &str = "link-propagation";
    const SUMMARY: &str = "Spreads each link to similar pairs, over both similarities at once";
    const SOURCE: &str = "The propagation step of the boosted-trees paper (IRJET 9(7), 2022)";
    const DEPARTURES: &str = "The paper decomposes the similarities themselves; linkfold \
        normalises them first, as the propagation method that it cites does. Negative \
        similarities are treated as in `lrls`.";
    const MEANINGS: &[(&str, &str)] = &[("sigma", "how far a link spreads")];

    fn checked(self) -> Result<Self, String> {
        within("sigma", self.sigma, 0.0..=1e6)?;
        Ok(self)
    }

    fn trials() -> Vec<Self> {
        vec![Self::default(), Self { sigma: 1.0 }]
    }
}

/// What becomes of the part of a score that comes from the pair's own link.
#[derive(Clone, Copy, PartialEq)]
enum OwnLink {
    Kept,
    Removed,
}

impl LinkPropagation {
    /// The score of each pair of groups.
    pub fn grouped(&self, network: &Network, context: &Context) -> Result<Array2<f64>, ModelError> {
        self.propagate(network, OwnLink::Kept, context)
    }

    /// Each score less its own link's part, Y ∘ ((U∘U) gain (V∘V)ᵀ).
    pub fn borrowed(
        &self,
        network: &Network,
        context: &Context,
    ) -> Result<Array2<f64>, ModelError> {
        self.propagate(network, OwnLink::Removed, context)
    }

    fn propagate(
        &self,
        network: &Network,
        own: OwnLink,
        context: &Context,
    ) -> Result<Array2<f64>, ModelError> {
        let meter = &meter(context, "propagation");
        let mut sides = network.normalised(Gip::Plain);
        // With no negative similarity, the eigenvalues lie in [−1, 1].
        let is_bounded = |side: &mut Array2<f64>| {
            (cells(side).iter()).fold(true, |all, &value| all & (value >= 0.0))
        };
        if self.sigma <= SERIES_LIMIT && sides.iter_mut().all(is_bounded) {
            Ok(self.by_series(network, sides, own, meter)?)
        } else {
            Ok(self.by_decomposition(network, sides, own, meter)?)
        }
    }

    /// Smith's series. Write the gain as 1 / (x + y), with x = ½ + σ(1 − a) and y likewise. For any
    /// p, and x̂ = (x − p) / (x + p), it is Σₖ (1 − x̂) x̂ᵏ (1 − ŷ) ŷᵏ / 2p. The p below is the x of
    /// a = ½, the middle of a kernel's spectrum, so that each term is about σ²/4 of the one before.
    fn by_series(
        &self,
        network: &Network,
        [rows, columns]: [Array2<f64>; 2],
        own: OwnLink,
        meter: &Meter,
    ) -> Result<Array2<f64>, Stopped> {
        let (sigma, twice_p) = (self.sigma, 1.0 + self.sigma);
        let at_zero = (1.0 + 1.5 * sigma) / twice_p;
        let largest_hat = 1.5 * sigma / (1.0 + 2.5 * sigma);
        let ratio = largest_hat * largest_hat;
        let first = |side| inverse(shifted(side, at_zero, -sigma / twice_p), meter);
        let mut factors = [first(rows)?, first(columns)?];
        let hats = factors.clone().map(|factor| shifted(factor, 1.0, -1.0));
        let mut factor_outside = at_zero.recip();

        let mut sum = Array2::zeros(network.links.shape());
        let mut own_parts = Array1::zeros(network.links.len());
        let mut scale = None;
        loop {
            let mut term = network.sandwich(factors[0].t(), factors[1].view(), meter)?;
            sum += &term;
            if own == OwnLink::Removed {
                let left = diagonal(factors[0].diag().to_owned(), factor_outside, &network.rows);
                let right = diagonal(
                    factors[1].diag().to_owned(),
                    factor_outside,
                    &network.columns,
                );
                for (part, link) in own_parts.iter_mut().zip(network.links.pairs()) {
                    *part += left[link.row as usize] * right[link.column as usize];
                }
            }
            let size = norm(cells(&mut term));
            drop(term);
            let rest = size * ratio / (1.0 - ratio);
            if rest <= TOLERANCE * *scale.get_or_insert(size) || !rest.is_finite() {
                break;
            }
            for (factor, hat) in factors.iter_mut().zip(&hats) {
                meter.multiply_symmetric(factor, hat.view())?;
            }
            factor_outside *= 1.0 - at_zero.recip();
        }
        let mut scores = network.out_of_basis(sum);
        for (part, link) in own_parts.iter().zip(network.links.pairs()) {
            scores[link.cell()] -= part;
        }
        Ok(scores * twice_p.recip())
    }

    fn by_decomposition(
        &self,
        network: &Network,
        [rows, columns]: [Array2<f64>; 2],
        own: OwnLink,
        meter: &Meter,
    ) -> Result<Array2<f64>, Stopped> {
        // Negative similarities can make the system singular; the least-squares answer is taken.
        let gain = |a: f64, b: f64| match 1.0 + self.sigma * (2.0 - a - b) {
            divisor if divisor.abs() < 1e-12 => 0.0,
            divisor => divisor.recip(),
        };
        let sides = [Eigen::of(rows, meter)?, Eigen::of(columns, meter)?];
        let mut scores = network.filtered(&sides, gain, meter)?;
        if own == OwnLink::Removed {
            let [rows, columns] = sides;
            let (a, u_squared) = squared(rows, &network.rows);
            let (b, v_squared) = squared(columns, &network.columns);
            let gains = Array2::from_shape_fn((a.len(), b.len()), |(i, j)| gain(a[i], b[j]));
            let half = meter.product(u_squared.t(), gains.view())?;
            let parts = meter.product(half.view(), v_squared.view())?;
            for link in network.links.pairs() {
                scores[link.cell()] -= parts[link.cell()];
            }
        }
        Ok(scores)
    }
}

/// The diagonal, over entities, of a matrix that has the diagonal `inside` in the basis and is
/// `outside` times the identity in the rest of the space.
fn diagonal(mut inside: Array1<f64>, outside: f64, groups: &Groups) -> Array1<f64> {
    for (value, &size) in inside.iter_mut().zip(&groups.sizes) {
        *value = (*value + outside * f64::from(size - 1)) / f64::from(size);
    }
    inside
}

/// The eigenvalues, and the squared entries of their eigenvectors over entities. One more, of
/// eigenvalue 0, stands for all the eigenvectors outside the basis.
fn squared(mut eigen: Eigen, groups: &Groups) -> (Vec<f64>, Array2<f64>) {
    let mut squares = Array2::zeros((eigen.values.len() + 1, groups.len()));
    let (mut inside, mut outside) = squares.view_mut().split_at(Axis(0), eigen.values.len());
    for (mut row, vector) in inside.outer_iter_mut().zip(eigen.vectors.outer_iter()) {
        row.assign(&diagonal(&vector * &vector, 0.0, groups));
    }
    outside.assign(&diagonal(Array1::zeros(groups.len()), 1.0, groups));
    eigen.values.push(0.0);
    (eigen.values, squares)
}

fn norm(values: &[f64]) -> f64 {
    vectorized(
        #[inline(always)]
        || dot(values, values).sqrt(),
    )
}

impl Model for LinkPropagation {
    fn score(&self, training: &Training, context: &Context) -> Result<Array2<f64>, ModelError> {
        let network = Network::new(training);
        Ok(network.expand(&self.grouped(&network, context)?))
    }

    fn memory(&self, background: &Background, links: usize) -> u64 {
        // A supplied similarity may be negative, which rules out the series.
        let decomposes = self.sigma > SERIES_LIMIT || !background.supplied.is_empty();
        footprint(background, links, if decomposes { 5 } else { 2 }, 3)
    }
}
