//! The `edits` broker: the only way in which a component changes a project's file.

mod undo;

use std::collections::{BTreeMap, HashSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use genxevo_wire::{
    Category, Fault,
    edits::{ReplaceSources, Replacement, RevertEdits},
    repairs::{Edit, Repair, RepairState, Rewrite},
};

use super::{
    Call, Serve, records,
    repairs::{self, store, store::Store},
};
use crate::{Services, files::sha256};

const FILE_BYTES: u64 = 4 << 20;
/// A locator has a value and a strategy, and few definitions share either.
const FILES_PER_EDIT: usize = 8;
/// So that edits which are never run, and so never cost a cycle, still come to an end.
const WRITES_PER_REPAIR: usize = 200;

const EDITABLE_KINDS: [&str; 5] = [".py", ".json", ".yaml", ".yml", ".ini"];
/// Files of those kinds that configure pytest, packaging or Python itself.
const CONFIGURATION: [&str; 9] = [
    "pytest.ini",
    ".pytest.ini",
    "tox.ini",
    "setup.py",
    "noxfile.py",
    "sitecustomize.py",
    "usercustomize.py",
    "package.json",
    "environment.yml",
];

/// One file's path with its content now and afterwards.
struct Write {
    path: String,
    before: Vec<u8>,
    after: Vec<u8>,
}

impl Serve for ReplaceSources {
    async fn serve(self, call: &Call) -> Result<(), Fault> {
        let services = &*call.services;
        let store = Store::lock(services)?;
        let repair = repairs::workable(services, &self.repair_id)?;
        if repair.state != RepairState::Open {
            return Err(Fault::new(
                Category::Validation,
                "repair.already_verified",
                "The repair is already verified.",
            )
            .remedy("Revert it first, or open a repair on a new failure."));
        }
        let paths: HashSet<_> = self.files.iter().map(|file| &file.path).collect();
        if paths.len() != self.files.len() || !(1..=FILES_PER_EDIT).contains(&paths.len()) {
            return Err(Fault::invalid(format!(
                "An edit replaces from 1 to {FILES_PER_EDIT} different files."
            )));
        }
        if repair.rewrites.len() >= WRITES_PER_REPAIR {
            return Err(Fault::security("repair.edit_limit", "The repair has made too many edits.").remedy(
                format!(
                    "The operator can run `genxevo reset-repair {} --workspace DIR --close`.",
                    repair.repair_id
                ),
            ));
        }
        repairs::chain::failing_step(services, &records::read_run(services, &self.run_id)?, &repair.test_id)?;
        let (sources, all) = (records::run_sources(services, &self.run_id)?, store::all(services)?);
        let writes = self.files.iter().map(|file| plan(services, file, &sources.files, &all));
        let writes = writes.collect::<Result<Vec<_>, _>>()?;
        for content in writes.iter().flat_map(|write| [&write.before, &write.after]) {
            services.state.write(&kept_path(&sha256(content)), content)?;
        }
        let mut edited = repair.clone();
        let files = writes.iter().map(Write::rewrite).collect();
        edited.edits.push(Edit { step: repair.further.len(), locator: self.locator, files });
        commit(services, &store, &repair, edited, &writes)
    }
}

impl Serve for RevertEdits {
    async fn serve(self, call: &Call) -> Result<Vec<String>, Fault> {
        let services = &*call.services;
        let store = Store::lock(services)?;
        let (repair, all) = (store::load(services, &self.repair_id)?, store::all(services)?);
        if repair.edits.is_empty() {
            return Ok(Vec::new());
        }
        let mut by_path = BTreeMap::<_, Vec<_>>::new();
        for rewrite in repair.edits.iter().rev().flat_map(|edit| &edit.files) {
            by_path.entry(&rewrite.path).or_default().push(rewrite);
        }
        let mut writes = Vec::new();
        for (path, rewrites) in by_path {
            let before = read(services, path)?;
            let after = reverted(services, &repair, &all, &before, &rewrites)?;
            writes.extend((after != before).then(|| Write { path: path.clone(), before, after }));
        }
        let state = if repair.state == RepairState::Closed { RepairState::Closed } else { RepairState::Open };
        let undone = Repair { state, edits: Vec::new(), further: Vec::new(), ..repair.clone() };
        commit(services, &store, &repair, undone, &writes)?;
        Ok(writes.into_iter().map(|write| write.path).collect())
    }
}

impl Write {
    fn rewrite(&self) -> Rewrite {
        Rewrite { path: self.path.clone(), before: sha256(&self.before), after: sha256(&self.after) }
    }
}

fn plan(
    services: &Services,
    file: &Replacement,
    sources: &BTreeMap<String, String>,
    all: &[Repair],
) -> Result<Write, Fault> {
    let path = &file.path;
    let before = read(services, path)?;
    let Some(at_failure) = sources.get(path) else {
        return Err(Fault::security(
            "security.path_denied",
            format!("{path} is not a source of the repair's failure."),
        ));
    };
    let now = sha256(&before);
    if now != file.expected_sha256 || !follows_by_edits(all, path, at_failure, &now) {
        return Err(changed_meanwhile(path, "since the test failed")
            .remedy("Run the test again and pass that run as runId, or make the edit yourself."));
    }
    let after = BASE64_STANDARD.decode(&file.base64).ok().filter(|after| after.len() as u64 <= FILE_BYTES);
    let after = after.ok_or_else(|| Fault::invalid("The new content is not base64, or is too large."))?;
    Ok(Write { path: path.clone(), before, after })
}

/// Reads a file that may be edited.
fn read(services: &Services, path: &str) -> Result<Vec<u8>, Fault> {
    let file = services.workspaces.resolve(path)?;
    file.editable()?;
    let lower_case = file.resolved().to_lowercase();
    let name = lower_case.rsplit('/').next().unwrap_or_default();
    // Hidden folders hold the configuration of CI and editors, which runs code.
    let is_hidden = lower_case.split('/').any(|part| part.starts_with('.'));
    if is_hidden || CONFIGURATION.contains(&name) || !EDITABLE_KINDS.iter().any(|kind| name.ends_with(kind)) {
        let message = format!("{path} is neither test code nor a locator table, so a repair cannot edit it.");
        return Err(Fault::security("security.path_denied", message));
    }
    file.read(FILE_BYTES)
}

/// A file's content without these rewrites, which come newest first.
fn reverted(
    services: &Services,
    repair: &Repair,
    all: &[Repair],
    now: &[u8],
    rewrites: &[&Rewrite],
) -> Result<Vec<u8>, Fault> {
    let mut content = now.to_vec();
    let Some(path) = rewrites.first().map(|rewrite| &rewrite.path) else { return Ok(content) };
    let refusal = || {
        changed_meanwhile(path, "since the repair edited it").remedy(
            "Nothing was reverted. Undo the later change and revert again, or restore the locator yourself.",
        )
    };
    // It was restored by hand, or the server ended between recording an edit and making it.
    let now = sha256(now);
    let is_newest = rewrites.first().is_some_and(|newest| newest.after == now);
    let restored = rewrites.iter().rposition(|rewrite| rewrite.before == now).filter(|_| !is_newest);
    let pending = &rewrites[restored.map_or(0, |at| at + 1)..];
    if pending.first().is_some_and(|newest| !follows_by_edits(all, path, &newest.after, &now)) {
        return Err(refusal());
    }
    let others =
        all.iter().filter(|other| other.repair_id != repair.repair_id).flat_map(|other| &other.edits);
    let is_shared = others.flat_map(|edit| &edit.files).any(|rewrite| rewrite.path == *path);
    for rewrite in pending {
        let (before, after) = (kept(services, &rewrite.before)?, kept(services, &rewrite.after)?);
        content = undo::undo(&before, &after, &content, is_shared).ok_or_else(refusal)?;
    }
    Ok(content)
}

/// Whether this broker's own writes lead from one content of a file to another.
fn follows_by_edits(all: &[Repair], path: &str, from: &str, to: &str) -> bool {
    let rewrites: Vec<_> =
        all.iter().flat_map(|repair| &repair.rewrites).filter(|it| it.path == path).collect();
    let (mut reached, mut pending) = (HashSet::from([from]), vec![from]);
    while let Some(content) = pending.pop() {
        let next =
            rewrites.iter().filter(|rewrite| rewrite.before == content).map(|rewrite| rewrite.after.as_str());
        pending.extend(next.filter(|after| reached.insert(after)));
    }
    reached.contains(to)
}

/// Writes all files or none. An edit is on record before it is made and until it is undone.
fn commit(
    services: &Services,
    store: &Store,
    before: &Repair,
    mut after: Repair,
    writes: &[Write],
) -> Result<(), Fault> {
    after.rewrites.extend(writes.iter().map(Write::rewrite));
    let edits = if after.edits.is_empty() { &before.edits } else { &after.edits };
    store.save(&Repair { edits: edits.clone(), ..after.clone() })?;
    let replace = |path: &str, content: &[u8]| services.workspaces.resolve(path)?.replace(content);
    for (done, write) in writes.iter().enumerate() {
        if let Err(fault) = replace(&write.path, &write.after) {
            writes[..done].iter().try_for_each(|write| replace(&write.path, &write.before))?;
            store.save(before)?;
            return Err(fault);
        }
    }
    store.save(&after)
}

fn changed_meanwhile(path: &str, since: &str) -> Fault {
    Fault::new(Category::Verification, "repair.sources_changed", format!("{path} has changed {since}."))
}

fn kept_path(sha256: &str) -> String {
    format!("edits/{sha256}")
}

fn kept(services: &Services, hash: &str) -> Result<Vec<u8>, Fault> {
    let content = services.state.read(&kept_path(hash))?;
    content.filter(|content| sha256(content) == hash).ok_or_else(|| {
        Fault::environment(
            "environment.record_corrupt",
            "The copy that was kept for the revert is missing or damaged.",
        )
        .remedy("Restore the file from version control.")
    })
}
