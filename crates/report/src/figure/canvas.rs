//! Lines, markers, text and axes in SVG.

use super::Style;
use crate::document::escape::{markup, printable};
use crate::words;
use unicode_width::UnicodeWidthChar;

pub const LINE_HEIGHT: f64 = 15.0;
/// The length of a legend's sample, with the space after it.
pub const SAMPLE: f64 = 38.0;

pub type Point = (f64, f64);

#[derive(Clone)]
pub struct Canvas {
    pub width: f64,
    pub height: f64,
    pub body: String,
}

#[derive(Clone, Copy)]
pub enum Text {
    Start,
    Middle,
    End,
    /// Centred, and read upwards.
    Upright,
    Warning,
}

impl Canvas {
    pub fn new(width: f64, height: f64) -> Self {
        let body = String::new();
        Self {
            width,
            height,
            body,
        }
    }

    /// `y` is the middle of the line.
    pub fn text(&mut self, (x, y): Point, kind: Text, text: &str) {
        let attributes = match kind {
            Text::Start => String::new(),
            Text::Middle => " text-anchor=\"middle\"".to_owned(),
            Text::End => " text-anchor=\"end\"".to_owned(),
            Text::Upright => {
                format!(" text-anchor=\"middle\" transform=\"rotate(-90 {x:.1} {y:.1})\"")
            }
            Text::Warning => " fill=\"#a34700\"".to_owned(),
        };
        let (baseline, text) = (y + 4.0, markup(text));
        self.body += &format!("<text x=\"{x:.1}\" y=\"{baseline:.1}\"{attributes}>{text}</text>\n");
    }

    /// Several lines, centred on `y`.
    pub fn paragraph(&mut self, (x, y): Point, kind: Text, lines: &[String]) {
        let top = y - LINE_HEIGHT * (lines.len() as f64 - 1.0) / 2.0;
        for (index, line) in lines.iter().enumerate() {
            self.text((x, top + LINE_HEIGHT * index as f64), kind, line);
        }
    }

    pub fn line(&mut self, points: &[Point], style: Style) {
        let points = Vec::from_iter(points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")));
        self.body += &format!(
            "<polyline points=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"{}\" \
             stroke-dasharray=\"{}\" stroke-linejoin=\"round\"/>\n",
            points.join(" "),
            style.colour,
            style.thickness,
            style.dashes,
        );
    }

    pub fn marker(&mut self, (x, y): Point, style: Style, opacity: f64) {
        self.body += &format!(
            "<path d=\"M{x:.1} {y:.1}{}\" fill=\"{}\" fill-opacity=\"{opacity}\"/>\n",
            style.shape, style.colour
        );
    }

    pub fn shade(&mut self, (left, top): Point, (right, bottom): Point, colour: &str) {
        let (width, height) = (right - left, bottom - top);
        self.body += &format!(
            "<rect x=\"{left:.1}\" y=\"{top:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" \
             fill=\"{colour}\"/>\n"
        );
    }

    /// An entry of a legend: a piece of line, perhaps with a marker, and then its label.
    pub fn key(&mut self, (x, y): Point, style: Style, marked: bool, label: &[String]) {
        let end = x + SAMPLE - 8.0;
        self.line(&[(x, y), (end, y)], style);
        if marked {
            self.marker((f64::midpoint(x, end), y), style, 1.0);
        }
        self.paragraph((x + SAMPLE, y), Text::Start, label);
    }
}

/// A little more than the width in Helvetica at 12 px, since the reader's font is unknown.
pub fn text_width(text: &str) -> f64 {
    let width = |c: char| match c {
        'i' | 'j' | 'l' | 'f' | 't' | 'I' | ' ' | '.' | ',' | ':' | '[' | ']' => 3.9,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' => 12.0,
        _ if c.is_uppercase() || c == '&' => 9.3,
        _ => 7.2 * c.width().unwrap_or(1) as f64,
    };
    text.chars().map(width).sum()
}

/// Wraps a label into at most `most` lines. A longer one loses its middle, since the names in a
/// sweep differ at their ends.
pub fn lines(text: &str, width: f64, most: usize) -> Vec<String> {
    let text = printable(text);
    let mut lines = words::wrap(&text, width, text_width);
    if lines.len() > most {
        let mut used = text_width("…");
        let mut backwards = text.char_indices().rev();
        let cut = backwards.find(|&(at, c)| {
            used += text_width(&text[at..at + c.len_utf8()]);
            used > width
        });
        let start = cut.map_or(0, |(at, c)| at + c.len_utf8());
        lines.splice(most - 1.., [format!("…{}", &text[start..])]);
    }
    lines
}

/// Maps values of a metric to pixels, between round ends.
pub struct Scale {
    /// The first and the last tick, in steps.
    ends: [f64; 2],
    step: f64,
    places: usize,
    pixels: [f64; 2],
}

impl Scale {
    /// With about five steps of 1, 2 or 5 times a power of ten.
    pub fn covering(values: impl IntoIterator<Item = f64>, pixels: [f64; 2]) -> Self {
        let widen = |[low, high]: [f64; 2], value| [low.min(value), high.max(value)];
        let [low, high] = match values.into_iter().fold([1.0, 0.0], widen) {
            [low, high] if high - low > 1e-9 => [low, high],
            [low, high] if low <= high => [(low - 0.05).max(0.0), (high + 0.05).min(1.0)],
            _ => [0.0, 1.0],
        };
        let (mut unit, mut places) = (0.1, 1);
        while high - low < 2.5 * unit {
            (unit, places) = (unit / 10.0, places + 1);
        }
        let mut steps = [unit, 2.0 * unit].into_iter();
        let step = (steps.find(|step| high - low <= 5.001 * step)).unwrap_or(5.0 * unit);
        Self {
            ends: [(low / step + 1e-6).floor(), (high / step - 1e-6).ceil()],
            step,
            places,
            pixels,
        }
    }

    pub fn at(&self, value: f64) -> f64 {
        let share = (value / self.step - self.ends[0]) / (self.ends[1] - self.ends[0]);
        self.pixels[0] + share * (self.pixels[1] - self.pixels[0])
    }

    pub fn contains(&self, value: f64) -> bool {
        (self.ends[0]..=self.ends[1]).contains(&(value / self.step))
    }

    /// Each tick's pixel and label.
    pub fn ticks(&self) -> Vec<(f64, String)> {
        let tick = |steps: i64| {
            let value = steps as f64 * self.step;
            (self.at(value), format!("{value:.*}", self.places))
        };
        Vec::from_iter((self.ends[0] as i64..=self.ends[1] as i64).map(tick))
    }
}

impl Canvas {
    /// An axis along `bottom` with grid lines up to `top`. Labels that would collide are left out.
    pub fn axis_across(&mut self, ticks: &[(f64, String)], [top, bottom]: [f64; 2]) {
        let mut taken = f64::NEG_INFINITY;
        for (x, label) in ticks {
            let half = text_width(label) / 2.0;
            if x - half >= taken {
                self.line(&[(*x, top), (*x, bottom)], Style::GRID);
                self.line(&[(*x, bottom), (*x, bottom + 4.0)], Style::AXIS);
                self.text((*x, bottom + 14.0), Text::Middle, label);
                taken = x + half + 2.0;
            }
        }
    }
}
