//! Checks a request to run tests before any of it comes near pytest's command line. No I/O happens here.
//!
//! pytest reads an argument that starts with `-` as an option, which can load code, and one that starts
//! with `@` as a file of further arguments. `--` stops neither, and the value of `-k` or `-m` counts too.

use std::{ops::RangeInclusive, time::Duration};

use genxevo_wire::{Fault, runner::StartRun};

use crate::config::ExecutionSettings;

const MOST_ENTRIES: usize = 5000;
const LONGEST_TEXT: usize = 4096;

/// A request that is safe to turn into arguments.
#[derive(Debug, PartialEq, Eq)]
pub struct Selection {
    pub entries: Vec<Entry>,
    pub keyword: Option<String>,
    pub marker: Option<String>,
    pub repeat: u32,
    pub workers: u32,
    pub timeout: Duration,
}

/// A file or folder, and what is selected inside it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// Still to be checked against the workspace.
    pub path: String,
    /// Empty, or from the first `::` on.
    pub inside: String,
}

/// `prefixes` are those of the further workspace roots, such as `@api/`.
pub fn validate(
    request: &StartRun,
    settings: &ExecutionSettings,
    prefixes: &[&str],
) -> Result<Selection, Fault> {
    if request.selection.len() > MOST_ENTRIES {
        return Err(rejected(format!(
            "The selection has more than {MOST_ENTRIES} entries; select their folders."
        )));
    }
    let mut entries = Vec::new();
    for (index, text) in request.selection.iter().enumerate() {
        let is_in_other_root =
            prefixes.iter().any(|prefix| !prefix.is_empty() && format!("{text}/").starts_with(prefix));
        entries.push(
            entry(text, is_in_other_root).map_err(|flaw| rejected(format!("selection[{index}] {flaw}.")))?,
        );
    }
    let (keyword, marker) =
        (expression("keyword", &request.keyword)?, expression("marker", &request.marker)?);
    if settings.require_selection && entries.is_empty() && keyword.is_none() && marker.is_none() {
        return Err(rejected(
            "Nothing is selected, and execution.require_selection forbids running everything.",
        ));
    }
    let seconds = request.timeout_seconds.unwrap_or(settings.default_timeout_seconds);
    Ok(Selection {
        entries,
        keyword,
        marker,
        repeat: within("repeat", request.repeat.unwrap_or(1), 1..=100)?,
        workers: within("workers", request.workers.unwrap_or(1), 1..=64)?,
        timeout: Duration::from_secs(within("timeoutSeconds", seconds, 1..=86_400)?),
    })
}

fn entry(text: &str, is_in_other_root: bool) -> Result<Entry, &'static str> {
    check_text(text, is_in_other_root)?;
    let text = text.trim();
    let (path, inside) = text.split_at(text.find("::").unwrap_or(text.len()));
    if path.is_empty() {
        return Err("does not start with a file or folder");
    }
    Ok(Entry { path: path.into(), inside: inside.into() })
}

fn expression(name: &str, text: &Option<String>) -> Result<Option<String>, Fault> {
    let Some(text) = text.as_deref().map(str::trim).filter(|text| !text.is_empty()) else { return Ok(None) };
    check_text(text, false).map_err(|flaw| rejected(format!("{name} {flaw}.")))?;
    Ok(Some(text.into()))
}

fn check_text(text: &str, may_start_with_at: bool) -> Result<(), &'static str> {
    match text.trim_start().chars().next() {
        _ if text.len() > LONGEST_TEXT => Err("is longer than 4,096 bytes"),
        _ if text.chars().any(char::is_control) => Err("holds a control character"),
        Some('-') => Err("starts with `-`, which pytest would read as an option; options are the operator's"),
        Some('@') if !may_start_with_at => {
            Err("starts with `@`, which pytest would read as a file of arguments")
        }
        _ => Ok(()),
    }
}

fn within<T: PartialOrd + std::fmt::Display>(
    name: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<T, Fault> {
    if range.contains(&value) {
        return Ok(value);
    }
    Err(Fault::invalid(format!("{name} must be from {} to {}, not {value}.", range.start(), range.end())))
}

fn rejected(message: impl Into<String>) -> Fault {
    Fault::security("security.selection_rejected", message).remedy(
        "Select by node id or path, such as tests/test_login.py::test_ok or tests, or by keyword or marker.",
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn check(selection: &[&str], keyword: Option<&str>) -> Result<Selection, Fault> {
        let selection = selection.iter().map(|text| (*text).into()).collect();
        let request = StartRun { selection, keyword: keyword.map(Into::into), ..StartRun::default() };
        validate(&request, &ExecutionSettings::default(), &["", "@api/"])
    }

    #[test]
    fn options_and_argument_files_are_rejected() {
        for text in
            ["-pevil", "--co", " -p evil", "@args.txt", "@apix/a.py", "", " ", "a.py\n-p", "a\0", "::test"]
        {
            assert_eq!(check(&[text], None).unwrap_err().code, "security.selection_rejected", "{text:?}");
        }
        for text in ["-pevil", "@args.txt", "@api/args", "a\nb"] {
            assert_eq!(
                check(&["tests"], Some(text)).unwrap_err().code,
                "security.selection_rejected",
                "{text:?}"
            );
        }
    }

    #[test]
    fn a_selection_is_required_and_a_blank_keyword_is_none() {
        assert_eq!(check(&[], Some(" ")).unwrap_err().code, "security.selection_rejected");
        assert_eq!(check(&[], Some("login")).unwrap().keyword.as_deref(), Some("login"));
        let settings = ExecutionSettings { require_selection: false, ..ExecutionSettings::default() };
        assert_eq!(validate(&StartRun::default(), &settings, &[]).unwrap().entries, []);
    }

    #[test]
    fn parameters_may_hold_anything_printable() {
        let entries = check(&["@api/t.py::T::test[-p @x; a::b/../ü [1]]", "@api"], None).unwrap().entries;
        assert_eq!(
            (&*entries[0].path, &*entries[0].inside),
            ("@api/t.py", "::T::test[-p @x; a::b/../ü [1]]")
        );
        assert_eq!((&*entries[1].path, &*entries[1].inside), ("@api", ""));
    }

    #[test]
    fn numbers_out_of_range_are_named() {
        let request = StartRun { selection: vec!["a".into()], repeat: Some(0), ..StartRun::default() };
        let fault = validate(&request, &ExecutionSettings::default(), &[]).unwrap_err();
        assert_eq!(fault.message, "repeat must be from 1 to 100, not 0.");
    }

    proptest! {
        #[test]
        fn nothing_accepted_can_be_read_as_an_option(entry in "[-@ :a/\\[\n\u{a0}]{0,8}|.*", keyword in "[-@ a\t\u{a0}]{0,5}|.*") {
            if let Ok(selection) = check(&[&entry], Some(&keyword)) {
                let entry = &selection.entries[0];
                for text in selection.keyword.iter().chain([&entry.path]) {
                    prop_assert!(!text.is_empty() && !text.starts_with(['-', '@']));
                }
                prop_assert!(entry.inside.is_empty() || entry.inside.starts_with("::"));
            }
        }
    }
}
