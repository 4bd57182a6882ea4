//! JSON records that name their format version.

use genxevo_wire::Fault;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{Services, files, state::FOLDER};

pub const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Versioned<'a, T> {
    format_version: u32,
    #[serde(flatten)]
    record: &'a T,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Version {
    format_version: u32,
}

pub fn encode<T: Serialize>(record: &T) -> Result<Vec<u8>, Fault> {
    serde_json::to_vec(&Versioned { format_version: FORMAT_VERSION, record }).map_err(Fault::internal)
}

pub fn write<T: Serialize>(services: &Services, path: &str, record: &T) -> Result<(), Fault> {
    services.state.write(path, &encode(record)?)
}

/// `None` when the record is missing, and a fault when it is there but cannot be used.
pub fn read<T: DeserializeOwned>(services: &Services, path: &str) -> Result<Option<T>, Fault> {
    let Some(bytes) = services.state.read(path)? else { return Ok(None) };
    let damaged =
        |error: serde_json::Error| corrupt(path, &format!("it is damaged at byte {}", error.column()));
    match serde_json::from_slice::<Version>(&bytes).map_err(damaged)?.format_version {
        FORMAT_VERSION => serde_json::from_slice(&bytes).map(Some).map_err(damaged),
        other => {
            let message =
                format!("{FOLDER}/{path} has format version {other}; this genxevo reads {FORMAT_VERSION}.");
            Err(Fault::environment("environment.record_unsupported", message)
                .remedy("Read it with the genxevo that wrote it, or run the tests again."))
        }
    }
}

/// A record that another one refers to.
pub fn read_required<T: DeserializeOwned>(services: &Services, path: &str) -> Result<T, Fault> {
    read(services, path)?.ok_or_else(|| corrupt(path, "it is gone"))
}

pub fn corrupt(path: &str, reason: &str) -> Fault {
    Fault::environment(
        "environment.record_corrupt",
        format!("The record {FOLDER}/{path} is corrupt: {reason}."),
    )
    .remedy("Run the tests again for a new record. The damaged one can be deleted.")
}

/// A file name for any content.
pub fn name_for(content: impl AsRef<[u8]>) -> String {
    files::sha256(content.as_ref()).chars().take(24).collect()
}
