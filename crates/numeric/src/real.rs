//! The two floating-point types, and their elementary functions as branch-free polynomials.

use crate::product::{Picks, Update, multiply};
use ndarray::{ArrayView2, ArrayViewMut2, NdFloat};

/// `f32` or `f64`.
pub trait Real: NdFloat + bytemuck::Pod {
    /// The way into the product kernel, which is compiled once for each type.
    #[doc(hidden)]
    fn multiply(
        c: ArrayViewMut2<Self>,
        a: ArrayView2<Self>,
        b: ArrayView2<Self>,
        update: Update,
        picks: Picks,
    );

    #[doc(hidden)]
    fn polynomial_exp(self) -> Self;
}

/// eˣ within 2 units in the last place, and 0 where it is nearly denormal. Loops over it vectorise.
#[inline(always)]
pub fn exp<T: Real>(x: T) -> T {
    x.polynomial_exp()
}

/// σ(x) = 1 / (1 + e⁻ˣ). Loops over it vectorise.
#[inline(always)]
pub fn sigmoid<T: Real>(x: T) -> T {
    (T::one() + exp(-x)).recip()
}

/// 1/k! for k below `N`.
const fn taylor<const N: usize>() -> [f64; N] {
    let (mut terms, mut factorial, mut k) = ([1.0; N], 1.0, 1);
    while k < N {
        factorial *= k as f64;
        terms[k] = 1.0 / factorial;
        k += 1;
    }
    terms
}

macro_rules! real {
    ($t:ident, range: $least:expr => $most:expr, ln_2: $high:expr, $low:expr, terms: $terms:expr) => {
        impl Real for $t {
            #[inline(never)]
            fn multiply(
                c: ArrayViewMut2<$t>,
                a: ArrayView2<$t>,
                b: ArrayView2<$t>,
                update: Update,
                picks: Picks,
            ) {
                multiply(c, a, b, update, picks);
            }

            /// eˣ = 2ⁿ eʳ, with n the integer nearest x / ln 2 and r = x − n ln 2.
            #[inline(always)]
            fn polynomial_exp(self) -> $t {
                const FRACTION: u32 = $t::MANTISSA_DIGITS - 1;
                // Adding this rounds to an integer, and leaves the exponent field of 2ⁿ⁻¹ in the
                // lowest bits. 2ⁿ itself can overflow where the result does not.
                const SHIFT: $t = ((3i64 << (FRACTION - 1)) + $t::MAX_EXP as i64 - 2) as $t;
                let x = if self > $most { $most } else { self };
                let shifted = x.mul_add(std::$t::consts::LOG2_E, SHIFT);
                let n = shifted - SHIFT;
                let r = n.mul_add(-$low, n.mul_add(-$high, x));
                let mut twice: $t = 0.0;
                for term in const { taylor::<$terms>() }.into_iter().rev() {
                    twice = twice.mul_add(r, 2.0 * term as $t);
                }
                let result = twice * $t::from_bits(shifted.to_bits() << FRACTION);
                if x < $least { 0.0 } else { result }
            }
        }
    };
}

real!(f32, range: -86.5 => 88.8, ln_2: std::f32::consts::LN_2, -1.904_654_2e-9, terms: 8);
real!(f64, range: -707.5 => 709.9, ln_2: std::f64::consts::LN_2, 2.319_046_813_846_299_6e-17, terms: 14);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_is_within_two_ulp_of_libm() {
        for step in -100_000..=100_000 {
            let x = f64::from(step) * 7.07e-3;
            assert!(
                exp(x).to_bits().abs_diff(libm::exp(x).to_bits()) <= 2,
                "{x}"
            );
            let x = step as f32 * 8.6e-4;
            assert!(
                exp(x).to_bits().abs_diff(libm::expf(x).to_bits()) <= 2,
                "{x}"
            );
        }
    }

    #[test]
    fn extremes_saturate_and_nan_stays() {
        for (x, expected) in [
            (f64::NEG_INFINITY, 0.0),
            (-1e4, 0.0),
            (0.0, 0.5),
            (1e4, 1.0),
        ] {
            assert_eq!(sigmoid(x), expected);
            assert_eq!(sigmoid(x as f32), expected as f32);
        }
        assert_eq!((exp(710.0), exp(89.0)), (f64::INFINITY, f32::INFINITY));
        assert!(exp(709.7f64).is_finite() && exp(88.7f32).is_finite());
        assert!(exp(f64::NAN).is_nan() && exp(f32::NAN).is_nan());
    }
}
