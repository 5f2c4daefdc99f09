//! The link prediction models and their registry.

mod formula;
mod ldagm;
mod model;
mod registry;
mod trees;

pub use model::{Context, Model, ModelError, Monitor, Unwatched};
pub use registry::{Kind, SettingError, build, fingerprint, kinds};
