//! A block of B is packed to stay in the second-level cache. Six rows of A at a time sweep over
//! it from the first level, and each tile of C stays in registers along the inner index.
#![allow(unsafe_code)]

use super::{Picks, Update, strided::Strided};
use crate::Real;
use crate::simd::{CacheLine, dispatch, many_registers};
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

thread_local! {
    /// Room for a block of B, and then for the rows of A that meet it.
    static PACKED: RefCell<Vec<CacheLine>> =
        RefCell::new(vec![CacheLine::ZERO; DEPTH * (BREADTH / 64 + 1)]);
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

pub(crate) fn multiply<T: Element>(
    mut c: ArrayViewMut2<T>,
    a: ArrayView2<T>,
    b: ArrayView2<T>,
    update: Update,
    picks: Picks,
) {
    let (mut a, mut b) = (a.view(), b.view());
    let count = |picks: Option<&[usize]>, all: usize| {
        let outside = picks.into_iter().flatten().any(|&row| row >= all);
        assert!(!outside, "a picked row does not exist");
        picks.map_or(all, <[usize]>::len)
    };
    let mut shape = (count(picks.a, a.nrows()), a.ncols(), b.ncols());
    let (inner, result) = (
        count(picks.b, b.nrows()),
        (count(picks.c, c.nrows()), c.ncols()),
    );
    assert_eq!(shape.1, inner, "the inner sizes of a product differ");
    assert_eq!(result, (shape.0, shape.2), "a product does not fit");
    if inner == 0 && update == Update::Replace {
        (0..shape.0).for_each(|row| c.row_mut(picks.c.map_or(row, |c| c[row])).fill(T::zero()));
    }
    if shape.0 == 0 || shape.1 == 0 || shape.2 == 0 {
        return;
    }
    // Vectors run along the rows of C, so let those be the contiguous direction: Cᵀ = Bᵀ Aᵀ.
    let by_columns = c.ncols() == 1 || c.nrows() > 1 && c.stride_of(Axis(0)) == 1;
    if by_columns && picks == Picks::default() {
        c.reverse_axes();
        shape = (shape.2, shape.1, shape.0);
        (a, b) = (b.reversed_axes(), a.reversed_axes());
    }
    PACKED.with_borrow_mut(|packed| {
        dispatch(Product {
            shape,
            c: Strided::new(c.as_mut_ptr(), c.strides()).picking(picks.c),
            a: Strided::new(a.as_ptr(), a.strides()).picking(picks.a),
            b: Strided::new(b.as_ptr(), b.strides()).picking(picks.b),
            update,
            packed: packed.as_mut_ptr().cast(),
        });
    });
}

/// Invariant: the matrices are as large as `shape` says, C overlaps nothing, and `packed` is the
/// room of [`PACKED`].
struct Product<'a, T> {
    shape: (usize, usize, usize),
    c: Strided<'a, T>,
    a: Strided<'a, T>,
    b: Strided<'a, T>,
    update: Update,
    packed: *mut T,
}

impl<T: Element> WithSimd for Product<'_, T> {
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
                        && self.b.picks.is_none()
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
struct Block<'a, T> {
    b: Strided<'a, T>,
    packed: *mut T,
    depth: usize,
    columns: usize,
    /// Whether whole panels are used too few times to repay packing.
    in_place: bool,
    /// Whether the chains start from zero rather than from C.
    fresh: bool,
}

impl<T: Element> Block<'_, T> {
    const fn lanes<S: Simd>() -> usize {
        size_of::<T::Vector<S>>() / size_of::<T>()
    }

    const fn tile_width<S: Simd>() -> usize {
        Self::lanes::<S>() * if many_registers::<S>() { 4 } else { 2 }
    }

    #[inline(always)]
    fn panel<S: Simd>(&self, left: usize) -> Strided<'static, T> {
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

    /// `ROWS` × `VECTORS` of C, whose rows are contiguous like those of B. B has no picks.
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
            let mut factors = [a.first; ROWS];
            for (row, factors) in factors.iter_mut().enumerate() {
                *factors = a.at(row, 0);
            }
            for step in 0..self.depth as isize {
                let others = b.first.offset(step * b.down).cast::<T::Vector<S>>();
                for (factors, sums) in factors.iter().zip(&mut sums) {
                    let factor = factors.offset(step * a.across).read().splat(simd);
                    for (at, sum) in sums.iter_mut().enumerate() {
                        let other = others.add(at).read_unaligned();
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
