//! The similarities that a [`Training`] serves, rebuilt from its links in every fold.

mod gip;
mod groups;
mod neighbourhood;
#[cfg(test)]
mod tests;

pub use gip::{Gip, gip};
pub use groups::Groups;

use crate::{Axis, Background, EntityType, Links, Supplied, Training};
use linkfold_numeric::{add_scaled, vectorized};
use ndarray::{Array2, ArrayView2};

impl Training {
    pub fn gip(&self, axis: Axis) -> Array2<f64> {
        self.gip_between(axis, Gip::Plain, &self.background().everyone(axis))
    }

    /// GIP between some distinct entities, in the order given.
    pub(crate) fn gip_between(&self, axis: Axis, form: Gip, entities: &[u32]) -> Array2<f64> {
        gip::between(self.profiles(), axis, form, entities)
    }

    /// The mean of GIP and of each supplied similarity that covers both entities.
    pub fn combined(&self, axis: Axis, form: Gip) -> Array2<f64> {
        self.combined_between(axis, form, &self.background().everyone(axis))
    }

    /// [`Training::combined`] between some distinct entities, in the order given.
    pub fn combined_between(&self, axis: Axis, form: Gip, entities: &[u32]) -> Array2<f64> {
        let gip = self.gip_between(axis, form, entities);
        let mean = |gip, sum, count| (gip + sum) / (1.0 + count);
        self.background().blend(axis.into(), entities, gip, mean)
    }

    /// The mean of the supplied similarities that cover both entities, and GIP where none does.
    pub fn supplied_or_gip_between(&self, axis: Axis, entities: &[u32]) -> Array2<f64> {
        let gip = self.gip_between(axis, Gip::Plain, entities);
        self.background().blend(axis.into(), entities, gip, mean_or)
    }

    /// The rows' functional similarity, given a similarity of the columns.
    pub fn functional(&self, columns: ArrayView2<f64>) -> Array2<f64> {
        functional(self.profiles(), columns)
    }
}

impl Background {
    /// The mean of the supplied similarities that cover each pair, and 0 where none does.
    /// `None` if the type has no supplied similarity.
    pub fn mean_supplied(&self, of: EntityType) -> Option<Array2<f64>> {
        let zeros = Array2::zeros(self.supplied(of).next()?.values.dim());
        Some(self.blend(of, &self.everyone(of), zeros, mean_or))
    }

    fn everyone(&self, of: impl Into<EntityType>) -> Vec<u32> {
        (0..self.count(of) as u32).collect()
    }

    /// Replaces each value by `rule(value, sum, count)` of the supplied similarities that cover its
    /// two entities. The rule must leave a value alone if the count is 0.
    fn blend(
        &self,
        of: EntityType,
        entities: &[u32],
        mut matrix: Array2<f64>,
        rule: impl Fn(f64, f64, f64) -> f64,
    ) -> Array2<f64> {
        let covers = |supplied: &Supplied| -> Vec<f64> {
            let covered = |&entity: &u32| f64::from(supplied.covered[entity as usize]);
            entities.iter().map(covered).collect()
        };
        let sources: Vec<_> = self.supplied(of).map(|s| (&s.values, covers(s))).collect();
        if sources.is_empty() {
            return matrix;
        }
        let is_everyone = entities.len() == self.count(of) && entities.is_sorted();
        let [mut sums, mut counts] = [(); 2].map(|()| vec![0.0; entities.len()]);
        vectorized(
            #[inline(always)]
            || {
                for (own, mut row) in matrix.outer_iter_mut().enumerate() {
                    sums.fill(0.0);
                    counts.fill(0.0);
                    for (values, covered) in sources.iter().filter(|source| source.1[own] > 0.0) {
                        let values = values.row(entities[own] as usize);
                        match values.as_slice() {
                            Some(values) if is_everyone => add_scaled(&mut sums, 1.0, values),
                            _ => (sums.iter_mut().zip(entities))
                                .for_each(|(sum, &other)| *sum += values[other as usize]),
                        }
                        add_scaled(&mut counts, 1.0, covered);
                    }
                    let row = row.as_slice_mut().expect("standard layout");
                    for ((value, &sum), &count) in row.iter_mut().zip(&sums).zip(&counts) {
                        *value = rule(*value, sum, count);
                    }
                }
            },
        );
        matrix
    }
}

fn mean_or(otherwise: f64, sum: f64, count: f64) -> f64 {
    if count > 0.0 { sum / count } else { otherwise }
}

/// The best-match average between the rows of `links`, whose sets of columns are P and Q:
/// (Σ_P max_Q S + Σ_Q max_P S) / (|P| + |Q|), and 0 if a set is empty.
pub fn functional(links: &Links, columns: ArrayView2<f64>) -> Array2<f64> {
    let sets: Vec<_> = links.by_row().collect();
    let mut one_way = Array2::<f64>::zeros((sets.len(), sets.len()));
    for (own, mut sums) in sets.iter().zip(one_way.rows_mut()) {
        let mut rows = own.iter().map(|link| columns.row(link.column as usize));
        let Some(first) = rows.next() else { continue };
        let mut best = first.to_owned();
        rows.for_each(|row| best.zip_mut_with(&row, |best, &value| *best = best.max(value)));
        for (other, sum) in sets.iter().zip(&mut sums) {
            *sum = other.iter().map(|link| best[link.column as usize]).sum();
        }
    }
    Array2::from_shape_fn(one_way.dim(), |(a, b)| {
        (one_way[(a, b)] + one_way[(b, a)]) / (sets[a].len() + sets[b].len()).max(1) as f64
    })
}
