//! Finds which files speak of the same entities, and what to call those.

use super::Entry;
use super::survey::Content;
use super::text::string;
use crate::catalog::Catalog;
use crate::names::{Matching, fold};
use crate::shape::Keys;
use crate::shape::vocabulary::ENTITY_WORDS;
use std::path::Path;

/// What a file is to the study. Numbers are places among the types.
pub enum Role {
    Target([usize; 2]),
    Side([usize; 2]),
    Names(usize),
    Labels(usize),
    Similarity(usize),
    Ontology(usize),
    Folds,
    /// With the reason.
    Unused(String),
}

struct Type {
    catalog: Catalog,
    name: Option<String>,
    size: usize,
    is_linked: bool,
}

#[derive(Default)]
struct Types(Vec<Type>);

/// The types that a file's name mentions, in order.
fn mentioned(path: &Path) -> Vec<&'static str> {
    let short = [
        ("lnc", "lncrna"),
        ("mi", "mirna"),
        ("mic", "microbe"),
        ("di", "disease"),
        ("dis", "disease"),
    ];
    let stem = fold(&path.file_stem().unwrap_or_default().to_string_lossy());
    let mut types = Vec::new();
    for word in stem.split(|c: char| !c.is_alphabetic()) {
        let mut within: Vec<_> = (ENTITY_WORDS.iter())
            .filter_map(|&own| Some((word.find(own)?, own)))
            .collect();
        within.retain(|&(_, own)| own != "ncrna" || !word.contains("lncrna"));
        within.sort_unstable();
        types.extend(within.into_iter().map(|(_, own)| own));
        types.extend(
            short
                .iter()
                .filter(|(own, _)| *own == word)
                .map(|(_, full)| *full),
        );
    }
    types
}

impl Types {
    fn add(&mut self, size: usize) -> usize {
        self.0.push(Type {
            catalog: Catalog::new("entity", Matching::Folded),
            name: None,
            size,
            is_linked: false,
        });
        self.0.len() - 1
    }

    /// Indices fit any list that is long enough, so the file's name and the sizes break ties.
    fn score(&self, of: usize, keys: &Keys, path: &Path) -> f64 {
        let own = &self.0[of];
        let fit = own.catalog.fit(keys);
        let is_mentioned = own
            .name
            .as_ref()
            .is_some_and(|name| mentioned(path).contains(&name.as_str()));
        let nearness = keys.len().min(own.size) as f64 / keys.len().max(own.size) as f64;
        match fit < 0.1 {
            true => 0.0,
            false => fit + 0.1 * nearness + 0.2 * f64::from(u8::from(is_mentioned)),
        }
    }

