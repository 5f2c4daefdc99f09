//! Dropout masks as a keyed hash of each unit's place.
//!
//! A fold draws some 10¹⁰ of them. A hash costs a fraction of a stream cipher's output, and the
//! backward pass computes it again rather than keep the masks in cache.

use super::tile::{POSITIONS, Tile};
use crate::vectorized;
use ndarray::Array2;

/// A family of independent masks.
#[derive(Clone, Copy, Debug)]
pub struct Dropout {
    /// The chance that a unit is dropped, below 1.
    pub rate: f32,
    pub key: u64,
}

impl Dropout {
    pub(super) const NONE: Self = Self { rate: 0.0, key: 0 };

    /// The `nth` family within this one, by SplitMix64.
    pub fn nth(self, nth: usize) -> Self {
        let step = 0x9e37_79b9_7f4a_7c15_u64.wrapping_mul(nth as u64 + 1);
        let mut key = self.key.wrapping_add(step);
        key = (key ^ key >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        key = (key ^ key >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        key ^= key >> 31;
        Self { key, ..self }
    }

    /// Multiplies each number by 0 or by 1 / (1 − rate).
    pub(super) fn apply(self, values: &mut [f32]) {
        if self.rate == 0.0 {
            return;
        }
        vectorized(
            #[inline(always)]
            move || {
                let least = (f64::from(self.rate) * (1u64 << 32) as f64) as u32;
                let scale = 1.0 / (1.0 - self.rate);
                let (mut counter, salt) = (self.key as u32, (self.key >> 32) as u32);
                for value in values {
                    counter = counter.wrapping_add(0x9e37_79b9);
                    let hash = (counter ^ counter >> 16 ^ salt).wrapping_mul(0x7feb_352d);
                    let hash = (hash ^ hash >> 15).wrapping_mul(0x846c_a68b);
                    *value *= if hash >= least { scale } else { 0.0 };
                }
            },
        );
    }

    /// The factors, positions × units, of the classifier's `site`th dropout. With them the
    /// classifier can be stated as a plain formula.
    pub fn factors(self, site: usize, shape: (usize, usize)) -> Array2<f32> {
        let mut factors = Vec::new();
        for (nth, first) in (0..shape.0).step_by(POSITIONS).enumerate() {
            let mut tile = Tile::of_positions(POSITIONS, shape.1);
            tile.fill(1.0);
            self.nth(nth).nth(site).apply(&mut tile);
            factors.extend((0..POSITIONS.min(shape.0 - first)).flat_map(|at| tile.at(at)));
        }
        Array2::from_shape_vec(shape, factors).expect("each position is whole")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_dropped_at_the_rate_and_independently() {
        let (shape, rate) = ((8000, 40), 0.1);
        let family = Dropout { rate, key: 1 };
        let dropped = |family: Dropout, site| -> Vec<bool> {
            let factors = family.factors(site, shape);
            assert!(factors.iter().all(|&f| f == 0.0 || f == 1.0 / 0.9));
            factors.iter().map(|&factor| factor == 0.0).collect()
        };
        let expect = |chance: f32, a: &[bool], b: &[bool]| {
            let both = a.iter().zip(b).filter(|(a, b)| **a && **b).count() as f32;
            let mean = chance * b.len() as f32;
            assert!((both - mean).abs() < 4.5 * mean.sqrt(), "{both} for {mean}");
        };
        let first = dropped(family, 0);
        expect(rate, &first, &first);
        expect(rate * rate, &first, &dropped(family, 1));
        expect(rate * rate, &first, &dropped(Dropout { rate, key: 2 }, 0));
        for lag in (1..=120).chain([POSITIONS * 40]) {
            expect(rate * rate, &first, &first[lag..]);
        }
    }
}
