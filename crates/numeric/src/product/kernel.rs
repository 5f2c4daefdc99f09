//! A block of B is packed to stay in the second-level cache. Six rows of A at a time sweep over
//! it from the first level, and each tile of C stays in registers along the inner index.
#![allow(unsafe_code)]

use super::Update;
use crate::Real;
use crate::simd::{dispatch, many_registers};
use ndarray::{ArrayView2, ArrayViewMut2, Axis};
use pulp::{Simd, WithSimd};
use std::cell::RefCell;

const TILE_ROWS: usize = 6;
/// The most steps of the inner index in one block of B.
const DEPTH: usize = 256;
/// The most bytes in one row of a block of B; a multiple of every tile's width.
const BREADTH: usize = 1024;
/// The most lanes in one row of a tile.
const TILE_LANES: usize = 64;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

thread_local! {
    /// Room for a block of B, and then for the rows of A that meet it.
    static PACKED: RefCell<Vec<CacheLine>> =
        RefCell::new(vec![CacheLine([0; 64]); DEPTH * (BREADTH / 64 + 1)]);
}

/// The vector operations that the kernel needs of a number type.
pub(crate) trait Element: Real {
    type Vector<S: Simd>: bytemuck::Pod;

    fn splat<S: Simd>(self, simd: S) -> Self::Vector<S>;

    fn fused<S: Simd>(simd: S, operands: [Self::Vector<S>; 3]) -> Self::Vector<S>;
}

macro_rules! element {
    ($t:ty, $vector:ident, $splat:ident, $mul_add:ident) => {
        impl Element for $t {
            type Vector<S: Simd> = S::$vector;

            #[inline(always)]
            fn splat<S: Simd>(self, simd: S) -> S::$vector {
                simd.$splat(self)
            }

            #[inline(always)]
            fn fused<S: Simd>(simd: S, [a, b, c]: [S::$vector; 3]) -> S::$vector {
                simd.$mul_add(a, b, c)
            }
        }
    };
}

element!(f32, f32s, splat_f32s, mul_add_f32s);
element!(f64, f64s, splat_f64s, mul_add_f64s);

/// A matrix as a pointer, and the steps to the next row and to the next column.
#[derive(Clone, Copy)]
struct Strided<T> {
    first: *mut T,
    down: isize,
    across: isize,
}

impl<T: Real> Strided<T> {
    fn new(first: *const T, strides: &[isize]) -> Self {
        Self {
            first: first.cast_mut(),
            down: strides[0],
            across: strides[1],
        }
    }

    #[inline(always)]
    fn at(self, row: usize, column: usize) -> *mut T {
        (self.first).wrapping_offset(row as isize * self.down + column as isize * self.across)
    }

    #[inline(always)]
    fn from(self, row: usize, column: usize) -> Self {
        let first = self.at(row, column);
        Self { first, ..self }
    }

    /// Copies `sign` times the first `rows` × `columns` of `source` here.
    #[inline(always)]
    unsafe fn copy(self, source: Self, rows: usize, columns: usize, sign: T) {
        for row in 0..rows {
            for column in 0..columns {
                // SAFETY: the caller says that both matrices are this large.
                unsafe { *self.at(row, column) = sign * *source.at(row, column) };
            }
        }
    }
}

pub(crate) fn multiply<T: Element>(
    mut c: ArrayViewMut2<T>,
    a: ArrayView2<T>,
    b: ArrayView2<T>,
    update: Update,
) {
    let (mut a, mut b) = (a.view(), b.view());
    assert_eq!(a.ncols(), b.nrows(), "the inner sizes of a product differ");
    assert_eq!(c.dim(), (a.nrows(), b.ncols()), "a product does not fit");
    if a.ncols() == 0 && update == Update::Replace {
        c.fill(T::zero());
    }
    if c.is_empty() || a.is_empty() {
        return;
    }
    // Vectors run along the rows of C, so let those be the contiguous direction: Cᵀ = Bᵀ Aᵀ.
    if c.ncols() == 1 || c.nrows() > 1 && c.stride_of(Axis(0)) == 1 {
        c.reverse_axes();
        (a, b) = (b.reversed_axes(), a.reversed_axes());
    }
    PACKED.with_borrow_mut(|packed| {
        dispatch(Product {
            shape: (a.nrows(), a.ncols(), b.ncols()),
            c: Strided::new(c.as_mut_ptr(), c.strides()),
            a: Strided::new(a.as_ptr(), a.strides()),
            b: Strided::new(b.as_ptr(), b.strides()),
            update,
            packed: packed.as_mut_ptr().cast(),
        });
    });
}

