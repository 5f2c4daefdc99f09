//! Kernels that give the same bits on every CPU and thread count.

pub mod linalg;
