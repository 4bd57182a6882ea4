//! The genxevo host: it runs components in a sandbox and holds all authority over files, browsers and
//! processes. `docs/architecture.md` maps the modules.

pub mod brokers;
pub mod catalog;
pub mod cli;
pub mod clock;
pub mod config;
pub mod envelope;
pub mod files;
pub mod fuzz;
pub mod invoker;
pub mod limits;
pub mod mcp;
pub mod platform;
pub mod policy;
pub mod sandbox;
mod services;
mod spelling;
pub mod state;

pub use genxevo_wire as wire;
pub use services::Services;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
