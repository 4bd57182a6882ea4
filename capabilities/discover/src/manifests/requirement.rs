//! One declared dependency, and whether a version meets it.

use pep440_rs::{Version, VersionSpecifiers};

#[derive(Debug, Clone, PartialEq)]
pub struct Requirement {
    /// In the normal form of PEP 503.
    pub name: String,
    /// The versions as written; `*` for any.
    pub declared: String,
    /// The same in PEP 440, with `||` between alternatives.
    pub specifiers: String,
    pub marker: Option<String>,
    /// The extra, group or further file that it belongs to, unless it is always required.
    pub group: Option<String>,
    pub source: String,
}

/// What environment markers are evaluated against.
pub struct Platform<'a> {
    pub python: Option<&'a str>,
    /// As Rust names it: `linux`, `macos` or `windows`.
    pub system: &'a str,
}

pub fn normal_name(name: &str) -> String {
    name.to_lowercase().split(['-', '_', '.']).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-")
}

/// Whether it names a folder, an archive or a URL, and so no package.
pub fn is_location(text: &str) -> bool {
    text.starts_with(['.', '{', '$'])
        || text.contains(['/', '\\'])
        || text.starts_with("file:")
        || is_archive(text)
}

fn is_archive(name: &str) -> bool {
    [".whl", ".zip", ".tar.gz", ".tgz", ".tar.bz2"].iter().any(|ending| name.ends_with(ending))
}

impl Requirement {
    pub fn new(name: &str, declared: &str, source: &str, group: Option<&str>) -> Self {
        let declared = if declared.trim().is_empty() { "*" } else { declared.trim() };
        let alternatives = declared.split('|').filter(|alternative| !alternative.trim().is_empty());
        Self {
            name: normal_name(name),
            declared: declared.to_owned(),
            specifiers: alternatives.map(standard_form).collect::<Vec<_>>().join("||"),
            marker: None,
            group: group.map(str::to_owned),
            source: source.to_owned(),
        }
    }

    /// Reads PEP 508, and pip's `URL#egg=name`.
    pub fn parse(text: &str, source: &str, group: Option<&str>) -> Option<Self> {
        let (text, marker) =
            text.split_once(';').map_or((text, None), |(text, marker)| (text, Some(marker.trim())));
        let text = text.trim();
        let end_of_name =
            |text: &str| text.find(|letter: char| !letter.is_ascii_alphanumeric() && !"-_.".contains(letter));
        let (name, rest) = match text.split_once("#egg=") {
            Some((_, egg)) => (&egg[..end_of_name(egg).unwrap_or(egg.len())], ""),
            None => text.split_at(end_of_name(text).unwrap_or(text.len())),
        };
        let rest = rest.trim_start();
        let rest = if rest.starts_with('[') { rest.split_once(']')?.1 } else { rest };
        let versions =
            if rest.trim_start().starts_with('@') { "" } else { rest.trim_matches([' ', '\t', '(', ')']) };
        let versions: String = versions.split_whitespace().collect();
        let is_valid = name.starts_with(|letter: char| letter.is_ascii_alphanumeric())
            && !is_archive(name)
            && (versions.is_empty() || versions.parse::<VersionSpecifiers>().is_ok());
        is_valid
            .then(|| Self { marker: marker.map(str::to_owned), ..Self::new(name, &versions, source, group) })
    }

    /// `None` when either side is not a version that can be compared.
    pub fn allows(&self, version: &str) -> Option<bool> {
        let mut answers = self.specifiers.split("||").map(|specifiers| satisfies(version, specifiers));
        answers.try_fold(false, |any, answer| Some(any | answer?))
    }

    /// Whether its marker holds; `None` when that cannot be told.
    pub fn applies(&self, platform: &Platform) -> Option<bool> {
        let Some(marker) = &self.marker else { return Some(true) };
        if marker.contains('(') {
            return None;
        }
        let all_hold =
            |clauses: &str| clauses.split(" and ").try_fold(true, |all, it| Some(all & holds(it, platform)?));
        marker.split(" or ").try_fold(false, |any, clauses| Some(any | all_hold(clauses)?))
    }
}

pub fn satisfies(version: &str, specifiers: &str) -> Option<bool> {
    if specifiers.is_empty() {
        return Some(true);
    }
    Some(specifiers.parse::<VersionSpecifiers>().ok()?.contains(&version.parse::<Version>().ok()?))
}

