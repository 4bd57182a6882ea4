//! Reads an XPath 1.0 expression, the only version that browsers know.

use super::Anatomy;

const MAX_DEPTH: usize = 32;
const NODE_TESTS: [&str; 4] = ["text", "node", "comment", "processing-instruction"];
const FUNCTIONS: &str = "last position count id local-name namespace-uri name string concat starts-with contains \
    substring-before substring-after substring string-length normalize-space translate boolean not true false lang \
    number sum floor ceiling round";
const AXES: &str = "ancestor ancestor-or-self attribute child descendant descendant-or-self following \
    following-sibling namespace parent preceding preceding-sibling self";

type Outcome = Result<(), String>;

pub(super) fn read(xpath: &str) -> Anatomy {
    let mut reader = Reader { rest: xpath.trim_start(), anatomy: Anatomy::default(), attribute: "" };
    let outcome =
        reader.expression(0).and_then(|()| if reader.rest.is_empty() { Ok(()) } else { reader.unexpected() });
    Anatomy { error: outcome.err().map(|error| format!("invalid XPath: {error}")), ..reader.anatomy }
}

struct Reader<'a> {
    rest: &'a str,
    anatomy: Anatomy,
    /// The attribute that the next string is compared with.
    attribute: &'a str,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expect(&mut self, token: &str) -> Outcome {
        match self.eat(token) {
            true => Ok(()),
            false if self.rest.is_empty() => Err(format!("a {token} is missing")),
            false => self.unexpected(),
        }
    }

    fn unexpected(&self) -> Outcome {
        Err(self
            .rest
            .chars()
            .next()
            .map_or("it ends too early".to_owned(), |letter| format!("unexpected {letter}")))
    }

    fn peek_name(&self) -> &'a str {
        let is_in_name = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
        match self.rest.starts_with(|letter: char| letter.is_alphabetic() || letter == '_') {
            true => self.rest.split(|letter| !is_in_name(letter)).next().unwrap_or_default(),
            false => "",
        }
    }

    fn expression(&mut self, depth: usize) -> Outcome {
        if depth > MAX_DEPTH {
            return Err("it is nested too deeply".into());
        }
        loop {
            while self.eat("-") {}
            self.operand(depth)?;
            let word = self.peek_name();
            let has_operator = ["and", "or", "div", "mod"].contains(&word) && self.eat(word)
                || ["!=", "<=", ">=", "=", "<", ">", "|", "+", "-", "*"]
                    .iter()
                    .any(|operator| self.eat(operator));
            if !has_operator {
                return Ok(());
            }
        }
    }

    fn operand(&mut self, depth: usize) -> Outcome {
        let name = self.peek_name();
        let is_call = !name.is_empty() && self.rest[name.len()..].trim_start().starts_with('(');
        if let Some(quote) = self.rest.chars().next().filter(|letter| "'\"".contains(*letter)) {
            let (text, rest) = self.rest[1..].split_once(quote).ok_or("a quote is not closed")?;
            self.anatomy.note_attribute(std::mem::take(&mut self.attribute), text);
            self.rest = rest.trim_start();
        } else if self
            .rest
            .strip_prefix('.')
            .unwrap_or(self.rest)
            .starts_with(|letter: char| letter.is_ascii_digit())
        {
            self.rest = self
                .rest
                .trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '.')
                .trim_start();
        } else if self.eat("(") {
            self.expression(depth + 1)?;
            self.expect(")")?;
        } else if is_call && !NODE_TESTS.contains(&name) {
            self.call(name, depth)?;
        } else if self.rest.trim_end() == "/" {
            self.rest = "";
        } else if !self.rest.starts_with('/') {
            self.step()?;
        }
        loop {
            if self.eat("[") {
                let inside = self.rest.split(']').next().unwrap_or_default();
                self.anatomy.positional |= inside.trim().parse::<u32>().is_ok();
                self.expression(depth + 1)?;
                self.attribute = "";
                self.expect("]")?;
            } else if self.eat("//") || self.eat("/") {
                self.step()?;
            } else {
                return Ok(());
            }
        }
    }

    fn call(&mut self, name: &str, depth: usize) -> Outcome {
        if !FUNCTIONS.split(' ').any(|known| known == name) {
            return Err(format!("XPath 1.0 has no function {name}()"));
        }
        self.anatomy.positional |= name == "last" || name == "position";
        self.eat(name);
        self.eat("(");
        let mut has_argument = !self.rest.starts_with(')');
        while has_argument {
            self.expression(depth + 1)?;
            has_argument = self.eat(",");
        }
        self.expect(")")
    }

    fn step(&mut self) -> Outcome {
        if self.eat("..") || self.eat(".") {
            return Ok(());
        }
        let is_attribute = self.eat("@");
        let axis = self.peek_name();
        if self.rest[axis.len()..].trim_start().starts_with("::") {
            if !AXES.split(' ').any(|known| known == axis) {
                return Err(format!("there is no axis {axis}::"));
            }
            self.eat(axis);
            self.eat("::");
        }
        let name = self.node_name()?;
        self.attribute = if is_attribute { name } else { "" };
        if self.eat(":") {
            self.node_name()?;
        } else if NODE_TESTS.contains(&name) && self.eat("(") {
            self.expect(")")?;
        }
        Ok(())
    }

    fn node_name(&mut self) -> Result<&'a str, String> {
        let name = if self.rest.starts_with('*') { "*" } else { self.peek_name() };
        if name.is_empty() {
            self.unexpected()?;
        }
        self.eat(name);
        Ok(name)
    }
}
