//! Replacing a locator's strategy and value where they are written, and no other byte.

use std::collections::BTreeMap;

use genxevo_python::{
    Definition, Form, LocatorIndex, Module, SourceText, Span, Strategy, Style, Syntax, ast::Stmt,
    implied_locator, span_of,
};
use genxevo_sdk::prelude::*;

use super::refusal;
use crate::changes::Files;

const BY_IMPORT: &str = "from selenium.webdriver.common.by import By";

pub fn cannot_hold(Definition { path, line, .. }: &Definition, new: &Locator) -> Fault {
    let message = format!("The locator at {path}:{line} is written in a form that cannot hold {new}.");
    refusal(
        "repair.definition_unknown",
        message,
        "Pass a locator with the same strategy, or edit it yourself.",
    )
}

/// Whether the strategy is a variable in the locator's own pair or call, where `By.X` can replace it.
fn is_own_variable(definition: &Definition, strategy: &Strategy) -> bool {
    // A call's span starts at the name of its method, which may be what implies the strategy.
    let is_argument = definition.form == Form::Call && strategy.span.start > definition.span.start;
    strategy.style == Style::Indirect
        && strategy.path == definition.path
        && definition.span.contains(&strategy.span.start)
        && (is_argument || definition.form == Form::Pair)
}

/// The locator as this definition can say it: as asked or, where the strategy is fixed, an equivalent.
pub fn expressible(definition: &Definition, asked: &Locator) -> Result<Locator, Fault> {
    let asked = Locator::new(asked.by, &asked.value);
    let can_say = |locator: &Locator| match &definition.strategy {
        Some(strategy) => {
            locator.by == definition.by
                || strategy.style.spell(locator.by).is_some()
                || is_own_variable(definition, strategy)
        }
        None => selector(definition, locator).is_some(),
    };
    let choices = [Some(asked.clone()), as_css(&asked), as_xpath(&asked)];
    choices.into_iter().flatten().find(can_say).ok_or_else(|| cannot_hold(definition, &asked))
}

/// The string from which a library that takes no strategy infers this locator.
fn selector(definition: &Definition, locator: &Locator) -> Option<String> {
    let own_prefix = definition.literal.as_ref().map_or("", |literal| &literal.prefix);
    let prefixes = match (definition.form, own_prefix.find(['=', ':', ',', '|'])) {
        (Form::SeleniumBase, _) => [own_prefix, "", "link=", "partial_link="].map(str::to_owned).to_vec(),
        // A table of strings such as `id=user` is read by code that expects every entry to name its strategy.
        (_, Some(separator)) => {
            let (word, rest) = own_prefix.split_at(separator);
            let style = Style::Word { upper: !word.contains(char::is_lowercase) };
            vec![own_prefix.to_owned(), style.spell(locator.by)? + &word[word.trim_end().len()..] + rest]
        }
        _ => vec![String::new()],
    };
    let mut selectors = prefixes.iter().map(|prefix| format!("{prefix}{}", locator.value));
    selectors.find(|selector| implied_locator(definition.form, selector) == *locator)
}

fn as_css(Locator { by, value, .. }: &Locator) -> Option<Locator> {
    let is_word = value.starts_with(|it: char| it.is_ascii_alphabetic())
        && value.chars().all(|it| it.is_ascii_alphanumeric() || it == '-' || it == '_');
    let quoted = value.replace('\\', "\\\\").replace('\'', "\\'");
    let css = match by {
        By::Id if is_word => format!("#{value}"),
        By::ClassName if is_word => format!(".{value}"),
        By::TagName if is_word => value.clone(),
        By::Id | By::Name => format!("[{}='{quoted}']", by.as_str()),
        _ => return None,
    };
    Some(Locator::new(By::Css, css))
}

fn as_xpath(Locator { by, value, .. }: &Locator) -> Option<Locator> {
    let quote = ['\'', '"'].into_iter().find(|quote| !value.contains(*quote))?;
    let xpath = match by {
        By::Id | By::Name => format!(".//*[@{}={quote}{value}{quote}]", by.as_str()),
        By::LinkText => format!(".//a[normalize-space()={quote}{value}{quote}]"),
        _ => return None,
    };
    Some(Locator::new(By::Xpath, xpath))
}

