//! The access file: where a coordinator is, how to recognise it, and the token that it asks for.

use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::{fs, io, io::Read};

const MAX_BYTES: u64 = 1 << 16;

/// Has no `Debug`, so that the token cannot reach a log.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Access {
    /// `host:port`
    pub address: String,
    pub token: String,
    /// In PEM form. No other certificate is trusted.
    pub certificate: String,
    /// The address was chosen beforehand, so a coordinator keeps it.
    #[serde(default)]
    pub fixed_address: bool,
    /// The coordinator left because no work remained, which a late worker can learn only here.
    #[serde(default)]
    pub finished: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum AccessError {
    #[error("cannot read the access file {0}: {1}")]
    Unreadable(PathBuf, io::Error),
    #[error("{path} is no access file: it goes wrong at line {line}, column {column}")]
    Malformed {
        path: PathBuf,
        line: usize,
        column: usize,
    },
}

impl Access {
    /// Its name in a coordinator's folder.
    pub const FILE: &str = "access.json";

    pub fn read(path: &Path) -> Result<Self, AccessError> {
        let mut bytes = Vec::new();
        fs::File::open(path)
            .and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes))
            .map_err(|error| AccessError::Unreadable(path.into(), error))?;
        // The parser's own message may quote the file.
        serde_json::from_slice(&bytes).map_err(|error| AccessError::Malformed {
            path: path.into(),
            line: error.line(),
            column: error.column(),
        })
    }
}
