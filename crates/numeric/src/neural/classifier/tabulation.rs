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
        let (rows, columns) = (&rows.distinct, &columns.distinct);
        let mut table = vec![0.0; rows.len() * columns.len()];
        let chunks = table.chunks_mut(CHUNK).zip((0..).step_by(CHUNK));
        share(threads, chunks, |(terms, first)| {
            let with_row = |row| columns.iter().map(move |&column| [row, column]);
            let inputs = rows[first / columns.len()..]
                .iter()
                .copied()
                .flat_map(with_row);
            self.evaluate(inputs.skip(first % columns.len()), &readout, terms);
        });
        table
    }

    /// Fills `terms` with the network's result for a row's cell and a column's cell at a time.
    fn evaluate<'c>(
        &self,
        mut cells: impl Iterator<Item = [&'c [f32]; 2]>,
        readout: &Linear,
        terms: &mut [f32],
    ) {
        let most = POSITIONS.min(terms.len());
        let mut input = Tile::of_positions(most, 2 * self.features.views());
        let mut trace = Trace::new(self.design, most);
        let mut output = Tile::of_positions(most, 1);
        for terms in terms.chunks_mut(POSITIONS) {
            input.hold(terms.len());
            trace.hold(terms.len());
            output.hold(terms.len());
            for (at, [row, column]) in cells.by_ref().take(terms.len()).enumerate() {
                input.set(at, row.iter().chain(column).copied());
            }
            self.lift.apply(&[&input], &mut trace.lifted);
            let state = self.stack.forward(&mut trace, Dropout::NONE);
            readout.apply(&[state], &mut output);
            for (at, term) in terms.iter_mut().enumerate() {
                *term = output.row(at / 2)[0][at % 2];
            }
        }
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
        let position = self.order[step];
        let (first_column, width) = logits.dim();
        let zeros = vec![0.0; self.features.views()];
        let rows = self.cells(0..first_column, position, &zeros);
        let columns = self.cells(first_column..first_column + width, position, &zeros);
        let table = self.table(position, [&rows, &columns], threads);
        let terms = |row_cell: usize| &table[row_cell * columns.distinct.len()..];
        // The pairs of the entity that this position stands for see zeros on their other side.
        let own_column = position.checked_sub(first_column).filter(|&at| at < width);
        let all_zeros = vec![0; width];
        let logits = logits.as_slice_mut().expect("the layout is standard");
        for (row, logits) in logits.chunks_exact_mut(width).enumerate() {
            let shown = if row == position {
                &all_zeros
            } else {
                &columns.shown
            };
            let own = own_column.map(|at| (at, logits[at] + f64::from(terms(0)[shown[at]])));
            let terms = terms(rows.shown[row]);
            for (logit, &cell) in logits.iter_mut().zip(shown) {
                *logit += f64::from(terms[cell]);
            }
            if let Some((at, logit)) = own {
                logits[at] = logit;
            }
        }
    }
}
