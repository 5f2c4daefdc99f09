//! Numbers as people write them.

use crate::names::{fold, trim};

/// A finite number, with a decimal point or a decimal comma.
pub fn number(cell: &str) -> Option<f64> {
    let parse = |text: &str| fast_float2::parse::<f64, _>(text).ok();
    let cell = trim(cell);
    let value = parse(cell).or_else(|| {
        let may_be_one = !cell.starts_with(|c: char| c.is_alphabetic()) && cell.len() < 120;
        let respelt = may_be_one && (cell.contains(',') || !cell.is_ascii());
        respelt.then(|| parse(&fold(cell).replacen(',', ".", 1)))?
    });
    value.filter(|value| value.is_finite())
}

/// A whole number from 0 up, also when it is written `12.0` or `1.2e+01`.
pub fn whole(cell: &str) -> Option<u64> {
    let value = number(cell)?;
    (value.fract() == 0.0 && (0.0..1e15).contains(&value)).then_some(value as u64)
}

/// A number, or a word for true or false as 1 or 0.
pub fn value(cell: &str) -> Option<f64> {
    let is = |words: [&str; 2]| {
        words
            .iter()
            .any(|word| trim(cell).eq_ignore_ascii_case(word))
    };
    number(cell)
        .or_else(|| is(["true", "yes"]).then_some(1.0))
        .or_else(|| is(["false", "no"]).then_some(0.0))
}

/// Whether programs write this where they have no value.
pub fn is_missing(cell: &str) -> bool {
    let words = [
        "", "na", "n/a", "nan", "null", "none", "-", ".", "?", "inf", "-inf",
    ];
    let cell = trim(cell);
    words.iter().any(|word| cell.eq_ignore_ascii_case(word)) || is_spreadsheet_error(cell)
}

pub fn is_spreadsheet_error(cell: &str) -> bool {
    let errors = [
        "#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!",
    ];
    errors.contains(&cell)
}
