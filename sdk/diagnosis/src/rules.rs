//! The rules, in the order in which they are tried.

use genxevo_sdk::{
    text::{clip, count},
    wire::{
        By,
        Confidence::{High, Low, Medium},
        records::{Failure, Scene, Step, TestRecord},
    },
};

use crate::{
    Diagnosis, Kind,
    application::{self, Trouble, Weight},
    environment, miss,
};

/// Errors that are mistakes in Python whatever the page shows.
const MISTAKES: [&str; 7] = [
    "NameError",
    "UnboundLocalError",
    "ImportError",
    "SyntaxError",
    "FixtureLookupError",
    "InvalidSelectorException",
    "InvalidArgumentException",
];

/// One failure, with what the rules need to know about it.
pub struct Case<'a> {
    failure: &'a Failure,
    scene: Option<&'a Scene>,
    pub step: Option<(usize, &'a Step)>,
    troubles: Vec<Trouble>,
}

impl<'a> Case<'a> {
    pub fn new(record: &'a TestRecord, failure: &'a Failure) -> Self {
        let scene = record.scene.as_ref();
        let troubles = scene.map(|scene| application::troubles(scene, &record.steps)).unwrap_or_default();
        Self { failure, scene, step: miss::failing_step(record, failure), troubles }
    }

    pub fn judge(&self) -> Diagnosis {
        self.environment()
            .or_else(|| self.dialog())
            .or_else(|| self.named_by_selenium())
            .or_else(|| self.missing_element())
            .or_else(|| self.fruitless_wait())
            .or_else(|| self.assertion())
            .unwrap_or_else(|| self.other_exception())
    }

    fn environment(&self) -> Option<Diagnosis> {
        if let Some(summary) = environment::in_exception(self.failure) {
            // Ports and object addresses differ between tests that meet the same outage.
            let origin = format!("{summary} {}", self.failure.exception);
            return Some(self.raised(Diagnosis::new(Kind::Environment, High, summary)).origin(origin));
        }
        let summary = environment::in_scene(self.scene?).filter(|_| !self.is_mistake())?;
        let diagnosis = Diagnosis::new(Kind::Environment, High, summary).origin(summary);
        Some(self.raised(diagnosis.signal("The browser shows its own error page.")))
    }

    fn dialog(&self) -> Option<Diagnosis> {
        let text = self.scene.and_then(|scene| scene.dialog.as_deref());
        let blocked = self.error() == "UnexpectedAlertPresentException"
            || (text.is_some() && self.step.is_some_and(|(_, step)| step.action != "alert"));
        let diagnosis = Diagnosis::new(Kind::Obscured, High, "An open dialog blocks the page.");
        let said = text.map(|text| format!("The dialog says {:?}.", clip(text, 120)));
        blocked.then(|| self.raised(said.into_iter().fold(diagnosis, Diagnosis::signal)))
    }

    fn named_by_selenium(&self) -> Option<Diagnosis> {
        let subject = self.subject();
        let (kind, confidence, summary) = match self.error() {
            "StaleElementReferenceException" | "DetachedShadowRootException" => {
                (Kind::StaleElement, High, format!("The page replaced {subject} after the test found it."))
            }
            "ElementClickInterceptedException" => {
                (Kind::Obscured, High, format!("{} covers {subject}.", self.cover()))
            }
            "ElementNotInteractableException"
            | "ElementNotVisibleException"
            | "InvalidElementStateException"
            | "MoveTargetOutOfBoundsException" => {
                if let Some(diagnosis) = self.late() {
                    return Some(self.raised(diagnosis));
                }
                if let Some(diagnosis) = self.application_error(Weight::ScriptError) {
                    return Some(diagnosis.doubt(format!("The page has {subject}, but it cannot be used.")));
                }
                (Kind::Obscured, Medium, format!("The page has {subject}, but it is hidden or disabled."))
            }
            "NoSuchFrameException" | "NoSuchShadowRootException" => (
                Kind::WrongContext,
                Medium,
                "The frame or shadow root that the test enters is not there.".into(),
            ),
            "NoSuchWindowException" => (
                Kind::WrongContext,
                Medium,
                "The test is in a window that has closed or never opened.".into(),
            ),
            "InvalidSelectorException" => {
                (Kind::TestCode, High, format!("The browser rejects {subject} as invalid."))
            }
            // SeleniumBase's word for a failed `assert_text`.
            "TextNotVisibleException" => {
                (Kind::Assertion, Medium, "An element does not show the text that the test expects.".into())
            }
            // Selenium's `Select` searches with locators of its own, which no source defines.
            "NoSuchElementException" if self.misses_an_option() => {
                (Kind::Assertion, Medium, "The list does not offer the option that the test selects.".into())
            }
            _ => return None,
        };
        Some(self.raised(Diagnosis::new(kind, confidence, summary)))
    }

