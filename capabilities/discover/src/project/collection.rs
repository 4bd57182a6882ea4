//! Which files a runner would collect, and the folders that hold them.

use std::collections::BTreeMap;

use genxevo_sdk::{
    prelude::*,
    text::{clip, count},
};

use super::{Folder, modules::Modules};
use crate::{layout::Project, manifests::Settings, paths};

const NO_RECURSE: [&str; 9] =
    ["*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv", "{arch}"];
/// No real configuration has more patterns, and each is tried on every file or function.
const MAX_PATTERNS: usize = 50;

/// pytest's collection rules under a project's configuration.
pub struct PytestRules<'a> {
    pub settings: Option<&'a Settings>,
    /// Patterns of workspace paths; empty when everything is searched.
    pub test_paths: Vec<String>,
    pub files: Vec<&'a str>,
    classes: Vec<&'a str>,
    functions: Vec<&'a str>,
    no_recurse: Vec<&'a str>,
    ignored: Vec<String>,
    folder: &'a str,
}

impl<'a> PytestRules<'a> {
    pub fn of(project: &'a Project) -> Self {
        let settings = project.manifests.pytest.as_deref();
        let list = |key: &str, default: &[&'a str]| match settings.and_then(|settings| settings.words(key)) {
            Some(words) => words.iter().take(MAX_PATTERNS).map(String::as_str).collect(),
            None => default.to_vec(),
        };
        let base = settings.map_or(project.folder, |settings| paths::parent(&settings.file));
        let options: Vec<&str> =
            list("addopts", &[]).into_iter().flat_map(|word| word.splitn(2, '=')).collect();
        let ignored = options.windows(2).filter(|pair| matches!(pair[0], "--ignore" | "--ignore-glob"));
        // `testpaths` counts only when pytest starts beside its configuration, and only if it leads somewhere.
        let mut test_paths: Vec<_> =
            list("testpaths", &[]).iter().filter_map(|path| paths::join(base, path)).collect();
        test_paths.retain(|pattern| {
            base == project.folder && project.files.iter().any(|it| covering(pattern, it).is_some())
        });
        Self {
            settings,
            test_paths,
            files: list("python_files", &["test_*.py", "*_test.py"]),
            classes: list("python_classes", &["Test"]),
            functions: list("python_functions", &["test"]),
            no_recurse: list("norecursedirs", &NO_RECURSE),
            ignored: ignored.filter_map(|pair| paths::join(base, pair[1])).collect(),
            folder: project.folder,
        }
    }

    pub fn is_test_function(&self, name: &str) -> bool {
        is_named(&self.functions, name)
    }

    pub fn is_test_class(&self, name: &str) -> bool {
        is_named(&self.classes, name)
    }

    /// Adds what the conftest files tell pytest to ignore.
    pub fn obey(&mut self, modules: &Modules) {
        for (path, module) in modules.iter().filter(|(path, _)| paths::name(path) == "conftest.py") {
            let ignored = module.ignores.iter().take(MAX_PATTERNS);
            self.ignored.extend(ignored.filter_map(|it| paths::join(paths::parent(path), it)));
        }
    }

    /// The entry of `testpaths` that leads to a file.
    pub fn test_path_of<'p>(&self, path: &'p str) -> Option<&'p str> {
        self.test_paths.iter().find_map(|pattern| covering(pattern, path))
    }

    pub fn looks_at(&self, path: &str) -> bool {
        let start = match self.test_path_of(path) {
            Some(start) if start == path => return true,
            Some(start) => start,
            None if self.test_paths.is_empty() => self.folder,
            None => return false,
        };
        let fits = |pattern: &&str, path: &str| match pattern.contains('/') {
            true => paths::matches(&format!("*/{pattern}"), &format!("/{path}")),
            false => paths::matches(pattern, paths::name(path)),
        };
        let mut folders = prefixes(paths::parent(path)).filter(|folder| folder.len() > start.len());
        self.files.iter().any(|pattern| fits(pattern, path))
            && !folders.any(|folder| self.no_recurse.iter().any(|pattern| fits(pattern, folder)))
            && !self.ignored.iter().any(|pattern| covering(pattern, path).is_some())
    }
}

fn is_named(patterns: &[&str], name: &str) -> bool {
    patterns.iter().any(|it| name.starts_with(it) || it.contains(['*', '?', '[']) && paths::matches(it, name))
}

/// `a`, `a/b` and `a/b/c`.
fn prefixes(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at]).chain([path])
}

/// The folder above a file, or the file itself, that a pattern names.
fn covering<'p>(pattern: &str, path: &'p str) -> Option<&'p str> {
    match pattern.contains(['*', '?', '[']) {
        true => prefixes(path).find(|prefix| paths::matches(pattern, prefix)),
        false => paths::is_within(path, pattern).then(|| &path[..pattern.len()]),
    }
}

/// A file that a runner would collect.
pub struct TestFile<'a> {
    pub path: &'a str,
    pub tests: usize,
    /// The folder that the runner's configuration or layout makes its root, and why.
    pub root: Option<(&'a str, String)>,
}

/// Groups test files into roots, largest first. Without a configured root, each top folder of the project
/// gives the deepest folder that holds all its tests.
pub fn roots(project: &str, files: &[TestFile], rule: &str, confidence: Confidence) -> Vec<Folder> {
    let mut groups: BTreeMap<&str, Vec<&TestFile>> = BTreeMap::new();
    for file in files {
        let top =
            prefixes(paths::parent(file.path)).find(|folder| folder.len() > project.len()).unwrap_or(project);
        groups.entry(file.root.as_ref().map_or(top, |(root, _)| root)).or_default().push(file);
    }
    let folder = |(key, files): (&str, Vec<&TestFile>)| {
        let given = files.iter().find_map(|file| file.root.as_ref());
        let deepest = files.iter().map(|file| paths::parent(file.path)).reduce(paths::common).unwrap_or(key);
        let tests = count(files.iter().map(|file| file.tests).sum(), "test");
        let found = format!("{tests} in {} matching {}", count(files.len(), "file"), clip(rule, 80));
        Folder {
            path: paths::shown(if given.is_some() { key } else { deepest }),
            files: files.len(),
            confidence: if given.is_some() { Confidence::High } else { confidence },
            signals: given.map(|(_, why)| why.clone()).into_iter().chain([found]).collect(),
        }
    };
    let mut folders: Vec<_> = groups.into_iter().map(folder).collect();
    folders.sort_by_key(|folder| std::cmp::Reverse(folder.files));
    folders
}
