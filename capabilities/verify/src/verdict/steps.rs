//! Following a step from the failing trace into a later one.

use genxevo_sdk::wire::{
    Locator,
    records::{Step, TestRecord},
    repairs::ChangeKind,
};

use crate::{changes::Allowed, failure::Failed};

/// Each changed locator that a trace sought, before and after.
pub fn changed_locators(allowed: &[Allowed], record: &TestRecord) -> Vec<(Locator, Locator)> {
    let mut changed = Vec::new();
    for new in record.steps.iter().filter_map(|step| step.locator.as_ref()) {
        let patterns = allowed.iter().filter_map(|allowed| allowed.locators.as_ref());
        for old in patterns.filter_map(|(before, after)| after.translate(new, before)) {
            if !changed.contains(&(old.clone(), new.clone())) {
                changed.push((old, new.clone()));
            }
        }
    }
    changed
}

/// The step of a later trace that did what the failed step could not.
pub fn successor<'r>(
    failed: &Failed,
    step: &Step,
    allowed: &[Allowed],
    later: &'r TestRecord,
) -> Option<&'r Step> {
    // A wait for something to go away fails on a match, and succeeds without one.
    let awaited_absence = step.in_wait && step.succeeded();
    let does_it = |other: &&Step| {
        (other.action == step.action || other.is_search() && (step.is_search() || step.in_wait))
            && (other.succeeded() || awaited_absence)
    };
    let Some(old) = &step.locator else { return later.steps.iter().find(does_it) };
    let patterns = allowed.iter().filter_map(|allowed| allowed.locators.as_ref());
    let renamed: Vec<_> =
        patterns.filter(|(before, _)| before.matches(old)).map(|(_, after)| after).collect();
    let is_renamed =
        |other: &&Step| other.locator.as_ref().is_some_and(|it| renamed.iter().any(|new| new.matches(it)));
    let earlier = failed.record.steps.get(..failed.diagnosis.step?)?;
    let actions = earlier.iter().filter(|step| step.is_progress()).count();
    let mut done = 0;
    let from_there: Vec<_> = Vec::from_iter(later.steps.iter().skip_while(|step| {
        let is_early = done < actions;
        done += usize::from(step.is_progress());
        is_early
    }));
    let candidates = || from_there.iter().copied().filter(does_it);
    // The source does not tell what became of a locator that is put together at run time.
    let is_untraced = allowed.iter().any(|it| it.change.kind == ChangeKind::Locator && it.locators.is_none());
    let in_its_place = |other: &&Step| {
        let function = |step: &Step| step.stack.first().map(|line| line.function.clone());
        (is_untraced || renamed.is_empty() && !later.steps.iter().any(|step| step.uses(old)))
            && function(other) == function(step)
            && other.locator.as_ref().is_some_and(|new| !earlier.iter().any(|step| step.uses(new)))
    };
    (candidates().find(is_renamed))
        .or_else(|| candidates().find(|other| other.uses(old)))
        .or_else(|| later.steps.iter().filter(does_it).find(|other| is_renamed(other) || other.uses(old)))
        .or_else(|| candidates().take(3).find(in_its_place))
}
