//! The second suite: a cluster under strace and on an emulated CPU.

use crate::harness::*;
use crate::peer::{Peer, hello};
use crate::support::{Background, Scratch, eventually};
use std::process::Command;
use std::time::{SystemTime, UNIX_EPOCH};

fn under(wrapper: &str, scratch: &Scratch, arguments: &str) -> Background {
    let (wrapper, plain) = (shlex::split(wrapper).unwrap(), scratch.command(arguments));
    let mut command = Command::new(&wrapper[0]);
    command.args(&wrapper[1..]).arg(plain.get_program());
    Background::start(
        command
            .args(plain.get_args())
            .current_dir(scratch.path(".")),
    )
}

fn now() -> f64 {
    let since = SystemTime::now().duration_since(UNIX_EPOCH);
    since.unwrap().as_secs_f64()
}

#[test]
#[ignore = "needs strace"]
fn a_result_is_synced_before_it_is_acknowledged() {
    const DELAY: f64 = 0.3;
    let scratch = prepared();
    // Each sync is held up, so that an acknowledgement which did not wait would overtake it.
    let strace = "strace -D -f -ttt -y -o trace -e trace=pwrite64,fsync,fdatasync \
                  -e inject=fsync,fdatasync:delay_enter=300ms";
    let run = under(strace, &scratch, "run study.toml --out out --jobs 0");
    has_logged(&run, "workers can join");
    let mut peer = Peer::join(&scratch, hello("a"));
    let lease = peer.lease();
    let outcome = peer.compute(&lease, 1.0);
    let sent = now();
    peer.deliver(&lease, outcome);
    peer.acknowledgement().unwrap();
    let acknowledged = now();

    let last_on_log = |call: &str| {
        let trace = scratch.read("trace");
        let mut lines = trace
            .lines()
            .filter(|line| line.contains("store.sqlite-wal"));
        let time = lines
            .rfind(|line| line.contains(call))?
            .split_whitespace()
            .nth(1)?;
        time.parse::<f64>().ok().filter(|&time| time > sent)
    };
    let synced = eventually("the log is synced", || last_on_log("sync("));
    assert!(last_on_log("pwrite64(").unwrap() < synced);
    assert!(synced + DELAY < acknowledged);
}

#[test]
#[ignore = "needs strace"]
fn a_full_disk_stops_the_run_cleanly_and_it_goes_on_with_space() {
    let no_space = "inject=pwrite64:error=ENOSPC:when=400+";
    let strace = [
        "strace",
        "-f",
        "-o",
        "trace",
        "-e",
        "trace=pwrite64",
        "-e",
        no_space,
    ];
    crate::faults::fill_the_disk(&strace);
}

#[test]
#[cfg(target_arch = "x86_64")]
#[ignore = "needs qemu-x86_64"]
fn a_worker_with_only_avx2_gives_the_same_bytes_for_every_model() {
    let scratch = prepared();
    let mut models = Vec::new();
    for kind in linkfold_models::kinds() {
        for (nth, mut trial) in kind.trials().into_iter().enumerate() {
            trial.parameters.retain(|_, value| !value.is_null());
            trial.parameters.insert("kind".into(), kind.name.into());
            (trial.parameters).insert("name".into(), format!("{}-{nth}", kind.name).into());
            models.push(trial.parameters);
        }
    }
    let models = toml::to_string(&serde_json::json!({ "model": models })).unwrap();
    scratch.write("study.toml", study("limit = 1", &models));
    let run = scratch.coordinate("--lease 10m");
    let worker = "worker --access out/access.json --jobs 1";
    (under("qemu-x86_64 -cpu Haswell", &scratch, worker).wait()).expect(0);
    run.wait().expect(0);
    assert_eq!(scratch.bytes("out"), scratch.undisturbed("study.toml"));
}