fn holds(clause: &str, platform: &Platform) -> Option<bool> {
    let (variable, rest) = clause.trim().split_at(clause.trim().find(['<', '>', '=', '!', '~'])?);
    let (operator, value) = rest.split_once(['"', '\''])?;
    let (operator, value) = (operator.trim(), value.trim_end_matches(['"', '\'']));
    let system = ["windows", "macos", "linux"].iter().position(|system| *system == platform.system);
    let actual = match variable.trim() {
        "python_full_version" => return satisfies(platform.python?, &format!("{operator}{value}")),
        "python_version" => {
            let short: Vec<_> = platform.python?.split('.').take(2).collect();
            return satisfies(&short.join("."), &format!("{operator}{value}"));
        }
        "sys_platform" => ["win32", "darwin", "linux"][system?],
        "platform_system" => ["Windows", "Darwin", "Linux"][system?],
        "os_name" => ["nt", "posix", "posix"][system?],
        _ => return None,
    };
    ["==", "!="].contains(&operator).then_some((actual == value) == (operator == "=="))
}

/// Turns Poetry's `^1.2` and `~1.2`, conda's `=1.2` and a bare version into PEP 440.
fn standard_form(constraint: &str) -> String {
    let mut clauses: Vec<String> = Vec::new();
    for word in constraint.split([',', ' ']).filter(|word| !word.is_empty()) {
        match clauses.last_mut() {
            Some(operator) if operator.ends_with(['<', '>', '=', '^', '~']) => operator.push_str(word),
            _ => clauses.push(word.to_owned()),
        }
    }
    let convert = |clause: &String| {
        let version = clause.trim_start_matches(['^', '~', '=']);
        let numbers: Vec<u64> = version.split('.').map_while(|number| number.parse().ok()).collect();
        let below_next = |index: usize| {
            let raised = numbers.iter().take(index + 1).enumerate();
            let raised: Vec<_> =
                raised.map(|(at, number)| number.saturating_add((at == index).into()).to_string()).collect();
            format!(">={version},<{}", raised.join("."))
        };
        let last = numbers.len().saturating_sub(1);
        match &clause[..clause.len() - version.len()] {
            "^" => below_next(numbers.iter().position(|number| *number > 0).unwrap_or(last)),
            "~" => below_next(last.min(1)),
            "=" => {
                format!("=={}.*", version.split('=').next().unwrap_or(version).trim_end_matches(['.', '*']))
            }
            "" if version.starts_with(|letter: char| letter.is_ascii_digit()) => format!("=={version}"),
            _ => clause.clone(),
        }
    };
    clauses.iter().filter(|clause| *clause != "*").map(convert).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_dialect_of_versions_is_compared() {
        for (declared, inside, outside) in [
            ("^4.1.2", "4.9", "5.0"),
            ("^0.3", "0.3.9", "0.4"),
            ("~4.1", "4.1.7", "4.2"),
            ("~=4.1", "4.9", "5"),
            ("=4.1", "4.1.3", "4.10"),
            ("=4.1.0=py_0", "4.1.0", "4.1.1"),
            ("4.1.0", "4.1", "4.1.1"),
            (">= 3.8 < 4", "3.12", "4.0"),
            ("^2.7 || ^3.6", "3.12", "3.5"),
        ] {
            let requirement = Requirement::new("a", declared, "file", None);
            assert_eq!(
                (requirement.allows(inside), requirement.allows(outside)),
                (Some(true), Some(false)),
                "{declared}"
            );
        }
    }

    #[test]
    fn markers_are_evaluated_or_left_open() {
        let platform = Platform { python: Some("3.10.4"), system: "linux" };
        for (marker, expected) in [
            ("python_version < '3.9'", Some(false)),
            ("python_version<=\"3.10\" and os_name != 'nt'", Some(true)),
            ("sys_platform == 'win32' or platform_system == 'Darwin'", Some(false)),
            ("platform_machine == 'arm64'", None),
        ] {
            let requirement = Requirement::parse(&format!("a ; {marker}"), "file", None).unwrap();
            assert_eq!(requirement.applies(&platform), expected, "{marker}");
        }
    }
}
