//! Secrets that can be told by their look, whatever they are called.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::pattern;

/// In each alternative, the one capturing group is the secret.
static SHAPES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x)
          -----BEGIN\x20[A-Z\x20]*PRIVATE\x20KEY[A-Z\x20]*-----((?s:.*?))(?:-----END\x20|\z)
        | (?-u:\b)(
              eyJ[[:word:]-]{8,}\.[[:word:]-]{8,}\.[[:word:]-]*
            | (?:AKIA|ASIA)[0-9A-Z]{16}
            | gh[pousr]_[[:alnum:]]{30,} | github_pat_[[:word:]]{30,} | glpat-[[:word:]-]{20,}
            | xox[abeprs]-[[:alnum:]-]{10,}
            | [sr]k_(?:live|test)_[[:alnum:]]{16,} | sk-(?:ant-|proj-)[[:word:]-]{20,} | sk-[[:alnum:]]{32,}
            | AIza[[:word:]-]{35} | pypi-AgE[[:word:]-]{20,} | npm_[[:alnum:]]{36}
          )
        | ://[[:word:].%+-]*:([^\x00-\x20/@"'{}]+(?:@[^\x00-\x20/@"'{}]+)*)@
        | (?-u:\b)Bearer\x20([[:word:].~+/-]{16,}=*|[[:word:].~+/-]*[0-9][[:word:].~+/-]{5,}=*)
        | (?-u:\b)Basic\x20([[:alnum:]+/]{8,}={1,2}|[[:alnum:]+/]*[0-9][[:alnum:]+/]{11,})
        | hooks\.slack\.com/services/([[:alnum:]/]+)
        "#,
    )
});

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    if text.len() < 8 || !SHAPES.is_match(text) {
        return Vec::new();
    }
    SHAPES
        .captures_iter(text)
        .filter_map(|found| Some(found.iter().skip(1).flatten().next()?.range()))
        .collect()
}
