//! The second suite: tests on public data or with other programs.
//! Run it with `cargo test --release -- --ignored`.

#[path = "../support/mod.rs"]
pub mod support;

mod formula;
mod input;
mod report;
mod study;
mod trees;
