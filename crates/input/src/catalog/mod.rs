//! The entities of one type, gathered from the files that name or number them.

mod index;
mod settle;

pub use index::{Reach, common_base};

use crate::Map;
use crate::error::{Result, malformed, mismatch};
use crate::limits::ENTITIES;
use crate::names::Matching;
use crate::shape::{Keys, Roster};
use crate::table::whole;
use crate::words::{counted, examples};
use index::Listing;
use std::borrow::Cow;

/// Entries are numbered as they come; [`Catalog::settle`] merges and sorts them into entities.
#[derive(Clone)]
pub struct Catalog {
    pub type_name: String,
    matching: Matching,
    /// The list's lines first, if there is a list.
    entries: Vec<Entry>,
    by_key: Map<String, u32>,
    /// The lines of the list whose key an earlier line has.
    by_spelling: Map<String, u32>,
    listing: Option<Listing>,
    /// Whether links refer to the list by position, so that its lines never merge.
    is_indexed: bool,
    /// Once settled, the entity of each entry.
    entities: Option<Vec<u32>>,
}

#[derive(Clone)]
struct Entry {
    key: String,
    /// Sorted and distinct.
    spellings: Vec<String>,
}

impl Catalog {
    pub fn new(type_name: &str, matching: Matching) -> Self {
        Self {
            type_name: type_name.to_owned(),
            matching,
            entries: Vec::new(),
            by_key: Map::default(),
            by_spelling: Map::default(),
            listing: None,
            is_indexed: false,
            entities: None,
        }
    }

    /// Of entities that are settled already.
    pub fn of_names(type_name: &str, matching: Matching, names: &[String]) -> Self {
        let mut catalog = Self::new(type_name, matching);
        names.iter().for_each(|name| _ = catalog.push(name));
        catalog
    }

    pub fn list(&mut self, roster: Roster) {
        let (listing, names) = Listing::of(roster);
        names.iter().for_each(|name| _ = self.push(name));
        self.listing = Some(listing);
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    fn push(&mut self, name: &str) -> u32 {
        let (key, place) = (self.matching.key(name), self.entries.len() as u32);
        let first = *self.by_key.entry(key.clone()).or_insert(place);
        if first != place && self.entries[first as usize].spellings[0] != name {
            self.by_spelling.entry(name.to_owned()).or_insert(place);
        }
        let spellings = vec![name.to_owned()];
        self.entries.push(Entry { key, spellings });
        place
    }

    fn entry(&self, name: &str) -> Option<u32> {
        if self.is_empty() {
            return None;
        }
        let spelt = self.by_spelling.get(name);
        spelt
            .or_else(|| self.by_key.get(&self.matching.key(name)))
            .copied()
    }

    fn entity(&self, entry: u32) -> u32 {
        (self.entities.as_ref()).map_or(entry, |entities| entities[entry as usize])
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        self.entry(name).map(|entry| self.entity(entry))
    }

    /// The entity of each key, or before settling its entry. `base` is the first index, if known.
    pub fn find_all(&self, keys: &Keys, base: Option<u64>) -> Result<Vec<Option<u32>>> {
        let entries = match self.by_index(keys, base)? {
            Some(entries) => entries,
            None => spellings(keys)
                .iter()
                .map(|name| self.entry(name))
                .collect(),
        };
        Ok(entries
            .into_iter()
            .map(|entry| entry.map(|e| self.entity(e)))
            .collect())
    }

    /// The same, and an error if almost none is known.
    pub fn match_all(&self, keys: &Keys, base: Option<u64>) -> Result<Vec<Option<u32>>> {
        let found = self.find_all(keys, base)?;
        let matched = found.iter().flatten().count();
        if matched * 10 >= keys.len().min(self.entries.len()) {
            return Ok(found);
        }
        let own = self
            .entries
            .iter()
            .filter_map(|entry| entry.spellings.first());
        let (own, type_name) = (examples(own.map(String::as_str)), &self.type_name);
        let names = spellings(keys);
        let words: Vec<&str> = names
            .iter()
            .map(AsRef::as_ref)
            .filter(|name| whole(name).is_none())
            .collect();
        let are_indices = words.len() * 4 < names.len();
        if are_indices && self.listing.is_some() && !words.is_empty() {
            return Err(malformed(format!(
                "among the {type_name} indices is {}",
                examples(words)
            )));
        }
        let advice = match are_indices && self.listing.is_none() {
            true => format!("; indices need the list of names, as `{type_name}` in [entities]"),
            false => String::new(),
        };
        Err(mismatch(format!(
            "only {matched} of its {} ({}) match the study's ({own}){advice}",
            counted(keys.len(), &format!("{type_name} name")),
            examples(names.iter().map(AsRef::as_ref)),
        )))
    }

    /// The entry of each key of a link file; with `grow`, unknown names become entities.
    pub fn admit(
        &mut self,
        keys: &Keys,
        base: Option<u64>,
        grow: bool,
    ) -> Result<Vec<Option<u32>>> {
        if let (&Keys::Positions(count), true) = (keys, self.is_empty()) {
            let names = (1..=count).map(|nth| nth.to_string());
            names.for_each(|name| _ = self.push(&name));
            self.listing = Some(Listing::unnamed(count));
        }
        let mut found = self.match_all(keys, base)?;
        if self.by_index(keys, base)?.is_some() {
            self.is_indexed = true;
            return Ok(found);
        }
        self.by_key.reserve(found.len());
        for (entry, name) in found.iter_mut().zip(spellings(keys)) {
            *entry = entry
                .or_else(|| grow.then(|| self.entry(&name).unwrap_or_else(|| self.push(&name))));
            if let Some(spellings) = entry.map(|entry| &mut self.entries[entry as usize].spellings)
                && let Err(place) = spellings.binary_search_by(|own| own.as_str().cmp(&name))
            {
                spellings.insert(place, name.into_owned());
            }
        }
        ENTITIES.check(self.entries.len())?;
        Ok(found)
    }

    /// How well the keys suit this type, from 0 to 1; 0 too if nothing is known of it yet.
    pub fn fit(&self, keys: &Keys) -> f64 {
        self.index_fit(keys).unwrap_or_else(|| {
            let names = spellings(keys);
            let known = names
                .iter()
                .filter(|name| self.entry(name).is_some())
                .count();
            known as f64 / names.len().min(self.entries.len()).max(known).max(1) as f64
        })
    }

    /// The entities of the entries that [`Catalog::admit`] gave.
    pub fn settled(&self, entries: &[Option<u32>]) -> Vec<Option<u32>> {
        entries
            .iter()
            .map(|entry| entry.map(|e| self.entity(e)))
            .collect()
    }

    /// The names that came from link files though there is a list.
    pub fn unlisted(&self) -> Vec<&str> {
        let listed = self
            .listing
            .as_ref()
            .map_or(self.entries.len(), Listing::len);
        let names = self.entries[listed..]
            .iter()
            .filter_map(|entry| entry.spellings.first());
        names.map(|name| self.matching.shown(name)).collect()
    }
}

/// The keys as names. In a column of whole numbers, `12.0` and `1.2e1` are `12`.
pub fn spellings(keys: &Keys) -> Vec<Cow<'_, str>> {
    let Keys::Spelt(names) = keys else {
        return keys.names().map(Cow::from).collect();
    };
    let are_numbers = names.iter().all(|name| whole(name).is_some());
    let respelt = names
        .iter()
        .map(|name| match are_numbers.then(|| whole(name)).flatten() {
            Some(number) if name.contains(['.', '+']) => number.to_string().into(),
            _ => name.into(),
        });
    respelt.collect()
}
