//! A run's folder: resuming, growing, refusing other data, reporting and verifying.

use crate::harness::*;
use crate::support::{Background, Scratch, eventually, model};
use rustix::process::Signal;
use std::fs::{self, Permissions};
use std::os::unix::{fs::PermissionsExt, process::CommandExt};
use std::process::Command;

const RUN: &str = "run study.toml --out out";

fn finished_katz_run() -> Scratch {
    let scratch = prepared();
    scratch.write("study.toml", study("", KATZ));
    scratch.linkfold(RUN).expect(0);
    scratch
}

#[test]
fn an_interrupted_run_reports_as_partial_and_resumes() {
    let scratch = prepared();
    scratch.close("a");
    let command = format!("{RUN} --jobs {} {}", FOLDS + 1, offer("a"));
    let run = scratch.spawn(&command);
    scratch.await_lines("a.started", FOLDS);
    eventually("it listens", || {
        fs::metadata(scratch.path("out/access.json")).ok()
    });
    scratch.status_when(|status| done(status) == TASKS - FOLDS as u64);
    let while_held = scratch.linkfold("report out --json").expect(0).stdout;
    assert!(!scratch.path("out/summary.json").exists());

    signal(&run, Signal::INT);
    run.wait()
        .expect(1)
        .says("interrupted. 28 of 32 tasks done");
    scratch.linkfold("report out").expect(0).says("artial");
    assert_eq!(scratch.read("out/summary.json"), while_held);
    let summary = scratch.summary("out");
    assert!(summary["partial"] == true && model(&summary, "katz")["folds"] == FOLDS);

    scratch.open("a");
    scratch.linkfold(&command).expect(0);
    assert_eq!(scratch.json("out/timings.json")["computed"], FOLDS);
    assert_eq!(scratch.bytes("out"), usual_bytes());
}

#[test]
fn a_study_that_grows_computes_only_what_is_new() {
    let scratch = prepared();
    let lrls = format!("{KATZ}[[model]]\nkind = 'lrls'\n");
    let changed = format!("{lrls}eta = 3.0\n");
    let stages = [
        ("limit = 3", KATZ, 6),
        ("", KATZ, 2),
        ("repeats = 2", KATZ, 8),
        ("repeats = 2", &lrls, 8),
        ("repeats = 2", &changed, 8),
        ("", &lrls, 0),
    ];
    for (validation, models, computed) in stages {
        scratch.write("study.toml", study(validation, models));
        scratch.linkfold(RUN).expect(0);
        assert_eq!(scratch.json("out/timings.json")["computed"], computed);
    }
    assert_eq!(scratch.bytes("out"), scratch.undisturbed("study.toml"));
}

#[test]
fn changed_data_seed_or_folds_are_refused_with_what_differs() {
    let scratch = finished_katz_run();
    let (bytes, original) = (scratch.bytes("out"), study("", KATZ));
    let links = scratch.read("lncrna_disease.tsv");
    scratch.write("fewer.tsv", &links[..links.trim_end().rfind('\n').unwrap()]);
    let changes = [
        ("seed = 1", "seed = 2", "the seed was 1 and is now 2"),
        ("k = 4", "k = 3", "k = 4 and are now k-fold with k = 3"),
        ("lncrna_disease.tsv", "fewer.tsv", "0 added and 1 removed"),
        ("similarity = [", "# ", "differs in the similarities"),
    ];
    for (old, new, words) in changes {
        scratch.write("study.toml", original.replace(old, new));
        scratch.linkfold(RUN).expect(2).says(words);
    }
    scratch.linkfold("report out").expect(0);
    assert_eq!(scratch.bytes("out"), bytes);
}

