//! Finding the places in a Python file that define locators.

mod calls;
mod cursor;
mod define;
mod pairs;
mod strategy;
pub(crate) mod users;
mod wrappers;

use std::ops::RangeInclusive;

use genxevo_sdk::wire::By;
use ruff_python_ast::{
    self as ast, CmpOp, Expr, Stmt,
    visitor::{self, Visitor},
};

pub(crate) use self::cursor::Cursor;
use crate::{
    Definition, Module, Span, Unclassified,
    names::{ScopeKind, Value},
    selector::{looks_like_css, looks_like_xpath, may_be_secret, speaks_of_locators},
    span_of,
};

/// What the files have given so far.
#[derive(Default)]
pub(crate) struct Findings {
    pub found: Vec<Found>,
    pub unclassified: Vec<Unclassified>,
    pub helpers: Vec<Helper>,
    /// Constants that look like selectors, by the start of their literal. They matter if no locator uses them.
    pub loose: Vec<(usize, Unclassified)>,
}

pub(crate) struct Found {
    pub definition: Definition,
    pub label: Option<Label>,
    /// False while it could be ordinary data, as `("name", "Ada")` could.
    pub is_sure: bool,
    /// Whether an unsure one is worth listing as unclassified.
    pub is_suspect: bool,
    /// The whole expressions in which it is written and used. Python reports any of their lines.
    pub reach: Vec<(String, RangeInclusive<u32>)>,
}

/// How other code refers to a value.
#[derive(Clone)]
pub(crate) struct Label {
    pub name: String,
    /// The identifier or key that a user spells.
    pub word: String,
    pub kind: LabelKind,
    /// The start of the bound value, or of the body of the function that returns it.
    pub anchor: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LabelKind {
    Local,
    Global,
    Attribute,
    Key,
}

/// A function that pairs one of its parameters with a strategy, so that its callers hold the values.
pub(crate) struct Helper {
    pub path: String,
    pub scope: usize,
    pub name: String,
    pub parameter: String,
    pub position: usize,
    /// Absent when the selector string implies it.
    pub by: Option<By>,
    pub form: crate::Form,
}

pub(crate) fn find<'a>(cursor: Cursor<'a, '_>, module: &'a Module) {
    Finder { cursor, labelled: None }.visit_body(module.body());
}

struct Finder<'a, 'f> {
    cursor: Cursor<'a, 'f>,
    /// The expression that has a name, and that name.
    labelled: Option<(Span, Label)>,
}

impl<'a> Finder<'a, '_> {
    fn visit_as(&mut self, expression: &'a Expr, label: Option<Label>) {
        self.labelled = label.map(|label| (span_of(expression), label));
        self.visit_expr(expression);
    }

    fn assignment(&mut self, target: Option<&Expr>, value: &'a Expr) {
        let place = self.cursor.place(value);
        let (word, kind) = match (target, place.kind()) {
            (Some(Expr::Name(name)), ScopeKind::Function { .. }) => (&name.id, LabelKind::Local),
            (Some(Expr::Name(name)), ScopeKind::Module) => (&name.id, LabelKind::Global),
            (Some(Expr::Name(name)), ScopeKind::Class { .. }) => (&name.id, LabelKind::Attribute),
            (Some(Expr::Attribute(attribute)), _) => (&attribute.attr.id, LabelKind::Attribute),
            _ => return self.visit_as(value, None),
        };
        let name =
            if kind == LabelKind::Local { word.to_string() } else { place.file.qualify(place.scope, word) };
        if let (Expr::StringLiteral(string), true) = (value, kind != LabelKind::Local) {
            let text = string.value.to_str();
            let is_expected = speaks_of_locators(&name) || speaks_of_locators(&place.file.path);
            if looks_like_xpath(text) && (is_expected || text.contains("[@"))
                || looks_like_css(text) && !may_be_secret(word) && (is_expected || name.contains("Page"))
            {
                let loose =
                    self.cursor.unclassified(span_of(value), "no strategy goes with this string".into());
                self.cursor.findings.loose.push((span_of(value).start, loose));
            }
        }
        self.visit_as(
            value,
            Some(Label { name, word: word.to_string(), kind, anchor: span_of(value).start }),
        );
    }

    fn dict(&mut self, dict: &'a ast::ExprDict, label: Option<&Label>) {
        if self.cursor.mapping(dict, label) {
            return;
        }
        let first = self.cursor.findings.found.len();
        for item in &dict.items {
            item.key.iter().for_each(|key| self.visit_as(key, None));
            let key = item.key.as_ref().and_then(Expr::as_string_literal_expr).map(|key| key.value.to_str());
            let label = label.zip(key).map(|(label, key)| Label {
                name: format!("{}.{key}", label.name),
                word: key.to_owned(),
                kind: LabelKind::Key,
                anchor: span_of(&item.value).start,
            });
            self.visit_as(&item.value, label);
        }
        self.vouch(first);
    }

    /// Among neighbours that spell strategies as strings, a sure one vouches for the rest.
    fn vouch(&mut self, first: usize) {
        let neighbours = &mut self.cursor.findings.found[first..];
        if neighbours.iter().any(|found| found.is_sure && found.label.is_some() && pairs::is_worded(found)) {
            let is_member =
                |found: &&mut Found| found.label.as_ref().is_some_and(|it| it.kind != LabelKind::Local);
            neighbours.iter_mut().filter(is_member).for_each(|found| found.is_sure = true);
        }
    }

    fn call(&mut self, call: &'a ast::ExprCall, label: Option<Label>) {
        // A local variable holds the element that was found, not its locator.
        let label = label.filter(|label| label.kind != LabelKind::Local);
        self.cursor.call(call, label.as_ref());
        self.visit_as(&call.func, None);
        let is_finder = calls::takes_locators(call);
        for argument in
            call.arguments.args.iter().chain(call.arguments.keywords.iter().map(|named| &named.value))
        {
            let argument = argument.as_starred_expr().map_or(argument, |starred| &starred.value);
            let first = self.cursor.findings.found.len();
            self.visit_as(argument, label.clone().filter(|_| argument.is_tuple_expr() || is_finder));
            let own = self.cursor.findings.found[first..].iter_mut();
            own.filter(|found| found.definition.span == span_of(argument))
                .for_each(|found| found.is_sure |= is_finder);
        }
    }
}

