//! Reports the server's configuration, policy and capabilities.

use genxevo_sdk::prelude::*;

pub fn component() -> Component {
    Component::new("status", env!("CARGO_PKG_VERSION"))
}

genxevo_sdk::export!(component);
