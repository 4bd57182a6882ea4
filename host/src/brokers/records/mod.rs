//! The `records` broker.

use genxevo_wire::{Category, Fault};

use super::{Call, Serve};

impl Serve for genxevo_wire::records::ListRuns {
    async fn serve(self, _: &Call) -> Result<Self::Reply, Fault> {
        Err(Fault::new(
            Category::NotImplemented,
            "capability.not_implemented",
            "This broker is not built yet.",
        ))
    }
}

impl Serve for genxevo_wire::records::ReadRun {
    async fn serve(self, _: &Call) -> Result<Self::Reply, Fault> {
        Err(Fault::new(
            Category::NotImplemented,
            "capability.not_implemented",
            "This broker is not built yet.",
        ))
    }
}

impl Serve for genxevo_wire::records::ReadTests {
    async fn serve(self, _: &Call) -> Result<Self::Reply, Fault> {
        Err(Fault::new(
            Category::NotImplemented,
            "capability.not_implemented",
            "This broker is not built yet.",
        ))
    }
}

impl Serve for genxevo_wire::records::ReadSightings {
    async fn serve(self, _: &Call) -> Result<Self::Reply, Fault> {
        Err(Fault::new(
            Category::NotImplemented,
            "capability.not_implemented",
            "This broker is not built yet.",
        ))
    }
}

impl Serve for genxevo_wire::records::ListSources {
    async fn serve(self, _: &Call) -> Result<Self::Reply, Fault> {
        Err(Fault::new(
            Category::NotImplemented,
            "capability.not_implemented",
            "This broker is not built yet.",
        ))
    }
}

impl Serve for genxevo_wire::records::ReadSource {
    async fn serve(self, _: &Call) -> Result<Self::Reply, Fault> {
        Err(Fault::new(
            Category::NotImplemented,
            "capability.not_implemented",
            "This broker is not built yet.",
        ))
    }
}
