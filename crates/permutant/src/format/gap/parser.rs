//! The part of GAP's language that writes down permutations: cycles, whole numbers, names, products,
//! powers, lists, records and `Group`.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::error::{Error, Result};
use crate::format::draft::{Products, Text, check_commas, gather, too_many_moves};
use crate::format::notation::words::clipped;
use crate::perm::{Change, Transform};
use crate::puzzle::limits::{MAX_CELLS, MAX_CHANGES, MAX_MOVES, MAX_SEQUENCE_NESTING};

pub(super) const PROMPT: &str = "gap>";

const PROCEDURES: &[&str] = &[
    "Add",
    "Append",
    "Apply",
    "CopyList",
    "Read",
    "Remove",
    "Shuffle",
    "Sort",
    "Sortex",
    "StableSort",
    "Intersect",
    "Subtract",
    "Unbind",
    "Unite",
];

/// `Sort` and `SortBy` change their list, and `SortedList` does not.
pub(super) fn is_procedure(name: &str) -> bool {
    let mut rests = PROCEDURES.iter().filter_map(|start| name.strip_prefix(start));
    rests.any(|rest| !rest.starts_with(char::is_lowercase))
}

/// A permutation, the name that it was reached by, and where.
#[derive(Clone)]
pub(super) struct GapElement<'a> {
    pub transform: Rc<Transform>,
    pub name: Option<&'a str>,
    pub at: &'a str,
}

