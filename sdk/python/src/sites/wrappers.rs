//! The selector strings of SeleniumBase and Selene.

use std::{collections::HashMap, sync::LazyLock};

use genxevo_sdk::wire::By;
use ruff_python_ast::{self as ast, Expr};

use super::{
    Cursor, Label,
    calls::{callee, own_span},
    define::Site,
    pairs::may_be_text,
    strategy::Given,
};
use crate::{
    Form, Style,
    names::Value,
    selector::{implied, strategy_word},
    span_of,
};

/// From a SeleniumBase method to what its arguments are: `first`, `second`, `both`, `link` or `partial`.
static METHODS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let groups =
        include_str!("seleniumbase_methods.txt").split("\n\n").filter_map(|group| group.split_once(':'));
    groups.flat_map(|(kind, names)| names.split_whitespace().map(move |name| (name, kind))).collect()
});

impl Cursor<'_, '_> {
    pub(super) fn seleniumbase_call(&mut self, call: &ast::ExprCall, label: Option<&Label>) -> bool {
        let Expr::Attribute(method) = &*call.func else { return false };
        let Some(&kind) = METHODS.get(method.attr.as_str()) else { return false };
        let arguments = &call.arguments;
        // SeleniumBase also takes Selenium's order, with the strategy first.
        let starts_with_strategy = || {
            let given =
                arguments.args.first().filter(|_| arguments.args.len() > 1).and_then(|it| self.strategy(it));
            given.is_some_and(|given| given.word.is_none() || given.style == Style::Text && kind == "first")
                && !(matches!(callee(call), "type" | "send_keys") && arguments.args.len() == 2)
        };
        if !self.is_seleniumbase(&method.value) || starts_with_strategy() {
            return false;
        }
        let values = match kind {
            "second" => [arguments.find_argument_value("selector", 1), None],
            "both" => [arguments.args.first(), arguments.args.get(1)],
            _ => [arguments.find_argument_value("selector", 0), None],
        };
        for value in values.into_iter().flatten().filter(|value| may_be_text(value)) {
            let by_method =
                |by| Given { by, span: span_of(&method.attr), style: Style::Indirect, word: None };
            let strategy = match kind {
                "link" => Some(by_method(By::LinkText)),
                "partial" => Some(by_method(By::PartialLinkText)),
                _ => self.explicit_strategy(call, value),
            };
            self.define(Site {
                span: own_span(call),
                form: Form::SeleniumBase,
                strategy,
                value,
                label,
                is_sure: true,
            });
        }
        true
    }

    fn explicit_strategy(&self, call: &ast::ExprCall, value: &Expr) -> Option<Given> {
        let later =
            call.arguments.args.iter().filter(|argument| span_of(*argument).start > span_of(value).start);
        let given = match call.arguments.find_keyword("by") {
            Some(named) => self.strategy(&named.value)?,
            // A later word such as "name" may be the text to type or an attribute.
            None => later.filter_map(|argument| self.strategy(argument)).find(|given| {
                given.word.is_none()
                    || matches!(given.word.as_deref(), Some("css selector" | "xpath" | "link text"))
            })?,
        };
        // What the string itself says wins.
        let written =
            value.as_string_literal_expr().map(|string| implied(Form::SeleniumBase, string.value.to_str()).0);
        written.is_none_or(|by| by == By::Css || by == given.by && by == By::Xpath).then_some(given)
    }

    fn is_seleniumbase(&self, receiver: &Expr) -> bool {
        match receiver {
            Expr::Name(name) if name.id == "sb" => true,
            Expr::Attribute(attribute) if attribute.attr.as_str() == "sb" => true,
            Expr::Attribute(attribute) if attribute.attr.as_str() == "cdp" => {
                self.is_seleniumbase(&attribute.value)
            }
            Expr::Name(_) | Expr::Attribute(_) => self.files.comes_from(&self.resolve(receiver), &|name| {
                name.starts_with("seleniumbase.") && (name.ends_with(".BaseCase") || name.ends_with("()"))
            }),
            _ => false,
        }
    }

    pub(super) fn selene_call(&mut self, call: &ast::ExprCall, label: Option<&Label>) -> bool {
        let ([value], name) = (&*call.arguments.args, callee(call)) else { return false };
        let is_from_selene = |expression: &Expr| match self.resolve(expression) {
            Value::External(name) => name.starts_with("selene."),
            // `from selene.api import *`
            Value::Unknown => self.mentions_selene && expression.is_name_expr(),
            _ => false,
        };
        let (span, form) = (own_span(call), Form::Selene);
        let strategy = match &*call.func {
            Expr::Attribute(method) if method.value.as_name_expr().is_some_and(|owner| owner.id == "by") => {
                if !is_from_selene(&method.value) {
                    return false;
                }
                let Some(by) = strategy_word(name) else {
                    self.doubt(span, "Selene builds this locator at run time");
                    return true;
                };
                Some(Given {
                    by,
                    span: span_of(&method.attr),
                    style: Style::Word { upper: false },
                    word: None,
                })
            }
            Expr::Attribute(method) if matches!(name, "element" | "all" | "s" | "ss") => {
                let receiver = self.file.source.as_str().get(span_of(&*method.value)).unwrap_or_default();
                if !self.mentions_selene && !receiver.contains("browser") && !is_from_selene(&method.value) {
                    return false;
                }
                None
            }
            Expr::Name(_) if matches!(name, "s" | "ss") && is_from_selene(&call.func) => None,
            _ => return false,
        };
        // These also take a locator, an index or an element, so only a string is known to be a selector.
        let text = self.files.text(&self.place(value), &self.term(value));
        let word = text.as_ref().and_then(|text| text.plain()?.split_once('=')).map(|(word, _)| word);
        if strategy.is_none()
            && word.is_some_and(|word| word.chars().all(|it| it.is_alphanumeric() || "-_".contains(it)))
        {
            self.doubt(span, "it is neither CSS nor XPath, so the project must translate it itself");
            return true;
        }
        let is_text = strategy.is_some() || text.is_some();
        is_text && self.define(Site { span, form, strategy, value, label, is_sure: true })
    }
}
