//! The grammar of a sequence: separators, comments, words and brackets.

use super::layers::LayerTurn;
use super::signs::signed_terms;
use super::tree::{Body, Group, Sequence};
use super::words::{Vocabulary, suffixes};
use super::{Algebra, Fault};
use crate::puzzle::limits::MAX_SEQUENCE_NESTING;
use crate::puzzle::{Move, Puzzle};

const BRACKETS_HELP: &str = "write (A B) for a group, [A, B] for A B A' B', or [A: B] for A B A'";

pub(super) struct Parser<'a, 'p> {
    puzzle: &'p Puzzle,
    vocabulary: Vocabulary<'p>,
    algebra: &'a mut Algebra<'p>,
    text: &'a str,
    at: usize,
    depth: usize,
}

impl<'a, 'p> Parser<'a, 'p> {
    pub fn new(puzzle: &'p Puzzle, algebra: &'a mut Algebra<'p>, text: &'a str) -> Self {
        Self { puzzle, vocabulary: Vocabulary::of(puzzle), algebra, text, at: 0, depth: 0 }
    }

    pub fn parse(mut self) -> Result<Sequence, Fault> {
        let sequence = self.sequence(false)?;
        self.rest().chars().next().map_or(Ok(sequence), |mark| Err(self.misplaced(mark)))
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Reads up to a closing bracket, a colon, the end, or, if `comma_ends`, a comma.
    fn sequence(&mut self, comma_ends: bool) -> Result<Sequence, Fault> {
        let mut sequence = Sequence::default();
        while let Some(next) = self.rest().chars().next() {
            let (start, rest) = (self.at, self.rest());
            if is_space(next) || (next == ',' && !comma_ends) {
                self.at += next.len_utf8();
            } else if let Some((step, length)) = self.exact_name() {
                self.at += length;
                let (step, times) = self.algebra.counted(step);
                sequence.push_run(step, times, start..self.at)?;
            } else if rest.starts_with("//") {
                self.at += rest.find(['\n', '\r']).unwrap_or(rest.len());
            } else if next == '.' || next == '*' {
                self.at += 1;
            } else if let Some((terms, length)) = signed_terms(rest, |name| self.exact(name)) {
                self.at += length;
                for (base, exponent) in terms {
                    let (step, times) = self.algebra.power(base, exponent, start..self.at)?;
                    sequence.push_run(step, times, start..self.at)?;
                }
            } else if rest.strip_prefix('-').unwrap_or(rest).starts_with(['(', '[']) {
                let group = self.group()?;
                sequence.push_group(group, start..self.at)?;
            } else if ends_word(rest) {
                break;
            } else {
                self.word(&mut sequence)?;
            }
        }
        Ok(sequence)
    }

    /// A whole word that is a name. It is tried first, because a name may hold punctuation.
    fn exact_name(&self) -> Option<(Move, usize)> {
        self.vocabulary.names(self.rest()).find(|&(_, length)| ends_word(&self.rest()[length..]))
    }

    fn exact(&self, name: &str) -> Option<Move> {
        let (step, length) = self.vocabulary.names(name).next()?;
        (length == name.len()).then_some(step)
    }

    fn word(&mut self, sequence: &mut Sequence) -> Result<(), Fault> {
        let rest = self.rest();
        let end = rest.char_indices().map(|(i, _)| i).find(|&i| ends_word(&rest[i..]));
        let span = self.at..self.at + end.unwrap_or(rest.len());
        if let Some(layers) = self.puzzle.setup().layers
            && let Some(turn) = LayerTurn::parse(&self.text[span.clone()])
        {
            self.at = span.end;
            return turn.spell(self.puzzle, layers, &span)?.into_iter().try_for_each(
                |(base, exponent)| {
                    let (step, times) = self.algebra.power(base, exponent, span.clone())?;
                    sequence.push_run(step, times, span.clone())
                },
            );
        }
        for term in self.vocabulary.read(self.text, span)? {
            let span = self.at..self.at + term.length;
            self.at = span.end;
            let (step, times) = self.algebra.power(term.base, term.exponent, span.clone())?;
            sequence.push_run(step, times, span)?;
        }
        Ok(())
    }

    fn group(&mut self) -> Result<Group, Fault> {
        let negated = self.take('-');
        let open = self.at;
        if self.depth == MAX_SEQUENCE_NESTING {
            let help = format!("they may be at most {MAX_SEQUENCE_NESTING} deep");
            return Err(Fault::new(open..open + 1, "the brackets are nested too deeply", help));
        }
        self.depth += 1;
        let body = self.body(open)?;
        self.depth -= 1;
        let suffix = suffixes(self.rest(), true).into_iter().max_by_key(|&(_, length)| length);
        let (exponent, length) = suffix.unwrap_or((1, 0));
        // In `(A B)2R`, the digits may belong to a move named `2R`.
        let digits = self.rest()[..length].match_indices(|c: char| c.is_ascii_digit());
        for (index, _) in digits {
            if self.vocabulary.names(&self.rest()[index..]).any(|(_, name)| index + name > length) {
                let cause = "this number may be an amount, or the start of a move's name";
                let help = "put a space between the group, with its amount, and the next move";
                return Err(Fault::new(self.at..self.at + length, cause, help));
            }
        }
        self.at += length;
        Ok(Group { body, times: exponent.unsigned_abs(), inverted: negated != (exponent < 0) })
    }

    fn body(&mut self, open: usize) -> Result<Body, Fault> {
        let (body, close) = if self.take('[') {
            let first = self.sequence(true)?;
            let commutes = self.take(',');
            if !commutes {
                self.expect(':', open)?;
            }
            let pair = if commutes { Body::Commutator } else { Body::Conjugate };
            (pair(first, self.sequence(true)?), ']')
        } else {
            self.expect('(', open)?;
            (Body::Plain(self.sequence(false)?), ')')
        };
        self.expect(close, open).map(|()| body)
    }

    fn take(&mut self, mark: char) -> bool {
        let found = self.rest().starts_with(mark);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, mark: char, open: usize) -> Result<(), Fault> {
        match self.rest().chars().next() {
            _ if self.take(mark) => Ok(()),
            Some(other) => Err(self.misplaced(other)),
            None => Err(Fault::new(open..open + 1, "this bracket is never closed", BRACKETS_HELP)),
        }
    }

    fn misplaced(&self, mark: char) -> Fault {
        Fault::new(self.at..self.at + 1, format!("`{mark}` is out of place"), BRACKETS_HELP)
    }
}

/// White space, or one of the invisible marks that saving and pasting leave behind.
fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

fn ends_word(rest: &str) -> bool {
    rest.is_empty()
        || rest.starts_with(|c| is_space(c) || ",.*:()[]".contains(c))
        || rest.starts_with("//")
}
