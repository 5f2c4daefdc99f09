//! The hidden layers and their gates, on one tile of positions.
//!
//! H = G = dropout(lifted input). Each layer does H ← dropout(linear(H)), through a narrow ReLU
//! layer if it has one, and then F = σ(G W + b) ∘ G; I = σ(H W + b) ∘ H; U = σ([I, F] W + b);
//! G ← U ∘ I + (1 − U) ∘ F. Without gates, G is H. The output is dropout(G).

use super::linear::{Linear, learn};
use super::tile::Tile;
use super::{Design, Dropout, Reading, gates};
use crate::neural::Layer;

pub struct Stack {
    design: Design,
    /// In the order of [`Design::shapes`].
    linears: Vec<Linear>,
}

/// One tile's way through the stack.
pub struct Trace {
    /// The stack's input. The caller sets it.
    pub lifted: Tile,
    layers: Vec<Kept>,
}

/// What the backward pass needs of one layer.
struct Kept {
    narrow: Tile,
    hidden: Tile,
    /// The values of σ in F, I and U.
    openings: [Tile; 3],
    /// F and I.
    passed: [Tile; 2],
    state: Tile,
}

/// Derivatives by the values of the layer at hand.
pub struct Slopes {
    /// By G: before the backward pass by the stack's output, and after it by the stack's input.
    pub state: Tile,
    hidden: Tile,
    narrow: Tile,
    /// By F, I and the argument of U.
    gates: [Tile; 3],
}

impl Stack {
    /// `layers` are those between the lift and the read-out.
    pub fn new(design: Design, layers: &[Layer]) -> Self {
        let parts = |layer: &Layer| layer.matrix().nrows().div_ceil(design.hidden);
        let linears = layers.iter().map(|layer| Linear::new(layer, parts(layer)));
        Self {
            design,
            linears: linears.collect(),
        }
    }

    /// Where [`Self::backward`] adds up the gradient of each layer.
    pub fn empty_sums(&self) -> impl Iterator<Item = Tile> {
        self.linears.iter().map(Linear::empty_sums)
    }

    /// Returns the output.
    pub fn forward<'t>(&self, trace: &'t mut Trace, dropout: Dropout) -> &'t Tile {
        dropout.nth(0).apply(&mut trace.lifted);
        let mut linears = self.linears.iter();
        let mut apply = |parts: &[&Tile], output: &mut Tile| {
            let linear = linears.next().expect("the design lists every layer");
            linear.apply(parts, output);
        };
        let (mut hidden, mut state) = (&trace.lifted, &trace.lifted);
        for (nth, kept) in trace.layers.iter_mut().enumerate() {
            if self.design.reading == Reading::ByPosition {
                apply(&[hidden], &mut kept.narrow);
                gates::rectify(&mut kept.narrow);
                hidden = &kept.narrow;
            }
            apply(&[hidden], &mut kept.hidden);
            dropout.nth(nth + 1).apply(&mut kept.hidden);
            hidden = &kept.hidden;
            if self.design.gates {
                let ([forget, input, update], [f, i]) = (&mut kept.openings, &mut kept.passed);
                apply(&[state], forget);
                gates::gate(state, forget, f);
                apply(&[hidden], input);
                gates::gate(hidden, input, i);
                apply(&[i, f], update);
                gates::mix([i, f], update, &mut kept.state);
                state = &kept.state;
            }
        }
        // No backward step reads the last G, so its dropout may overwrite it.
        let output = match trace.layers.last_mut() {
            Some(last) if self.design.gates => &mut last.state,
            Some(last) => &mut last.hidden,
            None => &mut trace.lifted,
        };
        dropout.nth(self.design.layers + 1).apply(output);
        output
    }

    pub fn backward(&self, trace: &Trace, dropout: Dropout, d: &mut Slopes, sums: &mut [Tile]) {
        dropout.nth(self.design.layers + 1).apply(&mut d.state);
        d.hidden.fill(0.0);
        if !self.design.gates {
            std::mem::swap(&mut d.state, &mut d.hidden);
        }
        let mut linears = self.linears.iter().zip(sums).rev();
        let mut back = |parts: &[&Tile], d_output: &Tile| {
            let (linear, sums) = linears.next().expect("the design lists every layer");
            learn(sums, parts, d_output);
            linear
        };
        for (nth, kept) in trace.layers.iter().enumerate().rev() {
            let (hidden, state) = match trace.layers[..nth].last() {
                Some(below) => (&below.hidden, &below.state),
                None => (&trace.lifted, &trace.lifted),
            };
            if self.design.gates {
                let ([forget, input, update], [f, i]) = (&kept.openings, &kept.passed);
                let [d_f, d_i, d_u] = &mut d.gates;
                gates::mix_back([i, f, update], &mut d.state, [d_i, d_f, d_u]);
                back(&[i, f], d_u).add_back(d_u, &mut [d_i, d_f]);
                gates::gate_back([input, i], d_i, &mut d.hidden);
                back(&[&kept.hidden], d_i).add_back(d_i, &mut [&mut d.hidden]);
                gates::gate_back([forget, f], d_f, &mut d.state);
                back(&[state], d_f).add_back(d_f, &mut [&mut d.state]);
            }
            dropout.nth(nth + 1).apply(&mut d.hidden);
            if self.design.reading == Reading::ByPosition {
                back(&[&kept.narrow], &d.hidden).pass_back(&d.hidden, &mut d.narrow);
                gates::rectify_back(&kept.narrow, &mut d.narrow);
                back(&[hidden], &d.narrow).pass_back(&d.narrow, &mut d.hidden);
            } else {
                let spare = &mut d.gates[0];
                back(&[hidden], &d.hidden).pass_back(&d.hidden, spare);
                std::mem::swap(spare, &mut d.hidden);
            }
        }
        gates::add(&mut d.state, &d.hidden);
        dropout.nth(0).apply(&mut d.state);
    }
}

impl Trace {
    pub fn new(design: Design, positions: usize) -> Self {
        let wide = || Tile::of_positions(positions, design.hidden);
        let kept = |_| Kept {
            narrow: Tile::of_positions(positions, design.hidden / 2),
            hidden: wide(),
            openings: [wide(), wide(), wide()],
            passed: [wide(), wide()],
            state: wide(),
        };
        Self {
            lifted: wide(),
            layers: (0..design.layers).map(kept).collect(),
        }
    }

    /// Uses the room for fewer positions.
    pub fn hold(&mut self, positions: usize) {
        self.lifted.hold(positions);
        for kept in &mut self.layers {
            let gates = kept.openings.iter_mut().chain(&mut kept.passed);
            let tiles = gates.chain([&mut kept.narrow, &mut kept.hidden, &mut kept.state]);
            tiles.for_each(|tile| tile.hold(positions));
        }
    }
}

impl Slopes {
    pub fn new(design: Design, positions: usize) -> Self {
        let wide = || Tile::of_positions(positions, design.hidden);
        Self {
            state: wide(),
            hidden: wide(),
            narrow: Tile::of_positions(positions, design.hidden / 2),
            gates: [wide(), wide(), wide()],
        }
    }

    /// Uses the room for fewer positions.
    pub fn hold(&mut self, positions: usize) {
        let others = [&mut self.state, &mut self.hidden, &mut self.narrow];
        (self.gates.iter_mut().chain(others)).for_each(|tile| tile.hold(positions));
    }
}
