//! The order of the repairs. They are made one at a time, so that each is kept or reverted on its own.

mod attempt;

use attempt::Attempt;
use genxevo_wire::{Fault, records::TestOutcome, runner::StartRun};
use serde_json::{Value, json};

use super::{
    outcome::{Edit, Fate, Outcome, Row},
    tools::{Culprit, Test, Tools},
};

/// A test that has failed, as last seen on sources that were kept.
struct Case {
    run_id: String,
    test: Test,
    /// Absent until this failure has been looked at.
    row: Option<Row>,
}

struct Mending<'a> {
    tools: &'a Tools,
    request: &'a StartRun,
    cases: Vec<Case>,
    outcome: Outcome,
}

pub async fn mend(tools: &Tools, request: &StartRun, apply: bool) -> Outcome {
    let outcome = Outcome { format_version: 1, apply, ..Outcome::default() };
    let mut mending = Mending { tools, request, cases: Vec::new(), outcome };
    let stopped = mending.work().await.err();
    let Mending { cases, mut outcome, .. } = mending;
    outcome.interrupted = tools.interrupted() && !outcome.is_green;
    outcome.error = stopped.filter(|fault| *fault != Fault::cancelled());
    let untried = |test: &Test| row(test, Fate::NotTried, "The command stopped before it came to this test.");
    outcome.tests = cases.into_iter().map(|case| case.row.unwrap_or_else(|| untried(&case.test))).collect();
    outcome.tests.sort_by_key(|row| row.result);
    if let Some(run_id) = outcome.run_id.as_ref().filter(|_| !outcome.tests.is_empty()) {
        tools.doing("Writing the report");
        match tools.ask::<Value>("write_report", json!({"runId": run_id})).await {
            Ok(written) => outcome.report = written["path"].as_str().map(|path| tools.absolute(path)),
            Err(fault) => tools.say(&format!("warning: No report was written. {fault}")),
        }
    }
    outcome
}

