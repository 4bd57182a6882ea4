//! What the text of a locator says about the element that it was written for.

use genxevo_wire::{By, Locator};

use crate::stability::{is_generated, is_meaningful_class, lasting_part};

/// The names and texts in a locator.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Reading {
    pub tag: Option<String>,
    pub input_type: Option<String>,
    /// Of the element itself.
    pub own: Vec<String>,
    /// Of the ancestors and neighbours through which the locator reaches it.
    pub context: Vec<String>,
    /// Texts that those must show, such as the name of a row.
    pub anchors: Vec<String>,
    /// Whether a part of such a text will do, as with `contains`.
    pub partial: bool,
    /// Those of `own` that are the element's text.
    pub texts: Vec<String>,
}

/// The texts that a page must show for the locator to match.
pub fn demanded_texts(locator: &Locator) -> Vec<String> {
    let Reading { anchors, texts, .. } = Reading::of(locator);
    [anchors, texts].concat()
}

impl Reading {
    pub fn of(locator: &Locator) -> Self {
        let mut reading = Self::default();
        let value = crate::aria::prefix(locator.value.trim(), 1000);
        match locator.by {
            By::Id | By::Name => reading.attribute("id", value),
            By::ClassName => reading.attribute("class", &value.replace('.', " ")),
            By::TagName => reading.tag = Some(value.to_lowercase()),
            By::LinkText | By::PartialLinkText => {
                reading.tag = Some("a".into());
                reading.own.push(value.into());
                reading.texts.push(value.into());
            }
            By::Css => reading.steps(&split(split(value, &[','])[0], &[' ', '>', '+', '~']), Self::css_step),
            By::Xpath => {
                let path = value
                    .strip_prefix('(')
                    .and_then(|rest| rest.rsplit_once(')'))
                    .map_or(value, |(path, _)| path);
                reading.steps(&split(split(path, &['|'])[0], &['/']), Self::xpath_step);
            }
        }
        reading
    }

    fn steps(&mut self, steps: &[&str], read: fn(&mut Self, &str) -> Vec<String>) {
        let mut texts = Vec::new();
        for step in steps.iter().map(|step| step.trim()).filter(|step| !step.is_empty()) {
            self.context.append(&mut self.own);
            self.anchors.append(&mut texts);
            (self.tag, self.input_type) = (None, None);
            texts = read(self, step);
        }
        self.texts.clone_from(&texts);
        self.own.append(&mut texts);
    }

    fn attribute(&mut self, name: &str, value: &str) {
        match name {
            "type" => self.input_type = Some(value.to_lowercase()),
            "class" => {
                let telling =
                    |class| lasting_part(class).or(Some(class).filter(|class| is_meaningful_class(class)));
                self.own.extend(value.split_whitespace().filter_map(telling).map(Into::into));
            }
            "href" | "src" | "action" => self.own.extend(last_segment(value).map(Into::into)),
            "style" | "role" | "tabindex" | "target" => {}
            _ if is_generated(value) => {
                // The readable part of `login-8f3a2c` is still a clue.
                let pieces =
                    value.split(['-', '_', ':']).filter(|piece| piece.len() > 3 && !is_generated(piece));
                self.own.extend(pieces.map(Into::into));
            }
            _ => self.own.push(value.into()),
        }
    }

    fn css_step(&mut self, step: &str) -> Vec<String> {
        let name_end = |text: &str| text.find(['#', '.', '[', ':']).unwrap_or(text.len());
        let (tag, mut rest) = step.split_at(name_end(step));
        self.tag = Some(tag.to_lowercase()).filter(|tag| !tag.is_empty() && tag != "*");
        while let Some(mark) = rest.chars().next() {
            let body = &rest[mark.len_utf8()..];
            let end = match mark {
                '[' => closing(body, ']'),
                ':' if body[..name_end(body)].contains('(') => closing(body, ')'),
                _ => name_end(body),
            };
            match (mark, body[..end].trim_end_matches(']').split_once('=')) {
                ('#', _) => self.attribute("id", &body[..end]),
                ('.', _) => self.attribute("class", &body[..end]),
                ('[', Some((name, value))) => {
                    let value = literals(value).first().map_or(value, |(_, literal)| literal);
                    self.attribute(name.trim_end_matches(['*', '^', '$', '~', '|']).trim(), value.trim());
                }
                _ => {}
            }
            rest = &body[end..];
        }
        Vec::new()
    }

