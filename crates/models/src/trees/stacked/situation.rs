//! Which of a pair's entities have no link.

use linkfold_study::{Links, Seed};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Situation {
    /// Whether the row has no link, and whether the column has none.
    pub cold: [bool; 2],
}

impl Situation {
    pub const WARM: Self = Self { cold: [false; 2] };
    pub const ALL: [Self; 4] = [
        Self::WARM,
        Self {
            cold: [true, false],
        },
        Self {
            cold: [false, true],
        },
        Self { cold: [true; 2] },
    ];

    /// The seed of this situation's draws, given the fold's.
    pub fn seed(self, fold: Seed) -> Seed {
        fold.derive(
            "situation",
            u64::from(self.cold[0]) + 2 * u64::from(self.cold[1]),
        )
    }
}

/// The pairs of some rows and some columns.
pub(super) struct Block(pub [Vec<usize>; 2]);

impl Block {
    pub fn len(&self) -> usize {
        self.0[0].len() * self.0[1].len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn contains(&self, (row, column): (usize, usize)) -> bool {
        self.0[0].binary_search(&row).is_ok() && self.0[1].binary_search(&column).is_ok()
    }

    pub fn cells(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        let [rows, columns] = &self.0;
        rows.iter()
            .flat_map(move |&row| columns.iter().map(move |&column| (row, column)))
    }
}

/// The numbers of links of the rows, and of the columns.
pub(super) struct Degrees {
    sides: [Vec<u32>; 2],
    links: usize,
}

impl Degrees {
    pub fn of(links: &Links) -> Self {
        Self {
            sides: links.degrees().into(),
            links: links.len(),
        }
    }

    /// The pairs that are in a situation.
    pub fn block(&self, situation: Situation) -> Block {
        Block([0, 1].map(|side| {
            let degrees = &self.sides[side];
            (0..degrees.len())
                .filter(|&entity| (degrees[entity] == 0) == situation.cold[side])
                .collect()
        }))
    }

    /// The score where there is nothing to learn from: 0 for two entities of the mean degree.
    pub fn popularity(&self, (row, column): (usize, usize)) -> f64 {
        let relative = |degrees: &[u32], entity: usize| {
            f64::from(degrees[entity] + 1) / (self.links as f64 / degrees.len() as f64 + 1.0)
        };
        libm::log(relative(&self.sides[0], row) * relative(&self.sides[1], column))
    }
}
