//! Evaluates locators and finds the element that a broken one meant.

use genxevo_sdk::prelude::*;

pub fn component() -> Component {
    Component::new("locate", env!("CARGO_PKG_VERSION"))
}

genxevo_sdk::export!(component);
