//! Similarity from common neighbours, with one SimRank step for pairs that have none.

use crate::{Pair, Training};
use ndarray::Array2;

impl Training {
    /// The similarity of the rows, and that of the columns. A neighbour z weighs 1 / degree(z), and
    /// w(a) is the weight of all a's neighbours. Two entities with common neighbours get the weight
    /// of those over √(w(a) w(b)); two without get the mean of that between their neighbours.
    ///
    /// `spend` hears about how many operations each step took, and can stop the work.
    pub fn neighbourhoods<E>(
        &self,
        spend: impl Fn(usize) -> Result<(), E>,
    ) -> Result<[Array2<f64>; 2], E> {
        let transposed = self.profiles().transposed();
        let rows: Vec<_> = self.profiles().by_row().collect();
        let columns: Vec<_> = transposed.by_row().collect();
        let of_rows = common(&rows, &columns, &spend)?;
        let of_columns = common(&columns, &rows, &spend)?;
        Ok([
            completed(of_rows.clone(), &rows, &of_columns, &spend)?,
            completed(of_columns, &columns, &of_rows, &spend)?,
        ])
    }
}

fn common<E>(
    own: &[&[Pair]],
    other: &[&[Pair]],
    spend: impl Fn(usize) -> Result<(), E>,
) -> Result<Array2<f64>, E> {
    let holders = |link: &Pair| other[link.column as usize];
    let weight = |link: &Pair| (holders(link).len() as f64).recip();
    let scale = |links: &&[Pair]| match links {
        [] => 0.0,
        _ => links.iter().map(weight).sum::<f64>().sqrt().recip(),
    };
    let scales: Vec<f64> = own.iter().map(scale).collect();
    let mut matrix = Array2::zeros((own.len(), own.len()));
    for ((links, own_scale), mut row) in own.iter().zip(&scales).zip(matrix.outer_iter_mut()) {
        let row = row.as_slice_mut().expect("standard layout");
        for link in *links {
            let weight = weight(link);
            for holder in holders(link) {
                row[holder.column as usize] += weight;
            }
        }
        for (value, scale) in row.iter_mut().zip(&scales) {
            *value *= own_scale * scale;
        }
        spend(own.len() * (links.len() + 1))?;
    }
    Ok(matrix)
}

/// Fills the zeros of `matrix` with the mean of `other` between the two entities' neighbours.
fn completed<E>(
    mut matrix: Array2<f64>,
    own: &[&[Pair]],
    other: &Array2<f64>,
    spend: impl Fn(usize) -> Result<(), E>,
) -> Result<Array2<f64>, E> {
    let link_count: usize = own.iter().map(|links| links.len()).sum();
    let mut sums = ndarray::Array1::<f64>::zeros(other.ncols());
    for (links, mut row) in own.iter().zip(matrix.outer_iter_mut()) {
        sums.fill(0.0);
        for link in *links {
            sums += &other.row(link.column as usize);
        }
        for (value, theirs) in row.iter_mut().zip(own).filter(|pair| *pair.0 == 0.0) {
            let sum: f64 = theirs.iter().map(|link| sums[link.column as usize]).sum();
            *value = sum / (links.len() * theirs.len()).max(1) as f64;
        }
        spend(link_count + own.len() + links.len() * sums.len())?;
    }
    Ok(matrix)
}
