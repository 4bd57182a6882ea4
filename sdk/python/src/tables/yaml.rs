//! YAML with positions. Aliases are not expanded, so a small file is always a small tree.

use std::str::Chars;

use yaml_rust2::{
    parser::{Event, Parser},
    scanner::{Marker, TScalarStyle},
};

use super::{MAX_DEPTH, Node, Scalar};
use crate::SourceText;

pub(super) fn parse(source: &SourceText) -> Result<Node, String> {
    let parser = Parser::new_from_str(source.as_str());
    let mut documents = Reader { source, parser, last: (0, 0, 0) }.children(0)?;
    Ok(if documents.len() == 1 { documents.remove(0) } else { Node::List(documents) })
}

struct Reader<'a> {
    source: &'a SourceText,
    parser: Parser<Chars<'a>>,
    /// The line, column and offset of the last scalar, so that a long line is walked only once.
    last: (usize, usize, usize),
}

impl Reader<'_> {
    /// The nodes up to the end of the open collection.
    fn children(&mut self, depth: usize) -> Result<Vec<Node>, String> {
        if depth > MAX_DEPTH {
            return Err("it is nested too deeply".into());
        }
        let mut nodes = Vec::new();
        loop {
            let (event, marker) = self.parser.next_token().map_err(|error| error.to_string())?;
            match event {
                Event::StreamEnd | Event::SequenceEnd | Event::MappingEnd => return Ok(nodes),
                Event::Alias(_) => nodes.push(Node::Other),
                Event::Scalar(value, TScalarStyle::Plain, ..)
                    if ["", "~", "null"].contains(&value.as_str()) =>
                {
                    nodes.push(Node::Other);
                }
                Event::Scalar(value, style, ..) => nodes.push(Node::Text(self.scalar(value, style, marker))),
                Event::SequenceStart(..) => nodes.push(Node::List(self.children(depth + 1)?)),
                Event::MappingStart(..) => {
                    let (mut children, mut entries) = (self.children(depth + 1)?.into_iter(), Vec::new());
                    while let (Some(key), Some(value)) = (children.next(), children.next()) {
                        if let Node::Text(key) = key {
                            entries.push((key, value));
                        }
                    }
                    nodes.push(Node::Map(entries));
                }
                _ => {}
            }
        }
    }

    fn scalar(&mut self, value: String, style: TScalarStyle, marker: Marker) -> Scalar {
        let text = self.source.as_str();
        let (column, from) = match self.last {
            (line, column, offset) if line == marker.line() && column <= marker.col() => (column, offset),
            _ => (0, self.source.line_span(marker.line() as u32).map_or(text.len(), |line| line.start)),
        };
        let start =
            from + text[from..].chars().take(marker.col() - column).map(char::len_utf8).sum::<usize>();
        self.last = (marker.line(), marker.col(), start);
        let written = &text[start..];
        let length = match style {
            TScalarStyle::Plain => written.starts_with(&value).then_some(value.len()),
            TScalarStyle::SingleQuoted => quoted_length(written.as_bytes(), b'\'', b'\''),
            TScalarStyle::DoubleQuoted => quoted_length(written.as_bytes(), b'"', b'\\'),
            _ => None,
        };
        Scalar { value, span: start..start + length.unwrap_or(0) }
    }
}

fn quoted_length(written: &[u8], quote: u8, escape: u8) -> Option<usize> {
    let mut rest = written.strip_prefix(&[quote])?;
    loop {
        rest = match rest {
            [first, second, rest @ ..] if *first == escape && (escape != quote || *second == quote) => rest,
            [first, rest @ ..] if *first == quote => return Some(written.len() - rest.len()),
            [_, rest @ ..] => rest,
            [] => return None,
        };
    }
}
