//! `setup.cfg`, `tox.ini`, `pytest.ini` and behave's files.

use std::rc::Rc;

use genxevo_python::tables::Node;
use genxevo_sdk::wire::Confidence;

use super::{Reader, Settings, words};
use crate::paths;

impl Reader<'_> {
    pub(super) fn ini_file(&mut self, path: &str, file: &Node) {
        let name = paths::name(path);
        let pytest = file.get(if name == "setup.cfg" { "tool:pytest" } else { "pytest" });
        // A `pytest.ini` counts even when it is empty.
        if pytest.is_some() && !name.contains("behave") || name.ends_with("pytest.ini") {
            self.pytest.push(settings(path, pytest));
        }
        if file.get("behave").is_some() || name.contains("behave") {
            self.manifests.behave = Some(Rc::new(settings(path, file.get("behave"))));
        }
        for (section, keys) in file.entries() {
            for (key, value) in
                keys.entries().iter().filter_map(|(key, value)| Some((&key.value, value.as_str()?)))
            {
                match (name, section.value.split(':').next().unwrap_or_default(), key.as_str()) {
                    ("setup.cfg", "options", "python_requires") => self.require_python(value, path),
                    ("setup.cfg", "options", "install_requires") => {
                        self.sign("pip", Confidence::Low, format!("{path} declares install_requires"));
                        self.setuptools_list(value, path, None);
                    }
                    ("setup.cfg", "options", "tests_require") => {
                        self.setuptools_list(value, path, Some("tests"))
                    }
                    ("setup.cfg", "options.extras_require", extra) => {
                        self.setuptools_list(value, path, Some(extra))
                    }
                    ("tox.ini", "testenv", "deps") => self.tox_dependencies(value.lines(), path),
                    ("tox.ini", "testenv", "commands") => {
                        self.manifests
                            .commands
                            .extend(value.lines().map(|line| (path.to_owned(), line.to_owned())));
                    }
                    _ => {}
                }
            }
        }
    }

    fn setuptools_list(&mut self, value: &str, path: &str, group: Option<&str>) {
        match value.trim().strip_prefix("file:") {
            Some(files) => files.split(',').for_each(|file| self.include(file.trim(), path, group)),
            None if value.contains('\n') => self.requirement_lines(value.lines(), path, group),
            None => {
                self.requirement_lines(value.split(';').filter(|it| !it.contains(['"', '\''])), path, group)
            }
        }
    }

    pub(super) fn tox_dependencies<'l>(&mut self, lines: impl Iterator<Item = &'l str>, path: &str) {
        // `py38,lint: flake8` holds in some environments only, and `{[base]deps}` refers to another section.
        let lines = lines.map(|line| line.split_once(": ").map_or(line, |(_, requirement)| requirement));
        let lines = lines.filter(|line| !line.replace("{toxinidir}", "").contains('{'));
        self.requirement_lines(lines, path, Some("tox"));
    }
}

fn settings(path: &str, section: Option<&Node>) -> Settings {
    let entries = section.map_or(&[][..], Node::entries).iter();
    let values = entries.filter_map(|(key, value)| Some((key.value.clone(), words(value.as_str()?))));
    Settings { file: path.to_owned(), values: values.collect() }
}
