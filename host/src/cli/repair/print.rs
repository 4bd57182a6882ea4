//! The outcome as a person reads it.

use std::fmt::{self, Display, Formatter};

use super::outcome::{Edit, Fate, Outcome, Row};
use crate::cli::terminal::plain;

const FATES: [(Fate, &str); 7] = [
    (Fate::Mended, "mended"),
    (Fate::Proposed, "proposed"),
    (Fate::Flaky, "flaky"),
    (Fate::Reverted, "reverted"),
    (Fate::NeedsPerson, "for a person"),
    (Fate::LeftAlone, "left alone"),
    (Fate::NotTried, "not tried"),
];

impl Display for Edit {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        if let (Some(path), Some(line)) = (&self.path, self.line) {
            write!(out, "{path}:{line}  ")?;
        }
        write!(out, "{} -> {}", self.from, self.to)
    }
}

impl Display for Outcome {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        if !self.tests.is_empty() {
            writeln!(out, "\n{:<14}{:<18}TEST", "RESULT", "CAUSE")?;
            self.tests.iter().try_for_each(|row| write!(out, "{row}"))?;
        }
        for error in &self.collection_errors {
            writeln!(out, "\nNot collected: {}: {}", plain(&error.path), plain(&error.message))?;
        }
        if !self.diff.is_empty() {
            writeln!(out)?;
            self.diff.lines().try_for_each(|line| writeln!(out, "{}", plain(line)))?;
        }
        if self.run_id.is_some() || self.interrupted {
            writeln!(out, "\n{}", self.conclusion())?;
        }
        self.report.iter().try_for_each(|report| writeln!(out, "Report: {}", report.display()))
    }
}

impl Outcome {
    fn conclusion(&self) -> String {
        let counted =
            FATES.iter().map(|(fate, words)| (self.count(*fate), words)).filter(|(count, _)| *count > 0);
        let counts: Vec<_> = counted.map(|(count, words)| format!("{count} {words}")).collect();
        let state = match () {
            () if self.interrupted && self.error.is_none() => "Interrupted; no unverified edit remains.",
            () if self.is_green && counts.is_empty() => "The selection is green; there is nothing to repair.",
            () if self.is_green => "The selection is green.",
            () if self.count(Fate::Proposed) > 0 => {
                "Nothing was changed; --apply makes and verifies these edits."
            }
            () => "The selection is not green.",
        };
        if counts.is_empty() { state.to_owned() } else { format!("{}. {state}", counts.join(", ")) }
    }
}

impl Display for Row {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let result = FATES.iter().find(|(fate, _)| *fate == self.result).map_or("", |(_, words)| words);
        writeln!(out, "{result:<14}{:<18}{}", plain(&self.kind), plain(&self.id))?;
        let choices = self.candidates.iter().map(|choice| match &choice.locator {
            Some(locator) => format!("perhaps {}: {locator}", choice.element),
            None => format!("perhaps {}", choice.element),
        });
        let details = self.edits.iter().map(Edit::to_string).chain([self.reason.clone()]).chain(choices);
        details
            .filter(|line| !line.is_empty())
            .try_for_each(|line| writeln!(out, "{:14}{}", "", plain(&line)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn page_text_cannot_steer_the_terminal_or_forge_a_row() {
        let row = Row {
            id: "test_a.py::test_a".into(),
            result: Fate::LeftAlone,
            kind: "assertion".into(),
            reason: "\u{1b}[2J\u{9b}1A\r\nmended \u{202e}x".into(),
            repair_id: None,
            edits: Vec::new(),
            candidates: Vec::new(),
        };
        let printed =
            Outcome { tests: vec![row], diff: "+\u{1b}]0;x\u{7}".into(), ..Outcome::default() }.to_string();

        assert!(!printed.contains(['\u{1b}', '\u{9b}', '\u{7}', '\r', '\u{202e}']), "{printed:?}");
        assert!(!printed.contains("\nmended"));
    }
}
