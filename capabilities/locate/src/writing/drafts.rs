//! Every locator worth trying for an element, most durable first. The page decides which ones hold.

mod marks;
mod neighbours;

use genxevo_page::Tree;
use genxevo_sdk::prelude::*;

use super::{
    Goal, Taboo,
    selector::{Selector, Test, identifier, xpath_string},
    style::Preference,
};

const MAX_VALUE: usize = 80;
const MAX_DRAFTS: usize = 60;

/// What a locator relies on, from the most durable to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Basis {
    TestId,
    Id,
    Name,
    Label,
    Role,
    Class,
    Text,
    Attribute,
    Ancestor,
    Neighbour,
    Tag,
}

pub struct Draft {
    pub locator: Locator,
    pub basis: Basis,
}

pub struct Drafter<'a> {
    tree: &'a Tree<'a>,
    node: usize,
    goal: &'a Goal,
    taboo: &'a Taboo,
    preference: Preference,
    /// Whether the locator serves several items, so that nothing peculiar to one may go into it.
    shared: bool,
    css_only: bool,
    drafts: Vec<Draft>,
}

impl<'a> Drafter<'a> {
    pub fn new(
        tree: &'a Tree<'a>,
        goal: &'a Goal,
        taboo: &'a Taboo,
        preference: Preference,
        shared: bool,
    ) -> Option<Self> {
        let node = *goal.nodes.first()?;
        let css_only = tree.tag(tree.root(node)) == "#shadow-root";
        Some(Self { tree, node, goal, taboo, preference, shared, css_only, drafts: Vec::new() })
    }

    pub fn drafts(mut self) -> Vec<Draft> {
        let own = self.marks(self.node);
        let anchors = self.anchors();
        // The text inside these is their options or their value.
        let holds_data = matches!(self.tree.tag(self.node), "select" | "textarea");
        let text = self.text_of(self.node).filter(|_| !self.taboo.text && !holds_data);
        let by_text = text.map(|text| {
            format!("{}[normalize-space()={}]", self.tag(self.node).xpath(), xpath_string(&text))
        });
        if by_text.is_some()
            && self.tree.tag(self.node) == "a"
            && !self.css_only
            && self.preference == Preference::None
        {
            self.add(Basis::Text, By::LinkText, self.link_text());
        }
        if let Some(step) = &by_text {
            self.add_path(Basis::Text, step);
        }
        let mut steps: Vec<_> = by_text.iter().cloned().collect();
        let mut selectors = Vec::new();
        if !self.taboo.all_but_text || by_text.is_none() {
            own.iter()
                .filter(|(basis, _)| *basis != Basis::Ancestor)
                .for_each(|(basis, selector)| self.add_selector(*basis, selector));
            self.by_label();
            let may_repeat = own.into_iter().filter(|(basis, _)| *basis != Basis::Id);
            selectors = may_repeat.map(|(_, selector)| selector).take(4).collect();
            selectors.push(self.tag(self.node));
            steps.extend(selectors.iter().map(Selector::xpath));
            self.by_neighbour();
        }
        // Where rows repeat the element, only its row's name will still find it after they are reordered.
        self.by_row(&steps);
        for anchor in &anchors {
            selectors.iter().for_each(|selector| self.add_nested(anchor, selector));
            by_text
                .iter()
                .for_each(|step| self.add_path(Basis::Ancestor, &format!("{}//{step}", anchor.xpath())));
        }
        let tag = self.tree.tag(self.node);
        let is_telling = tag.contains('-')
            || matches!(tag, "h1" | "main" | "iframe" | "dialog" | "table" | "form" | "textarea" | "select");
        if !selectors.is_empty() && (is_telling || self.goal.base != 0) {
            self.add_selector(Basis::Tag, &self.tag(self.node));
        }
        self.drafts.sort_by_key(|draft| draft.basis);
        self.drafts.truncate(MAX_DRAFTS);
        self.drafts
    }

    fn tag(&self, node: usize) -> Selector {
        let foreign = self.tree.node(node).namespace.is_some();
        Selector { tag: Some(self.tree.tag(node).into()), foreign, tests: Vec::new() }
    }

    /// What XPath's `normalize-space()` gives, if that is short enough to quote.
    fn text_of(&self, node: usize) -> Option<String> {
        let tree = self.tree;
        let texts = std::iter::once(node).chain(tree.descendants(node).take(200));
        let texts = texts.filter(|&text| tree.tag(text) == "#text" && tree.root(text) == tree.root(node));
        let whole: String = texts.map(|text| tree.node(text).text.as_str()).collect();
        let text = whole
            .split([' ', '\t', '\r', '\n'])
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join(" ");
        Some(text).filter(|text| !text.trim().is_empty() && text.chars().count() <= MAX_VALUE)
    }

    /// Selenium compares link text as it is displayed.
    fn link_text(&self) -> String {
        let text = self.tree.text(self.node, MAX_VALUE);
        match self.tree.node(self.node).text_transform.as_deref() {
            Some("uppercase") => text.to_uppercase(),
            Some("lowercase") => text.to_lowercase(),
            _ => text,
        }
    }

    fn add_selector(&mut self, basis: Basis, selector: &Selector) {
        // Selenium puts these values into CSS without escaping them.
        let is_safe = |value: &str| {
            !value.contains(|character: char| matches!(character, '"' | '\\') || character.is_control())
        };
        if self.preference == Preference::None && !self.css_only {
            match (&selector.tag, selector.tests.as_slice()) {
                (_, [Test::Equals(name, id)]) if name == "id" && is_safe(id) => {
                    self.add(basis, By::Id, id.clone())
                }
                (_, [Test::Equals(name, value)]) if name == "name" && is_safe(value) => {
                    self.add(basis, By::Name, value.clone())
                }
                (None, [Test::Class(class)]) if identifier(class) == *class => {
                    self.add(basis, By::ClassName, class.clone())
                }
                (Some(tag), []) => self.add(basis, By::TagName, tag.clone()),
                _ => {}
            }
        }
        match self.preference {
            Preference::Xpath if !self.css_only => self.add_path(basis, &selector.xpath()),
            _ => self.add(basis, By::Css, selector.css()),
        }
    }

    fn add_nested(&mut self, anchor: &Selector, selector: &Selector) {
        match self.preference {
            Preference::Xpath if !self.css_only => {
                self.add_path(Basis::Ancestor, &format!("{}//{}", anchor.xpath(), selector.xpath()))
            }
            _ => self.add(Basis::Ancestor, By::Css, format!("{} {}", anchor.css(), selector.css())),
        }
    }

    fn add_path(&mut self, basis: Basis, path: &str) {
        let start = if self.tree.is_element(self.goal.base) { ".//" } else { "//" };
        if !self.css_only {
            self.add(basis, By::Xpath, format!("{start}{path}"));
        }
    }

    fn add(&mut self, basis: Basis, by: By, value: String) {
        self.drafts.push(Draft { locator: Locator::new(by, value), basis });
    }
}
