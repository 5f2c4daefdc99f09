//! The fold assignments of a job, for other tools and for `scheme = "given"`.

use crate::document::escape;
use crate::ranks_file::name_fields;
use linkfold_study::{Axis, Evaluator, FoldId, Job, Scheme, Split, Variant};
use std::io::{self, BufWriter, Write};

/// Writes every fold of every repeat as a tab-separated file, whatever the study's limit.
///
/// A fold of links has a line for each held-out link (label 1) and for each candidate of its
/// balanced sample (label 0), which `scheme = "given"` reads back. A cold-start fold has a line
/// for each held-out entity: listing its links would lose which pairs are candidates.
pub fn write_folds(job: &Job, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    let names = name_fields(job);
    let types = [Axis::Rows, Axis::Columns]
        .map(|axis| escape::tsv(&job.dataset.background.entities(axis).type_name));
    let is_cold = job.plan.validation.scheme.is_cold_start();
    match is_cold {
        true => writeln!(out, "type\theld_out\tfold\trepeat")?,
        false => writeln!(out, "{}\t{}\tlabel\tfold\trepeat", types[0], types[1])?,
    }
    let evaluator = Evaluator::new(job.dataset.clone(), job.plan.clone());
    let folds = evaluator.folds(Variant::Plain);
    if folds.scheme == Scheme::LeaveOneOut {
        // A split for each link would take quadratic time.
        for repeat in 0..job.plan.validation.repeats {
            for (fold, link) in folds.dealing_order(repeat).into_iter().enumerate() {
                let (row, column) = (&names[0][link.cell().0], &names[1][link.cell().1]);
                writeln!(out, "{row}\t{column}\t1\t{fold}\t{repeat}")?;
            }
        }
        return out.flush();
    }
    for index in 0..job.plan.all_folds() {
        let id @ FoldId { repeat, fold } = job.plan.fold(index);
        let Split {
            held_out,
            balanced,
            block,
            ..
        } = folds.split(id);
        if is_cold {
            for (side, members) in [block.rows, block.columns].into_iter().enumerate() {
                let entities = names[side].iter().zip(members.into_iter().flatten());
                for (name, _) in entities.filter(|&(_, held_out)| held_out) {
                    writeln!(out, "{}\t{name}\t{fold}\t{repeat}", types[side])?;
                }
            }
            continue;
        }
        for (label, pairs) in [(1, held_out), (0, balanced)] {
            for (row, column) in pairs.into_iter().map(|pair| pair.cell()) {
                let (row, column) = (&names[0][row], &names[1][column]);
                writeln!(out, "{row}\t{column}\t{label}\t{fold}\t{repeat}")?;
            }
        }
    }
    out.flush()
}
