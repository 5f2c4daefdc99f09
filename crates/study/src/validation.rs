//! How a study is cut into folds, and how many there are.

use crate::Dataset;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scheme {
    LeaveOneOut,
    KFold {
        k: u32,
    },
    /// The data set's listed folds, `k` to a repeat.
    Given {
        k: u32,
    },
    /// The data set's one listed fold.
    Holdout,
    /// Whole rows held out, in `k` folds or one linked row at a time.
    NewRows {
        k: Option<u32>,
    },
    NewColumns {
        k: Option<u32>,
    },
    /// Rows and columns each cut into `k` groups: `k`² blocks, which test each link once.
    NewBoth {
        k: u32,
    },
}

impl Scheme {
    /// The word for it in a study file.
    pub fn name(self) -> &'static str {
        match self {
            Self::LeaveOneOut => "leave-one-out",
            Self::KFold { .. } => "k-fold",
            Self::Given { .. } => "given",
            Self::Holdout => "holdout",
            Self::NewRows { .. } => "new-rows",
            Self::NewColumns { .. } => "new-columns",
            Self::NewBoth { .. } => "new-both",
        }
    }

    /// Whether whole entities are held out.
    pub fn is_cold_start(self) -> bool {
        matches!(
            self,
            Self::NewRows { .. } | Self::NewColumns { .. } | Self::NewBoth { .. }
        )
    }

    /// The number of folds in one repeat, or why the data cannot be cut this way.
    pub fn folds(self, dataset: &Dataset) -> Result<u32, String> {
        let links = dataset.target.len() as u32;
        let linked = |degrees: Vec<u32>| degrees.iter().filter(|&&d| d > 0).count() as u32;
        let (rows, columns) = dataset.target.degrees();
        let (rows, columns) = (linked(rows), linked(columns));
        let at_most = |k: u32, most: u32, what: &str| match k {
            _ if most < 2 => Err(format!("{} needs at least 2 {what}", self.name())),
            0 | 1 => Err(format!("k = {k}, but it takes at least 2 folds")),
            k if k > most => Err(format!("k = {k} is above the number of {what}, {most}")),
            k => Ok(k),
        };
        let listed = dataset.listed_folds.len() as u32;
        match self {
            Self::LeaveOneOut => at_most(links, links, "links"),
            Self::KFold { k } => at_most(k, links, "links"),
            Self::Given { k } if listed > 0 && listed.is_multiple_of(k) => Ok(k),
            Self::Holdout if listed == 1 => Ok(1),
            Self::Given { .. } | Self::Holdout => Err("the listed folds are incomplete".into()),
            Self::NewRows { k } => at_most(k.unwrap_or(rows), rows, "rows with a link"),
            Self::NewColumns { k } => at_most(k.unwrap_or(columns), columns, "columns with a link"),
            Self::NewBoth { k } => {
                at_most(k, rows, "rows with a link")?;
                at_most(k, columns, "columns with a link")?;
                k.checked_mul(k).ok_or(format!("k = {k} is too large"))
            }
        }
    }
}

/// The `[validation]` table of a study.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Validation {
    pub scheme: Scheme,
    /// With listed folds, further repeats go through the list again, with new seeds for the models.
    pub repeats: u32,
    /// Run only this many folds, counted through the repeats.
    pub limit: Option<u64>,
    pub leaky_similarities: bool,
}

/// One fold of one repeat, both counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FoldId {
    pub repeat: u32,
    pub fold: u32,
}
