//! A set of links between two kinds of entity: a sparse 0/1 matrix.

use linkfold_numeric::linalg::Sparse;
use ndarray::Array2;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

/// A row entity and a column entity, by index. Ordered by row, then column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Pair {
    pub row: u32,
    pub column: u32,
}

impl Pair {
    pub fn new(row: usize, column: usize) -> Self {
        Self {
            row: row as u32,
            column: column as u32,
        }
    }

    /// The pair as an index into a rows × columns array.
    #[inline]
    pub fn cell(self) -> (usize, usize) {
        (self.row as usize, self.column as usize)
    }
}

/// Distinct links in sorted order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Links {
    shape: (usize, usize),
    pairs: Vec<Pair>,
}

impl Links {
    /// Sorts the pairs, which must lie within `shape`, and drops repeats.
    pub fn new(shape: (usize, usize), mut pairs: Vec<Pair>) -> Self {
        pairs.sort_unstable();
        pairs.dedup();
        let links = Self { shape, pairs };
        assert!(links.fits(shape), "a link lies outside the matrix");
        links
    }

    /// Whether these are well-formed links of that shape, which decoded ones need not be.
    pub(crate) fn fits(&self, shape: (usize, usize)) -> bool {
        self.shape == shape
            && self.pairs.is_sorted_by(|a, b| a < b)
            && self.pairs.iter().all(|&pair| self.spans(pair))
    }

    /// Whether both entities of the pair exist.
    #[inline]
    pub fn spans(&self, pair: Pair) -> bool {
        let (row, column) = pair.cell();
        row < self.shape.0 && column < self.shape.1
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        self.shape
    }

    pub fn pairs(&self) -> &[Pair] {
        &self.pairs
    }

    pub fn len(&self) -> usize {
        self.pairs.len()
    }

    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    pub fn contains(&self, pair: Pair) -> bool {
        self.pairs.binary_search(&pair).is_ok()
    }

    /// The links of each row in turn, empty rows included.
    pub fn by_row(&self) -> impl Iterator<Item = &[Pair]> {
        let mut rest = self.pairs.as_slice();
        (0..self.shape.0 as u32).map(move |row| {
            let own = rest.iter().take_while(|pair| pair.row == row).count();
            let (own, later) = rest.split_at(own);
            rest = later;
            own
        })
    }

    /// The number of links of each row, and of each column.
    pub fn degrees(&self) -> (Vec<u32>, Vec<u32>) {
        let (mut rows, mut columns) = (vec![0; self.shape.0], vec![0; self.shape.1]);
        for pair in &self.pairs {
            rows[pair.row as usize] += 1;
            columns[pair.column as usize] += 1;
        }
        (rows, columns)
    }

    pub fn transposed(&self) -> Self {
        let mut next = self.degrees().1;
        let mut start = 0;
        for slot in &mut next {
            start += std::mem::replace(slot, start);
        }
        let mut pairs = self.pairs.clone();
        for pair in &self.pairs {
            let slot = &mut next[pair.column as usize];
            pairs[*slot as usize] = Pair {
                row: pair.column,
                column: pair.row,
            };
            *slot += 1;
        }
        let shape = (self.shape.1, self.shape.0);
        Self { shape, pairs }
    }

    /// The links that `keep` accepts, which sees them in order.
    pub fn filtered(&self, mut keep: impl FnMut(Pair) -> bool) -> Self {
        let mut links = self.clone();
        links.pairs.retain(|&pair| keep(pair));
        links
    }

    pub fn without(&self, hidden: &[Pair]) -> Self {
        let mut hidden = hidden.to_vec();
        hidden.sort_unstable();
        let (mut pairs, mut rest) = (Vec::with_capacity(self.len()), self.pairs.as_slice());
        for pair in hidden {
            if let Ok(at) = rest.binary_search(&pair) {
                pairs.extend_from_slice(&rest[..at]);
                rest = &rest[at + 1..];
            }
        }
        pairs.extend_from_slice(rest);
        let shape = self.shape;
        Self { shape, pairs }
    }

    /// The 0/1 matrix.
    pub fn dense<T: From<u8> + Clone>(&self) -> Array2<T> {
        let mut matrix = Array2::from_elem(self.shape, T::from(0));
        for pair in &self.pairs {
            matrix[pair.cell()] = T::from(1);
        }
        matrix
    }

    /// The matrix that has `weight` at each link.
    pub fn sparse(&self, weight: impl Fn(Pair) -> f64) -> Sparse {
        let cells = self.pairs.iter().map(|&link| (link.cell(), weight(link)));
        Sparse::new(self.shape, cells)
    }

    /// The transpose of [`Links::sparse`].
    pub fn sparse_transpose(&self, weight: impl Fn(Pair) -> f64) -> Sparse {
        let cell = |&link: &Pair| ((link.column as usize, link.row as usize), weight(link));
        Sparse::new((self.shape.1, self.shape.0), self.pairs.iter().map(cell))
    }

    /// `count` distinct pairs with no link, or all of them if there are fewer, in random order.
    pub fn sample_unknown(&self, count: usize, rng: &mut impl Rng) -> Vec<Pair> {
        let (rows, columns) = self.shape;
        let unknown = (rows * columns - self.len()) as u64;
        let cell = |pair: Pair| pair.row as u64 * columns as u64 + pair.column as u64;
        let mut drawn = HashSet::new();
        let mut sample = Vec::new();
        while (sample.len() as u64) < unknown.min(count as u64) {
            let nth = rng.random_range(0..unknown);
            if !drawn.insert(nth) {
                continue;
            }
            // The nth unknown cell is shifted by the links before it; link i has cell(i) − i
            // unknown cells before it.
            let (mut before, mut end) = (0, self.len());
            while before < end {
                let middle = before.midpoint(end);
                if cell(self.pairs[middle]) - middle as u64 <= nth {
                    before = middle + 1;
                } else {
                    end = middle;
                }
            }
            let cell = nth as usize + before;
            sample.push(Pair::new(cell / columns, cell % columns));
        }
        sample
    }
}
