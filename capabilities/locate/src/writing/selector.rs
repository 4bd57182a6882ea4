//! Conditions on one element, spelled as CSS or XPath. Page text always stays a quoted string.

use std::fmt::Write;

#[derive(Debug, Clone, PartialEq)]
pub enum Test {
    Equals(String, String),
    /// The attribute contains the text, as `class` holds the lasting part of a hashed class.
    Contains(String, String),
    Class(String),
}

/// A tag, conditions, or both.
#[derive(Debug, Clone, PartialEq)]
pub struct Selector {
    pub tag: Option<String>,
    /// SVG and MathML elements do not answer to a plain name in XPath.
    pub foreign: bool,
    pub tests: Vec<Test>,
}

impl Selector {
    pub fn css(&self) -> String {
        let mut css = self.tag.as_deref().map(identifier).unwrap_or_default();
        for test in &self.tests {
            let _ = match test {
                Test::Equals(name, value) if name == "id" && identifier(value) == *value => {
                    write!(css, "#{value}")
                }
                Test::Equals(name, value) => write!(css, "[{}={}]", identifier(name), css_string(value)),
                Test::Contains(name, value) => write!(css, "[{}*={}]", identifier(name), css_string(value)),
                Test::Class(class) => write!(css, ".{}", identifier(class)),
            };
        }
        css
    }

    /// One step of a path.
    pub fn xpath(&self) -> String {
        let mut step = match &self.tag {
            Some(tag) if self.foreign || identifier(tag) != *tag => {
                format!("*[local-name()={}]", xpath_string(tag))
            }
            Some(tag) => tag.clone(),
            None => "*".into(),
        };
        let attribute = |name: &String| match identifier(name) == *name {
            true => format!("@{name}"),
            false => format!("@*[name()={}]", xpath_string(name)),
        };
        for test in &self.tests {
            let _ = match test {
                Test::Equals(name, value) => write!(step, "[{}={}]", attribute(name), xpath_string(value)),
                Test::Contains(name, value) => {
                    write!(step, "[contains({}, {})]", attribute(name), xpath_string(value))
                }
                Test::Class(class) => {
                    let class = xpath_string(&format!(" {class} "));
                    write!(step, "[contains(concat(' ', normalize-space(@class), ' '), {class})]")
                }
            };
        }
        step
    }
}

/// A name as CSS needs it, with escapes where it is not plain.
pub fn identifier(name: &str) -> String {
    let mut escaped = String::new();
    for (index, character) in name.chars().enumerate() {
        let leads = index == 0 || (index == 1 && name.starts_with('-'));
        let _ = match character {
            '0'..='9' if leads => write!(escaped, "\\{:x} ", u32::from(character)),
            '-' if name == "-" => write!(escaped, "\\-"),
            '-' | '_' => write!(escaped, "{character}"),
            _ if character.is_alphanumeric() => write!(escaped, "{character}"),
            _ if character.is_ascii_punctuation() => write!(escaped, "\\{character}"),
            _ => write!(escaped, "\\{:x} ", u32::from(character)),
        };
    }
    escaped
}

fn css_string(text: &str) -> String {
    let mut string = String::from("'");
    for character in text.chars() {
        let _ = match character {
            '\'' | '\\' => write!(string, "\\{character}"),
            _ if character.is_control() => write!(string, "\\{:x} ", u32::from(character)),
            _ => write!(string, "{character}"),
        };
    }
    string + "'"
}

/// XPath 1.0 has no escapes, so text with both sorts of quote is put together from pieces.
pub fn xpath_string(text: &str) -> String {
    match (text.contains('\''), text.contains('"')) {
        (false, _) => format!("'{text}'"),
        (true, false) => format!("\"{text}\""),
        (true, true) => {
            let pieces: Vec<_> = text.split('\'').map(|piece| format!("'{piece}'")).collect();
            format!("concat({})", pieces.join(", \"'\", "))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_quotes() {
        let tests = vec![Test::Equals("title".into(), "a'] b\"\\\n".into()), Test::Class("1:x".into())];
        let selector = Selector { tag: Some("p".into()), foreign: false, tests };
        assert_eq!(selector.css(), r#"p[title='a\'] b"\\\a '].\31 \:x"#);
        assert!(selector.xpath().starts_with("p[@title=concat('a', \"'\", '] b\"\\\n')]"));
    }
}