impl<'a> Visitor<'a> for Finder<'a, '_> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Assign(assign) => {
                assign.targets.iter().for_each(|target| self.visit_as(target, None));
                self.assignment(assign.targets.first(), &assign.value);
            }
            Stmt::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. }) => {
                self.assignment(Some(target), value);
            }
            Stmt::Return(ast::StmtReturn { value: Some(value), .. }) if value.is_tuple_expr() => {
                let place = self.cursor.place(&**value);
                let function = &place.file.all[place.scope];
                let name = place.file.qualify(place.scope, &function.name);
                let (word, anchor) = (function.name.to_string(), function.body.start);
                let label = Label { name, word, kind: LabelKind::Attribute, anchor };
                self.visit_as(value, Some(label).filter(|_| function.parent.is_some()));
            }
            Stmt::ClassDef(_) => {
                let first = self.cursor.findings.found.len();
                visitor::walk_stmt(self, statement);
                self.vouch(first);
            }
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_annotation(&mut self, _: &'a Expr) {}

    fn visit_expr(&mut self, expression: &'a Expr) {
        let label =
            self.labelled.take().filter(|(span, _)| *span == span_of(expression)).map(|(_, label)| label);
        let outer = self.cursor.enter(expression);
        match expression {
            Expr::Tuple(ast::ExprTuple { elts, ctx: ast::ExprContext::Load, .. })
            | Expr::List(ast::ExprList { elts, ctx: ast::ExprContext::Load, .. }) => {
                let is_pair = self.cursor.pair(expression, elts, label.as_ref());
                for (index, item) in elts.iter().enumerate() {
                    let is_named =
                        !is_pair && (item.is_tuple_expr() || item.is_list_expr() || item.is_dict_expr());
                    let label = label.as_ref().filter(|_| is_named);
                    let label = label
                        .map(|label| Label { name: format!("{}[{index}]", label.name), ..label.clone() });
                    self.visit_as(item, label);
                }
            }
            Expr::Dict(dict) => self.dict(dict, label.as_ref()),
            Expr::Call(call) => self.call(call, label),
            Expr::Lambda(lambda) => {
                self.visit_as(&lambda.body, label.filter(|_| lambda.body.is_tuple_expr()))
            }
            // `by in ("xpath", other)` is no pair.
            Expr::Compare(compare) if matches!(*compare.ops, [CmpOp::In | CmpOp::NotIn]) => {
                self.visit_expr(&compare.left);
                for container in &compare.comparators {
                    match container {
                        Expr::Tuple(_) | Expr::List(_) => visitor::walk_expr(self, container),
                        _ => self.visit_expr(container),
                    }
                }
            }
            _ => visitor::walk_expr(self, expression),
        }
        self.cursor.leave(outer);
    }
}

/// Whether a value is a function of the project, and then its positional parameters.
fn parameters(value: &Value) -> Option<&[ast::name::Name]> {
    match value {
        Value::Scope(place) => match place.kind() {
            ScopeKind::Function { parameters } => Some(parameters),
            _ => None,
        },
        _ => None,
    }
}
