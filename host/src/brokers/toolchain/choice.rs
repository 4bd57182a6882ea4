//! Which interpreter runs the tests, and why.

use std::path::{Path, PathBuf};

use genxevo_wire::{Category, Fault};

use super::{installation::Installation, managed, names_in, shown};
use crate::{Services, config::process_environment, platform::python::Layout, policy::WorkspacePath};

/// Among equals, the earlier name wins.
const USUAL_NAMES: [&str; 4] = [".venv", "venv", "env", ".env"];

#[derive(Debug, Clone)]
pub struct ChosenInterpreter {
    /// Absolute, with its links unresolved: a virtual environment works only through its own path.
    pub path: PathBuf,
    pub reason: String,
    /// The workspace's other environments, each with why it lost.
    pub passed_over: Vec<String>,
}

/// The operator's interpreter; else the workspace's environment nearest to where pytest starts; else the one that
/// Poetry or Pipenv keeps for the project; else the active environment; else the first Python on `PATH`.
pub fn choose_interpreter(services: &Services) -> Result<ChosenInterpreter, Fault> {
    let mut passed_over = Vec::new();
    let (path, reason) = match &services.config.execution.python {
        Some(named) => (operators(services, named)?, "The operator named it.".to_owned()),
        None => {
            let start = project_folder(services)?;
            let folder = start.root().path.join(start.resolved());
            let folders: Vec<_> =
                folder.ancestors().take_while(|it| it.starts_with(&start.root().path)).collect();
            in_workspace(services, &folders, &mut passed_over)
                .or_else(|| folders.iter().find_map(|folder| managed::environment_of(folder)))
                .or_else(active)
                .or_else(|| on_path(services, &folders))
                .ok_or_else(|| {
                    Fault::environment("environment.python_not_found", "No Python interpreter was found.")
                        .remedy("Make a virtual environment in the workspace, or name an interpreter with --python.")
                })?
        }
    };
    passed_over.truncate(8);
    Ok(ChosenInterpreter { path, reason, passed_over })
}

/// Where pytest starts.
pub fn project_folder(services: &Services) -> Result<WorkspacePath, Fault> {
    let reason = match services.workspaces.resolve(&services.config.execution.project_dir) {
        Ok(folder) if folder.is_dir() => return Ok(folder),
        Ok(file) => format!("{} is a file.", file.as_str()),
        Err(fault) => fault.message,
    };
    Err(Fault::new(
        Category::Configuration,
        "config.invalid",
        format!("execution.project_dir cannot be used. {reason}"),
    )
    .remedy("Set it to a folder inside the workspace, and restart the server."))
}

/// An environment's interpreter, if it can run on this machine.
pub(super) fn interpreter_in(environment: &Path) -> Option<PathBuf> {
    Layout::NATIVE.interpreters(environment).into_iter().find(|path| which::which(path).is_ok())
}

/// Takes a path, a command's name or an environment's folder.
fn operators(services: &Services, named: &Path) -> Result<PathBuf, Fault> {
    let usable = |path: PathBuf| {
        if path.is_dir() { interpreter_in(&path) } else { which::which(&path).ok().and(Some(path)) }
    };
    let as_command =
        || which::which(named).ok().filter(|found| named.components().count() == 1 && found.is_absolute());
    // An MCP client starts the server in a folder of its own choosing, so the workspace is tried as well.
    let as_path = || std::path::absolute(named).ok().and_then(usable);
    let in_workspace = || usable(services.workspaces.primary().path.join(named));
    as_command().or_else(as_path).or_else(in_workspace).ok_or_else(|| {
        let message = format!("The interpreter {} does not exist or is not executable.", shown(services, named));
        Fault::new(Category::Configuration, "config.invalid", message)
            .remedy("Correct --python, GENXEVO_PYTHON or execution.python, or leave it out to use the project's environment.")
    })
}

fn in_workspace(
    services: &Services,
    folders: &[&Path],
    passed_over: &mut Vec<String>,
) -> Option<(PathBuf, String)> {
    let children = |folder: &Path| {
        names_in(folder).iter().map(|name| folder.join(name)).filter(|it| it.is_dir()).collect::<Vec<_>>()
    };
    let is_environment =
        |path: &PathBuf| path.join("pyvenv.cfg").is_file() || path.join("conda-meta").is_dir();
    let mut rings: Vec<_> = folders.iter().map(|folder| children(folder)).collect();
    // Last come those one folder further down, such as `e2e/.venv`, but not tox's or nox's.
    let is_ordinary =
        |path: &&PathBuf| !is_environment(path) && !path.is_symlink() && !file_name(path).starts_with('.');
    rings.push(
        rings
            .first()?
            .iter()
            .filter(is_ordinary)
            .flat_map(|it| USUAL_NAMES.map(|name| it.join(name)))
            .collect(),
    );

    let mut usable = Vec::new();
    for (distance, ring) in rings.into_iter().enumerate() {
        for environment in ring.into_iter().filter(is_environment) {
            let name = shown(services, &environment);
            let Some(interpreter) = interpreter_in(&environment) else {
                let is_foreign = environment.join(Layout::NATIVE.foreign_folder).is_dir();
                let why = if is_foreign {
                    "it was made on another operating system"
                } else {
                    "its interpreter is missing"
                };
                passed_over.push(format!("{name}: {why}"));
                continue;
            };
            let lacks_pytest =
                !Installation::of(&interpreter).packages().iter().any(|it| it.name == "pytest");
            let rarity =
                USUAL_NAMES.iter().position(|usual| *usual == file_name(&environment)).unwrap_or(usize::MAX);
            usable.push((distance, lacks_pytest, rarity, name, interpreter));
        }
    }
    usable.sort();
    let ((nearest, best_lacks_pytest, _, name, interpreter), others) = usable.split_first()?;
    passed_over.extend(others.iter().map(|(distance, lacks_pytest, _, other, _)| match () {
        () if distance > nearest => format!("{other}: {name} is nearer"),
        () if lacks_pytest > best_lacks_pytest => format!("{other}: it has no pytest"),
        () => format!("{other}: {name} is as near and comes first by name"),
    }));
    Some((
        interpreter.clone(),
        format!("{name} is the workspace's environment nearest to where pytest starts."),
    ))
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn active() -> Option<(PathBuf, String)> {
    ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().find_map(|variable| {
        let folder = PathBuf::from(process_environment(variable)?);
        let interpreter = interpreter_in(&folder).filter(|path| path.is_absolute())?;
        Some((
            interpreter,
            format!("The workspace has no usable environment, and {variable} names this one."),
        ))
    })
}

fn on_path(services: &Services, folders: &[&Path]) -> Option<(PathBuf, String)> {
    let search = std::env::var_os("PATH")?;
    // A relative entry would let the folder that the server starts in supply the interpreter.
    let entries =
        std::env::split_paths(&search).filter(|entry| entry.is_absolute() && !entry.ends_with("WindowsApps"));
    let commands = entries.flat_map(|entry| Layout::NATIVE.commands.map(|name| entry.join(name)));
    commands.filter(|path| which::which(path).is_ok()).find_map(|path| {
        let reason = "The workspace has no usable environment, so this is the first Python on PATH";
        match managed::pyenv_root(&path) {
            Some(root) => managed::pyenv_choice(root, folders).map(|(interpreter, version)| {
                (interpreter, format!("{reason}: pyenv's {version}, behind {}.", shown(services, &path)))
            }),
            None => Some((path, format!("{reason}."))),
        }
    })
}
