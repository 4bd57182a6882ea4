//! A run and the outcomes of its tests.

use crate::{Fault, runner::StartRun};

documents! {
    /// Stored runs, newest first.
    pub struct ListRuns {
        pub limit: usize,
    }

    pub struct ReadRun {
        pub run_id: String,
        /// Waits this long, with progress notices, for the run to end or to hold at a failure.
        #[serde(default)]
        pub wait_seconds: u64,
    }

    #[derive(Copy, Eq)]
    pub enum RunStatus {
        Pending,
        Running,
        Completed,
        TimedOut,
        Cancelled,
        Faulted,
    }

    pub struct RunHeader {
        pub run_id: String,
        pub status: RunStatus,
        pub request: StartRun,
        /// UTC with milliseconds, so that runs sort by this text.
        pub started_at: String,
        pub duration_ms: Option<u64>,
        pub outcome: Counts,
        /// The run completed and every collected test reported.
        pub has_trustworthy_results: bool,
        pub collected: u32,
        pub exit_code: Option<i32>,
        /// Why the run did not complete, or why pytest could not start its tests.
        pub fault: Option<Fault>,
        /// The test that is paused at its failure.
        pub held_test_id: Option<String>,
        /// Equal for two runs exactly when their sources were equal.
        pub sources_id: String,
        /// Sources that someone edited while the run was going.
        #[serde(default)]
        pub changed_during_run: Vec<String>,
    }

    #[derive(Default, Copy)]
    pub struct Counts {
        pub total: u32,
        pub passed: u32,
        pub failed: u32,
        pub errored: u32,
        pub skipped: u32,
        pub xfailed: u32,
        pub xpassed: u32,
        /// At least one pass, and no failure or error, in a completed run.
        pub is_green: bool,
    }

    pub struct Run {
        pub header: RunHeader,
        /// In the order in which they first reported.
        pub tests: Vec<TestResult>,
        pub collection_errors: Vec<CollectionError>,
        /// The end of pytest's own output.
        pub output: String,
    }

    #[derive(Copy, Eq)]
    pub enum TestOutcome {
        Passed,
        /// In the test's body.
        Failed,
        /// In set-up or teardown.
        Errored,
        Skipped,
        Xfailed,
        Xpassed,
    }

    pub struct TestResult {
        pub id: String,
        /// The worst outcome among the repeats.
        pub outcome: TestOutcome,
        /// How many repeats ran.
        pub attempts: u32,
        /// How many of them passed in set-up, call and teardown with no rerun.
        pub clean_passes: u32,
        /// Failures that a rerun plugin retried.
        pub reruns: u32,
        pub duration_ms: u64,
        /// The first line of the failure, or the reason for a skip.
        pub message: Option<String>,
    }

    pub struct CollectionError {
        pub path: String,
        pub message: String,
    }
}

impl RunStatus {
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Pending | Self::Running)
    }
}

impl Counts {
    /// Each count with its word, failures first.
    pub fn by_outcome(&self) -> [(u32, &'static str); 6] {
        [
            (self.failed, "failed"),
            (self.errored, "errored"),
            (self.passed, "passed"),
            (self.skipped, "skipped"),
            (self.xfailed, "xfailed"),
            (self.xpassed, "xpassed"),
        ]
    }
}

impl TestOutcome {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Errored)
    }
}
