//! The lists and ranges of `[model.tune]` and `[model.sweep]`, and every combination of them.

use crate::registry::Table;
use serde::Deserialize;
use serde_json::Value;

/// The most combinations in one table.
pub(crate) const MAX_SETTINGS: usize = 1000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Range {
    from: f64,
    to: f64,
    steps: usize,
    #[serde(default)]
    log: bool,
}

/// Every combination, with the last key varying fastest. A range is rounded to whole numbers where
/// the parameter's value in `defaults` is an integer.
pub(crate) fn combinations(grid: &Table, defaults: &Table) -> Result<Vec<Table>, String> {
    if grid.is_empty() {
        return Err("it names no parameter".into());
    }
    let mut combinations = vec![Table::new()];
    for (key, given) in grid {
        let whole = defaults.get(key).is_some_and(Value::is_u64);
        let values = values(given, whole).map_err(|why| format!("`{key}`: {why}"))?;
        if combinations.len() * values.len() > MAX_SETTINGS {
            return Err(format!("it has more than {MAX_SETTINGS} combinations"));
        }
        let extended = |earlier: &Table, value: &Value| {
            let mut table = earlier.clone();
            table.insert(key.clone(), value.clone());
            table
        };
        combinations = (combinations.iter())
            .flat_map(|earlier| values.iter().map(move |value| extended(earlier, value)))
            .collect();
    }
    Ok(combinations)
}

fn values(given: &Value, whole: bool) -> Result<Vec<Value>, String> {
    const FORMS: &str = "give a list such as [0.1, 1], or a range such as \
                         { from = 0.01, to = 1, steps = 5, log = true }";
    let values = match given {
        Value::Array(list) if !list.is_empty() => list.clone(),
        Value::Object(_) => Range::deserialize(given)
            .map_err(|error| format!("{error}; {FORMS}"))?
            .values(whole)?,
        _ => return Err(FORMS.into()),
    };
    if values.len() > MAX_SETTINGS {
        return Err(format!("it has more than {MAX_SETTINGS} values"));
    }
    let is_first = |&(place, value): &(usize, &Value)| !values[..place].contains(value);
    let distinct = values.iter().enumerate().filter(is_first);
    Ok(distinct.map(|(_, value)| value.clone()).collect())
}

impl Range {
    fn values(&self, whole: bool) -> Result<Vec<Value>, String> {
        if !(2..=MAX_SETTINGS).contains(&self.steps) {
            return Err(format!("`steps` must be from 2 to {MAX_SETTINGS}"));
        }
        if self.log && (self.from <= 0.0 || self.to <= 0.0) {
            return Err("both ends of a `log` range must be above 0".into());
        }
        let at = |step: usize| {
            let share = step as f64 / (self.steps - 1) as f64;
            let value = if self.log {
                self.from * libm::pow(self.to / self.from, share)
            } else {
                self.from * (1.0 - share) + self.to * share
            };
            // Nine digits make 0.1 of 0.10000000000000002, in names and reports too.
            let value: f64 = format!("{value:.8e}").parse().unwrap_or(value);
            if whole || (value.fract() == 0.0 && value.abs() < 1e15) {
                Value::from(value.round() as i64)
            } else {
                Value::from(value)
            }
        };
        Ok((0..self.steps).map(at).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn lists_and_ranges_give_tidy_distinct_values() {
        let cases = [
            (
                json!({"from": 0.001, "to": 1, "steps": 4, "log": true}),
                false,
                json!([0.001, 0.01, 0.1, 1]),
            ),
            (
                json!({"from": 0, "to": 0.3, "steps": 4}),
                false,
                json!([0, 0.1, 0.2, 0.3]),
            ),
            (json!([2, 1, 2]), true, json!([2, 1])),
            (
                json!({"from": 1, "to": 3, "steps": 7}),
                true,
                json!([1, 2, 3]),
            ),
        ];
        for (range, whole, expected) in cases {
            assert_eq!(Value::from(values(&range, whole).unwrap()), expected);
        }
    }

    #[test]
    fn a_grid_past_the_limit_is_refused_before_it_is_built() {
        let range = json!({"from": 0, "to": 1, "steps": 1000});
        let grid = json!({"a": range, "b": range, "c": range});
        let error = combinations(grid.as_object().unwrap(), &Table::new()).unwrap_err();
        assert_eq!(error, "it has more than 1000 combinations");
    }
}
