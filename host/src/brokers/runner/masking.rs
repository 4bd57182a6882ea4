//! Takes the passwords that tests typed, and every other secret, out of what a run stores.

use std::{borrow::Cow, cmp::Reverse, collections::BTreeSet};

use genxevo_wire::{Fault, page::Page, records::TestRecord};
use serde::{Serialize, de::DeserializeOwned};

use crate::policy::{Redactor, redaction::MASK};

const SHORTEST: usize = 4;
const MOST: usize = 2000;

/// Where a password that is an ordinary word, such as `admin`, gets masked.
#[derive(Clone, Copy)]
enum Words {
    /// In messages and output, which can quote the call that typed it.
    Anywhere,
    /// In pages and addresses, where the same word is more likely a link or an id that a locator needs.
    AsValues,
}

/// Longest first, so that no password is left half masked by a shorter one.
#[derive(Default)]
pub struct Passwords(BTreeSet<(Reverse<usize>, String)>);

impl Passwords {
    pub fn learn(&mut self, spellings: Vec<String>) {
        let usable = spellings
            .into_iter()
            .filter(|text| text.trim().chars().count() >= SHORTEST && !MASK.contains(text));
        let room = MOST.saturating_sub(self.0.len());
        self.0.extend(usable.take(room).map(|text| (Reverse(text.len()), text)));
    }

    fn mask(&self, text: &mut String, words: Words) {
        for (_, password) in
            self.0.iter().filter(|(Reverse(length), _)| *length <= text.len()).collect::<Vec<_>>()
        {
            let is_word =
                password.len() < 6 || password.len() < 12 && password.chars().all(char::is_alphabetic);
            let (mut masked, mut done) = (String::new(), 0);
            for (start, _) in text.match_indices(password) {
                let end = start + password.len();
                let (before, after) = (text[..start].chars().next_back(), text[end..].chars().next());
                let is_whole =
                    !before.into_iter().chain(after).any(|letter| letter.is_alphanumeric() || letter == '_');
                if !is_word || is_whole && (matches!(words, Words::Anywhere) || before == Some('=')) {
                    masked.extend([&text[done..start], MASK]);
                    done = end;
                }
            }
            if done > 0 {
                *text = masked + &text[done..];
            }
        }
    }

    pub fn prose(&self, redactor: &Redactor, mut text: String) -> String {
        self.mask(&mut text, Words::Anywhere);
        if let Cow::Owned(redacted) = redactor.text(&text) { redacted } else { text }
    }

    /// `None` when the text is no page, as when a page's own script has replaced `JSON.stringify`.
    pub fn page(&self, redactor: &Redactor, json: &str) -> Option<Page> {
        let mut page: Page = serde_json::from_str(json).ok()?;
        for node in &mut page.nodes {
            node.value.iter_mut().for_each(|value| self.mask(value, Words::Anywhere));
            node.attributes
                .values_mut()
                .chain([&mut node.text])
                .for_each(|text| self.mask(text, Words::AsValues));
        }
        [&mut page.url, &mut page.title].into_iter().for_each(|text| self.mask(text, Words::AsValues));
        redacted(redactor, &page).ok()
    }

    /// The test's id stays as it is, because the record is found by it.
    pub fn record(&self, redactor: &Redactor, mut record: TestRecord) -> Result<TestRecord, Fault> {
        for step in &mut record.steps {
            let words = if step.action == "type" { Words::Anywhere } else { Words::AsValues };
            step.argument.iter_mut().for_each(|argument| self.mask(argument, words));
        }
        if let Some(failure) = &mut record.failure {
            [&mut failure.message, &mut failure.report]
                .into_iter()
                .for_each(|text| self.mask(text, Words::Anywhere));
        }
        if let Some(scene) = &mut record.scene {
            let console = scene.console.iter_mut().flatten().map(|error| &mut error.text);
            console.chain(&mut scene.dialog).for_each(|text| self.mask(text, Words::Anywhere));
            let requests = scene.failed_requests.iter_mut().flatten().map(|request| &mut request.url);
            let addresses =
                requests.chain(&mut scene.matches_in_windows).chain([&mut scene.url, &mut scene.title]);
            addresses.for_each(|text| self.mask(text, Words::AsValues));
        }
        Ok(TestRecord { id: record.id.clone(), ..redacted(redactor, &record)? })
    }
}

pub fn redacted<T: Serialize + DeserializeOwned>(redactor: &Redactor, document: &T) -> Result<T, Fault> {
    let mut value = serde_json::to_value(document).map_err(Fault::internal)?;
    redactor.json(&mut value);
    serde_json::from_value(value).map_err(Fault::internal)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(passwords: &[&str], text: &str, words: Words) -> String {
        let (mut known, mut text) = (Passwords::default(), text.to_owned());
        known.learn(passwords.iter().map(|password| (*password).into()).collect());
        known.mask(&mut text, words);
        text
    }

    #[test]
    fn a_password_is_masked_whole_even_where_its_start_is_known_too() {
        assert_eq!(masked(&["hunter", "hunter-22"], "xhunter-22x", Words::AsValues), "x[REDACTED]x");
    }

    #[test]
    fn an_ordinary_word_is_masked_in_messages_and_stays_in_pages() {
        let text = "log_in('admin') as admin_user at /admin?pw=admin";
        assert_eq!(
            masked(&["admin"], text, Words::Anywhere),
            "log_in('[REDACTED]') as admin_user at /[REDACTED]?pw=[REDACTED]"
        );
        assert_eq!(
            masked(&["admin"], text, Words::AsValues),
            "log_in('admin') as admin_user at /admin?pw=[REDACTED]"
        );
    }
}
