use genxevo_sdk::{
    prelude::*,
    testing::FakeHost,
    wire::{
        Outcome,
        records::{ReadRun, ReadTests, Run, TestRecord},
        runner::StartRun,
    },
};

fn run(id: &str, status: &str, tests: &[(&str, &str)]) -> Run {
    let of = |outcome: &str| tests.iter().filter(|(_, got)| *got == outcome).count();
    let green = status == "completed" && of("passed") > 0 && of("failed") + of("errored") == 0;
    let rows = tests.iter().map(|(id, outcome)| {
        json!({"id": id, "outcome": outcome, "attempts": 1, "cleanPasses": 0, "reruns": 0, "durationMs": 5})
    });
    let outcome = json!({
        "total": tests.len(), "passed": of("passed"), "failed": of("failed"), "errored": of("errored"),
        "skipped": of("skipped"), "xfailed": of("xfailed"), "xpassed": of("xpassed"), "isGreen": green,
    });
    let header = json!({
        "runId": id, "status": status, "request": {"selection": ["tests"]}, "startedAt": id, "outcome": outcome,
        "hasTrustworthyResults": status == "completed", "collected": tests.len(), "sourcesId": id,
    });
    let run =
        json!({"header": header, "tests": rows.collect::<Vec<_>>(), "collectionErrors": [], "output": "…"});
    serde_json::from_value(run).unwrap()
}

/// A test that missed the id which its name starts with.
fn record(id: &str) -> Result<TestRecord, Fault> {
    if id == "damaged" {
        return Err(Fault::environment("environment.record_corrupt", "The record is damaged."));
    }
    let step =
        json!({"action": "find", "locator": {"by": "id", "value": id.split('-').next()}, "matches": 0});
    let failure =
        json!({"exception": "NoSuchElementException", "step": 0, "report": "line\n".repeat(50_000)});
    let failure = if id == "huge" { failure } else { json!({"exception": "TimeoutException", "step": 0}) };
    let steps = vec![step; if id == "huge" { 3_000 } else { 1 }];
    let record = json!({"id": id, "steps": steps, "failure": failure, "scene": {"hasPage": true}});
    Ok(serde_json::from_value(record).unwrap())
}

fn call(runs: &[Run], tool: &str, arguments: Value) -> Reply {
    let (runs, started) = (runs.to_vec(), runs[0].header.clone());
    let host = FakeHost::new()
        .on(move |_: StartRun| Ok(started.clone()))
        .on(move |read: ReadRun| {
            Ok(runs.iter().find(|run| run.header.run_id == read.run_id).unwrap().clone())
        })
        .on(|read: ReadTests| read.test_ids.iter().map(|id| record(id)).collect());
    let reply = crate::component().call(&host.build(), tool, arguments);
    assert!(json!(reply).to_string().len() < 18_800, "the reply leaves no room for the envelope");
    reply
}

fn code(reply: &Reply) -> &str {
    match &reply.outcome {
        Outcome::Success => "success",
        Outcome::Partial(warning) | Outcome::Skipped(warning) => &warning.code,
        Outcome::Failed(fault) => &fault.code,
    }
}

#[test]
fn absurd_counts_do_not_overflow() {
    let mut absurd = run("r", "completed", &[("a", "failed")]);
    absurd.header.outcome.errored = u32::MAX;
    assert_eq!(code(&call(&[absurd], "get_run", json!({"runId": "r"}))), "run.tests_failed");
}

#[test]
fn only_a_green_run_is_a_success() {
    for (status, tests, expected) in [
        ("completed", &[("a", "passed"), ("b", "skipped")][..], "success"),
        ("completed", &[("a", "passed"), ("b", "errored")], "run.tests_failed"),
        ("completed", &[("a", "skipped"), ("b", "xfailed"), ("c", "xpassed")], "run.nothing_passed"),
        ("completed", &[], "notfound.test"),
        ("running", &[("a", "passed")], "run.in_progress"),
        ("timedOut", &[("a", "passed")], "lifecycle.timeout"),
        ("cancelled", &[("a", "passed")], "lifecycle.cancelled"),
        ("faulted", &[("a", "passed")], "environment.run_faulted"),
    ] {
        let reply = call(&[run("1", status, tests)], "run_tests", json!({"selection": ["tests"]}));
        assert_eq!(code(&reply), expected);
        assert_eq!(reply.data["tests"].as_array().unwrap().len(), tests.len());
        assert!(reply.warnings.iter().any(|warning| warning.code == "selection.very_broad"));
    }
}

