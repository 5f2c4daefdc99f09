//! Merges and sorts the entries of a catalog into entities, and says what that changed.

use super::Catalog;

use crate::words::{counted, examples};
use linkfold_study::Entities;
use std::collections::BTreeSet;

impl Catalog {
    pub fn settle(&mut self, notes: &mut Vec<String>) -> Entities {
        let entries = std::mem::take(&mut self.entries);
        let mut order: Vec<usize> = (0..entries.len()).collect();
        order.sort_unstable_by_key(|&entry| {
            (&entries[entry].key, &entries[entry].spellings[0], entry)
        });
        let is_indexed = self.is_indexed;
        let is_one = |&a: &usize, &b: &usize| !is_indexed && entries[a].key == entries[b].key;
        let (mut entities, mut names) = (vec![0; entries.len()], Vec::new());
        let (mut merged, mut twins, mut last_key, mut copy) = (Vec::new(), Vec::new(), None, 1);
        let mut first_shown = String::new();
        for group in order.chunk_by(is_one) {
            let first = &entries[group[0]];
            let spellings = || group.iter().flat_map(|&entry| &entries[entry].spellings);
            let shown = spellings().map(|name| self.matching.shown(name)).min();
            let mut name = shown.unwrap_or_default().to_owned();
            if last_key.replace(&first.key) == Some(&first.key) {
                name = self.numbered(&name, &mut copy);
                self.by_key
                    .insert(self.matching.key(&name), group[0] as u32);
                // Its own spelling finds it too, unless that is how the first of the name is shown.
                for spelling in first.spellings.iter().filter(|&own| *own != first_shown) {
                    self.by_spelling.insert(spelling.clone(), group[0] as u32);
                }
                twins.push(name.clone());
            } else {
                copy = 1;
                if is_indexed {
                    first_shown.clone_from(&name);
                    self.by_key.insert(first.key.clone(), group[0] as u32);
                    self.by_spelling.remove(&name);
                }
            }
            if spellings().any(|other| *other != first.spellings[0]) {
                merged.push(name.clone());
            }
            group
                .iter()
                .for_each(|&entry| entities[entry] = names.len() as u32);
            names.push(name);
        }
        (self.entries, self.entities) = (entries, Some(entities));

        notes.extend(self.notes(&names, &merged, &twins));
        let type_name = self.type_name.clone();
        Entities { type_name, names }
    }

    /// `twins` are the repeated names that got a number.
    fn notes(&self, names: &[String], merged: &[String], twins: &[String]) -> Vec<String> {
        let mut notes = Vec::new();
        let noun = format!("{} name", self.type_name);
        let mut note = |verb: &str, names: Vec<&str>, why: &str| {
            if !names.is_empty() {
                let count = counted(names.len(), &noun);
                notes.push(format!("{verb} {count} {why}: {}.", examples(names)));
            }
        };
        note(
            "Merged the spellings of",
            texts(merged),
            "that differ in case, spaces or Unicode form",
        );
        note(
            "Kept apart",
            texts(twins),
            "that the list repeats, since links give them by index",
        );
        note(
            "Kept apart",
            self.look_alikes(names),
            "that differ only in inner spaces or a last stop",
        );
        note("Added", self.unlisted(), "with links, which the list lacks");
        note(
            "Kept",
            placeholders(names),
            "that may stand for a missing value",
        );
        notes
    }

    /// Names that a reader would take for one, and folding does not.
    fn look_alikes<'a>(&self, names: &'a [String]) -> Vec<&'a str> {
        const STOPS: [char; 3] = ['.', ',', ';'];
        let is_odd = |key: &str| {
            key.ends_with(STOPS)
                || key.contains("  ")
                || key.bytes().any(|byte| b"_\t\n".contains(&byte))
        };
        let mut alike = BTreeSet::new();
        for (entry, own) in (0..).zip(&self.entries).filter(|(_, own)| is_odd(&own.key)) {
            let words = own
                .key
                .trim_end_matches(STOPS)
                .split([' ', '_', '\t', '\n']);
            let plain = words
                .filter(|word| !word.is_empty())
                .collect::<Vec<_>>()
                .join(" ");
            if let Some(&other) = self.by_key.get(&plain) {
                alike.extend(
                    [entry, other].map(|entry| names[self.entity(entry) as usize].as_str()),
                );
            }
        }
        alike.into_iter().collect()
    }

    /// Outputs tell entities apart by their names, so a further one of a name gets a free number.
    fn numbered(&self, name: &str, copy: &mut usize) -> String {
        loop {
            *copy += 1;
            let numbered = format!("{name} ({copy})");
            if !self.by_key.contains_key(&self.matching.key(&numbered)) {
                return numbered;
            }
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
