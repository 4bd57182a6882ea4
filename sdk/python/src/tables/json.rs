//! JSON with positions, which the raw values that serde borrows from the text give away.

use std::collections::BTreeMap;

use serde_json::{from_str, value::RawValue};

use super::{MAX_DEPTH, Node, Scalar, span_in};

pub(super) fn parse(text: &str) -> Result<Node, String> {
    from_str(text).and_then(|raw| node(text, raw, 0)).map_err(|error| error.to_string())
}

fn node(text: &str, raw: &RawValue, depth: usize) -> serde_json::Result<Node> {
    if depth > MAX_DEPTH {
        return Err(serde::de::Error::custom("it is nested too deeply"));
    }
    let raw = raw.get();
    Ok(match raw.as_bytes().first() {
        Some(b'"') => Node::Text(Scalar { value: from_str(raw)?, span: span_in(text, raw) }),
        Some(b'[') => {
            let items = from_str::<Vec<&RawValue>>(raw)?.into_iter().map(|item| node(text, item, depth + 1));
            Node::List(items.collect::<Result<_, _>>()?)
        }
        Some(b'{') => {
            let mut fields: Vec<_> = from_str::<BTreeMap<String, &RawValue>>(raw)?.into_iter().collect();
            fields.sort_by_key(|(_, value)| value.get().as_ptr());
            let entries = fields.into_iter().map(|(key, value)| {
                let before = &text[..span_in(text, value.get()).start];
                let end = before.trim_end().trim_end_matches(':').trim_end().len();
                let is_unescaped = before[..end].ends_with(&format!("\"{key}\""));
                let span = if is_unescaped { end - key.len() - 2..end } else { end..end };
                Ok((Scalar { value: key, span }, node(text, value, depth + 1)?))
            });
            Node::Map(entries.collect::<serde_json::Result<_>>()?)
        }
        _ => Node::Other,
    })
}
