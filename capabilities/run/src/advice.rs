//! The call that helps most after each kind of failure.

use genxevo_diagnosis::Kind;
use genxevo_sdk::{prelude::*, wire::records::TestRecord};

use crate::failures::Diagnosed;

/// The next step for one failure. Without its `record`, the advice may be to read that record.
pub fn next_action(
    run_id: &str,
    test_id: &str,
    failed: &Diagnosed,
    record: Option<&TestRecord>,
) -> NextAction {
    let failure = json!({"runId": run_id, "testId": test_id});
    let open_repair = |reason| NextAction::new("genxevo_open_repair", reason, failure.clone());
    let read = |reason| match record.and_then(|record| record.failure.as_ref()?.stack.first()) {
        Some(at) => {
            let lines = (at.line.saturating_sub(15).max(1), at.line.saturating_add(5));
            let arguments = json!({"path": at.path, "startLine": lines.0, "endLine": lines.1});
            NextAction::new("genxevo_read_project_file", reason, arguments)
        }
        None if record.is_some() => NextAction::new(
            "genxevo_run_tests",
            "See whether it fails again.",
            json!({"selection": [test_id]}),
        ),
        None => NextAction::new("genxevo_get_run", reason, failure.clone()),
    };
    let hold = |reason| {
        NextAction::new("genxevo_run_tests", reason, json!({"selection": [test_id], "holdOnFailure": true}))
    };
    match failed.diagnosis.kind {
        Kind::LocatorNotFound if failed.has_page => NextAction::new(
            "genxevo_suggest_locators",
            "Find the element on the page as it was.",
            failure.clone(),
        ),
        Kind::LocatorNotFound => hold("No page was recorded; pause at the failure and look."),
        Kind::WrongContext => {
            open_repair("Then switch to the frame, shadow root or window that the signals name.")
        }
        Kind::Timing => open_repair("Then wait for the element explicitly; three passes prove it."),
        Kind::StaleElement => {
            open_repair("Then find the element again after the page changes; three passes prove it.")
        }
        Kind::Obscured => hold("Pause at the failure to see what is in the way."),
        Kind::ApplicationError => read("Report the application's defect. Do not change the test."),
        Kind::Assertion => read("A person must say whether the application or the expectation is wrong."),
        Kind::Environment => NextAction::new(
            "genxevo_describe_environment",
            "Check the interpreter, packages and browsers. Do not change the test.",
            json!({}),
        ),
        Kind::TestCode => read("Read the line that raised."),
        Kind::Unknown if record.is_some() && failed.has_page => hold("Pause at the failure and look."),
        Kind::Unknown => read("Read the evidence; no rule explains it."),
    }
}
