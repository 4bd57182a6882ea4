//! A run's tests, failures first, and the list of recent runs.

use genxevo_sdk::{
    paging,
    prelude::*,
    text::{clip, count},
    wire::records::{ListRuns, Run, TestOutcome, TestResult},
};

use crate::{advice, failures::Failures, status};

/// The bytes that a reply may take before the host adds its own fields and frames the evidence.
const REPLY_LIMIT: usize = 18_200;
/// Grouping reads every failure's record, so it stops here. Later pages still get their diagnoses.
const GROUPED_FAILURES: usize = 500;
/// More failures than this never fit one reply.
const FAILURES_IN_A_REPLY: usize = 80;
const ADVISED_CAUSES: usize = 3;

pub fn of_run(host: &Host, run: &Run, cursor: Option<&str>) -> Result<Reply, Fault> {
    let run_id = run.header.run_id.as_str();
    let offset = paging::offset(cursor)?;
    let mut tests: Vec<_> = run.tests.iter().collect();
    tests.sort_by_key(|test| rank(test));
    let failed: Vec<_> =
        tests.iter().filter(|test| test.outcome.is_failure()).map(|test| test.id.clone()).collect();
    let (grouped, ungrouped) = failed.split_at(failed.len().min(GROUPED_FAILURES));
    let on_this_page = failed.iter().enumerate().skip(offset).take(FAILURES_IN_A_REPLY);
    let beyond: Vec<_> =
        on_this_page.filter(|(at, _)| *at >= grouped.len()).map(|(_, id)| id.clone()).collect();

    let mut failures = Failures::new(host, run_id);
    failures.load(grouped);
    failures.load(&beyond);
    let groups = failures.groups(grouped);
    let shared: Vec<_> = groups.iter().filter(|group| group.len() > 1).collect();

    let mut reply = status::reply(run);
    if groups.len() < failed.len() && ungrouped.is_empty() && failures.unreadable.is_none() {
        reply.summary += &format!(" The failures have {}.", count(groups.len(), "cause"));
    }
    if !ungrouped.is_empty() {
        let message = format!("Only the first {GROUPED_FAILURES} of {} failures are grouped.", failed.len());
        reply = reply.warn(Warning::new("run.grouping_limited", message));
    }
    if let Some(fault) = &failures.unreadable {
        reply =
            reply.warn(Warning::new("run.record_unreadable", format!("A failure has no diagnosis. {fault}")));
    }
    if offset == 0 {
        let firsts = groups.iter().filter_map(|group| group.first());
        let mut advised: Vec<_> = firsts.filter_map(|id| Some((*id, failures.get(id)?))).collect();
        advised.sort_by_key(|(_, failed)| failed.diagnosis.kind);
        let actions = advised.iter().map(|(id, failed)| advice::next_action(run_id, id, failed, None));
        reply.next_actions.extend(paging::slice(actions.take(ADVISED_CAUSES), None, 2_000)?.items);
    }
    let described = shared.iter().enumerate().map(|(at, group)| describe_group(at + 1, group, &failures));
    let described = paging::slice(described, None, 3_000)?.items;
    let shared = &shared[..described.len()];
    reply = reply.data(json!({"groups": described, "causes": groups.len()}));

    let used = json!(reply).to_string().len() + 400 * reply.evidence.len();
    let rows = tests.iter().skip(offset).map(|test| {
        let mut row = describe_test(test, &failures, 3);
        if let Some(at) = shared.iter().position(|group| group.contains(&test.id.as_str())) {
            row["group"] = (at + 1).into();
        }
        // What is removed here, get_run gives with a testId. The room goes to more tests.
        if let Some(diagnosis) = row.get_mut("diagnosis").and_then(Value::as_object_mut) {
            diagnosis.shift_remove("step");
            if let Some(failed) = failures.get(&test.id) {
                let NextAction { tool, arguments, .. } = advice::next_action(run_id, &test.id, failed, None);
                diagnosis.insert("nextAction".into(), json!({"tool": tool, "arguments": arguments}));
            }
            let locator = diagnosis.get_mut("locator").and_then(Value::as_object_mut);
            locator
                .filter(|locator| locator.contains_key("definedAt"))
                .map(|locator| locator.shift_remove("usedAt"));
            row.as_object_mut().map(|row| row.shift_remove("message"));
        }
        row
    });
    let rows = paging::slice(rows, None, REPLY_LIMIT.saturating_sub(used))?.items;
    let end = offset.saturating_add(rows.len());
    reply = reply.data(json!({"tests": rows}));
    if end < tests.len() {
        let reason = format!(
            "{} not shown, {} of them failures.",
            count(tests.len() - end, "test"),
            failed.len().saturating_sub(end)
        );
        let arguments = json!({"runId": run_id, "cursor": end.to_string(), "waitSeconds": 0});
        reply = reply.data(json!({"nextCursor": end.to_string()})).next("genxevo_get_run", reason, arguments);
    }
    Ok(reply)
}

/// Failures, then whatever else deserves a look, then plain passes.
fn rank(test: &TestResult) -> u8 {
    match test.outcome {
        TestOutcome::Failed | TestOutcome::Errored => 0,
        TestOutcome::Passed if test.reruns == 0 => 2,
        _ => 1,
    }
}

pub fn describe_test(test: &TestResult, failures: &Failures, other_users: usize) -> Value {
    let mut row = json!({"id": test.id, "outcome": test.outcome, "durationMs": test.duration_ms});
    if test.attempts > 1 {
        row["attempts"] = test.attempts.into();
        row["cleanPasses"] = test.clean_passes.into();
    }
    if test.reruns > 0 {
        row["reruns"] = test.reruns.into();
    }
    if let Some(message) = &test.message {
        row["message"] = clip(message, 200).into();
    }
    if let Some(diagnosis) = failures.describe(&test.id, other_users) {
        row["diagnosis"] = diagnosis;
    }
    row
}

fn describe_group(id: usize, tests: &[&str], failures: &Failures) -> Value {
    let diagnosis = tests.first().and_then(|id| failures.get(id)).map(|failed| &failed.diagnosis);
    json!({
        "id": id,
        "kind": diagnosis.map(|diagnosis| diagnosis.kind),
        "summary": diagnosis.map(|diagnosis| &diagnosis.summary),
        "count": tests.len(),
        "testIds": tests.iter().take(5).map(|id| clip(id, 300)).collect::<Vec<_>>(),
    })
}

pub fn recent(host: &Host, cursor: Option<&str>) -> Result<Reply, Fault> {
    let headers = host.ask(&ListRuns { limit: paging::offset(cursor)?.saturating_add(100) })?;
    let runs = paging::slice(headers.iter().map(status::describe), cursor, paging::REPLY_BUDGET / 2)?;
    let Some(newest) = headers.first() else {
        return Ok(Reply::success("No run has been recorded yet.").data(json!({"runs": []})));
    };
    let mut reply = Reply::success(format!("{}, newest first.", count(runs.items.len(), "run")))
        .data(json!({"runs": runs.items}))
        .next("genxevo_get_run", "Read the newest run.", json!({"runId": newest.run_id}));
    if let Some(cursor) = runs.next_cursor {
        reply = reply.data(json!({"nextCursor": cursor}));
    }
    Ok(reply)
}
