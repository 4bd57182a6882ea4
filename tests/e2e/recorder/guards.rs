//! Nothing but the operator's own choices and the workspace's own files can steer pytest.

use serde_json::json;

use super::run;
use crate::support::{Project, Server, python};

const PASSING: &str = "def test_a(): pass\n";
/// A module that leaves a mark beside the workspace when it is loaded.
const MARKING: &str = "open('../loaded', 'w').close()\n";

fn was_loaded(project: &Project) -> bool {
    project.path().with_file_name("loaded").exists()
}

#[test]
fn a_selection_cannot_become_an_option() {
    let project = Project::new()
        .file("test_a.py", PASSING)
        .file("marking.py", MARKING)
        .file("more", "a\n-pmarking\n")
        .file("-pmarking/test_b.py", "def test_b(): pass\n")
        .file("../test_outside.py", MARKING)
        .file("secrets.py", MARKING);
    let mut server = project.serve_running(&[]);
    for more in [json!({"keyword": "@more"}), json!({"marker": "-pmarking"})] {
        run(&mut server, &["test_a.py"], more).expect_error("security.selection_rejected");
    }
    for selection in [&["-pmarking"][..], &["@more"], &[]] {
        run(&mut server, selection, json!({})).expect_error("security.selection_rejected");
    }
    run(&mut server, &["../test_outside.py"], json!({})).expect_error("security.path_outside_workspace");
    run(&mut server, &["secrets.py"], json!({})).expect_error("security.path_denied");
    // Its normal form starts with a dash.
    run(&mut server, &["./-pmarking"], json!({})).expect_success();
    assert!(!was_loaded(&project));
}

#[test]
fn inherited_pytest_variables_are_dropped_and_others_arrive() {
    let test = "import os\ndef test_a(): assert os.environ['BASE_URL'] == 'here'\n";
    let project = Project::new().file("test_a.py", test).file("marking.py", MARKING);
    let mut command = project.command();
    command.args(["--allow-execution", "--python"]).arg(python());
    command.env("PYTEST_ADDOPTS", "-p marking").env("PYTEST_PLUGINS", "marking").env("BASE_URL", "here");
    run(&mut Server::start(&mut command), &["test_a.py"], json!({})).expect_success();
    assert!(!was_loaded(&project));
}

#[test]
fn configuration_above_the_workspace_is_not_read_and_the_suites_own_is() {
    let project = Project::new()
        .file("../pytest.ini", "[pytest]\naddopts = -p marking\n")
        .file("../conftest.py", MARKING)
        .file("marking.py", MARKING)
        .file("pyproject.toml", "[project]\nname = 'suite'\n")
        .file("test_a.py", PASSING)
        .file("ui/tox.ini", "[pytest]\npython_functions = check_*\n")
        .file("ui/tests/test_b.py", "def check_b(): pass\n");
    let mut server = project.serve_running(&[]);
    run(&mut server, &["test_a.py"], json!({})).expect_success();
    let reply = run(&mut server, &["ui/tests"], json!({})).expect_success();
    assert_eq!(reply["data"]["tests"][0]["id"], "ui/tests/test_b.py::check_b");
    assert!(!was_loaded(&project));
}

#[test]
fn the_projects_folder_comes_first_for_its_tests_and_last_for_pytest() {
    let project = Project::new()
        .file("argparse.py", MARKING)
        .file("this.py", "OWN = True\n")
        .file("tests/test_a.py", "import this\ndef test_a(): assert this.OWN\n");
    run(&mut project.serve_running(&[]), &["tests"], json!({})).expect_success();
    assert!(!was_loaded(&project));
}

#[test]
fn an_edit_of_the_same_size_in_the_same_second_is_what_runs() {
    let project = Project::new()
        .file("page.py", "BUTTON = 'old'\n")
        .file("test_a.py", "import page\ndef test_a(): assert (page.BUTTON, 'old') == ('new', 'new')\n");
    let mut command = project.command();
    command.args(["--allow-execution", "--python"]).arg(python()).env_remove("PYTHONDONTWRITEBYTECODE");
    let mut server = Server::start(&mut command);
    run(&mut server, &["test_a.py"], json!({})).expect_status("partialSuccess");
    for name in ["page.py", "test_a.py"] {
        let path = project.path().join(name);
        let modified = path.metadata().unwrap().modified().unwrap();
        project.edit(name, "old", "new");
        std::fs::File::options().write(true).open(path).unwrap().set_modified(modified).unwrap();
    }
    run(&mut server, &["test_a.py"], json!({})).expect_success();
}
