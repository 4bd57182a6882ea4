//! What to put in an MCP client's configuration to start this server.

use std::path::Path;

use serde_json::json;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Client {
    ClaudeCode,
    #[value(name = "vscode")]
    VsCode,
    Cursor,
    Codex,
    #[value(name = "jetbrains")]
    JetBrains,
}

/// The snippet for a server on one workspace that may run tests.
pub fn for_client(client: Client, workspace: &Path) -> String {
    with_arguments(
        client,
        &["--workspace".into(), workspace.display().to_string(), "--allow-execution".into()],
    )
}

/// A line that says where the snippet goes, and then the snippet.
pub fn with_arguments(client: Client, arguments: &[String]) -> String {
    // The full path, because clients often start servers without the shell's PATH.
    let command =
        std::env::current_exe().map_or_else(|_| "genxevo".into(), |path| path.display().to_string());
    let usual =
        || format!("{:#}", json!({"mcpServers": {"genxevo": {"command": command, "args": arguments}}}));
    let (place, snippet) = match client {
        Client::ClaudeCode => ("Claude Code, in .mcp.json", usual()),
        Client::Cursor => ("Cursor, in .cursor/mcp.json", usual()),
        Client::JetBrains => {
            ("JetBrains IDEs, under Settings | Tools | AI Assistant | Model Context Protocol", usual())
        }
        Client::VsCode => {
            let server = json!({"type": "stdio", "command": command, "args": arguments});
            ("VS Code, in .vscode/mcp.json", format!("{:#}", json!({"servers": {"genxevo": server}})))
        }
        Client::Codex => {
            let (command, arguments) =
                (toml::Value::from(command.as_str()), toml::Value::from(arguments.to_vec()));
            (
                "Codex, in ~/.codex/config.toml",
                format!("[mcp_servers.genxevo]\ncommand = {command}\nargs = {arguments}"),
            )
        }
    };
    format!("For {place}:\n\n{snippet}")
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;
    use serde_json::Value;

    use super::*;

    #[test]
    fn an_awkward_path_stays_text_in_every_snippet() {
        let path = r#"C:\Users\Zoë O'Neil\"suite""#;
        for client in Client::value_variants() {
            let text = for_client(*client, Path::new(path));
            let snippet = text.split_once("\n\n").unwrap().1;
            let parsed: Value =
                serde_json::from_str(snippet).unwrap_or_else(|_| toml::from_str(snippet).unwrap());
            let servers = parsed.as_object().unwrap().values().next().unwrap();
            assert_eq!(servers["genxevo"]["args"][1], path, "{client:?}");
        }
    }
}
