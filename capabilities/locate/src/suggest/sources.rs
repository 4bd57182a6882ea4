//! Reading the few source lines around a locator.

use std::collections::{BTreeMap, HashMap};

use genxevo_python::{Definition, MAX_FILE_BYTES, SourceText};
use genxevo_sdk::{
    prelude::*,
    wire::{
        page::FailureRef,
        records::{ListSources, SourceLine},
    },
};

use crate::view::View;

/// Source files as the run saw them or, without a run, as they are.
pub struct Sources<'a> {
    view: &'a View<'a>,
    hashes: Option<BTreeMap<String, String>>,
    read: HashMap<String, Option<SourceText>>,
}

impl<'a> Sources<'a> {
    pub fn new(view: &'a View<'a>) -> Self {
        let listed =
            |failure: &FailureRef| view.host.ask(&ListSources { run_id: Some(failure.run_id.clone()) }).ok();
        let hashes = view.failure.as_ref().and_then(listed).map(|sources| sources.files);
        Self { view, hashes, read: HashMap::new() }
    }

    /// A line and the few that follow it.
    pub fn lines_from(&mut self, at: &SourceLine) -> Vec<String> {
        let text = self.text(&at.path);
        let lines = at.line..at.line.saturating_add(6);
        lines.map_while(|line| Some(text?.line(line)?.to_owned())).collect()
    }

    /// The quote with which a definition writes its value.
    pub fn quote_of(&mut self, definition: &Definition) -> Option<char> {
        let literal = definition.literal.as_ref().filter(|literal| literal.path.ends_with(".py"))?;
        self.text(&literal.path)?
            .as_str()
            .get(literal.span.clone())?
            .chars()
            .find(|mark| matches!(mark, '"' | '\''))
    }

    fn text(&mut self, path: &str) -> Option<&SourceText> {
        let host = self.view.host;
        let bytes = || match &self.hashes {
            Some(hashes) => host.stored_source(hashes.get(path)?).ok()?,
            None => Workspace::open(host).ok()?.read(path, MAX_FILE_BYTES).ok(),
        };
        self.read.entry(path.into()).or_insert_with(|| SourceText::decode(&bytes()?).ok()).as_ref()
    }
}
