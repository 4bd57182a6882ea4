//! `browser_script`.

use genxevo_sdk::{paging::REPLY_BUDGET, prelude::*, text::clip, wire::browser::RunScript};

use crate::page_state::{with_state, with_way_out};

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    script: String,
    #[schemars(with = "Option<serde_json::Map<String, Value>>")]
    target: Option<Target>,
}

pub fn call(host: &Host, Arguments { script, target }: Arguments) -> Result<Reply, Fault> {
    let result = match host.ask(&RunScript { script, target }) {
        Ok(result) => result,
        Err(fault) => return Ok(with_way_out(fault)),
    };
    let (reply, text) = (Reply::success("The script ran."), result.value.to_string());
    let reply = if text.len() <= REPLY_BUDGET {
        reply.data(json!({"result": result.value}))
    } else {
        let start =
            Evidence::text(EvidenceKind::PageState, "The start of the result", clip(&text, REPLY_BUDGET / 3));
        let message =
            format!("The result has {} bytes, too many for a reply. Return a part of it.", text.len());
        reply
            .data(json!({"result": null}))
            .evidence(Evidence { truncated: true, ..start })
            .partial(Warning::new("browser.result_truncated", message))
    };
    Ok(with_state(reply, &result.page))
}
