//! Finding pytest's configuration as pytest would, but never above the workspace.

use std::{ffi::OsString, path::Path};

use super::plan::{as_spelled, from_folder};
use crate::{Services, policy::WorkspacePath};

/// pytest's configuration files in its order of preference, each with the text that makes it count.
const CONFIGURATION_FILES: [(&str, &str); 7] = [
    ("pytest.toml", ""),
    (".pytest.toml", ""),
    ("pytest.ini", ""),
    (".pytest.ini", ""),
    ("pyproject.toml", "[tool.pytest"),
    ("tox.ini", "[pytest]"),
    ("setup.cfg", "[tool:pytest]"),
];

/// Left to itself, pytest would look for configuration and `conftest.py` above the workspace too.
pub fn arguments(
    services: &Services,
    project: &WorkspacePath,
    selected: &[&WorkspacePath],
    scratch: &Path,
) -> Vec<OsString> {
    let root = selected.first().copied().unwrap_or(project).root();
    let option = |name: &str, path: &Path| {
        let mut option = OsString::from(name);
        option.push(from_folder(project, path));
        option
    };
    let is_configuration =
        |argument: &String| argument.starts_with("-c") || argument.starts_with("--config-file");
    if services.config.execution.pytest_args.iter().any(is_configuration) {
        return vec![option("--confcutdir=", &root.path)];
    }

    let mut starts: Vec<_> = selected.iter().map(|path| as_spelled(path)).collect();
    let first = starts.first().cloned().unwrap_or_else(|| project.absolute());
    let common = first.ancestors().find(|folder| starts.iter().all(|start| start.starts_with(folder)));
    let common = common.filter(|folder| folder.starts_with(&root.path)).unwrap_or(&root.path).to_owned();
    starts.insert(0, common.clone());
    let mut folders = starts
        .iter()
        .flat_map(|start| start.ancestors())
        .filter_map(|folder| folder.strip_prefix(&root.path).ok());
    let found = folders.find_map(|folder| {
        CONFIGURATION_FILES.iter().find_map(|(name, mark)| {
            let file = services
                .workspaces
                .admit(root, &folder.join(name).to_string_lossy().replace('\\', "/"))
                .ok()?;
            let counts = String::from_utf8_lossy(&file.read(1 << 20).ok()?)
                .lines()
                .any(|line| line.trim_start().starts_with(mark));
            (counts || mark.is_empty()).then(|| (root.path.join(folder).join(name), root.path.join(folder)))
        })
    });
    let (file, top) = found.unwrap_or_else(|| {
        let top = if common.starts_with(project.absolute()) { project.absolute() } else { root.path.clone() };
        (scratch.join("pytest.ini"), top)
    });
    vec![
        "-c".into(),
        from_folder(project, &file).into(),
        option("--rootdir=", &top),
        option("--confcutdir=", &top),
    ]
}
