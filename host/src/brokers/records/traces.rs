//! What a run keeps of each test: `tests/<name>.json`, with its page and screenshots beside it.

use genxevo_wire::{
    Artifact, Fault,
    page::{FailureRef, Page},
    records::{Run, Scene, TestRecord},
};
use serde::{Deserialize, Serialize};

use super::{read_run, resolve_test_id, runs, stored};
use crate::Services;

#[derive(Default, Serialize, Deserialize)]
struct StoredTest {
    record: TestRecord,
    /// The name of the page at the failure, under `pages/`.
    page: Option<String>,
}

fn file_of(run_id: &str, test_id: &str) -> String {
    runs::path(run_id, &format!("tests/{}.json", stored::name_for(test_id)))
}

fn page_file(run_id: &str, name: &str) -> String {
    runs::path(run_id, &format!("pages/{name}.json"))
}

/// Named by content, so that tests which fail on one and the same page share a file.
pub fn save_screenshot(services: &Services, run_id: &str, png: &[u8]) -> Result<Artifact, Fault> {
    let file = runs::path(run_id, &format!("screenshots/{}.png", stored::name_for(png)));
    services.state.save_artifact(&file, "image/png", png)
}

/// Stores a test's record and its page, both redacted already.
pub fn save(services: &Services, run_id: &str, record: TestRecord, page: Option<&Page>) -> Result<(), Fault> {
    let mut test = StoredTest { record, page: None };
    if let (Some(page), Some(scene)) = (page, &mut test.record.scene) {
        let bytes = stored::encode(page)?;
        let name = stored::name_for(&bytes);
        services.state.write(&page_file(run_id, &name), &bytes)?;
        (scene.has_page, test.page) = (true, Some(name));
    }
    stored::write(services, &file_of(run_id, &test.record.id), &test)
}

fn read_stored(services: &Services, run: &Run, test_id: &str) -> Result<StoredTest, Fault> {
    let id = resolve_test_id(services, run, test_id)?;
    let file = file_of(&run.header.run_id, &id);
    // A test that neither failed nor used a browser has no file.
    if run.tests.iter().any(|test| test.id == id && test.outcome.is_failure()) {
        return stored::read_required(services, &file);
    }
    let empty = || StoredTest { record: TestRecord { id, ..TestRecord::default() }, page: None };
    Ok(stored::read(services, &file)?.unwrap_or_else(empty))
}

pub(super) fn read_in(services: &Services, run: &Run, test_id: &str) -> Result<TestRecord, Fault> {
    Ok(read_stored(services, run, test_id)?.record)
}

pub fn read_test(services: &Services, run_id: &str, test_id: &str) -> Result<TestRecord, Fault> {
    read_in(services, &read_run(services, run_id)?, test_id)
}

/// The page as it was when a test failed. Its elements have no refs.
pub fn failure_page(services: &Services, failure: &FailureRef) -> Result<Page, Fault> {
    let test = read_stored(services, &read_run(services, &failure.run_id)?, &failure.test_id)?;
    if let Some(name) = &test.page {
        return stored::read_required(services, &page_file(&failure.run_id, name));
    }
    let reason = match (&test.record.failure, &test.record.scene) {
        (None, _) => "The test did not fail in that run.".to_owned(),
        (_, None) => "The test had not used a browser when it failed.".to_owned(),
        (_, Some(Scene { unavailable, .. })) => unavailable.join(" "),
    };
    Err(Fault::not_found("notfound.page", format!("No page was recorded for {}. {reason}", failure.test_id))
        .remedy("Open the page with the browser tools, and leave out runId and testId."))
}

pub fn failure_screenshot(services: &Services, failure: &FailureRef) -> Result<Option<Artifact>, Fault> {
    Ok(read_test(services, &failure.run_id, &failure.test_id)?.scene.and_then(|scene| scene.screenshot))
}
