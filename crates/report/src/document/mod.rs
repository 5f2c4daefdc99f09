//! What a report shows, apart from the format that it is shown in.

pub mod escape;
mod exports;
mod page;
mod table;
pub mod terminal;

pub use table::{Cell, Table};

use crate::figure::Figure;

#[derive(Default)]
pub struct Document {
    pub title: String,
    pub subtitle: String,
    /// Short warnings that go on every table and figure, wherever it is pasted.
    pub marks: Vec<String>,
    /// What the terminal shows before the sentences.
    pub brief: Vec<Table>,
    /// What the results mean.
    pub findings: Vec<String>,
    /// What a reader must know before trusting them.
    pub caveats: Vec<String>,
    /// Each failed task with its error, which may have several lines.
    pub failures: Vec<String>,
    /// The page puts the findings after the first block of the first section.
    pub sections: Vec<Section>,
}

pub struct Section {
    pub title: String,
    pub blocks: Vec<Block>,
}

pub enum Block {
    Paragraph(String),
    Table(Table),
    /// Side by side where they fit.
    Figures(Vec<Figure>),
}

impl Section {
    pub fn new(title: impl Into<String>, blocks: impl IntoIterator<Item = Block>) -> Self {
        Self {
            title: title.into(),
            blocks: blocks.into_iter().collect(),
        }
    }
}

/// Where a document's files go within a folder.
pub struct Places {
    pub page: &'static str,
    pub tables: &'static str,
    pub figures: &'static str,
}
