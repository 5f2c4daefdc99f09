//! When two spellings are one name.

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

/// Without the spaces around it, nor the invisible characters that exports leave there.
pub fn trim(name: &str) -> &str {
    if let [first, .., last] = name.as_bytes()
        && first.is_ascii_graphic()
        && last.is_ascii_graphic()
    {
        return name;
    }
    name.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{feff}'))
}

pub fn is_blank(cell: &str) -> bool {
    trim(cell).is_empty()
}

/// Trimmed, in Unicode form NFKC and case-folded, with the quotes and dashes that word processors
/// substitute turned back.
pub fn fold(name: &str) -> String {
    let name = trim(name);
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    let plain = |character| match character {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '‐' | '–' | '—' | '−' => '-',
        other => other,
    };
    name.nfkc().default_case_fold().nfkc().map(plain).collect()
}

/// The `names` key of a study.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matching {
    Folded,
    Exact,
}

impl Matching {
    /// What entities are matched and sorted by.
    pub fn key(self, name: &str) -> String {
        match self {
            Self::Folded => fold(name),
            Self::Exact => name.to_owned(),
        }
    }

    pub fn shown(self, name: &str) -> &str {
        match self {
            Self::Folded => trim(name),
            Self::Exact => name,
        }
    }
}
