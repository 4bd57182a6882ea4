//! Changes after which a test sees less of the page, so that an "is absent", a count or an "all of them" holds.

use genxevo_diagnosis::Kind;
use genxevo_sdk::wire::{
    records::{Step, TestRecord},
    repairs::ChangeKind,
};

use super::{Case, function_name, identity::Succession};
use crate::{changes::Allowed, objection::Objection};

impl Case<'_> {
    pub(super) fn check_nothing_is_hidden(&mut self, successions: &[Succession], passed: &TestRecord) {
        let switch = self.allowed.iter().find(|it| self.switches_for_this_test(it, passed));
        let switch = switch.map(|allowed| allowed.change.clone());
        let narrowed = self.chain.iter().find_map(|failed| {
            let earlier = &failed.record.steps;
            let mut matched = earlier.iter().filter(|step| step.is_search() && step.succeeded());
            matched.find_map(|search| {
                let is_replaced = times(search, &passed.steps) < times(search, earlier);
                let altered = altered(search, successions, passed);
                Some((
                    objection(search, &altered, is_replaced, switch.is_some())?,
                    altered.first()?.locator.clone()?,
                ))
            })
        });
        match (narrowed, switch) {
            (Some((objection, _)), Some(switch)) => {
                self.objections.push(objection.at(&switch.path, switch.line))
            }
            (Some((objection, new)), None) => self.object_at_change(objection, &new),
            (None, Some(switch)) if self.failed_only_a_check() => {
                let message =
                    "no step failed for want of a frame, so the switch may only hide what the test checks.";
                self.objections
                    .push(Objection::unproven("frame.unneeded", message).at(&switch.path, switch.line));
            }
            _ => {}
        }
    }

    fn switches_for_this_test(&self, allowed: &Allowed, passed: &TestRecord) -> bool {
        let traces = self.chain.iter().map(|failed| &failed.record).chain([passed]);
        let mut callers = traces.flat_map(|trace| &trace.steps).flat_map(|step| &step.stack);
        allowed.change.kind == ChangeKind::FrameSwitch
            && allowed.function.as_deref().is_none_or(|function| {
                function == function_name(&self.repair.test_id)
                    || callers.any(|line| line.function == function)
            })
    }

    fn failed_only_a_check(&self) -> bool {
        self.chain.iter().any(|failed| failed.step().is_none())
            && self.chain.iter().all(|failed| failed.diagnosis.kind != Kind::WrongContext)
    }
}

fn is_repeat(search: &Step, other: &Step) -> bool {
    other.is_search() && other.locator == search.locator && other.parents == search.parents
}

fn times(search: &Step, steps: &[Step]) -> usize {
    steps.iter().filter(|other| is_repeat(search, other)).count()
}

/// The searches of the passing run that are this one with another locator, frame or parent.
fn altered<'r>(search: &Step, successions: &[Succession], passed: &'r TestRecord) -> Vec<&'r Step> {
    let is_counterpart = |other: &Step| {
        search.locator.as_ref().is_some_and(|old| other.uses(old))
            || successions.iter().any(|it| search.uses(&it.old) && other.uses(&it.new))
    };
    let searches = passed.steps.iter().filter(|other| other.is_search() && !is_repeat(search, other));
    searches.filter(|other| is_counterpart(other)).collect()
}

/// A search that matched at the failure was not broken, so it must still find as much.
fn objection(search: &Step, altered: &[&Step], is_replaced: bool, has_switch: bool) -> Option<Objection> {
    let (old, last) = (search.locator.as_ref()?, altered.last()?);
    if (is_replaced || has_switch) && altered.iter().any(|other| !other.succeeded()) {
        let message = format!("{old} matched before, and is now sought where it matches nothing.");
        return Some(Objection::unproven("locator.never_matched", message));
    }
    let (before, now) = (search.matches?, last.matches?);
    let is_narrowed = altered.iter().all(|other| other.matches < search.matches);
    (is_replaced && search.finds_many() && is_narrowed).then(|| {
        let message =
            format!("{old} found {before} elements at the failure, and the test now looks at only {now}.");
        Objection::unproven("locator.narrowed", message)
    })
}
