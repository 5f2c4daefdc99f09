//! The classifier that takes a pair's whole input as one position: all the row entity's values,
//! and then all the column entity's. A tile of the stack then holds pairs.

use super::linear::{Linear, gradient, learn};
use super::stack::{Slopes, Stack, Trace};
use super::tile::{POSITIONS, Tile};
use super::{Design, Dropout, Example, Features, Scorer, parts};
use crate::neural::{Gradient, Layer, Loss, add_rows};
use crate::{add_product, product, share};
use ndarray::{Array2, ArrayView2, Axis};

/// The inputs of the lift that one thread takes at a time.
const CHUNK: usize = 2048;

pub struct Network<'a> {
    design: Design,
    features: &'a Features,
    lift: Layer<'a>,
    stack: Stack,
    readout: Linear,
}

impl<'a> Network<'a> {
    pub fn new(design: Design, features: &'a Features, layers: &[Layer<'a>]) -> Self {
        let (lift, stack, readout) = parts(layers);
        Self {
            design,
            features,
            lift,
            stack: Stack::new(design, stack),
            readout: Linear::new(&readout, 1),
        }
    }

    pub fn loss(&self, batch: &[Example], dropout: Dropout, threads: usize) -> Loss {
        let (mut lift, mut readout) = (Gradient::zeros(&self.lift), self.readout.empty_sums());
        let mut stack: Vec<_> = self.stack.empty_sums().collect();
        let (mut loss, size) = (0.0, batch.len() as f64);
        for (nth, pairs) in batch.chunks(POSITIONS).enumerate() {
            let (dropout, input) = (dropout.nth(nth), self.input(pairs));
            let mut trace = self.trace(self.lifted(input.view(), threads).view());
            let output = self.stack.forward(&mut trace, dropout);
            let mut d_logits = Tile::of_positions(pairs.len(), 1);
            for (at, (pair, logit)) in pairs.iter().zip(self.logits(output)).enumerate() {
                let (value, slope) = pair.loss(logit);
                loss += value;
                d_logits.set(at, [(slope / size) as f32]);
            }
            let mut d = Slopes::new(self.design, pairs.len());
            learn(&mut readout, &[output], &d_logits);
            self.readout.pass_back(&d_logits, &mut d.state);
            self.stack.backward(&trace, dropout, &mut d, &mut stack);
            learn_lift(&mut lift, input.view(), &d.state, threads);
        }
        let others = stack.iter().chain([&readout]).map(gradient);
        Loss {
            value: (loss / size) as f32,
            gradients: std::iter::once(lift).chain(others).collect(),
        }
    }

    /// Pairs × inputs, with each pair's own link zeroed.
    fn input(&self, pairs: &[Example]) -> Array2<f32> {
        let (views, inputs) = (self.features.views(), self.lift.matrix().nrows());
        let mut values = Vec::with_capacity(pairs.len() * inputs);
        for pair in pairs {
            for (entity, own) in self.features.sides(pair.row, pair.column) {
                let start = values.len();
                values.extend_from_slice(self.features.of(entity));
                values[start + own * views..][..views].fill(0.0);
            }
        }
        Array2::from_shape_vec((pairs.len(), inputs), values).expect("the lift fits the features")
    }

    /// input W, summed in fixed chunks.
    fn lifted(&self, input: ArrayView2<f32>, threads: usize) -> Array2<f32> {
        let weights = self.lift.matrix().into_axis_chunks_iter(Axis(0), CHUNK);
        let chunks = input.axis_chunks_iter(Axis(1), CHUNK).zip(weights);
        let sums = share(threads, chunks, |(input, weights)| product(input, weights));
        (sums.into_iter().reduce(|sum, next| sum + next)).expect("there are inputs")
    }

    /// Adds the lift's bias to pairs × units.
    fn trace(&self, lifted: ArrayView2<f32>) -> Trace {
        let mut trace = Trace::new(self.design, lifted.nrows());
        for (at, sums) in lifted.rows().into_iter().enumerate() {
            (trace.lifted).set(
                at,
                sums.iter()
                    .zip(self.lift.bias)
                    .map(|(sum, bias)| sum + bias),
            );
        }
        trace
    }

    fn logits(&self, output: &Tile) -> Vec<f32> {
        let mut logits = Tile::zeros(output.rows(), 1);
        self.readout.apply(&[output], &mut logits);
        (0..logits.rows())
            .flat_map(|row| logits.row(row)[0])
            .collect()
    }
}

