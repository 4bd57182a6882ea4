//! What the runs say about the repaired test.

use genxevo_sdk::{
    prelude::*,
    text::{clip, count},
    wire::{
        records::{ListRuns, ReadRun, Run, RunStatus, Sources, TestOutcome, TestRecord, TestResult},
        repairs::{ExtendRepair, Verdict},
    },
};

use super::Case;
use crate::{
    failure::Failed,
    objection::{Objection, reason},
    sources,
};

/// The objections that one more run can remove.
pub const SETTLED_BY_A_RUN: [&str; 6] = [
    "run.not_later",
    "run.incomplete",
    "test.not_run",
    "sources.changed_since",
    "run.more_passes",
    "others.not_run",
];

/// How many runs before the edit are searched for other tests that use what changed.
const EARLIER_RUNS: usize = 20;

pub fn read(host: &Host, run_id: &str) -> Result<Run, Fault> {
    host.ask(&ReadRun { run_id: run_id.to_owned(), wait_seconds: 0 })
}

pub fn result<'r>(run: &'r Run, test_id: &str) -> Option<&'r TestResult> {
    run.tests.iter().find(|test| test.id == test_id)
}

/// Whether the run was asked for a folder, file, class or test that holds this one, with no filter.
pub fn selects(run: &Run, test_id: &str) -> bool {
    let request = &run.header.request;
    request.keyword.is_none()
        && request.marker.is_none()
        && request.selection.iter().any(|it| covers(it, test_id))
}

