//! Where the test searched: in which frame or shadow root, and below which element.

use genxevo_page::Tree;
use genxevo_sdk::prelude::*;

use super::broken::Broken;
use crate::view::View;

/// How many elements are followed when a parent's locator matches several.
const MAX_PARENTS: usize = 20;

#[derive(Default)]
pub struct Origin {
    pub within: Vec<Locator>,
    /// The document or shadow root; absent when no locator says, or when its way there is broken too.
    pub root: Option<usize>,
    /// The elements on which the test may have called `find_element`.
    pub parents: Vec<usize>,
    /// Whether the frame, host or parent of the step is missing from the page.
    pub is_lost: bool,
}

impl Origin {
    pub fn of(view: &View, tree: &Tree, broken: Option<&Broken>) -> Result<Self, Fault> {
        let Some(broken) = broken else { return Ok(Self::default()) };
        let lost = Self { is_lost: true, ..Self::default() };
        let within = broken.locator.within.clone();
        let root = match within.split_last() {
            None => Some(0),
            Some((host, way)) => {
                let hosts = view.nodes(tree, &Locator { within: way.to_vec(), ..host.clone() }, None)?;
                let inside = hosts.first().map_or(&[][..], |&host| tree.children(host));
                inside.iter().copied().find(|&child| tree.root(child) == child)
            }
        };
        if root.is_none() {
            return Ok(lost);
        }
        let mut origin = Self { within, root, ..Self::default() };
        for parent in &broken.parents {
            origin.parents = origin.nodes(view, tree, parent)?;
            origin.parents.truncate(MAX_PARENTS);
            if origin.parents.is_empty() {
                return Ok(lost);
            }
        }
        Ok(origin)
    }

    /// What a locator matches from here.
    pub fn nodes(&self, view: &View, tree: &Tree, locator: &Locator) -> Result<Vec<usize>, Fault> {
        let locator = Locator { within: self.within.clone(), ..locator.clone() };
        if self.is_lost {
            return Ok(Vec::new());
        }
        if self.parents.is_empty() {
            return view.nodes(tree, &locator, None);
        }
        let found: Result<Vec<_>, _> =
            self.parents.iter().map(|&parent| view.nodes(tree, &locator, Some(parent))).collect();
        Ok(found?.concat())
    }

    /// The node below which the element is expected.
    pub fn searched(&self) -> Option<usize> {
        match self.parents.as_slice() {
            [only] => Some(*only),
            _ => self.root,
        }
    }

    /// The node from which the test's own step would reach an element, if it can.
    pub fn base_of(&self, tree: &Tree, node: usize) -> Option<usize> {
        let root = self.root.filter(|&root| root == tree.root(node))?;
        if self.parents.is_empty() {
            return Some(root);
        }
        self.parents.iter().copied().rfind(|&parent| parent != node && tree.contains(parent, node))
    }

    /// The elements that these locators find, each alone, in ascending order.
    pub fn taken(&self, view: &View, tree: &Tree, mut locators: Vec<Locator>) -> Result<Vec<usize>, Fault> {
        locators.iter_mut().for_each(|locator| locator.within.clone_from(&self.within));
        let findings = view.find(locators, None)?;
        let single =
            findings.iter().filter(|finding| finding.count == 1).flat_map(|finding| &finding.matches);
        let mut nodes: Vec<_> = single.filter_map(|found| tree.by_ref(&found.reference)).collect();
        nodes.sort_unstable();
        Ok(nodes)
    }
}
