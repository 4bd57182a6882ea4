//! Understands a Python project without running it.

use genxevo_sdk::prelude::*;

pub fn component() -> Component {
    Component::new("discover", env!("CARGO_PKG_VERSION"))
}

genxevo_sdk::export!(component);
