//! Turns a fold's score matrix into the placements of its held-out links.

use crate::outcome::level;
use crate::{Evaluation, Links, Placement, Pool, Split};
use linkfold_numeric::vectorized;
use ndarray::{Array2, ArrayView1, Axis};

/// The level of a pair that is no candidate: below every real one.
const ABSENT: f64 = f64::NEG_INFINITY;

/// Places the held-out links among the pairs of the block that are not in `known`.
pub(crate) fn place(scores: Array2<f64>, scale: f64, known: &Links, split: &Split) -> Evaluation {
    let (row_degrees, column_degrees) = split.training.degrees();
    let mut placements: Vec<Placement> = (split.held_out.iter())
        .map(|&link| Placement {
            link,
            score: scores[link.cell()],
            row_degree: row_degrees[link.row as usize],
            column_degree: column_degrees[link.column as usize],
            overall: Pool::default(),
            in_row: Pool::default(),
            in_column: Pool::default(),
            in_stratum: Pool::default(),
        })
        .collect();
    let balanced = (split.balanced.iter())
        .map(|pair| scores[pair.cell()])
        .collect();
    let levels = candidate_levels(scores, scale, known, split);
    let own = |placement: &Placement| level(placement.score, scale);

    let marks = Tally::new(placements.iter().map(own));
    let [overall, orphans] = overall_and_orphans(marks, &levels, &row_degrees, &column_degrees);
    for placement in &mut placements {
        let (all, orphan) = (overall.pool(own(placement)), orphans.pool(own(placement)));
        placement.overall = all;
        placement.in_stratum = if placement.is_warm() {
            Pool {
                above: all.above - orphan.above,
                tied: all.tied - orphan.tied,
                candidates: all.candidates - orphan.candidates,
            }
        } else {
            orphan
        };
    }

    let within = |group: &mut [Placement], line: ArrayView1<f64>, pool: PoolOf| {
        let mut tally = Tally::new(group.iter().map(own));
        tally.add(&line.to_vec());
        let standings = tally.finish();
        for placement in group {
            *pool(placement) = standings.pool(own(placement));
        }
    };
    placements.sort_unstable_by_key(|placement| placement.link.column);
    for group in placements.chunk_by_mut(|a, b| a.link.column == b.link.column) {
        let column = levels.column(group[0].link.column as usize);
        within(group, column, |placement| &mut placement.in_column);
    }
    placements.sort_unstable_by_key(|placement| placement.link);
    for group in placements.chunk_by_mut(|a, b| a.link.row == b.link.row) {
        let row = levels.row(group[0].link.row as usize);
        within(group, row, |placement| &mut placement.in_row);
    }
    Evaluation {
        scale,
        placements,
        balanced,
        choice: None,
    }
}

type PoolOf = fn(&mut Placement) -> &mut Pool;

fn candidate_levels(
    mut scores: Array2<f64>,
    scale: f64,
    known: &Links,
    split: &Split,
) -> Array2<f64> {
    let cells = scores.as_slice_mut().expect("standard layout");
    vectorized(
        #[inline(always)]
        || (cells.iter_mut()).for_each(|score| *score = level(*score, scale)),
    );
    for link in known.pairs() {
        scores[link.cell()] = ABSENT;
    }
    for (axis, members) in [(0, &split.block.rows), (1, &split.block.columns)] {
        let Some(members) = members else { continue };
        for (mut line, &held_out) in scores.axis_iter_mut(Axis(axis)).zip(members) {
            if !held_out {
                line.fill(ABSENT);
            }
        }
    }
    scores
}

/// The standings among all candidates, and among those with an entity that has no training link.
fn overall_and_orphans(
    mut overall: Tally,
    levels: &Array2<f64>,
    row_degrees: &[u32],
    column_degrees: &[u32],
) -> [Standings; 2] {
    let mut orphans = overall.clone();
    let (cells, width) = (levels.as_slice().expect("standard layout"), levels.ncols());
    overall.add(cells);
    let empty_columns: Vec<usize> = (0..width).filter(|&c| column_degrees[c] == 0).collect();
    let mut gathered = Vec::new();
    for (row, &degree) in cells.chunks_exact(width).zip(row_degrees) {
        if degree == 0 {
            orphans.add(row);
        } else if !empty_columns.is_empty() {
            gathered.clear();
            gathered.extend(empty_columns.iter().map(|&column| row[column]));
            orphans.add(&gathered);
        }
    }
    [overall.finish(), orphans.finish()]
}

