//! `ranks.tsv`: a line for each model, repeat, fold and held-out link.

use crate::document::escape;
use crate::metrics::Ranks;
use linkfold_study::{Axis, Job, Variant};
use serde::Serialize;

const HEADER: [&str; 17] = [
    "model",
    "repeat",
    "fold",
    "row",
    "column",
    "score",
    "rank",
    "candidates",
    "rank_in_column",
    "candidates_in_column",
    "rank_in_row",
    "candidates_in_row",
    "rank_in_stratum",
    "candidates_in_stratum",
    "stratum",
    "variant",
    "leak_free",
];

/// A tab-separated file in memory.
pub struct Tsv(csv::Writer<Vec<u8>>);

impl Tsv {
    pub fn new(header: &[&str]) -> Self {
        let mut builder = csv::WriterBuilder::new();
        let mut file = Self((builder.delimiter(b'\t').has_headers(false)).from_writer(Vec::new()));
        file.line(header);
        file
    }

    pub fn line(&mut self, fields: impl Serialize) {
        self.0.serialize(fields).expect("a line fits its header");
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.0.into_inner().expect("memory takes any write")
    }
}

pub fn ranks_file<'a>(
    job: &Job,
    models: impl Iterator<Item = (&'a str, Variant, &'a Ranks<'a>)>,
) -> Vec<u8> {
    let [rows, columns] = [Axis::Rows, Axis::Columns].map(|axis| {
        let names = job.dataset.background.entities(axis).names.iter();
        Vec::from_iter(names.map(|name| escape::spreadsheet(name)))
    });
    let mut file = Tsv::new(&HEADER);
    for (name, variant, ranks) in models {
        let name = escape::spreadsheet(name);
        let leak_free = variant != Variant::Leaky && job.about.derived_from_links.is_empty();
        for &(index, fold) in &ranks.folds {
            let id = job.plan.fold(index);
            for at in &fold.placements {
                let (row, column) = at.link.cell();
                file.line((
                    (&name, id.repeat, id.fold),
                    (&rows[row], &columns[column], at.score),
                    [at.overall, at.in_column, at.in_row, at.in_stratum]
                        .map(|pool| (pool.rank(), pool.candidates)),
                    if at.is_warm() { "warm" } else { "orphan" },
                    (variant, leak_free),
                ));
            }
        }
    }
    file.into_bytes()
}
