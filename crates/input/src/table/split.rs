//! Cuts text into records, and a record into cells.
//!
//! A cell is quoted only if its closing quote ends it. Any other quote is part of the text, so a
//! stray one cannot swallow the lines that follow it.

use crate::error::Result;
use crate::limits::{LINE_BYTES, LINES};
use memchr::{memchr, memchr2};
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    Byte(u8),
    /// Any run of spaces and tabs.
    Spaces,
    /// Two or more spaces, as between aligned names that hold single ones.
    Gaps,
    /// Cells of this many characters.
    Width(usize),
    /// Only the first of these in a line: a number, then a name.
    First(u8),
    /// A line is one cell.
    None,
}

/// Cuts a text without quotes at each `separator` between `start` and `end`, eight bytes at a time.
#[inline(always)]
pub fn plain_cells<'a>(
    text: &'a str,
    Record { start, end, .. }: Record,
    separator: u8,
    cells: &mut Vec<Cow<'a, str>>,
) {
    const LOW: u64 = u64::from_le_bytes([0x7f; 8]);
    let (mut from, end) = (start as usize, end as usize);
    cells.clear();
    for at in (from..end).step_by(8) {
        let rest = &text.as_bytes()[at..];
        let word = rest
            .first_chunk()
            .copied()
            .unwrap_or_else(|| std::array::from_fn(|nth| *rest.get(nth).unwrap_or(&0)));
        let other = u64::from_le_bytes(word) ^ u64::from_le_bytes([separator; 8]);
        // The top bit of each byte that is the separator, and lies in the record.
        let mut found = !(((other & LOW) + LOW) | other | LOW)
            & (u64::MAX >> (8 * (at + 8).saturating_sub(end)));
        while found != 0 {
            let to = at + found.trailing_zeros() as usize / 8;
            cells.push(Cow::Borrowed(&text[from..to]));
            (from, found) = (to + 1, found & (found - 1));
        }
    }
    cells.push(Cow::Borrowed(&text[from..end]));
}

/// Where a record lies in the text, which is less than 4 GiB long.
#[derive(Clone, Copy)]
pub struct Record {
    pub start: u32,
    pub end: u32,
    pub line: u32,
}

