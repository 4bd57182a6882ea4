//! Reports the server's configuration, policy and capabilities.

use genxevo_sdk::{
    prelude::*,
    text::count,
    wire::server::{ComponentStatus, ReadStatus, ToolStatus},
};

/// What people ask for and no tool does yet.
const PLANNED: [&str; 2] = ["execution.behave", "execution.robot_framework"];

#[derive(Deserialize, JsonSchema)]
struct NoArguments {}

fn agent_status(host: &Host, _: NoArguments) -> Result<Reply, Fault> {
    let status = host.ask(&ReadStatus {})?;
    let tools: Vec<_> = status.components.iter().flat_map(|component| &component.tools).collect();
    let disabled = tools.iter().filter(|tool| tool.disabled.is_some()).count();
    let planned = PLANNED.map(|name| json!({"name": name, "state": "planned", "safety": "executing"}));
    let capabilities: Vec<_> = tools.iter().copied().map(capability).chain(planned).collect();

    let mut reply = match &status.problem {
        Some(problem) => Reply::success(format!("genxevo is not configured. {problem}")),
        None => Reply::success(format!(
            "genxevo is ready for {} with {}, {disabled} of them switched off.",
            status.workspaces.join(", "),
            count(tools.len(), "tool"),
        ))
        .next("genxevo_discover_project", "Learn what the project is.", json!({})),
    };
    for component in &status.components {
        if let Some(reason) = &component.refused {
            let message = format!("The component `{}` was not loaded: {reason}.", component.name);
            reply = reply.warn(Warning::new("component.refused", message));
        }
    }
    Ok(reply.data(json!({
        "configured": status.problem.is_none(),
        "problems": Vec::from_iter(&status.problem),
        "version": status.version,
        "workspaces": status.workspaces,
        "configurationFile": status.configuration_file,
        "policy": status.policy,
        "capabilities": capabilities,
        "components": Vec::from_iter(status.components.iter().map(describe)),
    })))
}

fn capability(tool: &ToolStatus) -> Value {
    let mut entry =
        json!({"name": tool.operation, "tool": tool.name, "state": "available", "safety": tool.safety});
    if let Some(remedy) = &tool.disabled {
        entry["state"] = "disabled".into();
        entry["remediation"] = remedy.as_str().into();
    }
    entry
}

fn describe(component: &ComponentStatus) -> Value {
    json!({
        "name": component.name,
        "version": component.version,
        "builtIn": component.built_in,
        "sha256": component.sha256,
        "grants": component.grants,
        "refused": component.refused,
    })
}

pub fn component() -> Component {
    let description = "Start here. Shows the configuration, its problems, and which tools are switched on.";
    let tool = Tool::new("agent_status", "agent.status", description, agent_status).grants([Grant::Status]);
    Component::new("status", env!("CARGO_PKG_VERSION")).tool(tool)
}

genxevo_sdk::export!(component);