    fn best(&self, keys: &Keys, path: &Path) -> Option<usize> {
        let scores = (0..self.0.len()).map(|of| (of, self.score(of, keys, path)));
        let fitting = scores.filter(|&(_, score)| score > 0.0);
        fitting.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(of, _)| of)
    }

    /// The two different types that suit the sides best; a side that suits none gets a new one.
    fn of_sides(&mut self, keys: &[Keys; 2], path: &Path) -> [usize; 2] {
        let options = |end: usize| {
            let scored = (0..self.0.len()).map(|of| (Some(of), self.score(of, &keys[end], path)));
            scored
                .filter(|&(_, score)| score > 0.0)
                .chain([(None, 0.0)])
                .collect::<Vec<_>>()
        };
        let (firsts, seconds) = (options(0), options(1));
        let pairs = firsts
            .iter()
            .flat_map(|a| seconds.iter().map(move |b| ([a.0, b.0], a.1 + b.1)));
        let different = pairs.filter(|([a, b], _)| a.is_none() || a != b);
        let best = different
            .min_by(|a, b| b.1.total_cmp(&a.1))
            .map_or([None; 2], |best| best.0);
        [0, 1].map(|end| {
            let of = best[end].unwrap_or_else(|| self.add(keys[end].len()));
            // What cannot be admitted shows again, with its cause, when the draft is read.
            let _ = self.0[of].catalog.admit(&keys[end], None, true);
            self.0[of].is_linked = true;
            of
        })
    }

    fn name(&mut self, of: usize, name: Option<&str>) {
        let is_free = self.0.iter().all(|other| other.name.as_deref() != name);
        if self.0[of].name.is_none() && is_free {
            self.0[of].name = name.map(str::to_owned);
        }
    }

    fn links(
        &mut self,
        entry: &mut Entry,
        keys: &[Keys; 2],
        headed: &[Option<String>; 2],
    ) -> [usize; 2] {
        let known = self.0.len();
        let mut between = self.of_sides(keys, &entry.path);
        let is_type = |name: &&str| !["name", "id", "from", "to"].contains(name);
        for (of, name) in between.into_iter().zip(headed) {
            self.name(of, name.as_deref().filter(is_type));
        }
        for name in mentioned(&entry.path) {
            between.into_iter().for_each(|of| self.name(of, Some(name)));
        }
        for (end, of) in between.into_iter().enumerate() {
            self.name(of, Some(["source", "target"][end]));
            self.name(of, Some(&format!("type{}", of + 1)));
        }
        let picked = entry.keys.iter().position(|(key, ..)| *key == "columns");
        let names = between.map(|of| self.0[of].name.clone());
        // The models treat the columns as the diseases.
        let turn = names[0].as_deref() == Some("disease");
        if turn {
            between.reverse();
        }
        if let Some(picked) = picked {
            if turn {
                entry.keys[picked].1 = super::text::reversed(&entry.keys[picked].1);
            }
        } else if names != *headed {
            let is_guess = between.iter().all(|&of| of >= known);
            let reason = "nothing in the file says which side is of which type";
            let rows = string(names[0].as_deref().unwrap_or_default());
            entry
                .keys
                .push(("rows", rows, is_guess.then(|| reason.to_owned())));
        }
        between
    }
}

/// Gives each entry its role, and returns the types' names; `None` if there is no target.
pub fn assign(entries: &mut [Entry], mut contents: Vec<(usize, Content)>) -> Option<Vec<String>> {
    contents.sort_by_key(|(_, content)| match content {
        Content::Names(roster) => (0, usize::MAX - roster.names.len()),
        Content::Links(..) => (1, 0),
        _ => (2, 0),
    });
    let (mut types, mut target) = (Types::default(), None);
    for (nth, content) in contents {
        let entry = &mut entries[nth];
        let role = match content {
            Content::Names(roster)
                if types
                    .best(&Keys::Spelt(roster.names.clone()), &entry.path)
                    .is_some() =>
            {
                Some(Role::Unused("a longer list has the same names".to_owned()))
            }
            Content::Names(roster) => {
                let of = types.add(roster.names.len());
                types.0[of].catalog.list(roster);
                types.name(of, mentioned(&entry.path).first().copied());
                Some(Role::Names(of))
            }
            Content::Links(keys, headed) => {
                let between = types.links(entry, &keys, &headed);
                let role = if target.is_none() {
                    Role::Target
                } else {
                    Role::Side
                };
                target.get_or_insert(between);
                Some(role(between))
            }
            Content::Labels(keys) => types.best(&keys, &entry.path).map(Role::Labels),
            Content::Similarity(keys) => types.best(&keys, &entry.path).map(Role::Similarity),
            Content::Ontology => target.map(|[_, columns]: [usize; 2]| Role::Ontology(columns)),
            Content::Folds => Some(Role::Folds),
        };
        let is_linked = |role: &Role| match *role {
            Role::Labels(of) | Role::Similarity(of) => types.0[of].is_linked,
            _ => true,
        };
        if let Some(role) = role.filter(is_linked) {
            entry.role = role;
        }
    }
    for entry in entries {
        let Role::Names(of) = entry.role else {
            continue;
        };
        if !types.0[of].is_linked {
            entry.role = Role::Unused("no file links these names".to_owned());
        } else if types.0[of].catalog.unlisted().len() * 2 > types.0[of].size {
            entry.role = Role::Unused(
                "it lists only some of the entities; it may be a similarity's `uncovered`"
                    .to_owned(),
            );
        }
    }
    target.map(|_| {
        types
            .0
            .into_iter()
            .map(|own| own.name.unwrap_or_default())
            .collect()
    })
}
