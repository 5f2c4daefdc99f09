//! What a report shows, apart from the format that it is shown in.

pub mod escape;
