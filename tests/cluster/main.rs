//! Coordinators and workers as real processes, with faults.

#[path = "../support/mod.rs"]
pub mod support;

mod faults;
mod harness;
mod lasting;
mod peer;
mod refusals;
mod resuming;
mod slurm;
mod traces;
mod transfers;
mod workers;
