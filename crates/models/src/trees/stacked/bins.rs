//! Features cut at their quantiles, so that a value takes one byte.

pub(super) const BINS: usize = 64;
/// Samples that go through a tree together. A column is padded to a multiple of this.
pub(super) const BATCH: usize = 256;
/// About how many values the quantiles are taken from.
const SAMPLE: usize = 8192;

/// The bins of one feature.
pub(super) struct Bins {
    /// The largest value of each bin but the last, strictly rising.
    edges: Vec<f32>,
    /// The mean value in each bin.
    pub means: Vec<f32>,
}

impl Bins {
    pub fn of(values: &[f32]) -> Self {
        let step = values.len().div_ceil(SAMPLE);
        let mut sorted: Vec<f32> = values.iter().copied().step_by(step).collect();
        sorted.sort_unstable_by(f32::total_cmp);
        let (mut edges, mut means, mut rest) = (Vec::new(), Vec::new(), &sorted[..]);
        // A value that fills several bins' share leaves more bins for the others.
        while !rest.is_empty() {
            let largest = rest[rest.len().div_ceil(BINS - means.len()) - 1];
            let (own, later) = rest.split_at(rest.partition_point(|&value| value <= largest));
            means.push(own.iter().sum::<f32>() / own.len() as f32);
            edges.extend(
                later
                    .first()
                    .map(|&next| largest.midpoint(next).min(next.next_down())),
            );
            rest = later;
        }
        Self { edges, means }
    }

    #[inline]
    pub fn find(&self, value: f32) -> u8 {
        self.edges.partition_point(|&edge| edge < value) as u8
    }
}

/// The bin of each sample, feature by feature.
pub(super) struct Binned {
    len: usize,
    pub columns: Vec<Vec<u8>>,
}

impl Binned {
    pub fn new(len: usize) -> Self {
        let columns = Vec::new();
        Self { len, columns }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Adds the next feature.
    pub fn push(&mut self, bins: &[Bins], values: impl Iterator<Item = f32>) {
        let (bins, padded) = (&bins[self.columns.len()], self.len.next_multiple_of(BATCH));
        let mut column = Vec::with_capacity(padded);
        values.for_each(|value| column.push(bins.find(value)));
        column.resize(padded, 0);
        self.columns.push(column);
    }
}
