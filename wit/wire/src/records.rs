//! What runs leave behind. Only the host writes these.
//!
//! A test id is a pytest node id whose file part is a workspace path.

mod runs;
mod sources;
mod trace;

pub use runs::*;
pub use sources::*;
pub use trace::*;
