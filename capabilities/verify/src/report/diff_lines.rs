//! A unified diff as the HTML report shows it: numbered, and with the changed words marked.

pub struct DiffLine<'a> {
    /// The CSS class: `file`, `gap`, `add`, `del` or `same`.
    pub class: &'static str,
    pub number: Option<u32>,
    /// The text before, inside and after the part that differs from the line's counterpart.
    pub pieces: [&'a str; 3],
}

pub fn of(diff: &str) -> Vec<DiffLine<'_>> {
    let (mut lines, mut numbers) = (Vec::<DiffLine>::new(), (0u32, 0u32));
    let mut source = diff.lines().peekable();
    while let Some(line) = source.next() {
        let mut push = |class, number, text| lines.push(DiffLine { class, number, pieces: [text, "", ""] });
        let next = |number: &mut u32| Some(std::mem::replace(number, number.saturating_add(1)));
        let text = line.get(1..).unwrap_or(line);
        if line.starts_with("--- a/") && source.next_if(|next| next.starts_with("+++ b/")).is_some() {
            push("file", None, line.trim_start_matches("--- a/"));
            numbers = (0, 0);
        } else if let Some(ranges) = line.strip_prefix("@@ -") {
            if numbers != (0, 0) {
                push("gap", None, "⋯");
            }
            let start = |range: Option<&str>| range?.split([',', ' ']).next()?.parse().ok();
            numbers = (start(Some(ranges)).unwrap_or(1), start(ranges.split('+').nth(1)).unwrap_or(1));
        } else if line.starts_with('+') {
            push("add", next(&mut numbers.1), text);
        } else if line.starts_with('-') {
            push("del", next(&mut numbers.0), text);
        } else if line.starts_with('\\') {
            push("gap", None, text);
        } else {
            next(&mut numbers.0);
            push("same", next(&mut numbers.1), text);
        }
    }
    let mut blocks = lines.chunk_by_mut(|one, other| one.class == other.class).peekable();
    while let Some(removed) = blocks.next() {
        let is_replacement = |added: &&mut [DiffLine]| {
            added.len() == removed.len() && (removed[0].class, added[0].class) == ("del", "add")
        };
        for (old, new) in blocks.next_if(is_replacement).into_iter().flatten().zip(removed) {
            (old.pieces, new.pieces) =
                (differing(old.pieces[0], new.pieces[0]), differing(new.pieces[0], old.pieces[0]));
        }
    }
    lines
}

/// Splits a line around the whole words in which it differs from another.
fn differing<'a>(line: &'a str, other: &str) -> [&'a str; 3] {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs.take_while(|(one, other)| one == other).map(|(one, _)| one.len_utf8()).sum()
    };
    let head = line[..shared(&mut line.chars().zip(other.chars()))].trim_end_matches(is_word);
    let (rest, other) = (&line[head.len()..], &other[head.len()..]);
    let tail = rest[rest.len() - shared(&mut rest.chars().rev().zip(other.chars().rev()))..]
        .trim_start_matches(is_word);
    [head, &rest[..rest.len() - tail.len()], tail]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_that_differ_are_marked() {
        let pieces =
            differing(r#"ZIP = (By.NAME, "zip_é")  # postal"#, r#"ZIP = (By.NAME, "zone_é")  # postal"#);
        assert_eq!(pieces, [r#"ZIP = (By.NAME, ""#, "zip_é", r#"")  # postal"#]);
        assert_eq!(differing("ab", "ab ab").concat(), "ab");
    }
}
