//! The coverage of the intervals, and the level and power of the tests, on many networks from one
//! generator. Every draw is seeded. `--nocapture` shows the figures that docs/metrics.md gives.

use crate::support::{FIVE_FOLDS, Setup, bare, contest, model, number, program, summary};
use linkfold_study::{Axis, Dataset, Scheme, Seed, Training};
use ndarray::Array2;
use rand::{Rng, RngExt};
use serde_json::{Value, json};

const GROUPS: usize = 3;

/// Each entity draws a log-normal popularity, and links mostly join entities of one group.
#[derive(Clone, Copy, Debug)]
struct Generator {
    shape: (usize, usize),
    /// About how many links there are.
    links: f64,
    /// The standard deviation of the logarithm of popularity.
    skew: f64,
    scheme: Scheme,
    repeats: u32,
    networks: u64,
}

const SKEWED: Generator = Generator {
    shape: (60, 60),
    links: 450.0,
    skew: 0.8,
    scheme: FIVE_FOLDS,
    repeats: 1,
    networks: 200,
};

fn normal(rng: &mut impl Rng) -> f64 {
    let radius = (-2.0 * libm::log(1.0 - rng.random::<f64>())).sqrt();
    radius * libm::cos(std::f64::consts::TAU * rng.random::<f64>())
}

impl Generator {
    /// The network, and whether each pair lies within a group.
    fn draw(&self, seed: u64) -> (Dataset, Array2<bool>) {
        let mut rng = Seed::new(seed).rng("simulation");
        let [rows, columns] = [self.shape.0, self.shape.1].map(|count| {
            Vec::from_iter((0..count).map(|_| {
                let popularity = libm::exp(self.skew * (normal(&mut rng) - self.skew / 2.0));
                (popularity, rng.random_range(0..GROUPS as u32))
            }))
        });
        let within = Array2::from_shape_fn(self.shape, |(r, c)| rows[r].1 == columns[c].1);
        let density = self.links / within.len() as f64;
        let links = within.indexed_iter().filter(|&((row, column), &within)| {
            let rate = density * rows[row].0 * columns[column].0 * if within { 2.5 } else { 0.25 };
            rng.random::<f64>() > libm::exp(-rate)
        });
        (bare(self.shape, links.map(|link| link.0)), within)
    }

    /// The summary of each network. The program "noisier" has `extra` more noise than the others.
    fn summaries(&self, models: Value, with_baseline: bool, extra: f64) -> Vec<Value> {
        let one = |seed| {
            let (dataset, within) = self.draw(seed);
            let mut setup = Setup::new(dataset, self.scheme, models.clone());
            (setup.seed, setup.validation.repeats) = (seed, self.repeats);
            setup.models.retain(|m| with_baseline || m.name != "degree");
            summary(
                &setup
                    .run_with(&|name, training, seed| score(name, training, seed, &within, extra)),
            )
        };
        (0..self.networks).map(one).collect()
    }

    /// The share of intervals that hold the mean over all networks, and their mean width as a
    /// multiple of the 3.92 standard deviations that they need.
    fn check_intervals(&self, names: &[&str]) {
        let models = names.iter().map(|&name| match name {
            "noisy" => program(name),
            kind => json!(kind),
        });
        let summaries = self.summaries(models.collect(), true, 0.0);
        let lead = match self.scheme {
            Scheme::NewRows { .. } => "auc_local_mean",
            Scheme::NewBoth { .. } => "auc",
            _ => "auc_warm",
        };
        let metrics = ["auc", lead, "balanced_auc", "aupr"];
        for (name, metric) in names.iter().flat_map(|name| metrics.map(|m| (name, m))) {
            let own = || summaries.iter().map(|summary| model(summary, name));
            let path = format!("/{}", metric.replace("balanced_", "balanced/"));
            let values = Vec::from_iter(own().filter_map(|own| own.pointer(&path)?.as_f64()));
            let (mean, deviation) = moments(&values);
            if values.is_empty() || deviation < 1e-9 {
                continue;
            }
            let intervals =
                own().map(|own| [0, 1].map(|end| number(&own["intervals"][metric][end])));
            let coverage = share(
                intervals
                    .clone()
                    .map(|[low, high]| low <= mean && mean <= high),
            );
            let widths = Vec::from_iter(intervals.map(|[low, high]| high - low));
            let width = moments(&widths).0 / (3.92 * deviation);
            let line =
                format!("{name} {metric} {mean:.3}: coverage {coverage:.3}, width {width:.2}");
            println!("{self:?} {line}");
            let least = if metric == "aupr" { 0.8 } else { 0.9 };
            assert!(coverage >= least && width <= 2.0, "{self:?} {line}");
        }
    }

    /// With no third model, so that no correction for multiple tests helps.
    fn check_level(&self, [a, b]: [&str; 2]) {
        let summaries = self.summaries(json!([program(a), program(b)]), false, 0.0);
        let rate = share(summaries.iter().map(|s| gap(s, a, b).1 != "unclear"));
        println!("{self:?} {a} and {b} are called different: {rate:.3}");
        assert!(rate <= 0.07, "{self:?} {a} and {b}: {rate}");
    }

