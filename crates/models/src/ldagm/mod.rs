//! `ldagm`: fused similarities make several views of one network of all entities; an auto-encoder
//! embeds each view; and a gated classifier reads both entities' rows and embeddings.

mod adam;
mod classifier;
mod features;
mod net;
#[cfg(test)]
mod tests;
mod views;

use crate::registry::{Parameters, within};
use crate::{Context, Kind, Model, ModelError};
use linkfold_numeric::neural::{Design, Reading};
use linkfold_study::{Axis, Background, Training};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

pub(crate) fn kinds() -> Vec<Kind> {
    vec![Kind::of::<Ldagm>()]
}

#[derive(Serialize, Deserialize)]
#[serde(default)]
struct Ldagm {
    variant: Variant,
    views: usize,
    fusion: Fusion,
    autoencoder: bool,
    embedding: usize,
    autoencoder_epochs: usize,
    hidden: usize,
    layers: usize,
    gates: bool,
    dropout: f64,
    batch: usize,
    epochs: usize,
    learning_rate: Option<f64>,
    weight_decay: f64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Variant {
    /// The network of the authors' program.
    Released,
    /// The printed equations.
    Paper,
}

/// How a view's similarity M turns T into that of the next view.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Fusion {
    /// M · T
    Product,
    /// M ∘ T
    Elementwise,
}

impl Default for Ldagm {
    fn default() -> Self {
        Self {
            variant: Variant::Released,
            views: 4,
            fusion: Fusion::Product,
            autoencoder: true,
            embedding: 128,
            autoencoder_epochs: 100,
            hidden: 40,
            layers: 2,
            gates: true,
            dropout: 0.1,
            batch: 32,
            epochs: 15,
            learning_rate: None,
            weight_decay: 1e-5,
        }
    }
}

impl Parameters for Ldagm {
    const KIND: &str = "ldagm";
    const SUMMARY: &str = "Embeds several views of the whole network with graph auto-encoders, \
        and classifies pairs with a gated neural network";
    const SOURCE: &str = "BMC Bioinformatics, 2024 (doi 10.1186/s12859-024-05950-z)";
    const DEPARTURES: &str = "Similarities, views and embeddings are rebuilt from the training \
        links of each fold. The two cells of a pair's input that hold its own link are zeroed, \
        negatives are drawn blind to the held-out links, and the classifier's rate falls linearly \
        to 0. Any number of side types may take part, or none. With no similarity of the columns \
        there is no functional similarity either. A supplied similarity of any other type, and \
        links within a type, are added to that type's similarity.";
    const MEANINGS: &[(&str, &str)] = &[
        (
            "variant",
            "`released`, the network of the authors' program, or `paper`, the printed one",
        ),
        (
            "views",
            "the rounds of similarity fusion, each of which gives a view",
        ),
        (
            "fusion",
            "how a view leads to the next: by matrix `product` or `elementwise`",
        ),
        ("autoencoder", "whether a pair's input includes embeddings"),
        ("embedding", "the width of each view's embedding"),
        (
            "autoencoder_epochs",
            "the full-batch steps of each auto-encoder",
        ),
        ("hidden", "the width of the classifier's layers"),
        ("layers", "the classifier's hidden layers"),
        (
            "gates",
            "whether gates merge each hidden layer with those before it",
        ),
        (
            "dropout",
            "the chance that a unit of the classifier is dropped in training",
        ),
        ("batch", "the pairs in each step of the classifier"),
        (
            "epochs",
            "the classifier's passes over the links and as many unknown pairs",
        ),
        (
            "learning_rate",
            "the classifier's first rate; 0.001 by default under `paper`",
        ),
        (
            "weight_decay",
            "the L2 penalty on the classifier's parameters",
        ),
    ];
    const THRESHOLD: Option<f64> = Some(0.0);

