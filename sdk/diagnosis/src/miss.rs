//! Which step a failure comes from, also when the test swallowed the miss and failed on its result.

use genxevo_sdk::wire::records::{Failure, Step, TestRecord};

/// How Python words an assertion on an empty list. These hold wherever the list was fetched.
const EMPTY_LIST: [&str; 6] = ["len([])", "assert []", "[] ==", "== []", "in []", "[] is not true"];
/// How it words one on any other "nothing". These count only in the statement that missed.
const NOTHING: [&str; 14] = [
    "assert False",
    "assert None",
    "assert 0",
    "assert ''",
    "where False =",
    "where None =",
    "where 0 =",
    "False is not true",
    "False != True",
    "True != False",
    "unexpectedly None",
    "0 not greater",
    "Lists differ: []",
    "!= []",
];

pub fn is_miss(step: &Step) -> bool {
    step.is_search()
        && match step.error.as_deref() {
            Some(error) => error == "NoSuchElementException",
            None => step.matches == Some(0),
        }
}

pub fn is_assertion(failure: &Failure) -> bool {
    let named = |name: &str| matches!(name.rsplit('.').next(), Some("AssertionError" | "Failed"));
    named(&failure.exception) || failure.exception_bases.iter().any(|base| named(base))
}

/// The step that the recorder blames or, failing that, a last step whose miss explains the failure.
pub fn failing_step<'a>(record: &'a TestRecord, failure: &Failure) -> Option<(usize, &'a Step)> {
    match failure.step {
        Some(index) => Some((index, record.steps.get(index)?)),
        None => record.steps.iter().enumerate().next_back().filter(|(_, step)| explains(step, failure)),
    }
}

fn explains(step: &Step, failure: &Failure) -> bool {
    if !is_miss(step) {
        return false;
    }
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| failure.message.contains(phrase));
    // One statement may span lines, and then its calls stand below its first.
    let same_statement = failure.stack.first().is_some_and(|raised| {
        let here = step.stack.iter().filter(|at| at.path == raised.path && at.function == raised.function);
        here.into_iter().any(|at| at.line >= raised.line)
    });
    // Both happened inside one call that the test made, as when a helper catches the miss and raises its own.
    let same_call = failure.stack.last().is_some_and(|outermost| step.stack.last() == Some(outermost));
    let listed = step.finds_many();
    if is_assertion(failure) {
        let counted_none = listed && failure.message.split_whitespace().take(4).any(|word| word == "0");
        let names_it = step.locator.as_ref().is_some_and(|locator| failure.message.contains(&locator.value));
        return (listed && says(&EMPTY_LIST))
            || (same_statement && (says(&NOTHING) || counted_none))
            || (same_call && (names_it || says(&["not found", "not present", "not visible"])));
    }
    match failure.exception.as_str() {
        "IndexError" | "StopIteration" => listed,
        "ValueError" => listed && says(&["got 0)", "empty"]),
        "AttributeError" | "TypeError" => says(&["'NoneType'", "'bool'"]) && same_call,
        "NameError" | "KeyError" | "ImportError" | "ZeroDivisionError" => false,
        _ => same_call,
    }
}
