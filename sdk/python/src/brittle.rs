//! Why a locator is likely to break, or cannot work at all.

mod css;
mod xpath;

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

pub fn is_positional(locator: &Locator) -> bool {
    Anatomy::of(locator).positional
}

/// Whether the path is spelled out from the document's root, beyond `/html/body` itself.
pub fn is_absolute_xpath(xpath: &str) -> bool {
    let path = xpath.trim_start_matches(['(', ' ']);
    let path = if path.starts_with("//html/") || path.starts_with("//body/") { &path[1..] } else { path };
    let from_root = path.split("//").next().unwrap_or_default();
    (path.starts_with('/') || path.starts_with("html/"))
        && from_root.split('/').any(|step| !["", "html", "body", "head"].contains(&step))
}

fn is_absolute_xpath_locator(locator: &Locator) -> bool {
    locator.by == By::Xpath && is_absolute_xpath(&locator.value)
}

/// Whether a framework's counter or a random source seems to have made the id.
pub fn is_generated_id(id: &str) -> bool {
    const COUNTERS: [&str; 22] = [
        "ember",
        "ext-gen",
        "ext-comp-",
        "ext-element-",
        "gwt-uid-",
        "yui_",
        "yui-gen",
        "mui-",
        "react-select-",
        "ui-id-",
        "j_id",
        "j_idt",
        "rc_select_",
        "rc-tabs-",
        "downshift-",
        "el-id-",
        "pr_id_",
        "pn_id_",
        "__BVID__",
        "input-",
        "uid-",
        "v-",
    ];
    const FAMILIES: [&str; 6] = ["mat-", "cdk-", "headlessui-", "radix-", "react-aria", "ngb-"];
    let starts_with_digit = |text: &str| text.starts_with(|letter: char| letter.is_ascii_digit());
    let is_counted =
        |part: &str| COUNTERS.iter().any(|start| part.strip_prefix(start).is_some_and(starts_with_digit));
    let is_of_family =
        FAMILIES.iter().any(|start| id.starts_with(start)) && id.contains(|c: char| c.is_ascii_digit());
    // React's `useId` gives `:r1:`, `«r1»` or `_r_1_`.
    let is_from_react = (id.contains(":r") || id.contains(":R")) && id.ends_with(':')
        || id.contains("«r")
        || id.starts_with("_r_") && id.ends_with('_');
    let has_long_number = id.split(|letter: char| !letter.is_ascii_digit()).any(|digits| digits.len() >= 5);
    is_of_family
        || is_from_react
        || has_long_number
        || id.split(':').any(is_counted)
        || words(id).any(is_random)
}

/// Whether a CSS-in-JS library or a bundler seems to have made the class.
pub fn is_hashed_class(class: &str) -> bool {
    let has_digit = |text: &str| text.contains(|letter: char| letter.is_ascii_digit());
    let is_number = |text: &str| !text.is_empty() && text.chars().all(|letter| letter.is_ascii_digit());
    let after = |start: &str| class.strip_prefix(start).and_then(|rest| rest.split('-').next());
    let is_hash = |text: &str| text.len() >= 5 && (has_digit(text) || case_changes(text) >= 3);
    let has_no_vowels = |text: &str| text.len() >= 6 && !text.contains(['a', 'e', 'i', 'o', 'u']);
    let is_module_suffix = |suffix: &str| {
        let is_numbered_word = !has_digit(suffix.trim_end_matches(|letter: char| letter.is_ascii_digit()))
            && case_changes(suffix) < 2;
        (5..=8).contains(&suffix.len())
            && !suffix.contains('-')
            && (has_digit(suffix) && !is_numbered_word || case_changes(suffix) >= 3)
    };
    ["css-", "sc-", "jsx-", "svelte-", "astro-"]
        .iter()
        .any(|start| after(start).is_some_and(|rest| is_hash(rest) || has_no_vowels(rest)))
        || after("jss").is_some_and(is_number)
        || class.starts_with("ng-tns-")
        || class.starts_with("makeStyles-")
        || class.rsplit_once("__").is_some_and(|(_, suffix)| is_module_suffix(suffix.trim_start_matches('_')))
        || class.starts_with('_') && words(class).any(|word| has_digit(word) && is_module_suffix(word))
        || words(class).any(is_random)
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|letter: char| !letter.is_ascii_alphanumeric())
}

fn case_changes(word: &str) -> usize {
    let letters: Vec<_> = word.chars().filter(char::is_ascii_alphabetic).collect();
    letters.windows(2).filter(|pair| pair[0].is_uppercase() != pair[1].is_uppercase()).count()
}

/// Letters and digits that alternate as no person's name for a thing does.
fn is_random(word: &str) -> bool {
    let changes = word
        .as_bytes()
        .windows(2)
        .filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit())
        .count();
    let is_hex = word.len() >= 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let has_a_word =
        word.split(|letter: char| !letter.is_ascii_lowercase()).any(|letters| letters.len() >= 4);
    is_hex && changes >= 2 || word.len() >= 6 && changes >= 4 && !has_a_word
}
