//! Sightings of elements, one file for each strategy and value.
//!
//! `sightings/` holds the last good ones. A run's own `sightings/` holds what its passing tests found, and
//! its `known/` holds a copy of the last good ones for the locators of its failing tests.

use std::collections::BTreeSet;

use genxevo_wire::{
    Fault, Locator,
    records::{ReadSightings, Sighting, TestRecord},
};
use serde::{Deserialize, Serialize};

use super::{runs, stored};
use crate::Services;

const LAST_GOOD: &str = "sightings";
const MOST_PER_LOCATOR: usize = 16;
const MOST_PER_ANSWER: usize = 500;

#[derive(Default, Serialize, Deserialize)]
struct Sightings {
    sightings: Vec<Sighting>,
}

/// The name of the file that holds a locator's sightings.
pub fn file_name(services: &Services, locator: &Locator) -> String {
    let value = services.redactor.text(&locator.value);
    format!("{}.json", stored::name_for(format!("{}\n{value}", locator.by.as_str())))
}

fn read(services: &Services, folder: &str, name: &str) -> Result<Option<Vec<Sighting>>, Fault> {
    Ok(stored::read::<Sightings>(services, &format!("{folder}/{name}"))?.map(|file| file.sightings))
}

/// Keeps the present last good sightings with a failed run, so that no later run can change its repair.
pub fn pin(services: &Services, run_id: &str, names: &BTreeSet<String>) -> Result<(), Fault> {
    for name in names {
        if let Some(bytes) = services.state.read(&format!("{LAST_GOOD}/{name}"))? {
            services.state.write(&runs::path(run_id, &format!("known/{name}")), &bytes)?;
        }
    }
    Ok(())
}

/// Marks the script errors of a failure in spite of which the failing locator has worked before.
pub fn mark_familiar_errors(services: &Services, record: &mut TestRecord) {
    let blamed = record.failure.as_ref().and_then(|failure| record.steps.get(failure.step?));
    let locator = blamed.or(record.steps.last()).and_then(|step| step.locator.as_ref());
    let errors = record.scene.as_mut().and_then(|scene| scene.console.as_mut());
    let (Some(locator), Some(errors)) = (locator, errors.filter(|errors| !errors.is_empty())) else { return };
    // A damaged file is reported where a repair needs it, and must not cost the run its record.
    let known = read(services, LAST_GOOD, &file_name(services, locator)).ok().flatten().unwrap_or_default();
    for error in errors {
        error.familiar = known.iter().flat_map(|seen| &seen.script_errors).any(|text| error.is_same_as(text));
    }
}

/// Stores what a run found with one locator.
pub fn save(
    services: &Services,
    run_id: &str,
    name: &str,
    found: Vec<Sighting>,
    is_green: bool,
) -> Result<(), Fault> {
    let found = Sightings { sightings: found };
    stored::write(services, &runs::path(run_id, &format!("sightings/{name}")), &found)?;
    let _lock = services.state.lock("sightings.lock")?;
    let known = match read(services, LAST_GOOD, name) {
        Err(fault) if fault.code == "environment.record_unsupported" => return Ok(()),
        known => known.ok().flatten().unwrap_or_default(),
    };
    let sightings = merge(known, found.sightings, is_green);
    stored::write(services, &format!("{LAST_GOOD}/{name}"), &Sightings { sightings })
}

/// A green run replaces what its own tests had seen. Any other run only adds what no sighting covers.
fn merge(known: Vec<Sighting>, found: Vec<Sighting>, is_green: bool) -> Vec<Sighting> {
    let (mut first, mut rest) = if is_green { (found, known) } else { (known, found) };
    rest.retain_mut(|sighting| {
        let same_place =
            |other: &&Sighting| other.locator == sighting.locator && other.parents == sighting.parents;
        let covered: BTreeSet<_> =
            first.iter().filter(same_place).flat_map(|other| &other.test_ids).collect();
        sighting.test_ids.retain(|test_id| !covered.contains(test_id));
        !sighting.test_ids.is_empty()
    });
    first.extend(rest);
    first.truncate(MOST_PER_LOCATOR);
    first
}

pub fn read_sightings(services: &Services, query: &ReadSightings) -> Result<Vec<Sighting>, Fault> {
    for run_id in query.run_id.iter().chain(&query.before_run_id) {
        runs::check_exists(services, run_id)?;
    }
    let folder = query.run_id.as_ref().map_or(LAST_GOOD.into(), |run_id| runs::path(run_id, "sightings"));
    let before = query.before_run_id.as_ref().filter(|_| query.run_id.is_none());
    let names = match &query.locator {
        Some(locator) => vec![file_name(services, locator)],
        None => services.state.list(&folder)?,
    };
    let test_id = query.test_id.as_ref().map(|test_id| services.redactor.text(test_id).into_owned());
    let is_used = |sighting: &Sighting| test_id.as_ref().is_none_or(|id| sighting.test_ids.contains(id));

    let mut answer = Vec::new();
    for name in names {
        let pinned = before.map(|run_id| read(services, &runs::path(run_id, "known"), &name)).transpose()?;
        let mut sightings = match pinned.flatten() {
            Some(pinned) => pinned,
            None => read(services, &folder, &name)?.unwrap_or_default(),
        };
        // Run ids sort by age.
        sightings.retain(|sighting| before.is_none_or(|run_id| sighting.run_id < *run_id));
        answer.extend(sightings.into_iter().filter(|sighting| query.locator.is_some() || is_used(sighting)));
        if answer.len() >= MOST_PER_ANSWER {
            break;
        }
    }
    answer.sort_by_key(|sighting| !is_used(sighting));
    Ok(answer)
}

#[cfg(test)]
mod tests {
    use genxevo_wire::{By, page::Page};

    use super::*;

    fn seen(run_id: &str, tests: &[&str]) -> Sighting {
        Sighting {
            locator: Locator::new(By::Id, "save"),
            parents: Vec::new(),
            run_id: run_id.into(),
            test_ids: tests.iter().map(|test| (*test).into()).collect(),
            many: false,
            count: 1,
            page: Page::default(),
            node: 0,
            script_errors: Vec::new(),
        }
    }

    #[test]
    fn a_green_run_replaces_only_what_its_own_tests_had_seen() {
        let merged =
            merge(vec![seen("old", &["a", "b"]), seen("old", &["c"])], vec![seen("new", &["a", "c"])], true);
        assert_eq!(merged, [seen("new", &["a", "c"]), seen("old", &["b"])]);
    }

    #[test]
    fn a_failing_run_never_overwrites() {
        let merged = merge(vec![seen("old", &["a"])], vec![seen("new", &["a", "b"])], false);
        assert_eq!(merged, [seen("old", &["a"]), seen("new", &["b"])]);
    }
}
