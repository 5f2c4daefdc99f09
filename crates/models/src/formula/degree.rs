//! The popularity baseline: (row degree + 1)(column degree + 1).

use crate::memory::footprint;
use crate::registry::Parameters;
use crate::{Context, Model, ModelError};
use linkfold_study::{Background, Training};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Degree {}

impl Parameters for Degree {
    const KIND: &str = "degree";
    const SUMMARY: &str = "The product of the two entities' numbers of links, each plus 1";
    const SOURCE: &str = "The preferential attachment baseline";
    const DEPARTURES: &str = "";
    const MEANINGS: &[(&str, &str)] = &[];

    fn checked(self) -> Result<Self, String> {
        Ok(self)
    }
}

impl Model for Degree {
    fn score(&self, training: &Training, _: &Context) -> Result<Array2<f64>, ModelError> {
        let (rows, columns) = training.links().degrees();
        let columns: Vec<f64> = columns.into_iter().map(|d| f64::from(d) + 1.0).collect();
        let mut scores = Vec::with_capacity(rows.len() * columns.len());
        for degree in rows {
            let row = f64::from(degree) + 1.0;
            scores.extend(columns.iter().map(|column| row * column));
        }
        let scores = Array2::from_shape_vec(training.links().shape(), scores);
        Ok(scores.expect("a score for each pair"))
    }

    fn memory(&self, background: &Background, links: usize) -> u64 {
        footprint(background, links, 0, 1)
    }
}
