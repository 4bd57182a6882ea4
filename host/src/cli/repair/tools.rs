//! Tool calls as a command makes them: with progress on the terminal, and runs seen to their end.

use std::{path::PathBuf, sync::Arc, time::Duration};

use genxevo_wire::{
    Fault, Locator,
    records::{CollectionError, TestOutcome},
};
use indicatif::{ProgressBar, ProgressStyle};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::{
    cli::terminal::plain,
    config::Flags,
    envelope::{Envelope, Status, Trust},
    invoker::{CallOptions, Invoker},
    policy::framing::unframe,
};

/// A run that has completed.
pub struct Run {
    pub id: String,
    pub summary: String,
    pub green: bool,
    pub tests: Vec<Test>,
    /// Files that pytest could not import, each with the reason.
    pub uncollected: Vec<CollectionError>,
}

#[derive(Clone, Deserialize)]
pub struct Test {
    pub id: String,
    pub outcome: TestOutcome,
    pub message: Option<String>,
    pub diagnosis: Option<Diagnosis>,
}

#[derive(Clone, Deserialize)]
pub struct Diagnosis {
    pub kind: String,
    pub summary: String,
    pub locator: Option<Culprit>,
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Culprit {
    #[serde(flatten)]
    pub locator: Locator,
    pub defined_at: Option<Place>,
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct Place {
    pub path: String,
    pub line: u32,
}

pub struct Tools {
    invoker: Invoker,
    interrupt: CancellationToken,
    spinner: ProgressBar,
}

impl Tools {
    pub async fn start(flags: &Flags, interrupt: CancellationToken) -> Self {
        let style = ProgressStyle::with_template("{spinner:.cyan} {prefix} {wide_msg:.dim} {elapsed:.dim}");
        let spinner =
            ProgressBar::new_spinner().with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
        spinner.enable_steady_tick(Duration::from_millis(120));
        spinner.set_prefix("Starting");
        let tools = Self { invoker: Invoker::start(flags).await, interrupt, spinner };
        tools
            .invoker
            .advisories()
            .iter()
            .for_each(|advisory| tools.say(&format!("warning: {}", advisory.message)));
        tools
    }

    pub async fn finish(self) {
        self.doing("Stopping");
        self.invoker.shutdown().await;
        self.spinner.finish_and_clear();
    }

    pub fn interrupted(&self) -> bool {
        self.interrupt.is_cancelled()
    }

    /// A line of progress that stays. Progress goes to standard error, so that the outcome can be piped.
    pub fn say(&self, line: &str) {
        self.spinner.suspend(|| {
            use std::io::Write;
            // A closed terminal must not stop an edit from being reverted.
            let _ = writeln!(std::io::stderr(), "{}", plain(line));
        });
    }

    pub fn doing(&self, activity: &str) {
        self.spinner.set_prefix(plain(activity));
        self.spinner.set_message("");
    }

    /// The full path of a file that a tool wrote.
    pub fn absolute(&self, path: &str) -> PathBuf {
        self.invoker
            .services()
            .map_or_else(|_| path.into(), |services| services.workspaces.primary().path.join(path))
    }

    /// A call that Ctrl-C does not cut short, so that no edit is ever half known.
    pub async fn call(&self, tool: &str, arguments: Value) -> Envelope {
        self.invoker.call(tool, arguments, CallOptions::default()).await
    }

    /// The `data` of a call that must succeed.
    pub async fn ask<T: DeserializeOwned>(&self, tool: &str, arguments: Value) -> Result<T, Fault> {
        let envelope = self.call(tool, arguments).await;
        envelope.error().map_or_else(|| data(&envelope), |fault| Err(fault.clone()))
    }

    /// Calls `run_tests`, waits for the run's end and reads all its tests.
    pub async fn run(&self, mut arguments: Value) -> Result<Run, Fault> {
        if self.interrupted() {
            return Err(Fault::cancelled());
        }
        arguments["waitSeconds"] = 0.into();
        let mut envelope = self.call("run_tests", arguments).await;
        let id = envelope.run_id.clone().unwrap_or_default();
        let spinner = self.spinner.clone();
        let progress = Arc::new(move |message: String| spinner.set_message(plain(&message)));
        let options =
            CallOptions { cancel: self.interrupt.clone(), progress: Some(progress), interposer: None };
        while envelope
            .data
            .get("run")
            .is_some_and(|run| run["status"] == "running" || run["status"] == "pending")
        {
            envelope =
                self.invoker.call("get_run", json!({"runId": id, "waitSeconds": 600}), options.clone()).await;
        }
        if self.interrupted() {
            self.call("get_run", json!({"runId": id, "cancel": true})).await;
            return Err(Fault::cancelled());
        }
        if let Some(fault) = envelope.error() {
            let output = envelope.evidence.iter().filter(|evidence| evidence.trust == Trust::Untrusted);
            let output = output.filter_map(|evidence| evidence.content.as_deref());
            output
                .flat_map(|content| unframe(content).lines())
                .for_each(|line| self.say(&format!("  | {line}")));
            return Err(fault.clone());
        }
        let mut page: Results = data(&envelope)?;
        let green = envelope.status() == Status::Success;
        let uncollected = std::mem::take(&mut page.collection_errors);
        let mut tests = std::mem::take(&mut page.tests);
        while let Some(cursor) = page.next_cursor {
            page = self.ask("get_run", json!({"runId": id, "cursor": cursor})).await?;
            tests.append(&mut page.tests);
        }
        Ok(Run { id, summary: envelope.summary, green, tests, uncollected })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Results {
    tests: Vec<Test>,
    next_cursor: Option<String>,
    #[serde(default)]
    collection_errors: Vec<CollectionError>,
}

pub fn data<T: DeserializeOwned>(envelope: &Envelope) -> Result<T, Fault> {
    serde_json::from_value(Value::Object(envelope.data.clone())).map_err(|error| {
        Fault::internal(format!("The reply of {} is unreadable: {error}.", envelope.operation))
    })
}
