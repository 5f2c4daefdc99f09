//! Logs, which go to stderr as text or as JSON lines.

use crate::output::remark;
use serde_json::json;
use std::io::{IsTerminal, stderr};
use std::sync::OnceLock;
use tracing_subscriber::EnvFilter;

/// The transport's crates are left out, since at their finest level they log headers.
const DEFAULT_FILTER: &str = "linkfold=info";

static FORMAT: OnceLock<Format> = OnceLock::new();

#[derive(clap::Args)]
pub struct Logs {
    /// The form of the logs on stderr
    #[arg(
        long,
        global = true,
        value_enum,
        default_value_t,
        env = "LINKFOLD_LOG_FORMAT"
    )]
    log_format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

impl Logs {
    pub fn start(&self) {
        let filter = EnvFilter::try_from_env("LINKFOLD_LOG");
        let logs = tracing_subscriber::fmt()
            .with_env_filter(filter.unwrap_or_else(|_| DEFAULT_FILTER.into()))
            .with_writer(|| super::progress::AboveBar)
            .log_internal_errors(false)
            .with_target(false);
        match FORMAT.get_or_init(|| self.log_format) {
            Format::Text => logs.with_ansi(stderr().is_terminal()).init(),
            Format::Json => logs.json().flatten_event(true).init(),
        }
    }
}

/// Says why the command failed, whatever the filter.
pub fn log_last_words(message: &str) {
    remark(&match FORMAT.get() {
        Some(Format::Json) => json!({"level": "ERROR", "message": message}).to_string(),
        _ => format!("error: {message}"),
    });
}

/// Whether a person is watching stderr.
pub fn are_watched() -> bool {
    FORMAT.get() != Some(&Format::Json) && stderr().is_terminal()
}
