//! A verdict in words, with what to do next.

use genxevo_sdk::{
    prelude::*,
    wire::repairs::{Judgement, Standing, Verdict},
};

use super::{Case, others, rerun, runs};
use crate::{changes::Allowed, failure::Failed, objection::Objection, open::standing_data};

impl Case<'_> {
    pub(super) fn reply(&self, judgement: &Judgement, standing: &Standing) -> Reply {
        let (id, test, run_id) = (&self.repair.repair_id, &self.repair.test_id, &judgement.run_id);
        let first = judgement.reasons.first().map_or("", |reason| &reason.message);
        let summary = match judgement.verdict {
            Verdict::Verified => {
                format!("Verified: {test} passes, and only locators, waits or frame switches changed.")
            }
            Verdict::Unproven => format!("Unproven. {first}"),
            Verdict::Refuted => format!("Refuted. {first}"),
        };
        let reply = Reply::success(&summary).run(run_id).data(standing_data(standing)).data(json!({
            "verdict": judgement.verdict,
            "reasons": judgement.reasons,
            "changes": judgement.changes,
            "changeCount": self.allowed.len(),
        }));
        let report = |reply: Reply, why| reply.next("genxevo_write_report", why, json!({"repairId": id}));
        let failed = |reply: Reply, remedy: &str| {
            let code = format!("repair.{}", judgement.verdict.as_str());
            reply.failed(Fault::new(Category::Verification, code, &summary).remedy(remedy))
        };
        let has = |code: &str| judgement.reasons.iter().any(|reason| reason.code == code);
        let failure = json!({"runId": run_id, "testId": test});
        match (judgement.verdict, self.settling_run()) {
            (Verdict::Verified, _) => report(self.qualified(reply), "Write the repair up for its reviewer."),
            (Verdict::Refuted, _) if standing.blocked.is_some() => report(
                failed(reply, "That was the last cycle. Undo the attempt and stop."),
                "Hand the attempts to a person.",
            ),
            (Verdict::Refuted, _) if has("test.failed") => {
                let reply = failed(reply, "Undo this attempt, and read the new failure before trying again.");
                reply.next("genxevo_get_run", "Read the new failure.", failure)
            }
            (Verdict::Refuted, _) => {
                let remedy = "Undo what the reasons name. If no locator, wait or frame switch mends the test, \
                              report the failure as a defect.";
                report(failed(reply, remedy), "Hand the failure to a person.")
            }
            (Verdict::Unproven, _) if has("run.in_progress") => {
                let reply = failed(reply, "Wait for the run to end, then verify again.");
                reply.next("genxevo_get_run", "Wait for the run to end.", json!({"runId": run_id}))
            }
            (Verdict::Unproven, _) if has("test.got_further") => {
                let reply = failed(
                    reply,
                    "Keep the edit, mend the next step in this same repair, rerun and verify again.",
                );
                match Failed::read(self.host, run_id, test).map(|failed| failed.diagnosis.kind) {
                    Ok(genxevo_diagnosis::Kind::LocatorNotFound) => reply.next(
                        "genxevo_suggest_locators",
                        "Find the next broken locator's element.",
                        failure,
                    ),
                    _ => reply.next("genxevo_get_run", "Read the next failure.", failure),
                }
            }
            (Verdict::Unproven, Some(arguments)) => {
                let reply = failed(reply, "Make the run that nextActions holds, then verify with its id.");
                reply.next(
                    "genxevo_run_tests",
                    "This run can settle it; then call verify_repair again.",
                    arguments,
                )
            }
            (Verdict::Unproven, None) => {
                let remedy = format!(
                    "Undo what the reasons name, or leave it to a person. One who accepts these changes can run \
                     `genxevo reset-repair {id} --workspace DIR --close`, after which a new repair starts from them."
                );
                report(failed(reply, &remedy), "Hand the change to a person.")
            }
        }
    }

    /// The arguments of the run that is wanted, unless something stands that no run could settle.
    fn settling_run(&self) -> Option<Value> {
        let settles =
            |objection: &Objection| runs::SETTLED_BY_A_RUN.contains(&objection.reason.code.as_str());
        let is_stale =
            self.objections.iter().any(|objection| objection.reason.code == "sources.changed_since");
        let (others, repeat) =
            self.wanted.clone().filter(|_| is_stale || self.objections.iter().all(settles))?;
        Some(rerun(others::selection(&self.repair.test_id, others), repeat))
    }

    fn qualified(&self, mut reply: Reply) -> Reply {
        if !self.unchecked.is_empty() {
            let locators: Vec<_> = self.unchecked.iter().take(5).map(Locator::to_string).collect();
            let message = format!(
                "No passing run recorded the element that was meant, so nothing shows that {} reaches it. \
                 Have a person look at the report.",
                locators.join(" or ")
            );
            reply = reply.partial(Warning::new("repair.identity_unchecked", message));
        }
        let is_sleep = |allowed: &&Allowed| {
            allowed.change.description.starts_with("added") && allowed.change.description.contains("sleep(")
        };
        if let Some(Allowed { change, .. }) = self.allowed.iter().find(is_sleep) {
            let message = format!(
                "{}:{} sleeps for a fixed time. An explicit wait is faster and safer.",
                change.path, change.line
            );
            reply = reply.warn(Warning::new("repair.fixed_sleep", message));
        }
        reply
    }
}
