//! The broken locator, and all that records and sources know about it.

use genxevo_diagnosis::{Diagnosis, diagnose};
use genxevo_page::{Action, Clues};
use genxevo_python::{Definition, LocatorIndex};
use genxevo_sdk::{
    prelude::*,
    wire::{
        page::{FailureRef, Page},
        records::{ReadSightings, ReadTests, Sighting, SourceLine, Step},
    },
};

use super::{
    intent::{Intent, assigned_name},
    sources::Sources,
};
use crate::view::View;

pub struct Broken<'a> {
    pub locator: Locator,
    /// For `element.find_element`, the locators that led to that element.
    pub parents: Vec<Locator>,
    /// Whether `find_elements` used it.
    pub many: bool,
    pub name: Option<String>,
    pub definition: Option<&'a Definition>,
    pub intent: Intent,
    /// The element as a passing test last saw it.
    pub sighting: Option<Sighting>,
    /// Present when the locator is that of the step at which a test failed.
    pub diagnosis: Option<Diagnosis>,
}

impl<'a> Broken<'a> {
    /// The given locator or else that of the failing step, which must exist only if `required`.
    pub fn identify(
        view: &View,
        index: &'a LocatorIndex,
        sources: &mut Sources,
        page: &Page,
        given: Option<Locator>,
        required: bool,
    ) -> Result<Option<Self>, Fault> {
        let failed = view.failure.as_ref().map(|failure| failing_step(view.host, failure)).transpose()?;
        let (step, diagnosis) = match (failed, given) {
            (Some((Some(step), diagnosis)), given) if given.as_ref().is_none_or(|given| step.uses(given)) => {
                (step, Some(diagnosis))
            }
            (_, Some(given)) => (Step { locator: Some(given), ..Step::default() }, None),
            (Some((_, diagnosis)), None) if required => {
                let message = format!("The test did not fail at a locator. {}", diagnosis.summary);
                return Err(Fault::not_found("notfound.locator", message)
                    .remedy("Read the failure with get_run. To look for an element on its page, add `locator` or `target`."));
            }
            (_, None) => return Ok(None),
        };
        let Some(locator) = step.locator.clone() else { return Ok(None) };
        let definition = index.definition_of(&locator, &step.stack);
        let sighting = last_sighting(view, &step, page);

        let mut intent = Intent::of_step(&step);
        if let Some(sighting) = &sighting {
            let test_ids = sighting.test_ids.iter().take(10).cloned().collect();
            let passes =
                view.host.ask(&ReadTests { run_id: sighting.run_id.clone(), test_ids }).unwrap_or_default();
            passes
                .iter()
                .flat_map(|test| &test.steps)
                .filter(|step| step.uses(&locator))
                .for_each(|step| intent.observe(step));
        }
        let users = definition.into_iter().flat_map(|definition| &definition.users).take(10);
        let defined = definition.map(|found| SourceLine {
            path: found.path.clone(),
            line: found.line,
            function: String::new(),
        });
        intent.read_calls(step.stack.iter().take(4).map(|at| (at.function.as_str(), sources.lines_from(at))));
        for at in users.chain(&defined) {
            intent.read_calls([("", sources.lines_from(at))]);
        }
        // A locator that is written into a call has the name of its variable, or of the method around it.
        let name = definition.and_then(|definition| definition.name.clone()).or_else(|| {
            let at = defined.as_ref().or(step.stack.first())?;
            let function = definition.and_then(|definition| definition.function.clone());
            let names_one = |function: &String| {
                let inside = |other: &&Definition| other.function.as_ref() == Some(function);
                !function.contains("test") && index.in_file(&at.path).filter(inside).count() == 1
            };
            assigned_name(sources.lines_from(at).first()?).map(Into::into).or(function.filter(names_one))
        });
        let many = step.finds_many();
        Ok(Some(Self { locator, parents: step.parents, many, name, definition, intent, sighting, diagnosis }))
    }

    pub fn clues(&self, action: Action) -> Clues {
        Clues { locator: self.locator.clone(), name: self.name.clone(), action }
    }

    /// The other locators of the same page object, which stand for other elements.
    pub fn neighbours(&self, index: &LocatorIndex) -> Vec<Locator> {
        let Some(own) = self.definition else { return Vec::new() };
        let owner = |definition: &Definition| Some(definition.name.as_ref()?.rsplit_once('.')?.0.to_owned());
        let others = index.in_file(&own.path).filter(|other| !other.dynamic && other.value != own.value);
        others.filter(|other| owner(other) == owner(own)).take(60).map(Definition::locator).collect()
    }
}

fn failing_step(host: &Host, failure: &FailureRef) -> Result<(Option<Step>, Diagnosis), Fault> {
    let request = ReadTests { run_id: failure.run_id.clone(), test_ids: vec![failure.test_id.clone()] };
    let record = host.ask(&request)?.pop().unwrap_or_default();
    let diagnosis = diagnose(&record);
    let step = diagnosis.step.and_then(|step| record.steps.get(step)).filter(|step| step.locator.is_some());
    Ok((step.cloned(), diagnosis))
}

/// One locator can serve several pages and parents, so the sighting from the most similar place wins.
fn last_sighting(view: &View, step: &Step, page: &Page) -> Option<Sighting> {
    let request = ReadSightings {
        locator: step.locator.clone(),
        test_id: view.failure.as_ref().map(|failure| failure.test_id.clone()),
        before_run_id: view.failure.as_ref().map(|failure| failure.run_id.clone()),
        ..ReadSightings::default()
    };
    let sightings = view.host.ask(&request).ok()?;
    sightings.into_iter().min_by_key(|sighting| {
        let by_this_test = request.test_id.as_ref().is_some_and(|test| sighting.test_ids.contains(test));
        (sighting.parents != step.parents, sighting.page.path() != page.path(), !by_this_test)
    })
}
