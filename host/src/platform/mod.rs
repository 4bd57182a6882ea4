//! Everything that differs between operating systems.

pub mod process;
