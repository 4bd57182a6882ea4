//! Every locator worth trying for an element, most durable first. The page decides which ones hold.

use genxevo_page::{
    TEST_ID_ATTRIBUTES, Tree,
    stability::{is_generated, is_meaningful_class, is_numbered, lasting_part},
};
use genxevo_sdk::prelude::*;

use super::{
    Goal, Taboo,
    selector::{Selector, Test, identifier, xpath_string},
    style::Preference,
};

const MAX_VALUE: usize = 80;
const MAX_DRAFTS: usize = 60;

/// Classes that say only what sort of widget an element is.
const GENERIC_CLASSES: &[&str] = &[
    "btn",
    "button",
    "link",
    "input",
    "field",
    "form-control",
    "form-select",
    "form-group",
    "nav-link",
    "nav-item",
    "item",
    "icon",
    "label",
    "value",
    "content",
    "inner",
    "outer",
    "wrap",
    "box",
    "card",
    "cell",
    "list",
];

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
        let text = self.text_of(self.node).filter(|_| !self.taboo.text);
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
            selectors = own.into_iter().map(|(_, selector)| selector).take(4).collect();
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

    /// What sets an element apart by itself. [`Basis::Ancestor`] marks what serves only below an anchor.
    fn marks(&self, node: usize) -> Vec<(Basis, Selector)> {
        let tree = self.tree;
        let is_item = tree.row(node).is_some() || tree.is_repeated(node);
        let value = |name: &str| {
            let is_read = node == self.node && self.taboo.attributes.contains(name);
            tree.attribute(node, name)
                .filter(|value| !is_read && !value.trim().is_empty() && value.len() <= MAX_VALUE)
        };
        let lasting =
            |name: &str| value(name).filter(|value| !is_generated(value) && !(is_item && is_numbered(value)));
        let unread = |name: &str| value(name).filter(|value| !self.repeats_text(value));
        let equals = |name: &str, value: &str| Test::Equals(name.into(), value.into());
        let bare = |test| Selector { tag: None, foreign: false, tests: vec![test] };
        let tagged = |tests| Selector { tests, ..self.tag(node) };

        let mut marks = Vec::new();
        let test_ids = TEST_ID_ATTRIBUTES.iter().filter_map(|name| Some(equals(name, lasting(name)?)));
        marks.extend(test_ids.map(|test| (Basis::TestId, bare(test))));
        let is_listed = self.shared && node == self.node && is_item;
        marks.extend(lasting("id").filter(|_| !is_listed).map(|id| (Basis::Id, bare(equals("id", id)))));
        if let Some(name) = lasting("name") {
            marks.push((Basis::Name, tagged(vec![equals("name", name)])));
            let option = value("value")
                .filter(|_| matches!(tree.input_type(node).as_str(), "radio" | "checkbox" | "submit"));
            marks
                .extend(option.map(|option| {
                    (Basis::Name, tagged(vec![equals("name", name), equals("value", option)]))
                }));
        }
        for name in ["aria-label", "placeholder", "alt", "title"] {
            marks.extend(unread(name).map(|label| (Basis::Label, tagged(vec![equals(name, label)]))));
        }
        let role = value("role").filter(|role| !matches!(*role, "none" | "presentation" | "button" | "link"));
        marks.extend(role.map(|role| (Basis::Role, bare(equals("role", role)))));
        let classes =
            tree.classes(node).filter(|_| node != self.node || !self.taboo.attributes.contains("class"));
        for class in classes.take(12).filter(|class| !self.repeats_text(class)) {
            if let Some(part) = lasting_part(class) {
                marks.push((Basis::Class, bare(Test::Contains("class".into(), part.into()))));
            } else if is_meaningful_class(class) {
                let basis = if GENERIC_CLASSES.contains(&class) { Basis::Ancestor } else { Basis::Class };
                marks.push((basis, bare(Test::Class(class.into()))));
                marks.extend((node == self.node).then(|| (basis, tagged(vec![Test::Class(class.into())]))));
            }
        }
        let data = tree
            .node(node)
            .attributes
            .keys()
            .filter(|name| name.starts_with("data-") && !TEST_ID_ATTRIBUTES.contains(&name.as_str()));
        let data = data.filter(|name| !is_generated(name) && !is_changing(name)).take(3).map(String::as_str);
        for name in ["href", "for", "action", "autocomplete", "src"].into_iter().chain(data) {
            let is_plain = |value: &&str| {
                !matches!(*value, "#" | "true" | "false" | "on" | "off") && !value.contains(['?', ';', '('])
            };
            let plain = lasting(name).filter(is_plain).filter(|value| !self.repeats_text(value));
            marks.extend(plain.map(|value| (Basis::Attribute, tagged(vec![equals(name, value)]))));
        }
        if let Some(kind) = value("type") {
            let basis = if matches!(kind, "password" | "email" | "search" | "file") {
                Basis::Attribute
            } else {
                Basis::Ancestor
            };
            marks.push((basis, tagged(vec![equals("type", kind)])));
        }
        if matches!(tree.input_type(node).as_str(), "submit") && tree.tag(node) == "input" && !self.taboo.text
        {
            marks.extend(value("value").map(|caption| (Basis::Text, tagged(vec![equals("value", caption)]))));
        }
        marks.sort_by_key(|(basis, _)| *basis);
        marks
    }

    /// Whether a value gives away text that the test reads, as the class `sold-out` does "Sold out".
    fn repeats_text(&self, value: &str) -> bool {
        let letters = |text: &str| {
            text.chars()
                .filter(|letter| letter.is_alphanumeric())
                .flat_map(char::to_lowercase)
                .collect::<String>()
        };
        let text =
            if self.taboo.text { letters(&self.tree.content(self.node, MAX_VALUE)) } else { String::new() };
        !text.is_empty() && letters(value).contains(&text)
    }

    /// Ancestors that hold the whole goal and are marked in a lasting way, nearest first.
    fn anchors(&self) -> Vec<Selector> {
        let (tree, goal) = (self.tree, self.goal);
        let ancestors =
            tree.ancestors(self.node).take_while(|&above| above != goal.base && tree.tag(above) != "body");
        let marked = ancestors.take(30).filter_map(|above| {
            let holds_all = goal.nodes.iter().all(|&node| tree.contains(above, node));
            let is_item = !holds_all || (self.shared && tree.is_repeated(above));
            let serves = |(basis, _): &(Basis, Selector)| {
                !is_item || matches!(basis, Basis::TestId | Basis::Class | Basis::Role)
            };
            let landmark = matches!(
                tree.tag(above),
                "header" | "footer" | "nav" | "main" | "aside" | "dialog" | "form" | "thead" | "tbody"
            );
            self.marks(above)
                .into_iter()
                .find(serves)
                .or_else(|| landmark.then(|| (Basis::Tag, self.tag(above))))
        });
        let marked: Vec<_> = marked.collect();
        let (named, others): (Vec<_>, Vec<_>) =
            marked.into_iter().partition(|(basis, _)| *basis <= Basis::Name);
        named.into_iter().take(2).chain(others.into_iter().take(4)).map(|(_, selector)| selector).collect()
    }

    fn by_label(&mut self) {
        let tree = self.tree;
        let Some((label, text)) =
            tree.label_element(self.node).and_then(|label| Some((label, self.text_of_label(label)?)))
        else {
            return;
        };
        let (control, text) = (self.tag(self.node).xpath(), xpath_string(&text));
        let path = match (tree.contains(label, self.node), tree.tag(self.node)) {
            (true, "input") => format!("label[normalize-space()={text}]//{control}"),
            (true, _) => format!("label[text()[normalize-space()={text}]]//{control}"),
            (false, _) => format!("{control}[@id=//label[normalize-space()={text}]/@for]"),
        };
        self.add_path(Basis::Label, &path);
    }

    fn text_of_label(&self, label: usize) -> Option<String> {
        let wraps_text = self.tree.contains(label, self.node) && self.tree.tag(self.node) != "input";
        self.text_of(if wraps_text { self.tree.text_nodes(label).next()? } else { label })
    }

    fn by_row(&mut self, steps: &[String]) {
        let tree = self.tree;
        let Some(row) = tree.row(self.node).filter(|&row| !self.shared && row != self.goal.base) else {
            return;
        };
        let names = tree.row_names(row).into_iter().filter(|&text| !tree.contains(self.node, text));
        let names: Vec<_> = names
            .filter_map(|text| self.text_of(text))
            .filter(|name| !self.repeats_text(name))
            .take(2)
            .collect();
        let class = self.marks(row).into_iter().find(|(_, mark)| matches!(mark.tests[..], [Test::Class(_)]));
        let is_plain = matches!(tree.tag(row), "tr" | "li" | "article");
        let row = Selector {
            tests: class.filter(|_| !is_plain).map(|(_, mark)| mark.tests).unwrap_or_default(),
            ..self.tag(row)
        };
        let column = self.column();
        for name in names {
            let name = xpath_string(&name);
            for step in steps.iter().take(4).chain(&column) {
                self.add_path(
                    Basis::Neighbour,
                    &format!("{}[.//text()[normalize-space()={name}]]//{step}", row.xpath()),
                );
            }
        }
    }

    /// A cell by its column's heading, which still holds when columns move.
    fn column(&self) -> Option<String> {
        let tree = self.tree;
        let row = tree.parent(self.node).filter(|_| tree.tag(self.node) == "td")?;
        let place = tree.child_elements(row).position(|cell| cell == self.node)?;
        let table = tree.ancestors(row).find(|&above| tree.tag(above) == "table")?;
        let headings = tree.descendants(table).find(|&first| tree.tag(first) == "tr")?;
        let heading = tree.child_elements(headings).nth(place).filter(|&cell| tree.tag(cell) == "th")?;
        let heading =
            format!("ancestor::table[1]//th[normalize-space()={}]", xpath_string(&self.text_of(heading)?));
        Some(format!("td[{heading} and count(preceding-sibling::*)=count({heading}/preceding-sibling::*)]"))
    }

    /// By the caption just before it, as in `<dt>Total</dt><dd>…</dd>`.
    fn by_neighbour(&mut self) {
        let tree = self.tree;
        if let Some(column) = self.column().filter(|_| self.shared || tree.is_element(self.goal.base)) {
            self.add_path(Basis::Neighbour, &column);
        }
        let earlier = tree.parent(self.node).into_iter().flat_map(|parent| tree.child_elements(parent));
        let Some(caption) = earlier.take_while(|&other| other != self.node).last() else { return };
        let is_caption = matches!(tree.tag(caption), "dt" | "th" | "label" | "legend" | "b" | "strong")
            || tree.role(caption) == Some("heading");
        let text = self
            .text_of(caption)
            .filter(|text| (is_caption || text.ends_with(':')) && !self.repeats_text(text));
        if let Some(text) = text.filter(|_| !self.shared) {
            let (caption, own) = (self.tag(caption).xpath(), self.tag(self.node).xpath());
            self.add_path(
                Basis::Neighbour,
                &format!("{caption}[normalize-space()={}]/following-sibling::{own}[1]", xpath_string(&text)),
            );
        }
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

/// Whether a `data-*` attribute holds a state, a position or a figure.
fn is_changing(name: &str) -> bool {
    let words = [
        "state", "status", "index", "position", "count", "value", "price", "selected", "active", "reactid",
        "key",
    ];
    name.split('-').any(|word| words.contains(&word))
}
