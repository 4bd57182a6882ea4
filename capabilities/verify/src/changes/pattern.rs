//! A locator as the source spells it, which may have holes that are filled at run time.

use std::fmt;

use genxevo_python::{Definition, Piece};
use genxevo_sdk::wire::{By, Locator};

#[derive(Debug, Clone, PartialEq)]
pub struct Pattern {
    /// Its name in the source, such as `Cart.ADD`.
    pub name: Option<String>,
    /// Unknown for a bare string that only the trace shows to be a locator.
    by: Option<By>,
    /// The fixed texts, with a hole between each two.
    texts: Vec<String>,
}

impl Pattern {
    pub fn plain(by: Option<By>, value: &str) -> Self {
        Self { name: None, by, texts: vec![value.to_owned()] }
    }

    pub fn of(definition: &Definition) -> Self {
        let name = definition.name.clone();
        if !definition.dynamic {
            return Self { name, ..Self::plain(Some(definition.by), &definition.value) };
        }
        let mut texts = vec![String::new()];
        for piece in &definition.pieces {
            match (piece, texts.last_mut()) {
                (Piece::Text(text), Some(last)) => last.push_str(text),
                _ => texts.push(String::new()),
            }
        }
        Self { name, by: Some(definition.by), texts }
    }

    /// The one locator of a pattern without holes.
    pub fn locator(&self) -> Option<Locator> {
        let [value] = self.texts.as_slice() else { return None };
        Some(Locator::new(self.by?, value))
    }

    pub fn holes(&self) -> usize {
        self.texts.len().saturating_sub(1)
    }

    /// What stands in each hole, if the pattern can produce this locator.
    fn fillings<'l>(&self, locator: &'l Locator) -> Option<Vec<&'l str>> {
        let (first, rest) = self.texts.split_first().filter(|_| self.by.is_none_or(|by| by == locator.by))?;
        let value = locator.value.strip_prefix(first.as_str())?;
        let Some((last, middle)) = rest.split_last() else { return value.is_empty().then(Vec::new) };
        // A pattern that is all hole says nothing about any locator.
        let mut value =
            value.strip_suffix(last.as_str()).filter(|_| self.texts.iter().any(|text| !text.is_empty()))?;
        let mut fillings = Vec::new();
        for text in middle {
            let (filling, rest) = value.split_once(text.as_str())?;
            fillings.push(filling);
            value = rest;
        }
        fillings.push(value);
        Some(fillings)
    }

    pub fn matches(&self, locator: &Locator) -> bool {
        self.fillings(locator).is_some()
    }

    /// What `other` gives where this pattern gave `locator`.
    pub fn translate(&self, locator: &Locator, other: &Self) -> Option<Locator> {
        let fillings = self.fillings(locator)?;
        let (first, rest) = other.texts.split_first().filter(|_| other.holes() <= fillings.len())?;
        let value =
            rest.iter().zip(fillings).fold(first.clone(), |value, (text, filling)| value + filling + text);
        Some(Locator::new(other.by.unwrap_or(locator.by), value))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = self.texts.join("{…}");
        match self.by {
            Some(by) => Locator::new(by, value).fmt(formatter),
            None => write!(formatter, "{value:?}"),
        }
    }
}
