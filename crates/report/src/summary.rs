//! `summary.json`. Keys may be added within a format; none changes its meaning.

use crate::analysis::{Audit, Contest, Entry, Field, tuning};
use crate::metrics::{Classification, Metric, Retrieval, breakdown, implied::Implied};
use crate::stats::{Difference, LEVEL};
use crate::trust::{self, Trust};
use linkfold_study::{Axis, Goal, Hash, PlannedModel, Results};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub const FORMAT: u32 = 1;

/// A JSON object whose keys stay in the order given, so that the file reads from the top.
#[derive(Default)]
pub struct Object(Vec<(&'static str, Member)>);

#[derive(Serialize)]
#[serde(untagged)]
enum Member {
    Value(Value),
    Objects(Vec<Object>),
}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, member)| (key, member)))
    }
}

impl Object {
    pub fn with(mut self, key: &'static str, value: impl Serialize) -> Self {
        self.0.push((key, Member::Value(json!(value))));
        self
    }

    pub fn with_all(mut self, key: &'static str, all: impl IntoIterator<Item = Self>) -> Self {
        self.0.push((key, Member::Objects(Vec::from_iter(all))));
        self
    }

    pub fn and(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a summary is plain data") + "\n"
    }
}

/// `body` has what depends on the goal; `digest` is the hash of the file of ranks or predictions.
pub fn summary(results: &Results, digest: Hash, body: Object) -> Object {
    let head = Object::default().with("format", FORMAT);
    (head.with("digest", digest.to_string()).and(run(results)))
        .and(body)
        .with("failures", &results.failures)
}

/// What a run was, and how far it can be trusted.
pub fn run(results: &Results) -> Object {
    let (job, plan, trust) = (&results.job, &results.job.plan, Trust::new(results));
    let (rows, columns) = job.dataset.target.shape();
    let types =
        [Axis::Rows, Axis::Columns].map(|axis| &job.dataset.background.entities(axis).type_name);
    let dataset = json!({
        "rows": rows,
        "columns": columns,
        "links": job.dataset.target.len(),
        "between": types,
        "hash": results.dataset_hash.to_string(),
    });
    let validation = json!({
        "scheme": plan.validation.scheme.name(),
        "folds": plan.folds,
        "repeats": plan.validation.repeats,
        "limit": plan.validation.limit,
        "leaky_similarities": plan.validation.leaky_similarities,
    });
    let (goal, validation) = match plan.goal {
        Goal::Evaluate => ("evaluate", validation),
        Goal::Audit => ("audit", validation),
        Goal::Predict(_) => ("predict", Value::Null),
    };
    Object::default()
        .with("leak_free", trust.is_leak_free())
        .with("partial", trust.is_partial())
        .with("goal", goal)
        .with("release", crate::RELEASE)
        .with("fingerprint", results.fingerprint.to_string())
        .with("seed", plan.seed)
        .with("dataset", dataset)
        .with("validation", validation)
        .with("derived_from_links", &job.about.derived_from_links)
        .with("taken_on_trust", &job.about.taken_on_trust)
        .with("unverified", trust.unverified())
        .with("notes", &job.about.notes)
}

/// What a model is, whatever the goal.
pub fn setup(results: &Results, model: &PlannedModel) -> Object {
    let program = trust::program(results, model).map(|(name, seen)| {
        json!({
            "name": name,
            "version": seen.map(|program| &program.version),
            "varies": seen.is_some_and(|program| program.varies),
            "leak_free": "unverified",
        })
    });
    Object::default()
        .with("kind", &model.settings[0].kind)
        .with("parameters", tuning::fixed(model))
        .with("swept_from", &model.swept_from)
        .with("program", program)
}

