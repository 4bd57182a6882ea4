//! `apply_repair`.

mod rewrite;

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use genxevo_python::{Definition, LocatorIndex, MAX_FILE_BYTES};
use genxevo_sdk::{
    prelude::*,
    text::{clip, count},
    wire::{
        edits::{ReplaceSources, Replacement, RevertEdits},
        records::Step,
        repairs::{ExtendRepair, ReadRepair, Repair},
    },
};

use crate::{
    changes::Files,
    diff,
    failure::Failed,
    open::blocked,
    sources,
    verdict::{look_alike, rerun},
};

const DIFF_CHARACTERS: usize = 6_000;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Arguments {
    repair_id: String,
    locator: Option<Locator>,
    /// A later run that failed at a further locator
    run_id: Option<String>,
    #[serde(default)]
    revert: bool,
}

fn refusal(code: &str, message: String, remedy: &str) -> Fault {
    Fault::new(Category::Verification, code, message).remedy(remedy)
}

pub fn apply_repair(
    host: &Host,
    Arguments { repair_id, locator, run_id, revert }: Arguments,
) -> Result<Reply, Fault> {
    let mut standing = host.ask(&ReadRepair { repair_id: repair_id.clone() })?;
    let locator = match (locator, revert) {
        (Some(locator), false) => locator,
        (None, true) => return undo(host, &standing.repair),
        (None, false) => {
            return Err(Fault::missing("There is nothing to apply.").remedy("Pass locator, or revert: true."));
        }
        (Some(_), true) => {
            return Err(
                Fault::invalid("A call applies or reverts.").remedy("Pass locator or revert, not both.")
            );
        }
    };
    if let Some(run_id) = run_id.clone().filter(|_| standing.blocked.is_none()) {
        standing = host.ask(&ExtendRepair { repair_id, run_id })?;
    }
    if let Some(reply) = blocked(&standing) {
        return Ok(reply);
    }
    let repair = &standing.repair;
    let failed = Failed::read(host, run_id.as_ref().unwrap_or(&repair.latest().run_id), &repair.test_id)?;
    apply(host, repair, &failed, &locator).or_else(|fault| {
        let wants_suggestion =
            ["repair.locator_unmatched", "repair.locator_ambiguous"].contains(&fault.code.as_str());
        if !wants_suggestion {
            return Err(fault);
        }
        let failure = json!({"runId": failed.run_id, "testId": failed.test_id});
        Ok(Reply::failure(fault).next(
            "genxevo_suggest_locators",
            "Get locators that match on that page.",
            failure,
        ))
    })
}

