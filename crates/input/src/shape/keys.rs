//! The names, indices or positions by which a file refers to entities.

use crate::Map;
use crate::error::{Result, malformed};
use crate::limits::ENTITIES;
use crate::names::is_blank;
use crate::table::{DATE_MARK, is_missing, is_spreadsheet_error, whole};
use crate::words::quoted;
use std::hash::{Hash, Hasher};

/// How one side of a file refers to its entities.
#[derive(Clone, Debug)]
pub enum Keys {
    /// Names or indices, as they are spelt.
    Spelt(Vec<String>),
    /// This many rows or columns with no names.
    Positions(usize),
}

impl Keys {
    pub fn of(names: Option<Vec<String>>, count: usize) -> Self {
        names.map_or(Self::Positions(count), Self::Spelt)
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Spelt(names) => names.len(),
            Self::Positions(count) => *count,
        }
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        (0..self.len()).map(|place| self.name(place))
    }

    pub fn name(&self, place: usize) -> String {
        match self {
            Self::Spelt(names) => names[place].clone(),
            Self::Positions(_) => (place + 1).to_string(),
        }
    }
}

/// A name of up to 32 bytes, which hashes and compares with no loop over its length.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Short {
    pieces: [u64; 4],
    length: usize,
}

impl Hash for Short {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.pieces
            .into_iter()
            .for_each(|piece| hasher.write_u64(piece));
    }
}

impl Short {
    /// Takes pieces that overlap, and together cover the name.
    #[inline(always)]
    fn of(name: &str) -> Option<Self> {
        let (bytes, length) = (name.as_bytes(), name.len());
        let long = |at: usize| {
            bytes[at.min(length - 8)..]
                .first_chunk()
                .copied()
                .map(u64::from_le_bytes)
        };
        let half = |bytes: &[u8; 4]| u64::from(u32::from_le_bytes(*bytes));
        let pieces = match length {
            8..=32 => [long(0)?, long(8)?, long(16)?, long(24)?],
            4..8 => [half(bytes.first_chunk()?), half(bytes.last_chunk()?), 0, 0],
            1..4 => [bytes[0], bytes[length / 2], bytes[length - 1], 0].map(u64::from),
            _ => return None,
        };
        Some(Self { pieces, length })
    }
}

/// The distinct cells of a column, in the order in which they came.
#[derive(Default)]
pub struct Spellings {
    names: Vec<String>,
    short: Map<Short, u32>,
    long: Map<String, u32>,
    /// Most lists are sorted by one of their columns.
    last: Option<(Short, u32)>,
}

impl Spellings {
    #[inline(always)]
    pub fn find(&mut self, name: &str) -> Option<u32> {
        let Some(short) = Short::of(name) else {
            return self.long.get(name).copied();
        };
        match self.last {
            Some((last, place)) if last == short => Some(place),
            _ => Some(self.last.insert((short, *self.short.get(&short)?)).1),
        }
    }

    pub fn place(&mut self, name: &str) -> Result<u32> {
        if let Some(place) = self.find(name) {
            return Ok(place);
        }
        check_name(name)?;
        ENTITIES.check(self.names.len() + 1)?;
        let place = self.names.len() as u32;
        match Short::of(name) {
            Some(short) => self.short.insert(short, place),
            None => self.long.insert(name.to_owned(), place),
        };
        self.names.push(name.to_owned());
        Ok(place)
    }

    pub fn into_keys(mut self) -> Result<Keys> {
        let names = std::mem::take(&mut self.names);
        let mut is_commented_out =
            |name: &str| name.strip_prefix('#').and_then(|rest| self.find(rest));
        if let Some(name) = names.iter().find(|name| is_commented_out(name).is_some()) {
            return Err(malformed(format!(
                "{} may be a name or open a comment; put a space after the `#` of a comment",
                quoted(name)
            )));
        }
        let mut others = names.iter().filter(|name| whole(name).is_none());
        if let (Some(odd), None, 3..) = (others.next(), others.next(), names.len())
            && is_missing(odd)
        {
            return Err(malformed(format!(
                "{} stands in a column of indices",
                quoted(odd)
            )));
        }
        Ok(Keys::Spelt(names))
    }
}

pub fn check_name(name: &str) -> Result<()> {
    let fault = if is_blank(name) {
        "a name is empty".to_owned()
    } else if is_spreadsheet_error(name) {
        format!("{} is a spreadsheet's error, not a name", quoted(name))
    } else if name.contains('\n')
        && name
            .lines()
            .filter(|line| line.contains(['\t', ',', ';']))
            .count()
            > 1
    {
        "a quote opens here, and closes only after further lines of the table; remove it".to_owned()
    } else if name.starts_with(DATE_MARK) {
        "a name has been turned into a date, as spreadsheets do to `SEPT2`; retype it as text"
            .into()
    } else {
        return Ok(());
    };
    Err(malformed(fault))
}
