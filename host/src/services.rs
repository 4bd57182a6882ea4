//! What outlives a call: configuration, policy, and the browser and runs that die with the server.

use genxevo_wire::Fault;

use crate::{
    brokers::{browser::Browser, runner::Runner},
    config::Config,
    policy::{DenyList, Redactor, Root, Workspaces},
    state::StateDir,
};

pub struct Services {
    pub config: Config,
    pub workspaces: Workspaces,
    pub redactor: Redactor,
    pub state: StateDir,
    pub browser: Browser,
    pub runner: Runner,
}

impl Services {
    pub fn new(config: Config, roots: Vec<Root>) -> Result<Self, Fault> {
        let deny = DenyList::new(&config.security.denied_file_globs).map_err(Fault::internal)?;
        let workspaces = Workspaces::new(roots, deny)?;
        let variables = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Ok(Self {
            redactor: Redactor::new(&config, variables),
            state: StateDir::new(workspaces.primary().clone()),
            workspaces,
            config,
            browser: Browser::default(),
            runner: Runner::default(),
        })
    }

    /// Ends every run and browser.
    pub async fn shutdown(&self) {
        self.runner.shutdown().await;
        self.browser.shutdown().await;
    }
}