impl Mending<'_> {
    async fn work(&mut self) -> Result<(), Fault> {
        self.run_selection("Running the selection").await?;
        loop {
            while let Some(at) = self.cases.iter().position(|case| case.row.is_none()) {
                if self.tools.interrupted() {
                    return Err(Fault::cancelled());
                }
                self.examine(at).await?;
            }
            // With a failure known to remain, a run of everything could not end green.
            let remains = self.cases.iter().any(|case| case.test.outcome.is_failure());
            if remains || self.outcome.last_run_summary.is_some() {
                return Ok(());
            }
            self.run_selection("Running the selection again").await?;
        }
    }

    async fn run_selection(&mut self, activity: &str) -> Result<(), Fault> {
        self.tools.doing(activity);
        let mut arguments = json!(self.request);
        if let Some(fields) = arguments.as_object_mut() {
            fields.retain(|name, value| {
                !value.is_null()
                    && ["selection", "keyword", "marker", "workers", "timeoutSeconds"]
                        .contains(&name.as_str())
            });
        }
        let run = self.tools.run(arguments).await?;
        self.tools.say(&run.summary);
        self.outcome.run_id.get_or_insert_with(|| run.id.clone());
        self.outcome.is_green = run.green;
        self.outcome.last_run_summary = Some(run.summary.clone());
        self.outcome.collection_errors = run.uncollected.clone();
        for test in run.tests.iter().filter(|test| test.outcome.is_failure()) {
            match self.cases.iter_mut().find(|case| case.test.id == test.id) {
                // A second repair of one test could go on for ever, with each undoing the last.
                Some(case) => {
                    let reason =
                        format!("It passed after the edits, but fails in the whole selection. {}", why(test));
                    let earlier = case.row.take().unwrap_or_else(|| row(test, Fate::NeedsPerson, ""));
                    case.row = Some(Row { result: Fate::NeedsPerson, reason, ..earlier });
                    case.test = test.clone();
                }
                None => self.cases.push(Case { run_id: run.id.clone(), test: test.clone(), row: None }),
            }
        }
        Ok(())
    }

    async fn examine(&mut self, at: usize) -> Result<(), Fault> {
        let (run_id, test) = (self.cases[at].run_id.clone(), self.cases[at].test.clone());
        let Some(culprit) = broken_locator(&test) else {
            self.cases[at].row = Some(row(&test, Fate::LeftAlone, &why(&test)));
            return Ok(());
        };
        self.tools.doing(&format!("Looking for {}", culprit.locator));
        let locator = match self.suggest(&run_id, &test.id).await {
            Ok(locator) => locator,
            Err((result, reason, candidates)) => {
                self.cases[at].row = Some(Row { candidates, ..row(&test, result, &reason) });
                return Ok(());
            }
        };
        if !self.outcome.apply {
            let place = culprit.defined_at.as_ref();
            let (path, line) = (place.map(|place| place.path.clone()), place.map(|place| place.line));
            let edits = vec![Edit { path, line, from: culprit.locator.clone(), to: locator }];
            self.cases[at].row = Some(Row { edits, ..row(&test, Fate::Proposed, "") });
            return Ok(());
        }

        self.tools.say(&test.id);
        let mut attempt = Attempt::default();
        let verdict = self.repair(&mut attempt, &run_id, &test, locator).await;
        let (result, reason) = match &verdict {
            Ok(note) => (Fate::Mended, note.clone()),
            Err(reason) if attempt.applied.is_empty() => (Fate::NeedsPerson, reason.clone()),
            Err(reason) => (Fate::Reverted, reason.clone()),
        };
        self.cases[at].row = Some(Row {
            repair_id: Some(attempt.repair_id.clone()).filter(|id| !id.is_empty()),
            edits: attempt.applied.iter().map(|applied| applied.edit.clone()).collect(),
            candidates: std::mem::take(&mut attempt.candidates),
            ..row(&test, result, &reason)
        });
        match result {
            Fate::Mended => {
                self.tools.say("  verified");
                self.keep(&attempt, &test.id);
            }
            Fate::Reverted => {
                if let Err(fault) = self.revert(&attempt).await {
                    self.cases[at].row.iter_mut().for_each(|row| row.result = Fate::NeedsPerson);
                    return Err(fault);
                }
                self.tools.say(&format!("  reverted: {reason}"));
            }
            _ => self.tools.say(&format!("  not changed: {reason}")),
        }
        Ok(())
    }

    /// Takes in what the runs of a verified repair show of the other failing tests.
    fn keep(&mut self, attempt: &Attempt, test_id: &str) {
        self.outcome.last_run_summary = None;
        self.outcome.diff.extend(attempt.applied.iter().map(|applied| applied.diff.as_str()));
        for (run, now) in attempt.runs.iter().flat_map(|run| run.tests.iter().map(move |test| (run, test))) {
            let Some(case) = self.cases.iter_mut().find(|case| case.test.id == now.id) else { continue };
            if now.id != test_id && case.test.outcome.is_failure() {
                let broken = broken_locator(&case.test);
                if now.outcome == TestOutcome::Passed {
                    case.row = Some(match broken {
                        Some(_) => Row {
                            repair_id: Some(attempt.repair_id.clone()),
                            ..row(&case.test, Fate::Mended, &format!("By the repair of {test_id}."))
                        },
                        None => row(
                            &case.test,
                            Fate::Flaky,
                            &format!("It passed in a later run. {}", why(&case.test)),
                        ),
                    });
                } else if broken != broken_locator(now) {
                    case.row = None;
                }
            } else if now.outcome.is_failure()
                && let Some(row) = &mut case.row
            {
                row.result = Fate::NeedsPerson;
                row.reason = format!("It passed, but fails since the repair of {test_id}. {}", why(now));
            }
            (case.run_id, case.test) = (run.id.clone(), now.clone());
        }
    }

    async fn revert(&mut self, attempt: &Attempt) -> Result<(), Fault> {
        let arguments = json!({"repairId": attempt.repair_id, "revert": true});
        let Err(fault) = self.tools.ask::<Value>("apply_repair", arguments).await else { return Ok(()) };
        self.outcome.last_run_summary = None;
        self.outcome.diff.extend(attempt.applied.iter().map(|applied| applied.diff.as_str()));
        let message = format!("An unverified edit could not be reverted. {}", fault.message);
        Err(Fault { message, ..fault }.remedy("Undo it by hand; it is at the end of the diff."))
    }
}

fn broken_locator(test: &Test) -> Option<&Culprit> {
    test.diagnosis.as_ref().filter(|diagnosis| diagnosis.kind == "locatorNotFound")?.locator.as_ref()
}

fn why(test: &Test) -> String {
    let diagnosed = test.diagnosis.as_ref().map(|diagnosis| diagnosis.summary.clone());
    diagnosed.or_else(|| test.message.clone()).unwrap_or_default()
}

fn row(test: &Test, result: Fate, reason: &str) -> Row {
    Row {
        id: test.id.clone(),
        result,
        kind: test.diagnosis.as_ref().map_or("unknown", |diagnosis| &diagnosis.kind).to_owned(),
        reason: reason.to_owned(),
        repair_id: None,
        edits: Vec::new(),
        candidates: Vec::new(),
    }
}
