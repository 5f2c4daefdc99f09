use crate::{RANDOM_SCHEMES, evaluator};
use linkfold_study::synthetic::Network;
use linkfold_study::{
    Axis, Entity, Evaluator, Goal, Outcome, Pair, Pool, Query, Scheme, Seed, TaskId, Variant,
};
use ndarray::Array2;
use rand::RngExt;

fn outcome(evaluator: &Evaluator, index: u64, scores: &Array2<f64>) -> Result<Outcome, String> {
    let task = TaskId { series: 0, index };
    let outcome = evaluator.run(task, None, |_, _, _| {
        Ok::<_, std::fmt::Error>(scores.clone())
    });
    let outcome = outcome.map_err(|error| error.to_string())?;
    let accepted = evaluator
        .plan()
        .accept(evaluator.dataset(), task, &outcome.encode());
    assert_eq!(accepted.unwrap(), outcome);
    Ok(outcome)
}

#[test]
fn pools_agree_with_counting_pair_by_pair_and_rounding_error_breaks_no_tie() {
    let sparse = Network {
        within: 0.25,
        between: 0.02,
        ..Network::TINY
    };
    let dataset = sparse.generate(5);
    let mut rng = Seed::new(5).rng("scores");
    let exact = Array2::from_shape_simple_fn((24, 16), || f64::from(rng.random_range(-4..=4)));
    let scores = exact.mapv(|score| score * (1.0 + rng.random_range(-1e-15..1e-15)));
    let mut strata = [0, 0];
    for scheme in RANDOM_SCHEMES {
        let evaluator = evaluator(&dataset, scheme, Goal::Evaluate);
        for index in 0..evaluator.plan().outer_folds() {
            let Ok(Outcome::Evaluation(fold)) = outcome(&evaluator, index, &scores) else {
                panic!("no evaluation");
            };
            let split = evaluator
                .folds(Variant::Plain)
                .split(evaluator.plan().fold(index));
            let (rows, columns) = split.training.degrees();
            let warm = |pair: Pair| rows[pair.cell().0] > 0 && columns[pair.cell().1] > 0;
            assert_eq!(fold.placements.len(), split.held_out.len());
            for placement in fold.placements {
                let link = placement.link;
                let count = |within: &dyn Fn(Pair) -> bool| {
                    let mut pool = Pool::default();
                    for ((row, column), &score) in exact.indexed_iter() {
                        let pair = Pair::new(row, column);
                        if within(pair)
                            && split.block.contains(pair)
                            && !dataset.target.contains(pair)
                        {
                            pool.candidates += 1;
                            pool.above += u32::from(score > exact[link.cell()]);
                            pool.tied += u32::from(score == exact[link.cell()]);
                        }
                    }
                    pool
                };
                assert_eq!(placement.overall, count(&|_| true));
                assert_eq!(placement.in_row, count(&|pair| pair.row == link.row));
                assert_eq!(
                    placement.in_column,
                    count(&|pair| pair.column == link.column)
                );
                assert_eq!(
                    placement.in_stratum,
                    count(&|pair| warm(pair) == warm(link))
                );
                strata[usize::from(placement.is_warm())] += 1;
            }
        }
    }
    assert!(strata[0] > 0 && strata[1] > 0);
}

#[test]
fn scores_that_cannot_be_ranked_fail_by_name() {
    let evaluator = evaluator(
        &Network::TINY.generate(6),
        Scheme::LeaveOneOut,
        Goal::Evaluate,
    );
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let mut scores = Array2::zeros((24, 16));
        scores[(2, 4)] = bad;
        assert_eq!(
            outcome(&evaluator, 0, &scores).unwrap_err(),
            format!("the score of lncrna-0003 and disease-0005 is not finite: {bad}")
        );
    }
    assert_eq!(
        outcome(&evaluator, 0, &Array2::zeros((16, 24))).unwrap_err(),
        "the model gave 16 × 24 scores for 24 × 16 pairs"
    );
}

#[test]
fn a_prediction_ranks_hidden_links_and_no_training_link_and_ties_share_a_rank() {
    let dataset = Network::TINY.generate(7);
    let hidden = Entity {
        axis: Axis::Columns,
        index: 3,
    };
    let own = dataset.target.filtered(|link| link.column == 3);
    assert!(own.len() > 2);
    let query = Query {
        top: 2,
        only: vec![],
        hide: vec![hidden],
    };
    let evaluator = evaluator(&dataset, Scheme::LeaveOneOut, Goal::Predict(query));
    let Ok(Outcome::Prediction(prediction)) = outcome(&evaluator, 0, &dataset.target.dense())
    else {
        panic!("no prediction");
    };
    let listed: Vec<_> = prediction
        .overall
        .iter()
        .map(|top| (top.pair, top.rank))
        .collect();
    let shared_rank = (1 + own.len()) as f64 / 2.0;
    assert_eq!(listed, [0, 1].map(|nth| (own.pairs()[nth], shared_rank)));
    assert_eq!(prediction.by_entity[3], prediction.overall);
    assert!(
        prediction.by_entity[4]
            .iter()
            .all(|top| top.score == 0.0 && top.pair.column == 4)
    );
}
