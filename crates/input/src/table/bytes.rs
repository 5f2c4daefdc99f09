//! From a path to bytes, and from bytes to text.

use crate::error::{Result, malformed, needs};
use crate::limits::{FILE_BYTES, Limit};
use encoding_rs::{Encoding, UTF_8};
use std::{fs::File, io::Read, path::Path};

/// The contents of a file, unpacked if it is gzipped.
pub fn load(path: &Path, limit: &Limit) -> Result<Vec<u8>> {
    let unreadable = |error| malformed(format!("cannot read the file: {error}"));
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    limit.check(size)?;
    let bytes = read_all(file, size as usize, limit)?;
    match bytes.starts_with(&[0x1f, 0x8b]) {
        true => read_all(flate2::read::MultiGzDecoder::new(&bytes[..]), 0, limit),
        false => Ok(bytes),
    }
}

pub fn read_all(reader: impl Read, expected: usize, limit: &Limit) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected);
    (reader.take(limit.most + 1).read_to_end(&mut bytes))
        .map_err(|error| malformed(format!("cannot read the file: {error}")))?;
    limit.check(bytes.len())?;
    Ok(bytes)
}

/// A byte-order mark decides; without one, the stated encoding or UTF-8.
pub fn decode(mut bytes: Vec<u8>, stated: Option<&'static Encoding>) -> Result<String> {
    let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or((stated.unwrap_or(UTF_8), 0));
    bytes.drain(..mark);
    let text = if encoding == UTF_8 {
        String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let cause = "the text is not UTF-8; name its `encoding`, such as \
                encoding = \"gbk\" (Chinese Windows) or \"windows-1252\" (Western Windows)";
            let is_wide = error
                .as_bytes()
                .windows(2)
                .any(|pair| pair.iter().all(|&byte| byte > 0xa0));
            let line = memchr::memchr_iter(b'\n', valid).count() + 1;
            needs("encoding", cause)
                .at(line)
                .likely(if is_wide { "gbk" } else { "windows-1252" })
        })?
    } else {
        let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes);
        let cause = format!(
            "the text is not {}; correct its `encoding`",
            encoding.name()
        );
        text.ok_or_else(|| needs("encoding", cause))?.into_owned()
    };
    FILE_BYTES.check(text.len())?;
    let opening = &text.as_bytes()[..text.len().min(200)];
    if memchr::memchr_iter(0, opening).count() * 4 > opening.len() {
        let cause = "this is not plain text; if it is UTF-16, set encoding = \"utf-16le\"";
        return Err(needs("encoding", cause).likely("utf-16le"));
    }
    Ok(text)
}
