//! Moves that a definition gives as sequences of others, in any order. They are multiplied out,
//! never expanded, so deep nesting costs little.

use std::collections::HashMap;
use std::rc::Rc;

use crate::error::{Error, Result, suggestion};
use crate::format::draft::{DraftSetup, Products};
use crate::format::notation::words::{clipped, signed_terms, suffixes};
use crate::perm::{ColdSort, Transform};
use crate::puzzle::limits::{MAX_MOVE_NAME, MAX_SEQUENCE_NESTING};
use crate::puzzle::setup::Generator;

pub(crate) struct DerivedMove<'a> {
    pub name: String,
    pub sequence: String,
    pub searched: bool,
    pub at: &'a str,
}

enum Resolution {
    Waiting,
    Started,
    Done(Rc<Transform>),
}

/// Adds `derived` to the moves of `draft`, in order.
pub(crate) fn add_derived<'a>(
    draft: &mut DraftSetup<'a>,
    derived: &[DerivedMove<'a>],
) -> Result<()> {
    if derived.is_empty() {
        return Ok(());
    }
    let written = draft.setup.generators.clone();
    let names = derived.iter().map(|d| &*d.name).chain(written.iter().map(|g| &*g.name));
    let done = written.iter().map(|g| Resolution::Done(Rc::new(g.transform.clone())));
    let mut resolver = Resolver {
        derived,
        by_name: names.zip(0..).collect(),
        progress: derived.iter().map(|_| Resolution::Waiting).chain(done).collect(),
        products: Products::new(draft.text, draft.setup.orientations.clone()),
        stack: Vec::new(),
        depth: 0,
    };
    for (index, DerivedMove { name, searched, at, .. }) in derived.iter().enumerate() {
        let transform = Transform::clone(&*resolver.resolve(index)?);
        draft.add_move(Generator { searched: *searched, ..Generator::new(name, transform) }, at)?;
    }
    Ok(())
}

struct Resolver<'a, 'd> {
    derived: &'d [DerivedMove<'a>],
    by_name: HashMap<&'d str, usize>,
    progress: Vec<Resolution>,
    products: Products<'a>,
    /// The derived moves being worked out, each needed by the one before.
    stack: Vec<usize>,
    depth: usize,
}

