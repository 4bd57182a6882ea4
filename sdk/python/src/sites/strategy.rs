//! Reading a strategy, however the source spells it.

use std::rc::Rc;

use genxevo_sdk::wire::By;
use ruff_python_ast::Expr;

use super::Cursor;
use crate::{
    Span, Style,
    names::{Kind, Place, Term, Value},
    selector::strategy_word,
    span_of,
};

/// A strategy as a site gives it.
pub(super) struct Given {
    pub by: By,
    pub span: Span,
    pub style: Style,
    /// The string that spells it, unless it is one of `By`'s constants.
    pub word: Option<String>,
}

impl Cursor<'_, '_> {
    /// The strategy that an expression gives.
    pub(super) fn strategy(&self, expression: &Expr) -> Option<Given> {
        let span = span_of(expression);
        match expression {
            Expr::StringLiteral(string) => {
                let word = string.value.to_str();
                let by = strategy_word(word)?;
                let (style, skip) = crate::selector::word_style(word, by);
                let inside =
                    self.file.source.as_str().get(span.clone())?.find(word).map(|at| span.start + at);
                let (span, style) =
                    inside.map_or((span, Style::Indirect), |at| (at + skip..at + word.len(), style));
                Some(Given { by, span, style, word: Some(word.to_owned()) })
            }
            Expr::Name(_) | Expr::Attribute(_) | Expr::Subscript(_) => {
                let (mut place, mut term) = (self.place(expression), self.term(expression));
                if let (Some(by), Expr::Attribute(attribute)) = (self.constant(&place, &term), expression) {
                    return Some(Given {
                        by,
                        span: span_of(&attribute.attr),
                        style: Style::Constant,
                        word: None,
                    });
                }
                for _ in 0..4 {
                    let Value::Term(next_place, next) = self.files.step(&place, &term) else { break };
                    (place, term) = (next_place, next);
                    let (by, word) = match (&term.kind, self.constant(&place, &term)) {
                        (Kind::String(word), _) => (strategy_word(word)?, Some(word.to_string())),
                        (_, Some(by)) => (by, None),
                        _ => continue,
                    };
                    return Some(Given { by, span, style: Style::Indirect, word });
                }
                None
            }
            _ => None,
        }
    }

    /// Reads `By.ID`, under whatever name `By` goes.
    fn constant(&self, place: &Place, term: &Term) -> Option<By> {
        let Kind::Attribute(owner, name) = &term.kind else { return None };
        let by = Some(name)
            .filter(|name| name.starts_with(char::is_uppercase))
            .and_then(|name| strategy_word(name))?;
        let is_distinctive = matches!(by, By::Css | By::Xpath | By::LinkText | By::PartialLinkText);
        let is_by = || {
            self.is_by(place, owner)
                || is_distinctive && matches!(self.files.step(place, term), Value::Unknown)
        };
        (by.constant() == name.as_str() && is_by()).then_some(by)
    }

    pub(super) fn is_by(&self, place: &Place, term: &Rc<Term>) -> bool {
        let is_by = |name: &str| matches!(name.rsplit('.').next(), Some("By" | "AppiumBy" | "MobileBy"));
        term.last_name().is_some_and(is_by)
            || self
                .files
                .comes_from(&self.files.resolve(place, term), &|name| is_by(name.trim_end_matches("()")))
    }
}