#[test]
fn a_programs_version_may_change_only_until_it_has_a_result() {
    let scratch = prepared();
    let run = |program: &str| scratch.linkfold(&format!("{RUN} --model 'gated=sh {program}'"));
    scratch.write(
        "broken.sh",
        include_str!("gated.sh").replace("cp scores", "exit 1 #"),
    );
    run("broken.sh a 0").expect(1);
    run("gated.sh a 1").expect(0);
    let refused = run("gated.sh a 2").expect(2);
    refused.says(r#"`gated` had version "1" and now has version "2""#);

    scratch.write("study.toml", study("repeats = 2", MODELS));
    let _run = scratch.coordinate("");
    let worker =
        scratch.linkfold("worker --access out/access.json --model 'gated=sh gated.sh a 2'");
    worker.expect(1).says(r#"results of version "1""#);
}

#[test]
fn two_coordinators_cannot_open_one_store() {
    let scratch = prepared();
    let _first = scratch.coordinate("");
    let access = scratch.read("out/access.json");
    let second = scratch.linkfold("coordinator --state out");
    second.expect(2).says("in use by another linkfold process");
    assert_eq!(scratch.read("out/access.json"), access);
}

#[test]
fn a_newer_or_foreign_store_is_refused_and_left_alone() {
    let scratch = finished_katz_run();
    let mut newer = fs::read(scratch.path("out/store.sqlite")).unwrap();
    // SQLite keeps `user_version` in bytes 60 to 63 of the file.
    newer[63] = 99;
    let stores = [
        (newer, "a newer linkfold"),
        (vec![7; 5000], "not a database"),
    ];
    for (store, words) in stores {
        scratch.write("out/store.sqlite", &store);
        scratch.linkfold(RUN).expect(2).says(words);
        scratch.linkfold("report out").expect(2).says(words);
        assert!(fs::read(scratch.path("out/store.sqlite")).unwrap() == store);
    }
    scratch.linkfold("report .").expect(2).says("holds no run");
}

#[test]
fn verify_confirms_a_run_and_finds_an_edited_report() {
    let scratch = prepared();
    scratch.undisturbed("study.toml");
    let verify = format!("verify calm --sample 2 {}", offer("a"));
    let confirmed = scratch.linkfold(&verify).expect(0);
    confirmed.says("8 recomputed folds gave the stored bytes");
    let without = scratch.linkfold("verify calm").expect(0);
    without.says("skipped, as it needs --model gated=COMMAND");

    scratch.write("calm/ranks.tsv", scratch.read("calm/ranks.tsv") + "\n");
    scratch
        .linkfold(&verify)
        .expect(1)
        .says("ranks.tsv: differs");
}

#[test]
fn bad_options_are_refused_before_any_work() {
    let scratch = prepared();
    let cases = [
        ("--jobs 1", "add --model gated=COMMAND"),
        ("--jobs 5000", "4096"),
        ("--listen 7070", "HOST:PORT"),
        ("--advertise 'a b'", "HOST or HOST:PORT"),
        ("--lease 0", "the least is"),
        ("--memory lots", "512M"),
    ];
    for (flags, words) in cases {
        scratch
            .linkfold(&format!("{RUN} {flags}"))
            .expect(2)
            .says(words);
    }
    assert!(!scratch.path("out").exists());
    let on_a_file = scratch.linkfold("run study.toml --jobs 0 --out study.toml");
    on_a_file.expect(2).says("cannot make the folder");
}

#[test]
fn a_folder_that_cannot_be_written_to_can_be_reported_on_and_verified() {
    let scratch = finished_katz_run();
    // Another user may not reach the build folder. A copy made by this process could still be open
    // for writing in another test's child, and so not be executable.
    let mut copy = Command::new("cp");
    copy.arg(env!("CARGO_BIN_EXE_linkfold"))
        .arg(scratch.path("."));
    Background::start(&mut copy).wait().expect(0);
    let set_mode =
        |file, mode| fs::set_permissions(scratch.path(file), Permissions::from_mode(mode));
    for (file, mode) in [(".", 0o755), ("out/store.sqlite", 0o444), ("out", 0o555)] {
        set_mode(file, mode).unwrap();
    }
    for (command, status, words) in [
        ("report out", 0, "katz"),
        ("verify out", 0, "8 recomputed folds"),
        (RUN, 2, "cannot write in the folder out"),
    ] {
        let mut reader = Command::new(scratch.path("linkfold"));
        reader
            .args(command.split(' '))
            .current_dir(scratch.path("."));
        if rustix::process::geteuid().is_root() {
            reader.uid(65534);
        }
        Background::start(&mut reader)
            .wait()
            .expect(status)
            .says(words);
    }
    set_mode("out", 0o755).unwrap();
}

#[test]
fn report_sets_several_runs_side_by_side() {
    let scratch = finished_katz_run();
    scratch.run("second", &study("", "[[model]]\nkind = 'lrls'"));
    let compared = scratch.linkfold("report out second --out both").expect(0);
    compared.says("katz").says("lrls");
    assert!(scratch.read("both/comparison.json").contains("second"));
    let over_another = scratch.linkfold("report out --out second");
    over_another.expect(2).says("holds another run");
    scratch.linkfold("report out --out ./out").expect(0);
}

#[test]
fn a_reader_of_the_timings_is_not_disturbed_by_the_next_start() {
    let scratch = prepared();
    scratch.run("out", &study("", KATZ));
    let first = scratch.read("out/timings.json");
    let reader = fs::File::open(scratch.path("out/timings.json")).unwrap();
    scratch.run("out", &study("repeats = 2", KATZ));
    assert_ne!(scratch.read("out/timings.json"), first);
    assert_eq!(std::io::read_to_string(reader).unwrap(), first);
}