/// Counts candidates against some levels, its marks, without sorting the candidates.
#[derive(Clone)]
struct Tally {
    /// Distinct and descending. The last is [`ABSENT`], which all candidates are above.
    marks: Vec<f64>,
    /// For each mark, the levels between it and the mark before, and those equal to it.
    counts: Vec<[u32; 2]>,
}

/// A finished tally, in which the first count of a mark is of all the levels above it.
struct Standings(Tally);

impl Tally {
    /// Up to this many marks, comparing whole vectors with each is quicker than searching.
    const FEW: usize = 24;
    /// Levels that stay in the first-level cache while each mark passes over them.
    const BLOCK: usize = 2048;
    /// Searches that run side by side, so that their loads overlap.
    const LANES: usize = 16;

    fn new(marks: impl Iterator<Item = f64>) -> Self {
        let mut marks: Vec<f64> = marks.chain([ABSENT]).collect();
        marks.sort_unstable_by(|a, b| b.total_cmp(a));
        marks.dedup();
        Self {
            counts: vec![[0; 2]; marks.len()],
            marks,
        }
    }

    fn add(&mut self, levels: &[f64]) {
        if self.marks.len() <= Self::FEW {
            return vectorized(
                #[inline(always)]
                || {
                    for block in levels.chunks(Self::BLOCK) {
                        self.compare(block);
                    }
                },
            );
        }
        let (chunks, rest) = levels.as_chunks::<{ Self::LANES }>();
        chunks.iter().for_each(|chunk| self.search(chunk));
        rest.iter().for_each(|&level| self.search(&[level]));
    }

    #[inline(always)]
    fn compare(&mut self, levels: &[f64]) {
        let mut seen = 0;
        for (&mark, [between, equal]) in self.marks.iter().zip(&mut self.counts) {
            let (mut above, mut tied) = (0_u64, 0_u64);
            for &level in levels {
                above += u64::from(level > mark);
                tied += u64::from(level == mark);
            }
            *between += (above - seen) as u32;
            *equal += tied as u32;
            seen = above + tied;
        }
    }

    /// Bisects for the first mark that is not above each level.
    #[inline(always)]
    fn search<const N: usize>(&mut self, levels: &[f64; N]) {
        let (mut firsts, mut length) = ([0; N], self.marks.len());
        while length > 1 {
            let half = length / 2;
            for (first, &level) in firsts.iter_mut().zip(levels) {
                let is_later = self.marks[*first + half - 1] > level;
                *first = std::hint::select_unpredictable(is_later, *first + half, *first);
            }
            length -= half;
        }
        for (first, &level) in firsts.into_iter().zip(levels) {
            self.counts[first][usize::from(level == self.marks[first])] += 1;
        }
    }

    fn finish(mut self) -> Standings {
        let mut seen = 0;
        for [above, tied] in &mut self.counts {
            *above += seen;
            seen = *above + *tied;
        }
        Standings(self)
    }
}

impl Standings {
    /// The pool of one of the marks.
    fn pool(&self, mark: f64) -> Pool {
        let Tally { marks, counts } = &self.0;
        let [above, tied] = counts[marks.partition_point(|&other| other > mark)];
        Pool {
            above,
            tied,
            candidates: counts[marks.len() - 1][0],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;
    use rand::RngExt;

    #[test]
    fn a_tally_of_few_or_many_marks_agrees_with_counting_level_by_level() {
        let mut rng = Seed::new(1).rng("levels");
        let mut draw = |count| -> Vec<f64> {
            let level = |_| f64::from(rng.random_range(-150..150));
            (0..count).map(level).collect()
        };
        let mut levels = draw(5003);
        (levels.iter_mut().step_by(7)).for_each(|level| *level = ABSENT);
        let count = |test: &dyn Fn(f64) -> bool| levels.iter().filter(|&&l| test(l)).count() as u32;
        for marks in (1..70).chain([400]).map(draw) {
            let mut tally = Tally::new(marks.iter().copied());
            levels.chunks(4100).for_each(|part| tally.add(part));
            let standings = tally.finish();
            for mark in marks {
                let expected = Pool {
                    above: count(&|level| level > mark),
                    tied: count(&|level| level == mark),
                    candidates: count(&f64::is_finite),
                };
                assert_eq!(standings.pool(mark), expected);
            }
        }
    }
}
