//! Sorts the differences between two states of the sources.
//!
//! A difference is allowed only when it is recognised as a change of a locator, a wait or a frame switch,
//! or as having no bearing on the test. Whatever is left is objected to: as refuted when it is a known
//! way to fake a pass, and otherwise as unproven.

mod additions;
mod blocks;
mod checks;
mod data;
mod expressions;
mod fakes;
mod pattern;
mod project;
mod selenium;
mod syntax;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashSet};

use genxevo_python::{Definition, Module, Ranged, SourceText, ast::Stmt, span_of};
use genxevo_sdk::{
    text::clip,
    wire::repairs::{Change, ChangeKind},
};
pub use pattern::Pattern;
use project::Project;
pub use project::{Files, is_python};
use selenium::Reader;

use crate::objection::Objection;

/// What the runs showed, for the cases that syntax alone cannot settle.
#[derive(Default)]
pub struct Observed {
    /// The values of the locators that the test looked for when it failed.
    pub sought_before: HashSet<String>,
    /// The same for the run offered as proof.
    pub sought_after: HashSet<String>,
    /// The message of the assertion that failed, if one did.
    pub failed_assertion: String,
}

/// A change that a repair may make.
#[derive(Debug, Clone, PartialEq)]
pub struct Allowed {
    pub change: Change,
    /// The function that holds it.
    pub function: Option<String>,
    /// The locator before and after, where the source tells.
    pub locators: Option<(Pattern, Pattern)>,
}

#[derive(Debug, Default)]
pub struct Findings {
    pub allowed: Vec<Allowed>,
    pub objections: Vec<Objection>,
}

/// Gives the lines of a file, from its path and text, as a reason may quote them.
pub type Redact<'a> = &'a dyn Fn(&str, &str) -> Vec<String>;

/// Compares the sources. `changed` names the paths whose hashes differ.
pub fn classify(
    old: &Files,
    new: &Files,
    changed: &BTreeSet<String>,
    observed: &Observed,
    redact: Redact,
) -> Findings {
    let (old_parsed, new_parsed) = (project::parse(old), project::parse(new));
    let (old_project, new_project) = (Project::new(old, &old_parsed), Project::new(new, &new_parsed));
    let mut findings = Findings::default();
    for path in changed {
        let decode = |files: &Files| match files.get(path) {
            Some(bytes) => SourceText::decode(bytes.as_deref()?).ok(),
            None => SourceText::decode(b"").ok(),
        };
        let (Some(old_text), Some(new_text)) = (decode(old), decode(new)) else {
            let message = "the file changed, and it is denied, binary or too large to compare.";
            findings.objections.push(Objection::unproven("change.unreadable", message).in_file(path));
            continue;
        };
        let (old_file, new_file) = (old_parsed.get(path.as_str()), new_parsed.get(path.as_str()));
        let (old_shown, new_shown) = (redact(path, old_text.as_str()), redact(path, new_text.as_str()));
        let mut comparison = Comparison {
            path,
            existed: old.contains_key(path),
            old: Side::new(&old_project, &old_text, &old_shown, old_file),
            new: Side::new(&new_project, &new_text, &new_shown, new_file),
            observed,
            findings: &mut findings,
        };
        let flaw = [(old, old_file), (new, new_file)].into_iter().find_map(|(files, parsed)| match parsed {
            Some(parsed) => parsed.errors().first().map(|error| error.line),
            None => files.contains_key(path).then_some(1),
        });
        match flaw {
            _ if !is_python(path) => comparison.data_file(),
            Some(line) => {
                let message = "the file changed, and one of its two versions does not parse.";
                findings.objections.push(Objection::unproven("change.unreadable", message).at(path, line));
            }
            None => comparison.python_file(new.contains_key(path)),
        }
    }
    findings
}

/// One version of a file.
#[derive(Clone, Copy)]
struct Side<'p, 'a> {
    project: &'p Project<'a>,
    text: &'p SourceText,
    /// The lines, redacted.
    shown: &'p [String],
    body: &'a [Stmt],
}

impl<'p, 'a> Side<'p, 'a> {
    fn new(
        project: &'p Project<'a>,
        text: &'p SourceText,
        shown: &'p [String],
        parsed: Option<&'a Module>,
    ) -> Self {
        Self { project, text, shown, body: parsed.map_or(&[], Module::body) }
    }

    fn line(&self, node: &impl Ranged) -> u32 {
        self.text.line_of(span_of(node).start)
    }

    fn shown_line(&self, number: u32) -> &str {
        self.shown.get((number as usize).wrapping_sub(1)).map_or("", |line| line.trim())
    }

    fn quote_line(&self, number: u32) -> String {
        format!("`{}`", clip(self.shown_line(number), 100))
    }

    /// The node's first line of source or, if it holds a secret, the whole line redacted.
    fn quote(&self, node: &impl Ranged) -> String {
        let source = self.text.as_str().get(span_of(node)).unwrap_or_default();
        match source.lines().next().unwrap_or_default().trim() {
            start if self.shown_line(self.line(node)).contains(start) => format!("`{}`", clip(start, 100)),
            _ => self.quote_line(self.line(node)),
        }
    }
}

/// The comparison of one file's two versions.
struct Comparison<'p, 'a> {
    path: &'p str,
    existed: bool,
    old: Side<'p, 'a>,
    new: Side<'p, 'a>,
    observed: &'p Observed,
    findings: &'p mut Findings,
}

impl<'p, 'a> Comparison<'p, 'a> {
    fn old_reader(&self) -> Reader<'p, 'a> {
        Reader::new(self.old.project, self.old.project)
    }

    fn new_reader(&self) -> Reader<'p, 'a> {
        Reader::new(self.new.project, self.old.project)
    }

    fn object(&mut self, objection: Objection, line: u32) {
        self.findings.objections.push(objection.at(self.path, line));
    }

    fn allow(
        &mut self,
        kind: ChangeKind,
        line: u32,
        description: String,
        locators: Option<(Pattern, Pattern)>,
    ) {
        let holds_line = |stmt: &&Stmt| {
            let span = span_of(*stmt);
            (self.new.text.line_of(span.start)..=self.new.text.line_of(span.end)).contains(&line)
        };
        let functions =
            syntax::statements(self.new.body).into_iter().filter(|stmt| stmt.is_function_def_stmt());
        let function = functions.rev().find(holds_line).and_then(syntax::bound_name).map(str::to_owned);
        let change = Change { kind, path: self.path.to_owned(), line, description };
        let allowed = Allowed { change, function, locators };
        // A strategy and its value are two differences and one change.
        if !self.findings.allowed.contains(&allowed) {
            self.findings.allowed.push(allowed);
        }
    }

    /// Allows a locator's change, unless it no longer depends on a value that the test passes in.
    fn allow_definition(&mut self, old: &Definition, new: &Definition, line: u32) -> bool {
        let (before, after) = (Pattern::of(old), Pattern::of(new));
        let keeps_holes = after.holes() >= before.holes().min(1);
        if keeps_holes {
            let name = new.name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
            self.allow(ChangeKind::Locator, line, format!("{name}{before} → {after}"), Some((before, after)));
        }
        keeps_holes
    }

    /// Runs a comparison and keeps the changes that it allowed only if it succeeds.
    fn attempt(&mut self, compare: impl FnOnce(&mut Self) -> bool) -> bool {
        let allowed = self.findings.allowed.len();
        let succeeded = compare(self);
        if !succeeded {
            self.findings.allowed.truncate(allowed);
        }
        succeeded
    }
}
