//! The entries of a data file that are locators.

use genxevo_sdk::{text::clip, wire::By};

use super::{Node, Scalar};
use crate::{
    Definition, Form, Literal, Piece, SourceText, Strategy, Style, Syntax, Unclassified,
    selector::{
        is_unmistakable, looks_like_css, looks_like_xpath, may_be_secret, prefixed, speaks_of_locators,
        strategy_key, strategy_word, value_key_rank, word_style,
    },
    template,
};

/// A quick look that spares most data files the parser.
pub(crate) fn may_hold_locators(path: &str, text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let words =
        ["xpath", "css", "locator", "selector", "\"by\"", "by:", "by =", "by=", "\"using\"", "using:", "[@"];
    speaks_of_locators(path) || words.iter().any(|word| text.contains(word))
}

pub(crate) fn read_locators(
    path: &str,
    source: &SourceText,
    syntax: Syntax,
    root: &Node,
) -> (Vec<Definition>, Vec<Unclassified>) {
    let mut table =
        Table { path, source, syntax, keys: Vec::new(), entries: Vec::new(), unclassified: Vec::new() };
    table.walk(root, None);
    // One sure entry vouches for the others of its shape: `id=user` beside `xpath=//a`.
    let sure_shapes: Vec<_> = [Shape::Record, Shape::Pair, Shape::Keyed, Shape::Prefixed]
        .into_iter()
        .filter(|shape| table.entries.iter().any(|entry| entry.is_sure && entry.shape == *shape))
        .collect();
    let kept = table.entries.into_iter().filter(|entry| entry.is_sure || sure_shapes.contains(&entry.shape));
    (kept.map(|entry| entry.definition).collect(), table.unclassified)
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// `{"by": "id", "value": "user"}`
    Record,
    /// `["id", "user"]`
    Pair,
    /// `{"id": "user"}`
    Keyed,
    /// `"id=user"`
    Prefixed,
    /// `"//input"`
    Bare,
}

struct Entry {
    definition: Definition,
    shape: Shape,
    is_sure: bool,
}

struct Table<'a> {
    path: &'a str,
    source: &'a SourceText,
    syntax: Syntax,
    keys: Vec<&'a str>,
    entries: Vec<Entry>,
    unclassified: Vec<Unclassified>,
}

impl<'a> Table<'a> {
    fn walk(&mut self, node: &'a Node, key: Option<&'a Scalar>) {
        match node {
            Node::Text(text) => self.string(text, key),
            Node::List(items) => match items.as_slice() {
                [Node::Text(word), Node::Text(value)]
                    if strategy_word(&word.value).is_some() && strategy_word(&value.value).is_none() =>
                {
                    self.worded(Shape::Pair, word, value, key, false);
                }
                _ => items.iter().for_each(|item| self.walk(item, None)),
            },
            Node::Map(entries) => {
                let is_record = self.record(entries, key);
                for (name, child) in entries {
                    match child {
                        Node::Text(_) if is_record => {}
                        Node::Text(value) if is_keyed(name, value, entries.len()) => {
                            self.worded(Shape::Keyed, name, value, key, false);
                        }
                        _ => {
                            self.keys.push(&name.value);
                            self.walk(child, Some(name));
                            self.keys.pop();
                        }
                    }
                }
            }
            Node::Other => {}
        }
    }

    fn is_declared_table(&self) -> bool {
        speaks_of_locators(self.path)
            || self
                .keys
                .iter()
                .any(|key| key.to_ascii_lowercase().ends_with("locators") || *key == "selectors")
    }

    fn record(&mut self, entries: &'a [(Scalar, Node)], key: Option<&Scalar>) -> bool {
        let texts = || entries.iter().filter_map(|(name, node)| Some((name.value.as_str(), node.scalar()?)));
        let words = texts().filter_map(|(name, word)| Some((name, word, strategy_key(name)?)));
        let best = words.max_by_key(|(_, word, is_plain)| (strategy_word(&word.value).is_some(), *is_plain));
        let Some((word_key, word, is_plain)) = best else { return false };
        let values = texts().filter(|(name, _)| *name != word_key);
        let values = values.filter_map(|(name, value)| Some((value_key_rank(name)?, name, value)));
        let Some((_, value_key, value)) = values.min_by_key(|(rank, ..)| *rank) else { return false };
        let is_sure = speaks_of_locators(value_key) || is_plain && value_key.eq_ignore_ascii_case("value");
        if strategy_word(&word.value).is_none() {
            let is_locator =
                speaks_of_locators(value_key) && word_key != "type" || is_plain && self.is_declared_table();
            if is_locator {
                self.doubt(value, format!("{:?} is not one of Selenium's strategies", clip(&word.value, 40)));
            }
            return is_locator;
        }
        // An item of a list has no key, but may carry its name.
        let name = texts().find(|(name, _)| key.is_none() && *name == "name").map(|(_, name)| name);
        self.keys.extend(name.map(|name| name.value.as_str()));
        self.worded(Shape::Record, word, value, key, is_sure);
        self.keys.truncate(self.keys.len() - usize::from(name.is_some()));
        true
    }

