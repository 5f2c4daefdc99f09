//! A sparse matrix, and its product with a dense one.

use super::{Meter, Stopped};
use crate::vectorized;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis};

/// Columns of the dense matrix whose sums are kept in registers together.
const PANEL: usize = 32;

/// Compressed rows.
pub struct Sparse {
    columns: usize,
    /// Row `i` has `entries[starts[i]..starts[i + 1]]`.
    starts: Vec<usize>,
    entries: Vec<(usize, f64)>,
}

impl Sparse {
    /// From cells and their values. Values of the same cell add up, in the order given.
    pub fn new(
        (rows, columns): (usize, usize),
        cells: impl Iterator<Item = ((usize, usize), f64)> + Clone,
    ) -> Self {
        let mut starts = vec![0; rows + 2];
        cells.clone().for_each(|((row, _), _)| starts[row + 2] += 1);
        for row in 2..starts.len() {
            starts[row] += starts[row - 1];
        }
        let mut entries = vec![(0, 0.0); starts[rows + 1]];
        for ((row, column), value) in cells {
            entries[starts[row + 1]] = (column, value);
            starts[row + 1] += 1;
        }
        starts.pop();
        Self {
            columns,
            starts,
            entries,
        }
    }

    /// S B
    pub fn times(&self, b: ArrayView2<f64>, meter: &Meter) -> Result<Array2<f64>, Stopped> {
        let mut c = Array2::zeros((self.starts.len() - 1, b.ncols()));
        self.add_product(c.view_mut(), b, meter)?;
        Ok(c)
    }

    /// C += S B. Either view may be transposed.
    pub fn add_product(
        &self,
        mut c: ArrayViewMut2<f64>,
        b: ArrayView2<f64>,
        meter: &Meter,
    ) -> Result<(), Stopped> {
        assert_eq!(b.nrows(), self.columns);
        assert_eq!(c.dim(), (self.starts.len() - 1, b.ncols()));
        let parts =
            (c.axis_chunks_iter_mut(Axis(1), PANEL)).zip(b.axis_chunks_iter(Axis(1), PANEL));
        let operations = 2 * PANEL * (self.entries.len() + self.columns + self.starts.len());
        meter.each(parts, operations, |(c, b)| {
            let mut panel = vec![[0.0; PANEL]; self.columns];
            vectorized(
                #[inline(always)]
                || self.add_panel(c, b, &mut panel),
            );
        })
    }

    #[inline(always)]
    fn add_panel(&self, mut c: ArrayViewMut2<f64>, b: ArrayView2<f64>, panel: &mut [[f64; PANEL]]) {
        for (packed, row) in panel.iter_mut().zip(b.outer_iter()) {
            match row.to_slice().and_then(<[f64]>::first_chunk) {
                Some(whole) => *packed = *whole,
                None => (0..row.len()).for_each(|j| packed[j] = row[j]),
            }
        }
        for (bounds, mut row) in self.starts.windows(2).zip(c.outer_iter_mut()) {
            let mut sums = [0.0; PANEL];
            for &(column, value) in &self.entries[bounds[0]..bounds[1]] {
                let packed = &panel[column];
                for j in 0..PANEL {
                    sums[j] = value.mul_add(packed[j], sums[j]);
                }
            }
            // A copy, so that the ragged loops below do not keep the sums out of registers.
            let sums = std::hint::black_box(sums);
            match row.as_slice_mut() {
                Some(cells) => (cells.iter_mut().zip(&sums)).for_each(|(cell, sum)| *cell += sum),
                None => (0..row.len()).for_each(|j| row[j] += sums[j]),
            }
        }
    }
}
