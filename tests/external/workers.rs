//! What a worker's owner allows, and what the program is given there.

use crate::support::{Scratch, eventually, model};
use crate::{ANSWER, RUN, SHAPE, await_end_of, script, study, with_program};
use ndarray::Array2;
use std::collections::BTreeSet;

#[test]
fn tasks_wait_for_a_worker_that_offers_the_program_and_status_says_so() {
    let scratch = with_program("", ANSWER);
    let run = scratch.spawn("run study.toml --out out --jobs 1 --listen 127.0.0.1:0");
    eventually("status names the missing program", || {
        let status = scratch.linkfold("status --access out/access.json");
        status.stdout.contains("--model mine=").then_some(())
    });
    let worker = scratch.spawn("worker --access out/access.json --model 'mine=sh model.sh'");
    run.wait().expect(0).says("unverified");
    worker.wait().expect(0);
    assert_eq!(model(&scratch.summary("out"), "mine")["folds"], 3);
}

#[test]
fn a_resume_cannot_mix_two_versions_of_a_program() {
    let scratch = with_program("", ANSWER);
    scratch.write("study.toml", study("").replace("k = 3", "k = 3, limit = 1"));
    scratch.linkfold(RUN).expect(0);
    scratch.write("study.toml", study(""));
    scratch.write("model.sh", script("2.0-new", ANSWER));
    scratch.linkfold(RUN).expect(2).says("2.0-new");
    assert_eq!(model(&scratch.summary("out"), "mine")["folds"], 1);
}

#[test]
fn a_mended_program_takes_over_from_one_that_gave_no_result() {
    let scratch = with_program("", "exit 1");
    scratch.linkfold(RUN).expect(1);
    scratch.write("model.sh", script("2", ANSWER));
    scratch.linkfold(RUN).expect(0);
}

#[test]
fn each_slot_gets_one_thread_and_a_device_of_its_own() {
    // No fold ends before both slots have begun one.
    let body = format!(
        r#"echo "$CUDA_VISIBLE_DEVICES $OMP_NUM_THREADS $OPENBLAS_NUM_THREADS" >> seen
        until [ "$(wc -l < seen)" -ge 2 ]; do sleep 0.01; done; {ANSWER}"#
    );
    let scratch = with_program("", &body);
    let run = format!("{RUN} --jobs 2 --gpus 3,5");
    scratch.linkfold(&run).expect(0);
    let seen = scratch.read("seen");
    assert_eq!(
        BTreeSet::from_iter(seen.lines()),
        BTreeSet::from(["3 1 1", "5 1 1"])
    );
}

#[test]
fn no_child_outlives_a_killed_worker() {
    let scratch = with_program("", "sleep 1000 & echo $! > pid; mv pid child; wait");
    let mut run = scratch.spawn(&format!("{RUN} --jobs 1"));
    eventually("the program starts a child", || {
        scratch.path("child").exists().then_some(())
    });
    run.child.kill().unwrap();
    await_end_of(&scratch, "child");
}

#[test]
fn a_program_sees_the_training_links_alone() {
    // Scored by the links that it was given, every held-out link ties with all candidates.
    let body = r#"cd "$LINKFOLD_FOLDER"; cp links.npy scores.npy"#;
    let scratch = with_program("", body);
    scratch.linkfold(RUN).expect(0);
    assert_eq!(model(&scratch.summary("out"), "mine")["auc"], 0.5);
}

/// A program whose scores differ at each call.
fn with_erratic_program() -> Scratch {
    let body = r#"echo >> calls; cp "$(($(wc -l < calls))).npy" "$LINKFOLD_FOLDER/scores.npy""#;
    let scratch = with_program("", body);
    for call in 1..30 {
        let scores = Array2::from_shape_fn(SHAPE, |(row, column)| (row * call + column) as f64);
        ndarray_npy::write_npy(scratch.path(format!("{call}.npy")), &scores).unwrap();
    }
    scratch
}

#[test]
fn a_program_that_is_not_deterministic_is_reported_and_the_run_goes_on() {
    let scratch = with_erratic_program();
    let ended = scratch.linkfold(&format!("{RUN} --jobs 1")).expect(0);
    ended.says("not deterministic");
    assert_eq!(model(&scratch.summary("out"), "mine")["folds"], 3);
}

#[test]
fn tuning_audit_and_prediction_take_a_program_as_any_other_model() {
    // Only `power = 2` gives scores that are not all equal.
    let body = format!(
        r#"cd "$LINKFOLD_FOLDER"; cp links.npy scores.npy
        if grep -q '"power":2' fold.json; then cd "$OLDPWD"; {ANSWER}; fi"#
    );
    let scratch = with_program("tune = { power = [1, 2], inner_folds = 2 }", &body);
    let mut oracle = Array2::<f64>::zeros(SHAPE);
    for line in scratch.read("lncrna_disease.tsv").lines().skip(1) {
        let index = |name: &str| name[name.len() - 4..].parse::<usize>().unwrap() - 1;
        let (row, column) = line.split_once('\t').unwrap();
        oracle[(index(row), index(column))] = 1.0;
    }
    ndarray_npy::write_npy(scratch.path("good.npy"), &oracle).unwrap();
    for command in ["run", "audit", "predict"] {
        let line = format!("{command} study.toml --out {command} --model 'mine=sh model.sh'");
        scratch.linkfold(&line).expect(0).says("mine");
    }
    for out in ["run", "audit"] {
        assert_eq!(model(&scratch.summary(out), "mine")["auc"], 1.0);
    }
}
