//! A linear layer on tiles. Its input may come in several parts of equal width.

use super::tile::Tile;
use crate::neural::{Gradient, Layer};
use crate::vectorized;
use ndarray::{Array1, Array2, ArrayView1, Axis, aview1};

pub struct Linear {
    /// A row for each input, and then the bias.
    forward: Tile,
    /// For each part, its transposed weights and then a row of zeros.
    backward: Vec<Tile>,
}

impl Linear {
    pub fn new(layer: &Layer, parts: usize) -> Self {
        let weights = layer.matrix();
        let (inputs, outputs) = weights.dim();
        let twinned = |shape: (usize, usize), rows: &mut dyn Iterator<Item = ArrayView1<f32>>| {
            let mut tile = Tile::zeros(shape.0 + 1, shape.1);
            for (at, row) in rows.enumerate() {
                for (twin, &weight) in tile.row_mut(at).iter_mut().zip(row) {
                    *twin = [weight; 2];
                }
            }
            tile
        };
        let mut rows = weights.rows().into_iter().chain([aview1(layer.bias)]);
        let backward = weights
            .axis_chunks_iter(Axis(0), inputs / parts)
            .map(|part| twinned((outputs, part.nrows()), &mut part.columns().into_iter()));
        Self {
            forward: twinned((inputs, outputs), &mut rows),
            backward: backward.collect(),
        }
    }

    /// output = [parts] W + b
    pub fn apply(&self, parts: &[&Tile], output: &mut Tile) {
        let mut bias = Some(self.forward.rows() - 1);
        for (nth, part) in parts.iter().enumerate() {
            let rows = nth * part.width()..(nth + 1) * part.width();
            output.multiply(part, &self.forward, rows, bias.take());
        }
    }

    /// Sets `d_input` to the derivative by the only part, given that by the output.
    pub fn pass_back(&self, d_output: &Tile, d_input: &mut Tile) {
        let outputs = d_output.width();
        d_input.multiply(d_output, &self.backward[0], 0..outputs, Some(outputs));
    }

    /// Adds to the derivative by each part, given that by the output.
    pub fn add_back(&self, d_output: &Tile, d_parts: &mut [&mut Tile]) {
        for (d_part, weights) in d_parts.iter_mut().zip(&self.backward) {
            d_part.multiply(d_output, weights, 0..d_output.width(), None);
        }
    }

    /// Where [`learn`] adds up this layer's gradient.
    pub fn empty_sums(&self) -> Tile {
        self.forward.zeros_like()
    }
}

/// Adds [parts]ᵀ d_output to the sums of the weights, and Σ d_output to those of the bias.
pub fn learn(sums: &mut Tile, parts: &[&Tile], d_output: &Tile) {
    for (nth, part) in parts.iter().enumerate() {
        let rows = nth * part.width()..(nth + 1) * part.width();
        sums.add_transposed_product(rows, part, d_output);
    }
    let (last, stride) = (sums.rows() - 1, 2 * sums.stride());
    let bias = sums[last * stride..].as_chunks_mut::<16>().0;
    let slopes = d_output.as_chunks::<16>().0;
    vectorized(
        #[inline(always)]
        move || {
            let lines = bias.len();
            for (line, bias) in bias.iter_mut().enumerate() {
                let mut total = *bias;
                for row in slopes.chunks_exact(lines) {
                    for lane in 0..16 {
                        total[lane] += row[line][lane];
                    }
                }
                *bias = total;
            }
        },
    );
}

/// Joins the two shares of each sum.
pub fn gradient(sums: &Tile) -> Gradient {
    let (inputs, outputs) = (sums.rows() - 1, sums.width());
    let joined = |row| sums.row(row).iter().map(|[even, odd]| even + odd);
    let mut weights = Vec::with_capacity(inputs * outputs);
    (0..inputs).for_each(|row| weights.extend(joined(row)));
    Gradient {
        weights: Array2::from_shape_vec((inputs, outputs), weights).expect("each row is whole"),
        bias: Array1::from_iter(joined(inputs)),
    }
}
