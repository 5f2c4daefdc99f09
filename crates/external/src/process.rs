//! A user's program with its own folder and process group, none of which outlives the worker.

use crate::exchange::{PROTOCOL, failed};
use linkfold_models::{ModelError, Monitor};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::{net::UnixStream, process::CommandExt, process::ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};
use std::{collections::VecDeque, thread};
use tempfile::TempDir;

/// Leads the process group, and kills it when its stdin closes. The kernel closes that however
/// the worker ends, `kill -9` included.
const GUARD: &str = r#"trap '' HUP INT TERM; read _; rm -rf -- "$1"; kill -s KILL 0"#;
const THREAD_LIMITS: [&str; 8] = [
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "JULIA_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
];
const TAIL_BYTES: usize = 2000;
const CANCEL_CHECK: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Action {
    Declare,
    Score,
    /// Stay up, and fork a fresh process for each line on the socket.
    Fork,
}

pub(crate) struct Process {
    guard: Child,
    /// Private to the user. The exchange folder lies inside, so that it can be made anew.
    _home: TempDir,
    folder: PathBuf,
    running: Option<Running>,
}

struct Running {
    /// The end of the program, or of a fold that it forked for.
    endings: mpsc::Receiver<Ending>,
    socket: Option<UnixStream>,
    stderr: Arc<Mutex<VecDeque<u8>>>,
    /// Disconnects once stderr is read to its end.
    drained: mpsc::Receiver<()>,
}

type Ending = Result<ExitStatus, String>;

impl Process {
    pub fn new() -> Result<Self, ModelError> {
        let no_folder = "cannot make a temporary folder (TMPDIR)";
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let home = tempfile::Builder::new()
            .prefix("linkfold-")
            .permissions(private)
            .tempdir();
        let home = home.map_err(failed(no_folder))?;
        let folder = home.path().join("fold");
        std::fs::create_dir(&folder).map_err(failed(no_folder))?;
        let guard = Command::new("/bin/sh")
            .args(["-c", GUARD, "linkfold-guard"])
            .arg(home.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .map_err(failed("cannot start /bin/sh"))?;
        Ok(Self {
            guard,
            _home: home,
            folder,
            running: None,
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    fn command(&self, words: &[String], action: Action, gpu: Option<&str>) -> Command {
        let name = match action {
            Action::Declare => "declare",
            Action::Score => "score",
            Action::Fork => "fork",
        };
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .env("LINKFOLD_PROTOCOL", PROTOCOL.to_string())
            .env("LINKFOLD_ACTION", name)
            .env("LINKFOLD_FOLDER", &self.folder)
            .env("PYTHONHASHSEED", "0")
            .envs(THREAD_LIMITS.map(|limit| (limit, "1")))
            .envs(gpu.map(|gpu| ("CUDA_VISIBLE_DEVICES", gpu)))
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .process_group(self.guard.id() as i32);
        command
    }

    pub fn start(
        &mut self,
        words: &[String],
        action: Action,
        gpu: Option<&str>,
    ) -> Result<(), ModelError> {
        let mut command = self.command(words, action, gpu);
        let (ended, endings) = mpsc::channel();
        let mut socket = None;
        if action == Action::Fork {
            let (ours, theirs) = UnixStream::pair().map_err(failed("cannot make a socket"))?;
            let answers = ours.try_clone().map_err(failed("cannot make a socket"))?;
            command.stdin(OwnedFd::from(theirs));
            socket = Some(ours);
            let ended = ended.clone();
            thread::spawn(move || forward_answers(answers, &ended));
        }
        let mut child = command
            .spawn()
            .map_err(failed(format!("cannot start `{}`", words[0])))?;

        let stderr = Arc::default();
        let (reading, drained) = mpsc::channel();
        if let Some(pipe) = child.stderr.take() {
            let tail = Arc::clone(&stderr);
            thread::spawn(move || {
                keep_tail(pipe, &tail);
                drop(reading);
            });
        }
        thread::spawn(move || {
            let _ = ended.send(match child.wait() {
                Ok(status) if status.success() && action == Action::Fork => {
                    Err("it exited without answering".to_owned())
                }
                ending => ending.map_err(|error| error.to_string()),
            });
        });
        self.running = Some(Running {
            endings,
            socket,
            stderr,
            drained,
        });
        Ok(())
    }

    /// Has a forking program do a fold, and waits until that or the program itself ends well.
    pub fn wait(&mut self, limit: Duration, monitor: &dyn Monitor) -> Result<(), ModelError> {
        let running = self.running.as_mut().expect("the program was started");
        if let Some(socket) = &mut running.socket {
            running.stderr.lock().expect("no holder panics").clear();
            // If the program is gone, its exit status says more than the broken pipe.
            let _ = socket.write_all(b"score\n");
        }
        let started = Instant::now();
        let why = loop {
            match running.endings.recv_timeout(CANCEL_CHECK) {
                Ok(Ok(status)) if status.success() => return Ok(()),
                Ok(Ok(status)) => break format!("the program ended with {status}"),
                Ok(Err(why)) => break format!("the program failed: {why}"),
                Err(mpsc::RecvTimeoutError::Disconnected) => {
                    break "the program is gone".to_owned();
                }
                Err(_) if started.elapsed() > limit => {
                    break format!(
                        "the program ran past its time limit of {} s",
                        limit.as_secs_f64()
                    );
                }
                Err(_) => monitor.progress("running the program", 0, 1, None)?,
            }
        };
        Err(ModelError::Failed(why))
    }

    /// Ends the program, and adds the end of its stderr to a failure.
    pub fn explain(mut self, error: ModelError) -> ModelError {
        let running = self.running.take();
        drop(self);
        let (ModelError::Failed(why), Some(running)) = (&error, running) else {
            return error;
        };
        let _ = running.drained.recv_timeout(Duration::from_secs(2));
        let mut tail = running.stderr.lock().expect("no holder panics");
        let tail = String::from_utf8_lossy(tail.make_contiguous())
            .replace(|c: char| c.is_control() && c != '\n', " ");
        match tail.trim() {
            "" => error,
            tail => ModelError::Failed(format!("{why}; its stderr ends:\n{tail}")),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // `wait` closes the guard's stdin first.
        let _ = self.guard.wait();
    }
}

/// Each answer is the wait status of a fold's process, in decimal.
fn forward_answers(socket: UnixStream, ended: &mpsc::Sender<Ending>) {
    for line in BufReader::new(socket).lines().map_while(Result::ok) {
        let status = line.trim().parse().map(ExitStatus::from_raw);
        let _ =
            ended.send(status.map_err(|_| format!("it answered {line:.80?}, not a wait status")));
    }
}

fn keep_tail(mut pipe: impl Read, tail: &Mutex<VecDeque<u8>>) {
    let mut buffer = [0; 8192];
    while let Ok(count @ 1..) = pipe.read(&mut buffer) {
        let mut tail = tail.lock().expect("no holder panics");
        tail.extend(&buffer[..count]);
        let excess = tail.len().saturating_sub(TAIL_BYTES);
        tail.drain(..excess);
    }
}
