//! The broker that runs pytest: the project's own interpreter, no shell, and the recorder brought along.

mod configuration;
mod ending;
mod execution;
mod ledger;
mod link;
mod masking;
mod output;
mod plan;
pub mod selection;

use std::{
    collections::HashMap,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Duration,
};

use execution::Execution;
use genxevo_wire::{
    Fault,
    records::{Run, RunHeader, RunStatus},
    runner::{CancelRun, StartRun},
};
use parking_lot::Mutex;
use plan::Plan;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::{
    Call, Serve,
    records::{self, on_disk, runs, sources::Snapshot},
};
use crate::{Services, clock};

const MOST_RUNS_AT_ONCE: usize = 4;
const LONGEST_STOP: Duration = Duration::from_secs(30);
/// A file in a run's folder by which another server asks its owner to cancel it.
const CANCEL_MARK: &str = "cancel";

/// The runs of this server that are still going.
#[derive(Debug, Default)]
pub struct Runner {
    runs: Mutex<HashMap<String, Arc<LiveRun>>>,
}

#[derive(Debug)]
pub(crate) struct LiveRun {
    run: Mutex<Run>,
    cancellation: CancellationToken,
    released: Notify,
}

impl LiveRun {
    pub fn header(&self) -> RunHeader {
        self.run.lock().header.clone()
    }

    pub fn run(&self) -> Run {
        self.run.lock().clone()
    }

    fn update<T>(&self, change: impl FnOnce(&mut Run) -> T) -> T {
        change(&mut self.run.lock())
    }
}

impl Runner {
    pub(crate) fn live(&self, run_id: &str) -> Option<Arc<LiveRun>> {
        self.runs.lock().get(run_id).cloned()
    }

    fn going(&self) -> Vec<Arc<LiveRun>> {
        self.runs.lock().values().filter(|live| !live.header().status.has_ended()).cloned().collect()
    }

    fn forget(&self, run_id: &str) {
        self.runs.lock().remove(run_id);
    }

    /// Lets a test that is held at its failure go on.
    pub fn release(&self, run_id: &str) {
        if let Some(live) =
            self.live(run_id).filter(|live| live.update(|run| run.header.held_test_id.take()).is_some())
        {
            live.released.notify_one();
        }
    }

    /// Cancels every run, and waits until their processes are gone and their records written.
    pub async fn shutdown(&self) {
        self.going().iter().for_each(|live| live.cancellation.cancel());
        let ended = async {
            while !self.going().is_empty() {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        };
        let _ = tokio::time::timeout(LONGEST_STOP, ended).await;
    }
}

impl Serve for StartRun {
    async fn serve(self, call: &Call) -> Result<RunHeader, Fault> {
        let services = &call.services;
        if !services.config.execution.enabled {
            return Err(Fault::disabled("Running tests is switched off.").remedy(
                "Set `enabled = true` under [execution] in genxevo.config.toml, and restart the server.",
            ));
        }
        let prefixes: Vec<_> = services.workspaces.roots().iter().map(|root| root.prefix.as_str()).collect();
        let selection = selection::validate(&self, &services.config.execution, &prefixes)?;
        let header = runs::new_header(clock::new_id("run"), self, clock::now());
        let (plan, selection, snapshot) = on_disk(services, move |services| {
            let (mut plan, snapshot) = (Plan::new(services, &selection)?, Snapshot::take(services)?);
            if !snapshot.remove_bytecode() {
                plan.ignore_bytecode();
            }
            Ok((plan, selection, snapshot))
        })
        .await?;
        launch(services, header, plan, selection, snapshot)
    }
}

/// Has no await, so that a cancelled call leaves either no run or a whole one.
fn launch(
    services: &Arc<Services>,
    mut header: RunHeader,
    plan: Plan,
    selection: selection::Selection,
    snapshot: Snapshot,
) -> Result<RunHeader, Fault> {
    let going: Vec<_> = services.runner.going().iter().map(|live| live.header().run_id).collect();
    if going.len() >= MOST_RUNS_AT_ONCE {
        return Err(Fault::environment(
            "environment.too_many_runs",
            format!("These runs are still going: {}.", going.join(", ")),
        )
        .remedy("Wait for one with genxevo_get_run, or cancel it there."));
    }
    let run_id = header.run_id.clone();
    let ownership =
        runs::try_own(services, &run_id)?.ok_or_else(|| Fault::internal("A new run's id is taken."))?;
    header.sources_id = snapshot.sources.sources_id.clone();
    let run = Run {
        header: header.clone(),
        tests: Vec::new(),
        collection_errors: Vec::new(),
        output: String::new(),
    };
    let sources = snapshot.save_for(services, &run_id)?;
    runs::save(services, &run)?;

    let live = Arc::new(LiveRun {
        run: Mutex::new(run),
        cancellation: CancellationToken::new(),
        released: Notify::new(),
    });
    services.runner.runs.lock().insert(run_id.clone(), live.clone());
    let execution = Execution::new(services.clone(), live.clone(), plan, selection, sources);
    let runtime = tokio::runtime::Handle::current();
    let spawned = std::thread::Builder::new().name("run".into()).spawn(move || {
        if catch_unwind(AssertUnwindSafe(|| runtime.block_on(execution.run(ownership)))).is_err() {
            let fault = Fault::internal("genxevo failed while it followed the run.");
            live.update(|run| (run.header.status, run.header.fault) = (RunStatus::Faulted, Some(fault)));
        }
    });
    spawned.inspect_err(|_| services.runner.forget(&run_id)).map_err(Fault::internal)?;
    Ok(header)
}

impl Serve for CancelRun {
    async fn serve(self, call: &Call) -> Result<RunHeader, Fault> {
        let (services, run_id) = (&call.services, &self.run_id);
        if let Some(live) = services.runner.live(run_id) {
            live.cancellation.cancel();
        } else if !records::read_run(services, run_id)?.header.status.has_ended() {
            services.state.write(&runs::path(run_id, CANCEL_MARK), b"")?;
        }
        records::wait_for(call, run_id, LONGEST_STOP, |header| header.status.has_ended()).await?;
        Ok(records::read_run(services, run_id)?.header)
    }
}
