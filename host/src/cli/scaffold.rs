//! `genxevo component new`: a crate that carries the SDK and WIT of this very binary.

use std::{fs, io, path::Path};

use anyhow::{Context, anyhow, bail};
use include_dir::{Dir, DirEntry, include_dir};

use crate::catalog::{check_component_name, refuse_built_in};

static TEMPLATE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../sdk/template");
const PLACEHOLDER: &str = "component-name";
const WORKSPACE_MANIFEST: &str = include_str!("../../../Cargo.toml");

/// Copied under `genxevo/` at the paths that they have here, since they refer to each other by those.
static CARRIED: [(&str, Dir); 4] = [
    ("wit", include_dir!("$CARGO_MANIFEST_DIR/../wit")),
    ("sdk/component", include_dir!("$CARGO_MANIFEST_DIR/../sdk/component")),
    ("sdk/page", include_dir!("$CARGO_MANIFEST_DIR/../sdk/page")),
    ("sdk/python", include_dir!("$CARGO_MANIFEST_DIR/../sdk/python")),
];

pub(super) fn create(name: &str) -> anyhow::Result<()> {
    check_component_name(name).map_err(|rule| anyhow!("`{name}` cannot be used: {rule}."))?;
    refuse_built_in(name)?;
    match fs::create_dir(name) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            bail!("./{name} exists already; choose another name or move it.")
        }
        created => created.with_context(|| format!("./{name} cannot be made"))?,
    }
    write_crate(name).with_context(|| format!("./{name} cannot be written"))?;
    let wasm = format!("target/wasm32-wasip2/release/{}.wasm", name.replace('-', "_"));
    println!(
        "Made ./{name}; its tool is in src/lib.rs. Next:\n\n  cd {name}\n  cargo test\n  rustup target add wasm32-wasip2\n  \
         cargo build --release --target wasm32-wasip2\n  genxevo component add {wasm} --grant workspace"
    );
    Ok(())
}

fn write_crate(name: &str) -> anyhow::Result<()> {
    let folder = Path::new(name);
    write_template(&TEMPLATE, name)?;
    fs::write(folder.join(".gitignore"), "/target\n")?;
    let carried = folder.join("genxevo");
    for (path, files) in &CARRIED {
        fs::create_dir_all(carried.join(path))?;
        files.extract(carried.join(path))?;
    }
    fs::write(carried.join("LICENSE"), include_str!("../../../LICENSE"))?;

    // The carried crates inherit versions from their workspace, so that comes along, less the other members.
    let mut manifest: toml::Table = WORKSPACE_MANIFEST.parse()?;
    manifest.retain(|key, _| key == "workspace");
    let workspace =
        manifest.get_mut("workspace").and_then(toml::Value::as_table_mut).context("no workspace")?;
    workspace.insert("members".into(), vec!["sdk/*", "wit/wire"].into());
    Ok(fs::write(carried.join("Cargo.toml"), manifest.to_string())?)
}

fn write_template(folder: &Dir, name: &str) -> io::Result<()> {
    fs::create_dir_all(Path::new(name).join(folder.path()))?;
    folder.entries().iter().try_for_each(|entry| match entry {
        DirEntry::Dir(inner) => write_template(inner, name),
        DirEntry::File(file) => {
            // A manifest under its real name would make cargo take the template for a package.
            let path = file.path().to_string_lossy().replace(".toml.in", ".toml");
            fs::write(
                Path::new(name).join(path),
                String::from_utf8_lossy(file.contents()).replace(PLACEHOLDER, name),
            )
        }
    })
}
