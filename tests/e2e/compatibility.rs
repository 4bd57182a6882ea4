//! What a release offered keeps working, and what it stored keeps opening. The samples are in `tests/compatibility`.

use std::{fs, path::PathBuf};

use serde_json::{Value, json};

use crate::support::{Project, repository};

const TEST: &str = "tests/test_account.py::test_greeting";
const FAILED: &str = "run_20261225T110458Z_1ae9490d80";
const PASSED: &str = "run_20261225T110516Z_11fb3edf52";
const REPAIR: &str = "repair_20261225T110515Z_371f21e43d";

fn sample(name: &str) -> PathBuf {
    repository().join("tests/compatibility").join(name)
}

/// Whether the new schema accepts all that the old one did.
fn accepts_all(new: &Value, old: &Value) -> bool {
    let within = |inner: &Value, outer: &Value| {
        inner
            .as_array()
            .into_iter()
            .flatten()
            .all(|item| outer.as_array().is_some_and(|all| all.contains(item)))
    };
    let mut properties = old["properties"].as_object().into_iter().flatten();
    new["type"] == old["type"]
        && within(&old["enum"], &new["enum"])
        && within(&new["required"], &old["required"])
        && properties.all(|(name, old)| new["properties"].get(name).is_some_and(|new| accepts_all(new, old)))
        && old.get("items").is_none_or(|items| accepts_all(&new["items"], items))
}

#[test]
fn every_argument_of_contract_1_0_is_still_taken() {
    let released: Value = serde_json::from_slice(&fs::read(sample("arguments-1.0.json")).unwrap()).unwrap();
    let listed = Project::new().serve().request("tools/list", json!({}));
    for (name, old) in released.as_object().unwrap() {
        let tool = listed["result"]["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == *name);
        assert!(accepts_all(&tool.expect(name)["inputSchema"], old), "{name}");
    }
}

#[test]
fn runs_fingerprints_and_repairs_of_format_1_open_whole() {
    let project = Project::new().with_records(&sample("records-1"));
    let mut server = project.serve();
    let failure = json!({"runId": FAILED, "testId": TEST});

    let run = server.call("get_run", failure.clone());
    assert_eq!(
        run.data()["tests"][0]["diagnosis"]["locator"]["definedAt"]["path"],
        "pages/account.py",
        "{run}"
    );
    assert!(run.mentions("screenshot"));
    let compared = server.call("compare_runs", json!({"baselineRunId": FAILED, "runId": PASSED}));
    assert_eq!(compared.data()["fixed"], json!([TEST]));
    let suggested = server.call("suggest_locators", failure).expect_success();
    assert_eq!(suggested.data()["candidates"][0]["locators"][0]["value"], "welcome-message");
    assert_eq!(suggested.data()["candidates"][0]["confidence"], "high", "only a fingerprint gives that");
    let report =
        server.call("write_report", json!({"repairId": REPAIR, "format": "markdown"})).expect_success();
    let report = project.read(report.data()["path"].as_str().unwrap());
    assert!(
        report.contains("Verified") && report.contains("+    GREETING = (By.ID, \"welcome-message\")"),
        "{report}"
    );
}

#[test]
fn a_component_installed_in_format_1_is_loaded() {
    let (project, wasm) = (Project::new(), fs::read(sample("audit-1.0.wasm")).unwrap());
    let folder = "../operator/components/audit";
    project.write(&format!("{folder}/installed.json"), fs::read(sample("installed-1.json")).unwrap());
    project.write(&format!("{folder}/{}.wasm", genxevo::files::sha256(&wasm)), wasm);

    project.serve_installed(&[]).call("audit__page", json!({})).expect_error("browser.not_open");
}