    fn worded(&mut self, shape: Shape, word: &Scalar, value: &Scalar, key: Option<&Scalar>, is_sure: bool) {
        let Some(by) = strategy_word(&word.value) else { return };
        let written = &self.source.as_str()[word.span.clone()];
        let (style, skip) = word_style(&word.value, by);
        let (style, span) = match written.find(&word.value).map(|at| word.span.start + at) {
            Some(start) => (style, start + skip..start + word.value.len()),
            None => (Style::Indirect, word.span.clone()),
        };
        let strategy = Strategy { path: self.path.into(), span, style };
        let is_sure = is_sure || self.is_declared_table() || is_unmistakable(&word.value, by, &value.value);
        let start = key.unwrap_or(word).span.start.min(value.span.start);
        let mut definition = self.define(by, value, 0, start, word.span.end.max(value.span.end));
        definition.strategy = Some(strategy);
        self.entries.push(Entry { definition, shape, is_sure });
    }

    fn string(&mut self, text: &Scalar, key: Option<&Scalar>) {
        let value = text.value.as_str();
        let (shape, by, prefix, is_sure) = match prefixed(value) {
            Some((by, prefix)) => {
                let word = value.split(['=', ':', ',', '|']).next().unwrap_or_default().trim();
                (
                    Shape::Prefixed,
                    by,
                    prefix,
                    self.is_declared_table() || is_unmistakable(word, by, &value[prefix..]),
                )
            }
            None if looks_like_xpath(value) && (self.is_declared_table() || value.contains("[@")) => {
                (Shape::Bare, By::Xpath, 0, true)
            }
            None if !self.is_declared_table() => return,
            None if looks_like_css(value) => (Shape::Bare, By::Css, 0, true),
            None => {
                return self.doubt(
                    key.filter(|key| may_be_secret(&key.value)).unwrap_or(text),
                    "no strategy goes with this entry".into(),
                );
            }
        };
        let definition = self.define(by, text, prefix, key.unwrap_or(text).span.start, text.span.end);
        self.entries.push(Entry { definition, shape, is_sure });
    }

    fn doubt(&mut self, value: &Scalar, reason: String) {
        let line = self.source.line_of(value.span.start);
        self.unclassified.push(Unclassified {
            path: self.path.into(),
            line,
            text: clip(&value.value, 120),
            reason,
        });
    }

    fn define(&self, by: By, text: &Scalar, prefix: usize, start: usize, end: usize) -> Definition {
        let (prefix, value) = text.value.split_at(prefix);
        let literal = (!text.span.is_empty()).then(|| Literal {
            path: self.path.into(),
            line: self.source.line_of(text.span.start),
            span: text.span.clone(),
            syntax: self.syntax,
            prefix: prefix.into(),
        });
        let pieces = template::unformatted(value).unwrap_or_else(|| vec![Piece::Text(value.into())]);
        let keys: Vec<_> = self.keys.iter().copied().filter(|key| !key.is_empty()).collect();
        Definition {
            path: self.path.into(),
            line: self.source.line_of(start),
            end_line: self.source.line_of(end),
            span: start..end,
            name: (!keys.is_empty()).then(|| keys.join(".")),
            function: None,
            by,
            value: value.into(),
            dynamic: template::has_holes(&pieces),
            pieces,
            form: Form::Table,
            strategy: None,
            parts: literal.iter().cloned().collect(),
            literal,
            users: Vec::new(),
        }
    }
}

/// Whether a key is the strategy of its value. Among other keys, `name` and `id` are ordinary fields.
fn is_keyed(key: &Scalar, value: &Scalar, siblings: usize) -> bool {
    let Some(by) = strategy_word(&key.value) else { return false };
    is_unmistakable(&key.value, by, &value.value)
        || siblings == 1 && prefixed(&value.value).is_none() && !looks_like_xpath(&value.value)
}
