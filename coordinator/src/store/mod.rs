//! The SQLite file that holds runs and their results. One process has it at a time.

mod differences;
mod reading;
mod results;
mod runs;

pub(crate) use results::{Delivery, Saved};
pub use runs::Proposal;
pub(crate) use runs::{OpenRun, Tally, decode_job};

use linkfold_proto::{Bytes, CHUNK};
use linkfold_study::{DecodeError, Hash};
use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags, OptionalExtension, params};
use std::path::{Path, PathBuf};
use std::{collections::HashMap, fs, io, time::Duration};

const FILE: &str = "store.sqlite";
const LOG: &str = "store.sqlite-wal";
const SCHEMA_VERSION: u32 = 1;
/// How long a coordinator waits for a predecessor that is dying, or for a report that is reading.
const HANDOVER: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{0} holds no run")]
    Absent(PathBuf),
    #[error("cannot make the folder {0}: {1}")]
    Folder(PathBuf, io::Error),
    #[error("cannot write in the folder {0}: {1}")]
    Unwritable(PathBuf, io::Error),
    #[error("{0} is in use by another linkfold process")]
    InUse(PathBuf),
    #[error(
        "{0} was written by a newer linkfold: its format is {1}, and this one reads {SCHEMA_VERSION}"
    )]
    Newer(PathBuf, u32),
    #[error("cannot use {0}: {1}")]
    Unusable(PathBuf, rusqlite::Error),
    #[error("the store cannot be read or written, perhaps because its disk is full: {0}")]
    Sqlite(rusqlite::Error),
    #[error("the store is damaged: {0}")]
    Damaged(DecodeError),
    #[error("{0}")]
    NoSuchRun(String),
    /// Why a study cannot go on from the results that are stored.
    #[error("{0}")]
    Changed(String),
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

impl From<DecodeError> for StoreError {
    fn from(error: DecodeError) -> Self {
        Self::Damaged(error)
    }
}

type Result<T, E = StoreError> = std::result::Result<T, E>;

pub struct Store {
    db: Connection,
    /// How often each run has been opened. Only its last opening may write.
    openings: HashMap<i64, u64>,
}

impl Store {
    /// Opens the store in `folder`, and makes both if need be.
    pub fn create(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder).map_err(|error| StoreError::Folder(folder.into(), error))?;
        // SQLite would open a file that it cannot write for reading, and fail obscurely later.
        tempfile::tempfile_in(folder)
            .map_err(|error| StoreError::Unwritable(folder.into(), error))?;
        Self::connect(folder, OpenFlags::SQLITE_OPEN_CREATE, HANDOVER)
    }

    pub fn open(folder: &Path) -> Result<Self> {
        if !Self::is_in(folder) {
            return Err(StoreError::Absent(folder.into()));
        }
        Self::connect(folder, OpenFlags::empty(), Duration::ZERO)
    }

    pub fn is_in(folder: &Path) -> bool {
        folder.join(FILE).exists()
    }

    /// A store in someone else's folder, or in an archive, can only be read.
    pub fn is_writable(&self) -> bool {
        self.db.is_readonly(MAIN_DB) == Ok(false)
    }

    fn connect(folder: &Path, create: OpenFlags, patience: Duration) -> Result<Self> {
        // SQLite would read a relative path that starts with `file:` as a URI.
        let path = Path::new(".").join(folder).join(FILE);
        let flags = OpenFlags::default().difference(OpenFlags::SQLITE_OPEN_CREATE) | create;
        let connect = || {
            let db = Connection::open_with_flags(&path, flags)?;
            // With no log beside it, the file is whole and no process has it open.
            if db.is_readonly(MAIN_DB)? && create.is_empty() && !folder.join(LOG).exists() {
                let db = Connection::open_with_flags(immutable(&path), flags)?;
                return Ok((version(&db)?, db));
            }
            db.busy_timeout(patience)?;
            // With an exclusive lock the log needs no shared memory, which NFS lacks.
            db.execute_batch(
                "PRAGMA locking_mode = EXCLUSIVE;
                 PRAGMA journal_mode = WAL;
                 PRAGMA synchronous = FULL;
                 PRAGMA fullfsync = ON;
                 PRAGMA temp_store = MEMORY;
                 PRAGMA journal_size_limit = 16777216;
                 BEGIN EXCLUSIVE;",
            )?;
            let version = version(&db)?;
            if version == 0 {
                db.execute_batch(include_str!("schema.sql"))?;
                db.pragma_update(None, "user_version", SCHEMA_VERSION)?;
            }
            db.execute_batch("COMMIT")?;
            Ok::<_, rusqlite::Error>((version, db))
        };
        match connect() {
            Ok((version, _)) if version > SCHEMA_VERSION => {
                Err(StoreError::Newer(folder.join(FILE), version))
            }
            Ok((_, db)) => Ok(Self {
                db,
                openings: HashMap::new(),
            }),
            Err(error) => Err(match error.sqlite_error_code() {
                Some(ErrorCode::DatabaseBusy) => StoreError::InUse(folder.into()),
                Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => error.into(),
                _ => StoreError::Unusable(folder.join(FILE), error),
            }),
        }
    }

    /// All of `work` is on disk when this returns, or none of it.
    pub(crate) fn transaction<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let transaction = self.db.unchecked_transaction()?;
        let value = work()?;
        transaction.commit()?;
        Ok(value)
    }

    pub(crate) fn chunk(&self, hash: &[u8], number: u32) -> Result<Option<Bytes>> {
        let sql = "SELECT data FROM chunks WHERE hash = ? AND number = ?";
        let mut query = self.db.prepare_cached(sql)?;
        let data = query.query_row(params![hash, number], |row| row.get::<_, Vec<u8>>(0));
        Ok(data.optional()?.map(Bytes::from))
    }

    fn blob(&self, hash: &[u8]) -> Result<Vec<u8>> {
        let (mut bytes, mut number) = (Vec::new(), 0);
        while let Some(chunk) = self.chunk(hash, number)? {
            bytes.extend_from_slice(&chunk);
            number += 1;
        }
        if Hash::of(&bytes).0 != hash {
            return Err(DecodeError::new("study", "it does not match its hash").into());
        }
        Ok(bytes)
    }

    fn put_blob(&self, hash: Hash, bytes: &[u8]) -> Result<()> {
        let mut insert = (self.db).prepare("INSERT OR IGNORE INTO chunks VALUES (?, ?, ?)")?;
        for (number, chunk) in (0_u32..).zip(bytes.chunks(CHUNK)) {
            insert.execute(params![hash.0, number, chunk])?;
        }
        Ok(())
    }
}

fn version(db: &Connection) -> rusqlite::Result<u32> {
    db.pragma_query_value(None, "user_version", |row| row.get(0))
}

/// The URI under which SQLite reads a file with no lock and no log.
fn immutable(path: &Path) -> String {
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    let escaped = String::from_iter(bytes.map(|byte| format!("%{byte:02x}")));
    format!("file:{escaped}?immutable=1")
}

/// A task's key in the tables.
fn key(series_row: i64, index: u64) -> i64 {
    (series_row << 32) + index as i64
}

fn index_of(key: i64) -> u64 {
    u64::from(key as u32)
}
