//! MATLAB's level 5 `.mat` files (`save -v6` and `-v7`), with dense or sparse matrices.

use super::array::{Element, arrange, checked_shape};
use super::bytes::read_all;
use crate::error::{InputError, Result, malformed, needs};
use crate::limits::FILE_BYTES;
use crate::words::{listed, quoted};
use flate2::read::ZlibDecoder;
use ndarray::Array2;
use std::io::Read;

const COMPRESSED: u32 = 15;
const SPARSE: u32 = 5;
const LAST_NUMERIC: u32 = 15;
const COMPLEX: u32 = 0x800;
const LOGICAL: u32 = 0x200;

fn damaged() -> InputError {
    malformed("the .mat file is cut short or damaged")
}

/// A run of tagged elements.
#[derive(Clone, Copy)]
struct Stream<'a> {
    bytes: &'a [u8],
    big_endian: bool,
}

/// What opens a variable.
struct Heading {
    flags: u32,
    dimensions: Vec<usize>,
    name: String,
}

impl<'a> Stream<'a> {
    fn word(&mut self) -> Result<u32> {
        let (word, rest) = self.bytes.split_first_chunk().ok_or_else(damaged)?;
        self.bytes = rest;
        Ok(match self.big_endian {
            true => u32::from_be_bytes(*word),
            false => u32::from_le_bytes(*word),
        })
    }

    /// The next element's type and contents. Up to four bytes share a word with their tag.
    fn element(&mut self) -> Result<(u32, Self)> {
        let tag = self.word()?;
        let size = match tag >> 16 {
            0 => self.word()? as usize,
            small => small as usize,
        };
        let padded = match tag {
            COMPRESSED => size,
            0..=0xffff => size.next_multiple_of(8),
            _ => 4,
        };
        let bytes = self.bytes.get(..size).ok_or_else(damaged)?;
        self.bytes = self.bytes.get(padded..).unwrap_or_default();
        Ok((tag & 0xffff, Self { bytes, ..*self }))
    }

    fn numbers(&mut self) -> Result<Vec<f64>> {
        let (tag, Self { bytes, big_endian }) = self.element()?;
        let (kind, size) = match tag {
            1..=6 => (b"ui"[tag as usize % 2], 1 << ((tag - 1) / 2)),
            7 => (b'f', 4),
            9 => (b'f', 8),
            12 => (b'i', 8),
            13 => (b'u', 8),
            _ => return Err(damaged()),
        };
        let element = Element {
            kind,
            size,
            big_endian,
        };
        element.decode(bytes)
    }

    fn indices(&mut self) -> Result<Vec<usize>> {
        Ok(self.numbers()?.into_iter().map(|n| n as usize).collect())
    }

    /// `None` unless the variable holds numbers.
    fn heading(&mut self) -> Result<Option<Heading>> {
        let flags = self.element()?.1.word()?;
        if !(SPARSE..=LAST_NUMERIC).contains(&(flags & 0xff)) {
            return Ok(None);
        }
        Ok(Some(Heading {
            flags,
            dimensions: self.indices()?,
            name: String::from_utf8_lossy(self.element()?.1.bytes).into_owned(),
        }))
    }

    fn matrix(mut self) -> Result<Array2<f64>> {
        let heading = self.heading()?.ok_or_else(damaged)?;
        let shape = checked_shape(&heading.dimensions)?;
        if heading.flags & COMPLEX != 0 {
            return Err(malformed("the matrix holds complex numbers"));
        }
        if heading.flags & 0xff != SPARSE {
            return arrange(shape, true, self.numbers()?);
        }
        let (rows, starts) = (self.indices()?, self.indices()?);
        // MATLAB tags the bytes of a logical matrix as doubles.
        let values = match heading.flags & LOGICAL {
            0 => self.numbers()?,
            _ => (self.element()?.1.bytes.iter().take(rows.len()))
                .map(|_| 1.0)
                .collect(),
        };
        if starts.len() != shape.1 + 1 || !starts.is_sorted() {
            return Err(damaged());
        }
        let mut matrix = Array2::zeros(shape);
        for (column, span) in starts.windows(2).enumerate() {
            for nth in span[0]..span[1] {
                let cell = rows.get(nth).and_then(|&row| matrix.get_mut((row, column)));
                *cell.ok_or_else(damaged)? = *values.get(nth).ok_or_else(damaged)?;
            }
        }
        Ok(matrix)
    }

    /// Looks at the first `most` bytes of a top-level element, unpacked.
    fn unpacked<T>(self, tag: u32, most: u64, look: fn(Stream) -> Result<T>) -> Result<T> {
        if tag != COMPRESSED {
            return look(self);
        }
        let bytes = read_all(ZlibDecoder::new(self.bytes).take(most), 0, &FILE_BYTES)?;
        look(Stream {
            bytes: bytes.get(8..).ok_or_else(damaged)?,
            big_endian: self.big_endian,
        })
    }
}

/// The matrix, and what to call it.
pub fn read(bytes: &[u8], wanted: Option<&str>) -> Result<(Array2<f64>, String)> {
    if bytes.starts_with(b"MATLAB 7.3") {
        let cause = "this is a version 7.3 .mat file (HDF5); save it with `save -v7`";
        return Err(malformed(cause));
    }
    let (header, bytes) = bytes.split_at_checked(128).ok_or_else(damaged)?;
    let big_endian = header.ends_with(b"MI");
    let (mut file, mut variables) = (Stream { bytes, big_endian }, Vec::new());
    while !file.bytes.is_empty() {
        let (tag, contents) = file.element()?;
        let heading = contents.unpacked(tag, 1024, |mut stream| stream.heading())?;
        variables.extend(heading.map(|heading| (heading, tag, contents)));
    }
    variables.retain(|(heading, ..)| !heading.name.is_empty());
    let fits = |heading: &Heading| match wanted {
        Some(name) => heading.name == name,
        None => variables.len() == 1 || heading.dimensions.iter().all(|&length| length > 1),
    };
    let mut fitting = variables.iter().filter(|(heading, ..)| fits(heading));
    let (Some((heading, tag, contents)), None) = (fitting.next(), fitting.next()) else {
        if variables.is_empty() {
            return Err(malformed("the file holds no matrix of numbers"));
        }
        let names = listed(variables.iter().map(|(heading, ..)| &heading.name), 20);
        let cause = format!("set `variable` to one of the file's matrices: {names}");
        let size = |heading: &Heading| {
            heading
                .dimensions
                .iter()
                .map(|&n| n as f64)
                .product::<f64>() as u64
        };
        let largest = variables
            .iter()
            .map(|(heading, ..)| heading)
            .max_by_key(|heading| size(heading));
        return Err(needs("variable", cause).likely(largest.map_or("", |heading| &heading.name)));
    };
    checked_shape(&heading.dimensions)?;
    let matrix = contents.unpacked(*tag, u64::MAX, |stream| stream.matrix())?;
    Ok((matrix, format!("MATLAB variable {}", quoted(&heading.name))))
}
