//! Write a genxevo component as a few typed functions.
//!
//! A tool takes the [`Host`] and its arguments and returns a [`Reply`]. Its input schema comes from the
//! argument type, with the field comments as descriptions.
//!
//! ```
//! use genxevo_sdk::{prelude::*, wire::page::CapturePage};
//!
//! #[derive(Deserialize, JsonSchema)]
//! struct Arguments {
//!     /// The tag to count
//!     tag: String,
//! }
//!
//! fn count(host: &Host, arguments: Arguments) -> Result<Reply, Fault> {
//!     let page = host.ask(&CapturePage::default())?;
//!     let count = page.nodes.iter().filter(|node| node.tag == arguments.tag).count();
//!     Ok(Reply::success(format!("The page has {count}.")).data(json!({"count": count})))
//! }
//!
//! fn component() -> Component {
//!     let tool = Tool::new("count", "page.count", "Count the page's elements with a tag.", count);
//!     Component::new("tags", "1.0.0").tool(tool.grants([Grant::Page]))
//! }
//!
//! genxevo_sdk::export!(component);
//! ```
//!
//! [`wire`] defines what can be asked of the host, and [`testing`] stands in for it in native tests.

#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub mod bindings;
mod component;
mod host;
pub mod paging;
mod schema;
pub mod testing;
mod workspace;

pub use component::{Component, Tool};
pub use genxevo_wire as wire;
pub use host::Host;
pub use wire::{Fault, Reply, text};
pub use workspace::Workspace;

/// What nearly every tool needs.
pub mod prelude {
    pub use schemars::JsonSchema;
    pub use serde::{Deserialize, Serialize};
    pub use serde_json::{Value, json};

    pub use crate::{
        Component, Host, Tool, Workspace,
        wire::{
            By, Category, Confidence, Evidence, EvidenceKind, Fault, Grant, Locator, NextAction, Reply,
            Target, Warning,
        },
    };
}

/// Exports the [`Component`] that the named function builds. In a native build it exports nothing.
#[macro_export]
macro_rules! export {
    ($component:path) => {
        const _: fn() -> $crate::Component = $component;

        #[cfg(target_arch = "wasm32")]
        #[allow(unsafe_code, reason = "the generated exports speak the canonical ABI")]
        const _: () = {
            struct Exported;

            impl $crate::bindings::Guest for Exported {
                fn describe() -> String {
                    $crate::bindings::describe(&$component())
                }

                fn call(tool: String, arguments: String) -> String {
                    $crate::bindings::call(&$component(), &tool, &arguments)
                }
            }

    $crate::bindings::export_capability!(Exported with_types_in $crate::bindings);
        };
    };
}
