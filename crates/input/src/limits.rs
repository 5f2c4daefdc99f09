//! How large an input may be. Each limit is checked before memory is taken for what it bounds.

use crate::error::{ErrorKind, InputError, Result};

pub struct Limit {
    pub most: u64,
    of: &'static str,
}

const fn limit(most: u64, of: &'static str) -> Limit {
    Limit { most, of }
}

pub const FILE_BYTES: Limit = limit(2_000_000_000, "bytes in a file, once unpacked");
pub const STUDY_BYTES: Limit = limit(10_000_000, "bytes in a study file");
pub const LINES: Limit = limit(50_000_000, "lines in a file");
pub const LINE_BYTES: Limit = limit(10_000_000, "bytes in a line");
pub const ENTITIES: Limit = limit(200_000, "entities of one type");
pub const PAIRS: Limit = limit(500_000_000, "pairs (rows × columns)");
pub const LINKS: Limit = limit(50_000_000, "links in a file");
pub const SIMILAR_ENTITIES: Limit = limit(20_000, "entities in a similarity");

impl Limit {
    pub fn check(&self, count: impl TryInto<u64>) -> Result<()> {
        if count.try_into().is_ok_and(|count| count <= self.most) {
            return Ok(());
        }
        let Self { most, of } = self;
        let cause = format!("this is past the limit of {most} {of}");
        Err(InputError::new(ErrorKind::TooLarge, cause))
    }
}
