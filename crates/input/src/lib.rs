//! The study file and the data files that it names.
//!
//! A file becomes a `table` of cells, whatever its format. `shape` finds the header, the labels and
//! the columns in it. A `catalog` for each entity type turns names and indices into entities, and
//! `study` puts the links, similarities and folds together. Wherever a file allows two readings,
//! the error names the key that settles it.

mod catalog;
mod draft;
mod error;
mod folds;
mod leak;
mod limits;
mod links;
mod lookup;
mod names;
mod ontology;
mod relation;
mod shape;
mod similarity;
mod spec;
mod study;
mod table;
mod words;

pub use draft::{Draft, draft};
pub use error::{ErrorKind, InputError};
pub use lookup::{Evidence, find_entity, read_evidence};
pub use study::{Account, Reading, read, read_study};

/// A hash map for the loops that see every line. Nothing may depend on its order.
type Map<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;
