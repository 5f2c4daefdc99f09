//! Ridge auto-encoders (EASE, Steck 2019): each entity's links regressed on those of the others.
//!
//! With G the Gram matrix of a side and P = (G + λI)⁻¹, entity k weighs −P(k,j) / P(j,j) for j.

use super::{Side, Sink, narrowed, shorter_first, votes};
use linkfold_numeric::linalg::{Stopped, inverse};
use linkfold_study::{Gip, Pair, Training};
use ndarray::{Array2, Axis};

/// λ for the links as they are.
const RIDGES: [f64; 3] = [4.0, 20.0, 150.0];
/// λ for links divided by the fourth root of their entities' degrees.
const DAMPED_RIDGE: f64 = 3.0;
/// λ for a similarity whose largest value is about 1.
const KERNEL_RIDGE: f64 = 1.0;
/// The shared links that count as much as a similarity of 1.
const LINKS_PER_KERNEL: f32 = 60.0;

/// The auto-encoders of both sides, from one inverse on the shorter.
pub(super) fn from_links(sides: &[Side; 2], sink: Sink) -> Result<(), Stopped> {
    let [side, _] = shorter_first(sides);
    for ridge in RIDGES {
        encode(side, |_| 1.0, ridge, sink)?;
    }
    let popularity = side.popularity();
    let damped = |link: Pair| f64::from(popularity[link.cell()]).sqrt().sqrt().recip();
    encode(side, damped, DAMPED_RIDGE, sink)
}

/// With `weight` at each link of Y, and Q = YP, an unknown pair scores −Q(i,j) / P(j,j) on this
/// side and −λ Q(i,j) / (1 − Σⱼ Y(i,j) Q(i,j)) on the other.
fn encode(
    side: &Side,
    weight: impl Fn(Pair) -> f64,
    ridge: f64,
    sink: Sink,
) -> Result<(), Stopped> {
    let (links, meter) = (side.links, side.meter);
    let mut dense = Array2::zeros(links.shape());
    for &link in links.pairs() {
        dense[link.cell()] = weight(link);
    }
    let mut gram = links.sparse_transpose(&weight).times(dense.view(), meter)?;
    gram.diag_mut().map_inplace(|value| *value += ridge);
    let precision = inverse(gram, meter)?;
    let solved = links.sparse(&weight).times(precision.view(), meter)?;

    let mut unexplained = Array2::from_elem((solved.nrows(), 1), 1.0);
    for &link in links.pairs() {
        unexplained[(link.row as usize, 0)] -= weight(link) * solved[link.cell()];
    }
    let factors = unexplained.mapv(|share| narrowed(ridge / share));
    let solved = solved.mapv(|value| -value as f32);
    side.emit(sink, &(&solved / &precision.diag().mapv(narrowed)));
    side.emit(sink, &(solved * factors));
    Ok(())
}

/// The regression on each side's combined similarity, and on both at once.
pub(super) fn from_combined(
    sides: &[Side; 2],
    training: &Training,
    sink: Sink,
) -> Result<(), Stopped> {
    let of = |side: &Side| {
        let similarity = training.combined(side.axis, Gip::Plain).mapv(narrowed);
        regress(side, &similarity, KERNEL_RIDGE, sink)
    };
    let [rows, columns] = sides.each_ref().map(of);
    votes::two_sided(sides, &[rows?, columns?], sink)
}

/// The regression on a similarity, with G beside it where there is one to go by.
pub(super) fn from_kernel(
    side: &Side,
    kernel: &Array2<f32>,
    gram: Option<&Array2<f32>>,
    sink: Sink,
) -> Result<(), Stopped> {
    let joint = gram.map(|gram| gram / LINKS_PER_KERNEL + kernel);
    match &joint {
        Some(joint) => regress(side, joint, KERNEL_RIDGE / 2.0, sink)?,
        None => regress(side, kernel, KERNEL_RIDGE, sink)?,
    };
    Ok(())
}

/// Hands on the regression with a similarity K in place of G, and returns its weights. Only linked
/// entities vote; one with no link takes the weights P K(·,j) of kernel regression.
fn regress(
    side: &Side,
    kernel: &Array2<f32>,
    ridge: f64,
    sink: Sink,
) -> Result<Array2<f32>, Stopped> {
    let linked: Vec<usize> = (0..kernel.nrows())
        .filter(|&own| side.degrees[own] > 0.0)
        .collect();
    let gram = Array2::from_shape_fn((linked.len(), linked.len()), |(a, b)| {
        f64::from(kernel[(linked[a], linked[b])]) + ridge * f64::from(a == b)
    });
    let precision = inverse(gram, side.meter)?.mapv(narrowed);
    let unlinked: Vec<usize> = (0..kernel.nrows())
        .filter(|&own| side.degrees[own] == 0.0)
        .collect();
    let beside = kernel.select(Axis(0), &unlinked).select(Axis(1), &linked);
    let outside = linkfold_numeric::product(precision.view(), beside.t());
    let mut weights = Array2::zeros(kernel.dim());
    for (a, &voter) in linked.iter().enumerate() {
        for (b, &candidate) in linked.iter().enumerate().filter(|(b, _)| *b != a) {
            weights[(voter, candidate)] =
                narrowed(f64::from(-precision[(a, b)] / precision[(b, b)]));
        }
        for (&candidate, &weight) in unlinked.iter().zip(outside.row(a)) {
            weights[(voter, candidate)] = weight;
        }
    }
    side.emit(sink, &side.tally(&weights)?[0]);
    Ok(weights)
}
