//! `ranks.tsv`: a line for each model, repeat, fold and held-out link.

use crate::analysis::Entry;
use crate::document::escape;
use linkfold_study::{Axis, Job, Placement};
use std::borrow::Cow;

const HEADER: &str = "model\trepeat\tfold\trow\tcolumn\tscore\trank\tcandidates\t\
    rank_in_column\tcandidates_in_column\trank_in_row\tcandidates_in_row\t\
    rank_in_stratum\tcandidates_in_stratum\tstratum\tvariant\tleak_free\n";

/// The names of the rows and of the columns, as fields of a tab-separated file.
pub fn name_fields(job: &Job) -> [Vec<Cow<'_, str>>; 2] {
    [Axis::Rows, Axis::Columns].map(|axis| {
        let names = job.dataset.background.entities(axis).names.iter();
        names.map(|name| escape::tsv(name)).collect()
    })
}

/// A run can have millions of lines, so names are escaped once and numbers bypass `fmt`.
pub fn ranks_file<'a>(job: &Job, entries: impl Iterator<Item = &'a Entry<'a>>) -> Vec<u8> {
    let [rows, columns] = name_fields(job);
    let mut file = String::from(HEADER);
    for entry in entries {
        let name = escape::tsv(&entry.model.name);
        let end = format!("\t{}\t{}\n", entry.variant_name(), entry.is_leak_free());
        for &(index, fold) in &entry.ranks.folds {
            let id = job.plan.fold(index);
            for at in &fold.placements {
                let (row, column) = at.link.cell();
                file += &name;
                push_count(&mut file, id.repeat.into());
                push_count(&mut file, id.fold.into());
                file.extend(["\t", &rows[row], "\t", &columns[column], "\t"]);
                push_standing(&mut file, at);
                file += &end;
            }
        }
    }
    file.into_bytes()
}

fn push_standing(file: &mut String, at: &Placement) {
    file.push_str(ryu::Buffer::new().format(at.score));
    for pool in [at.overall, at.in_column, at.in_row, at.in_stratum] {
        push_count(file, pool.rank() as u64);
        file.push_str(if pool.tied % 2 == 0 { ".0" } else { ".5" });
        push_count(file, pool.candidates.into());
    }
    file.push_str(if at.is_warm() { "\twarm" } else { "\torphan" });
}

fn push_count(file: &mut String, count: u64) {
    file.push('\t');
    file.push_str(itoa::Buffer::new().format(count));
}
