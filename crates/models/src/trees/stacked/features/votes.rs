//! Features in which the entities that a pair's partner is linked to vote for the pair's own.
//!
//! A matrix of weights is voters × candidates, both of one side. Below, d is an entity's degree,
//! c the number of partners that two entities share, and s their similarity.

use super::{Side, Sink, narrowed, shorter_first};
use linkfold_numeric::linalg::{Meter, Stopped};
use linkfold_numeric::{add_scaled, vectorized};
use linkfold_study::Links;
use ndarray::{Array1, Array2, Axis, Zip};

/// Candidates whose votes are counted together, so that their weights stay in cache.
const PANEL: usize = 1024;
/// Keeps a weighted mean of nothing at 0.
const TINY: f32 = 1e-6;

/// The number of two-step paths, first over one set of links and then over the other.
pub(super) fn count_paths(
    first: &Links,
    second: &Links,
    meter: &Meter,
) -> Result<Array2<f32>, Stopped> {
    let onward: Vec<_> = second.by_row().collect();
    let mut counts = Array2::zeros((first.shape().0, second.shape().1));
    for (links, counts) in first.by_row().zip(counts.outer_iter_mut()) {
        let counts = counts.into_slice().expect("standard layout");
        for onward in links.iter().map(|link| onward[link.column as usize]) {
            onward
                .iter()
                .for_each(|link| counts[link.column as usize] += 1.0);
            meter.spend(4 * onward.len())?;
        }
    }
    Ok(counts)
}

/// c for each two entities of the side.
pub(super) fn shared(side: &Side) -> Result<Array2<f32>, Stopped> {
    count_paths(&side.links.transposed(), side.links, side.meter)
}

impl Side<'_> {
    /// `weight(value, voter's d, candidate's d)` of each of the `values`; no entity votes for itself.
    fn weights(&self, values: &Array2<f32>, weight: impl Fn(f32, f32, f32) -> f32) -> Array2<f32> {
        let degrees = self.degrees.as_slice().expect("standard layout");
        let mut weights = values.as_standard_layout().into_owned();
        vectorized(
            #[inline(always)]
            || {
                for (line, &voter) in weights.outer_iter_mut().zip(degrees) {
                    let line = line.into_slice().expect("standard layout");
                    for (value, &candidate) in line.iter_mut().zip(degrees) {
                        *value = weight(*value, voter, candidate);
                    }
                }
            },
        );
        weights.diag_mut().fill(0.0);
        weights
    }

    /// The sum of the weights of each partner's entities, and the largest.
    pub(super) fn tally(&self, weights: &Array2<f32>) -> Result<[Array2<f32>; 2], Stopped> {
        let (partners, count) = (self.links.shape().0, weights.ncols());
        let weights = weights.as_standard_layout();
        let weights = weights.as_slice().expect("standard layout");
        let (mut sums, mut tops) = (vec![0.0; partners * count], vec![0.0; partners * count]);
        for first in (0..count).step_by(PANEL) {
            let width = PANEL.min(count - first);
            vectorized(
                #[inline(always)]
                || {
                    for link in self.links.pairs() {
                        let (own, voter) = (
                            link.row as usize * count + first,
                            link.column as usize * count + first,
                        );
                        let weights = &weights[voter..][..width];
                        add_scaled(&mut sums[own..][..width], 1.0, weights);
                        for (top, &weight) in tops[own..][..width].iter_mut().zip(weights) {
                            *top = if weight > *top { weight } else { *top };
                        }
                    }
                },
            );
            self.meter.spend(2 * width * self.links.len())?;
        }
        Ok([sums, tops]
            .map(|cells| Array2::from_shape_vec((partners, count), cells).expect("a full table")))
    }

    /// Weights that leave little but a candidate's nearest linked entities, and sum to 1 for it.
    pub(super) fn nearest(&self, kernel: &Array2<f32>) -> Array2<f32> {
        let mut weights = self.weights(kernel, |s, voter, _| s.max(0.0) * voter.min(1.0));
        let tops = weights.fold_axis(Axis(0), TINY, |top, &weight| weight.max(*top));
        weights.zip_mut_with(&tops, |weight, top| *weight = square(square(*weight / top)));
        let totals = totals(&weights) + TINY;
        weights / totals
    }
}

#[inline(always)]
fn square(value: f32) -> f32 {
    value * value
}

/// The sum of each column, in the order of the rows.
fn totals(matrix: &Array2<f32>) -> Array1<f32> {
    matrix.fold_axis(Axis(0), 0.0, |sum, value| sum + value)
}

