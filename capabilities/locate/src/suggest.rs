//! `suggest_locators`: which element was meant, and how to find it from now on.

mod answer;
mod broken;
mod intent;
mod origin;
mod sources;

use std::time::Instant;

use genxevo_page::{Action, Candidate, Fingerprint, Ranking, Scope, Tree, Verdict, rank, rank_by_clues};
use genxevo_python::LocatorIndex;
use genxevo_sdk::prelude::*;
use serde_json::Map;

use self::{
    answer::{Answer, Basis},
    broken::Broken,
    intent::Intent,
    origin::Origin,
    sources::Sources,
};
use crate::{view::View, writing::Style};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Arguments {
    run_id: Option<String>,
    test_id: Option<String>,
    locator: Option<Locator>,
    fingerprint: Option<Map<String, Value>>,
    target: Option<Target>,
    /// The locator's name in the source
    name: Option<String>,
    action: Option<Use>,
    /// A list, as for find_elements
    many: Option<bool>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Use {
    Click,
    Type,
    Select,
    Read,
}

pub fn suggest_locators(host: &Host, arguments: Arguments) -> Result<Reply, Fault> {
    let Arguments { run_id, test_id, locator, fingerprint, target, name, action, many } = arguments;
    let view = View::new(host, run_id, test_id)?;
    let fingerprint = fingerprint.map(read_fingerprint).transpose()?;
    if target.is_some() && (locator.is_some() || fingerprint.is_some()) {
        return Err(Fault::invalid(
            "A target is an element that you have already found, so nothing is left to look for.",
        )
        .remedy("Give either `target`, or `locator` or `fingerprint`."));
    }
    if view.failure.is_none() && locator.is_none() && fingerprint.is_none() && target.is_none() {
        return Err(Fault::missing("Nothing says which element is meant.").remedy(
            "Give runId and testId of a failure, a broken `locator`, a `fingerprint` or a `target`.",
        ));
    }
    let page = view.capture()?;
    let tree = Tree::new(&page);
    // Without the sources there is no name and no style to go by, but still an answer.
    let index = match &view.failure {
        Some(failure) => LocatorIndex::of_run(host, &failure.run_id),
        None => LocatorIndex::of_workspace(host),
    };
    let index = index.unwrap_or_else(|_| LocatorIndex::from_files([]));

    let needs_step = fingerprint.is_none() && target.is_none();
    let mut sources = Sources::new(&view);
    let mut broken = Broken::identify(&view, &index, &mut sources, &page, locator, needs_step)?;
    if let Some(broken) = &mut broken {
        broken.name = name.or(broken.name.take());
    }
    let mut intent = broken.as_ref().map_or_else(Intent::default, |broken| broken.intent.clone());
    if let Some(action) = action {
        intent.declare(action.into());
    }
    let origin = Origin::of(&view, &tree, broken.as_ref())?;
    let fingerprint =
        fingerprint.or_else(|| Some(Fingerprint::of_sighting(broken.as_ref()?.sighting.as_ref()?)));
    let listed = || {
        fingerprint
            .as_ref()
            .map_or_else(|| broken.as_ref().is_some_and(|broken| broken.many), |print| print.many)
    };
    let many = many.unwrap_or_else(listed);
    let mut scope =
        Scope { searched: origin.searched(), many: many || origin.parents.len() > 1, ..Scope::default() };

    let matched =
        broken.as_ref().map_or(Ok(Vec::new()), |broken| origin.nodes(&view, &tree, &broken.locator))?;
    let (basis, mut ranking) = match (&target, &fingerprint, &broken, matched.as_slice()) {
        (Some(target), ..) => (Basis::Target, given(view.resolve(&tree, target)?, "it is the target")),
        (_, Some(fingerprint), ..) => {
            (Basis::Fingerprint, timed(host, &tree, || rank(&tree, fingerprint, &scope)))
        }
        (.., Some(_), [first, others @ ..])
            if (many || others.is_empty()) && intent.can_use(&tree, *first) =>
        {
            (Basis::Target, given(*first, "the locator still matches it"))
        }
        (.., Some(broken), _) => {
            scope.excluded = origin.taken(&view, &tree, broken.neighbours(&index))?;
            (Basis::Words, timed(host, &tree, || rank_by_clues(&tree, &broken.clues(intent.action), &scope)))
        }
        (.., None, _) => return Err(Fault::internal("There is nothing to look for.")),
    };
    if let Some(broken) = broken.as_ref().filter(|_| basis != Basis::Target) {
        intent.guard_asserted_text(&tree, &broken.clues(intent.action), &mut ranking);
    }
    let style = Style::of(&index, broken.as_ref().and_then(|broken| broken.definition), |model| {
        sources.quote_of(model)
    });
    let broken = broken.as_ref();
    Answer { view: &view, tree: &tree, broken, origin, intent, style, many, matched, basis, ranking }.reply()
}

fn read_fingerprint(fields: Map<String, Value>) -> Result<Fingerprint, Fault> {
    let invalid = |problem: String| {
        Fault::invalid(format!("The fingerprint {problem}."))
            .remedy("Give `data.fingerprint` of inspect_element unchanged.")
    };
    match fields.get("formatVersion").and_then(Value::as_u64) {
        Some(version) if version == u64::from(Fingerprint::FORMAT_VERSION) => {}
        Some(version) => {
            return Err(invalid(format!("has format version {version}, which this release cannot read")));
        }
        None => return Err(invalid("has no formatVersion".into())),
    }
    match serde_json::from_value::<Fingerprint>(Value::Object(fields)) {
        Ok(fingerprint) if fingerprint.traits.tag.is_empty() => Err(invalid("has no tag".into())),
        Ok(fingerprint) => Ok(fingerprint),
        Err(error) => Err(invalid(format!("is malformed: {error}"))),
    }
}

fn timed(host: &Host, tree: &Tree, rank: impl FnOnce() -> Ranking) -> Ranking {
    let started = Instant::now();
    let ranking = rank();
    host.log(format!("ranked {} elements in {} ms", tree.elements().count(), started.elapsed().as_millis()));
    ranking
}

fn given(node: usize, why: &str) -> Ranking {
    let candidate =
        Candidate { node, score: 1.0, confidence: Confidence::High, signals: vec![format!("agreed: {why}")] };
    Ranking { verdict: Verdict::Found, confidence: Confidence::High, candidates: vec![candidate] }
}

impl From<Use> for Action {
    fn from(action: Use) -> Self {
        match action {
            Use::Click => Self::Click,
            Use::Type => Self::Type,
            Use::Select => Self::Select,
            Use::Read => Self::Read,
        }
    }
}
