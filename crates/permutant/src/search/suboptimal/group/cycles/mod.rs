//! Words that cycle three pieces of one orbit, and change nothing else.
//!
//! The `search` finds some short ones. Their conjugates give all the others: a `table` has each cycle
//! of a small orbit, and `pairs` makes those of a large one from a cycle for each two places.

mod meeting;
mod pairs;
mod pool;
mod search;
mod table;

use super::alphabet::{MoveAlphabet, Word};
use super::basis::Basis;
use crate::resources::{Quota, Stop};
use pairs::Pairs;
use pool::CycleSeed;

pub(super) use pool::Triple;
pub(super) use search::CycleSearch;
pub(super) use table::{CycleTable, Variant, spelt};

/// Every cycle of three pieces of one orbit.
#[derive(Debug)]
pub(super) enum Cycles {
    Table(CycleTable),
    Pairs(Pairs),
}

impl Cycles {
    /// `None` unless the conjugates of the seeds are all the cycles.
    pub fn of(
        basis: &Basis,
        orbit: usize,
        seeds: &[(u64, CycleSeed)],
        quota: &mut Quota<'_>,
    ) -> Result<Option<Self>, Stop> {
        let span = &basis.places.spans[orbit];
        Ok(match seeds {
            [] => None,
            _ if CycleTable::suits(span, quota.budget) => {
                CycleTable::of(basis, orbit, seeds, quota)?.map(Self::Table)
            }
            _ if span.is_giant => Pairs::of(basis, orbit, seeds, quota)?.map(Self::Pairs),
            _ => None,
        })
    }

    pub fn word(&self, alphabet: &MoveAlphabet, triple: Triple) -> Word {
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
