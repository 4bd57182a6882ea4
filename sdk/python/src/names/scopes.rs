//! A module's scopes and what each binds.

use std::{collections::HashMap, rc::Rc};

use ruff_python_ast::{self as ast, Expr, Stmt, name::Name};

use super::Term;
use crate::{Module, SourceText, Span, span_of};

/// All that is kept of a parsed file.
pub(crate) struct Scopes {
    pub path: String,
    pub source: SourceText,
    /// In source order, so the module is first.
    pub all: Vec<Scope>,
    /// What `from … import *` names.
    pub stars: Vec<Import>,
}

pub(crate) struct Scope {
    pub name: Name,
    pub kind: ScopeKind,
    pub parent: Option<usize>,
    pub body: Span,
    pub bindings: HashMap<Name, Vec<Binding>>,
}

pub(crate) enum ScopeKind {
    Module,
    Class {
        bases: Vec<Rc<Term>>,
    },
    /// The positional parameters, without a method's `self`.
    Function {
        parameters: Vec<Name>,
    },
}

pub(crate) struct Binding {
    /// From where on it holds.
    pub from: usize,
    /// The end of the branch or loop that it stands in, if any.
    pub branch_end: Option<usize>,
    pub bound: Bound,
}

pub(crate) enum Bound {
    /// A term, and the scope in which its names are looked up.
    Term(Rc<Term>, usize),
    Module(Import),
    Imported(Import, Name),
    /// A class or function; also a method's `self`, which stands for its class.
    Scope(usize),
    /// With its annotation.
    Parameter(Option<Rc<Term>>),
    Unknown,
}

#[derive(Clone)]
pub(crate) struct Import {
    pub module: String,
    /// The number of leading dots.
    pub level: u32,
}

impl Scopes {
    pub fn of(path: &str, source: SourceText, module: &Module) -> Self {
        let mut scopes = Self { path: path.to_owned(), source, all: Vec::new(), stars: Vec::new() };
        scopes.open(Name::default(), ScopeKind::Module, None, 0..usize::MAX);
        scopes.block(module.body(), 0, None);
        scopes
    }

    /// The innermost scope whose body holds an offset.
    pub fn at(&self, offset: usize) -> usize {
        let mut scope = self.all.partition_point(|scope| scope.body.start <= offset).saturating_sub(1);
        while let Some(parent) = self.all[scope].parent.filter(|_| offset >= self.all[scope].body.end) {
            scope = parent;
        }
        scope
    }

    /// A scope and those around it, innermost first.
    pub fn outwards(&self, scope: usize) -> impl Iterator<Item = (usize, &Scope)> {
        std::iter::successors(Some(scope), |&scope| self.all[scope].parent)
            .map(|index| (index, &self.all[index]))
    }

    /// The name of the function that a scope is, or lies in.
    pub fn function(&self, scope: usize) -> Option<&str> {
        let is_function = |scope: &&Scope| matches!(scope.kind, ScopeKind::Function { .. });
        self.outwards(scope).map(|(_, scope)| scope).find(is_function).map(|scope| scope.name.as_str())
    }

    /// A name with the classes around it, such as `LoginPage.USER`.
    pub fn qualify(&self, scope: usize, name: &str) -> String {
        let classes = self.outwards(scope).filter(|(_, scope)| matches!(scope.kind, ScopeKind::Class { .. }));
        classes.fold(name.to_owned(), |name, (_, class)| format!("{}.{name}", class.name))
    }

    fn open(&mut self, name: Name, kind: ScopeKind, parent: Option<usize>, body: Span) -> usize {
        self.all.push(Scope { name, kind, parent, body, bindings: HashMap::new() });
        self.all.len() - 1
    }

    fn bind(&mut self, scope: usize, name: &Name, from: usize, branch_end: Option<usize>, bound: Bound) {
        self.all[scope].bindings.entry(name.clone()).or_default().push(Binding { from, branch_end, bound });
    }

    fn branch(&mut self, body: &[Stmt], scope: usize) {
        self.block(body, scope, body.last().map(|last| span_of(last).end));
    }

