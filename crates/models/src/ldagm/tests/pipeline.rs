use crate::ldagm::{Ldagm, Variant, views::Views};
use crate::registry::Parameters;
use crate::{Context, Kind, Model, ModelError, Monitor, Unwatched};
use linkfold_study::synthetic::Network;
use linkfold_study::{Background, EntityType, Links, Pair, Seed, SideRelation, Training};
use ndarray::{Array2, Axis, concatenate, s};
use serde_json::json;
use std::sync::Mutex;

fn scores(
    model: &Ldagm,
    training: &Training,
    monitor: &dyn Monitor,
) -> Result<Array2<f64>, ModelError> {
    let seed = Seed::new(1);
    model.score(training, &Context { seed, monitor })
}

fn whole(network: Network) -> Training {
    let dataset = network.generate(1);
    Training::new(dataset.background, dataset.target)
}

#[test]
fn both_variants_find_planted_groups() {
    let all = whole(Network {
        counts: [40, 30, 20],
        groups: 4,
        within: 0.6,
        between: 0.01,
        skew: 0.0,
    });
    let held_out: Vec<Pair> = all.links().pairs().iter().copied().step_by(5).collect();
    for variant in [Variant::Released, Variant::Paper] {
        let model = Ldagm {
            variant,
            embedding: 16,
            ..Ldagm::default()
        };
        let scores = scores(&model, &all.without(&held_out), &Unwatched(1)).unwrap();
        let candidates = all
            .links()
            .sample_unknown(usize::MAX, &mut Seed::new(0).rng("all"));
        let below = |link: &Pair| {
            candidates
                .iter()
                .filter(|pair| scores[pair.cell()] < scores[link.cell()])
                .count()
        };
        let auc = held_out.iter().map(below).sum::<usize>() as f64
            / (held_out.len() * candidates.len()) as f64;
        // Degrees say nothing here, and knowing the groups gives 0.92.
        assert!(auc > 0.8, "{auc}");
    }
}

#[test]
fn each_entity_gets_its_own_row_of_each_view_and_embedding() {
    let (training, model) = (whole(Network::TINY), Ldagm::trials().remove(0));
    let context = Context {
        seed: Seed::new(1),
        monitor: &Unwatched(1),
    };
    let features = model.features(&training, &context).unwrap().values;
    let mut views = Views::new(&training);
    let unsorted: Vec<usize> = (0..views.entities()).collect();
    for (view, got) in features.axis_iter(Axis(2)).enumerate() {
        let embedding = model.embed(views.adjacency(), &unsorted, view, &context);
        let expected = concatenate![Axis(1), views.adjacency(), embedding.unwrap()];
        let errors = &got - &expected.slice(s![..24 + 16, ..]);
        assert!(errors.iter().all(|error| error.abs() < 1e-4), "view {view}");
        views.advance(model.fusion, 1);
    }
}

#[test]
fn any_study_gets_finite_scores() {
    let usual = whole(Network::TINY);
    let changed = |change: &dyn Fn(&mut Background)| {
        let mut background = usual.background().clone();
        change(&mut background);
        Training::new(background.into(), usual.links().clone())
    };
    let complete = |counts| {
        whole(Network {
            counts,
            within: 9.0,
            between: 9.0,
            ..Network::TINY
        })
    };
    let studies = [
        changed(&|only_target| {
            only_target.entities.truncate(2);
            only_target.side_relations.clear();
            only_target.supplied.clear();
        }),
        changed(&|many_types| {
            many_types.entities.extend_from_within(1..);
            many_types.side_relations.push(SideRelation {
                between: [EntityType(3), EntityType(2)],
                links: Links::new((16, 8), vec![Pair::new(3, 1)]),
            });
        }),
        changed(&|negative| negative.supplied[0].values *= -1.0),
        changed(&|huge| huge.supplied[0].values *= 1e300),
        usual.without(usual.links().pairs()),
        complete([1, 1, 0]),
        complete([3, 2, 1]),
    ];
    for (nth, training) in studies.iter().enumerate() {
        for model in Ldagm::trials() {
            let scores = scores(&model, training, &Unwatched(1)).unwrap();
            assert_eq!(scores.dim(), training.links().shape());
            assert!(scores.iter().all(|score| score.is_finite()), "study {nth}");
        }
    }
}

