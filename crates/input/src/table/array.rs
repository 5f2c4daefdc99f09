//! Binary numbers, as NumPy and MATLAB store them.

use crate::error::{Result, malformed};
use crate::limits::{LINES, PAIRS};
use ndarray::{Array2, ShapeBuilder};

#[derive(Clone, Copy)]
pub struct Element {
    /// NumPy's letter: `f`, `i`, `u` or `b`.
    pub kind: u8,
    pub size: usize,
    pub big_endian: bool,
}

impl Element {
    pub fn decode(self, bytes: &[u8]) -> Result<Vec<f64>> {
        macro_rules! all {
            ($number:ty) => {{
                let read = match self.big_endian {
                    true => <$number>::from_be_bytes,
                    false => <$number>::from_le_bytes,
                };
                let (numbers, _) = bytes.as_chunks();
                PAIRS.check(numbers.len())?;
                Ok(numbers.iter().map(|&number| read(number) as f64).collect())
            }};
        }
        match (self.kind, self.size) {
            (b'f', 8) => all!(f64),
            (b'f', 4) => all!(f32),
            (b'i', 8) => all!(i64),
            (b'i', 4) => all!(i32),
            (b'i', 2) => all!(i16),
            (b'i', 1) => all!(i8),
            (b'u', 8) => all!(u64),
            (b'u', 4) => all!(u32),
            (b'u', 2) => all!(u16),
            (b'u' | b'b', 1) => all!(u8),
            _ => Err(malformed(
                "the array holds neither integers nor 32- or 64-bit floats; save it as text",
            )),
        }
    }
}

/// Rows and columns, within the limits. A vector is one column.
pub fn checked_shape(dimensions: &[usize]) -> Result<(usize, usize)> {
    let (rows, columns) = match *dimensions {
        [rows] => (rows, 1),
        [rows, columns] => (rows, columns),
        _ => {
            let count = dimensions.len();
            return Err(malformed(format!(
                "the array has {count} dimensions, not 2"
            )));
        }
    };
    if rows == 0 || columns == 0 {
        return Err(malformed("the array is empty"));
    }
    LINES.check(rows.max(columns))?;
    PAIRS.check(rows.saturating_mul(columns))?;
    Ok((rows, columns))
}

pub fn arrange(shape: (usize, usize), by_column: bool, values: Vec<f64>) -> Result<Array2<f64>> {
    Array2::from_shape_vec(shape.set_f(by_column), values)
        .map_err(|_| malformed("the file is cut short or damaged: the array lacks its stated size"))
}
