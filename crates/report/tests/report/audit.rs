//! The audit's three runs, and links that an ontology implies.

use crate::support::*;
use linkfold_study::{Goal, ListedFold, Scheme};
use serde_json::json;

#[test]
fn the_audit_agrees_with_separate_leak_free_and_leaky_runs() {
    let mut setup = Setup::new(grouped(), FIVE_FOLDS, json!(["lrls"]));
    let auc = |setup: &Setup| number(&model(&summary(&setup.run()), "lrls")["auc"]);
    let plain = auc(&setup);
    setup.validation.leaky_similarities = true;
    let leaky = auc(&setup);
    (setup.validation.leaky_similarities, setup.goal) = (false, Goal::Audit);
    let written = Written::new(&setup.run());

    let lrls = model(&written.summary, "lrls");
    let audit = &lrls["audit"];
    assert_near(&lrls["auc"], plain);
    assert_near(&audit["leaky"]["auc"], leaky);
    assert_near(&audit["leak"]["difference"], leaky - plain);
    assert!(number(&audit["leak"]["interval"][0]) > 0.0, "{audit}");
    // The shuffle breaks up the groups, which are nearly all that `lrls` has to go on.
    let shuffled = number(&audit["shuffled"]["auc"]);
    let degree = number(&model(&written.summary, "degree")["audit"]["shuffled"]["auc"]);
    assert!(
        shuffled < degree + 0.02 && plain > degree + 0.1,
        "{shuffled}, {plain}, {degree}"
    );
    assert_near(&audit["degree_share"], (shuffled - 0.5) / (plain - 0.5));
    assert_near(&audit["from_orphans"], plain - number(&lrls["auc_warm"]));
    assert_near(
        &model(&written.summary, "degree")["audit"]["leak"]["difference"],
        0.0,
    );
    assert_says(
        &written.text,
        &format!("The leak would add {:.4}", leaky - plain),
    );
    assert_says(
        &written.text,
        "of its lead over chance comes from degree alone",
    );

    let ranks = written.records("ranks.tsv");
    assert_eq!(ranks.len(), 3 * 2 * setup.dataset.target.len());
    assert!(
        ranks
            .iter()
            .all(|r| (r["variant"] == "leaky") == (r["leak_free"] == "false"))
    );
}

#[test]
fn a_link_is_implied_only_by_a_training_link_to_a_descendant() {
    // Disease 0 is the parent of 1, which is the parent of 2; disease 3 stands alone.
    let mut dataset = bare(
        (3, 4),
        [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (2, 0), (2, 3)],
    );
    let fold = |held_out: &[_]| ListedFold {
        held_out: pairs(held_out.to_vec()),
        candidates: Vec::new(),
    };
    // Only (0, 0) and (0, 1) are implied: the link that would imply (1, 0) is held out with it.
    dataset.listed_folds = vec![
        fold(&[(0, 0), (0, 1), (1, 0), (1, 1)]),
        fold(&[(0, 2), (2, 0), (2, 3)]),
    ];
    let mut setup = Setup::new(dataset, Scheme::Given { k: 2 }, json!([]));
    assert!(summary(&setup.run())["implied_links"].is_null());
    setup.about.ancestors[1] = vec![vec![], vec![0], vec![0, 1], vec![]];
    let written = Written::new(&setup.run());
    let expected = json!({"share": 2.0 / 7.0, "lowest_fold": 0.0, "highest_fold": 0.5});
    assert_eq!(written.summary["implied_links"], expected);
    assert_says(&written.text, "29% of the held-out links are implied");

    setup.validation.scheme = Scheme::NewBoth { k: 2 };
    assert_near(&summary(&setup.run())["implied_links"]["share"], 0.0);
}
