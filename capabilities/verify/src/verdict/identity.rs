//! Whether the steps that failed really ran, and reached the elements that they meant.

use genxevo_page::{Action, Clues, Identity, Tree, fits_clues, looks_gone, same_element};
use genxevo_sdk::{
    prelude::*,
    wire::{
        page::Page,
        records::{ReadSightings, Sighting, TestRecord},
    },
};

use super::{
    Case,
    checked_text::lost_text,
    steps::{changed_locators, successor},
};
use crate::{
    changes::Allowed,
    failure::Failed,
    objection::{Objection, reason},
};

/// A locator that took another's place, or moved to another frame or parent.
pub(super) struct Succession {
    pub old: Locator,
    pub new: Locator,
    /// The failure of the chain that happened at this locator.
    failure: Option<usize>,
}

impl Case<'_> {
    pub(super) fn check_steps(&mut self, passed: &TestRecord) -> Result<(), Fault> {
        let mut successions = Vec::new();
        for (at, failed) in self.chain.iter().enumerate() {
            let successor = failed.step().map(|step| (step, successor(failed, step, &self.allowed, passed)));
            self.reached.push(successor.and_then(|(_, now)| now?.locator.clone()));
            match successor {
                Some((step, None)) => {
                    let what = step.locator.as_ref().map_or(String::new(), |locator| format!(" {locator}"));
                    let message = format!(
                        "the step that failed, {}{what}, did not succeed in the passing run.",
                        step.action
                    );
                    let objection = Objection::refuted("step.not_run", message);
                    self.objections.push(match step.stack.first() {
                        Some(line) => objection.at(&line.path, line.line),
                        None => objection.in_file(&self.repair.test_id),
                    });
                }
                Some((step, Some(now))) if step.locator != now.locator || step.parents != now.parents => {
                    let locators = step.locator.clone().zip(now.locator.clone());
                    successions.extend(locators.map(|(old, new)| Succession { old, new, failure: Some(at) }));
                }
                _ => {}
            }
        }
        for (old, new) in changed_locators(&self.allowed, passed) {
            if !successions.iter().any(|known| known.old.same_selector(&old) && known.new.same_selector(&new))
            {
                successions.push(Succession { old, new, failure: None });
            }
        }
        for succession in &successions {
            self.check_succession(succession, passed)?;
        }
        self.check_nothing_is_hidden(&successions, passed);
        self.check_unused_locators(&successions)
    }

    /// A failing run has no sightings, but the page of the failure before it shows what a new locator reaches.
    pub(super) fn check_look_alikes(&mut self, record: &TestRecord) -> Result<(), Fault> {
        let Some(failed) = self.chain.last() else { return Ok(()) };
        let Some((step, old)) = failed.step().zip(failed.locator()) else { return Ok(()) };
        let Some(now) = successor(failed, step, &self.allowed, record) else { return Ok(()) };
        let Some(new) = now.locator.as_ref().filter(|new| !old.same_selector(new)) else { return Ok(()) };
        if let Some(signals) = look_alike(self.host, failed, new, &now.parents)? {
            self.object_at_change(different(old, new, &signals), new);
        }
        Ok(())
    }

    fn check_succession(
        &mut self,
        Succession { old, new, failure }: &Succession,
        passed: &TestRecord,
    ) -> Result<(), Fault> {
        if !passed.steps.iter().any(|step| step.is_search() && step.succeeded() && step.uses(new)) {
            let message = format!(
                "{new} never matched, so a check that its element is absent would pass whatever the page shows."
            );
            self.object_at_change(Objection::unproven("locator.never_matched", message), new);
            return Ok(());
        }
        let Some(failed) = self.chain.get(failure.unwrap_or(0)) else { return Ok(()) };
        let is_own = |sighting: &Sighting| sighting.test_ids.contains(&self.repair.test_id);
        let found: Vec<_> = self.sightings(new)?.into_iter().filter(is_own).collect();
        let shows_it =
            |page: &Page| failure.is_some() || found.iter().any(|sighting| sighting.page.url == page.url);
        let page = failed.page(self.host)?.filter(shows_it);
        let known = failed.last_good(self.host, old)?;
        let objection = match compare(&known, &found, page.as_ref(), &self.repair.test_id) {
            Some((Identity::Different, signals)) => Some(different(old, new, &signals)),
            Some((Identity::Unsure, signals)) => {
                let message = format!("{new} may not reach the element that {old} did{signals}.");
                Some(Objection::unproven("element.unsure", message))
            }
            Some((Identity::Same, signals)) => {
                self.grounds.push(reason(
                    "element.same",
                    format!("{new} reaches the element that {old} did{signals}."),
                ));
                None
            }
            None if old.same_selector(new) && failure.is_some() => None,
            None => {
                let name = self.allowed.iter().find_map(|Allowed { locators, function, .. }| {
                    let (pattern, _) = locators.as_ref().filter(|(pattern, _)| pattern.matches(old))?;
                    pattern.name.clone().or(function.clone().filter(|function| !function.starts_with("test")))
                });
                let action = Action::of_step(action_on(passed, new));
                let clues = Clues { locator: old.clone(), name, action };
                let doubt = doubt(
                    self.host,
                    failed,
                    &clues,
                    new,
                    found.first(),
                    page.as_ref().filter(|_| failure.is_some()),
                )?;
                let message =
                    format!("No passing run recorded what {old} found, so {new} was not compared with it.");
                self.grounds.push(reason("element.unchecked", message));
                self.unchecked.push(new.clone());
                doubt
            }
        };
        let objection = objection.or_else(|| lost_text(old, new, found.first()?, passed));
        objection.into_iter().for_each(|objection| self.object_at_change(objection, new));
        Ok(())
    }

    /// A changed locator that only other tests use must not have moved to a look-alike either.
    fn check_unused_locators(&mut self, checked: &[Succession]) -> Result<(), Fault> {
        let pairs = self.allowed.iter().filter_map(|allowed| {
            let (old, new) = allowed.locators.as_ref()?;
            old.locator().zip(new.locator())
        });
        let unused: Vec<_> =
            pairs.filter(|(old, _)| !checked.iter().any(|it| it.old.same_selector(old))).collect();
        for (old, new) in unused {
            let Some(failed) = self.chain.first() else { break };
            let known = failed.last_good(self.host, &old)?;
            let shares_a_test = |new: &Sighting| {
                known.iter().any(|old| old.test_ids.iter().any(|id| new.test_ids.contains(id)))
            };
            let found: Vec<_> = self.sightings(&new)?.into_iter().filter(shares_a_test).collect();
            if let Some((Identity::Different, signals)) = compare(&known, &found, None, &self.repair.test_id)
            {
                self.object_at_change(different(&old, &new, &signals), &new);
            }
        }
        Ok(())
    }

    fn sightings(&self, locator: &Locator) -> Result<Vec<Sighting>, Fault> {
        self.host.ask(&ReadSightings {
            locator: Some(locator.clone()),
            run_id: Some(self.run.header.run_id.clone()),
            test_id: Some(self.repair.test_id.clone()),
            ..ReadSightings::default()
        })
    }

    pub(super) fn object_at_change(&mut self, objection: Objection, new: &Locator) {
        let defines =
            |allowed: &&Allowed| allowed.locators.as_ref().is_some_and(|(_, pattern)| pattern.matches(new));
        self.objections.push(match self.allowed.iter().find(defines).or(self.allowed.first()) {
            Some(Allowed { change, .. }) => objection.at(&change.path, change.line),
            None => objection,
        });
    }
}

