//! Keeps users' text as text in each format.

use linkfold_study::words::is_unprintable;
pub use linkfold_study::words::printable;
use std::borrow::Cow;

/// Puts an apostrophe before text that a spreadsheet would run as a formula. Text that starts with
/// an apostrophe gets one too, so dropping one leading apostrophe always restores the text.
fn spreadsheet(text: &str) -> Cow<'_, str> {
    if text.trim_start().starts_with(['=', '+', '-', '@', '\'']) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// A field, quoted as RFC 4180 has it if it holds a quote, a line break or one of `separators`.
fn field<'a>(text: &'a str, separators: &[char]) -> Cow<'a, str> {
    let text = spreadsheet(text);
    if text.contains(['"', '\n', '\r']) || text.contains(separators) {
        format!("\"{}\"", text.replace('"', "\"\"")).into()
    } else {
        text
    }
}

pub fn tsv(text: &str) -> Cow<'_, str> {
    field(text, &['\t'])
}

/// Spreadsheets in some locales split a CSV file at semicolons.
pub fn csv(text: &str) -> Cow<'_, str> {
    field(text, &[',', ';', '\t'])
}

/// For HTML and SVG, in text and in attributes.
pub fn markup(text: &str) -> String {
    replacing(text, |c| entity(c).map(Cow::from))
}

fn entity(c: char) -> Option<&'static str> {
    Some(match c {
        '&' => "&amp;",
        '<' => "&lt;",
        '>' => "&gt;",
        '"' => "&quot;",
        _ => return None,
    })
}

pub fn markdown(text: &str) -> String {
    let escaped = replacing(text, |c| match c {
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '^' | '$' | '@' => {
            Some(format!("\\{c}").into())
        }
        _ => entity(c).map(Cow::from),
    });
    // Bare addresses would become links.
    escaped.replace("://", "\\://").replace("www.", "www\\.")
}

pub fn latex(text: &str) -> String {
    // pdfLaTeX has no Greek letters in text, and names of genes and proteins often do.
    const GREEK: &str = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi \
        mathit{o} pi rho varsigma sigma tau upsilon phi chi psi omega";
    let escaped = replacing(&printable(text), |c| {
        Some(match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}").into(),
            // After a row's `\\`, these would be read as its arguments.
            '[' | ']' | '*' => format!("{{{c}}}").into(),
            '\\' => "\\textbackslash{}".into(),
            '~' => "\\textasciitilde{}".into(),
            '^' => "\\textasciicircum{}".into(),
            '<' => "\\textless{}".into(),
            '>' => "\\textgreater{}".into(),
            '|' => "\\textbar{}".into(),
            '−' => "$-$".into(),
            'α'..='ω' => {
                let name = GREEK.split(' ').nth(c as usize - 'α' as usize)?;
                format!("$\\{name}$").into()
            }
            _ => return None,
        })
    });
    escaped.replace("--", "-{}-").replace('–', "--")
}

fn replacing(text: &str, with: impl Fn(char) -> Option<Cow<'static, str>>) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match with(c) {
            Some(replacement) => out += &replacement,
            None if is_unprintable(c) => out.extend(c.escape_default()),
            None => out.push(c),
        }
    }
    out
}
