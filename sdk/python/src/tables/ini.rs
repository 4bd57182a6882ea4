//! INI as Python's `configparser` reads it, but forgiving. Keys before any section are in the section "".

use super::{Node, Scalar, span_in};
use crate::SourceText;

pub(super) fn parse(source: &SourceText) -> Node {
    let scalar = |slice: &str| Scalar { value: slice.to_owned(), span: span_in(source.as_str(), slice) };
    let mut sections = vec![(scalar(&source.as_str()[..0]), Vec::new())];
    let mut key_indent = None;
    for line in (1..=source.line_count()).filter_map(|number| source.line(number)) {
        let content = line.trim();
        let indent = line.len() - line.trim_start().len();
        let Some((_, entries)) = sections.last_mut() else { break };
        if content.is_empty() || content.starts_with(['#', ';']) {
            continue;
        }
        if key_indent.is_some_and(|outer| indent > outer) {
            if let Some((_, Node::Text(continued))) = entries.last_mut() {
                continued.value.extend(["\n", content]);
                continued.span.end = continued.span.start;
            }
        } else if let Some((name, _)) = content.strip_prefix('[').and_then(|header| header.split_once(']')) {
            sections.push((scalar(name.trim()), Vec::new()));
            key_indent = None;
        } else if let Some((key, value)) = content.split_once(['=', ':']) {
            entries.push((scalar(key.trim()), Node::Text(scalar(value.trim()))));
            key_indent = Some(indent);
        }
    }
    sections.retain(|(name, entries)| !name.value.is_empty() || !entries.is_empty());
    Node::Map(sections.into_iter().map(|(name, entries)| (name, Node::Map(entries))).collect())
}
