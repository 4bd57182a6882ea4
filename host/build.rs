//! Builds the six built-in components for WASI and writes the table that embeds them.

use std::{
    env,
    error::Error,
    fmt::Write,
    fs,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

use sha2::{Digest, Sha256};

const TARGET: &str = "wasm32-wasip2";
const COMPONENTS: [&str; 6] = ["status", "discover", "browse", "locate", "run", "verify"];
/// Settings meant for the host's build, which would break or lint the nested one.
const OUTER_SETTINGS: [&str; 5] = [
    "RUSTFLAGS",
    "CARGO_ENCODED_RUSTFLAGS",
    "RUSTC_WORKSPACE_WRAPPER",
    "CLIPPY_ARGS",
    "CARGO_BUILD_BUILD_DIR",
];

fn main() -> ExitCode {
    match embed_components() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn embed_components() -> Result<(), Box<dyn Error>> {
    for input in ["../capabilities", "../sdk", "../wit", "../Cargo.toml", "../Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
    }
    // `include_dir!` does not tell cargo what it read.
    for embedded in ["manifests", "prompts", "recorder", "../tests/shop"] {
        println!("cargo::rerun-if-changed={embedded}");
    }
    require_target()?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let built = build_components(&out)?;
    let mut table = String::from("&[\n");
    for name in COMPONENTS {
        let wasm = fs::read(built.join(format!("genxevo_{name}.wasm")))?;
        let sha256: String = Sha256::digest(&wasm).iter().map(|byte| format!("{byte:02x}")).collect();
        // A copy, so that the bytes and their hash stay together whatever a later build does.
        let copy = out.join(format!("{name}.wasm"));
        fs::write(&copy, wasm)?;
        writeln!(table, "BuiltIn {{ name: {name:?}, sha256: {sha256:?}, wasm: include_bytes!({copy:?}) }},")?;
    }
    Ok(fs::write(out.join("built_ins.rs"), table + "]")?)
}

fn require_target() -> Result<(), Box<dyn Error>> {
    let answer =
        Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", TARGET]).output()?;
    if Path::new(String::from_utf8(answer.stdout)?.trim()).is_dir() {
        return Ok(());
    }
    Err(format!("genxevo's components need Rust's {TARGET} target. Install it with:\n\n    rustup target add {TARGET}\n").into())
}

fn build_components(out: &Path) -> Result<PathBuf, Box<dyn Error>> {
    // OUT_DIR is <target>/<profile>/build/<package>/out. Sharing the outer build's folder would deadlock.
    let target_dir = out.ancestors().nth(4).unwrap_or(out).join("components");
    let profile = if env::var("PROFILE")? == "release" { "component" } else { "component-dev" };
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args(["build", "--lib", "--target", TARGET, "--profile", profile, "--target-dir"]).arg(&target_dir);
    cargo.args(COMPONENTS.map(|name| format!("--package=genxevo-{name}")));
    for setting in OUTER_SETTINGS {
        cargo.env_remove(setting);
    }
    if !cargo.status()?.success() {
        return Err("the components did not build".into());
    }
    Ok(target_dir.join(TARGET).join(profile))
}
