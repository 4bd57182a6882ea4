//! Turns a checked selection into pytest's command line.

use std::{
    env,
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
    process::Command,
};

use genxevo_wire::Fault;
use include_dir::{Dir, include_dir};
use tempfile::TempDir;

use super::{
    configuration, ending,
    selection::{Entry, Selection},
};
use crate::{
    Services,
    brokers::{records, toolchain},
    files,
    policy::{WorkspacePath, redaction::MASK},
};

static PLUGIN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/recorder/genxevo_recorder");

const SHARED_SCRIPTS: [(&str, &str); 2] = [
    ("capture.js", include_str!("../../../scripts/capture.js")),
    ("find.js", include_str!("../../../scripts/find.js")),
];

/// These would add options and plugins that the operator never chose, or bring back stale bytecode.
const NOT_INHERITED: [&str; 3] = ["PYTEST_ADDOPTS", "PYTEST_PLUGINS", "PYTHONPYCACHEPREFIX"];

const RUNS_SEARCHED_FOR_IDS: usize = 20;

pub struct Plan {
    pub command: Command,
    /// The selected workspace paths.
    pub paths: Vec<String>,
    /// Holds the recorder for as long as the run lasts.
    scratch: TempDir,
}

impl Plan {
    pub fn new(services: &Services, selection: &Selection) -> Result<Self, Fault> {
        let settings = &services.config.execution;
        let project = toolchain::project_folder(services)?;
        let mut targets = Vec::new();
        for entry in &selection.entries {
            let path = resolve(services, entry)?;
            targets
                .extend(unredacted(services, &path, entry).into_iter().map(|inside| (path.clone(), inside)));
        }
        let python = toolchain::choose_interpreter(services)?.path;
        let scratch =
            write_plugin().map_err(|error| files::write_failed("The system's temporary folder", &error))?;

        let mut command = Command::new(&python);
        command.current_dir(project.absolute());
        // A short traceback leaves out the values of arguments, among which are passwords.
        command.args(["-m", "genxevo_recorder", "-p", "genxevo_recorder.plugin", "--tb=short", "--color=no"]);
        let paths: Vec<_> = targets.iter().map(|(path, _)| path).collect();
        command.args(configuration::arguments(services, &project, &paths, scratch.path()));
        command.args(&settings.pytest_args);
        if selection.workers > 1 {
            command.args(["-n", &selection.workers.to_string()]);
        }
        for (option, expression) in [("-k", &selection.keyword), ("-m", &selection.marker)] {
            command.args(expression.iter().flat_map(|expression| [option, expression]));
        }
        for (path, inside) in &targets {
            let mut argument = from_folder(&project, &as_spelled(path)).into_os_string();
            argument.push(inside);
            command.arg(argument);
        }

        for name in NOT_INHERITED {
            command.env_remove(name);
        }
        command.env("PYTHONUNBUFFERED", "1").envs(&settings.env);
        prepend(&mut command, "PYTHONPATH", scratch.path())?;
        // As activating the environment would, for the drivers and tools that are installed in it.
        if let Some(programs) = python.parent().filter(|folder| folder.with_file_name("pyvenv.cfg").is_file())
        {
            prepend(&mut command, "PATH", programs)?;
        }
        Ok(Self { command, paths: paths.iter().map(|path| path.as_str().to_owned()).collect(), scratch })
    }

    /// Compiles everything afresh, for a workspace whose own bytecode cannot be removed.
    pub fn ignore_bytecode(&mut self) {
        self.command.env("PYTHONPYCACHEPREFIX", self.scratch.path().join("bytecode"));
    }
}

fn resolve(services: &Services, entry: &Entry) -> Result<WorkspacePath, Fault> {
    let path = services.workspaces.resolve(&entry.path)?;
    match path.as_str().rsplit_once('.') {
        _ if path.is_dir() && !entry.inside.is_empty() => {
            Err(Fault::invalid(format!("{} is a folder, and `::` selects inside a file.", path.as_str())))
        }
        Some((_, "robot")) if !path.is_dir() => Err(ending::unsupported("Robot Framework")),
        Some((_, "feature")) if !path.is_dir() => Err(ending::unsupported("behave")
            .remedy("With pytest-bdd, select the Python module that binds the feature. Otherwise run behave yourself.")),
        _ => Ok(path),
    }
}

/// A caller may know a test's parameters only as redaction has spelled them.
fn unredacted(services: &Services, path: &WorkspacePath, entry: &Entry) -> Vec<String> {
    if entry.inside.contains(MASK) {
        let shown = format!("{}{}", path.as_str(), entry.inside);
        let recent =
            records::runs::ids(services).unwrap_or_default().into_iter().rev().take(RUNS_SEARCHED_FOR_IDS);
        for run in recent.filter_map(|run_id| records::read_run(services, &run_id).ok()) {
            let alike = run.tests.iter().filter(|test| services.redactor.text(&test.id) == shown);
            let inside = alike.filter_map(|test| test.id.strip_prefix(path.as_str()));
            let found: Vec<_> = inside.filter(|inside| inside.starts_with("::")).map(str::to_owned).collect();
            if !found.is_empty() {
                return found;
            }
        }
    }
    vec![entry.inside.clone()]
}

/// With its links unresolved, so that tests keep the ids by which they were selected.
pub(super) fn as_spelled(path: &WorkspacePath) -> PathBuf {
    let root = path.root();
    let relative = path.as_str().strip_prefix(&root.prefix).unwrap_or("");
    relative
        .split('/')
        .filter(|name| !matches!(*name, "" | "."))
        .fold(root.path.clone(), |path, name| path.join(name))
}

/// Starts with `./` or is absolute, so that no file name can pass for an option.
pub(super) fn from_folder(start: &WorkspacePath, path: &Path) -> PathBuf {
    path.strip_prefix(start.absolute()).map_or_else(|_| path.into(), |relative| Path::new(".").join(relative))
}

fn write_plugin() -> io::Result<TempDir> {
    let scratch = tempfile::Builder::new().prefix("genxevo-run-").tempdir()?;
    let package = scratch.path().join("genxevo_recorder");
    fs::create_dir_all(package.join("scripts"))?;
    for file in PLUGIN.files().chain(PLUGIN.get_dir("scripts").into_iter().flat_map(Dir::files)) {
        fs::write(package.join(file.path()), file.contents())?;
    }
    for (name, source) in SHARED_SCRIPTS {
        fs::write(package.join("scripts").join(name), source)?;
    }
    fs::write(scratch.path().join("pytest.ini"), "[pytest]\n")?;
    Ok(scratch)
}

fn prepend(command: &mut Command, variable: &str, folder: &Path) -> Result<(), Fault> {
    let set =
        command.get_envs().find(|(name, _)| *name == variable).and_then(|(_, value)| value.map(Into::into));
    let present: Option<OsString> = set.or_else(|| env::var_os(variable)).filter(|value| !value.is_empty());
    let folders = [folder.to_owned()].into_iter().chain(present.iter().flat_map(env::split_paths));
    let joined = env::join_paths(folders).map_err(|error| {
        Fault::environment(
            "environment.pytest_failed",
            format!("{variable} cannot be extended for the run: {error}."),
        )
    })?;
    command.env(variable, joined);
    Ok(())
}
