//! What the templates show.

use askama::Template;
use genxevo_sdk::wire::{records::TestOutcome, repairs::Verdict};

use super::markdown;

/// A whole report: on one repair, or on a run with the repairs of its failures.
pub struct Report {
    pub run: Option<RunView>,
    pub repairs: Vec<RepairView>,
}

#[derive(Template)]
#[template(path = "report.html")]
pub struct Html<'a> {
    pub report: &'a Report,
}

#[derive(Template)]
#[template(path = "report.md")]
pub struct Markdown<'a> {
    pub report: &'a Report,
}

pub struct RunView {
    pub id: String,
    pub started_at: String,
    pub headline: String,
    pub selection: String,
    pub counts: Vec<(u32, &'static str)>,
    /// Why the run or its collection went wrong.
    pub problems: Vec<String>,
    pub groups: Vec<Group>,
    /// Failures beyond the number that a report takes.
    pub omitted: usize,
}

/// The tests that failed from one cause.
pub struct Group {
    pub failure: FailureView,
    pub tests: Vec<String>,
    /// The id and the status of a repair of one of them.
    pub repair: Option<(String, Status)>,
}

pub struct RepairView {
    pub id: String,
    pub test_id: String,
    pub opened_at: String,
    pub status: Status,
    pub cycles: String,
    pub failures: Vec<FailureView>,
    pub diff: String,
    pub reasons: Vec<Sentence>,
    pub runs: Vec<RunRow>,
}

#[derive(Clone, Copy)]
pub struct Status {
    pub label: &'static str,
    /// The CSS class: `good`, `warn`, `bad` or `idle`.
    pub tone: &'static str,
}

pub struct FailureView {
    pub kind: String,
    pub summary: Sentence,
    pub signals: Vec<Sentence>,
    pub exception: String,
    pub place: Option<String>,
    /// The locator before and after.
    pub swap: Option<(String, String)>,
    pub pictures: Vec<Picture>,
    pub steps: Vec<StepRow>,
    pub earlier_steps: usize,
}

pub struct Picture {
    /// The place in the report's list of images.
    pub image: usize,
    pub path: String,
    pub title: &'static str,
    pub caption: &'static str,
    pub tone: &'static str,
    /// Left, top, width and height, in percent of the picture.
    pub outline: Option<[f32; 4]>,
}

pub struct StepRow {
    pub number: usize,
    pub action: String,
    pub subject: String,
    pub result: String,
    pub place: String,
    pub failed: bool,
}

pub struct RunRow {
    pub id: String,
    pub role: &'static str,
    pub started_at: String,
    pub outcome: Status,
    pub verdict: Option<Status>,
    /// Why an earlier attempt was not verified.
    pub note: Sentence,
}

/// Text in which backticks mark code.
#[derive(Default)]
pub struct Sentence(pub String);

impl Sentence {
    /// The stretches of the text, each with whether it is code.
    pub fn pieces(&self) -> Vec<(bool, &str)> {
        if self.0.matches('`').count() % 2 == 1 {
            return vec![(false, &self.0)];
        }
        self.0.split('`').enumerate().map(|(at, piece)| (at % 2 == 1, piece)).collect()
    }
}

pub struct DiffLine<'a> {
    /// The CSS class: `file`, `gap`, `add`, `del` or `same`.
    pub class: &'static str,
    pub number: Option<u32>,
    /// The text before, inside and after the part that differs from the line's counterpart.
    pub pieces: [&'a str; 3],
}

impl Report {
    pub fn title(&self) -> String {
        match (&self.run, self.repairs.first()) {
            (Some(run), _) => run.headline.clone(),
            (None, Some(repair)) => format!("{}: {}", repair.status.label, repair.test_id),
            (None, None) => String::new(),
        }
    }
}

impl RepairView {
    pub fn test_file(&self) -> &str {
        self.test_id.split_once("::").map_or("", |(file, _)| file)
    }

    pub fn test_name(&self) -> &str {
        self.test_id.split_once("::").map_or(&self.test_id, |(_, name)| name)
    }

