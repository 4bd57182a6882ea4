//! The rules that the targets check, and the host's parsers that they check them on.
//!
//! Instrumenting the whole host would take wasmtime along, so its pure modules are compiled here from
//! their own files, under the paths that they have in the host.

#![allow(dead_code, reason = "the host's modules hold more than the targets use")]

extern crate self as genxevo;

pub mod host_rules;
pub mod sdk_rules;

#[path = "../../../host/src/spelling.rs"]
mod spelling;

#[path = "../../../host/src/config"]
mod config {
    pub mod file;
    mod settings;

    pub use settings::*;
}

#[path = "../../../host/src/platform"]
mod platform {
    pub mod path_form;
}

#[path = "../../../host/src/policy"]
mod policy {
    mod deny;
    pub mod framing;
    pub mod redaction;

    pub use deny::DenyList;
}

#[path = "../../../host/src/brokers"]
mod brokers {
    pub mod runner {
        pub mod selection;
    }
}
