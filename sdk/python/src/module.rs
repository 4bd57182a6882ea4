//! A Python file's syntax tree.

mod nesting;

use ruff_python_ast::{self as ast, PySourceType};
use ruff_python_parser::{Parsed, parse_unchecked_source};

use crate::{SourceText, Span, Unreadable};

/// Text that is not Python at all has one for nearly every word.
const MAX_ERRORS: usize = 1_000;

/// Something that Python 3 would refuse.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SyntaxError {
    pub line: u32,
    pub span: Span,
    pub message: String,
}

/// All of a file that parses.
pub struct Module {
    parsed: Parsed<ast::ModModule>,
    errors: Vec<SyntaxError>,
}

impl Module {
    /// The tree is shallow enough for a recursive visitor in the sandbox.
    pub fn parse(source: &SourceText) -> Result<Self, Unreadable> {
        if nesting::is_too_deep(source.as_str()) {
            return Err(Unreadable::TooDeep);
        }
        let parsed = parse_unchecked_source(source.as_str(), PySourceType::Python);
        let errors = parsed.errors().iter().take(MAX_ERRORS).map(|error| SyntaxError {
            line: source.line_of(error.location.start().into()),
            span: error.location.into(),
            message: error.error.to_string(),
        });
        Ok(Self { errors: errors.collect(), parsed })
    }

    pub fn body(&self) -> &[ast::Stmt] {
        &self.parsed.syntax().body
    }

    pub fn errors(&self) -> Vec<SyntaxError> {
        self.errors.clone()
    }
}
