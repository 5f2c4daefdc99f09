//! Users' own programs as models.

#[path = "../support/mod.rs"]
pub mod support;

mod failures;
mod python;
mod workers;

use ndarray::Array2;
use support::{EXAMPLE_DATA, Scratch};

/// The shape of the example's target.
const SHAPE: (usize, usize) = (72, 48);
const RUN: &str = "run study.toml --out out --model 'mine=sh model.sh'";
/// The line of a script that answers with fixed scores.
const ANSWER: &str = r#"cp good.npy "$LINKFOLD_FOLDER/scores.npy""#;

/// A study of the external model `mine` with these further keys, in three folds.
fn study(keys: &str) -> String {
    format!(
        "{EXAMPLE_DATA}validation = {{ scheme = 'k-fold', k = 3 }}
        [[model]]\nkind = 'external'\nname = 'mine'\n{keys}"
    )
}

/// A shell program of this version, which runs `body` for each fold.
fn script(version: &str, body: &str) -> String {
    format!(
        r#"echo '{{"protocol": 1, "version": "{version}"}}' > "$LINKFOLD_FOLDER/program.json"
        [ "$LINKFOLD_ACTION" = score ] || exit 0
        {body}"#
    )
}

/// The example's data with `study.toml`, `model.sh` and the scores `good.npy`.
fn with_program(keys: &str, body: &str) -> Scratch {
    let scratch = Scratch::with_example();
    scratch.write("study.toml", study(keys));
    scratch.write("model.sh", script("1", body));
    let scores = Array2::from_shape_fn(SHAPE, |(row, column)| (row * column % 17) as f64);
    ndarray_npy::write_npy(scratch.path("good.npy"), &scores).unwrap();
    scratch
}

/// Waits until the process whose id is in this file is gone.
fn await_end_of(scratch: &Scratch, pid_file: &str) {
    let stat = format!("/proc/{}/stat", scratch.read(pid_file).trim());
    support::eventually("the program's child ends", || {
        let alive = std::fs::read_to_string(&stat).is_ok_and(|stat| !stat.contains(") Z "));
        (!alive).then_some(())
    });
}
