//! Generated networks with planted structure, for the example, the self-test and tests.

use crate::{Background, Dataset, Entities, EntityType, Links, Pair, Seed, SideRelation, Supplied};
use ndarray::Array2;
use rand::RngExt;
use std::sync::Arc;

/// An lncRNA–disease–miRNA network in which each entity belongs to a group, and links mostly join
/// entities of one group.
#[derive(Clone, Copy, Debug)]
pub struct Network {
    /// The numbers of lncRNAs, diseases and miRNAs.
    pub counts: [usize; 3],
    pub groups: usize,
    /// The chance of a link within a group, and between groups, for entities of mean popularity.
    pub within: f64,
    pub between: f64,
    /// Popularity is spread evenly over 1 ± `skew`. With no skew and equal chances, links are
    /// independent.
    pub skew: f64,
}

impl Network {
    /// Small enough for any model to take a few milliseconds.
    pub const TINY: Self = Self {
        counts: [24, 16, 8],
        groups: 3,
        within: 0.5,
        between: 0.06,
        skew: 0.6,
    };

    /// The target, both side relations, and a noisy disease similarity that reflects the groups.
    pub fn generate(&self, seed: u64) -> Dataset {
        let mut rng = Seed::new(seed).rng("network");
        let traits: [Vec<(u32, f64)>; 3] = self.counts.map(|count| {
            let mut draw = || {
                let group = rng.random_range(0..self.groups as u32);
                (group, 1.0 + self.skew * rng.random_range(-1.0..1.0))
            };
            (0..count).map(|_| draw()).collect()
        });
        let mut links = |rows: usize, columns: usize| {
            let mut pairs = Vec::new();
            for (row, a) in traits[rows].iter().enumerate() {
                for (column, b) in traits[columns].iter().enumerate() {
                    let chance = if a.0 == b.0 {
                        self.within
                    } else {
                        self.between
                    };
                    if rng.random::<f64>() < chance * a.1 * b.1 {
                        pairs.push(Pair::new(row, column));
                    }
                }
            }
            Links::new((self.counts[rows], self.counts[columns]), pairs)
        };
        let target = links(0, 1);
        let side_relations = [(2, 1), (0, 2)].map(|(rows, columns)| SideRelation {
            between: [EntityType(rows), EntityType(columns)],
            links: links(rows, columns),
        });

        let diseases = &traits[1];
        let mut values = Array2::eye(diseases.len());
        for a in 0..diseases.len() {
            for b in 0..a {
                let base = if diseases[a].0 == diseases[b].0 {
                    250
                } else {
                    0
                };
                let value = f64::from(base + rng.random_range(0..400)) / 1000.0;
                (values[(a, b)], values[(b, a)]) = (value, value);
            }
        }
        let named = |(type_name, count): (&str, usize)| Entities {
            type_name: type_name.to_owned(),
            names: (1..=count).map(|n| format!("{type_name}-{n:04}")).collect(),
        };
        let types = ["lncrna", "disease", "mirna"];
        Dataset {
            background: Arc::new(Background {
                entities: types.into_iter().zip(self.counts).map(named).collect(),
                side_relations: side_relations.into(),
                supplied: vec![Supplied {
                    of: EntityType::COLUMNS,
                    values,
                    covered: vec![true; diseases.len()],
                }],
            }),
            target,
            listed_folds: Vec::new(),
        }
    }
}
