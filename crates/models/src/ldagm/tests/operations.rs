//! Each fused operation against burn's own operations and autodiff on the plain formula.

use crate::ldagm::net::{FusedLoss, Net, Trainer};
use burn::optim::{AdamConfig, GradientsParams, decay::WeightDecayConfig};
use burn::tensor::activation::{log_sigmoid, relu, sigmoid};
use burn::tensor::{Device, Tensor, TensorData};
use linkfold_numeric::neural::{
    Autoencoder, Classifier, Design, Dropout, Example, Features, Layer, Reading,
};
use linkfold_study::Seed;
use ndarray::{Array, Array2, ArrayView2, Axis, Dimension, ShapeBuilder, concatenate, s};
use rand::RngExt;

/// Two fifths zeros and one fifth ones, so that cells repeat as they do in a view.
fn random<D: Dimension>(shape: impl ShapeBuilder<Dim = D>, purpose: &str) -> Array<f32, D> {
    let mut rng = Seed::new(1).rng(purpose);
    Array::from_shape_simple_fn(shape, || rng.random_range(-1.0..1.5f32).clamp(0.0, 1.0))
}

fn net(shapes: &[(usize, usize)]) -> Net {
    Net::new(shapes, &mut Seed::new(2).rng("weights"))
}

fn tensor(matrix: ArrayView2<f32>) -> Tensor<2> {
    let data = TensorData::new(matrix.iter().copied().collect(), matrix.shape().to_vec());
    Tensor::from_data(data, &Device::flex().autodiff())
}

fn numbers<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor.try_into_vec_as().unwrap()
}

#[track_caller]
fn assert_close(got: &[f32], expected: &[f32], what: &str) {
    let scale = expected
        .iter()
        .fold(0.0, |most: f32, value| most.max(value.abs()));
    assert!(got.len() == expected.len() && scale > 0.0, "{what}");
    for (got, expected) in got.iter().zip(expected) {
        assert!(
            (got - expected).abs() <= 1e-4 * scale,
            "{what}: {got} for {expected}"
        );
    }
}

/// Compares three times each loss, so that the derivative from upstream is not 1.
fn assert_same_gradients(net: &Net, fused: FusedLoss, plain: Tensor<1>, what: &str) {
    let [expected, got] = [Some(plain), None].map(|plain| {
        let loss = plain.unwrap_or_else(|| net.loss(fused)) * 3.0;
        let gradients = loss.backward();
        let mut all = vec![numbers(loss)];
        for linear in &net.linears {
            all.push(numbers(linear.weight.grad(&gradients).unwrap()));
            all.push(numbers(
                linear.bias.as_ref().unwrap().grad(&gradients).unwrap(),
            ));
        }
        all
    });
    for (nth, (got, expected)) in got.iter().zip(&expected).enumerate() {
        assert_close(got, expected, &format!("{what}, tensor {nth}"));
    }
}

/// The embedding and the loss.
fn plain_autoencoder(
    net: &Net,
    input: &Array2<f32>,
    target: &Array2<f32>,
) -> (Tensor<2>, Tensor<1>) {
    let [encode, widen, decode] = &net.linears[..] else {
        panic!("an auto-encoder has three layers");
    };
    let embedding = relu(encode.forward(tensor(input.view())));
    let errors = decode.forward(relu(widen.forward(embedding.clone()))) - tensor(target.view());
    (embedding, errors.square().mean())
}

#[test]
fn the_autoencoder_has_the_gradients_of_its_formula() {
    // 200 entities make three blocks, and each leaves other units dead.
    for n in [5, 200] {
        let (input, target) = (random((n, n), "input"), random((n, n), "target"));
        let mut autoencoder = Autoencoder::new(input.view(), target.view(), 12);
        let net = net(&autoencoder.shapes());
        let (embedding, plain) = plain_autoencoder(&net, &input, &target);
        let got = autoencoder.embedding(&net.snapshot().layers());
        assert_close(got.as_slice().unwrap(), &numbers(embedding), "embedding");
        let fused = &mut |layers: &[Layer]| autoencoder.loss(layers, 1);
        assert_same_gradients(&net, fused, plain, &format!("{n} entities"));
    }
}

#[test]
fn training_follows_the_steps_of_burns_own_adam() {
    let (input, target) = (random((30, 30), "input"), random((30, 30), "target"));
    let mut autoencoder = Autoencoder::new(input.view(), target.view(), 6);
    let mut plain = net(&autoencoder.shapes());
    let mut trainer = Trainer::new(net(&autoencoder.shapes()), 0.01);
    let decay = Some(WeightDecayConfig::new(0.01));
    let mut adam = AdamConfig::new()
        .with_epsilon(1e-8)
        .with_weight_decay(decay)
        .init();
    for rate in [0.01, 0.008, 0.006, 0.004, 0.002] {
        let loss = plain_autoencoder(&plain, &input, &target).1;
        let gradients = GradientsParams::from_grads(loss.backward(), &plain);
        plain = adam.step(rate, plain, gradients);
        let got = trainer.step(rate, 1, &mut |layers| autoencoder.loss(layers, 1));
        assert_close(&[got as f32], &numbers(loss), "loss");
    }
    let (got, expected) = (trainer.net().snapshot(), plain.snapshot());
    for (got, expected) in got.layers().iter().zip(expected.layers()) {
        assert_close(got.weights, expected.weights, "weights");
        assert_close(got.bias, expected.bias, "bias");
    }
}

