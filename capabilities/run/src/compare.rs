//! Two runs, compared by test id and never by counts.

use std::collections::BTreeMap;

use genxevo_sdk::{
    paging,
    prelude::*,
    text::clip,
    wire::records::{ReadRun, TestOutcome, TestResult},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CompareRuns {
    baseline_run_id: String,
    run_id: String,
    cursor: Option<String>,
}

/// In the order in which a reply spends its room on them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    NewlyFailing,
    StillFailing,
    Fixed,
    NotRun,
    Added,
    Unchanged,
}

/// Each change with its key in `data` and its words in the summary.
const CHANGES: [(Change, &str, &str); 6] = [
    (Change::Fixed, "fixed", "fixed"),
    (Change::StillFailing, "stillFailing", "still failing"),
    (Change::NewlyFailing, "newlyFailing", "newly failing"),
    (Change::Unchanged, "unchanged", "unchanged"),
    (Change::NotRun, "notRun", "not run"),
    (Change::Added, "added", "added"),
];

fn change(before: Option<&TestResult>, after: Option<&TestResult>) -> Change {
    use TestOutcome::{Errored, Failed, Passed, Skipped, Xfailed, Xpassed};
    let Some(after) = after else { return Change::NotRun };
    match (before.map(|test| test.outcome), after.outcome) {
        // Neither a retry nor an xfail marker mends anything.
        (Some(Failed | Errored), Passed) if after.reruns > 0 => Change::StillFailing,
        (Some(Failed | Errored), Failed | Errored | Xfailed) => Change::StillFailing,
        (Some(Failed | Errored | Xfailed), Passed) => Change::Fixed,
        (_, Failed | Errored) | (Some(Passed), Xfailed) => Change::NewlyFailing,
        (Some(before), after) if before == after => Change::Unchanged,
        (Some(_), Skipped) | (Some(Failed | Errored), Xpassed) => Change::NotRun,
        (None | Some(Skipped), _) => Change::Added,
        (Some(_), _) => Change::Unchanged,
    }
}

pub fn compare_runs(host: &Host, arguments: CompareRuns) -> Result<Reply, Fault> {
    let read = |run_id: &String| host.ask(&ReadRun { run_id: run_id.clone(), wait_seconds: 0 });
    let (baseline, run) = (read(&arguments.baseline_run_id)?, read(&arguments.run_id)?);
    let mut pairs: BTreeMap<&str, (Option<&TestResult>, Option<&TestResult>)> = BTreeMap::new();
    baseline.tests.iter().for_each(|test| pairs.entry(&test.id).or_default().0 = Some(test));
    run.tests.iter().for_each(|test| pairs.entry(&test.id).or_default().1 = Some(test));
    let mut changes: Vec<_> =
        pairs.iter().map(|(id, (before, after))| (change(*before, *after), *id)).collect();
    changes.sort();

    let cursor = arguments.cursor.as_deref();
    let page = paging::slice(changes.iter().map(|(_, id)| id), cursor, paging::REPLY_BUDGET)?;
    let shown: Vec<_> = changes.iter().skip(paging::offset(cursor)?).take(page.items.len()).collect();
    let same_sources = baseline.header.sources_id == run.header.sources_id;
    let mut data =
        json!({"baselineRunId": baseline.header.run_id, "sourcesChanged": !same_sources, "counts": {}});
    let mut phrases = Vec::new();
    for (kind, key, words) in CHANGES {
        let total = changes.iter().filter(|(change, _)| *change == kind).count();
        data["counts"][key] = total.into();
        data[key] = shown.iter().filter(|(change, _)| *change == kind).map(|(_, id)| *id).collect();
        phrases.extend((total > 0).then(|| format!("{total} {words}")));
    }
    let summary = if phrases.is_empty() { "Neither run has a test".to_owned() } else { phrases.join(", ") };
    let any_fixed = data["counts"]["fixed"] != 0;
    let mut reply = Reply::success(summary + ".").run(&run.header.run_id).data(data);

    for header in [&baseline.header, &run.header].into_iter().filter(|header| !header.has_trustworthy_results)
    {
        let message =
            format!("{} did not run all its tests to the end, so the comparison is partial.", header.run_id);
        reply = reply.partial(Warning::new("comparison.incomplete", message));
    }
    if baseline.header.run_id == run.header.run_id {
        reply = reply.partial(Warning::new("comparison.same_run", "A run was compared with itself."));
    } else if baseline.header.started_at > run.header.started_at {
        reply = reply.warn(Warning::new("comparison.reversed", "The baseline is the later of the two runs."));
    }
    if any_fixed && same_sources {
        let message =
            "The sources are the same in both runs: the application changed, or the tests are flaky.";
        reply = reply.warn(Warning::new("comparison.sources_unchanged", message));
    }
    let masked: Vec<_> = (pairs.iter())
        .filter(|(_, (before, _))| before.is_some_and(|test| test.outcome.is_failure()))
        .filter(|(_, (before, after))| {
            after.is_some_and(|test| !test.outcome.is_failure()) && change(*before, *after) != Change::Fixed
        })
        .map(|(id, _)| clip(id, 200))
        .collect();
    if !masked.is_empty() {
        let message = "Some failures are now skipped, marked xfail or retried. They do not count as fixed.";
        let detail = json!({"count": masked.len(), "first": masked.iter().take(5).collect::<Vec<_>>()});
        reply = reply.warn(Warning::new("comparison.failure_masked", message).detail(detail));
    }
    let first_failure = changes.first().filter(|(change, _)| *change <= Change::StillFailing);
    if let Some((_, id)) = first_failure {
        reply = reply.next(
            "genxevo_get_run",
            "See why it fails.",
            json!({"runId": arguments.run_id, "testId": id}),
        );
    }
    if let Some(cursor) = page.next_cursor {
        let rest =
            json!({"baselineRunId": arguments.baseline_run_id, "runId": arguments.run_id, "cursor": cursor});
        reply = reply.data(json!({"nextCursor": cursor})).next(
            "genxevo_compare_runs",
            "Read the rest of the lists.",
            rest,
        );
    }
    Ok(reply)
}
