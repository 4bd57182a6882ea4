//! The command line. Its commands call the same tools as an agent does, and hold no judgement.

#![allow(clippy::print_stdout, reason = "a command's result belongs on stdout; `serve` prints nothing there")]

mod call;
mod component;
mod demo;
mod doctor;
mod fuzz;
mod repair;
mod reset;
mod scaffold;
mod serve;
pub mod snippets;
mod terminal;

use std::{io::Write, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};
use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};

use crate::config::{Flags, process_environment};

/// Gives agents the facts to repair Python + Selenium tests.
///
/// Without a command, genxevo serves MCP on standard input and output.
#[derive(Parser)]
#[command(name = "genxevo", version, max_term_width = 110)]
pub struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Subcommand)]
enum Command {
    /// Call one tool and print its envelope
    Call(call::Arguments),
    /// Run tests, and find new locators for the broken ones; with --apply, edit and verify them
    Repair(repair::Arguments),
    /// Watch a repair of the bundled example shop, in a temporary folder
    Demo(demo::Arguments),
    /// Check the browser, driver, interpreter and configuration, and print the MCP client snippets
    Doctor(doctor::Arguments),
    /// Allow more attempts at a repair that has used up its cycles
    ResetRepair(reset::Arguments),
    /// Write, inspect, install and fuzz components
    #[command(subcommand)]
    Component(component::Command),
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    #[command(hide = true)]
    Man,
}

pub fn main() -> ExitCode {
    let CommandLine { command, flags } = CommandLine::parse();
    start_logging(if command.is_none() { Level::INFO } else { Level::WARN });
    let result = tokio::runtime::Runtime::new().map_err(anyhow::Error::from).and_then(|runtime| {
        let result = runtime.block_on(run(command, flags));
        // Waiting would hang on the thread that reads standard input.
        runtime.shutdown_background();
        result
    });
    result.unwrap_or_else(|error| {
        // A reader such as `head` may stop early, which is not worth a message.
        if error
            .downcast_ref::<std::io::Error>()
            .is_none_or(|error| error.kind() != std::io::ErrorKind::BrokenPipe)
        {
            eprintln!("error: {error:#}");
        }
        ExitCode::FAILURE
    })
}

async fn run(command: Option<Command>, flags: Flags) -> anyhow::Result<ExitCode> {
    match command {
        None => serve::run(&flags).await,
        Some(Command::Call(arguments)) => call::run(arguments, &flags).await,
        Some(Command::Repair(arguments)) => repair::run(arguments, &flags).await,
        Some(Command::Demo(arguments)) => demo::run(arguments, &flags).await,
        Some(Command::Doctor(arguments)) => doctor::run(arguments, &flags).await,
        Some(Command::ResetRepair(arguments)) => reset::run(arguments, &flags),
        Some(Command::Component(command)) => component::run(command, &flags).await,
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut CommandLine::command(), "genxevo", &mut script);
            std::io::stdout().write_all(&script)?;
            Ok(ExitCode::SUCCESS)
        }
        Some(Command::Man) => {
            clap_mangen::Man::new(CommandLine::command()).render(&mut std::io::stdout())?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

fn exit_code(succeeded: bool) -> ExitCode {
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Libraries stay quiet, as their logs would hold unredacted requests.
fn start_logging(default: Level) {
    let named = process_environment("GENXEVO_LOG_LEVEL").map(|level| level.to_string_lossy().to_lowercase());
    let level = match named.as_deref() {
        Some("warning") => Level::WARN.into(),
        named => named
            .and_then(|name| name.parse().ok())
            .unwrap_or(tracing::level_filters::LevelFilter::from(default)),
    };
    let to_stderr = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    tracing_subscriber::registry().with(to_stderr).with(Targets::new().with_target("genxevo", level)).init();
}
