//! `genxevo doctor`: tries what an agent will need, through the same tools, and says how to mend it.

use std::{fmt::Display, process::ExitCode};

use clap::ValueEnum;
use serde_json::{Value, json};

use super::{
    snippets::{self, Client},
    terminal::plain,
};
use crate::{
    config::{Flags, process_environment},
    envelope::Envelope,
    invoker::{CallOptions, Invoker},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Print the snippet for this MCP client only
    #[arg(long)]
    client: Option<Client>,
}

#[derive(Default)]
struct Findings {
    failed: bool,
}

impl Findings {
    fn good(&self, subject: &str, text: impl Display) {
        println!("ok    {subject:<13} {text}");
    }

    fn note(&self, subject: &str, text: impl Display) {
        println!("note  {subject:<13} {text}");
    }

    fn bad(&mut self, subject: &str, text: impl Display) {
        self.failed = true;
        println!("FAIL  {subject:<13} {text}");
    }
}

pub(super) async fn run(arguments: Arguments, flags: &Flags) -> anyhow::Result<ExitCode> {
    let mut findings = Findings::default();
    println!("genxevo {}\n", crate::VERSION);
    let mut invoker = Invoker::start(flags).await;
    let is_given = !flags.workspace.is_empty() || process_environment("GENXEVO_WORKSPACE").is_some();
    let stand_in = tempfile::tempdir()?;
    let server_arguments = server_arguments(&invoker, flags);
    match invoker.services() {
        Ok(_) => {
            check_configuration(&invoker, flags, &findings);
            check_interpreter(&invoker, &mut findings).await;
        }
        Err(fault) => {
            match is_given {
                true => findings.bad("workspace", fault),
                false => findings.note(
                    "workspace",
                    "None given. Add --workspace DIR to check a project and its interpreter too.",
                ),
            }
            // The browser can be checked all the same.
            let config = flags.config.clone().filter(|_| !is_given);
            invoker =
                Invoker::start(&Flags { workspace: vec![stand_in.path().into()], config, ..flags.clone() })
                    .await;
        }
    }
    for component in &invoker.status().components {
        if let Some(reason) = &component.refused {
            findings.bad("components", format!("{} is refused: {}.", component.name, plain(reason)));
        }
    }
    check_browser(&invoker, &mut findings).await;
    invoker.shutdown().await;

    for client in
        Client::value_variants().iter().filter(|client| arguments.client.is_none_or(|one| one == **client))
    {
        println!("\n{}", snippets::with_arguments(*client, &server_arguments));
    }
    println!(
        "\n{}",
        if findings.failed { "Mend what is marked FAIL, then run doctor again." } else { "Ready." }
    );
    Ok(super::exit_code(!findings.failed))
}

async fn call(invoker: &Invoker, tool: &str, arguments: Value) -> Envelope {
    invoker.call(tool, arguments, CallOptions::default()).await
}

fn check_configuration(invoker: &Invoker, flags: &Flags, findings: &Findings) {
    let status = invoker.status();
    findings.good("workspace", status.workspaces.join(", "));
    findings.good(
        "configuration",
        status.configuration_file.as_deref().unwrap_or("No file, so the defaults apply."),
    );
    for advisory in invoker.advisories() {
        findings.note("configuration", &advisory.message);
    }
    if status.policy["execution"]["enabled"] != true && flags.allow_execution.is_none() {
        findings.note(
            "configuration",
            "Running tests is off. The snippets below switch it on with --allow-execution.",
        );
    }
}

async fn check_interpreter(invoker: &Invoker, findings: &mut Findings) {
    let envelope = call(invoker, "describe_environment", json!({})).await;
    if let Some(fault) = envelope.error() {
        return findings.bad("interpreter", fault);
    }
    let data = Value::Object(envelope.data);
    let mut warnings = envelope.warnings.iter().filter(|warning| !invoker.advisories().contains(warning));
    let Some(path) = data["interpreter"]["path"].as_str() else {
        return findings
            .bad("interpreter", warnings.next().map_or(&envelope.summary, |warning| &warning.message));
    };
    findings.good(
        "interpreter",
        format!("{path}. {}", data["interpreter"]["reason"].as_str().unwrap_or_default()),
    );
    for package in ["pytest", "selenium"] {
        match data["installed"][package].as_str() {
            Some(version) => findings.good(package, version),
            None if data["installed"]["known"] == true => {
                findings.bad(package, format!("Not installed. Run `{path} -m pip install {package}`, or name another interpreter with --python."));
            }
            None => {}
        }
    }
    warnings.for_each(|warning| findings.note("interpreter", &warning.message));
}

/// Really opens it, as only that shows a driver that does not fit or a missing library.
async fn check_browser(invoker: &Invoker, findings: &mut Findings) {
    let envelope = call(invoker, "browser_session", json!({"action": "open"})).await;
    if let Some(fault) = envelope.error() {
        return findings.bad("browser", fault);
    }
    let text = |name: &str| envelope.data.get(name).and_then(Value::as_str);
    let (browser, version) =
        (text("browser").unwrap_or("The browser"), text("browserVersion").unwrap_or_default());
    findings.good("browser", format!("{browser} {version} opens."));
    findings.good("driver", text("driverVersion").unwrap_or("It answers."));
}

/// The arguments that start the server as it was just checked, and with execution on unless it was switched off.
fn server_arguments(invoker: &Invoker, flags: &Flags) -> Vec<String> {
    let workspace = match invoker.services() {
        Ok(services) => services.workspaces.roots().iter().map(|root| root.path.clone()).collect(),
        Err(_) => vec!["/path/to/your/tests".into()],
    };
    Flags { workspace, allow_execution: flags.allow_execution.or(Some(true)), ..flags.clone() }.to_arguments()
}
