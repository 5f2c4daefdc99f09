//! A set of task indices as runs of consecutive ones, so that its size does not grow with a study.

use std::{collections::BTreeMap, ops::Range};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ranges {
    /// From start to end. No two touch.
    ends: BTreeMap<u64, u64>,
    count: u64,
}

impl Ranges {
    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn iter(&self) -> impl Iterator<Item = Range<u64>> {
        self.ends.iter().map(|(&start, &end)| start..end)
    }

    pub fn first(&self) -> Option<Range<u64>> {
        self.iter().next()
    }

    pub fn contains(&self, index: u64) -> bool {
        self.covers(index..index + 1)
    }

    pub fn covers(&self, range: Range<u64>) -> bool {
        let before = self.ends.range(..=range.start).next_back();
        range.is_empty() || before.is_some_and(|(_, &end)| end >= range.end)
    }

    /// The parts of `range` that are in the set, in order.
    pub fn within(&self, range: Range<u64>) -> Vec<Range<u64>> {
        let overlapping = (self.ends.range(..range.end).rev())
            .map(|(&start, &end)| start.max(range.start)..end.min(range.end));
        let mut parts: Vec<_> = overlapping.take_while(|part| !part.is_empty()).collect();
        parts.reverse();
        parts
    }

    /// The parts of `range` that are not in the set, in order.
    pub fn gaps(&self, range: Range<u64>) -> Vec<Range<u64>> {
        let (mut gaps, mut start) = (Vec::new(), range.start);
        for part in self.within(range.clone()) {
            gaps.push(start..part.start);
            start = part.end;
        }
        gaps.push(start..range.end);
        gaps.retain(|gap| !gap.is_empty());
        gaps
    }

    pub fn insert(&mut self, range: Range<u64>) {
        if range.is_empty() {
            return;
        }
        self.remove(range.clone());
        self.count += range.end - range.start;
        let end = self.ends.remove(&range.end).unwrap_or(range.end);
        match self.ends.range_mut(..range.start).next_back() {
            Some((_, before)) if *before == range.start => *before = end,
            _ => drop(self.ends.insert(range.start, end)),
        }
    }

    pub fn remove(&mut self, range: Range<u64>) {
        while !range.is_empty()
            && let Some((&start, &end)) = self.ends.range(..range.end).next_back()
            && end > range.start
        {
            self.count -= end.min(range.end) - start.max(range.start);
            if start < range.start {
                self.ends.insert(start, range.start);
            } else {
                self.ends.remove(&start);
            }
            if end > range.end {
                self.ends.insert(range.end, end);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng};
    use std::collections::BTreeSet;

    #[test]
    fn ranges_behave_as_a_set_of_indices() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let (mut ranges, mut set) = (Ranges::default(), BTreeSet::new());
        let flat = |parts: Vec<Range<u64>>| Vec::from_iter(parts.into_iter().flatten());
        for _ in 0..5000 {
            let start = rng.random_range(0..60);
            let range = start..start + rng.random_range(0..9);
            let (inside, outside): (Vec<u64>, _) = range.clone().partition(|i| set.contains(i));
            assert_eq!(ranges.covers(range.clone()), outside.is_empty());
            assert_eq!(flat(ranges.within(range.clone())), inside);
            assert_eq!(flat(ranges.gaps(range.clone())), outside);
            if rng.random() {
                set.extend(range.clone());
                ranges.insert(range);
            } else {
                set.retain(|index| !range.contains(index));
                ranges.remove(range);
            }
            assert_eq!(ranges.count(), set.len() as u64);
        }
    }
}
