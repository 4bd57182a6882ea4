//! Which of a page's nodes get a line, and which dissolve into their parent's.

use std::collections::HashMap;

use genxevo_page::Tree;
use genxevo_sdk::text::clip;

use super::line::{self, quoted};

/// Below this depth only the text is kept, so that no page can exhaust the stack.
const DEPTH_LIMIT: usize = 150;
const SILENT: [&str; 7] = ["head", "script", "style", "noscript", "template", "datalist", "defs"];

pub struct Entry {
    pub line: String,
    /// What repeated entries have in common: a role, or a tag and class.
    pub shape: String,
    pub reference: String,
    pub children: Vec<Entry>,
    /// Set on plain text, which joins its neighbours.
    text: Option<String>,
    /// Whether the entry says no more than its text.
    is_plain: bool,
}

pub struct Builder<'a> {
    pub tree: &'a Tree<'a>,
    pub with_hidden: bool,
    pub text_limit: usize,
}

impl Builder<'_> {
    pub fn root(&self, node: usize) -> Entry {
        self.entry(node, self.contents(node, 0))
    }

    /// The entries for a node's children. Their text is not yet tidied.
    fn contents(&self, node: usize, depth: usize) -> Vec<Entry> {
        let tree = self.tree;
        if depth > DEPTH_LIMIT {
            return vec![Entry::text(tree.text(node, self.text_limit))];
        }
        let mut kinds: HashMap<_, usize> = HashMap::new();
        for child in tree.child_elements(node) {
            *kinds.entry(self.kind(child)).or_default() += 1;
        }
        let owner = if tree.is_element(node) { Some(node) } else { tree.parent_element(node) };
        let shows_text = self.with_hidden || owner.is_some_and(|owner| tree.node(owner).visible);
        let mut entries = Vec::new();
        for &child in tree.children(node) {
            let pieces = match tree.tag(child) {
                "#text" if shows_text => vec![Entry::text(tree.node(child).text.clone())],
                "#document" | "#shadow-root" => self.contents(child, depth + 1),
                "br" => vec![Entry::text(" ".into())],
                tag if tag == "#text" || SILENT.contains(&tag) => continue,
                _ => self.element(
                    child,
                    kinds.get(&self.kind(child)).is_some_and(|count| *count > 2),
                    depth + 1,
                ),
            };
            for piece in pieces {
                match (entries.last_mut(), &piece.text) {
                    (Some(Entry { text: Some(before), .. }), Some(text)) => before.push_str(text),
                    _ => entries.push(piece),
                }
            }
        }
        entries
    }

    fn kind(&self, node: usize) -> (&str, Option<&str>) {
        (self.tree.tag(node), self.tree.classes(node).next())
    }

    fn element(&self, node: usize, is_repeated: bool, depth: usize) -> Vec<Entry> {
        let (tree, facts) = (self.tree, self.tree.node(node));
        let is_leaf = matches!(tree.tag(node), "select" | "textarea");
        let mut contents = if is_leaf { Vec::new() } else { self.contents(node, depth) };
        let parent_is_visible = tree.parent_element(node).is_some_and(|parent| tree.node(parent).visible);
        // Styled checkboxes and upload buttons hide their inputs, on which a test still acts.
        let is_disguised =
            parent_is_visible && matches!(tree.input_type(node).as_str(), "checkbox" | "radio" | "file");
        if !facts.visible && !self.with_hidden && !is_disguised {
            // A wrapper without a size of its own may still hold what is visible.
            return match line::boundary(tree, node) {
                Some("shadow") if has_substance(&contents) => vec![self.entry(node, contents)],
                Some(_) => Vec::new(),
                None => contents,
            };
        }
        if self.names_a_control(node) {
            contents.retain(|entry| entry.text.is_none());
        }
        let is_text = has_substance(&contents) && contents.iter().all(|entry| entry.text.is_some());
        let is_group = is_repeated
            && facts.block
            && tree.classes(node).next().is_some()
            && contents.iter().filter(|entry| entry.has_substance()).count() > 1;
        let stands_alone =
            facts.block || tree.classes(node).next().is_some() || !facts.visible && parent_is_visible;
        if line::is_notable(tree, node) || is_group || is_text && stands_alone {
            return vec![self.entry(node, contents)];
        }
        if facts.block || matches!(tree.tag(node), "td" | "th") {
            contents.insert(0, Entry::text(" ".into()));
        }
        contents
    }

    fn names_a_control(&self, node: usize) -> bool {
        let tree = self.tree;
        if tree.tag(node) != "label" {
            return false;
        }
        let named = tree.attribute(node, "for").and_then(|id| tree.by_id(node, id));
        let mut controls = named.into_iter().chain(tree.descendants(node).take(20));
        controls.any(|control| {
            tree.label_element(control) == Some(node) && tree.name(control) == tree.label(control)
        })
    }

    fn entry(&self, node: usize, contents: Vec<Entry>) -> Entry {
        let tree = self.tree;
        let mut children: Vec<_> = contents.into_iter().filter(Entry::has_substance).collect();
        let mut name = tree.name(node);
        if tree.role(node) == Some("row") && tree.size(node) < 200 {
            let cells: Vec<_> =
                tree.child_elements(node).map(|cell| tree.content(cell, self.text_limit)).collect();
            name = cells.join(" | ");
            children.retain(|child| !child.is_plain);
        } else if let [Entry { text: Some(text), .. }] = children.as_slice() {
            let text = tidy(text);
            // A name that was taken from the text is the start of it.
            if text.starts_with(&name) {
                (name, children) = (text, Vec::new());
            }
        } else if !name.is_empty() && tree.content(node, 120) == name {
            children.retain(|child| !child.is_plain);
        }
        for child in &mut children {
            if let Some(text) = &child.text {
                child.line = quoted(&clip(&tidy(text), self.text_limit));
            }
        }
        Entry {
            line: line::of(tree, node, &clip(&name, self.text_limit)),
            shape: line::kind(tree, node),
            reference: tree.node(node).reference.clone().unwrap_or_default(),
            is_plain: !line::is_notable(tree, node) && children.iter().all(|child| child.is_plain),
            children,
            text: None,
        }
    }
}

impl Entry {
    fn text(text: String) -> Self {
        let (line, reference, children) = Default::default();
        Self { line, shape: "text".into(), reference, children, text: Some(text), is_plain: true }
    }

    fn has_substance(&self) -> bool {
        self.text.as_ref().is_none_or(|text| !text.trim().is_empty())
    }
}

fn has_substance(entries: &[Entry]) -> bool {
    entries.iter().any(Entry::has_substance)
}

fn tidy(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
