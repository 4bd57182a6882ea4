//! Repairs and their verdicts. Only the host writes these.

use crate::{Fault, Locator};

documents! {
    /// Opens a repair for a failed test, or answers with the one that the test already has.
    pub struct OpenRepair {
        pub run_id: String,
        pub test_id: String,
    }

    pub struct ReadRepair {
        pub repair_id: String,
    }

    /// The repairs that refer to a run, or were opened since on a test that failed in it. Oldest first.
    pub struct ListRepairs {
        pub run_id: String,
    }

    /// Shows a repair a later run in which its test failed. If the test got further, the chain grows.
    pub struct ExtendRepair {
        pub repair_id: String,
        pub run_id: String,
    }

    /// Stores a verdict. The host refuses a `verified` that its own records contradict.
    pub struct RecordVerdict {
        pub repair_id: String,
        pub judgement: Judgement,
    }

    /// A repair, and where it stands against the cycle limit.
    pub struct Standing {
        pub repair: Repair,
        /// Whether `open` found the repair instead of making it.
        #[serde(default)]
        pub reopened: bool,
        /// At the step that has used the most.
        pub cycles_used: u32,
        pub max_cycles: u32,
        /// The answer to every further attempt, once the limit is reached.
        pub blocked: Option<Fault>,
    }

    /// The stored record, `.genxevo/repairs/<repairId>.json`.
    pub struct Repair {
        pub format_version: u32,
        pub repair_id: String,
        pub test_id: String,
        pub state: RepairState,
        pub opened_at: String,
        /// Every run that the record refers to. Pruning keeps them.
        pub run_ids: Vec<String>,
        /// The failure that the repair was opened on. Its run's sources are what every attempt is compared with.
        pub baseline: FailingStep,
        /// The later failures of the chain, each further into the test than the one before.
        pub further: Vec<FailingStep>,
        pub cycles: Vec<Cycle>,
        /// Oldest first.
        pub judgements: Vec<Judgement>,
        /// The edits in force, oldest first.
        pub edits: Vec<Edit>,
        /// Every write to a source, reverts included.
        pub rewrites: Vec<Rewrite>,
    }

    #[derive(Copy, Eq)]
    pub enum RepairState {
        Open,
        Verified,
        /// By the operator, or by a later repair of the same test.
        Closed,
    }

    /// Where in its course a test failed, in terms that an edit of a locator or a wait leaves alone.
    pub struct FailingStep {
        pub run_id: String,
        pub sources_id: String,
        /// The clicks, keystrokes, reads and navigations that had succeeded.
        pub actions: u32,
        /// How many different locators had matched.
        pub found: u32,
        pub locator: Option<Locator>,
    }

    /// A refuted attempt.
    pub struct Cycle {
        /// The place in the chain, with 0 for the baseline.
        pub step: usize,
        pub run_id: String,
    }

    /// Ordered from best to worst.
    #[derive(Copy, Eq, PartialOrd, Ord)]
    pub enum Verdict {
        Verified,
        Unproven,
        Refuted,
    }

    /// A verdict on one run offered as proof.
    pub struct Judgement {
        pub run_id: String,
        pub verdict: Verdict,
        pub reasons: Vec<Reason>,
        pub changes: Vec<Change>,
        /// For each failure of the chain, the locator by which that step succeeded.
        #[serde(default)]
        pub reached: Vec<Option<Locator>>,
    }

    pub struct Reason {
        /// Dotted and stable, such as `assertion.removed`.
        pub code: String,
        pub message: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub path: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub line: Option<u32>,
    }

    /// A change of a kind that a repair may make.
    pub struct Change {
        pub kind: ChangeKind,
        pub path: String,
        pub line: u32,
        pub description: String,
    }

    #[derive(Copy, Eq)]
    pub enum ChangeKind {
        Locator,
        Wait,
        FrameSwitch,
    }

    pub struct Edit {
        /// The place in the chain that the edit was made for.
        pub step: usize,
        pub locator: Locator,
        pub files: Vec<Rewrite>,
    }

    /// One file's SHA-256 before and after a write.
    pub struct Rewrite {
        pub path: String,
        pub before: String,
        pub after: String,
    }
}

impl Repair {
    /// The baseline, then the further failures.
    pub fn chain(&self) -> impl Iterator<Item = &FailingStep> {
        std::iter::once(&self.baseline).chain(&self.further)
    }

    /// The failure that is being worked on.
    pub fn latest(&self) -> &FailingStep {
        self.further.last().unwrap_or(&self.baseline)
    }
}

impl Verdict {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Verified => "verified",
            Self::Unproven => "unproven",
            Self::Refuted => "refuted",
        }
    }
}
