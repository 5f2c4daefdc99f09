//! What the results mean, in plain sentences.

use crate::analysis::{Field, Role, Verdict};
use crate::metrics::{Metric, implied::Implied};
use crate::naming;
use crate::words::{self, agreeing, list, percent};
use linkfold_study::{Axis, EntityType, Job, Scheme};

/// Which model leads, and which beat the baseline.
pub fn verdicts(field: &Field) -> Vec<String> {
    [leader(field), baseline(field)]
        .into_iter()
        .flatten()
        .collect()
}

/// The models with this verdict against the one in `role`.
fn judged<'a>(field: &'a Field, role: Role, verdict: Verdict) -> Vec<&'a str> {
    let contests = field.contests.iter();
    (contests.filter(|c| (c.metric, c.role, c.verdict()) == (field.lead, role, verdict)))
        .map(|contest| field.entries[contest.model].name.as_str())
        .collect()
}

fn leader(field: &Field) -> Option<String> {
    let best = &field.entries[field.best()?];
    let lead = naming::metric(field.job, field.lead);
    let estimate = words::estimate(best.estimate(field.lead)?);
    let [behind, level] = [Verdict::Worse, Verdict::Unclear].map(|v| judged(field, Role::Best, v));
    let rest = match (list(&behind), list(&level)) {
        _ if field.entries.len() == 1 => return Some(format!("The {lead} is {estimate}.")),
        _ if behind.is_empty() && level.is_empty() => String::new(),
        _ if level.is_empty() && behind.len() > 2 && behind.len() + 1 == field.entries.len() => {
            " It is clearly ahead of every other model.".to_owned()
        }
        (behind, _) if level.is_empty() => format!(" It is clearly ahead of {behind}."),
        (_, level) if behind.is_empty() => format!(" These data cannot tell it from {level}."),
        (behind, level) => {
            format!(" It is clearly ahead of {behind}, but these data cannot tell it from {level}.")
        }
    };
    Some(format!(
        "{} has the highest {lead}, {estimate}.{rest}",
        best.name
    ))
}

fn baseline(field: &Field) -> Option<String> {
    let baseline = &field.entries[field.baseline()?];
    let score = |metric| {
        let value = words::metric(baseline.value(metric)?);
        let article = if metric == Metric::AucWarm { "a" } else { "an" };
        Some(format!(
            "{article} {} of {value}",
            naming::metric(field.job, metric)
        ))
    };
    let scores = Vec::from_iter(field.aucs().into_iter().filter_map(score));
    let (name, scores) = (&baseline.name, list(&scores));
    let mut sentence = format!("Merely counting each entity's links ({name}) gives {scores}.");
    let [better, worse, unclear] = [Verdict::Better, Verdict::Worse, Verdict::Unclear]
        .map(|verdict| judged(field, Role::Baseline, verdict));
    if !better.is_empty() {
        let beat = agreeing(&better, "beats", "beat");
        sentence += &format!(" {} clearly {beat} that.", list(&better));
    } else if !(worse.is_empty() && unclear.is_empty()) {
        sentence += " No model clearly beats that.";
    }
    if !worse.is_empty() {
        let does = agreeing(&worse, "does", "do");
        sentence += &format!(" {} {does} clearly worse.", list(&worse));
    }
    Some(sentence)
}

/// What makes these folds easier or harder than they look.
pub fn about_the_folds(field: &Field) -> Vec<String> {
    let why_this_metric = match field.job.plan.validation.scheme.is_cold_start() {
        true => popularity(field),
        false => orphans(field),
    };
    let sentences = [why_this_metric, implied(field), chance(field)];
    sentences.into_iter().flatten().collect()
}

fn orphans(field: &Field) -> Option<String> {
    let ranks = &field.fullest()?.ranks;
    let [row, column] = [Axis::Rows, Axis::Columns].map(|axis| naming::type_name(field.job, axis));
    let share = |orphans| {
        let links = words::count(ranks.links(), "held-out link");
        let is = if orphans == 1 {
            "is an orphan"
        } else {
            "are orphans"
        };
        format!("{} of {links} {is}", words::number(orphans))
    };
    let meaning = format!("the {row} or the {column} has no training link");
    let remedy = "Verdicts therefore rest on the warm AUC, which leaves such pairs out.";
    match (ranks.orphan_links(), field.lead) {
        (0, Metric::AucWarm) => Some(format!(
            "Some candidates are orphans, and easy to rule out: {meaning}. {remedy}"
        )),
        (0, _) => None,
        (orphans, Metric::AucWarm) => Some(format!(
            "{}: {meaning}, and an empty profile can give the pair away. {remedy}",
            share(orphans)
        )),
        (orphans, _) => Some(format!(
            "{}: {meaning}, and an empty profile can give the pair away. There is no warm AUC to \
             check this against.",
            share(orphans)
        )),
    }
}

