//! Says how a pytest process ended, and what to do where it could not run its tests.

use std::{collections::BTreeSet, io};

use genxevo_wire::{
    Category, Fault,
    records::{RunStatus, Sources},
};

const INTERNAL_ERROR: i32 = 3;
const USAGE_ERROR: i32 = 4;

/// What one pytest process has reported.
#[derive(Default)]
pub struct Session {
    pub collected: u32,
    pub reported: u32,
    pub running: BTreeSet<String>,
    pub has_finished: bool,
    pub exit_code: Option<i32>,
}

pub type Ending = (RunStatus, Option<Fault>);

impl Session {
    pub fn is_complete(&self) -> bool {
        self.has_finished && self.collected > 0 && self.reported >= self.collected
    }

    /// Such as ` while tests/test_a.py::test_b was running`.
    pub fn activity(&self) -> String {
        match (self.running.first(), self.running.len()) {
            (None, _) => String::new(),
            (Some(test), 1) => format!(" while {test} was running"),
            (Some(test), count) => format!(" while {test} and {} more were running", count - 1),
        }
    }

    /// The ending of a process that exited by itself. Its exit code alone decides nothing, since suites override it.
    pub fn ending(&self, output: &str, has_collection_errors: bool) -> Ending {
        let code = self.exit_code.unwrap_or(-1);
        if self.has_finished && ![INTERNAL_ERROR, USAGE_ERROR].contains(&code)
            || self.is_complete()
            || has_collection_errors && self.has_finished
        {
            return (RunStatus::Completed, None);
        }
        let line_with = |mark: &str| {
            let line = output.lines().rev().find(|line| line.contains(mark))?;
            Some(line.trim().chars().take(300).collect::<String>())
        };
        if self.reported == 0 && self.running.is_empty() {
            if let Some(line) =
                line_with("ERROR: not found:").or_else(|| line_with("ERROR: found no collectors for"))
            {
                let path = line.split("::").next().unwrap_or(&line);
                let test = &line[path.rfind(['/', '\\']).map_or(0, |slash| slash + 1)..];
                let fault = Fault::not_found("notfound.test", format!("pytest found no test {test}."))
                    .remedy("Select its file to see the ids of the tests in it.");
                return (RunStatus::Completed, Some(fault));
            }
            if let Some(fault) = start_fault(line_with) {
                return (RunStatus::Faulted, Some(fault));
            }
        }
        let message =
            format!("pytest stopped with exit code {code}{}, before it had run every test.", self.activity());
        (
            RunStatus::Faulted,
            Some(failed(message).remedy("Its output says why. Mend that, and run the tests again.")),
        )
    }
}

fn failed(message: String) -> Fault {
    Fault::environment("environment.pytest_failed", message)
}

fn start_fault(line_with: impl Fn(&str) -> Option<String>) -> Option<Fault> {
    let operator =
        "The operator passes a suite's own options with --pytest-arg, and its variables with --env.";
    let missing = |package: &str| {
        Fault::environment("environment.package_missing", format!("{package} is not installed for the project's interpreter."))
            .remedy(format!("Install it there with `python -m pip install {package}`, or have the operator name another interpreter with --python."))
    };
    let unknown = line_with("unrecognized arguments:");
    if line_with("No module named pytest").is_some_and(|line| line.ends_with(": No module named pytest")) {
        Some(missing("pytest"))
    } else if line_with("genxevo needs Python").is_some() {
        Some(
            Fault::environment(
                "environment.python_too_old",
                "The project's interpreter is older than Python 3.9.",
            )
            .remedy("Have the operator name a newer one with --python."),
        )
    } else if unknown.as_ref().is_some_and(|line| line.split(' ').any(|word| word == "-n")) {
        Some(missing("pytest-xdist"))
    } else if let Some(line) = line_with("Wrong expression passed to") {
        Some(
            Fault::invalid(line)
                .remedy("keyword and marker are pytest expressions, such as `login and not slow`."),
        )
    } else if let Some(line) = unknown.or_else(|| line_with(": error: ")) {
        let reason = line.rsplit(": error: ").next().unwrap_or(&line);
        Some(failed(format!("pytest refused its options: {reason}.")).remedy(operator))
    } else {
        let line = line_with("E   ").or_else(|| line_with("ERROR: ")).or_else(|| line_with("Error"))?;
        let reason = line.trim_start_matches("E   ");
        Some(
            failed(format!("pytest could not start: {reason}"))
                .remedy(format!("Its output has the details. {operator}")),
        )
    }
}

pub fn not_started(error: &io::Error) -> Fault {
    if error.kind() == io::ErrorKind::ArgumentListTooLong {
        return Fault::invalid("The selection is too long for a command line.")
            .remedy("Select files or folders instead.");
    }
    Fault::environment(
        "environment.python_not_found",
        format!("The Python interpreter cannot be started: {error}."),
    )
    .remedy(
        "Create the project's virtual environment, or have the operator name an interpreter with --python.",
    )
}

pub fn unsupported(runner: &str) -> Fault {
    let message = format!("genxevo runs tests through pytest, and cannot drive {runner} yet.");
    Fault::new(Category::NotImplemented, "capability.not_implemented", message)
        .remedy(format!("Run {runner} yourself. The browser and locator tools work without a run."))
}

/// Explains an empty collection, where the selected folders hold the tests of another runner.
pub fn other_runner(sources: &Sources, selected: &[String]) -> Option<Fault> {
    let is_selected = |path: &&String| {
        selected.is_empty()
            || selected.iter().any(|folder| folder == "." || path.starts_with(&format!("{folder}/")))
    };
    let paths: Vec<_> = sources.files.keys().filter(is_selected).map(|path| format!("/{path}")).collect();
    let any = |test: fn(&str) -> bool| paths.iter().any(|path| test(path));
    if any(|path| path.contains("/test_") && path.ends_with(".py") || path.ends_with("_test.py")) {
        None
    } else if any(|path| path.ends_with(".robot")) {
        Some(unsupported("Robot Framework"))
    } else {
        any(|path| path.ends_with(".feature")).then(|| unsupported("behave"))
    }
}
