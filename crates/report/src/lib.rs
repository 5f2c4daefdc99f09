//! Metrics, statistics and reports from a run's results.

mod document;
mod files;
mod metrics;
mod ranks_file;

use linkfold_study::{Hash, Results, Variant};
use metrics::{Classification, Metric, Ranks, Retrieval};
use serde_json::{Value, json};
use std::{io, path::Path};
use unicode_width::UnicodeWidthStr;

pub struct Report<'a> {
    results: &'a Results,
    summary: Value,
    ranks: Vec<u8>,
}

impl<'a> Report<'a> {
    pub fn new(results: &'a Results) -> Self {
        let (job, plan) = (&results.job, &*results.job.plan);
        let mut all = Vec::new();
        for variant in plan.variants() {
            for model in &plan.models {
                let series = plan.series_of(model, variant);
                let outcomes = series.and_then(|series| results.outcomes.get(series as usize));
                let ranks = Ranks::new(plan, outcomes.map_or(&[], Vec::as_slice));
                all.push((model, variant, ranks));
            }
        }
        let ranks = ranks_file::ranks_file(job, all.iter().map(|m| (&*m.0.name, m.1, &m.2)));
        let models = all[..plan.models.len()].iter().map(|(model, _, ranks)| {
            let balanced = (Metric::BalancedAuc.value(ranks))
                .map(|auc| json!({"auc": auc, "aupr": Metric::BalancedAupr.value(ranks)}));
            json!({
                "name": model.name,
                "folds": ranks.folds.len(),
                "auc": Metric::Auc.value(ranks),
                "aupr": Metric::Aupr.value(ranks),
                "aupr_chance": ranks.aupr_chance(),
                "auc_local": Metric::AucLocal.value(ranks),
                "auc_local_mean": Metric::AucLocalMean.value(ranks),
                "auc_row_mean": Metric::AucRowMean.value(ranks),
                "auc_warm": Metric::AucWarm.value(ranks),
                "auc_orphan": Metric::AucOrphan.value(ranks),
                "orphan_links": ranks.placements().filter(|p| !p.is_warm()).count(),
                "balanced": balanced,
                "retrieval": Retrieval::new(ranks, Metric::Auc),
                "classification": model.threshold.and_then(|at| Classification::new(ranks, at)),
            })
        });
        let (rows, columns) = job.dataset.target.shape();
        let leaky = plan.variants()[0] == Variant::Leaky;
        let summary = json!({
            "format": 1,
            "digest": Hash::of(&ranks).to_string(),
            "leak_free": !leaky && job.about.derived_from_links.is_empty(),
            "partial": all.iter().any(|m| (m.2.folds.len() as u64) < plan.all_folds()),
            "dataset": {"rows": rows, "columns": columns, "links": job.dataset.target.len()},
            "models": Vec::from_iter(models),
            "failures": results.failures,
        });
        Self {
            results,
            summary,
            ranks,
        }
    }

    /// What the terminal shows.
    pub fn text(&self) -> String {
        let names = self.results.job.plan.models.iter().map(|m| &m.name);
        let width = names.clone().map(|name| name.width()).fold(5, usize::max);
        let keys = ["auc", "auc_warm", "auc_local", "aupr", "aupr_chance"];
        let mut text = format!("{:width$}", "model");
        text.extend(keys.map(|key| format!(" {key:>11}")));
        for (index, name) in names.enumerate() {
            text += &format!("\n{name:width$}");
            text.extend(
                keys.map(|key| match self.summary["models"][index][key].as_f64() {
                    Some(value) => format!(" {value:11.4}"),
                    None => format!(" {:>11}", "-"),
                }),
            );
        }
        if self.summary["partial"] == true {
            text += "\nThis report is partial.";
        }
        text.extend(self.results.failures.iter().map(|f| format!("\n{f}")));
        text + "\n"
    }

    /// The contents of `summary.json`.
    pub fn json(&self) -> String {
        format!("{:#}\n", self.summary)
    }

    /// Writes every file of the report into `folder`.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        files::write(folder, "ranks.tsv", &self.ranks)?;
        files::write(folder, "summary.json", self.json().as_bytes())
    }
}
