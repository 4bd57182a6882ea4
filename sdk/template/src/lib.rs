//! A genxevo component. `cargo doc --open -p genxevo-sdk` shows what a tool can ask of the host.

use genxevo_sdk::{prelude::*, wire::workspace::ResolvePath};

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// A Python file in the workspace
    path: String,
}

fn find_sleeps(host: &Host, arguments: Arguments) -> Result<Reply, Fault> {
    let file = host.ask(&ResolvePath { path: arguments.path })?;
    let source = std::fs::read_to_string(&file.sandbox_path).map_err(|error| {
        Fault::environment("environment.file_read_failed", format!("{}: {error}", file.path))
    })?;
    let numbered = source.lines().zip(1..);
    let lines: Vec<u32> =
        numbered.filter(|(line, _)| line.contains("sleep(")).map(|(_, number)| number).collect();
    Ok(Reply::success(format!("Sleeps in {}: {}.", file.path, lines.len())).data(json!({"lines": lines})))
}

fn component() -> Component {
    let description = "List the lines of a file that sleep, where a test should wait for a condition.";
    let tool = Tool::new("find_sleeps", "project.find_sleeps", description, find_sleeps);
    Component::new("component-name", env!("CARGO_PKG_VERSION")).tool(tool.grants([Grant::Workspace]))
}

genxevo_sdk::export!(component);

#[cfg(test)]
mod tests {
    use std::path::Path;

    use genxevo_sdk::testing::FakeHost;

    use super::*;

    #[test]
    fn a_sleep_is_found_by_its_line() {
        let host = FakeHost::new().workspace(Path::new("sample")).build();

        let reply = component().call(&host, "find_sleeps", json!({"path": "test_cart.py"}));

        assert_eq!(reply.data["lines"], json!([6]));
    }
}