    pub fn diff_lines(&self) -> Vec<DiffLine<'_>> {
        let (mut lines, mut numbers) = (Vec::<DiffLine>::new(), (0u32, 0u32));
        let mut source = self.diff.lines().peekable();
        while let Some(line) = source.next() {
            let mut push =
                |class, number, text| lines.push(DiffLine { class, number, pieces: [text, "", ""] });
            let next = |number: &mut u32| Some(std::mem::replace(number, number.saturating_add(1)));
            let text = line.get(1..).unwrap_or(line);
            if line.starts_with("--- a/") && source.next_if(|next| next.starts_with("+++ b/")).is_some() {
                push("file", None, line.trim_start_matches("--- a/"));
                numbers = (0, 0);
            } else if let Some(ranges) = line.strip_prefix("@@ -") {
                if numbers != (0, 0) {
                    push("gap", None, "⋯");
                }
                let start = |range: Option<&str>| range?.split([',', ' ']).next()?.parse().ok();
                numbers = (start(Some(ranges)).unwrap_or(1), start(ranges.split('+').nth(1)).unwrap_or(1));
            } else if line.starts_with('+') {
                push("add", next(&mut numbers.1), text);
            } else if line.starts_with('-') {
                push("del", next(&mut numbers.0), text);
            } else if line.starts_with('\\') {
                push("gap", None, text);
            } else {
                next(&mut numbers.0);
                push("same", next(&mut numbers.1), text);
            }
        }
        let mut blocks = lines.chunk_by_mut(|one, other| one.class == other.class).peekable();
        while let Some(removed) = blocks.next() {
            let is_replacement = |added: &&mut [DiffLine]| {
                added.len() == removed.len() && (removed[0].class, added[0].class) == ("del", "add")
            };
            for (old, new) in blocks.next_if(is_replacement).into_iter().flatten().zip(removed) {
                (old.pieces, new.pieces) =
                    (differing(old.pieces[0], new.pieces[0]), differing(new.pieces[0], old.pieces[0]));
            }
        }
        lines
    }
}

/// Splits a line around the whole words in which it differs from another.
fn differing<'a>(line: &'a str, other: &str) -> [&'a str; 3] {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs.take_while(|(one, other)| one == other).map(|(one, _)| one.len_utf8()).sum()
    };
    let head = line[..shared(&mut line.chars().zip(other.chars()))].trim_end_matches(is_word);
    let (rest, other) = (&line[head.len()..], &other[head.len()..]);
    let tail = rest[rest.len() - shared(&mut rest.chars().rev().zip(other.chars().rev()))..]
        .trim_start_matches(is_word);
    [head, &rest[..rest.len() - tail.len()], tail]
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Verified => Self { label: "Verified", tone: "good" },
            Verdict::Unproven => Self { label: "Unproven", tone: "warn" },
            Verdict::Refuted => Self { label: "Refuted", tone: "bad" },
        }
    }
}

impl From<Option<TestOutcome>> for Status {
    fn from(outcome: Option<TestOutcome>) -> Self {
        let (label, tone) = match outcome {
            Some(TestOutcome::Passed) => ("passed", "good"),
            Some(TestOutcome::Failed) => ("failed", "bad"),
            Some(TestOutcome::Errored) => ("errored", "bad"),
            Some(TestOutcome::Skipped) => ("skipped", "warn"),
            Some(TestOutcome::Xfailed) => ("xfailed", "warn"),
            Some(TestOutcome::Xpassed) => ("xpassed", "warn"),
            None => ("not run", "idle"),
        };
        Self { label, tone }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_that_differ_are_marked() {
        let pieces =
            differing(r#"ZIP = (By.NAME, "zip_é")  # postal"#, r#"ZIP = (By.NAME, "zone_é")  # postal"#);
        assert_eq!(pieces, [r#"ZIP = (By.NAME, ""#, "zip_é", r#"")  # postal"#]);
        assert_eq!(differing("ab", "ab ab").concat(), "ab");
    }
}