fn is_space(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

impl Separator {
    fn is(self, byte: u8) -> bool {
        match self {
            Self::Byte(own) | Self::First(own) => byte == own,
            Self::Spaces | Self::Gaps => is_space(byte),
            Self::Width(_) | Self::None => false,
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Byte(b'\t') | Self::First(b'\t') => "tab-separated",
            Self::Byte(b',') | Self::First(b',') => "comma-separated",
            Self::Byte(b';') | Self::First(b';') => "semicolon-separated",
            Self::Byte(b'|') => "bar-separated",
            Self::Width(_) => "fixed-width",
            Self::None => "one name a line",
            _ => "space-separated",
        }
    }

    /// If `text` opens with a quoted cell: what the quotes hold, and the length of the cell.
    fn quoted(self, text: &str) -> Option<(&str, usize)> {
        let bytes = text.as_bytes();
        let padding = |from: usize| match self.is(b' ') {
            true => from,
            false => from + bytes[from..].iter().take_while(|&&b| b == b' ').count(),
        };
        let open = padding(0);
        if bytes.get(open) != Some(&b'"') {
            return None;
        }
        let mut close = open;
        loop {
            close += 1 + memchr(b'"', &bytes[close + 1..])?;
            if bytes.get(close + 1) != Some(&b'"') {
                break;
            }
            close += 1;
        }
        let end = padding(close + 1);
        let ends_cell = |&next: &u8| self.is(next) || next == b'\n' || next == b'\r';
        (bytes.get(end).is_none_or(ends_cell)).then(|| (&text[open + 1..close], end))
    }

    /// The length of the unquoted cell that opens `text`.
    fn plain(self, text: &str) -> usize {
        let bytes = text.as_bytes();
        let end = match self {
            Self::Byte(own) | Self::First(own) => memchr(own, bytes),
            Self::Spaces => memchr2(b' ', b'\t', bytes),
            Self::Gaps => text.find("  "),
            Self::Width(width) => Some(text.ceil_char_boundary(width)),
            Self::None => None,
        };
        end.unwrap_or(text.len())
    }

    /// The first cell of a record, and what follows its separator, if it has one.
    pub fn cut(self, record: &str) -> (Cow<'_, str>, Option<&str>) {
        let (cell, end) = match self.quoted(record) {
            Some((held, end)) if held.contains('"') => (held.replace("\"\"", "\"").into(), end),
            Some((held, end)) => (held.into(), end),
            None => {
                let end = self.plain(record);
                (record[..end].into(), end)
            }
        };
        let rest = match self {
            Self::Byte(_) | Self::First(_) => record.get(end + 1..),
            Self::Width(_) => Some(&record[end..]).filter(|rest| !rest.is_empty()),
            _ => Some(record[end..].trim_ascii_start()).filter(|rest| !rest.is_empty()),
        };
        (cell, rest)
    }

    /// The record from its first cell on.
    pub fn opening(self, record: &str) -> &str {
        match self {
            Self::Spaces | Self::Gaps | Self::First(b' ') => record.trim_ascii_start(),
            _ => record,
        }
    }

    pub fn cells<'a>(self, record: &'a str, cells: &mut Vec<Cow<'a, str>>) {
        cells.clear();
        let (mut separator, mut rest) = (self, Some(self.opening(record)));
        while let Some(text) = rest {
            let (cell, later) = separator.cut(text);
            cells.push(cell);
            rest = later;
            if let Self::First(_) = separator {
                separator = Self::None;
            }
        }
    }

    /// The length of the record that opens `text`, whose quoted cells may hold line breaks.
    fn record(self, text: &str) -> usize {
        let bytes = text.as_bytes();
        let mut at = 0;
        loop {
            at += self.quoted(&text[at..]).map_or(0, |(_, end)| end);
            let ends = |&byte: &u8| self.is(byte) || byte == b'\n' || byte == b'\r';
            match bytes[at..].iter().position(ends) {
                Some(end) if self.is(bytes[at + end]) => at += end + 1,
                Some(end) => return at + end,
                None => return text.len(),
            }
        }
    }

    /// The records that hold anything, after the first `skip` lines.
    pub fn records(self, text: &str, skip: usize, has_quotes: bool) -> Result<Vec<Record>> {
        let bytes = text.as_bytes();

        let lines = memchr::memchr_iter(b'\n', bytes).count();
        LINES.check(lines)?;
        let (mut records, mut start, mut line) = (Vec::with_capacity(lines + 1), 0, 1);

        while start < bytes.len() {
            let rest = &bytes[start..];
            let (mut length, mut breaks) = (memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()), 1);
            if has_quotes && memchr(b'"', &rest[..length]).is_some() {
                length = self.record(&text[start..]);
                breaks += memchr::memchr_iter(b'\n', &rest[..length]).count();
            }
            LINE_BYTES.check(length).map_err(|error| error.at(line))?;
            let is_filler = |&byte: &u8| self.is(byte) || b" \t\"\0\x1a".contains(&byte);
            // A table that was copied from a README comes with its code fence.
            let is_empty = !rest[0].is_ascii_alphanumeric()
                && (rest[..length].iter().all(is_filler) || rest.starts_with(b"```"));
            if line > skip && !is_empty {
                LINES.check(records.len() + 1)?;
                records.push(Record {
                    start: start as u32,
                    end: (start + length) as u32,
                    line: line as u32,
                });
            }
            start += length + 1 + usize::from(rest[length..].starts_with(b"\r\n"));
            line += breaks;
        }
        Ok(records)
    }
}
