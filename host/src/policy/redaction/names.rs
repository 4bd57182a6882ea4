//! Which names stand for secrets, and which values under them are harmless all the same.

use std::sync::{LazyLock, OnceLock};

use regex::Regex;

use super::pattern;

/// Secret wherever they occur in a name, with its separators removed.
#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "password", "passwd", "passphrase", "passcode", "secret", "apikey", "accesskey", "privatekey", "signingkey",
    "encryptionkey", "licensekey", "credential", "authorization", "sessionid", "sessionkey", "sessid", "connectionstring",
];

/// Secret only as the last word, since `token_type` and `pass_rate` are not.
const LAST_WORDS: &[&str] = &["pass", "pwd", "pw", "auth", "cookie", "jwt", "otp", "signature", "sig"];

/// As the last word these say that the value is about a secret, such as its field on a page.
#[rustfmt::skip]
const ABOUT: &[&str] = &[
    "input", "field", "fld", "box", "textbox", "txt", "locator", "loc", "selector", "sel", "xpath", "css", "element", "el",
    "button", "btn", "link", "label", "icon", "toggle", "checkbox", "form", "page", "modal", "dialog", "tab", "banner",
    "error", "message", "msg", "hint", "title", "placeholder", "url", "uri", "endpoint", "path", "file", "dir",
    "type", "name", "length", "count", "policy", "required", "env", "var",
];

#[derive(Debug)]
pub(super) struct SecretNames {
    added: Vec<String>,
    hint: OnceLock<Regex>,
}

impl SecretNames {
    pub fn new(added: &[String]) -> Self {
        let added =
            added.iter().map(|fragment| words(fragment).concat()).filter(|fragment| !fragment.is_empty());
        Self { added: added.collect(), hint: OnceLock::new() }
    }

    /// Matches inside every secret name, and in little else, so that most text is passed over quickly.
    pub fn hint(&self) -> &Regex {
        self.hint.get_or_init(|| {
            let spaced = |fragment: &String| {
                fragment
                    .chars()
                    .map(|letter| regex::escape(&letter.to_string()))
                    .collect::<Vec<_>>()
                    .join("[-_.]?")
            };
            let built_in =
                "(?-u:pass|pw|secret|key|token|credential|auth|sess|connection|cookie|jwt|otp|sig)"
                    .to_owned();
            let choices: Vec<_> = self.added.iter().map(spaced).chain([built_in]).collect();
            // A configuration can add more fragments than a pattern holds. Then every name is looked at.
            Regex::new(&format!("(?i){}", choices.join("|"))).unwrap_or_else(|_| pattern(r"\w"))
        })
    }

    pub fn is_secret(&self, name: &str) -> bool {
        if name.len() > 200 || self.hint.get().is_some_and(|hint| !hint.is_match(name)) {
            return false;
        }
        let words = words(name);
        let (joined, last) = (words.concat(), words.last().map_or("", String::as_str));
        if self.added.iter().any(|fragment| joined.ends_with(fragment)) {
            return true;
        }
        // `password_id` is an element's id, while `session_id` is a secret.
        let is_about =
            ABOUT.contains(&last) || last == "id" && !joined.contains("sess") && !joined.contains("key");
        !is_about
            && (LAST_WORDS.contains(&last)
                || words.iter().any(|word| word.ends_with("token"))
                || FRAGMENTS
                    .iter()
                    .copied()
                    .chain(self.added.iter().map(String::as_str))
                    .any(|fragment| joined.contains(fragment)))
    }
}

/// The lower-case words of `snake_case`, `kebab-case` or `camelCase`, without digits.
fn words(name: &str) -> Vec<String> {
    let (mut words, mut previous) = (Vec::<String>::new(), ' ');
    for letter in name.chars() {
        if letter.is_alphabetic() {
            match words.last_mut() {
                Some(word)
                    if previous.is_alphabetic() && !(previous.is_lowercase() && letter.is_uppercase()) =>
                {
                    word.extend(letter.to_lowercase());
                }
                _ => words.push(letter.to_lowercase().collect()),
            }
        }
        previous = letter;
    }
    words
}

pub(super) fn is_file_name(name: &str) -> bool {
    let extensions =
        ["py", "json", "yaml", "yml", "ini", "cfg", "toml", "txt", "csv", "feature", "html", "js", "md"];
    name.contains("::") || name.rsplit_once('.').is_some_and(|(_, extension)| extensions.contains(&extension))
}

/// Whether a value under a secret's name is a selector, a placeholder or nothing.
pub(super) fn is_harmless(value: &str) -> bool {
    static HARMLESS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"(?xi-u) ^(?:
                \(*\.?//[a-z*]+[\[/] | /html[/\[]                                 # XPath
              | [a-z]*(?:[\#.][\w-]+)*\[[\w-]+[~^$*|]?=                           # CSS with an attribute
              | (?:input|form|div)[\#.][a-z][\w-]*(?:$|[\x20>.:])
              | [\#.][a-z_-]*(?:pass|pw|token|secret|login|auth)[a-z_-]*(?:$|[\x20>])
              | (?:id|name|css|xpath|link|class)[=:>][\w\#./\[(]                  # as locator tables have them
              | (?:none|null|true|false|\[redacted\]|\*+)$
              | (?:\$?\{\{?\x20?[\w.\[\]]*\x20?\}\}?|\$(?-i:[A-Z][A-Z_]*|[a-z]+_[a-z_]+|password|token)|%s|%\(\w+\)s|<\w+>)$ # placeholders
            )"#,
        )
    });
    value.trim().is_empty() || HARMLESS.is_match(value)
}
