//! A sequence as written, with its groups not yet expanded, and its expansion into moves.

use std::collections::HashMap;
use std::ops::Range;

use crate::error::{Error, ErrorKind, Result};
use crate::puzzle::limits::MAX_SEQUENCE_LENGTH;
use crate::puzzle::{Action, Move, Puzzle};

/// An error, and the bytes of the text that it is about.
pub(super) struct SpanError {
    pub error: Error,
    pub span: Range<usize>,
}

pub(super) type Parsed<T> = Result<T, SpanError>;

impl SpanError {
    pub fn new(span: Range<usize>, cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self { error: Error::new(ErrorKind::Moves, cause).with_help(help), span }
    }
}

#[derive(Default)]
pub(super) struct Sequence {
    nodes: Vec<SequenceItem>,
    /// The number of moves once it is expanded.
    length: u64,
}

enum SequenceItem {
    /// `at` is the byte at which the move is written.
    Run {
        step: Move,
        times: u32,
        at: usize,
    },
    Group(Box<Brackets>),
}

pub(super) struct Brackets {
    pub body: Body,
    pub times: u64,
    pub inverted: bool,
}

pub(super) enum Body {
    Plain(Sequence),
    /// A B A' B'
    Commutator(Sequence, Sequence),
    /// A B A'
    Conjugate(Sequence, Sequence),
}

impl Body {
    /// The sequences that it stands for, in order, and whether each is inverted.
    fn parts(&self) -> Vec<(&Sequence, bool)> {
        match self {
            Self::Plain(a) => vec![(a, false)],
            Self::Commutator(a, b) => vec![(a, false), (b, false), (a, true), (b, true)],
            Self::Conjugate(a, b) => vec![(a, false), (b, false), (a, true)],
        }
    }
}

impl Sequence {
    pub fn push_run(&mut self, step: Move, times: u64, span: Range<usize>) -> Parsed<()> {
        let at = span.start;
        self.lengthen(times, span)?;
        self.nodes.push(SequenceItem::Run { step, times: times as u32, at });
        Ok(())
    }

    pub fn push_group(&mut self, group: Brackets, span: Range<usize>) -> Parsed<()> {
        let once: u64 = group.body.parts().iter().map(|(part, _)| part.length).sum();
        self.lengthen(once.saturating_mul(group.times), span)?;
        // Nested empty commutators would take exponential time to expand to nothing.
        if once > 0 {
            self.nodes.push(SequenceItem::Group(Box::new(group)));
        }
        Ok(())
    }

    fn lengthen(&mut self, moves: u64, span: Range<usize>) -> Parsed<()> {
        self.length = self.length.saturating_add(moves);
        if self.length > MAX_SEQUENCE_LENGTH {
            let help = format!("written out, it may have at most {MAX_SEQUENCE_LENGTH} moves");
            return Err(SpanError::new(span, "the sequence is too long", help));
        }
        Ok(())
    }

    pub fn expand(&self, algebra: &mut Algebra) -> Parsed<Vec<Move>> {
        let mut moves = Vec::with_capacity(self.length as usize);
        self.write(false, algebra, &mut moves)?;
        Ok(moves)
    }

    fn write(&self, invert: bool, algebra: &mut Algebra, out: &mut Vec<Move>) -> Parsed<()> {
        for node in in_order(&self.nodes, invert) {
            match *node {
                SequenceItem::Run { step, times, at } => {
                    let step = if invert { algebra.inverse(step, at..at)? } else { step };
                    out.extend(std::iter::repeat_n(step, times as usize));
                }
                SequenceItem::Group(ref group) => group.write(invert, algebra, out)?,
            }
        }
        Ok(())
    }
}

