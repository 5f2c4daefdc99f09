//! Checks a model's scores before anything is ranked by them.

use crate::{Axis, Background, Pair};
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
    // A product with 0 stays 0 unless a score is infinite or NaN. Lanes let this vectorise.
    let (mut largest, mut poison) = ([0.0_f64; 8], [0.0_f64; 8]);
    let mut take = |chunk: &[f64]| {
        for ((largest, poison), score) in largest.iter_mut().zip(&mut poison).zip(chunk) {
            *largest = if score.abs() > *largest {
                score.abs()
            } else {
                *largest
            };
            *poison += score * 0.0;
        }
    };
    let (chunks, rest) = cells.as_chunks::<8>();
    chunks.iter().for_each(|chunk| take(chunk));
    take(rest);
    if poison != [0.0; 8] {
        let cell = cells.iter().take_while(|score| score.is_finite()).count();
        return Err(Pair::new(cell / scores.ncols(), cell % scores.ncols()));
    }
    let largest = largest.into_iter().fold(0.0, f64::max);
    Ok(if largest > 0.0 { largest } else { 1.0 })
}
