//! A similarity as a full matrix or as a triangle.

use super::{Subjects, Values, symmetry::symmetrise};
use crate::Map;
use crate::error::{InputError, Result, malformed};
use crate::limits::SIMILAR_ENTITIES;
use crate::links::unmatched;
use crate::names::fold;
use crate::shape::{Grid, Keys};
use crate::spec::Source;
use crate::table::is_missing;
use crate::words::quoted;
use ndarray::{Array2, Zip};
use rayon::prelude::*;

/// The file's entities, and where its rows and columns lie among them.
struct Frame {
    keys: Keys,
    /// The place of each row.
    rows: Vec<usize>,
    /// The place of the first column; the others follow it.
    first_column: usize,
}

impl Frame {
    fn of(grid: &Grid) -> Result<Self> {
        let count = grid.rows.len();
        SIMILAR_ENTITIES.check(count.max(grid.width))?;
        if let (Some(rows), Some(columns)) = (&grid.row_names, &grid.column_names) {
            return Self::of_names(rows, columns);
        }
        // A triangle without its diagonal has a row that is only a name.
        let is_strict = grid.row_names.is_some() && count == grid.width + 1;
        if count != grid.width && !is_strict {
            let width = grid.width;
            let cause = format!("a similarity must be square, and this is {count} × {width}");
            return Err(malformed(cause));
        }
        Ok(Self {
            keys: Keys::of(grid.row_names.clone().or(grid.column_names.clone()), count),
            rows: (0..count).collect(),
            first_column: 0,
        })
    }

    fn of_names(rows: &[String], columns: &[String]) -> Result<Self> {
        // R respells the names in a header: `hsa-mir-21` becomes `hsa.mir.21`, and `7157` `X7157`.
        let as_in_r = |name: &str| {
            let name = fold(name).replace(|c: char| !c.is_alphanumeric(), ".");
            name.trim_start_matches('x').to_owned()
        };
        let is_same =
            |(row, column): (&String, &String)| row == column || as_in_r(row) == as_in_r(column);
        if rows.len() == columns.len() && rows.iter().zip(columns).all(is_same) {
            return Ok(Self {
                keys: Keys::Spelt(rows.to_vec()),
                rows: (0..rows.len()).collect(),
                first_column: 0,
            });
        }
        let mut names = columns.to_vec();
        let spelt: Map<&String, usize> = columns.iter().zip(0..).collect();
        let folded: Map<String, usize> = columns.iter().map(|name| fold(name)).zip(0..).collect();
        let place = |name: &String| spelt.get(name).or_else(|| folded.get(&fold(name))).copied();
        let mut places: Vec<Option<usize>> = rows.iter().map(place).collect();
        // A triangle without its diagonal lacks its first or its last name along the top.
        let mut first_column = 0;
        let mut strangers = (0..rows.len()).filter(|&row| place(&rows[row]).is_none());
        match (strangers.next(), strangers.next()) {
            (None, _) => {}
            (Some(0), None) if rows.len() > 1 => {
                first_column = 1;
                names.insert(0, rows[0].clone());
                places = places
                    .iter()
                    .map(|place| Some(place.map_or(0, |p| p + 1)))
                    .collect();
            }
            (Some(row), None) => {
                places[row] = Some(names.len());
                names.push(rows[row].clone());
            }
            (Some(row), Some(_)) => return Err(lacks(&rows[row], "column")),
        }
        let places: Vec<usize> = places.into_iter().flatten().collect();
        let mut has_row = vec![false; names.len()];
        if let Some(&twice) = places
            .iter()
            .find(|&&p| std::mem::replace(&mut has_row[p], true))
        {
            return Err(malformed(format!("{} has two rows", quoted(&names[twice]))));
        }
        if let Some(place) = (1..names.len().saturating_sub(1)).find(|&place| !has_row[place]) {
            return Err(lacks(&names[place], "row"));
        }
        Ok(Self {
            keys: Keys::Spelt(names),
            rows: places,
            first_column,
        })
    }
}