    fn checked(self) -> Result<Self, String> {
        within("views", self.views, 1..=16)?;
        within("embedding", self.embedding, 1..=4096)?;
        within("autoencoder_epochs", self.autoencoder_epochs, 1..=100_000)?;
        within("hidden", self.hidden, 2..=1024)?;
        within("layers", self.layers, 0..=16)?;
        within("dropout", self.dropout, 0.0..=0.99)?;
        within("batch", self.batch, 1..=4096)?;
        within("epochs", self.epochs, 1..=10_000)?;
        within("learning_rate", self.rate(), 1e-9..=1.0)?;
        within("weight_decay", self.weight_decay, 0.0..=1.0)?;
        Ok(Self {
            learning_rate: Some(self.rate()),
            ..self
        })
    }

    fn trials() -> Vec<Self> {
        let small = || Self {
            views: 2,
            embedding: 4,
            autoencoder_epochs: 2,
            hidden: 6,
            layers: 1,
            batch: 64,
            epochs: 1,
            ..Self::default()
        };
        let paper = Self {
            variant: Variant::Paper,
            fusion: Fusion::Elementwise,
            ..small()
        };
        let bare = Self {
            views: 1,
            autoencoder: false,
            gates: false,
            ..small()
        };
        vec![small(), paper, bare]
    }
}

impl Model for Ldagm {
    fn score(&self, training: &Training, context: &Context) -> Result<Array2<f64>, ModelError> {
        let features = self.features(training, context)?;
        self.classify(&features, training.links(), context)
    }

    fn memory(&self, background: &Background, links: usize) -> u64 {
        let counts = || background.entities.iter().map(|of| of.names.len());
        let [rows, columns] = [Axis::Rows, Axis::Columns].map(|axis| background.count(axis));
        let n: usize = counts().sum();
        let squares: usize = counts().map(|count| count * count).sum();
        let positions = n + self.embedded();
        let features = (rows + columns) * positions * self.views;
        // In single-precision numbers. A parameter comes with a gradient and two moments.
        let autoencoder = usize::from(self.autoencoder) * (9 * n * n + 10 * n * self.embedding);
        let embedding = 2 * squares + (6 * squares).max(n * n + autoencoder);
        let shapes = self.design().shapes(positions, self.views);
        let parameters: usize = shapes.iter().map(|shape| shape.0 * shape.1).sum();
        let copies = match self.variant {
            Variant::Released => 10 + 2 * self.batch.min(32),
            Variant::Paper => 10,
        };
        let classifier = copies * parameters + 3 * rows * columns + 16 * links;
        4 * (features + embedding.max(classifier)) as u64
    }
}

impl Ldagm {
    fn rate(&self) -> f64 {
        self.learning_rate.unwrap_or(match self.variant {
            Variant::Released => 1e-2,
            Variant::Paper => 1e-3,
        })
    }

    /// The positions that the embedding adds to a pair's input.
    fn embedded(&self) -> usize {
        if self.autoencoder { self.embedding } else { 0 }
    }

    fn design(&self) -> Design {
        Design {
            reading: match self.variant {
                Variant::Released => Reading::ByPosition,
                Variant::Paper => Reading::Whole,
            },
            hidden: self.hidden,
            layers: self.layers,
            gates: self.gates,
        }
    }
}

/// Takes the steps of a stage, unless a timing probe has seen enough. `step` gets its number and
/// the threads that it may use, and returns the loss if there is one.
fn run_stage(
    context: &Context,
    stage: &str,
    steps: usize,
    step: &mut dyn FnMut(usize, usize) -> Option<f64>,
) -> Result<(), ModelError> {
    let monitor = context.monitor;
    let capped = |count| u32::try_from(count).unwrap_or(u32::MAX);
    let mut loss = None;
    for done in 0..steps {
        monitor.progress(stage, capped(done), capped(steps), loss)?;
        if monitor.has_seen_enough() {
            return Ok(());
        }
        loss = step(done, monitor.threads());
    }
    monitor.progress(stage, capped(steps), capped(steps), loss)
}
