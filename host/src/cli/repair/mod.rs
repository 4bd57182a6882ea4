//! `genxevo repair`: the whole loop without an agent. It only sequences tools; every judgement is theirs.

mod mending;
mod outcome;
mod print;
pub(super) mod tools;

use std::{io::Write, process::ExitCode};

use genxevo_wire::runner::StartRun;
pub(super) use mending::mend;
pub(super) use outcome::Outcome;
use tools::Tools;

use super::terminal::{plain, watch_for_interrupt};
use crate::config::{self, Flags};

/// What a shell reports for a command that Ctrl-C ended.
pub(super) const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Node ids, files or folders, relative to the workspace
    #[arg(required_unless_present_any = ["keyword", "marker"])]
    selection: Vec<String>,
    /// Edit the sources, rerun and verify; without it nothing is changed
    #[arg(long)]
    apply: bool,
    /// Print the outcome as one JSON object
    #[arg(long)]
    json: bool,
    /// Only tests that match this expression, as with pytest
    #[arg(short, long, value_name = "EXPRESSION")]
    keyword: Option<String>,
    /// Only tests with these markers, as with pytest
    #[arg(short, long, value_name = "EXPRESSION")]
    marker: Option<String>,
    /// Spread the runs of the whole selection over processes, with pytest-xdist
    #[arg(short = 'n', long, value_name = "COUNT")]
    workers: Option<u32>,
    /// The deadline of each run [default: execution.default_timeout_seconds]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u64>,
}

pub(super) async fn run(arguments: Arguments, flags: &Flags) -> anyhow::Result<ExitCode> {
    let Arguments { selection, apply, json, keyword, marker, workers, timeout } = arguments;
    anyhow::ensure!(
        !(apply && flags.allow_edits == Some(false)),
        "--apply contradicts --allow-edits=false; leave one of them out"
    );
    let mut flags = Flags { allow_edits: Some(apply), ..flags.clone() };
    // Whoever names tests on a command line means them to run, unless a setting says otherwise in so many words.
    if config::load(&flags, &config::process_environment).is_ok_and(|loaded| !loaded.decides_execution) {
        flags.allow_execution = Some(true);
    }
    let request =
        StartRun { selection, keyword, marker, workers, timeout_seconds: timeout, ..StartRun::default() };

    let tools = Tools::start(&flags, watch_for_interrupt()).await;
    let outcome = mend(&tools, &request, apply).await;
    tools.finish().await;

    let text = if json { format!("{:#}\n", serde_json::json!(outcome)) } else { outcome.to_string() };
    std::io::stdout().write_all(text.as_bytes())?;
    if let Some(error) = &outcome.error {
        eprintln!("error: {}", plain(&error.to_string()));
    }
    Ok(if outcome.interrupted { INTERRUPTED.into() } else { super::exit_code(outcome.is_green) })
}
