//! Reads a CSS selector far enough to tell what it relies on and whether a browser would take it.

use super::Anatomy;

const MAX_DEPTH: usize = 16;
/// jQuery's and Playwright's additions, which no browser knows.
const FOREIGN: [&str; 13] = [
    "contains", "eq", "gt", "lt", "first", "last", "even", "odd", "visible", "hidden", "has-text", "text",
    "selected",
];

type Outcome<T = ()> = Result<T, String>;

pub(super) fn read(selector: &str) -> Anatomy {
    let mut reader = Reader { rest: selector, anatomy: Anatomy::default() };
    let outcome = match selector.starts_with("//") || selector.starts_with("./") || selector.starts_with("(/")
    {
        true => Err("this is an XPath".to_owned()),
        false => {
            reader.list(0).and_then(|()| if reader.rest.is_empty() { Ok(()) } else { reader.unexpected() })
        }
    };
    Anatomy { error: outcome.err().map(|error| format!("invalid CSS selector: {error}")), ..reader.anatomy }
}

struct Reader<'a> {
    rest: &'a str,
    anatomy: Anatomy,
}

impl Reader<'_> {
    fn eat(&mut self, letters: &[char]) -> bool {
        self.rest.strip_prefix(letters).map(|rest| self.rest = rest).is_some()
    }

    fn skip_space(&mut self) -> bool {
        let before = self.rest.len();
        self.rest = self.rest.trim_ascii_start();
        self.rest.len() < before
    }

    fn unexpected<T>(&self) -> Outcome<T> {
        Err(self
            .rest
            .chars()
            .next()
            .map_or("it ends too early".to_owned(), |letter| format!("unexpected {letter}")))
    }

    fn list(&mut self, depth: usize) -> Outcome {
        self.skip_space();
        // Only `:has(> a)` may start with a combinator.
        if depth > 0 && self.eat(&['>', '+', '~']) {
            self.skip_space();
        }
        loop {
            self.compound(depth)?;
            let spaced = self.skip_space();
            if self.rest.is_empty() || self.rest.starts_with(')') {
                return Ok(());
            }
            if !self.eat(&['>', '+', '~', ',']) && !spaced {
                return self.unexpected();
            }
            self.skip_space();
        }
    }

    fn compound(&mut self, depth: usize) -> Outcome {
        let before = self.rest.len();
        if !self.rest.starts_with(['#', '.', '[', ':']) {
            self.tag()?;
            if self.eat(&['|']) {
                self.tag()?;
            }
        }
        loop {
            if self.eat(&['#']) {
                let id = self.name()?;
                self.anatomy.ids.push(id);
            } else if self.eat(&['.']) {
                let class = self.name()?;
                self.anatomy.classes.push(class);
            } else if self.eat(&['[']) {
                self.attribute()?;
            } else if self.eat(&[':']) {
                self.pseudo(depth)?;
            } else {
                return if self.rest.len() < before { Ok(()) } else { self.unexpected() };
            }
        }
    }

    fn tag(&mut self) -> Outcome {
        if self.eat(&['*', '&']) { Ok(()) } else { self.name().map(drop) }
    }

    fn name(&mut self) -> Outcome<String> {
        if self
            .rest
            .strip_prefix('-')
            .unwrap_or(self.rest)
            .starts_with(|letter: char| letter.is_ascii_digit())
        {
            return Err("a name or an unquoted value cannot start with a digit".into());
        }
        let mut name = String::new();
        while let Some(letter) = self.rest.chars().next() {
            if self.eat(&['\\']) {
                name.extend(self.escaped());
            } else if letter.is_ascii_alphanumeric() || "-_".contains(letter) || !letter.is_ascii() {
                self.eat(&[letter]);
                name.push(letter);
            } else {
                break;
            }
        }
        if name.is_empty() { self.unexpected() } else { Ok(name) }
    }

    fn escaped(&mut self) -> Option<char> {
        let digits = self.rest.bytes().take(6).take_while(u8::is_ascii_hexdigit).count();
        if digits == 0 {
            return self.rest.chars().next().inspect(|letter| self.rest = &self.rest[letter.len_utf8()..]);
        }
        let (code, rest) = self.rest.split_at(digits);
        self.rest = rest.strip_prefix(' ').unwrap_or(rest);
        u32::from_str_radix(code, 16).ok().and_then(char::from_u32)
    }

    fn quoted(&mut self, quote: char) -> Outcome<String> {
        let mut text = String::new();
        while let Some(letter) = self.rest.chars().next() {
            self.eat(&[letter]);
            match letter {
                '\\' => text.extend(self.escaped()),
                _ if letter == quote => return Ok(text),
                _ => text.push(letter),
            }
        }
        Err("a quote is not closed".into())
    }

    fn attribute(&mut self) -> Outcome {
        self.skip_space();
        self.rest = self.rest.strip_prefix("*|").unwrap_or(self.rest);
        let name = self.name()?;
        self.skip_space();
        let is_partial = self.eat(&['~', '|', '^', '$', '*']);
        if self.eat(&['=']) {
            self.skip_space();
            let value = match ['"', '\''].into_iter().find(|quote| self.eat(&[*quote])) {
                Some(quote) => self.quoted(quote)?,
                None => self.name()?,
            };
            self.anatomy.note_attribute(&name, &value);
            self.skip_space();
            self.eat(&['i', 'I', 's', 'S']);
            self.skip_space();
        } else if is_partial {
            return self.unexpected();
        }
        // CSS closes what is open at the end of the text, so browsers take `a[href='x'`.
        if self.eat(&[']']) || self.rest.is_empty() { Ok(()) } else { self.unexpected() }
    }

    fn pseudo(&mut self, depth: usize) -> Outcome {
        self.eat(&[':']);
        let name = self.name()?.to_ascii_lowercase();
        if FOREIGN.contains(&name.as_str()) {
            return Err(format!("browsers do not know :{name}"));
        }
        self.anatomy.positional |= ["nth-", "first-child", "last-child", "first-of", "last-of"]
            .iter()
            .any(|start| name.starts_with(start));
        if !self.eat(&['(']) {
            return Ok(());
        }
        if ["not", "has", "is", "where"].contains(&name.as_str()) {
            if depth == MAX_DEPTH {
                return Err("it is nested too deeply".into());
            }
            self.list(depth + 1)?;
        } else {
            let mut open = 1;
            let closes = |letter| {
                open += i32::from(letter == '(') - i32::from(letter == ')');
                open == 0
            };
            self.rest = &self.rest[self.rest.find(closes).unwrap_or(self.rest.len())..];
        }
        if self.eat(&[')']) || self.rest.is_empty() { Ok(()) } else { self.unexpected() }
    }
}
