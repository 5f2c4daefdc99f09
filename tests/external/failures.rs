//! Each way in which a program can fail a fold.

use crate::support::model;
use crate::{ANSWER, RUN, SHAPE, await_end_of, with_program};
use ndarray::Array2;

#[test]
fn a_crash_fails_the_fold_with_the_end_of_stderr_and_the_other_models_finish() {
    let scratch = with_program("", "seq 100000 >&2; echo no such module >&2; kill -SEGV $$");
    let ended = scratch.linkfold(RUN).expect(1);
    ended
        .says("mine, fold 0")
        .says("SIGSEGV")
        .says("100000")
        .says("no such module");
    let summary = scratch.summary("out");
    assert_eq!(summary["partial"], true);
    assert!(model(&summary, "mine")["auc"].is_null());
    assert_eq!(model(&summary, "degree")["folds"], 3);
}

#[test]
fn a_hang_ends_at_the_time_limit_with_all_that_it_started() {
    let body = "echo stuck >&2; sleep 1000 & echo $! > child; wait";
    let scratch = with_program("time_limit = 0.3", body);
    let ended = scratch.linkfold(RUN).expect(1);
    ended.says("time limit").says("stuck");
    await_end_of(&scratch, "child");
}

#[test]
fn scores_of_the_wrong_shape_fail_the_fold() {
    let scratch = with_program("", &format!("echo last words >&2; {ANSWER}"));
    let transposed = Array2::<f64>::zeros((SHAPE.1, SHAPE.0));
    ndarray_npy::write_npy(scratch.path("good.npy"), &transposed).unwrap();
    let ended = scratch.linkfold(RUN).expect(1);
    ended.says("48 × 72").says("last words");
}

#[test]
fn a_nan_fails_the_fold_by_the_name_of_its_pair() {
    let scratch = with_program("", ANSWER);
    let mut scores = Array2::<f64>::ones(SHAPE);
    scores[(4, 6)] = f64::NAN;
    ndarray_npy::write_npy(scratch.path("good.npy"), &scores).unwrap();
    let ended = scratch.linkfold(RUN).expect(1);
    ended.says("NaN").says("lncrna-0005").says("disease-0007");
    assert!(model(&scratch.summary("out"), "mine")["auc"].is_null());
}

#[test]
fn a_program_that_writes_no_scores_or_other_bytes_fails_the_fold() {
    for (body, cause) in [
        ("true", "no scores.npy"),
        (
            r#"echo 1,2,3 > "$LINKFOLD_FOLDER/scores.npy""#,
            "not a matrix",
        ),
    ] {
        with_program("", body).linkfold(RUN).expect(1).says(cause);
    }
}

#[test]
fn what_a_program_prints_changes_nothing() {
    let quiet = with_program("", ANSWER);
    let noise = "head -c 3000000 /dev/urandom";
    let noisy = with_program("", &format!("{noise}; {noise} >&2; {ANSWER}"));
    let [quiet_out, noisy_out] = [&quiet, &noisy].map(|run| run.linkfold(RUN).expect(0).stdout);
    assert_eq!(quiet_out, noisy_out);
    assert!(quiet.bytes("out") == noisy.bytes("out"));
}

#[test]
fn a_command_that_cannot_start_is_bad_input() {
    let scratch = with_program("", ANSWER);
    scratch
        .linkfold("run study.toml --out out --model mine=./absent")
        .expect(2)
        .says("cannot start `./absent`");
}

#[test]
fn a_study_cannot_carry_a_command() {
    let scratch = with_program("command = 'touch ran'", ANSWER);
    scratch.linkfold(RUN).expect(2).says("--model NAME=COMMAND");
    assert!(!scratch.path("ran").exists());
}
