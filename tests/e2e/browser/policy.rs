//! Where the browser may go, and which files it may be given.

use serde_json::json;

use super::{Visit, id, lifecycle::descendants};
use crate::support::{Site, eventually};

pub fn schemes(visit: &mut Visit) {
    visit.go("/done");
    let file = format!("file://{}/notes.txt", visit.project.path().display());
    for url in [
        &file,
        "javascript:document.title='run'",
        "data:text/html,page",
        "view-source:about:blank",
        "chrome://version",
        "about:config",
    ] {
        visit.call("browser_navigate", json!({"url": url})).expect_error("security.url_blocked");
    }
    assert_eq!(visit.session("describe")["data"]["title"], "Done");
}

pub fn uploads(visit: &mut Visit) {
    visit.go("/form");
    visit.project.write("../outside.txt", "outside");
    visit.try_act("upload", "files", json!({"value": ".env"})).expect_error("security.path_denied");
    visit.try_act("upload", "files", json!({"value": "../outside.txt"})).expect_status("blocked");
    let path = visit.project.path().join(".env");
    for action in ["fill", "type"] {
        visit.try_act(action, "files", json!({"value": path})).expect_error("validation.argument_invalid");
    }
    assert_eq!(visit.call("browser_script", json!({"script": "files.files.length"}))["data"]["result"], 0);
}

/// The driver is the one that this test's own server has started.
pub fn drivers_port(visit: &mut Visit) {
    let processes = descendants(visit.server.process.id());
    let driver = processes.iter().find(|(_, name)| name.ends_with("driver")).unwrap().0;
    let status = format!("http://127.0.0.1:{}/status", super::lifecycle::listening_port(driver));
    visit.call("browser_navigate", json!({"url": status})).expect_error("security.url_blocked");

    let script =
        format!("fetch({}, {{mode: 'no-cors'}}).then(() => 'reached', () => 'stopped')", json!(status));
    assert_eq!(visit.call("browser_script", json!({"script": script}))["data"]["result"], "stopped");
}

fn allowed_origins_hold(browser: &str) {
    let (allowed, forbidden) = (Site::start(), Site::start());
    let away = forbidden.url("/away");
    forbidden.page("/away", "Forbidden text");
    allowed.page(
        "/",
        format!(
            "<title>Home</title><a id=link href={away}>Go</a> <a id=popup href={away} target=_blank>Pop</a> \
             <iframe src={away}></iframe><iframe src=/redirect?{away}></iframe><img src={away}><script>fetch('{away}')</script>"
        ),
    );
    let mut visit = Visit::start(&["--browser", browser, "--allow-origin", &allowed.url("")]);
    let home = json!({"url": allowed.url("/")});

    visit.call("browser_navigate", json!({"url": away})).expect_error("security.url_blocked");
    visit
        .call("browser_navigate", json!({"url": allowed.url(&format!("/redirect?{away}"))}))
        .expect_error("security.url_blocked");
    assert!(visit.call("browser_navigate", home.clone()).expect_success().warns("browser.requests_blocked"));
    assert!(!visit.outline(json!({})).contains("Forbidden text"));
    assert!(visit.call("browser_devtools", json!({})).mentions("blocked by allowed_origins"));
    visit.act("click", "popup", json!({}));
    eventually("the pop-up has opened", || visit.session("describe")["data"]["tabs"][1].is_object());
    visit
        .call("browser_interact", json!({"action": "click", "target": id("link")}))
        .expect_error("security.url_blocked");

    assert_eq!(visit.call("browser_navigate", home)["data"]["title"], "Home");
    assert_eq!(forbidden.requests(), [""; 0]);
    visit.call("browser_script", json!({"script": "1"})).expect_error("config.capability_disabled");
}

#[test]
fn allowed_origins_hold_on_chromium() {
    allowed_origins_hold("chrome");
}

#[test]
fn allowed_origins_hold_on_firefox() {
    allowed_origins_hold("firefox");
}
