//! Words that cycle three pieces of one orbit, and change nothing else.
//!
//! The `hunt` finds some short ones. Their conjugates give all the others: a `table` has each cycle
//! of a small orbit, and `pairs` makes those of a large one from a cycle for each two places.

mod hunt;
mod meeting;
mod pairs;
mod stock;
mod table;

pub(super) use hunt::Hunt;

use super::alphabet::{Alphabet, Word};
use super::basis::Basis;
use crate::resources::{Quota, Stop};
use pairs::Pairs;
use stock::Seed;
pub(super) use stock::Triple;

pub(super) use table::{Table, Variant, spelt};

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
