//! Figures with a line for each model, and the legend below them.

use super::canvas::{self, Canvas, LINE_HEIGHT, Point, SAMPLE, Scale, Text, text_width};
use super::{Figure, Style};

const WIDTH: f64 = 480.0;
const ACROSS: [f64; 2] = [68.0, WIDTH - 24.0];
const UP: [f64; 2] = [340.0, 14.0];
/// Lines with more points than this have no markers.
const MAX_MARKERS: usize = 30;

pub struct Line {
    pub label: String,
    /// Goes at the right of the legend: the area under a curve.
    pub note: String,
    pub style: Style,
    pub points: Vec<Point>,
}

pub struct Chart {
    /// Of the horizontal and of the vertical axis.
    pub titles: [String; 2],
    /// If there are any, x counts them; if not, both axes start at 0 and x ends at 1.
    pub categories: Vec<String>,
    pub lines: Vec<Line>,
    /// The heights of the chance line at the two ends.
    pub chance: Option<[f64; 2]>,
}

impl Chart {
    pub fn figure(&self, name: &str, caption: String) -> Figure {
        let mut canvas = Canvas::new(WIDTH, UP[0] + 50.0);
        let heights = (self.lines.iter()).flat_map(|line| line.points.iter().map(|point| point.1));
        let origin = self.categories.is_empty().then_some(0.0);
        let up = Scale::covering(heights.chain(origin), UP);
        let unit = Scale::covering([0.0, 1.0], ACROSS);
        let across = |x: f64| match self.categories.len() {
            0 => unit.at(x),
            count => unit.at((x + 0.5) / count as f64),
        };
        let category = |(index, label): (usize, &String)| {
            (across(index as f64), canvas::lines(label, 90.0, 1).concat())
        };
        let ticks = match self.categories.len() {
            0 => unit.ticks(),
            _ => self.categories.iter().enumerate().map(category).collect(),
        };
        self.draw_axes(&mut canvas, &ticks, &up);
        let chance = self
            .chance
            .filter(|ends| ends.iter().all(|&y| up.contains(y)));
        if let Some(ends) = chance {
            canvas.line(
                &[0, 1].map(|end| (ACROSS[end], up.at(ends[end]))),
                Style::CHANCE,
            );
        }
        // The first line is the best model's, and lies on top.
        for line in self.lines.iter().rev() {
            let points = Vec::from_iter(line.points.iter().map(|&(x, y)| (across(x), up.at(y))));
            canvas.line(&points, line.style);
            for &point in points.iter().filter(|_| self.has_markers()) {
                canvas.marker(point, line.style, 1.0);
            }
        }
        for line in &self.lines {
            add_key(
                &mut canvas,
                line.style,
                self.has_markers(),
                &line.label,
                &line.note,
            );
        }
        if chance.is_some() {
            add_key(&mut canvas, Style::CHANCE, false, "chance", "");
        }
        canvas.height += 6.0;
        Figure::new(name, caption, canvas)
    }

    fn has_markers(&self) -> bool {
        (1..=MAX_MARKERS).contains(&self.categories.len())
    }

    fn draw_axes(&self, canvas: &mut Canvas, ticks: &[(f64, String)], up: &Scale) {
        canvas.axis_across(ticks, [UP[1], UP[0]]);
        for (y, label) in up.ticks() {
            canvas.line(&ACROSS.map(|x| (x, y)), Style::GRID);
            canvas.line(&[(ACROSS[0] - 4.0, y), (ACROSS[0], y)], Style::AXIS);
            canvas.text((ACROSS[0] - 7.0, y), Text::End, &label);
        }
        let corner = [(ACROSS[0], UP[1]), (ACROSS[0], UP[0]), (ACROSS[1], UP[0])];
        canvas.line(&corner, Style::AXIS);
        let title = |axis: usize, room| canvas::lines(&self.titles[axis], room, 1).concat();
        let middle = (
            f64::midpoint(ACROSS[0], ACROSS[1]),
            f64::midpoint(UP[0], UP[1]),
        );
        canvas.text((middle.0, UP[0] + 34.0), Text::Middle, &title(0, 400.0));
        canvas.text((9.0, middle.1), Text::Upright, &title(1, 320.0));
    }
}

fn add_key(canvas: &mut Canvas, style: Style, marked: bool, label: &str, note: &str) {
    let room = ACROSS[1] - ACROSS[0] - SAMPLE - text_width(note) - 8.0;
    let label = canvas::lines(label, room, 2);
    let height = LINE_HEIGHT * label.len() as f64 + 2.0;
    let y = canvas.height + height / 2.0;
    canvas.key((ACROSS[0], y), style, marked, &label);
    if !note.is_empty() {
        canvas.text((ACROSS[1], y), Text::End, note);
    }
    canvas.height += height;
}
