//! Reading the workspace by the paths that tools take and report.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use genxevo_wire::{
    Fault,
    workspace::{ListRoots, Root},
};

use crate::Host;

/// The read-only workspace folders of a tool with the `workspace` grant.
#[derive(Debug, Clone)]
pub struct Workspace {
    roots: Vec<Root>,
}

impl Workspace {
    pub fn open(host: &Host) -> Result<Self, Fault> {
        Ok(Self { roots: host.ask(&ListRoots {})? })
    }

    pub fn roots(&self) -> &[Root] {
        &self.roots
    }

    /// Where `std::fs` finds a workspace path.
    pub fn locate(&self, path: &str) -> PathBuf {
        // The first root has no prefix, so it is tried last.
        let mounted = |root: &Root| Some(Path::new(&root.mount).join(path.strip_prefix(&root.prefix)?));
        self.roots.iter().rev().find_map(mounted).unwrap_or_else(|| path.into())
    }

    /// Reads a file, or fails with [`io::ErrorKind::FileTooLarge`] when it has more than `limit` bytes.
    pub fn read(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        let file = File::open(self.locate(path))?;
        let size = file.metadata()?.len();
        if size > limit {
            return Err(io::Error::new(
                io::ErrorKind::FileTooLarge,
                format!("it is larger than {limit} bytes"),
            ));
        }
        let mut bytes = Vec::with_capacity(size as usize + 1);
        file.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}
