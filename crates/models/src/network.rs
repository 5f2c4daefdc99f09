//! A fold's links and similarities, shrunk to one entity for each group of alike ones.
//!
//! With P the entities' 0/1 membership of the groups and W = PᵀP their sizes, a similarity is
//! P K Pᵀ and the links are P Y Qᵀ. The columns of P W^-½ are an orthonormal basis, in which the
//! similarity is W^½ K W^½, and outside which it is 0. A formula in symmetric matrices therefore
//! holds unchanged in that basis, and the members of a group tie exactly.

use linkfold_numeric::linalg::{Eigen, Meter, Stopped, cells};
use linkfold_numeric::{dot, vectorized};
use linkfold_study::{Axis, Gip, Groups, Links, Pair, Training};
use ndarray::{Array2, ArrayView2};
use std::cell::OnceCell;

pub(crate) struct Network<'a> {
    training: &'a Training,
    pub rows: Groups,
    pub columns: Groups,
    /// Between groups: every member of the one is linked to every member of the other.
    pub links: Links,
    /// The square roots of the groups' sizes, by axis.
    roots: [Vec<f64>; 2],
    row_similarity: OnceCell<Array2<f64>>,
    column_similarities: [OnceCell<Array2<f64>>; 2],
}

impl<'a> Network<'a> {
    pub fn new(training: &'a Training) -> Self {
        let [rows, columns] = [Axis::Rows, Axis::Columns].map(|axis| training.groups(axis));
        let stood_for = |groups: &Groups, entity: u32| {
            let group = groups.of[entity as usize];
            (groups.first[group as usize] == entity).then_some(group)
        };
        let between = |link: &Pair| {
            let (row, column) = (
                stood_for(&rows, link.row)?,
                stood_for(&columns, link.column)?,
            );
            Some(Pair { row, column })
        };
        let mut links = Vec::with_capacity(training.links().len());
        links.extend(training.links().pairs().iter().filter_map(between));
        let roots = |groups: &Groups| groups.sizes.iter().map(|&n| f64::from(n).sqrt()).collect();
        Self {
            training,
            links: Links::new((rows.len(), columns.len()), links),
            roots: [roots(&rows), roots(&columns)],
            rows,
            columns,
            row_similarity: OnceCell::new(),
            column_similarities: Default::default(),
        }
    }

    /// The combined similarity between the row groups.
    pub fn row_similarity(&self) -> &Array2<f64> {
        (self.row_similarity).get_or_init(|| self.similarity(Axis::Rows, Gip::Plain))
    }

    /// The combined similarity between the column groups.
    pub fn column_similarity(&self, form: Gip) -> &Array2<f64> {
        self.column_similarities[form as usize].get_or_init(|| self.similarity(Axis::Columns, form))
    }

    /// Both similarities, the columns' in this form, for a caller that changes them. They are not
    /// kept, as those that are lent out are: on a large network they are most of a fold's memory.
    pub fn owned_similarities(&self, form: Gip) -> [Array2<f64>; 2] {
        let owned = |kept: &OnceCell<Array2<f64>>, axis, form| {
            (kept.get().cloned()).unwrap_or_else(|| self.similarity(axis, form))
        };
        [
            owned(&self.row_similarity, Axis::Rows, Gip::Plain),
            owned(
                &self.column_similarities[form as usize],
                Axis::Columns,
                form,
            ),
        ]
    }

    fn similarity(&self, axis: Axis, form: Gip) -> Array2<f64> {
        let groups = [&self.rows, &self.columns][axis as usize];
        self.training.combined_between(axis, form, &groups.first)
    }

    /// Gives each pair of entities the value of its pair of groups.
    pub fn expand(&self, grouped: &Array2<f64>) -> Array2<f64> {
        let (height, width) = self.training.links().shape();
        let mut values = Vec::with_capacity(height * width);
        for (row, &group) in self.rows.of.iter().enumerate() {
            let first = self.rows.first[group as usize] as usize;
            let source = grouped.row(group as usize);
            match source.as_slice() {
                Some(source) if source.len() == width => values.extend_from_slice(source),
                _ if first < row => values.extend_from_within(first * width..(first + 1) * width),
                _ => values.extend(self.columns.of.iter().map(|&of| source[of as usize])),
            }
        }
        Array2::from_shape_vec((height, width), values).expect("a value for each pair")
    }

    /// The number of pairs of entities that a pair of groups stands for.
    #[inline]
    pub fn pairs_in(&self, pair: Pair) -> u64 {
        let (row, column) = pair.cell();
        u64::from(self.rows.sizes[row]) * u64::from(self.columns.sizes[column])
    }

