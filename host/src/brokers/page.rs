//! The `page` broker.

use genxevo_wire::{Category, Fault};

use super::{Call, Serve};

impl Serve for genxevo_wire::page::CapturePage {
    async fn serve(self, _: &Call) -> Result<Self::Reply, Fault> {
        Err(Fault::new(
            Category::NotImplemented,
            "capability.not_implemented",
            "This broker is not built yet.",
        ))
    }
}

impl Serve for genxevo_wire::page::FindElements {
    async fn serve(self, _: &Call) -> Result<Self::Reply, Fault> {
        Err(Fault::new(
            Category::NotImplemented,
            "capability.not_implemented",
            "This broker is not built yet.",
        ))
    }
}

impl Serve for genxevo_wire::page::InspectElement {
    async fn serve(self, _: &Call) -> Result<Self::Reply, Fault> {
        Err(Fault::new(
            Category::NotImplemented,
            "capability.not_implemented",
            "This broker is not built yet.",
        ))
    }
}
