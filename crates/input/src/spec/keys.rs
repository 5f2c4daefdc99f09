//! Typed access to a TOML table, with errors that name the line and suggest the nearest word.

use crate::error::{InputError, Result, malformed};
use crate::words::{printable, quoted};
use linkfold_study::suggestion;
use serde_json::Value as Json;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// The text of a study file, as the offsets at which its lines end.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn of(text: &str) -> Self {
        Self(memchr::memchr_iter(b'\n', text.as_bytes()).collect())
    }

    pub fn number(&self, offset: usize) -> usize {
        self.0.partition_point(|&end| end < offset) + 1
    }
}

#[derive(Clone, Copy)]
pub struct Keys<'a> {
    pub lines: &'a Lines,
    pub table: &'a DeTable<'a>,
    /// What messages call the table.
    pub name: &'a str,
    pub line: usize,
}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    lines: &'a Lines,
    pub key: &'a str,
    pub value: &'a DeValue<'a>,
    pub line: usize,
}

impl<'a> Keys<'a> {
    pub fn entries(self) -> impl Iterator<Item = Entry<'a>> {
        let entries = self.table.iter();
        entries.map(|(key, value)| Entry::new(self.lines, key.get_ref(), value))
    }

    /// Refuses every key but these.
    pub fn only(self, known: &[&[&str]]) -> Result<Self> {
        let known = known.concat();
        match self.entries().find(|entry| !known.contains(&entry.key)) {
            None => Ok(self),
            Some(entry) => {
                let (key, advice) = (quoted(entry.key), suggestion(entry.key, known));
                Err(
                    malformed(format!("unknown key {key} in {}; {advice}", self.name))
                        .at(entry.line),
                )
            }
        }
    }

    pub fn get(self, key: &str) -> Option<Entry<'a>> {
        self.entries().find(|entry| entry.key == key)
    }

    pub fn need(self, key: &str) -> Result<Entry<'a>> {
        let absent = || malformed(format!("{} lacks `{key}`", self.name)).at(self.line);
        self.get(key).ok_or_else(absent)
    }

    pub fn maybe<T>(
        self,
        key: &str,
        read: impl FnOnce(Entry<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    pub fn is_set(self, key: &str) -> Result<bool> {
        Ok(self.maybe(key, Entry::flag)?.unwrap_or(false))
    }

    /// Reads each table of `[[key]]`; a lone `[key]` counts as one.
    pub fn each<T>(self, key: &str, read: impl Fn(Keys<'a>) -> Result<T>) -> Result<Vec<T>> {
        let tables = self.get(key).map(Entry::items).unwrap_or_default();
        tables.into_iter().map(|item| read(item.keys()?)).collect()
    }
}

impl<'a> Entry<'a> {
    fn new(lines: &'a Lines, key: &'a str, value: &'a Spanned<DeValue<'a>>) -> Self {
        Self {
            lines,
            key,
            value: value.get_ref(),
            line: lines.number(value.span().start),
        }
    }

    pub fn must_be(self, what: &str) -> InputError {
        malformed(format!("{} must be {what}", quoted(self.key))).at(self.line)
    }

    pub fn keys(self) -> Result<Keys<'a>> {
        let table = self.value.as_table();
        Ok(Keys {
            lines: self.lines,
            table: table.ok_or_else(|| self.must_be("a table"))?,
            name: self.key,
            line: self.line,
        })
    }

    /// The items of an array, or else the value itself.
    pub fn items(self) -> Vec<Self> {
        let item = |value| Self::new(self.lines, self.key, value);
        match self.value.as_array() {
            Some(items) => items.iter().map(item).collect(),
            None => vec![self],
        }
    }

    pub fn text(self) -> Result<&'a str> {
        let text = self.value.as_str().filter(|text| !text.is_empty());
        text.ok_or_else(|| self.must_be("text in quotes, and not empty"))
    }

    pub fn flag(self) -> Result<bool> {
        let flag = self.value.as_bool();
        flag.ok_or_else(|| self.must_be("true or false, without quotes"))
    }

    fn integer(self) -> Option<i128> {
        let integer = self.value.as_integer()?;
        i128::from_str_radix(integer.as_str(), integer.radix()).ok()
    }

    pub fn whole<T: TryFrom<i128>>(self, least: u8) -> Result<T> {
        let whole = self.integer().filter(|&whole| whole >= least.into());
        let wanted = format!("a whole number from {least} up, without quotes");
        T::try_from(whole.ok_or_else(|| self.must_be(&wanted))?)
            .map_err(|_| self.must_be("smaller"))
    }

    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Result<T> {
        let text = self.text()?;
        let chosen = choices.iter().find(|(word, _)| *word == text);
        chosen.map(|&(_, choice)| choice).ok_or_else(|| {
            let advice = suggestion(text, choices.iter().map(|(word, _)| *word));
            let (key, text) = (printable(self.key), quoted(text));
            malformed(format!("unknown {key} {text}; {advice}")).at(self.line)
        })
    }

    pub fn json(self) -> Result<Json> {
        let number = |number: Option<serde_json::Number>| {
            (number.map(Json::Number)).ok_or_else(|| self.must_be("a finite number"))
        };
        match self.value {
            DeValue::String(text) => Ok(text.as_ref().into()),
            DeValue::Boolean(flag) => Ok((*flag).into()),
            DeValue::Datetime(time) => Ok(time.to_string().into()),
            DeValue::Integer(_) => number(self.integer().and_then(serde_json::Number::from_i128)),
            DeValue::Float(float) => {
                number((float.as_str().parse().ok()).and_then(serde_json::Number::from_f64))
            }
            DeValue::Array(_) => self.items().into_iter().map(Self::json).collect(),
            DeValue::Table(_) => object(self.keys()?.entries()).map(Json::Object),
        }
    }
}

pub fn object<'a>(
    entries: impl Iterator<Item = Entry<'a>>,
) -> Result<serde_json::Map<String, Json>> {
    entries
        .map(|entry| Ok((entry.key.to_owned(), entry.json()?)))
        .collect()
}
