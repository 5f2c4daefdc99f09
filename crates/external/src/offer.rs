//! The programs that a worker's owner allows, and what each declares of itself.

use crate::Slot;
use crate::exchange::{self, Declaration};
use crate::process::{Action, Process};
use linkfold_models::{ModelError, Unwatched};
use std::{collections::BTreeMap, str::FromStr, sync::Arc, time::Duration};

/// Long enough to import a deep-learning library from a cold network disk.
const DECLARATION_TIME: Duration = Duration::from_secs(600);

#[derive(Debug, thiserror::Error)]
pub enum OfferError {
    #[error("expected NAME=COMMAND, such as mine=\"python my_model.py\"")]
    Syntax,
    #[error("--model offers `{0}` twice")]
    Twice(String),
    #[error("--model {name}: {cause}")]
    Unusable { name: String, cause: ModelError },
}

/// `NAME=COMMAND`. The command is split into words as a shell would, but no shell runs it.
#[derive(Clone, Debug)]
pub struct Offer {
    pub name: String,
    words: Vec<String>,
}

impl FromStr for Offer {
    type Err = OfferError;

    fn from_str(text: &str) -> Result<Self, OfferError> {
        let (name, command) = text.split_once('=').ok_or(OfferError::Syntax)?;
        match shlex::split(command) {
            Some(words) if !name.is_empty() && !words.is_empty() => Ok(Self {
                name: name.to_owned(),
                words,
            }),
            _ => Err(OfferError::Syntax),
        }
    }
}

impl std::fmt::Display for Offer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let command = shlex::try_join(self.words.iter().map(String::as_str));
        write!(f, "{}={}", self.name, command.map_err(|_| std::fmt::Error)?)
    }
}

pub(crate) struct Program {
    pub words: Vec<String>,
    pub declaration: Declaration,
}

/// The programs of one worker, by name.
#[derive(Clone, Default)]
pub struct Programs(Arc<BTreeMap<String, Program>>);

impl Programs {
    /// Runs each program once, to learn its version.
    pub fn start(offers: &[Offer]) -> Result<Self, OfferError> {
        let mut programs = BTreeMap::new();
        for Offer { name, words } in offers.iter().cloned() {
            if programs.contains_key(&name) {
                return Err(OfferError::Twice(name));
            }
            match declaration(&words) {
                Ok(declaration) => programs.insert(name, Program { words, declaration }),
                Err(cause) => return Err(OfferError::Unusable { name, cause }),
            };
        }
        Ok(Self(Arc::new(programs)))
    }

    pub fn versions(&self) -> BTreeMap<String, String> {
        let version = |(name, program): (&String, &Program)| {
            (name.clone(), program.declaration.version.clone())
        };
        self.0.iter().map(version).collect()
    }

    /// What one slot needs to run them. Its programs see only the device `gpu`, if there is one.
    pub fn slot(&self, gpu: Option<String>) -> Slot {
        Slot::new(self.clone(), gpu)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Program> {
        self.0.get(name)
    }
}

fn declaration(words: &[String]) -> Result<Declaration, ModelError> {
    let mut process = Process::new()?;
    let declared = process.start(words, Action::Declare, None).and_then(|()| {
        process.wait(DECLARATION_TIME, &Unwatched(1))?;
        exchange::read_declaration(process.folder())
    });
    declared.map_err(|error| process.explain(error))
}
