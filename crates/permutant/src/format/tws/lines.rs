//! The lines of a twsearch or ksolve+ file, and the blocks of vectors that they make.

use std::collections::HashSet;
use std::iter::Peekable;
use std::str::Split;

use crate::error::{Error, Result, suggestion};
use crate::format::draft::Text;
use crate::format::notation::words::clipped;
use crate::format::sets::check_orientation;
use crate::format::sets::position::{SetPosition, WrittenPiece};
use crate::puzzle::dialect::{Set, Sets};
use crate::puzzle::setup::NamedPiece;

pub(super) const KEYWORDS: &[&str] = &[
    "Name",
    "Set",
    "Solved",
    "StartState",
    "Move",
    "MoveTransformation",
    "MoveAlias",
    "MoveSequence",
    "Illegal",
    "Ignore",
    "Block",
    "ForbiddenPairs",
    "ForbiddenGroups",
    "Multiplicators",
    "ParallelMoves",
    "MoveLimits",
];

/// The number that twsearch gives to a piece written `?`.
const UNNAMED: u32 = 255;

fn is_space(c: char) -> bool {
    c <= ' ' || c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

pub(crate) fn words(line: &str) -> impl Iterator<Item = &str> + Clone {
    line.split(is_space).filter(|word| !word.is_empty())
}

/// The line without its comment and padding.
pub(crate) fn content(line: &str) -> &str {
    let starts_word = |&(at, _): &(usize, &str)| at == 0 || line[..at].ends_with(is_space);
    let end = line.match_indices('#').find(starts_word).map_or(line.len(), |(at, _)| at);
    line[..end].trim_matches(is_space)
}

/// The first word, and the rest.
pub(crate) fn keyword(line: &str) -> (&str, &str) {
    let (first, rest) = line.split_at(line.find(is_space).unwrap_or(line.len()));
    (first, rest.trim_start_matches(is_space))
}

pub(super) struct TwsLines<'a> {
    pub text: Text<'a>,
    rest: Peekable<Split<'a, char>>,
}

/// One set's part of a block.
pub(super) struct Vectors<'a, 's> {
    pub set: &'s Set,
    pub labels: Vec<&'a str>,
    /// Empty if they are left out.
    pub orientations: Vec<&'a str>,
}

impl<'a> TwsLines<'a> {
    pub fn new(text: Text<'a>) -> Self {
        Self { text, rest: text.all.split('\n').peekable() }
    }

