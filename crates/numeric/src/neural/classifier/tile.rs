//! Small matrices whose every cell is a twin of two numbers, and their product.
//!
//! A row of 40 units fills two and a half vectors of 16 lanes, but a row of 40 twins fills five.
//! In a tile of activations, a twin is one unit at two neighbouring positions. In a tile of weights
//! it is one weight twice, and in a tile of gradients two shares of a sum. One kernel then serves
//! the forward product and both backward ones, with nothing packed or transposed between them.
#![allow(unsafe_code)]

use crate::simd::{CacheLine, dispatch, many_registers};
use pulp::{Simd, WithSimd};
use std::ops::{Deref, DerefMut, Range};

/// The most positions in a tile of activations.
pub const POSITIONS: usize = 80;
const TWINS_IN_LINE: usize = 8;

/// Rows of twins, each padded with zeros to whole cache lines. Derefs to all its numbers.
#[derive(Clone)]
pub struct Tile {
    lines: Vec<CacheLine>,
    rows: usize,
    width: usize,
}

impl Tile {
    pub fn zeros(rows: usize, width: usize) -> Self {
        let lines = vec![CacheLine::ZERO; rows * width.div_ceil(TWINS_IN_LINE)];
        Self { lines, rows, width }
    }

    /// Zeros for `width` units at each of `positions`.
    pub fn of_positions(positions: usize, width: usize) -> Self {
        Self::zeros(positions.div_ceil(2), width)
    }

    pub fn zeros_like(&self) -> Self {
        Self::zeros(self.rows, self.width)
    }

    /// Uses only enough rows for `positions`, which are no more than it was made for.
    pub fn hold(&mut self, positions: usize) {
        self.rows = positions.div_ceil(2);
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// The twins from one row to the next.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.width.next_multiple_of(TWINS_IN_LINE)
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[[f32; 2]] {
        &self.as_chunks().0[row * self.stride()..][..self.width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [[f32; 2]] {
        let (start, width) = (row * self.stride(), self.width);
        &mut self.as_chunks_mut().0[start..][..width]
    }

    /// The units at one position.
    #[inline(always)]
    pub fn at(&self, position: usize) -> impl Iterator<Item = f32> {
        (self.row(position / 2).iter()).map(move |twin| twin[position % 2])
    }

    #[inline(always)]
    pub fn at_mut(&mut self, position: usize) -> impl Iterator<Item = &mut f32> {
        (self.row_mut(position / 2).iter_mut()).map(move |twin| &mut twin[position % 2])
    }

    /// Sets the first units at one position.
    #[inline(always)]
    pub fn set(&mut self, position: usize, values: impl IntoIterator<Item = f32>) {
        for (unit, value) in self.at_mut(position).zip(values) {
            *unit = value;
        }
    }

    /// self = start + A · `b[rows]`. The start is a row of `b` if one is named, and else self.
    pub fn multiply(&mut self, a: &Tile, b: &Tile, rows: Range<usize>, start: Option<usize>) {
        assert!((a.rows, a.width, b.width) == (self.rows, rows.len(), self.width));
        let stride = 2 * self.stride();
        let c = self.as_mut_ptr();
        Product {
            shape: (a.rows, a.width, stride),
            a: (a.as_ptr().cast(), a.stride(), 1),
            b: b[rows.start * stride..rows.end * stride].as_ptr(),
            start: start.map_or((c, stride), |row| (b[row * stride..][..stride].as_ptr(), 0)),
            c,
        }
        .run();
    }

    /// `self[rows]` += Aᵀ B
    pub fn add_transposed_product(&mut self, rows: Range<usize>, a: &Tile, b: &Tile) {
        assert!((a.width, a.rows, b.width) == (rows.len(), b.rows, self.width));
        let stride = 2 * self.stride();
        let c = self[rows.start * stride..rows.end * stride].as_mut_ptr();
        Product {
            shape: (a.width, a.rows, stride),
            a: (a.as_ptr().cast(), 1, a.stride()),
            b: b.as_ptr(),
            start: (c, stride),
            c,
        }
        .run();
    }
}

impl Deref for Tile {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.lines)[..2 * self.rows * self.stride()]
    }
}

impl DerefMut for Tile {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        let length = 2 * self.rows * self.stride();
        &mut bytemuck::cast_slice_mut(&mut self.lines)[..length]
    }
}