fn covers(selected: &str, test_id: &str) -> bool {
    let (path, inside) = selected.split_at(selected.find("::").unwrap_or(selected.len()));
    let selected = path.replace('\\', "/") + inside;
    let rest = test_id.strip_prefix(selected.trim_start_matches("./").trim_end_matches('/'));
    selected == "." || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', ':', '[']))
}

/// The runs around a repair, newest first.
pub struct History {
    /// On the same sources as the run offered, which is among them.
    pub after: Vec<Run>,
    /// The baseline, its repeats, and the runs before it.
    pub before: Vec<Run>,
    pub baseline_started_at: String,
}

impl History {
    pub fn read(host: &Host, baseline: &Run, offered: &Run) -> Result<Self, Fault> {
        let baseline_started_at = baseline.header.started_at.clone();
        let mut history = Self { after: vec![offered.clone()], before: Vec::new(), baseline_started_at };
        for header in host.ask(&ListRuns { limit: 10_000 })? {
            let is_earlier = header.started_at <= baseline.header.started_at
                || header.sources_id == baseline.header.sources_id;
            if header.run_id == offered.header.run_id {
                continue;
            } else if header.sources_id == offered.header.sources_id {
                history.after.push(read(host, &header.run_id)?);
            } else if is_earlier && history.before.len() < EARLIER_RUNS {
                history.before.push(read(host, &header.run_id)?);
            }
        }
        Ok(history)
    }

    /// The runs on the new sources whose passes count.
    pub fn proofs(&self) -> impl Iterator<Item = &Run> {
        self.after.iter().filter(|Run { header, .. }| {
            header.status == RunStatus::Completed
                && header.changed_during_run.is_empty()
                && header.started_at > self.baseline_started_at
        })
    }
}

impl Case<'_> {
    /// Whether the run can say anything about the repair. If not, no verdict is stored and no cycle is used.
    pub(super) fn is_an_attempt(&mut self, baseline: &Run) -> bool {
        let header = &self.run.header;
        if header.started_at <= baseline.header.started_at {
            let message = "The run is not later than the failure, so it cannot show that an edit mended it.";
            self.objections.push(Objection::unproven("run.not_later", message));
            self.want_run([], self.passes_needed());
        } else if !header.status.has_ended() {
            self.objections.push(Objection::unproven("run.in_progress", "The run is still going."));
        }
        self.objections.is_empty()
    }

    pub(super) fn check_still_current(&mut self, tested: &Sources) -> Result<(), Fault> {
        let mut changed = sources::changed(tested, &sources::current(self.host)?);
        changed.extend(self.run.header.changed_during_run.iter().cloned());
        if let Some(path) = changed.first() {
            let others = match changed.len() - 1 {
                0 => String::new(),
                more => format!(" and {}", count(more, "other")),
            };
            let message = format!(
                "this file{others} changed after the run began, so the run did not test what is there now."
            );
            self.objections.insert(0, Objection::unproven("sources.changed_since", message).in_file(path));
            self.want_run([], self.passes_needed());
        }
        Ok(())
    }

    /// Whether the test passed cleanly in the run offered.
    pub(super) fn check_outcome(&mut self, record: &TestRecord) -> Result<bool, Fault> {
        let header = &self.run.header;
        let message = |result: &TestResult| match &result.message {
            Some(message) => format!(": {}", clip(message.trim_end_matches('.'), 200)),
            None => String::new(),
        };
        let objection = match result(self.run, &self.repair.test_id) {
            Some(result) if result.outcome.is_failure() && result.clean_passes > 0 => {
                let message =
                    format!("The test passed only {} of {} times.", result.clean_passes, result.attempts);
                Objection::refuted("test.flaky", message)
            }
            Some(result) if result.outcome.is_failure() => self.judge_failure(record)?,
            _ if header.status != RunStatus::Completed => {
                self.want_run([], self.passes_needed());
                let cause =
                    header.fault.as_ref().map(|fault| format!(" {}", fault.message)).unwrap_or_default();
                Objection::unproven("run.incomplete", format!("The run did not complete.{cause}"))
            }
            None if selects(self.run, &self.repair.test_id) => Objection::refuted(
                "test.lost",
                "The selection covers the test, yet the run did not collect it.",
            ),
            None => {
                self.want_run([], self.passes_needed());
                Objection::unproven("test.not_run", "The run's selection did not include the test.")
            }
            Some(result) => match result.outcome {
                TestOutcome::Skipped => {
                    Objection::refuted("test.skipped", format!("The test was skipped{}.", message(result)))
                }
                TestOutcome::Xfailed | TestOutcome::Xpassed => Objection::refuted(
                    "test.xfailed",
                    "The test ran as an expected failure, so it can no longer fail.",
                ),
                _ if result.reruns > 0 || result.clean_passes < result.attempts.max(1) => Objection::refuted(
                    "test.rerun",
                    "The test passed only after a failure was retried or set aside.",
                ),
                _ if !header.has_trustworthy_results => {
                    self.want_run([], self.passes_needed());
                    Objection::unproven("run.incomplete", "Not every test of the run reported its result.")
                }
                _ => return Ok(true),
            },
        };
        self.objections.push(objection);
        Ok(false)
    }

    fn judge_failure(&mut self, record: &TestRecord) -> Result<Objection, Fault> {
        let header = &self.run.header;
        let failed = Failed::of(&header.run_id, &self.repair.test_id, record.clone());
        self.check_look_alikes(record)?;
        // A refuted attempt must not move the repair on to a new step, where its cycles would start again.
        let got_further = self.verdict() != Verdict::Refuted && {
            let request =
                ExtendRepair { repair_id: self.repair.repair_id.clone(), run_id: header.run_id.clone() };
            let repair = self.host.ask(&request)?.repair;
            repair.further.last().is_some_and(|step| step.sources_id == header.sources_id)
        };
        let summary = &failed.diagnosis.summary;
        let mut objection = match got_further {
            true => Objection::unproven(
                "test.got_further",
                format!("The test got further and failed again. {summary}"),
            ),
            false => Objection::refuted("test.failed", format!("The test still fails. {summary}")),
        };
        if let Some(line) = record.failure.as_ref().and_then(|failure| failure.stack.last()) {
            (objection.reason.path, objection.reason.line) = (Some(line.path.clone()), Some(line.line));
        }
        Ok(objection)
    }

    pub(super) fn check_passes(&mut self, history: &History) {
        let test_id = &self.repair.test_id;
        let failed_it =
            |run: &&Run| result(run, test_id).is_some_and(|it| it.outcome.is_failure() || it.reruns > 0);
        if let Some(run) = history.after.iter().find(failed_it) {
            // With no edit at all, the baseline itself is such a run, and there is a plainer thing to say.
            if self.run.header.sources_id != self.repair.baseline.sources_id {
                let message = format!("The test failed in {} on these same sources.", run.header.run_id);
                self.objections.push(Objection::refuted("test.flaky", message));
            }
            return;
        }
        let results = history.proofs().filter_map(|run| result(run, test_id));
        let passes = results.fold(0, |passes: u32, result| passes.saturating_add(result.clean_passes));
        let (needed, times) = (self.passes_needed(), count(passes as usize, "time"));
        if passes < needed {
            let message = format!(
                "A failure of timing or staleness can pass by luck, so it needs {needed} passes; there are {passes}."
            );
            if needed > 1 {
                self.objections.push(Objection::unproven("run.more_passes", message));
            }
            self.want_run([], needed - passes);
        } else {
            let message = format!(
                "The test passed {times} in set-up, call and teardown, and never failed on these sources."
            );
            self.grounds.push(reason("test.passed", message));
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_selection_covers_a_test_only_by_whole_names() {
        let covers = |selected| super::covers(selected, "tests/cart_api/test_x.py::test_a[1]");
        assert!(
            [".", ".\\tests\\", "tests/cart_api/test_x.py", "tests/cart_api/test_x.py::test_a"].map(covers)
                == [true; 4]
        );
        assert!(["tests/cart", "tests/cart_api/test_x.py::test"].map(covers) == [false; 2]);
    }
}
