//! A file of any format as rows of cells.

mod array;
mod bytes;
mod mat;
mod npy;
mod number;
mod sniff;
mod split;
mod workbook;

pub use bytes::{decode, load};
pub use number::{is_missing, is_spreadsheet_error, number, value, whole};
pub use sniff::commonest;
pub use split::Separator;
pub use workbook::DATE_MARK;

use crate::error::{Result, malformed};
use crate::limits::FILE_BYTES;
use crate::spec::Source;
use ndarray::Array2;
use split::Record;
use std::borrow::Cow;

pub type Cells<'a> = Vec<Cow<'a, str>>;

/// Empty beyond the end of the row.
#[inline]
pub fn cell<'a>(cells: &'a Cells, column: usize) -> &'a str {
    cells.get(column).map_or("", |cell| cell)
}

/// What the study takes the file for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expect {
    Pairs,
    /// One column is enough.
    Names,
}

/// The rows that hold anything; there is at least one. Cells are cut when they are asked for, so a
/// table takes little more memory than its file.
pub struct Table {
    body: Body,
    /// The format, in words.
    pub format: String,
}

enum Body {
    Text {
        text: String,
        separator: Separator,
        records: Vec<Record>,
        has_quotes: bool,
    },
    Numbers(Array2<f64>),
}

impl Table {
    pub fn read(source: &Source, expect: Expect) -> Result<Self> {
        let bytes = load(&source.path, &FILE_BYTES)?;
        let skip = source.skip.unwrap_or(0);
        let (body, format) = if workbook::is_one(&bytes) {
            let (text, name) = workbook::sheet(&bytes, source.sheet.as_ref(), expect)?;
            (Body::text(text, Separator::Byte(b'\t'), skip)?, name)
        } else if bytes.starts_with(b"\x93NUMPY") {
            (Body::numbers(npy::read(&bytes)?), "NumPy array".to_owned())
        } else if bytes.starts_with(b"MATLAB ") && bytes.contains(&0) {
            let (array, name) = mat::read(&bytes, source.variable.as_deref())?;
            (Body::numbers(array), name)
        } else {
            refuse_other_formats(&bytes)?;
            let text = decode(bytes, source.encoding)?;
            let announced = announced_separator(&text);
            let skip = skip.max(usize::from(announced.is_some()));
            let separator = match source.separator.or(announced) {
                Some(stated) => stated,
                None => sniff::separator(&text, skip, expect)?,
            };
            let format = separator.describe().to_owned();
            (Body::text(text, separator, skip)?, format)
        };
        let table = Self { body, format };
        match table.len() {
            0 => Err(malformed("the file is empty")),
            _ => Ok(table),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        match &self.body {
            Body::Text { records, .. } => records.len(),
            Body::Numbers(array) => array.nrows(),
        }
    }

    /// The line of the file on which a row starts, from 1.
    pub fn line(&self, row: usize) -> usize {
        match &self.body {
            Body::Text { records, .. } => records[row].line as usize,
            Body::Numbers(_) => row + 1,
        }
    }

    /// `None` for an array of numbers.
    pub fn separator(&self) -> Option<Separator> {
        match self.body {
            Body::Text { separator, .. } => Some(separator),
            Body::Numbers(_) => None,
        }
    }

    /// Rows from `start` on that stand for all of them: the first ones and the last ones.
    pub fn sample(&self, start: usize) -> impl Iterator<Item = Cells<'_>> {
        let wide = self.cells(self.len() - 1).len() > 100;
        let each = if wide { 8 } else { 60 };
        let middle = (start + each).min(self.len());
        let last = self.len().saturating_sub(each).max(middle);
        ((start..middle).chain(last..self.len())).map(|row| self.cells(row))
    }

    pub fn cells(&self, row: usize) -> Cells<'_> {
        let mut cells = Vec::new();
        self.fill(row, &mut cells);
        cells
    }

    #[inline(always)]
    pub fn fill<'a>(&'a self, row: usize, cells: &mut Cells<'a>) {
        match &self.body {
            Body::Text {
                text,
                separator: Separator::Byte(byte),
                records,
                has_quotes: false,
            } => split::plain_cells(text, records[row], *byte, cells),
            _ => self.fill_any(row, cells),
        }
    }

    fn fill_any<'a>(&'a self, row: usize, cells: &mut Cells<'a>) {
        match self.body.row(row) {
            Row::Text(record, separator) => separator.cells(record, cells),
            Row::Numbers(values) => {
                cells.clear();
                cells.extend(values.iter().map(|value| value.to_string().into()));
            }
        }
    }

    pub fn first_cell(&self, row: usize) -> Cow<'_, str> {
        match self.body.row(row) {
            Row::Text(record, separator) => separator.cut(separator.opening(record)).0,
            Row::Numbers(values) => values[0].to_string().into(),
        }
    }

    /// The [`value`] of each cell of a row, and NaN for a cell that has none.
    pub fn values(&self, row: usize, values: &mut Vec<f64>) {
        values.clear();
        match self.body.row(row) {
            Row::Text(record, separator) => parse_values(record, separator, values),
            Row::Numbers(row) => {
                values.extend(
                    row.iter()
                        .map(|&v| if v.is_finite() { v } else { f64::NAN }),
                );
            }
        }
    }
}

