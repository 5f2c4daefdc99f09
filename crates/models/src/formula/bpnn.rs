//! A three-layer network with a node for each row entity, trained by back-propagation from the
//! rows' GIP. Each column of X, which is Y with its rows scaled to sum 1, is one input.
//!
//! Columns with the same links give the same outputs, so one input stands for each group of them.
//! Activations are stored with an input to a row.

use crate::memory::footprint;
use crate::progress::next_round;
use crate::registry::{Parameters, within};
use crate::{Context, Model, ModelError};
use linkfold_numeric::linalg::{Sparse, cells};
use linkfold_numeric::{add_scaled, dot, sigmoid, vectorized};
use linkfold_study::{Axis, Background, Groups, Links, Pair, Training};
use ndarray::Array2;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

/// Weights, biases and a layer's inputs are rescaled to lie within ± these.
const WEIGHT_BOUND: f64 = 0.5;
const BIAS_BOUND: f64 = 6.0;
const INPUT_BOUND: f64 = 1.6;
/// A rise in the error stops training only after this many epochs.
const SETTLING: u32 = 100;

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Bpnn {
    learning_rate: f64,
    tolerance: f64,
    epochs: u32,
}

impl Default for Bpnn {
    fn default() -> Self {
        Self {
            learning_rate: 0.1,
            tolerance: 0.001,
            epochs: 1000,
        }
    }
}

impl Parameters for Bpnn {
    const KIND: &str = "bpnn";
    const SUMMARY: &str = "A back-propagation network whose weights start as the rows' GIP";
    const SOURCE: &str = "BPNNHMDA (Li et al., IEEE/ACM TCBB 2021)";
    const DEPARTURES: &str = "Every fold starts from the GIP of its own training links. The \
        program in circulation starts from weights that were trained on all links, so its \
        published AUC of 0.9242 is not comparable. On small, sparse data it can score below \
        chance.";
    const MEANINGS: &[(&str, &str)] = &[
        ("learning_rate", "the step of each update"),
        ("tolerance", "the mean output error at which training stops"),
        (
            "epochs",
            "the most epochs; a rise in the error after 100 stops it",
        ),
    ];

    fn checked(self) -> Result<Self, String> {
        within("learning_rate", self.learning_rate, 1e-6..=1e3)?;
        within("tolerance", self.tolerance, 0.0..=1.0)?;
        within("epochs", self.epochs, 1..=1_000_000)?;
        Ok(self)
    }

    fn trials() -> Vec<Self> {
        vec![Self {
            epochs: 20,
            ..Self::default()
        }]
    }
}

struct Layer {
    /// From node i below, in row i, to each node of this layer.
    weights: Array2<f64>,
    biases: Vec<f64>,
}

impl Layer {
    fn new(weights: Array2<f64>, rng: &mut impl Rng) -> Self {
        let biases = (0..weights.ncols()).map(|_| rng.random()).collect();
        Self { weights, biases }
    }

    fn rescale(&mut self) {
        rescale(cells(&mut self.weights), WEIGHT_BOUND, |value| value);
        rescale(&mut self.biases, BIAS_BOUND, |value| value);
    }

    /// Turns weighted sums into outputs: adds the biases, rescales, and takes tanh rescaled to
    /// [0, 1]. Since tanh x = 2σ(2x) − 1, that is σ(2x) rescaled, whose extremes are known.
    fn activate(&self, mut sums: Array2<f64>) -> Array2<f64> {
        let biases = ndarray::aview1(&self.biases);
        sums += &biases;
        let least = sigmoid(-2.0 * INPUT_BOUND);
        let stretch = (1.0 - 2.0 * least).recip();
        rescale(
            cells(&mut sums),
            2.0 * INPUT_BOUND,
            #[inline(always)]
            |value| (sigmoid(value) - least) * stretch,
        );
        sums
    }

    /// The deltas of the layer below: its `slopes` ∘ W δ.
    fn passed_back(&mut self, deltas: &[f64], mut slopes: Vec<f64>) -> Vec<f64> {
        let rows = cells(&mut self.weights).chunks_exact(deltas.len());
        vectorized(
            #[inline(always)]
            || {
                for (slope, weights) in slopes.iter_mut().zip(rows) {
                    *slope *= dot(weights, deltas);
                }
            },
        );
        slopes
    }

    /// W(i,j) += rate δ(j) total(i), where total(i) sums node i below over the links of row i.
    fn learn(&mut self, rate: f64, deltas: &[f64], totals: &[f64]) {
        let rows = cells(&mut self.weights).chunks_exact_mut(deltas.len());
        vectorized(
            #[inline(always)]
            || {
                for (row, total) in rows.zip(totals) {
                    add_scaled(row, rate * total, deltas);
                }
                add_scaled(&mut self.biases, rate, deltas);
            },
        );
    }
}

