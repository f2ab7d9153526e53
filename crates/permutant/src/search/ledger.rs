//! What is known of the parts of one input's rounds, beyond one search: from an earlier run, or from
//! other ranks that search the same rounds.
//!
//! A part is all the walks that start with a prefix. It is barren if a search of it found no solution
//! as long as the round's bound. Searches may differ in their tables and automata, and so prune other
//! walks, but none prunes a solution that is wanted, or the first in move order. So what one finds
//! barren, all may skip.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::ops::Bound::{Included, Unbounded};
use std::sync::atomic::AtomicBool;

use serde::{Deserialize, Serialize};

use crate::puzzle::{Goal, State};
use crate::resources::{Halt, Watch};

/// Keeps the ledger of one input.
pub(crate) trait Clerk: Debug + Sync {
    /// Set once the input has been answered elsewhere.
    fn is_over(&self) -> &AtomicBool;

    /// About the nodes that a part should have. A round of fewer is not worth entering.
    fn part_nodes(&self) -> u64;

    fn marks(&self, round: RoundId, watch: Watch<'_>) -> Result<Marks, Halt>;

    /// Asks for the right to search a part. It must be settled, even if no answer comes.
    fn claim(&self, round: RoundId, prefix: &[u8], watch: Watch<'_>) -> Result<Claim, Halt>;

    fn settle(&self, round: RoundId, prefix: &[u8], harvest: Harvest);
}

/// Engines also search from other starts and to other goals, of which the clerk knows nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ledger<'a> {
    pub start: &'a State,
    pub goal: &'a Goal,
    pub clerk: &'a dyn Clerk,
}

/// What the steps of a walk mean. Journals hold this, so a change of meaning needs a new variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Steps {
    /// The blank's neighbours, in move order.
    Slides,
    /// The legs that a linked search may take.
    Legs,
    /// The moves of an outline, with a checksum of their numbers and its unit of cost.
    Turns(u64),
    /// The puzzle's own numbers of its moves.
    Moves,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct RoundId {
    pub steps: Steps,
    pub bound: u32,
}

/// Work that was done. A search that skips it counts it all the same, and so earns the same tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub nodes: u64,
    /// Counted, as steps.
    pub nanoseconds: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Claim {
    Granted,
    /// With the last prefix that is marked. Those before it are most likely taken too.
    Refused(Vec<u8>),
}

/// How the search of a part ended.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Harvest {
    Barren(Tally),
    /// It has a solution, which everyone must find for themselves.
    Fertile,
    Unfinished,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Mark {
    /// By this rank.
    Claimed(usize),
    Barren,
    Fertile,
}

/// What is to be done about a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    Open,
    /// Another search has it.
    Taken,
    Barren,
    /// Some of its own parts are marked.
    Divided,
}

/// The marked parts of one round.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Marks {
    parts: BTreeMap<Vec<u8>, Mark>,
    /// Of the barren ones.
    pub tally: Tally,
    /// How many threads may come to search the round.
    pub threads: u64,
}

impl Marks {
    pub fn standing(&self, prefix: &[u8]) -> Standing {
        let above = || (0..=prefix.len()).filter_map(|length| self.parts.get(&prefix[..length]));
        if above().any(|mark| *mark == Mark::Barren) {
            Standing::Barren
        } else if above().any(|mark| matches!(mark, Mark::Claimed(_))) {
            Standing::Taken
        } else if self.within(prefix).any(|longer| longer.len() > prefix.len()) {
            Standing::Divided
        } else {
            Standing::Open
        }
    }

    fn within<'a>(&'a self, prefix: &'a [u8]) -> impl Iterator<Item = &'a Vec<u8>> {
        let later = self.parts.range::<[u8], _>((Included(prefix), Unbounded)).map(|(key, _)| key);
        later.take_while(move |key| key.starts_with(prefix))
    }

    pub fn claim(&mut self, prefix: &[u8], rank: usize) -> Claim {
        if self.standing(prefix) != Standing::Open {
            return Claim::Refused(self.parts.keys().next_back().cloned().unwrap_or_default());
        }
        self.parts.entry(prefix.to_vec()).or_insert(Mark::Claimed(rank));
        Claim::Granted
    }

    /// Whether that is news of a barren part.
    pub fn settle(&mut self, prefix: &[u8], rank: usize, harvest: Harvest) -> bool {
        match harvest {
            _ if self.standing(prefix) == Standing::Barren => {}
            Harvest::Barren(Tally { nodes, nanoseconds }) => {
                let covered: Vec<_> = self.within(prefix).cloned().collect();
                covered.iter().for_each(|longer| _ = self.parts.remove(longer));
                self.parts.insert(prefix.to_vec(), Mark::Barren);
                self.tally.nodes = self.tally.nodes.saturating_add(nodes);
                self.tally.nanoseconds = self.tally.nanoseconds.saturating_add(nanoseconds);
                return true;
            }
            Harvest::Fertile => _ = self.parts.insert(prefix.to_vec(), Mark::Fertile),
            Harvest::Unfinished if self.parts.get(prefix) == Some(&Mark::Claimed(rank)) => {
                self.parts.remove(prefix);
            }
            Harvest::Unfinished => {}
        }
        false
    }

    /// Frees all that a rank has claimed.
    pub fn release(&mut self, rank: usize) {
        self.parts.retain(|_, mark| *mark != Mark::Claimed(rank));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_of_different_sizes_are_neither_lost_nor_given_twice() {
        let (mut marks, tally) = (Marks::default(), Tally { nodes: 5, nanoseconds: 1 });
        assert!(matches!(marks.claim(&[1, 2], 0), Claim::Granted));
        let standings =
            |marks: &Marks| [&[1][..], &[1, 2], &[1, 2, 0], &[1, 3]].map(|p| marks.standing(p));
        use Standing::*;
        assert_eq!(standings(&marks), [Divided, Taken, Taken, Open]);
        assert!(matches!(marks.claim(&[1], 1), Claim::Refused(last) if last == [1, 2]));
        marks.settle(&[1, 2], 1, Harvest::Unfinished);
        assert_eq!(marks.standing(&[1, 2]), Taken);
        marks.release(0);
        assert_eq!(standings(&marks), [Open; 4]);
        marks.settle(&[1, 3], 0, Harvest::Fertile);
        assert!(marks.settle(&[1, 2], 0, Harvest::Barren(tally)));
        assert!(!marks.settle(&[1, 2, 0], 1, Harvest::Barren(tally)));
        assert_eq!((standings(&marks), marks.tally), ([Divided, Barren, Barren, Open], tally));
    }
}
