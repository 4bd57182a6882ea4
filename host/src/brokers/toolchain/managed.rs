//! Interpreters that Poetry, Pipenv and pyenv keep outside a project, found without running those tools.

use std::path::{Path, PathBuf};

use base64::{Engine, prelude::BASE64_URL_SAFE};
use etcetera::BaseStrategy;
use sha2::{Digest, Sha256};

use super::{choice::interpreter_in, names_in, small_text};
use crate::{config::process_environment, platform::python::Layout};

/// The interpreter of the environment that belongs to the project in a folder.
pub(super) fn environment_of(project: &Path) -> Option<(PathBuf, String)> {
    let of_poetry =
        || poetry(project).filter(|_| project.join("pyproject.toml").is_file()).zip(Some("Poetry"));
    let of_pipenv = project.join("Pipfile").is_file().then(|| pipenv(project)).flatten().zip(Some("Pipenv"));
    let (interpreter, tool) = of_pipenv.or_else(of_poetry)?;
    Some((interpreter, format!("It is the environment that {tool} keeps for this project.")))
}

fn folder_from(variable: &str) -> Option<PathBuf> {
    process_environment(variable).map(PathBuf::from).filter(|folder| folder.is_absolute())
}

fn first_fitting(home: &Path, fits: impl Fn(&str) -> bool) -> Option<PathBuf> {
    names_in(home).iter().rev().filter(|name| fits(name)).find_map(|name| interpreter_in(&home.join(name)))
}

/// Pipenv notes the project's folder in each environment.
fn pipenv(project: &Path) -> Option<PathBuf> {
    let usual = Layout::NATIVE.pipenv_home;
    let home = folder_from("WORKON_HOME").or_else(|| Some(etcetera::home_dir().ok()?.join(usual)))?;
    first_fitting(&home, |name| {
        small_text(&home.join(name).join(".project")).is_some_and(|it| Path::new(it.trim()) == project)
    })
}

/// Poetry names an environment `NAME-HASH-pyX.Y`, after a hash of the project's folder.
fn poetry(project: &Path) -> Option<PathBuf> {
    let inside = Layout::NATIVE.poetry_cache;
    let usual = || Some(etcetera::base_strategy::choose_native_strategy().ok()?.cache_dir().join(inside));
    let cache = || Some(folder_from("POETRY_CACHE_DIR").or_else(usual)?.join("virtualenvs"));
    let home = folder_from("POETRY_VIRTUALENVS_PATH").or_else(cache)?;
    let folder = Layout::NATIVE.normcase(project.to_str()?);
    let mark = format!("-{}-py", BASE64_URL_SAFE.encode(&Sha256::digest(folder)[..6]));
    first_fitting(&home, |name| name.contains(&mark))
}

/// pyenv's folder, when the command is one of its shims.
pub(super) fn pyenv_root(command: &Path) -> Option<&Path> {
    command
        .parent()
        .filter(|folder| folder.ends_with("shims"))?
        .parent()
        .filter(|root| root.join("versions").is_dir())
}

/// The interpreter behind the shim and its version's name; `None` when pyenv would hand over to the system's.
pub(super) fn pyenv_choice(root: &Path, folders: &[&Path]) -> Option<(PathBuf, String)> {
    let local =
        || folders.first()?.ancestors().find_map(|folder| small_text(&folder.join(".python-version")));
    let wanted = process_environment("PYENV_VERSION")
        .and_then(|name| name.into_string().ok())
        .or_else(local)
        .or_else(|| small_text(&root.join("version")))?;
    // The wish is only compared with the installed names, so a project's file cannot lead anywhere else.
    let installed = names_in(&root.join("versions"));
    wanted.split([':', ' ', '\r', '\n']).filter(|wish| !wish.is_empty()).find_map(|wish| {
        let patch = |name: &String| match name.strip_prefix(wish)? {
            "" => Some(u32::MAX),
            rest => rest.strip_prefix('.')?.parse().ok(),
        };
        let (_, name) = installed.iter().filter_map(|name| Some((patch(name)?, name))).max()?;
        Some((interpreter_in(&root.join("versions").join(name))?, name.clone()))
    })
}
