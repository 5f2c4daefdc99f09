//! Users' names inside messages and notes.

pub use linkfold_study::words::{counted, printable};

pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((cut, _)) => format!("`{}…`", printable(&text[..cut])),
        None => format!("`{}`", printable(text)),
    }
}

/// The first `most` names, quoted.
pub fn listed(names: impl IntoIterator<Item = impl AsRef<str>>, most: usize) -> String {
    let mut names = names.into_iter().map(|name| quoted(name.as_ref()));
    let mut shown: Vec<String> = names.by_ref().take(most).collect();
    shown.extend(names.next().map(|_| "…".to_owned()));
    shown.join(", ")
}

/// A few of the names, the same ones in whatever order they come.
pub fn examples<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names: Vec<&str> = names.into_iter().collect();
    names.sort_unstable();
    listed(names, 3)
}
