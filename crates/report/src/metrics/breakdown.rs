//! A metric for each fold, entity or band of degrees.

use super::{Metric, Ranks, weighted_mean};
use linkfold_study::metrics::mean;
use linkfold_study::{Axis, Placement};
use serde::Serialize;

/// The metric in each of [`Ranks::groups`].
pub fn by_group(ranks: &Ranks, metric: Metric, by_repeat: bool) -> Vec<Option<f64>> {
    let terms = metric.terms(ranks);
    let mut rest = terms.as_slice();
    let values = ranks.groups(by_repeat).map(|folds| {
        let (own, later) = rest.split_at(folds.iter().map(|f| f.1.placements.len()).sum());
        rest = later;
        weighted_mean(own)
    });
    values.collect()
}

/// A mean of per-link AUCs in each fold where it is defined.
pub fn by_fold(ranks: &Ranks, metric: Metric) -> Vec<f64> {
    let auc = |link| metric.pool(link)?.auc();
    (ranks.folds.iter())
        .filter_map(|(_, fold)| mean(fold.placements.iter().filter_map(auc)))
        .collect()
}

/// A mean of per-link AUCs for each column entity.
pub fn by_column(ranks: &Ranks, metric: Metric) -> Vec<Option<f64>> {
    let columns = ranks.job.dataset.target.shape().1;
    let sums = sums(ranks, metric, columns, |link| link.link.column as usize);
    let mean = |(links, sum): (u64, f64)| (links > 0).then(|| sum / links as f64);
    sums.into_iter().map(mean).collect()
}

/// The held-out links whose entity kept between `from` and `to` training links.
#[derive(Serialize)]
pub struct Band {
    pub from: u32,
    pub to: u32,
    pub links: u64,
    pub auc: f64,
}

/// Bands of 0, 1, 2–3, 4–7, … training links, without the empty ones.
pub fn by_degree(ranks: &Ranks, axis: Axis) -> Vec<Band> {
    let bits = |link: &Placement| {
        let degree = [link.row_degree, link.column_degree][axis as usize];
        (u32::BITS - degree.leading_zeros()) as usize
    };
    let sums = sums(ranks, Metric::Auc, u32::BITS as usize + 1, bits);
    let band = |(bits, (links, sum)): (usize, (u64, f64))| {
        (links > 0).then(|| Band {
            from: ((1_u64 << bits) / 2) as u32,
            to: ((1_u64 << bits) - 1) as u32,
            links,
            auc: sum / links as f64,
        })
    };
    sums.into_iter().enumerate().filter_map(band).collect()
}

/// For each class, the number of links and the sum of their AUCs.
fn sums(
    ranks: &Ranks,
    metric: Metric,
    classes: usize,
    class: impl Fn(&Placement) -> usize,
) -> Vec<(u64, f64)> {
    let mut sums = vec![(0, 0.0); classes];
    for link in ranks.placements() {
        if let Some(auc) = metric.pool(link).and_then(|pool| pool.auc()) {
            let (links, sum) = &mut sums[class(link)];
            (*links, *sum) = (*links + 1, *sum + auc);
        }
    }
    sums
}
