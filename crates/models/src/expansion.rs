//! From a study's `[[model]]` tables to the models of a plan: checked, swept, tuned, and with the
//! `degree` baseline.

use crate::grid::{MAX_SETTINGS, combinations};
use crate::registry::{Table, in_users_words};
use crate::{Kind, SettingError};
use linkfold_study::{Criterion, ModelSpec, PlannedModel, Setting, Tuning};
use serde_json::Value;

const BASELINE: &str = "degree";
const EXTERNAL: &str = "external";
/// A model's name stands on each of its lines in `ranks.tsv`.
const MAX_NAME: usize = 200;
/// A day, in seconds.
const DEFAULT_TIME_LIMIT: u64 = 86_400;

/// An error names the line of the model's table.
pub fn expand(specs: &[ModelSpec]) -> Result<Vec<PlannedModel>, SettingError> {
    let baseline = specs
        .iter()
        .all(|spec| spec.kind != BASELINE)
        .then(|| ModelSpec {
            kind: BASELINE.to_owned(),
            ..ModelSpec::default()
        });
    let mut models: Vec<PlannedModel> = Vec::new();
    for spec in specs.iter().chain(&baseline) {
        let refuse = |why: String| SettingError(format!("[[model]] at line {}: {why}", spec.line));
        for model in expand_one(spec).map_err(refuse)? {
            if models.iter().any(|earlier| earlier.name == model.name) {
                let name = model.name;
                return Err(refuse(format!(
                    "two models are called `{name}`; give each its own `name`"
                )));
            }
            models.push(model);
        }
        if models
            .iter()
            .map(|model| model.settings.len())
            .sum::<usize>()
            > 2 * MAX_SETTINGS
        {
            return Err(refuse(format!(
                "the study has more than {} settings",
                2 * MAX_SETTINGS
            )));
        }
    }
    Ok(models)
}

fn expand_one(spec: &ModelSpec) -> Result<Vec<PlannedModel>, String> {
    let name = spec.name.as_ref().unwrap_or(&spec.kind);
    let is_long = name.chars().count() > MAX_NAME;
    if name.trim().is_empty() || name.contains(char::is_control) || is_long {
        return Err(format!(
            "`name` must be one line of up to {MAX_NAME} characters"
        ));
    }
    if name == BASELINE && spec.kind != BASELINE {
        return Err(format!("the name `{BASELINE}` belongs to the baseline"));
    }
    let mut fixed = spec.parameters.clone();
    let source = Source::of(spec, &mut fixed)?;
    let defaults = source.setting(Table::new())?.parameters;
    let grid = |table: &Table, title: &str| {
        combinations(table, &defaults).map_err(|why| format!("[model.{title}]: {why}"))
    };
    let (tuning, tuned) = match spec.tune.clone() {
        Some(mut table) => (Some(tuning(&mut table)?), grid(&table, "tune")?),
        None => (None, vec![Table::new()]),
    };
    let swept = match &spec.sweep {
        Some(table) => grid(table, "sweep")?,
        None => vec![Table::new()],
    };
    if swept.len() * tuned.len() > MAX_SETTINGS {
        return Err(format!(
            "sweep and tuning make more than {MAX_SETTINGS} settings"
        ));
    }
    let model = |point: &Table| {
        let setting = |choice| source.setting(merged([&fixed, point, choice])?);
        Ok(PlannedModel {
            name: swept_name(name, point),
            settings: tuned.iter().map(setting).collect::<Result<_, String>>()?,
            tuning,
            swept_from: spec.sweep.is_some().then(|| name.clone()),
            threshold: source.threshold(),
        })
    };
    swept.iter().map(model).collect()
}

enum Source {
    BuiltIn(&'static Kind),
    Program { name: String, probabilities: bool },
}

impl Source {
    /// Takes the keys that describe a user's program out of `parameters`.
    fn of(spec: &ModelSpec, parameters: &mut Table) -> Result<Self, String> {
        if spec.kind != EXTERNAL {
            return Kind::named(&spec.kind)
                .map(Self::BuiltIn)
                .map_err(|error| error.0);
        }
        if parameters.contains_key("command") {
            return Err(
                "a study never carries a `command`: give the model a `name`, and start \
                        `run` or `worker` with --model NAME=COMMAND"
                    .into(),
            );
        }
        let name = take(parameters, "program")?.or(spec.name.clone());
        Ok(Self::Program {
            name: name.ok_or("an external model needs the `name` under which workers offer it")?,
            probabilities: take(parameters, "probabilities")?.unwrap_or(false),
        })
    }

    fn setting(&self, mut parameters: Table) -> Result<Setting, String> {
        match self {
            Self::BuiltIn(kind) => kind.setting(&parameters).map_err(|error| error.0),
            Self::Program { name, .. } => {
                let limit =
                    (parameters.entry(Setting::TIME_LIMIT)).or_insert(DEFAULT_TIME_LIMIT.into());
                if !limit.as_f64().is_some_and(|seconds| seconds > 0.0) {
                    return Err("`time_limit` must be a number of seconds above 0".into());
                }
                Ok(Setting {
                    kind: EXTERNAL.to_owned(),
                    parameters,
                    program: Some(name.clone()),
                })
            }
        }
    }

    fn threshold(&self) -> Option<f64> {
        match self {
            Self::BuiltIn(kind) => kind.threshold,
            Self::Program { probabilities, .. } => probabilities.then_some(0.5),
        }
    }
}

/// Takes the keys that describe the tuning itself out of its table.
fn tuning(table: &mut Table) -> Result<Tuning, String> {
    let is_misnamed = |key: &&str| table.get(*key).is_some_and(Value::is_u64);
    if let Some(key) = ["k", "folds"].into_iter().find(is_misnamed) {
        return Err(format!(
            "[model.tune]: `{key}` is not a list; did you mean `inner_folds`?"
        ));
    }
    Ok(Tuning {
        folds: take(table, "inner_folds")?.unwrap_or(5),
        by: take(table, "by")?.unwrap_or(Criterion::Auc),
    })
}

fn take<T: serde::de::DeserializeOwned>(table: &mut Table, key: &str) -> Result<Option<T>, String> {
    let read = |value| serde_json::from_value(value).map_err(in_users_words);
    (table.remove(key).map(read).transpose()).map_err(|why| format!("`{key}`: {why}"))
}

fn merged(tables: [&Table; 3]) -> Result<Table, String> {
    let mut all = Table::new();
    for (key, value) in tables.into_iter().flatten() {
        if all.insert(key.clone(), value.clone()).is_some() {
            return Err(format!(
                "`{key}` is given twice; it may be fixed, tuned or swept"
            ));
        }
    }
    Ok(all)
}

/// Such as `katz[beta=0.1,length=3]`.
fn swept_name(name: &str, point: &Table) -> String {
    let show = |(key, value): (&String, &Value)| match value {
        Value::String(text) => format!("{key}={}", text.escape_debug()),
        other => format!("{key}={other}"),
    };
    match point.iter().map(show).collect::<Vec<_>>() {
        values if values.is_empty() => name.to_owned(),
        values => format!("{name}[{}]", values.join(",")),
    }
}