fn learn_lift(lift: &mut Gradient, input: ArrayView2<f32>, d_lifted: &Tile, threads: usize) {
    let slopes = (0..input.nrows()).flat_map(|at| d_lifted.at(at)).collect();
    let slopes = Array2::from_shape_vec((input.nrows(), lift.bias.len()), slopes);
    let slopes = slopes.expect("each pair is whole");
    add_rows(lift.bias.view_mut(), slopes.view());
    let weights = lift.weights.axis_chunks_iter_mut(Axis(0), CHUNK);
    let chunks = weights.zip(input.axis_chunks_iter(Axis(1), CHUNK));
    share(threads, chunks, |(weights, input)| {
        add_product(weights, input.t(), slopes.view())
    });
}

/// Scores every pair. The lift is linear, so each entity's half of it is computed once.
pub struct Halves<'a> {
    network: Network<'a>,
    /// Entities × units.
    lifted: Array2<f32>,
}

impl<'a> Halves<'a> {
    pub fn new(
        design: Design,
        features: &'a Features,
        layers: &[Layer<'a>],
        threads: usize,
    ) -> Self {
        let network = Network::new(design, features, layers);
        let (entities, half) = (features.rows + features.columns(), features.of(0).len());
        let values = features
            .values
            .view()
            .into_shape_with_order((entities, half));
        let values = values
            .expect("the layout is standard")
            .split_at(Axis(0), features.rows);
        let weights = network.lift.matrix().split_at(Axis(0), half);
        let mut lifted = Array2::zeros((entities, design.hidden));
        let (rows, columns) = lifted.view_mut().split_at(Axis(0), features.rows);
        let sides = [(rows, values.0, weights.0), (columns, values.1, weights.1)];
        share(threads, sides, |(sums, values, weights)| {
            add_product(sums, values, weights)
        });
        Self { network, lifted }
    }

    /// Sets `sums` to the two halves, less what the pair's own link put into them.
    fn join(&self, row: usize, column: usize, sums: &mut [f32]) {
        let Network { features, lift, .. } = &self.network;
        let (views, half) = (features.views(), features.of(0).len());
        sums.fill(0.0);
        let mut sums = ndarray::aview_mut1(sums);
        for (top, (entity, own)) in [0, half].into_iter().zip(features.sides(row, column)) {
            sums += &self.lifted.row(entity);
            for at in own * views..(own + 1) * views {
                let value = features.of(entity)[at];
                if value != 0.0 {
                    sums.scaled_add(-value, &lift.matrix().row(top + at));
                }
            }
        }
    }
}

impl Scorer for Halves<'_> {
    fn steps(&self) -> usize {
        self.network.features.rows
    }

    fn add(&self, row: usize, logits: &mut Array2<f64>, threads: usize) {
        let (network, mut logits) = (&self.network, logits.row_mut(row));
        let chunks = logits.axis_chunks_iter_mut(Axis(0), POSITIONS).enumerate();
        share(threads, chunks, |(nth, mut logits)| {
            let mut lifted = Array2::zeros((logits.len(), network.design.hidden));
            for (column, sums) in (nth * POSITIONS..).zip(lifted.rows_mut()) {
                self.join(row, column, sums.into_slice().expect("rows are contiguous"));
            }
            let mut trace = network.trace(lifted.view());
            let output = network.stack.forward(&mut trace, Dropout::NONE);
            for (sum, logit) in logits.iter_mut().zip(network.logits(output)) {
                *sum += f64::from(logit);
            }
        });
    }
}
