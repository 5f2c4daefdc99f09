//! Turns a fold's score matrix into the placements of its held-out links.

use crate::outcome::level;
use crate::{Evaluation, Links, Placement, Pool, Split};
use ndarray::Array2;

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
    let balanced = split
        .balanced
        .iter()
        .map(|pair| scores[pair.cell()])
        .collect();
    let levels = candidate_levels(scores, scale, known, split);
    let own = |placement: &Placement| level(placement.score, scale);

    let width = levels.ncols();
    let cells = levels.as_slice().expect("scores are in standard layout");
    let mut overall = Tally::new(placements.iter().map(own));
    let mut orphans = overall.clone();
    overall.add(cells);
    let empty_columns: Vec<usize> = (0..width).filter(|&c| column_degrees[c] == 0).collect();
    let mut gathered = Vec::new();
    for (row, &degree) in cells.chunks_exact(width).zip(&row_degrees) {
        if degree == 0 {
            orphans.add(row);
        } else {
            gathered.extend(empty_columns.iter().map(|&column| row[column]));
        }
    }
    orphans.add(&gathered);
    let (overall, orphans) = (overall.finish(), orphans.finish());
    for placement in &mut placements {
        let (all, orphan) = (overall(own(placement)), orphans(own(placement)));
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

    let mut within = |group: &mut [Placement], line: ndarray::ArrayView1<f64>, pool: PoolOf| {
        gathered.clear();
        gathered.extend(line);
        let mut tally = Tally::new(group.iter().map(own));
        tally.add(&gathered);
        let standing = tally.finish();
        for placement in group {
            *pool(placement) = standing(own(placement));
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
    scores.mapv_inplace(|score| level(score, scale));
    for link in known.pairs() {
        scores[link.cell()] = ABSENT;
    }
    for (axis, members) in [&split.block.rows, &split.block.columns]
        .into_iter()
        .enumerate()
    {
        let lines = scores.axis_iter_mut(ndarray::Axis(axis));
        for (mut line, _) in lines
            .zip(members.iter().flatten())
            .filter(|(_, held)| !**held)
        {
            line.fill(ABSENT);
        }
    }
    scores
}

/// Counts candidates against a few levels without sorting the candidates.
#[derive(Clone)]
struct Tally {
    /// Distinct, descending.
    marks: Vec<f64>,
    /// For each mark, the candidates between it and the mark before, and those equal to it.
    counts: Vec<(u32, u32)>,
    candidates: u32,
}

impl Tally {
    fn new(marks: impl Iterator<Item = f64>) -> Self {
        let mut marks: Vec<f64> = marks.collect();
        marks.sort_unstable_by(|a, b| b.total_cmp(a));
        marks.dedup();
        Self {
            counts: vec![(0, 0); marks.len()],
            marks,
            candidates: 0,
        }
    }

    fn add(&mut self, levels: &[f64]) {
        if let [mark] = self.marks[..] {
            let (mut above, mut tied, mut candidates) = (0_u64, 0_u64, 0_u64);
            for &level in levels {
                above += u64::from(level > mark);
                tied += u64::from(level == mark);
                candidates += u64::from(level != ABSENT);
            }
            self.counts[0].0 += above as u32;
            self.counts[0].1 += tied as u32;
            self.candidates += candidates as u32;
            return;
        }
        for &level in levels.iter().filter(|&&level| level != ABSENT) {
            self.candidates += 1;
            let next = self.marks.partition_point(|&mark| mark > level);
            if let Some(&mark) = self.marks.get(next) {
                self.counts[next].0 += u32::from(level > mark);
                self.counts[next].1 += u32::from(level == mark);
            }
        }
    }

    /// The pool of each mark.
    fn finish(mut self) -> impl Fn(f64) -> Pool {
        let mut seen = 0;
        for (above, tied) in &mut self.counts {
            *above += seen;
            seen = *above + *tied;
        }
        move |level| {
            let (above, tied) = self.counts[self.marks.partition_point(|&mark| mark > level)];
            Pool {
                above,
                tied,
                candidates: self.candidates,
            }
        }
    }
}
