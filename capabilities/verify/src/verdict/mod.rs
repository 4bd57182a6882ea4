//! `verify_repair`.

mod checked_text;
mod hiding;
mod identity;
mod others;
mod reply;
pub mod runs;
mod steps;

use std::collections::{BTreeSet, HashSet};

use genxevo_sdk::{
    prelude::*,
    text::count,
    wire::{
        records::{Run, Sources, TestRecord},
        repairs::{Judgement, ReadRepair, Reason, RecordVerdict, Repair, Verdict},
    },
};
pub use identity::look_alike;

use crate::{
    changes::{self, Allowed, Findings, Observed},
    failure::{Failed, read_record},
    objection::{Objection, reason},
    open::blocked,
    sources,
};

/// More reasons or changes than this are counted and not listed.
const LISTED: usize = 15;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Arguments {
    repair_id: String,
    /// A run made after the edit
    run_id: String,
}

/// The arguments of `run_tests` for this selection.
pub fn rerun(selection: Vec<String>, repeat: u32) -> Value {
    match repeat {
        0 | 1 => json!({"selection": selection}),
        _ => json!({"selection": selection, "repeat": repeat}),
    }
}

/// A repair, the run that is offered as its proof, and what has been concluded so far.
struct Case<'a> {
    host: &'a Host,
    repair: &'a Repair,
    run: &'a Run,
    /// The baseline's failure, then the further ones.
    chain: Vec<Failed>,
    allowed: Vec<Allowed>,
    objections: Vec<Objection>,
    /// What was checked and holds.
    grounds: Vec<Reason>,
    /// The changed locators that no fingerprint vouches for.
    unchecked: Vec<Locator>,
    reached: Vec<Option<Locator>>,
    /// The other tests that must still run, and how often the selection must pass.
    wanted: Option<(BTreeSet<String>, u32)>,
}

pub fn verify_repair(host: &Host, Arguments { repair_id, run_id }: Arguments) -> Result<Reply, Fault> {
    let standing = host.ask(&ReadRepair { repair_id: repair_id.clone() })?;
    if let Some(reply) = blocked(&standing) {
        return Ok(reply.run(run_id));
    }
    let repair = &standing.repair;
    let (baseline, run) = (runs::read(host, &repair.baseline.run_id)?, runs::read(host, &run_id)?);
    let chain = repair.chain().map(|step| Failed::read(host, &step.run_id, &repair.test_id));
    let mut case = Case {
        host,
        repair,
        run: &run,
        chain: chain.collect::<Result<_, _>>()?,
        allowed: Vec::new(),
        objections: Vec::new(),
        grounds: Vec::new(),
        unchecked: Vec::new(),
        reached: Vec::new(),
        wanted: None,
    };

    if !case.is_an_attempt(&baseline) {
        return Ok(case.reply(&case.judgement(), &standing));
    }
    case.examine(&baseline)?;
    // The host attests the run that was read last, and that should be the one offered.
    runs::read(host, &run_id)?;
    let judgement = case.judgement();
    let standing = host.ask(&RecordVerdict { repair_id, judgement: judgement.clone() })?;
    Ok(case.reply(&judgement, &standing))
}

