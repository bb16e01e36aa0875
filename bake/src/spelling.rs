//! Suggestions for mistyped names.

/// The candidate that `typed` is most likely a slip for.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let nearest =
        candidates.into_iter().min_by_key(|each| strsim::damerau_levenshtein(&typed, each));
    nearest.filter(|_| !typed.is_empty())
}

/// A sentence that suggests the nearest known name.
pub fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(typed, known).map(|known| format!("Did you mean `{known}`?")).unwrap_or_default()
}