/// The body of an evaluation or an audit.
pub fn evaluation(results: &Results, field: &Field, audit: Option<&Audit>) -> Object {
    let model = |(index, entry): (usize, &Entry)| {
        let narrower = |metric| (metric, entry.narrower(metric));
        let by_degree = |axis| breakdown::by_degree(&entry.ranks, axis);
        let [rows, columns] = [Axis::Rows, Axis::Columns].map(by_degree);
        let contests = field.contests.iter().filter(|c| c.model == index);
        let narrower = BTreeMap::from_iter(field.aucs().into_iter().map(narrower));
        metrics(entry)
            .with("intervals_over", narrower)
            .with_all("comparisons", contests.map(|c| contest(field, c)))
            .with("by_degree", json!({"rows": rows, "columns": columns}))
            .with("audit", audit.map(|audit| audited(audit, index, entry)))
            .and(setup(results, entry.model))
            .with("tuning", tuned(entry))
    };
    let implied = field.fullest().and_then(|entry| Implied::new(&entry.ranks));
    verdicts(field)
        .with("implied_links", implied)
        .with_all("models", field.entries.iter().enumerate().map(model))
}

/// What the verdicts rest on, and which model leads.
pub fn verdicts(field: &Field) -> Object {
    let statistics = json!({
        "level": LEVEL,
        "method": "two-way jackknife over rows and columns",
        "intervals_for": "the mean over networks like this one, with other rows and columns",
        "method_over_folds": "corrected resampled t",
        "correction": "Holm, over all pairs of models",
    });
    Object::default()
        .with("lead_metric", field.lead)
        .with("best", field.best().map(|best| &field.entries[best].name))
        .with("statistics", statistics)
}

pub fn metrics(entry: &Entry) -> Object {
    let (ranks, value) = (&entry.ranks, |metric| entry.value(metric));
    let balanced = value(Metric::BalancedAuc)
        .map(|auc| json!({"auc": auc, "aupr": value(Metric::BalancedAupr)}));
    let interval = |metric| (metric, entry.estimate(metric).and_then(|e| e.interval));
    let threshold = entry.model.threshold;
    Object::default()
        .with("name", &entry.name)
        .with("folds", ranks.folds.len())
        .with("auc", value(Metric::Auc))
        .with("aupr", value(Metric::Aupr))
        .with("aupr_chance", ranks.aupr_chance())
        .with("auc_local", value(Metric::AucLocal))
        .with("auc_local_mean", value(Metric::AucLocalMean))
        .with("auc_row_mean", value(Metric::AucRowMean))
        .with("auc_warm", value(Metric::AucWarm))
        .with("auc_orphan", value(Metric::AucOrphan))
        .with("held_out_links", ranks.links())
        .with("orphan_links", ranks.orphan_links())
        .with("balanced", balanced)
        .with(
            "classification",
            threshold.and_then(|at| Classification::new(ranks, at)),
        )
        .with("retrieval", Retrieval::new(ranks, Metric::Auc))
        .with(
            "retrieval_in_column",
            Retrieval::new(ranks, Metric::AucLocalMean),
        )
        .with("intervals", BTreeMap::from(Metric::ALL.map(interval)))
}

pub fn contest(field: &Field, contest: &Contest) -> Object {
    Object::default()
        .with("metric", contest.metric)
        .with("against", &field.entries[contest.against].name)
        .with("role", contest.role)
        .with("folds", contest.folds)
        .and(difference(contest.difference))
        .with("p_adjusted", contest.p_adjusted)
        .with("verdict", contest.verdict())
}

fn difference(difference: Difference) -> Object {
    Object::default()
        .with("difference", difference.estimate.value)
        .with("interval", difference.estimate.interval)
        .with("p", difference.p)
}

fn audited(audit: &Audit, index: usize, plain: &Entry) -> Value {
    let sources = audit.sources(index, plain, Metric::Auc);
    json!({
        "leaky": metrics(&audit.leaky[index]),
        "shuffled": metrics(&audit.shuffled[index]),
        "leak": sources.leak.map(difference),
        "degree_share": sources.degree_share,
        "from_orphans": sources.orphans,
    })
}

fn tuned(entry: &Entry) -> Option<Value> {
    let (how, options) = (entry.model.tuning?, tuning::options(entry.model));
    let chosen = Vec::from_iter(tuning::choices(entry).into_iter().map(
        |(id, option)| json!({"repeat": id.repeat, "fold": id.fold, "parameters": options[option]}),
    ));
    Some(json!({"inner_folds": how.folds, "by": how.by, "settings": options, "chosen": chosen}))
}
