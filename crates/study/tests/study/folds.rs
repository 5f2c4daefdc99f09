use crate::{RANDOM_SCHEMES, evaluator};
use linkfold_study::synthetic::Network;
use linkfold_study::{FoldId, Goal, Links, Pair, Scheme, Seed, Variant};

#[test]
fn each_repeat_holds_out_every_link_once_and_trains_on_none_that_it_holds_out() {
    let dataset = Network::TINY.generate(1);
    for scheme in RANDOM_SCHEMES {
        let evaluator = evaluator(&dataset, scheme, Goal::Evaluate);
        let orders = [0, 1].map(|repeat| {
            let mut tested = Vec::new();
            for fold in 0..evaluator.plan().folds {
                let split = evaluator
                    .folds(Variant::Plain)
                    .split(FoldId { repeat, fold });
                assert!(
                    !split
                        .held_out
                        .iter()
                        .any(|&link| split.training.contains(link))
                );
                let candidate =
                    |&pair: &Pair| split.block.contains(pair) && !dataset.target.contains(pair);
                assert!(split.balanced.iter().all(candidate), "{scheme:?}");
                tested.extend(split.held_out);
            }
            tested
        });
        assert_ne!(orders[0], orders[1], "{scheme:?}");
        for mut tested in orders {
            tested.sort();
            assert_eq!(tested, dataset.target.pairs(), "{scheme:?}");
        }
    }
}

#[test]
fn a_new_entity_keeps_no_training_link() {
    let dataset = Network::TINY.generate(2);
    let cases = [
        (Scheme::NewRows { k: Some(3) }, [true, false]),
        (Scheme::NewColumns { k: None }, [false, true]),
        (Scheme::NewBoth { k: 2 }, [true, true]),
    ];
    for (scheme, [new_rows, new_columns]) in cases {
        let evaluator = evaluator(&dataset, scheme, Goal::Evaluate);
        let split = evaluator
            .folds(Variant::Plain)
            .split(FoldId { repeat: 0, fold: 1 });
        let (rows, columns) = split.training.degrees();
        assert!(!split.held_out.is_empty() && !split.training.is_empty());
        for (row, column) in split.held_out.iter().map(|link| link.cell()) {
            assert!(!new_rows || rows[row] == 0);
            assert!(!new_columns || columns[column] == 0);
        }
    }
}

#[test]
fn the_shuffle_keeps_every_degree_and_moves_most_links() {
    let dataset = Network::TINY.generate(3);
    let evaluator = evaluator(&dataset, Scheme::LeaveOneOut, Goal::Audit);
    let shuffled = evaluator.folds(Variant::Shuffled).links;
    assert_eq!(shuffled.degrees(), dataset.target.degrees());
    assert!(shuffled.without(dataset.target.pairs()).len() > shuffled.len() / 2);
}

#[test]
fn a_sample_larger_than_the_unknown_pairs_is_all_of_them() {
    let links = Network::TINY.generate(4).target;
    let sample = links.sample_unknown(usize::MAX, &mut Seed::new(0).rng("test"));
    let complement = Links::new(links.shape(), sample);
    assert!(
        (links.dense::<u8>() + complement.dense::<u8>())
            .iter()
            .all(|&cell| cell == 1)
    );
}

#[test]
fn leave_one_out_holds_out_the_links_in_their_dealing_order() {
    let dataset = Network::TINY.generate(3);
    let evaluator = evaluator(&dataset, Scheme::LeaveOneOut, Goal::Evaluate);
    let folds = evaluator.folds(Variant::Plain);
    for (fold, link) in (0..).zip(folds.dealing_order(1)) {
        assert_eq!(folds.split(FoldId { repeat: 1, fold }).held_out, [link]);
    }
}
