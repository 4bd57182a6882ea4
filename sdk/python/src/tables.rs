//! JSON, YAML and INI files as one kind of tree, in which every string knows where it stands.

mod entries;
mod ini;
mod json;
mod yaml;

pub(crate) use entries::{may_hold_locators, read_locators};

use crate::{SourceText, Span, Syntax};

const MAX_DEPTH: usize = 48;

#[derive(Debug, Clone, PartialEq)]
pub enum Node {
    Text(Scalar),
    List(Vec<Node>),
    Map(Vec<(Scalar, Node)>),
    /// Null, a YAML alias, or a JSON number or boolean.
    Other,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Scalar {
    pub value: String,
    /// With its quotes. It is empty where the string cannot be replaced in place, as in a YAML block.
    pub span: Span,
}

impl Node {
    /// Reads a data file, or says what is wrong with it. An INI file is a map of sections.
    pub fn parse(source: &SourceText, syntax: Syntax) -> Result<Self, String> {
        match syntax {
            Syntax::Json => json::parse(source.as_str()),
            Syntax::Yaml => yaml::parse(source),
            Syntax::Ini => Ok(ini::parse(source)),
            Syntax::Python => Err("it is Python, not data".into()),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().rev().find_map(|(name, node)| (name.value == key).then_some(node))
    }

    pub fn entries(&self) -> &[(Scalar, Self)] {
        if let Self::Map(entries) = self { entries } else { &[] }
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.scalar().map(|scalar| scalar.value.as_str())
    }

    fn scalar(&self) -> Option<&Scalar> {
        if let Self::Text(scalar) = self { Some(scalar) } else { None }
    }

    /// Takes off the quotes that people put around an INI file's values, and that their code strips again.
    pub(crate) fn unquoted(mut self, syntax: Syntax) -> Self {
        if syntax == Syntax::Ini {
            self.unquote();
        }
        self
    }

    fn unquote(&mut self) {
        match self {
            Self::Map(entries) => entries.iter_mut().for_each(|(_, node)| node.unquote()),
            Self::Text(Scalar { value, span }) if span.start < span.end => {
                let inside = |quote: char| {
                    value.strip_prefix(quote)?.strip_suffix(quote).filter(|it| !it.contains(quote))
                };
                if let Some(inside) = inside('"').or_else(|| inside('\'')) {
                    (*value, *span) = (inside.to_owned(), span.start + 1..span.end - 1);
                }
            }
            _ => {}
        }
    }

    /// Visits every string with the keys that lead to it.
    pub(crate) fn each_string<'a>(
        &'a self,
        keys: &mut Vec<&'a str>,
        visit: &mut dyn FnMut(&[&str], &Scalar),
    ) {
        match self {
            Self::Text(scalar) => visit(keys, scalar),
            Self::Map(entries) => {
                for (key, node) in entries {
                    keys.push(&key.value);
                    node.each_string(keys, visit);
                    keys.pop();
                }
            }
            Self::List(_) | Self::Other => {}
        }
    }
}

/// Where a slice of `text` stands in it.
fn span_in(text: &str, slice: &str) -> Span {
    let start = slice.as_ptr().addr() - text.as_ptr().addr();
    start..start + slice.len()
}
