//! What a model is, and what it may ask of whoever runs it.

use linkfold_study::{Background, Seed, Training};
use ndarray::Array2;

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("cancelled")]
    Cancelled,
    #[error("{0}")]
    Failed(String),
}

/// A model with its parameters set. It keeps nothing from one fold to the next.
pub trait Model: Send + Sync {
    /// A finite score for every pair, rows × columns; higher means more likely linked. The bits
    /// depend only on the parameters, `training` and the seed.
    fn score(&self, training: &Training, context: &Context) -> Result<Array2<f64>, ModelError>;

    /// About how many bytes one fold needs at its peak, given the number of target links.
    fn memory(&self, background: &Background, links: usize) -> u64;
}

/// Whoever runs a fold and watches it.
pub trait Monitor: Sync {
    /// The fold has done `done` of the `total` steps of `stage`. An error tells it to stop.
    fn progress(
        &self,
        stage: &str,
        done: u32,
        total: u32,
        loss: Option<f64>,
    ) -> Result<(), ModelError>;

    /// How many threads the fold may use just now: more than one while other slots are idle.
    fn threads(&self) -> usize;

    /// Whether the fold may skip the remaining steps of the stage that it last reported. Only a
    /// timing probe says yes: it has seen enough steps to price the rest, and drops the scores.
    fn has_seen_enough(&self) -> bool {
        false
    }

    /// The same for a stage that ends when it converges, so that its total is only a bound.
    fn has_waited_enough(&self) -> bool {
        false
    }
}

/// A monitor that never stops a fold, and grants it this many threads.
pub struct Unwatched(pub usize);

impl Monitor for Unwatched {
    fn progress(&self, _: &str, _: u32, _: u32, _: Option<f64>) -> Result<(), ModelError> {
        Ok(())
    }

    fn threads(&self) -> usize {
        self.0
    }
}

/// One fold's randomness and its monitor. A model calls the monitor at least every second or so.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub seed: Seed,
    pub monitor: &'a dyn Monitor,
}
