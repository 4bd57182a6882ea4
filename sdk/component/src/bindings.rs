//! The glue between the SDK's types and the WIT world.

#![allow(unsafe_code, reason = "the generated bindings speak the canonical ABI")]

use genxevo_wire::{Category, Fault, Verb};

use crate::{Component, Host};

wit_bindgen::generate!({
    path: "../../wit/genxevo.wit",
    world: "capability",
    pub_export_macro: true,
    export_macro_name: "export_capability",
});

macro_rules! declare_imports {
    ($($interface:ident::$function:ident($request:ident) -> $reply:ty, needs $grants:tt;)*) => {
        fn import(verb: Verb, request: &str) -> genxevo::capability::types::Answer {
            match verb { $(Verb::$request => genxevo::capability::$interface::$function(request)),* }
        }
    };
}

genxevo_wire::with_verbs!(declare_imports);

pub fn describe(component: &Component) -> String {
    serde_json::to_string(&component.manifest()).unwrap_or_default()
}

pub fn call(component: &Component, tool: &str, arguments: &str) -> String {
    let host = Host::new(|verb, request| {
        import(verb, request).map_err(|fault| Fault {
            category: Category::named(&fault.category),
            code: fault.code,
            message: fault.message,
            remediation: fault.remediation,
            detail: fault.detail.and_then(|detail| serde_json::from_str(&detail).ok()),
        })
    });
    serde_json::to_string(&component.call_json(&host, tool, arguments)).unwrap_or_default()
}
