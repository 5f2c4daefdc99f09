//! The mean squared error of ReLU(ReLU(X W₀ + b₀) W₁ + b₁) W₂ + b₂ against a target.
//!
//! Few units are dead for all entities, but alike entities leave much the same units at zero. So
//! entities go through in blocks, and each block skips the units that are zero throughout it,
//! which changes no sum.

use super::{Gradient, Layer, Loss, add_rows, relu};
use crate::product::{Picks, Update};
use crate::{Real, add_product, dot, share, vectorized};
use ndarray::{Array2, ArrayView2, ArrayViewMut1, ArrayViewMut2, Axis, s};
use std::ops::Range;

/// Entities in a block. Smaller blocks skip more units, and read the weights more often.
const BLOCK: usize = 96;
/// Columns of a gradient that stay in cache while all blocks add to them.
const STRIP: usize = 128;

/// The data of one auto-encoder, and room for its steps. Its three layers are passed in.
pub struct Autoencoder<'a> {
    input: ArrayView2<'a, f32>,
    target: ArrayView2<'a, f32>,
    blocks: Vec<Block>,
}

struct Block {
    entities: Range<usize>,
    /// For each layer, entities × outputs: first x W + b, and then the loss's derivative by that.
    sums: [Array2<f32>; 3],
    /// The inputs of the second and third layers.
    live: [Live; 2],
}

/// The ReLU units that are positive for some entity of a block.
#[derive(Default)]
struct Live {
    units: Vec<usize>,
    /// Units × entities.
    values: Vec<f32>,
}

impl<'a> Autoencoder<'a> {
    /// `input` and `target` are square, with a row for each entity. It is quickest if alike
    /// entities are neighbours.
    pub fn new(input: ArrayView2<'a, f32>, target: ArrayView2<'a, f32>, embedding: usize) -> Self {
        let n = input.nrows();
        let block = |first: usize| {
            let entities = first..n.min(first + BLOCK);
            Block {
                sums: [embedding, n, n].map(|width| Array2::zeros((entities.len(), width))),
                live: Default::default(),
                entities,
            }
        };
        let blocks = (0..n).step_by(BLOCK).map(block).collect();
        Self {
            input,
            target,
            blocks,
        }
    }

    /// The inputs and outputs of each layer.
    pub fn shapes(&self) -> [(usize, usize); 3] {
        let (n, embedding) = (self.input.nrows(), self.blocks[0].sums[0].ncols());
        [(n, embedding), (embedding, n), (n, n)]
    }

    /// Z = ReLU(X W₀ + b₀)
    pub fn embedding(&self, layers: &[Layer]) -> Array2<f32> {
        let mut sums = Array2::zeros((self.input.nrows(), layers[0].bias.len()));
        fill_rows(&mut sums, layers[0].bias);
        add_product(sums.view_mut(), self.input, layers[0].matrix());
        sums.mapv_into(relu)
    }

    pub fn loss(&mut self, layers: &[Layer], threads: usize) -> Loss {
        let (input, target) = (self.input, self.target);
        let squares = share(threads, &mut self.blocks, |block| {
            block.forward(input, layers);
            let squares = block.compare(target);
            block.backward(layers);
            squares
        });
        let mut gradients: Vec<_> = layers.iter().map(Gradient::zeros).collect();
        let strips = gradients.iter_mut().enumerate().flat_map(|(layer, whole)| {
            let weights = whole.weights.axis_chunks_iter_mut(Axis(1), STRIP);
            let strips = weights.zip(whole.bias.axis_chunks_iter_mut(Axis(0), STRIP));
            strips.enumerate().map(move |strip| (layer, strip))
        });
        share(
            threads,
            strips,
            |(layer, (nth, (mut weights, mut bias)))| {
                for block in &self.blocks {
                    let strip = (weights.view_mut(), bias.view_mut());
                    block.add_gradient(input, layer, nth * STRIP, strip);
                }
            },
        );
        let value = (squares.iter().sum::<f64>() / target.len() as f64) as f32;
        Loss { value, gradients }
    }
}

impl Block {
    fn forward(&mut self, input: ArrayView2<f32>, layers: &[Layer]) {
        for (sums, layer) in self.sums.iter_mut().zip(layers) {
            fill_rows(sums, layer.bias);
        }
        let input = input.slice(s![self.entities.clone(), ..]);
        add_product(self.sums[0].view_mut(), input, layers[0].matrix());
        for (below, live) in self.live.iter_mut().enumerate() {
            live.gather(&self.sums[below]);
            let picks = Picks {
                b: Some(&live.units),
                ..Picks::default()
            };
            let values = live.values(self.entities.len()).reversed_axes();
            let (sums, weights) = (self.sums[below + 1].view_mut(), layers[below + 1].matrix());
            f32::multiply(sums, values, weights, Update::Add, picks);
        }
    }

