//! `write_report`.

mod diff_lines;
mod failure;
pub mod markdown;
mod view;

use askama::Template;
use failure::Album;
use genxevo_python::LocatorIndex;
use genxevo_sdk::{
    prelude::*,
    text::{clip, count},
    wire::{
        records::{Run, RunStatus},
        repairs::{Judgement, ListRepairs, ReadRepair, Repair, RepairState, Standing, Verdict},
        reports::{ReportFormat, SaveReport},
    },
};
use view::{Group, Html, Markdown, RepairView, Report, RunRow, RunView, Sentence, Status};

use crate::{
    diff,
    failure::{Failed, read_record},
    sources,
    verdict::runs,
};

/// A run's report diagnoses no more failures than this.
const FAILURES: usize = 500;
const DIFF_CHARACTERS: usize = 100_000;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Arguments {
    repair_id: Option<String>,
    /// Instead of repairId
    run_id: Option<String>,
    format: Option<ReportFormat>,
}

pub fn write_report(host: &Host, arguments: Arguments) -> Result<Reply, Fault> {
    let mut writer = Writer { host, album: Album::default() };
    let (subject, report) = match (arguments.repair_id, &arguments.run_id) {
        (Some(repair_id), None) => {
            let standing = host.ask(&ReadRepair { repair_id: repair_id.clone() })?;
            (repair_id, Report { run: None, repairs: vec![writer.repair(&standing)?] })
        }
        (None, Some(run_id)) => (run_id.clone(), writer.run(run_id)?),
        (None, None) => {
            return Err(Fault::missing("The report needs a subject.").remedy("Pass repairId or runId."));
        }
        (Some(_), Some(_)) => {
            return Err(
                Fault::invalid("A report has one subject.").remedy("Pass repairId or runId, not both.")
            );
        }
    };
    let format = arguments.format.unwrap_or_default();
    let (text, images) = match format {
        ReportFormat::Html => (Html { report: &report }.render(), writer.album.images),
        ReportFormat::Markdown => (Markdown { report: &report }.render(), Vec::new()),
    };
    let saved = host.ask(&SaveReport { subject, format, text: text.map_err(Fault::internal)?, images })?;
    let reply = Reply::success(format!("Saved the report as {}.", saved.path));
    let reply = reply.data(json!({"path": saved.path, "format": format}));
    Ok(arguments.run_id.into_iter().fold(reply, Reply::run))
}

struct Writer<'a> {
    host: &'a Host,
    album: Album,
}

impl Writer<'_> {
    fn run(&mut self, run_id: &str) -> Result<Report, Fault> {
        let run = runs::read(self.host, run_id)?;
        if !run.header.status.has_ended() {
            return Err(Fault::invalid("The run is still going.")
                .remedy("Wait for it with get_run, then write the report."));
        }
        let standings = self.host.ask(&ListRepairs { run_id: run_id.to_owned() })?;
        let repairs =
            standings.iter().map(|standing| self.repair(standing)).collect::<Result<Vec<_>, _>>()?;
        let failures: Vec<_> = run.tests.iter().filter(|test| test.outcome.is_failure()).collect();
        let index = LocatorIndex::of_run(self.host, run_id)?;
        let mut groups: Vec<(String, Group)> = Vec::new();
        for test in failures.iter().take(FAILURES) {
            let mut failed = Failed::read(self.host, run_id, &test.id)?;
            failed.diagnosis = failed.diagnosis.with_index(&failed.record, &index);
            let cause = failed.diagnosis.cause(&failed.record);
            let at = groups.iter().position(|(known, _)| *known == cause).unwrap_or_else(|| {
                let pictures = Vec::from_iter(self.album.at_failure(self.host, &failed, None));
                let failure = failure::view(&failed, None, pictures);
                groups.push((cause, Group { failure, tests: Vec::new(), repair: None }));
                groups.len() - 1
            });
            let group = &mut groups[at].1;
            group.tests.push(test.id.clone());
            if let Some(repair) = repairs.iter().rfind(|repair| repair.test_id == test.id)
                && group.repair.as_ref().is_none_or(|(_, status)| status.tone != "good")
            {
                group.repair = Some((repair.id.clone(), repair.status));
            }
        }
        let mut groups: Vec<_> = groups.into_iter().map(|(_, group)| group).collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group.tests.len()));
        // The host attests the run that was read last, and that should be the report's own.
        runs::read(self.host, run_id)?;
        Ok(Report { run: Some(run_view(&run, groups, failures.len())), repairs })
    }

    fn repair(&mut self, standing: &Standing) -> Result<RepairView, Fault> {
        let (host, repair) = (self.host, &standing.repair);
        let judgement = deciding(repair);
        let later =
            judgement.and_then(|judgement| read_record(host, &judgement.run_id, &repair.test_id).ok());
        let index = LocatorIndex::of_run(host, &repair.baseline.run_id)?;
        let mut failures = Vec::new();
        for (at, step) in repair.chain().enumerate() {
            let mut failed = Failed::read(host, &step.run_id, &repair.test_id)?;
            failed.diagnosis = failed.diagnosis.with_index(&failed.record, &index);
            let edited = repair.edits.iter().rfind(|edit| edit.step == at).map(|edit| &edit.locator);
            let new = judgement.and_then(|judgement| judgement.reached.get(at)?.as_ref()).or(edited);
            let before = self.album.at_failure(host, &failed, new);
            let after = later.as_ref().and_then(|record| self.album.at_success(record, new));
            failures.push(failure::view(&failed, new, before.into_iter().chain(after).collect()));
        }
        let reasons = judgement.into_iter().flat_map(|judgement| &judgement.reasons);
        let blocked = standing.blocked.iter().map(ToString::to_string);
        Ok(RepairView {
            id: repair.repair_id.clone(),
            test_id: repair.test_id.clone(),
            opened_at: moment(&repair.opened_at),
            status: status(standing, judgement),
            cycles: format!(
                "{} of {} used",
                standing.cycles_used,
                count(standing.max_cycles as usize, "cycle")
            ),
            failures,
            diff: self.diff(repair, judgement)?,
            reasons: reasons.map(|reason| reason.message.clone()).chain(blocked).map(Sentence).collect(),
            runs: self.runs(repair, judgement)?,
        })
    }

    /// What was judged or, before any verdict, what has changed so far.
    fn diff(&self, repair: &Repair, judgement: Option<&Judgement>) -> Result<String, Fault> {
        let old = sources::of_run(self.host, &repair.baseline.run_id)?;
        let new = match judgement {
            Some(judgement) => sources::of_run(self.host, &judgement.run_id)?,
            None if was_reverted(repair) => return Ok(String::new()),
            None => sources::current(self.host)?,
        };
        let changed = sources::changed(&old, &new);
        let (old, new) =
            (sources::read(self.host, &old, &changed)?, sources::read(self.host, &new, &changed)?);
        Ok(clip(&diff::unified(self.host, &old, &new, &changed), DIFF_CHARACTERS))
    }

    fn runs(&self, repair: &Repair, deciding: Option<&Judgement>) -> Result<Vec<RunRow>, Fault> {
        let mut rows = Vec::new();
        for run_id in &repair.run_ids {
            let run = runs::read(self.host, run_id)?;
            let judgement = repair.judgements.iter().rfind(|judgement| judgement.run_id == *run_id);
            let earlier = judgement.filter(|judgement| Some(*judgement) != deciding);
            rows.push(RunRow {
                id: run_id.clone(),
                role: match repair.chain().position(|step| step.run_id == *run_id) {
                    Some(0) => "Baseline",
                    Some(_) => "Got further",
                    None => "Attempt",
                },
                started_at: moment(&run.header.started_at),
                outcome: runs::result(&run, &repair.test_id).map(|test| test.outcome).into(),
                verdict: judgement.map(|judgement| judgement.verdict.into()),
                note: Sentence(
                    earlier.and_then(|it| Some(it.reasons.first()?.message.clone())).unwrap_or_default(),
                ),
            });
        }
        rows.sort_by(|one, other| one.started_at.cmp(&other.started_at));
        Ok(rows)
    }
}