fn lacks(name: &str, what: &str) -> InputError {
    let name = quoted(name);
    malformed(format!(
        "{name} has no {what}; a similarity has the same names along both sides"
    ))
}

pub fn read(grid: &Grid, source: &Source, subjects: Subjects) -> Result<Values> {
    let frame = Frame::of(grid)?;
    let found = subjects.catalog.match_all(&frame.keys, source.index_from)?;
    let (mut values, has_gaps) = fill(grid, &frame)?;
    let is_triangle = has_gaps && check_gaps(grid, &frame, &values)?;
    let is_triangle = is_triangle || clear_zero_triangle(&mut values);
    if is_triangle && values.diag().iter().all(|&value| value == 0.0) {
        values.diag_mut().fill(1.0);
    }
    symmetrise(&mut values);
    let mirrored = if is_triangle {
        "; a triangle, mirrored"
    } else {
        ""
    };
    let (places, doubled) = choose_rows(&frame.keys, &found, subjects.names.len())?;
    Ok(Values {
        values: select(values, &places),
        covered: places.iter().map(Option::is_some).collect(),
        description: grid.describe() + mirrored,
        unmatched: unmatched(&[frame.keys], &[found]),
        doubled,
    })
}

/// The values in the frame, with NaN where the file has none, and whether there is such a gap.
fn fill(grid: &Grid, frame: &Frame) -> Result<(Array2<f64>, bool)> {
    let (count, mut buffer) = (frame.keys.len(), Vec::new());
    // Rows that start at the diagonal, with no blank cells before it, grow shorter.
    let mut length = |place: Option<&usize>| -> Result<usize> {
        let nth = frame
            .rows
            .iter()
            .position(|own| Some(own) == place)
            .unwrap_or(0);
        Ok(grid.values(grid.rows.start + nth, &mut buffer)?.len())
    };
    let (top, bottom) = (
        length(frame.rows.iter().min())?,
        length(frame.rows.iter().max())?,
    );
    let is_flush_right = bottom <= 1 && top > bottom;
    let mut matrix = vec![0.0; count * count];
    let mut has_gaps = frame.rows.len() < count || grid.width < count;
    if has_gaps {
        matrix.fill(f64::NAN);
    }
    let mut places = Vec::from_iter(matrix.chunks_mut(count).map(Some));
    let own = |&place: &usize| places[place].take().expect("no two rows share a place");
    let rows = Vec::from_iter(frame.rows.iter().map(own));
    let filled =
        (grid.rows.clone().into_par_iter().zip(rows)).map_init(Vec::new, |buffer, (row, own)| {
            let own = &mut own[frame.first_column..][..grid.width];
            fill_row(grid, row, grid.values(row, buffer)?, own, is_flush_right)
        });
    // In order, so that the error is that of the first bad line.
    for has_gap in filled.collect::<Vec<_>>() {
        has_gaps |= has_gap?;
    }
    let matrix = Array2::from_shape_vec((count, count), matrix).expect("it has count² values");
    Ok((matrix, has_gaps))
}

/// Returns whether the row has a gap.
fn fill_row(
    grid: &Grid,
    row: usize,
    values: &[f64],
    own: &mut [f64],
    is_flush_right: bool,
) -> Result<bool> {
    let lacking = own.len() - values.len();
    if lacking > 0 {
        own.fill(f64::NAN);
    }
    let indent = if is_flush_right { lacking } else { 0 };
    own[indent..][..values.len()].copy_from_slice(values);
    if !values.iter().fold(false, |any, value| any | value.is_nan()) {
        return Ok(lacking > 0);
    }
    let cells = grid.cells(row);
    let is_text = |&nth: &usize| values[nth].is_nan() && !is_missing(&cells[nth]);
    match (0..values.len()).find(is_text) {
        Some(nth) => Err(grid.fault(row, nth, "is not a finite number")),
        None => Ok(true),
    }
}

