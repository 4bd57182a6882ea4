//! Locators written as tuples, lists and dicts.

use ruff_python_ast::{self as ast, Expr};

use super::{Cursor, Found, Label, LabelKind, define::Site};
use crate::{
    Form, Style,
    selector::{speaks_of_locators, strategy_key, value_key_rank},
    span_of,
};

/// Whether its strategy is spelled as a string.
pub(super) fn is_worded(found: &Found) -> bool {
    let style = found.definition.strategy.as_ref().map(|strategy| strategy.style);
    matches!(style, Some(Style::Text | Style::Word { .. }))
}

/// Whether an expression's shape allows it to be a string.
pub(super) fn may_be_text(expression: &Expr) -> bool {
    use Expr::{Attribute, BinOp, BoolOp, Call, FString, If, Name, StringLiteral, Subscript};
    matches!(
        expression,
        StringLiteral(_)
            | FString(_)
            | Name(_)
            | Attribute(_)
            | Subscript(_)
            | Call(_)
            | BinOp(_)
            | BoolOp(_)
            | If(_)
    )
}

impl Cursor<'_, '_> {
    /// Reads `(By.ID, "user")`, also with a description after it, or reversed as SeleniumBase takes it.
    pub(super) fn pair(&mut self, whole: &Expr, items: &[Expr], label: Option<&Label>) -> bool {
        let [first, second, rest @ ..] = items else { return false };
        if rest.len() > 2 || !may_be_text(second) {
            return false;
        }
        let span = span_of(whole);
        let (given, value) = match self.strategy(first) {
            Some(given) => (given, second),
            None if self.is_foreign_strategy(first) => {
                self.doubt(span, "the strategy is not one of Selenium's eight");
                return true;
            }
            None if rest.is_empty() && second.is_attribute_expr() && first.is_string_literal_expr() => {
                let Some(given) = self.strategy(second).filter(|given| given.word.is_none()) else {
                    return false;
                };
                // `("id", By.ID)` is a row of a table of strategies.
                if self.strategy(first).is_some() {
                    return false;
                }
                (given, first)
            }
            None => return false,
        };
        let is_list_of_strategies = self.strategy(value).is_some_and(|other| other.word.is_none());
        if is_list_of_strategies || given.word.is_some() && !rest.is_empty() {
            return false;
        }
        let is_factory_table = |label: &Label| {
            label.kind == LabelKind::Key
                && label.name.rsplit('.').nth(1).is_some_and(|table| table == "locators")
        };
        let form = if given.word.is_some() && label.is_some_and(is_factory_table) {
            Form::PageFactory
        } else {
            Form::Pair
        };
        let is_sure = label.is_some_and(|label| speaks_of_locators(&label.name));
        self.define(Site { span, form, strategy: Some(given), value, label, is_sure })
    }

    /// Whether it is such a thing as `AppiumBy.ACCESSIBILITY_ID`, or a misspelled constant.
    pub(super) fn is_foreign_strategy(&self, expression: &Expr) -> bool {
        expression.as_attribute_expr().is_some_and(|attribute| {
            let owner = self.term(&attribute.value);
            owner.last_name().is_some_and(|name| name.ends_with("By"))
                && self.is_by(&self.place(expression), &owner)
        })
    }

    /// Reads `{"by": By.ID, "value": "user"}` and `{By.ID: "user"}`.
    pub(super) fn mapping(&mut self, dict: &ast::ExprDict, label: Option<&Label>) -> bool {
        let is_named_so = label.is_some_and(|label| speaks_of_locators(&label.name));
        let (span, form) = (span_of(dict), Form::Mapping);
        if let [ast::DictItem { key: Some(key), value }] = &dict.items[..] {
            let Some(given) = self.strategy(key).filter(|_| may_be_text(value)) else { return false };
            let is_sure = is_named_so && label.is_some_and(|label| label.kind == LabelKind::Key);
            return self.strategy(value).is_none_or(|other| other.word.is_some())
                && self.define(Site { span, form, strategy: Some(given), value, label, is_sure });
        }
        let fields = || {
            let keys = dict.items.iter().map(|item| item.key.as_ref().and_then(Expr::as_string_literal_expr));
            keys.zip(&dict.items).take(12).filter_map(|(key, item)| Some((key?.value.to_str(), &item.value)))
        };
        let Some((word_key, is_plain, given)) =
            fields().find_map(|(key, value)| Some((key, strategy_key(key)?, self.strategy(value)?)))
        else {
            return false;
        };
        let values = fields().filter(|(key, value)| *key != word_key && may_be_text(value));
        let values = values.filter_map(|(key, value)| Some((value_key_rank(key)?, key, value)));
        values.min_by_key(|(rank, ..)| *rank).is_some_and(|(_, key, value)| {
            let is_sure = is_named_so || speaks_of_locators(key) || is_plain && key == "value";
            self.define(Site { span, form, strategy: Some(given), value, label, is_sure })
        })
    }
}
