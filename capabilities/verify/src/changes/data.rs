//! Changes to sources that are not Python: locator tables, pytest's configuration and test data.

use genxevo_python::{Definition, Span};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{Comparison, Side};
use crate::objection::Objection;

const CONFIGURATION: [&str; 7] =
    ["pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"];

/// Options and keys that decide which tests run or how they end.
const OUTCOME_OPTIONS: [&str; 16] = [
    "--reruns",
    "reruns",
    "--force-flaky",
    "--retries",
    "--deselect",
    "--ignore",
    "--ignore-glob",
    "--assert",
    "--runxfail",
    "--suppress-tests-failed-exit-code",
    "-k",
    "-m",
    "-p",
    "xfail_strict",
    "python_functions",
    "python_classes",
];

impl<'p> Comparison<'p, '_> {
    pub(super) fn data_file(&mut self) {
        let (before, after) = (self.table_entries(self.old), self.table_entries(self.new));
        let (old, new) = (self.lines(self.old, &before), self.lines(self.new, &after));
        let texts =
            |lines: &[(u32, String)]| -> Vec<String> { lines.iter().map(|(_, text)| text.clone()).collect() };
        let (old_texts, new_texts) = (texts(&old), texts(&new));
        let is_json = self.path.ends_with(".json");
        let unchanged = if is_json {
            without_layout(&old_texts) == without_layout(&new_texts)
        } else {
            old_texts == new_texts
        };
        if unchanged && before.len() == after.len() {
            for (old, new) in
                before.into_iter().zip(after).filter(|(old, new)| old.locator() != new.locator())
            {
                let line =
                    new.parts.iter().find(|part| part.path == self.path).map_or(new.line, |part| part.line);
                if !self.allow_definition(old, new, line) {
                    let message = "the locator no longer depends on the value that the test passes in.";
                    self.object(Objection::unproven("change.unrecognised", message), line);
                }
            }
            return;
        }
        let operations = capture_diff_slices(Algorithm::Myers, &old_texts, &new_texts);
        let mut objections = Vec::new();
        for operation in operations.iter().filter(|operation| operation.tag() != DiffTag::Equal) {
            let removed = old.get(operation.old_range()).unwrap_or_default();
            let added = new.get(operation.new_range()).unwrap_or_default();
            let line = added.first().or(removed.first()).map_or(1, |(line, _)| *line);
            objections.push((self.judge_lines(removed, added), line));
        }
        let fallback = (Objection::unproven("change.data", "the file changed in more than its locators."), 1);
        let worst = objections.into_iter().rev().max_by_key(|(objection, _)| objection.verdict);
        let (objection, line) = worst.unwrap_or(fallback);
        self.object(objection, line);
    }

    fn table_entries(&self, side: Side<'p, '_>) -> Vec<&'p Definition> {
        side.project.definitions_at(self.path, &(0..side.text.as_str().len()))
    }

    /// The numbered lines that carry meaning, with the locators' strategies and values blanked.
    fn lines(&self, side: Side, entries: &[&Definition]) -> Vec<(u32, String)> {
        let mut spans: Vec<&Span> = Vec::new();
        for entry in entries {
            spans.extend(entry.parts.iter().filter(|part| part.path == self.path).map(|part| &part.span));
            spans.extend(entry.strategy.iter().filter(|by| by.path == self.path).map(|by| &by.span));
        }
        spans.sort_by_key(|span| span.start);
        let (source, mut blanked, mut done) = (side.text.as_str(), String::new(), 0);
        for span in spans {
            blanked.push_str(source.get(done..span.start).unwrap_or_default());
            if span.start >= done {
                blanked.push('…');
                blanked.extend(source.get(span.clone()).unwrap_or_default().matches('\n'));
            }
            done = done.max(span.end);
        }
        blanked.push_str(source.get(done..).unwrap_or_default());
        let has_comments = [".ini", ".cfg", ".toml", ".yaml", ".yml", ".feature", ".properties"]
            .iter()
            .any(|extension| self.path.ends_with(extension));
        let is_comment = |line: &str| has_comments && line.trim_start().starts_with(['#', ';']);
        let lines =
            (1..).zip(blanked.lines()).filter(|(_, line)| !line.trim().is_empty() && !is_comment(line));
        lines.map(|(number, line)| (number, line.trim_end().to_owned())).collect()
    }

    fn judge_lines(&self, removed: &[(u32, String)], added: &[(u32, String)]) -> Objection {
        let words = |text: &'_ str| -> Vec<String> {
            let words = text.split(|c: char| c.is_whitespace() || "\"'=,[]:;|".contains(c));
            words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
        };
        let all_words =
            |lines: &[(u32, String)]| -> Vec<_> { lines.iter().flat_map(|(_, line)| words(line)).collect() };
        let (old_words, new_words) = (all_words(removed), all_words(added));
        if CONFIGURATION.contains(&self.path.rsplit('/').next().unwrap_or_default()) {
            return match new_words
                .iter()
                .find(|word| OUTCOME_OPTIONS.contains(&word.as_str()) && !old_words.contains(word))
            {
                Some(option) => {
                    let message = format!("the option {option} alters which tests run or how they end.");
                    Objection::refuted("outcome.altered", message)
                }
                None => Objection::unproven("change.configuration", "the configuration changed."),
            };
        }
        let before = removed.first().map(|(line, _)| self.old.quote_line(*line));
        let what = match (before, added.first().map(|(line, _)| self.new.quote_line(*line))) {
            (Some(before), Some(after)) => format!("{before} became {after}"),
            (Some(before), None) => format!("{before} was removed"),
            (None, after) => format!("{} was added", after.unwrap_or_default()),
        };
        let is_feature = self.path.ends_with(".feature");
        let expected = words(&self.observed.failed_assertion);
        let was_expected = old_words.iter().any(|word| !new_words.contains(word) && expected.contains(word));
        if is_feature && new_words.iter().any(|word| word == "@skip" || word == "@xfail") {
            Objection::refuted("test.skipped", format!("{what}."))
        } else if was_expected || is_feature && old_words.first().is_some_and(|word| word == "Then") {
            Objection::refuted(
                "assertion.expected_changed",
                format!("{what}, which changes what the test expects."),
            )
        } else {
            Objection::unproven("change.data", format!("{what}, which is not a change of a locator."))
        }
    }
}

/// JSON without the white space between its tokens.
fn without_layout(lines: &[String]) -> String {
    let (mut in_string, mut escaped) = (false, false);
    let is_kept = |c: &char| {
        in_string ^= *c == '"' && !escaped;
        escaped = *c == '\\' && !escaped;
        in_string || !c.is_whitespace()
    };
    lines.iter().flat_map(|line| line.chars()).filter(is_kept).collect()
}
