//! The rules that decide what may be read and what may be said.

mod deny;
pub mod framing;
pub mod redaction;
mod walk;
mod workspaces;

pub use deny::DenyList;
pub use redaction::Redactor;
pub use walk::{Entry, EntryKind, WalkOptions};
pub use workspaces::{Root, WorkspacePath, Workspaces};
