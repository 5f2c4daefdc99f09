//! Whatever befalls the processes, the run ends with the bytes of an undisturbed one.

use crate::harness::*;
use crate::support::Background;
use linkfold_study::Seed;
use rand::RngExt;
use rustix::process::Signal;
use std::{process::Command, thread, time::Duration};

#[test]
fn a_killed_workers_fold_goes_to_another() {
    let scratch = prepared();
    let run = scratch.coordinate("");
    let victim = scratch.held_worker("victim", "");
    let survivor = scratch.held_worker("survivor", "");
    signal(&victim, Signal::KILL);
    has_logged(&run, "a worker was lost");
    scratch.open("survivor");
    run.wait().expect(0);
    survivor.wait().expect(0);
    assert_eq!(scratch.bytes("out"), usual_bytes());
    let timings = scratch.json("out/timings.json");
    assert_eq!(timings["models"][0]["tasks"]["attempts"][0], 2);
}

#[test]
fn a_worker_frozen_past_its_lease_rejoins_and_its_late_result_counts_once() {
    let scratch = prepared();
    let run = scratch.coordinate("--lease 1s");
    let frozen = scratch.held_worker("frozen", "");
    signal(&frozen, Signal::STOP);
    has_logged(&run, "a worker fell silent");
    let other = scratch.held_worker("other", "");
    scratch.open("frozen");
    signal(&frozen, Signal::CONT);
    scratch.await_lines("frozen.finished", 2);
    scratch.open("other");
    run.wait().expect(0);
    frozen.wait().expect(0).says("lost the coordinator");
    other.wait().expect(0);
    assert_eq!(scratch.bytes("out"), usual_bytes());
    assert_eq!(scratch.json("out/timings.json")["computed"], TASKS);
}

#[test]
fn a_run_outlasts_the_loss_of_all_its_workers() {
    let scratch = prepared();
    let run = scratch.coordinate("");
    drop(["a", "b"].map(|name| scratch.held_worker(name, "")));
    let status = scratch.await_workers(0);
    assert!(
        status["runs"][0]["waiting"]
            .to_string()
            .contains("no worker")
    );
    scratch.worker("replacement", "").wait().expect(0);
    run.wait().expect(0);
    assert_eq!(scratch.bytes("out"), usual_bytes());
}

#[test]
fn a_coordinator_killed_twenty_times_loses_nothing() {
    let scratch = prepared();
    scratch.write("study.toml", study("repeats = 40", MODELS));
    // Each start lets a few more of the program's folds through, so no run can end before its kill.
    let metered = r#"until [ "$(wc -l < a.finished)" -lt "$(cat quota)" ]; do sleep 0.02; done"#;
    let program = include_str!("gated.sh").replace("cp scores", &format!("{metered}\ncp scores"));
    scratch.write("gated.sh", program);
    scratch.write("a.finished", "");
    scratch.write("quota", "0");
    let worker = format!("worker --access out/access.json --jobs 1 {}", offer("a"));
    let workers = [(); 2].map(|()| scratch.spawn(&worker));
    let (mut rng, mut seen) = (Seed::new(1).rng("kills"), 0);
    for _ in 0..20 {
        let run = scratch.spawn("run study.toml --out out --jobs 0");
        // One kill in four falls into the start-up.
        if rng.random_range(0..4) > 0 {
            has_logged(&run, "workers can join");
            assert!(done(&scratch.ask("status")) >= seen);
            seen = done(&scratch.status_when(|status| {
                scratch.write("quota", (scratch.lines("a.finished") + 1).to_string());
                done(status) > seen
            }));
        }
        thread::sleep(Duration::from_micros(rng.random_range(0..30_000)));
        signal(&run, Signal::KILL);
        assert_eq!(run.wait().status, None);
    }
    scratch.write("quota", "1000");
    scratch
        .linkfold("run study.toml --out out --jobs 0")
        .expect(0);
    for worker in workers {
        worker.wait().expect(0);
    }
    assert_eq!(scratch.bytes("out"), scratch.undisturbed("study.toml"));
}

#[test]
fn a_worker_computes_through_an_outage_and_delivers_to_the_new_address() {
    let scratch = prepared();
    let run = scratch.coordinate("");
    let worker = scratch.held_worker("a", "");
    drop(run);
    has_logged(&worker, "lost the coordinator");
    scratch.open("a");
    scratch.await_lines("a.finished", 2);
    scratch.coordinate("").wait().expect(0);
    worker.wait().expect(0);
    assert_eq!(scratch.bytes("out"), usual_bytes());
    // A program's first fold is done twice, to see whether it is deterministic.
    assert_eq!(scratch.lines("a.started"), FOLDS + 1);
}

/// Runs the study under `wrapper`, which makes the disk fail part of the way, and then plainly.
pub fn fill_the_disk(wrapper: &[&str]) {
    let scratch = prepared();
    scratch.write("study.toml", study("repeats = 100", KATZ));
    let mut command = Command::new(wrapper[0]);
    command.args(&wrapper[1..]).current_dir(scratch.path("."));
    command.arg(env!("CARGO_BIN_EXE_linkfold"));
    command.args(["run", "study.toml", "--out", "out", "--jobs", "1"]);
    let full = Background::start(&mut command).wait().expect(1);
    full.says("disk is full").says("the same command goes on");
    assert!(!scratch.path("out/summary.json").exists());

    let again = scratch.linkfold("run study.toml --out out");
    again.expect(0).says("resuming");
    assert_eq!(scratch.bytes("out"), scratch.undisturbed("study.toml"));
}

#[test]
fn a_full_quota_stops_the_run_cleanly_and_it_goes_on_with_space() {
    fill_the_disk(&["sh", "-c", r#"ulimit -f 2048 && exec "$@""#, "sh"]);
}

#[test]
fn a_task_that_keeps_killing_its_workers_is_set_aside_while_the_others_finish() {
    let scratch = prepared();
    scratch.write("a.trouble", "kill -9 $PPID; exit");
    let run = scratch.coordinate("");
    let mut deaths = 0;
    while scratch.worker("a", "").wait().status.is_none() {
        deaths += 1;
    }
    assert_eq!(deaths, 5);
    let ended = run.wait().expect(1).says("incomplete: 31 of 32 tasks done");
    ended.says("gated, fold 0: 5 workers were lost");
    assert_eq!(scratch.summary("out")["partial"], true);
}

#[test]
fn a_task_that_fails_twice_is_set_aside_and_gets_another_try_on_resuming() {
    let scratch = prepared();
    scratch.write("a.trouble", "echo no licence >&2; exit 3");
    let command = format!("run study.toml --out out --jobs 1 {}", offer("a"));
    let ended = scratch.linkfold(&command).expect(1);
    assert!(ended.stderr.contains("gated, fold 0") && ended.stderr.contains("no licence"));
    assert_eq!(scratch.lines("a.started"), FOLDS + 1);

    scratch.write("a.trouble", "");
    scratch.linkfold(&command).expect(0);
    assert_eq!(scratch.json("out/timings.json")["computed"], 1);
    assert_eq!(scratch.bytes("out"), usual_bytes());
}
