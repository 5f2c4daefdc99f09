//! The study file, checked but with none of its data files read.

mod keys;
mod rule;
mod source;

pub use rule::{Comparison, Rule};
pub use source::{Layout, Pick, Source};

use crate::error::{Result, malformed};
use crate::names::{Matching, fold, trim};
use crate::words::{printable, quoted};
use keys::{Entry, Keys, Lines, object};
use linkfold_study::{ModelSpec, Scheme, suggestion};
use source::{FILE_KEYS, LINK_KEYS, PAIR_KEYS};
use std::path::Path;
use toml::de::DeTable;

const DEFAULT_SEED: u64 = 1;
const DEFAULT_K: u32 = 5;

pub struct Spec {
    pub seed: u64,
    pub matching: Matching,
    /// The entity types: the target's two, then the others in the order of the side relations.
    pub types: Vec<String>,
    pub target: LinksSpec,
    pub side: Vec<LinksSpec>,
    pub entities: Vec<(usize, Source)>,
    pub labels: Vec<(usize, Source)>,
    pub similarities: Vec<SimilaritySpec>,
    pub validation: ValidationSpec,
    pub models: Vec<ModelSpec>,
}

pub struct LinksSpec {
    pub source: Source,
    /// Places in [`Spec::types`].
    pub between: [usize; 2],
    pub derived_from_links: bool,
}

pub struct SimilaritySpec {
    pub source: Source,
    pub is_ontology: bool,
    pub of: usize,
    pub missing_is_zero: bool,
    pub uncovered: Option<Source>,
    pub derived_from_links: bool,
}

pub struct ValidationSpec {
    /// Under `given`, with a `k` that the file has yet to correct.
    pub scheme: Scheme,
    pub file: Option<Source>,
    pub repeats: Option<u32>,
    pub limit: Option<u64>,
    pub leaky_similarities: bool,
}

fn with_document<T>(text: &str, read: impl FnOnce(Keys) -> Result<T>) -> Result<T> {
    let lines = &Lines::of(text);
    let document = DeTable::parse(text).map_err(|error| {
        let line = lines.number(error.span().map_or(0, |span| span.start));
        let found = quoted(text.lines().nth(line - 1).unwrap_or_default());
        let cause = printable(error.message());
        malformed(format!("{found} is not valid TOML: {cause}")).at(line)
    })?;
    let keys = Keys {
        lines,
        table: document.get_ref(),
        name: "the study",
        line: 1,
    };
    read(keys)
}

impl Spec {
    /// Paths are taken as relative to `folder`.
    pub fn parse(text: &str, folder: &Path) -> Result<Self> {
        with_document(text, |keys| Self::from_keys(keys, folder))
    }

    fn from_keys(keys: Keys, folder: &Path) -> Result<Self> {
        let keys = keys.only(&[
            &["seed", "names", "target", "entities", "labels"],
            &["links", "similarity", "validation", "model"],
        ])?;
        let mut types = Vec::new();
        let table = keys.need("target")?.keys()?;
        let target = links(table, &[], &mut types, folder)?;
        if types.len() < 2 {
            let wanted = "two different entity types in the target";
            return Err(table.need("between")?.must_be(wanted));
        }
        let mut side = Vec::new();
        for table in keys.each("links", Ok)? {
            side.push(links(table, &["derived_from_links"], &mut types, folder)?);
        }
        let files_by_type = |key, types: &[String]| -> Result<Vec<(usize, Source)>> {
            let tables = keys.maybe(key, Entry::keys)?;
            (tables.into_iter().flat_map(Keys::entries))
                .map(|entry| {
                    let of = known_type(entry.key, entry.line, types)?;
                    Ok((of, Source::parse_short(entry, folder)?))
                })
                .collect()
        };
        let matchings = [("folded", Matching::Folded), ("exact", Matching::Exact)];
        let matching = keys.maybe("names", |entry| entry.choice(&matchings))?;
        let validation = keys.maybe("validation", |entry| validation(entry.keys()?, folder))?;
        Ok(Self {
            seed: (keys.maybe("seed", |entry| entry.whole(0))?).unwrap_or(DEFAULT_SEED),
            matching: matching.unwrap_or(Matching::Folded),
            target,
            side,
            entities: files_by_type("entities", &types)?,
            labels: files_by_type("labels", &types)?,
            similarities: keys.each("similarity", |keys| similarity(keys, &types, folder))?,
            validation: validation.unwrap_or(ValidationSpec {
                scheme: Scheme::KFold { k: DEFAULT_K },
                file: None,
                repeats: None,
                limit: None,
                leaky_similarities: false,
            }),
            models: keys.each("model", model)?,
            types,
        })
    }

    /// What notes call a side relation. They may not name its file, which can lie anywhere.
    pub fn side_role(&self, nth: usize) -> String {
        let between: Vec<_> = self.side.iter().map(|side| side.between).collect();
        let [rows, columns] = between[nth].map(|of| &self.types[of]);
        format!("the {rows}–{columns} links{}", ordinal(&between, nth))
    }

    pub fn similarity_role(&self, nth: usize) -> String {
        let kinds: Vec<_> = self
            .similarities
            .iter()
            .map(|s| (s.of, s.is_ontology))
            .collect();
        let (of, ordinal) = (&self.types[kinds[nth].0], ordinal(&kinds, nth));
        match kinds[nth].1 {
            true => format!("the {of} ontology{ordinal}"),
            false => format!("the supplied {of} similarity{ordinal}"),
        }
    }
}