    /// Turns the outputs into the derivative of the mean, and returns the sum of squared errors.
    fn compare(&mut self, target: ArrayView2<f32>) -> f64 {
        let scale = 2.0 / target.len() as f32;
        let mut squares = 0.0;
        for (entity, mut errors) in self.entities.clone().zip(self.sums[2].rows_mut()) {
            errors -= &target.row(entity);
            let slice = errors.as_slice().expect("rows are contiguous");
            squares += f64::from(vectorized(
                #[inline(always)]
                || dot(slice, slice),
            ));
            errors *= scale;
        }
        squares
    }

    fn backward(&mut self, layers: &[Layer]) {
        for (below, live) in self.live.iter().enumerate().rev() {
            let picks = Picks {
                a: Some(&live.units),
                ..Picks::default()
            };
            let mut slopes = Array2::zeros((live.units.len(), self.entities.len()));
            let (weights, above) = (layers[below + 1].matrix(), self.sums[below + 1].t());
            f32::multiply(slopes.view_mut(), weights, above, Update::Replace, picks);
            live.scatter(slopes, &mut self.sums[below]);
        }
    }

    /// Adds the block's share to the columns of a layer's gradient that start at `left`.
    fn add_gradient(
        &self,
        input: ArrayView2<f32>,
        layer: usize,
        left: usize,
        (weights, bias): (ArrayViewMut2<f32>, ArrayViewMut1<f32>),
    ) {
        let slopes = self.sums[layer].slice(s![.., left..left + bias.len()]);
        add_rows(bias, slopes);
        let Some(live) = layer.checked_sub(1).map(|below| &self.live[below]) else {
            let input = input.slice(s![self.entities.clone(), ..]);
            return add_product(weights, input.t(), slopes);
        };
        let picks = Picks {
            c: Some(&live.units),
            ..Picks::default()
        };
        let values = live.values(self.entities.len());
        f32::multiply(weights, values, slopes, Update::Add, picks);
    }
}

fn fill_rows(matrix: &mut Array2<f32>, row: &[f32]) {
    let rows = matrix.as_slice_mut().expect("rows are contiguous");
    (rows.chunks_exact_mut(row.len())).for_each(|to| to.copy_from_slice(row));
}

impl Live {
    /// Applies ReLU to entities × units, and keeps the units that are not all zero.
    fn gather(&mut self, sums: &Array2<f32>) {
        self.units.clear();
        self.values.clear();
        let larger = |&most: &f32, &sum: &f32| if sum > most { sum } else { most };
        let most = sums.fold_axis(Axis(0), 0.0, larger);
        let rows = sums.as_slice().expect("rows are contiguous");
        for unit in (0..most.len()).filter(|&unit| most[unit] > 0.0) {
            self.units.push(unit);
            let column = rows.chunks_exact(most.len()).map(|row| relu(row[unit]));
            self.values.extend(column);
        }
    }

    fn values(&self, entities: usize) -> ArrayView2<'_, f32> {
        ArrayView2::from_shape((self.units.len(), entities), &self.values).expect("it was gathered")
    }

    /// Takes the derivatives by the live units back through ReLU, into entities × units.
    fn scatter(&self, mut slopes: Array2<f32>, sums: &mut Array2<f32>) {
        let (entities, width) = sums.dim();
        let slopes = slopes.as_slice_mut().expect("rows are contiguous");
        for (slope, &value) in slopes.iter_mut().zip(&self.values) {
            *slope = if value > 0.0 { *slope } else { 0.0 };
        }
        let rows = sums.as_slice_mut().expect("rows are contiguous");
        rows.fill(0.0);
        for (&unit, slopes) in self.units.iter().zip(slopes.chunks_exact(entities)) {
            for (row, &slope) in rows.chunks_exact_mut(width).zip(slopes) {
                row[unit] = slope;
            }
        }
    }
}

/// The values are checked in the models crate, against burn's autodiff of the plain formula.
#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{random, random_layers, same_at_every_width, views_of};

    #[test]
    fn the_loss_has_the_same_bits_at_every_width_and_thread_count() {
        let n = BLOCK + 9;
        let (input, target) = (random((n, n), 1), random((n, n), 2));
        let run = |threads| {
            let mut autoencoder = Autoencoder::new(input.view(), target.view(), 5);
            let layers = random_layers(&autoencoder.shapes());
            autoencoder.loss(&views_of(&layers), threads)
        };
        assert!(same_at_every_width(|| run(1)) == run(3));
    }
}
