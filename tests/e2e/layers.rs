//! The rules of docs/architecture.md that the compiler does not hold by itself.

use std::{fs, path::Path};

use crate::support::repository;

/// The Rust files below a folder, by their path from the repository's root.
fn sources(folder: &str) -> Vec<(String, String)> {
    let files = ignore::Walk::new(repository().join(folder)).map(|entry| entry.unwrap().into_path());
    let files = files.filter(|path| path.extension().is_some_and(|extension| extension == "rs"));
    let name = |path: &Path| path.strip_prefix(repository()).unwrap().to_string_lossy().replace('\\', "/");
    files.map(|path| (name(&path), fs::read_to_string(path).unwrap())).collect()
}

fn our_dependencies(package: &Path) -> Vec<String> {
    let manifest: toml::Table = fs::read_to_string(package.join("Cargo.toml")).unwrap().parse().unwrap();
    manifest["dependencies"]
        .as_table()
        .unwrap()
        .keys()
        .filter(|name| name.starts_with("genxevo"))
        .cloned()
        .collect()
}

#[test]
fn the_host_and_the_components_share_only_the_wire() {
    assert_eq!(our_dependencies(&repository().join("host")), ["genxevo-wire"]);
    assert!(our_dependencies(&repository().join("wit/wire")).is_empty());
    let libraries = ["genxevo-sdk", "genxevo-page", "genxevo-python", "genxevo-diagnosis"];
    for capability in fs::read_dir(repository().join("capabilities")).unwrap() {
        for dependency in our_dependencies(&capability.unwrap().path()) {
            assert!(libraries.contains(&dependency.as_str()), "a capability depends on {dependency}");
        }
    }
}

#[test]
fn each_library_and_authority_stays_in_its_module() {
    let rules: [(&str, &[&str]); 13] = [
        ("rmcp::", &["mcp/"]),
        ("wasmtime::", &["sandbox/"]),
        ("wasmtime_wasi::", &["sandbox/"]),
        ("thirtyfour::", &["brokers/browser/"]),
        ("rustix::", &["platform/"]),
        ("process_wrap::", &["platform/"]),
        ("os::unix", &["platform/"]),
        ("os::windows", &["platform/"]),
        ("(windows)", &["platform/"]),
        ("(unix)", &["platform/"]),
        ("target_os", &["platform/"]),
        ("EXE_EXTENSION", &["platform/"]),
        ("Sealer::", &["invoker.rs", "envelope/", "fuzz/"]),
    ];
    for (path, text) in sources("host/src") {
        let code = text.split("#[cfg(test)]").next().unwrap();
        for (name, homes) in rules {
            let is_home = homes.iter().any(|home| path.starts_with(&format!("host/src/{home}")));
            assert!(is_home || !code.contains(name), "{path} uses {name}, which belongs in {homes:?}");
        }
    }
}

#[test]
fn nothing_below_the_invoker_knows_of_the_adapters() {
    for folder in ["brokers", "catalog", "config", "envelope", "policy", "sandbox"] {
        for (path, text) in sources(&format!("host/src/{folder}")) {
            assert!(
                ["cli::repair", "crate::cli", "mcp::", "invoker::"].iter().all(|upper| !text.contains(upper)),
                "{path}"
            );
        }
    }
}

#[test]
fn the_top_level_has_only_the_known_folders() {
    let entries = ignore::WalkBuilder::new(repository()).max_depth(Some(1)).require_git(false).build();
    let folders = entries.map(Result::unwrap).filter(|entry| entry.depth() == 1 && entry.path().is_dir());
    let mut names: Vec<_> = folders.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.sort();
    assert_eq!(names, ["capabilities", "docs", "host", "sdk", "tests", "wit"]);
}
