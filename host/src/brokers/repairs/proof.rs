//! The mechanical part of a `verified`, which the host takes from no component.

use genxevo_wire::{
    Category, Fault,
    records::{Run, RunStatus, TestOutcome},
    repairs::Repair,
};

use super::chain;
use crate::{Services, brokers::records};

pub fn check(services: &Services, repair: &Repair, run: &Run) -> Result<(), Fault> {
    let Some(flaw) = flaw(services, repair, run)? else { return Ok(()) };
    let message = format!("The host will not store `verified`: {flaw}.");
    Err(Fault::new(Category::Verification, "repair.unproven", message)
        .remedy("Run the test again on the current sources, and verify with that run."))
}

fn flaw(services: &Services, repair: &Repair, run: &Run) -> Result<Option<&'static str>, Fault> {
    let header = &run.header;
    let passed = run.tests.iter().any(|test| {
        test.id == repair.test_id
            && test.outcome == TestOutcome::Passed
            && test.reruns == 0
            && test.clean_passes >= test.attempts.max(1)
    });
    // Read again, since a later run may have shown one of its files to be an output.
    let baseline_sources = records::read_run(services, &repair.baseline.run_id)?.header.sources_id;
    Ok(Some(if !chain::is_later(services, run, &repair.baseline)? {
        "the run is not later than the failure"
    } else if header.status != RunStatus::Completed || !header.has_trustworthy_results {
        "the run did not complete"
    } else if !passed {
        "the test did not pass cleanly in that run"
    } else if header.sources_id == baseline_sources {
        "the sources are as they were at the failure"
    } else if !header.changed_during_run.is_empty()
        || records::current_sources(services)?.sources_id != header.sources_id
    {
        "the sources have changed since the run began"
    } else if failed_on(services, &header.sources_id, &repair.test_id)? {
        "another run on the same sources failed the test"
    } else {
        return Ok(None);
    }))
}

fn failed_on(services: &Services, sources_id: &str, test_id: &str) -> Result<bool, Fault> {
    for header in records::list_runs(services, usize::MAX)? {
        if header.sources_id == sources_id
            && chain::failed_in(&records::read_run(services, &header.run_id)?, test_id)
        {
            return Ok(true);
        }
    }
    Ok(false)
}
