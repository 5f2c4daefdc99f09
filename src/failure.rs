//! Why a command ended badly, and the exit status that says so.

use std::{fmt::Display, process::ExitCode};

pub enum Failure {
    /// Exit status 2: the user has something to correct.
    BadInput(String),
    /// Exit status 1: the run failed or is incomplete. `?` makes one of any error.
    Run(anyhow::Error),
    /// Exit status 1, and no error: the process was told to stop before its work was done.
    Stopped,
}

impl Failure {
    pub fn bad_input(cause: impl Display) -> Self {
        Self::BadInput(cause.to_string())
    }

    pub fn report(self) -> ExitCode {
        let (status, message) = match self {
            Self::BadInput(message) => (2, message),
            Self::Run(error) => (1, format!("{error:#}")),
            Self::Stopped => return ExitCode::FAILURE,
        };
        crate::cluster::log_last_words(&message);
        ExitCode::from(status)
    }
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Run(error.into())
    }
}
