//! Values that stand under a secret's name: in Python, JSON, YAML, INI, headers, URLs and HTML.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{
    gutter_length,
    names::{SecretNames, is_file_name, is_harmless},
    pattern,
};

/// How far around a name its context is read, which keeps a minified file's one line from costing
/// quadratic time.
const REACH: usize = 300;
const LONGEST_LITERAL: usize = 20_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    /// An unquoted value is code.
    Python,
    Any,
}

/// `name =`, `"name":`, `name: str =`, `["name"] =` and `name ==`.
static ASSIGNS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"^(?:\\?["'])?\]?[ \t]*(?::[ \t]*[A-Za-z][[:word:].\[\] |]*? = |:=|[=!]=|=>?|:)[ \t]*"#)
});

/// From a secret field's name to the text typed into it, or to its default or its HTML value.
static FILLS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"^["'\])]*(?:\.(?:send_keys|type|fill|set_value|set)\(\s*|["'](?: [[:word:]-]+="[^"]*")*? (?:value|content)=)"#,
    )
});

/// A call whose second argument is the value for its first: `getenv("NAME", …)`, `type("#name", …)`.
static TAKES_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:getenv|environ\.get|setdefault|setenv|config|env|type|fill|update_text|send_keys|enter_text)\([^(),]*$",
    )
});

pub(super) fn find(text: &str, names: &SecretNames, dialect: Dialect) -> Vec<Range<usize>> {
    let is_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-' | '.');
    let (mut secrets, mut from) = (Vec::new(), 0);
    while let Some(hint) = names.hint().find_at(text, from) {
        let start = from + text[from..hint.start()].trim_end_matches(is_name).len();
        let mut end = text.len() - text[hint.end()..].trim_start_matches(is_name).len();
        from = end;
        // In `self.password.send_keys(` the name ends before the method.
        if text[end..].starts_with('(')
            && let Some(dot) = text[hint.end()..end].rfind('.')
        {
            end = hint.end() + dot;
        }
        let line = &text[text.floor_char_boundary(start.saturating_sub(REACH))..start];
        let before = line.rsplit('\n').next().unwrap_or(line);
        let site = Site { text, before, name: &text[start..end], end };
        let found = site.values(names, dialect);
        from = found.iter().map(|range| range.end).fold(from, usize::max);
        secrets.extend(found.into_iter().filter(|range| !is_harmless(&text[range.clone()])));
    }
    secrets
}

/// A name in its text.
struct Site<'a> {
    text: &'a str,
    /// The line up to the name.
    before: &'a str,
    name: &'a str,
    end: usize,
}

