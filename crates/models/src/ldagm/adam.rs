//! Adam as a burn optimiser whose step is one pass in place.
//!
//! Burn's own makes a dozen passes, each into a new tensor, and its `powi` varies by platform.

use burn::backend::{Flex, flex::FlexTensor};
use burn::optim::{AdaptiveMomentumState, Optimizer};
use burn::tensor::{Device, Tensor};
use linkfold_numeric::neural::AdamStep;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[derive(Clone)]
pub(super) struct FusedAdam {
    weight_decay: f64,
    /// Shared by the clones, as burn keeps one out of reach.
    threads: Arc<AtomicUsize>,
}

impl FusedAdam {
    pub fn new(weight_decay: f64) -> Self {
        Self {
            weight_decay,
            threads: Arc::new(1.into()),
        }
    }

    pub fn use_threads(&self, threads: usize) {
        self.threads.store(threads, Relaxed);
    }

    fn update(&self, rate: f64, time: usize, tensors: &mut [FlexTensor; 4]) {
        let [values, gradient, first, second] = tensors;
        let step = AdamStep {
            rate,
            weight_decay: self.weight_decay,
            time,
        };
        let (moments, threads) = (
            [first.storage_mut(), second.storage_mut()],
            self.threads.load(Relaxed),
        );
        step.apply(values.storage_mut(), gradient.storage(), moments, threads);
    }
}

impl Optimizer for FusedAdam {
    type State<const D: usize> = AdaptiveMomentumState<D>;

    fn step<const D: usize>(
        &self,
        rate: f64,
        values: Tensor<D>,
        gradient: Tensor<D>,
        state: Option<Self::State<D>>,
    ) -> (Tensor<D>, Option<Self::State<D>>) {
        let state =
            state.unwrap_or_else(|| Self::State::new(0, values.zeros_like(), values.zeros_like()));
        let time = state.time + 1;
        let mut tensors = [values, gradient, state.moment_1, state.moment_2]
            .map(|tensor| (tensor.try_into_primitive::<Flex>()).expect("they live on one device"));
        self.update(rate, time, &mut tensors);
        let [values, _, first, second] = tensors.map(Tensor::from_primitive::<Flex>);
        (values, Some(Self::State::new(time, first, second)))
    }

    fn to_device<const D: usize>(state: Self::State<D>, device: &Device) -> Self::State<D> {
        state.to_device(device)
    }
}
