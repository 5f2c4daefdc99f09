//! Writes the files beside the store, each of which appears whole or not at all.

use crate::Error;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::{os::unix::fs::PermissionsExt, path::Path};

/// Who can read the file follows the umask.
pub(crate) fn write(path: &Path, contents: &[u8]) -> Result<(), Error> {
    replace(path, 0o666, |file| file.write_all(contents))
}

/// The file has mode 0600 from its first byte. It is synced, since it cannot be made again.
pub(crate) fn write_secret(path: &Path, contents: &[u8]) -> Result<(), Error> {
    replace(path, 0o600, |file| {
        file.write_all(contents)?;
        file.sync_data()
    })
}

fn replace(
    path: &Path,
    mode: u32,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<(), Error> {
    let attempt = || {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new()
            .permissions(Permissions::from_mode(mode))
            .tempfile_in(folder)?;
        fill(file.as_file_mut())?;
        file.persist(path)?;
        Ok(())
    };
    attempt().map_err(|error| Error::Write(path.into(), error))
}
