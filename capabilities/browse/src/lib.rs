//! Drives and observes the browser.

use genxevo_sdk::prelude::*;

pub fn component() -> Component {
    Component::new("browse", env!("CARGO_PKG_VERSION"))
}

genxevo_sdk::export!(component);
