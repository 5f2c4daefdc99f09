//! The lasting coordinator and the commands that talk to it.

use crate::harness::*;
use crate::peer::{access, wait};
use crate::support::Scratch;
use rustix::process::Signal;
use serde_json::Value;
use std::io::{Read, Write};
use std::{fs, net::TcpListener, net::TcpStream, os::unix::fs::PermissionsExt};
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

const ACCESS: &str = "--access out/access.json";
const ENDLESS: &str = "[[model]]\nkind = 'ldagm'\nautoencoder_epochs = 100000";

fn finish(scratch: &Scratch, run: &str) {
    let watched = scratch.linkfold(&format!("watch {run} {ACCESS} --json"));
    let lines = watched.expect(0).stdout;
    let last: Value = serde_json::from_str(lines.lines().last().unwrap()).unwrap();
    assert_eq!(
        (&last["state"], &last["done"]),
        (&"done".into(), &last["tasks"])
    );
}

#[test]
fn a_submitted_run_gives_the_bytes_of_a_local_one_and_workers_stay() {
    let scratch = prepared();
    let coordinator = scratch.lasting_coordinator("");
    let _worker = scratch.worker("a", "");
    let submit = || {
        scratch
            .linkfold(&format!("submit study.toml {ACCESS}"))
            .expect(0)
    };
    let name = submit().stdout;
    finish(&scratch, &name);
    assert_eq!(submit().stdout, name);
    finish(&scratch, "");
    assert_eq!(scratch.lines("a.started"), FOLDS + 1);
    assert_eq!(scratch.ask("status")["workers"][0]["name"], "a");

    (scratch.linkfold(&format!("report {name} {ACCESS} --out fetched"))).expect(0);
    assert_eq!(scratch.bytes("fetched"), usual_bytes());
    let verify = scratch.linkfold(&format!("verify {ACCESS}"));
    verify.expect(0).says("12 recomputed folds");
    let unknown = scratch.linkfold(&format!("cancel nothing {ACCESS}"));
    unknown.expect(2).says(name.trim());

    signal(&coordinator, Signal::TERM);
    coordinator.wait().expect(0);
    scratch.linkfold("report --state out --out read").expect(0);
    assert_eq!(scratch.bytes("read"), usual_bytes());
}

#[test]
fn run_refuses_the_folder_of_a_stopped_coordinator() {
    let scratch = prepared();
    scratch.write("study.toml", study("", KATZ));
    let coordinator = scratch.lasting_coordinator("");
    scratch.ask("submit study.toml --name first");
    drop(coordinator);
    let access = scratch.read("out/access.json");

    let run = scratch.linkfold("run study.toml --out out");
    run.expect(2).says("out holds a lasting coordinator's runs");
    assert_eq!(scratch.read("out/access.json"), access);
    let _coordinator = scratch.lasting_coordinator("");
    assert_eq!(scratch.ask("status")["runs"].as_array().unwrap().len(), 1);
}

#[test]
fn cancel_frees_a_slot_in_the_middle_of_a_fold() {
    let scratch = prepared();
    scratch.write("long.toml", study("", ENDLESS));
    let _coordinator = scratch.lasting_coordinator("");
    let _worker = scratch.worker("a", "");
    scratch.ask("submit long.toml --name long");
    let status = scratch.status_when(|status| status["runs"][0]["folds"][0]["loss"].is_number());
    assert_eq!(status["runs"][0]["folds"][0]["task"], "ldagm, fold 0");
    scratch.ask("submit study.toml --name short");

    assert_eq!(scratch.ask("cancel long")["state"], "cancelled");
    finish(&scratch, "short");
    let watched = scratch.linkfold(&format!("watch long {ACCESS}"));
    watched.expect(1).says("was cancelled");
    assert_eq!(scratch.ask("report long")["partial"], true);
}

#[test]
fn a_small_run_does_not_wait_behind_a_large_one() {
    let scratch = prepared();
    scratch.write("large.toml", study("repeats = 1000000", KATZ));
    let _coordinator = scratch.lasting_coordinator("");
    let _worker = scratch.worker("a", "");
    scratch.ask("submit large.toml --name large");
    scratch.status_when(|status| done(status) > 0);
    scratch.ask("submit study.toml --name small");
    finish(&scratch, "small");
    assert_eq!(scratch.ask("status large")["runs"][0]["state"], "running");
}

