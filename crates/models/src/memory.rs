//! The terms from which models estimate a fold's memory.

use linkfold_study::{Axis, Background};

/// The bytes of this many similarities of each side, and this many rows × columns matrices.
pub(crate) fn footprint(
    background: &Background,
    links: usize,
    squares: u64,
    rectangles: u64,
) -> u64 {
    let [rows, columns] = [Axis::Rows, Axis::Columns].map(|axis| background.count(axis) as u64);
    let cells = squares * (rows * rows + columns * columns) + rectangles * rows * columns;
    8 * cells + 48 * links as u64
}

/// The bytes of `width` numbers for every entity of both sides.
pub(crate) fn factor_footprint(background: &Background, width: u64) -> u64 {
    8 * width * (background.count(Axis::Rows) + background.count(Axis::Columns)) as u64
}
