//! Small helpers for the sentences in a reply.

/// A count with its noun.
///
/// ```
/// assert_eq!(genxevo_sdk::text::count(1, "test"), "1 test");
/// assert_eq!(genxevo_sdk::text::count(2, "match"), "2 matches");
/// ```
pub fn count(number: usize, noun: &str) -> String {
    match number {
        1 => format!("1 {noun}"),
        _ if noun.ends_with("ch") || noun.ends_with('s') => format!("{number} {noun}es"),
        _ => format!("{number} {noun}s"),
    }
}

/// At most `limit` characters, and then an ellipsis if there were more.
///
/// ```
/// assert_eq!(genxevo_sdk::text::clip("Añadir al carrito", 6), "Añadir…");
/// ```
pub fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
