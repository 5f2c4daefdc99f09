//! Recognises a similarity that was computed from the target's links.
//!
//! It is compared with kernels of all links on a sample of entities, so that the cost does not grow
//! with the square of their number.

use crate::Map;
use linkfold_study::{Dataset, EntityType, Links, Pair, Supplied, functional};
use std::collections::BTreeSet;

const SAMPLE: usize = 160;
const GIP: &str = "the GIP kernel of all the target's links";
const FUNCTIONAL: &str = "the functional similarity of all the target's links";

/// Two different entities of the sample.
struct Observed {
    places: (usize, usize),
    value: f64,
    degrees: [f64; 2],
    shared: f64,
}

impl Observed {
    /// ‖Yᵢ − Yⱼ‖²
    fn distance(&self) -> f64 {
        self.degrees[0] + self.degrees[1] - 2.0 * self.shared
    }
}

struct Sample {
    /// A row for each entity of the sample.
    links: Links,
    pairs: Vec<Observed>,
    /// How far rounding may have moved a value.
    tolerance: f64,
}

/// What the similarity is, in words, if it is recognised.
pub fn recognise(supplied: &Supplied, dataset: &Dataset) -> Option<String> {
    let (links, other) = match supplied.of {
        EntityType::ROWS => (dataset.target.clone(), EntityType::COLUMNS),
        EntityType::COLUMNS => (dataset.target.transposed(), EntityType::ROWS),
        _ => return None,
    };
    let sample = Sample::of(supplied, &links);
    let gamma = links.shape().0 as f64 / links.len() as f64;
    let gip = sample.gip(gamma);
    let squashed = |value: &f64| 1.0 / (1.0 + 9999.0 * libm::exp(-15.0 * value));
    let mut kernels = vec![
        (GIP, 0.02, gip.clone()),
        (GIP, 0.1, gip.iter().map(squashed).collect()),
    ];
    let bandwidths = [1.0, 0.5]
        .into_iter()
        .filter_map(|weight| sample.bandwidth(weight));
    kernels.extend(bandwidths.map(|gamma| (GIP, 0.5, sample.gip(gamma))));
    for columns in dataset.background.supplied(other) {
        let matrix = functional(&sample.links, columns.values.view());
        let kernel: Vec<f64> = sample
            .pairs
            .iter()
            .map(|pair| matrix[pair.places])
            .collect();
        let fused = kernel
            .iter()
            .zip(&gip)
            .map(|(a, b)| a.midpoint(*b))
            .collect();
        kernels.extend([(FUNCTIONAL, 0.25, kernel), (FUNCTIONAL, 0.25, fused)]);
    }
    let overlaps: [fn(f64, [f64; 2]) -> f64; 3] = [
        |shared, [a, b]| shared / (a * b).sqrt().max(1.0),
        |shared, [a, b]| shared / (a + b - shared).max(1.0),
        |shared, [a, b]| 2.0 * shared / (a + b).max(1.0),
    ];
    kernels.extend(overlaps.map(|overlap| {
        let kernel = sample
            .pairs
            .iter()
            .map(|pair| overlap(pair.shared, pair.degrees));
        (
            "the cosine, Jaccard or Dice similarity of all the target's links",
            0.6,
            kernel.collect(),
        )
    }));
    for weight in [1.0, 0.5, 1.0 / 3.0] {
        for (name, least_share, kernel) in &kernels {
            if sample.equals(kernel, weight, *least_share) {
                let mean = if weight < 1.0 { "a mean with " } else { "" };
                return Some(format!("{mean}{name}"));
            }
        }
    }
    let mut mixed = kernels
        .iter()
        .filter(|(name, share, _)| *name == FUNCTIONAL || *share == 0.02);
    (mixed.find(|(.., kernel)| sample.contains(kernel)))
        .map(|(name, ..)| format!("a mean with {name}"))
        .or_else(|| {
            follows_profiles(supplied, &links)
                .then(|| format!("{FUNCTIONAL}, or another function of them"))
        })
}

impl Sample {
    fn of(supplied: &Supplied, links: &Links) -> Self {
        let rows: Vec<&[Pair]> = links.by_row().collect();
        let covered: Vec<usize> = (0..rows.len())
            .filter(|&row| supplied.covered[row])
            .collect();
        let size = covered.len().min(SAMPLE);
        let entities: Vec<usize> = (0..size)
            .map(|nth| covered[nth * covered.len() / size])
            .collect();
        let own = entities.iter().enumerate().flat_map(|(place, &entity)| {
            rows[entity]
                .iter()
                .map(move |link| Pair::new(place, link.column as usize))
        });
        let sampled = Links::new((size, links.shape().1), own.collect());
        let mut shared = vec![0.0; size * size];
        for neighbours in sampled.transposed().by_row() {
            for (nth, a) in neighbours.iter().enumerate() {
                neighbours[..nth]
                    .iter()
                    .for_each(|b| shared[a.cell().1 * size + b.cell().1] += 1.0);
            }
        }
        let places = (0..size).flat_map(|a| (0..a).map(move |b| (a, b)));
        let pairs: Vec<Observed> = places
            .map(|(a, b)| Observed {
                places: (a, b),
                value: supplied.values[(entities[a], entities[b])],
                degrees: [a, b].map(|place| rows[entities[place]].len() as f64),
                shared: shared[a * size + b],
            })
            .collect();
        let is_rounded_to = |unit: &f64| {
            (pairs.iter().map(|pair| pair.value / unit))
                .all(|units| (units - units.round()).abs() < 0.01)
        };
        let unit = [1e-2, 1e-3, 1e-4, 1e-5].into_iter().find(is_rounded_to);
        Self {
            links: sampled,
            tolerance: 0.51 * unit.unwrap_or(2e-6),
            pairs,
        }
    }