/// Invariant: the matrices are as large as `shape` says, C overlaps nothing, and `packed` is the
/// room of [`PACKED`].
struct Product<T> {
    shape: (usize, usize, usize),
    c: Strided<T>,
    a: Strided<T>,
    b: Strided<T>,
    update: Update,
    packed: *mut T,
}

impl<T: Element> WithSimd for Product<T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (rows, inner, columns) = self.shape;
        let width = Block::<T>::tile_width::<S>();
        let breadth = even_share(columns, BREADTH / size_of::<T>()).next_multiple_of(width);
        let depth = even_share(inner, DEPTH);
        for left in (0..columns).step_by(breadth) {
            for start in (0..inner).step_by(depth) {
                let block = Block {
                    b: self.b.from(start, left),
                    packed: self.packed,
                    depth: depth.min(inner - start),
                    columns: breadth.min(columns - left),
                    in_place: rows <= TILE_ROWS
                        && self.b.across == 1
                        && self.update != Update::Subtract,
                    fresh: start == 0 && self.update == Update::Replace,
                };
                // SAFETY: the block, and each run of rows, lies within the shape.
                unsafe {
                    block.pack::<S>(self.update);
                    let mut top = 0;
                    while top < rows {
                        let (a, c) = (self.a.from(top, start), self.c.from(top, left));
                        top += match rows - top {
                            TILE_ROWS.. => block.sweep::<S, TILE_ROWS>(simd, a, c),
                            3.. => block.sweep::<S, 3>(simd, a, c),
                            _ => block.sweep::<S, 1>(simd, a, c),
                        };
                    }
                }
            }
        }
    }
}

/// The size of the fewest equal parts of `total` that are no larger than `most`.
fn even_share(total: usize, most: usize) -> usize {
    total.div_ceil(total.div_ceil(most))
}

/// A part of B, packed as one panel for each column of tiles.
struct Block<T> {
    b: Strided<T>,
    packed: *mut T,
    depth: usize,
    columns: usize,
    /// Whether whole panels are used too few times to repay packing.
    in_place: bool,
    /// Whether the chains start from zero rather than from C.
    fresh: bool,
}

impl<T: Element> Block<T> {
    const fn lanes<S: Simd>() -> usize {
        size_of::<T::Vector<S>>() / size_of::<T>()
    }

    const fn tile_width<S: Simd>() -> usize {
        Self::lanes::<S>() * if many_registers::<S>() { 4 } else { 2 }
    }

    #[inline(always)]
    fn panel<S: Simd>(&self, left: usize) -> Strided<T> {
        let strides = [Self::tile_width::<S>() as isize, 1];
        Strided::new(self.packed.wrapping_add(left * self.depth), &strides)
    }

    #[inline(always)]
    unsafe fn pack<S: Simd>(&self, update: Update) {
        let width = const { Self::tile_width::<S>() };
        let sign = match update {
            Update::Subtract => -T::one(),
            Update::Replace | Update::Add => T::one(),
        };
        let whole = self.columns - self.columns % width;
        // SAFETY: the room holds DEPTH rows of BREADTH bytes, and panels round up within that.
        unsafe {
            if self.b.across != 1 {
                for left in (0..whole).step_by(width) {
                    (self.panel::<S>(left)).copy(self.b.from(0, left), self.depth, width, sign);
                }
            } else if !self.in_place {
                for step in 0..self.depth {
                    for left in (0..whole).step_by(width) {
                        let from = std::slice::from_raw_parts(self.b.at(step, left), width);
                        let to = self.panel::<S>(left).at(step, 0);
                        for (to, &from) in std::slice::from_raw_parts_mut(to, width)
                            .iter_mut()
                            .zip(from)
                        {
                            *to = sign * from;
                        }
                    }
                }
            }
            if whole < self.columns {
                let last = self.panel::<S>(whole);
                last.first.write_bytes(0, self.depth * width);
                last.copy(
                    self.b.from(0, whole),
                    self.depth,
                    self.columns - whole,
                    sign,
                );
            }
        }
    }

