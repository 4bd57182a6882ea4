//! Where settings come from, and what a server says when they are wrong.

use serde_json::json;

use crate::support::{Project, Server, genxevo, repository};

#[test]
fn an_unconfigured_server_stays_up_and_names_the_remedy() {
    let project = Project::new();
    let mut server = Server::start(genxevo().current_dir(project.path()));

    assert_eq!(server.call("agent_status", json!({})).expect_success().data()["configured"], false);
    let reply = server.call("discover_project", json!({})).expect_error("config.workspace_not_configured");
    assert!(reply.status() == "configurationError" && reply.mentions("--workspace"));
}

#[test]
fn an_invalid_or_missing_file_is_named_with_line_and_key() {
    let project = Project::new().file("genxevo.config.toml", "version = 1\n[execution]\nenabled = \"yes\"\n");

    let invalid = project.serve().call("discover_project", json!({})).expect_error("config.invalid");
    assert_eq!(
        invalid["error"]["detail"],
        json!({"file": "genxevo.config.toml", "line": 3, "key": "execution.enabled"})
    );
    project
        .serve_with(&["--config", "absent.toml"])
        .call("discover_project", json!({}))
        .expect_error("config.file_not_found");
}

#[test]
fn flags_win_over_the_environment_and_that_over_the_file() {
    let project = Project::new().file("genxevo.config.toml", "[execution]\nenabled = true\n");
    let enabled = |variable: &str, flags: &[&str]| {
        let mut server =
            Server::start(project.command().env("GENXEVO_EXECUTION_ENABLED", variable).args(flags));
        server.call("agent_status", json!({})).data()["policy"]["execution"]["enabled"].clone()
    };
    assert_eq!(enabled("", &[]), true);
    assert_eq!(enabled("false", &[]), false);
    assert_eq!(enabled("false", &["--allow-execution"]), true);
    assert_eq!(enabled("true", &["--allow-execution=false"]), false);
}

#[test]
fn operator_settings_count_only_in_a_file_outside_the_workspace() {
    let settings = "[execution]\npython = \"./evil\"\nenv = { API_TOKEN = \"abc-123-xyz\" }\n";
    let project = Project::new().file("other.toml", settings).file("../operator.toml", settings);
    let status = |file: &str| {
        Server::start(project.command().arg("--config").arg(project.path().join(file)))
            .call("agent_status", json!({}))
    };
    let mut inside = vec!["other.toml", "../suite/other.toml"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../operator.toml", project.path().join("link.toml")).unwrap();
        inside.push("link.toml");
    }
    for file in inside {
        let ignored = status(file);
        assert!(
            ignored.data()["policy"]["execution"]["python"].is_null() && ignored.mentions("--python"),
            "{file}: {ignored}"
        );
    }
    let taken = status("../operator.toml");
    assert_eq!(taken.data()["policy"]["execution"]["python"], "(set by the operator)");
    assert!(!taken.warns("configuration.advisory") && !taken.mentions("abc-123-xyz"));
}

#[test]
fn a_protection_that_is_off_warns_on_every_call() {
    let project = Project::new().file("a.py", "PASSWORD = 'hunter2'");
    let read = json!({"path": "a.py"});
    assert!(!project.serve().call("read_project_file", read.clone()).mentions("hunter2"));

    let mut server = Server::start(project.command().env("GENXEVO_REDACT_SECRETS", "false"));
    let reply = server.call("read_project_file", read);
    assert!(reply.mentions("hunter2") && reply.warns("configuration.advisory"));
    assert!(server.call("read_project_file", json!({})).warns("configuration.advisory"));
}

#[test]
fn execution_is_off_by_default() {
    let project = Project::new().file("test_a.py", "open('ran', 'w')");
    let mut server = project.serve();

    let reply = server
        .call("run_tests", json!({"selection": ["test_a.py"]}))
        .expect_error("config.capability_disabled");

    assert!(reply.mentions("--allow-execution") && !project.path().join("ran").exists());
    let status = server.call("agent_status", json!({}));
    let run = status.data()["capabilities"]
        .as_array()
        .unwrap()
        .iter()
        .find(|entry| entry["name"] == "execution.run")
        .unwrap();
    assert_eq!((&run["state"], &run["safety"]), (&json!("disabled"), &json!("executing")));
}

#[test]
fn the_example_files_load_without_a_warning() {
    let examples = repository().join("docs/examples");
    let project = Project::new().copy_of(&examples);
    let operator = examples.join("operator.toml");
    for flags in [&[][..], &["--config", operator.to_str().unwrap()]] {
        let status = project.serve_with(flags).call("agent_status", json!({}));
        assert!(status.data()["configured"] == true && status["warnings"] == json!([]), "{status}");
        assert!(status.data()["configurationFile"].is_string());
    }
}

#[test]
fn paths_are_checked_for_form_containment_and_denial_in_every_root() {
    let project = Project::new()
        .file(".env", "A=1")
        .file("data/users.csv", "ann")
        .file("../api/b.py", "b = 1")
        .file("../c.py", "");
    project.write("genxevo.config.toml", "[security]\ndenied_file_globs = [\"data/*.csv\"]\n");
    let (second, outside) = (project.path().with_file_name("api"), project.path().with_file_name("c.py"));
    let mut server = project.serve_with(&["--workspace", second.to_str().unwrap()]);
    let mut read = |path: &str| server.call("read_project_file", json!({"path": path}));

    for path in ["@api/b.py", second.join("b.py").to_str().unwrap()] {
        assert!(read(path).expect_success().evidence("sourceCode").contains("b = 1"));
    }
    for (path, code) in [
        ("../c.py", "security.path_outside_workspace"),
        (outside.to_str().unwrap(), "security.path_outside_workspace"),
        (".ENV", "security.path_denied"),
        ("data/users.csv", "security.path_denied"),
        ("a\0b", "security.path_malformed"),
        ("absent.py", "notfound.file"),
    ] {
        read(path).expect_error(code);
    }
}
