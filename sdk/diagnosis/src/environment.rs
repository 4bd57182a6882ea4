//! Failures of the machine, the browser or the network, which no change to a test can mend.

use genxevo_sdk::wire::records::{Failure, Scene};

const NO_BROWSER: &str = "The browser or its driver could not start.";
const LOST_BROWSER: &str = "The browser or its driver went away during the test.";
const UNREACHABLE: &str = "The browser could not reach the page.";
const NO_CONNECTION: &str = "A connection that the test needs failed.";
const MACHINE: &str = "The machine ran out of a resource.";

const EXCEPTIONS: [(&str, &str); 13] = [
    ("SessionNotCreatedException", NO_BROWSER),
    ("NoSuchDriverException", NO_BROWSER),
    ("InvalidSessionIdException", LOST_BROWSER),
    ("InsecureCertificateException", UNREACHABLE),
    ("ConnectionError", NO_CONNECTION),
    ("ConnectionRefusedError", NO_CONNECTION),
    ("MaxRetryError", NO_CONNECTION),
    ("ProtocolError", NO_CONNECTION),
    ("ReadTimeoutError", NO_CONNECTION),
    ("URLError", NO_CONNECTION),
    ("gaierror", NO_CONNECTION),
    ("MemoryError", MACHINE),
    ("ModuleNotFoundError", "A module is not installed in the interpreter that ran the test."),
];

/// Read only in errors of the driver and the system: an assertion may quote any of these from a page.
const MESSAGES: [(&str, &str); 15] = [
    ("net::ERR_", UNREACHABLE),
    ("Reached error page", UNREACHABLE),
    ("DevToolsActivePort", NO_BROWSER),
    ("executable needs to be in PATH", NO_BROWSER),
    ("Can not connect to the Service", NO_BROWSER),
    ("unexpectedly exited", NO_BROWSER),
    ("Process unexpectedly closed", NO_BROWSER),
    ("cannot find Chrome binary", NO_BROWSER),
    ("chrome not reachable", LOST_BROWSER),
    ("disconnected: ", LOST_BROWSER),
    ("tab crashed", LOST_BROWSER),
    ("Failed to decode response from marionette", LOST_BROWSER),
    ("without establishing a connection", LOST_BROWSER),
    ("No space left on device", MACHINE),
    ("Too many open files", MACHINE),
];

/// What is wrong with the environment, going by the exception.
pub fn in_exception(failure: &Failure) -> Option<&'static str> {
    let is = |name: &str| {
        failure.exception == name
            || failure.exception_bases.iter().any(|base| base.rsplit('.').next() == Some(name))
    };
    if is("HTTPError") && !is("MaxRetryError") && !is("ProtocolError") && !is("ReadTimeoutError") {
        // A server answered, so the connection works.
        return None;
    }
    if let Some((_, summary)) = EXCEPTIONS.iter().find(|(name, _)| is(name)) {
        return Some(summary);
    }
    if is("KeyError") && failure.report.lines().any(|line| line.starts_with('>') && line.contains("environ["))
    {
        return Some("An environment variable that the suite needs is not set.");
    }
    if failure.message.contains("crashed while running") && failure.stack.is_empty() {
        return Some("The pytest worker died during the test.");
    }
    let raw = failure.exception == "WebDriverException" || is("OSError");
    MESSAGES.iter().find(|(phrase, _)| raw && failure.message.contains(phrase)).map(|(_, summary)| *summary)
}

/// What is wrong with the environment, going by the page: a click can end on the browser's error page.
pub fn in_scene(scene: &Scene) -> Option<&'static str> {
    let error_pages = ["chrome-error:", "about:neterror", "about:certerror"];
    let unanswered = scene.failed_requests.iter().flatten().any(|request| {
        request.status.is_none() && request.kind.as_deref() == Some("document") && request.url == scene.url
    });
    (unanswered || error_pages.iter().any(|page| scene.url.starts_with(page))).then_some(UNREACHABLE)
}
