//! Writing studies on the public data, and reading their figures back.

use crate::support::{model, shared};
use serde_json::{Value, json};

/// The path of a file of the public data, quoted for a study.
#[track_caller]
pub fn data(file: &str) -> Value {
    json!(shared(&format!("data/{file}")))
}

/// An inline table for a file of the public data, with its other keys.
pub fn table(file: &str, keys: &str) -> String {
    format!("{{ file = {}, {keys} }}", data(file))
}

#[track_caller]
pub fn figure(summary: &Value, name: &str, metric: &str) -> f64 {
    model(summary, name)[metric].as_f64().unwrap()
}
