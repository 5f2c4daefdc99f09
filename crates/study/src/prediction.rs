//! Ranks the unknown pairs of a model trained on all links.

use crate::outcome::level;
use crate::{Axis, Links, Pair, Prediction, ScoredPair};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

/// A row or a column of the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Entity {
    pub axis: Axis,
    pub index: u32,
}

impl Entity {
    pub fn is_in(self, pair: Pair) -> bool {
        match self.axis {
            Axis::Rows => pair.row == self.index,
            Axis::Columns => pair.column == self.index,
        }
    }

    /// All its pairs in a matrix of that shape.
    fn pairs(self, (rows, columns): (usize, usize)) -> Vec<Pair> {
        let index = self.index as usize;
        match self.axis {
            Axis::Rows => (0..columns).map(|other| Pair::new(index, other)).collect(),
            Axis::Columns => (0..rows).map(|other| Pair::new(other, index)).collect(),
        }
    }
}

/// What `predict` asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Query {
    /// The length of each list.
    pub top: u32,
    /// Rank only the pairs of these entities, if any are named.
    pub only: Vec<Entity>,
    /// Train without the links of these entities.
    pub hide: Vec<Entity>,
}

impl Query {
    /// The entities that get a list of their own: those asked for, or else every hidden row and
    /// every column.
    pub fn subjects(&self, columns: usize) -> Vec<Entity> {
        if !self.only.is_empty() {
            return self.only.clone();
        }
        let axis = Axis::Columns;
        let hidden_rows = self
            .hide
            .iter()
            .copied()
            .filter(|hidden| hidden.axis != axis);
        let columns = (0..columns as u32).map(|index| Entity { axis, index });
        hidden_rows.chain(columns).collect()
    }

    pub(crate) fn training(&self, target: &Links) -> Links {
        target.filtered(|link| !self.hide.iter().any(|entity| entity.is_in(link)))
    }

    pub(crate) fn rank(&self, scores: &Array2<f64>, scale: f64, training: &Links) -> Prediction {
        let linked = training.dense::<u8>();
        let best = |mut pairs: Vec<Pair>| {
            pairs.retain(|pair| linked[pair.cell()] == 0);
            top_pairs(pairs, self.top as usize, scores, scale)
        };
        let subjects = self.subjects(scores.ncols());
        let lists = || subjects.iter().map(|entity| entity.pairs(scores.dim()));
        let mut all: Vec<Pair> = lists().flatten().collect();
        if subjects.iter().any(|entity| entity.axis == Axis::Rows) {
            // A row and a column share a pair.
            all.sort_unstable();
            all.dedup();
        }
        Prediction {
            overall: best(all),
            by_entity: lists().map(best).collect(),
            choice: None,
        }
    }
}

fn top_pairs(
    mut pairs: Vec<Pair>,
    top: usize,
    scores: &Array2<f64>,
    scale: f64,
) -> Vec<ScoredPair> {
    let level = |pair: &Pair| level(scores[pair.cell()], scale);
    let order = |a: &Pair, b: &Pair| level(b).total_cmp(&level(a)).then(a.cmp(b));
    let top = top.min(pairs.len());
    if top < pairs.len() {
        pairs.select_nth_unstable_by(top, order);
    }
    let (best, rest) = pairs.split_at_mut(top);
    best.sort_unstable_by(order);
    let mut ranked = Vec::with_capacity(top);
    for tie in best.chunk_by(|a, b| level(a) == level(b)) {
        let mut tied = tie.len();
        if ranked.len() + tied == top {
            tied += rest
                .iter()
                .filter(|pair| level(pair) == level(&tie[0]))
                .count();
        }
        let rank = ranked.len() as f64 + (tied + 1) as f64 / 2.0;
        ranked.extend(tie.iter().map(|&pair| ScoredPair {
            pair,
            score: scores[pair.cell()],
            rank,
        }));
    }
    ranked
}
