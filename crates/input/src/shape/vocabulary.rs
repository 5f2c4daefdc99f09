//! The words that head columns, and how headings differ from names.

use crate::names::{fold, trim};

/// The kinds of entity that the field links.
pub const ENTITY_WORDS: &[&str] = &[
    "lncrna",
    "mirna",
    "microrna",
    "circrna",
    "pirna",
    "snorna",
    "ncrna",
    "mrna",
    "microbe",
    "bacteria",
    "virus",
    "phage",
    "drug",
    "compound",
    "chemical",
    "ligand",
    "herb",
    "metabolite",
    "gene",
    "protein",
    "enzyme",
    "target",
    "pathway",
    "disease",
    "phenotype",
    "symptom",
    "sideeffect",
    "indication",
];
/// What follows a type to say how its entities are written.
const QUALIFIERS: &[&str] = &[
    "id",
    "name",
    "symbol",
    "identifier",
    "index",
    "idx",
    "number",
    "num",
    "no",
    "code",
    "term",
    "accession",
];
const OTHER_WORDS: &[&str] = &[
    "source", "src", "dst", "from", "to", "head", "tail", "row", "column", "col", "node", "entity",
    "item", "user", "subject", "object", "entrez", "uniprot", "drugbank", "kegg", "mesh", "doid",
    "omim", "pubchem", "ensembl", "umls", "meddra", "species", "organism", "taxon", "cancer",
];
/// Headings of a column that says whether, or how strongly, a pair is linked.
const VALUE_WORDS: &[&str] = &[
    "label",
    "link",
    "linked",
    "association",
    "associated",
    "interaction",
    "interacts",
    "edge",
    "known",
    "positive",
    "y",
    "class",
    "value",
    "score",
    "weight",
    "sign",
    "confidence",
    "rating",
    "count",
    "probability",
    "strength",
    "similarity",
    "sim",
    "affinity",
    "active",
    "activity",
];
/// Headings of numbers that say nothing of the link.
const REFERENCE_WORDS: &[&str] = &[
    "id",
    "ids",
    "pmid",
    "pmids",
    "pubmed",
    "doi",
    "year",
    "date",
    "index",
    "idx",
    "no",
    "number",
    "taxid",
    "cid",
    "reference",
    "ref",
    "fold",
    "split",
    "repeat",
    "strain",
    "version",
    "unnamed",
];
const TOTALS: &[&str] = &["total", "totals", "sum", "grandtotal", "合计", "总计"];

/// Folded, and with nothing but its letters and digits.
pub fn squashed(cell: &str) -> String {
    fold(cell).replace(|c: char| !c.is_alphanumeric(), "")
}

fn has_word(heading: &str, words: &[&str]) -> bool {
    (fold(heading).split(|c: char| !c.is_alphanumeric())).any(|word| words.contains(&word))
}

pub fn heads_values(heading: &str) -> bool {
    has_word(heading, VALUE_WORDS) && !has_word(heading, &["id", "ids"])
}

pub fn heads_references(heading: &str) -> bool {
    !heads_values(heading) && (has_word(heading, REFERENCE_WORDS) || heading.ends_with("ID"))
}

pub fn is_total(cell: &str) -> bool {
    TOTALS.contains(&squashed(cell).as_str())
}

/// How well a heading names an entity type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    Not,
    /// `drug_id`, `Drugs`
    Qualified,
    Exactly,
}

pub fn naming(heading: &str, type_name: &str) -> Naming {
    let (heading, own) = (squashed(heading), squashed(type_name));
    let rest = heading.strip_prefix(&own).or(heading.strip_suffix(&own));
    match rest.filter(|_| !own.is_empty()) {
        Some("") => Naming::Exactly,
        Some("s") => Naming::Qualified,
        Some(rest) if is_one_of(rest, QUALIFIERS) => Naming::Qualified,
        _ => Naming::Not,
    }
}

fn is_one_of(word: &str, words: &[&str]) -> bool {
    words.contains(&word)
        || word
            .strip_suffix('s')
            .is_some_and(|one| words.contains(&one))
}

/// Whether the cell is a word for a type or a role, perhaps qualified: `Gene symbol`, `from`.
pub fn is_heading(cell: &str, types: &[&str]) -> bool {
    let long = OTHER_WORDS.iter().filter(|word| word.len() > 2);
    let mut types = types.iter().chain(ENTITY_WORDS).chain(long);
    let word = squashed(cell);
    is_one_of(&word, QUALIFIERS)
        || OTHER_WORDS.contains(&word.as_str())
        || types.any(|type_name| naming(cell, type_name) != Naming::Not)
}

/// A bare word for another type, such as `cancer` or `bacteria`, heads a list or opens it.
pub fn may_be_name(cell: &str, type_name: &str) -> bool {
    let word = squashed(cell);
    let is_bare = ENTITY_WORDS.contains(&word.as_str()) || word == "cancer";
    is_bare && naming(cell, type_name) == Naming::Not
}

/// `node1`, `Drug A`, `V2`: a heading, unless the names below it look the same.
pub fn is_numbered_heading(cell: &str, types: &[&str]) -> bool {
    let word = squashed(cell);
    word.strip_suffix(['1', '2', 'a', 'b'])
        .is_some_and(|stem| is_heading(stem, types) || ["v", "x", "var"].contains(&stem))
}

/// The letters that open a code such as `D00040` or `hsa-mir-21`.
pub fn stem(name: &str) -> Option<&str> {
    let name = trim(name);
    let end = name.find(|c: char| !c.is_alphabetic())?;
    (end > 0).then(|| &name[..end])
}
