//! The one way to call a tool: validate, grant, run in the sandbox, seal. MCP and the command line share it.

use std::{panic::AssertUnwindSafe, sync::Arc};

use futures_util::FutureExt;
use genxevo_wire::{Category, Fault, Grant, Reply, Safety, Verb, Warning, server::ServerStatus};
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::{
    Services,
    brokers::{Call, Gate, Gathered, ProgressSink},
    catalog::{Catalog, Installed, Tool},
    config::{self, Config, Flags},
    envelope::{Envelope, Sealer},
    limits,
    sandbox::{Allowance, Brokers},
    spelling::nearest,
};

const LISTED_ADVISORIES: usize = 8;
pub const HOST_PANICKED: &str = "genxevo met an internal error; its log has the details.";

/// Stands between a component and the real brokers, as the fuzzer does.
pub type Interposer = Arc<dyn Fn(Arc<Call>) -> Arc<dyn Brokers> + Send + Sync>;

#[derive(Clone, Default)]
pub struct CallOptions {
    pub cancel: CancellationToken,
    pub progress: Option<ProgressSink>,
    pub interposer: Option<Interposer>,
}

pub struct Invoker {
    catalog: Arc<Catalog>,
    /// A server that is not configured stays up, and answers with this fault.
    services: Result<Arc<Services>, Fault>,
    status: Arc<ServerStatus>,
    advisories: Vec<Warning>,
    slots: Semaphore,
}

impl Invoker {
    /// Reads the configuration, and loads the built-in and the installed components.
    pub async fn start(flags: &Flags) -> Self {
        let (services, file, advisories) = match config::load(flags, &config::process_environment) {
            Ok(loaded) => {
                (Services::new(loaded.config, loaded.roots).map(Arc::new), loaded.file, loaded.warnings)
            }
            Err(fault) => (Err(fault), None, Vec::new()),
        };
        let roots = services.as_ref().map_or(&[][..], |services| services.workspaces.roots());
        let mut catalog = Catalog::new(roots);
        let installed = Installed::open().map(|installed| installed.all(roots)).unwrap_or_default();
        catalog.load(Catalog::built_ins().chain(installed)).await;
        let file_name = file.and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
        Self::new(Arc::new(catalog), services, file_name, advisories)
    }

    pub fn new(
        catalog: Arc<Catalog>,
        services: Result<Arc<Services>, Fault>,
        configuration_file: Option<String>,
        advisories: Vec<Warning>,
    ) -> Self {
        let defaults = Config::default();
        let config = services.as_ref().map_or(&defaults, |services| &services.config);
        let roots = services.iter().flat_map(|services| services.workspaces.roots());
        let status = ServerStatus {
            version: crate::VERSION.into(),
            problem: services.as_ref().err().cloned(),
            configuration_file,
            policy: config.policy(),
            workspaces: roots.map(|root| root.name.clone()).collect(),
            components: catalog.status(config),
        };
        Self {
            catalog,
            services,
            status: Arc::new(status),
            advisories,
            slots: Semaphore::new(limits::CALLS_AT_ONCE),
        }
    }

    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    pub fn services(&self) -> Result<&Arc<Services>, Fault> {
        self.services.as_ref().map_err(Fault::clone)
    }

    pub fn status(&self) -> &ServerStatus {
        &self.status
    }

    pub fn advisories(&self) -> &[Warning] {
        &self.advisories
    }

