//! Starting, failing to start, hanging, crashing and ending. Processes are read from Linux's `/proc`.

use std::{fs, process::Command};

use serde_json::json;

use super::Visit;
use crate::support::{Project, Server, eventually};

/// The name and parent of a process that is running.
fn running(process: u32) -> Option<(String, u32)> {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
    let mut fields = rest.split(' ');
    fields.next().filter(|state| *state != "Z")?;
    Some((name.to_owned(), fields.next()?.parse().ok()?))
}

/// The ids and names of a process's descendants, parents first.
pub fn descendants(ancestor: u32) -> Vec<(u32, String)> {
    let ids =
        fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let mut others: Vec<_> = ids.filter_map(|id| Some((id, running(id)?))).collect();
    let (mut found, mut parents) = (Vec::new(), vec![ancestor]);
    while let Some(parent) = parents.pop() {
        for (id, (name, _)) in others.extract_if(.., |(_, (_, its_parent))| *its_parent == parent) {
            parents.push(id);
            found.push((id, name));
        }
    }
    found
}

pub fn listening_port(process: u32) -> u16 {
    let files = fs::read_dir(format!("/proc/{process}/fd")).unwrap().flatten();
    let sockets: Vec<_> = files.filter_map(|file| fs::read_link(file.path()).ok()).collect();
    let table = fs::read_to_string(format!("/proc/{process}/net/tcp")).unwrap();
    let rows = table.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let mut own =
        rows.filter(|row| row[3] == "0A" && sockets.contains(&format!("socket:[{}]", row[9]).into()));
    u16::from_str_radix(own.next().unwrap()[1].rsplit(':').next().unwrap(), 16).unwrap()
}

fn signal(name: &str, process: u32) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {process}")]).status().unwrap().success());
}

pub fn opening(visit: &mut Visit, browser: &str) {
    assert_eq!(visit.session("describe").expect_success()["data"]["open"], false);
    visit.call("browser_snapshot", json!({})).expect_error("browser.not_open");

    let request = json!({"action": "open", "viewport": "900x600", "userAgent": "Shopper/1.0"});
    visit.call("browser_session", request).expect_success();
    visit.go("/done");
    let described = visit.session("describe").expect_success();
    let data = described.data();
    assert_eq!(
        (&data["browser"], &data["bidi"], &data["viewport"]),
        (&json!(browser), &json!(true), &json!([900, 600]))
    );
    assert!(
        data["userAgent"] == "Shopper/1.0"
            && data["driverVersion"].is_string()
            && data["buffers"]["network"].as_u64() > Some(0),
        "{described}"
    );
    assert_eq!(visit.session("open").expect_success()["data"]["title"], "Done");
}

pub fn crash(visit: &mut Visit) {
    let processes = descendants(visit.server.process.id());
    let driver = processes.iter().find(|(_, name)| name.ends_with("driver")).unwrap().0;
    let browser = descendants(driver)[0].0;
    signal("KILL", browser);
    eventually("the browser is dead", || running(browser).is_none());

    visit.call("browser_snapshot", json!({})).expect_error("browser.crashed");
    visit.session("open").expect_success();
    visit.go("/done");
    assert!(processes.iter().all(|(id, _)| running(*id).is_none()));

    let processes = descendants(visit.server.process.id());
    visit.session("close").expect_success();
    assert!(processes.iter().all(|(id, _)| running(*id).is_none()));
}

fn a_bad_page_costs_one_call(browser: &str) {
    let mut visit = Visit::start(&["--browser", browser]);
    visit.site.page("/spin", "<script>for (;;);</script>");
    visit.site.page(
        "/flood",
        "<script>setInterval(() => { for (let n = 0; n < 200; n++) console.log('noise', n); })</script>",
    );
    visit.go("/done");

    visit
        .call("browser_navigate", json!({"url": visit.site.url("/spin"), "timeoutMs": 2000}))
        .expect_status("timeout");
    visit.call("agent_status", json!({})).expect_success();
    let recovered = visit.go("/done");
    assert!(recovered.warns("browser.tab_replaced") || recovered.warns("browser.replaced"), "{recovered}");

    visit.call("browser_navigate", json!({"url": visit.site.url("/flood")}));
    eventually("the log has overflowed", || {
        visit.call("browser_devtools", json!({"view": "console"})).warns("browser.log_incomplete")
    });
    assert_eq!(visit.go("/done")["data"]["title"], "Done");
    visit.go("/noisy");
    eventually("messages are captured again", || {
        visit.call("browser_devtools", json!({})).mentions("careful")
    });
}

#[test]
fn a_hung_or_flooding_page_costs_one_call_on_chromium() {
    a_bad_page_costs_one_call("chrome");
}

#[test]
fn a_hung_or_flooding_page_costs_one_call_on_firefox() {
    a_bad_page_costs_one_call("firefox");
}

#[test]
fn no_browser_outlives_the_server() {
    for (browser, ending) in
        [("chrome", None), ("chrome", Some("TERM")), ("chrome", Some("KILL")), ("firefox", Some("KILL"))]
    {
        let mut visit = Visit::start(&["--browser", browser]);
        visit.session("open").expect_success();
        let processes = descendants(visit.server.process.id());
        assert!(processes.len() > 3, "{processes:?}");
        match ending {
            Some(name) => signal(name, visit.server.process.id()),
            None => visit.server.close_input(),
        }
        eventually(&format!("{browser} ended after {ending:?}"), || {
            processes.iter().all(|(id, _)| running(*id).is_none())
        });
    }
}

#[test]
fn a_launch_failure_names_its_cause() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::new().file(
        "../old-driver",
        format!("#!{}\n{}", crate::support::python().display(), include_str!("old_driver.py")),
    );
    let old_driver = project.path().join("../old-driver");
    fs::set_permissions(&old_driver, fs::Permissions::from_mode(0o755)).unwrap();
    for (flags, code) in [
        (vec!["--chromedriver", "/nowhere/chromedriver"], "browser.driver_not_found"),
        (vec!["--chrome-binary", "/nowhere/chrome"], "browser.binary_not_found"),
        (vec!["--chromedriver", old_driver.to_str().unwrap()], "browser.version_mismatch"),
        (vec!["--chromedriver", "/bin/false"], "browser.launch_failed"),
        (vec!["--headed"], "browser.no_display"),
        (vec!["--browser", "firefox", "--profile", "/nowhere/profile"], "browser.profile_not_found"),
    ] {
        let mut server =
            Server::start(project.command().args(flags).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"));
        assert!(server.call("browser_session", json!({"action": "open"})).expect_error(code)["error"]["remediation"].is_string());
    }
}

#[test]
fn the_operators_firefox_profile_is_used_and_left_unchanged() {
    let preferences = "user_pref(\"general.useragent.override\", \"Operator/1.0\");\n";
    let project = Project::new()
        .file(
            "../home/.mozilla/firefox/profiles.ini",
            "[General]\nVersion=2\n\n[Profile0]\nName=work\nIsRelative=1\nPath=x1.work\n",
        )
        .file("../home/.mozilla/firefox/x1.work/prefs.js", preferences);
    let home = project.path().join("../home");
    let mut server =
        Server::start(project.command().args(["--browser", "firefox", "-P", "work"]).env("HOME", &home));

    assert_eq!(
        server.call("browser_session", json!({"action": "open"})).expect_success()["data"]["userAgent"],
        "Operator/1.0"
    );
    assert_eq!(fs::read_dir(home.join(".mozilla/firefox/x1.work")).unwrap().count(), 1);
}