/// Paths of three links, each step weighed down by the degree of the entity that it reaches; then
/// the same with the ends weighed down too.
pub(super) fn paths(sides: &[Side; 2], sink: Sink) -> Result<(), Stopped> {
    let [short, long] = shorter_first(sides);
    // The first two steps, from the shorter side to itself.
    let last = short.links.dense::<f32>() / (&short.partner_degrees + 1.0);
    let [two_steps, _] = long.tally(&last)?;
    let two_steps = two_steps / (&short.degrees + 1.0);
    let [paths, _] = short.tally(&two_steps.reversed_axes())?;
    short.emit(sink, &paths);
    short.emit(sink, &(paths / short.popularity().mapv(f32::sqrt)));
    Ok(())
}

/// An entity's degree, and the mean logarithm of its partners' degrees.
pub(super) fn profile(side: &Side, sink: Sink) {
    let mut logarithms = Array1::zeros(side.degrees.len());
    for links in side.links.by_row() {
        let logarithm = libm::log1pf(links.len() as f32);
        for own in links.iter().map(|link| link.column as usize) {
            logarithms[own] += logarithm / side.degrees[own];
        }
    }
    side.emit(sink, &side.degrees);
    side.emit(sink, &logarithms);
}

/// Votes weighed by the links that voter and candidate share.
pub(super) fn by_links(side: &Side, shared: &Array2<f32>, sink: Sink) -> Result<(), Stopped> {
    // The chance that a partner of the voter is one of the candidate.
    let [sum, top] = side.tally(&side.weights(shared, |c, voter, _| c / (voter + 1.0)))?;
    side.emit(sink, &(sum / (&side.partner_degrees + TINY)));
    side.emit(sink, &top);

    let cubed_cosines = side.weights(shared, |c, voter, candidate| {
        let cosine = c / ((voter + 1.0) * (candidate + 1.0)).sqrt();
        cosine * cosine * cosine
    });
    let [sum, top] = side.tally(&cubed_cosines)?;
    side.emit(sink, &(sum / (totals(&cubed_cosines) + 1e-3)));
    side.emit(sink, &top);
    drop(cubed_cosines);

    // Links that would nearly always go with the candidate's, and that the partner lacks.
    let implied = side.weights(shared, |c, _, candidate| {
        square(square(c / (candidate + 1.0)))
    });
    let [sum, top] = side.tally(&implied)?;
    side.emit(sink, &(-sum + totals(&implied)));
    side.emit(sink, &top);
    Ok(())
}

/// How similar an entity is to all others, and how well linked its nearest ones are.
pub(super) fn surroundings(side: &Side, kernel: &Array2<f32>, sink: Sink) {
    side.emit(sink, &totals(kernel));
    let logarithms = side.degrees.mapv(libm::log1pf).insert_axis(Axis(1));
    side.emit(sink, &totals(&(side.nearest(kernel) * logarithms)));
}

/// Votes weighed by a similarity.
pub(super) fn by_kernel(side: &Side, kernel: &Array2<f32>, sink: Sink) -> Result<(), Stopped> {
    let [sum, top] = side.tally(&side.weights(kernel, |s, _, _| s))?;
    side.emit(sink, &(sum / (&side.partner_degrees + TINY)));
    side.emit(sink, &top);
    let [sum, top] = side.tally(&side.nearest(kernel))?;
    side.emit(sink, &sum);
    side.emit(sink, &top);
    Ok(())
}

/// Votes weighed by a similarity and by links at once. These have a direction, as a hierarchy has:
/// a link to a narrow term implies one to the broad terms like it, but not the reverse.
pub(super) fn by_both(
    side: &Side,
    kernel: &Array2<f32>,
    shared: &Array2<f32>,
    sink: Sink,
) -> Result<(), Stopped> {
    let rarer = side.weights(
        kernel,
        |s, voter, candidate| if voter <= candidate { s } else { 0.0 },
    );
    side.emit(sink, &side.tally(&rarer)?[1]);

    let both = Zip::from(kernel)
        .and(shared)
        .map_collect(|s, c| s * (c + 0.5));
    let [sum, top] =
        side.tally(&side.weights(&both, |both, voter, _| square(both / (voter + 1.0))))?;
    side.emit(sink, &sum);
    side.emit(sink, &top);

    let implied = side.weights(&both, |both, voter, candidate| {
        if voter >= candidate {
            square(both / (candidate + 1.0))
        } else {
            0.0
        }
    });
    let [sum, _] = side.tally(&implied)?;
    side.emit(sink, &(-sum + totals(&implied)));
    Ok(())
}

/// The votes of the links between other rows and other columns, given weights for both sides.
pub(super) fn two_sided(
    [_, columns]: &[Side; 2],
    [of_rows, of_columns]: &[Array2<f32>; 2],
    sink: Sink,
) -> Result<(), Stopped> {
    let [half, _] = columns.tally(of_columns)?;
    let votes = columns
        .meter
        .product(of_rows.mapv(f64::from).t(), half.mapv(f64::from).view())?;
    columns.emit(sink, &votes.mapv(narrowed));
    Ok(())
}
