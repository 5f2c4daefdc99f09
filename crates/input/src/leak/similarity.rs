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
const FUSED: &str = "the mean of GIP and functional similarity of all the target's links";
const OVERLAP: &str = "the cosine, Jaccard or Dice similarity of all the target's links";
const MEAN: &str = "a mean with ";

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

/// A function of all links, for each pair of the sample.
struct Kernel {
    name: &'static str,
    values: Vec<f64>,
    /// The share of pairs that must equal it. Simple fractions and fitted kernels do so by chance.
    least_share: f64,
    /// How many times the rounding error a value may be off.
    slack: f64,
}

impl Kernel {
    fn new(name: &'static str, least_share: f64, values: impl IntoIterator<Item = f64>) -> Self {
        Self {
            name,
            values: values.into_iter().collect(),
            least_share,
            slack: 1.0,
        }
    }
}

/// What the similarity is, in words, if it is recognised.
pub fn recognise(supplied: &Supplied, dataset: &Dataset) -> Option<String> {
    let (links, other) = match supplied.of {
        EntityType::ROWS => (dataset.target.clone(), EntityType::COLUMNS),
        EntityType::COLUMNS => (dataset.target.transposed(), EntityType::ROWS),
        _ => return None,
    };
    let sample = Sample::of(supplied, &links);
    let gip = sample.gip(links.shape().0 as f64 / links.len() as f64);
    let mut usual = vec![Kernel::new(GIP, 0.02, gip.clone())];
    for columns in dataset.background.supplied(other) {
        let matrix = functional(&sample.links, columns.values.view());
        let values = || sample.pairs.iter().map(|pair| matrix[pair.places]);
        let fused = values().zip(&gip).map(|(a, b)| a.midpoint(*b));
        usual.extend([
            Kernel::new(FUNCTIONAL, 0.25, values()),
            Kernel::new(FUSED, 0.25, fused),
        ]);
    }
    let rarer = sample.rarer_kernels(&gip);
    for (weight, mean) in [(1.0, ""), (0.5, MEAN), (1.0 / 3.0, MEAN)] {
        if let Some(kernel) = usual
            .iter()
            .chain(&rarer)
            .find(|kernel| sample.equals(kernel, weight))
        {
            return Some(format!("{mean}{}", kernel.name));
        }
    }
    if sample.contains(&gip) {
        return Some(format!("{MEAN}{GIP}"));
    }
    follows_profiles(supplied, &links).then(|| format!("{FUNCTIONAL}, or another function of them"))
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

    /// GIP squashed or of another width, and the measures of overlap.
    fn rarer_kernels(&self, gip: &[f64]) -> Vec<Kernel> {
        let squash = |value: &f64| 1.0 / (1.0 + 9999.0 * libm::exp(-15.0 * value));
        let mut kernels = vec![Kernel::new(GIP, 0.1, gip.iter().map(squash))];
        let widths = [1.0, 0.5]
            .into_iter()
            .filter_map(|weight| self.bandwidth(weight));
        kernels.extend(widths.map(|gamma| Kernel {
            slack: 3.0,
            ..Kernel::new(GIP, 0.5, self.gip(gamma))
        }));
        let sizes: [fn(f64, [f64; 2]) -> f64; 3] = [
            |_, [a, b]| (a * b).sqrt(),
            |shared, [a, b]| a + b - shared,
            |_, [a, b]| a.midpoint(b),
        ];
        kernels.extend(sizes.map(|size| {
            let overlap = |pair: &Observed| pair.shared / size(pair.shared, pair.degrees).max(1.0);
            Kernel::new(OVERLAP, 0.6, self.pairs.iter().map(overlap))
        }));
        kernels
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
    fn equals(&self, kernel: &Kernel, weight: f64) -> bool {
        let (tolerance, least_share) = (self.tolerance * kernel.slack, kernel.least_share);
        let (mut telling, mut hits, mut beside, mut levels) = (0, 0, 0, BTreeSet::new());
        for (pair, &kernel) in self.pairs.iter().zip(&kernel.values) {
            if weight * kernel < 4.0 * tolerance || kernel > 0.999 {
                continue;
            }
            telling += 1;
            match (pair.value - weight * kernel).abs() / tolerance {
                ..=1.0 => {
                    hits += 1;
                    levels.insert((pair.value / tolerance) as u64);
                }
                ..=3.0 => beside += 1,
                _ => {}
            }
        }
        let is_all = hits == telling && hits >= 6 && levels.len() >= 2 && self.tolerance < 1e-3;
        let is_many = hits >= 10 && levels.len() >= 4 && hits > 3 * beside + 3;
        is_all || (is_many && f64::from(hits) >= least_share * f64::from(telling))
    }

    /// Whether the values are w × GIP + (1 − w) × something within [0, 1], for w ≥ 0.3.
    ///
    /// That bounds every value from both sides, and the values then rise with the kernel at a slope
    /// of w. An honest similarity also rises where links are shared, so the slope is taken over the
    /// pairs that share none, where GIP varies only by degree.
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
        // A matrix of a few levels, one for each group, may follow the degrees by chance.
        let levels: BTreeSet<u64> = apart().map(|(pair, _)| pair.value.to_bits()).collect();
        levels.len() >= 20 && most >= 0.3 && slope >= 0.25 && slope > 5.0 * error && is_tight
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
