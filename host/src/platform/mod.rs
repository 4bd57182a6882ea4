//! Everything that differs between operating systems.

pub mod browsers;
pub mod path_form;
pub mod process;
pub mod python;
mod system;

pub use system::{cache_folder, canonical, data_folder, link_to_file, termination};
