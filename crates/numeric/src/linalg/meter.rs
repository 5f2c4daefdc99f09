//! Counts work, so that a long computation asks now and then whether it may go on, and on how many
//! threads.

use super::transpose_into;
use crate::share;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};
use std::cell::Cell;

/// Operations between two questions: well under a second, even where memory sets the pace.
const INTERVAL: usize = 1 << 28;
/// Products are cut into pieces of about this many operations.
const PIECE: usize = 1 << 32;
/// Fewer operations than this do not repay waking another thread.
const SHARED: usize = 1 << 23;
/// The largest block on the diagonal of a symmetric product that is computed in full.
const DIAGONAL_BLOCK: usize = 48;
/// The rows of a product in place that are held twice at any time.
const BAND: usize = 384;

/// The computation was told to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stopped;

pub struct Meter<'a> {
    may_go_on: Box<dyn Fn() -> bool + 'a>,
    threads: Box<dyn Fn() -> usize + 'a>,
    spent: Cell<usize>,
}

impl<'a> Meter<'a> {
    pub fn new(may_go_on: impl Fn() -> bool + 'a, threads: impl Fn() -> usize + 'a) -> Self {
        Self {
            may_go_on: Box::new(may_go_on),
            threads: Box::new(threads),
            spent: Cell::new(0),
        }
    }

    /// Accounts for about this many floating-point operations.
    pub fn spend(&self, operations: usize) -> Result<(), Stopped> {
        self.spent.update(|spent| spent + operations);
        if self.spent.get() < INTERVAL {
            return Ok(());
        }
        self.spent.set(0);
        (self.may_go_on)().then_some(()).ok_or(Stopped)
    }

    /// Calls `work` on each of some independent chunks, of about `operations` each.
    pub fn each<Chunk: Send>(
        &self,
        mut chunks: impl ExactSizeIterator<Item = Chunk>,
        operations: usize,
        work: impl Fn(Chunk) + Sync,
    ) -> Result<(), Stopped> {
        while chunks.len() > 0 {
            let threads = self.threads_for(chunks.len() * operations);
            let batch = (threads * (INTERVAL / operations.max(1)).max(1)).min(chunks.len());
            share(threads, chunks.by_ref().take(batch), &work);
            self.spend(batch * operations)?;
        }
        Ok(())
    }

    fn threads_for(&self, operations: usize) -> usize {
        match operations / SHARED {
            0 => 1,
            shares => (self.threads)().clamp(1, shares + 1),
        }
    }

    /// A B
    pub fn product(&self, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Result<Array2<f64>, Stopped> {
        let mut c = Array2::zeros((a.nrows(), b.ncols()));
        self.product_into(c.view_mut(), a, b)?;
        Ok(c)
    }

    /// C = A B
    pub fn product_into(
        &self,
        c: ArrayViewMut2<f64>,
        a: ArrayView2<f64>,
        b: ArrayView2<f64>,
    ) -> Result<(), Stopped> {
        self.in_pieces(crate::product_into, c, a, b)
    }

    /// C += A B
    pub fn add_product(
        &self,
        c: ArrayViewMut2<f64>,
        a: ArrayView2<f64>,
        b: ArrayView2<f64>,
    ) -> Result<(), Stopped> {
        self.in_pieces(crate::add_product, c, a, b)
    }

    /// A B, where that is known to be symmetric, in half the time.
    pub fn symmetric_product(
        &self,
        a: ArrayView2<f64>,
        b: ArrayView2<f64>,
    ) -> Result<Array2<f64>, Stopped> {
        let mut c = Array2::zeros((a.nrows(), b.ncols()));
        self.symmetric(crate::product_into, c.view_mut(), a, b)?;
        Ok(c)
    }

    /// A ← A B, with the bits of [`Meter::symmetric_product`] and no second copy of A. A band of the
    /// lower triangle needs only the same band of A, and is mirrored into bands that are done.
    pub fn multiply_symmetric(
        &self,
        a: &mut Array2<f64>,
        b: ArrayView2<f64>,
    ) -> Result<(), Stopped> {
        for start in (0..a.nrows()).step_by(BAND) {
            let end = a.nrows().min(start + BAND);
            let band = a.slice(s![start..end, ..]).to_owned();
            let [_, above, mut below, diagonal] = quarters(a.slice_mut(s![..end, ..end]), start);
            self.symmetric(
                crate::product_into,
                diagonal,
                band.view(),
                b.slice(s![.., start..end]),
            )?;
            if start > 0 {
                self.product_into(below.view_mut(), band.view(), b.slice(s![.., ..start]))?;
                transpose_into(above, below.view());
            }
        }
        Ok(())
    }

    /// Applies `kernel` to the lower triangle of `c`, and mirrors that.
    pub(super) fn symmetric(
        &self,
        kernel: Kernel,
        mut c: ArrayViewMut2<f64>,
        a: ArrayView2<f64>,
        b: ArrayView2<f64>,
    ) -> Result<(), Stopped> {
        let size = c.nrows();
        if size <= DIAGONAL_BLOCK {
            self.in_pieces(kernel, c.view_mut(), a, b)?;
            for i in 1..size {
                for j in 0..i {
                    c[(j, i)] = c[(i, j)];
                }
            }
            return Ok(());
        }
        let half = (size / 2).next_multiple_of(8);
        let (a_top, a_bottom) = a.split_at(Axis(0), half);
        let (b_left, b_right) = b.split_at(Axis(1), half);
        let [first, above, mut below, second] = quarters(c, half);
        self.in_pieces(kernel, below.view_mut(), a_bottom, b_left)?;
        transpose_into(above, below.view());
        self.symmetric(kernel, first, a_top, b_left)?;
        self.symmetric(kernel, second, a_bottom, b_right)
    }

    pub(super) fn in_pieces(
        &self,
        kernel: Kernel,
        mut c: ArrayViewMut2<f64>,
        a: ArrayView2<f64>,
        b: ArrayView2<f64>,
    ) -> Result<(), Stopped> {
        let per_row = 2 * b.len().max(1);
        let pieces = self.threads_for(a.nrows() * per_row);
        let rows = a.nrows().div_ceil(pieces).min(PIECE / per_row).max(1);
        let bands = (c.axis_chunks_iter_mut(Axis(0), rows)).zip(a.axis_chunks_iter(Axis(0), rows));
        self.each(bands, rows * per_row, |(c, a)| kernel(c, a, b))
    }
}

type Kernel = fn(ArrayViewMut2<f64>, ArrayView2<f64>, ArrayView2<f64>);

/// The four blocks of a square matrix that is cut at `half`, in reading order.
pub(super) fn quarters(matrix: ArrayViewMut2<f64>, half: usize) -> [ArrayViewMut2<f64>; 4] {
    let (top, bottom) = matrix.split_at(Axis(0), half);
    let (first, above) = top.split_at(Axis(1), half);
    let (below, second) = bottom.split_at(Axis(1), half);
    [first, above, below, second]
}
