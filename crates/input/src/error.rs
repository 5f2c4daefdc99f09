//! What is wrong with an input, where, and which key would settle it.

use crate::words::printable;
use std::path::{Path, PathBuf};

pub(crate) type Result<T> = std::result::Result<T, InputError>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The file cannot be read, or holds something that it may not.
    Malformed,
    /// The file allows several readings; this key of the study chooses one.
    Needs(&'static str),
    /// The file does not fit the entities of the other files.
    Mismatch,
    /// The file carries the target's links.
    Leak,
    /// The input is past a stated limit.
    TooLarge,
}

#[derive(Debug, thiserror::Error)]
#[error("{}{cause}", place(file, *line))]
pub struct InputError {
    pub kind: ErrorKind,
    pub file: Option<PathBuf>,
    /// The line of a text file, or the row of a sheet or an array, from 1.
    pub line: Option<usize>,
    pub cause: String,
    /// For a key that is needed, its likeliest value in TOML, which only a draft may assume.
    pub(crate) likeliest: Option<String>,
}

fn place(file: &Option<PathBuf>, line: Option<usize>) -> String {
    let Some(file) = file else {
        return String::new();
    };
    let file = printable(&file.to_string_lossy());
    match line {
        Some(line) => format!("{file}, line {line}: "),
        None => format!("{file}: "),
    }
}

impl InputError {
    pub(crate) fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        Self {
            kind,
            file: None,
            line: None,
            cause: cause.into(),
            likeliest: None,
        }
    }

    pub(crate) fn likely(mut self, value: impl Into<toml::Value>) -> Self {
        self.likeliest = Some(value.into().to_string());
        self
    }

    pub(crate) fn at(mut self, line: usize) -> Self {
        self.line = Some(line);
        self
    }
}

pub(crate) fn malformed(cause: impl Into<String>) -> InputError {
    InputError::new(ErrorKind::Malformed, cause)
}

pub(crate) fn mismatch(cause: impl Into<String>) -> InputError {
    InputError::new(ErrorKind::Mismatch, cause)
}

pub(crate) fn needs(key: &'static str, cause: impl Into<String>) -> InputError {
    InputError::new(ErrorKind::Needs(key), cause)
}

/// Runs `work`, and blames this file for an error that names no other.
pub(crate) fn in_file<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().map_err(|mut error| {
        error.file.get_or_insert_with(|| path.to_owned());
        error
    })
}