    /// K(i, j) = exp(−γ ‖Yᵢ − Yⱼ‖²)
    fn gip(&self, gamma: f64) -> Vec<f64> {
        self.pairs
            .iter()
            .map(|pair| libm::exp(-gamma * pair.distance()))
            .collect()
    }

    /// The median γ that the values imply, were they this multiple of a GIP kernel.
    fn bandwidth(&self, weight: f64) -> Option<f64> {
        let is_telling = |pair: &&Observed| {
            pair.distance() > 0.0 && (0.02..0.98).contains(&(pair.value / weight))
        };
        let implied = |pair: &Observed| -libm::log(pair.value / weight) / pair.distance();
        let mut gammas: Vec<f64> = self.pairs.iter().filter(is_telling).map(implied).collect();
        gammas.sort_unstable_by(f64::total_cmp);
        gammas.get(gammas.len() / 2).copied()
    }

    /// Whether many values equal `weight` × the kernel, as when the other parts of a mean are 0 or
    /// absent there. Hits just beside the kernel show how many are due to chance.
    fn equals(&self, kernel: &[f64], weight: f64, least_share: f64) -> bool {
        let tolerance = self.tolerance * if least_share == 0.5 { 3.0 } else { 1.0 };
        let (mut telling, mut hits, mut beside, mut levels) = (0, 0, 0, BTreeSet::new());
        for (pair, &kernel) in self.pairs.iter().zip(kernel) {
            if weight * kernel < 4.0 * tolerance || kernel > 0.999 {
                continue;
            }
            telling += 1;
            match (pair.value - weight * kernel).abs() / tolerance {
                ..=1.0 => {
                    hits += 1;
                    levels.insert((kernel / tolerance) as u64);
                }
                ..=3.0 => beside += 1,
                _ => {}
            }
        }
        let is_all = hits == telling && hits >= 6 && levels.len() >= 2 && self.tolerance < 1e-3;
        let is_many = hits >= 10 && levels.len() >= 4 && hits > 3 * beside + 3;
        is_all || (is_many && f64::from(hits) >= least_share * f64::from(telling))
    }

    /// Whether the values are w × the kernel + (1 − w) × something within [0, 1], for w ≥ 0.3.
    ///
    /// That bounds every value from both sides, and the values then rise with the kernel at a slope
    /// of w. An honest similarity also rises where links are shared, so the slope is taken over the
    /// pairs that share none.
    fn contains(&self, kernel: &[f64]) -> bool {
        let room = |(pair, kernel): (&Observed, &f64)| {
            let (low, high) = (
                pair.value + self.tolerance,
                1.0 - pair.value + self.tolerance,
            );
            (low / kernel.max(1e-9)).min(high / (1.0 - kernel).max(1e-9))
        };
        let most = self.pairs.iter().zip(kernel).map(room).fold(1.0, f64::min);
        let apart = || {
            self.pairs
                .iter()
                .zip(kernel)
                .filter(|(pair, _)| pair.shared == 0.0)
        };
        let count = apart().count() as f64;
        let mean_kernel = apart().map(|(_, kernel)| kernel).sum::<f64>() / count;
        let mean_value = apart().map(|(pair, _)| pair.value).sum::<f64>() / count;
        let centred = || {
            apart()
                .map(|(pair, kernel)| (pair.places, kernel - mean_kernel, pair.value - mean_value))
        };
        let spread: f64 = centred().map(|(_, x, _)| x * x).sum();
        let slope = centred().map(|(_, x, y)| x * y).sum::<f64>() / spread;
        // Pairs that share an entity are not independent, so residuals are summed by entity.
        let mut by_entity = vec![0.0; self.links.shape().0];
        for ((a, b), x, y) in centred() {
            by_entity[a] += x * (y - slope * x);
            by_entity[b] += x * (y - slope * x);
        }
        let error = by_entity.iter().map(|sum| sum * sum).sum::<f64>().sqrt() / spread;
        // Under a true mean, some pair comes close to the bounds.
        let is_tight = (slope - most).abs() <= 0.15 * most + 2.0 * error;
        count >= 30.0 && most >= 0.3 && slope >= 0.25 && slope > 5.0 * error && is_tight
    }
}

/// Whether entities have similarity 1 just when they have the same links, as under every kernel of
/// the links, whatever else went into it.
fn follows_profiles(supplied: &Supplied, links: &Links) -> bool {
    let mut classes: Map<Vec<u32>, Vec<usize>> = Map::default();
    for (entity, own) in links.by_row().enumerate() {
        if supplied.covered[entity] && !own.is_empty() {
            let profile = own.iter().map(|link| link.column).collect();
            classes.entry(profile).or_default().push(entity);
        }
    }
    let mut classes: Vec<Vec<usize>> = classes.into_values().collect();
    classes.sort_unstable();
    let is_one = |a: usize, b: usize| (supplied.values[(a, b)] - 1.0).abs() < 1e-4;
    let twins = || classes.iter().filter(|class| class.len() > 1);
    let are_alike = twins().all(|class| class.windows(2).all(|pair| is_one(pair[0], pair[1])));
    let firsts = || classes.iter().take(SAMPLE).map(|class| class[0]);
    let strangers = firsts().flat_map(|a| firsts().filter(move |&b| is_one(a, b) && a != b));
    let twin_pairs: usize = twins().map(|class| class.len() - 1).sum();
    twins().count() >= 3
        && twin_pairs >= 6
        && are_alike
        && strangers.count() * 50 <= firsts().count().pow(2)
}