fn apply(host: &Host, repair: &Repair, failed: &Failed, asked: &Locator) -> Result<Reply, Fault> {
    let Some((step, old)) = failed.step().zip(failed.locator()) else {
        let message = format!("The test did not fail at a locator. {}", failed.diagnosis.summary);
        return Err(refusal(
            "repair.no_locator",
            message,
            "Read the failure with get_run; a locator will not mend it.",
        ));
    };
    let at_failure = LocatorIndex::of_run(host, &failed.run_id)?;
    let defined = definition(&at_failure, step, old)?;
    let (then, now) = (sources::of_run(host, &failed.run_id)?, sources::current(host)?);
    let reindexed =
        (then.sources_id != now.sources_id).then(|| index_of(host, &now.files, &Files::new())).transpose()?;
    let index = reindexed.as_ref().unwrap_or(&at_failure);
    let ordinal = at_failure.in_file(&defined.path).position(|other| other == defined).unwrap_or_default();
    let current = index.in_file(&defined.path).nth(ordinal).filter(|current| current.name == defined.name);
    let current = current.ok_or_else(|| moved(defined))?;

    let new = rewrite::expressible(current, asked)?;
    let seen =
        check_on_evidence(host, failed, step, &Locator { within: asked.within.clone(), ..new.clone() })?;
    // Asked before the write, so that no failure is reported for an edit that was made.
    let look_alike = look_alike(host, failed, &seen, &step.parents)?;
    let (path, line) =
        current.literal.as_ref().map_or((&current.path, current.line), |it| (&it.path, it.line));
    let mut data = json!({
        "repairId": repair.repair_id, "changed": false, "path": path, "line": line, "name": current.name,
        "from": current.locator(), "to": new, "diff": "",
    });
    let mut reply = Reply::success(format!("{path}:{line} already holds {new}."));
    if !current.locator().same_selector(&new) {
        let is_own = repair.edits.iter().any(|edit| edit.locator.same_selector(&current.locator()));
        if current.locator() != defined.locator() && !is_own {
            return Err(moved(defined));
        }
        // `now` was listed before this read, so the broker notices any write that came between.
        let workspace = Workspace::open(host)?;
        let (before, after) =
            rewrite::rewrite(index, current, &new, &|path| workspace.read(path, MAX_FILE_BYTES).ok())?;
        // The edited files are read back, so that an escape that went wrong is never written.
        if index_of(host, &now.files, &after)?.in_file(&current.path).nth(ordinal).map(Definition::locator)
            != Some(new.clone())
        {
            return Err(rewrite::cannot_hold(current, &new));
        }
        let replacement = |(path, bytes): (&String, &Option<Vec<u8>>)| Replacement {
            path: path.clone(),
            expected_sha256: now.files.get(path).cloned().unwrap_or_default(),
            base64: BASE64_STANDARD.encode(bytes.as_deref().unwrap_or_default()),
        };
        let (repair_id, files) = (repair.repair_id.clone(), after.iter().map(replacement).collect());
        host.ask(&ReplaceSources { repair_id, run_id: failed.run_id.clone(), locator: new.clone(), files })?;
        data["changed"] = true.into();
        data["diff"] =
            clip(&diff::unified(host, &before, &after, &after.keys().cloned().collect()), DIFF_CHARACTERS)
                .into();
        reply = Reply::success(format!(
            "Changed {path}:{line} from {} to {new}; it is not verified yet.",
            current.locator()
        ));
    }
    if let Some(signals) = look_alike {
        let message = format!(
            "{new} reaches a different element than {old} did{signals}. Expect verify_repair to refute it."
        );
        reply = reply.warn(Warning::new("repair.look_alike", message));
    }
    let arguments = rerun(vec![repair.test_id.clone()], failed.diagnosis.kind.passes_needed());
    Ok(reply.data(data).next(
        "genxevo_run_tests",
        "Rerun the test, then call verify_repair with that run.",
        arguments,
    ))
}

fn definition<'i>(index: &'i LocatorIndex, step: &Step, old: &Locator) -> Result<&'i Definition, Fault> {
    let Some(definition) = index.definition_of(old, &step.stack) else {
        let candidates = index.candidates(old).into_iter().map(|it| format!("{}:{}", it.path, it.line));
        let callers = step.stack.iter().map(|line| format!("{}:{}", line.path, line.line));
        let places: Vec<_> = candidates.chain(callers).take(6).collect();
        let message =
            format!("The sources hold no single definition of {old}, which may be put together at run time.");
        let remedy = format!("Edit it yourself, then rerun and verify. Look at {}.", places.join(", "));
        return Err(refusal("repair.definition_unknown", message, &remedy));
    };
    if definition.dynamic || definition.literal.is_none() {
        let Definition { path, line, value, .. } = definition;
        let message = format!(
            "{old} is put together from {value:?} at {path}:{line}, so no single string can be replaced."
        );
        let remedy = "Edit the fixed text there so that it gives the new locator and still takes its variable parts. \
                      Then rerun and verify.";
        let detail =
            json!({"path": path, "line": line, "template": value, "filledWith": definition.fill(&old.value)});
        return Err(refusal("repair.locator_dynamic", message, remedy).detail(detail));
    }
    Ok(definition)
}

fn moved(Definition { path, line, .. }: &Definition) -> Fault {
    let message = format!("The locator at {path}:{line} has changed since the test failed.");
    refusal(
        "repair.sources_changed",
        message,
        "Run the test again and, if it still fails, pass that run as runId.",
    )
}

