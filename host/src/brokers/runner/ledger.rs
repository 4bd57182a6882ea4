//! Turns the recorder's reports into a run's records.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use genxevo_wire::{
    Artifact, Fault,
    records::{CollectionError, Counts, Shot, Sighting, TestOutcome, TestResult},
};

use super::{
    LiveRun,
    link::{Excerpt, SightingReport, TestReport},
    masking::{self, Passwords},
};
use crate::{
    Services,
    brokers::records::{sightings, traces},
};

const MOST_SIGHTING_BYTES: usize = 64 << 20;
const MOST_COLLECTION_ERRORS: usize = 200;
const LONGEST_HEADLINE: usize = 300;
const LONGEST_MESSAGE: usize = 4000;
const LONGEST_REPORT: usize = 20_000;

pub struct Ledger {
    services: Arc<Services>,
    live: Arc<LiveRun>,
    run_id: String,
    pub passwords: Passwords,
    /// Where each test stands in the run's list.
    places: HashMap<String, usize>,
    /// Tests whose stored record is that of a failed repeat, which no later repeat replaces.
    failed: HashSet<String>,
    /// The sighting files of the locators that failing tests used.
    failing_locators: BTreeSet<String>,
    sightings: BTreeMap<String, (Excerpt, BTreeSet<String>)>,
    sighting_bytes: usize,
    artifact_bytes: u64,
}

impl Ledger {
    pub fn new(services: Arc<Services>, live: Arc<LiveRun>) -> Self {
        Self {
            run_id: live.header().run_id,
            services,
            live,
            passwords: Passwords::default(),
            places: HashMap::new(),
            failed: HashSet::new(),
            failing_locators: BTreeSet::new(),
            sightings: BTreeMap::new(),
            sighting_bytes: 0,
            artifact_bytes: 0,
        }
    }

    pub fn prose(&self, text: String) -> String {
        self.passwords.prose(&self.services.redactor, text)
    }

    pub fn collection_error(&self, error: CollectionError) {
        let error =
            CollectionError { message: shortened(self.prose(error.message), LONGEST_MESSAGE), ..error };
        self.live.update(|run| {
            // Every xdist worker reports the same ones.
            let errors = &mut run.collection_errors;
            if errors.len() < MOST_COLLECTION_ERRORS && errors.iter().all(|known| known.path != error.path) {
                errors.push(error);
            }
        });
    }

    /// A test that is held at its failure has not `ended`, and its result will be reported again.
    pub fn test(&mut self, mut report: TestReport, has_ended: bool) -> Result<(), Fault> {
        let (id, outcome) = (report.record.id.clone(), report.outcome);
        let headline = report.message.take().map(|message| {
            self.prose(message)
                .trim()
                .lines()
                .next()
                .unwrap_or_default()
                .chars()
                .take(LONGEST_HEADLINE)
                .collect()
        });
        let result = TestResult {
            id: id.clone(),
            outcome,
            attempts: has_ended.into(),
            clean_passes: (outcome == TestOutcome::Passed && report.reruns == 0 && !report.raised).into(),
            reruns: report.reruns,
            duration_ms: if has_ended { report.duration_ms } else { 0 },
            message: headline,
        };
        self.note_sightings(&id, std::mem::take(&mut report.sightings));
        if outcome.is_failure() {
            let locators = report.record.steps.iter().flat_map(|step| &step.locator);
            self.failing_locators
                .extend(locators.map(|locator| sightings::file_name(&self.services, locator)));
        }
        if !self.failed.contains(&id) && (outcome.is_failure() || !report.record.steps.is_empty()) {
            self.save(report)?;
        }
        if outcome.is_failure() && has_ended {
            self.failed.insert(id.clone());
        }
        let next = self.places.len();
        let place = *self.places.entry(id).or_insert(next);
        self.live.update(|run| {
            let counts = &mut run.header.outcome;
            match run.tests.get_mut(place) {
                Some(known) => {
                    *count_of(counts, known.outcome) -= 1;
                    add_repeat(known, result);
                    *count_of(counts, known.outcome) += 1;
                }
                None => {
                    counts.total += 1;
                    *count_of(counts, outcome) += 1;
                    run.tests.push(result);
                }
            }
        });
        Ok(())
    }

    fn save(&mut self, report: TestReport) -> Result<(), Fault> {
        let services = self.services.clone();
        let mut record = self.passwords.record(&services.redactor, report.record)?;
        sightings::mark_familiar_errors(&services, &mut record);
        if let Some(failure) = &mut record.failure {
            failure.message = shortened(std::mem::take(&mut failure.message), LONGEST_MESSAGE);
            failure.report = shortened(std::mem::take(&mut failure.report), LONGEST_REPORT);
        }
        // One run may take half the budget, so that it cannot push out the run it will be compared with.
        let has_room = self.artifact_bytes < services.config.execution.storage_budget_mb << 19;
        let screenshot = self.screenshot(report.screenshot.filter(|_| has_room))?;
        let json = report.page.filter(|_| has_room);
        let page = json.as_ref().and_then(|json| self.passwords.page(&services.redactor, json));
        self.artifact_bytes += json.as_ref().map_or(0, String::len) as u64;

        (record.final_screenshot, record.shots) = (None, Vec::new());
        match &mut record.scene {
            Some(scene) => {
                (scene.screenshot, scene.has_page) = (screenshot, false);
                if !has_room {
                    scene
                        .unavailable
                        .push("The page and its screenshot: this run has used its storage budget.".into());
                } else if json.is_some() && page.is_none() {
                    scene.unavailable.push("The page: its own scripts spoiled the capture.".into());
                }
            }
            None => record.final_screenshot = screenshot,
        }
        for shot in report.shots.into_iter().filter(|_| has_room) {
            let locator = masking::redacted(&services.redactor, &shot.locator)?;
            let saved = self.screenshot(Some(shot.png))?;
            record.shots.extend(saved.map(|screenshot| Shot {
                locator,
                screenshot,
                rect: shot.rect,
                viewport: shot.viewport,
            }));
        }
        traces::save(&services, &self.run_id, record, page.as_ref())
    }