/// The worst among the new sightings, each held against the old one that it is most like.
fn compare(
    known: &[Sighting],
    found: &[Sighting],
    page: Option<&Page>,
    test_id: &str,
) -> Option<(Identity, String)> {
    let doubt = |identity: &Identity| match identity {
        Identity::Same => 0,
        Identity::Unsure => 1,
        Identity::Different => 2,
    };
    let best = |new: &Sighting| {
        let comparisons = known.iter().map(|old| (old, same_element(old, new, page)));
        // On another page, another test may have meant something else by the same locator.
        let telling = comparisons.filter(|(old, comparison)| {
            doubt(&comparison.identity) == 0
                || old.test_ids.iter().any(|id| id == test_id)
                || old.page.path() == new.page.path()
        });
        telling.map(|(_, comparison)| comparison).min_by_key(|comparison| doubt(&comparison.identity))
    };
    let worst = found.iter().filter_map(best).max_by_key(|comparison| doubt(&comparison.identity))?;
    Some((worst.identity, listed(&worst.signals)))
}

fn different(old: &Locator, new: &Locator, signals: &str) -> Objection {
    Objection::refuted(
        "element.different",
        format!("{new} reaches a different element than {old} did{signals}."),
    )
}

fn listed(signals: &[String]) -> String {
    let signals: Vec<_> = signals.iter().take(4).map(|signal| signal.trim_end_matches('.')).collect();
    if signals.is_empty() { String::new() } else { format!(" ({})", signals.join("; ")) }
}

