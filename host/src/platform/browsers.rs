//! Where each system keeps its browsers, and what they need in order to start.

use std::{env, path::PathBuf};

/// The usual places of a browser that is not on the search path. `chrome` or `firefox`.
pub fn installed_paths(browser: &str) -> Vec<PathBuf> {
    let (macos, windows) = match browser {
        "chrome" => {
            ("Google Chrome.app/Contents/MacOS/Google Chrome", r"Google\Chrome\Application\chrome.exe")
        }
        _ => ("Firefox.app/Contents/MacOS/firefox", r"Mozilla Firefox\firefox.exe"),
    };
    if cfg!(target_os = "macos") {
        vec![PathBuf::from("/Applications").join(macos)]
    } else if cfg!(windows) {
        let folders =
            ["ProgramFiles", "ProgramFiles(x86)", "LocalAppData"].into_iter().filter_map(env::var_os);
        folders.map(|folder| PathBuf::from(folder).join(windows)).collect()
    } else {
        Vec::new()
    }
}

/// The folders that may hold Firefox's `profiles.ini`.
pub fn firefox_homes() -> Vec<PathBuf> {
    let below_home = [
        ".mozilla/firefox",
        ".config/mozilla/firefox",
        "snap/firefox/common/.mozilla/firefox",
        "Library/Application Support/Firefox",
        "AppData/Roaming/Mozilla/Firefox",
    ];
    env::home_dir().map(|home| below_home.map(|folder| home.join(folder)).into()).unwrap_or_default()
}

/// On Windows, `chrome --version` opens a window and prints nothing.
pub fn prints_version(program: &str) -> bool {
    !(cfg!(windows) && program == "chrome")
}

pub fn has_display() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

/// Chromium refuses to start its sandbox as root.
pub fn is_root() -> bool {
    #[cfg(unix)]
    return rustix::process::geteuid().is_root();
    #[cfg(not(unix))]
    false
}
