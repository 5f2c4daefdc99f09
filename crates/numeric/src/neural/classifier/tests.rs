//! The values are checked in the models crate, against burn's autodiff of the plain formula.

use super::*;
use crate::testing::{random, random_layers, same_at_every_width, views_of};

#[test]
fn losses_and_logits_have_the_same_bits_at_every_width_and_thread_count() {
    let values = random::<f32>((7, 91 * 3), 1).mapv(|value| (2.0 * value).round());
    let features = Features {
        rows: 3,
        values: values.into_shape_with_order((7, 91, 3)).unwrap(),
    };
    let example = |n: usize| Example {
        row: n % 3,
        column: n % 4,
        linked: n.is_multiple_of(5),
    };
    let batch: Vec<_> = (0..35).map(example).collect();
    let dropout = Dropout { rate: 0.2, key: 7 };
    for (reading, hidden) in [
        (Reading::ByPosition, 40),
        (Reading::ByPosition, 9),
        (Reading::Whole, 30),
    ] {
        let design = Design {
            reading,
            hidden,
            layers: 1,
            gates: true,
        };
        let layers = random_layers(&design.shapes(91, 3));
        let layers = views_of(&layers);
        let run = |threads| {
            let mut classifier = Classifier::new(design, &features);
            let loss = classifier.loss(&layers, &batch, dropout, threads);
            let (scorer, mut logits) = (
                design.scorer(&features, &layers, threads),
                Array2::zeros((3, 4)),
            );
            (0..scorer.steps()).for_each(|step| scorer.add(step, &mut logits, threads));
            (loss, logits)
        };
        assert!(same_at_every_width(|| run(1)) == run(3), "{design:?}");
    }
}
