//! What `--slurm` says to Slurm's commands. `deploy/slurm/check.sh` runs it on a real Slurm.

use crate::support::{Background, EXAMPLE_DATA, Ended, Scratch};
use std::{env, fs, os::unix::fs::PermissionsExt};

/// Runs the example's `katz` with stand-ins for Slurm's commands, which log their arguments.
fn run_with_sbatch(scratch: &Scratch, sbatch: &str) -> Ended {
    let models = "validation = { scheme = 'k-fold' }\nmodel = [{ kind = 'katz' }]";
    scratch.write("study.toml", format!("{EXAMPLE_DATA}{models}"));
    for (name, body) in [("sbatch", sbatch), ("squeue", ""), ("scancel", "")] {
        let script = format!("#!/bin/sh\nprintf '%s\\n' \"$@\" >> {name}.log\n{body}");
        scratch.write(format!("bin/{name}"), script);
        let executable = fs::Permissions::from_mode(0o755);
        fs::set_permissions(scratch.path(format!("bin/{name}")), executable).unwrap();
    }
    let path = format!(
        "{}:{}",
        scratch.path("bin").display(),
        env::var("PATH").unwrap()
    );
    let flags = "--slurm 2 --listen 127.0.0.1:0 --memory 1G -- --time=5";
    let mut command = scratch.command(&format!("run study.toml --out \"it's $out\" {flags}"));
    Background::start(command.env("PATH", path)).wait()
}

#[test]
fn workers_are_submitted_as_an_array_with_their_flags_and_cancelled_at_the_end() {
    let scratch = Scratch::with_example();
    let sbatch = r#"for last; do :; done; sh -c "${last#--wrap=}" >/dev/null 2>&1 & echo 7"#;
    run_with_sbatch(&scratch, sbatch).expect(0);
    let submitted = scratch.read("sbatch.log");
    for option in ["--array=0-1\n", "--time=5\n", "--memory=1073741824"] {
        assert!(submitted.contains(option), "{submitted}");
    }
    let name = submitted
        .lines()
        .find_map(|line| line.strip_prefix("--job-name="));
    let cancelled = format!("--me\n--name={}\n", name.unwrap());
    assert_eq!(scratch.read("scancel.log"), cancelled);
}

#[test]
fn a_refused_submission_shows_the_message_of_sbatch() {
    let sbatch = "echo 'sbatch: error: Invalid account' >&2; exit 1";
    let ended = run_with_sbatch(&Scratch::with_example(), sbatch);
    ended.expect(2).says("sbatch: error: Invalid account");
}
