//! `genxevo doctor`.

use crate::support::{Project, python, succeed};

#[test]
fn a_working_machine_is_ready_and_gets_a_snippet_for_each_client() {
    let project = Project::new();

    let printed = succeed(project.command().arg("doctor").arg("--python").arg(python()));

    for expected in [
        "ok    browser",
        "ok    selenium",
        "Claude Code",
        "VS Code",
        "Cursor",
        "Codex",
        "JetBrains",
        "Ready.",
    ] {
        assert!(printed.contains(expected), "{expected} is not in:\n{printed}");
    }
}

#[test]
fn each_fault_is_named_with_its_remedy() {
    let project = Project::new().file("genxevo.config.toml", "[browser]\nheadless = 1\n");

    let output = project
        .command()
        .args(["doctor", "--client", "codex", "--chromedriver", "./absent"])
        .output()
        .unwrap();

    let printed = String::from_utf8(output.stdout).unwrap();
    let failures: Vec<_> = printed.lines().filter(|line| line.starts_with("FAIL")).collect();
    assert!(
        failures[0].contains("line 2, key `browser.headless`") && failures[1].contains("chromedriver"),
        "{printed}"
    );
    assert!(
        !output.status.success() && printed.contains("[mcp_servers.genxevo]") && !printed.contains("Cursor")
    );
}
