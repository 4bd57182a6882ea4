//! Small helpers for the sentences in a reply.

/// A count with its noun.
///
/// ```
/// assert_eq!(genxevo_wire::text::count(1, "test"), "1 test");
/// assert_eq!(genxevo_wire::text::count(2, "match"), "2 matches");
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
/// assert_eq!(genxevo_wire::text::clip("Añadir al carrito", 6), "Añadir…");
/// ```
pub fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Whether a character shows nothing: white space, controls, and Unicode's default ignorable code points.
pub fn is_invisible(letter: char) -> bool {
    letter.is_whitespace()
        || letter.is_control()
        || matches!(u32::from(letter),
            0xad | 0x34f | 0x61c | 0x115f..=0x1160 | 0x17b4..=0x17b5 | 0x180b..=0x180f | 0x200b..=0x200f
            | 0x202a..=0x202e | 0x2060..=0x206f | 0x3164 | 0xfe00..=0xfe0f | 0xfeff | 0xffa0 | 0xfff0..=0xfff8
            | 0x1bca0..=0x1bca3 | 0x1d173..=0x1d17a | 0xe0000..=0xe0fff)
}

/// The lower-case words of `snake_case`, `kebab-case` or `camelCase`, without digits.
pub fn words(name: &str) -> Vec<String> {
    let (mut words, mut previous) = (Vec::<String>::new(), ' ');
    for letter in name.chars() {
        if letter.is_alphabetic() {
            match words.last_mut() {
                Some(word)
                    if previous.is_alphabetic() && !(previous.is_lowercase() && letter.is_uppercase()) =>
                {
                    word.extend(letter.to_lowercase());
                }
                _ => words.push(letter.to_lowercase().collect()),
            }
        }
        previous = letter;
    }
    words
}
