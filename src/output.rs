//! Standard output carries results, and stderr all else. Either may be a closed pipe.

use crate::failure::Failure;
use std::io::{self, StdoutLock, Write};

pub fn print(text: &str) -> Result<(), Failure> {
    print_with(|stdout| stdout.write_all(text.as_bytes()))
}

/// A reader that has gone, as `head` does, is no error.
pub fn print_with(write: impl FnOnce(&mut StdoutLock) -> io::Result<()>) -> Result<(), Failure> {
    match write(&mut io::stdout().lock()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Writes a line to stderr, where `eprintln!` would panic if the reader had gone.
pub fn remark(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}
