//! The models that boost decision trees.

mod boosted;
mod stacked;
#[cfg(test)]
mod tests;
mod tree;

use crate::Kind;

pub(crate) fn kinds() -> Vec<Kind> {
    vec![
        Kind::of::<boosted::BoostedTrees>(),
        Kind::of::<stacked::Stacked>(),
    ]
}
