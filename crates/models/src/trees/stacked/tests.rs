use super::features::counts;
use super::*;
use crate::formula::Lrls;
use crate::trees::tests::{context, training};
use linkfold_study::synthetic::Network;
use linkfold_study::{Dataset, EntityType, FoldId, Folds, Links, Pair, Scheme, Seed, SideRelation};
use std::sync::Arc;

const PLANTED: Network = Network {
    counts: [90, 60, 40],
    groups: 5,
    within: 0.3,
    between: 0.02,
    skew: 0.6,
};

/// The mean AUC of the first folds, by counting the pairs of a held-out link and a candidate.
fn auc(model: &dyn Model, dataset: &Dataset, scheme: Scheme, folds: u32) -> f64 {
    let splits = Folds {
        links: &dataset.target,
        listed: &[],
        scheme,
        seed: Seed::new(1),
    };
    let (mut won, mut played) = (0.0, 0.0);
    for fold in 0..folds {
        let split = splits.split(FoldId { repeat: 0, fold });
        let training = Training::new(dataset.background.clone(), split.training);
        let scores = model.score(&training, &context(fold.into())).unwrap();
        for ((row, column), &candidate) in scores.indexed_iter() {
            let pair = Pair::new(row, column);
            if split.block.contains(pair) && !dataset.target.contains(pair) {
                for score in split.held_out.iter().map(|link| scores[link.cell()]) {
                    won += f64::from(score > candidate) + f64::from(score == candidate) / 2.0;
                    played += 1.0;
                }
            }
        }
    }
    won / played
}

fn altered(mut dataset: Dataset, alter: impl Fn(&mut Background)) -> Dataset {
    alter(Arc::make_mut(&mut dataset.background));
    dataset
}

fn features(training: &Training, situation: Situation) -> Vec<Array2<f32>> {
    let sources = Sources::new(training.background(), &context(0)).unwrap();
    let mut features = Vec::new();
    let keep = &mut |feature: ndarray::ArrayView2<f32>| features.push(feature.to_owned());
    sources
        .describe(training, situation, &context(0), keep)
        .unwrap();
    features
}

#[test]
fn it_ranks_planted_links_better_than_a_model_that_it_stacks() {
    let (dataset, scheme) = (PLANTED.generate(1), Scheme::KFold { k: 5 });
    let stacked = auc(&Stacked::default(), &dataset, scheme, 3);
    let lrls = auc(&Lrls::default(), &dataset, scheme, 3);
    assert!(stacked > 0.8 && stacked > lrls, "{stacked} {lrls}");
}

#[test]
fn side_relations_and_similarities_each_place_entities_that_have_no_link() {
    let bare = altered(PLANTED.generate(1), |background| {
        background.supplied.clear();
        background.side_relations.clear();
    });
    let relations = altered(PLANTED.generate(1), |background| {
        background.supplied.clear()
    });
    let similarity = altered(PLANTED.generate(1), |background| {
        background.side_relations.clear()
    });
    for (dataset, scheme) in [
        (&relations, Scheme::NewRows { k: Some(5) }),
        (&relations, Scheme::NewBoth { k: 3 }),
        (&similarity, Scheme::NewColumns { k: Some(5) }),
    ] {
        let [with, without] =
            [dataset, &bare].map(|data| auc(&Stacked::default(), data, scheme, 2));
        assert!(
            with > 0.7 && with > without + 0.1,
            "{scheme:?}: {with} {without}"
        );
    }
}

#[test]
fn relations_within_a_side_and_between_the_two_sides_count_too() {
    let dataset = PLANTED.generate(1);
    let profiles: Vec<_> = dataset.target.by_row().collect();
    let shared = |pair: &Pair| {
        let also = |link: &&Pair| {
            dataset.target.contains(Pair {
                row: pair.column,
                ..**link
            })
        };
        profiles[pair.row as usize].iter().filter(also).count()
    };
    // Listed one way only, as an interaction network is.
    let rows = (0..90).flat_map(|row| (0..row).map(move |other| Pair::new(row, other)));
    let alike = Links::new((90, 90), rows.filter(|pair| shared(pair) >= 2).collect());
    for (between, links) in [
        ([EntityType::ROWS; 2], alike),
        (
            [EntityType::COLUMNS, EntityType::ROWS],
            dataset.target.transposed(),
        ),
    ] {
        let dataset = altered(dataset.clone(), |background| {
            let links = links.clone();
            background.side_relations = vec![SideRelation { between, links }];
            background.supplied.clear();
        });
        let auc = auc(
            &Stacked::default(),
            &dataset,
            Scheme::NewRows { k: Some(5) },
            1,
        );
        assert!(auc > 0.8, "{between:?}: {auc}");
    }
}

#[test]
fn an_empty_profile_does_not_give_a_random_link_away() {
    let random = Network {
        counts: [292, 39, 1],
        within: 0.04,
        between: 0.04,
        skew: 0.0,
        groups: 1,
    };
    let mut mean = 0.0;
    for seed in 0..3 {
        let mut dataset = altered(random.generate(seed), |background| {
            background.supplied.clear();
            background.side_relations.clear();
        });
        // As in a published list, every entity has a link, so an empty row does hide one.
        let mut links = dataset.target.pairs().to_vec();
        let empty = (0..)
            .zip(dataset.target.by_row())
            .filter(|(_, own)| own.is_empty());
        links.extend(empty.map(|(row, _)| Pair::new(row, row % 39)));
        dataset.target = Links::new((292, 39), links);
        mean += auc(&Stacked::default(), &dataset, Scheme::KFold { k: 5 }, 5) / 3.0;
    }
    assert!((0.42..0.53).contains(&mean), "{mean}");
}

