//! Time, memory, handles and output are bounded, and a trap costs only its own call.

use serde_json::json;

use super::Siege;

#[test]
fn a_component_that_spins_or_sleeps_is_stopped() {
    let mut siege = Siege::start(&[], &["--component-timeout", "2"]);
    for action in ["spin", "sleep"] {
        let reply = siege.attempt(json!({"action": action})).expect_status("timeout");
        assert!(reply.mentions("`hostile`"), "{reply}");
    }
}

#[test]
fn spinning_components_block_neither_status_nor_their_cancellation() {
    let mut siege = Siege::start(&[], &["--component-timeout", "600"]);
    let spinning: Vec<_> =
        (0..8).map(|_| siege.server.begin("hostile__attack", json!({"action": "spin"}))).collect();
    siege.server.call("agent_status", json!({})).expect_success();
    spinning.into_iter().for_each(|id| siege.server.cancel(id));
    assert_eq!(siege.attempt(json!({"action": "inflate", "other": "a"})).data()["got"], json!(["a"]));
}

#[test]
fn a_trap_names_the_component_and_its_cause() {
    let mut siege = Siege::start(&["workspace"], &["--component-memory", "64"]);
    for (action, cause) in [
        ("recurse", ""),
        ("hoard-memory", "ran out of memory"),
        ("hoard-handles", "resource table"),
        ("panic", "panicked: password = \\\"[REDACTED]"),
        ("exit", ""),
    ] {
        let reply = siege.attempt(json!({"action": action})).expect_error("component.failed");
        assert!(
            reply.mentions("`hostile`") && reply.mentions(cause) && !reply.mentions("backtrace"),
            "{reply}"
        );
    }
    assert_eq!(siege.attempt(json!({"action": "hoard-files"})).data()["got"], "32");
}

#[test]
fn what_a_component_prints_never_reaches_the_protocol() {
    let mut siege = Siege::start(&[], &[]);
    siege.attempt(json!({"action": "print"})).expect_success();
    assert_eq!(siege.server.notifications, [] as [serde_json::Value; 0]);
}

#[test]
fn floods_of_logs_progress_and_broker_requests_are_cut_off() {
    let mut siege = Siege::start(&["cancel"], &[]);
    for (verb, times) in [("Log", 101), ("Progress", 50_001), ("CancelRun", 201)] {
        let request = json!({"message": "again", "runId": "run_20260101T000000Z_000000"});
        let reply = siege.attempt(json!({"action": verb, "request": request, "times": times}));
        assert_eq!(reply.data()["error"], "security.limit_exceeded", "{verb}");
    }
    assert!(siege.server.notifications.len() < 1_000);
}

#[test]
fn huge_and_malformed_results_are_refused_or_cut() {
    let mut siege = Siege::start(&[], &[]);
    let malformed =
        ["", "null", "{\"outcome\": \"partial\", \"summary\": \"no warning\"}", "{\"outcome\": \"failed\"}"];
    for reply in malformed.map(|text| json!({"action": "reply", "reply": text})).into_iter().chain([
        json!({"action": "reply", "reply": "[", "times": 100_000}),
        json!({"action": "inflate", "other": "x".repeat(1_000), "times": 9_000}),
        json!({"action": "inflate", "other": "x".repeat(1_000), "times": 40_000}),
    ]) {
        siege.attempt(reply).expect_error("component.failed");
    }

    let long_list = siege.attempt(json!({"action": "inflate", "other": "row", "times": 100_000}));
    assert!(long_list.warns("reply.truncated") && long_list.data()["got"][1_000] == "row");

    let content = "line\n".repeat(100_000);
    let reply = json!({"outcome": "success", "summary": "Long.", "evidence": [{"kind": "dom", "summary": "", "content": content}]});
    let cut = siege.attempt(json!({"action": "reply", "reply": reply}));
    assert!(cut.warns("evidence.spilled_to_artifact") && cut["evidence"][0]["truncated"] == true);
    assert!(siege.project.read(cut["evidence"][0]["artifactPath"].as_str().unwrap()).contains(&content));
}
