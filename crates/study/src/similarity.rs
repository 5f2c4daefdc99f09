//! The similarities that a [`Training`] serves, rebuilt from its links in every fold.

use crate::{Axis, Background, EntityType, Links, Training};
use ndarray::{Array2, ArrayView2};

/// Which form of GIP enters a combined similarity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gip {
    Plain,
    /// q(x) = 1 / (1 + 9999 e^(−15x))
    Squashed,
}

impl Training {
    pub fn gip(&self, axis: Axis) -> Array2<f64> {
        match axis {
            Axis::Rows => gip(self.profiles()),
            Axis::Columns => gip(&self.profiles().transposed()),
        }
    }

    /// The mean of GIP and of each supplied similarity that covers both entities.
    pub fn combined(&self, axis: Axis, form: Gip) -> Array2<f64> {
        let mut matrix = self.gip(axis);
        for ((a, b), value) in matrix.indexed_iter_mut() {
            if form == Gip::Squashed {
                *value = 1.0 / (1.0 + 9999.0 * libm::exp(-15.0 * *value));
            }
            let (sum, count) = self.background().supplied_at(axis.into(), a, b);
            *value = (*value + sum) / (1.0 + count);
        }
        matrix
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
        let shape = self.supplied(of).next()?.values.dim();
        Some(Array2::from_shape_fn(shape, |(a, b)| {
            let (sum, count) = self.supplied_at(of, a, b);
            sum / count.max(1.0)
        }))
    }

    fn supplied_at(&self, of: EntityType, a: usize, b: usize) -> (f64, f64) {
        self.supplied(of)
            .filter(|matrix| matrix.covered[a] && matrix.covered[b])
            .fold((0.0, 0.0), |(sum, count), matrix| {
                (sum + matrix.values[(a, b)], count + 1.0)
            })
    }
}

/// GIP between the rows of `links`: K(i,j) = exp(−‖Yᵢ − Yⱼ‖² / mean‖Y·‖²).
pub fn gip(links: &Links) -> Array2<f64> {
    let degrees = links.degrees().0;
    let count = degrees.len();
    let mean = links.len().max(1) as f64 / count as f64;
    let mut shared = Array2::<u32>::zeros((count, count));
    for neighbours in links.transposed().by_row() {
        for a in neighbours {
            for b in neighbours {
                shared[(a.column as usize, b.column as usize)] += 1;
            }
        }
    }
    let most = 2 * degrees.iter().max().unwrap_or(&0);
    let kernel: Vec<f64> = (0..=most)
        .map(|d| libm::exp(-f64::from(d) / mean))
        .collect();
    Array2::from_shape_fn((count, count), |(a, b)| {
        kernel[(degrees[a] + degrees[b] - 2 * shared[(a, b)]) as usize]
    })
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
