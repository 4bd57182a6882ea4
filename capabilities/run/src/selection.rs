//! What can be said about a selection without running it.

use genxevo_sdk::{prelude::*, wire::runner::StartRun};

/// A warning for a selection that may run far more than was meant. It never lowers the status.
pub fn breadth(request: &StartRun) -> Option<Warning> {
    if request.keyword.is_some() || request.marker.is_some() {
        return None;
    }
    let advice = "While repairing one test, its node id is quicker.";
    if request.selection.is_empty() || request.selection.iter().any(|entry| is_folder(entry)) {
        return Some(Warning::new("selection.very_broad", format!("A whole folder was selected. {advice}")));
    }
    let whole_file = request.selection.iter().any(|entry| !entry.contains("::"));
    whole_file.then(|| Warning::new("selection.whole_file", format!("A whole file was selected. {advice}")))
}

fn is_folder(entry: &str) -> bool {
    !entry.contains("::") && !entry.ends_with(".py")
}
