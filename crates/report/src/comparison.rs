//! Several runs side by side. Runs on the same data and folds form a group, and are paired.

use crate::analysis::{Entry, Field, Role};
use crate::document::{self, Block, Cell, Document, Places, Section, Table};
use crate::metrics::Metric;
use crate::sections::{curves, findings, overview, uncertainty};
use crate::summary::{self, Object};
use crate::trust::{self, Trust};
use crate::words::{self, list};
use crate::{files, naming};
use linkfold_study::{Goal, Results, Scheme};
use std::{io, path::Path};

const PLACES: Places = Places {
    page: "comparison.html",
    tables: "comparison-tables",
    figures: "comparison-figures",
};

type Run = (String, Results);

pub struct Comparison {
    document: Document,
    summary: String,
}

struct Group<'a> {
    runs: Vec<&'a Run>,
    /// The models of each run in turn.
    field: Field<'a>,
}

impl Comparison {
    /// Each run comes with the name that it is shown under.
    pub fn new(runs: &[(String, Results)]) -> Self {
        let mut members: Vec<Vec<&Run>> = Vec::new();
        for run in runs {
            match (members.iter_mut()).find(|group| difference(&group[0].1, &run.1).is_none()) {
                Some(group) => group.push(run),
                None => members.push(vec![run]),
            }
        }
        let groups = Vec::from_iter(members.into_iter().map(Group::new));
        let summary = Object::default()
            .with("format", summary::FORMAT)
            .with("paired", groups.len() == 1)
            .with_all("groups", groups.iter().map(Group::summary));
        Self {
            document: describe(runs, &groups),
            summary: summary.to_json(),
        }
    }

    /// What the terminal shows.
    pub fn text(&self) -> String {
        document::terminal::text(&self.document)
    }

    /// The contents of `comparison.json`.
    pub fn json(&self) -> String {
        self.summary.clone()
    }

    /// Writes every file of the comparison into `folder`. None has the name of a run's own file.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        self.document.write(folder, &PLACES)?;
        files::write(folder, "comparison.json", self.summary.as_bytes())
    }
}

/// Why two runs cannot be paired, if they cannot.
fn difference(a: &Results, b: &Results) -> Option<&'static str> {
    let plans = [&a.job.plan, &b.job.plan];
    let scheme = plans[0].validation.scheme;
    let is_drawn = !matches!(
        scheme,
        Scheme::LeaveOneOut | Scheme::Given { .. } | Scheme::Holdout
    );
    if plans
        .iter()
        .any(|plan| matches!(plan.goal, Goal::Predict(_)))
    {
        Some("a prediction has no folds")
    } else if a.dataset_hash != b.dataset_hash {
        Some("their data differ")
    } else if scheme != plans[1].validation.scheme {
        Some("their folds differ")
    } else if is_drawn && plans[0].seed != plans[1].seed {
        Some("their seeds differ, and so their folds")
    } else {
        None
    }
}

impl<'a> Group<'a> {
    fn new(runs: Vec<&'a Run>) -> Self {
        let mut entries = Vec::new();
        for (name, results) in &runs {
            for mut entry in Entry::all(results, trust::main_variant(&results.job)) {
                let mark = if entry.is_leak_free() { "" } else { " (leaky)" };
                entry.name = format!("{name}: {}{mark}", entry.name);
                entries.push(entry);
            }
        }
        let field = Field::new(&runs[0].1.job, entries);
        Self { runs, field }
    }

    fn names(&self) -> String {
        list(&Vec::from_iter(self.runs.iter().map(|run| &run.0)))
    }

    fn summary(&self) -> Object {
        let field = &self.field;
        let run = |run: &&Run| {
            Object::default()
                .with("name", &run.0)
                .and(summary::run(&run.1))
        };
        let owners =
            (self.runs.iter()).flat_map(|run| run.1.job.plan.models.iter().map(|_| &run.0));
        let model = |((index, entry), run): ((usize, &Entry), &String)| {
            let contests = field.contests.iter().filter(|c| c.model == index);
            summary::metrics(entry)
                .with("run", run)
                .with("model", &entry.model.name)
                .with("leak_free", entry.is_leak_free())
                .with_all("comparisons", contests.map(|c| summary::contest(field, c)))
        };
        Object::default()
            .with_all("runs", self.runs.iter().map(run))
            .and(summary::verdicts(field))
            .with_all(
                "models",
                field.entries.iter().enumerate().zip(owners).map(model),
            )
    }

