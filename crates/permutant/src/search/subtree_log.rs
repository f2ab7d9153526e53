//! What is known of the parts of one input's rounds, beyond one search: from an earlier run, or from
//! other ranks that search the same rounds.
//!
//! A part is all the walks that start with a prefix. It is exhausted if a search of it found no solution
//! as long as the round's bound. Searches may differ in their tables and automata, and so prune other
//! walks, but none prunes a solution that is wanted, or the first in move order. So what one finds
//! exhausted, all may skip.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::ops::Bound::{Included, Unbounded};
use std::sync::atomic::AtomicBool;

use serde::{Deserialize, Serialize};

use crate::puzzle::{Goal, State};
use crate::resources::{Deadline, Halt};

/// Keeps the subtree log of one input.
pub(crate) trait ProgressStore: Debug + Sync {
    /// Set once the input has been answered elsewhere.
    fn is_over(&self) -> &AtomicBool;

    /// About the nodes that a part should have. A round of fewer is not worth entering.
    fn part_nodes(&self) -> u64;

    fn marks(&self, round: RoundId, deadline: Deadline<'_>) -> Result<Marks, Halt>;

    /// Asks for the right to search a part. It must be settled, even if no answer comes.
    fn claim(&self, round: RoundId, prefix: &[u8], deadline: Deadline<'_>) -> Result<Claim, Halt>;

    fn settle(&self, round: RoundId, prefix: &[u8], subtree_result: SubtreeResult);
}

/// Engines also search from other starts and to other goals, of which the progress store knows nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SubtreeLog<'a> {
    pub start: &'a State,
    pub goal: &'a Goal,
    pub progress_store: &'a dyn ProgressStore,
}

/// What the steps of a walk mean. Journals hold this, so a change of meaning needs a new variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Steps {
    /// The blank's neighbours, in move order.
    Slides,
    /// The legs that a non-additive search may take.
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
pub(crate) enum SubtreeResult {
    Exhausted(Tally),
    /// It has a solution, which everyone must find for themselves.
    Solved,
    Unfinished,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Mark {
    /// By this rank.
    Claimed(usize),
    Exhausted,
    Solved,
}

/// What is to be done about a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PartStatus {
    Open,
    /// Another search has it.
    Taken,
    Exhausted,
    /// Some of its own parts are marked.
    Divided,
}

/// The marked parts of one round.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Marks {
    parts: BTreeMap<Vec<u8>, Mark>,
    /// Of the exhausted ones.
    pub tally: Tally,
    /// How many threads may come to search the round.
    pub threads: u64,
}

impl Marks {
    pub fn standing(&self, prefix: &[u8]) -> PartStatus {
        let above = || (0..=prefix.len()).filter_map(|length| self.parts.get(&prefix[..length]));
        if above().any(|mark| *mark == Mark::Exhausted) {
            PartStatus::Exhausted
        } else if above().any(|mark| matches!(mark, Mark::Claimed(_))) {
            PartStatus::Taken
        } else if self.within(prefix).any(|longer| longer.len() > prefix.len()) {
            PartStatus::Divided
        } else {
            PartStatus::Open
        }
    }

    fn within<'a>(&'a self, prefix: &'a [u8]) -> impl Iterator<Item = &'a Vec<u8>> {
        let later = self.parts.range::<[u8], _>((Included(prefix), Unbounded)).map(|(key, _)| key);
        later.take_while(move |key| key.starts_with(prefix))
    }

    pub fn claim(&mut self, prefix: &[u8], rank: usize) -> Claim {
        if self.standing(prefix) != PartStatus::Open {
            return Claim::Refused(self.parts.keys().next_back().cloned().unwrap_or_default());
        }
        self.parts.entry(prefix.to_vec()).or_insert(Mark::Claimed(rank));
        Claim::Granted
    }

    /// Whether that is news of an exhausted part.
    pub fn settle(&mut self, prefix: &[u8], rank: usize, subtree_result: SubtreeResult) -> bool {
        match subtree_result {
            _ if self.standing(prefix) == PartStatus::Exhausted => {}
            SubtreeResult::Exhausted(Tally { nodes, nanoseconds }) => {
                let covered: Vec<_> = self.within(prefix).cloned().collect();
                covered.iter().for_each(|longer| _ = self.parts.remove(longer));
                self.parts.insert(prefix.to_vec(), Mark::Exhausted);
                self.tally.nodes = self.tally.nodes.saturating_add(nodes);
                self.tally.nanoseconds = self.tally.nanoseconds.saturating_add(nanoseconds);
                return true;
            }
            SubtreeResult::Solved => _ = self.parts.insert(prefix.to_vec(), Mark::Solved),
            SubtreeResult::Unfinished if self.parts.get(prefix) == Some(&Mark::Claimed(rank)) => {
                self.parts.remove(prefix);
            }
            SubtreeResult::Unfinished => {}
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
        use PartStatus::*;
        assert_eq!(standings(&marks), [Divided, Taken, Taken, Open]);
        assert!(matches!(marks.claim(&[1], 1), Claim::Refused(last) if last == [1, 2]));
        marks.settle(&[1, 2], 1, SubtreeResult::Unfinished);
        assert_eq!(marks.standing(&[1, 2]), Taken);
        marks.release(0);
        assert_eq!(standings(&marks), [Open; 4]);
        marks.settle(&[1, 3], 0, SubtreeResult::Solved);
        assert!(marks.settle(&[1, 2], 0, SubtreeResult::Exhausted(tally)));
        assert!(!marks.settle(&[1, 2, 0], 1, SubtreeResult::Exhausted(tally)));
        assert_eq!(
            (standings(&marks), marks.tally),
            ([Divided, Exhausted, Exhausted, Open], tally)
        );
    }
}
