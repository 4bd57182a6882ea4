//! The part of an expression that can lead to a string, small enough to keep after the tree is gone.

use std::rc::Rc;

use ruff_python_ast::{self as ast, Expr, Operator, name::Name};

use crate::{Span, span_of};

const MAX_DEPTH: usize = 24;
const MAX_ITEMS: usize = 2_000;

#[derive(Debug)]
pub(crate) struct Term {
    pub span: Span,
    pub kind: Kind,
}

#[derive(Debug)]
pub(crate) enum Kind {
    String(Box<str>),
    /// The fixed text of an f-string.
    Fragment(Box<str>),
    FString(Vec<Rc<Term>>),
    Concatenation(Vec<Rc<Term>>),
    Percent(Rc<Term>, Rc<Term>),
    Format(Rc<Term>, Vec<(Option<Name>, Rc<Term>)>),
    Index(usize),
    Name(Name),
    Attribute(Rc<Term>, Name),
    Item(Rc<Term>, Rc<Term>),
    /// The callee, and the arguments that are plain strings.
    Call(Rc<Term>, Vec<Box<str>>),
    Sequence(Vec<Rc<Term>>),
    Mapping(Vec<(Box<str>, Rc<Term>)>),
    Opaque,
}

impl Term {
    /// `hidden` are the variables of enclosing lambdas and comprehensions.
    pub fn of(expression: &Expr, hidden: &[&str]) -> Rc<Self> {
        Lowering { hidden }.term(expression, 0)
    }

    /// The last name of a dotted one.
    pub fn last_name(&self) -> Option<&str> {
        match &self.kind {
            Kind::Name(name) | Kind::Attribute(_, name) => Some(name),
            _ => None,
        }
    }
}

struct Lowering<'a> {
    hidden: &'a [&'a str],
}

impl Lowering<'_> {
    fn term(&self, expression: &Expr, depth: usize) -> Rc<Term> {
        let kind = if depth < MAX_DEPTH { self.kind(expression, depth + 1) } else { Kind::Opaque };
        Rc::new(Term { span: span_of(expression), kind })
    }

    fn kind(&self, expression: &Expr, depth: usize) -> Kind {
        let term = |expression: &Expr| self.term(expression, depth);
        match expression {
            Expr::StringLiteral(string) => Kind::String(string.value.to_str().into()),
            Expr::FString(string) => Kind::FString(self.f_string(string, depth)),
            Expr::NumberLiteral(ast::ExprNumberLiteral { value: ast::Number::Int(number), .. }) => {
                number.as_usize().map_or(Kind::Opaque, Kind::Index)
            }
            Expr::Name(name) if !self.hidden.contains(&name.id.as_str()) => Kind::Name(name.id.clone()),
            Expr::Attribute(attribute) => Kind::Attribute(term(&attribute.value), attribute.attr.id.clone()),
            Expr::Subscript(subscript) => Kind::Item(term(&subscript.value), term(&subscript.slice)),
            Expr::BinOp(operation) if operation.op == Operator::Mod => {
                Kind::Percent(term(&operation.left), term(&operation.right))
            }
            Expr::BinOp(operation) if operation.op == Operator::Add => {
                let (mut operands, mut left) = (Vec::new(), expression);
                while let Expr::BinOp(sum @ ast::ExprBinOp { op: Operator::Add, .. }) = left {
                    operands.push(term(&sum.right));
                    left = &sum.left;
                }
                operands.push(term(left));
                operands.reverse();
                Kind::Concatenation(operands)
            }
            Expr::Call(call) => match &*call.func {
                Expr::Attribute(method) if method.attr.as_str() == "format" => {
                    let positional = call.arguments.args.iter().map(|argument| (None, term(argument)));
                    let named = call.arguments.keywords.iter();
                    let named =
                        named.filter_map(|named| Some((Some(named.arg.clone()?.id), term(&named.value))));
                    Kind::Format(term(&method.value), positional.chain(named).collect())
                }
                callee => {
                    let strings = call.arguments.args.iter().filter_map(Expr::as_string_literal_expr);
                    Kind::Call(term(callee), strings.map(|string| string.value.to_str().into()).collect())
                }
            },
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. })
                if elts.len() <= MAX_ITEMS && !elts.iter().any(Expr::is_starred_expr) =>
            {
                Kind::Sequence(elts.iter().map(term).collect())
            }
            Expr::Dict(dict) if dict.items.len() <= MAX_ITEMS => {
                let entry = |item: &ast::DictItem| {
                    Some((
                        item.key.as_ref()?.as_string_literal_expr()?.value.to_str().into(),
                        term(&item.value),
                    ))
                };
                Kind::Mapping(dict.items.iter().filter_map(entry).collect())
            }
            _ => Kind::Opaque,
        }
    }

    fn f_string(&self, string: &ast::ExprFString, depth: usize) -> Vec<Rc<Term>> {
        let leaf = |span, kind| Rc::new(Term { span, kind });
        let mut parts = Vec::new();
        for part in &string.value {
            match part {
                ast::FStringPart::Literal(text) => {
                    parts.push(leaf(span_of(text), Kind::Fragment(text.value.clone())))
                }
                ast::FStringPart::FString(inner) => {
                    parts.extend(inner.elements.iter().map(|element| match element {
                        ast::InterpolatedStringElement::Literal(text) => {
                            leaf(span_of(text), Kind::Fragment(text.value.clone()))
                        }
                        ast::InterpolatedStringElement::Interpolation(field) => {
                            let is_plain = field.conversion == ast::ConversionFlag::None
                                && field.format_spec.is_none()
                                && field.debug_text.is_none();
                            match is_plain {
                                true => self.term(&field.expression, depth),
                                false => leaf(span_of(&*field.expression), Kind::Opaque),
                            }
                        }
                    }))
                }
            }
        }
        parts
    }
}
