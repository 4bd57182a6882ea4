//! The server's view of itself.

use serde_json::Value;

use crate::{Fault, Safety};

documents! {
    pub struct ReadStatus {}

    pub struct ServerStatus {
        pub version: String,
        /// Why tools cannot work, if they cannot.
        pub problem: Option<Fault>,
        /// The name of the configuration file that was read.
        pub configuration_file: Option<String>,
        /// The settings in force, without the values of operator-only ones.
        pub policy: Value,
        pub workspaces: Vec<String>,
        pub components: Vec<ComponentStatus>,
    }

    pub struct ComponentStatus {
        pub name: String,
        pub version: String,
        pub built_in: bool,
        pub sha256: String,
        /// By name, since a later host has more of them.
        pub grants: Vec<String>,
        /// Why the component was not loaded.
        pub refused: Option<String>,
        pub tools: Vec<ToolStatus>,
    }

    pub struct ToolStatus {
        pub name: String,
        pub operation: String,
        pub safety: Safety,
        /// The remedy, when configuration has switched the tool off.
        pub disabled: Option<String>,
    }
}
