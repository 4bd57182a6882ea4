//! pip's requirements files, conda's environment files and `Pipfile.lock`.

use genxevo_python::{SourceText, Syntax, tables::Node};
use genxevo_sdk::wire::Confidence;

use super::{
    Outcome, Reader,
    requirement::{Requirement, normal_name},
};
use crate::paths;

/// Includes are read recursively.
const MAX_FILES: usize = 200;

/// The group that a requirements file stands for: none for the main one, `dev` for `requirements-dev.txt`.
pub(super) fn group_of(path: &str, project: &str) -> Option<String> {
    let inside = paths::relative(path, project)?.to_lowercase();
    let stem = inside.rsplit_once('.')?.0.replace("requirements", "").replace("requirement", "");
    let group = stem.trim_matches(['-', '_', '.', '/']);
    (!["", "base", "common"].contains(&group)).then(|| group.to_owned())
}

impl Reader<'_> {
    pub(super) fn requirements_file(&mut self, path: &str, group: Option<&str>) {
        self.file(path, |reader, path, source| {
            reader.sign("pip", Confidence::Medium, format!("{path} lists requirements"));
            reader.requirement_lines(logical_lines(source).iter().map(String::as_str), path, group);
            Ok(())
        });
    }

    /// Reads lines as pip does.
    pub(super) fn requirement_lines<'l>(
        &mut self,
        lines: impl Iterator<Item = &'l str>,
        path: &str,
        group: Option<&str>,
    ) {
        for line in lines {
            let comment = line
                .match_indices('#')
                .find(|(at, _)| *at == 0 || line[..*at].ends_with(char::is_whitespace));
            let line = line[..comment.map_or(line.len(), |(at, _)| at)].trim();
            let option = |short: &str, long: &str| {
                let value = line.strip_prefix(long).or(line.strip_prefix(short))?;
                Some(value.trim_start_matches(['=', ' ', '\t']).trim_matches(['"', '\'']))
            };
            if let Some(included) = option("-r", "--requirement") {
                self.include(included, path, group);
            } else if let Some(editable) = option("-e", "--editable") {
                self.declared
                    .requirements
                    .extend(Requirement::parse(editable, path, group).filter(|_| editable.contains("#egg=")));
            } else if !line.is_empty() && !line.starts_with('-') {
                self.require(line.split(" --").next().unwrap_or(line), path, group);
            }
        }
    }

    pub(super) fn include(&mut self, written: &str, from: &str, group: Option<&str>) {
        let path = paths::join(paths::parent(from), written.trim_start_matches("{toxinidir}/"));
        match path.filter(|path| self.tree.has(path) && self.manifests.files.len() < MAX_FILES) {
            Some(path) => self.requirements_file(&path, group),
            None => {
                self.warn(from, format!("includes {written}, which is not a readable file of the workspace"))
            }
        }
    }

    pub(super) fn conda(&mut self, path: &str, file: &Node) -> Outcome {
        for package in file.get("package").map_or(&[][..], Node::items) {
            self.lock(
                package.get("name").and_then(Node::as_str),
                package.get("version").and_then(Node::as_str),
            );
        }
        let Some(dependencies) = file.get("dependencies") else {
            // A suite's own `environment.yml` often holds its URLs instead.
            self.manifests.files.retain(|known| known != path || file.get("package").is_some());
            return Ok(());
        };
        self.sign("conda", Confidence::High, format!("{path} is a conda environment"));
        for dependency in dependencies.items() {
            let for_pip = dependency.get("pip").map_or(&[][..], Node::items);
            self.requirement_lines(for_pip.iter().filter_map(Node::as_str), path, None);
            let Some(text) = dependency.as_str().and_then(|text| text.rsplit("::").next()) else { continue };
            match text.split_at(text.find(['=', '<', '>', '!', '~', ' ']).unwrap_or(text.len())) {
                ("python", versions) => self.require_python(versions, path),
                // conda also installs programs, which have no `dist-info`.
                (name, versions) => {
                    self.declared.requirements.push(Requirement::new(name, versions, path, Some("conda")))
                }
            }
        }
        Ok(())
    }

    pub(super) fn pipfile_lock(&mut self, path: &str, source: &SourceText) -> Outcome {
        self.sign("pipenv", Confidence::High, format!("{path} is its lock file"));
        let file = Node::parse(source, Syntax::Json)?;
        for (name, package) in file.entries().iter().flat_map(|(_, section)| section.entries()) {
            let version = package.get("version").and_then(Node::as_str);
            self.lock(Some(&name.value), version.map(|version| version.trim_start_matches('=')));
        }
        Ok(())
    }

    pub(super) fn lock(&mut self, name: Option<&str>, version: Option<&str>) {
        self.declared.locked.extend(name.map(normal_name).zip(version.map(str::to_owned)));
    }
}

/// The lines, with those that end in a backslash joined to the next.
fn logical_lines(source: &SourceText) -> Vec<String> {
    let (mut lines, mut current) = (Vec::new(), String::new());
    for line in (1..=source.line_count()).filter_map(|number| source.line(number)) {
        let continued = line.trim_end().strip_suffix('\\').filter(|_| !line.trim_start().starts_with('#'));
        current.push_str(&continued.unwrap_or(line).replace('\t', " "));
        if continued.is_none() {
            lines.push(std::mem::take(&mut current));
        }
    }
    lines.push(current);
    lines
}
