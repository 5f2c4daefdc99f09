//! NumPy's `.npy` files.

use super::array::{Element, arrange, checked_shape};
use crate::error::{Result, malformed};
use ndarray::Array2;
use ndarray_npy::npy::header::Header;

pub fn read(mut bytes: &[u8]) -> Result<Array2<f64>> {
    let damaged = || malformed("the .npy header is damaged, or is not that of a plain array");
    // The header's parser trusts its stated length, and takes exponential time over nested brackets.
    let text = match *bytes {
        [_, _, _, _, _, _, 1, _, low, high, ref rest @ ..]
        | [_, _, _, _, _, _, 2 | 3, _, low, high, 0, 0, ref rest @ ..] => {
            rest.get(..u16::from_le_bytes([low, high]).into())
        }
        _ => None,
    };
    let is_flat = |text: &[u8]| text.iter().filter(|byte| b"([{".contains(byte)).count() <= 2;
    if !text.is_some_and(is_flat) {
        return Err(damaged());
    }
    let header = Header::from_reader(&mut bytes).map_err(|_| damaged())?;
    let descriptor = header.type_descriptor.as_string().ok_or_else(damaged)?;
    let element = match *descriptor.as_bytes() {
        [_, b'O', ..] => {
            return Err(malformed(
                "this is a pickled array of Python objects, which could run any code when read; \
                 save plain numbers, with numpy.save(…, allow_pickle=False), or text",
            ));
        }
        [order, kind, ref size @ ..] => Element {
            kind,
            size: match *size {
                [digit @ b'1'..=b'8'] => (digit - b'0').into(),
                _ => 0,
            },
            big_endian: order == b'>',
        },
        _ => return Err(damaged()),
    };
    let shape = checked_shape(&header.shape)?;
    arrange(shape, header.layout.is_fortran(), element.decode(bytes)?)
}