/// Why the element that `new` reaches on the failure's page is not the one that was meant, if it is not.
pub fn look_alike(
    host: &Host,
    failed: &Failed,
    new: &Locator,
    parents: &[Locator],
) -> Result<Option<String>, Fault> {
    let Some(old) = failed.locator() else { return Ok(None) };
    let known = failed.last_good(host, old)?;
    if known.is_empty() {
        return Ok(None);
    }
    let (Some(page), Some(finding)) = (failed.page(host)?, failed.find(host, new, parents)?) else {
        return Ok(None);
    };
    let Some(node) = finding.matches.first().and_then(|first| Tree::new(&page).by_ref(&first.reference))
    else {
        return Ok(None);
    };
    let found = Sighting {
        locator: new.clone(),
        parents: parents.to_vec(),
        run_id: failed.run_id.clone(),
        test_ids: Vec::new(),
        many: failed.step().is_some_and(|step| step.finds_many()),
        count: u32::try_from(finding.count).unwrap_or(u32::MAX),
        page: page.clone(),
        node,
        script_errors: Vec::new(),
    };
    Ok(match compare(&known, &[found], Some(&page), &failed.test_id) {
        Some((Identity::Different, signals)) => Some(signals),
        _ => None,
    })
}

/// What a trace did with the element that a locator found.
fn action_on<'r>(record: &'r TestRecord, locator: &Locator) -> &'r str {
    record.steps.iter().find(|step| !step.is_search() && step.uses(locator)).map_or("", |step| &step.action)
}

/// What speaks against a new locator when no fingerprint can.
fn doubt(
    host: &Host,
    failed: &Failed,
    clues: &Clues,
    new: &Locator,
    found: Option<&Sighting>,
    page: Option<&Page>,
) -> Result<Option<Objection>, Fault> {
    let (old, steps) = (&clues.locator, &failed.record.steps);
    if let Some(search) =
        steps.iter().rfind(|step| step.is_search() && step.uses(old)).filter(|step| step.succeeded())
    {
        let first = |locator| -> Result<_, Fault> {
            let finding = failed.find(host, locator, &search.parents)?;
            Ok(finding
                .and_then(|finding| Some((finding.count, finding.matches.into_iter().next()?.reference))))
        };
        let old = search.locator.as_ref().unwrap_or(old);
        let (before, after) = (first(old)?, first(new)?);
        let message =
            format!("{old} was not broken, and nothing shows that {new} reaches the element that it meant.");
        return Ok(
            (before.is_none() || before != after).then(|| Objection::unproven("element.unsure", message))
        );
    }
    let Some(page) = page else { return Ok(None) };
    if looks_gone(page, clues) {
        let message = format!(
            "nothing on the page answers to {old}, so its element may be gone and {new} another one."
        );
        return Ok(Some(Objection::unproven("element.gone", message)));
    }
    let misfit = found
        .map(|found| fits_clues(found, clues, Some(page)))
        .filter(|it| matches!(it.identity, Identity::Different));
    Ok(misfit.map(|comparison| {
        let message =
            format!("{new} does not fit what {old} says of its element{}.", listed(&comparison.signals));
        Objection::unproven("element.unsure", message)
    }))
}
