//! Which links a fold holds out, derived from the seed alone.

use crate::{FoldId, Links, ListedFold, Pair, Scheme, Seed};
use rand::seq::SliceRandom;

/// Which entities a cold-start fold holds out. `None` for a side that keeps all of its entities.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    pub rows: Option<Vec<bool>>,
    pub columns: Option<Vec<bool>>,
}

impl Block {
    fn sides(&self, pair: Pair) -> [Option<bool>; 2] {
        let (row, column) = pair.cell();
        [
            self.rows.as_ref().map(|rows| rows[row]),
            self.columns.as_ref().map(|columns| columns[column]),
        ]
    }

    /// Whether the pair is tested in this fold.
    pub fn contains(&self, pair: Pair) -> bool {
        !self.sides(pair).contains(&Some(false))
    }

    /// Whether the pair has a held-out entity.
    fn touches(&self, pair: Pair) -> bool {
        self.sides(pair).contains(&Some(true))
    }

    pub(crate) fn is_everything(&self) -> bool {
        self.rows.is_none() && self.columns.is_none()
    }
}

/// One fold.
#[derive(Clone, Debug, PartialEq)]
pub struct Split {
    pub training: Links,
    /// Sorted.
    pub held_out: Vec<Pair>,
    /// The candidates are the pairs in this block that have no link.
    pub block: Block,
    /// The candidates of the balanced sample, sorted; none under leave-one-out.
    pub balanced: Vec<Pair>,
}

/// The folds of a set of links under one scheme.
#[derive(Clone, Copy)]
pub struct Folds<'a> {
    pub links: &'a Links,
    pub listed: &'a [ListedFold],
    pub scheme: Scheme,
    pub seed: Seed,
}

impl Folds<'_> {
    pub fn split(&self, FoldId { repeat, fold }: FoldId) -> Split {
        let seed = self.seed_of(repeat);
        let rows = |k, group| {
            Some(entity_group(
                &self.links.degrees().0,
                k,
                group,
                seed,
                "rows",
            ))
        };
        let columns = |k, group| {
            Some(entity_group(
                &self.links.degrees().1,
                k,
                group,
                seed,
                "columns",
            ))
        };
        let mut split = match self.scheme {
            Scheme::LeaveOneOut => return self.dealt(self.links.len(), fold, repeat),
            Scheme::KFold { k } => self.dealt(k as usize, fold, repeat),
            Scheme::Given { k } => self.listed(repeat as usize * k as usize + fold as usize),
            Scheme::Holdout => self.listed(0),
            Scheme::NewRows { k } => self.cold(rows(k, fold), None),
            Scheme::NewColumns { k } => self.cold(None, columns(k, fold)),
            Scheme::NewBoth { k } => self.cold(rows(Some(k), fold / k), columns(Some(k), fold % k)),
        };
        if split.balanced.is_empty() {
            split.balanced = self.sample_candidates(&split, seed.derive("fold", fold.into()));
        }
        split
    }

    /// The links in the order in which a repeat deals them to its folds. Under leave-one-out, that
    /// gives the link of every fold at the cost of one split.
    pub fn dealing_order(&self, repeat: u32) -> Vec<Pair> {
        let mut links = self.links.pairs().to_vec();
        links.shuffle(&mut self.seed_of(repeat).rng("links"));
        links
    }

    fn seed_of(&self, repeat: u32) -> Seed {
        self.seed.derive("repeat", repeat.into())
    }

    fn holding_out(&self, held_out: Vec<Pair>, balanced: Vec<Pair>) -> Split {
        Split {
            training: self.links.without(&held_out),
            held_out,
            block: Block::default(),
            balanced,
        }
    }

    /// The links are shuffled and dealt to the folds in turn, so the first folds of a trial are a
    /// random sample.
    fn dealt(&self, k: usize, fold: u32, repeat: u32) -> Split {
        let links = self.dealing_order(repeat);
        let mut held_out: Vec<Pair> = links.into_iter().skip(fold as usize).step_by(k).collect();
        held_out.sort_unstable();
        self.holding_out(held_out, Vec::new())
    }

    fn listed(&self, index: usize) -> Split {
        let fold = &self.listed[index % self.listed.len()];
        self.holding_out(fold.held_out.clone(), fold.candidates.clone())
    }

    fn cold(&self, rows: Option<Vec<bool>>, columns: Option<Vec<bool>>) -> Split {
        let block = Block { rows, columns };
        let held_out = self.links.filtered(|link| block.contains(link));
        Split {
            training: self.links.filtered(|link| !block.touches(link)),
            held_out: held_out.pairs().to_vec(),
            block,
            balanced: Vec::new(),
        }
    }

    /// As many candidates as the fold has links.
    fn sample_candidates(&self, split: &Split, seed: Seed) -> Vec<Pair> {
        let (count, rng) = (split.held_out.len(), &mut seed.rng("balanced"));
        let mut sample = if split.block.is_everything() {
            self.links.sample_unknown(count, rng)
        } else {
            let members = |side: &Option<Vec<bool>>, count: usize| -> Vec<usize> {
                let held = |&index: &usize| side.as_ref().is_none_or(|side| side[index]);
                (0..count).filter(held).collect()
            };
            let rows = members(&split.block.rows, self.links.shape().0);
            let columns = members(&split.block.columns, self.links.shape().1);
            let place = |members: &[usize], index| members.partition_point(|&m| m < index as usize);
            let within =
                |link: &Pair| Pair::new(place(&rows, link.row), place(&columns, link.column));
            let shape = (rows.len(), columns.len());
            Links::new(shape, split.held_out.iter().map(within).collect())
                .sample_unknown(count, rng)
                .into_iter()
                .map(|pair| Pair::new(rows[pair.row as usize], columns[pair.column as usize]))
                .collect()
        };
        sample.sort_unstable();
        sample
    }
}

/// The entities of one of `k` groups, or without `k` the `group`th linked entity alone. Linked
/// entities are dealt first, so that every group has links.
fn entity_group(degrees: &[u32], k: Option<u32>, group: u32, seed: Seed, side: &str) -> Vec<bool> {
    let mut order: Vec<usize> = (0..degrees.len()).collect();
    order.shuffle(&mut seed.rng(side));
    order.sort_by_key(|&entity| degrees[entity] == 0);
    let mut members = vec![false; degrees.len()];
    let step = k.map_or(usize::MAX, |k| k as usize);
    for entity in order.into_iter().skip(group as usize).step_by(step) {
        members[entity] = true;
    }
    members
}