    fn block(&mut self, body: &[Stmt], scope: usize, branch_end: Option<usize>) {
        for statement in body {
            let Span { start, end } = span_of(statement);
            match statement {
                Stmt::Assign(assign) => {
                    for target in &assign.targets {
                        self.assign(target, Some(&assign.value), scope, end, branch_end);
                    }
                }
                Stmt::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. }) => {
                    self.assign(target, Some(value), scope, end, branch_end);
                }
                Stmt::AugAssign(assign) => self.assign(&assign.target, None, scope, end, branch_end),
                Stmt::Import(import) => {
                    for alias in &import.names {
                        let module = match alias.asname {
                            Some(_) => alias.name.as_str(),
                            None => alias.name.split('.').next().unwrap_or_default(),
                        };
                        let name =
                            alias.asname.as_ref().map_or_else(|| Name::new(module), |name| name.id.clone());
                        self.bind(
                            scope,
                            &name,
                            end,
                            None,
                            Bound::Module(Import { module: module.into(), level: 0 }),
                        );
                    }
                }
                Stmt::ImportFrom(import) => {
                    let module = import.module.as_ref().map(ToString::to_string).unwrap_or_default();
                    let from = Import { module, level: import.level };
                    for alias in &import.names {
                        if alias.name.as_str() == "*" {
                            self.stars.push(from.clone());
                        } else {
                            let bound = Bound::Imported(from.clone(), alias.name.id.clone());
                            self.bind(
                                scope,
                                &alias.asname.as_ref().unwrap_or(&alias.name).id,
                                end,
                                None,
                                bound,
                            );
                        }
                    }
                }
                Stmt::Global(global) => {
                    global
                        .names
                        .iter()
                        .for_each(|name| self.bind(0, &name.id, end, Some(end), Bound::Unknown));
                }
                Stmt::ClassDef(class) => {
                    let bases = class.bases().iter().map(|base| Term::of(base, &[])).collect();
                    let body = class.body.first().map_or(end, |first| span_of(first).start)..end;
                    let inner =
                        self.open(class.name.id.clone(), ScopeKind::Class { bases }, Some(scope), body);
                    self.bind(scope, &class.name.id, start, branch_end, Bound::Scope(inner));
                    self.block(&class.body, inner, None);
                }
                Stmt::FunctionDef(function) => {
                    let inner = self.function_scope(function, scope);
                    self.bind(scope, &function.name.id, start, branch_end, Bound::Scope(inner));
                    self.block(&function.body, inner, None);
                }
                Stmt::If(choice) => {
                    self.branch(&choice.body, scope);
                    choice.elif_else_clauses.iter().for_each(|clause| self.branch(&clause.body, scope));
                }
                Stmt::For(repeat) => {
                    self.assign(&repeat.target, None, scope, span_of(&*repeat.iter).end, Some(end));
                    self.branch(&repeat.body, scope);
                    self.branch(&repeat.orelse, scope);
                }
                Stmt::While(repeat) => {
                    self.branch(&repeat.body, scope);
                    self.branch(&repeat.orelse, scope);
                }
                Stmt::With(with) => {
                    for item in &with.items {
                        if let Some(target) = &item.optional_vars {
                            self.assign(
                                target,
                                Some(&item.context_expr),
                                scope,
                                span_of(item).end,
                                branch_end,
                            );
                        }
                    }
                    self.block(&with.body, scope, branch_end);
                }
                Stmt::Try(attempt) => {
                    self.branch(&attempt.body, scope);
                    for ast::ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
                        self.branch(&handler.body, scope);
                    }
                    self.branch(&attempt.orelse, scope);
                    self.block(&attempt.finalbody, scope, branch_end);
                }
                Stmt::Match(choice) => choice.cases.iter().for_each(|case| self.branch(&case.body, scope)),
                _ => {}
            }
        }
    }

    fn function_scope(&mut self, function: &ast::StmtFunctionDef, outer: usize) -> usize {
        let is_static = |decorator: &ast::Decorator| {
            decorator.expression.as_name_expr().is_some_and(|name| name.id == "staticmethod")
        };
        let has_self = matches!(self.all[outer].kind, ScopeKind::Class { .. })
            && !function.decorator_list.iter().any(is_static);
        let positional = function.parameters.posonlyargs.iter().chain(&function.parameters.args);
        let parameters =
            positional.skip(usize::from(has_self)).map(|each| each.parameter.name.id.clone()).collect();
        let end = span_of(function).end;
        let start = function.body.first().map_or(end, |first| span_of(first).start);
        let scope =
            self.open(function.name.id.clone(), ScopeKind::Function { parameters }, Some(outer), start..end);
        for (index, parameter) in function.parameters.iter().enumerate() {
            let bound = match index == 0 && has_self {
                true => Bound::Scope(outer),
                false => Bound::Parameter(parameter.annotation().map(|annotation| Term::of(annotation, &[]))),
            };
            self.bind(scope, &parameter.name().id, start, None, bound);
        }
        scope
    }

    fn assign(
        &mut self,
        target: &Expr,
        value: Option<&Expr>,
        scope: usize,
        from: usize,
        branch_end: Option<usize>,
    ) {
        let bound = || value.map_or(Bound::Unknown, |value| Bound::Term(Term::of(value, &[]), scope));
        match target {
            Expr::Name(name) => self.bind(scope, &name.id, from, branch_end, bound()),
            Expr::Attribute(attribute) => {
                let owner =
                    attribute.value.as_name_expr().and_then(|name| self.all[scope].bindings.get(&name.id));
                if let Some(&[Binding { bound: Bound::Scope(class), .. }]) = owner.map(Vec::as_slice) {
                    // Nobody knows when a method runs, so this never overrides another binding.
                    self.bind(class, &attribute.attr.id, from, Some(from), bound());
                }
            }
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                let values =
                    value.and_then(Expr::as_tuple_expr).filter(|values| values.elts.len() == elts.len());
                for (index, target) in elts.iter().enumerate() {
                    self.assign(target, values.map(|values| &values.elts[index]), scope, from, branch_end);
                }
            }
            Expr::Starred(starred) => self.assign(&starred.value, None, scope, from, branch_end),
            _ => {}
        }
    }
}

impl Scope {
    /// The binding of a name that holds at an offset in this scope or, without one, once the scope has run.
    /// `Some(None)` says that the name is bound here, but that the text does not tell to what.
    pub fn binding(&self, name: &str, at: Option<usize>) -> Option<Option<&Bound>> {
        let all = self.bindings.get(name)?;
        let at = at.unwrap_or(usize::MAX);
        let earlier = &all[..all.partition_point(|binding| binding.from <= at)];
        let Some(last) = earlier.last() else {
            return matches!(self.kind, ScopeKind::Function { .. }).then_some(None);
        };
        let is_certain = earlier.len() == 1 || last.branch_end.is_none_or(|end| at <= end);
        Some(is_certain.then_some(&last.bound))
    }
}
