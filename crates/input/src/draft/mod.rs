//! Writes a first study for a set of files.
//!
//! This is the one place that guesses. Each guess becomes a key of the study, marked for the user
//! to check, so reading the study guesses nothing.

mod survey;
mod text;
mod types;

use crate::error::{ErrorKind, InputError, Result, malformed};
use crate::spec::{Source, Spec};
use crate::study::read_spec;
use std::path::{Path, PathBuf};
use types::Role;

pub struct Draft {
    /// A study that has been read without error.
    pub text: String,
    /// Sentences on what was guessed or left out.
    pub warnings: Vec<String>,
}

/// A data file and the keys that it needs.
struct Entry {
    path: PathBuf,
    /// Each with its value in TOML, and with the reason if it is a guess.
    keys: Vec<(&'static str, String, Option<String>)>,
    role: Role,
}

impl Entry {
    fn source(&self) -> Result<Source> {
        let keys = self
            .keys
            .iter()
            .map(|(key, value, _)| format!("{key} = {value}\n"));
        Source::with_keys(&self.path, &keys.collect::<String>())
    }

    /// Sets the key that the error asks for, if it offers a value and that has not been tried.
    fn settle(&mut self, error: &InputError) -> bool {
        let (ErrorKind::Needs(key), Some(value)) = (error.kind, &error.likeliest) else {
            return false;
        };
        let is_new = self.keys.iter().all(|(own, ..)| *own != key);
        if is_new {
            self.keys
                .push((key, value.clone(), Some(error.cause.clone())));
        }
        is_new
    }
}

/// The first file of links becomes the target. The study is to be saved in `folder`.
pub fn draft(files: &[PathBuf], folder: &Path) -> Result<Draft> {
    let (mut entries, mut contents) = (Vec::new(), Vec::new());
    let mut first_error = None;
    for path in files {
        let mut entry = Entry {
            path: path.clone(),
            keys: Vec::new(),
            role: Role::Unused("it fits no entity type of the links".to_owned()),
        };
        match survey::survey(&mut entry, files.len() == 1) {
            Ok(content) => contents.push((entries.len(), content)),
            Err(error) if !path.is_file() => return Err(error),
            Err(error) => {
                entry.role = Role::Unused(error.cause.clone());
                first_error.get_or_insert(error);
            }
        }
        entries.push(entry);
    }
    let Some(types) = types::assign(&mut entries, contents) else {
        let cause = "none of the files holds links: a list of pairs, or a 0/1 matrix";
        return Err(first_error.unwrap_or_else(|| malformed(cause)));
    };
    let mut k = 5;
    loop {
        let draft = text::write(&entries, &types, k, folder)?;
        let error = match Spec::parse(&draft.text, folder).and_then(|spec| read_spec(&spec)) {
            Ok(reading) => match reading.study.dataset.target.len() {
                ..2 => return Err(malformed("cross-validation takes at least 2 links")),
                links if links < k => {
                    k = links;
                    continue;
                }
                _ => return Ok(draft),
            },
            Err(error) => error,
        };
        let is_blamed = |entry: &&mut Entry| {
            let written = text::path_from(folder, &entry.path).map(|path| folder.join(path));
            !matches!(entry.role, Role::Unused(_)) && written.ok() == error.file
        };
        let Some(entry) = entries.iter_mut().rfind(is_blamed) else {
            return Err(error);
        };
        let is_settled = entry.settle(&error);
        match entry.role {
            _ if is_settled => {}
            Role::Target(_) => return Err(error),
            _ => entry.role = Role::Unused(error.cause),
        }
    }
}
