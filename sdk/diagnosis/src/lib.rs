//! Names the cause of a test's failure from what the recorder saw. It does no I/O.

mod application;
mod environment;
mod miss;
mod rules;
#[cfg(test)]
mod tests;

use std::fmt;

use genxevo_python::LocatorIndex;
use genxevo_sdk::wire::{
    Confidence, Locator,
    records::{SourceLine, TestRecord},
};
use serde::{Deserialize, Serialize};

/// Why a test failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    LocatorNotFound,
    WrongContext,
    Timing,
    Obscured,
    StaleElement,
    ApplicationError,
    Assertion,
    Environment,
    TestCode,
    Unknown,
}

impl Kind {
    /// How many passes prove a repair. A race can be won once by luck.
    pub fn passes_needed(self) -> u32 {
        if matches!(self, Self::Timing | Self::StaleElement) { 3 } else { 1 }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(serde_json::json!(self).as_str().unwrap_or_default())
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diagnosis {
    pub kind: Kind,
    pub confidence: Confidence,
    /// One sentence for a person.
    pub summary: String,
    /// The facts behind the kind, and those that speak against it.
    pub signals: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locator: Option<Culprit>,
    /// The index of the step that failed. Unlike `Failure::step`, it covers a miss that the test swallowed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<usize>,
    /// What failures share when the locator and the line do not say it, such as a failing request.
    #[serde(skip)]
    origin: Option<String>,
}

/// The locator of the step that failed.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Culprit {
    #[serde(flatten)]
    pub locator: Locator,
    /// Its name in the sources, such as `LoginPage.EMAIL`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub defined_at: Option<Place>,
    /// The line that handed it to Selenium.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub used_at: Option<Place>,
    /// Other tests known to use it. The caller fills this in, since one record cannot tell.
    pub also_used_by: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Place {
    pub path: String,
    pub line: u32,
}

impl From<&SourceLine> for Place {
    fn from(line: &SourceLine) -> Self {
        Self { path: line.path.clone(), line: line.line }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.path, self.line)
    }
}

/// Diagnoses one test. The kind depends on the record alone, never on the sources.
pub fn diagnose(record: &TestRecord) -> Diagnosis {
    let Some(failure) = &record.failure else {
        return Diagnosis::new(Kind::Unknown, Confidence::None, "No failure was recorded for this test.")
            .signal("The record holds no exception.");
    };
    let case = rules::Case::new(record, failure);
    let mut diagnosis = case.judge();
    diagnosis.step = case.step.map(|(index, _)| index);
    diagnosis.locator = case.step.and_then(|(_, step)| {
        Some(Culprit {
            locator: step.locator.clone()?,
            name: None,
            defined_at: None,
            used_at: step.stack.first().map(Place::from),
            also_used_by: Vec::new(),
        })
    });
    match failure.phase.as_str() {
        "setup" => diagnosis.signal("It happened in set-up, before the test's body ran."),
        "teardown" => diagnosis.signal("It happened in teardown, after the test's body ran."),
        _ => diagnosis,
    }
}

impl Diagnosis {
    /// Adds the locator's name and the place where it is defined, if the sources say.
    #[must_use]
    pub fn with_index(mut self, record: &TestRecord, index: &LocatorIndex) -> Self {
        if let Some(culprit) = &mut self.locator
            && let Some(step) = self.step.and_then(|step| record.steps.get(step))
            && let Some(definition) = index.definition_of(&culprit.locator, &step.stack)
        {
            culprit.name = definition.name.clone();
            culprit.defined_at = Some(Place { path: definition.path.clone(), line: definition.line });
        }
        self
    }

    /// A key that is equal for tests that fail from one cause.
    pub fn cause(&self, record: &TestRecord) -> String {
        let origin = match (&self.origin, &self.locator, &record.failure) {
            (Some(origin), ..) => origin.clone(),
            (None, Some(Culprit { locator, defined_at, .. }), _) => format!("{locator:?} {defined_at:?}"),
            (None, None, Some(failure)) if !failure.stack.is_empty() => {
                // The innermost line alone is often a helper that unrelated failures share.
                let lines: Vec<_> = failure.stack.iter().take(2).map(Place::from).collect();
                format!("{} {lines:?}", failure.exception)
            }
            _ => record.id.clone(),
        };
        format!("{} {origin}", self.kind)
    }

    fn new(kind: Kind, confidence: Confidence, summary: impl Into<String>) -> Self {
        let summary = summary.into();
        Self { kind, confidence, summary, signals: Vec::new(), locator: None, step: None, origin: None }
    }

    fn signal(mut self, signal: impl Into<String>) -> Self {
        self.signals.push(signal.into());
        self
    }

    /// Adds a fact that leaves room for another cause.
    fn doubt(mut self, signal: impl Into<String>) -> Self {
        self.confidence = self.confidence.min(Confidence::Medium);
        self.signal(signal)
    }

    fn origin(mut self, origin: impl Into<String>) -> Self {
        self.origin = Some(origin.into());
        self
    }
}
