//! A tool's only way to the world outside its sandbox.

use base64::prelude::{BASE64_STANDARD, Engine};
use genxevo_wire::{
    Fault, Request, Verb,
    records::ReadSource,
    session::{Log, Progress},
};

type Transport = dyn Fn(Verb, &str) -> Result<String, Fault>;

/// Sends requests to the host's brokers.
pub struct Host {
    transport: Box<Transport>,
}

impl Host {
    pub(crate) fn new(transport: impl Fn(Verb, &str) -> Result<String, Fault> + 'static) -> Self {
        Self { transport: Box::new(transport) }
    }

    /// Sends any request of [`wire`](crate::wire). Its type decides the broker and the type of the answer.
    pub fn ask<R: Request>(&self, request: &R) -> Result<R::Reply, Fault> {
        let request = serde_json::to_string(request).map_err(Fault::internal)?;
        let answer = (self.transport)(R::VERB, &request)?;
        serde_json::from_str(&answer)
            .map_err(|error| Fault::internal(format!("The answer to {:?} is unreadable: {error}", R::VERB)))
    }

    /// The bytes of a run's source, unless it is known by its hash alone.
    pub fn stored_source(&self, sha256: &str) -> Result<Option<Vec<u8>>, Fault> {
        let stored = self.ask(&ReadSource { sha256: sha256.to_owned() })?;
        stored.base64.map(|text| BASE64_STANDARD.decode(text).map_err(Fault::internal)).transpose()
    }

    /// Writes a line to the server's log.
    pub fn log(&self, message: impl Into<String>) {
        // A lost log line is no reason to fail the tool.
        let _ = self.ask(&Log { message: message.into() });
    }

    /// Tells the client how far a long call has come.
    pub fn progress(&self, message: impl Into<String>) {
        let _ = self.ask(&Progress { message: message.into() });
    }
}
