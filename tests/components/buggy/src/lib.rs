//! Three ordinary tools, each with one planted bug, for `genxevo component fuzz` to find.

use genxevo_sdk::{prelude::*, wire::page::CapturePage};

#[derive(Deserialize, JsonSchema)]
struct NoArguments {}

#[derive(Deserialize, JsonSchema)]
struct File {
    path: String,
}

#[derive(Deserialize, JsonSchema)]
struct Range {
    end: u8,
    step: u8,
}

/// The bug: the twentieth byte can lie inside a character.
fn title(host: &Host, _: NoArguments) -> Result<Reply, Fault> {
    let title = host.ask(&CapturePage::default())?.title;
    Ok(Reply::success(if title.len() > 20 { &title[..20] } else { &title }))
}

/// The bug: without its name beside it, redaction cannot know a password.
fn strings(host: &Host, File { path }: File) -> Result<Reply, Fault> {
    let bytes = Workspace::open(host)?.read(&path, 1 << 20);
    let bytes = bytes.map_err(|error| Fault::not_found("notfound.file", error.to_string()))?;
    let text = String::from_utf8_lossy(&bytes);
    let strings: Vec<_> = text.split('"').skip(1).step_by(2).collect();
    Ok(Reply::success("These are the file's strings.").data(json!({"strings": strings})))
}

/// The bug: a step of zero never gets there.
fn steps(_: &Host, Range { end, step }: Range) -> Result<Reply, Fault> {
    let (mut at, mut steps) = (0, 0_u64);
    while std::hint::black_box(at) < u32::from(end) {
        (at, steps) = (at + u32::from(step), steps + 1);
    }
    Ok(Reply::success(format!("It takes {steps} steps.")))
}

fn component() -> Component {
    Component::new("buggy", env!("CARGO_PKG_VERSION"))
        .tool(
            Tool::new("title", "page.title", "Give the start of the page's title.", title)
                .grants([Grant::Page]),
        )
        .tool(
            Tool::new("strings", "file.strings", "List a file's strings.", strings)
                .grants([Grant::Workspace]),
        )
        .tool(Tool::new("steps", "range.steps", "Count the steps to an end.", steps))
}

genxevo_sdk::export!(component);
