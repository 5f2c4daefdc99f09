//! Numbers, lists and lines as sentences need them.

use crate::stats::{Estimate, Interval};
pub use linkfold_study::words::plural;

/// Such as "12,345".
pub fn number(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", self::number(number / 1000), number % 1000),
    }
}

/// Such as "1 fold" or "2,000 folds".
pub fn count(count: usize, noun: &str) -> String {
    match count {
        1 => format!("1 {noun}"),
        _ => format!("{} {}", number(count), plural(noun)),
    }
}

/// The form of a verb that goes with these subjects.
pub fn agreeing<'a, T>(subjects: &[T], one: &'a str, several: &'a str) -> &'a str {
    if subjects.len() == 1 { one } else { several }
}

pub fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    let first = chars.next().into_iter().flat_map(char::to_uppercase);
    first.chain(chars).collect()
}

/// Such as "a, b and c"; a long list is cut short.
pub fn list(items: &[impl AsRef<str>]) -> String {
    const NAMED: usize = 4;
    let mut names: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    let others = count(names.len().saturating_sub(NAMED), "other");
    if names.len() > NAMED + 1 {
        names.splice(NAMED.., [others.as_str()]);
    }
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

/// To four places, or to two digits where those would show nothing.
pub fn metric(value: f64) -> String {
    match value {
        1e-12..0.000_95 => format!("{value:.1e}"),
        _ => format!("{value:.4}"),
    }
}

pub fn interval([low, high]: Interval) -> String {
    match high {
        ..0.01 => format!("{low:.5}–{high:.5}"),
        _ => format!("{low:.3}–{high:.3}"),
    }
}

pub fn estimate(estimate: Estimate) -> String {
    let value = metric(estimate.value);
    match estimate.interval {
        Some(ends) => format!("{value} (95% interval {})", interval(ends)),
        None => value,
    }
}

pub fn signed(value: f64, places: usize) -> String {
    let size = format!("{:.places$}", value.abs());
    match value {
        _ if size.bytes().all(|digit| digit <= b'0') => size,
        ..0.0 => format!("−{size}"),
        _ => format!("+{size}"),
    }
}

pub fn signed_interval([low, high]: Interval) -> String {
    format!("{} to {}", signed(low, 3), signed(high, 3))
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// Breaks text into lines that `measure` finds no wider than `width`: at spaces, and within a word
/// only if it is too wide for any line.
pub fn wrap(text: &str, width: f64, measure: impl Fn(&str) -> f64) -> Vec<String> {
    let (mut lines, mut line, mut used) = (Vec::new(), String::new(), 0.0);
    let mut add = |piece: &str| {
        if used + measure(piece.trim_end()) > width && !piece.trim_end().is_empty() && used > 0.0 {
            lines.push(line.trim_end().to_owned());
            line.clear();
            used = 0.0;
        }
        line += piece;
        used += measure(piece);
    };
    let fits = |piece: &str| measure(piece.trim_end()) <= width;
    for word in text.split_inclusive(' ') {
        let too_wide = !fits(word);
        for part in word.split_inclusive(|c| too_wide && matches!(c, '-' | '_' | ',' | '/')) {
            match fits(part) {
                true => add(part),
                false => part.split_inclusive(|_| true).for_each(&mut add),
            }
        }
    }
    lines.push(line.trim_end().to_owned());
    lines
}
