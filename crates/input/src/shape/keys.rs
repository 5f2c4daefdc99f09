//! The names, indices or positions by which a file refers to entities.

use crate::Map;
use crate::error::{Result, malformed};
use crate::limits::ENTITIES;
use crate::names::is_blank;
use crate::table::{DATE_MARK, is_missing, is_spreadsheet_error, whole};
use crate::wording::quoted;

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

/// The distinct cells of a column, in the order in which they came.
#[derive(Default)]
pub struct Spellings {
    names: Vec<String>,
    places: Map<String, u32>,
    last: u32,
}

impl Spellings {
    pub fn place(&mut self, name: &str) -> Result<u32> {
        // Most lists are sorted by one of their columns.
        if self
            .names
            .get(self.last as usize)
            .is_some_and(|last| last == name)
        {
            return Ok(self.last);
        }
        self.last = match self.places.get(name) {
            Some(&place) => place,
            None => {
                check_name(name)?;
                ENTITIES.check(self.names.len() + 1)?;
                self.places.insert(name.to_owned(), self.names.len() as u32);
                self.names.push(name.to_owned());
                self.names.len() as u32 - 1
            }
        };
        Ok(self.last)
    }

    pub fn into_keys(self) -> Result<Keys> {
        let is_known = |name: &str| self.places.contains_key(name);
        let is_commented_out = |name: &&String| name.strip_prefix('#').is_some_and(is_known);
        if let Some(name) = self.names.iter().find(is_commented_out) {
            return Err(malformed(format!(
                "{} may be a name or open a comment; put a space after the `#` of a comment",
                quoted(name)
            )));
        }
        let mut others = self.names.iter().filter(|name| whole(name).is_none());
        if let (Some(odd), None, 3..) = (others.next(), others.next(), self.names.len())
            && is_missing(odd)
        {
            return Err(malformed(format!(
                "{} stands in a column of indices",
                quoted(odd)
            )));
        }
        Ok(Keys::Spelt(self.names))
    }
}

pub fn check_name(name: &str) -> Result<()> {
    let fault = if is_blank(name) {
        "a name is empty".to_owned()
    } else if is_spreadsheet_error(name) {
        format!("{} is a spreadsheet's error, not a name", quoted(name))
    } else if name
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
