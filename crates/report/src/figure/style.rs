//! Styles that stay apart for colour-blind readers and in grey print.

/// The palette of Okabe and Ito, without its yellow, which is faint on white.
const COLOURS: [&str; 6] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9",
];
const DASHES: [&str; 3] = ["none", "8 3", "9 3 2 3"];

/// Outlines around the origin: a circle, a square, a triangle, a diamond and a triangle on its tip.
const SHAPES: [&str; 5] = [
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "m-3.5-3.5h7v7h-7z",
    "m0-4.8l4.6 8.4h-9.2z",
    "m0-5l5 5l-5 5l-5-5z",
    "m0 4.8l4.6-8.4h-9.2z",
];

#[derive(Clone, Copy)]
pub struct Style {
    pub(super) colour: &'static str,
    pub(super) dashes: &'static str,
    pub(super) shape: &'static str,
    pub(super) thickness: f64,
}

impl Style {
    /// How many styles [`Style::nth`] has before it repeats.
    pub const DISTINCT: usize = COLOURS.len() * DASHES.len();

    pub const BASELINE: Self = Self::plain("#1b2229", "2 3", 1.6);
    pub(super) const CHANCE: Self = Self::plain("#8a949e", "6 4", 1.0);
    pub(super) const GRID: Self = Self::plain("#e4e8ec", "none", 1.0);
    pub(super) const AXIS: Self = Self::plain("#56616c", "none", 1.0);

    const fn plain(colour: &'static str, dashes: &'static str, thickness: f64) -> Self {
        Self {
            colour,
            dashes,
            shape: SHAPES[0],
            thickness,
        }
    }

    pub fn nth(index: usize) -> Self {
        let round = index / COLOURS.len();
        Self {
            colour: COLOURS[index % COLOURS.len()],
            dashes: DASHES[round % DASHES.len()],
            shape: SHAPES[index % SHAPES.len()],
            thickness: 1.8,
        }
    }
}
