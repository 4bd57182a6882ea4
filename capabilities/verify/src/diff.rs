//! Unified diffs of sources.

use std::collections::BTreeSet;

use genxevo_python::SourceText;
use genxevo_sdk::prelude::*;
use similar::{ChangeTag, TextDiff, udiff::UnifiedHunkHeader};

use crate::{changes::Files, sources};

/// The diff of these paths. A path that one side lacks counts as empty there.
pub fn unified(host: &Host, old: &Files, new: &Files, paths: &BTreeSet<String>) -> String {
    let file = |path: &String| {
        let text = |files: &Files| match files.get(path) {
            Some(bytes) => Some(SourceText::decode(bytes.as_deref()?).ok()?.as_str().to_owned()),
            None => Some(String::new()),
        };
        let hunks = match (text(old), text(new)) {
            (Some(old), Some(new)) => hunks(&old, &new, &|text| sources::redacted_lines(host, path, text)),
            _ => "\\ The content is denied, binary or too large to show\n".to_owned(),
        };
        format!("--- a/{path}\n+++ b/{path}\n{hunks}")
    };
    paths.iter().map(file).collect()
}

/// The exact texts are compared and their redacted lines shown, so a changed secret is seen to have changed.
fn hunks(old: &str, new: &str, redact: &dyn Fn(&str) -> Vec<String>) -> String {
    let (old_lines, new_lines): (Vec<_>, Vec<_>) =
        (sources::lines(old).collect(), sources::lines(new).collect());
    let (old_shown, new_shown) = (redact(old), redact(new));
    let diff = TextDiff::from_slices(&old_lines, &new_lines);
    let mut text = String::new();
    for operations in diff.grouped_ops(2) {
        text += &format!("{}\n", UnifiedHunkHeader::new(&operations));
        for change in operations.iter().flat_map(|operation| diff.iter_changes(operation)) {
            let line = match change.tag() {
                ChangeTag::Delete => change.old_index().and_then(|at| old_shown.get(at)),
                _ => change.new_index().and_then(|at| new_shown.get(at)),
            };
            let line = line.map_or("", String::as_str);
            let end = if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
            text += &format!("{}{line}{end}", change.tag());
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_secret_shows_as_a_change_and_stays_hidden() {
        let redact = |text: &str| sources::lines(text).map(|line| line.replace(['1', '2'], "*")).collect();
        assert_eq!(
            hunks("a\nKEY = 1\n", "a\nKEY = 2\n", &redact),
            "@@ -1,2 +1,2 @@\n a\n-KEY = *\n+KEY = *\n"
        );
    }
}
