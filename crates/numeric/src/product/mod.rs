//! The matrix product. Each output is one chain of fused multiply-adds over the inner index in
//! rising order, so neither the tiling nor a split of the rows or columns changes a bit.

mod kernel;
mod strided;
#[cfg(test)]
mod tests;

use crate::Real;
pub(crate) use kernel::multiply;
use ndarray::{Array2, ArrayView2, ArrayViewMut2};

/// What a product does to the matrix that receives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Update {
    Replace,
    Add,
    Subtract,
}

/// The rows of each matrix that take part in a product, where not all do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Picks<'a> {
    pub a: Option<&'a [usize]>,
    pub b: Option<&'a [usize]>,
    pub c: Option<&'a [usize]>,
}

/// A B, for views of any strides. Panics if the shapes do not fit, as all these functions do.
pub fn product<T: Real>(a: ArrayView2<T>, b: ArrayView2<T>) -> Array2<T> {
    let mut c = Array2::zeros((a.nrows(), b.ncols()));
    product_into(c.view_mut(), a, b);
    c
}

/// C = A B
pub fn product_into<T: Real>(c: ArrayViewMut2<T>, a: ArrayView2<T>, b: ArrayView2<T>) {
    T::multiply(c, a, b, Update::Replace, Picks::default());
}

/// C += A B. Each chain starts from C, so the inner index may be cut into consecutive calls.
pub fn add_product<T: Real>(c: ArrayViewMut2<T>, a: ArrayView2<T>, b: ArrayView2<T>) {
    T::multiply(c, a, b, Update::Add, Picks::default());
}

/// C −= A B
pub(crate) fn subtract_product<T: Real>(c: ArrayViewMut2<T>, a: ArrayView2<T>, b: ArrayView2<T>) {
    T::multiply(c, a, b, Update::Subtract, Picks::default());
}