    fn xpath_step(&mut self, step: &str) -> Vec<String> {
        let test = step.split('[').next().unwrap_or(step);
        let tag = test.rsplit("::").next().unwrap_or(test);
        self.tag =
            Some(tag.to_lowercase()).filter(|tag| tag.starts_with(char::is_alphabetic) && !tag.contains('('));
        let mut texts = Vec::new();
        let mut attribute = None;
        for (before, literal) in literals(step) {
            if let Some((_, name)) = before.rsplit_once('@') {
                attribute =
                    name.split(|character: char| !character.is_alphanumeric() && character != '-').next();
            } else if before.contains(['.', '['])
                || before.contains("text()")
                || before.contains("normalize-space()")
            {
                attribute = None;
            }
            match attribute {
                _ if literal.trim().is_empty() || literal.to_lowercase().starts_with("abcdefg") => {}
                _ if before.trim_end_matches([' ', '=']).ends_with("name()") => {}
                Some(name) => self.attribute(name, literal),
                None => {
                    self.partial |= !before.trim_end().ends_with('=');
                    texts.push(literal.to_owned());
                }
            }
        }
        texts
    }
}

/// The part of a URL that names its page.
pub(super) fn last_segment(url: &str) -> Option<&str> {
    let path = url.split('?').next().unwrap_or(url);
    path.rsplit(['/', '#']).find(|segment| !segment.is_empty()).and_then(|segment| segment.split('.').next())
}

/// Splits at separators that are outside quotes and brackets. There is always a first part.
fn split<'a>(text: &'a str, separators: &[char]) -> Vec<&'a str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0_u32);
    for (index, character) in unquoted(text) {
        match character {
            '[' | '(' => depth += 1,
            ']' | ')' => depth = depth.saturating_sub(1),
            _ if depth == 0 && separators.contains(&character) => {
                parts.push(&text[start..index]);
                start = index + 1;
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
}

/// The index just past the first `bracket` outside quotes, or the end.
fn closing(text: &str, bracket: char) -> usize {
    unquoted(text).find(|&(_, character)| character == bracket).map_or(text.len(), |(index, _)| index + 1)
}

fn unquoted(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut quote = None;
    text.char_indices().filter(move |&(_, character)| {
        let outside = quote.is_none();
        match quote {
            None if matches!(character, '\'' | '"') => quote = Some(character),
            Some(open) if open == character => quote = None,
            _ => {}
        }
        outside && quote.is_none()
    })
}

/// Each quoted string, with the text between it and the one before.
fn literals(mut text: &str) -> Vec<(&str, &str)> {
    let mut literals = Vec::new();
    while let Some(open) = text.find(['\'', '"']) {
        let Some((literal, rest)) = text[open + 1..].split_once(&text[open..=open]) else { break };
        literals.push((&text[..open], literal));
        text = rest;
    }
    literals
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_css_selector_gives_the_element_and_its_context() {
        let reading = Reading::of(&Locator::new(
            By::Css,
            "form#login > button.btn-primary.go[type=submit][title='a > b']",
        ));
        assert_eq!((reading.tag.as_deref(), reading.input_type.as_deref()), (Some("button"), Some("submit")));
        assert_eq!((reading.own, reading.context), (vec!["a > b".to_owned()], vec!["login".to_owned()]));
    }

    #[test]
    fn an_xpath_gives_the_text_that_names_its_row() {
        let reading =
            Reading::of(&Locator::new(By::Xpath, "(//tr[td[.='Blue/mug']]//a[contains(@class,'edit')])[1]"));
        assert_eq!((reading.own, reading.anchors), (vec!["edit".to_owned()], vec!["Blue/mug".to_owned()]));
    }

    #[test]
    fn broken_syntax_is_read_as_far_as_it_goes() {
        for value in ["", "[", "a[b='", "((", "é:not(é", "//*[@", "#", ":é(", "[a=]é"] {
            for by in By::ALL {
                assert!(Reading::of(&Locator::new(by, value)).anchors.is_empty(), "{value}");
            }
        }
    }
}