#[test]
fn runs_credentials_and_a_watcher_survive_a_restart() {
    let scratch = prepared();
    let coordinator = scratch.lasting_coordinator("");
    let before = scratch.json("out/access.json");
    for name in ["dropped", "kept"] {
        scratch.ask(&format!("submit study.toml --name {name}"));
    }
    scratch.ask("cancel dropped");
    let watcher = scratch.spawn(&format!("watch kept {ACCESS}"));
    has_logged(&watcher, "no worker offers `gated`");
    let _worker = scratch.held_worker("a", "");
    drop(coordinator);

    let _coordinator = scratch.lasting_coordinator("");
    scratch.open("a");
    watcher.wait().expect(0).says("kept (done)");
    assert_eq!(scratch.ask("status")["runs"][0]["state"], "cancelled");
    let after = scratch.json("out/access.json");
    assert!(before["token"] == after["token"] && before["certificate"] == after["certificate"]);
}

#[test]
fn watch_sees_the_end_of_a_run_whose_coordinator_then_exits() {
    let scratch = prepared();
    let run = scratch.coordinate("");
    let watcher = scratch.spawn(&format!("watch {ACCESS}"));
    has_logged(&watcher, "tasks are waiting");
    let refused = scratch.linkfold(&format!("submit study.toml {ACCESS}"));
    refused.expect(2).says("submit to a `linkfold coordinator`");
    let _worker = scratch.worker("a", "");
    watcher.wait().expect(0).says("32 of 32 tasks done");
    let reports = [(); 2].map(|()| scratch.spawn("report out --json"));
    run.wait().expect(0);
    for report in reports {
        assert_eq!(report.wait().expect(0).stdout, usual_bytes()[0]);
    }
}

#[test]
fn a_named_run_grows_and_refuses_other_data() {
    let scratch = prepared();
    let _coordinator = scratch.lasting_coordinator("");
    let _worker = scratch.worker("a", "");
    scratch.write("first.toml", study("", KATZ));
    scratch.ask("submit first.toml --name mine");
    finish(&scratch, "mine");
    assert_eq!(
        scratch.ask("submit study.toml --name mine")["reused"],
        2 * FOLDS
    );

    scratch.write(
        "other.toml",
        study("", KATZ).replace("seed = 1", "seed = 5"),
    );
    let refused = scratch.linkfold(&format!("submit other.toml --name mine {ACCESS}"));
    refused.expect(2).says("the seed was 1 and is now 5");
    finish(&scratch, "mine");
}

#[test]
fn the_access_file_is_private_and_names_loopback_unless_told_otherwise() {
    let host = rustix::system::uname()
        .nodename()
        .to_str()
        .unwrap()
        .to_owned();
    let cases = [
        ("", "127.0.0.1"),
        ("--listen 0.0.0.0:0", &host),
        ("--listen 127.0.0.1:0 --advertise localhost", "localhost"),
    ];
    for (flags, host) in cases {
        let scratch = Scratch::new();
        let _coordinator = scratch.lasting_coordinator(flags);
        assert_eq!(access(&scratch).address.rsplit_once(':').unwrap().0, host);
        for file in ["out/access.json", "out/access.key"] {
            let mode = fs::metadata(scratch.path(file))
                .unwrap()
                .permissions()
                .mode();
            assert_eq!(mode & 0o777, 0o600);
        }
    }
}

#[test]
fn credentials_made_beforehand_are_used_and_not_written_to() {
    let scratch = prepared();
    // No other test binds this loopback address, so the port stays free.
    let address = TcpListener::bind("127.0.0.2:0")
        .unwrap()
        .local_addr()
        .unwrap();
    (scratch.linkfold(&format!("access --out secret --advertise {address}"))).expect(0);
    let made = scratch.read("secret/access.json");
    let _coordinator =
        scratch.lasting_coordinator(&format!("--access secret/access.json --listen {address}"));
    let status = scratch.linkfold("status --access secret/access.json");
    status.expect(0).says("0 workers");
    assert_eq!(scratch.read("secret/access.json"), made);
    assert!(!scratch.path("out/access.json").exists());
}

#[test]
fn health_and_metrics_need_no_token_and_name_nothing() {
    let scratch = prepared();
    let coordinator = scratch.lasting_coordinator("--metrics 127.0.0.1:0 --log-format json");
    scratch.ask("submit study.toml --name secret-project");
    let logs = coordinator.stderr();
    let logs = Vec::from_iter(
        logs.lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap()),
    );
    let get = |path: &str| {
        let mut stream = TcpStream::connect(logs[0]["address"].as_str().unwrap()).unwrap();
        write!(stream, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        reply
    };
    assert!(get("/healthz").contains("200 OK"));
    let metrics = get("/metrics");
    assert!(metrics.contains(&format!("\nlinkfold_tasks_open {TASKS}\n")));
    assert!(!metrics.contains("secret") && !metrics.contains("gated"));

    let mut health = HealthClient::new(wait(access(&scratch).channel()).unwrap());
    let reply = wait(health.check(HealthCheckRequest::default())).unwrap();
    assert_eq!(reply.get_ref().status().as_str_name(), "SERVING");
}
