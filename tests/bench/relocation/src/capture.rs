//! Rebuilds a page from a flat list of element properties, so that the matcher runs on it unchanged.
//!
//! A candidate's `neighbor_text` is not read: the capture has it more often on the right answers.

use std::collections::HashMap;

use genxevo_page::{Fingerprint, Scope, Tree};
use genxevo_wire::page::{Node, Page};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Element {
    tag: String,
    id: String,
    name: String,
    classes: Vec<String>,
    href: String,
    alt: String,
    xpath: String,
    idxpath: String,
    is_button: bool,
    x: f32,
    y: f32,
    w: f32,
    h: f32,
    text: String,
    neighbor_text: String,
}

impl Element {
    pub fn fingerprint(&self) -> Fingerprint {
        let mut capture = Capture::of([(0, self)]);
        capture.page.truncated = true;
        let node = capture.indexes.keys().next().copied().unwrap_or_default();
        let alone = Fingerprint::of(&Tree::new(&capture.page), node);
        // Whether it was its form's only control cannot be told from one element.
        Fingerprint { near: self.neighbor_text.clone(), sole: false, ..alone }
    }

    /// The id of the nearest ancestor that has one, and how many steps up it is.
    fn anchor(&self) -> Option<(&str, usize)> {
        let (id, rest) = self.idxpath.strip_prefix("//*[@id='")?.split_once("']")?;
        Some((id, rest.matches('/').count()))
    }
}

pub struct Capture {
    pub page: Page,
    /// Excludes the ancestors that are known only from paths.
    pub scope: Scope,
    indexes: HashMap<usize, usize>,
}

/// An element of the tree that the paths describe.
#[derive(Default)]
struct Branch<'a> {
    step: &'a str,
    id: &'a str,
    element: Option<(usize, &'a Element)>,
    children: Vec<usize>,
}

impl Capture {
    pub fn of<'a>(elements: impl IntoIterator<Item = (usize, &'a Element)>) -> Self {
        let mut branches = vec![Branch { step: "#document", ..Branch::default() }];
        let mut known = HashMap::new();
        for (index, element) in elements {
            let mut line = vec![0];
            let mut branch = 0;
            let steps: Vec<_> = element.xpath.split('/').filter(|step| !step.is_empty()).collect();
            for step in steps {
                branch = *known.entry((branch, step)).or_insert_with(|| {
                    let child = branches.len();
                    branches.push(Branch { step, ..Branch::default() });
                    branches[branch].children.push(child);
                    child
                });
                line.push(branch);
            }
            if let Some((id, &anchor)) =
                element.anchor().and_then(|(id, up)| Some((id, line.iter().rev().nth(up)?)))
            {
                branches[anchor].id = id;
            }
            branches[branch].element.get_or_insert((index, element));
        }
        let mut capture = Self { page: Page::default(), scope: Scope::default(), indexes: HashMap::new() };
        capture.add(&branches, 0, None, &mut "");
        capture
    }

    /// The place in the list of the element that became this node.
    pub fn index_of(&self, node: usize) -> Option<usize> {
        self.indexes.get(&node).copied()
    }

    /// `unclaimed` is the text of the nearest listed ancestor that no descendant has accounted for yet.
    fn add<'a>(
        &mut self,
        branches: &[Branch<'a>],
        branch: usize,
        parent: Option<usize>,
        unclaimed: &mut &'a str,
    ) {
        let Branch { step, id, element, children } = &branches[branch];
        let (tag, position) = step.split_once('[').unwrap_or((step, ""));
        let position = position.trim_end_matches(']').parse().unwrap_or(1);
        let mut node =
            Node { parent, tag: tag.into(), position, visible: true, block: true, ..Node::default() };
        let Some((index, element)) = *element else {
            node.attributes.extend((!id.is_empty()).then(|| ("id".to_owned(), (*id).to_owned())));
            let added = self.push(node);
            self.scope.excluded.push(added);
            return children.iter().for_each(|&child| self.add(branches, child, Some(added), unclaimed));
        };
        let is_input = matches!(element.tag.as_str(), "input" | "textarea");
        let mut text = if is_input { "" } else { element.text.as_str() };
        if let Some((before, after)) = unclaimed.split_once(text).filter(|_| !text.is_empty()) {
            self.push_text(before, parent);
            *unclaimed = after;
        }
        let caption = if element.is_button { "value" } else { "placeholder" };
        let attributes = [
            ("id", element.id.as_str()),
            ("name", &element.name),
            ("class", &element.classes.join(" ")),
            ("href", &element.href),
            ("alt", &element.alt),
            ("type", if is_input && element.is_button { "submit" } else { "" }),
            (caption, if is_input { &element.text } else { "" }),
        ];
        let present = attributes.into_iter().filter(|(_, value)| !value.is_empty());
        node.attributes.extend(present.map(|(name, value)| (name.to_owned(), value.to_owned())));
        node.tag.clone_from(&element.tag);
        node.rect = Some([element.x, element.y, element.w, element.h]);
        let added = self.push(node);
        self.indexes.insert(added, index);
        children.iter().for_each(|&child| self.add(branches, child, Some(added), &mut text));
        self.push_text(text, Some(added));
    }

    fn push(&mut self, node: Node) -> usize {
        self.page.nodes.push(node);
        self.page.nodes.len() - 1
    }

    fn push_text(&mut self, text: &str, parent: Option<usize>) {
        if !text.trim().is_empty() {
            self.push(Node { parent, tag: "#text".into(), text: text.into(), ..Node::default() });
        }
    }
}
