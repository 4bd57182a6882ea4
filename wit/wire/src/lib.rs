//! The JSON documents that cross genxevo's WIT interface.
//!
//! There is one module for each broker interface, and [`Verb`] lists every function. These are data
//! types only. They may gain fields, always with a default, and never lose one.

/// Declares JSON documents, which all derive and spell their names alike.
macro_rules! documents {
    ($($item:item)*) => {$(
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}

pub mod browser;
pub mod edits;
pub mod fault;
pub mod locator;
pub mod page;
pub mod records;
pub mod repairs;
pub mod reply;
pub mod reports;
pub mod runner;
pub mod server;
pub mod session;
pub mod tool;
pub mod toolchain;
mod verbs;
pub mod workspace;

pub use fault::{Category, Fault};
pub use locator::{By, Locator, Target};
pub use reply::{Artifact, Confidence, Evidence, EvidenceKind, NextAction, Outcome, Reply, Warning};
pub use tool::{Grant, Manifest, Safety, ToolSpec};
pub use verbs::{Request, Verb};