impl<'a, 'd> Resolver<'a, 'd> {
    fn at(&self) -> &'a str {
        self.derived[self.stack.last().copied().unwrap_or(0)].at
    }

    fn fault(&self, cause: String, help: impl Into<String>) -> Error {
        self.products.text.fault(self.at(), cause, help)
    }

    fn resolve(&mut self, index: usize) -> Result<Rc<Transform>> {
        match &self.progress[index] {
            Resolution::Done(transform) => return Ok(transform.clone()),
            Resolution::Waiting => self.progress[index] = Resolution::Started,
            Resolution::Started => {
                let cycle = self.stack.iter().skip_while(|&&user| user != index).chain([&index]);
                let names: Vec<_> = cycle.map(|&i| clipped(&self.derived[i].name)).collect();
                let cause =
                    format!("move {} is defined by itself: {}", names[0], names.join(" → "));
                return Err(self.fault(cause, "define one of these by other moves"));
            }
        }
        self.stack.push(index);
        let mut rest = self.derived[index].sequence.as_str();
        let transform = Rc::new(self.sequence(&mut rest, false)?);
        if !rest.is_empty() {
            return Err(self.misplaced(rest));
        }
        self.stack.pop();
        self.progress[index] = Resolution::Done(transform.clone());
        Ok(transform)
    }

    /// Reads up to a closing bracket, a colon, the end, or, if `comma_ends`, a comma.
    fn sequence(&mut self, rest: &mut &'d str, comma_ends: bool) -> Result<Transform> {
        if self.depth > MAX_SEQUENCE_NESTING {
            let help = format!("brackets and references may be {MAX_SEQUENCE_NESTING} deep");
            return Err(self.fault("this move is nested too deeply".into(), help));
        }
        self.depth += 1;
        let mut product = Transform::default();
        loop {
            *rest = rest.trim_start_matches(|c: char| {
                c.is_whitespace() || c == '.' || (c == ',' && !comma_ends)
            });
            if rest.starts_with("//") {
                *rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
            } else if rest.is_empty() || rest.starts_with([',', ':', ')', ']']) {
                self.depth -= 1;
                return Ok(product);
            } else {
                for (base, exponent) in self.terms(rest)? {
                    let power = self.products.power(&base, exponent, self.at())?;
                    product = self.products.then(&product, &power, self.at())?;
                }
            }
        }
    }

    fn terms(&mut self, rest: &mut &'d str) -> Result<Vec<(Rc<Transform>, i64)>> {
        let ends_word = |c: char| c.is_whitespace() || ",:()[]".contains(c);
        let (terms, length) = match signed_terms(rest, |name| self.by_name.get(name).copied()) {
            Some(terms) => terms,
            None if rest.starts_with(['(', '[']) => {
                let body = self.brackets(rest)?;
                let suffix = suffixes(rest, true).into_iter().max_by_key(|&(_, length)| length);
                let (exponent, length) = suffix.unwrap_or((1, 0));
                *rest = &rest[length..];
                return Ok(vec![(Rc::new(body), exponent)]);
            }
            None => {
                let word = rest.split(ends_word).next().unwrap_or_default();
                (vec![self.word(word)?], word.len())
            }
        };
        *rest = &rest[length..];
        terms.into_iter().map(|(index, exponent)| Ok((self.resolve(index)?, exponent))).collect()
    }

    /// The longest name that leaves an amount. `y2` may be defined as `y2`, meaning `y` twice.
    fn word(&self, word: &str) -> Result<(usize, i64)> {
        let reading = |end: usize| {
            let (name, suffix) = word.split_at_checked(end)?;
            let amounts = suffixes(suffix, !name.ends_with(|c: char| c.is_ascii_digit()));
            let (exponent, _) = amounts.into_iter().find(|&(_, length)| length == suffix.len())?;
            Some((*self.by_name.get(name)?, exponent))
        };
        let readings = (1..=word.len().min(MAX_MOVE_NAME)).rev().filter_map(reading);
        readings.min_by_key(|(index, _)| self.stack.last() == Some(index)).ok_or_else(|| {
            let mut names: Vec<_> = self.by_name.keys().copied().collect();
            names.cold_sort();
            let help = suggestion(word, names.into_iter());
            self.fault(format!("the puzzle has no move {}", clipped(word)), help)
        })
    }

    fn brackets(&mut self, rest: &mut &'d str) -> Result<Transform> {
        let is_pair = self.take(rest, &['(', '['])? == '[';
        let first = self.sequence(rest, is_pair)?;
        if !is_pair {
            return self.take(rest, &[')']).map(|_| first);
        }
        let commutes = self.take(rest, &[',', ':'])? == ',';
        let second = self.sequence(rest, true)?;
        self.take(rest, &[']'])?;
        let conjugate = self.products.conjugate(&first, &second, self.at())?;
        if !commutes {
            return Ok(conjugate);
        }
        let back = self.products.power(&second, -1, self.at())?;
        self.products.then(&conjugate, &back, self.at())
    }

    fn take(&self, rest: &mut &str, marks: &[char]) -> Result<char> {
        let mark = rest.chars().next().filter(|mark| marks.contains(mark));
        let mark = mark.ok_or_else(|| self.misplaced(rest))?;
        *rest = &rest[1..];
        Ok(mark)
    }

    fn misplaced(&self, rest: &str) -> Error {
        let cause = match rest.chars().next() {
            Some(mark) => format!("`{mark}` is out of place"),
            None => "a bracket is never closed".into(),
        };
        self.fault(cause, "brackets make (A B), [A, B] or [A: B]")
    }
}
