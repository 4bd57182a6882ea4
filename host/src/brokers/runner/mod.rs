//! The `runner` broker.

use genxevo_wire::{Category, Fault};

use super::{Call, Serve};

impl Serve for genxevo_wire::runner::StartRun {
    async fn serve(self, _: &Call) -> Result<Self::Reply, Fault> {
        Err(Fault::new(
            Category::NotImplemented,
            "capability.not_implemented",
            "This broker is not built yet.",
        ))
    }
}

impl Serve for genxevo_wire::runner::CancelRun {
    async fn serve(self, _: &Call) -> Result<Self::Reply, Fault> {
        Err(Fault::new(
            Category::NotImplemented,
            "capability.not_implemented",
            "This broker is not built yet.",
        ))
    }
}

#[derive(Default)]
pub struct Runner {}

impl Runner {
    pub async fn shutdown(&self) {}
}
