//! The page: one HTML file that loads nothing.

use super::escape::markup;
use super::{Block, Cell, Document, Places, Table};
use crate::figure::Figure;
use crate::words;

/// The bytes that the rows of all tables may take. A table may have half of what is left.
const TABLE_BYTES: usize = 2_200_000;
/// A longer table scrolls, and gets a filter.
const LONG_TABLE: usize = 24;
const MAX_FAILURES: usize = 20;
const FILE_ATTRIBUTE: &str = "data-file=\"";

/// The files that a page names beside its tables and figures.
pub fn files_named_in(page: &str) -> Vec<&str> {
    let rests = page.split(FILE_ATTRIBUTE).skip(1);
    rests.filter_map(|rest| rest.split('"').next()).collect()
}

pub fn page(document: &Document, places: &Places) -> String {
    let mut page = Page {
        document,
        places,
        html: String::new(),
        table_bytes: TABLE_BYTES,
    };
    let mut contents = String::new();
    for (index, section) in document.sections.iter().enumerate() {
        let title = markup(&section.title);
        contents += &format!("<a href=\"#section-{index}\">{title}</a>\n");
        page.html += &format!("<section id=\"section-{index}\">\n<h2>{title}</h2>\n");
        for (place, block) in section.blocks.iter().enumerate() {
            page.block(block);
            if (index, place) == (0, 0) {
                page.sentences();
            }
        }
        page.html += "</section>\n";
    }
    let mark = |mark: &String| format!("<p class=\"mark\">{}</p>\n", markup(mark));
    format!(
        include_str!("page.html"),
        title = markup(&document.title),
        subtitle = markup(&document.subtitle),
        marks = String::from_iter(document.marks.iter().map(mark)),
        contents = contents,
        sections = page.html,
        release = crate::RELEASE,
        style = include_str!("page.css"),
        script = include_str!("page.js"),
    )
}

struct Page<'a> {
    document: &'a Document,
    places: &'a Places,
    html: String,
    table_bytes: usize,
}

impl Page<'_> {
    fn block(&mut self, block: &Block) {
        match block {
            Block::Paragraph(text) => self.html += &format!("<p>{}</p>\n", markup(text)),
            Block::Table(table) => self.table(table),
            Block::Figures(figures) => {
                self.html += "<div class=\"figures\">\n";
                figures.iter().for_each(|figure| self.figure(figure));
                self.html += "</div>\n";
            }
        }
    }

    fn sentences(&mut self) {
        let document = self.document;
        let lists = [
            ("findings", "What it means", &document.findings),
            ("caveats", "Keep in mind", &document.caveats),
        ];
        for (class, title, sentences) in lists.into_iter().filter(|list| !list.2.is_empty()) {
            let item = |sentence: &String| format!("<li>{}</li>\n", prose(sentence));
            let items = String::from_iter(sentences.iter().map(item));
            self.html +=
                &format!("<div class=\"{class}\"><h3>{title}</h3><ul>\n{items}</ul></div>\n");
        }
        for failure in document.failures.iter().take(MAX_FAILURES) {
            let lines = Vec::from_iter(failure.lines().map(markup));
            self.html += &format!("<pre>{}</pre>\n", lines.join("\n"));
        }
        if let more @ 1.. = document.failures.len().saturating_sub(MAX_FAILURES) {
            let more = words::count(more, "more failure");
            self.html += &format!("<p>summary.json lists {more}.</p>\n");
        }
    }

    fn figure(&mut self, figure: &Figure) {
        self.html += &format!(
            "<figure style=\"width:{}px\">\n{}<figcaption>{} {}</figcaption></figure>\n",
            figure.width(),
            figure.svg(&self.document.marks),
            markup(&figure.caption),
            file_names(&[self.places.of_figure(&figure.name)]),
        );
    }

    fn table(&mut self, table: &Table) {
        let (mut body, mut shown) = (String::new(), 0);
        for row in &table.rows {
            let row = format!("<tr>{}\n", String::from_iter(row.iter().map(cell)));
            if body.len() + row.len() > self.table_bytes / 2 {
                break;
            }
            body += &row;
            shown += 1;
        }
        self.table_bytes -= body.len();
        let title = |(column, title): (usize, &String)| {
            let class = if table.is_text(column) {
                " class=t"
            } else {
                ""
            };
            format!("<th scope=col{class}><button>{}</button>", markup(title))
        };
        self.html += &format!(
            "<figure class=\"table{}\">\n<figcaption>{} {}</figcaption>\n\
             <div class=\"rows\"><table>\n<thead><tr>{}</thead>\n<tbody>\n{body}</tbody>\n\
             </table></div></figure>\n",
            if shown > LONG_TABLE { " long" } else { "" },
            markup(&table.full_caption(&self.document.marks, shown)),
            file_names(&self.places.of_table(table)),
            String::from_iter(table.header.iter().enumerate().map(title)),
        );
    }
}

/// Sets what a sentence has in backticks as code.
fn prose(sentence: &str) -> String {
    let mut html = markup(sentence);
    for _ in 0..html.matches('`').count() / 2 {
        html = html.replacen('`', "<code>", 1).replacen('`', "</code>", 1);
    }
    html
}

/// Without the closing tag, which HTML lets a cell leave out.
fn cell(cell: &Cell) -> String {
    match cell.shown() {
        (text, _) if matches!(cell, Cell::Text(_)) => format!("<td class=t>{}", markup(&text)),
        (value, Some(interval)) => format!("<td>{value} <small>{interval}</small>"),
        (value, None) => format!("<td>{}", markup(&value)),
    }
}

/// The first name whole, and the endings of the others. They are no links, since the page is
/// often sent on alone.
fn file_names(names: &[String]) -> String {
    let name = |(index, name): (usize, &String)| {
        let start = name.rfind('.').filter(|_| index > 0).unwrap_or(0);
        format!("<code {FILE_ATTRIBUTE}{name}\">{}</code>", &name[start..])
    };
    Vec::from_iter(names.iter().enumerate().map(name)).join(" ")
}
