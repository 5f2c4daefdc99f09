//! No model learns anything from a held-out link.

use crate::{cross_validate, every_setting, mean_and_error, once};
use linkfold_study::synthetic::Network;
use linkfold_study::{Dataset, Links, ListedFold, Outcome, Scheme, Seed, Setting, Validation};

/// Two data sets with the same training links and different held-out links.
fn twins() -> [Dataset; 2] {
    let base = Network::TINY.generate(3);
    [1, 2].map(|seed| {
        let mut held_out = (base.target).sample_unknown(12, &mut Seed::new(seed).rng("test"));
        held_out.sort();
        Dataset {
            target: Links::new(
                base.target.shape(),
                [base.target.pairs(), &held_out].concat(),
            ),
            listed_folds: vec![ListedFold {
                held_out,
                candidates: Vec::new(),
            }],
            ..base.clone()
        }
    })
}

fn tells_twins_apart(setting: &Setting, leaky_similarities: bool) -> bool {
    let validation = Validation {
        leaky_similarities,
        ..once(Scheme::Holdout)
    };
    let [a, b] = twins().map(|twin| cross_validate(&twin, validation.clone(), setting, 1));
    a[0].1 != b[0].1
}

#[test]
fn scores_do_not_depend_on_which_links_are_held_out() {
    for setting in every_setting() {
        assert!(!tells_twins_apart(&setting, false), "{setting:?}");
    }
}

#[test]
fn leaky_similarities_do_let_held_out_links_through() {
    for kind in ["katz", "boosted-trees", "ldagm"] {
        let setting = &linkfold_models::Kind::named(kind).unwrap().trials()[0];
        assert!(tells_twins_apart(setting, true), "{kind}");
    }
}

/// Independent links, in which there is nothing to find.
pub const RANDOM: Network = Network {
    counts: [30, 20, 8],
    groups: 1,
    within: 0.15,
    between: 0.15,
    skew: 0.0,
};

#[test]
fn no_model_finds_structure_in_random_links() {
    for setting in every_setting() {
        let auc_warm = |seed| {
            let dataset = RANDOM.generate(seed);
            let mut aucs = Vec::new();
            for fold in cross_validate(&dataset, once(Scheme::KFold { k: 5 }), &setting, 1) {
                let Outcome::Evaluation(fold) = fold.0 else {
                    panic!("an evaluation was asked for");
                };
                let warm = fold.placements.iter().filter(|link| link.is_warm());
                aucs.extend(warm.filter_map(|link| link.in_stratum.auc()));
            }
            mean_and_error(&aucs).0
        };
        let (mean, error) = mean_and_error(&Vec::from_iter((0..16).map(auc_warm)));
        assert!(
            (mean - 0.5).abs() <= 4.0 * error,
            "{setting:?}: {mean} ± {error}"
        );
    }
}
