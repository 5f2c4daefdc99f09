//! What to say about a word that is not among the known ones.

/// "did you mean `x`?" if a known word is near, and otherwise the list of known words.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let word = word.to_lowercase();
    let nearest = known
        .iter()
        .map(|other| (strsim::jaro_winkler(&word, &other.to_lowercase()), other))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest {
        None => "there are none to choose from".to_owned(),
        Some((nearness, other)) if nearness > 0.75 || known.len() > 30 => {
            format!("did you mean `{other}`?")
        }
        Some(_) => format!("expected one of `{}`", known.join("`, `")),
    }
}
