//! The ranked pairs of `linkfold predict`, in `predictions.tsv` and `summary.json`.

mod sections;

use crate::analysis::{Entry, tuning};
use crate::document::escape;
use crate::ranks_file::name_fields;
use crate::summary::{self, Object};
use crate::{naming, trust};
use linkfold_study::{
    Axis, Choice, Entity, Job, Outcome, Pair, PlannedModel, Prediction, Query, Results, ScoredPair,
    Variant,
};
use serde::Serialize;

pub struct Predictions<'a> {
    results: &'a Results,
    job: &'a Job,
    query: &'a Query,
    /// The entities that have a list of their own.
    subjects: Vec<Entity>,
    /// In the order of the study; `None` for a model that has not finished.
    models: Vec<(&'a PlannedModel, Option<&'a Prediction>)>,
}

/// How many of a hidden entity's links came back: in its own list, or else in the overall one.
#[derive(Serialize)]
struct Recovery {
    entity: String,
    links: usize,
    /// The length of the list.
    top: usize,
    recovered: usize,
    /// What its own list would hold if it were drawn at random.
    by_chance: Option<f64>,
}

impl<'a> Predictions<'a> {
    pub fn new(results: &'a Results, query: &'a Query) -> Self {
        let job = &results.job;
        let finished = |model| match Entry::outcomes(results, model, Variant::Plain) {
            [(_, Outcome::Prediction(prediction))] => (model, Some(prediction)),
            _ => (model, None),
        };
        Self {
            results,
            job,
            query,
            subjects: query.subjects(job.dataset.target.shape().1),
            models: job.plan.models.iter().map(finished).collect(),
        }
    }

    fn finished(&self) -> impl Iterator<Item = (&'a PlannedModel, &'a Prediction)> {
        (self.models.iter()).filter_map(|&(model, prediction)| Some((model, prediction?)))
    }

    /// The overall list, and then each subject's.
    fn lists(
        &self,
        of: &'a Prediction,
    ) -> impl Iterator<Item = (Option<Entity>, &'a [ScoredPair])> {
        let own = self.subjects.iter().zip(&of.by_entity);
        let own = own.map(|(&entity, list)| (Some(entity), list.as_slice()));
        [(None, of.overall.as_slice())].into_iter().chain(own)
    }

    /// `None` without evidence.
    fn is_confirmed(&self, pair: Pair) -> Option<bool> {
        Some(
            self.job
                .about
                .evidence
                .as_ref()?
                .binary_search(&pair)
                .is_ok(),
        )
    }

    /// `None` if nothing was hidden. A known link is only ever listed if it was.
    fn is_hidden_link(&self, pair: Pair) -> Option<bool> {
        (!self.query.hide.is_empty()).then(|| self.job.dataset.target.contains(pair))
    }

    fn confirmed(&self, list: &[ScoredPair]) -> Option<usize> {
        self.job.about.evidence.as_ref()?;
        let confirmed = |top: &&ScoredPair| self.is_confirmed(top.pair) == Some(true);
        Some(list.iter().filter(confirmed).count())
    }

    fn recoveries(&self, prediction: &'a Prediction) -> Vec<Recovery> {
        let target = &self.job.dataset.target;
        let recovery = |&entity: &Entity| {
            let own = self.lists(prediction).find(|list| list.0 == Some(entity));
            let list = own.map_or(prediction.overall.as_slice(), |list| list.1);
            let is_link = |pair| entity.is_in(pair) && target.contains(pair);
            let links = target
                .pairs()
                .iter()
                .filter(|&&link| entity.is_in(link))
                .count();
            let partners = [target.shape().1, target.shape().0][entity.axis as usize];
            Recovery {
                entity: naming::name(self.job, entity.axis, entity.index as usize).to_owned(),
                links,
                top: list.len(),
                recovered: list.iter().filter(|top| is_link(top.pair)).count(),
                by_chance: own.map(|_| (list.len() * links) as f64 / partners as f64),
            }
        };
        self.query.hide.iter().map(recovery).collect()
    }

    /// `predictions.tsv`: a line for each model, list and pair.
    pub fn file(&self) -> Vec<u8> {
        let (job, names) = (self.job, name_fields(self.job));
        let mut file = String::from(
            "model\tlist\tscope\trank\trow\tcolumn\trow_label\tcolumn_label\tscore\tleak_free",
        );
        file.extend(job.about.evidence.as_ref().map(|_| "\tconfirmed"));
        file.extend(self.query.hide.first().map(|_| "\thidden_link"));
        let leak_free = trust::is_leak_free(job, Variant::Plain);
        for (model, prediction) in self.finished() {
            let model = escape::tsv(&model.name);
            for (subject, pairs) in self.lists(prediction) {
                let (list, scope) = subject.map_or(("overall", "overall"), |entity| {
                    let side = entity.axis as usize;
                    (&names[side][entity.index as usize], ["row", "column"][side])
                });
                for &ScoredPair { pair, score, rank } in pairs {
                    let (row, column) = pair.cell();
                    file += &format!(
                        "\n{model}\t{list}\t{scope}\t{rank:?}\t{}\t{}\t{}\t{}\t{score:?}\t{leak_free}",
                        names[0][row],
                        names[1][column],
                        escape::tsv(naming::label(job, Axis::Rows, row)),
                        escape::tsv(naming::label(job, Axis::Columns, column)),
                    );
                    let marks = [self.is_confirmed(pair), self.is_hidden_link(pair)];
                    file.extend(marks.iter().flatten().map(|mark| format!("\t{mark}")));
                }
            }
        }
        (file + "\n").into_bytes()
    }

    pub fn summary(&self) -> Object {
        let name = |axis, index: u32| naming::name(self.job, axis, index as usize);
        let names = |all: &[Entity]| Vec::from_iter(all.iter().map(|e| name(e.axis, e.index)));
        let listed = |top: &ScoredPair| {
            Object::default()
                .with("rank", top.rank)
                .with("row", name(Axis::Rows, top.pair.row))
                .with("column", name(Axis::Columns, top.pair.column))
                .with("score", top.score)
                .with("confirmed", self.is_confirmed(top.pair))
                .with("hidden_link", self.is_hidden_link(top.pair))
        };
        let model = |&(model, prediction): &(&PlannedModel, Option<&'a Prediction>)| {
            Object::default()
                .with("name", &model.name)
                .with("finished", prediction.is_some())
                .with(
                    "confirmed",
                    prediction.and_then(|p| self.confirmed(&p.overall)),
                )
                .with("hidden", prediction.map(|p| self.recoveries(p)))
                .and(summary::setup(self.results, model))
                .with("chosen", prediction.and_then(|p| chosen(model, p)))
                .with_all(
                    "overall",
                    prediction.iter().flat_map(|p| &p.overall).map(listed),
                )
        };
        Object::default()
            .with("top", self.query.top)
            .with("for", names(&self.query.only))
            .with("hide", names(&self.query.hide))
            .with_all("models", self.models.iter().map(model))
    }
}

/// The parameters that tuning chose.
fn chosen(model: &PlannedModel, prediction: &Prediction) -> Option<tuning::Parameters> {
    let Choice(option) = prediction.choice?;
    tuning::options(model).into_iter().nth(option as usize)
}