impl Brackets {
    fn write(&self, invert: bool, algebra: &mut Algebra, out: &mut Vec<Move>) -> Parsed<()> {
        let (start, invert) = (out.len(), invert != self.inverted);
        for &(part, inverted) in in_order(&self.body.parts(), invert) {
            part.write(inverted != invert, algebra, out)?;
        }
        let once = start..out.len();
        for _ in 1..self.times {
            out.extend_from_within(once.clone());
        }
        Ok(())
    }
}

fn in_order<T>(items: &[T], backwards: bool) -> impl Iterator<Item = &T> {
    (0..items.len()).map(move |i| &items[if backwards { items.len() - 1 - i } else { i }])
}

/// Finds which of a puzzle's moves does a power of another, its inverse included.
pub(super) struct Algebra<'a> {
    puzzle: &'a Puzzle,
    /// A long sequence asks the same question many times, and each answer costs a whole move.
    known: HashMap<(Move, i64), Option<Move>>,
}

impl<'a> Algebra<'a> {
    pub fn new(puzzle: &'a Puzzle) -> Self {
        Self { puzzle, known: HashMap::new() }
    }

    /// `base` to the power `exponent`, as a move and how many times to make it.
    pub fn power(&mut self, base: Move, exponent: i64, span: Range<usize>) -> Parsed<(Move, u64)> {
        match self.single(base, exponent) {
            Some(step) => Ok(self.counted(step)),
            None if exponent > 0 => Ok((base, exponent.unsigned_abs())),
            None => Ok((self.inverse(base, span)?, exponent.unsigned_abs())),
        }
    }

    /// `step` as the metric counts it: a move, and how many times to make it.
    pub fn counted(&self, step: Move) -> (Move, u64) {
        let rule = &self.puzzle.moves().rules[step.index()];
        rule.repeats.filter(|_| !rule.searched).map_or((step, 1), |(unit, n)| (unit, n.into()))
    }

    pub fn inverse(&mut self, base: Move, span: Range<usize>) -> Parsed<Move> {
        self.single(base, -1).ok_or_else(|| {
            let name = self.puzzle.move_name(base);
            let help = format!("{name} goes one way only, unless the closure is `inverses`");
            SpanError::new(span, format!("the puzzle has no move that undoes {name}"), help)
        })
    }

    fn single(&mut self, base: Move, exponent: i64) -> Option<Move> {
        if exponent == 1 {
            return Some(base);
        }
        let puzzle = self.puzzle;
        *self.known.entry((base, exponent)).or_insert_with(|| find(puzzle, base, exponent))
    }
}

fn find(puzzle: &Puzzle, base: Move, exponent: i64) -> Option<Move> {
    let (moves, orientations) = (puzzle.moves(), &puzzle.pieces().cell_orientations);
    let rule = &moves.rules[base.index()];
    let mut action =
        if exponent < 0 { rule.action.inverse(orientations)? } else { rule.action.clone() };
    if let (Action::Permute(transform), false) = (&rule.action, rule.guard.is_empty()) {
        // Another move with the same effect may have another guard.
        let guard =
            Some(rule.guard.after(transform, puzzle.pieces())).filter(|_| exponent == -1)?;
        return moves
            .rules
            .iter()
            .position(|own| own.action == action && own.guard == guard)
            .map(|index| Move(index as u32));
    } else if exponent != -1 {
        let times = exponent.unsigned_abs();
        action = match action {
            Action::Permute(ref transform) => {
                Action::Permute(transform.repeated(times, orientations))
            }
            Action::Step(direction) => Action::Line(direction, times.try_into().ok()?),
            _ => return None,
        };
    }
    // Moves that act alike may differ in cost, so the one named after `base` goes first.
    let name = &rule.name;
    let stem = name.trim_start_matches('-').trim_end_matches('\'');
    let kin =
        [name.as_str(), stem, &format!("{name}'"), &format!("-{name}")].map(|n| moves.named(n));
    let kin = kin.into_iter().flatten().find(|kin| moves.rules[kin.index()].action == action);
    kin.or_else(|| moves.doing(&action))
}
