//! How long computations report to a fold's monitor, and are stopped by it.

use crate::{Context, ModelError};
use linkfold_numeric::linalg::{Meter, Stopped};

/// A meter that reports `stage` to the monitor whenever the work has gone on for a while.
pub(crate) fn meter<'a>(context: &Context<'a>, stage: &'a str) -> Meter<'a> {
    meter_at(context, stage, 0, 1)
}

fn meter_at<'a>(context: &Context<'a>, stage: &'a str, done: u32, total: u32) -> Meter<'a> {
    let monitor = context.monitor;
    let may_go_on = move || monitor.progress(stage, done, total, None).is_ok();
    Meter::new(may_go_on, move || monitor.threads())
}

/// Reports that `done` of `total` rounds are over, and gives the meter for the next.
pub(crate) fn next_round<'a>(
    context: &Context<'a>,
    done: u32,
    total: u32,
) -> Result<Meter<'a>, ModelError> {
    context.monitor.progress("training", done, total, None)?;
    Ok(meter_at(context, "training", done, total))
}

/// Runs `round` this many times, or until a timing probe has seen enough.
pub(crate) fn repeat(
    context: &Context,
    rounds: u32,
    mut round: impl FnMut(&Meter) -> Result<(), Stopped>,
) -> Result<(), ModelError> {
    for done in 0..rounds {
        let meter = next_round(context, done, rounds)?;
        if context.monitor.has_seen_enough() {
            break;
        }
        round(&meter)?;
    }
    Ok(())
}

impl From<Stopped> for ModelError {
    fn from(_: Stopped) -> Self {
        Self::Cancelled
    }
}
