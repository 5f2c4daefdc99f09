//! A binary decision tree, and how one is grown. A [`Learner`] supplies the search for splits.

use crate::ModelError;
use std::ops::Range;

/// Sends a sample to the right if its value of `feature` is above `threshold`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Split<T> {
    pub feature: u32,
    pub threshold: T,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Node<T> {
    /// The split and the place of the left child, which the right one follows.
    Branch(Split<T>, u32),
    Leaf(f64),
}

/// The root comes first, and every node before its children.
#[derive(Debug, PartialEq)]
pub(super) struct Tree<T> {
    pub nodes: Vec<Node<T>>,
}

/// Samples with features, and a criterion by which to split them.
pub(super) trait Learner {
    type Value: Copy + PartialOrd;

    fn value(&self, sample: u32, feature: u32) -> Self::Value;

    /// The best split of each node of a level, if it has one. The first level is the root; each
    /// later one has the left and the right child of every split of the level before.
    fn splits(&mut self, level: &[&[u32]]) -> Result<Vec<Option<Split<Self::Value>>>, ModelError>;

    /// What a leaf with these samples predicts.
    fn leaf(&mut self, samples: &[u32]) -> f64;
}

impl<T: Copy + PartialOrd> Tree<T> {
    /// Grows level by level, so that a learner can search all the nodes of a level at once.
    pub fn grow(
        learner: &mut impl Learner<Value = T>,
        mut samples: Vec<u32>,
        depth: u32,
    ) -> Result<Self, ModelError> {
        let mut nodes = Vec::new();
        let mut spare = vec![0; samples.len()];
        let mut level: Vec<Range<usize>> = std::iter::once(0..samples.len()).collect();
        let mut levels_left = depth;
        while !level.is_empty() {
            let splits = if levels_left == 0 {
                vec![None; level.len()]
            } else {
                levels_left -= 1;
                let members = level.iter().map(|range| &samples[range.clone()]);
                learner.splits(&members.collect::<Vec<_>>())?
            };
            let next_level = nodes.len() + level.len();
            let mut children = Vec::new();
            for (range, split) in level.into_iter().zip(splits) {
                let members = &mut samples[range.clone()];
                let Some(split) = split else {
                    nodes.push(Node::Leaf(learner.leaf(members)));
                    continue;
                };
                let goes_right = |sample| learner.value(sample, split.feature) > split.threshold;
                let middle = range.start + partition(members, &mut spare, goes_right);
                nodes.push(Node::Branch(split, (next_level + children.len()) as u32));
                children.extend([range.start..middle, middle..range.end]);
            }
            level = children;
        }
        Ok(Self { nodes })
    }

    /// The prediction for a sample that has `value` for each feature.
    #[inline]
    pub fn predict(&self, value: impl Fn(u32) -> T) -> f64 {
        let mut at = 0;
        loop {
            match self.nodes[at as usize] {
                Node::Branch(split, left) => {
                    at = left + u32::from(value(split.feature) > split.threshold);
                }
                Node::Leaf(prediction) => return prediction,
            }
        }
    }
}

/// Moves the samples that go right to the end, keeping the order, and counts the others. Both
/// sides are written for every sample, because a branch here could not be predicted.
fn partition(samples: &mut [u32], spare: &mut [u32], goes_right: impl Fn(u32) -> bool) -> usize {
    let mut left = 0;
    for at in 0..samples.len() {
        let sample = samples[at];
        (samples[left], spare[at - left]) = (sample, sample);
        left += usize::from(!goes_right(sample));
    }
    let right = samples.len() - left;
    samples[left..].copy_from_slice(&spare[..right]);
    left
}
