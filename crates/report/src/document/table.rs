//! Tables of typed cells, so that each format can tell numbers from users' text.

use crate::stats::{Estimate, Interval};
use crate::words;

#[derive(Clone)]
pub struct Table {
    /// The stem of its files.
    pub name: String,
    pub caption: String,
    pub header: Vec<String>,
    /// The cells of one column are of one kind.
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone)]
pub enum Cell {
    Text(String),
    Count(u64),
    Metric(Option<f64>),
    /// A metric with its interval.
    Estimate(Option<Estimate>),
    Difference(Option<Estimate>),
    Interval(Option<Interval>),
    P(Option<f64>),
    /// A score or a rank, to five significant digits.
    Number(f64),
}

impl Table {
    pub fn new(name: &str, caption: impl Into<String>) -> Self {
        Self {
            name: name.to_owned(),
            caption: caption.into(),
            header: Vec::new(),
            rows: Vec::new(),
        }
    }

    /// Adds a column, unless none of its cells has a value.
    pub fn with(mut self, title: impl Into<String>, cells: impl IntoIterator<Item = Cell>) -> Self {
        let cells: Vec<Cell> = cells.into_iter().collect();
        if cells.iter().all(Cell::is_blank) {
            return self;
        }
        self.header.push(title.into());
        self.rows.resize(cells.len(), Vec::new());
        for (row, cell) in self.rows.iter_mut().zip(cells) {
            row.push(cell);
        }
        self
    }

    pub(super) fn is_text(&self, column: usize) -> bool {
        (self.rows.first()).is_none_or(|row| matches!(row[column], Cell::Text(_)))
    }

    /// The caption with the document's marks, and with a word on any rows that are not shown.
    pub(super) fn full_caption(&self, marks: &[String], shown: usize) -> String {
        let mut caption = self.caption.clone();
        if shown < self.rows.len() {
            let [shown, all] = [shown, self.rows.len()].map(words::number);
            caption +=
                &format!(" These are the first {shown} of {all} rows; the CSV file has all.");
        }
        caption.extend(marks.iter().map(|mark| format!(" {mark}.")));
        caption
    }
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn count(count: usize) -> Self {
        Self::Count(count as u64)
    }

    fn is_blank(&self) -> bool {
        match self {
            Self::Text(text) => text.is_empty(),
            Self::Count(_) | Self::Number(_) => false,
            Self::Metric(value) | Self::P(value) => value.is_none(),
            Self::Estimate(estimate) | Self::Difference(estimate) => estimate.is_none(),
            Self::Interval(interval) => interval.is_none(),
        }
    }

    /// The value as readers see it, and its interval if that goes beside it. Not escaped.
    pub(super) fn shown(&self) -> (String, Option<String>) {
        let value = match *self {
            Self::Text(ref text) => text.clone(),
            Self::Count(count) => count.to_string(),
            Self::Number(number) => significant(number),
            Self::Metric(Some(value)) | Self::Estimate(Some(Estimate { value, .. })) => {
                words::metric(value)
            }
            Self::Difference(Some(estimate)) => words::signed(estimate.value, 4),
            Self::Interval(Some(interval)) => words::interval(interval),
            Self::P(Some(p)) if p < 1e-4 => "<0.0001".to_owned(),
            Self::P(Some(p)) => format!("{p:.4}"),
            _ => "n/a".to_owned(),
        };
        let interval = match self {
            Self::Estimate(Some(estimate)) => estimate.interval.map(words::interval),
            Self::Difference(Some(estimate)) => estimate.interval.map(words::signed_interval),
            _ => None,
        };
        (value, interval)
    }

    pub(super) fn in_one_line(&self) -> String {
        match self.shown() {
            (value, Some(interval)) => format!("{value} ({interval})"),
            (value, None) => value,
        }
    }
}

fn significant(number: f64) -> String {
    let scientific = format!("{number:.4e}");
    match number.abs() {
        size if size < 1e12 && (2.0 * size).fract() == 0.0 => number.to_string(),
        1e-3..1e5 => scientific.parse().unwrap_or(number).to_string(),
        _ => scientific,
    }
}
