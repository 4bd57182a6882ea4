//! The `browser` broker.

use genxevo_wire::{Category, Fault};

use super::{Call, Serve};

impl Serve for genxevo_wire::browser::Navigate {
    async fn serve(self, _: &Call) -> Result<Self::Reply, Fault> {
        Err(Fault::new(
            Category::NotImplemented,
            "capability.not_implemented",
            "This broker is not built yet.",
        ))
    }
}

#[derive(Default)]
pub struct Browser {}

impl Browser {
    pub async fn shutdown(&self) {}
}