    fn missing_element(&self) -> Option<Diagnosis> {
        let Some((_, step)) = self.step.filter(|(_, step)| miss::is_miss(step)) else {
            let untraced = self.failure.exception == "NoSuchElementException";
            let diagnosis = Diagnosis::new(Kind::LocatorNotFound, Low, "An element was not found.");
            return untraced.then(|| {
                self.application_error(Weight::ScriptError).unwrap_or_else(|| {
                    self.raised(diagnosis).signal("The search is not in the test's trace.")
                })
            });
        };
        let mut diagnosis = self.why_missing(step);
        let searched = match step.in_wait {
            true => format!("A wait of {} ms found nothing", step.duration_ms),
            false => "The search found nothing".to_owned(),
        };
        let page = self.scene.map(|scene| format!(" on {}", clip(&scene.url, 120))).unwrap_or_default();
        diagnosis.signals.insert(0, format!("{searched}{page}."));
        if self.failure.step.is_none() {
            let result = format!("The test went on, and failed on the empty result: {}", self.headline());
            diagnosis = diagnosis.doubt(result);
        }
        Some(diagnosis)
    }

    fn why_missing(&self, step: &Step) -> Diagnosis {
        let subject = self.subject();
        let absent = Diagnosis::new(Kind::LocatorNotFound, High, format!("Nothing matches {subject}."));
        let Some(scene) = self.scene else {
            return absent.doubt("The page at the failure could not be recorded.");
        };
        if let Some(diagnosis) = self.late() {
            return diagnosis;
        }
        // Any frame has a `button`, so a bare tag proves less than an error of the page does.
        let vague = step.locator.as_ref().is_some_and(|locator| locator.by == By::TagName);
        let broken = self.application_error(Weight::ScriptError);
        if let Some(within) = scene.matches_within.first().filter(|_| !vague || broken.is_none()) {
            let path: Vec<_> = within.iter().map(|host| clip(&host.to_string(), 120)).collect();
            let place = match path.is_empty() {
                true => "in the top document".to_owned(),
                false => format!("inside {}", path.join(" > ")),
            };
            let summary = format!("The test looks for {subject} in the wrong frame or shadow root.");
            let diagnosis =
                Diagnosis::new(Kind::WrongContext, High, summary).signal(format!("It matches {place}."));
            return match scene.matches_within.len() {
                1 => diagnosis,
                places => diagnosis.doubt(format!("It matches in {places} places.")),
            };
        }
        if let Some(url) = scene.matches_in_windows.first().filter(|_| !vague && broken.is_none()) {
            let summary = format!("The test looks for {subject} in the wrong window.");
            let signal = format!("It matches in the window that shows {}.", clip(url, 120));
            return Diagnosis::new(Kind::WrongContext, High, summary).signal(signal);
        }
        if let Some(diagnosis) = broken {
            return diagnosis;
        }
        if matches!(scene.url.as_str(), "about:blank" | "data:,") {
            return Diagnosis::new(
                Kind::TestCode,
                Medium,
                format!("The test looks for {subject} on a blank page."),
            );
        }
        let absent = match (&scene.console, &scene.failed_requests) {
            (Some(_), Some(_)) => absent.signal("No server error or script error of this page explains it."),
            (None, _) => absent.doubt("Script errors could not be captured, so they cannot be ruled out."),
            (_, None) => absent.doubt("Failed requests could not be captured, so they cannot be ruled out."),
        };
        self.with_troubles(absent)
    }

