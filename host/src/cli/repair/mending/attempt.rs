//! One repair: suggest, apply and rerun along a test's broken locators, then verify.

use genxevo_wire::{Category, Fault, Locator};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Mending, broken_locator, why};
use crate::cli::repair::{
    outcome::{Choice, Edit, Fate},
    tools::{self, Culprit, Run, Test},
};

/// Bounds the edits in one test, and the extra runs that one verdict may ask for.
const LONGEST_CHAIN: usize = 25;
const EXTRA_RUNS: usize = 4;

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
pub(super) struct Applied {
    #[serde(flatten)]
    pub edit: Edit,
    pub diff: String,
}

/// One repair in the making.
#[derive(Default)]
pub(super) struct Attempt {
    pub repair_id: String,
    pub applied: Vec<Applied>,
    /// Those made since the last edit.
    pub runs: Vec<Run>,
    /// What a person may choose from, where the chain stopped.
    pub candidates: Vec<Choice>,
}

impl Mending<'_> {
    /// The locator to apply, or else the test's fate, the reason and what a person may choose from.
    pub(super) async fn suggest(
        &self,
        run_id: &str,
        test_id: &str,
    ) -> Result<Locator, (Fate, String, Vec<Choice>)> {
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
    pub(super) async fn repair(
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
}
