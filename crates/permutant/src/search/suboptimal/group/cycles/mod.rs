//! Words that cycle three pieces of one orbit, and change nothing else.
//!
//! The `hunt` finds some short ones. Their conjugates give all the others: a `table` has each cycle
//! of a small orbit, and `pairs` makes those of a large one from a cycle for each two places.

mod breeding;
mod guesses;
mod hunt;
mod meeting;
mod pairs;
mod stock;
mod table;

pub(super) use hunt::Hunt;
use pairs::Pairs;
pub(super) use table::{Table, Variant, spelt};

use super::Basis;
use super::alphabet::{Alphabet, Letter, Word};
use crate::analysis::Span;
use crate::resources::{Quota, Stop};

/// Places, counted from the first of their span. Each gets the content of the next, and the last
/// that of the first.
pub(super) type Triple = [u16; 3];

/// A word that cycles three pieces.
#[derive(Clone, Debug)]
pub(super) struct Seed {
    pub triple: Triple,
    pub word: Word,
}

/// What the cycle becomes if `letter` goes before its word, and the inverse of that after.
#[inline]
fn conjugate(alphabet: &Alphabet, span: &Span, triple: Triple, letter: Letter) -> Triple {
    let sources = &alphabet.glyph(letter).sources[span.first..];
    triple.map(|place| sources[usize::from(place)] - span.first as u16)
}

/// `core`, between `setup` and its inverse.
fn set_up(alphabet: &Alphabet, setup: &[Letter], core: &[Letter]) -> Word {
    setup.iter().chain(core).copied().chain(alphabet.undone(setup)).collect()
}

/// Every cycle of three pieces of one orbit.
#[derive(Debug)]
pub(super) enum Cycles {
    Table(Table),
    Pairs(Pairs),
}

impl Cycles {
    /// `None` unless the conjugates of the seeds are all the cycles.
    pub fn of(
        basis: &Basis,
        orbit: usize,
        seeds: &[(u64, Seed)],
        quota: &mut Quota<'_>,
    ) -> Result<Option<Self>, Stop> {
        let span = &basis.places.spans[orbit];
        Ok(match seeds {
            [] => None,
            _ if Table::suits(span, quota.budget) => {
                Table::of(basis, orbit, seeds, quota)?.map(Self::Table)
            }
            _ if span.is_giant => Pairs::of(basis, orbit, seeds, quota)?.map(Self::Pairs),
            _ => None,
        })
    }

    pub fn word(&self, alphabet: &Alphabet, triple: Triple) -> Word {
        match self {
            Self::Table(table) => table.word(alphabet, triple),
            Self::Pairs(pairs) => pairs.word(alphabet, triple),
        }
    }

    /// About what one costs that can be chosen among many, before any of it cancels.
    pub fn price(&self) -> u64 {
        match self {
            Self::Table(table) => table.least_cost(),
            Self::Pairs(pairs) => pairs.usual_cost,
        }
    }

    /// The cost of the cheapest.
    pub fn least_cost(&self) -> u64 {
        match self {
            Self::Table(table) => table.least_cost(),
            Self::Pairs(pairs) => pairs.least_cost,
        }
    }
}
