//! What a reader must know of a run before trusting it: leaks, gaps and what went unchecked.

use crate::analysis::Entry;
use crate::words::{self, agreeing, list};
use linkfold_study::{Job, PlannedModel, Program, Results, Variant};

pub fn is_baseline(model: &PlannedModel) -> bool {
    model.settings[0].kind == "degree"
}

pub fn is_leak_free(job: &Job, variant: Variant) -> bool {
    variant != Variant::Leaky && job.about.derived_from_links.is_empty()
}

/// The variant that a run's report leads with.
pub fn main_variant(job: &Job) -> Variant {
    job.plan.variants()[0]
}

/// The user's own program behind a model, if it is one: its name, and what is known of it.
pub fn program<'a>(
    results: &'a Results,
    model: &'a PlannedModel,
) -> Option<(&'a str, Option<&'a Program>)> {
    let name = model.settings[0].program.as_deref()?;
    Some((name, results.programs.get(name)))
}

pub struct Trust<'a> {
    results: &'a Results,
    /// The name and the finished folds of each model on each variant.
    finished: Vec<(String, usize)>,
}

impl<'a> Trust<'a> {
    pub fn new(results: &'a Results) -> Self {
        let plan = &results.job.plan;
        let mut finished = Vec::new();
        for (place, variant) in plan.variants().into_iter().enumerate() {
            let note = ["", " (leaky)", " (shuffled)"][place];
            for model in &plan.models {
                let folds = Entry::outcomes(results, model, variant).len();
                finished.push((format!("{}{note}", model.name), folds));
            }
        }
        Self { results, finished }
    }

    pub fn is_leak_free(&self) -> bool {
        is_leak_free(&self.results.job, main_variant(&self.results.job))
    }

    pub fn is_partial(&self) -> bool {
        let all = self.results.job.plan.all_folds() as usize;
        self.finished.iter().any(|(_, folds)| *folds < all)
    }

    /// The models that are users' own programs.
    pub fn unverified(&self) -> Vec<&'a str> {
        self.programs(|_| true)
    }

    fn programs(&self, keep: impl Fn(Option<&Program>) -> bool) -> Vec<&'a str> {
        let models = self.results.job.plan.models.iter();
        (models.filter(|model| program(self.results, model).is_some_and(|(_, seen)| keep(seen))))
            .map(|model| model.name.as_str())
            .collect()
    }

    pub fn marks(&self) -> Vec<String> {
        let job = &self.results.job;
        let mut marks = Vec::new();
        if main_variant(job) == Variant::Leaky {
            marks.push("LEAKY, not leak-free: the similarities saw the held-out links".to_owned());
        } else if !self.is_leak_free() {
            marks.push("LEAKY, not leak-free: an input derives from the links".to_owned());
        }
        if self.is_partial() {
            let done = self.finished.iter().map(|(_, folds)| folds).sum();
            let all = job.plan.all_folds() as usize * self.finished.len();
            let [done, all] = [done, all].map(words::number);
            marks.push(format!("This report is partial: {done} of {all} fits"));
        }
        if let unverified @ [_, ..] = self.unverified().as_slice() {
            let names = list(unverified);
            marks.push(format!("Freedom from leaks is unverified for {names}"));
        }
        marks
    }

    pub fn caveats(&self) -> Vec<String> {
        [self.leaks(), self.gaps(), self.own_programs()].concat()
    }

    /// What was said of the inputs as they were read.
    pub fn notes(&self) -> Vec<String> {
        let about = &self.results.job.about;
        let trusted = (!about.taken_on_trust.is_empty()).then(|| {
            let inputs = about.taken_on_trust.join("; ");
            format!("Taken on trust, since linkfold cannot check it for leaks: {inputs}.")
        });
        trusted.into_iter().chain(about.notes.clone()).collect()
    }

    fn leaks(&self) -> Vec<String> {
        let job = &self.results.job;
        let mut caveats = Vec::new();
        if main_variant(job) == Variant::Leaky {
            caveats.push(
                "The study sets `leaky_similarities`, so the models saw the answers and these \
                 figures overstate their skill. `linkfold audit` measures by how much."
                    .to_owned(),
            );
        }
        if !job.about.derived_from_links.is_empty() {
            let inputs = job.about.derived_from_links.join("; ");
            caveats.push(format!(
                "Derived from the links, held-out ones too, and so able to give them away: {inputs}."
            ));
        }
        caveats
    }

    fn gaps(&self) -> Vec<String> {
        let plan = &self.results.job.plan;
        let (all, planned) = (plan.all_folds() as usize, plan.outer_folds() as usize);
        let mut caveats = Vec::new();
        if planned < all {
            let (planned, all) = (words::number(planned), words::count(all, "fold"));
            caveats.push(format!(
                "This is a trial: `limit` stops it after {planned} of {all}."
            ));
        }
        let behind = self.finished.iter().filter(|(_, folds)| *folds < planned);
        let behind = Vec::from_iter(behind.map(|(name, folds)| match all {
            1 => name.clone(),
            _ => format!("{} of {name}", words::count(planned - folds, "fold")),
        }));
        if !behind.is_empty() {
            caveats.push(format!("Results are missing for {}.", list(&behind)));
        }
        if let failures @ [_, ..] = self.results.failures.as_slice() {
            let tasks = words::count(failures.len(), "task");
            let were = agreeing(failures, "was", "were");
            caveats.push(format!("{tasks} failed and {were} set aside."));
        }
        caveats
    }

    fn own_programs(&self) -> Vec<String> {
        let mut caveats = Vec::new();
        if let names @ [_, ..] = self.unverified().as_slice() {
            let is = agreeing(names, "is a user's own program", "are users' own programs");
            caveats.push(format!(
                "{} {is}. Such a program is given training links only, in a fresh process for \
                 each fold, but what else it reads is unverified.",
                list(names)
            ));
        }
        let varying = self.programs(|seen| seen.is_some_and(|program| program.varies));
        if !varying.is_empty() {
            caveats.push(format!(
                "{} {} not deterministic: one task gave two different results, so another run \
                 may give other figures.",
                list(&varying),
                agreeing(&varying, "is", "are")
            ));
        }
        caveats
    }
}
