//! The order of the calls. Repairs are made one at a time, so that each is kept or reverted on its own.

use genxevo_wire::{Category, Fault, Locator, records::TestOutcome, runner::StartRun};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    outcome::{Choice, Edit, Fate, Outcome, Row},
    tools::{self, Culprit, Run, Test, Tools},
};

/// Bounds the edits in one test, and the extra runs that one verdict may ask for.
const LONGEST_CHAIN: usize = 25;
const EXTRA_RUNS: usize = 4;

/// A test that has failed, as last seen on sources that were kept.
struct Case {
    run_id: String,
    test: Test,
    /// Absent until this failure has been looked at.
    row: Option<Row>,
}

#[derive(Deserialize)]
struct Suggestion {
    verdict: String,
    candidates: Vec<Candidate>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Candidate {
    element: String,
    #[serde(default)]
    context_changed: bool,
    #[serde(default)]
    locators: Vec<Locator>,
}

#[derive(Deserialize)]
struct Applied {
    #[serde(flatten)]
    edit: Edit,
    diff: String,
}

/// One repair in the making.
#[derive(Default)]
struct Attempt {
    repair_id: String,
    applied: Vec<Applied>,
    /// Those made since the last edit.
    runs: Vec<Run>,
    /// What a person may choose from, where the chain stopped.
    candidates: Vec<Choice>,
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

    /// The locator to apply, or else the test's fate, the reason and what a person may choose from.
    async fn suggest(&self, run_id: &str, test_id: &str) -> Result<Locator, (Fate, String, Vec<Choice>)> {
        let envelope = self.tools.call("suggest_locators", json!({"runId": run_id, "testId": test_id})).await;
        let suggestion: Suggestion =
            (envelope.error().map_or_else(|| tools::data(&envelope), |fault| Err(fault.clone())))
                .map_err(|fault| (Fate::NeedsPerson, fault.message, Vec::new()))?;
        let best = suggestion.candidates.first().filter(|best| !best.context_changed);
        match (suggestion.verdict.as_str(), best.and_then(|best| best.locators.first())) {
            ("found", Some(locator)) => Ok(locator.clone()),
            ("gone", _) => Err((Fate::LeftAlone, envelope.summary, Vec::new())),
            _ => {
                let choices = suggestion.candidates.into_iter().map(|candidate| Choice {
                    element: candidate.element,
                    locator: candidate.locators.into_iter().next(),
                });
                Err((Fate::NeedsPerson, envelope.summary, choices.collect()))
            }
        }
    }

    /// Edits while the test has further broken locators, then verifies the chain as one. Gives a caveat
    /// for a verified repair, and the reason for any other.
    async fn repair(
        &self,
        attempt: &mut Attempt,
        run_id: &str,
        test: &Test,
        first: Locator,
    ) -> Result<String, String> {
        let said = |fault: Fault| {
            if self.tools.interrupted() { "Interrupted.".to_owned() } else { fault.to_string() }
        };
        let opened: Value =
            self.tools.ask("open_repair", json!({"runId": run_id, "testId": test.id})).await.map_err(said)?;
        attempt.repair_id = opened["repairId"].as_str().unwrap_or_default().to_owned();
        let (mut run_id, mut failing, mut locator) = (run_id.to_owned(), test.clone(), first);
        let mut selection = vec![test.id.clone()];
        let mut stopped_by = None;
        for _ in 0..LONGEST_CHAIN {
            let arguments = json!({"repairId": attempt.repair_id, "runId": run_id, "locator": locator});
            let applied: Applied = self.tools.ask("apply_repair", arguments).await.map_err(said)?;
            if !applied.diff.is_empty() {
                self.tools.say(&format!("  {}", applied.edit));
                attempt.applied.push(applied);
            }
            // verify_repair would ask for the tests that share the locator; running them now saves a run.
            let sharing =
                self.cases.iter().filter(|case| broken_locator(&case.test) == broken_locator(&failing));
            let sharing: Vec<_> =
                sharing.map(|case| &case.test.id).filter(|id| !selection.contains(id)).collect();
            selection.extend(sharing.into_iter().cloned());
            let run = self.rerun(json!({"selection": selection})).await.map_err(said)?;
            let now = run.tests.iter().find(|now| now.id == test.id && now.outcome.is_failure()).cloned();
            run_id.clone_from(&run.id);
            attempt.runs = vec![run];
            let Some(now) = now else { break };
            let is_further = |next: &Culprit| {
                Some(next) != broken_locator(&failing)
                    && (next.locator.by, &next.locator.value) != (locator.by, &locator.value)
            };
            if !broken_locator(&now).is_some_and(is_further) {
                stopped_by = Some(format!("The test still fails. {}", why(&now)));
                break;
            }
            match self.suggest(&run_id, &test.id).await {
                Ok(next) => (failing, locator) = (now, next),
                Err((_, reason, candidates)) => {
                    attempt.candidates = candidates;
                    stopped_by = Some(format!("The test got further, and fails again. {reason}"));
                    break;
                }
            }
        }
        // Also for a chain that stopped short, so that the repair's record holds its verdict.
        let verdict = self.verify(attempt, run_id).await;
        verdict.map_err(|fault| match stopped_by {
            Some(reason) => reason,
            None if opened["reopened"] == true && fault.category == Category::Verification => format!(
                "{fault} This repair dates from an earlier failure; to accept what has changed since, run \
                 `genxevo reset-repair {} --workspace DIR --close`.",
                attempt.repair_id
            ),
            None => said(fault),
        })
    }

    async fn verify(&self, attempt: &mut Attempt, mut run_id: String) -> Result<String, Fault> {
        let mut extra_runs = 0..EXTRA_RUNS;
        loop {
            self.tools.doing("Verifying");
            let verdict = self
                .tools
                .call("verify_repair", json!({"repairId": attempt.repair_id, "runId": run_id}))
                .await;
            let Some(fault) = verdict.error() else {
                let caveats = verdict.warnings.iter().filter(|warning| warning.code.starts_with("repair."));
                return Ok(caveats.map(|warning| warning.message.as_str()).collect::<Vec<_>>().join(" "));
            };
            let wanted = verdict.next_actions.first().filter(|action| action.tool == "genxevo_run_tests");
            match wanted.and_then(|action| action.arguments.clone()) {
                Some(arguments) if fault.code == "repair.unproven" && extra_runs.next().is_some() => {
                    let run = self.rerun(arguments).await?;
                    run_id.clone_from(&run.id);
                    attempt.runs.push(run);
                }
                // A verdict's remedy speaks to an agent that edits by hand; the limit's is for the operator.
                _ if fault.code == "repair.cycle_limit" => return Err(fault.clone()),
                _ => return Err(Fault { remediation: None, ..fault.clone() }),
            }
        }
    }

    async fn rerun(&self, mut arguments: Value) -> Result<Run, Fault> {
        self.tools.doing("Rerunning");
        if let Some(seconds) = self.request.timeout_seconds {
            arguments["timeoutSeconds"] = seconds.into();
        }
        self.tools.run(arguments).await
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
