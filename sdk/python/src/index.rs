//! Every locator of a project.

mod build;
mod origin;

use std::{collections::BTreeMap, ops::RangeInclusive};

use genxevo_sdk::{
    Fault, Host, Workspace,
    wire::{records::ListSources, workspace::Scan},
};

use crate::{Definition, Problem, SourceText, Unclassified, Unreadable};

/// A larger file is generated, not written, and its syntax tree would fill the sandbox.
pub const MAX_FILE_BYTES: u64 = 2 << 20;

/// Reads and decodes a workspace file of at most [`MAX_FILE_BYTES`].
pub fn read_text(workspace: &Workspace, path: &str) -> Result<SourceText, Unreadable> {
    SourceText::decode(&workspace.read(path, MAX_FILE_BYTES)?)
}

#[derive(Debug, Default)]
pub struct LocatorIndex {
    definitions: Vec<Definition>,
    /// For each definition, the whole expressions in which it is written and used.
    reach: Vec<Vec<(String, RangeInclusive<u32>)>>,
    unclassified: Vec<Unclassified>,
    problems: Vec<Problem>,
}

impl LocatorIndex {
    /// Reads pairs of workspace path and content. Files that are neither Python nor data are passed over.
    pub fn from_files(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Self {
        let files: BTreeMap<_, _> = files.into_iter().collect();
        Self::build(files.keys().cloned().collect(), &|_| true, &|path| {
            decode(files.get(path).map_or(&[], |it| it))
        })
    }

    /// Reads the workspace as it is now.
    pub fn of_workspace(host: &Host) -> Result<Self, Fault> {
        let (workspace, listing) = (Workspace::open(host)?, host.ask(&Scan::default())?);
        Ok(Self::build(listing.files, &|_| true, &|path| read_text(&workspace, path)))
    }

    /// Reads the sources as they were when a run started.
    pub fn of_run(host: &Host, run_id: &str) -> Result<Self, Fault> {
        let files = host.ask(&ListSources { run_id: Some(run_id.to_owned()) })?.files;
        let read = |path: &str| {
            let stored = host.stored_source(files.get(path).map_or("", String::as_str));
            let bytes = stored.map_err(|fault| Unreadable::Other(fault.message))?;
            decode(&bytes.ok_or_else(|| Unreadable::Other("its content was not stored".into()))?)
        };
        Ok(Self::build(files.keys().cloned().collect(), &|_| true, &read))
    }

    /// In the order of path and position.
    pub fn definitions(&self) -> &[Definition] {
        &self.definitions
    }

    pub fn in_file<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a Definition> {
        let first = self.definitions.partition_point(|definition| definition.path.as_str() < path);
        self.definitions[first..].iter().take_while(move |definition| definition.path == path)
    }

    pub fn unclassified(&self) -> &[Unclassified] {
        &self.unclassified
    }

    /// At most one for each file.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }
}

fn decode(bytes: &[u8]) -> Result<SourceText, Unreadable> {
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(Unreadable::TooLarge) } else { SourceText::decode(bytes) }
}
