//! Writing a value in the place and style of an existing string.

use std::fmt::Write;

use genxevo_sdk::text::is_invisible;

use crate::{SourceText, Syntax};

/// The text that replaces the literal `old`, or `None` if the syntax cannot hold the value.
pub fn respell(old: &str, value: &str, syntax: Syntax, file: &SourceText) -> Option<String> {
    let is_plain = |character: char| is_visible(character) && file.can_encode(character);
    let all_plain = value.chars().all(is_plain);
    match syntax {
        Syntax::Python => python(old, value, &is_plain),
        Syntax::Json => Some(double_quoted(value, &is_plain, Syntax::Json)),
        Syntax::Yaml if old.is_empty() => None,
        Syntax::Yaml if old.starts_with('\'') && all_plain => {
            Some(format!("'{}'", value.replace('\'', "''")))
        }
        Syntax::Yaml if !old.starts_with('"') && all_plain && is_bare_word(value) => Some(value.to_owned()),
        Syntax::Yaml => Some(double_quoted(value, &is_plain, Syntax::Yaml)),
        // configparser has no escapes, and reads `%` as the start of a reference.
        Syntax::Ini => (all_plain && !old.is_empty() && value == value.trim() && !value.contains('%'))
            .then(|| value.to_owned()),
    }
}

/// A Python string in the preferred quotes, or in the others if that saves escapes.
pub fn python_string(text: &str, preferred: char) -> String {
    let other = if preferred == '"' { '\'' } else { '"' };
    let quote = if text.contains(preferred) && !text.contains(other) { other } else { preferred };
    python(&quote.to_string(), text, &is_visible).unwrap_or_default()
}

/// Controls and the invisible characters that could make the source read other than it runs are escaped.
fn is_visible(character: char) -> bool {
    character == ' ' || !is_invisible(character)
}

fn python(old: &str, value: &str, is_plain: &dyn Fn(char) -> bool) -> Option<String> {
    let (prefix, rest) = old.split_at(old.find(['"', '\''])?);
    let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote))?;
    let value = match prefix.contains(['f', 'F']) {
        true => value.replace('{', "{{").replace('}', "}}"),
        false => value.to_owned(),
    };
    let suits_raw = value.chars().all(|it| is_plain(it) && !quote.contains(it)) && !value.ends_with('\\');
    if prefix.contains(['r', 'R']) && suits_raw {
        return Some(format!("{prefix}{quote}{value}{quote}"));
    }
    let mut text = prefix.replace(['r', 'R'], "") + quote;
    for character in value.chars() {
        match character {
            _ if character == '\\' || quote.contains(character) => write!(text, "\\{character}"),
            _ if is_plain(character) => write!(text, "{character}"),
            '\n' => write!(text, "\\n"),
            '\0'..='\u{ffff}' => write!(text, "\\u{:04x}", u32::from(character)),
            _ => write!(text, "\\U{:08x}", u32::from(character)),
        }
        .ok()?;
    }
    Some(text + quote)
}

fn double_quoted(value: &str, is_plain: &dyn Fn(char) -> bool, syntax: Syntax) -> String {
    let escape = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        _ if is_plain(character) => character.to_string(),
        '\u{10000}'.. if syntax == Syntax::Yaml => format!("\\U{:08x}", u32::from(character)),
        _ => character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
    };
    format!("\"{}\"", value.chars().map(escape).collect::<String>())
}

/// Whether every YAML reader takes it, without quotes, for this very string.
fn is_bare_word(value: &str) -> bool {
    let is_keyword = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"]
        .contains(&value.to_lowercase().as_str());
    value.starts_with(char::is_alphabetic)
        && !value.ends_with(' ')
        && !is_keyword
        && value.chars().all(|character| character.is_alphanumeric() || "-_. =".contains(character))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_python_string_escapes_what_would_end_it_or_hide_in_it() {
        assert_eq!(python_string("a[b='c']", '\''), "\"a[b='c']\"");
        assert_eq!(python_string("'\"\\\n\u{a0}é\u{e0041}", '"'), r#""'\"\\\n\u00a0é\U000e0041""#);
    }
}
