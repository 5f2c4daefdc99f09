//! Every built-in model, by the name that a study gives as its `kind`.

use crate::{Context, Model, ModelError, formula, ldagm, trees};
use linkfold_study::{Background, Setting, Training, suggestion};
use ndarray::Array2;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use std::{fmt::Display, ops::RangeInclusive, sync::LazyLock};

static KINDS: LazyLock<Vec<Kind>> = LazyLock::new(|| {
    [formula::kinds(), trees::kinds(), ldagm::kinds()]
        .into_iter()
        .flatten()
        .collect()
});

/// A model's parameters, as a study names them. `Default` gives the defaults; derive
/// `Deserialize` with `#[serde(default)]`.
pub(crate) trait Parameters:
    Model + Default + Serialize + DeserializeOwned + 'static
{
    const KIND: &str;
    /// One line on what it does.
    const SUMMARY: &str;
    /// Where the method was published.
    const SOURCE: &str;
    /// Where ours departs from the source, in a few Markdown sentences for the manual.
    const DEPARTURES: &str;
    /// Each parameter's name and meaning.
    const MEANINGS: &[(&str, &str)];
    /// If the scores are probabilities or logits, the score that stands for one half.
    const THRESHOLD: Option<f64> = None;

    /// Refuses values out of range, naming the parameter, and fills in defaults that depend on
    /// other parameters.
    fn checked(self) -> Result<Self, String>;

    /// Settings that take each path through the model within a few milliseconds on a 24 × 16
    /// network, for the fingerprint and for the tests that every model must pass.
    fn trials() -> Vec<Self> {
        vec![Self::default()]
    }
}

/// Refuses a parameter that is out of its range.
pub(crate) fn within<T: PartialOrd + Display>(
    name: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), String> {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    Err(format!("`{name}` must be from {least} to {most}"))
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SettingError(pub String);

pub(crate) type Table = Map<String, Value>;
type Built = (Box<dyn Model>, Table);

/// A kind of model.
pub struct Kind {
    pub name: &'static str,
    pub summary: &'static str,
    pub source: &'static str,
    pub departures: &'static str,
    meanings: &'static [(&'static str, &'static str)],
    pub threshold: Option<f64>,
    read: fn(Table) -> Result<Built, String>,
    trials: fn() -> Vec<Table>,
}

impl Kind {
    pub(crate) fn of<P: Parameters>() -> Self {
        Self {
            name: P::KIND,
            summary: P::SUMMARY,
            source: P::SOURCE,
            departures: P::DEPARTURES,
            meanings: P::MEANINGS,
            threshold: P::THRESHOLD,
            read: |given| {
                let parameters: P = serde_json::from_value(given.into()).map_err(in_users_words)?;
                let parameters = parameters.checked()?;
                let filled = table(&parameters);
                Ok((Box::new(Steady(parameters)), filled))
            },
            trials: || P::trials().iter().map(table).collect(),
        }
    }

    pub fn named(name: &str) -> Result<&'static Self, SettingError> {
        kinds()
            .iter()
            .find(|kind| kind.name == name)
            .ok_or_else(|| {
                let known = kinds().iter().map(|kind| kind.name).chain(["external"]);
                SettingError(format!(
                    "unknown model `{name}`; {}",
                    suggestion(name, known)
                ))
            })
    }

    /// Each parameter's name, default and meaning.
    pub fn parameters(&self) -> impl Iterator<Item = (&'static str, Value, &'static str)> {
        let (_, defaults) = (self.read)(Table::new()).expect("a model accepts its own defaults");
        (self.meanings.iter()).map(move |&(name, meaning)| (name, defaults[name].clone(), meaning))
    }

    /// Checks the parameters that a study gave, and fills in the rest.
    pub fn setting(&self, given: &Table) -> Result<Setting, SettingError> {
        let names = || self.meanings.iter().map(|meaning| meaning.0);
        if let Some(key) = given.keys().find(|key| !names().any(|name| name == *key)) {
            let advice = suggestion(key, names());
            return Err(SettingError(format!(
                "`{}` has no parameter `{key}`; {advice}",
                self.name
            )));
        }
        let (_, parameters) = (self.read)(given.clone()).map_err(|why| {
            // serde does not say which key a wrong type stands under, so try them one by one.
            let alone =
                |(key, value): (&String, &Value)| Table::from_iter([(key.clone(), value.clone())]);
            let culprit = given
                .iter()
                .find(|&entry| (self.read)(alone(entry)).is_err_and(|e| e == why));
            SettingError(match culprit {
                Some((key, Value::Array(_) | Value::Object(_))) => format!(
                    "`{key}` takes one value; to try several, put it under [model.tune] or \
                     [model.sweep]"
                ),
                Some((key, value)) => format!("`{key} = {value}`: {why}"),
                None => why,
            })
        })?;
        Ok(Setting {
            kind: self.name.to_owned(),
            parameters,
            program: None,
        })
    }

    /// Quick settings that take each path through the model.
    pub fn trials(&self) -> Vec<Setting> {
        let setting = |given| {
            self.setting(&given)
                .expect("a model accepts its own trials")
        };
        (self.trials)().into_iter().map(setting).collect()
    }
}

/// serde names the Rust type that it expected.
pub(crate) fn in_users_words(error: serde_json::Error) -> String {
    let message = error.to_string();
    match message.rsplit_once(", expected ").map(|(_, wanted)| wanted) {
        Some("f32" | "f64") => "expected a number, without quotes".into(),
        Some("u32" | "u64" | "usize") => "expected a whole number in its range, such as 3".into(),
        Some("a boolean") => "expected true or false, without quotes".into(),
        _ => message,
    }
}

fn table(parameters: &impl Serialize) -> Table {
    match serde_json::to_value(parameters) {
        Ok(Value::Object(table)) => table,
        _ => unreachable!("parameters are a struct with named fields"),
    }
}

/// Runs a model under the same floating-point rules on every worker.
struct Steady<M>(M);

impl<M: Model> Model for Steady<M> {
    fn score(&self, training: &Training, context: &Context) -> Result<Array2<f64>, ModelError> {
        linkfold_numeric::flushing_denormals(|| self.0.score(training, context))
    }

    fn memory(&self, background: &Background, links: usize) -> u64 {
        self.0.memory(background, links)
    }
}

pub fn kinds() -> &'static [Kind] {
    &KINDS
}

/// The built-in model of a setting.
pub fn build(setting: &Setting) -> Result<Box<dyn Model>, SettingError> {
    let built = (Kind::named(&setting.kind)?.read)(setting.parameters.clone());
    Ok(built.map_err(SettingError)?.0)
}
