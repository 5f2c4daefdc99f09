//! A document's files: the page, each table as CSV, Markdown and LaTeX, and each figure as SVG.

use super::{Block, Cell, Document, Places, Table, escape, page};
use crate::files;
use crate::stats::Interval;
use std::{fs, io, path::Path};

/// Markdown and LaTeX are for pasting into a text; the CSV file has every row.
const MAX_TYPESET_ROWS: usize = 2000;
const ROWS_ON_A_LATEX_PAGE: usize = 40;

impl Document {
    /// Also removes the tables and figures of an earlier page that this one no longer has.
    pub fn write(&self, folder: &Path, places: &Places) -> io::Result<()> {
        let earlier = fs::read_to_string(folder.join(places.page)).unwrap_or_default();
        let mut stale = page::files_named_in(&earlier);
        let mut write = |name: String, contents: String| {
            stale.retain(|file| *file != name);
            files::write(folder, &name, contents.as_bytes())
        };
        for block in self.sections.iter().flat_map(|section| &section.blocks) {
            match block {
                Block::Table(table) => {
                    let contents = [csv, markdown, latex].map(|form| form(table, &self.marks));
                    for (name, contents) in places.of_table(table).into_iter().zip(contents) {
                        write(name, contents)?;
                    }
                }
                Block::Figures(figures) => {
                    for figure in figures {
                        write(places.of_figure(&figure.name), figure.svg(&self.marks))?;
                    }
                }
                Block::Paragraph(_) => {}
            }
        }
        for subfolder in [places.tables, places.figures] {
            files::remove_among(folder, subfolder, &stale)?;
        }
        files::write(folder, places.page, page::page(self, places).as_bytes())
    }
}

impl Places {
    pub(super) fn of_table(&self, table: &Table) -> [String; 3] {
        ["csv", "md", "tex"].map(|ending| format!("{}/{}.{ending}", self.tables, table.name))
    }

    pub(super) fn of_figure(&self, name: &str) -> String {
        format!("{}/{name}.svg", self.figures)
    }
}

/// Numbers keep all their digits, each end of an interval has a column, and so do the marks.
fn csv(table: &Table, marks: &[String]) -> String {
    let mut header = Vec::new();
    for (column, title) in table.header.iter().enumerate() {
        let endings: &[&str] = match table.rows[0][column] {
            Cell::Estimate(_) | Cell::Difference(_) => &["", " low", " high"],
            Cell::Interval(_) => &[" low", " high"],
            _ => &[""],
        };
        let field = |ending| escape::csv(&format!("{title}{ending}")).into_owned();
        header.extend(endings.iter().map(field));
    }
    let mut end = String::from("\n");
    if !marks.is_empty() {
        header.push("Caveat".to_owned());
        end = format!(",{}\n", escape::csv(&marks.join(". ")));
    }
    let mut out = header.join(",") + "\n";
    for row in &table.rows {
        row.iter().for_each(|cell| push_fields(&mut out, cell));
        out.pop();
        out += &end;
    }
    out
}

/// Each field with a comma after it.
fn push_fields(out: &mut String, cell: &Cell) {
    let ends = |interval: Option<Interval>| [0, 1].map(|end| Some(interval?[end]));
    let numbers: &[Option<f64>] = match *cell {
        Cell::Text(ref text) => return out.extend([&escape::csv(text), ","]),
        Cell::Count(count) => return out.extend([itoa::Buffer::new().format(count), ","]),
        Cell::Number(number) => &[Some(number)],
        Cell::Metric(value) | Cell::P(value) => &[value],
        Cell::Interval(interval) => &ends(interval),
        Cell::Estimate(estimate) | Cell::Difference(estimate) => {
            let [low, high] = ends(estimate.and_then(|estimate| estimate.interval));
            &[estimate.map(|estimate| estimate.value), low, high]
        }
    };
    for number in numbers {
        if let Some(number) = *number {
            out.push_str(ryu::Buffer::new().format(number));
        }
        out.push(',');
    }
}

/// A table's escaped caption, header and rows, with `between` between cells.
fn typeset(
    table: &Table,
    marks: &[String],
    escape: fn(&str) -> String,
    between: &str,
) -> (String, String, Vec<String>) {
    let line = |cells: Vec<String>| cells.join(between);
    let row = |row: &Vec<Cell>| line(row.iter().map(|c| escape(&c.in_one_line())).collect());
    let rows: Vec<String> = table.rows.iter().take(MAX_TYPESET_ROWS).map(row).collect();
    let header = line(table.header.iter().map(|title| escape(title)).collect());
    (escape(&table.full_caption(marks, rows.len())), header, rows)
}

fn alignments(table: &Table, text: &str, number: &str) -> String {
    let of = |column| if table.is_text(column) { text } else { number };
    (0..table.header.len()).map(of).collect()
}

fn markdown(table: &Table, marks: &[String]) -> String {
    let (caption, header, rows) = typeset(table, marks, escape::markdown, " | ");
    let rule = alignments(table, " --- |", " ---: |");
    let mut out = format!("Table: {caption}\n\n| {header} |\n|{rule}\n");
    out.extend(rows.iter().map(|row| format!("| {row} |\n")));
    out
}

fn latex(table: &Table, marks: &[String]) -> String {
    let (caption, header, rows) = typeset(table, marks, escape::latex, " & ");
    let columns = alignments(table, "l", "r");
    let head = format!("\\toprule\n{header} \\\\\n\\midrule\n");
    let body: String = rows.iter().map(|row| format!("{row} \\\\\n")).collect();
    if rows.len() > ROWS_ON_A_LATEX_PAGE {
        format!(
            "% Needs \\usepackage{{booktabs,longtable}}\n\\begin{{longtable}}{{{columns}}}\n\
             \\caption{{{caption}}} \\\\\n{head}\\endfirsthead\n{head}\\endhead\n\
             {body}\\bottomrule\n\\end{{longtable}}\n"
        )
    } else {
        format!(
            "% Needs \\usepackage{{booktabs,graphicx}}\n\\begin{{table}}\n\\centering\\small\n\
             \\caption{{{caption}}}\n\
             \\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n\
             \\begin{{tabular}}{{{columns}}}\n\
             {head}{body}\\bottomrule\n\\end{{tabular}}}}\n\\end{{table}}\n"
        )
    }
}
