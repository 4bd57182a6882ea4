//! Which names stand for secrets. The host masks their values, and components must not copy one elsewhere.

use crate::text::words;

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

/// `added` holds the operator's further fragments, in lower case and without separators.
pub fn is_secret_name(name: &str, added: &[String]) -> bool {
    let words = words(name);
    let (joined, last) = (words.concat(), words.last().map_or("", String::as_str));
    if added.iter().any(|fragment| joined.ends_with(fragment)) {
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
                .chain(added.iter().map(String::as_str))
                .any(|fragment| joined.contains(fragment)))
}