    /// Multiplies `ROWS` rows of A by the block, and returns that number.
    #[inline(always)]
    unsafe fn sweep<S: Simd, const ROWS: usize>(
        &self,
        simd: S,
        mut a: Strided<T>,
        c: Strided<T>,
    ) -> usize {
        let (lanes, width) = const { (Self::lanes::<S>(), Self::tile_width::<S>()) };
        // SAFETY: the caller vouches for A and C. A tile that would overhang C goes through `edge`.
        unsafe {
            if a.across != 1 && self.columns > 2 * width {
                let room = self.packed.byte_add(DEPTH * BREADTH);
                for step in 0..self.depth {
                    let column: [T; ROWS] = std::array::from_fn(|row| *a.at(row, step));
                    room.cast::<[T; ROWS]>().add(step).write(column);
                }
                a = Strided::new(room, &[1, ROWS as isize]);
            }
            let mut edge = std::mem::MaybeUninit::<[[T; TILE_LANES]; ROWS]>::uninit();
            let edge = Strided::new(edge.as_mut_ptr().cast::<T>(), &[TILE_LANES as isize, 1]);
            for left in (0..self.columns).step_by(width) {
                let columns = width.min(self.columns - left);
                let b = match self.in_place && columns == width {
                    true => self.b.from(0, left),
                    false => self.panel::<S>(left),
                };
                let c = c.from(0, left);
                let direct = c.across == 1 && columns.is_multiple_of(lanes);
                if !direct && !self.fresh {
                    edge.first.write_bytes(0, ROWS * TILE_LANES);
                    edge.copy(c, ROWS, columns, T::one());
                }
                let to = if direct { c } else { edge };
                match columns.div_ceil(lanes) {
                    1 => self.tile::<S, ROWS, 1>(simd, a, b, to),
                    3 if many_registers::<S>() => self.tile::<S, ROWS, 3>(simd, a, b, to),
                    4 if many_registers::<S>() => self.tile::<S, ROWS, 4>(simd, a, b, to),
                    _ => self.tile::<S, ROWS, 2>(simd, a, b, to),
                }
                if !direct {
                    c.copy(edge, ROWS, columns, T::one());
                }
            }
        }
        ROWS
    }

    /// `ROWS` × `VECTORS` of C, whose rows are contiguous like those of B.
    #[inline(always)]
    unsafe fn tile<S: Simd, const ROWS: usize, const VECTORS: usize>(
        &self,
        simd: S,
        a: Strided<T>,
        b: Strided<T>,
        c: Strided<T>,
    ) {
        let vectors = |matrix: Strided<T>, row| matrix.at(row, 0).cast::<T::Vector<S>>();
        let mut sums = [[T::zero().splat(simd); VECTORS]; ROWS];
        // SAFETY: the caller says that all three matrices are this large.
        unsafe {
            if !self.fresh {
                for (row, sums) in sums.iter_mut().enumerate() {
                    for (at, sum) in sums.iter_mut().enumerate() {
                        *sum = vectors(c, row).add(at).read_unaligned();
                    }
                }
            }
            for step in 0..self.depth {
                for (row, sums) in sums.iter_mut().enumerate() {
                    let factor = a.at(row, step).read().splat(simd);
                    for (at, sum) in sums.iter_mut().enumerate() {
                        let other = vectors(b, step).add(at).read_unaligned();
                        *sum = T::fused(simd, [factor, other, *sum]);
                    }
                }
            }
            for (row, sums) in sums.iter().enumerate() {
                for (at, sum) in sums.iter().enumerate() {
                    vectors(c, row).add(at).write_unaligned(*sum);
                }
            }
        }
    }
}
