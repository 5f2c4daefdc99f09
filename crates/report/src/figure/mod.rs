//! Figures as plain SVG, the same in the page and in their own files.

mod canvas;
pub mod lines;
pub mod rows;
mod style;

pub use style::Style;

use crate::document::escape::markup;
use canvas::{Canvas, LINE_HEIGHT, Text};

pub struct Figure {
    /// The stem of its file.
    pub name: String,
    pub caption: String,
    canvas: Canvas,
}

impl Figure {
    fn new(name: &str, caption: String, canvas: Canvas) -> Self {
        let name = name.to_owned();
        Self {
            name,
            caption,
            canvas,
        }
    }

    pub fn width(&self) -> f64 {
        self.canvas.width
    }

    /// The marks go below the figure, so that they stay with it.
    pub fn svg(&self, marks: &[String]) -> String {
        let mut canvas = self.canvas.clone();
        for mark in marks {
            for line in canvas::lines(mark, canvas.width - 8.0, 3) {
                canvas.height += LINE_HEIGHT;
                canvas.text((4.0, canvas.height - 8.0), Text::Warning, &line);
            }
        }
        let Canvas {
            width,
            height,
            body,
        } = canvas;
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"{width}\" \
             height=\"{height}\" viewBox=\"0 0 {width} {height}\" font-size=\"12\" \
             font-family=\"Helvetica, Arial, 'Liberation Sans', sans-serif\">\n\
             <desc>{}</desc>\n<rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n\
             {body}</svg>\n",
            markup(&self.caption)
        )
    }
}
