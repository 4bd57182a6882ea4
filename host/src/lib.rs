//! The host.

pub mod platform;
