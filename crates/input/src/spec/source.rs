//! A data file, and what the study says about how to read it.

use super::keys::{Entry, Keys};
use super::rule::Rule;
use crate::error::Result;
use crate::table::Separator;
use encoding_rs::Encoding;
use std::path::{Path, PathBuf};

/// The keys that any data file takes.
pub const FILE_KEYS: &[&str] = &[
    "file",
    "sheet",
    "variable",
    "encoding",
    "separator",
    "skip",
    "header",
    "columns",
];
/// The further keys of a file of pairs.
pub const PAIR_KEYS: &[&str] = &["layout", "row_names", "index_from"];
/// The further keys of a file of links.
pub const LINK_KEYS: &[&str] = &["rows", "link_if"];

/// A column or a sheet.
#[derive(Clone, Debug, PartialEq)]
pub enum Pick {
    Named(String),
    /// Counted from 0 here, and from 1 in the study.
    Nth(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    List,
    Matrix,
}

#[derive(Clone, Debug, Default)]
pub struct Source {
    pub path: PathBuf,
    pub sheet: Option<Pick>,
    pub variable: Option<String>,
    pub encoding: Option<&'static Encoding>,
    pub separator: Option<Separator>,
    pub skip: Option<usize>,
    pub header: Option<bool>,
    pub columns: Vec<Pick>,
    pub layout: Option<Layout>,
    pub row_names: Option<bool>,
    pub index_from: Option<u64>,
    /// The entity type down the side of a matrix, or in the first column of a list.
    pub rows: Option<String>,
    pub link_if: Option<Rule>,
}

impl Source {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            ..Self::default()
        }
    }

    /// With these lines of a study's table.
    pub fn with_keys(path: &Path, lines: &str) -> Result<Self> {
        let text = format!("file = \".\"\n{lines}");
        let source = super::with_document(&text, |keys| Self::parse(keys, "file", path))?;
        Ok(Self {
            path: path.to_owned(),
            ..source
        })
    }

    /// From a table whose key `file_key` has the path.
    pub(super) fn parse(keys: Keys, file_key: &str, folder: &Path) -> Result<Self> {
        let text = |entry: Entry| entry.text().map(str::to_owned);
        let layouts = [("list", Layout::List), ("matrix", Layout::Matrix)];
        let columns = keys.get("columns").map(Entry::items).unwrap_or_default();
        Ok(Self {
            path: folder.join(keys.need(file_key)?.text()?),
            sheet: keys.maybe("sheet", pick)?,
            variable: keys.maybe("variable", text)?,
            encoding: keys.maybe("encoding", encoding)?,
            separator: keys.maybe("separator", separator)?,
            skip: keys.maybe("skip", |entry| entry.whole(0))?,
            header: keys.maybe("header", Entry::flag)?,
            columns: columns.into_iter().map(pick).collect::<Result<_>>()?,
            layout: keys.maybe("layout", |entry| entry.choice(&layouts))?,
            row_names: keys.maybe("row_names", Entry::flag)?,
            index_from: keys.maybe("index_from", |entry| match entry.whole(0) {
                Ok(first @ 0..=1) => Ok(first),
                _ => Err(entry.must_be("0 or 1")),
            })?,
            rows: keys.maybe("rows", text)?,
            link_if: keys.maybe("link_if", |entry| {
                let wanted = "a comparison such as \"> 0\" or \"score >= 0.5\", or \"any\"";
                Rule::parse(entry.text()?).ok_or_else(|| entry.must_be(wanted))
            })?,
        })
    }

    /// From a path alone, or from a table with `file`.
    pub(super) fn parse_short(entry: Entry, folder: &Path) -> Result<Self> {
        match entry.keys() {
            Ok(keys) => Self::parse(keys.only(&[FILE_KEYS])?, "file", folder),
            Err(_) => Ok(Self::at(folder.join(entry.text()?))),
        }
    }
}

fn pick(entry: Entry) -> Result<Pick> {
    match (entry.text(), entry.whole::<usize>(1)) {
        (Ok(name), _) => Ok(Pick::Named(name.to_owned())),
        (_, Ok(nth)) => Ok(Pick::Nth(nth - 1)),
        _ => Err(entry.must_be("given by name, or by number counted from 1")),
    }
}

fn encoding(entry: Entry) -> Result<&'static Encoding> {
    // Python and R spell these with other hyphens than the web's labels do.
    let label = entry.text()?.to_ascii_lowercase().replace('_', "-");
    let label = label.trim_end_matches("-sig").replace("cp936", "gbk");
    [label.clone(), label.replace('-', "")]
        .iter()
        .find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()))
        .ok_or_else(|| entry.must_be("an encoding such as \"gbk\", \"latin1\" or \"utf-16le\""))
}

fn separator(entry: Entry) -> Result<Separator> {
    match entry.text()? {
        "tab" | "\t" => Ok(Separator::Byte(b'\t')),
        "comma" | "," => Ok(Separator::Byte(b',')),
        "semicolon" | ";" => Ok(Separator::Byte(b';')),
        "|" => Ok(Separator::Byte(b'|')),
        "spaces" | " " => Ok(Separator::Spaces),
        "none" => Ok(Separator::None),
        _ => Err(entry.must_be(r#""tab", ",", ";", "|", "spaces" or "none""#)),
    }
}
