//! One element's line, such as `textbox "Email" #email name=email required [e12]`.

use genxevo_page::Tree;
use genxevo_sdk::{prelude::*, text::clip};

const OPTIONS_SHOWN: usize = 12;

/// `frame` or `shadow`, for an element that a locator must name in `within` to get past.
pub fn boundary(tree: &Tree, node: usize) -> Option<&'static str> {
    match tree.tag(node) {
        "iframe" | "frame" => Some("frame"),
        _ => {
            tree.children(node).first().filter(|&&child| tree.tag(child) == "#shadow-root").map(|_| "shadow")
        }
    }
}

/// Whether an element deserves a line even if it has no text of its own.
pub fn is_notable(tree: &Tree, node: usize) -> bool {
    let has = |name| tree.attribute(node, name).is_some_and(|value| !value.is_empty());
    let has_role = match tree.role(node) {
        None | Some("cell" | "columnheader" | "separator") => false,
        Some("img") => !tree.name(node).is_empty(),
        Some(_) => true,
    };
    has_role
        || ["id", "onclick", "draggable", "tabindex", "aria-label"].into_iter().any(has)
        || tree.test_id(node).is_some()
        || boundary(tree, node).is_some()
        || matches!(tree.tag(node), "canvas" | "video" | "audio")
}

/// The role or, without one, the tag and first class.
pub fn kind(tree: &Tree, node: usize) -> String {
    let tag = tree.tag(node);
    match (tree.role(node), tree.classes(node).next()) {
        (Some("heading"), _) if tag.len() == 2 => tag.to_owned(),
        (Some("textbox"), _) if tree.input_type(node) == "file" => "file".to_owned(),
        (Some(role), _) => word(role),
        (None, Some(class)) if tag != "body" && tree.attribute(node, "id").is_none() => {
            format!("{}.{}", word(tag), word(class))
        }
        (None, _) => word(tag),
    }
}

pub fn of(tree: &Tree, node: usize, name: &str) -> String {
    let facts = tree.node(node);
    let attribute = |name| tree.attribute(node, name).filter(|value| !value.is_empty());
    let pair = |(name, value): (&str, &str)| format!("{name}={}", word(value));
    let mut parts = vec![kind(tree, node)];
    parts.extend((!name.is_empty()).then(|| quoted(name)));
    parts.extend(attribute("id").map(|id| format!("#{}", word(id))));
    parts.extend(attribute("name").map(|value| pair(("name", value))));
    parts.extend(tree.test_id(node).map(pair));
    parts.extend(attribute("href").filter(|href| *href != "#").map(|href| pair(("href", href))));

    let is_field = matches!(
        tree.role(node),
        Some("textbox" | "searchbox" | "spinbutton" | "slider" | "combobox" | "radio")
    );
    if tree.role(node) == Some("textbox") {
        parts.extend(
            attribute("type")
                .filter(|kind| !matches!(*kind, "text" | "file"))
                .map(|kind| pair(("type", kind))),
        );
    }
    if tree.tag(node) == "select" {
        parts.push(options(tree, node));
    } else if let Some(value) = facts.value.as_deref().filter(|value| is_field && !value.is_empty()) {
        parts.push(format!("value={}", quoted(&clip(value, 120))));
    }

    let is_true = |name| attribute(name) == Some("true");
    let is_unread = boundary(tree, node) == Some("frame") && tree.children(node).is_empty();
    let states = [
        ("checked", facts.checked || is_true("aria-checked")),
        ("selected", is_true("aria-selected")),
        ("pressed", is_true("aria-pressed")),
        ("expanded", is_true("aria-expanded")),
        ("collapsed", attribute("aria-expanded") == Some("false")),
        ("disabled", facts.disabled || is_true("aria-disabled")),
        ("readonly", tree.attribute(node, "readonly").is_some()),
        ("required", tree.attribute(node, "required").is_some()),
        ("invalid", is_true("aria-invalid")),
        ("hidden", !facts.visible),
        ("shadow-host", boundary(tree, node) == Some("shadow")),
        ("unreadable", is_unread),
    ];
    parts.extend(states.into_iter().filter(|(_, holds)| *holds).map(|(state, _)| state.to_owned()));
    parts.extend(facts.reference.as_deref().map(|reference| format!("[{}]", word(reference))));
    parts.join(" ")
}

/// The first options and every selected one, which is marked with `*`.
fn options(tree: &Tree, list: usize) -> String {
    let options: Vec<_> = tree.descendants(list).filter(|&node| tree.tag(node) == "option").collect();
    let shown = options
        .iter()
        .enumerate()
        .filter(|(index, option)| *index < OPTIONS_SHOWN || tree.node(**option).checked);
    let option = |(_, &option): (_, &usize)| {
        format!("{}{}", if tree.node(option).checked { "*" } else { "" }, word(&tree.content(option, 40)))
    };
    let shown: Vec<_> = shown.take(2 * OPTIONS_SHOWN).map(option).collect();
    let more = options.len() - shown.len();
    format!(
        "options=({}{})",
        shown.join(", "),
        if more > 0 { format!(", … {more} more") } else { String::new() }
    )
}

pub fn quoted(text: &str) -> String {
    json!(text).to_string()
}

/// Bare if it cannot be mistaken for more than one part of a line.
fn word(text: &str) -> String {
    let text = clip(text, 100);
    let is_bare = !text.is_empty()
        && !text.contains(|character: char| {
            character.is_whitespace() || character.is_control() || "\"[],".contains(character)
        });
    if is_bare { text } else { quoted(&text) }
}