    /// How each model changed from the first run that has its name.
    fn changes(&self) -> Vec<String> {
        const MAX_CHANGES: usize = 8;
        let field = &self.field;
        let contests = field.contests.iter().filter(|contest| {
            (contest.role, contest.metric) == (Role::Namesake, field.lead)
                && !field.entries[contest.model].is_baseline()
        });
        let changes = contests.take(MAX_CHANGES).map(|contest| {
            let [own, other] = [contest.model, contest.against].map(|at| &field.entries[at].name);
            let change = words::signed(contest.difference.estimate.value, 4);
            let (lead, verdict) = (
                naming::metric(field.job, field.lead),
                contest.verdict().word(),
            );
            format!("Against {other}, the {lead} of {own} differs by {change} ({verdict}).")
        });
        changes.collect()
    }

    /// Its files end in `number`, since every group has the same kinds.
    fn section(&self, number: usize) -> Section {
        let mut blocks = overview::section(&self.field).blocks;
        blocks.extend(curves::section(&self.field).blocks);
        blocks.extend(uncertainty::tests(&self.field).map(Block::Table));
        for block in &mut blocks {
            match block {
                Block::Table(table) => table.name += &format!("-{number}"),
                Block::Figures(all) => all.iter_mut().for_each(|f| f.name += &format!("-{number}")),
                Block::Paragraph(_) => {}
            }
        }
        Section::new(format!("On the folds of {}", self.names()), blocks)
    }
}

fn describe(runs: &[Run], groups: &[Group]) -> Document {
    let names = list(&Vec::from_iter(runs.iter().map(|run| &run.0)));
    let mut document = Document {
        title: format!("Comparison of {}", words::count(runs.len(), "run")),
        subtitle: match groups.len() {
            1 => format!("{names}: the same data and folds, so their models are paired"),
            _ => names,
        },
        sections: vec![Section::new("Runs", [Block::Table(run_table(groups))])],
        ..Document::default()
    };
    for (number, group) in (1..).zip(groups) {
        if let Some(why) = difference(&groups[0].runs[0].1, &group.runs[0].1).filter(|_| number > 1)
        {
            let [first, own] = [&groups[0], group].map(Group::names);
            (document.caveats).push(format!("Not paired, because {why}: {own} against {first}."));
        }
        if group.field.best().is_some() {
            let mut brief = overview::brief(&group.field);
            let job = group.field.job;
            brief.caption = format!("{}; {}:", naming::network(job), naming::scheme(job));
            document.brief.push(brief);
            document.findings.extend(findings::verdicts(&group.field));
            document.findings.extend(group.changes());
            document.caveats.extend(findings::caveats(&group.field));
            document.sections.push(group.section(number));
        }
    }
    if groups.len() > 1 {
        let unpaired = "No test is made between runs that are not paired. A gap between them may \
            come from their data or folds, and not from their models.";
        document.caveats.push(unpaired.to_owned());
        document.sections[0]
            .blocks
            .push(Block::Table(side_by_side(groups)));
    }
    for (name, results) in runs {
        let (trust, named) = (Trust::new(results), |text| format!("{name}: {text}"));
        document.marks.extend(trust.marks().into_iter().map(named));
        let caveats = [trust.caveats(), trust.notes()].concat();
        document.caveats.extend(caveats.into_iter().map(named));
    }
    document
}

fn run_table(groups: &[Group]) -> Table {
    let numbered = || {
        (1..)
            .zip(groups)
            .flat_map(|(n, g)| g.runs.iter().map(move |run| (n, *run)))
    };
    let text = |of: fn(&Run) -> String| numbered().map(move |(_, run)| Cell::Text(of(run)));
    Table::new(
        "runs",
        "Runs of one group have the same data and folds, and are paired.",
    )
    .with("Run", text(|run| run.0.clone()))
    .with("Group", numbered().map(|(number, _)| Cell::Count(number)))
    .with("Target", text(|run| naming::network(&run.1.job)))
    .with(
        "Data set hash",
        text(|run| format!("{:.12}…", run.1.dataset_hash.to_string())),
    )
    .with("Scheme", text(|run| naming::scheme(&run.1.job)))
    .with(
        "Seed",
        numbered().map(|(_, run)| Cell::Count(run.1.job.plan.seed)),
    )
}

fn side_by_side(groups: &[Group]) -> Table {
    let entries = || groups.iter().flat_map(|group| &group.field.entries);
    let caption = "Every model of every run, with 95% intervals; unpaired.";
    let table =
        Table::new("side-by-side", caption).with("Model", entries().map(|e| Cell::text(&e.name)));
    let metrics = [
        Metric::Auc,
        Metric::AucWarm,
        Metric::Aupr,
        Metric::BalancedAuc,
    ];
    metrics.into_iter().fold(table, |table, metric| {
        let cells = entries().map(|entry| Cell::Estimate(entry.estimate(metric)));
        table.with(naming::heading(groups[0].field.job, metric), cells)
    })
}
