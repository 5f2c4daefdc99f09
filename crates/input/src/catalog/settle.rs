//! Merges and sorts the entries of a catalog into entities, and says what that changed.

use super::Catalog;
use crate::Map;
use crate::names::fold;
use crate::wording::{counted, examples};
use linkfold_study::Entities;
use std::collections::BTreeSet;

impl Catalog {
    pub fn settle(&mut self, notes: &mut Vec<String>) -> Entities {
        let entries = std::mem::take(&mut self.entries);
        let mut order: Vec<usize> = (0..entries.len()).collect();
        order.sort_by_key(|&entry| (&entries[entry].key, entries[entry].spellings.first()));
        let is_indexed = self.is_indexed;
        let is_one = |&a: &usize, &b: &usize| !is_indexed && entries[a].key == entries[b].key;
        let (mut entities, mut names) = (vec![0; entries.len()], Vec::new());
        let (mut merged, mut twins, mut copies) = (Vec::new(), Vec::new(), Map::default());
        for group in order.chunk_by(is_one) {
            let spellings = group.iter().flat_map(|&entry| &entries[entry].spellings);
            let spellings: BTreeSet<&String> = spellings.collect();
            let shown = spellings.iter().map(|name| self.matching.shown(name)).min();
            let mut name = shown.unwrap_or_default().to_owned();
            let copy: &mut usize = copies.entry(&entries[group[0]].key).or_default();
            *copy += 1;
            if *copy > 1 {
                name = self.numbered(&name, copy);
                twins.push(name.clone());
            }
            if spellings.len() > 1 {
                merged.push(name.clone());
            }
            self.by_key
                .insert(self.matching.key(&name), group[0] as u32);
            self.by_spelling.insert(name.clone(), group[0] as u32);
            group
                .iter()
                .for_each(|&entry| entities[entry] = names.len() as u32);
            names.push(name);
        }
        (self.entries, self.entities) = (entries, Some(entities));

        let noun = format!("{} name", self.type_name);
        let mut note = |verb: &str, names: Vec<&str>, why: &str| {
            if !names.is_empty() {
                let count = counted(names.len(), &noun);
                notes.push(format!("{verb} {count} {why}: {}.", examples(names)));
            }
        };
        note(
            "Merged the spellings of",
            texts(&merged),
            "that differ in case, spaces or Unicode form",
        );
        note(
            "Kept apart",
            texts(&twins),
            "that the list repeats, since links give them by index",
        );
        note(
            "Kept apart",
            look_alikes(&names),
            "that differ only in inner spaces or a last stop",
        );
        note("Added", self.unlisted(), "with links, which the list lacks");
        note(
            "Kept",
            placeholders(&names),
            "that may stand for a missing value",
        );
        let type_name = self.type_name.clone();
        Entities { type_name, names }
    }

    /// Outputs tell entities apart by their names, so a further one of a name gets a free number.
    fn numbered(&self, name: &str, copy: &mut usize) -> String {
        loop {
            let numbered = format!("{name} ({copy})");
            if !self.by_key.contains_key(&self.matching.key(&numbered)) {
                return numbered;
            }
            *copy += 1;
        }
    }
}

fn texts(names: &[String]) -> Vec<&str> {
    names.iter().map(String::as_str).collect()
}

fn placeholders(names: &[String]) -> Vec<&str> {
    let mut names = texts(names);
    names.retain(|name| ["NA", "N/A", "n/a", "NaN", "nan", "NULL", "None", "-"].contains(name));
    names
}

/// Names that a reader would take for one, and folding does not.
fn look_alikes(names: &[String]) -> Vec<&str> {
    let loose = |name: &str| {
        let words = name
            .trim_end_matches(['.', ',', ';'])
            .split([' ', '_', '\t', '\n']);
        words
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let folded = names.iter().map(|name| (fold(name), name.as_str()));
    let mut keyed: Vec<_> = folded.map(|(key, name)| (loose(&key), key, name)).collect();
    keyed.sort_unstable();
    let groups = keyed.chunk_by(|a, b| a.0 == b.0);
    let mixed = groups.filter(|group| group[0].1 != group[group.len() - 1].1);
    mixed.flatten().map(|&(.., name)| name).collect()
}
