//! An upper bound on a syntax tree's depth, taken before the recursive parser sees the text.
//!
//! A stack overflow in the sandbox is a trap, which would lose the whole call for one odd file.

use ruff_python_ast::token::TokenKind as Token;
use ruff_python_parser::{Mode, lexer::lex};

/// Python's own limit.
const MAX_INDENTATION_LEVELS: usize = 100;
const BUDGET: u32 = 1_000;
// What each construct takes of the budget, in proportion to the stack that it needs.
const BRACKET: u32 = 10;
const RECURSING_OPERATOR: u32 = 6;
const CHAINING_OPERATOR: u32 = 1;

pub(super) fn is_too_deep(source: &str) -> bool {
    is_indented_too_deeply(source) || has_too_deep_an_expression(source)
}

/// Reads raw lines, because the lexer ignores indentation after an unclosed bracket and the parser does not.
fn is_indented_too_deeply(source: &str) -> bool {
    let mut levels = Vec::new();
    for line in source.split('\n').flat_map(|line| line.split('\r')) {
        let code = line.trim_ascii_start();
        if code.is_empty() || code.starts_with('#') {
            continue;
        }
        let width = line.len() - code.len();
        while levels.pop_if(|outer| *outer >= width).is_some() {}
        levels.push(width);
        if levels.len() > MAX_INDENTATION_LEVELS {
            return true;
        }
    }
    false
}

fn has_too_deep_an_expression(source: &str) -> bool {
    let mut lexer = lex(source, Mode::Module);
    // For each open bracket: its closer, and the four measures outside it.
    let mut open: Vec<(Token, [u32; 4])> = Vec::new();
    // The greatest depth since the innermost bracket opened.
    let mut peak = 0;
    // The deepest of the closed brackets in the current expression.
    let mut below = 0;
    // A comma returns the depth to the floor.
    let (mut floor, mut depth) = (0, 0);
    let (mut after_operand, mut blocks) = (false, 0_usize);
    loop {
        let token = lexer.next_token();
        let follows_operand = std::mem::take(&mut after_operand);
        match token {
            Token::EndOfFile => return false,
            Token::Comment | Token::NonLogicalNewline => after_operand = follows_operand,
            Token::Newline if open.is_empty() => (floor, depth, below) = (0, 0, 0),
            Token::Indent => blocks += 1,
            Token::Dedent => blocks = blocks.saturating_sub(1),
            Token::Comma | Token::Semi => (depth, below) = (floor, 0),
            Token::Lpar | Token::Lsqb | Token::Lbrace => {
                let closer = match token {
                    Token::Lpar => Token::Rpar,
                    Token::Lsqb => Token::Rsqb,
                    _ => Token::Rbrace,
                };
                open.push((closer, [floor, depth, peak, below]));
                depth += BRACKET;
                (floor, peak, below) = (depth, depth, 0);
            }
            Token::Rpar | Token::Rsqb | Token::Rbrace => {
                if let Some((_, [outer_floor, outer_depth, outer_peak, outer_below])) =
                    open.pop_if(|(closer, ..)| *closer == token)
                {
                    // What follows is built on top of all that the brackets hold.
                    let inside = peak.saturating_sub(outer_depth + BRACKET);
                    below = inside.max(outer_below);
                    (floor, depth, peak) = (outer_floor, outer_depth + CHAINING_OPERATOR, outer_peak);
                }
                after_operand = true;
            }
            // These go on past a comma.
            Token::Lambda | Token::Yield | Token::Async => {
                depth += RECURSING_OPERATOR;
                floor = depth;
            }
            Token::Name => {
                // Two names in a row start anew, as the statements after an unclosed bracket do.
                if follows_operand {
                    (depth, below) = (floor, 0);
                }
                after_operand = true;
            }
            Token::String | Token::FStringStart | Token::FStringMiddle | Token::FStringEnd => {
                after_operand = true
            }
            Token::Int | Token::Float | Token::Complex | Token::True | Token::False | Token::None => {
                after_operand = true;
            }
            Token::DoubleStar | Token::Else | Token::ColonEqual => depth += RECURSING_OPERATOR,
            _ if follows_operand => depth += CHAINING_OPERATOR,
            _ => depth += RECURSING_OPERATOR,
        }
        peak = peak.max(depth + below);
        if depth + below > BUDGET || blocks > MAX_INDENTATION_LEVELS {
            return true;
        }
    }
}
