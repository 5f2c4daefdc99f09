//! What the tests of this crate share: random data, and running a kernel at every vector width.

use crate::{Real, neural::Layer};
use ndarray::Array2;
use pulp::{Arch, Simd, WithSimd};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::{cell::Cell, fmt::Debug, hint::black_box};

#[derive(Clone, Copy, Debug)]
pub enum Width {
    Native(Arch),
    Emulated16,
}

impl Width {
    pub fn dispatch<Kernel: WithSimd>(self, kernel: Kernel) -> Kernel::Output {
        match self {
            Self::Native(arch) => arch.dispatch(kernel),
            Self::Emulated16 => pulp::Scalar512b.vectorize(kernel),
        }
    }
}

thread_local! {
    static FORCED: Cell<Option<Width>> = const { Cell::new(None) };
}

pub fn forced_width() -> Option<Width> {
    FORCED.get()
}

/// The result of `work`, having asserted that it is the same on scalars, on 16 emulated lanes, and
/// on each of AVX2 and AVX-512 that this CPU has.
pub fn same_at_every_width<R: PartialEq + Debug>(work: impl Fn() -> R) -> R {
    let best = work();
    let widths = [
        Some(Width::Native(Arch::Scalar)),
        Some(Width::Emulated16),
        #[cfg(target_arch = "x86_64")]
        pulp::x86::V3::try_new().map(|simd| Width::Native(Arch::V3(simd))),
    ];
    for width in widths.into_iter().flatten() {
        FORCED.set(Some(width));
        let result = work();
        FORCED.set(None);
        assert!(result == best, "{width:?} gives other bits");
    }
    best
}

/// Uniform in ±1.
pub fn random<T: Real>(shape: (usize, usize), seed: u64) -> Array2<T> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    Array2::from_shape_simple_fn(shape, || T::from(rng.random_range(-1.0..1.0f64)).unwrap())
}

/// For each shape, small weights and then a row of biases.
pub fn random_layers(shapes: &[(usize, usize)]) -> Vec<Array2<f32>> {
    let layer = |(&(inputs, outputs), seed): (&(usize, usize), u64)| {
        random::<f32>((inputs + 1, outputs), seed) / (inputs as f32).sqrt()
    };
    shapes.iter().zip(100..).map(layer).collect()
}

pub fn views_of(layers: &[Array2<f32>]) -> Vec<Layer<'_>> {
    let views = layers.iter().map(|rows| {
        let (weights, bias) = (rows.as_slice().unwrap()).split_at(rows.len() - rows.ncols());
        Layer { weights, bias }
    });
    views.collect()
}

/// The bits of half the least normal number.
pub fn denormal_bits() -> u32 {
    black_box(black_box(f32::MIN_POSITIVE) * 0.5).to_bits()
}