impl Site<'_> {
    fn values(&self, names: &SecretNames, dialect: Dialect) -> Vec<Range<usize>> {
        let after = &self.text[self.end..self.text.floor_char_boundary(self.end + REACH)];
        // What is typed into `password_input` is as secret as `password`.
        let names_a_field =
            || self.name.rsplit_once(['_', '-']).is_some_and(|(stem, _)| names.is_secret(stem));
        let is_secret = names.is_secret(self.name) && !is_file_name(self.name);
        if !is_secret && !names_a_field() {
            return Vec::new();
        }
        let second_argument = || {
            let rest = after.trim_start_matches(['"', '\'', ']']).strip_prefix(',')?.trim_start();
            let rest = rest.strip_prefix("default=").unwrap_or(rest);
            TAKES_VALUE.is_match(self.before).then(|| after.len() - rest.len())
        };
        if let Some(length) = FILLS.find(after).map(|found| found.end()).or_else(second_argument) {
            return literals(self.text, self.end + length);
        }
        if !is_secret {
            return Vec::new();
        }
        if after.starts_with('(') {
            let verb = self.name.rsplit('.').next().and_then(|method| method.split('_').next());
            let enters = verb.is_some_and(|verb| ["enter", "set", "type", "fill", "input"].contains(&verb));
            return if enters { literals(self.text, self.end + 1) } else { Vec::new() };
        }
        if self.name.starts_with("--") && after.starts_with(' ') && !after.starts_with(" -") {
            return self.quoted(self.end + 1).unwrap_or_else(|| vec![self.word(self.end + 1)]);
        }
        let Some(operator) = ASSIGNS.find(after) else { return Vec::new() };
        let start = self.end + operator.end();
        self.quoted(start)
            .unwrap_or_else(|| self.bare(start, operator.as_str(), dialect).into_iter().collect())
    }

    /// `None` when the value is not a string literal.
    fn quoted(&self, start: usize) -> Option<Vec<Range<usize>>> {
        let found = literals(self.text, start);
        let first = found.first()?;
        // In `"Password: " + name + "!"` the quote after the colon closes a string.
        let quote = self.text[..first.start].chars().next_back()?;
        let quotes_before =
            self.before.matches(quote).count() + self.text[self.end..start].matches(quote).count();
        let closes = quotes_before % 2 == 1
            && self.text[first.start..].starts_with([' ', ']', ')', ',', '}', '+', '.']);
        Some(if closes { Vec::new() } else { found })
    }

    fn word(&self, start: usize) -> Range<usize> {
        let ends = |letter: char| letter.is_whitespace() || "&;,\"'<>)]\\".contains(letter);
        start..self.text[start..].find(ends).map_or(self.text.len(), |length| start + length)
    }

    fn bare(&self, start: usize, operator: &str, dialect: Dialect) -> Option<Range<usize>> {
        let word = self.word(start);
        let value = &self.text[word.clone()];
        if value.is_empty() || value.starts_with(['(', '[', '{', '|', ':']) || operator.contains("==") {
            return None;
        }
        let in_url =
            operator == "=" && (self.before.ends_with(['?', '&', '#']) || self.name.starts_with("--"));
        let in_prose = self.before.contains('#') || self.before.matches(['"', '\'']).count() % 2 == 1;
        if in_url {
            return Some(word);
        }
        let is_code =
            value.contains(['(', '[']) || value.starts_with("self.") || value.eq_ignore_ascii_case(self.name);
        if is_code || dialect == Dialect::Python && !(in_prose && operator.trim() == "=") {
            return None;
        }
        let indent = self.before[gutter_length(self.before)..].trim();
        let starts_line = matches!(indent, "" | "-" | "export" | "set");
        let line = self.text[start..].lines().next().unwrap_or_default().trim_end();
        let is_header =
            ["authorization", "cookie"].iter().any(|header| self.name.to_lowercase().ends_with(header));
        // "Password: at least 8 characters" is a sentence on a page.
        let is_label =
            self.name.starts_with(char::is_uppercase) && self.name.chars().skip(1).all(char::is_lowercase);
        if is_header && operator.contains(':') && dialect == Dialect::Any {
            Some(start..start + line.find(['"', '\'']).filter(|_| !starts_line).unwrap_or(line.len()))
        } else if starts_line && !(is_label && operator.contains(':') && line.contains(' ')) {
            Some(start..start + line.len())
        } else {
            (operator.contains('=') || value.contains(|letter: char| letter.is_ascii_digit())).then_some(word)
        }
    }
}

/// The contents of the string literal at `start` and of those joined to it. A tuple gives none, because
/// it is how locators are written.
fn literals(text: &str, start: usize) -> Vec<Range<usize>> {
    let skip_blank = |at: usize| {
        let mut rest = &text[at..];
        loop {
            rest = rest.trim_start_matches([' ', '\t', '\r', '+']);
            let Some(next) = rest.strip_prefix('\n') else { return text.len() - rest.len() };
            rest = &next[gutter_length(next)..];
        }
    };
    let in_parentheses = text[start..].starts_with('(');
    let mut at = if in_parentheses { skip_blank(start + 1) } else { start };
    let mut found = Vec::new();
    while let Some((content, end)) = literal(text, at) {
        found.push(content);
        at = if in_parentheses {
            skip_blank(end)
        } else {
            text.len() - text[end..].trim_start_matches([' ', '+']).len()
        };
    }
    let is_strategy = |range: &Range<usize>| genxevo_wire::By::parse(&text[range.clone()]).is_some();
    if text[at..].starts_with(',') && found.first().is_some_and(is_strategy) {
        found.clear();
    } else if in_parentheses && text[at..].starts_with(',') {
        // `auth=("user", "password")`
        found.extend(literal(text, skip_blank(at + 1)).map(|(content, _)| content));
    }
    found
}

/// A literal's content, and the offset after its closing quote.
fn literal(text: &str, start: usize) -> Option<(Range<usize>, usize)> {
    let rest = text[start..].trim_start_matches(['r', 'b', 'u', 'f', 'R', 'B', 'U', 'F']);
    let quote = ["\"\"\"", "'''", "\"", "'", "\\\""].into_iter().find(|quote| rest.starts_with(quote))?;
    let open = text.len() - rest.len() + quote.len();
    if open - start > quote.len() + 2 {
        return None;
    }
    let mut letters = text[open..].char_indices().take(LONGEST_LITERAL);
    let mut end = open;
    while let Some((offset, letter)) = letters.next() {
        end = open + offset;
        if text[end..].starts_with(quote) {
            return Some((open..end, end + quote.len()));
        } else if letter == '\\' {
            letters.next();
        } else if letter == '\n' && quote.len() < 3 {
            return None;
        }
        end += letter.len_utf8();
    }
    // The text was cut inside a long string.
    (quote.len() == 3).then_some((open..end, end))
}
