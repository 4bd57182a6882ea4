//! An example component: finds the controls of the open page that have no durable locator, so that
//! developers can be asked for a test id before a test is written against something brittle.

use genxevo_page::{Tree, stability::is_generated};
use genxevo_sdk::{paging, prelude::*, text::count, wire::page::CapturePage};

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    cursor: Option<String>,
}

#[derive(Serialize)]
struct Control {
    element: String,
    #[serde(rename = "ref")]
    reference: Option<String>,
    reason: &'static str,
}

fn audit_page(host: &Host, arguments: Arguments) -> Result<Reply, Fault> {
    let page = host.ask(&CapturePage::default())?;
    let tree = Tree::new(&page);
    let controls: Vec<_> =
        tree.elements().filter(|&node| tree.node(node).visible && tree.is_interactive(node)).collect();
    let weak = controls.iter().filter_map(|&node| {
        let reason = weakness(&tree, node)?;
        Some(Control { element: tree.describe(node), reference: tree.node(node).reference.clone(), reason })
    });
    let weak: Vec<_> = weak.collect();
    let summary =
        format!("{} of {} cannot be located durably.", weak.len(), count(controls.len(), "control"));
    let slice = paging::slice(weak, arguments.cursor.as_deref(), paging::REPLY_BUDGET)?;
    Ok(Reply::success(summary).data(json!({"controls": slice.items, "nextCursor": slice.next_cursor})))
}

/// Why no test id, id or name picks out this control, if none does.
fn weakness(tree: &Tree, node: usize) -> Option<&'static str> {
    let written = ["id", "name"].into_iter().filter_map(|name| Some((name, tree.attribute(node, name)?)));
    let handles: Vec<_> = tree.test_id(node).into_iter().chain(written).collect();
    let stable: Vec<_> = handles.iter().filter(|(_, value)| !is_generated(value)).collect();
    let is_unique = |(name, value): &&(&str, &str)| {
        let mut others = tree.elements().filter(|&other| other != node);
        !others.any(|other| tree.attribute(other, name) == Some(value) && tree.root(other) == tree.root(node))
    };
    match (handles.is_empty(), stable.is_empty()) {
        (true, _) => Some("it has no test id, id or name"),
        (_, true) => Some("its id or name looks generated"),
        _ => (!stable.iter().any(is_unique)).then_some("other elements share its id or name"),
    }
}

fn component() -> Component {
    let description = "List the open page's controls that have no stable, unique test id, id or name.";
    let tool = Tool::new("page", "page.audit", description, audit_page).grants([Grant::Page]);
    Component::new("audit", env!("CARGO_PKG_VERSION")).tool(tool)
}

genxevo_sdk::export!(component);

#[cfg(test)]
mod tests {
    use genxevo_page::sketch;
    use genxevo_sdk::testing::FakeHost;

    use super::*;

    #[test]
    fn only_controls_without_a_durable_handle_are_listed() {
        let html = r#"<button id="save">Save</button><button data-testid="undo" id="ember412">Undo</button>
            <button>Help</button><button id="ember413">Print</button><input name="q"><input name="q">"#;
        let host = FakeHost::new().on(|_: CapturePage| Ok(sketch::page(html))).build();

        let reply = component().call(&host, "page", json!({}));

        let reasons: Vec<_> =
            reply.data["controls"].as_array().unwrap().iter().map(|control| &control["reason"]).collect();
        let shared = "other elements share its id or name";
        assert_eq!(
            reasons,
            ["it has no test id, id or name", "its id or name looks generated", shared, shared]
        );
    }
}
