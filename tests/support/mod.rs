//! Starts the real binary in a scratch folder.

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};
use tempfile::TempDir;

/// A scratch folder, which is the working directory of the commands that it starts.
pub struct Scratch(TempDir);

/// How a command ended.
#[derive(Debug)]
pub struct Ended {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A command in the background, killed if the test ends first.
pub struct Background {
    pub child: Child,
    logs: TempDir,
}

impl Scratch {
    #[allow(clippy::new_without_default)]
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With a copy of the example's data files.
    pub fn with_example() -> Self {
        let scratch = Self::new();
        for entry in fs::read_dir(repository().join("examples/data")).unwrap() {
            let entry = entry.unwrap();
            scratch.write(entry.file_name(), fs::read(entry.path()).unwrap());
        }
        scratch
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: impl AsRef<Path>) -> String {
        let path = self.path(name);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    /// `linkfold` with these arguments, split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_linkfold"));
        command
            .args(shlex::split(arguments).unwrap())
            .current_dir(self.0.path());
        command
    }

    pub fn spawn(&self, arguments: &str) -> Background {
        Background::start(&mut self.command(arguments))
    }

    pub fn linkfold(&self, arguments: &str) -> Ended {
        self.spawn(arguments).wait()
    }

    /// `summary.json` of the run in the folder `out`.
    pub fn summary(&self, out: &str) -> Value {
        serde_json::from_str(&self.read(Path::new(out).join("summary.json"))).unwrap()
    }

    /// The two files that must not depend on how the run went.
    pub fn bytes(&self, out: &str) -> [String; 2] {
        ["summary.json", "ranks.tsv"].map(|file| self.read(Path::new(out).join(file)))
    }

    /// Runs a study, which must succeed, into the folder `out`, and returns its summary.
    pub fn run(&self, out: &str, study: &str) -> Value {
        self.write(format!("{out}.toml"), study);
        self.linkfold(&format!("run {out}.toml --out {out}"))
            .expect(0);
        self.summary(out)
    }
}

impl Background {
    pub fn start(command: &mut Command) -> Self {
        let logs = TempDir::new().unwrap();
        let log = |name| fs::File::create(logs.path().join(name)).unwrap();
        let child = command
            .stdin(Stdio::null())
            .stdout(log("stdout"))
            .stderr(log("stderr"))
            .spawn();
        let child = child.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        Self { child, logs }
    }

    /// What it has logged so far.
    pub fn stderr(&self) -> String {
        self.log("stderr")
    }

    fn log(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.logs.path().join(name)).unwrap()).into_owned()
    }

    pub fn wait(mut self) -> Ended {
        let status = eventually("the command ends", || self.child.try_wait().unwrap());
        Ended {
            status: status.code(),
            stdout: self.log("stdout"),
            stderr: self.stderr(),
        }
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if thread::panicking() {
            eprintln!("a background command logged:\n{}", self.stderr());
        }
    }
}

impl Ended {
    #[track_caller]
    pub fn expect(self, status: i32) -> Self {
        assert_eq!(
            self.status,
            Some(status),
            "{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// Checks that stdout or stderr has these words.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        let found = self.stdout.contains(words) || self.stderr.contains(words);
        assert!(found, "no {words:?} in:\n{}\n{}", self.stdout, self.stderr);
        self
    }
}

/// Polls until `check` gives a value. The deadline only turns a hang into a failure.
#[track_caller]
pub fn eventually<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = check() {
            return value;
        }
        assert!(
            started.elapsed().as_secs() < 600,
            "gave up waiting until {what}"
        );
        thread::sleep(Duration::from_millis(10));
    }
}

/// A model's entry in a summary.
#[track_caller]
pub fn model<'a>(summary: &'a Value, name: &str) -> &'a Value {
    let mut models = summary["models"].as_array().unwrap().iter();
    models
        .find(|model| model["name"] == name)
        .unwrap_or_else(|| panic!("no {name} in {summary}"))
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A file or folder of the public data, which must be there.
#[track_caller]
pub fn shared(name: &str) -> PathBuf {
    let path = repository().join("../shared").join(name);
    assert!(path.exists(), "this suite needs {}", path.display());
    path
}

/// The data tables of a study on the example's files; `[validation]` and models may follow.
pub const EXAMPLE_DATA: &str = r#"
seed = 1
target = { file = "lncrna_disease.tsv", between = ["lncrna", "disease"] }
entities = { lncrna = "lncrnas.txt", disease = "diseases.txt", mirna = "mirnas.txt" }
links = [
    { file = "mirna_disease.tsv", between = ["mirna", "disease"] },
    { file = "lncrna_mirna.tsv", between = ["lncrna", "mirna"] },
]
similarity = [{ file = "disease_similarity.tsv", of = "disease" }]
"#;
