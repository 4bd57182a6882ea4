//! How a component describes itself, and what its tools may ask for.

use std::fmt;

use serde_json::{Map, Value};

documents! {
    /// The answer to `describe`.
    pub struct Manifest {
        pub name: String,
        pub version: String,
        pub tools: Vec<ToolSpec>,
    }

    pub struct ToolSpec {
        /// Without a prefix, such as `read_locators`.
        pub name: String,
        /// The dotted name in the envelope, such as `project.read_locators`.
        pub operation: String,
        pub description: String,
        /// A flat JSON Schema: an object at the top and no `$ref`.
        pub input_schema: Map<String, Value>,
        /// The tool gets those of these that the operator also gave.
        #[serde(default)]
        pub grants: Vec<Grant>,
    }

    /// A permission to use brokers.
    #[derive(Copy, Eq, Hash, PartialOrd, Ord)]
    pub enum Grant {
        Status,
        Workspace,
        Toolchain,
        Records,
        Page,
        Browser,
        Cancel,
        Repairs,
        Reports,
        Edits,
        Script,
        Runner,
    }

    /// The most that a tool can do, ordered from harmless upwards.
    #[derive(Copy, Eq, PartialOrd, Ord)]
    pub enum Safety {
        ReadOnly,
        StateChanging,
        FileWriting,
        Executing,
    }
}

impl Grant {
    pub const ALL: [Self; 12] = [
        Self::Status,
        Self::Workspace,
        Self::Toolchain,
        Self::Records,
        Self::Page,
        Self::Browser,
        Self::Cancel,
        Self::Repairs,
        Self::Reports,
        Self::Edits,
        Self::Script,
        Self::Runner,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Status => "status",
            Self::Workspace => "workspace",
            Self::Toolchain => "toolchain",
            Self::Records => "records",
            Self::Page => "page",
            Self::Browser => "browser",
            Self::Cancel => "cancel",
            Self::Repairs => "repairs",
            Self::Reports => "reports",
            Self::Edits => "edits",
            Self::Script => "script",
            Self::Runner => "runner",
        }
    }

    /// What the grant allows, for the operator who decides on it.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Status => "read the server's configuration and list of tools",
            Self::Workspace => "read the workspace's files, except denied ones",
            Self::Toolchain => "see the Python interpreter, installed packages and browsers",
            Self::Records => "read stored runs, fingerprints and repairs",
            Self::Page => "look at the page in the open browser",
            Self::Browser => "open and drive the browser",
            Self::Cancel => "cancel pytest runs",
            Self::Repairs => "open repairs and record verdicts",
            Self::Reports => "save reports under .genxevo",
            Self::Edits => "change source files of a repair",
            Self::Script => "run JavaScript in the page",
            Self::Runner => "start pytest runs",
        }
    }

    pub fn safety(self) -> Safety {
        match self {
            Self::Status | Self::Workspace | Self::Toolchain | Self::Records | Self::Page => Safety::ReadOnly,
            Self::Browser | Self::Cancel | Self::Repairs => Safety::StateChanging,
            Self::Reports | Self::Edits => Safety::FileWriting,
            Self::Script | Self::Runner => Safety::Executing,
        }
    }
}

impl fmt::Display for Grant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl Safety {
    /// The class of a tool that holds these grants.
    pub fn of(grants: &[Grant]) -> Self {
        grants.iter().map(|grant| grant.safety()).max().unwrap_or(Self::ReadOnly)
    }
}
