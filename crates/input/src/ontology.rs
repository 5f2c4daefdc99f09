//! Semantic similarity (Wang 2007) from an ontology in OBO format.

use crate::Map;
use crate::error::{Result, malformed, mismatch};
use crate::limits::{FILE_BYTES, LINES, LINKS};
use crate::names::fold;
use crate::similarity::{Subjects, Values};
use crate::spec::Source;
use crate::table::{decode, load};
use crate::words::{counted, examples};
use ndarray::Array2;
use std::collections::BTreeMap;

/// The weight of each `is_a` step.
const DECAY: f64 = 0.5;

/// Ids and names are folded.
#[derive(Default)]
struct Term {
    id: String,
    name: Option<String>,
    alternatives: Vec<String>,
    parents: Vec<String>,
    is_obsolete: bool,
    replaced_by: Vec<String>,
}

pub struct Ontology {
    /// Sorted by id, so that no sum depends on the order of the file.
    terms: Vec<Term>,
    /// The live term that each id, alternative id or name stands for.
    places: Map<String, usize>,
}

/// `DOID_4`, as in a term's web address, is `DOID:4`.
fn id_key(id: &str) -> String {
    let id = fold(id);
    let local = id
        .strip_prefix("http://purl.obolibrary.org/obo/")
        .unwrap_or(&id);
    match local.contains(':') {
        true => local.to_owned(),
        false => local.replacen('_', ":", 1),
    }
}

fn parse(text: &str) -> Result<Vec<Term>> {
    let (mut terms, mut in_term) = (Vec::<Term>::new(), false);
    for line in text.split(['\n', '\r']).map(str::trim) {
        if line.starts_with('[') {
            in_term = line == "[Term]";
            LINES.check(terms.len() * 10)?;
            terms.extend(in_term.then(Term::default));
        }
        let (Some(term), Some((tag, value)), true) =
            (terms.last_mut(), line.split_once(':'), in_term)
        else {
            continue;
        };
        // A comment or a modifier may follow an id.
        let id = || id_key(value.split_whitespace().next().unwrap_or_default());
        match tag {
            "id" => term.id = id(),
            "name" => term.name = Some(id_key(value)),
            "alt_id" => term.alternatives.push(id()),
            "is_a" => term.parents.push(id()),
            "replaced_by" => term.replaced_by.push(id()),
            "is_obsolete" => term.is_obsolete = id() == "true",
            _ => {}
        }
    }
    terms.retain(|term| !term.id.is_empty());
    terms.sort_by(|a, b| a.id.cmp(&b.id));
    match terms.is_empty() {
        true => Err(malformed(
            "this is no ontology in OBO format: it has no [Term] with an id",
        )),
        false => Ok(terms),
    }
}

impl Ontology {
    pub fn read(source: &Source) -> Result<Self> {
        let terms = parse(&decode(load(&source.path, &FILE_BYTES)?, source.encoding)?)?;
        let live = || terms.iter().zip(0..).filter(|(term, _)| !term.is_obsolete);
        let mut places = Map::default();
        // Later kinds of key override earlier ones.
        places.extend(live().filter_map(|(term, place)| Some((term.name.clone()?, place))));
        for (term, place) in live() {
            places.extend(term.alternatives.iter().map(|id| (id.clone(), place)));
        }
        places.extend(live().map(|(term, place)| (term.id.clone(), place)));
        // An obsolete term may be replaced by one that is obsolete in its turn.
        let mut replaced: Map<&str, Vec<&Term>> = Map::default();
        for term in terms.iter().filter(|term| term.is_obsolete) {
            if let [successor] = &term.replaced_by[..] {
                replaced.entry(successor).or_default().push(term);
            }
        }
        let mut open: Vec<(&str, usize)> = (replaced.keys())
            .filter_map(|&id| Some((id, *places.get(id)?)))
            .collect();
        open.sort_unstable();
        while let Some((id, place)) = open.pop() {
            for term in replaced.remove(id).unwrap_or_default() {
                for id in term.alternatives.iter().chain([&term.id]) {
                    open.push((id, *places.entry(id.clone()).or_insert(place)));
                }
            }
        }
        Ok(Self { terms, places })
    }

    /// The term and its ancestors, each with w = DECAY^(fewest steps).
    fn weights(&self, term: usize) -> BTreeMap<usize, f64> {
        let (mut weights, mut level, mut weight) = (BTreeMap::from([(term, 1.0)]), vec![term], 1.0);
        while !level.is_empty() {
            weight *= DECAY;
            let parents = level.iter().flat_map(|&term| &self.terms[term].parents);
            level = (parents.filter_map(|id| self.places.get(id).copied()))
                .filter(|&parent| {
                    !weights.contains_key(&parent) && weights.insert(parent, weight).is_none()
                })
                .collect();
        }
        weights
    }

    /// S(a, b) = Σ over shared t of (w_a(t) + w_b(t)) / (Σw_a + Σw_b), and each entity's ancestors.
    pub fn similarity(&self, subjects: Subjects) -> Result<(Values, Vec<Vec<u32>>)> {
        let terms = self.terms_of(subjects)?;
        let mut weights = Vec::new();
        let mut size = 0;
        for term in &terms {
            weights.push(term.map(|term| self.weights(term)).unwrap_or_default());
            size += weights[weights.len() - 1].len();
            LINKS.check(size)?;
        }
        let mut below = vec![Vec::new(); self.terms.len()];
        let mut entities_of = vec![Vec::new(); self.terms.len()];
        for (entity, own) in weights.iter().enumerate() {
            own.iter()
                .for_each(|(&term, &weight)| below[term].push((entity, weight)));
            terms[entity].inspect(|&term| entities_of[term].push(entity as u32));
        }
        let totals: Vec<f64> = weights.iter().map(|own| own.values().sum()).collect();
        let mut values = Array2::zeros((terms.len(), terms.len()));
        for (a, mut row) in values.rows_mut().into_iter().enumerate() {
            for (&term, own) in &weights[a] {
                below[term]
                    .iter()
                    .for_each(|&(b, other)| row[b] += own + other);
            }
            (row.iter_mut().zip(&totals))
                .for_each(|(sum, total)| *sum /= (totals[a] + total).max(1.0));
        }
        let ancestors = weights.iter().zip(&terms).map(|(own, &term)| {
            let above = own.keys().filter(|&&other| Some(other) != term);
            let mut entities: Vec<u32> = above
                .flat_map(|&other| entities_of[other].clone())
                .collect();
            entities.sort_unstable();
            entities
        });
        let values = Values {
            values,
            covered: terms.iter().map(Option::is_some).collect(),
            description: format!("an ontology of {}", counted(self.terms.len(), "term")),
            unmatched: Vec::new(),
            doubled: Vec::new(),
        };
        Ok((values, ancestors.collect()))
    }

    fn terms_of(&self, Subjects { catalog, names }: Subjects) -> Result<Vec<Option<usize>>> {
        let term = |name: &String| self.places.get(&id_key(name)).copied();
        let terms: Vec<Option<usize>> = names.iter().map(term).collect();
        let matched = terms.iter().flatten().count();
        if matched * 10 >= names.len().min(self.terms.len()) {
            return Ok(terms);
        }
        Err(mismatch(format!(
            "only {matched} of the study's {} ({}) match an id or a name in the ontology ({})",
            counted(names.len(), &format!("{} name", catalog.type_name)),
            examples(names.iter().map(String::as_str)),
            examples(self.terms.iter().map(|term| term.id.as_str())),
        )))
    }
}
