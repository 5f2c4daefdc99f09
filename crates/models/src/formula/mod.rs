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
mod nrlmf;
#[cfg(test)]
mod tests;

pub(crate) use {katz::Katz, link_propagation::LinkPropagation, lrls::Lrls};

use crate::Kind;
use linkfold_numeric::linalg::{Meter, Stopped};
use linkfold_study::{Links, Pair};
use ndarray::Array2;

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
