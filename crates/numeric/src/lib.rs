//! Kernels that give the same bits on every CPU and thread count.
//!
//! Two rules keep that promise. Lanes of a vector hold independent outputs, or fixed shares of a
//! sum, so the width of the vector never shows. Work is cut into chunks that do not depend on the
//! number of threads, and their results are joined in order.

mod denormals;
pub mod linalg;
pub mod neural;
mod product;
mod real;
mod simd;
mod slices;
#[cfg(test)]
mod testing;
mod threads;

pub use denormals::flushing_denormals;
use product::subtract_product;
pub use product::{add_product, product, product_into};
pub use real::{Real, exp, sigmoid};
pub use simd::vectorized;
pub use slices::{add_scaled, dot, exp_each, sigmoid_each, sum};
pub use threads::share;
