//! The code that decides how a test ends: assertions, and pytest's hooks.

use genxevo_python::ast::{Expr, Stmt};

use super::{selenium, syntax};

/// Hooks that only add options, markers or text.
const QUIET_HOOKS: [&str; 4] =
    ["pytest_addoption", "pytest_report_header", "pytest_terminal_summary", "pytest_html_report_title"];

pub fn is_hook(stmt: &Stmt) -> bool {
    syntax::bound_name(stmt).is_some_and(|name| name.starts_with("pytest_") && !QUIET_HOOKS.contains(&name))
}

pub fn is_assertion_name(name: &str) -> bool {
    name.starts_with("assert") || ["fail", "should", "raises", "AssertionError"].contains(&name)
}

/// The tests of `assert` statements, and the calls that fail a test when something does not hold.
pub fn assertions<'a>(block: impl IntoIterator<Item = &'a Stmt>) -> Vec<&'a Expr> {
    let is_check = |expr: &&Expr| {
        syntax::call(expr).is_some_and(|(name, _)| {
            is_assertion_name(name) || name.starts_with("verify_") || name.starts_with("should_")
        })
    };
    let mut checks = Vec::new();
    for stmt in syntax::statements(block) {
        match stmt {
            Stmt::Assert(assertion) => checks.push(&*assertion.test),
            Stmt::Expr(wait)
                if syntax::call(&wait.value).is_some_and(|(name, _)| selenium::is_until(name)) =>
            {
                checks.push(&*wait.value);
            }
            _ => checks
                .extend(syntax::parts(stmt).exprs.into_iter().flat_map(syntax::subexprs).filter(is_check)),
        }
    }
    checks
}
