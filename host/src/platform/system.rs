//! The user's folders, path spelling and signals.

use std::{
    io,
    path::{Path, PathBuf},
};

use etcetera::BaseStrategy;

use crate::config::process_environment;

/// Holds compiled components and whatever else can be made again.
pub fn cache_folder() -> Option<PathBuf> {
    let standard = || Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("genxevo"));
    process_environment("GENXEVO_CACHE_DIR").map_or_else(standard, |folder| std::path::absolute(folder).ok())
}

/// Holds the components that the operator installed.
pub fn data_folder() -> Option<PathBuf> {
    let standard = || Some(etcetera::choose_base_strategy().ok()?.data_dir().join("genxevo"));
    process_environment("GENXEVO_DATA_DIR").map_or_else(standard, |folder| std::path::absolute(folder).ok())
}

/// The path with links resolved, and without the verbatim prefix that Windows programs such as Python dislike.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    let real = path.canonicalize()?;
    let on_a_drive =
        real.to_str().and_then(|text| text.strip_prefix(r"\\?\")).filter(|rest| rest.get(1..2) == Some(":"));
    Ok(on_a_drive.map_or_else(|| real.clone(), PathBuf::from))
}

/// Makes a symbolic link.
pub fn link_to_file(target: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(not(unix))]
    return std::os::windows::fs::symlink_file(target, link);
}

/// Completes when the process is asked to end, by Ctrl-C or by whoever started it.
pub async fn termination() {
    #[cfg(unix)]
    let asked = async {
        use tokio::signal::unix::{SignalKind, signal};
        let (mut terminate, mut hang_up) = (signal(SignalKind::terminate())?, signal(SignalKind::hangup())?);
        tokio::select! {
            interrupted = tokio::signal::ctrl_c() => interrupted,
            _ = terminate.recv() => Ok(()),
            _ = hang_up.recv() => Ok(()),
        }
    };
    #[cfg(not(unix))]
    let asked = tokio::signal::ctrl_c();
    if asked.await.is_err() {
        std::future::pending().await
    }
}