fn popularity(field: &Field) -> Option<String> {
    let [new, known] = match field.job.plan.validation.scheme {
        Scheme::NewRows { .. } => [Axis::Rows, Axis::Columns],
        Scheme::NewColumns { .. } => [Axis::Columns, Axis::Rows],
        _ => return None,
    }
    .map(|axis| naming::type_name(field.job, axis));
    let (news, knowns) = (words::plural(&new), words::plural(&known));
    let start = format!(
        "For new {news}, the AUC over all pairs rewards knowing which {knowns} are popular."
    );
    Some(match field.lead {
        Metric::Auc => format!(
            "{start} With one new {new} to a fold there is no AUC within each {known}, so only a \
             lead over the baseline shows skill; set `k` to get one."
        ),
        _ => {
            format!("{start} Verdicts rest on the AUC within each {known}, where that is no help.")
        }
    })
}

fn implied(field: &Field) -> Option<String> {
    let ranks = &field.fullest()?.ranks;
    let implied = Implied::new(ranks)?;
    let range = match [implied.lowest_fold, implied.highest_fold].map(percent) {
        [low, high] if low != high && ranks.links() >= 10 * ranks.folds.len() => {
            format!(" ({low} to {high} in a fold)")
        }
        _ => String::new(),
    };
    Some(format!(
        "{} of the held-out links{range} are implied by a training link to a more specific term \
         of the ontology. Finding those takes no skill.",
        percent(implied.share)
    ))
}

fn chance(field: &Field) -> Option<String> {
    let chance = words::metric(field.fullest()?.ranks.aupr_chance()?);
    let [rows, columns] = naming::types(field.job);
    Some(format!(
        "Chance is 0.5 for an AUC and {chance} for the AUPR. The 95% intervals (a two-way \
         jackknife) are for networks like this one, with other {rows} and other {columns}."
    ))
}

pub fn caveats(field: &Field) -> Vec<String> {
    let mut caveats = blindness(field);
    let mut sweeps = Vec::from_iter(field.entries.iter().flat_map(|e| &e.model.swept_from));
    sweeps.dedup();
    if !sweeps.is_empty() {
        caveats.push(format!(
            "The best row of a sweep ({}) is optimistic, since it was picked on the folds that \
             score it. For a figure to publish, use [model.tune].",
            list(&sweeps)
        ));
    }
    caveats
}

/// Says where a model has nothing to tell the new entities apart by.
fn blindness(field: &Field) -> Vec<String> {
    let (new, metric): (&[Axis], _) = match field.job.plan.validation.scheme {
        Scheme::NewRows { .. } => (&[Axis::Rows], Metric::AucLocalMean),
        Scheme::NewColumns { .. } => (&[Axis::Columns], Metric::AucRowMean),
        Scheme::NewBoth { .. } => (&[Axis::Rows, Axis::Columns], Metric::Auc),
        _ => return Vec::new(),
    };
    let types = naming::types(field.job);
    let undescribed = new.iter().filter(|&&axis| !is_described(field.job, axis));
    let mut caveats = Vec::from_iter(undescribed.map(|&axis| {
        format!(
            "The study has no similarity or side relation for {}, so a model has nothing to tell \
             the new ones apart by.",
            types[axis as usize]
        )
    }));
    let models = field.ranked().map(|(_, entry)| entry);
    let blind = models.filter(|entry| !entry.is_baseline() && entry.ranks.all_tie(metric));
    let blind = Vec::from_iter(blind.map(|entry| &entry.name));
    if !blind.is_empty() && caveats.len() < new.len() {
        caveats.push(format!(
            "{} {} nothing to tell the new {} apart by: they all get the same scores.",
            list(&blind),
            agreeing(&blind, "has", "have"),
            list(&Vec::from_iter(
                new.iter().map(|&axis| &types[axis as usize])
            )),
        ));
    }
    caveats
}

/// Whether anything but the target links says what the entities of a side are like.
fn is_described(job: &Job, axis: Axis) -> bool {
    let (background, own) = (&job.dataset.background, EntityType::from(axis));
    background.supplied(own).next().is_some()
        || (background.side_relations.iter()).any(|side| side.between.contains(&own))
}
