//! `setup.py`, read as text: the literal lists that it passes to `setup()`.

use std::collections::HashMap;

use genxevo_python::{
    MAX_FILE_BYTES, Module, SourceText, Unreadable,
    ast::{
        self, Expr, Stmt,
        visitor::{self, Visitor},
    },
};
use genxevo_sdk::wire::Confidence;

use super::{Outcome, Reader};

/// A list that is added to itself doubles at every line.
const MAX_STRINGS: usize = 2_000;

#[derive(Default)]
struct Script<'a> {
    variables: HashMap<&'a str, &'a Expr>,
    /// The literal strings that each variable holds by now.
    strings: HashMap<&'a str, Vec<&'a str>>,
    arguments: Vec<&'a ast::Keyword>,
}

impl<'a> Visitor<'a> for Script<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Assign(assign) => {
                for name in assign.targets.iter().filter_map(Expr::as_name_expr) {
                    self.strings.insert(&name.id, self.strings(&assign.value));
                    self.variables.insert(&name.id, &assign.value);
                }
            }
            Stmt::AugAssign(ast::StmtAugAssign { target, op: ast::Operator::Add, value, .. }) => {
                if let Expr::Name(name) = &**target {
                    let mut strings = [self.strings(target), self.strings(value)].concat();
                    strings.truncate(MAX_STRINGS);
                    self.strings.insert(&name.id, strings);
                }
            }
            _ => {}
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        let Expr::Call(call) = expression else { return };
        if genxevo_python::last_name(&call.func) == Some("setup") {
            self.arguments.extend(&call.arguments.keywords);
        }
    }
}

impl<'a> Script<'a> {
    fn value(&self, expression: &'a Expr) -> &'a Expr {
        expression
            .as_name_expr()
            .and_then(|name| self.variables.get(name.id.as_str()).copied())
            .unwrap_or(expression)
    }

    /// The literal strings in a list, a variable or a sum of them.
    fn strings(&self, expression: &'a Expr) -> Vec<&'a str> {
        let (mut strings, mut pending) = (Vec::new(), vec![expression]);
        while let Some(expression) = pending.pop().filter(|_| strings.len() < MAX_STRINGS) {
            match expression {
                Expr::Name(name) => strings.extend(self.strings.get(name.id.as_str()).into_iter().flatten()),
                Expr::StringLiteral(string) => strings.extend(string.value.to_str().lines()),
                Expr::List(ast::ExprList { elts, .. }) | Expr::Tuple(ast::ExprTuple { elts, .. }) => {
                    pending.extend(elts.iter().rev());
                }
                Expr::BinOp(sum) if sum.op == ast::Operator::Add => pending.extend([&*sum.right, &*sum.left]),
                _ => {}
            }
        }
        strings
    }
}

impl Reader<'_> {
    pub(super) fn setup_script(&mut self, path: &str, source: &SourceText) -> Outcome {
        let fits = source.as_str().len() as u64 <= MAX_FILE_BYTES;
        let module = if fits { Module::parse(source) } else { Err(Unreadable::TooLarge) };
        let module = module.map_err(|reason| reason.to_string())?;
        let mut script = Script::default();
        script.visit_body(module.body());
        if !script.arguments.is_empty() {
            self.sign("pip", Confidence::Low, format!("{path} calls setup()"));
        }
        for argument in &script.arguments {
            let strings = || script.strings(&argument.value).into_iter();
            match argument.arg.as_ref().map_or("", |name| name.as_str()) {
                "install_requires" => self.requirement_lines(strings(), path, None),
                "tests_require" => self.requirement_lines(strings(), path, Some("tests")),
                "python_requires" => strings().for_each(|versions| self.require_python(versions, path)),
                "extras_require" => {
                    for item in
                        script.value(&argument.value).as_dict_expr().map_or(&[][..], |extras| &extras.items)
                    {
                        let extra = item.key.as_ref().and_then(Expr::as_string_literal_expr);
                        let extra = extra.map_or("extra", |extra| extra.value.to_str());
                        self.requirement_lines(script.strings(&item.value).into_iter(), path, Some(extra));
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}
