//! Each step, against its plain statement on the full table of pairs × features.

use super::*;
use crate::trees::tests::context;
use crate::trees::tree::Node;
use linkfold_study::{Axis, Gip, Seed, synthetic};
use ndarray::{Array1, concatenate};

/// Sparse enough for many rows to share a profile.
fn training(seed: u64) -> Training {
    let network = synthetic::Network {
        counts: [40, 12, 1],
        within: 0.3,
        ..synthetic::Network::TINY
    };
    crate::trees::tests::training(&network.generate(seed))
}

fn features(network: &Network) -> Features {
    let borrowed = LinkPropagation::default().borrowed(network, &context(0));
    Features::new(network, Some(borrowed.unwrap()))
}

fn all_pairs((rows, columns): (usize, usize)) -> impl Iterator<Item = Pair> {
    (0..rows * columns).map(move |cell| Pair::new(cell / columns, cell % columns))
}

fn every_pair_as_sample(network: &Network) -> Vec<Sample> {
    let unknown = all_pairs(network.links.shape()).filter(|&pair| !network.links.contains(pair));
    samples(
        network,
        unknown
            .map(|pair| (pair, 1 + u64::from(pair.row % 3)))
            .collect(),
    )
}

/// The weight of some samples times their Gini impurity, and their share of links.
fn impurity(samples: &[Sample]) -> (f64, f64) {
    let all: f64 = samples.iter().map(|sample| sample.weight).sum();
    let links: f64 = samples.iter().filter(|s| s.is_link).map(|s| s.weight).sum();
    (2.0 * links * (all - links) / all.max(1e-300), links / all)
}

#[test]
fn every_split_is_the_best_that_a_full_search_finds() {
    for seed in 0..3 {
        let (training, context) = (training(seed), context(seed));
        let network = Network::new(&training);
        let features = features(&network);
        let samples = every_pair_as_sample(&network);
        let mut learner = Gini::new(&features, &network, samples.clone(), &context).unwrap();
        let tree = learner.grow(64, (0, 1)).unwrap();
        assert!(tree.nodes.len() > 15);

        let divide = |members: &[Sample], feature, threshold| -> (Vec<Sample>, Vec<Sample>) {
            (members.iter()).partition(|sample| features.value(sample.pair, feature) <= threshold)
        };
        let left_over = |sides: &(Vec<_>, Vec<_>)| impurity(&sides.0).0 + impurity(&sides.1).0;
        let mut pending = vec![(0, samples)];
        while let Some((at, members)) = pending.pop() {
            let mut least = f64::INFINITY;
            for feature in 0..=(network.rows.len() + network.columns.len()) as u32 {
                for sample in &members {
                    let threshold = features.value(sample.pair, feature) + 1e-7;
                    least = least.min(left_over(&divide(&members, feature, threshold)));
                }
            }
            match tree.nodes[at as usize] {
                Node::Leaf(share) => {
                    assert!((share - impurity(&members).1).abs() < 1e-12);
                    assert!(impurity(&members).0 < least + 1e-12);
                }
                Node::Branch(split, left) => {
                    let sides = divide(&members, split.feature, split.threshold);
                    assert!(left_over(&sides) < least + 1e-12);
                    pending.extend([(left, sides.0), (left + 1, sides.1)]);
                }
            }
        }
    }
}

#[test]
fn votes_follow_the_published_update_of_the_weights() {
    for (reweighting, unknown) in [(Reweighting::Paper, 0.0), (Reweighting::Classic, -1.0)] {
        let (training, context) = (training(1), context(1));
        let network = Network::new(&training);
        let features = features(&network);
        let mut samples = every_pair_as_sample(&network);
        let learner = Gini::new(&features, &network, samples.clone(), &context).unwrap();
        let model = BoostedTrees {
            trees: 4,
            depth: 3,
            reweighting,
            ..BoostedTrees::default()
        };
        let class = |is_link: bool| if is_link { 1.0 } else { unknown };
        let mut kept = 0;
        let check = |tree: &Tree<f32>, vote: f64| {
            let guess = |s: &Sample| tree.predict(|feature| features.value(s.pair, feature)) > 0.5;
            let wrong = samples
                .iter()
                .filter(|sample| guess(sample) != sample.is_link);
            let e: f64 = wrong.map(|sample| sample.weight).sum();
            assert!((vote - 0.5 * libm::log((1.0 - e) / e)).abs() < 1e-12);
            for sample in &mut samples {
                let agreement = class(sample.is_link) * class(guess(sample));
                sample.weight *= libm::exp(-vote * agreement) / (2.0 * (e * (1.0 - e)).sqrt());
            }
            kept += 1;
        };
        model.boost(learner, &context, check).unwrap();
        assert!(kept > 1);
    }
}

#[test]
fn every_unknown_pair_is_nearest_to_the_mean_of_its_own_cluster() {
    for seed in 0..3 {
        let training = training(seed);
        let network = Network::new(&training);
        assert!(network.rows.len() < 35);
        let clusters = Clusters::of(&features(&network), &network, 7, &context(seed)).unwrap();
        let [r, c] = [Axis::Rows, Axis::Columns].map(|axis| training.combined(axis, Gip::Plain));
        let mut members = vec![Vec::new(); 7];
        for pair in all_pairs((40, 12)).filter(|&pair| !training.links().contains(pair)) {
            let (row, column) = pair.cell();
            let groups = (
                network.rows.of[row] as usize,
                network.columns.of[column] as usize,
            );
            let point = concatenate![ndarray::Axis(0), r.row(row), c.row(column)];
            members[clusters.labels[groups] as usize].push(point);
        }
        let mean = |points: &Vec<Array1<f64>>| {
            points
                .iter()
                .fold(Array1::zeros(52), |sum, point| sum + point)
                / points.len() as f64
        };
        let centres: Vec<Array1<f64>> = members.iter().map(mean).collect();
        for (points, own) in members.iter().zip(&centres) {
            for point in points {
                let distance =
                    |centre: &Array1<f64>| (point - centre).mapv(|gap: f64| gap * gap).sum();
                assert!(
                    centres
                        .iter()
                        .all(|other| distance(own) < distance(other) + 1e-4)
                );
            }
        }

        for quota in [5, 60, 1000] {
            let mut counts = [0; 7];
            for (pair, count) in clusters.draw(quota, &mut Seed::new(seed).rng("test")) {
                assert!(count <= network.pairs_in(pair));
                counts[clusters.labels[pair.cell()] as usize] += count as usize;
            }
            let expected: Vec<_> = members
                .iter()
                .map(|points| points.len().min(quota))
                .collect();
            assert_eq!(counts, *expected);
        }
    }
}
