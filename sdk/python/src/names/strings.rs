//! Working out a string from literals, constants, concatenation and formatting.

use std::rc::Rc;

use genxevo_sdk::text::clip;

use super::{Files, Kind, Place, Term, Value};
use crate::{
    Literal, Piece, Syntax,
    selector::{looks_like_xpath, may_be_secret, speaks_of_locators},
    template::{self, MAX_BYTES},
};

/// A string that is known at least in part.
#[derive(Default)]
pub(crate) struct Text {
    pub pieces: Vec<Piece>,
    pub parts: Vec<Literal>,
    /// Whether `parts` is one literal that spells all of it.
    pub is_one_literal: bool,
}

impl Text {
    fn literal(value: &str, literal: Literal) -> Self {
        Self { pieces: vec![Piece::Text(value.to_owned())], parts: vec![literal], is_one_literal: true }
    }

    fn append(&mut self, other: Self) {
        other.pieces.into_iter().for_each(|piece| template::push(&mut self.pieces, piece));
        self.parts.extend(other.parts);
    }

    /// The string, if all of it is known.
    pub fn plain(&self) -> Option<&str> {
        match self.pieces.as_slice() {
            [] => Some(""),
            [Piece::Text(text)] => Some(text),
            _ => None,
        }
    }
}

impl Files<'_> {
    /// The string that a term gives, unless nothing of it is known.
    pub fn text(&self, place: &Place, term: &Rc<Term>) -> Option<Text> {
        self.bounded(|| {
            let Value::Term(place, term) = self.resolve(place, term) else { return None };
            let literal = Literal {
                path: place.file.path.clone(),
                line: place.file.source.line_of(term.span.start),
                span: term.span.clone(),
                syntax: Syntax::Python,
                prefix: String::new(),
            };
            let mut text = Text::default();
            match &term.kind {
                Kind::String(value) => {
                    return (value.len() <= MAX_BYTES).then(|| Text::literal(value, literal));
                }
                Kind::Fragment(value) => text.pieces.push(Piece::Text(value.to_string())),
                Kind::FString(parts) => {
                    text.parts.push(literal);
                    parts.iter().for_each(|part| text.append(self.text_or_hole(&place, part)));
                    text.is_one_literal = text.parts.len() == 1;
                }
                Kind::Concatenation(parts) => {
                    parts.iter().for_each(|part| text.append(self.text_or_hole(&place, part)))
                }
                Kind::Percent(format, arguments) => {
                    text = self.formatted(&place, format, template::percent_fields, &|key, position| {
                        match &arguments.kind {
                            _ if key.ends_with("!r") => None,
                            Kind::Sequence(items) => items.get(position),
                            Kind::Mapping(entries) => {
                                entries.iter().find(|(name, _)| **name == *key).map(|(_, a)| a)
                            }
                            _ => Some(arguments).filter(|_| key.is_empty() && position == 0),
                        }
                    })?;
                }
                Kind::Format(format, arguments) => {
                    text = self.formatted(&place, format, template::brace_fields, &|key, position| {
                        let index = if key.is_empty() { Some(position) } else { key.parse().ok() };
                        let argument = match index {
                            Some(index) => arguments.get(index).filter(|(name, _)| name.is_none()),
                            None => arguments.iter().find(|(name, _)| name.as_deref() == Some(key)),
                        };
                        argument.map(|(_, argument)| argument)
                    })?;
                }
                _ => return None,
            }
            (1..=MAX_BYTES).contains(&template::fixed_length(&text.pieces)).then_some(text)
        })
    }

    fn text_or_hole(&self, place: &Place, term: &Rc<Term>) -> Text {
        // An empty attribute is a placeholder that a subclass or a caller fills.
        let is_known = |text: &Text| {
            let length = template::fixed_length(&text.pieces);
            length <= MAX_BYTES && (length > 0 || !matches!(term.kind, Kind::Attribute(..)))
        };
        let key = if let Kind::Item(_, key) = &term.kind {
            Some(place.written(key).trim_matches(['"', '\'']))
        } else {
            None
        };
        let is_secret = key.or(term.last_name()).is_some_and(may_be_secret);
        self.text(place, term).filter(|text| is_known(text) && !is_secret).unwrap_or_else(|| {
            let hole = Piece::Hole(clip(place.written(term), 40));
            Text { pieces: vec![hole], ..Text::default() }
        })
    }

    fn formatted<'t>(
        &self,
        place: &Place,
        format: &Rc<Term>,
        fields: fn(&str) -> Vec<Piece>,
        argument: &dyn Fn(&str, usize) -> Option<&'t Rc<Term>>,
    ) -> Option<Text> {
        let format = self.text(place, format)?;
        let mut text = Text { parts: format.parts, ..Text::default() };
        let mut position = 0;
        for piece in format.pieces {
            let Piece::Text(fixed) = piece else {
                text.pieces.push(piece);
                continue;
            };
            for piece in fields(&fixed) {
                let filling = if let Piece::Hole(key) = &piece { argument(key, position) } else { None };
                position += usize::from(matches!(piece, Piece::Hole(_)));
                match filling {
                    Some(term) => text.append(self.text_or_hole(place, term)),
                    None => template::push(&mut text.pieces, piece),
                }
            }
        }
        text.is_one_literal = format.is_one_literal && text.parts.len() == 1;
        Some(text)
    }

    /// The entry of a data file that a lookup such as `table["login"]["user"]` or `config.get("login", "user")` reads.
    pub fn looked_up(&self, place: &Place, term: &Rc<Term>) -> Option<Text> {
        self.bounded(|| {
            let (mut keys, mut rest) = (Vec::new(), term);
            loop {
                match &rest.kind {
                    Kind::Item(owner, key) => {
                        let Kind::String(key) = &key.kind else { return None };
                        keys.insert(0, &**key);
                        rest = owner;
                    }
                    Kind::Call(callee, strings) if keys.is_empty() => {
                        keys.extend(strings.iter().map(|key| &**key));
                        let Kind::Attribute(owner, _) = &callee.kind else { break };
                        rest = owner;
                    }
                    Kind::Name(_) | Kind::Attribute(..) if keys.is_empty() => {
                        let Value::Term(place, term) = self.step(place, rest) else { return None };
                        return self.looked_up(&place, &term);
                    }
                    _ => break,
                }
            }
            let (value, literal) = self.table_string(&keys)?;
            // The match is by keys alone, and `login.password` is as likely to be test data.
            let is_declared =
                speaks_of_locators(&literal.path) || keys.iter().any(|key| speaks_of_locators(key));
            (is_declared || looks_like_xpath(&value) || !may_be_secret(keys.last()?))
                .then(|| Text::literal(&value, literal))
        })
    }
}
