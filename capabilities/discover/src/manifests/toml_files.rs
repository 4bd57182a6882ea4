//! `pyproject.toml` as PEP 621, Poetry, uv, PDM and Hatch fill it; `Pipfile`; and the TOML lock files.

use std::rc::Rc;

use genxevo_python::SourceText;
use genxevo_sdk::wire::Confidence;
use toml::Value;

use super::{Outcome, Reader, Settings, requirement::Requirement, words};

impl Reader<'_> {
    pub(super) fn pyproject(&mut self, path: &str, source: &SourceText) -> Outcome {
        let file = parse(source)?;
        let at = |keys: &str| keys.split('.').try_fold(&file, |value, key| value.get(key));
        for manager in ["poetry", "uv", "pdm", "hatch"] {
            // Any installer can use Hatch's build settings.
            if at(&format!("tool.{manager}"))
                .is_some_and(|tool| manager != "hatch" || tool.get("envs").is_some())
            {
                self.sign(manager, Confidence::Medium, format!("{path} has [tool.{manager}]"));
            }
        }
        if at("project").is_some() {
            self.sign("pip", Confidence::Low, format!("{path} has [project], which any installer reads"));
        }
        at("project.requires-python")
            .and_then(Value::as_str)
            .inspect(|versions| self.require_python(versions, path));
        strings(at("project.dependencies")).for_each(|text| self.require(text, path, None));
        strings(at("tool.uv.dev-dependencies")).for_each(|text| self.require(text, path, Some("dev")));
        for groups in ["project.optional-dependencies", "dependency-groups", "tool.pdm.dev-dependencies"] {
            for (group, list) in entries(at(groups)) {
                self.requirement_lines(strings(Some(list)), path, Some(group));
            }
        }
        for (group, environment) in entries(at("tool.hatch.envs")) {
            self.requirement_lines(strings(environment.get("dependencies")), path, Some(group));
        }
        strings(at("tool.setuptools.dynamic.dependencies.file"))
            .for_each(|file| self.include(file, path, None));
        self.tox_dependencies(strings(at("tool.tox.env_run_base.deps")), path);
        self.table_of_versions(at("tool.poetry.dependencies"), path, None);
        self.table_of_versions(at("tool.poetry.dev-dependencies"), path, Some("dev"));
        for (group, table) in entries(at("tool.poetry.group")) {
            self.table_of_versions(table.get("dependencies"), path, Some(group));
        }
        self.pytest.extend(
            at("tool.pytest.ini_options").or(at("tool.pytest")).map(|table| settings(path, Some(table))),
        );
        if let Some(table) = at("tool.behave") {
            self.manifests.behave.get_or_insert_with(|| Rc::new(settings(path, Some(table))));
        }
        Ok(())
    }

    pub(super) fn pytest_toml(&mut self, path: &str, source: &SourceText) -> Outcome {
        self.pytest.push(settings(path, parse(source)?.get("pytest")));
        Ok(())
    }

    pub(super) fn pipfile(&mut self, path: &str, source: &SourceText) -> Outcome {
        self.sign("pipenv", Confidence::Medium, format!("{path} is its manifest"));
        let file = parse(source)?;
        self.table_of_versions(file.get("packages"), path, None);
        self.table_of_versions(file.get("dev-packages"), path, Some("dev"));
        if let Some(version) =
            file.get("requires").and_then(|requires| requires.get("python_version")?.as_str())
        {
            self.require_python(&format!("=={version}.*"), path);
        }
        Ok(())
    }

    /// Lock files are large and written by programs, so their lines are read without building a tree.
    pub(super) fn toml_lock(&mut self, path: &str, source: &SourceText, manager: &'static str) -> Outcome {
        self.sign(manager, Confidence::High, format!("{path} is its lock file"));
        let (mut in_package, mut name) = (false, None);
        for line in (1..=source.line_count()).filter_map(|number| source.line(number)).map(str::trim) {
            let value =
                line.split_once('=').map(|(key, value)| (key.trim(), value.trim().trim_matches(['"', '\''])));
            match value {
                _ if line.starts_with('[') => {
                    (in_package, name) = (line.starts_with("[[package") && !line.contains('.'), None)
                }
                Some(("name", value)) if in_package => name = Some(value),
                Some(("version", value)) => self.lock(name, Some(value)),
                _ => {}
            }
        }
        Ok(())
    }

    /// Reads `selenium = "^4.1"` and `selenium = { version = "*", markers = "…" }`.
    fn table_of_versions(&mut self, table: Option<&Value>, path: &str, group: Option<&str>) {
        for (name, entry) in entries(table) {
            let alternatives = entry.as_array().map_or(std::slice::from_ref(entry), Vec::as_slice).iter();
            let versions: Vec<_> =
                alternatives.filter_map(|it| it.get("version").unwrap_or(it).as_str()).collect();
            if name == "python" {
                self.require_python(&versions.join(" || "), path);
                continue;
            }
            let is_conditional =
                ["optional", "python", "platform", "sys_platform"].iter().any(|key| entry.get(key).is_some());
            let group = group.or(is_conditional.then_some("optional"));
            let marker = entry.get("markers").and_then(Value::as_str).map(str::to_owned);
            self.declared
                .requirements
                .push(Requirement { marker, ..Requirement::new(name, &versions.join(" || "), path, group) });
        }
    }
}

fn parse(source: &SourceText) -> Result<Value, String> {
    let lines: Vec<_> = (1..=source.line_count()).filter_map(|number| source.line(number)).collect();
    let text = lines.join("\n");
    toml::from_str(&text).map(Value::Table).map_err(|error: toml::de::Error| {
        let line = text
            .bytes()
            .take(error.span().map_or(0, |span| span.start))
            .filter(|byte| *byte == b'\n')
            .count();
        format!("line {}: {}", line + 1, error.message())
    })
}

fn entries(table: Option<&Value>) -> impl Iterator<Item = (&str, &Value)> {
    table.and_then(Value::as_table).into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

/// The strings of a list, or a lone string.
fn strings(value: Option<&Value>) -> impl Iterator<Item = &str> {
    let items =
        value.map_or(&[][..], |value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    items.iter().filter_map(Value::as_str)
}

fn settings(path: &str, table: Option<&Value>) -> Settings {
    let split = |value: &Value| {
        value.as_str().map_or_else(|| strings(Some(value)).map(str::to_owned).collect(), words)
    };
    Settings {
        file: path.to_owned(),
        values: entries(table).map(|(key, value)| (key.to_owned(), split(value))).collect(),
    }
}
