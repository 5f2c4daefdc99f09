//! The Gaussian interaction profile kernel: K(i,j) = exp(−‖Yᵢ − Yⱼ‖² / mean‖Y·‖²).

use crate::{Axis, Links, Pair};
use linkfold_numeric::exp_each;
use ndarray::Array2;

/// Which form of GIP enters a combined similarity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gip {
    Plain,
    /// q(x) = 1 / (1 + 9999 e^(−15x))
    Squashed,
}

/// GIP between the rows of `links`.
pub fn gip(links: &Links) -> Array2<f64> {
    let rows: Vec<u32> = (0..links.shape().0 as u32).collect();
    between(links, Axis::Rows, Gip::Plain, &rows)
}

pub(super) fn between(links: &Links, axis: Axis, form: Gip, entities: &[u32]) -> Array2<f64> {
    let (rows, columns) = links.shape();
    let (count, others) = match axis {
        Axis::Rows => (rows, columns),
        Axis::Columns => (columns, rows),
    };
    let mut places = vec![None; count];
    for (place, &entity) in (0..).zip(entities) {
        places[entity as usize] = Some(place);
    }
    let kept = |&Pair { row, column }: &Pair| match axis {
        Axis::Rows => Some((places[row as usize]?, column)),
        Axis::Columns => Some((places[column as usize]?, row)),
    };
    let mut kept_links = Vec::with_capacity(links.len());
    kept_links.extend(links.pairs().iter().filter_map(kept));
    let profiles = Lists::new(entities.len(), kept_links.iter().copied());
    let holders = Lists::new(others, kept_links.iter().map(|&(own, other)| (other, own)));
    let degrees: Vec<u32> = profiles.starts.windows(2).map(|at| at[1] - at[0]).collect();
    let most = 2 * degrees.iter().max().unwrap_or(&0);
    let kernel = form.table(most, links.len().max(1) as f64 / count as f64);

    let size = entities.len();
    let mut values = Vec::with_capacity(size * size);
    let distances = &mut vec![0; size][..];
    for (own, own_degree) in degrees.iter().enumerate() {
        for (distance, degree) in distances.iter_mut().zip(&degrees) {
            *distance = own_degree + degree;
        }
        for &shared in profiles.of(own) {
            for &other in holders.of(shared as usize) {
                distances[other as usize] -= 2;
            }
        }
        let kernel = &kernel[..=most as usize];
        values.extend(
            distances
                .iter()
                .map(move |&at| kernel[at.min(most) as usize]),
        );
    }
    Array2::from_shape_vec((size, size), values).expect("a value for each pair")
}

impl Gip {
    /// The kernel at each squared distance up to `most`; between 0/1 profiles they are whole.
    fn table(self, most: u32, mean: f64) -> Vec<f64> {
        let mut table: Vec<f64> = (0..most + 1).map(|at| -f64::from(at) / mean).collect();
        exp_each(&mut table);
        if self == Self::Squashed {
            table.iter_mut().for_each(|plain| *plain *= -15.0);
            exp_each(&mut table);
            (table.iter_mut()).for_each(|power| *power = (1.0 + 9999.0 * *power).recip());
        }
        table
    }
}

/// A list of numbers for each key.
struct Lists {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    fn new(keys: usize, entries: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; keys + 1];
        (entries.clone()).for_each(|(key, _)| starts[key as usize] += 1);
        for key in 0..keys {
            starts[key + 1] += starts[key];
        }
        let mut items = vec![0; starts[keys] as usize];
        for (key, item) in entries {
            starts[key as usize] -= 1;
            items[starts[key as usize] as usize] = item;
        }
        Self { starts, items }
    }

    fn of(&self, key: usize) -> &[u32] {
        &self.items[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}
