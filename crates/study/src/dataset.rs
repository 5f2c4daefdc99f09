//! Everything that a study's data files hold, in a form that does not depend on their order.

use crate::{Links, Pair};
use ndarray::Array2;
use serde::{Deserialize, Serialize};
use std::{fmt, sync::Arc};

/// One side of the target matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Axis {
    Rows,
    Columns,
}

/// A kind of entity, by its place in [`Background::entities`]: rows, columns, then the side types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntityType(pub usize);

impl EntityType {
    pub const ROWS: Self = Self(0);
    pub const COLUMNS: Self = Self(1);
}

impl From<Axis> for EntityType {
    fn from(axis: Axis) -> Self {
        Self(axis as usize)
    }
}

/// The entities of one type, sorted by folded name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entities {
    /// The study's word for the type, such as "disease".
    pub type_name: String,
    pub names: Vec<String>,
}

/// Links that are never held out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SideRelation {
    /// The types of the rows and of the columns of `links`; they may be the same.
    pub between: [EntityType; 2],
    pub links: Links,
}

/// A similarity that the user supplied.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Supplied {
    pub of: EntityType,
    /// Symmetric and finite, possibly indefinite; 0 wherever an entity is not covered.
    pub values: Array2<f64>,
    /// A value counts only if both its entities are covered. All true under `missing = "zero"`.
    pub covered: Vec<bool>,
}

/// The part of a data set that says nothing of the target links, which every model may see.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Background {
    /// Indexed by [`EntityType`].
    pub entities: Vec<Entities>,
    pub side_relations: Vec<SideRelation>,
    pub supplied: Vec<Supplied>,
}

impl Background {
    pub fn entities(&self, of: impl Into<EntityType>) -> &Entities {
        &self.entities[of.into().0]
    }

    pub fn count(&self, of: impl Into<EntityType>) -> usize {
        self.entities(of).names.len()
    }

    pub fn supplied(&self, of: impl Into<EntityType>) -> impl Iterator<Item = &Supplied> {
        let of = of.into();
        self.supplied.iter().filter(move |matrix| matrix.of == of)
    }
}

/// A fold that a file lists, under the schemes `given` and `holdout`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListedFold {
    /// Target links, sorted.
    pub held_out: Vec<Pair>,
    /// The balanced sample, sorted; drawn at random if this is empty.
    pub candidates: Vec<Pair>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dataset {
    pub background: Arc<Background>,
    /// Every known link; under `holdout`, those of the test file too.
    pub target: Links,
    /// The listed folds, repeat after repeat.
    pub listed_folds: Vec<ListedFold>,
}

/// Bytes that are not what they were sent or stored as.
#[derive(Debug, thiserror::Error)]
#[error("malformed {what}: {why}")]
pub struct DecodeError {
    what: &'static str,
    why: String,
}

impl DecodeError {
    pub fn new(what: &'static str, why: impl ToString) -> Self {
        let why = why.to_string();
        Self { what, why }
    }
}

impl Dataset {
    /// The bytes that travel and are stored; their [`Hash`] names the data set.
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("a data set is plain data")
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let dataset: Self =
            postcard::from_bytes(bytes).map_err(|why| DecodeError::new("data set", why))?;
        match dataset.flaw() {
            Some(flaw) => Err(DecodeError::new("data set", flaw)),
            None => Ok(dataset),
        }
    }

    fn flaw(&self) -> Option<&'static str> {
        let background = &self.background;
        let count = |of: EntityType| background.entities.get(of.0).map(|e| e.names.len());
        let fits = |links: &Links, [rows, columns]: [EntityType; 2]| {
            (count(rows).zip(count(columns))).is_some_and(|shape| links.fits(shape))
        };
        let square = |matrix: &Supplied| {
            let size = matrix.covered.len();
            count(matrix.of) == Some(size)
                && matrix.values.dim() == (size, size)
                && matrix.values.iter().all(|value| value.is_finite())
        };
        let target = &self.target;
        let listed = |fold: &ListedFold| {
            fold.held_out.is_sorted_by(|a, b| a < b)
                && fold.held_out.iter().all(|&link| target.contains(link))
                && (fold.candidates.iter())
                    .all(|&pair| target.spans(pair) && !target.contains(pair))
        };
        if target.is_empty() || !fits(target, [EntityType::ROWS, EntityType::COLUMNS]) {
            Some("the target does not fit its entities")
        } else if !(background.side_relations.iter()).all(|side| fits(&side.links, side.between)) {
            Some("a side relation does not fit its entities")
        } else if !background.supplied.iter().all(square) {
            Some("a similarity does not fit its entities")
        } else if !self.listed_folds.iter().all(listed) {
            Some("a listed fold does not fit the target")
        } else {
            None
        }
    }
}

/// A BLAKE3 hash, shown in hexadecimal; `{:.8}` shows its first digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Hash(pub [u8; 32]);

impl Hash {
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }

    /// The hash that was sent or stored as these bytes.
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let wrong_length = |_| DecodeError::new("hash", "it is not 32 bytes long");
        bytes.try_into().map(Self).map_err(wrong_length)
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&blake3::Hash::from(self.0).to_hex())
    }
}
