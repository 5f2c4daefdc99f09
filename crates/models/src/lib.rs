//! The link prediction models and their registry.

mod expansion;
mod formula;
mod grid;
mod ldagm;
mod memory;
mod model;
mod network;
mod probe;
mod progress;
mod registry;
mod self_test;
mod trees;

pub use expansion::expand;
pub use model::{Context, Model, ModelError, Monitor, Unwatched};
pub use probe::{TooLarge, core_seconds};
pub use registry::{Kind, SettingError, build, kinds};
pub use self_test::fingerprint;
