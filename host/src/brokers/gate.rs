//! The check that every broker request passes first: grants, and how many requests a call may make.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

use genxevo_wire::{Fault, Grant, Safety, Verb};

use crate::{limits, sandbox::Brokers};

pub struct Gate {
    grants: Vec<Grant>,
    behind: Arc<dyn Brokers>,
    requests: AtomicU32,
    actions: AtomicU32,
    log_lines: AtomicU32,
}

impl Gate {
    pub fn new(grants: &[Grant], behind: Arc<dyn Brokers>) -> Self {
        Self { grants: grants.to_vec(), behind, requests: 0.into(), actions: 0.into(), log_lines: 0.into() }
    }
}

pub(super) fn require(held: &[Grant], grant: Grant) -> Result<(), Fault> {
    if held.contains(&grant) {
        return Ok(());
    }
    let message = format!("This tool lacks the `{grant}` grant, which it needs to {}.", grant.meaning());
    Err(Fault::security("security.grant_missing", message).remedy(format!(
        "The tool must request it, and the operator give it: genxevo component add FILE --grant {grant}"
    )))
}

fn spend(used: &AtomicU32, limit: u32, what: &str) -> Result<(), Fault> {
    match used.try_update(Ordering::Relaxed, Ordering::Relaxed, |used| (used < limit).then_some(used + 1)) {
        Ok(_) => Ok(()),
        Err(_) => Err(Fault::security(
            "security.limit_exceeded",
            format!("One call may make at most {limit} {what}."),
        )),
    }
}

#[async_trait::async_trait]
impl Brokers for Gate {
    async fn answer(&self, verb: Verb, request: &str) -> Result<String, Fault> {
        verb.needs().iter().try_for_each(|grant| require(&self.grants, *grant))?;
        spend(&self.requests, limits::BROKER_CALLS, "broker requests")?;
        if verb == Verb::Log {
            spend(&self.log_lines, limits::LOG_LINES, "log lines")?;
        } else if Safety::of(verb.needs()) > Safety::ReadOnly {
            spend(&self.actions, limits::ACTING_BROKER_CALLS, "requests that change something")?;
        }
        self.behind.answer(verb, request).await
    }
}
