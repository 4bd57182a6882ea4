//! A ranking as a reply: locators for its candidates, warnings, and what to do next.

use genxevo_diagnosis::Kind;
use genxevo_page::{Candidate, Ranking, Tree, Verdict};
use genxevo_sdk::{prelude::*, text::count};

use super::{broken::Broken, intent::Intent, origin::Origin};
use crate::{
    view::{View, rounded},
    writing::{Goal, Style, Writer, Written},
};

/// What the ranking rests on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Basis {
    Fingerprint,
    Words,
    Target,
}

pub struct Answer<'a> {
    pub view: &'a View<'a>,
    pub tree: &'a Tree<'a>,
    pub broken: Option<&'a Broken<'a>>,
    pub origin: Origin,
    pub intent: Intent,
    pub style: Style,
    pub many: bool,
    /// What the broken locator matches as it is.
    pub matched: Vec<usize>,
    pub basis: Basis,
    pub ranking: Ranking,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Suggestion {
    #[serde(rename = "ref")]
    reference: Option<String>,
    element: String,
    confidence: Confidence,
    score: f64,
    signals: Vec<String>,
    #[serde(rename = "box", skip_serializing_if = "Option::is_none")]
    rect: Option<[i32; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    context_changed: bool,
    locators: Vec<Written>,
}

impl Answer<'_> {
    pub fn reply(self) -> Result<Reply, Fault> {
        let Ranking { verdict, confidence, candidates } = &self.ranking;
        let shown = candidates.iter().enumerate().filter(|(place, candidate)| match verdict {
            Verdict::Gone => *place < 2,
            _ => *place == 0 || candidate.confidence > Confidence::None,
        });
        let suggestions = shown.map(|(place, candidate)| self.suggestion(candidate, place));
        let suggestions = suggestions.collect::<Result<Vec<_>, _>>()?;
        let mut reply = self.view.reply(self.summary(&suggestions));
        reply = reply.data(json!({"verdict": verdict, "confidence": confidence, "basis": self.basis}));
        if let Some(broken) = self.broken {
            let place = broken.definition.map(|found| json!({"path": found.path, "line": found.line}));
            let mut known = json!(broken.locator);
            let extra = [
                ("name", json!(broken.name)),
                ("definedAt", json!(place)),
                ("action", json!(self.intent.action)),
                ("many", json!(self.many)),
            ];
            extra
                .into_iter()
                .filter(|(_, value)| !value.is_null())
                .for_each(|(name, value)| known[name] = value);
            reply = reply.data(json!({"broken": known}));
        }
        reply.warnings = self.warnings(suggestions.first());
        reply.next_actions = self.next_actions(&suggestions);
        Ok(reply.data(json!({"candidates": suggestions})))
    }

    fn suggestion(&self, candidate: &Candidate, place: usize) -> Result<Suggestion, Fault> {
        let (tree, node) = (self.tree, candidate.node);
        let writer = Writer { view: self.view, tree, style: &self.style };
        let base = self.origin.base_of(tree, node);
        let members = match self.many || self.origin.parents.len() > 1 {
            true if self.basis == Basis::Target && self.matched.contains(&node) => self.matched.clone(),
            true => tree.list(node),
            false => vec![node],
        };
        let goal = |base| Goal {
            base,
            nodes: members.iter().copied().filter(|&member| tree.contains(base, member)).collect(),
        };
        let mut goals = vec![goal(base.unwrap_or_else(|| tree.root(node)))];
        // A step that runs on each of several parents needs a locator that works below the others too.
        let others = self.origin.parents.iter().filter(|&&parent| base.is_some_and(|base| base != parent));
        goals.extend(others.map(|&parent| goal(parent)).filter(|goal| !goal.nodes.is_empty()).take(2));
        let limit = match (self.ranking.verdict, place) {
            (Verdict::Gone, _) => 0,
            (_, 0) => 5,
            _ => 2,
        };
        let mut locators = Vec::new();
        if limit > 0 {
            let within = match base {
                Some(_) => Some(self.origin.within.clone()),
                None => writer.way_to(node)?,
            };
            if let Some(within) = within {
                locators = writer.write(&goals, &within, &self.intent.taboo(tree, node), self.many)?;
                locators.truncate(limit);
            }
        }
        let has_step =
            self.broken.is_some_and(|broken| self.basis != Basis::Target || broken.diagnosis.is_some());
        Ok(Suggestion {
            reference: tree.node(node).reference.clone(),
            element: tree.describe(node),
            confidence: candidate.confidence,
            score: (f64::from(candidate.score) * 100.0).round() / 100.0,
            signals: candidate.signals.clone(),
            rect: tree.viewport_box(node).map(rounded),
            count: goals.first().filter(|_| self.many).map(|goal| goal.nodes.len()),
            context_changed: has_step && base.is_none(),
            locators,
        })
    }

    fn summary(&self, suggestions: &[Suggestion]) -> String {
        let page = self.view.name();
        let subject = match self.broken {
            Some(broken) => {
                format!("The element of {}", genxevo_sdk::text::clip(&broken.locator.to_string(), 120))
            }
            None => "The element".into(),
        };
        match (self.ranking.verdict, suggestions) {
            (Verdict::Found, [best, ..]) => {
                let element = best
                    .count
                    .map_or(best.element.clone(), |items| format!("a list of {items} like {}", best.element));
                let code =
                    best.locators.first().map_or(String::new(), |locator| format!(": {}", locator.code));
                match self.basis {
                    Basis::Target => {
                        format!("Wrote {} for {element}{code}.", count(best.locators.len(), "locator"))
                    }
                    _ => format!("{subject} is now {element}{code}."),
                }
            }
            (Verdict::Gone, _) if self.basis == Basis::Words => {
                format!("{subject} looks gone from {page}: nothing that fits answers to its words.")
            }
            (Verdict::Gone, _) => {
                format!("{subject} is gone from {page}; no look-alike should take its place.")
            }
            (_, []) => format!(
                "{subject} cannot be identified: it was never recorded, and its locator has no words."
            ),
            (_, [only]) => format!("{subject} may be {}, but the evidence does not decide.", only.element),
            (_, several) => format!(
                "{subject} may be any of {}; the evidence does not decide.",
                count(several.len(), "candidate")
            ),
        }
    }

    fn warnings(&self, best: Option<&Suggestion>) -> Vec<Warning> {
        let mut warnings = Vec::new();
        let mut warn = |code, message: String| warnings.push(Warning::new(code, message));
        let found = self.ranking.found();
        if let Some(best) = best.filter(|_| found.is_some()) {
            if best.context_changed {
                let message = "The element is outside the frame, shadow root or parent in which the test searches. \
                               The test must go there first; a new locator alone will not do.";
                warn("locator.context_changed", message.into());
            }
            if best.locators.is_empty() {
                let message =
                    "Only a position or the text that the test reads would single it out. Give it a test id.";
                warn("locator.none_durable", message.into());
            }
        }
        if self.tree.page().truncated {
            warn("page.truncated", "The page is very large, and only a part of it was searched.".into());
        }
        let Some(broken) = self.broken else { return warnings };
        match (self.matched.first(), found) {
            (Some(first), Some(found)) if *first == found || (self.many && self.matched.contains(&found)) => {
                warn(
                    "locator.still_matches",
                    "The locator still finds this element, so it is not broken.".into(),
                );
            }
            (Some(&first), _) => {
                let matches = count(self.matched.len(), "element");
                warn(
                    "locator.still_matches",
                    format!("The locator matches {matches}, first {}.", self.tree.describe(first)),
                );
            }
            (None, _) => {}
        }
        if let Some(diagnosis) =
            broken.diagnosis.as_ref().filter(|diagnosis| diagnosis.kind != Kind::LocatorNotFound)
        {
            let message = format!(
                "The failure is diagnosed as {}, which a new locator may not mend. {}",
                diagnosis.kind, diagnosis.summary
            );
            warn("locator.other_cause", message);
        }
        let here = self.tree.page().path();
        let there = broken.sighting.as_ref().map(|sighting| sighting.page.path());
        if let Some(there) = there.filter(|&there| there != here && found.is_none()) {
            warn(
                "locator.other_page",
                format!("The element was last seen on {there}, and this page is {here}."),
            );
        }
        if found.is_some() && broken.definition.is_some_and(|definition| definition.dynamic) {
            let message =
                "The source builds this locator from a template; the suggestions hold for this one use.";
            warn("locator.dynamic", message.into());
        }
        warnings
    }

    fn next_actions(&self, suggestions: &[Suggestion]) -> Vec<NextAction> {
        let action =
            |tool, reason: &str, arguments| NextAction::new(tool, reason, self.view.arguments(arguments));
        let failed_here = self.broken.is_some_and(|broken| broken.diagnosis.is_some());
        match self.ranking.verdict {
            Verdict::Found if failed_here => {
                vec![action(
                    "genxevo_open_repair",
                    "Open a repair, then change the locator and rerun.",
                    json!({}),
                )]
            }
            Verdict::Found => Vec::new(),
            Verdict::Ambiguous if !suggestions.is_empty() => (suggestions.iter().take(2))
                .map(|suggestion| json!({"target": {"ref": suggestion.reference}}))
                .map(|target| {
                    action("genxevo_inspect_element", "Look at the candidate before you choose.", target)
                })
                .collect(),
            _ if self.view.failure.is_some() => {
                vec![action(
                    "genxevo_get_run",
                    "See the failure. A missing element may be a bug to report.",
                    json!({}),
                )]
            }
            _ => vec![action("genxevo_browser_snapshot", "See what the page has.", json!({}))],
        }
    }
}
