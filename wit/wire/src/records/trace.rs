//! What the recorder saw inside one test.

use crate::{Artifact, Locator, page::Page};

documents! {
    /// The records of these tests, in the order asked.
    pub struct ReadTests {
        pub run_id: String,
        pub test_ids: Vec<String>,
    }

    /// One test's trace. Of several repeats it is the first that failed, else the last.
    #[derive(Default)]
    #[serde(default)]
    pub struct TestRecord {
        pub id: String,
        pub steps: Vec<Step>,
        /// Steps left out of the middle of a very long trace.
        pub dropped_steps: u32,
        pub failure: Option<Failure>,
        /// The browser at the failure; absent when the test had none.
        pub scene: Option<Scene>,
        /// The page as a passing test left it. Kept only for tests that have an open repair.
        pub final_screenshot: Option<Artifact>,
        /// One for each locator that a passing test found. Kept only for tests that have an open repair.
        pub shots: Vec<Shot>,
    }

    /// The viewport when a test had just found an element.
    pub struct Shot {
        pub locator: Locator,
        pub screenshot: Artifact,
        /// The element's x, y, width and height in the top viewport, in CSS pixels. It may lie outside.
        pub rect: [f32; 4],
        pub viewport: [f32; 2],
    }

    /// One WebDriver command. Repeats in a row, as a wait makes them, are one step with the last result.
    #[derive(Default)]
    #[serde(default)]
    pub struct Step {
        /// `find`, `findAll`, `click`, `type`, `clear`, `read`, `navigate`, `switchFrame`, `switchWindow`,
        /// `hover`, `alert` or `script`.
        pub action: String,
        /// As the test wrote it, before Selenium turns it into CSS. For an action on an element, the
        /// locator that found the element. `within` is the frame and shadow context.
        pub locator: Option<Locator>,
        /// For `element.find_element`, the locators that led to that element, outermost first.
        pub parents: Vec<Locator>,
        /// The URL, the typed text (masked for a password), or what was read: `text`, `attribute:NAME`, `displayed`…
        pub argument: Option<String>,
        /// The calling lines inside the workspace, innermost first.
        pub stack: Vec<SourceLine>,
        pub matches: Option<u32>,
        /// The class name of the exception that the command raised.
        pub error: Option<String>,
        /// Whether an explicit wait issued it.
        pub in_wait: bool,
        /// That wait's condition, such as `visibility_of_element_located`, after `not ` for `until_not`.
        pub condition: Option<String>,
        pub attempts: u32,
        /// Since the test's set-up began.
        pub at_ms: u64,
        pub duration_ms: u64,
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct SourceLine {
        pub path: String,
        pub line: u32,
        pub function: String,
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct Failure {
        /// `setup`, `call` or `teardown`.
        pub phase: String,
        /// The class name, such as `TimeoutException`.
        pub exception: String,
        /// The qualified names of that class and its bases.
        pub exception_bases: Vec<String>,
        pub message: String,
        /// The traceback's lines inside the workspace, innermost first.
        pub stack: Vec<SourceLine>,
        /// pytest's own report.
        pub report: String,
        /// The index of the step whose error or fruitless wait became this failure.
        pub step: Option<usize>,
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct Scene {
        pub url: String,
        pub title: String,
        pub screenshot: Option<Artifact>,
        /// Whether the `page` broker can answer from this failure.
        pub has_page: bool,
        /// The text of an open dialog, which blocks every other capture.
        pub dialog: Option<String>,
        /// Console errors and uncaught exceptions; `None` when they could not be captured.
        pub console: Option<Vec<ConsoleError>>,
        pub failed_requests: Option<Vec<FailedRequest>>,
        /// After a fatal miss: how much later the element did appear, or a hidden one was displayed. Where
        /// no step caused the failure, this and the next two are about a miss that was the test's last find.
        pub appeared_after_ms: Option<u64>,
        /// After a fatal miss: the other frames and shadow roots in which the locator matches.
        pub matches_within: Vec<Vec<Locator>>,
        /// After a fatal miss: the URLs of the other windows in which the locator matches.
        pub matches_in_windows: Vec<String>,
        /// What could not be captured safely, and why.
        pub unavailable: Vec<String>,
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct ConsoleError {
        pub text: String,
        /// A thrown error or rejection, as opposed to a call of `console.error`.
        pub uncaught: bool,
        /// A passing test found the element that this test needed, on a page that had thrown the same.
        pub familiar: bool,
        /// On the clock of [`Step::at_ms`].
        pub at_ms: Option<u64>,
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct FailedRequest {
        pub url: String,
        /// Absent when no response came.
        pub status: Option<u16>,
        /// `document`, `fetch`, `script`, `image` and so on, where known.
        pub kind: Option<String>,
        pub at_ms: Option<u64>,
    }

    /// Sightings from passing tests: those of one run or, without `run_id`, the last good ones.
    #[derive(Default)]
    #[serde(default)]
    pub struct ReadSightings {
        /// Compared by strategy and value.
        pub locator: Option<Locator>,
        pub run_id: Option<String>,
        /// The last good ones as they were when this run started, whatever later runs have found.
        pub before_run_id: Option<String>,
        /// Those that this test used come first. Without a locator, only those.
        pub test_id: Option<String>,
    }

    /// An element that a passing test found, from which a fingerprint is computed.
    pub struct Sighting {
        pub locator: Locator,
        #[serde(default)]
        pub parents: Vec<Locator>,
        pub run_id: String,
        /// The passing tests that found it.
        pub test_ids: Vec<String>,
        /// Whether `find_elements` found it; `node` is then the first of `count`.
        pub many: bool,
        pub count: u32,
        /// The element, its ancestors, and its nearest surroundings.
        pub page: Page,
        /// The element's index in `page.nodes`.
        pub node: usize,
        /// What the page's scripts had thrown by then, written as in [`ConsoleError::text`].
        #[serde(default)]
        pub script_errors: Vec<String>,
    }
}

impl ConsoleError {
    /// Whether the messages agree. The place may differ, since each release renames and shifts its scripts.
    pub fn is_same_as(&self, text: &str) -> bool {
        fn message(text: &str) -> &str {
            text.rsplit_once(" (").filter(|(_, place)| place.contains("://")).map_or(text, |(head, _)| head)
        }
        message(&self.text) == message(text)
    }
}

impl Step {
    pub fn is_search(&self) -> bool {
        self.action == "find" || self.finds_many()
    }

    pub fn finds_many(&self) -> bool {
        self.action == "findAll"
    }

    /// A search that matched nothing did not, even if it raised nothing.
    pub fn succeeded(&self) -> bool {
        self.error.is_none() && !(self.is_search() && self.matches == Some(0))
    }

    /// Whether it took the test further, as a search, a wait or a frame switch does not.
    pub fn is_progress(&self) -> bool {
        self.succeeded() && !self.is_search() && !self.in_wait && self.action != "switchFrame"
    }

    /// Whether it has this strategy and value, whatever the frame.
    pub fn uses(&self, locator: &Locator) -> bool {
        self.locator.as_ref().is_some_and(|own| own.same_selector(locator))
    }
}