impl Case<'_> {
    fn examine(&mut self, baseline: &Run) -> Result<(), Fault> {
        let (host, run_id) = (self.host, &self.run.header.run_id);
        let (old, new) = (sources::of_run(host, &baseline.header.run_id)?, sources::of_run(host, run_id)?);
        let result = runs::result(self.run, &self.repair.test_id);
        let record =
            result.map(|_| read_record(host, run_id, &self.repair.test_id)).transpose()?.unwrap_or_default();
        let findings = self.compare(&old, &new, &record)?;
        (self.allowed, self.objections) = (findings.allowed, findings.objections);
        self.check_still_current(&new)?;
        if !self.check_outcome(&record)? {
            return Ok(());
        }
        let history = runs::History::read(host, baseline, self.run)?;
        self.check_passes(&history);
        if old.sources_id == new.sources_id {
            let message = "The sources are as they were at the failure, so the pass is not the work of a repair: \
                           the application or its timing changed.";
            self.objections.push(Objection::unproven("sources.unchanged", message));
            return Ok(());
        }
        self.check_relevance(&record);
        self.check_steps(&record)?;
        self.check_others(&history, &new)
    }

    fn compare(&self, old: &Sources, new: &Sources, record: &TestRecord) -> Result<Findings, Fault> {
        let changed = sources::changed(old, new);
        if changed.is_empty() {
            return Ok(Findings::default());
        }
        let context = sources::context(self.host, new, &changed)?;
        let (mut before, mut after) = (context.clone(), context);
        before.extend(sources::read(self.host, old, &changed)?);
        after.extend(sources::read(self.host, new, &changed)?);
        let sought = |record: &TestRecord| -> HashSet<String> {
            record.steps.iter().filter_map(|step| Some(step.locator.as_ref()?.value.clone())).collect()
        };
        let failures = self.chain.iter().filter_map(|failed| failed.record.failure.as_ref());
        let assertions = failures.filter(|failure| failure.exception == "AssertionError");
        let observed = Observed {
            sought_before: self.chain.iter().flat_map(|failed| sought(&failed.record)).collect(),
            sought_after: sought(record),
            failed_assertion: assertions.map(|failure| format!("{}\n", failure.message)).collect(),
        };
        Ok(changes::classify(&before, &after, &changed, &observed, &|path, text| {
            sources::redacted_lines(self.host, path, text)
        }))
    }

    /// A pass proves nothing about changes that the test never meets.
    fn check_relevance(&mut self, record: &TestRecord) {
        let own_function = function_name(&self.repair.test_id);
        let bears_on_test = |allowed: &Allowed| match (&allowed.locators, allowed.function.as_deref()) {
            (Some((_, new)), _) => {
                record.steps.iter().filter_map(|step| step.locator.as_ref()).any(|it| new.matches(it))
            }
            (None, Some(function)) => !function.starts_with("test") || function == own_function,
            (None, None) => true,
        };
        if self.objections.iter().all(|it| it.reason.path.is_none())
            && !self.allowed.iter().any(bears_on_test)
        {
            let message = "No locator, wait or frame switch that this test uses has changed, so the pass is not \
                           the work of a repair.";
            self.objections.push(Objection::unproven("change.unrelated", message));
        }
    }

    fn want_run(&mut self, tests: impl IntoIterator<Item = String>, repeat: u32) {
        let (selection, passes) = self.wanted.get_or_insert_default();
        selection.extend(tests);
        *passes = repeat.max(*passes);
    }

    fn passes_needed(&self) -> u32 {
        self.chain.iter().map(|failed| failed.diagnosis.kind.passes_needed()).max().unwrap_or(1)
    }

    fn verdict(&self) -> Verdict {
        self.objections.iter().map(|objection| objection.verdict).max().unwrap_or(Verdict::Verified)
    }

    fn judgement(&self) -> Judgement {
        let verdict = self.verdict();
        let mut objections = self.objections.clone();
        objections.sort_by_key(|objection| std::cmp::Reverse(objection.verdict));
        let mut reasons: Vec<_> = objections.into_iter().map(|objection| objection.reason).collect();
        if verdict == Verdict::Verified {
            let changes = count(self.allowed.len(), "change");
            let message =
                format!("The sources differ by {changes}, all to locators, waits or frame switches.");
            reasons = self.grounds.iter().cloned().chain([reason("change.allowed", message)]).collect();
        }
        reasons.dedup();
        if reasons.len() > LISTED {
            let more = reasons.split_off(LISTED).len();
            reasons.push(reason("reasons.omitted", format!("{} left out.", count(more, "more reason"))));
        }
        Judgement {
            run_id: self.run.header.run_id.clone(),
            verdict,
            reasons,
            changes: self.allowed.iter().take(LISTED).map(|allowed| allowed.change.clone()).collect(),
            reached: self.reached.clone(),
        }
    }
}

/// The `test_total` of `tests/test_cart.py::TestCart::test_total[euro]`.
fn function_name(test_id: &str) -> &str {
    let without_parameters =
        test_id.split_once("::").map_or(test_id, |(_, rest)| rest.split('[').next().unwrap_or(rest));
    without_parameters.rsplit("::").next().unwrap_or_default()
}