    /// Adds noise to one of two models until it is four true standard errors worse.
    fn check_power(&self, mut extra: f64) {
        for _ in 0..6 {
            let models = json!([program("noisy"), program("noisier")]);
            let summaries = self.summaries(models, true, extra);
            let gaps = Vec::from_iter(summaries.iter().map(|s| gap(s, "noisier", "noisy")));
            let (mean, deviation) = moments(&Vec::from_iter(gaps.iter().map(|gap| gap.0)));
            let errors = -mean / deviation;
            if (3.9..=4.05).contains(&errors) {
                let power = share(gaps.iter().map(|gap| gap.1 == "worse"));
                println!(
                    "{self:?} a gap of {errors:.2} errors (noise {extra:.3}) is found: {power:.3}"
                );
                return assert!(power >= 0.8, "{self:?}: {power}");
            }
            extra *= 3.98 / errors;
        }
        panic!("no noise gives a gap of four standard errors");
    }
}

/// Models that are equally good in pairs, by the symmetry of rows and columns or of their noise.
fn score(
    name: &str,
    training: &Training,
    seed: Seed,
    within: &Array2<bool>,
    extra: f64,
) -> Array2<f64> {
    let (links, mut rng) = (training.links(), seed.rng(name));
    let (rows, columns) = links.degrees();
    let log = |degree: u32| libm::log(f64::from(degree + 1));
    let noise = if name == "noisier" { 0.5 + extra } else { 0.5 };
    match name {
        "row-neighbours" => training.gip(Axis::Rows).dot(&links.dense::<f64>()),
        "column-neighbours" => links.dense::<f64>().dot(&training.gip(Axis::Columns)),
        "row-degree" => Array2::from_shape_fn(links.shape(), |(row, _)| log(rows[row])),
        "column-degree" => Array2::from_shape_fn(links.shape(), |(_, column)| log(columns[column])),
        _ => Array2::from_shape_fn(links.shape(), |(row, column)| {
            let signal =
                log(rows[row]) + log(columns[column]) + 2.0 * f64::from(within[(row, column)]);
            signal + noise * rng.random_range(-2.0..2.0)
        }),
    }
}

/// `a`'s lead metric less `b`'s, and the verdict on `a`.
fn gap<'a>(summary: &'a Value, a: &str, b: &str) -> (f64, &'a str) {
    let metric = &summary["lead_metric"];
    let value = |name| number(&model(summary, name)[metric.as_str().unwrap()]);
    let verdict = |a, b| contest(model(summary, a), b, metric)?["verdict"].as_str();
    let reversed = verdict(b, a).map(|word| if word == "worse" { "better" } else { word });
    (
        value(a) - value(b),
        verdict(a, b).or(reversed).unwrap_or("unclear"),
    )
}

/// The mean and the standard deviation.
fn moments(values: &[f64]) -> (f64, f64) {
    let view = ndarray::aview1(values);
    view.mean().map_or((0.0, 0.0), |mean| (mean, view.std(1.0)))
}

fn share(events: impl Iterator<Item = bool>) -> f64 {
    moments(&Vec::from_iter(events.map(f64::from))).0
}

#[test]
fn intervals_cover_the_generators_mean_and_are_not_too_wide() {
    SKEWED.check_intervals(&["degree", "katz", "lrls"]);
}

#[test]
fn equally_good_models_are_seldom_called_different() {
    SKEWED.check_level(["noisy", "noisy-too"]);
    SKEWED.check_level(["row-neighbours", "column-neighbours"]);
}

#[test]
fn a_gap_of_four_standard_errors_is_mostly_found() {
    SKEWED.check_power(0.36);
}

#[test]
#[ignore = "needs about 45 seconds"]
fn coverage_level_and_power_hold_for_other_networks_and_schemes() {
    let varied = |change: fn(&mut Generator)| {
        let mut generator = SKEWED;
        change(&mut generator);
        generator
    };
    let generators = [
        varied(|g| g.skew = 0.4),
        varied(|g| g.skew = 1.2),
        varied(|g| (g.shape, g.skew) = ((200, 35), 1.2)),
        varied(|g| (g.shape, g.links) = ((100, 100), 1500.0)),
        varied(|g| g.repeats = 3),
        varied(|g| (g.shape, g.links, g.scheme) = ((30, 30), 130.0, Scheme::LeaveOneOut)),
        varied(|g| g.scheme = Scheme::NewRows { k: Some(5) }),
    ];
    for generator in generators {
        generator.check_intervals(&["degree", "katz", "lrls", "noisy"]);
        generator.check_level(["noisy", "noisy-too"]);
        if generator.shape.0 == generator.shape.1 && !generator.scheme.is_cold_start() {
            generator.check_level(["row-degree", "column-degree"]);
            generator.check_level(["row-neighbours", "column-neighbours"]);
        }
        generator.check_power(0.36);
    }
}