#[test]
fn threads_do_not_change_a_bit_where_every_stage_is_shared() {
    let training = whole(Network {
        counts: [200, 12, 70],
        within: 0.1,
        between: 0.01,
        ..Network::TINY
    });
    for model in Ldagm::trials() {
        let model = Ldagm { views: 4, ..model };
        let [one, three] =
            [1, 3].map(|threads| scores(&model, &training, &Unwatched(threads)).unwrap());
        assert!(one == three);
    }
}

/// Keeps each report of the stages that have a loss.
#[derive(Default)]
struct Recorder {
    reports: Mutex<Vec<(String, u32, u32, bool)>>,
    impatient: bool,
    cancels_at: &'static str,
}

impl Monitor for Recorder {
    fn progress(
        &self,
        stage: &str,
        done: u32,
        total: u32,
        loss: Option<f64>,
    ) -> Result<(), ModelError> {
        if stage == self.cancels_at {
            return Err(ModelError::Cancelled);
        }
        if !["views", "scoring"].contains(&stage) {
            let report = (
                stage.to_owned(),
                done,
                total,
                loss.is_some_and(|loss| loss > 0.0),
            );
            self.reports.lock().unwrap().push(report);
        }
        Ok(())
    }

    fn threads(&self) -> usize {
        1
    }

    fn has_seen_enough(&self) -> bool {
        self.impatient
            && self
                .reports
                .lock()
                .unwrap()
                .last()
                .is_some_and(|report| report.1 > 0)
    }
}

#[test]
fn each_stage_reports_its_steps_and_loss_until_the_monitor_has_seen_enough() {
    let training = whole(Network::TINY);
    let model = Ldagm {
        epochs: 3,
        batch: 4096,
        ..Ldagm::trials().remove(0)
    };
    for impatient in [false, true] {
        let monitor = Recorder {
            impatient,
            ..Recorder::default()
        };
        scores(&model, &training, &monitor).unwrap();
        let stages = [
            ("auto-encoder 1 of 2", 2),
            ("auto-encoder 2 of 2", 2),
            ("classifier", 3),
        ];
        let reports = |(stage, total): (&'static str, u32)| {
            let last = if impatient { 1 } else { total };
            (0..=last).map(move |done| (stage.to_owned(), done, total, done > 0))
        };
        let expected: Vec<_> = stages.into_iter().flat_map(reports).collect();
        assert_eq!(monitor.reports.into_inner().unwrap(), expected);
    }
}

#[test]
fn every_stage_can_be_cancelled() {
    for cancels_at in ["views", "auto-encoder 2 of 2", "classifier", "scoring"] {
        let monitor = Recorder {
            cancels_at,
            ..Recorder::default()
        };
        let outcome = scores(&Ldagm::trials()[0], &whole(Network::TINY), &monitor);
        assert!(
            matches!(outcome, Err(ModelError::Cancelled)),
            "{cancels_at}"
        );
    }
}

#[test]
fn the_rate_follows_the_variant_and_values_out_of_range_are_refused() {
    let setting = |given: serde_json::Value| {
        Kind::named("ldagm")
            .unwrap()
            .setting(given.as_object().unwrap())
    };
    let rate = |given| setting(given).unwrap().parameters["learning_rate"].clone();
    assert_eq!(rate(json!({})), 0.01);
    assert_eq!(rate(json!({"variant": "paper"})), 0.001);
    assert_eq!(rate(json!({"variant": "paper", "learning_rate": 0.5})), 0.5);
    for (name, value) in [
        ("views", 0),
        ("hidden", 1),
        ("dropout", 1),
        ("batch", 0),
        ("learning_rate", 0),
    ] {
        let error = setting(json!({name: value})).unwrap_err().to_string();
        assert!(error.contains(&format!("`{name}` must be from")), "{error}");
    }
}
