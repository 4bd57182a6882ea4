//! A file's text, however it was saved, and edits that keep every other byte.

mod encoding;

use std::{fmt, io};

use self::encoding::Encoding;
use crate::Span;

/// Why a file was set aside.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Unreadable {
    Binary,
    TooLarge,
    TooDeep,
    Other(String),
}

impl fmt::Display for Unreadable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Binary => "it is binary, not text",
            Self::TooLarge => "it is too large",
            Self::TooDeep => "it is nested too deeply to parse",
            Self::Other(reason) => reason,
        })
    }
}

impl std::error::Error for Unreadable {}

impl From<io::Error> for Unreadable {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::FileTooLarge => Self::TooLarge,
            _ => Self::Other(error.to_string()),
        }
    }
}

/// Why an edit cannot be made.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum EditError {
    /// A span overlaps another, lies outside the text or splits a character.
    BadSpan(Span),
    Unencodable(char),
}

impl fmt::Display for EditError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BadSpan(span) => write!(formatter, "the span {span:?} does not fit the text"),
            Self::Unencodable(letter) => write!(formatter, "the file's encoding cannot hold {letter:?}"),
        }
    }
}

impl std::error::Error for EditError {}

/// Decoded text without its byte order mark and with its own line endings.
#[derive(Debug, Clone)]
pub struct SourceText {
    text: String,
    encoding: Encoding,
    mark: Vec<u8>,
    /// The bytes after the mark, unless they are the text itself.
    original: Option<Vec<u8>>,
    line_starts: Vec<usize>,
}

impl SourceText {
    pub fn decode(bytes: &[u8]) -> Result<Self, Unreadable> {
        let (encoding, mark_length) = Encoding::detect(bytes);
        let (mark, body) = bytes.split_at(mark_length);
        let text = encoding.decode(body);
        if text.contains('\0') {
            return Err(Unreadable::Binary);
        }
        let original = (encoding != Encoding::Utf8).then(|| body.to_vec());
        Ok(Self { line_starts: line_starts(&text), text, encoding, mark: mark.to_vec(), original })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn encoding(&self) -> &str {
        self.encoding.name()
    }

    /// The ending of the first line, or `\n` when there is none.
    pub fn newline(&self) -> &str {
        let first = self.line_starts.get(1).map_or("", |&end| &self.text[..end]);
        ["\r\n", "\r"].into_iter().find(|ending| first.ends_with(ending)).unwrap_or("\n")
    }

    pub fn line_count(&self) -> u32 {
        let ends_open = self.line_starts.last() != Some(&self.text.len());
        (self.line_starts.len() - 1 + usize::from(ends_open)) as u32
    }

    /// The line that holds an offset, counted from 1 as Python counts it.
    pub fn line_of(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    /// A line without its ending.
    pub fn line(&self, number: u32) -> Option<&str> {
        self.line_span(number).map(|span| &self.text[span])
    }

    /// Where a line stands, without its ending.
    pub fn line_span(&self, number: u32) -> Option<Span> {
        if number == 0 || number > self.line_count() {
            return None;
        }
        let start = self.line_starts[number as usize - 1];
        let end = self.line_starts.get(number as usize).copied().unwrap_or(self.text.len());
        Some(start..start + self.text[start..end].trim_end_matches(['\r', '\n']).len())
    }

    pub fn can_encode(&self, letter: char) -> bool {
        self.encoding.encode(letter).is_some()
    }

    /// The file's bytes with these spans replaced.
    pub fn edit(&self, edits: &[(Span, String)]) -> Result<Vec<u8>, EditError> {
        let body = self.original.as_deref().unwrap_or(self.text.as_bytes());
        let mut edits: Vec<_> = edits.iter().collect();
        edits.sort_by_key(|(span, _)| (span.start, span.end));
        let (mut bytes, mut copied) = (self.mark.clone(), 0);
        for (span, replacement) in edits {
            let bad_span = || EditError::BadSpan(span.clone());
            self.text.get(span.clone()).ok_or_else(bad_span)?;
            let start = self.encoding.byte_offset(body, span.start);
            bytes.extend(body.get(copied..start).ok_or_else(bad_span)?);
            for letter in replacement.chars() {
                bytes.extend(self.encoding.encode(letter).ok_or(EditError::Unencodable(letter))?);
            }
            copied = self.encoding.byte_offset(body, span.end);
        }
        bytes.extend(body.get(copied..).unwrap_or_default());
        Ok(bytes)
    }
}

fn line_starts(text: &str) -> Vec<usize> {
    let mut starts = vec![0];
    starts.extend(text.match_indices('\n').map(|(at, _)| at + 1));
    let lone_returns = text.match_indices('\r').filter(|(at, _)| !text[at + 1..].starts_with('\n'));
    starts.extend(lone_returns.map(|(at, _)| at + 1));
    starts.sort();
    starts
}
