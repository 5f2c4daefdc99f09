//! The burn module of both neural nets, and their fused losses as an operation of burn's autodiff.

use super::adam::FusedAdam;
use burn::backend::autodiff::checkpoint::{base::Checkpointer, strategy::NoCheckpointing};
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::{Autodiff, Flex, flex::FlexTensor, tensor::FloatTensor};
use burn::module::{Module, Param};
use burn::nn::Linear;
use burn::optim::{GradientsParams, ModuleOptimizer};
use burn::tensor::{Device, Tensor, TensorData};
use linkfold_numeric::neural::{Gradient, Layer, Loss};
use ndarray::{Array, Dimension};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

/// Linear layers in order. The fused loss says how they connect.
#[derive(Module, Debug)]
pub(super) struct Net {
    pub linears: Vec<Linear>,
}

/// A function that computes a loss and its gradient in one pass.
pub(super) type FusedLoss<'a> = &'a mut dyn FnMut(&[Layer]) -> Loss;

impl Net {
    /// Weights and biases start uniform in ±1/√inputs. They are drawn here because burn's own
    /// generator is shared by the whole process.
    pub fn new(shapes: &[(usize, usize)], rng: &mut ChaCha8Rng) -> Self {
        let device = Device::flex().autodiff();
        let linear = |&(inputs, outputs): &(usize, usize)| {
            let bound = (inputs as f32).sqrt().recip();
            let mut draw = |shape: &[usize]| {
                let values =
                    (0..shape.iter().product()).map(|_| (2.0 * rng.random::<f32>() - 1.0) * bound);
                TensorData::new(values.collect(), shape.to_vec())
            };
            Linear {
                weight: Param::from_tensor(Tensor::from_data(draw(&[inputs, outputs]), &device)),
                bias: Some(Param::from_tensor(Tensor::from_data(
                    draw(&[outputs]),
                    &device,
                ))),
            }
        };
        let linears = shapes.iter().map(linear).collect();
        Self { linears }
    }

    pub fn snapshot(&self) -> Snapshot {
        let tensors = |linear: &Linear| {
            let bias = linear.bias.as_ref().expect("every layer has a bias");
            [tracked(linear.weight.val()), tracked(bias.val())]
        };
        Snapshot(self.linears.iter().map(tensors).collect())
    }

    /// The loss, as a tensor that can be differentiated by the parameters.
    pub fn loss(&self, fused: FusedLoss) -> Tensor<1> {
        let snapshot = self.snapshot();
        let Loss { value, gradients } = fused(&snapshot.layers());
        let value = FlexTensor::from_data(TensorData::from([value]));
        let mut loss = FloatTensor::<Autodiff<Flex>>::new(value.clone());
        // A node of burn's graph has a fixed number of parents, so each layer gets its own.
        for ([weights, bias], gradient) in snapshot.0.iter().zip(gradients) {
            let parents = [loss.node(), weights.node(), bias.node()];
            let node = LayerOfLoss.prepare::<NoCheckpointing>(parents);
            loss = match node.compute_bound().stateful() {
                OpsKind::Tracked(node) => node.finish(gradient, value.clone()),
                OpsKind::UnTracked(node) => node.finish(value.clone()),
            };
        }
        Tensor::from_primitive::<Autodiff<Flex>>(loss)
    }
}

/// Each layer's weights and bias, shared with the net rather than copied.
pub(super) struct Snapshot(Vec<[FloatTensor<Autodiff<Flex>>; 2]>);

impl Snapshot {
    pub fn layers(&self) -> Vec<Layer<'_>> {
        let layers = self.0.iter().map(|[weights, bias]| Layer {
            weights: weights.primitive().storage(),
            bias: bias.primitive().storage(),
        });
        layers.collect()
    }
}

fn tracked<const D: usize>(tensor: Tensor<D>) -> FloatTensor<Autodiff<Flex>> {
    (tensor.try_into_primitive::<Autodiff<Flex>>()).expect("parameters live on one device")
}

/// Passes the derivative by a loss on to the layers before, and gives its own layer its gradient.
#[derive(Debug)]
struct LayerOfLoss;

impl Backward<Flex, 3> for LayerOfLoss {
    type State = Gradient;

    fn backward(self, ops: Ops<Gradient, 3>, grads: &mut Gradients, _: &mut Checkpointer) {
        let upstream = grads.consume::<Flex>(&ops.node);
        let factor = upstream.storage::<f32>()[0];
        let own = [
            times(ops.state.weights, factor),
            times(ops.state.bias, factor),
        ];
        for (parent, gradient) in ops
            .parents
            .into_iter()
            .zip([upstream].into_iter().chain(own))
        {
            if let Some(parent) = parent {
                grads.register::<Flex>(parent.id, gradient);
            }
        }
    }
}

fn times<D: Dimension>(mut values: Array<f32, D>, factor: f32) -> FlexTensor {
    if factor != 1.0 {
        values *= factor;
    }
    let shape = values.shape().to_vec();
    FlexTensor::from_data(TensorData::new(values.into_raw_vec_and_offset().0, shape))
}

/// A net and its optimiser.
pub(super) struct Trainer {
    /// Absent only while the optimiser owns it, which lets it write in place.
    net: Option<Net>,
    adam: FusedAdam,
    optimiser: ModuleOptimizer,
}

impl Trainer {
    pub fn new(net: Net, weight_decay: f64) -> Self {
        let adam = FusedAdam::new(weight_decay);
        Self {
            net: Some(net),
            optimiser: adam.clone().into(),
            adam,
        }
    }

    pub fn net(&self) -> &Net {
        self.net.as_ref().expect("no step is under way")
    }

    /// Takes one step, and returns the loss before it.
    pub fn step(&mut self, rate: f64, threads: usize, fused: FusedLoss) -> f64 {
        let loss = self.net().loss(fused);
        let gradients = GradientsParams::from_grads(loss.backward(), self.net());
        let value: f32 = loss.into_scalar();
        self.adam.use_threads(threads);
        self.net = (self.net.take()).map(|net| self.optimiser.step(rate, net, gradients));
        value.into()
    }
}
