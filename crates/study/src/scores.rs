//! Checks a model's scores before anything is ranked by them.

use crate::{Axis, Background, Pair};
use linkfold_numeric::vectorized;
use ndarray::Array2;

#[derive(Debug, thiserror::Error)]
pub enum ScoreError {
    #[error("the model gave {} × {} scores for {} × {} pairs", got.0, got.1, expected.0, expected.1)]
    Shape {
        got: (usize, usize),
        expected: (usize, usize),
    },
    #[error("the score of {row} and {column} is not finite: {score}")]
    NotFinite {
        row: String,
        column: String,
        score: f64,
    },
}

/// The scores in standard layout and their scale, if there is a finite one for each pair.
pub fn rankable(
    scores: Array2<f64>,
    background: &Background,
) -> Result<(Array2<f64>, f64), ScoreError> {
    let got = scores.dim();
    let expected = (
        background.count(Axis::Rows),
        background.count(Axis::Columns),
    );
    if got != expected {
        return Err(ScoreError::Shape { got, expected });
    }
    let scores = if scores.is_standard_layout() {
        scores
    } else {
        scores.as_standard_layout().into_owned()
    };
    let name = |axis: Axis, index: u32| background.entities(axis).names[index as usize].clone();
    let scale = scale(&scores).map_err(|pair| ScoreError::NotFinite {
        row: name(Axis::Rows, pair.row),
        column: name(Axis::Columns, pair.column),
        score: scores[pair.cell()],
    })?;
    Ok((scores, scale))
}

/// The largest magnitude among the scores (1 if all are 0), or the first pair that is not finite.
fn scale(scores: &Array2<f64>) -> Result<f64, Pair> {
    let cells = scores.as_slice().expect("scores are in standard layout");
    // The bits of magnitudes rise with them, and those of infinity and NaN are the highest.
    let largest = f64::from_bits(vectorized(
        #[inline(always)]
        || (cells.iter()).fold(0, |most, score| score.abs().to_bits().max(most)),
    ));
    if !largest.is_finite() {
        let cell = cells.iter().take_while(|score| score.is_finite()).count();
        return Err(Pair::new(cell / scores.ncols(), cell % scores.ncols()));
    }
    Ok(if largest > 0.0 { largest } else { 1.0 })
}
