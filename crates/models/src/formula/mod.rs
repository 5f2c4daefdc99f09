//! The models that a formula or a short iteration defines, in f64.

mod bi_random_walk;
mod bipartite_network;
mod bpnn;
mod degree;
mod imc;
mod katz;
mod kron_rls;
mod link_propagation;
mod lrls;
pub(crate) mod network;
mod nrlmf;
#[cfg(test)]
mod tests;

pub(crate) use {katz::Katz, link_propagation::LinkPropagation, lrls::Lrls, network::Network};

use crate::{Context, Kind, ModelError};
use linkfold_numeric::linalg::{Meter, Stopped};
use linkfold_study::{Axis, Background, Links, Pair};
use ndarray::Array2;
use std::{fmt::Display, ops::RangeInclusive};

pub(crate) fn kinds() -> Vec<Kind> {
    vec![
        Kind::of::<degree::Degree>(),
        Kind::of::<Katz>(),
        Kind::of::<Lrls>(),
        Kind::of::<LinkPropagation>(),
        Kind::of::<bi_random_walk::BiRandomWalk>(),
        Kind::of::<kron_rls::KronRls>(),
        Kind::of::<imc::Imc>(),
        Kind::of::<nrlmf::Nrlmf>(),
        Kind::of::<bpnn::Bpnn>(),
        Kind::of::<bipartite_network::BipartiteNetwork>(),
    ]
}

/// A meter that reports `stage` to the monitor whenever the work has gone on for a while.
pub(crate) fn meter<'a>(context: &Context<'a>, stage: &'a str) -> Meter<'a> {
    meter_at(context, stage, 0, 1)
}

fn meter_at<'a>(context: &Context<'a>, stage: &'a str, done: u32, total: u32) -> Meter<'a> {
    let monitor = context.monitor;
    let may_go_on = move || monitor.progress(stage, done, total, None).is_ok();
    Meter::new(may_go_on, move || monitor.threads())
}

/// Reports that `done` of `total` rounds are over, and gives the meter for the next.
fn next_round<'a>(context: &Context<'a>, done: u32, total: u32) -> Result<Meter<'a>, ModelError> {
    context.monitor.progress("training", done, total, None)?;
    Ok(meter_at(context, "training", done, total))
}

/// Runs `round` this many times, or until a timing probe has seen enough.
fn repeat(
    context: &Context,
    rounds: u32,
    mut round: impl FnMut(&Meter) -> Result<(), Stopped>,
) -> Result<(), ModelError> {
    for done in 0..rounds {
        let meter = next_round(context, done, rounds)?;
        if context.monitor.has_seen_enough() {
            break;
        }
        round(&meter)?;
    }
    Ok(())
}

impl From<Stopped> for ModelError {
    fn from(_: Stopped) -> Self {
        Self::Cancelled
    }
}

/// L A + B R for symmetric L and R, where A and B have the given weights at the links.
fn two_sided(
    links: &Links,
    (left, a): (&Array2<f64>, impl Fn(Pair) -> f64),
    (b, right): (impl Fn(Pair) -> f64, &Array2<f64>),
    meter: &Meter,
) -> Result<Array2<f64>, Stopped> {
    let mut sum = links.sparse(b).times(right.view(), meter)?;
    let transposed = sum.view_mut().reversed_axes();
    links
        .sparse_transpose(a)
        .add_product(transposed, left.view(), meter)?;
    Ok(sum)
}

/// The cells of a matrix that was built in standard layout.
pub(crate) fn cells(matrix: &mut Array2<f64>) -> &mut [f64] {
    matrix.as_slice_mut().expect("standard layout")
}

/// Refuses a parameter that is out of its range.
pub(crate) fn within<T: PartialOrd + Display>(
    name: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), String> {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    Err(format!("`{name}` must be from {least} to {most}"))
}

/// The bytes of this many similarities of each side, and this many rows × columns matrices.
pub(crate) fn footprint(
    background: &Background,
    links: usize,
    squares: u64,
    rectangles: u64,
) -> u64 {
    let [rows, columns] = [Axis::Rows, Axis::Columns].map(|axis| background.count(axis) as u64);
    let cells = squares * (rows * rows + columns * columns) + rectangles * rows * columns;
    8 * cells + 48 * links as u64
}

/// The bytes of `width` numbers for every entity of both sides.
pub(crate) fn factor_footprint(background: &Background, width: u64) -> u64 {
    8 * width * (background.count(Axis::Rows) + background.count(Axis::Columns)) as u64
}
