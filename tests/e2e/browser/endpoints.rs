//! A WebDriver endpoint that was started apart from the server.

use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use serde_json::json;

use super::{Visit, core, lifecycle::descendants};
use crate::support::eventually;

struct Endpoint {
    process: std::process::Child,
    url: String,
}

impl Endpoint {
    fn start() -> Self {
        let mut process = Command::new("chromedriver")
            .args(["--port=0", "--url-base=wd/hub"])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port = lines
            .find_map(|line| Some(line.split_once("successfully on port ")?.1.replace('.', "")))
            .unwrap();
        std::thread::spawn(move || lines.count());
        Self { process, url: format!("http://127.0.0.1:{port}/wd/hub") }
    }
}

impl Drop for Endpoint {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

#[test]
fn the_core_passes_at_a_remote_endpoint_whose_session_ends_with_the_server() {
    let endpoint = Endpoint::start();
    let flags = ["--remote-url", &endpoint.url, "--allow-scripts", "--browser-arg=--no-sandbox"];
    let mut visit = Visit::start(&flags);
    let opened = visit.session("open").expect_success();
    assert!(opened["data"]["remote"] == true && opened["data"]["bidi"] == true, "{opened}");

    core(&mut visit);

    visit.server.close_input();
    eventually("the remote browser has ended", || descendants(endpoint.process.id()).is_empty());
    drop(endpoint);
    let mut visit = Visit::start(&["--remote-url", &visit.site.url("/status/502")]);
    visit.call("browser_session", json!({"action": "open"})).expect_error("browser.remote_failed");
}
