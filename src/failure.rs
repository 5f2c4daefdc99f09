//! Why a command ended badly, and the exit status that says so.

use anyhow::anyhow;
use linkfold_coordinator::{Error, StoreError};
use linkfold_study::words::printable;
use std::{fmt::Display, process::ExitCode};
use tonic::{Code, Status};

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

    /// Tells what the user must correct in a coordinator's folder from what went wrong in it.
    pub fn of_coordinator(error: impl Into<Error>) -> Self {
        match error.into() {
            error @ (Error::Store(StoreError::Sqlite(_) | StoreError::Damaged(_))
            | Error::Write(..)
            | Error::Closed) => error.into(),
            error => Self::bad_input(error),
        }
    }

    /// The same for a call to a coordinator in another process.
    pub fn of_call(status: Status) -> Self {
        let why = printable(status.message());
        match status.code() {
            Code::NotFound | Code::InvalidArgument => Self::bad_input(why),
            Code::Unauthenticated => {
                anyhow!("the coordinator refused the access file: {why}").into()
            }
            _ => anyhow!("the coordinator gave no answer: {why}").into(),
        }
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
