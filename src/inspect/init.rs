//! `linkfold init`: a first study, for the user's files or for the example.

use crate::output::{print, remark};
use crate::{example, failure::Failure};
use std::fs;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Options {
    /// Links, name lists, similarities, ontologies or folds; the first file of links is the target
    #[arg(value_name = "FILE", required_unless_present = "example")]
    files: Vec<PathBuf>,
    /// Where to write the study
    #[arg(long, short, value_name = "STUDY", default_value = "study.toml")]
    out: PathBuf,
    /// Write a generated data set and its study into this folder instead
    #[arg(long, value_name = "DIR", num_args = 0..=1, default_missing_value = "linkfold-example")]
    #[arg(conflicts_with_all = ["files", "out"])]
    example: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<(), Failure> {
    let study = match &options.example {
        Some(folder) => example::write(folder)?,
        None => write_draft(&options.files, &options.out).map(|()| options.out.clone())?,
    };
    let study = study.display();
    remark(&format!(
        "Wrote {study}. Next: linkfold run {study} --out results"
    ));
    Ok(())
}

fn write_draft(files: &[PathBuf], out: &Path) -> Result<(), Failure> {
    let refuse =
        |cause: &dyn std::fmt::Display| Failure::bad_input(format!("{}: {cause}", out.display()));
    // An empty file is what `linkfold init FILE > study.toml` finds.
    if fs::metadata(out).is_ok_and(|present| present.len() > 0) {
        return Err(refuse(
            &"it exists; remove it, or choose another name with --out",
        ));
    }
    let folder = out.parent().unwrap_or(out);
    let draft = linkfold_input::draft(files, folder).map_err(Failure::bad_input)?;
    fs::create_dir_all(folder)
        .and_then(|()| fs::write(out, &draft.text))
        .map_err(|error| refuse(&error))?;
    print(&draft.text)?;
    for warning in &draft.warnings {
        remark(&format!("warning: {warning}"));
    }
    Ok(())
}
