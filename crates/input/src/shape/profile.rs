//! What kinds of cell a column holds.

use crate::names::{is_blank, trim};
use crate::table::{Table, is_missing, value};
use std::ops::Range;

#[derive(Clone, Debug, Default)]
pub struct Profile {
    numbers: usize,
    words: usize,
    signs: usize,
    pub zeros: usize,
    ones: usize,
    /// Numbers that are negative or not whole.
    measures: usize,
    /// Numbers of four digits or more.
    large: usize,
    sum: f64,
    sum_of_squares: f64,
}

impl Profile {
    /// Of each of the first `width` columns of these rows.
    pub fn of_columns(table: &Table, rows: Range<usize>, width: usize) -> Vec<Self> {
        let (mut profiles, mut cells) = (vec![Self::default(); width], Vec::new());
        for row in rows {
            table.fill(row, &mut cells);
            (profiles.iter_mut().zip(&cells)).for_each(|(profile, cell)| profile.add(cell));
        }
        profiles
    }

    pub fn of<'a>(cells: impl IntoIterator<Item = &'a str>) -> Self {
        let mut profile = Self::default();
        cells.into_iter().for_each(|cell| profile.add(cell));
        profile
    }

    fn add(&mut self, cell: &str) {
        if is_blank(cell) {
            return;
        }
        let Some(value) = value(cell) else {
            let signs = ["+", "-", "positive", "negative", "pos", "neg"];
            self.signs += usize::from(signs.iter().any(|s| trim(cell).eq_ignore_ascii_case(s)));
            self.words += usize::from(!is_missing(cell));
            return;
        };
        self.numbers += 1;
        self.zeros += usize::from(value == 0.0);
        self.ones += usize::from(value == 1.0);
        self.measures += usize::from(value < 0.0 || value.fract() != 0.0);
        self.large += usize::from(value >= 1000.0);
        self.sum += value;
        self.sum_of_squares += value * value;
    }

    /// The cells that hold a name or a number.
    pub fn count(&self) -> usize {
        self.numbers + self.words
    }

    pub fn is_empty(&self) -> bool {
        self.count() == 0
    }

    pub fn has_words(&self) -> bool {
        self.words > 0
    }

    pub fn is_numeric(&self) -> bool {
        self.numbers > 0 && self.numbers >= self.words
    }

    pub fn is_text(&self) -> bool {
        self.words > self.numbers && !self.is_signs()
    }

    pub fn is_signs(&self) -> bool {
        self.words > 0 && self.signs >= self.words + self.numbers
    }

    pub fn is_binary(&self) -> bool {
        self.is_numeric() && self.zeros + self.ones == self.numbers
    }

    pub fn is_whole(&self) -> bool {
        self.is_numeric() && self.measures == 0
    }

    /// Such as PubMed ids or years.
    pub fn is_references(&self) -> bool {
        self.is_whole() && self.large == self.numbers
    }

    /// Whether the numbers are 0 to n − 1 or 1 to n, in any order, as their first two moments show.
    pub fn is_counter(&self) -> bool {
        let is_up_to = |n: f64| {
            let squares = n * (n + 1.0) * (2.0 * n + 1.0) / 6.0;
            self.sum == n * (n + 1.0) / 2.0 && (self.sum_of_squares / squares - 1.0).abs() < 1e-9
        };
        let count = self.numbers as f64;
        self.is_whole() && self.words == 0 && (is_up_to(count) || is_up_to(count - 1.0))
    }
}