/// Maps the values' range onto [−bound, bound], or all to 0 if they are equal, and applies `then`.
fn rescale(values: &mut [f64], bound: f64, then: impl Fn(f64) -> f64) {
    vectorized(
        #[inline(always)]
        || {
            const LANES: usize = 16;
            let (mut lows, mut highs) = ([values[0]; LANES], [values[0]; LANES]);
            let (chunks, rest) = values.as_chunks::<LANES>();
            for chunk in chunks {
                for l in 0..LANES {
                    lows[l] = if chunk[l] < lows[l] {
                        chunk[l]
                    } else {
                        lows[l]
                    };
                    highs[l] = if chunk[l] > highs[l] {
                        chunk[l]
                    } else {
                        highs[l]
                    };
                }
            }
            let (lows, highs) = std::hint::black_box((lows, highs));
            let low = lows.iter().chain(rest).fold(values[0], |a, &b| a.min(b));
            let high = highs.iter().chain(rest).fold(values[0], |a, &b| a.max(b));
            let factor = if high > low {
                2.0 * bound / (high - low)
            } else {
                0.0
            };
            let middle = low.midpoint(high);
            for value in values {
                *value = then((*value - middle) * factor);
            }
        },
    );
}

/// X, with one input for each group of alike columns.
struct Inputs {
    groups: Groups,
    /// From the rows to the groups.
    links: Links,
    /// The rows' numbers of links.
    degrees: Vec<f64>,
    /// Xᵀ
    matrix: Sparse,
}

impl Inputs {
    fn new(training: &Training) -> Self {
        let groups = training.groups(Axis::Columns);
        let degrees: Vec<f64> = (training.links().degrees().0.into_iter())
            .map(f64::from)
            .collect();
        let to_group = |link: &Pair| Pair {
            column: groups.of[link.column as usize],
            ..*link
        };
        let pairs = training.links().pairs().iter().map(to_group).collect();
        let links = Links::new((degrees.len(), groups.len()), pairs);
        let matrix = links.sparse_transpose(|link| degrees[link.row as usize].recip());
        Self {
            groups,
            links,
            degrees,
            matrix,
        }
    }

    /// For each node, the sum of `of(activation)` over the links of its row.
    fn sums(&self, activations: &Array2<f64>, of: impl Fn(f64) -> f64) -> Vec<f64> {
        let term = |link: &Pair| {
            let (row, group) = link.cell();
            of(activations[(group, row)]) * f64::from(self.groups.sizes[group])
        };
        self.links
            .by_row()
            .map(|own| own.iter().map(term).sum())
            .collect()
    }

    /// The means of the same, and 0 for a row with no link.
    fn means(&self, activations: &Array2<f64>, of: impl Fn(f64) -> f64) -> Vec<f64> {
        let sums = self.sums(activations, of).into_iter();
        (sums.zip(&self.degrees))
            .map(|(sum, degree)| sum / degree.max(1.0))
            .collect()
    }
}

impl Model for Bpnn {
    fn score(&self, training: &Training, context: &Context) -> Result<Array2<f64>, ModelError> {
        let inputs = Inputs::new(training);
        let input_totals: Vec<f64> = inputs.degrees.iter().map(|d| d.min(1.0)).collect();
        let rng = &mut context.seed.rng("start");
        let mut first = Layer::new(training.gip(Axis::Rows), rng);
        let mut second = Layer::new(first.weights.clone(), rng);
        let (mut epoch, mut last_error) = (0, f64::INFINITY);
        let outputs = loop {
            let meter = &next_round(context, epoch, self.epochs)?;
            epoch += 1;
            first.rescale();
            second.rescale();
            let hidden = first.activate(inputs.matrix.times(first.weights.view(), meter)?);
            let outputs = second.activate(meter.product(hidden.view(), second.weights.view())?);
            let output_deltas = inputs.means(&outputs, |o| (1.0 - o * o) * (1.0 - o));
            let error =
                output_deltas.iter().map(|d| d.abs()).sum::<f64>() / output_deltas.len() as f64;
            let is_rising = epoch > SETTLING && error > last_error;
            let is_last = epoch == self.epochs || context.monitor.has_waited_enough();
            if error <= self.tolerance || is_rising || is_last {
                break outputs;
            }
            last_error = error;

            let slopes = inputs.means(&hidden, |h| 1.0 - h * h);
            let hidden_deltas = second.passed_back(&output_deltas, slopes);
            second.learn(
                self.learning_rate,
                &output_deltas,
                &inputs.sums(&hidden, |h| h),
            );
            first.learn(self.learning_rate, &hidden_deltas, &input_totals);
        };
        let score =
            |(row, column): (usize, usize)| outputs[(inputs.groups.of[column] as usize, row)];
        Ok(Array2::from_shape_fn(training.links().shape(), score))
    }

    fn memory(&self, background: &Background, links: usize) -> u64 {
        let rows = background.count(Axis::Rows) as u64;
        footprint(background, links, 0, 3) + 16 * rows * rows
    }
}