/// Accepts gaps only if they leave a triangle, or lie all along the diagonal. Returns whether
/// they leave a triangle.
fn check_gaps(grid: &Grid, frame: &Frame, values: &Array2<f64>) -> Result<bool> {
    let count = values.nrows();
    let gaps = |side: fn(usize, usize) -> bool| {
        (values.indexed_iter())
            .filter(|&((a, b), value)| side(a, b) && value.is_nan())
            .count()
    };
    let (below, above) = (gaps(|a, b| a > b), gaps(|a, b| a < b));
    let half = count * (count - 1) / 2;
    let is_triangle = count > 2 && below.max(above) == half && below.min(above) < half;
    let has_no_diagonal = values.diag().iter().all(|value| value.is_nan());
    let is_needed = |a: usize, b: usize| match a == b {
        true => !has_no_diagonal,
        false => !is_triangle || (a > b) == (above > below),
    };
    let mut cells = values.indexed_iter();
    let Some(((a, b), _)) = cells.find(|&((a, b), value)| value.is_nan() && is_needed(a, b)) else {
        return Ok(is_triangle);
    };
    let nth = frame.rows.iter().position(|&place| place == a);
    let column = b
        .checked_sub(frame.first_column)
        .filter(|&column| column < grid.width);
    Err(match (nth, column) {
        (Some(nth), Some(column)) => {
            let is = "is not a finite number; a similarity may hold no NaN and no gap";
            grid.fault(grid.rows.start + nth, column, is)
        }
        (None, _) => lacks(&frame.keys.name(a), "row"),
        (_, None) => lacks(&frame.keys.name(b), "column"),
    })
}

/// Turns a triangle that is padded with zeros into one with gaps. Returns whether it is one.
fn clear_zero_triangle(values: &mut Array2<f64>) -> bool {
    let is_zero = |values: ndarray::ArrayView2<f64>| {
        let mut rows = values.rows().into_iter().enumerate();
        rows.all(|(place, row)| row.iter().take(place).all(|&value| value == 0.0))
    };
    let (below, above) = (is_zero(values.view()), is_zero(values.t()));
    if below != above {
        let is_padding = |a: usize, b: usize| a != b && (a > b) == below;
        let padding = values
            .indexed_iter_mut()
            .filter(|&((a, b), _)| is_padding(a, b));
        padding.for_each(|(_, value)| *value = f64::NAN);
    }
    below != above
}

/// Each entity's place in the file, and the entities that have several.
fn choose_rows(
    keys: &Keys,
    found: &[Option<u32>],
    count: usize,
) -> Result<(Vec<Option<usize>>, Vec<usize>)> {
    let (mut places, mut doubled) = (vec![None; count], Vec::new());
    for (place, entity) in found.iter().enumerate() {
        let Some(entity) = entity.map(|entity| entity as usize) else {
            continue;
        };
        let Some(earlier) = places[entity].replace(place) else {
            continue;
        };
        doubled.push(entity);
        match keys {
            Keys::Spelt(names) if names[earlier] == names[place] => {
                return Err(malformed(format!("{} has two rows", quoted(&names[place]))));
            }
            Keys::Spelt(names) if names[place] < names[earlier] => {}
            _ => places[entity] = Some(earlier),
        }
    }
    doubled.sort_unstable();
    doubled.dedup();
    Ok((places, doubled))
}

/// The rows and columns at these places.
fn select(values: Array2<f64>, places: &[Option<usize>]) -> Array2<f64> {
    if (0..values.nrows()).map(Some).eq(places.iter().copied()) {
        return values;
    }
    let mut selected = Array2::zeros((places.len(), places.len()));
    let rows = Vec::from_iter(selected.rows_mut());
    rows.into_par_iter()
        .zip(places)
        .for_each(|(mut own, place)| {
            if let Some(row) = place.map(|place| values.row(place)) {
                Zip::from(&mut own).and(places).for_each(|value, place| {
                    *value = place.map_or(0.0, |place| row[place]);
                });
            }
        });
    selected
}