#[test]
fn a_hidden_link_is_described_as_if_it_had_never_been_known() {
    let (model, training) = (Stacked::default(), training(&Network::TINY.generate(2)));
    let sources = Sources::new(training.background(), &context(0)).unwrap();
    for situation in Situation::ALL {
        let part = &model.split(training.links(), situation, Seed::new(1))[0];
        let examples = model
            .describe(part, &training, &sources, situation, &context(0))
            .unwrap();
        let rest = training.links().without(&part.hidden);
        let (rows, columns) = rest.degrees();
        let fits = |link: &&Pair| {
            let (row, column) = link.cell();
            [(row, rows[row]), (column, columns[column])]
                .iter()
                .zip(0..)
                .all(|(&(entity, degree), side)| {
                    if situation.cold[side] {
                        part.emptied[side].contains(&entity)
                    } else {
                        degree > 0
                    }
                })
        };
        let links: Vec<&Pair> = part.hidden.iter().filter(fits).collect();
        assert!(!links.is_empty());
        assert_eq!(
            examples.labels.is_link.iter().filter(|&&is| is).count(),
            links.len()
        );

        let unaware = Training::new(Arc::new(training.background().clone()), rest);
        let expected = features(&unaware, situation);
        assert_eq!(examples.columns.len(), expected.len());
        assert!(expected.len() as u64 <= counts(training.background()).0);
        for (column, feature) in examples.columns.iter().zip(expected) {
            assert!(
                links
                    .iter()
                    .zip(column)
                    .all(|(link, &value)| feature[link.cell()] == value)
            );
        }
    }
}

#[test]
fn the_auto_encoders_match_a_regression_for_each_entity() {
    let training = training(&Network::TINY.generate(1));
    // Gradient descent on ‖Y − YB‖² + λ‖B‖², with the diagonal of B held at 0.
    let encoded = |y: Array2<f64>| {
        let gram = y.t().dot(&y);
        let mut b = Array2::zeros(gram.dim());
        for _ in 0..1000 {
            b = &b + (&gram - gram.dot(&b) - 20.0 * &b) / 100.0;
            b.diag_mut().fill(0.0);
        }
        y.dot(&b)
    };
    let y = training.links().dense::<f64>();
    let features = features(&training, Situation::WARM);
    for expected in [
        encoded(y.clone()),
        encoded(y.t().to_owned()).reversed_axes(),
    ] {
        let matches = |feature: &Array2<f32>| {
            (expected.indexed_iter()).all(|(cell, value)| {
                y[cell] == 1.0 || (f64::from(feature[cell]) - value).abs() < 1e-6
            })
        };
        assert!(features.iter().any(matches));
    }
}

#[test]
fn drawn_negatives_stand_for_all_the_unknown_pairs() {
    let likeness = Array2::from_shape_fn((200, 100), |(row, _)| if row < 10 { 400.0 } else { 1.0 });
    let cells = likeness.indexed_iter().map(|(cell, _)| cell);
    let drawn = examples::draw(cells, likeness.view(), 1000, &mut Seed::new(1).rng("test"));
    let (hard, easy): (Vec<_>, Vec<_>) = drawn.into_iter().partition(|(cell, _)| cell.0 < 10);
    assert!(hard.len() > 300 && (hard.len() + easy.len()).abs_diff(1000) <= 1);
    for (drawn, all) in [(hard, 1000.0), (easy, 19_000.0)] {
        let weight: f32 = drawn.iter().map(|drawn| drawn.1).sum();
        assert!((weight / all - 1.0).abs() < 0.01, "{weight}");
    }
}

#[test]
fn a_common_value_takes_one_bin_and_leaves_the_rest_to_the_others() {
    let values: Vec<f32> = (-5000..630).map(|value| value.max(-1) as f32).collect();
    let bins = Bins::of(&values);
    for value in -1..630_i32 {
        assert_eq!(i32::from(bins.find(value as f32)), value.div_euclid(10) + 1);
    }
}

#[test]
fn trees_learn_an_interaction_that_the_regression_cannot() {
    let grid = || (0..4096).map(|cell| [cell % 64, cell / 64]);
    let is_link: Vec<bool> = grid().map(|[x, y]| (x < 24) != (y < 40)).collect();
    let columns = [0, 1].map(|axis| grid().map(|point| point[axis] as f32).collect::<Vec<_>>());
    let mistakes = |trees| {
        let labels = examples::Labels {
            is_link: is_link.clone(),
            weights: vec![1.0; 4096],
        };
        let examples = Examples {
            columns: columns.to_vec(),
            labels,
        };
        let model = Stacked {
            trees,
            learning_rate: 0.1,
            ..Stacked::default()
        };
        let fitted = model
            .fit(examples, Situation::WARM, &context(0))
            .unwrap()
            .unwrap();
        let mut binned = Binned::new(4096);
        columns
            .iter()
            .for_each(|values| binned.push(&fitted.bins, values.iter().copied()));
        let logits = fitted.logits(&binned, &context(0)).unwrap();
        let guesses = logits
            .into_iter()
            .map(|logit| f64::from(logit) > libm::log(ODDS));
        guesses
            .zip(&is_link)
            .filter(|(guess, is_link)| guess != *is_link)
            .count()
    };
    assert!(mistakes(0) > 800);
    assert!(mistakes(300) < 40, "{}", mistakes(300));
}
