//! A similarity as lines of (a, b, value).

use super::{Subjects, Values};
use crate::catalog::common_base;
use crate::error::{Result, malformed, needs};
use crate::links::unmatched;
use crate::shape::vocabulary::heads_references;
use crate::shape::{Keys, List};
use crate::spec::Source;
use crate::table::{cell, number};
use crate::words::quoted;
use ndarray::Array2;

fn value_column(list: &List, source: &Source) -> Result<usize> {
    if let Some(pick) = source.columns.get(2) {
        return list.column(pick);
    }
    let mut numeric = list.others(&list.ends).filter(|(column, profile)| {
        let is_index = profile.is_counter() && *column < list.ends[0];
        profile.is_numeric() && !is_index && !heads_references(&list.headings[*column])
    });
    match (numeric.next(), numeric.next()) {
        (Some((column, _)), None) => Ok(column),
        _ => Err(needs(
            "columns",
            "a list of similarities needs two names and one value on each line; if it has more \
             columns, set `columns` to these three",
        )),
    }
}

pub fn read(list: &List, source: &Source, Subjects { catalog, names }: Subjects) -> Result<Values> {
    let column = value_column(list, source)?;
    let mut lines = Vec::with_capacity(list.table.len());
    let walked = list.walk(|places, cells| {
        let fault = || list.fault(cells, column, "is not a finite number");
        lines.push((places, number(cell(cells, column)).ok_or_else(fault)?));
        Ok(())
    })?;
    // Both columns are of one type: matched together, they show the first index more often.
    let [first, second] = walked.complete()?;
    let keys = Keys::Spelt(first.names().chain(second.names()).collect());
    let [base, _] = common_base(source.index_from, [(catalog, &keys); 2])?;
    let found = catalog.match_all(&keys, base)?;

    let count = names.len();
    let mut values = Array2::from_elem((count, count), f64::NAN);
    for ([a, b], value) in lines {
        let (Some(a), Some(b)) = (found[a as usize], found[first.len() + b as usize]) else {
            continue;
        };
        let earlier = std::mem::replace(&mut values[(a as usize, b as usize)], value);
        if !earlier.is_nan() && earlier != value {
            let [a, b] = [a, b].map(|entity| quoted(&names[entity as usize]));
            let cause = format!("the pair of {a} and {b} has two values, {earlier} and {value}");
            return Err(malformed(cause));
        }
    }
    super::symmetry::symmetrise(&mut values);
    let mut covered = vec![false; count];
    found
        .iter()
        .flatten()
        .for_each(|&entity| covered[entity as usize] = true);
    let of = catalog.type_name.as_str();
    Ok(Values {
        values,
        covered,
        description: format!(
            "{}, values in {}",
            list.describe([of, of]),
            list.call(column)
        ),
        unmatched: unmatched(&[keys], &[found]),
        doubled: Vec::new(),
    })
}
