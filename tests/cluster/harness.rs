//! A study whose folds a test can hold up, and the ways to start, watch and disturb a cluster.

use crate::support::{Background, EXAMPLE_DATA, Scratch, eventually};
use ndarray::Array2;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use std::{fs, sync::LazyLock};

pub const FOLDS: usize = 4;
/// `gated`, `katz` and `degree` on each fold, and two settings of `lrls` on two inner folds.
pub const TASKS: u64 = 8 * FOLDS as u64;
pub const MODELS: &str = r#"
[[model]]
kind = "external"
name = "gated"

[[model]]
kind = "katz"

[[model]]
kind = "lrls"
tune = { eta = [0.5, 2.0], inner_folds = 2 }
"#;
pub const KATZ: &str = "[[model]]\nkind = 'katz'\n";

/// A study on the example's data, with these further lines of `[validation]` and these models.
pub fn study(validation: &str, models: &str) -> String {
    format!("{EXAMPLE_DATA}[validation]\nscheme = 'k-fold'\nk = {FOLDS}\n{validation}\n{models}")
}

/// The flag that offers `gated`, held up by the gate of that name.
pub fn offer(gate: &str) -> String {
    format!("--model 'gated=sh gated.sh {gate}'")
}

/// A folder with `study.toml` and its program.
pub fn prepared() -> Scratch {
    let scratch = Scratch::with_example();
    scratch.write("study.toml", study("", MODELS));
    scratch.write("gated.sh", include_str!("gated.sh"));
    let count = |list| scratch.read(list).lines().count();
    let shape = (count("lncrnas.txt"), count("diseases.txt"));
    let scores = Array2::from_shape_fn(shape, |(row, column)| ((row * 31 + column) % 97) as f64);
    ndarray_npy::write_npy(scratch.path("scores.npy"), &scores).unwrap();
    scratch
}

/// The bytes of an undisturbed local run of `study.toml` as [`prepared`] writes it.
pub fn usual_bytes() -> [String; 2] {
    static BYTES: LazyLock<[String; 2]> = LazyLock::new(|| prepared().undisturbed("study.toml"));
    BYTES.clone()
}

pub fn signal(process: &Background, signal: Signal) {
    kill_process(Pid::from_child(&process.child), signal).unwrap();
}

pub fn has_logged(process: &Background, words: &str) {
    eventually(words, || process.stderr().contains(words).then_some(()));
}

/// In all of these, the coordinator's folder is `out`.
impl Scratch {
    pub fn undisturbed(&self, study: &str) -> [String; 2] {
        let program = offer("calm");
        (self.linkfold(&format!("run {study} --out calm --jobs 1 {program}"))).expect(0);
        self.bytes("calm")
    }

    /// Starts `run` with no slots of its own, and waits until it listens.
    pub fn coordinate(&self, flags: &str) -> Background {
        let run = self.spawn(&format!("run study.toml --out out --jobs 0 {flags}"));
        has_logged(&run, "workers can join");
        run
    }

    pub fn lasting_coordinator(&self, flags: &str) -> Background {
        let coordinator = self.spawn(&format!("coordinator --state out {flags}"));
        has_logged(&coordinator, "the coordinator is ready");
        coordinator
    }

    /// A worker with one slot, and a gate of its own name.
    pub fn worker(&self, name: &str, flags: &str) -> Background {
        let flags = format!("--name {name} {} {flags}", offer(name));
        self.spawn(&format!("worker --access out/access.json --jobs 1 {flags}"))
    }

    /// A worker that is in the middle of a fold, and stays there until its gate is opened.
    pub fn held_worker(&self, name: &str, flags: &str) -> Background {
        self.close(name);
        let worker = self.worker(name, flags);
        self.await_lines(&format!("{name}.started"), 1);
        worker
    }

    pub fn close(&self, gate: &str) {
        self.write(format!("{gate}.closed"), "");
    }

    pub fn open(&self, gate: &str) {
        fs::remove_file(self.path(format!("{gate}.closed"))).unwrap();
    }

    pub fn lines(&self, file: &str) -> usize {
        fs::read_to_string(self.path(file)).map_or(0, |text| text.lines().count())
    }

    pub fn await_lines(&self, file: &str, count: usize) {
        eventually(file, || (self.lines(file) >= count).then_some(()));
    }

    pub fn json(&self, file: &str) -> Value {
        serde_json::from_str(&self.read(file)).unwrap()
    }

    /// The JSON that a command prints about the coordinator.
    pub fn ask(&self, command: &str) -> Value {
        let ended = self.linkfold(&format!("{command} --access out/access.json --json"));
        serde_json::from_str(ended.expect(0).stdout.trim()).unwrap()
    }

    /// Waits until `status` is as wanted, and returns it.
    #[track_caller]
    pub fn status_when(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        eventually("the status is as wanted", || {
            Some(self.ask("status")).filter(&is_wanted)
        })
    }

    pub fn await_workers(&self, count: usize) -> Value {
        self.status_when(|status| status["workers"].as_array().unwrap().len() == count)
    }

    /// Copies the access file, with one field changed.
    pub fn altered_access(&self, copy: &str, field: &str, value: impl Into<Value>) {
        let mut access = self.json("out/access.json");
        access[field] = value.into();
        self.write(copy, access.to_string());
    }
}

pub fn done(status: &Value) -> u64 {
    status["runs"][0]["done"].as_u64().unwrap()
}
