//! Scoring every pair with the classifier that applies one small network at every position.
//!
//! A logit is a sum over positions, and a position's term depends only on what each entity shows
//! there. Outside the embedding, one side shows only 0 or 1; within it, many units are 0 in every
//! view. So each position is computed once for every two distinct cells, and then looked up.

use super::linear::Linear;
use super::stack::{Stack, Trace};
use super::tile::{POSITIONS, Tile};
use super::{Design, Dropout, Features, Scorer, parts};
use crate::neural::Layer;
use crate::share;
use ndarray::Array2;
use std::ops::Range;

/// The entries of a table that one thread takes at a time.
const CHUNK: usize = 16 * POSITIONS;

pub struct Tabulation<'a> {
    design: Design,
    features: &'a Features,
    lift: Linear,
    stack: Stack,
    readout: Layer<'a>,
    /// The positions, shuffled so that dear ones are spread among cheap ones.
    order: Vec<usize>,
}

/// What the entities of one side show at one position.
struct Cells<'a> {
    /// The first is all zeros, whether or not an entity shows it.
    distinct: Vec<&'a [f32]>,
    /// For each entity, its index into `distinct`.
    shown: Vec<usize>,
}

impl<'a> Tabulation<'a> {
    pub fn new(design: Design, features: &'a Features, layers: &[Layer<'a>]) -> Self {
        let (lift, stack, readout) = parts(layers);
        let mut order: Vec<usize> = (0..features.positions()).collect();
        order.sort_unstable_by_key(|position| position.reverse_bits());
        Self {
            design,
            features,
            lift: Linear::new(&lift, 1),
            stack: Stack::new(design, stack),
            readout,
            order,
        }
    }

    fn cells(&self, entities: Range<usize>, position: usize, zeros: &'a [f32]) -> Cells<'a> {
        let views = self.features.views();
        let cell = |entity| &self.features.of(entity)[position * views..][..views];
        let mut others: Vec<_> = entities.clone().map(cell).zip(0..).collect();
        others.retain(|&(cell, _)| cell != zeros);
        let bits = |cell: &'a [f32]| bytemuck::cast_slice::<f32, u32>(cell);
        others.sort_unstable_by_key(|&(cell, _)| bits(cell));
        let (mut distinct, mut shown) = (vec![zeros], vec![0; entities.len()]);
        for alike in others.chunk_by(|a, b| a.0 == b.0) {
            alike.iter().for_each(|&(_, at)| shown[at] = distinct.len());
            distinct.push(alike[0].0);
        }
        Cells { distinct, shown }
    }

    /// The position's term for each distinct cell of the rows × each of the columns.
    fn table(&self, position: usize, [rows, columns]: [&Cells; 2], threads: usize) -> Vec<f32> {
        let hidden = self.design.hidden;
        let readout = Layer {
            weights: &self.readout.weights[position * hidden..][..hidden],
            bias: &[0.0],
        };
        let readout = Linear::new(&readout, 1);
        let (views, across) = (self.features.views(), columns.distinct.len());
        let mut table = vec![0.0; rows.distinct.len() * across];
        share(
            threads,
            table.chunks_mut(CHUNK).enumerate(),
            |(nth, terms)| {
                let most = POSITIONS.min(terms.len());
                let mut input = Tile::of_positions(most, 2 * views);
                let (mut trace, mut output) =
                    (Trace::new(self.design, most), Tile::of_positions(most, 1));
                let (mut row, mut column) = (nth * CHUNK / across, nth * CHUNK % across);
                for terms in terms.chunks_mut(POSITIONS) {
                    input.hold(terms.len());
                    trace.hold(terms.len());
                    output.hold(terms.len());
                    for at in 0..terms.len() {
                        let channels = rows.distinct[row].iter().chain(columns.distinct[column]);
                        input.set(at, channels.copied());
                        (row, column) = if column + 1 < across {
                            (row, column + 1)
                        } else {
                            (row + 1, 0)
                        };
                    }
                    self.lift.apply(&[&input], &mut trace.lifted);
                    readout.apply(
                        &[self.stack.forward(&mut trace, Dropout::NONE)],
                        &mut output,
                    );
                    for (at, term) in terms.iter_mut().enumerate() {
                        *term = output.row(at / 2)[0][at % 2];
                    }
                }
            },
        );
        table
    }
}

impl Scorer for Tabulation<'_> {
    fn steps(&self) -> usize {
        self.order.len()
    }

    fn add(&self, step: usize, logits: &mut Array2<f64>, threads: usize) {
        if step == 0 {
            *logits += f64::from(self.readout.bias[0]);
        }
        let (position, first_column) = (self.order[step], self.features.rows);
        let zeros = vec![0.0; self.features.views()];
        let rows = self.cells(0..first_column, position, &zeros);
        let columns = self.cells(
            first_column..first_column + logits.ncols(),
            position,
            &zeros,
        );
        let table = self.table(position, [&rows, &columns], threads);
        let terms = |row_cell: usize| &table[row_cell * columns.distinct.len()..];
        let own_column = position
            .checked_sub(first_column)
            .filter(|&at| at < logits.ncols());
        for (row, mut logits) in logits.rows_mut().into_iter().enumerate() {
            let (logits, own) = (
                logits.as_slice_mut().expect("rows are contiguous"),
                terms(rows.shown[row]),
            );
            if row == position {
                logits
                    .iter_mut()
                    .for_each(|logit| *logit += f64::from(own[0]));
                continue;
            }
            let blind =
                own_column.map(|at| (at, logits[at] + f64::from(terms(0)[columns.shown[at]])));
            for (logit, &cell) in logits.iter_mut().zip(&columns.shown) {
                *logit += f64::from(own[cell]);
            }
            if let Some((at, logit)) = blind {
                logits[at] = logit;
            }
        }
    }
}