    fn fruitless_wait(&self) -> Option<Diagnosis> {
        let step = self.step.map(|(_, step)| step);
        if self.failure.exception != "TimeoutException" && !step.is_some_and(|step| step.in_wait) {
            return None;
        }
        if step.is_some_and(|step| step.action == "navigate") {
            let diagnosis =
                Diagnosis::new(Kind::Environment, Medium, "The page did not finish loading in time.");
            return Some(self.raised(diagnosis));
        }
        if let Some(diagnosis) = self.late() {
            return Some(diagnosis);
        }
        if let Some(diagnosis) = self.application_error(Weight::ScriptError) {
            return Some(diagnosis.doubt("A wait timed out after that."));
        }
        let subject = self.subject();
        let read = step.filter(|step| step.locator.is_some()).and_then(|step| step.argument.as_deref());
        let (kind, confidence, summary) = match read {
            _ if self.waits_for_absence() => {
                (Kind::Timing, Low, format!("A wait ended before {subject} went away."))
            }
            Some("displayed" | "enabled") => {
                (Kind::Obscured, Medium, format!("The page has {subject}, but it stayed hidden or disabled."))
            }
            Some(read) if read == "text" || read.starts_with("attribute") => {
                (Kind::Assertion, Medium, format!("The value of {subject} never became the one awaited."))
            }
            _ => (Kind::Unknown, Low, "A wait timed out, and nothing on the page says why.".to_owned()),
        };
        let diagnosis =
            Diagnosis::new(kind, confidence, summary).signal("The wait did not end on a missing element.");
        Some(self.with_troubles(self.raised(diagnosis)))
    }

    fn assertion(&self) -> Option<Diagnosis> {
        if !miss::is_assertion(self.failure) {
            return None;
        }
        if self.failure.message.starts_with("Timeout") && self.failure.exception == "Failed" {
            return Some(self.raised(Diagnosis::new(
                Kind::Unknown,
                Low,
                "The test ran into its time limit.",
            )));
        }
        if let Some(diagnosis) = self.application_error(Weight::ServerError) {
            return Some(diagnosis.doubt(format!("An assertion failed after that: {}", self.headline())));
        }
        let diagnosis = Diagnosis::new(Kind::Assertion, High, format!("A check failed: {}", self.message()));
        Some(self.with_troubles(diagnosis.signal("No search, wait or click caused it.")))
    }

    fn other_exception(&self) -> Diagnosis {
        // Python's own errors are slips. Anything else was raised on purpose, by the driver, a library or
        // a page object, and says nothing against the suite's code.
        let deliberate = !self.failure.exception.ends_with("Error")
            || matches!(self.failure.exception.as_str(), "RuntimeError" | "TimeoutError" | "HTTPError");
        let misused = matches!(self.error(), "JavascriptException" | "UnexpectedTagNameException");
        if !self.is_mistake()
            && let Some(diagnosis) = self.application_error(Weight::ServerError)
        {
            return diagnosis.doubt(format!("The test failed after that: {}", self.headline()));
        }
        let place = self.failure.stack.first().map(crate::Place::from);
        if !self.is_mistake() && !misused && (deliberate || place.is_none()) {
            let summary = format!("No rule explains this failure: {}", self.headline());
            return self.with_troubles(self.raised(Diagnosis::new(Kind::Unknown, Low, summary)));
        }
        let confidence = if self.is_mistake() { High } else { Medium };
        let summary = format!("The suite's own code raised {}", self.headline());
        let origin = format!("{} {place:?}", self.failure.exception);
        let signal = match place {
            Some(place) => format!("It was raised at {place}."),
            None => "It was raised before any line of the test ran.".to_owned(),
        };
        Diagnosis::new(Kind::TestCode, confidence, summary).signal(signal).origin(origin)
    }