#[test]
fn failures_come_first_and_are_grouped_by_cause() {
    let tests = [("ok", "passed"), ("save-1", "failed"), ("cart-1", "failed"), ("save-2", "errored")];
    let reply = call(&[run("1", "completed", &tests)], "get_run", json!({"runId": "1"}));

    assert_eq!(reply.data["tests"][3]["id"], "ok");
    assert_eq!(reply.data["groups"][0]["testIds"], json!(["save-1", "save-2"]));
    assert_eq!(reply.data["causes"], 2);
    assert_eq!(reply.data["tests"][0]["diagnosis"]["locator"]["alsoUsedBy"], json!(["save-2"]));
    assert_eq!(reply.next_actions[0].tool, "genxevo_suggest_locators");
    assert_eq!(reply.next_actions[0].arguments, Some(json!({"runId": "1", "testId": "save-1"})));
}

#[test]
fn a_damaged_record_costs_only_its_own_diagnosis() {
    let runs = [run("1", "completed", &[("damaged", "failed"), ("save", "failed")])];
    let reply = call(&runs, "get_run", json!({"runId": "1"}));

    assert_eq!(reply.data["tests"][0].get("diagnosis"), None);
    assert_eq!(reply.data["tests"][1]["diagnosis"]["kind"], "locatorNotFound");
    assert_eq!(reply.warnings[0].code, "run.record_unreadable");
}

#[test]
fn five_thousand_tests_are_paged_and_every_failure_is_diagnosed() {
    let ids: Vec<_> = (0..5_000).map(|number| format!("id{}-{number}", number % 300)).collect();
    let tests: Vec<_> = ids
        .iter()
        .enumerate()
        .map(|(at, id)| (id.as_str(), if at % 8 == 0 { "failed" } else { "passed" }))
        .collect();
    let runs = [run("1", "completed", &tests)];
    let (mut seen, mut cursor) = (Vec::new(), Some(Value::Null));
    while let Some(next) = cursor {
        let reply = call(&runs, "get_run", json!({"runId": "1", "cursor": next}));
        seen.extend(reply.data["tests"].as_array().unwrap().clone());
        cursor = reply.data.get("nextCursor").cloned();
    }

    assert_eq!(seen.len(), 5_000);
    assert!(seen[..625].iter().all(|test| test["diagnosis"]["kind"] == "locatorNotFound"));
    assert!(seen[625..].iter().all(|test| test["outcome"] == "passed"));
}

#[test]
fn one_test_comes_with_evidence_that_fits() {
    let runs = [run("1", "completed", &[("huge", "failed"), ("ok", "passed")])];
    let reply = call(&runs, "get_run", json!({"runId": "1", "testId": "huge"}));

    assert_eq!(reply.data["tests"].as_array().unwrap().len(), 1);
    assert_eq!(reply.evidence.iter().filter(|evidence| evidence.truncated).count(), 2);
    assert_eq!(code(&call(&runs, "get_run", json!({"runId": "1", "testId": "other"}))), "notfound.test");
    assert_eq!(code(&call(&runs, "get_run", json!({"testId": "ok"}))), "validation.argument_missing");
}

#[test]
fn runs_are_compared_by_test_and_a_masked_failure_is_not_fixed() {
    let failed = ["mended", "broken", "lost", "skipped", "xfailed", "retried"].map(|id| (id, "failed"));
    let before = [&failed[..], &[("fine", "passed"), ("regressed", "passed")]].concat();
    let after = [
        ("mended", "passed"),
        ("broken", "errored"),
        ("skipped", "skipped"),
        ("xfailed", "xfailed"),
        ("retried", "passed"),
        ("fine", "passed"),
        ("regressed", "failed"),
        ("new", "passed"),
    ];
    let mut runs = [run("1", "completed", &before), run("2", "completed", &after)];
    runs[1].tests[4].reruns = 1;
    let reply = call(&runs, "compare_runs", json!({"baselineRunId": "1", "runId": "2"}));

    assert_eq!(reply.data["fixed"], json!(["mended"]));
    assert_eq!(reply.data["stillFailing"], json!(["broken", "retried", "xfailed"]));
    assert_eq!(reply.data["newlyFailing"], json!(["regressed"]));
    assert_eq!(reply.data["unchanged"], json!(["fine"]));
    assert_eq!(reply.data["notRun"], json!(["lost", "skipped"]));
    assert_eq!(reply.data["added"], json!(["new"]));
    assert_eq!(reply.warnings[0].detail.as_ref().unwrap()["count"], 3);
}
