//! Opens, applies, verifies and reports repairs.

use genxevo_sdk::prelude::*;

pub fn component() -> Component {
    Component::new("verify", env!("CARGO_PKG_VERSION"))
}

genxevo_sdk::export!(component);
