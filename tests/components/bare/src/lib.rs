//! A component written against the WIT alone, without the SDK.

#![cfg(target_arch = "wasm32")]
#![allow(unsafe_code, reason = "the generated bindings speak the canonical ABI")]

wit_bindgen::generate!({ path: "../../../wit/genxevo.wit", world: "capability" });

struct Bare;

impl Guest for Bare {
    fn describe() -> String {
        r#"{"name": "bare", "version": "1.0.0", "tools": [{
            "name": "roots", "operation": "project.roots", "description": "List the workspace folders.",
            "inputSchema": {"type": "object", "properties": {}}, "grants": ["workspace"]
        }]}"#
            .into()
    }

    fn call(_tool: String, _arguments: String) -> String {
        match genxevo::capability::workspace::roots("{}") {
            Ok(roots) => {
                format!(r#"{{"outcome": "success", "summary": "Listed.", "data": {{"roots": {roots}}}}}"#)
            }
            Err(fault) => format!(
                r#"{{"outcome": {{"failed": {{"category": "{}", "code": "{}", "message": "No roots."}}}}, "summary": "Failed."}}"#,
                fault.category, fault.code
            ),
        }
    }
}

export!(Bare);
