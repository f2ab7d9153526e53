//! A sequence as written, with its groups not yet expanded.

use std::ops::Range;

use super::{Algebra, Fault};
use crate::puzzle::Move;
use crate::puzzle::limits::MAX_SEQUENCE_LENGTH;

#[derive(Default)]
pub(super) struct Sequence {
    nodes: Vec<Node>,
    /// The number of moves once it is expanded.
    length: u64,
}

enum Node {
    /// `at` is the byte at which the move is written.
    Run {
        step: Move,
        times: u32,
        at: usize,
    },
    Group(Box<Group>),
}

pub(super) struct Group {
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
    pub fn push_run(&mut self, step: Move, times: u64, span: Range<usize>) -> Result<(), Fault> {
        let at = span.start;
        self.lengthen(times, span)?;
        self.nodes.push(Node::Run { step, times: times as u32, at });
        Ok(())
    }

    pub fn push_group(&mut self, group: Group, span: Range<usize>) -> Result<(), Fault> {
        let once: u64 = group.body.parts().iter().map(|(part, _)| part.length).sum();
        self.lengthen(once.saturating_mul(group.times), span)?;
        // Nested empty commutators would take exponential time to expand to nothing.
        if once > 0 {
            self.nodes.push(Node::Group(Box::new(group)));
        }
        Ok(())
    }

    fn lengthen(&mut self, moves: u64, span: Range<usize>) -> Result<(), Fault> {
        self.length = self.length.saturating_add(moves);
        if self.length > MAX_SEQUENCE_LENGTH {
            let help = format!("written out, it may have at most {MAX_SEQUENCE_LENGTH} moves");
            return Err(Fault::new(span, "the sequence is too long", help));
        }
        Ok(())
    }

    pub fn expand(&self, algebra: &mut Algebra) -> Result<Vec<Move>, Fault> {
        let mut moves = Vec::with_capacity(self.length as usize);
        self.write(false, algebra, &mut moves)?;
        Ok(moves)
    }

    fn write(&self, invert: bool, algebra: &mut Algebra, out: &mut Vec<Move>) -> Result<(), Fault> {
        for node in in_order(&self.nodes, invert) {
            match *node {
                Node::Run { step, times, at } => {
                    let step = if invert { algebra.inverse(step, at..at)? } else { step };
                    out.extend(std::iter::repeat_n(step, times as usize));
                }
                Node::Group(ref group) => group.write(invert, algebra, out)?,
            }
        }
        Ok(())
    }
}

impl Group {
    fn write(&self, invert: bool, algebra: &mut Algebra, out: &mut Vec<Move>) -> Result<(), Fault> {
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
