//! Orders the parts of a round by how near they came to the goal in the round before (Powley and Korf,
//! 1991). A solution's first moves were searched then too, and mostly went further than others.

use crate::perm::ColdSort;
use std::collections::BTreeMap;

use super::Subtree;

/// For the parts of the last whole round, and of this one so far: the least cost that was left at a node
/// which was not pruned.
#[derive(Debug, Default)]
pub(in crate::search::ida) struct Promises {
    last: BTreeMap<Subtree, u32>,
    next: BTreeMap<Subtree, u32>,
}

impl Promises {
    pub fn note(&mut self, part: Subtree, nearest: u32) {
        self.next.insert(part, nearest);
    }

    pub fn end_round(&mut self) {
        self.last = std::mem::take(&mut self.next);
    }

    pub fn drop_round(&mut self) {
        self.next.clear();
    }

    /// The best first. Parts that the last round did not reach go last.
    pub fn order(&self, parts: &mut [Subtree]) {
        let is_within = |a: &Subtree, b: &Subtree| a.0 == b.0 && a.1.starts_with(&b.1);
        // The last round may have been cut more finely, or less.
        parts.cold_sort_by_key(|part| {
            let finer = self.last.range(part.clone()..).take_while(|own| is_within(own.0, part));
            let coarser =
                self.last.range(..part.clone()).next_back().filter(|own| is_within(part, own.0));
            finer.chain(coarser).map(|(_, &nearest)| nearest).min().unwrap_or(u32::MAX)
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_go_by_what_was_seen_above_or_below_them() {
        let mut promises = Promises::default();
        for (prefix, nearest) in [(&[0, 0][..], 30), (&[0, 1], 20), (&[1], 10), (&[3], 25)] {
            promises.note((0, prefix.to_vec()), nearest);
        }
        promises.end_round();
        let mut parts = [&[0][..], &[1, 0], &[1, 1], &[2], &[3]].map(|prefix| (0, prefix.to_vec()));
        promises.order(&mut parts);
        assert_eq!(parts.map(|part| part.1), [&[1, 0][..], &[1, 1], &[0], &[3], &[2]]);
    }
}