/// The verdict that the repair's state rests on.
fn deciding(repair: &Repair) -> Option<&Judgement> {
    let is_verified = repair.state == RepairState::Verified;
    repair.judgements.iter().rfind(|judgement| !is_verified || judgement.verdict == Verdict::Verified)
}

fn was_reverted(repair: &Repair) -> bool {
    repair.edits.is_empty() && !repair.rewrites.is_empty()
}

fn status(standing: &Standing, judgement: Option<&Judgement>) -> Status {
    let repair = &standing.repair;
    let is_unchecked =
        judgement.is_some_and(|it| it.reasons.iter().any(|reason| reason.code == "element.unchecked"));
    match (repair.state, judgement.map(|judgement| judgement.verdict)) {
        (RepairState::Verified, _) if is_unchecked => {
            Status { label: "Verified, element unchecked", tone: "warn" }
        }
        (RepairState::Verified, _) => Verdict::Verified.into(),
        _ if standing.blocked.is_some() => Status { label: "Blocked", tone: "bad" },
        (_, None | Some(Verdict::Verified)) if was_reverted(repair) => {
            Status { label: "Reverted", tone: "idle" }
        }
        (RepairState::Closed, _) => Status { label: "Closed", tone: "idle" },
        (_, Some(verdict)) if verdict != Verdict::Verified => verdict.into(),
        _ => Status { label: "Not yet verified", tone: "idle" },
    }
}

fn run_view(Run { header, collection_errors, .. }: &Run, groups: Vec<Group>, failures: usize) -> RunView {
    let outcome = header.outcome;
    let tests = count(outcome.total as usize, "test");
    let headline = match header.status {
        RunStatus::Completed if failures > 0 => {
            format!("{failures} of {tests} failed, from {}", count(groups.len(), "cause"))
        }
        RunStatus::Completed if outcome.is_green => {
            format!("{} of {tests} passed, and none failed", outcome.passed)
        }
        RunStatus::Completed => "No test passed".to_owned(),
        _ => format!("The run did not complete; {failures} of {tests} had failed"),
    };
    let counts = outcome.by_outcome();
    let uncollected =
        collection_errors.iter().map(|error| format!("{}: {}", error.path, clip(&error.message, 2_000)));
    RunView {
        id: header.run_id.clone(),
        started_at: moment(&header.started_at),
        headline,
        selection: clip(&header.request.selection.join(" "), 300),
        counts: counts.into_iter().filter(|(number, _)| *number > 0).collect(),
        problems: header.fault.iter().map(ToString::to_string).chain(uncollected).collect(),
        groups,
        omitted: failures.saturating_sub(FAILURES),
    }
}

/// `2026-03-01 09:30:00 UTC` from ISO 8601.
fn moment(timestamp: &str) -> String {
    format!("{} UTC", timestamp.get(..19).unwrap_or(timestamp).replace('T', " "))
}
