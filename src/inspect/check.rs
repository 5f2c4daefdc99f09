//! `linkfold check`: what a study's files hold, and what running it would take.

use crate::{failure::Failure, job, output::print};
use linkfold_input::{Account, Reading};
use linkfold_study::words::{counted, printable};
use linkfold_study::{Axis, Goal, Job};
use serde_json::{Map, Value, json};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Options {
    /// The study file
    study: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Time a little of each model, and estimate the core-hours of the run
    #[arg(long)]
    estimate: bool,
}

struct Findings {
    job: Job,
    files: Vec<Account>,
    /// For each built-in model, if they were asked for.
    core_seconds: Option<Vec<(String, f64)>>,
}

pub fn run(options: &Options) -> Result<(), Failure> {
    let Reading { study, files } =
        linkfold_input::read(&options.study).map_err(Failure::bad_input)?;
    let job = job::plan(&options.study, study, Goal::Evaluate)?;
    let findings = Findings {
        core_seconds: (options.estimate)
            .then(|| linkfold_models::core_seconds(&job, linkfold_worker::allowed_memory()))
            .transpose()?,
        job,
        files,
    };
    let text = match options.json {
        true => format!("{:#}\n", findings.json()),
        false => findings
            .lines()
            .iter()
            .map(|line| printable(line) + "\n")
            .collect(),
    };
    print(&text)
}

impl Findings {
    fn is_leak_free(&self) -> bool {
        !self.job.plan.validation.leaky_similarities && self.job.about.derived_from_links.is_empty()
    }

    fn json(&self) -> Value {
        let Job {
            dataset,
            plan,
            about,
        } = &self.job;
        let background = &dataset.background;
        let type_name = |of: usize| &background.entities[of].type_name;
        let entities: Map<String, Value> = (background.entities.iter())
            .map(|entities| (entities.type_name.clone(), entities.names.len().into()))
            .collect();
        let side_relations = background.side_relations.iter().map(|side| {
            json!({"between": side.between.map(|of| type_name(of.0)), "links": side.links.len()})
        });
        let similarities = background.supplied.iter().map(|supplied| {
            let covered = supplied.covered.iter().filter(|&&covered| covered).count();
            json!({"of": type_name(supplied.of.0), "covered": covered})
        });
        let files = self.files.iter().map(|file| {
            json!({"role": file.role, "path": file.path.to_string_lossy(), "read_as": file.description})
        });
        let models = plan.models.iter().map(|model| {
            let mut timed = self.core_seconds.iter().flatten();
            let hours = timed
                .find(|(name, _)| *name == model.name)
                .map(|(_, s)| s / 3600.0);
            json!({"name": model.name, "kind": model.settings[0].kind, "core_hours": hours})
        });
        json!({
            "rows": background.count(Axis::Rows),
            "columns": background.count(Axis::Columns),
            "links": dataset.target.len(),
            "between": [type_name(0), type_name(1)],
            "entities": entities,
            "side_relations": Value::from_iter(side_relations),
            "similarities": Value::from_iter(similarities),
            "files": Value::from_iter(files),
            "notes": about.notes,
            "leak_free": self.is_leak_free(),
            "derived_from_links": about.derived_from_links,
            "taken_on_trust": about.taken_on_trust,
            "scheme": plan.validation.scheme.name(),
            "folds": plan.outer_folds(),
            "models": Value::from_iter(models),
            "tasks": plan.tasks(),
            "core_hours": self.total_seconds().map(|seconds| seconds / 3600.0),
        })
    }

    fn total_seconds(&self) -> Option<f64> {
        Some(
            self.core_seconds
                .as_ref()?
                .iter()
                .map(|(_, seconds)| seconds)
                .sum(),
        )
    }

    fn lines(&self) -> Vec<String> {
        let mut lines = self.data_lines();
        lines.extend([String::new(), "Files".to_owned()]);
        for file in &self.files {
            lines.push(format!("  {}: {}", file.role, file.path.display()));
            lines.push(format!("    {}", file.description));
        }
        let about = &self.job.about;
        let mut notes = about.notes.clone();
        let mut note = |lead: &str, inputs: &[String]| {
            notes.extend((!inputs.is_empty()).then(|| format!("{lead}: {}.", inputs.join(", "))));
        };
        note("Taken on trust", &about.taken_on_trust);
        note(
            "NOT LEAK-FREE, as derived from links",
            &about.derived_from_links,
        );
        if self.job.plan.validation.leaky_similarities {
            notes.push("NOT LEAK-FREE: `leaky_similarities` is set.".to_owned());
        }
        if !notes.is_empty() {
            lines.extend([String::new(), "Notes".to_owned()]);
            lines.extend(notes.iter().map(|note| format!("  {note}")));
        }
        lines.push(String::new());
        lines.extend(self.plan_lines());
        lines
    }

    fn data_lines(&self) -> Vec<String> {
        let dataset = &self.job.dataset;
        let (background, target) = (&dataset.background, &dataset.target);
        let (rows, columns) = target.shape();
        let links = counted(target.len(), "link");
        let mut lines = vec![format!(
            "Target: {links} between {rows} rows and {columns} columns"
        )];
        let (of_rows, of_columns) = target.degrees();
        let degrees = [("Rows", of_rows), ("Columns", of_columns)];
        for (nth, entities) in background.entities.iter().enumerate() {
            let (count, type_name) = (entities.names.len(), &entities.type_name);
            let first = entities.names[..count.min(3)].join(" | ");
            let first = if count > 3 { first + " | …" } else { first };
            let (side, unlinked) = degrees
                .get(nth)
                .map_or(("Side type", 0), |(side, degrees)| {
                    (side, degrees.iter().filter(|&&degree| degree == 0).count())
                });
            let unlinked = (unlinked > 0).then(|| format!(", {unlinked} with no link"));
            lines.push(format!(
                "{side}: {count} {type_name}{} ({first})",
                unlinked.unwrap_or_default()
            ));
        }
        for side in &background.side_relations {
            let [rows, columns] = side.between.map(|of| &background.entities(of).type_name);
            let links = counted(side.links.len(), "link");
            lines.push(format!(
                "Side relation: {links} between {rows} and {columns}"
            ));
        }
        lines
    }

    fn plan_lines(&self) -> Vec<String> {
        let plan = &self.job.plan;
        let names: Vec<&str> = plan
            .models
            .iter()
            .map(|model| model.name.as_str())
            .collect();
        let (scheme, folds) = (
            plan.validation.scheme.name(),
            counted(plan.outer_folds() as usize, "fold"),
        );
        let mut lines = vec![
            format!("Models: {}", names.join(", ")),
            format!(
                "Validation: {scheme}, {folds}; {}",
                counted(plan.tasks() as usize, "task")
            ),
        ];
        let (Some(models), Some(total)) = (&self.core_seconds, self.total_seconds()) else {
            lines.push("Add --estimate for the core-hours that this will take.".to_owned());
            return lines;
        };
        lines.push(format!("Estimate: {}", cost(total)));
        lines.extend(
            models
                .iter()
                .map(|(name, seconds)| format!("  {name}: {}", cost(*seconds))),
        );
        if models.len() < names.len() {
            lines.push("  Your own programs are not timed.".to_owned());
        }
        lines
    }
}

fn cost(seconds: f64) -> String {
    match seconds / 3600.0 {
        hours @ 0.1.. => format!("{hours:.1} core-hours"),
        hours => format!("{hours:.4} core-hours ({seconds:.1} core-seconds)"),
    }
}
