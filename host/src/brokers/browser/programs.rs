//! Finding browsers and their drivers.

use std::{
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use genxevo_wire::{Fault, browser::BrowserKind, toolchain::Program};
use tokio::io::AsyncReadExt;

use crate::{
    config::Config,
    platform::{browsers, process::ProcessTree},
};

/// A browser or driver, and how to find it.
pub struct Wanted<'a> {
    name: &'static str,
    commands: &'static [&'static str],
    setting: &'static str,
    configured: Option<&'a Path>,
    install: &'static str,
}

/// The browser of that kind, and then its driver.
pub fn wanted(config: &Config, kind: BrowserKind) -> [Wanted<'_>; 2] {
    let settings = &config.browser;
    match kind {
        BrowserKind::Chrome => [
            Wanted {
                name: "chrome",
                commands: &[
                    "google-chrome",
                    "google-chrome-stable",
                    "chromium",
                    "chromium-browser",
                    "chrome",
                ],
                setting: "chrome_binary",
                configured: settings.chrome_binary.as_deref(),
                install: "Install Chrome or Chromium (on Debian: apt install chromium)",
            },
            Wanted {
                name: "chromedriver",
                commands: &["chromedriver"],
                setting: "chromedriver",
                configured: settings.chromedriver.as_deref(),
                install: "Install the chromedriver of the browser's version (on Debian: apt install chromium-driver)",
            },
        ],
        BrowserKind::Firefox => [
            Wanted {
                name: "firefox",
                commands: &["firefox", "firefox-esr"],
                setting: "firefox_binary",
                configured: settings.firefox_binary.as_deref(),
                install: "Install Firefox (on Debian: apt install firefox-esr)",
            },
            Wanted {
                name: "geckodriver",
                commands: &["geckodriver"],
                setting: "geckodriver",
                configured: settings.geckodriver.as_deref(),
                install: "Install geckodriver (cargo install geckodriver --locked)",
            },
        ],
    }
}

impl Wanted<'_> {
    pub fn find(&self) -> Result<PathBuf, Fault> {
        let Self { name, setting, install, .. } = self;
        let code =
            if name.ends_with("driver") { "browser.driver_not_found" } else { "browser.binary_not_found" };
        if let Some(path) = self.configured {
            return which::which(path).map_err(|_| {
                let message = format!(
                    "The {name} that the operator named, {}, is not an executable file.",
                    path.display()
                );
                Fault::environment(code, message)
                    .remedy(format!("Correct [browser] {setting}, and restart the server."))
            });
        }
        let on_path =
            self.commands.iter().filter_map(|command| which::which_all_global(command).ok()).flatten();
        let installed = if name.ends_with("driver") { Vec::new() } else { browsers::installed_paths(name) };
        // A relative entry of PATH would run a program out of the project.
        on_path.chain(installed).find(|path| path.is_absolute() && path.is_file()).ok_or_else(|| {
            Fault::environment(code, format!("No {name} was found on PATH."))
                .remedy(format!("{install}, or have the operator name it in [browser] {setting}."))
        })
    }

    async fn describe(&self) -> Program {
        let path = self.find().ok();
        let version = match &path {
            Some(path) if browsers::prints_version(self.name) => version_of(path).await,
            _ => None,
        };
        Program { name: self.name.to_owned(), path: path.map(|path| path.display().to_string()), version }
    }
}

/// Both browsers and both drivers. One that was not found has no path.
pub async fn programs(config: &Config) -> Vec<Program> {
    let all = [BrowserKind::Chrome, BrowserKind::Firefox].map(|kind| wanted(config, kind));
    futures_util::future::join_all(all.iter().flatten().map(Wanted::describe)).await
}

async fn version_of(path: &Path) -> Option<String> {
    let mut tree = ProcessTree::spawn(Command::new(path).arg("--version")).ok()?;
    let (mut stdout, mut output) = (tree.stdout.take()?.take(4096), String::new());
    tokio::time::timeout(Duration::from_secs(15), stdout.read_to_string(&mut output)).await.ok()?.ok()?;
    let is_version =
        |word: &&str| word.contains('.') && word.starts_with(|first: char| first.is_ascii_digit());
    output.split_whitespace().find(is_version).map(str::to_owned)
}
