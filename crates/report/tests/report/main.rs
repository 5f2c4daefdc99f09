//! Reports of real results, which the study crate's evaluator computes in this process.

mod audit;
mod comparison;
mod metrics;
mod names;
mod outputs;
mod page;
mod prediction;
mod simulation;
mod support;
mod verdicts;