    fn late(&self) -> Option<Diagnosis> {
        let delay = self.scene?.appeared_after_ms?;
        let summary = format!("The test gave up on {} before it appeared.", self.subject());
        let signal = format!("It was there when the recorder looked again, {delay} ms later.");
        Some(Diagnosis::new(Kind::Timing, High, summary).signal(signal))
    }

    fn application_error(&self, at_least: Weight) -> Option<Diagnosis> {
        let worst = self.troubles.first().filter(|trouble| trouble.weight >= at_least)?;
        let confidence = if worst.weight == Weight::ServerError { High } else { Medium };
        let summary = format!("The application failed: {}.", worst.text);
        let diagnosis = Diagnosis::new(Kind::ApplicationError, confidence, summary).origin(&worst.text);
        let grave = self.troubles.iter().filter(|trouble| trouble.weight >= Weight::ScriptError).take(3);
        Some(grave.fold(diagnosis, |diagnosis, trouble| {
            diagnosis.signal(format!("On this page, {}.", trouble.text))
        }))
    }

    /// Mentions the page's errors that did not decide the kind.
    fn with_troubles(&self, diagnosis: Diagnosis) -> Diagnosis {
        match self.troubles.as_slice() {
            [] => diagnosis,
            [worst, ..] if worst.weight > Weight::Unrelated => {
                diagnosis.doubt(format!("It may matter that {}.", worst.text))
            }
            [only] => diagnosis.signal(format!("Set aside as unrelated: {}.", only.text)),
            [first, rest @ ..] => diagnosis.signal(format!(
                "Set aside as unrelated: {}, and {}.",
                first.text,
                count(rest.len(), "other")
            )),
        }
    }

    /// The driver's own error, even when a wrapper library raised another in its place.
    fn error(&self) -> &str {
        self.step.and_then(|(_, step)| step.error.as_deref()).unwrap_or(&self.failure.exception)
    }

    fn is_mistake(&self) -> bool {
        MISTAKES.contains(&self.failure.exception.as_str())
    }

    fn misses_an_option(&self) -> bool {
        ["with visible text", "option with value", "element with index"]
            .iter()
            .any(|phrase| self.failure.message.contains(phrase))
    }

    fn waits_for_absence(&self) -> bool {
        let condition = self.step.and_then(|(_, step)| step.condition.as_deref()).unwrap_or_default();
        condition.starts_with("not ")
            != (condition.contains("invisibility") || condition.contains("staleness"))
    }

    fn subject(&self) -> String {
        let locator = self.step.and_then(|(_, step)| step.locator.as_ref());
        locator.map_or("the element".to_owned(), |locator| clip(&locator.to_string(), 160))
    }

    /// The element that took a click, as Chromium and Firefox name it.
    fn cover(&self) -> String {
        let message = &self.failure.message;
        let named = ["would receive the click: ", "another element "]
            .iter()
            .find_map(|lead| message.split_once(lead));
        let tag =
            named.and_then(|(_, rest)| rest.split_inclusive('>').next()).filter(|tag| tag.starts_with('<'));
        tag.map_or("Another element".to_owned(), |tag| clip(tag, 100))
    }

    fn message(&self) -> String {
        let first = self.failure.message.lines().next().unwrap_or_default();
        let first = first.strip_prefix("Message:").unwrap_or(first);
        clip(first.split("; For documentation").next().unwrap_or(first).trim(), 160)
    }

    fn headline(&self) -> String {
        match self.message() {
            message if message.is_empty() => self.failure.exception.clone(),
            message => format!("{}: {message}", self.failure.exception),
        }
    }

    fn raised(&self, diagnosis: Diagnosis) -> Diagnosis {
        diagnosis.signal(self.headline())
    }
}
