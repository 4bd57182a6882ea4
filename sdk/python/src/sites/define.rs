//! Turning what stands at a site into a definition.

use ruff_python_ast::Expr;

use super::{Cursor, Found, Helper, Label, LabelKind, parameters, strategy::Given};
use crate::{
    Definition, Form, Span, Strategy,
    names::{Kind, Place, Term, Text, Value},
    selector::{implied, is_unmistakable, strategy_word},
    template,
};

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

impl Cursor<'_, '_> {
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
