//! The part of GAP's language that writes down permutations: cycles, names, products, powers,
//! lists, records and `Group`.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::error::{Error, Result};
use crate::format::draft::{Products, Text, gather, too_many_moves};
use crate::format::notation::words::clipped;
use crate::perm::{Change, Transform};
use crate::puzzle::limits::{MAX_CELLS, MAX_CHANGES, MAX_MOVES, MAX_SEQUENCE_NESTING};

/// A permutation, the name that it was reached by, and where.
#[derive(Clone)]
pub(super) struct Element<'a> {
    pub transform: Rc<Transform>,
    pub name: Option<&'a str>,
    pub at: &'a str,
}

#[derive(Clone)]
pub(super) enum Value<'a> {
    Element(Element<'a>),
    List(Rc<[Element<'a>]>),
    Record(Rc<[Element<'a>]>),
    Group(Rc<[Element<'a>]>),
}

pub(super) struct Parser<'a> {
    pub text: Text<'a>,
    rest: &'a str,
    pub variables: HashMap<&'a str, Value<'a>>,
    /// The highest point that is written.
    pub degree: usize,
    products: Products<'a>,
    depth: usize,
    changes: usize,
}

pub(super) fn is_name_letter(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '@'
}

/// Outside comments, a backslash carries a number or a name on to the next line. This moves each
/// such break to the end of its word, so that lines keep their numbers.
pub(super) fn with_whole_words(all: &str) -> Cow<'_, str> {
    if !all.contains('\\') {
        return all.into();
    }
    let (mut whole, mut rest) = (String::with_capacity(all.len()), all);
    let (mut breaks, mut is_comment) = (0, false);
    while let Some(c) = rest.chars().next() {
        let next_line = rest.strip_prefix("\\\n").or_else(|| rest.strip_prefix("\\\r\n"));
        if let Some(line) = next_line.filter(|_| !is_comment && whole.ends_with(is_name_letter)) {
            (rest, breaks) = (line.strip_prefix("> ").unwrap_or(line), breaks + 1);
            continue;
        }
        if !is_name_letter(c) {
            whole.extend(std::iter::repeat_n('\n', std::mem::take(&mut breaks)));
        }
        is_comment = c == '#' || (is_comment && c != '\n');
        whole.push(c);
        rest = &rest[c.len_utf8()..];
    }
    whole.into()
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

impl<'a> Parser<'a> {
    pub fn new(text: Text<'a>) -> Self {
        let (variables, products) = (HashMap::new(), Products::new(text, vec![1; MAX_CELLS]));
        Self { text, rest: text.all, variables, degree: 0, products, depth: 0, changes: 0 }
    }

    /// The next word or mark; empty at the end. It skips comments, and the prompts of a pasted transcript.
    pub fn peek(&mut self) -> &'a str {
        loop {
            let rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\\');
            self.rest = match rest.strip_prefix("gap>").or(rest.strip_prefix('>')) {
                Some(after) => after,
                None if rest.starts_with('#') => &rest[rest.find('\n').unwrap_or(rest.len())..],
                None => {
                    self.rest = rest;
                    break;
                }
            };
        }
        let length = match self.rest.chars().next() {
            _ if self.rest.starts_with(":=") => 2,
            Some(c) if !is_name_letter(c) => c.len_utf8(),
            _ => self.rest.find(|c| !is_name_letter(c)).unwrap_or(self.rest.len()),
        };
        &self.rest[..length]
    }

    pub fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = &self.rest[token.len()..];
        token
    }

    pub fn second(&mut self) -> &'a str {
        let rest = self.rest;
        self.next();
        let token = self.peek();
        self.rest = rest;
        token
    }

    pub fn take(&mut self, token: &str) -> bool {
        self.peek() == token && !self.next().is_empty()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.take(token) { Ok(()) } else { Err(self.unexpected(&format!("`{token}`"))) }
    }

    pub fn unexpected(&mut self, needed: &str) -> Error {
        let help = "write permutations as a := (1,2,3)(4,5); or as Group((1,2,3), (1,2));";
        let (at, found) = match self.peek() {
            "" => (&self.text.all[self.text.all.trim_end().len()..], "the end".into()),
            token => (token, format!("`{}`", clipped(token))),
        };
        self.text.fault(at, format!("{needed} is needed here, not {found}"), help)
    }

    /// Skips to the end of a statement.
    pub fn skip(&mut self) {
        let mut quoted = false;
        let ends = |c| {
            quoted ^= c == '"';
            c == ';' && !quoted
        };
        self.rest = &self.rest[self.rest.find(ends).unwrap_or(self.rest.len())..];
    }

    pub fn element(&mut self) -> Result<Element<'a>> {
        let at = self.peek();
        let value = self.value()?;
        self.as_element(value, at)
    }

    fn as_element(&self, value: Value<'a>, at: &str) -> Result<Element<'a>> {
        let Value::Element(element) = value else {
            return Err(self.text.fault(
                at,
                "this is no single permutation",
                "write one in cycles",
            ));
        };
        Ok(element)
    }

    fn made(&mut self, transform: Transform, at: &'a str) -> Value<'a> {
        Value::Element(Element { transform: Rc::new(transform), name: None, at })
    }

    pub fn value(&mut self) -> Result<Value<'a>> {
        let at = self.peek();
        if self.depth > MAX_SEQUENCE_NESTING {
            let help = format!("they may be at most {MAX_SEQUENCE_NESTING} deep");
            return Err(self.text.fault(at, "the brackets are nested too deeply", help));
        }
        self.depth += 1;
        let mut value = self.power()?;
        while matches!(self.peek(), "*" | "/") {
            let exponent = if self.next() == "*" { 1 } else { -1 };
            let (left, right) = (self.as_element(value, at)?, self.power()?);
            let right = self.as_element(right, at)?;
            let right = self.products.power(&right.transform, exponent, at)?;
            let product = self.products.then(&left.transform, &right, at)?;
            value = self.made(product, at);
        }
        self.depth -= 1;
        Ok(value)
    }

    fn power(&mut self) -> Result<Value<'a>> {
        let at = self.peek();
        let base = self.atom()?;
        if !self.take("^") {
            return Ok(base);
        }
        let base = self.as_element(base, at)?.transform;
        let bracketed = self.peek() == "(" && self.second() == "-" && self.take("(");
        let sign = if self.take("-") { -1 } else { 1 };
        let power = if let Ok(times) = self.peek().parse::<i64>() {
            self.next();
            self.products.power(&base, sign * times, at)?
        } else if self.peek().starts_with(|c: char| c.is_ascii_digit()) {
            return Err(self.unexpected("an exponent of up to 18 digits"));
        } else if sign < 0 {
            return Err(self.unexpected("an exponent"));
        } else {
            let by = self.atom()?;
            let back = self.products.power(&self.as_element(by, at)?.transform, -1, at)?;
            self.products.conjugate(&back, &base, at)?
        };
        if bracketed {
            self.expect(")")?;
        }
        Ok(self.made(power, at))
    }

    fn atom(&mut self) -> Result<Value<'a>> {
        let (at, second) = (self.peek(), self.second());
        if at == "(" && (second == ")" || is_number(second)) {
            let cycles = self.cycles()?;
            return Ok(self.made(cycles, at));
        }
        if !matches!(at, "(" | "[") && (is_number(at) || !at.starts_with(is_name_letter)) {
            return Err(self.unexpected("a permutation"));
        }
        match (self.next(), second) {
            ("(", _) => self.value().and_then(|value| self.expect(")").map(|()| value)),
            ("[", _) => Ok(Value::List(self.items("]", Self::element)?.into())),
            (_, "(") if !self.variables.contains_key(at) => {
                self.expect("(").and_then(|()| self.call(at))
            }
            _ => self.variable(at),
        }
    }

    fn variable(&mut self, at: &'a str) -> Result<Value<'a>> {
        let text = self.text;
        let undefined = |at| {
            text.fault(at, format!("{} is not defined", clipped(at)), "define it first, with :=")
        };
        match self.variables.get(at).cloned().ok_or_else(|| undefined(at))? {
            Value::Element(element) => Ok(Value::Element(Element { name: Some(at), ..element })),
            Value::Record(fields) if self.take(".") => {
                let name = self.next();
                self.products.charge(fields.len() / 16, name)?;
                let field = fields.iter().find(|field| field.name == Some(name));
                field.cloned().map(Value::Element).ok_or_else(|| undefined(name))
            }
            value => Ok(value),
        }
    }

    fn call(&mut self, name: &'a str) -> Result<Value<'a>> {
        match name {
            "Group" | "GroupWithGenerators" | "GroupByGenerators" => {
                match &self.items(")", Self::value)?[..] {
                    // A list may be followed by the identity.
                    [Value::List(list)] | [Value::List(list), _] => Ok(Value::Group(list.clone())),
                    values => {
                        let elements = values.iter().map(|v| self.as_element(v.clone(), name));
                        elements.collect::<Result<_>>().map(Value::Group)
                    }
                }
            }
            "rec" => Ok(Value::Record(self.items(")", Self::field)?.into())),
            "PermList" => {
                self.expect("[")?;
                let images = self.items("]", |parser| Ok(parser.point()? as u32))?;
                self.expect(")")?;
                let changes = gather(&images, 0).map_err(|_| {
                    self.text.fault(name, "this list is no permutation", "list each point once")
                })?;
                let turned = changes.iter().map(|c| Change { to: c.from, from: c.to, twist: 0 });
                Ok(self.made(Transform::from_changes(turned).expect("it was checked"), name))
            }
            _ => Err(self.text.fault(
                name,
                format!("only GAP itself can run {}", clipped(name)),
                "write the generators in cycles, as GeneratorsOfGroup prints them",
            )),
        }
    }

    fn field(&mut self) -> Result<Element<'a>> {
        let name = self.next();
        self.expect(":=")?;
        Ok(Element { name: Some(name), ..self.element()? })
    }

    fn items<T>(&mut self, close: &str, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.take(close) {
            if items.len() == MAX_MOVES {
                return Err(too_many_moves(self.text, self.peek()));
            }
            self.products.charge(64, self.rest)?;
            items.push(item(self)?);
            if !self.take(",") && self.peek() != close {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    /// Counted from 0.
    fn point(&mut self) -> Result<usize> {
        if !is_number(self.peek()) {
            return Err(self.unexpected("a point"));
        }
        let word = self.next();
        let Ok(point @ 1..=MAX_CELLS) = word.parse() else {
            let help = format!("points count from 1 to at most {MAX_CELLS}");
            return Err(self.text.fault(word, format!("{} is no point", clipped(word)), help));
        };
        self.changes += 1;
        if self.changes > MAX_CHANGES {
            return Err(too_many_moves(self.text, word));
        }
        self.degree = self.degree.max(point);
        Ok(point - 1)
    }

    fn cycles(&mut self) -> Result<Transform> {
        let (mut changes, mut seen) = (Vec::new(), HashSet::new());
        while self.take("(") {
            let mut cycle = Vec::new();
            while !self.take(")") {
                let (at, point) = (self.peek(), self.point()?);
                if !seen.insert(point) {
                    let cause = format!("point {at} appears twice in the cycles");
                    return Err(self.text.fault(at, cause, "put `*` between cycles that overlap"));
                }
                cycle.push(point);
                self.take(",");
            }
            let next = cycle.iter().cycle().skip(1);
            changes.extend(cycle.iter().zip(next).map(|(&from, &to)| Change {
                to,
                from,
                twist: 0,
            }));
        }
        Ok(Transform::from_changes(changes).expect("the cycles share no point"))
    }
}