/// C = start + A B, each number of a twin in its own chain of fused multiply-adds.
///
/// Invariant: the matrices are as large as `shape` says, and their rows start on cache lines.
#[derive(Clone, Copy)]
struct Product {
    /// The rows of C, the inner size, and the numbers in a row of B and of C.
    shape: (usize, usize, usize),
    /// The first twin, and the twins to the next row and to the next inner index.
    a: (*const f64, usize, usize),
    b: *const f32,
    /// The first number, and the numbers to the next row.
    start: (*const f32, usize),
    c: *mut f32,
}

impl WithSimd for Product {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        if S::F32_LANES == 1 {
            return self.with_simd(pulp::Scalar128b);
        }
        let vectors = self.shape.2 / S::F32_LANES;
        let mut left = 0;
        while left < vectors {
            left += match vectors - left {
                5.. if many_registers::<S>() => self.columns::<S, 5>(simd, left),
                4.. if many_registers::<S>() => self.columns::<S, 4>(simd, left),
                3.. if many_registers::<S>() => self.columns::<S, 3>(simd, left),
                2.. => self.columns::<S, 2>(simd, left),
                _ => self.columns::<S, 1>(simd, left),
            };
        }
    }
}

impl Product {
    #[inline(never)]
    fn run(self) {
        dispatch(self);
    }

    /// Computes `VECTORS` columns of vectors, and returns that number.
    #[inline(always)]
    fn columns<S: Simd, const VECTORS: usize>(self, simd: S, left: usize) -> usize {
        let mut top = 0;
        while top < self.shape.0 {
            top += match self.shape.0 - top {
                4 | 8 | 12 | 16 => self.block::<S, 4, VECTORS>(simd, top, left),
                5.. => self.block::<S, 5, VECTORS>(simd, top, left),
                _ => self.block::<S, 1, VECTORS>(simd, top, left),
            };
        }
        VECTORS
    }

    /// Computes `ROWS` × `VECTORS` in registers, and returns `ROWS`.
    #[inline(always)]
    fn block<S: Simd, const ROWS: usize, const VECTORS: usize>(
        self,
        simd: S,
        top: usize,
        left: usize,
    ) -> usize {
        let (_, depth, stride) = self.shape;
        let ((a, down, across), (start, start_down)) = (self.a, self.start);
        let mut sums = [[simd.splat_f32s(0.0); VECTORS]; ROWS];
        // SAFETY: `columns` and `with_simd` keep the block within the shape.
        unsafe {
            let vectors = |first: *const f32, skip| first.add(skip).cast::<S::f32s>().add(left);
            for (row, sums) in sums.iter_mut().enumerate() {
                for (at, sum) in sums.iter_mut().enumerate() {
                    *sum = *vectors(start, (top + row) * start_down).add(at);
                }
            }
            for step in 0..depth {
                for (row, sums) in sums.iter_mut().enumerate() {
                    let twin = simd.splat_f64s(*a.add((top + row) * down + step * across));
                    for (at, sum) in sums.iter_mut().enumerate() {
                        let other = *vectors(self.b, step * stride).add(at);
                        *sum = simd.mul_add_f32s(bytemuck::cast(twin), other, *sum);
                    }
                }
            }
            for (row, sums) in sums.iter().enumerate() {
                for (at, sum) in sums.iter().enumerate() {
                    *vectors(self.c, (top + row) * stride).add(at).cast_mut() = *sum;
                }
            }
        }
        ROWS
    }
}
