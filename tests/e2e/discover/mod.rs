//! The `discover` component in the sandbox, and the toolchain broker. Logic cases are in its native tests.

mod files;
#[cfg(unix)]
mod toolchain;
