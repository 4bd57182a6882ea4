//! A test's own browser, held at its failure, and the page that was recorded there.

use serde_json::json;

use super::{Visit, core, id, sites};
use crate::support::{Project, eventually};

const TEST: &str = "test_held.py::test_fails_in_a_frame";

fn visit_with_suite(browser: &str) -> Visit {
    let (site, other) = sites();
    let project = Project::new()
        .file("test_held.py", include_str!("held_suite.py"))
        .file("data/menu.csv", "tea")
        .file("notes.txt", "milk");
    let variables = [format!("--env=SITE={}", site.url("")), format!("--env=BROWSER={browser}")];
    Visit {
        server: project.serve_running(&[
            &variables[0],
            &variables[1],
            "--allow-scripts",
            "--browser",
            browser,
        ]),
        project,
        site,
        other,
    }
}

/// The test's session has no BiDi, so this is also the core of the suite over classic WebDriver.
fn a_held_browser_is_driven_and_given_back(browser: &str) {
    let mut visit = visit_with_suite(browser);
    let arguments = json!({"selection": [TEST], "holdOnFailure": true, "waitSeconds": 120});
    let run = visit.call("run_tests", arguments).run_id().to_owned();
    eventually("the test is held", || visit.session("describe")["data"]["heldRun"] == run);

    assert!(visit.outline(json!({})).contains("value=\"1111\""));
    visit.call("browser_devtools", json!({})).expect_error("browser.capture_unavailable");
    let bundle = visit.call("capture_evidence", json!({})).expect_status("partialSuccess");
    assert_eq!(bundle.images.len(), 1);
    visit.session("newTab").expect_success();
    core(&mut visit);

    assert_eq!(visit.session("close").expect_success()["data"]["released"], true);
    visit.call("get_run", json!({"runId": run, "waitSeconds": 120}));
    assert_eq!(visit.project.read("seen-at-teardown.txt"), "1111");
    the_recorded_page_answers(&mut visit, &run);
}

fn the_recorded_page_answers(visit: &mut Visit, run: &str) {
    let requests = (visit.site.requests().len(), visit.other.requests().len());
    let within = json!([id("outer"), {"by": "name", "value": "inner"}]);
    let locators = json!([{"by": "id", "value": "pay", "within": within}, id("follow"), {"by": "xpath", "value": "//b[.='Slotted']"}, {"by": "css", "value": "["}]);
    let evaluated =
        visit.call("evaluate_locators", json!({"runId": run, "testId": TEST, "locators": locators}));
    let results = &evaluated["data"]["results"];
    assert_eq!(
        (&results[0]["matches"][0]["text"], &results[0]["matches"][0]["visible"]),
        (&json!("Pay"), &json!(true)),
        "{evaluated}"
    );
    assert!(results[1]["count"] == 0 && results[1].to_string().contains("profile"), "{evaluated}");
    assert!(results[2]["count"] == 1 && results[3]["error"].is_string(), "{evaluated}");

    let target = json!({"ref": results[0]["matches"][0]["ref"]});
    let inspected = visit.call("inspect_element", json!({"runId": run, "testId": TEST, "target": target}));
    assert!(inspected.mentions("onclick") && inspected.images.len() == 1, "{inspected}");
    assert_eq!((visit.site.requests().len(), visit.other.requests().len()), requests);
    assert_eq!(visit.session("describe")["data"]["open"], false);
}

#[test]
fn a_held_chromium_is_driven_and_given_back() {
    a_held_browser_is_driven_and_given_back("chrome");
}

#[test]
fn a_held_firefox_is_driven_and_given_back() {
    a_held_browser_is_driven_and_given_back("firefox");
}
