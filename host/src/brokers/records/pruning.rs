//! Keeps the stored runs within their budget.

use std::collections::BTreeSet;

use cap_std::fs::Dir;
use genxevo_wire::Fault;
use serde::{Deserialize, Serialize};

use super::{runs, sources, stored};
use crate::{Services, clock};

const MOST_RUNS: usize = 200;
/// A failing run and the one after it are always there to compare.
const ALWAYS_KEPT: usize = 2;

/// What an ended run takes up, measured once.
#[derive(Serialize, Deserialize)]
struct Size {
    bytes: u64,
}

fn repair_files(services: &Services) -> Result<Vec<Vec<u8>>, Fault> {
    let names = services.state.list("repairs")?.into_iter().filter(|name| name.ends_with(".json"));
    names.filter_map(|name| services.state.read(&format!("repairs/{name}")).transpose()).collect()
}

/// Read as text, so that a damaged repair or one of a newer format protects its runs too.
fn runs_of_repairs(services: &Services) -> Result<BTreeSet<String>, Fault> {
    let mut ids = BTreeSet::new();
    for bytes in repair_files(services)? {
        ids.extend(
            String::from_utf8_lossy(&bytes)
                .split('"')
                .filter(|text| clock::is_id("run", text))
                .map(str::to_owned),
        );
    }
    Ok(ids)
}

/// Removes the oldest runs beyond the budget. A repair's runs stay, and do not count.
pub fn prune(services: &Services) -> Result<(), Fault> {
    let Some(_lock) = services.state.try_lock("pruning.lock")? else { return Ok(()) };
    let (protected, budget) = (runs_of_repairs(services)?, services.config.execution.storage_budget_mb << 20);
    let (mut used, mut has_removed) = (0, false);
    let candidates = runs::ids(services)?.into_iter().rev().filter(|run_id| !protected.contains(run_id));
    for (newer, run_id) in candidates.enumerate() {
        let Some(bytes) = size_if_ended(services, &run_id)? else { continue };
        used += bytes;
        if newer >= ALWAYS_KEPT && (used > budget || newer >= MOST_RUNS) {
            // This goes first, so that a reader finds the run missing rather than damaged.
            services.state.remove_all(&runs::path(&run_id, "run.json"))?;
            services.state.remove_all(&format!("runs/{run_id}"))?;
            has_removed = true;
        }
    }
    if has_removed { sources::remove_unused(services) } else { Ok(()) }
}

fn size_if_ended(services: &Services, run_id: &str) -> Result<Option<u64>, Fault> {
    let file = runs::path(run_id, "size.json");
    if let Ok(Some(Size { bytes })) = stored::read(services, &file) {
        return Ok(Some(bytes));
    }
    if runs::check_exists(services, run_id).is_ok() && runs::try_own(services, run_id)?.is_none() {
        return Ok(None);
    }
    let folder = services.state.open().and_then(|state| state.open_dir(runs::path(run_id, "")));
    let bytes = folder.map_or(0, |folder| size_of(&folder));
    if runs::check_exists(services, run_id).is_ok() {
        // On a full disk this fails, and pruning is what helps.
        let _ = stored::write(services, &file, &Size { bytes });
    }
    Ok(Some(bytes))
}

fn size_of(folder: &Dir) -> u64 {
    let size = |entry: cap_std::fs::DirEntry| match entry.metadata().ok()? {
        found if found.is_dir() => Some(size_of(&entry.open_dir().ok()?)),
        found => Some(found.len()),
    };
    folder.entries().into_iter().flatten().flatten().filter_map(size).sum()
}
