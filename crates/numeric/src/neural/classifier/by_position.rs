//! Training the classifier that applies one small network at every position.
//!
//! A pair's logit is a sum over all its positions, whose values together outgrow the cache. But
//! the gradient of its loss is the gradient of its logit times one number. So each tile goes
//! forward and at once backward, and that number is applied when the logit is known.

use super::linear::{Linear, gradient, learn};
use super::stack::{Slopes, Stack, Trace};
use super::tile::{POSITIONS, Tile};
use super::{Design, Dropout, Example, Features, parts};
use crate::neural::{Gradient, Layer, Loss};
use crate::{add_scaled, dot, share, vectorized};
use ndarray::{Array2, array};

/// How many pairs several threads work on before their gradients are added up.
const IN_FLIGHT: usize = 32;

pub struct Network<'a> {
    design: Design,
    features: &'a Features,
    lift: Linear,
    stack: Stack,
    /// The read-out's weights, laid out like the outputs that they multiply.
    readout: Vec<Tile>,
    bias: f32,
}

impl<'a> Network<'a> {
    pub fn new(design: Design, features: &'a Features, layers: &[Layer]) -> Self {
        let (lift, stack, readout) = parts(layers);
        let tiles = readout
            .weights
            .chunks(POSITIONS * design.hidden)
            .map(|weights| {
                let mut tile = Tile::of_positions(weights.len() / design.hidden, design.hidden);
                for (position, units) in weights.chunks(design.hidden).enumerate() {
                    tile.set(position, units.iter().copied());
                }
                tile
            });
        Self {
            design,
            features,
            lift: Linear::new(&lift, 1),
            stack: Stack::new(design, stack),
            readout: tiles.collect(),
            bias: readout.bias[0],
        }
    }

    /// Pairs are added in their order, so it does not matter how many are in flight.
    pub fn loss(
        &self,
        batch: &[Example],
        dropout: Dropout,
        room: &mut Vec<Vec<Tile>>,
        threads: usize,
    ) -> Loss {
        let in_flight = if threads > 1 {
            IN_FLIGHT.min(batch.len())
        } else {
            1
        };
        room.resize_with(in_flight.max(room.len()), || self.empty_sums());
        let mut totals = self.empty_sums();
        let (mut loss, mut d_bias, size) = (0.0, 0.0, batch.len() as f64);
        for (first, group) in (0..).step_by(in_flight).zip(batch.chunks(in_flight)) {
            let pairs = group.iter().zip(room.iter_mut()).zip(first..);
            let losses = share(threads, pairs, |((&pair, sums), nth)| {
                pair.loss(self.logit(pair, dropout.nth(nth), sums))
            });
            share(threads, totals.iter_mut().enumerate(), |(at, total)| {
                for ((_, slope), sums) in losses.iter().zip(room.iter()) {
                    vectorized(
                        #[inline(always)]
                        || add_scaled(total, (slope / size) as f32, &sums[at]),
                    );
                }
            });
            for (value, slope) in losses {
                (loss, d_bias) = (loss + value, d_bias + slope);
            }
        }
        Loss {
            value: (loss / size) as f32,
            gradients: self.gradients(&totals, (d_bias / size) as f32),
        }
    }

    /// The sums of the lift, of the stack's layers, and of each tile of the read-out.
    fn empty_sums(&self) -> Vec<Tile> {
        let linears = std::iter::once(self.lift.empty_sums()).chain(self.stack.empty_sums());
        (linears.chain(self.readout.iter().map(Tile::zeros_like))).collect()
    }

    /// Returns the logit, and sets `sums` to its gradient.
    fn logit(&self, pair: Example, dropout: Dropout, sums: &mut [Tile]) -> f32 {
        let (linears, readout) = sums.split_at_mut(sums.len() - self.readout.len());
        linears.iter_mut().for_each(|sums| sums.fill(0.0));
        let most = POSITIONS.min(self.features.positions());
        let mut input = Tile::of_positions(most, 2 * self.features.views());
        let (mut trace, mut d) = (
            Trace::new(self.design, most),
            Slopes::new(self.design, most),
        );
        let mut logit = self.bias;
        for (nth, (weights, sums)) in self.readout.iter().zip(readout).enumerate() {
            let (dropout, positions) = (dropout.nth(nth), 2 * weights.rows());
            input.hold(positions);
            trace.hold(positions);
            d.hold(positions);
            self.read(pair, nth * POSITIONS, &mut input);
            self.lift.apply(&[&input], &mut trace.lifted);
            let output = self.stack.forward(&mut trace, dropout);
            logit += vectorized(
                #[inline(always)]
                || dot(output, weights),
            );
            sums.copy_from_slice(output);
            d.state.copy_from_slice(weights);
            self.stack
                .backward(&trace, dropout, &mut d, &mut linears[1..]);
            learn(&mut linears[0], &[&input], &d.state);
        }
        logit
    }

    /// Sets the channels from position `first` on: the row's views, and then the column's. If the
    /// last twin lacks its second position, that repeats the first and has no read-out weights.
    fn read(&self, pair: Example, first: usize, input: &mut Tile) {
        let (views, stride) = (self.features.views(), input.stride());
        let sides = self.features.sides(pair.row, pair.column);
        for (left, (entity, own)) in [0, views].into_iter().zip(sides) {
            let cells = self.features.of(entity)[first * views..].chunks(2 * views);
            for (row, cells) in input.as_chunks_mut().0.chunks_exact_mut(stride).zip(cells) {
                let values = cells.iter().zip(&cells[cells.len() - views..]);
                for (twin, (&even, &odd)) in row[left..].iter_mut().zip(values) {
                    *twin = [even, odd];
                }
            }
            if (first..first + POSITIONS).contains(&own) {
                (input.at_mut(own - first).skip(left).take(views)).for_each(|unit| *unit = 0.0);
            }
        }
    }

    fn gradients(&self, totals: &[Tile], d_bias: f32) -> Vec<Gradient> {
        let (linears, readout) = totals.split_at(totals.len() - self.readout.len());
        let mut weights = Vec::with_capacity(self.features.positions() * self.design.hidden);
        for position in 0..self.features.positions() {
            weights.extend(readout[position / POSITIONS].at(position % POSITIONS));
        }
        let readout = Gradient {
            weights: Array2::from_shape_vec((weights.len(), 1), weights).expect("it is a column"),
            bias: array![d_bias],
        };
        linears.iter().map(gradient).chain([readout]).collect()
    }
}
