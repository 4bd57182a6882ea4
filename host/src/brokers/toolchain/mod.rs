//! The `toolchain` broker: the interpreter that a run would use, its packages, and the browsers.
//!
//! No interpreter is ever started here. A workspace's own `.venv/bin/python` is project code, and any other
//! would load `.pth` files or obey `.python-version`, so all is read from names and small text files.

mod choice;
mod installation;
mod managed;

use std::path::Path;

pub use choice::{ChosenInterpreter, choose_interpreter, project_folder};
use genxevo_wire::{
    Fault,
    toolchain::{DescribeToolchain, Interpreter, Toolchain},
};

use self::installation::Installation;
use super::{Call, Serve};
use crate::Services;

impl Serve for DescribeToolchain {
    async fn serve(self, call: &Call) -> Result<Toolchain, Fault> {
        let services = call.services.clone();
        let python = tokio::task::spawn_blocking(move || describe_python(&services));
        let programs = super::browser::programs(&call.services.config).await;
        Ok(Toolchain { programs, ..python.await.map_err(Fault::internal)? })
    }
}

/// All of the toolchain but the browsers.
pub fn describe_python(services: &Services) -> Toolchain {
    let configured = &services.config.execution.project_dir;
    let project_dir =
        services.workspaces.resolve(configured).map_or(configured.clone(), |it| it.as_str().into());
    let toolchain = Toolchain { project_dir, system: std::env::consts::OS.into(), ..Toolchain::default() };
    let ChosenInterpreter { path, reason, passed_over } = match choose_interpreter(services) {
        Ok(chosen) => chosen,
        Err(problem) => return Toolchain { problem: Some(problem), ..toolchain },
    };
    let installation = Installation::of(&path);
    Toolchain {
        packages: installation.packages(),
        packages_known: !installation.sites.is_empty(),
        interpreter: Some(Interpreter {
            path: shown(services, &path),
            version: installation.version,
            reason,
            passed_over,
        }),
        ..toolchain
    }
}

/// A workspace path where it is one.
fn shown(services: &Services, path: &Path) -> String {
    let inside = services.workspaces.roots().iter().find_map(|root| {
        let relative = path.strip_prefix(&root.path).or(path.strip_prefix(&root.spelled)).ok()?;
        Some(root.display(&relative.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/")))
    });
    inside.unwrap_or_else(|| path.display().to_string())
}

/// The names in a folder, sorted; none when it cannot be read.
fn names_in(folder: &Path) -> Vec<String> {
    const MOST: usize = 20_000;
    let entries = std::fs::read_dir(folder).into_iter().flatten().take(MOST);
    let mut names: Vec<_> = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
    names.sort_unstable();
    names
}

/// A small regular file's text. Opening a FIFO would hang.
fn small_text(path: &Path) -> Option<String> {
    path.metadata().ok().filter(|found| found.is_file() && (1..64 << 10).contains(&found.len()))?;
    Some(String::from_utf8_lossy(&std::fs::read(path).ok()?).trim_start_matches('\u{feff}').to_owned())
}
