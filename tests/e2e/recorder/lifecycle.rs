//! Runs that are long, stopped, held, or left behind by their server.

use std::net::TcpStream;

use serde_json::json;

use super::{run, stored};
use crate::support::{Envelope, Project, Server, eventually, repository};

/// Starts a daemon that has left its session and lost its parent, and then hangs deaf to Ctrl-C.
const HANGING: &str = r#"
import signal, subprocess, sys, time

DAEMON = """
import os, socket, time
if hasattr(os, "fork") and os.fork(): os._exit(0)
server = socket.create_server(("127.0.0.1", 0))
open("../port.tmp", "w").write(str(server.getsockname()[1]))
os.replace("../port.tmp", "../port")
server.settimeout(200)
while True: server.accept()
"""

def test_quick():
    pass

def test_leaves_a_daemon():
    subprocess.Popen([sys.executable, "-c", DAEMON], start_new_session=True)
    while not __import__("os").path.exists("../port"): time.sleep(0.05)

def test_hangs():
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    time.sleep(200)
"#;

fn daemon_lives(project: &Project) -> bool {
    TcpStream::connect(format!("127.0.0.1:{}", project.read("../port"))).is_ok()
}

fn start_hanging(project: &Project, server: &mut Server) -> Envelope {
    let reply = server.call("run_tests", json!({"selection": ["test_a.py"], "waitSeconds": 0}));
    eventually("two results are stored", || stored(project, &reply).tests.len() == 2);
    assert!(daemon_lives(project));
    reply.expect_status("partialSuccess")
}

#[test]
fn a_run_outlives_its_call_and_another_server_can_follow_and_cancel_it() {
    let project = Project::new().file("test_a.py", HANGING);
    let (mut owner, mut other) = (project.serve_running(&[]), project.serve_running(&[]));
    let run_id = start_hanging(&project, &mut owner).run_id().to_owned();

    let going = other.call("get_run", json!({"runId": run_id, "waitSeconds": 2}));
    assert_eq!(going["data"]["run"]["status"], "running");
    assert!(other.notifications.iter().any(|notice| notice.to_string().contains("2 of 3 tests")));

    let cancelled = other.call("get_run", json!({"runId": run_id, "cancel": true}));
    assert_eq!(cancelled["data"]["run"]["status"], "cancelled", "{cancelled}");
    assert_eq!(cancelled["data"]["run"]["hasTrustworthyResults"], false);
    assert!(!daemon_lives(&project));
}

#[test]
fn a_killed_server_leaves_a_faulted_run_and_no_process() {
    let project = Project::new().file("test_a.py", HANGING);
    let mut server = project.serve_running(&[]);
    let run_id = start_hanging(&project, &mut server).run_id().to_owned();
    server.process.kill().unwrap();
    server.process.wait().unwrap();
    eventually("the daemon has ended", || !daemon_lives(&project));

    let reply =
        project.serve().call("get_run", json!({"runId": run_id})).expect_error("environment.run_abandoned");
    assert_eq!(
        (&reply["data"]["run"]["status"], &reply["data"]["run"]["outcome"]["passed"]),
        (&json!("faulted"), &json!(2))
    );
}

#[test]
fn a_deadline_ends_the_run_and_so_does_its_own_end_for_what_it_left() {
    let project = Project::new().file("test_a.py", HANGING);
    let mut server = project.serve_running(&[]);
    run(&mut server, &["test_a.py::test_leaves_a_daemon"], json!({})).expect_success();
    assert!(!daemon_lives(&project));

    let reply =
        run(&mut server, &["test_a.py::test_hangs"], json!({"timeoutSeconds": 2})).expect_status("timeout");
    assert_eq!(reply["data"]["run"]["status"], "timedOut");
}

#[test]
fn a_hold_that_nobody_releases_ends_at_its_deadline_and_is_the_last() {
    let project = Project::new()
        .copy_of(&repository().join("tests/recorder/suite"))
        .file("genxevo.config.toml", "[execution]\nhold_seconds = 4\n");
    let mut server = project.serve_running(&[]);
    let selection =
        ["test_scenes.py::test_leaves_in_a_finally", "test_scenes.py::test_uses_a_compound_class"];
    let held = run(&mut server, &selection, json!({"holdOnFailure": true})).expect_status("partialSuccess");
    assert_eq!(held["data"]["run"]["status"], "running");

    eventually("the run has ended", || {
        let header = stored(&project, &held).header;
        assert_ne!(header.held_test_id.as_deref(), Some(selection[1]));
        header.status.has_ended()
    });
    let ended = stored(&project, &held);
    assert_eq!(
        (ended.header.outcome.failed, ended.tests[0].attempts, ended.header.has_trustworthy_results),
        (2, 1, true)
    );
}
