//! How workers come and go, and keep to their limits.

use crate::harness::*;
use crate::support::Background;
use rustix::process::Signal;

#[test]
fn workers_that_start_first_wait_for_the_access_file() {
    let scratch = prepared();
    let workers = ["a", "b"].map(|name| scratch.worker(name, ""));
    has_logged(&workers[0], "waiting for the coordinator");
    let run = scratch.linkfold("run study.toml --out out --jobs 0");
    run.expect(0);
    assert_eq!(scratch.bytes("out"), usual_bytes());
    for worker in workers {
        worker.wait().expect(0).says("no work remains");
    }
}

#[test]
fn a_worker_exits_with_0_after_a_finished_run_and_gives_up_after_an_interrupted_one() {
    let scratch = prepared();
    let run = scratch.coordinate("");
    signal(&run, Signal::TERM);
    run.wait().expect(1);
    let abandoned = scratch.worker("a", "--give-up-after 300ms").wait();
    abandoned.expect(1).says("gave up after 0.3 s");

    (scratch.linkfold(&format!("run study.toml --out out {}", offer("a")))).expect(0);
    scratch.worker("a", "--give-up-after 4s").wait().expect(0);
}

#[test]
fn on_sigterm_a_worker_hands_back_what_it_cannot_finish() {
    let scratch = prepared();
    let run = scratch.coordinate("--lease 1h");
    let stuck = scratch.held_worker("stuck", "--grace 0");
    signal(&stuck, Signal::TERM);
    let stopped = stuck.wait().expect(1).says("INFO told to stop");
    assert!(!stopped.stderr.contains("error"), "{}", stopped.stderr);
    scratch.worker("next", "").wait().expect(0);
    assert!(!run.wait().expect(0).stderr.contains("lost"));
    let timings = scratch.json("out/timings.json");
    assert_eq!(timings["models"][0]["tasks"]["attempts"][0], 1);
    assert_eq!(scratch.bytes("out"), usual_bytes());
}

#[test]
fn on_sigterm_a_worker_delivers_what_it_can_finish() {
    let scratch = prepared();
    let _run = scratch.coordinate("");
    let worker = scratch.held_worker("a", "--grace 1h");
    signal(&worker, Signal::TERM);
    has_logged(&worker, "leaving");
    scratch.open("a");
    worker.wait().expect(1);
    assert_eq!(scratch.ask("status")["runs"][0]["models"][0]["done"], 1);
}

#[test]
fn an_idle_worker_doubles_a_straggler() {
    let scratch = prepared();
    let run = scratch.coordinate("");
    let straggler = scratch.held_worker("straggler", "");
    scratch.worker("quick", "").wait().expect(0);
    run.wait().expect(0);
    straggler.wait().expect(0);
    assert_eq!(scratch.lines("straggler.finished"), 0);
    assert_eq!(scratch.bytes("out"), usual_bytes());
}

#[test]
fn a_worker_keeps_to_slurms_cores_and_memory() {
    let scratch = prepared();
    scratch.write("study.toml", study("", "[[model]]\nkind = 'ldagm'"));
    let _run = scratch.coordinate("");
    let mut command = scratch.command("worker --access out/access.json");
    command.envs([("SLURM_CPUS_PER_TASK", "1"), ("SLURM_MEM_PER_CPU", "1")]);
    let _worker = Background::start(&mut command);
    let status = scratch.status_when(|status| {
        let waiting = status["runs"][0]["waiting"].to_string();
        waiting.contains("`ldagm` needs about") && waiting.contains("limit is 1.0 MiB")
    });
    assert_eq!(status["workers"][0]["slots"], 1);
}

#[test]
fn a_local_run_that_cannot_fit_a_fold_says_so_and_ends() {
    let scratch = prepared();
    scratch.write("study.toml", study("", "[[model]]\nkind = 'ldagm'"));
    let run = scratch.linkfold("run study.toml --out out --memory 1M");
    run.expect(1).says("`ldagm` needs about");
}

#[test]
fn a_local_run_reports_the_models_that_fit_and_finishes_with_more_memory() {
    let scratch = prepared();
    let large = "[[model]]\nkind = 'external'\nname = 'gated'\n";
    scratch.write("study.toml", study("", large));
    let run = format!("run study.toml --out out {}", offer("a"));
    // `gated` is taken to need 112.5 KiB, and `degree` less.
    let cramped = scratch.linkfold(&format!("{run} --memory 100K"));
    cramped.expect(1).says("4 of 8 tasks done, 4 set aside");
    let summary = scratch.summary("out");
    assert_eq!(summary["partial"], true);
    assert!(summary.to_string().contains("`gated` needs about"));
    assert!(scratch.read("out/ranks.tsv").contains("degree"));

    scratch.linkfold(&run).expect(0);
    assert_eq!(scratch.json("out/timings.json")["reused"], FOLDS);
    assert_eq!(scratch.bytes("out"), scratch.undisturbed("study.toml"));
}

#[test]
fn slots_take_turns_when_the_memory_holds_only_one_fold() {
    let scratch = prepared();
    scratch.write(
        "study.toml",
        study("", "[[model]]\nkind = 'external'\nname = 'gated'"),
    );
    let alone = "mkdir busy || exit; sleep 0.05; rmdir busy\ncp scores";
    scratch.write(
        "gated.sh",
        include_str!("gated.sh").replace("cp scores", alone),
    );
    // A fold's matrices are taken to need 8 × (72 + 48)² bytes, or 112.5 KiB.
    let flags = format!("--jobs 4 --memory 200K {}", offer("a"));
    (scratch.linkfold(&format!("run study.toml --out out {flags}"))).expect(0);
    assert_eq!(scratch.lines("a.started"), FOLDS + 1);
}

#[test]
fn each_slot_gets_a_device() {
    let scratch = prepared();
    scratch.close("a");
    let flags = format!("--jobs 2 --gpus 4,7 {}", offer("a"));
    let _run = scratch.spawn(&format!("run study.toml --out out {flags}"));
    scratch.await_lines("a.started", 2);
    assert!(["4\n7\n", "7\n4\n"].contains(&&*scratch.read("a.started")));
}
