//! Keeps users' text as text in each format.

use std::borrow::Cow;

/// Puts an apostrophe before text that a spreadsheet would run as a formula. Text that starts with
/// an apostrophe gets one too, so dropping one leading apostrophe always restores the text.
pub fn spreadsheet(text: &str) -> Cow<'_, str> {
    if text.trim_start().starts_with(['=', '+', '-', '@', '\'']) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}
