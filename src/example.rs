//! The generated example study, carried in the binary so that it can be written anywhere.

use crate::failure::Failure;
use std::path::{Path, PathBuf};
use std::{fs, io};

macro_rules! files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../examples/", $name)))),*] };
}

const FILES: [(&str, &str); 8] = files![
    "study.toml",
    "data/disease_similarity.tsv",
    "data/diseases.txt",
    "data/lncrna_disease.tsv",
    "data/lncrna_mirna.tsv",
    "data/lncrnas.txt",
    "data/mirna_disease.tsv",
    "data/mirnas.txt"
];

/// Writes the example into `folder`, never over other contents, and returns the study file's path.
pub fn write(folder: &Path) -> Result<PathBuf, Failure> {
    for (name, contents) in FILES {
        let path = folder.join(name);
        if fs::read(&path).is_ok_and(|present| present != contents.as_bytes()) {
            let path = path.display();
            return Err(Failure::bad_input(format!(
                "{path} exists; choose another folder"
            )));
        }
    }
    let unwritable =
        |error: io::Error| Failure::bad_input(format!("{}: {error}", folder.display()));
    fs::create_dir_all(folder.join("data")).map_err(unwritable)?;
    for (name, contents) in FILES {
        fs::write(folder.join(name), contents).map_err(unwritable)?;
    }
    Ok(folder.join(FILES[0].0))
}
