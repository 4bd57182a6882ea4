//! Writing locators for an element, and keeping those that the page confirms.

mod drafts;
mod selector;
mod style;

use std::collections::BTreeSet;

use genxevo_page::Tree;
use genxevo_sdk::{prelude::*, wire::page::Finding};

use self::drafts::{Basis, Draft, Drafter};
pub use self::style::Style;
use crate::view::View;

/// What a locator must not rely on, because the test checks it.
#[derive(Debug, Clone, Default)]
pub struct Taboo {
    pub text: bool,
    pub attributes: BTreeSet<String>,
    /// The locator is the test's check for a text, so it must keep naming that text.
    pub all_but_text: bool,
}

/// Searching below `base` must give exactly `nodes`.
pub struct Goal {
    pub base: usize,
    pub nodes: Vec<usize>,
}

#[derive(Debug, Serialize)]
pub struct Written {
    #[serde(flatten)]
    pub locator: Locator,
    /// As the project would write it.
    pub code: String,
    pub basis: Basis,
}

pub struct Writer<'a> {
    pub view: &'a View<'a>,
    pub tree: &'a Tree<'a>,
    pub style: &'a Style,
}

impl Writer<'_> {
    /// The locators that meet every goal, most durable first and one of each sort.
    pub fn write(
        &self,
        goals: &[Goal],
        within: &[Locator],
        taboo: &Taboo,
        many: bool,
    ) -> Result<Vec<Written>, Fault> {
        let Some(first) = goals.first() else { return Ok(Vec::new()) };
        let drafter = Drafter::new(self.tree, first, taboo, self.style.preference, many || goals.len() > 1);
        let mut drafts = drafter.map(Drafter::drafts).unwrap_or_default();
        drafts.iter_mut().for_each(|draft| draft.locator.within = within.to_vec());
        for goal in goals {
            let below =
                self.tree.node(goal.base).reference.as_deref().filter(|_| self.tree.is_element(goal.base));
            let locators = drafts.iter().map(|draft| draft.locator.clone()).collect();
            let mut findings = self.view.find(locators, below)?.into_iter();
            drafts.retain(|_| findings.next().is_some_and(|finding| self.meets(&finding, goal)));
        }
        drafts.dedup_by_key(|draft| draft.basis);
        let written = |Draft { locator, basis }| Written { code: self.style.code(&locator), locator, basis };
        Ok(drafts.into_iter().map(written).collect())
    }

    fn meets(&self, finding: &Finding, goal: &Goal) -> bool {
        let wanted = goal.nodes.iter().map(|&node| self.tree.node(node).reference.as_deref());
        finding.count == goal.nodes.len()
            && !finding.matches.is_empty()
            && finding
                .matches
                .iter()
                .zip(wanted)
                .all(|(found, wanted)| Some(found.reference.as_str()) == wanted)
    }

    /// Locators for the frames and shadow hosts around a node; `None` if one cannot be singled out.
    pub fn way_to(&self, node: usize) -> Result<Option<Vec<Locator>>, Fault> {
        let mut within = Vec::new();
        let taboo = Taboo { text: true, ..Taboo::default() };
        for host in self.tree.hosts(node).into_iter().take(16) {
            let goal = Goal { base: self.tree.root(host), nodes: vec![host] };
            let Some(best) = self.write(&[goal], &within, &taboo, false)?.into_iter().next() else {
                return Ok(None);
            };
            within.push(Locator::new(best.locator.by, best.locator.value));
        }
        Ok(Some(within))
    }
}