/// " no. 2", if the `nth` item is one of several that are alike.
fn ordinal<T: PartialEq>(items: &[T], nth: usize) -> String {
    let alike = |items: &[T], own: &T| items.iter().filter(|item| *item == own).count();
    match alike(items, &items[nth]) {
        1 => String::new(),
        _ => format!(" no. {}", alike(&items[..=nth], &items[nth])),
    }
}

fn place_of(name: &str, types: &[String]) -> Option<usize> {
    let name = fold(name);
    (types.iter()).position(|known| fold(known) == name)
}

fn known_type(name: &str, line: usize, types: &[String]) -> Result<usize> {
    place_of(name, types).ok_or_else(|| {
        let advice = suggestion(name, types.iter().map(String::as_str));
        let name = quoted(name);
        malformed(format!("no `between` has the entity type {name}; {advice}")).at(line)
    })
}

fn links(keys: Keys, more: &[&str], types: &mut Vec<String>, folder: &Path) -> Result<LinksSpec> {
    let keys = keys.only(&[&["between"], more, FILE_KEYS, PAIR_KEYS, LINK_KEYS])?;
    let entry = keys.need("between")?;
    let wrong = || entry.must_be(r#"two entity types, such as ["drug", "target"]"#);
    let ends: [Entry; 2] = entry.items().try_into().map_err(|_| wrong())?;
    let mut between = [0; 2];
    for (place, end) in between.iter_mut().zip(ends) {
        let name = trim(end.text()?);
        if name.is_empty() || name.contains(char::is_control) {
            return Err(wrong());
        }
        *place = place_of(name, types).unwrap_or_else(|| {
            types.push(name.to_owned());
            types.len() - 1
        });
    }
    let mut source = Source::parse(keys, "file", folder)?;
    if let Some(rows) = keys.get("rows") {
        let ends = between.map(|place| types[place].clone());
        source.rows = Some(ends[known_type(rows.text()?, rows.line, &ends)?].clone());
    }
    Ok(LinksSpec {
        source,
        between,
        derived_from_links: keys.is_set("derived_from_links")?,
    })
}

fn similarity(keys: Keys, types: &[String], folder: &Path) -> Result<SimilaritySpec> {
    let own = [
        "of",
        "ontology",
        "missing",
        "uncovered",
        "derived_from_links",
    ];
    let keys = keys.only(&[&own, FILE_KEYS, PAIR_KEYS])?;
    let is_ontology = keys.get("ontology").is_some();
    if is_ontology && keys.get("file").is_some() {
        return Err(malformed("a similarity has `file` or `ontology`, not both").at(keys.line));
    }
    let of = keys.need("of")?;
    let missing = [("skip", false), ("zero", true)];
    Ok(SimilaritySpec {
        source: Source::parse(keys, if is_ontology { "ontology" } else { "file" }, folder)?,
        is_ontology,
        of: known_type(of.text()?, of.line, types)?,
        missing_is_zero: keys.maybe("missing", |entry| entry.choice(&missing))? == Some(true),
        uncovered: keys.maybe("uncovered", |entry| Source::parse_short(entry, folder))?,
        derived_from_links: keys.is_set("derived_from_links")?,
    })
}

fn validation(keys: Keys, folder: &Path) -> Result<ValidationSpec> {
    let own = ["scheme", "k", "repeats", "limit", "leaky_similarities"];
    let keys = keys.only(&[&own, FILE_KEYS, PAIR_KEYS, LINK_KEYS])?;
    let scheme = scheme(keys)?;
    let file = if matches!(scheme, Scheme::Given { .. } | Scheme::Holdout) {
        Some(Source::parse(keys, "file", folder)?)
    } else if let Some(stray) = keys.entries().find(|entry| !own.contains(&entry.key)) {
        return Err(stray.must_be(r#"left out, unless the scheme is "given" or "holdout""#));
    } else {
        None
    };
    Ok(ValidationSpec {
        scheme,
        file,
        repeats: keys.maybe("repeats", |entry| entry.whole(1))?,
        limit: keys.maybe("limit", |entry| entry.whole(1))?,
        leaky_similarities: keys.is_set("leaky_similarities")?,
    })
}

fn scheme(keys: Keys) -> Result<Scheme> {
    let all = keys.get("k").filter(|k| k.value.as_str() == Some("all"));
    let k = match all {
        Some(_) => DEFAULT_K,
        None => (keys.maybe("k", |entry| entry.whole(2))?).unwrap_or(DEFAULT_K),
    };
    let groups = all.is_none().then_some(k);
    let schemes = [
        Scheme::KFold { k },
        Scheme::LeaveOneOut,
        Scheme::Given { k },
        Scheme::Holdout,
        Scheme::NewRows { k: groups },
        Scheme::NewColumns { k: groups },
        Scheme::NewBoth { k },
    ];
    let named = schemes.map(|scheme| (scheme.name(), scheme));
    let scheme = (keys.maybe("scheme", |entry| entry.choice(&named))?).unwrap_or(schemes[0]);
    match (all, scheme) {
        (Some(k), Scheme::KFold { .. } | Scheme::NewBoth { .. }) => {
            Err(k.must_be(r#"a number here; "all" is for "new-rows" and "new-columns""#))
        }
        _ => Ok(scheme),
    }
}

fn model(keys: Keys) -> Result<ModelSpec> {
    let own = ["kind", "name", "tune", "sweep"];
    let grid = |entry: Entry| object(entry.keys()?.entries());
    Ok(ModelSpec {
        kind: keys.need("kind")?.text()?.to_owned(),
        name: keys.maybe("name", Entry::text)?.map(str::to_owned),
        parameters: object(keys.entries().filter(|entry| !own.contains(&entry.key)))?,
        tune: keys.maybe("tune", grid)?,
        sweep: keys.maybe("sweep", grid)?,
        line: keys.line,
    })
}