    fn screenshot(&mut self, base64: Option<String>) -> Result<Option<Artifact>, Fault> {
        let png = base64.and_then(|text| BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).ok());
        let Some(png) = png.filter(|png| png.starts_with(b"\x89PNG")) else { return Ok(None) };
        self.artifact_bytes += png.len() as u64;
        traces::save_screenshot(&self.services, &self.run_id, &png).map(Some)
    }

    fn note_sightings(&mut self, test_id: &str, reports: Vec<SightingReport>) {
        for SightingReport { key, excerpt } in reports {
            if let Some((_, tests)) = self.sightings.get_mut(&key) {
                tests.insert(test_id.to_owned());
            } else if let Some(excerpt) = excerpt.filter(|_| self.sighting_bytes < MOST_SIGHTING_BYTES) {
                self.sighting_bytes += excerpt.page.len() + excerpt.script_errors.concat().len();
                self.sightings.insert(key, (excerpt, [test_id.to_owned()].into()));
            }
        }
    }

    /// Comes last, when it is known which tests passed every repeat and every password has been typed.
    pub fn save_sightings(&mut self, is_green: bool) -> Result<(), Fault> {
        let (services, redactor) = (&self.services, &self.services.redactor);
        sightings::pin(services, &self.run_id, &self.failing_locators)?;
        let mut by_locator: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (excerpt, mut tests) in std::mem::take(&mut self.sightings).into_values() {
            tests.retain(|test_id| !self.failed.contains(test_id));
            by_locator
                .entry(sightings::file_name(services, &excerpt.locator))
                .or_default()
                .push((excerpt, tests));
        }
        for (name, excerpts) in by_locator {
            let sighting = |(excerpt, tests): (Excerpt, BTreeSet<String>)| {
                let page = self.passwords.page(redactor, &excerpt.page)?;
                (!tests.is_empty() && excerpt.node < page.nodes.len()).then_some(Sighting {
                    locator: masking::redacted(redactor, &excerpt.locator).ok()?,
                    parents: masking::redacted(redactor, &excerpt.parents).ok()?,
                    run_id: self.run_id.clone(),
                    test_ids: tests.iter().map(|test_id| redactor.text(test_id).into_owned()).collect(),
                    many: excerpt.many,
                    count: excerpt.count,
                    page,
                    node: excerpt.node,
                    script_errors: excerpt.script_errors.into_iter().map(|text| self.prose(text)).collect(),
                })
            };
            let found: Vec<_> = excerpts.into_iter().filter_map(sighting).collect();
            if !found.is_empty() {
                sightings::save(services, &self.run_id, &name, found, is_green)?;
            }
        }
        Ok(())
    }
}

fn count_of(counts: &mut Counts, outcome: TestOutcome) -> &mut u32 {
    match outcome {
        TestOutcome::Passed => &mut counts.passed,
        TestOutcome::Failed => &mut counts.failed,
        TestOutcome::Errored => &mut counts.errored,
        TestOutcome::Skipped => &mut counts.skipped,
        TestOutcome::Xfailed => &mut counts.xfailed,
        TestOutcome::Xpassed => &mut counts.xpassed,
    }
}

fn add_repeat(known: &mut TestResult, repeat: TestResult) {
    let severity = |outcome| match outcome {
        TestOutcome::Passed => 0,
        TestOutcome::Xpassed => 1,
        TestOutcome::Xfailed => 2,
        TestOutcome::Skipped => 3,
        // Equal, so that the outcome stays that of the first failure, whose record is kept.
        TestOutcome::Errored | TestOutcome::Failed => 4,
    };
    if known.attempts == 0 || repeat.attempts > 0 && severity(repeat.outcome) > severity(known.outcome) {
        (known.outcome, known.message) = (repeat.outcome, repeat.message);
    }
    known.attempts += repeat.attempts;
    known.clean_passes += repeat.clean_passes;
    known.reruns = known.reruns.saturating_add(repeat.reruns);
    known.duration_ms = known.duration_ms.saturating_add(repeat.duration_ms);
}

/// Keeps the start and the end, which is where a traceback says what matters.
fn shortened(text: String, limit: usize) -> String {
    if text.len() <= limit {
        return text;
    }
    let (head, tail) = (text.floor_char_boundary(limit / 2), text.ceil_char_boundary(text.len() - limit / 2));
    format!("{}\n[{} bytes were left out]\n{}", &text[..head], tail - head, &text[tail..])
}
