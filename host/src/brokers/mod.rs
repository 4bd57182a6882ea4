//! The host's side of the WIT imports. Each function is one [`Serve`] impl on its request type.

pub mod browser;
mod call;
mod edits;
mod gate;
mod page;
pub mod records;
pub mod repairs;
mod reports;
pub mod runner;
mod session;
pub mod toolchain;
mod workspace;

pub use call::{Call, Gathered, ProgressSink};
pub use gate::Gate;
use genxevo_wire::{Fault, Request, Verb};
use serde_json::Value;

use crate::sandbox::Brokers;

/// A request that the host can answer. The future is dropped when the call is cancelled.
pub trait Serve: Request {
    fn serve(self, call: &Call) -> impl Future<Output = Result<Self::Reply, Fault>> + Send;
}

#[async_trait::async_trait]
impl Brokers for Call {
    async fn answer(&self, verb: Verb, request: &str) -> Result<String, Fault> {
        let answer = dispatch(self, verb, request).await;
        Ok(self.redact_answer(verb, answer)?.to_string())
    }
}

impl Call {
    /// Redacts what a broker is about to hand to a component.
    pub fn redact_answer(&self, verb: Verb, mut answer: Result<Value, Fault>) -> Result<Value, Fault> {
        let redactor = &self.services.redactor;
        // These hold only what the preopens show anyway, and a masked path or source would be of no use.
        let is_exact =
            matches!(verb, Verb::ReadSource | Verb::ListSources) || verb.interface() == "workspace";
        match &mut answer {
            Ok(_) if is_exact => {}
            Ok(value) => redactor.json(value),
            Err(fault) => {
                fault.message = redactor.text(&fault.message).into_owned();
                fault.detail.iter_mut().for_each(|detail| redactor.json(detail));
            }
        }
        answer
    }
}

async fn serve<R: Serve>(call: &Call, request: &str) -> Result<Value, Fault> {
    let request: R = serde_json::from_str(request).map_err(|error| {
        Fault::invalid(format!("The component's {:?} request is malformed: {error}.", R::VERB))
    })?;
    serde_json::to_value(request.serve(call).await?).map_err(Fault::internal)
}

macro_rules! declare_dispatch {
    ($($interface:ident::$function:ident($request:ident) -> $reply:ty, needs $grants:tt;)*) => {
        async fn dispatch(call: &Call, verb: Verb, request: &str) -> Result<Value, Fault> {
            match verb { $(Verb::$request => Box::pin(serve::<genxevo_wire::$interface::$request>(call, request)).await),* }
        }
    };
}

genxevo_wire::with_verbs!(declare_dispatch);
