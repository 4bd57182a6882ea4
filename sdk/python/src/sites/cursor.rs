//! A visitor's position in a file.

use std::{ops::RangeInclusive, rc::Rc};

use genxevo_sdk::{text::clip, wire::records::SourceLine};
use ruff_python_ast::Expr;
use ruff_text_size::Ranged;

use super::Findings;
use crate::{
    Span, Unclassified,
    names::{Files, Place, Scopes, Term, Value},
    span_of,
};

pub(crate) struct Cursor<'a, 'f> {
    pub files: &'f Files<'f>,
    pub file: Rc<Scopes>,
    pub findings: &'f mut Findings,
    pub(super) mentions_selenium: bool,
    pub(super) mentions_selene: bool,
    pub(super) errors: Vec<Span>,
    hidden: Vec<&'a str>,
    /// The outermost expression around the position.
    whole: Option<Span>,
}

impl<'a, 'f> Cursor<'a, 'f> {
    pub fn new(
        files: &'f Files<'f>,
        file: Rc<Scopes>,
        errors: Vec<Span>,
        findings: &'f mut Findings,
    ) -> Self {
        let text = file.source.as_str();
        let (mentions_selenium, mentions_selene) = (text.contains("selenium"), text.contains("selene"));
        Self {
            files,
            file,
            findings,
            mentions_selenium,
            mentions_selene,
            errors,
            hidden: Vec::new(),
            whole: None,
        }
    }

    /// Steps into an expression; the result goes to [`Self::leave`].
    pub(super) fn enter(&mut self, expression: &'a Expr) -> (usize, bool) {
        let outer = (self.hidden.len(), self.whole.is_none());
        self.whole.get_or_insert_with(|| span_of(expression));
        let generators = match expression {
            Expr::ListComp(list) => &list.generators[..],
            Expr::SetComp(set) => &set.generators,
            Expr::DictComp(dict) => &dict.generators,
            Expr::Generator(generator) => &generator.generators,
            Expr::Lambda(lambda) => {
                self.hidden.extend(
                    lambda.parameters.iter().flat_map(|all| all.iter()).map(|one| one.name().as_str()),
                );
                &[]
            }
            _ => &[],
        };
        for target in generators.iter().map(|generator| &generator.target) {
            let targets = target.as_tuple_expr().map_or(std::slice::from_ref(target), |tuple| &tuple.elts);
            self.hidden.extend(targets.iter().filter_map(Expr::as_name_expr).map(|name| name.id.as_str()));
        }
        outer
    }

    pub(super) fn leave(&mut self, (hidden, is_outermost): (usize, bool)) {
        self.hidden.truncate(hidden);
        self.whole.take_if(|_| is_outermost);
    }

    pub(super) fn place(&self, node: &impl Ranged) -> Place {
        Place { file: self.file.clone(), scope: self.file.at(node.start().into()) }
    }

    pub(super) fn term(&self, expression: &Expr) -> Rc<Term> {
        Term::of(expression, &self.hidden)
    }

    pub(super) fn resolve(&self, expression: &Expr) -> Value {
        self.files.resolve(&self.place(expression), &self.term(expression))
    }

    pub(super) fn source_line(&self, offset: usize) -> SourceLine {
        let function = self.file.function(self.file.at(offset)).unwrap_or("<module>").to_owned();
        SourceLine { path: self.file.path.clone(), line: self.file.source.line_of(offset), function }
    }

    pub(super) fn reach(&self) -> (String, RangeInclusive<u32>) {
        let (whole, source) = (self.whole.clone().unwrap_or_default(), &self.file.source);
        (self.file.path.clone(), source.line_of(whole.start)..=source.line_of(whole.end))
    }

    pub(super) fn unclassified(&self, span: Span, reason: String) -> Unclassified {
        let written = self.file.source.as_str().get(span.clone()).unwrap_or_default();
        let text = clip(&written.split_whitespace().take(60).collect::<Vec<_>>().join(" "), 120);
        Unclassified {
            path: self.file.path.clone(),
            line: self.file.source.line_of(span.start),
            text,
            reason,
        }
    }

    pub(super) fn doubt(&mut self, span: Span, reason: impl Into<String>) {
        let entry = self.unclassified(span, reason.into());
        self.findings.unclassified.push(entry);
    }
}
