//! Locators written in calls.

use ruff_python_ast::{self as ast, Expr};

use super::{Cursor, Label, define::Site, pairs::may_be_text, parameters, strategy::Given};
use crate::{
    Form, Style,
    selector::{speaks_of_locators, strategy_key, strategy_word, value_key_rank},
    span_of,
};

/// The last name of what is called.
pub(super) fn callee(call: &ast::ExprCall) -> &str {
    crate::last_name(&call.func).unwrap_or_default()
}

/// Whether the call is one of Selenium's that take a locator.
pub(super) fn takes_locators(call: &ast::ExprCall) -> bool {
    const PARTS: [&str; 7] = [
        "find_element",
        "_located",
        "element_to_be_clickable",
        "text_to_be_present_in_element",
        "frame_to_be_available",
        "locate_with",
        "element_attribute_to_include",
    ];
    let name = callee(call);
    name.contains('_') && PARTS.iter().any(|part| name.contains(part))
}

impl Cursor<'_, '_> {
    pub(super) fn call(&mut self, call: &ast::ExprCall, label: Option<&Label>) {
        let _ = call.arguments.is_empty()
            || self.legacy_call(call, label)
            || self.seleniumbase_call(call, label)
            || self.call_with_strategy(call, label)
            || self.keyword_call(call, label)
            || self.selene_call(call, label);
    }

    /// Reads `find_element_by_id("user")`.
    fn legacy_call(&mut self, call: &ast::ExprCall, label: Option<&Label>) -> bool {
        let name = callee(call);
        let Some(word) = name.strip_prefix("find_element_by_").or(name.strip_prefix("find_elements_by_"))
        else {
            return false;
        };
        let Some(by) = strategy_word(word) else {
            self.doubt(span_of(call), "the strategy is not one of Selenium's eight");
            return true;
        };
        let value = call.arguments.args.first().or(call.arguments.keywords.first().map(|named| &named.value));
        let end = span_of(&*call.func).end;
        let strategy = Some(Given { by, span: end - word.len()..end, style: Style::Method, word: None });
        value.is_some_and(|value| {
            self.define(Site {
                span: own_span(call),
                form: Form::LegacyCall,
                strategy,
                value,
                label,
                is_sure: true,
            })
        })
    }

    /// Reads any call that has a strategy among its arguments.
    fn call_with_strategy(&mut self, call: &ast::ExprCall, label: Option<&Label>) -> bool {
        let ast::Arguments { args, keywords, .. } = &call.arguments;
        if args.len() + keywords.len() < 2 {
            return false;
        }
        let (span, mut is_sure) = (own_span(call), takes_locators(call));
        let named = || keywords.iter().filter_map(|named| Some((named.arg.as_ref()?.as_str(), &named.value)));
        let by_keyword =
            named().find_map(|(key, value)| Some((key, strategy_key(key).and(self.strategy(value))?)));
        let by_position =
            || args.iter().enumerate().take(4).find_map(|(at, given)| Some((at, self.strategy(given)?)));
        let (given, key, position) = match by_keyword {
            Some((key, given)) => (given, key, args.len()),
            None => match by_position() {
                Some((position, given)) => (given, "", position),
                None => return self.call_with_unknown_strategy(call),
            },
        };
        is_sure |= speaks_of_locators(key);
        let value_by_keyword = named().filter(|(name, _)| *name != key);
        let value_by_keyword =
            value_by_keyword.filter_map(|(name, value)| Some((value_key_rank(name)?, value)));
        let value = (args.get(position + 1))
            .filter(|next| may_be_text(next))
            .or_else(|| value_by_keyword.min_by_key(|(rank, _)| *rank).map(|(_, value)| value));
        let value = match (&args[..position], value) {
            ([], value) => value,
            (before, value) => {
                // The project's own helper may take the value first; its parameters' names tell.
                let function = self.resolve(&call.func);
                let names = parameters(&function).unwrap_or_default();
                let named_so = names.iter().zip(before).find(|(name, _)| speaks_of_locators(name));
                is_sure |= names.get(position).is_some_and(|name| strategy_key(name) == Some(true));
                let only = if let [only] = before { Some(only) } else { None };
                named_so
                    .map(|(_, value)| value)
                    .or(value)
                    .or(only.filter(|only| only.is_string_literal_expr() || is_sure))
            }
        };
        let is_value =
            |value: &&Expr| may_be_text(value) && self.strategy(value).is_none_or(|it| it.word.is_some());
        // `assertEqual(By.ID, "id")` compares a strategy.
        let is_comparison = callee(call).starts_with("assertE") || callee(call) == "assert_equal";
        value.filter(is_value).filter(|_| !is_comparison).is_some_and(|value| {
            self.define(Site { span, form: Form::Call, strategy: Some(given), value, label, is_sure })
        })
    }

    fn call_with_unknown_strategy(&mut self, call: &ast::ExprCall) -> bool {
        let [first, value, ..] = &*call.arguments.args else { return false };
        let is_written_here = value.is_string_literal_expr() || value.is_f_string_expr();
        let reason = match callee(call) {
            _ if self.is_foreign_strategy(first) => "the strategy is not one of Selenium's eight",
            "find_element" | "find_elements" if is_written_here => match first {
                Expr::StringLiteral(_) => "the strategy is not one of Selenium's eight",
                _ => "the strategy is known only at run time",
            },
            _ => return false,
        };
        self.doubt(own_span(call), reason);
        true
    }

    /// Reads `PageElement(css="#user")`.
    fn keyword_call(&mut self, call: &ast::ExprCall, label: Option<&Label>) -> bool {
        let name = callee(call);
        let is_sure = name.ends_with("PageElement") || name == "Locator" || name == "find_by";
        let is_labelled_class = name.starts_with(char::is_uppercase) && label.is_some();
        if !is_sure && !is_labelled_class {
            return false;
        }
        let mut worded = call.arguments.keywords.iter().filter_map(|named| {
            let key = named.arg.as_ref()?;
            let (by, word) = (strategy_word(key)?, Some(key.to_string()));
            Some((Given { by, span: span_of(key), style: Style::Keyword, word }, &named.value))
        });
        let Some((given, value)) = worded.next() else { return false };
        let is_common_word = !matches!(given.word.as_deref(), Some("css" | "xpath" | "css_selector"));
        if worded.next().is_some() || is_common_word && !is_sure {
            return false;
        }
        self.define(Site {
            span: own_span(call),
            form: Form::Keyword,
            strategy: Some(given),
            value,
            label,
            is_sure,
        })
    }
}

/// From the method's name on, so that each link of a chain has its own line.
pub(super) fn own_span(call: &ast::ExprCall) -> crate::Span {
    let whole = span_of(call);
    call.func.as_attribute_expr().map_or(whole.start, |method| span_of(&method.attr).start)..whole.end
}
