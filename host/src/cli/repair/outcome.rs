//! What the command did. `--json` prints these types.

use std::path::PathBuf;

use genxevo_wire::{Fault, Locator, records::CollectionError};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub format_version: u32,
    /// Whether the last run of the whole selection was green.
    pub is_green: bool,
    pub apply: bool,
    pub interrupted: bool,
    /// The first run.
    pub run_id: Option<String>,
    /// The summary of the last run of the whole selection, unless edits were kept since.
    pub last_run_summary: Option<String>,
    /// Every test that failed at some time.
    pub tests: Vec<Row>,
    pub collection_errors: Vec<CollectionError>,
    /// The edits that were kept.
    pub diff: String,
    pub report: Option<PathBuf>,
    /// What stopped the command.
    pub error: Option<Fault>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub id: String,
    pub result: Fate,
    /// The diagnosis of its latest failure.
    pub kind: String,
    pub reason: String,
    pub repair_id: Option<String>,
    /// Kept, proposed or reverted, as `result` says.
    pub edits: Vec<Edit>,
    /// What a person may choose from.
    pub candidates: Vec<Choice>,
}

/// In the order of the table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Fate {
    Mended,
    Proposed,
    /// It failed, and later passed with no edit that explains it.
    Flaky,
    Reverted,
    NeedsPerson,
    LeftAlone,
    NotTried,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Edit {
    pub path: Option<String>,
    pub line: Option<u32>,
    pub from: Locator,
    pub to: Locator,
}

#[derive(Clone, Serialize)]
pub struct Choice {
    pub element: String,
    pub locator: Option<Locator>,
}

impl Outcome {
    pub fn count(&self, fate: Fate) -> usize {
        self.tests.iter().filter(|row| row.result == fate).count()
    }
}
