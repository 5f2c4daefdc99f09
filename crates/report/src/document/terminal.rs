//! What the terminal shows: the main tables, then plain sentences, within 100 columns.

use super::escape::printable;
use super::{Document, Table};
use crate::words;
use unicode_width::UnicodeWidthStr;

const WIDTH: usize = 100;
const GAP: &str = "  ";
const MAX_ROWS: usize = 100;
const MAX_FAILURES: usize = 3;

pub fn text(document: &Document) -> String {
    let mut out = String::new();
    push_wrapped(&mut out, "", &document.title);
    push_wrapped(&mut out, "", &document.subtitle);
    for mark in &document.marks {
        push_wrapped(&mut out, "! ", mark);
    }
    for table in document.brief.iter().filter(|table| !table.rows.is_empty()) {
        out.push('\n');
        push_table(&mut out, table);
    }
    for sentences in [&document.findings, &document.caveats] {
        out.extend(sentences.first().map(|_| '\n'));
        for sentence in sentences {
            push_wrapped(&mut out, "- ", sentence);
        }
    }
    for failure in document.failures.iter().take(MAX_FAILURES) {
        out.push('\n');
        for line in failure.lines() {
            push_wrapped(&mut out, "  ", line);
        }
    }
    if let more @ 1.. = document.failures.len().saturating_sub(MAX_FAILURES) {
        let more = words::count(more, "more failure");
        out += &format!("\n  summary.json lists {more}.\n");
    }
    out
}

fn push_wrapped(out: &mut String, bullet: &str, text: &str) {
    let indent = " ".repeat(bullet.len());
    for (index, line) in wrap(&printable(text), WIDTH - bullet.len())
        .iter()
        .enumerate()
    {
        out.extend([if index == 0 { bullet } else { &indent }, line, "\n"]);
    }
}

fn wrap(text: &str, width: usize) -> Vec<String> {
    words::wrap(text, width as f64, |text| text.width() as f64)
}

fn push_table(out: &mut String, table: &Table) {
    if !table.caption.is_empty() {
        push_wrapped(out, "", &table.caption);
    }
    let header: Vec<String> = table.header.iter().map(|title| printable(title)).collect();
    let rows: Vec<Vec<String>> = (table.rows.iter().take(MAX_ROWS))
        .map(|row| Vec::from_iter(row.iter().map(|cell| printable(&cell.in_one_line()))))
        .collect();
    let widths = widths(table, &header, &rows);
    let rule = Vec::from_iter(widths.iter().map(|&width| "-".repeat(width)));
    for row in [&header, &rule].into_iter().chain(&rows) {
        let cells = Vec::from_iter(
            row.iter()
                .zip(&widths)
                .map(|(text, &width)| wrap(text, width)),
        );
        for line in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
            let padded = |(column, lines): (usize, &Vec<String>)| {
                let text = lines.get(line).map_or("", String::as_str);
                let padding = " ".repeat(widths[column].saturating_sub(text.width()));
                match table.is_text(column) {
                    true => format!("{text}{padding}"),
                    false => format!("{padding}{text}"),
                }
            };
            let line = Vec::from_iter(cells.iter().enumerate().map(padded)).join(GAP);
            out.extend([line.trim_end(), "\n"]);
        }
    }
    if let more @ 1.. = table.rows.len() - rows.len() {
        *out += &format!("… and {} in the files.\n", words::count(more, "more row"));
    }
}

/// Titles wrap first, and then the widest columns of text.
fn widths(table: &Table, header: &[String], rows: &[Vec<String>]) -> Vec<usize> {
    let room = WIDTH - GAP.len() * (header.len() - 1);
    let fitting = |title_width: fn(&str) -> usize| -> Vec<usize> {
        let widest = |(column, title): (usize, &String)| {
            let cells = rows.iter().map(|row| row[column].width());
            cells.fold(title_width(title), usize::max).min(room)
        };
        header.iter().enumerate().map(widest).collect()
    };
    let mut widths = fitting(|title| title.width());
    if widths.iter().sum::<usize>() > room {
        widths = fitting(|title| title.split(' ').map(str::width).fold(0, usize::max));
    }
    for _ in room..widths.iter().sum() {
        let can_shrink =
            |&column: &usize| (table.is_text(column) && widths[column] > 12, widths[column]);
        if let Some(widest) = (0..widths.len()).max_by_key(can_shrink) {
            widths[widest] -= 1;
        }
    }
    widths
}
