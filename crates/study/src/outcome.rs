//! What a task returns. Outcomes are stored in this encoding, so a change is a new store format.

use crate::{Choice, DecodeError, Pair};
use serde::{Deserialize, Serialize};

/// Where a held-out link stands among some candidates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pool {
    pub above: u32,
    pub tied: u32,
    pub candidates: u32,
}

impl Pool {
    /// r = 1 + above + tied/2
    pub fn rank(self) -> f64 {
        1.0 + f64::from(self.above) + f64::from(self.tied) / 2.0
    }

    /// 1 − (r − 1)/n, if there are candidates.
    pub fn auc(self) -> Option<f64> {
        (self.candidates > 0).then(|| 1.0 - (self.rank() - 1.0) / f64::from(self.candidates))
    }
}

/// A held-out link's score and its standing in each pool of candidates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    pub link: Pair,
    /// As the model gave it. Compare scores through [`Evaluation::level`].
    pub score: f64,
    /// The training links of the link's row entity.
    pub row_degree: u32,
    pub column_degree: u32,
    pub overall: Pool,
    pub in_row: Pool,
    pub in_column: Pool,
    /// Among the warm candidates if the link is warm, and among the orphans if not.
    pub in_stratum: Pool,
}

impl Placement {
    /// Whether both entities keep a training link.
    pub fn is_warm(&self) -> bool {
        self.row_degree > 0 && self.column_degree > 0
    }
}

/// One model on one fold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    /// The largest magnitude of any score.
    pub scale: f64,
    /// In the order of the links. Empty for a `new-both` block that has none.
    pub placements: Vec<Placement>,
    /// The scores of the balanced sample's candidates.
    pub balanced: Vec<f64>,
    /// The setting that tuning chose.
    pub choice: Option<Choice>,
}

impl Evaluation {
    /// The score as it is ranked: equal levels tie.
    pub fn level(&self, score: f64) -> f64 {
        level(score, self.scale)
    }
}

/// The score over `scale` in units of 10⁻¹¹, so that rounding error breaks no tie.
#[inline]
pub(crate) fn level(score: f64, scale: f64) -> f64 {
    // Adding 1.5 · 2⁵² rounds to the nearest even integer, and vectorises on every CPU.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    (score / scale * 1e11 + ROUNDER) - ROUNDER
}

/// How well a setting did on an inner fold: `sum / weight`, added up over the folds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Merit {
    pub sum: f64,
    pub weight: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScoredPair {
    pub pair: Pair,
    pub score: f64,
    /// The mid-rank in its list, which tied pairs share.
    pub rank: f64,
}

/// The best unknown pairs, best first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    /// Among all pairs, or among those of the entities that were asked for.
    pub overall: Vec<ScoredPair>,
    /// One list for each of [`Query::subjects`](crate::Query::subjects).
    pub by_entity: Vec<Vec<ScoredPair>>,
    pub choice: Option<Choice>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    Evaluation(Evaluation),
    Inner(Merit),
    Prediction(Prediction),
}

impl Outcome {
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("an outcome is plain data")
    }

    /// Checks the encoding only; [`Plan::accept`](crate::Plan::accept) checks what a worker sent.
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        match postcard::take_from_bytes(bytes) {
            Ok((outcome, [])) => Ok(outcome),
            Ok(_) => Err(malformed("bytes follow its end")),
            Err(error) => Err(malformed(error)),
        }
    }
}

pub(crate) fn malformed(why: impl ToString) -> DecodeError {
    DecodeError::new("result", why)
}