/// More than a tile, and odd.
const POSITIONS: usize = 109;
/// The rows and columns of a small study.
const SMALL: (usize, usize) = (5, 7);

fn features((rows, columns): (usize, usize), views: usize) -> Features {
    Features {
        rows,
        values: random((rows + columns, POSITIONS, views), "features"),
    }
}

/// The defaults, each ablation, and widths that fill no vector, with the number of views.
fn designs() -> impl Iterator<Item = (Design, usize)> {
    let sizes = [
        (40, 2, true, 4),
        (40, 2, false, 4),
        (7, 3, true, 1),
        (64, 1, true, 5),
        (12, 0, true, 6),
    ];
    [Reading::ByPosition, Reading::Whole]
        .into_iter()
        .flat_map(move |reading| {
            sizes.map(|(hidden, layers, gates, views)| {
                (
                    Design {
                        reading,
                        hidden,
                        layers,
                        gates,
                    },
                    views,
                )
            })
        })
}

fn examples((rows, columns): (usize, usize), count: usize) -> Vec<Example> {
    let example = |nth: usize| Example {
        row: nth / columns % rows,
        column: nth % columns,
        linked: nth.is_multiple_of(3),
    };
    (0..count).map(example).collect()
}

/// A row for each position of each pair, or for each pair if it is read whole.
fn plain_input(reading: Reading, features: &Features, pairs: &[Example]) -> Array2<f32> {
    let input = |pair: &Example| {
        let [mut a, mut b] = [pair.row, features.rows + pair.column]
            .map(|entity| features.values.slice(s![entity, .., ..]).to_owned());
        a.row_mut(features.rows + pair.column).fill(0.0);
        b.row_mut(pair.row).fill(0.0);
        match reading {
            Reading::ByPosition => concatenate![Axis(1), a, b],
            Reading::Whole => Array::from_iter(a.into_iter().chain(b)).insert_axis(Axis(0)),
        }
    };
    stacked(pairs.iter().map(input).collect())
}

fn stacked(parts: Vec<Array2<f32>>) -> Array2<f32> {
    concatenate(
        Axis(0),
        &parts.iter().map(|matrix| matrix.view()).collect::<Vec<_>>(),
    )
    .unwrap()
}

fn plain_logits(
    design: Design,
    net: &Net,
    features: &Features,
    pairs: &[Example],
    dropout: Dropout,
) -> Tensor<2> {
    let dropped = |site, values: Tensor<2>| {
        let of_pair = |nth| dropout.nth(nth).factors(site, (POSITIONS, design.hidden));
        let factors = match design.reading {
            Reading::ByPosition => stacked((0..pairs.len()).map(of_pair).collect()),
            Reading::Whole => dropout.factors(site, (pairs.len(), design.hidden)),
        };
        values * tensor(factors.view())
    };
    let mut linears = net.linears.iter();
    let mut linear = |input: Tensor<2>| linears.next().unwrap().forward(input);
    let mut h = dropped(
        0,
        linear(tensor(plain_input(design.reading, features, pairs).view())),
    );
    let mut g = h.clone();
    for layer in 1..=design.layers {
        if design.reading == Reading::ByPosition {
            h = relu(linear(h));
        }
        h = dropped(layer, linear(h));
        g = if design.gates {
            let f = sigmoid(linear(g.clone())) * g;
            let i = sigmoid(linear(h.clone())) * h.clone();
            let u = sigmoid(linear(Tensor::cat(vec![i.clone(), f.clone()], 1)));
            u.clone() * i + (-u + 1.0) * f
        } else {
            h.clone()
        };
    }
    linear(dropped(design.layers + 1, g).reshape([pairs.len() as i32, -1]))
}

#[test]
fn the_classifier_has_the_gradients_of_its_formula() {
    let dropout = Dropout { rate: 0.25, key: 3 };
    for (design, views) in designs() {
        let features = features(SMALL, views);
        let net = net(&design.shapes(POSITIONS, views));
        let batch = examples(
            SMALL,
            if design.reading == Reading::Whole {
                85
            } else {
                10
            },
        );
        let sign = |(nth, _): (usize, usize)| if batch[nth].linked { 1.0 } else { -1.0 };
        let signs = tensor(Array2::from_shape_fn((batch.len(), 1), sign).view());
        let logits = plain_logits(design, &net, &features, &batch, dropout);
        let plain = -log_sigmoid(logits * signs).mean();
        let mut classifier = Classifier::new(design, &features);
        let fused = &mut |layers: &[Layer]| classifier.loss(layers, &batch, dropout, 1);
        assert_same_gradients(&net, fused, plain, &format!("{design:?}"));
    }
}

#[test]
fn the_shortcuts_of_scoring_give_every_pair_its_logit() {
    let none = Dropout { rate: 0.0, key: 0 };
    for (design, views) in designs() {
        // The cheapest design gets a study whose rows and tables are cut into several chunks.
        let shape = if design.layers == 0 { (22, 85) } else { SMALL };
        let features = features(shape, views);
        let net = net(&design.shapes(POSITIONS, views));
        let snapshot = net.snapshot();
        let scorer = design.scorer(&features, &snapshot.layers(), 1);
        let mut logits = Array2::zeros(shape);
        (0..scorer.steps()).for_each(|step| scorer.add(step, &mut logits, 1));
        let got: Vec<f32> = logits.iter().map(|&logit| logit as f32).collect();
        let pairs = examples(shape, logits.len());
        let expected = numbers(plain_logits(design, &net, &features, &pairs, none));
        assert_close(&got, &expected, &format!("{design:?}"));
    }
}
