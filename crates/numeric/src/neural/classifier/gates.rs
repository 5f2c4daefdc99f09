//! The element-wise steps of the gated stack, forward and backward. `d_x` is the derivative by x.

use crate::neural::relu;
use crate::vectorized;

/// Runs `$body` on the numbers at each index of equally long slices, vectorised.
macro_rules! each {
    ([$($read:ident),*], mut [$first:ident $(, $write:ident)*], $body:block) => {{
        // As arguments of a function, the slices are known not to overlap.
        #[inline(always)]
        fn run($($read: &[f32],)* $first: &mut [f32], $($write: &mut [f32]),*) {
            let length = $first.len();
            $(assert!($read.len() == length);)*
            $(assert!($write.len() == length);)*
            for at in 0..length {
                $(let $read = $read[at];)*
                let $first = &mut $first[at];
                $(let $write = &mut $write[at];)*
                $body
            }
        }
        vectorized(#[inline(always)] move || run($($read,)* $first, $($write),*))
    }};
}

/// σ(x) with one division and half the multiplications of [`crate::sigmoid`].
///
/// e⁻ˣ = 2ⁿ eʳ with |r| ≤ ½ ln 2, and eʳ = P(r) / P(−r) to within 10⁻⁸ for Padé's
/// P(r) = 120 + 60r + 12r² + r³. So σ(x) = P(−r) / (P(−r) + 2ⁿ P(r)).
#[inline(always)]
fn sigmoid(x: f32) -> f32 {
    // Adding this rounds to an integer n, and leaves the exponent field of 2ⁿ in the lowest bits.
    const SHIFT: f32 = ((3 << 22) + 127) as f32;
    let x = x.clamp(-80.0, 80.0);
    let shifted = x.mul_add(-std::f32::consts::LOG2_E, SHIFT);
    let minus_r = (shifted - SHIFT).mul_add(std::f32::consts::LN_2, x);
    let square = minus_r * minus_r;
    let (even, odd) = (square.mul_add(12.0, 120.0), square + 60.0);
    let (below, above) = (minus_r.mul_add(odd, even), (-minus_r).mul_add(odd, even));
    below / above.mul_add(f32::from_bits(shifted.to_bits() << 23), below)
}

pub fn rectify(x: &mut [f32]) {
    each!([], mut [x], { *x = relu(*x) });
}

/// Takes `d` back through the ReLU that gave `y`.
pub fn rectify_back(y: &[f32], d: &mut [f32]) {
    each!([y], mut [d], { *d = if y > 0.0 { *d } else { 0.0 } });
}

/// s ← σ(s); y = s ∘ x
pub fn gate(x: &[f32], s: &mut [f32], y: &mut [f32]) {
    each!([x], mut [s, y], {
        *s = sigmoid(*s);
        *y = *s * x;
    });
}

/// Takes `d` from y back to the argument of σ, and adds the direct share to `d_x`.
pub fn gate_back([s, y]: [&[f32]; 2], d: &mut [f32], d_x: &mut [f32]) {
    each!([s, y], mut [d, d_x], {
        *d_x = d.mul_add(s, *d_x);
        *d *= (-s).mul_add(y, y);
    });
}

/// u ← σ(u); g = u ∘ i + (1 − u) ∘ f
pub fn mix([i, f]: [&[f32]; 2], u: &mut [f32], g: &mut [f32]) {
    each!([i, f], mut [u, g], {
        *u = sigmoid(*u);
        *g = u.mul_add(i - f, f);
    });
}

/// Deals `d_g` out to the argument of σ and to both inputs, and leaves it zero.
pub fn mix_back([i, f, u]: [&[f32]; 3], d_g: &mut [f32], [d_i, d_f, d_u]: [&mut [f32]; 3]) {
    each!([i, f, u], mut [d_g, d_i, d_f, d_u], {
        *d_i = *d_g * u;
        *d_f = *d_g - *d_i;
        *d_u = *d_f * u * (i - f);
        *d_g = 0.0;
    });
}

pub fn add(y: &mut [f32], x: &[f32]) {
    each!([x], mut [y], { *y += x });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sigmoid_is_right_to_single_precision() {
        for step in -200_000..=200_000 {
            let x = step as f32 * 4e-4;
            let exact = 1.0 / (1.0 + libm::exp(-f64::from(x)));
            let error = (f64::from(sigmoid(x)) - exact).abs();
            assert!(error < 4.0 * f64::from(f32::EPSILON) * exact, "{x}");
        }
        assert_eq!(sigmoid(f32::INFINITY), 1.0);
        assert!(sigmoid(f32::NEG_INFINITY) < 1e-34 && sigmoid(f32::NAN).is_nan());
    }
}
