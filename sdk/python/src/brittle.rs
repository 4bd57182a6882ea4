//! Why a locator is likely to break, or cannot work at all.

mod css;
mod xpath;

use genxevo_page::stability::{is_generated_id, is_hashed_class};
use genxevo_sdk::wire::{By, Locator};
use serde::Serialize;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Flaw {
    pub kind: FlawKind,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum FlawKind {
    AbsoluteXpath,
    Position,
    GeneratedId,
    HashedClass,
    CompoundClass,
    Syntax,
}

impl Flaw {
    /// Whether the locator cannot work, as opposed to being brittle.
    pub fn is_invalid(&self) -> bool {
        matches!(self.kind, FlawKind::CompoundClass | FlawKind::Syntax)
    }
}

/// What a selector relies on.
#[derive(Default)]
struct Anatomy {
    ids: Vec<String>,
    classes: Vec<String>,
    positional: bool,
    error: Option<String>,
}

impl Anatomy {
    fn of(Locator { by, value, .. }: &Locator) -> Self {
        let mut anatomy = Self::default();
        let is_tag_letter = |letter: char| letter.is_alphanumeric() || "-_:*".contains(letter);
        match by {
            _ if value.trim().is_empty() => anatomy.error = Some("the value is empty".into()),
            By::Css => return css::read(value),
            By::Xpath => return xpath::read(value),
            By::Id | By::Name | By::ClassName | By::TagName if value.starts_with("//") => {
                anatomy.error = Some(format!("an XPath is given as {}", by.as_str()));
            }
            By::ClassName if value.starts_with(['.', '#']) => {
                anatomy.error = Some("a CSS selector is given as a class name".into());
            }
            // Selenium passes a tag name on as CSS, so `ul li` works.
            By::TagName if !value.chars().all(is_tag_letter) => anatomy.error = css::read(value).error,
            By::Id => anatomy.ids.push(value.clone()),
            By::ClassName => anatomy.classes.extend(value.split([' ', '.']).map(str::to_owned)),
            _ => {}
        }
        anatomy
    }

    fn note_attribute(&mut self, name: &str, value: &str) {
        match name {
            "id" => self.ids.push(value.to_owned()),
            "class" => self.classes.extend(value.split_whitespace().map(str::to_owned)),
            _ => {}
        }
    }
}

pub fn check(locator: &Locator) -> Vec<Flaw> {
    let anatomy = Anatomy::of(locator);
    let mut flaws = Vec::new();
    let mut add = |kind, reason: String| flaws.push(Flaw { kind, reason });
    if let Some(error) = anatomy.error {
        add(FlawKind::Syntax, error);
    } else if locator.by == By::ClassName && locator.value.trim().contains(char::is_whitespace) {
        let css: String = locator.value.split_whitespace().flat_map(|class| [".", class]).collect();
        add(FlawKind::CompoundClass, format!("a class name cannot hold spaces; use the CSS selector {css}"));
    }
    if is_absolute_xpath_locator(locator) {
        add(FlawKind::AbsoluteXpath, "an absolute XPath breaks when any ancestor changes".into());
    } else if anatomy.positional {
        add(FlawKind::Position, "it depends on the element's position".into());
    }
    if let Some(id) = anatomy.ids.iter().find(|id| is_generated_id(id)) {
        add(FlawKind::GeneratedId, format!("the id {id} looks generated"));
    }
    if let Some(class) = anatomy.classes.iter().find(|class| is_hashed_class(class)) {
        add(FlawKind::HashedClass, format!("the class {class} looks like a build's hash"));
    }
    flaws
}

/// Why a browser would refuse the locator.
pub fn syntax_error(locator: &Locator) -> Option<String> {
    Anatomy::of(locator).error
}

/// Whether the path is spelled out from the document's root, beyond `/html/body` itself.
fn is_absolute_xpath(xpath: &str) -> bool {
    let path = xpath.trim_start_matches(['(', ' ']);
    let path = if path.starts_with("//html/") || path.starts_with("//body/") { &path[1..] } else { path };
    let from_root = path.split("//").next().unwrap_or_default();
    (path.starts_with('/') || path.starts_with("html/"))
        && from_root.split('/').any(|step| !["", "html", "body", "head"].contains(&step))
}

fn is_absolute_xpath_locator(locator: &Locator) -> bool {
    locator.by == By::Xpath && is_absolute_xpath(&locator.value)
}
