//! Similarity from common neighbours, with one SimRank step for pairs that have none.

use crate::{Links, Pair, Training};
use linkfold_numeric::linalg::{Meter, Stopped};
use ndarray::Array2;

impl Training {
    /// The similarity of the rows, and that of the columns. A neighbour z weighs 1 / degree(z), and
    /// w(a) is the weight of all a's neighbours. Two entities with common neighbours get the weight
    /// of those over √(w(a) w(b)); two without get the mean of that between their neighbours.
    pub fn neighbourhoods(&self, meter: &Meter) -> Result<[Array2<f64>; 2], Stopped> {
        let (rows, columns) = (self.profiles(), &self.profiles().transposed());
        let (of_rows, of_columns) = (common(rows, meter)?, common(columns, meter)?);
        let steps = [
            step(rows, &of_columns, meter)?,
            step(columns, &of_rows, meter)?,
        ];
        let mut sides = [of_rows, of_columns];
        for (side, step) in sides.iter_mut().zip(&steps) {
            side.zip_mut_with(step, |value, &step| {
                *value = if *value > 0.0 { *value } else { step }
            });
        }
        Ok(sides)
    }
}

/// W^-½ Y D⁻¹ Yᵀ W^-½, where D holds the degrees of the columns.
fn common(links: &Links, meter: &Meter) -> Result<Array2<f64>, Stopped> {
    let degrees = links.degrees().1;
    let weight = |link: &Pair| f64::from(degrees[link.column as usize]).recip();
    let totals: Vec<f64> = links
        .by_row()
        .map(|own| own.iter().map(weight).sum())
        .collect();
    let half = |link: Pair| (weight(&link) / totals[link.row as usize]).sqrt();
    let mut transposed = Array2::zeros((degrees.len(), totals.len()));
    for &link in links.pairs() {
        transposed[(link.column as usize, link.row as usize)] = half(link);
    }
    links.sparse(half).times(transposed.view(), meter)
}

/// M S Mᵀ, where M is Y with its rows scaled to sum 1, and S is the similarity of the columns.
fn step(links: &Links, columns: &Array2<f64>, meter: &Meter) -> Result<Array2<f64>, Stopped> {
    let degrees = links.degrees().0;
    let means = links.sparse(|link| f64::from(degrees[link.row as usize]).recip());
    means.times(means.times(columns.view(), meter)?.t(), meter)
}
