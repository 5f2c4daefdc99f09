use crate::{evaluator, evaluator_of, setting, validation};
use linkfold_study::synthetic::Network;
use linkfold_study::{
    Choice, Criterion, Dataset, Goal, Outcome, Plan, PlannedModel, Scheme, Setting, TaskId, Tuning,
    Variant,
};
use std::fmt::Error;

#[test]
fn tuning_never_trains_on_an_outer_held_out_link_and_picks_the_best_setting() {
    let dataset = Network::TINY.generate(8);
    let model = PlannedModel {
        settings: (0..3).map(setting).collect(),
        tuning: Some(Tuning {
            folds: 3,
            by: Criterion::Auc,
        }),
        ..PlannedModel::fixed("m", setting(0))
    };
    for scheme in [
        Scheme::KFold { k: 4 },
        Scheme::NewRows { k: Some(3) },
        Scheme::NewBoth { k: 3 },
    ] {
        let evaluator = evaluator_of(&dataset, scheme, model.clone(), Goal::Evaluate);
        let plan = evaluator.plan();
        let task = TaskId {
            series: plan.series_of(&model, Variant::Plain).unwrap(),
            index: 5,
        };
        let outer = evaluator.folds(Variant::Plain).split(plan.fold(task.index));
        let choice = plan.choose(task, |inner| {
            let outcome = evaluator.run(inner, None, |setting, training, _| {
                assert!(training.links().without(outer.training.pairs()).is_empty());
                // Only setting 1 knows the answers.
                let sign = if setting.parameters["level"] == 1 {
                    1.0
                } else {
                    -1.0
                };
                Ok::<_, Error>(dataset.target.dense::<f64>() * sign)
            });
            let Ok(Outcome::Inner(merit)) = outcome else {
                panic!("no merit")
            };
            merit
        });
        assert_eq!(choice, Choice(1), "{scheme:?}");
    }
}

#[test]
fn a_key_changes_with_the_parameters_but_not_with_name_repeats_or_time_limit() {
    let dataset = Network::TINY.generate(9);
    let key = |name: &str, setting: Setting, repeats| {
        let mut validation = validation(Scheme::KFold { k: 4 });
        validation.repeats = repeats;
        let models = vec![PlannedModel::fixed(name, setting)];
        let plan = Plan::new(&dataset, 1, validation, models, Goal::Evaluate).unwrap();
        plan.key(&plan.series[0])
    };
    let mut patient = setting(0);
    patient
        .parameters
        .insert(Setting::TIME_LIMIT.into(), 5.into());
    assert_eq!(key("a", setting(0), 1), key("b", patient, 3));
    assert_ne!(key("a", setting(0), 1), key("a", setting(1), 1));
}

#[test]
fn damaged_bytes_are_refused_or_still_sound() {
    let dataset = Network::TINY.generate(10);
    let evaluator = evaluator(&dataset, Scheme::KFold { k: 4 }, Goal::Evaluate);
    let mut plan = evaluator.plan().clone();
    assert_eq!(Plan::decode(&plan.encode(), &dataset).unwrap(), plan);
    plan.folds = 0;
    assert!(Plan::decode(&plan.encode(), &dataset).is_err());

    let bytes = dataset.encode();
    assert_eq!(Dataset::decode(&bytes).unwrap(), dataset);
    for place in 0..bytes.len() {
        assert!(Dataset::decode(&bytes[..place]).is_err());
        let mut damaged = bytes.clone();
        damaged[place] ^= 0x55;
        if let Ok(sound) = Dataset::decode(&damaged) {
            assert_eq!(sound.target.dense::<f64>().sum(), sound.target.len() as f64);
        }
    }
}