/// The files that change, before and after.
pub fn rewrite(
    index: &LocatorIndex,
    definition: &Definition,
    new: &Locator,
    read: &dyn Fn(&str) -> Option<Vec<u8>>,
) -> Result<(Files, Files), Fault> {
    let mut plan = Plan { read, files: BTreeMap::new() };
    plan.replace(index, definition, new)
        .and_then(|()| plan.finish())
        .ok_or_else(|| cannot_hold(definition, new))
}

struct Planned {
    bytes: Vec<u8>,
    text: SourceText,
    edits: Vec<(Span, String)>,
}

struct Plan<'a> {
    read: &'a dyn Fn(&str) -> Option<Vec<u8>>,
    files: BTreeMap<String, Planned>,
}

impl Plan<'_> {
    fn file(&mut self, path: &str) -> Option<&mut Planned> {
        if !self.files.contains_key(path) {
            let bytes = (self.read)(path)?;
            let text = SourceText::decode(&bytes).ok()?;
            self.files.insert(path.to_owned(), Planned { bytes, text, edits: Vec::new() });
        }
        self.files.get_mut(path)
    }

    fn replace(&mut self, index: &LocatorIndex, definition: &Definition, new: &Locator) -> Option<()> {
        let literal = definition.literal.as_ref()?;
        let file = self.file(&literal.path)?;
        let source = file.text.as_str();
        let value = match &definition.strategy {
            None => selector(definition, new)?,
            Some(_) => format!("{}{}", literal.prefix, new.value),
        };
        let text =
            genxevo_python::respell(source.get(literal.span.clone())?, &value, literal.syntax, &file.text)?;
        file.edits.push((literal.span.clone(), text));
        if new.by == definition.by {
            return Some(());
        }
        // A constant may be paired with its strategy in several places, and all of them must follow.
        let shares_value =
            |other: &&Definition| other.literal.as_ref() == Some(literal) && other.by == definition.by;
        for sharer in index.definitions().iter().filter(shares_value) {
            let Some(strategy) = &sharer.strategy else {
                continue;
            };
            let serves_another = |other: &Definition| {
                other.strategy.as_ref() == Some(strategy) && other.literal != sharer.literal
            };
            if index.definitions().iter().any(serves_another) {
                return None;
            }
            let file = self.file(&strategy.path)?;
            let spelled = match strategy.style.spell(new.by) {
                Some(spelled) => spelled,
                None if is_own_variable(sharer, strategy)
                    && Syntax::of(&strategy.path) == Some(Syntax::Python) =>
                {
                    format!("{}.{}", file.name_of_by()?, new.by.constant())
                }
                None => return None,
            };
            file.edits.push((strategy.span.clone(), spelled));
        }
        Some(())
    }

    fn finish(&mut self) -> Option<(Files, Files)> {
        let (mut before, mut after) = (Files::new(), Files::new());
        for (path, mut file) in std::mem::take(&mut self.files) {
            file.edits.sort_by_key(|(span, _)| (span.start, span.end));
            file.edits.dedup();
            let edited = file.text.edit(&file.edits).ok()?;
            if edited != file.bytes {
                after.insert(path.clone(), Some(edited));
                before.insert(path, Some(file.bytes));
            }
        }
        Some((before, after))
    }
}

impl Planned {
    /// The name under which the file has Selenium's `By`, after adding the import if it has none.
    fn name_of_by(&mut self) -> Option<String> {
        let module = Module::parse(&self.text).ok()?;
        let imported =
            module.body().iter().filter_map(Stmt::as_import_from_stmt).flat_map(|import| &import.names);
        if let Some(alias) = imported.into_iter().find(|alias| alias.name.as_str() == "By") {
            return Some(alias.asname.as_ref().unwrap_or(&alias.name).to_string());
        }
        let is_preamble = |stmt: &&Stmt| {
            stmt.is_import_stmt()
                || stmt.is_import_from_stmt()
                || genxevo_python::ast::helpers::is_docstring_stmt(stmt)
        };
        let line = match module.body().iter().take_while(is_preamble).last() {
            Some(last) => self.text.line_of(span_of(last).end) + 1,
            None => self.text.line_of(span_of(module.body().first()?).start),
        };
        let at = self.text.line_span(line)?.start;
        self.edits.push((at..at, format!("{BY_IMPORT}{}", self.text.newline())));
        Some("By".to_owned())
    }
}

#[cfg(test)]
mod tests;
