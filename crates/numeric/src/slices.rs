//! Loops over slices. All but the `_each` functions are meant for use inside [`vectorized`].

use crate::{Real, exp, sigmoid, vectorized};

/// A sum is dealt out to this many running totals, whatever the vector width.
const SHARES: usize = 16;

/// Σ aᵢ bᵢ over two slices of one length.
#[inline(always)]
pub fn dot<T: Real>(a: &[T], b: &[T]) -> T {
    assert_eq!(a.len(), b.len());
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<SHARES>(), b.as_chunks::<SHARES>());
    let mut shares = [T::zero(); SHARES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..SHARES {
            shares[lane] = a[lane].mul_add(b[lane], shares[lane]);
        }
    }
    let mut rest = T::zero();
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        rest = a.mul_add(b, rest);
    }
    total(shares) + rest
}

#[inline(always)]
pub fn sum<T: Real>(values: &[T]) -> T {
    let (chunks, rest) = values.as_chunks::<SHARES>();
    let mut shares = [T::zero(); SHARES];
    for chunk in chunks {
        for lane in 0..SHARES {
            shares[lane] += chunk[lane];
        }
    }
    total(shares) + rest.iter().fold(T::zero(), |sum, &value| sum + value)
}

#[inline(always)]
fn total<T: Real>(mut shares: [T; SHARES]) -> T {
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            shares[lane] += shares[lane + half];
        }
    }
    shares[0]
}

/// y += factor · x over two slices of one length.
#[inline(always)]
pub fn add_scaled<T: Real>(y: &mut [T], factor: T, x: &[T]) {
    assert_eq!(y.len(), x.len());
    for (y, &x) in y.iter_mut().zip(x) {
        *y = x.mul_add(factor, *y);
    }
}

pub fn exp_each<T: Real>(values: &mut [T]) {
    vectorized(
        #[inline(always)]
        || {
            for value in values {
                *value = exp(*value);
            }
        },
    );
}

pub fn sigmoid_each<T: Real>(values: &mut [T]) {
    vectorized(
        #[inline(always)]
        || {
            for value in values {
                *value = sigmoid(*value);
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_of_integers_are_exact_at_every_length() {
        for n in 0..70u32 {
            let mut values: Vec<f64> = (1..=n).map(f64::from).collect();
            assert_eq!(
                dot(&values, &values),
                f64::from(n * (n + 1) * (2 * n + 1) / 6)
            );
            add_scaled(&mut values, 3.0, &vec![2.0; n as usize]);
            assert_eq!(sum(&values), f64::from(n * (n + 1) / 2 + 6 * n));
        }
    }

    #[test]
    fn vectorised_loops_give_the_bits_of_scalar_calls() {
        let values: Vec<f32> = (-500..500).map(|step| step as f32 * 0.2).collect();
        let (mut exps, mut sigmoids) = (values.clone(), values.clone());
        exp_each(&mut exps);
        sigmoid_each(&mut sigmoids);
        for (at, x) in values.into_iter().map(std::hint::black_box).enumerate() {
            assert_eq!((exps[at], sigmoids[at]), (exp(x), sigmoid(x)));
        }
    }
}