/// Tries the locator where the failed step searched, and returns it with that context.
fn check_on_evidence(host: &Host, failed: &Failed, step: &Step, new: &Locator) -> Result<Locator, Fault> {
    let context = step.locator.as_ref().map(|old| old.within.clone()).unwrap_or_default();
    let seen = Locator { within: context, ..new.clone() };
    let Some(finding) = failed.find(host, &seen, &step.parents)? else {
        let message =
            "The page was not recorded at the failure, so no locator can be tried on it.".to_owned();
        return Err(refusal(
            "repair.no_locator",
            message,
            "Try it with evaluate_locators on the live page, and edit it yourself.",
        ));
    };
    // Two spellings of one frame are one context, so the elements are compared and not the paths to them.
    let as_asked = failed.find(host, new, &[])?.filter(|_| !new.within.is_empty()).unwrap_or_default();
    let is_here = |asked: &genxevo_sdk::wire::page::Match| {
        finding.matches.iter().any(|it| it.reference == asked.reference)
    };
    if finding.count == 0 && !finding.elsewhere.is_empty()
        || as_asked.count > 0 && !as_asked.matches.iter().any(is_here)
    {
        let message = format!(
            "{new} matches in another frame, shadow root or parent than the one that the test searches."
        );
        return Err(refusal(
            "repair.other_context",
            message,
            "Add the frame switch or the search below the host yourself.",
        ));
    }
    if finding.count == 0 {
        let why = finding.error.map(|error| format!(" {error}")).unwrap_or_default();
        let message = format!("{new} matches nothing on the page of the failure.{why}");
        return Err(refusal("repair.locator_unmatched", message, "Take a locator from suggest_locators."));
    }
    let took_the_first = || -> Result<bool, Fault> {
        Ok(failed.last_good(host, failed.locator().unwrap_or(new))?.iter().any(|sighting| sighting.count > 1))
    };
    if finding.count > 1 && !step.finds_many() && !took_the_first()? {
        let message = format!(
            "{new} has {} on the page of the failure, where the test means one.",
            count(finding.count, "match")
        );
        return Err(refusal(
            "repair.locator_ambiguous",
            message,
            "Narrow it, or take a locator from suggest_locators.",
        ));
    }
    Ok(seen)
}

/// The locators of the current sources, with these files in place of their own.
fn index_of(
    host: &Host,
    hashes: &std::collections::BTreeMap<String, String>,
    edited: &Files,
) -> Result<LocatorIndex, Fault> {
    let workspace = Workspace::open(host)?;
    let read = |path: &str| match edited.get(path) {
        Some(Some(bytes)) => genxevo_python::SourceText::decode(bytes),
        _ => genxevo_python::read_text(&workspace, path),
    };
    Ok(LocatorIndex::build(hashes.keys().cloned().collect(), &|_| true, &read))
}

fn undo(host: &Host, repair: &Repair) -> Result<Reply, Fault> {
    let workspace = Workspace::open(host)?;
    let paths: BTreeSet<_> =
        repair.edits.iter().flat_map(|edit| &edit.files).map(|file| file.path.clone()).collect();
    let read = || -> Files {
        paths.iter().map(|path| (path.clone(), workspace.read(path, MAX_FILE_BYTES).ok())).collect()
    };
    let before = read();
    let reverted = host.ask(&RevertEdits { repair_id: repair.repair_id.clone() })?;
    let diff = diff::unified(host, &before, &read(), &reverted.iter().cloned().collect());
    let summary = match reverted.len() {
        0 => "The repair has no edit in force, so nothing was reverted.".to_owned(),
        files => format!("Reverted {} in {}.", count(repair.edits.len(), "edit"), count(files, "file")),
    };
    let data =
        json!({"repairId": repair.repair_id, "reverted": reverted, "diff": clip(&diff, DIFF_CHARACTERS)});
    Ok(Reply::success(summary).data(data))
}