    /// A link's value in the basis.
    pub fn weight(&self, link: Pair) -> f64 {
        self.roots[0][link.row as usize] * self.roots[1][link.column as usize]
    }

    /// Turns scores in the basis into those of the groups' members.
    pub fn out_of_basis(&self, mut scores: Array2<f64>) -> Array2<f64> {
        let [rows, columns] = (self.roots.each_ref())
            .map(|roots| roots.iter().map(|root| root.recip()).collect::<Vec<_>>());
        scale(&mut scores, &rows, &columns);
        scores
    }

    /// The similarities R and C in the basis.
    pub fn similarities(&self) -> [Array2<f64>; 2] {
        let mut sides = self.owned_similarities(Gip::Plain);
        for (matrix, roots) in sides.iter_mut().zip(&self.roots) {
            scale(matrix, roots, roots);
        }
        sides
    }

    /// N(R) and N(C) in the basis, where N(S) = D^-½ S D^-½ and D holds the row sums of S.
    pub fn normalised(&self, form: Gip) -> [Array2<f64>; 2] {
        let [rows, columns] = self.owned_similarities(form);
        [
            normalise(rows, &self.rows),
            normalise(columns, &self.columns),
        ]
    }

    /// L Y R in the basis.
    pub fn sandwich(
        &self,
        left: ArrayView2<f64>,
        right: ArrayView2<f64>,
        meter: &Meter,
    ) -> Result<Array2<f64>, Stopped> {
        // The sparse product takes the larger side.
        let weight = |link| self.weight(link);
        if self.rows.len() > self.columns.len() {
            let half = self.links.sparse_transpose(weight).times(left.t(), meter)?;
            meter.product(half.t(), right)
        } else {
            let half = self.links.sparse(weight).times(right, meter)?;
            meter.product(left, half.view())
        }
    }

    /// U (Uᵀ Y V ∘ gain(aᵢ, bⱼ)) Vᵀ for each pair of groups, given decompositions in the basis.
    pub fn filtered(
        &self,
        [rows, columns]: &[Eigen; 2],
        gain: impl Fn(f64, f64) -> f64,
        meter: &Meter,
    ) -> Result<Array2<f64>, Stopped> {
        let mut spectrum = self.sandwich(rows.vectors.view(), columns.vectors.t(), meter)?;
        let lines = cells(&mut spectrum).chunks_exact_mut(columns.values.len());
        for (line, &a) in lines.zip(&rows.values) {
            for (value, &b) in line.iter_mut().zip(&columns.values) {
                *value *= gain(a, b);
            }
        }
        let half = meter.product(rows.vectors.t(), spectrum.view())?;
        meter.product_into(spectrum.view_mut(), half.view(), columns.vectors.view())?;
        Ok(self.out_of_basis(spectrum))
    }
}

/// A row whose sum is not positive, as negative similarities allow, takes the sum of its magnitudes.
fn normalise(mut matrix: Array2<f64>, groups: &Groups) -> Array2<f64> {
    let sizes: Vec<f64> = groups.sizes.iter().map(|&size| size.into()).collect();
    let rows = cells(&mut matrix).chunks_exact(sizes.len());
    let factor = |(row, size): (&[f64], &f64)| {
        let sum = vectorized(
            #[inline(always)]
            || dot(row, &sizes),
        );
        let sum = if sum > 1e-12 {
            sum
        } else {
            row.iter().zip(&sizes).map(|(s, size)| s.abs() * size).sum()
        };
        if sum > 1e-12 {
            (size / sum).sqrt()
        } else {
            0.0
        }
    };
    let factors: Vec<f64> = rows.zip(&sizes).map(factor).collect();
    scale(&mut matrix, &factors, &factors);
    matrix
}

/// M ← diag(rows) M diag(columns)
fn scale(matrix: &mut Array2<f64>, rows: &[f64], columns: &[f64]) {
    let lines = cells(matrix).chunks_exact_mut(columns.len());
    for (line, row) in lines.zip(rows) {
        for (value, column) in line.iter_mut().zip(columns) {
            *value *= row * column;
        }
    }
}

/// W M: each row of `matrix` times the size of its group.
pub(crate) fn counted(groups: &Groups, mut matrix: Array2<f64>) -> Array2<f64> {
    for (mut row, &size) in matrix.outer_iter_mut().zip(&groups.sizes) {
        row *= f64::from(size);
    }
    matrix
}

/// on_diagonal · I + factor · M
pub(crate) fn shifted(mut matrix: Array2<f64>, on_diagonal: f64, factor: f64) -> Array2<f64> {
    matrix *= factor;
    matrix.diag_mut().map_inplace(|value| *value += on_diagonal);
    matrix
}
