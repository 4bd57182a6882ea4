//! The second reading of a file: who refers to a named locator, and who calls a helper with a value.

use std::collections::{HashMap, HashSet};

use ruff_python_ast::{
    self as ast, Expr,
    visitor::{self, Visitor},
};

use super::{
    Cursor, Findings, Helper, LabelKind,
    calls::{callee, own_span, takes_locators},
    define::Site,
    strategy::Given,
};
use crate::{
    Form, Module, Span, Style,
    names::{Kind, Value},
    selector::{looks_like_css, looks_like_xpath, speaks_of_locators},
    span_of,
};

/// Beyond this many namesakes a word alone says nothing.
const MAX_NAMESAKES: usize = 64;

/// What the first reading left to look for.
#[derive(Default)]
pub(crate) struct Wanted {
    /// From an identifier or key to the findings that go by it.
    by_word: HashMap<String, Vec<usize>>,
    by_anchor: HashMap<(String, usize), Vec<usize>>,
    helpers: HashMap<String, Vec<Helper>>,
    /// A file that has none of these identifiers needs no second reading, unless it has local locators.
    identifiers: HashSet<String>,
    with_locals: HashSet<String>,
}

impl Wanted {
    pub fn of(findings: &mut Findings) -> Self {
        let mut wanted = Self::default();
        for (index, found) in findings.found.iter().enumerate() {
            let Some(label) = &found.label else { continue };
            let path = found.definition.path.clone();
            wanted.by_word.entry(label.word.clone()).or_default().push(index);
            if label.kind == LabelKind::Local {
                wanted.with_locals.insert(path.clone());
            } else {
                wanted
                    .identifiers
                    .extend(identifiers(&label.word).max_by_key(|word| word.len()).map(str::to_owned));
            }
            wanted.by_anchor.entry((path, label.anchor)).or_default().push(index);
        }
        for helper in findings.helpers.drain(..) {
            wanted.identifiers.insert(helper.name.clone());
            let namesakes = wanted.helpers.entry(helper.name.clone()).or_default();
            let is_same = |known: &Helper| {
                (&known.path, known.scope, &known.parameter, known.by)
                    == (&helper.path, helper.scope, &helper.parameter, helper.by)
            };
            if !namesakes.iter().rev().take(MAX_NAMESAKES).any(is_same) {
                namesakes.push(helper);
            }
        }
        wanted
    }

    pub fn is_empty(&self) -> bool {
        self.identifiers.is_empty() && self.with_locals.is_empty()
    }

    pub fn concerns(&self, path: &str, text: &str) -> bool {
        self.with_locals.contains(path) || identifiers(text).any(|word| self.identifiers.contains(word))
    }
}

fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| letter.is_ascii() && !letter.is_ascii_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
}

pub(crate) fn find<'a>(cursor: Cursor<'a, '_>, module: &'a Module, wanted: &Wanted) {
    Users { cursor, wanted, passed_as_locator: Vec::new() }.visit_body(module.body());
}

struct Users<'a, 'f, 'w> {
    cursor: Cursor<'a, 'f>,
    wanted: &'w Wanted,
    /// The arguments of the latest call that takes locators.
    passed_as_locator: Vec<Span>,
}

