//! The features of every pair, kept as the three parts that they are joined from.

use crate::network::Network;
use crate::trees::tree::Tree;
use linkfold_study::{Gip, Pair};
use ndarray::Array2;

/// Features are numbered in the order of the fields.
pub(super) struct Features {
    /// The similarity of the row groups, and that of the column groups.
    pub sides: [Array2<f32>; 2],
    /// Scaled to a maximum of 1.
    pub borrowed: Option<Array2<f32>>,
}

impl Features {
    pub fn new(network: &Network, borrowed: Option<Array2<f64>>) -> Self {
        // The bound keeps squared distances finite, whatever a supplied similarity holds.
        let narrow = |value: f64| value.clamp(-1e12, 1e12) as f32;
        let scaled = |scores: Array2<f64>| {
            let largest = scores.fold(f64::MIN_POSITIVE, |most, &score| most.max(score));
            scores.mapv(|score| narrow(score / largest))
        };
        Self {
            borrowed: borrowed.map(scaled),
            sides: (network.owned_similarities(Gip::Plain)).map(|side| side.mapv(narrow)),
        }
    }

    #[inline]
    pub fn value(&self, pair: Pair, feature: u32) -> f32 {
        let ((row, column), feature) = (pair.cell(), feature as usize);
        let [rows, columns] = &self.sides;
        match &self.borrowed {
            _ if feature < rows.nrows() => rows[(feature, row)],
            Some(borrowed) if feature == rows.nrows() + columns.nrows() => borrowed[(row, column)],
            _ => columns[(feature - rows.nrows(), column)],
        }
    }

    /// Adds `vote` times the tree's prediction to the score of every pair.
    pub fn add_votes(&self, tree: &Tree<f32>, vote: f64, scores: &mut Array2<f64>) {
        for (row, mut scores) in scores.outer_iter_mut().enumerate() {
            for (column, score) in scores.iter_mut().enumerate() {
                let pair = Pair::new(row, column);
                *score += vote * tree.predict(|feature| self.value(pair, feature));
            }
        }
    }
}
