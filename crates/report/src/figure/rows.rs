//! Figures with a row for each model, in panels that share the rows.

use super::canvas::{self, Canvas, LINE_HEIGHT, SAMPLE, Scale, Text, text_width};
use super::{Figure, Style};
use crate::stats::Estimate;

const WIDTH: f64 = 980.0;
const LABEL_WIDTH: f64 = 240.0;
const PANEL_GAP: f64 = 52.0;
const TOP: f64 = 8.0;
/// More folds than this get a box in place of a dot each.
const MAX_DOTS: usize = 30;

pub struct Panel {
    pub title: String,
    /// For each series, a mark for each row.
    pub series: Vec<Vec<Option<Mark>>>,
    pub baseline: Option<f64>,
    pub chance: Option<f64>,
}

pub enum Mark {
    Estimate(Estimate),
    /// Values in ascending order, at least one.
    Spread(Vec<f64>),
}

impl Mark {
    fn extent(&self) -> [f64; 2] {
        match self {
            Self::Estimate(estimate) => estimate.interval.unwrap_or([estimate.value; 2]),
            Self::Spread(values) => [values[0], values[values.len() - 1]],
        }
    }

    fn draw(&self, canvas: &mut Canvas, scale: &Scale, y: f64, style: Style) {
        canvas.line(&self.extent().map(|end| (scale.at(end), y)), style);
        let values = match self {
            Self::Estimate(Estimate { value, .. }) => {
                return canvas.marker((scale.at(*value), y), style, 1.0);
            }
            Self::Spread(values) => values,
        };
        let quantile = |share: f64| {
            let place = share * (values.len() - 1) as f64;
            let (below, above) = (values[place as usize], values[place.ceil() as usize]);
            scale.at(below + place.fract() * (above - below))
        };
        if values.len() > MAX_DOTS {
            let corners = [(quantile(0.25), y - 6.0), (quantile(0.75), y + 6.0)];
            canvas.shade(corners[0], corners[1], "#8cc0de");
        } else {
            for &value in values {
                canvas.marker((scale.at(value), y), style, 0.55);
            }
        }
        let median = [-8.0, 8.0].map(|reach| (quantile(0.5), y + reach));
        canvas.line(&median, Style::nth(1));
    }
}

/// `legend` names the series, if there are several.
pub fn figure(
    name: &str,
    caption: String,
    labels: &[&str],
    panels: &[Panel],
    legend: &[&str],
) -> Figure {
    let labels = Vec::from_iter(labels.iter().map(|l| canvas::lines(l, LABEL_WIDTH, 2)));
    let widths = labels.iter().flatten().map(|line| text_width(line));
    let left = widths.fold(40.0, f64::max) + 28.0;
    let lines = labels.iter().map(Vec::len).fold(1, usize::max) as f64;
    let pitch = f64::max(LINE_HEIGHT * lines + 9.0, 11.0 * legend.len() as f64 + 10.0);
    let bottom = TOP + pitch * labels.len() as f64;
    let mut canvas = Canvas::new(WIDTH, bottom + 74.0);
    for (row, label) in labels.iter().enumerate() {
        let top = TOP + pitch * row as f64;
        if row % 2 == 1 {
            canvas.shade((0.0, top), (WIDTH, top + pitch), "#f4f6f8");
        }
        canvas.paragraph((left - 22.0, top + pitch / 2.0), Text::End, label);
    }
    let stride = (WIDTH - left + PANEL_GAP / 2.0) / panels.len() as f64;
    let mut shows_chance = false;
    for (index, panel) in panels.iter().enumerate() {
        let start = left + stride * index as f64;
        let across = [start, start + stride - PANEL_GAP];
        shows_chance |= panel.draw(&mut canvas, across, [TOP, bottom], pitch);
    }
    let series =
        (legend.iter().enumerate()).map(|(index, label)| (*label, Style::nth(index), true));
    let has_baseline = panels.iter().any(|panel| panel.baseline.is_some());
    let references = [
        has_baseline.then_some(("degree baseline", Style::BASELINE, false)),
        shows_chance.then_some(("chance", Style::CHANCE, false)),
    ];
    let mut x = left;
    for (label, style, marked) in series.chain(references.into_iter().flatten()) {
        canvas.key((x, bottom + 60.0), style, marked, &[label.to_owned()]);
        x += SAMPLE + text_width(label) + 14.0;
    }
    Figure::new(name, caption, canvas)
}

impl Panel {
    /// Returns whether the chance level is in view.
    fn draw(&self, canvas: &mut Canvas, across: [f64; 2], down: [f64; 2], pitch: f64) -> bool {
        let marks = self.series.iter().flatten().flatten();
        let scale = Scale::covering(marks.flat_map(Mark::extent), across);
        canvas.axis_across(&scale.ticks(), down);
        canvas.line(&across.map(|x| (x, down[1])), Style::AXIS);
        let title = canvas::lines(&self.title, across[1] - across[0] + PANEL_GAP / 2.0, 1);
        let middle = f64::midpoint(across[0], across[1]);
        canvas.paragraph((middle, down[1] + 34.0), Text::Middle, &title);
        let chance = self.chance.filter(|&chance| scale.contains(chance));
        for (value, style) in [(self.baseline, Style::BASELINE), (chance, Style::CHANCE)] {
            if let Some(value) = value {
                canvas.line(&down.map(|y| (scale.at(value), y)), style);
            }
        }
        for (series, marks) in self.series.iter().enumerate() {
            let offset = 11.0 * (series as f64 - (self.series.len() - 1) as f64 / 2.0);
            for (row, mark) in marks.iter().enumerate() {
                if let Some(mark) = mark {
                    let y = down[0] + pitch * (row as f64 + 0.5) + offset;
                    mark.draw(canvas, &scale, y, Style::nth(series));
                }
            }
        }
        chance.is_some()
    }
}
