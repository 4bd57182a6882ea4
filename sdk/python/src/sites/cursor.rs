//! A visitor's position in a file, and turning what stands there into a definition.

use std::{ops::RangeInclusive, rc::Rc};

use genxevo_sdk::{
    text::clip,
    wire::{By, records::SourceLine},
};
use ruff_python_ast::Expr;
use ruff_text_size::Ranged;

use super::{Findings, Found, Helper, Label, LabelKind, parameters};
use crate::{
    Definition, Form, Span, Strategy, Style, Unclassified,
    names::{Files, Kind, Place, Scopes, Term, Text, Value},
    selector::{implied, is_unmistakable, strategy_word},
    span_of, template,
};

pub(crate) struct Cursor<'a, 'f> {
    pub files: &'f Files<'f>,
    pub file: Rc<Scopes>,
    pub findings: &'f mut Findings,
    pub(super) mentions_selenium: bool,
    pub(super) mentions_selene: bool,
    errors: Vec<Span>,
    hidden: Vec<&'a str>,
    /// The outermost expression around the position.
    whole: Option<Span>,
}

/// A strategy as a site gives it.
pub(super) struct Given {
    pub by: By,
    pub span: Span,
    pub style: Style,
    /// The string that spells it, unless it is one of `By`'s constants.
    pub word: Option<String>,
}

/// A place that may define a locator.
pub(super) struct Site<'s> {
    pub span: Span,
    pub form: Form,
    /// Absent when the selector string implies it.
    pub strategy: Option<Given>,
    pub value: &'s Expr,
    pub label: Option<&'s Label>,
    /// Whether the surroundings leave no doubt, even if the strategy is a common word.
    pub is_sure: bool,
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

    /// Records a definition, or why there can be none. It says whether there was anything to record.
    pub(super) fn define(&mut self, site: Site) -> bool {
        let (place, term) = (self.place(site.value), self.term(site.value));
        let is_sure = site.is_sure || site.strategy.as_ref().is_some_and(|given| given.word.is_none());
        let looked_up = || if is_sure { self.files.looked_up(&place, &term) } else { None };
        let Some(text) = self.files.text(&place, &term).or_else(looked_up) else {
            if is_sure {
                self.unknown_value(&site, self.files.resolve(&place, &term));
            }
            return is_sure;
        };
        if self.errors.iter().any(|error| (site.span.start + 1..site.span.end).contains(&error.start)) {
            self.doubt(site.span, "it holds a syntax error");
            return true;
        }
        let Some(mut definition) = self.definition(&site, text) else { return false };
        let word = site.strategy.as_ref().and_then(|given| given.word.as_deref());
        // `("id", "name")` may be a list of strategies or of fields, so only its use can tell.
        let is_two_words = word.is_some() && strategy_word(&definition.value).is_some();
        let is_sure = is_sure && !(is_two_words && site.form == Form::Pair);
        if site.label.is_none() {
            definition.name = self.constant_name(&place, &term);
            definition.users.push(self.source_line(site.span.start));
        }
        let is_sure =
            is_sure || word.is_some_and(|word| is_unmistakable(word, definition.by, &definition.value));
        let is_suspect =
            self.mentions_selenium && site.label.is_some() && site.form != Form::Mapping && !is_two_words;
        let reach = vec![self.reach()];
        self.findings.found.push(Found {
            definition,
            label: site.label.cloned(),
            is_sure,
            is_suspect,
            reach,
        });
        true
    }

    fn definition(&self, site: &Site, mut text: Text) -> Option<Definition> {
        let mut value = template::render(&text.pieces);
        let by = match &site.strategy {
            Some(given) => given.by,
            None => {
                let (by, prefix) = implied(site.form, &value);
                let prefix: String = value.drain(..prefix).collect();
                if let Some(crate::Piece::Text(first)) = text.pieces.first_mut() {
                    *first = first.strip_prefix(&prefix)?.to_owned();
                }
                text.parts.first_mut()?.prefix = prefix;
                by
            }
        };
        let (path, source) = (&self.file.path, &self.file.source);
        let pieces = text.plain().and_then(template::unformatted).unwrap_or(text.pieces);
        Some(Definition {
            path: path.clone(),
            line: source.line_of(site.span.start),
            end_line: source.line_of(site.span.end),
            span: site.span.clone(),
            name: site.label.map(|label| label.name.clone()),
            function: self.file.function(self.file.at(site.span.start)).map(str::to_owned),
            by,
            value,
            dynamic: template::has_holes(&pieces),
            pieces,
            form: site.form,
            strategy: site.strategy.as_ref().map(|Given { span, style, .. }| Strategy {
                path: path.clone(),
                line: source.line_of(span.start),
                span: span.clone(),
                style: *style,
            }),
            literal: text.parts.first().filter(|_| text.is_one_literal).cloned(),
            parts: text.parts,
            users: Vec::new(),
        })
    }

    /// The name of the constant that holds the value, which serves a locator that has none of its own.
    fn constant_name(&self, place: &Place, term: &Term) -> Option<String> {
        let name = term.last_name()?;
        let Value::Term(home, _) = self.files.step(place, term) else { return None };
        let is_local = matches!(term.kind, Kind::Name(_)) && home.file.function(home.scope).is_some();
        (!is_local).then(|| home.file.qualify(home.scope, name))
    }

    fn unknown_value(&mut self, site: &Site, value: Value) {
        let reason = match value {
            // A whole locator that is passed on is defined elsewhere.
            Value::Term(_, term) if matches!(term.kind, Kind::Sequence(_)) => return,
            Value::Parameter(place, parameter) => {
                let function = Value::Scope(place.clone());
                let position =
                    parameters(&function).and_then(|all| all.iter().position(|name| *name == *parameter));
                let name = place.file.all[place.scope].name.to_string();
                let reason = format!("the value is the parameter {parameter} of {name}");
                let (path, by) = (place.file.path.clone(), site.strategy.as_ref().map(|given| given.by));
                let (scope, position, form) = (place.scope, position.unwrap_or(usize::MAX), site.form);
                self.findings.helpers.push(Helper { path, scope, name, parameter, position, by, form });
                reason
            }
            _ => "the value is known only at run time".to_owned(),
        };
        self.doubt(site.span.clone(), reason);
    }
}

impl Label {
    /// The label of a data file's entry, which code reads by its key.
    pub fn of_entry(name: &str) -> Self {
        let word = name.rsplit('.').next().unwrap_or(name).to_owned();
        Self { name: name.to_owned(), word, kind: LabelKind::Key, anchor: usize::MAX }
    }
}
