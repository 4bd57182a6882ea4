//! Runs tests, diagnoses failures and compares runs.

use genxevo_sdk::prelude::*;

pub fn component() -> Component {
    Component::new("run", env!("CARGO_PKG_VERSION"))
}

genxevo_sdk::export!(component);
