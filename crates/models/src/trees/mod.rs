//! The models that boost decision trees.

mod boosted;
#[cfg(test)]
mod tests;
mod tree;

use crate::Kind;

pub(crate) fn kinds() -> Vec<Kind> {
    vec![Kind::of::<boosted::BoostedTrees>()]
}
