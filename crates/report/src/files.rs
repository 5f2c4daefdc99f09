//! Writes a report's files, each of which appears whole or not at all.

use linkfold_study::Hash;
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// Writes `folder/name`, making its folder if need be. The error names the file.
pub fn write(folder: &Path, name: &str, contents: &[u8]) -> io::Result<()> {
    let path = folder.join(name);
    let parent = path.parent().unwrap_or(folder);
    let attempt = || {
        fs::create_dir_all(parent)?;
        // A temporary file is private by default; a report follows the umask.
        let mut file = tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(parent)?;
        file.as_file_mut().write_all(contents)?;
        file.persist(&path)?;
        Ok(())
    };
    attempt().map_err(|error| named(&path, error))
}

/// Removes the files in `folder/subfolder` that `names` lists, each as `subfolder/file`.
pub fn remove_among(folder: &Path, subfolder: &str, names: &[&str]) -> io::Result<()> {
    for name in names.iter().map(Path::new) {
        let path = folder.join(name);
        if name.parent() == Some(Path::new(subfolder)) && path.is_file() {
            fs::remove_file(&path).map_err(|error| named(&path, error))?;
        }
    }
    // This succeeds only if nothing is left in it.
    let _ = fs::remove_dir(folder.join(subfolder));
    Ok(())
}

/// Removes `folder/name` if the summary there has its digest, and so is about to orphan it.
pub fn remove_if_summarised(folder: &Path, name: &str, summary: &str) -> io::Result<()> {
    let path = folder.join(name);
    match (fs::read(&path), fs::read_to_string(folder.join(summary))) {
        (Ok(lines), Ok(summary)) if summary.contains(&Hash::of(&lines).to_string()) => {
            fs::remove_file(&path).map_err(|error| named(&path, error))
        }
        _ => Ok(()),
    }
}

fn named(path: &Path, error: io::Error) -> io::Error {
    let message = format!("cannot write {}: {error}", path.display());
    io::Error::new(error.kind(), message)
}