    fn peek(&mut self) -> Option<&'a str> {
        while self.rest.next_if(|line| content(line).is_empty()).is_some() {}
        self.rest.peek().map(|line| content(line))
    }

    pub fn next(&mut self) -> Option<&'a str> {
        self.peek()?;
        self.rest.next().map(content)
    }

    /// The next line of the block that starts at `head`; `None` at its `End`.
    pub fn within(&mut self, head: &str) -> Result<Option<&'a str>> {
        let line = self.next().ok_or_else(|| self.unended(head))?;
        Ok(Some(line).filter(|&line| line != "End"))
    }

    pub fn unended(&self, head: &str) -> Error {
        self.text.fault(head, "this block is never ended", "add a line `End` after it")
    }

    /// The words of `line`, which must be as many as `form` has.
    pub fn fields<const N: usize>(&self, line: &'a str, form: &str) -> Result<[&'a str; N]> {
        let fields: Vec<_> = words(line).take(N + 1).collect();
        fields.try_into().map_err(|_| {
            self.text.fault(
                line,
                "this line has the wrong number of words",
                format!("write `{form}`"),
            )
        })
    }

    pub fn number(&self, word: &str) -> Result<u32> {
        word.parse().ok().filter(|&number| number < u32::MAX).ok_or_else(|| {
            if word.bytes().all(|byte| byte.is_ascii_digit()) {
                let cause = format!("{} is too large", clipped(word));
                return self.text.fault(word, cause, "look for a missing space");
            }
            let cause = format!("a number is needed here, not {}", clipped(word));
            self.text.fault(word, cause, "write a whole number of 0 or more")
        })
    }

    pub fn unknown(&self, word: &str, keywords: &[&str]) -> Error {
        let cause = format!("{} is no keyword", clipped(word));
        self.text.fault(word, cause, suggestion(word, keywords.iter().copied()))
    }

    /// The rest of the block that starts at `head`.
    pub fn body<'s>(&mut self, head: &str, sets: &'s Sets) -> Result<Vec<Vectors<'a, 's>>> {
        let (mut body, mut seen) = (Vec::new(), HashSet::new());
        while let Some(line) = self.within(head)? {
            let (name, rest) = keyword(line);
            if is_vector(line) {
                let help = "each set has its name, a line of pieces, and a line of orientations";
                return Err(self.text.fault(line, "these numbers belong to no set", help));
            }
            if KEYWORDS.contains(&name) && !sets.by_name.contains_key(name) {
                return Err(self.unended(head));
            }
            let set = sets.named(name, self.text, name)?;
            if !seen.insert(name) {
                return Err(self.text.fault(name, format!("{name} is given twice"), "keep one"));
            }
            let labels = self.vector(set, rest, sets.is_ksolve)?;
            if labels.is_empty() {
                let cause = format!("{name} has no numbers");
                return Err(self.text.fault(name, cause, "list its pieces on the next line"));
            }
            let orientations = self.vector(set, "", sets.is_ksolve)?;
            body.push(Vectors { set, labels, orientations });
        }
        Ok(body)
    }

    /// A vector that starts with `begun`, or else on the next line; empty if there is none. Only
    /// ksolve+ lets it run over several lines.
    fn vector(&mut self, set: &Set, begun: &'a str, wraps: bool) -> Result<Vec<&'a str>> {
        let size = set.cells.len();
        let (mut vector, mut count, mut line) = (Vec::new(), 0, begun);
        loop {
            count += words(line).count();
            vector.extend(words(line).take(size));
            if count >= size || (count > 0 && !wraps) || !self.peek().is_some_and(is_vector) {
                break;
            }
            line = self.next().unwrap_or_default();
        }
        if count != 0 && count != size {
            let cause = format!("this has {count} numbers, but {} has {size} pieces", set.name);
            return Err(self.text.fault(vector[0], cause, "give one number for each piece"));
        }
        Ok(vector)
    }

    /// ksolve+ takes any number, modulo the count.
    pub fn orientation(&self, word: &str, set: &Set, sets: &Sets) -> Result<u8> {
        match word.parse::<i64>() {
            Ok(value) if sets.is_ksolve => Ok(value.rem_euclid(set.orientations.into()) as u8),
            _ => check_orientation(set, self.number(word)?, self.text, word),
        }
    }

    /// Writes the sets of `body` over those of `position`.
    pub fn overlay(
        &self,
        position: &mut SetPosition<'a>,
        body: &[Vectors<'a, '_>],
        sets: &Sets,
        base: u32,
    ) -> Result<()> {
        for Vectors { set, labels, orientations } in body {
            for (index, (cell, &at)) in set.cells.clone().zip(labels).enumerate() {
                let number = if at == "?" { UNNAMED } else { self.number(at)? + 1 - base };
                let (orientation, shown) = match orientations.get(index) {
                    None => (0, set.orientations),
                    Some(&"?") => (0, 1),
                    Some(word) => (self.orientation(word, set, sets)?, set.orientations),
                };
                let piece = NamedPiece { label: sets.label(set, number), orientation };
                position.slots[cell] = WrittenPiece { piece, shown, at };
            }
        }
        Ok(())
    }
}

fn is_vector(line: &str) -> bool {
    line.strip_prefix('-').unwrap_or(line).starts_with(|c: char| c.is_ascii_digit() || c == '?')
}