impl Users<'_, '_, '_> {
    fn reference(&mut self, expression: &Expr, word: &str, at: usize) {
        let Some(namesakes) = self.wanted.by_word.get(word) else { return };
        let (place, term) = (self.cursor.place(expression), self.cursor.term(expression));
        let anchor = match self.cursor.files.step(&place, &term) {
            Value::Term(home, bound) => (home.file.path.clone(), bound.span.start),
            Value::Scope(home) => (home.file.path.clone(), home.file.all[home.scope].body.start),
            Value::Unknown => {
                let is_attribute = matches!(term.kind, Kind::Attribute(..));
                return self.by_word_alone(expression, word, namesakes, is_attribute, at);
            }
            _ => return,
        };
        for &index in self.wanted.by_anchor.get(&anchor).into_iter().flatten() {
            self.add(index, expression, at);
        }
    }

    /// Where names cannot be followed, as through a fixture, a word that only one locator goes by still tells.
    fn by_word_alone(
        &mut self,
        expression: &Expr,
        word: &str,
        namesakes: &[usize],
        is_attribute: bool,
        at: usize,
    ) {
        if namesakes.len() > MAX_NAMESAKES || expression.is_name_expr() {
            return;
        }
        let (found, file) = (&self.cursor.findings.found, &self.cursor.file);
        let is_distinctive = word.contains(['_', '-']) || word.contains(char::is_uppercase);
        let fits = |index: &usize| {
            let (definition, kind) =
                (&found[*index].definition, found[*index].label.as_ref().map(|it| it.kind));
            let is_near = definition.path == file.path;
            match is_attribute {
                // A page factory, or a `__getattr__` like it, makes attributes of its table's keys.
                true if kind == Some(LabelKind::Key) => {
                    definition.name.as_deref().is_some_and(speaks_of_locators) && (is_near || is_distinctive)
                }
                true => kind == Some(LabelKind::Attribute) && is_distinctive,
                false => {
                    kind == Some(LabelKind::Key)
                        && (is_near || is_distinctive || definition.form == Form::Table)
                }
            }
        };
        let mut fitting: Vec<_> = namesakes.iter().copied().filter(fits).collect();
        if fitting.len() > 1 {
            let stem = |path: &str| {
                path.rsplit('/').next().and_then(|name| name.split('.').next()).map(str::to_owned)
            };
            let own_stem = stem(&file.path).unwrap_or_default();
            fitting.retain(|index| {
                stem(&found[*index].definition.path).is_some_and(|it| own_stem.ends_with(&it))
            });
        }
        if let [index] = fitting[..] {
            self.add(index, expression, at);
        }
    }

    fn add(&mut self, index: usize, expression: &Expr, at: usize) {
        let (user, reach) = (self.cursor.source_line(at), self.cursor.reach());
        let found = &mut self.cursor.findings.found[index];
        found.is_sure |= self.passed_as_locator.contains(&span_of(expression));
        if found.definition.users.last() != Some(&user) {
            found.definition.users.push(user);
            found.reach.push(reach);
        }
    }

    fn helper_call(&mut self, call: &ast::ExprCall) {
        let Some(namesakes) = self.wanted.helpers.get(callee(call)) else { return };
        let function = self.cursor.resolve(&call.func);
        for helper in namesakes.iter().filter(|helper| match &function {
            Value::Scope(home) => home.scope == helper.scope && home.file.path == helper.path,
            Value::Unknown => namesakes.len() == 1,
            _ => false,
        }) {
            let Some(value) = call.arguments.find_argument_value(&helper.parameter, helper.position) else {
                continue;
            };
            let Some(text) = self.cursor.files.text(&self.cursor.place(value), &self.cursor.term(value))
            else {
                continue;
            };
            let is_evident = text.plain().is_some_and(|text| looks_like_xpath(text) || looks_like_css(text));
            let span = own_span(call);
            let has_strategy =
                call.arguments.args.iter().chain(call.arguments.keywords.iter().map(|it| &it.value)).any(
                    |argument| {
                        span_of(argument) != span_of(value) && self.cursor.strategy(argument).is_some()
                    },
                );
            if has_strategy {
                continue;
            }
            if is_evident || matches!(function, Value::Scope(_)) {
                let strategy =
                    helper.by.map(|by| Given { by, span: span.clone(), style: Style::Indirect, word: None });
                let form = if strategy.is_some() { Form::Call } else { helper.form };
                self.cursor.define(Site { span, form, strategy, value, label: None, is_sure: true });
            }
        }
    }
}

impl<'a> Visitor<'a> for Users<'a, '_, '_> {
    fn visit_expr(&mut self, expression: &'a Expr) {
        let outer = self.cursor.enter(expression);
        match expression {
            Expr::Name(name) if name.ctx.is_load() => {
                self.reference(expression, &name.id, span_of(name).start)
            }
            Expr::Attribute(attribute) if attribute.ctx.is_load() => {
                self.reference(expression, &attribute.attr, span_of(&attribute.attr).start);
            }
            Expr::Subscript(ast::ExprSubscript { slice, .. }) => {
                if let Expr::StringLiteral(key) = &**slice {
                    self.reference(expression, key.value.to_str(), span_of(key).start);
                }
            }
            Expr::Call(call) => {
                self.visit_expr(&call.func);
                let arguments =
                    call.arguments.args.iter().map(|it| it.as_starred_expr().map_or(it, |it| &it.value));
                if takes_locators(call) {
                    self.passed_as_locator = arguments.map(span_of).collect();
                }
                for argument in &call.arguments.args {
                    if let Expr::StringLiteral(key) = argument {
                        self.reference(argument, key.value.to_str(), span_of(key).start);
                    }
                }
                self.helper_call(call);
                self.visit_arguments(&call.arguments);
                return self.cursor.leave(outer);
            }
            _ => {}
        }
        visitor::walk_expr(self, expression);
        self.cursor.leave(outer);
    }
}