enum Row<'a> {
    Text(&'a str, Separator),
    Numbers(ndarray::ArrayView1<'a, f64>),
}

impl Body {
    fn text(text: String, separator: Separator, skip: usize) -> Result<Self> {
        let has_quotes = memchr::memchr(b'"', text.as_bytes()).is_some();
        let mut records = separator.records(&text, skip, has_quotes)?;
        // Empty columns to the left of the table.
        if let Separator::Byte(byte) = separator {
            let indent = |record: &Record| {
                let bytes = text.as_bytes()[record.start as usize..].iter();
                bytes.take_while(|&&other| other == byte).count() as u32
            };
            if records.iter().all(|record| indent(record) > 0) {
                let least = records.iter().map(indent).min().unwrap_or(0);
                records.iter_mut().for_each(|record| record.start += least);
            }
        }
        Ok(Self::Text {
            text,
            separator,
            records,
            has_quotes,
        })
    }

    /// Graph libraries keep index pairs as two long rows.
    fn numbers(array: Array2<f64>) -> Self {
        let is_index = |value: &f64| value.fract() == 0.0 && *value >= 0.0;
        let are_pairs = array.nrows() == 2
            && array.ncols() > 2
            && array.iter().all(is_index)
            && array.iter().any(|&value| value > 1.0);
        Self::Numbers(if are_pairs {
            array.reversed_axes()
        } else {
            array
        })
    }

    fn row(&self, row: usize) -> Row<'_> {
        match self {
            Self::Text {
                text,
                separator,
                records,
                ..
            } => {
                let Record { start, end, .. } = records[row];
                Row::Text(&text[start as usize..end as usize], *separator)
            }
            Self::Numbers(array) => Row::Numbers(array.row(row)),
        }
    }
}

/// Excel's way to state a separator: a first line such as `sep=;`.
fn announced_separator(text: &str) -> Option<Separator> {
    match *text.strip_prefix("sep=")?.as_bytes() {
        [byte @ (b',' | b';' | b'\t' | b'|'), b'\r' | b'\n', ..] => Some(Separator::Byte(byte)),
        _ => None,
    }
}

/// Plain numbers are parsed where they lie, without cutting their cells first.
fn parse_values(record: &str, separator: Separator, values: &mut Vec<f64>) {
    let (ending, in_runs) = match separator {
        Separator::Byte(byte) => (Some(byte), false),
        Separator::Spaces => (Some(b' '), true),
        _ => (None, false),
    };
    let record = separator.opening(record);
    let (bytes, mut at) = (record.as_bytes(), 0);
    loop {
        let plain = match bytes[at..] {
            [digit @ b'0'..=b'9', next, ..] if Some(next) == ending => {
                Some((f64::from(digit - b'0'), 1))
            }
            ref rest => fast_float2::parse_partial::<f64, _>(rest)
                .ok()
                .filter(|&(value, end)| {
                    value.is_finite() && rest.get(end).is_some_and(|&next| Some(next) == ending)
                }),
        };
        if let Some((value, length)) = plain {
            values.push(value);
            at += length + 1;
            if in_runs {
                at = bytes.len() - bytes[at..].trim_ascii_start().len();
                if at == bytes.len() {
                    return;
                }
            }
            continue;
        }
        let (cell, rest) = separator.cut(&record[at..]);
        values.push(value(&cell).unwrap_or(f64::NAN));
        let Some(rest) = rest else { return };
        at = bytes.len() - rest.len();
    }
}

fn refuse_other_formats(bytes: &[u8]) -> Result<()> {
    let what = match bytes {
        [0x80, 2..=5, ..] => "a Python pickle, which could run any code when read",
        [0x89, b'H', b'D', b'F', ..] => "an HDF5 file",
        [b'P', b'A', b'R', b'1', 0x15, ..] => "a Parquet file",
        [b'X', b'\n', 0, 0, ..] | [b'R', b'D', b'X', _, b'\n', ..] => "an R data file",
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..]
        | [0xfd, b'7', b'z', ..]
        | [0x28, 0xb5, 0x2f, 0xfd, ..] => "compressed, and not by gzip",
        _ if bytes.starts_with(b"%%MatrixMarket") => "a Matrix Market file",
        _ if bytes.starts_with(b"version https://git-lfs") => "a Git LFS pointer, not the data",
        _ if (bytes.trim_ascii_start().get(..14))
            .is_some_and(|start| start.eq_ignore_ascii_case(b"<!doctype html")) =>
        {
            "a web page, not the data"
        }
        _ => return Ok(()),
    };
    let formats = "text, gzip, xlsx, xls, ods, .npy and .mat";
    Err(malformed(format!(
        "this is {what}; linkfold reads {formats}"
    )))
}
