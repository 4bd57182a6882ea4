//! Whether two expressions differ only in locators and waits.

use genxevo_python::{
    Definition,
    ast::{Expr, ExprCall, Stmt},
    span_of,
};
use genxevo_sdk::wire::repairs::ChangeKind;

use super::{
    Comparison, Pattern, Side,
    selenium::{self, Lookup},
    syntax,
};

/// Where an expression stands.
#[derive(Clone, Copy, Default)]
pub struct Place<'a> {
    /// The enclosing function's body, if there is one.
    pub old_function: &'a [Stmt],
    pub new_function: &'a [Stmt],
    /// Whether a string here is something that the test compares, whatever else it is used for.
    pub is_expectation: bool,
}

impl<'a> Comparison<'_, 'a> {
    pub(super) fn same(&mut self, old: &'a Expr, new: &'a Expr, place: Place<'a>) -> bool {
        syntax::equal(old, new)
            || self.attempt(|this| this.same_lookup(old, new, place))
            || self.attempt(|this| this.same_pair(old, new, place))
            || self.attempt(|this| this.same_wait(old, new, place))
            || self.attempt(|this| this.same_structure(old, new, place))
            || self.attempt(|this| this.same_selector(old, new, place))
    }

    pub(super) fn all_same(&mut self, old: &[&'a Expr], new: &[&'a Expr], place: Place<'a>) -> bool {
        old.len() == new.len() && old.iter().zip(new).all(|(old, new)| self.same(old, new, place))
    }

    fn same_structure(&mut self, old: &'a Expr, new: &'a Expr, place: Place<'a>) -> bool {
        let place = match old {
            Expr::Compare(_) => Place { is_expectation: true, ..place },
            Expr::Call(_) => {
                let name = syntax::call(old).map_or("", |(name, _)| name);
                let compares = ["parametrize", "startswith", "endswith"].contains(&name)
                    || name.starts_with("assert")
                        && ["Equal", "Equals", "In", "Regex"].iter().any(|end| name.ends_with(end));
                Place { is_expectation: compares, ..place }
            }
            _ => place,
        };
        if let (Expr::Call(old), Expr::Call(new)) = (old, new) {
            return self.same_call(old, new, place);
        }
        syntax::same_shell(old, new) && self.all_same(&syntax::children(old), &syntax::children(new), place)
    }

    fn same_call(&mut self, old: &'a ExprCall, new: &'a ExprCall, place: Place<'a>) -> bool {
        let keywords = |call: &'a ExprCall| -> (Vec<_>, Vec<_>) {
            let named =
                call.arguments.keywords.iter().map(|it| (it.arg.as_ref().map(|arg| arg.as_str()), &it.value));
            named.partition(|(name, _)| name.is_some_and(selenium::is_timeout_name))
        };
        let ((old_limits, old_rest), (new_limits, new_rest)) = (keywords(old), keywords(new));
        let same_keywords = old_rest.iter().map(|(name, _)| name).eq(new_rest.iter().map(|(name, _)| name));
        if !same_keywords && !self.same_but_strategy_keyword(old, new) {
            return false;
        }
        let kept = old_limits.len() == new_limits.len()
            && old_limits
                .iter()
                .zip(&new_limits)
                .all(|(old, new)| old.0 == new.0 && syntax::equal(old.1, new.1));
        if !kept {
            if !old_limits.iter().chain(&new_limits).all(|(_, limit)| is_duration(limit)) {
                return false;
            }
            self.allow_wait(old, new);
        }
        let inputs = |call: &'a ExprCall, keywords: Vec<(_, &'a Expr)>| -> Vec<&'a Expr> {
            call.arguments.args.iter().chain(keywords.into_iter().map(|(_, value)| value)).collect()
        };
        let (mut old_inputs, mut new_inputs) = (inputs(old, old_rest), inputs(new, new_rest));
        // `click(By.ID, "save")` of any helper holds a locator, though it returns no element.
        let pair_at = |inputs: &[&Expr]| {
            inputs.iter().position(|by| by.is_attribute_expr() && selenium::strategy(by).is_some())
        };
        if let Some(at) = pair_at(&old_inputs).filter(|at| pair_at(&new_inputs) == Some(*at))
            && at + 2 <= old_inputs.len().min(new_inputs.len())
        {
            let pairs: [Vec<_>; 2] =
                [&mut old_inputs, &mut new_inputs].map(|it| it.drain(at..at + 2).collect());
            if !self.same_locator(&pairs[0], &pairs[1]) {
                return false;
            }
        }
        self.same(&old.func, &new.func, Place { is_expectation: false, ..place })
            && self.all_same(&old_inputs, &new_inputs, place)
    }

    /// `PageElement(id_="save")` became `PageElement(css="#save")`.
    fn same_but_strategy_keyword(&mut self, old: &ExprCall, new: &ExprCall) -> bool {
        let (old_keywords, new_keywords) = (&old.arguments.keywords, &new.arguments.keywords);
        let (old_project, new_project) = (self.old.project, self.new.project);
        old_keywords.len() == new_keywords.len()
            && old_keywords.iter().zip(new_keywords).all(|(old, new)| {
                let (Some(old), Some(new)) = (&old.arg, &new.arg) else {
                    return old.arg.is_none() && new.arg.is_none();
                };
                let before = old_project.definitions_at(self.path, &span_of(old));
                let after = new_project.definitions_at(self.path, &span_of(new));
                old.id == new.id
                    || before.first().zip(after.first()).is_some_and(|(before, after)| {
                        self.allow_definition(before, after, self.new.line(new))
                    })
            })
    }

    /// The same element is looked up, with at least the same demands.
    fn same_lookup(&mut self, old: &'a Expr, new: &'a Expr, place: Place<'a>) -> bool {
        // The look-up may have moved into a new variable, as in `button = wait.until(…)`.
        let extracted = || {
            let name = new
                .as_name_expr()
                .filter(|name| !syntax::names(place.old_function).contains(name.id.as_str()))?;
            self.new_reader().lookup(sole_value(&name.id, place.new_function)?)
        };
        let Some(after) = self.new_reader().lookup(new).or_else(extracted) else { return false };
        // A stale element is mended by looking it up again where its variable stood.
        let remembered = || old.as_name_expr().and_then(|name| self.earlier_lookup(&name.id, place));
        let Some(before) = self.old_reader().lookup(old).or_else(remembered) else { return false };
        let allowed = self.findings.allowed.len();
        if !self.same_target(&before, &after, place) {
            return false;
        }
        let callee = |expr| syntax::call(expr).map(|(name, _)| name);
        if before.rigour != after.rigour
            || callee(old) != callee(new)
            || self.findings.allowed.len() == allowed
        {
            self.allow_wait(old, new);
        }
        true
    }

    pub(super) fn same_target(&mut self, before: &Lookup<'a>, after: &Lookup<'a>, place: Place<'a>) -> bool {
        let asks_the_same = selenium::may_be_one(before.driver, after.driver)
            && selenium::may_be_one(before.owner, after.owner);
        if before.many != after.many || after.rigour < before.rigour || !asks_the_same {
            return false;
        }
        let keeps_scope = match (before.below, after.below) {
            (Some(old), Some(new)) => self.same(old, new, place),
            (old, new) => old.is_none() && new.is_none(),
        };
        if keeps_scope {
            self.same_locator(&before.locator, &after.locator)
        } else {
            self.allow_locator(&before.locator, &after.locator)
        }
    }

    /// The look-up that the old function assigned to this variable, if it assigned nothing else.
    pub(super) fn earlier_lookup(&self, variable: &str, place: Place<'a>) -> Option<Lookup<'a>> {
        self.old_reader().lookup(sole_value(variable, place.old_function)?)
    }

    /// `(By.ID, "save")` on both sides, or on one with a constant on the other.
    fn same_pair(&mut self, old: &'a Expr, new: &'a Expr, place: Place<'a>) -> bool {
        let spelled = |side: &Side, expr: &'a Expr| -> Option<Vec<&'a Expr>> {
            let expr = expr.as_starred_expr().map_or(expr, |starred| &starred.value);
            let elements = match expr {
                Expr::Tuple(tuple) => &tuple.elts,
                Expr::List(list) => &list.elts,
                _ if place.is_expectation => return None,
                _ => {
                    return side
                        .project
                        .definition_named(self.path, syntax::last_name(expr)?)
                        .map(|_| vec![expr]);
                }
            };
            let [by, _] = elements.as_slice() else { return None };
            let is_indexed = side.project.index.in_file(self.path).any(|it| it.span == span_of(expr));
            (is_indexed || by.is_attribute_expr() && selenium::strategy(by).is_some())
                .then(|| elements.iter().collect())
        };
        match (spelled(&self.old, old), spelled(&self.new, new)) {
            (Some(before), Some(after)) if old.is_starred_expr() == new.is_starred_expr() => {
                self.same_locator(&before, &after)
            }
            _ => false,
        }
    }

    fn same_locator(&mut self, old: &[&'a Expr], new: &[&'a Expr]) -> bool {
        old.len() == new.len() && old.iter().zip(new).all(|(old, new)| syntax::equal(old, new))
            || self.allow_locator(old, new)
    }

    fn allow_locator(&mut self, old: &[&'a Expr], new: &[&'a Expr]) -> bool {
        let (Some(old_value), Some(new_value)) = (old.last(), new.last()) else { return false };
        if !new.iter().all(|expr| self.new_reader().only_looks(expr)) {
            return false;
        }
        let line = self.new.line(*new_value);
        if let (Some(before), Some(after)) = (self.definition(self.old, old), self.definition(self.new, new))
        {
            return self.allow_definition(&before, &after, line);
        }
        // Neither is defined here, as in a helper that takes its locator as a parameter.
        let variables = |exprs: &[&'a Expr]| -> Vec<&'a str> {
            let all = exprs.last().into_iter().flat_map(|value| syntax::subexprs(value));
            all.filter_map(syntax::last_name).collect()
        };
        let kept = variables(new);
        let keeps_inputs = variables(old).iter().all(|name| kept.contains(name));
        if keeps_inputs {
            let plain = |exprs: &[&Expr], value| {
                Some(Pattern::plain(selenium::strategy(exprs.first()?), syntax::string(value)?))
            };
            let description = format!("{} → {}", self.old.quote(*old_value), self.new.quote(*new_value));
            self.allow(
                ChangeKind::Locator,
                line,
                description,
                plain(old, old_value).zip(plain(new, new_value)),
            );
        }
        keeps_inputs
    }

    fn definition(&self, side: Side, locator: &[&Expr]) -> Option<Definition> {
        let inline = locator
            .iter()
            .rev()
            .find_map(|expr| side.project.definitions_at(self.path, &span_of(*expr)).first().copied());
        inline
            .or_else(|| side.project.definition_named(self.path, syntax::last_name(locator.last()?)?))
            .cloned()
    }

    /// A time limit differs, or the object that does the waiting.
    fn same_wait(&mut self, old: &'a Expr, new: &'a Expr, place: Place<'a>) -> bool {
        let (Some((old_name, before)), Some((name, after))) = (syntax::call(old), syntax::call(new)) else {
            return false;
        };
        if old_name != name || !self.old_reader().only_looks(old) || !self.new_reader().only_looks(new) {
            return false;
        }
        if !selenium::may_be_one(selenium::watched(before), selenium::watched(after)) {
            return false;
        }
        let conditions = |call: &'a ExprCall| -> Vec<&'a Expr> {
            let inputs = call.arguments.args.iter().filter(|input| !is_duration(input));
            inputs.take(if selenium::is_until(name) { 1 } else { usize::MAX }).collect()
        };
        let is_wait = selenium::is_until(name)
            || selenium::is_timeout_name(name)
                && before.arguments.keywords.is_empty()
                && after.arguments.keywords.is_empty()
                && takes_duration(self.new, name);
        let allowed = self.findings.allowed.len();
        let same = self.new_reader().is_pause(new)
            || is_wait
                && !conditions(after).is_empty()
                && self.all_same(&conditions(before), &conditions(after), place);
        if same && self.findings.allowed.len() == allowed {
            self.allow_wait(old, new);
        }
        same
    }

    pub(super) fn allow_wait(
        &mut self,
        old: &impl genxevo_python::Ranged,
        new: &impl genxevo_python::Ranged,
    ) {
        let description = format!("{} → {}", self.old.quote(old), self.new.quote(new));
        self.allow(ChangeKind::Wait, self.new.line(new), description, None);
    }

    /// A string or a method name that the index, or else the trace, knows to be part of a locator.
    fn same_selector(&mut self, old: &'a Expr, new: &'a Expr, place: Place<'a>) -> bool {
        let span = |expr: &Expr| match expr {
            Expr::StringLiteral(_) | Expr::FString(_) if !place.is_expectation => Some(span_of(expr)),
            Expr::Attribute(attribute) => Some(span_of(&attribute.attr)),
            _ => None,
        };
        let (Some(old_span), Some(new_span)) = (span(old), span(new)) else { return false };
        let line = self.new.line(new);
        let (old_project, new_project) = (self.old.project, self.new.project);
        let before = old_project.definitions_at(self.path, &old_span);
        let after = new_project.definitions_at(self.path, &new_span);
        // Asked first, so that a long chain of methods is not compared again at each link.
        if before.is_empty() && old.is_attribute_expr() {
            return false;
        }
        let same_owner = match (syntax::receiver(old), syntax::receiver(new)) {
            (Some(old), Some(new)) => self.same(old, new, place),
            (old_owner, new_owner) => {
                old_owner.is_none() && new_owner.is_none() && self.new_reader().only_looks(new)
            }
        };
        if !same_owner {
            return false;
        }
        if !before.is_empty() && before.len() == after.len() {
            return before.iter().zip(after).all(|(old, new)| self.allow_definition(old, new, line));
        }
        let (Some(before), Some(after)) = (syntax::string(old), syntax::string(new)) else { return false };
        let was_sought =
            self.observed.sought_before.contains(before) && self.observed.sought_after.contains(after);
        if was_sought {
            let (before, after) = (Pattern::plain(None, before), Pattern::plain(None, after));
            self.allow(ChangeKind::Locator, line, format!("{before} → {after}"), Some((before, after)));
        }
        was_sought
    }
}

/// What a function assigns to a variable, if it assigns nothing else to it.
fn sole_value<'a>(variable: &str, function: &'a [Stmt]) -> Option<&'a Expr> {
    let assigned =
        syntax::statements(function).into_iter().filter(|stmt| syntax::bound_name(stmt) == Some(variable));
    let values: Vec<_> = assigned.filter_map(syntax::assignment).map(|(_, value)| value).collect();
    values.first().copied().filter(|first| values.iter().all(|value| syntax::equal(first, value)))
}

/// A number, or a name such as `LONG_TIMEOUT`.
pub fn is_duration(expr: &Expr) -> bool {
    match expr {
        Expr::NumberLiteral(_) => true,
        Expr::BinOp(operation) => is_duration(&operation.left) && is_duration(&operation.right),
        _ => syntax::last_name(expr).is_some_and(selenium::is_timeout_name),
    }
}

/// Whether a number passed to this helper can only be a time limit, and not a count to wait for.
fn takes_duration(side: Side, helper: &str) -> bool {
    let is_known = |name: &str| {
        ["self", "driver", "by", "value", "locator", "selector"].contains(&name)
            || selenium::is_timeout_name(name)
    };
    let mut functions = side.project.functions.get(helper).into_iter().flatten();
    functions.all(|function| function.parameters.iter().all(|parameter| is_known(parameter.name())))
}