    /// Always gives an envelope, whatever the name, the arguments, the component or a broker does.
    pub async fn call(&self, name: &str, arguments: Value, options: CallOptions) -> Envelope {
        let tool = self.catalog.tool(name);
        let sealer = match tool {
            Some(tool) => Sealer::begin(&tool.operation, tool.safety()),
            None => Sealer::begin("tool.unknown", Safety::ReadOnly),
        };
        let call = tool.zip(self.services.as_ref().ok()).map(|(tool, services)| {
            Arc::new(Call::new(
                services.clone(),
                self.status.clone(),
                &tool.name,
                &tool.grants,
                options.progress.clone(),
            ))
        });
        let work = async {
            self.run(tool.ok_or_else(|| self.unknown(name))?, arguments, call.clone(), &options).await
        };
        let reply = tokio::select! {
            biased;
            () = options.cancel.cancelled() => Err(Fault::cancelled()),
            result = AssertUnwindSafe(work).catch_unwind() => {
                result.unwrap_or_else(|_| Err(Fault::internal(HOST_PANICKED)))
            }
        };
        let mut gathered = call.map_or_else(Gathered::default, |call| call.finish());
        let unlisted =
            self.advisories.len().checked_sub(LISTED_ADVISORIES).filter(|more| *more > 0).map(|more| {
                Warning::new(
                    "configuration.advisory",
                    format!("There are {more} more; `genxevo doctor` lists them."),
                )
            });
        gathered
            .warnings
            .splice(0..0, self.advisories.iter().take(LISTED_ADVISORIES).cloned().chain(unlisted));
        let envelope =
            sealer.seal(reply.unwrap_or_else(Reply::failure), gathered, self.services.as_deref().ok());
        tracing::debug!("{}: {:?} in {} ms", envelope.operation, envelope.status(), envelope.duration_ms);
        envelope
    }

    async fn run(
        &self,
        tool: &Tool,
        arguments: Value,
        call: Option<Arc<Call>>,
        options: &CallOptions,
    ) -> Result<Reply, Fault> {
        // Asking for the status must work when nothing else does: unconfigured, or with every slot taken.
        let only_asks_status = tool.grants == [Grant::Status];
        let brokers: Arc<dyn Brokers> = match (call, &options.interposer) {
            (Some(call), Some(interpose)) => interpose(call),
            (Some(call), None) => call,
            (None, _) if only_asks_status => self.status.clone(),
            (None, _) => {
                return Err(self
                    .services()
                    .err()
                    .unwrap_or_else(|| Fault::internal("The server has no services.")));
            }
        };
        let services = self.services.as_deref().ok();
        if let Some(fault) = services.and_then(|services| tool.disabled(&services.config)) {
            return Err(fault);
        }
        let arguments = tool.rules.check(arguments)?;
        let slot = self.slots.try_acquire();
        if slot.is_err() && !only_asks_status {
            let message = format!("{} calls are running already.", limits::CALLS_AT_ONCE);
            return Err(Fault::environment("environment.too_many_calls", message)
                .remedy("Call again when some have ended."));
        }
        let component = &tool.component;
        let broken = |reason: String| {
            Fault::new(
                Category::Internal,
                "component.failed",
                format!("The component `{}` failed: {reason}.", component.name),
            )
        };
        let allowance = Allowance {
            workspaces: services
                .filter(|_| tool.grants.contains(&Grant::Workspace))
                .map(|services| services.workspaces.clone()),
            brokers: Arc::new(Gate::new(&tool.grants, brokers)),
            limits: services.map(|services| services.config.components).unwrap_or_default(),
        };
        let program = component.program(&self.catalog.sandbox).await.map_err(broken)?;
        let reply = program.call(allowance, &tool.spec.name, &arguments).await?;
        serde_json::from_str(&reply).map_err(|error| broken(format!("its reply is malformed ({error})")))
    }

    fn unknown(&self, name: &str) -> Fault {
        let guess = nearest(name, self.catalog.tools().map(|tool| tool.name.as_str())).unwrap_or_default();
        Fault::invalid(format!("There is no tool `{name}`."))
            .remedy(format!("Did you mean {guess}? genxevo_agent_status lists them all."))
    }

    /// Ends every run and browser.
    pub async fn shutdown(&self) {
        if let Ok(services) = &self.services {
            services.shutdown().await;
        }
    }
}

/// All that an unconfigured server can answer.
#[async_trait::async_trait]
impl Brokers for ServerStatus {
    async fn answer(&self, verb: Verb, _: &str) -> Result<String, Fault> {
        Ok(if verb == Verb::ReadStatus { serde_json::json!(self) } else { Value::Null }.to_string())
    }
}
