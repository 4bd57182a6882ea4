//! Strategies that are spelled as words, or implied by a selector string.

use genxevo_sdk::wire::{By, Locator};

use crate::{Form, Style, brittle};

/// How SeleniumBase, Selene or a locator table reads a string that comes without a strategy.
pub fn implied_locator(form: Form, selector: &str) -> Locator {
    let (by, prefix) = implied(form, selector);
    Locator::new(by, &selector[prefix..])
}

/// The strategy, and the length of the prefix that names it.
pub(crate) fn implied(form: Form, selector: &str) -> (By, usize) {
    const SELENIUMBASE_PREFIXES: [(&str, By); 11] = [
        ("link=", By::LinkText),
        ("link_text=", By::LinkText),
        ("text=", By::LinkText),
        ("partial_link=", By::PartialLinkText),
        ("partial_link_text=", By::PartialLinkText),
        ("partial_text=", By::PartialLinkText),
        ("p_link=", By::PartialLinkText),
        ("p_link_text=", By::PartialLinkText),
        ("p_text=", By::PartialLinkText),
        ("name=", By::Name),
        ("&", By::Name),
    ];
    let named = match form {
        Form::SeleniumBase => SELENIUMBASE_PREFIXES
            .iter()
            .find_map(|(prefix, by)| selector.starts_with(prefix).then_some((*by, prefix.len()))),
        Form::Table => prefixed(selector),
        _ => None,
    };
    let is_xpath = ["/", "./", "..", "("].iter().any(|start| selector.starts_with(start));
    named.unwrap_or((if is_xpath { By::Xpath } else { By::Css }, 0))
}

/// Reads `id=user`, `css: #user` and `xpath, //a`.
pub(crate) fn prefixed(text: &str) -> Option<(By, usize)> {
    let (word, rest) = text.split_once(['=', ':', ',', '|'])?;
    let rest =
        rest.strip_prefix('>').filter(|_| text[word.len()..].starts_with('=')).unwrap_or(rest).trim_start();
    let by = strategy_word(word.trim_end())?;
    (!rest.is_empty()).then_some((by, text.len() - rest.len()))
}

/// Selenium's strings, and the words that projects and wrappers use for them.
pub(crate) fn strategy_word(word: &str) -> Option<By> {
    if word.len() > "By.PARTIAL_LINK_TEXT".len() {
        return None;
    }
    let letters = word.to_ascii_lowercase().replace([' ', '_', '-'], "");
    Some(match letters.strip_prefix("by.").unwrap_or(&letters) {
        "id" => By::Id,
        "name" => By::Name,
        "css" | "cssselector" => By::Css,
        "xpath" => By::Xpath,
        "class" | "classname" => By::ClassName,
        "tag" | "tagname" => By::TagName,
        "link" | "linktext" => By::LinkText,
        "partiallink" | "partiallinktext" => By::PartialLinkText,
        _ => return None,
    })
}

/// The style in which [`strategy_word`] found a strategy, and where the replaceable part of the word starts.
pub(crate) fn word_style(word: &str, by: By) -> (Style, usize) {
    match word {
        _ if word.starts_with("By.") => (Style::Constant, "By.".len()),
        _ if word == by.as_str() => (Style::Text, 0),
        "CSS_SELECTOR" => (Style::Constant, 0),
        "css_selector" => (Style::Method, 0),
        _ => (Style::Word { upper: !word.contains(char::is_lowercase) }, 0),
    }
}

/// Whether a word and a value can hardly be anything but a locator. `("name", "Ada")` can.
pub(crate) fn is_unmistakable(word: &str, by: By, value: &str) -> bool {
    match by {
        _ if word.starts_with("By.") => true,
        _ if strategy_word(value).is_some() => false,
        By::Xpath => looks_like_xpath(value),
        By::Css => word.len() > "css".len() || looks_like_css(value),
        _ => false,
    }
}

pub(crate) fn looks_like_xpath(text: &str) -> bool {
    let path = text.trim_start_matches(['(', '.']);
    let first_step = path.trim_start_matches('/').split(['/', '[']).next().unwrap_or_default();
    // `//cdn.example.com/a.js` is a URL, and `// note` a comment.
    let is_step = !first_step.is_empty() && !first_step.contains(['.', ' ']);
    is_step
        && (path.starts_with("//")
            || path.starts_with("/html")
            || (path.contains('/') && path.contains("[@")))
}

pub(crate) fn looks_like_css(text: &str) -> bool {
    let is_colour =
        text.strip_prefix('#').is_some_and(|digits| digits.chars().all(|digit| digit.is_ascii_hexdigit()));
    let is_extension = text.strip_prefix('.').is_some_and(|name| name.len() <= 4);
    let is_marked =
        text.starts_with(['#', '.']) || text.contains(" > ") || (text.contains('[') && text.contains('='));
    is_marked && !is_colour && !is_extension && brittle::syntax_error(&Locator::new(By::Css, text)).is_none()
}

/// Whether a name, a key or a path says that it holds locators.
pub(crate) fn speaks_of_locators(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.replace("allocator", "").contains("locator") || name.contains("selector") || name.ends_with("_loc")
}

/// How sure a key is to hold the strategy of a `{by, value}` record: `Some(true)` when it holds nothing else.
pub(crate) fn strategy_key(key: &str) -> Option<bool> {
    match key.to_ascii_lowercase().replace(['_', '-', ' '], "").as_str() {
        "by" | "using" | "findby" | "locateby" | "locatortype" | "selectortype" | "locatorstrategy"
        | "bytype" => Some(true),
        "strategy" | "type" | "how" | "method" | "kind" => Some(false),
        _ => None,
    }
}

/// How well a key fits the value of a `{by, value}` record; lower is better.
pub(crate) fn value_key_rank(key: &str) -> Option<usize> {
    const KEYS: [&str; 11] = [
        "selectordata",
        "locatorvalue",
        "selectorvalue",
        "selector",
        "locator",
        "value",
        "expression",
        "query",
        "what",
        "path",
        "using",
    ];
    let key = key.to_ascii_lowercase().replace(['_', '-', ' '], "");
    KEYS.iter().position(|known| *known == key)
}

/// Whether a string under this name may be a secret. Once it is part of a value, the host cannot tell any more.
pub(crate) fn may_be_secret(name: &str) -> bool {
    genxevo_sdk::wire::secrets::is_secret_name(name, &[])
}
