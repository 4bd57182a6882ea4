//! Workspace paths as text. The first root is the empty path, and another root is `@name`.

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// A folder as replies show it.
pub fn shown(folder: &str) -> String {
    if folder.is_empty() { ".".to_owned() } else { folder.to_owned() }
}

/// The inverse of [`shown`].
pub fn folder(shown: &str) -> &str {
    if shown == "." { "" } else { shown.trim_end_matches('/') }
}

/// The rest of a path that is the folder or lies in it.
pub fn relative<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    match path.strip_prefix(folder)? {
        rest if folder.is_empty() || rest.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

pub fn is_within(path: &str, folder: &str) -> bool {
    relative(path, folder).is_some()
}

/// A path as a project's file spells it, from the folder of that file. `None` when it leaves the workspace.
pub fn join(folder: &str, written: &str) -> Option<String> {
    if written.starts_with(['/', '\\']) || written.contains(':') {
        return None;
    }
    let mut parts: Vec<_> = folder.split('/').filter(|part| !part.is_empty()).collect();
    for part in written.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            part => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The deepest folder that holds both.
pub fn common<'a>(one: &'a str, other: &str) -> &'a str {
    let mut folder = one;
    while !is_within(other, folder) {
        folder = parent(folder);
    }
    folder
}

/// Python's `fnmatch`.
pub fn matches(pattern: &str, text: &str) -> bool {
    let mut pattern = pattern.to_owned();
    while pattern.contains("**") {
        pattern = pattern.replace("**/", "*").replace("**", "*");
    }
    // Each star multiplies the time that a mismatch takes.
    pattern.matches('*').count() <= 4
        && glob::Pattern::new(&pattern).is_ok_and(|pattern| pattern.matches(text))
}
