//! The gated classifier of pairs: its loss on a batch, and its logit for every pair.

mod by_position;
mod dropout;
mod gates;
mod linear;
mod stack;
mod tabulation;
#[cfg(test)]
mod tests;
mod tile;
mod whole;

pub use dropout::Dropout;

use super::{Layer, Loss};
use ndarray::{Array2, Array3};
use tile::Tile;

/// How the classifier reads a pair's positions × channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// One network at every position, with a narrow ReLU layer before each hidden one.
    ByPosition,
    /// All as one position, with plain linear hidden layers.
    Whole,
}

#[derive(Clone, Copy, Debug)]
pub struct Design {
    pub reading: Reading,
    /// The units of a hidden layer, at least 2.
    pub hidden: usize,
    pub layers: usize,
    pub gates: bool,
}

impl Design {
    /// The inputs and outputs of each linear layer: the lift; for each hidden layer its narrow
    /// part, itself and the gates F, I and U; and the read-out.
    pub fn shapes(self, positions: usize, views: usize) -> Vec<(usize, usize)> {
        let (wide, narrow) = (self.hidden, self.hidden / 2);
        let (lifted, mut layer, read) = match self.reading {
            Reading::ByPosition => (1, vec![(wide, narrow), (narrow, wide)], positions),
            Reading::Whole => (positions, vec![(wide, wide)], 1),
        };
        if self.gates {
            layer.extend([(wide, wide), (wide, wide), (2 * wide, wide)]);
        }
        let (lift, readout) = ((2 * lifted * views, wide), (read * wide, 1));
        [vec![lift], layer.repeat(self.layers), vec![readout]].concat()
    }

    pub fn scorer<'a>(
        self,
        features: &'a Features,
        layers: &[Layer<'a>],
        threads: usize,
    ) -> Box<dyn Scorer + 'a> {
        match self.reading {
            Reading::ByPosition => Box::new(tabulation::Tabulation::new(self, features, layers)),
            Reading::Whole => Box::new(whole::Halves::new(self, features, layers, threads)),
        }
    }
}

/// What describes the row entities and then the column entities.
pub struct Features {
    /// How many of the entities are rows.
    pub rows: usize,
    /// Entities × positions × views, in standard layout. Position e holds the link to entity e,
    /// which the classifier takes as zero when e is the other entity of the pair.
    pub values: Array3<f32>,
}

impl Features {
    fn columns(&self) -> usize {
        self.values.dim().0 - self.rows
    }

    pub fn positions(&self) -> usize {
        self.values.dim().1
    }

    pub fn views(&self) -> usize {
        self.values.dim().2
    }

    fn of(&self, entity: usize) -> &[f32] {
        let length = self.positions() * self.views();
        let all = self.values.as_slice().expect("the layout is standard");
        &all[entity * length..][..length]
    }

    /// For each entity of a pair, its index and the position of its link to the other.
    fn sides(&self, row: usize, column: usize) -> [(usize, usize); 2] {
        [(row, self.rows + column), (self.rows + column, row)]
    }
}

/// A pair to train on.
#[derive(Clone, Copy, Debug)]
pub struct Example {
    pub row: usize,
    pub column: usize,
    pub linked: bool,
}

impl Example {
    /// The binary cross-entropy at this logit, and its derivative by the logit.
    fn loss(self, logit: f32) -> (f64, f64) {
        let sign = if self.linked { -1.0 } else { 1.0 };
        let wrong = sign * f64::from(logit);
        let loss = wrong.max(0.0) + libm::log1p(libm::exp(-wrong.abs()));
        (loss, sign / (1.0 + libm::exp(-wrong)))
    }
}

/// The data of a classifier, and room for its steps. Its layers are passed in.
pub struct Classifier<'a> {
    design: Design,
    features: &'a Features,
    /// For each pair in flight, the gradient of its logit.
    room: Vec<Vec<Tile>>,
}

impl<'a> Classifier<'a> {
    pub fn new(design: Design, features: &'a Features) -> Self {
        Self {
            design,
            features,
            room: Vec::new(),
        }
    }

    /// The mean binary cross-entropy. Read by position, the `n`th pair has the masks of
    /// `dropout.nth(n)`; read whole, the pairs are the positions of `dropout`.
    pub fn loss(
        &mut self,
        layers: &[Layer],
        batch: &[Example],
        dropout: Dropout,
        threads: usize,
    ) -> Loss {
        match self.design.reading {
            Reading::ByPosition => by_position::Network::new(self.design, self.features, layers)
                .loss(batch, dropout, &mut self.room, threads),
            Reading::Whole => whole::Network::new(self.design, self.features, layers)
                .loss(batch, dropout, threads),
        }
    }
}

/// Adds up the logit of every pair, in steps that cost the same on average.
pub trait Scorer {
    fn steps(&self) -> usize;

    /// Adds one step's part to `logits`, rows × columns. Take the steps in order.
    fn add(&self, step: usize, logits: &mut Array2<f64>, threads: usize);
}

/// The lift, the layers of the stack, and the read-out.
fn parts<'l, 'a>(layers: &'l [Layer<'a>]) -> (Layer<'a>, &'l [Layer<'a>], Layer<'a>) {
    let [lift, stack @ .., readout] = layers else {
        panic!("a classifier has a lift and a read-out");
    };
    (*lift, stack, *readout)
}
