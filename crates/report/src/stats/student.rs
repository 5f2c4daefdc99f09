//! Student's t distribution, in `libm` so that every platform gives the same bits.

use super::LEVEL;
use libm::{exp, lgamma, log, log1p};

/// P(|T| > t) = I_x(ν/2, ½), with x = ν / (ν + t²).
pub fn two_sided_p(t: f64, freedom: f64) -> f64 {
    let (a, x) = (freedom / 2.0, freedom / (freedom + t * t));
    if x < (a + 1.0) / (a + 2.5) {
        incomplete_beta(x, a, 0.5)
    } else {
        1.0 - incomplete_beta(1.0 - x, 0.5, a)
    }
}

/// The t whose two-sided p is [`LEVEL`]. The tail is convex, so Newton's steps rise to it.
pub fn critical(freedom: f64) -> f64 {
    let scale = exp(-log_beta(freedom / 2.0, 0.5)) / freedom.sqrt();
    let mut t = 1.9;
    for _ in 0..50 {
        let density = scale * exp(-(freedom + 1.0) / 2.0 * log1p(t * t / freedom));
        let step = (two_sided_p(t, freedom) - LEVEL) / (2.0 * density);
        t += step;
        if step < 1e-8 {
            break;
        }
    }
    t
}

fn log_beta(a: f64, b: f64) -> f64 {
    lgamma(a) + lgamma(b) - lgamma(a + b)
}

/// I_x(a, b) = xᵃ (1 − x)ᵇ / (a B(a, b)) / (1 + d₁/(1 + d₂/(1 + …))), for x below about a/(a + b).
fn incomplete_beta(x: f64, a: f64, b: f64) -> f64 {
    let (mut fraction, mut upper, mut lower) = (1.0, 1.0, 0.0);
    for n in 1..10_000_u32 {
        let (m, depth) = (f64::from(n / 2), a + f64::from(n));
        let factors = match n % 2 {
            0 => m * (b - m),
            _ => -(a + m) * (a + b + m),
        };
        let d = factors * x / (depth * (depth - 1.0));
        (upper, lower) = (1.0 + d / upper, 1.0 / (1.0 + d * lower));
        fraction *= upper * lower;
        if (upper * lower - 1.0).abs() < 1e-15 {
            break;
        }
    }
    exp(a * log(x) + b * log1p(-x) - log_beta(a, b)) / (a * fraction)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tails_and_critical_values_match_scipy() {
        // ν, t.ppf(0.975, ν), and 2 t.sf(t, ν) at t = 0.5 and 6.
        let cases = [
            (1.0, 12.7062047, 0.704832765, 1.05136913e-01),
            (4.5, 2.65891235, 0.640549502, 2.64147581e-03),
            (30.0, 2.04227246, 0.620723005, 1.39427688e-06),
            (100000.0, 1.95998771, 0.617076178, 1.97992946e-09),
        ];
        for (freedom, quantile, near, far) in cases {
            let pairs = [
                (critical(freedom), quantile),
                (two_sided_p(0.5, freedom), near),
                (two_sided_p(-6.0, freedom), far),
                (two_sided_p(0.0, freedom), 1.0),
            ];
            for (got, expected) in pairs {
                assert!((got / expected - 1.0).abs() < 1e-7, "{got} ≠ {expected}");
            }
        }
    }
}