#[derive(Clone)]
pub(super) enum Datum<'a> {
    Element(GapElement<'a>),
    List(Rc<[GapElement<'a>]>),
    Record(Rc<[GapElement<'a>]>),
    Group(Rc<[GapElement<'a>]>),
    Integer(i64),
    /// A list of other things than permutations.
    Data(Rc<[Datum<'a>]>),
    /// What the function of this name gives, which only GAP can work out.
    Unknown(&'a str),
}

impl<'a> Datum<'a> {
    pub fn unnamed(transform: Transform, at: &'a str) -> Self {
        Self::Element(GapElement { transform: Rc::new(transform), name: None, at })
    }
}

/// The functions that the parser runs itself.
pub(super) const FUNCTIONS: &[&str] =
    &["Group", "GroupWithGenerators", "GroupByGenerators", "rec", "PermList"];

pub(super) struct GapParser<'a> {
    pub text: Text<'a>,
    rest: &'a str,
    pub variables: HashMap<&'a str, Datum<'a>>,
    /// The highest point that is written.
    pub degree: usize,
    products: Products<'a>,
    depth: usize,
    changes: usize,
}

pub(super) fn is_name_letter(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '@'
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

impl<'a> GapParser<'a> {
    pub fn new(text: Text<'a>) -> Self {
        let (variables, products) = (HashMap::new(), Products::new(text, vec![1; MAX_CELLS]));
        Self { text, rest: text.all, variables, degree: 0, products, depth: 0, changes: 0 }
    }

    /// The next word or mark; empty at the end. It skips comments, and the prompts of a pasted transcript.
    pub fn peek(&mut self) -> &'a str {
        loop {
            let rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\\');
            self.rest = match rest.strip_prefix(PROMPT).or(rest.strip_prefix('>')) {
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

    /// The token after so many others.
    pub fn ahead(&mut self, others: usize) -> &'a str {
        let rest = self.rest;
        (0..others).for_each(|_| _ = self.next());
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

    pub fn needs_gap(&self, name: &str) -> Error {
        let help = "write the generators in cycles, as GeneratorsOfGroup prints them";
        self.text.fault(name, format!("only GAP itself can run {}", clipped(name)), help)
    }

    /// Skips to the end of a statement, or to the next assignment if its `;` is missing.
    pub fn skip(&mut self) -> Result<()> {
        let mut depth = 0;
        loop {
            match self.next() {
                "(" | "[" => depth += 1,
                ")" | "]" => depth -= 1,
                "\"" => {
                    let mut is_escaped = false;
                    let ends = |c| {
                        let was_escaped = is_escaped;
                        is_escaped = c == '\\' && !was_escaped;
                        matches!(c, '"' | '\n') && !was_escaped
                    };
                    self.rest =
                        &self.rest[self.rest.find(ends).map_or(self.rest.len(), |end| end + 1)..];
                }
                name if is_procedure(name) && !self.variables.contains_key(name) => {
                    return Err(self.needs_gap(name));
                }
                _ => {}
            }
            if matches!(self.peek(), ";" | "") || (depth <= 0 && self.ahead(1) == ":=") {
                return Ok(());
            }
        }
    }

    pub fn element(&mut self) -> Result<GapElement<'a>> {
        let at = self.peek();
        let value = self.value()?;
        self.as_element(value, at)
    }

    fn as_element(&self, value: Datum<'a>, at: &str) -> Result<GapElement<'a>> {
        let Datum::Element(element) = value else {
            return Err(self.text.fault(
                at,
                "this is no single permutation",
                "write one in cycles, as in (1,2,3)",
            ));
        };
        Ok(element)
    }

    pub fn value(&mut self) -> Result<Datum<'a>> {
        let at = self.peek();
        if self.depth > MAX_SEQUENCE_NESTING {
            let help = format!("they may be at most {MAX_SEQUENCE_NESTING} deep");
            return Err(self.text.fault(at, "the brackets are nested too deeply", help));
        }
        self.depth += 1;
        let value = self.chain(["+", "-"], |parser| parser.chain(["*", "/"], Self::power))?;
        self.depth -= 1;
        Ok(value)
    }

    /// Operands with either of `signs` between them, from left to right.
    fn chain(
        &mut self,
        signs: [&str; 2],
        operand: fn(&mut Self) -> Result<Datum<'a>>,
    ) -> Result<Datum<'a>> {
        let at = self.peek();
        let mut value = operand(self)?;
        while signs.contains(&self.peek()) {
            let (sign, right) = (self.next(), operand(self)?);
            value = self.combined(value, sign, right, at)?;
        }
        Ok(value)
    }

    fn power(&mut self) -> Result<Datum<'a>> {
        self.signed(|parser| {
            let (at, base) = (parser.peek(), parser.atom()?);
            if !parser.take("^") {
                return Ok(base);
            }
            let exponent = parser.signed(Self::atom)?;
            parser.combined(base, "^", exponent, at)
        })
    }

    fn signed(&mut self, operand: fn(&mut Self) -> Result<Datum<'a>>) -> Result<Datum<'a>> {
        let at = self.peek();
        if !self.take("-") && !self.take("+") {
            return operand(self);
        }
        let value = operand(self)?;
        self.combined(Datum::Integer(0), at, value, at)
    }

    fn combined(
        &mut self,
        left: Datum<'a>,
        sign: &str,
        right: Datum<'a>,
        at: &'a str,
    ) -> Result<Datum<'a>> {
        let products = &mut self.products;
        let result = match (left, sign, right) {
            (Datum::Integer(left), _, Datum::Integer(right)) => match sign {
                "+" => left.checked_add(right),
                "-" => left.checked_sub(right),
                "*" => left.checked_mul(right),
                "/" => left.checked_div(right).filter(|quotient| quotient * right == left),
                _ => right.try_into().ok().and_then(|right| left.checked_pow(right)),
            }
            .map(Datum::Integer),
            (Datum::Element(base), "^", Datum::Integer(times)) => {
                Some(Datum::unnamed(products.power(&base.transform, times, at)?, at))
            }
            (Datum::Element(left), "*" | "/" | "^", Datum::Element(right)) => {
                let right =
                    products.power(&right.transform, if sign == "*" { 1 } else { -1 }, at)?;
                let product = match sign {
                    "^" => products.conjugate(&right, &left.transform, at)?,
                    _ => products.then(&left.transform, &right, at)?,
                };
                Some(Datum::unnamed(product, at))
            }
            _ => None,
        };
        let cause = format!("`{sign}` gives no permutation or whole number here");
        result.ok_or_else(|| self.text.fault(at, cause, "write its result out"))
    }

    /// Whether cycles start here. As in GAP, `(2)` alone is a number.
    pub fn starts_cycles(&mut self) -> bool {
        self.peek() == "("
            && match (self.ahead(1), self.ahead(2)) {
                (")", _) => true,
                (first, ")") => is_number(first) && self.ahead(3) == "(",
                (first, next) => is_number(first) && (next == "," || is_number(next)),
            }
    }

    fn atom(&mut self) -> Result<Datum<'a>> {
        let (at, second) = (self.peek(), self.ahead(1));
        if self.starts_cycles() {
            return Ok(Datum::unnamed(self.cycles()?, at));
        }
        if is_number(at) {
            let number = at.parse().map_err(|_| self.unexpected("a number of up to 18 digits"))?;
            self.next();
            return Ok(Datum::Integer(number));
        }
        if !matches!(at, "(" | "[") && !at.starts_with(is_name_letter) {
            return Err(self.unexpected("a permutation"));
        }
        match (self.next(), second) {
            ("(", _) => self.value().and_then(|value| self.expect(")").map(|()| value)),
            ("[", _) => {
                let items = self.items("]", Self::value)?;
                if !items.iter().any(|item| matches!(item, Datum::Element(_))) {
                    return Ok(Datum::Data(items.into()));
                }
                let elements = items.into_iter().map(|item| self.as_element(item, at));
                elements.collect::<Result<_>>().map(Datum::List)
            }
            (_, "(") if !self.variables.contains_key(at) => {
                self.expect("(").and_then(|()| self.call(at))
            }
            _ => self.variable(at),
        }
    }

    fn variable(&mut self, at: &'a str) -> Result<Datum<'a>> {
        let text = self.text;
        let undefined = |at| {
            text.fault(at, format!("{} is not defined", clipped(at)), "define it first, with :=")
        };
        match self.variables.get(at).cloned().ok_or_else(|| undefined(at))? {
            Datum::Element(element) => Ok(Datum::Element(GapElement { name: Some(at), ..element })),
            Datum::Record(fields) if self.take(".") => {
                let name = self.next();
                self.products.charge(fields.len() / 16, name)?;
                let field = fields.iter().find(|field| field.name == Some(name));
                field.cloned().map(Datum::Element).ok_or_else(|| undefined(name))
            }
            Datum::Unknown(function) => Err(self.needs_gap(function)),
            value => Ok(value),
        }
    }

    fn call(&mut self, name: &'a str) -> Result<Datum<'a>> {
        match name {
            "Group" | "GroupWithGenerators" | "GroupByGenerators" => {
                match &self.items(")", Self::value)?[..] {
                    // A list may be followed by the identity.
                    [Datum::List(list)] | [Datum::List(list), _] => Ok(Datum::Group(list.clone())),
                    values => {
                        let elements = values.iter().map(|v| self.as_element(v.clone(), name));
                        elements.collect::<Result<_>>().map(Datum::Group)
                    }
                }
            }
            "rec" => Ok(Datum::Record(self.items(")", Self::field)?.into())),
            "PermList" => {
                let list = self.value()?;
                self.expect(")")?;
                let images =
                    Vec::from_iter(self.points(&list, name)?.into_iter().map(|p| p as u32));
                self.products.charge(images.len(), name)?;
                let changes = gather(&images, 0).map_err(|_| {
                    self.text.fault(name, "this list is no permutation", "list each point once")
                })?;
                let turned = changes.iter().map(|c| Change { to: c.from, from: c.to, twist: 0 });
                Ok(Datum::unnamed(Transform::from_changes(turned).expect("it was checked"), name))
            }
            _ => Err(self.needs_gap(name)),
        }
    }

    /// The points of `list`, counted from 0.
    pub fn points(&mut self, list: &Datum<'a>, at: &str) -> Result<Vec<usize>> {
        let point = |item: &Datum| match *item {
            Datum::Integer(point) => {
                usize::try_from(point).ok()?.checked_sub(1).filter(|&p| p < MAX_CELLS)
            }
            _ => None,
        };
        let points: Option<Vec<_>> = match list {
            Datum::Data(items) => items.iter().map(point).collect(),
            _ => None,
        };
        let help = format!("points count from 1 to at most {MAX_CELLS}");
        let points =
            points.ok_or_else(|| self.text.fault(at, "this needs a list of points", help))?;
        self.degree = points.iter().fold(self.degree, |degree, point| degree.max(point + 1));
        Ok(points)
    }

    fn field(&mut self) -> Result<GapElement<'a>> {
        let name = self.next();
        self.expect(":=")?;
        Ok(GapElement { name: Some(name), ..self.element()? })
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
        let (start, mut changes, mut seen) = (self.peek(), Vec::new(), HashSet::new());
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
        check_commas(&changes).map_err(|(cause, help)| self.text.fault(start, cause, help))?;
        Ok(Transform::from_changes(changes).expect("the cycles share no point"))
    }
}
