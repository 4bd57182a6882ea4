//! `genxevo call`: one tool call from a shell.

use std::{io::Write, process::ExitCode};

use anyhow::Context;
use serde_json::{Value, json};

use crate::{
    config::Flags,
    envelope::Envelope,
    invoker::{CallOptions, Invoker},
    platform,
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The tool's name, with or without `genxevo_`
    tool: String,
    /// Its arguments as a JSON object, or `-` to read them from standard input
    #[arg(default_value = "{}")]
    json: String,
}

pub(super) async fn run(arguments: Arguments, flags: &Flags) -> anyhow::Result<ExitCode> {
    let text =
        if arguments.json == "-" { std::io::read_to_string(std::io::stdin())? } else { arguments.json };
    let parsed = serde_json::from_str(text.trim_start_matches('\u{feff}')).context(
        r#"the arguments are not JSON; quote them for your shell, as in '{"path": "conftest.py"}'"#,
    )?;
    let invoker = Invoker::start(flags).await;
    let options = CallOptions::default();
    let cancel = options.cancel.clone();
    tokio::spawn(async move {
        platform::termination().await;
        cancel.cancel();
    });

    let mut envelope = invoker.call(&arguments.tool, parsed, options.clone()).await;
    let operation = envelope.operation.clone();
    // A run dies with this process, so the command must see it out.
    while run_field(&envelope, "/status").is_some_and(|status| status == "running" || status == "pending") {
        envelope = invoker.call("get_run", json!({"runId": envelope.run_id}), options.clone()).await;
    }
    envelope.operation = operation;
    invoker.shutdown().await;

    writeln!(std::io::stdout(), "{:#}", envelope.to_json())?;
    let is_red = run_field(&envelope, "/outcome/isGreen").is_some_and(|green| green != true);
    Ok(super::exit_code(envelope.error().is_none() && !is_red))
}

fn run_field<'a>(envelope: &'a Envelope, pointer: &str) -> Option<&'a Value> {
    envelope.run_id.as_ref()?;
    envelope.data.get("run")?.pointer(pointer)
}
