//! Writing files so that a reader, or a crash, never meets half of one.

use std::{
    io::{self, Write},
    path::Path,
};

use cap_std::fs::{Dir, OpenOptions};
use genxevo_wire::Fault;

/// Writes beside the target and renames over it. An existing file's permissions are kept.
pub fn write_atomically(dir: &Dir, relative: &str, bytes: &[u8]) -> io::Result<()> {
    let temporary = Path::new(relative).with_file_name(format!(".{:016x}.tmp", fastrand::u64(..)));
    let written =
        dir.open_with(&temporary, OpenOptions::new().write(true).create_new(true)).and_then(|mut file| {
            file.write_all(bytes)?;
            if let Ok(existing) = dir.metadata(relative) {
                file.set_permissions(existing.permissions())?;
                // Without this a power cut could leave neither the old content nor the new.
                file.sync_data()?;
            }
            drop(file);
            dir.rename(&temporary, dir, relative)
        });
    if written.is_err() {
        let _ = dir.remove_file(&temporary);
    }
    written
}

pub fn write_failed(name: &str, error: &io::Error) -> Fault {
    let (reason, remedy) = match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
            ("the disk is full".into(), "Free some space and try again.")
        }
        _ => (error.to_string(), "Check that the folder is writable for the user who runs genxevo."),
    };
    Fault::environment("environment.file_write_failed", format!("{name} cannot be written: {reason}."))
        .remedy(remedy)
}

/// The SHA-256 of some bytes, in hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    use sha2::Digest;
    sha2::Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
