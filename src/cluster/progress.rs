//! A run's status in words: as a bar on a terminal, and elsewhere as an occasional log line.

use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressStyle};
use linkfold_proto::{FoldStatus, ModelStatus, RunStatus};
use linkfold_study::words::printable;
use std::io::{self, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

const LOG_INTERVAL: Duration = Duration::from_secs(10);
/// The most models, and the most folds, under the bar.
const LINES: usize = 8;

static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

fn bar() -> std::sync::MutexGuard<'static, Option<ProgressBar>> {
    BAR.lock().expect("no holder panics")
}

/// Stderr, for text that must not run into the bar.
pub struct AboveBar;

impl Write for AboveBar {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        let write = || io::stderr().write_all(text).map(|()| text.len());
        match &*bar() {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The bar is cleared when this is dropped.
pub struct Progress {
    logged: Instant,
    waiting: Vec<String>,
}

impl Progress {
    pub fn start() -> Self {
        Self {
            logged: Instant::now(),
            waiting: Vec::new(),
        }
    }

    pub fn show(&mut self, status: &RunStatus) {
        if super::logs::are_watched() {
            return draw(status);
        }
        for reason in status.waiting.iter().filter(|r| !self.waiting.contains(r)) {
            tracing::info!(reason, "tasks are waiting");
        }
        self.waiting.clone_from(&status.waiting);
        if self.logged.elapsed() >= LOG_INTERVAL {
            self.logged = Instant::now();
            tracing::info!("{}; {}", headline(status), details(status).join("; "));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        bar().take().inspect(|bar| bar.finish_and_clear());
    }
}

fn draw(status: &RunStatus) {
    let mut bar = bar();
    let bar = bar.get_or_insert_with(|| {
        let style = ProgressStyle::with_template("{bar:30} {msg}");
        ProgressBar::no_length().with_style(style.expect("the template is sound"))
    });
    bar.update(|state| {
        state.set_len(status.tasks);
        state.set_pos(status.done + status.set_aside);
    });
    let details = details(status)
        .into_iter()
        .map(|line| format!("\n  {line}"));
    bar.set_message(headline(status) + &String::from_iter(details));
}

/// Such as "120 of 450 tasks done, about 2 minutes left".
pub fn headline(status: &RunStatus) -> String {
    let (done, tasks) = (HumanCount(status.done), HumanCount(status.tasks));
    let mut words = format!("{done} of {tasks} tasks done");
    if status.set_aside > 0 {
        words += &format!(", {} set aside", HumanCount(status.set_aside));
    }
    if let Some(Ok(left)) = status.seconds_left.map(Duration::try_from_secs_f64) {
        words += &format!(", about {} left", HumanDuration(left));
    }
    words
}

/// A line for each reason to wait, and for some models and running folds.
pub fn details(status: &RunStatus) -> Vec<String> {
    let waiting = status.waiting.iter().map(|why| format!("waiting: {why}"));
    let mut models = Vec::from_iter(status.models.iter().take(LINES).map(model_line));
    if status.models.len() > LINES {
        models.push(format!("and {} more models", status.models.len() - LINES));
    }
    let folds = status.folds.iter().take(LINES).map(fold_line);
    let lines = waiting
        .chain(status.error.clone())
        .chain(models)
        .chain(folds);
    lines.map(|line| printable(&line)).collect()
}

fn model_line(model: &ModelStatus) -> String {
    let (done, folds) = (HumanCount(model.done), HumanCount(model.folds));
    let so_far = if model.done < model.folds {
        " so far"
    } else {
        ""
    };
    let auc = model.auc.map(|auc| format!(", AUC {auc:.4}{so_far}"));
    format!(
        "{}: {done} of {folds} folds{}",
        model.name,
        auc.unwrap_or_default()
    )
}

fn fold_line(fold: &FoldStatus) -> String {
    let FoldStatus {
        task,
        worker,
        stage,
        done,
        total,
        loss,
    } = fold;
    let loss = loss.map(|loss| format!(", loss {loss:.4}"));
    format!(
        "{task} on {worker}: {stage} {done}/{total}{}",
        loss.unwrap_or_default()
    )
}
