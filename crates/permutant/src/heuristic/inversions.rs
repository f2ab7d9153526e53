//! The pairs of pieces that are in the wrong order, over the most that one move reorders. The cells
//! are ordered by how far the moves are from one end, so for swaps along a line this is exact.

use std::sync::Arc;

use super::{Heuristic, Rate, Subject};
use crate::space::{Objective, Operator, Operators};

/// A move that changes more cells than this reorders too many pairs.
const MOST_CHANGES: usize = 8;

struct Inversions {
    objective: Arc<Objective>,
    cells: Vec<usize>,
    /// The ranks of the homes of each class in turn, and where those of each class start.
    homes: Vec<u32>,
    starts: Vec<u32>,
    rate: Rate,
}

pub(super) fn build(subject: &Subject<'_>) -> Option<Arc<dyn Heuristic>> {
    let Subject { operators, objective, .. } = *subject;
    let is_local = |operator: &Operator| operator.transform.changes().len() <= MOST_CHANGES;
    if objective.wildcards > 0 || !operators.all.iter().all(is_local) {
        return None;
    }
    let cells = order(operators, objective.wants.len());
    let mut ranks = vec![0; cells.len()];
    cells.iter().zip(0..).for_each(|(&cell, rank)| ranks[cell] = rank);
    let mut all_homes = objective.homes();
    // The pieces that no cell wants are one class, and fill the other cells.
    if let Some(rest) = all_homes.iter_mut().find(|homes| homes.is_empty()) {
        rest.extend((0..cells.len()).filter(|&cell| objective.wants[cell].is_open()));
    }
    let (mut homes, mut starts) = (Vec::new(), Vec::new());
    for (own, &count) in all_homes.iter().zip(&objective.counts) {
        let start = Some(homes.len()).filter(|_| own.len() == count as usize)?;
        homes.extend(own.iter().map(|&cell| ranks[cell]));
        homes[start..].sort_unstable();
        starts.push(start as u32);
    }
    let rate = Rate::of(operators, |operator| reordered(operator, &ranks))?;
    Some(Arc::new(Inversions { objective: objective.clone(), cells, homes, starts, rate }))
}

/// All cells, in the order of a breadth-first search from a cell that another such search ends at.
fn order(operators: &Operators, cells: usize) -> Vec<usize> {
    let mut touching = vec![Vec::new(); cells];
    for change in operators.all.iter().flat_map(|operator| operator.transform.changes()) {
        touching[change.to].push(change.from);
        touching[change.from].push(change.to);
    }
    let search = |first: usize, is_seen: &mut [bool]| {
        let (mut order, mut next) = (vec![first], 0);
        is_seen[first] = true;
        while let Some(&cell) = order.get(next) {
            order.extend(
                touching[cell].iter().filter(|&&to| !std::mem::replace(&mut is_seen[to], true)),
            );
            next += 1;
        }
        order
    };
    let (mut is_seen, mut is_ordered, mut order) =
        (vec![false; cells], vec![false; cells], Vec::new());
    for cell in 0..cells {
        if !is_seen[cell] {
            let end = search(cell, &mut is_seen).pop().unwrap_or(cell);
            order.extend(search(end, &mut is_ordered));
        }
    }
    order
}

/// The pairs of pieces whose order `operator` reverses.
fn reordered(operator: &Operator, ranks: &[u32]) -> usize {
    let moved =
        Vec::from_iter(operator.transform.changes().iter().map(|c| (ranks[c.from], ranks[c.to])));
    let pairs = |&(from, to): &(u32, u32)| {
        let between = from.min(to) + 1..from.max(to);
        let unmoved =
            between.len() - moved.iter().filter(|other| between.contains(&other.0)).count();
        unmoved + moved.iter().filter(|other| other.0 < from && other.1 > to).count()
    };
    moved.iter().map(pairs).sum()
}

impl Heuristic for Inversions {
    fn description(&self) -> String {
        "the count of inversions".into()
    }

    /// Identical pieces have the fewest inversions when they keep their order.
    fn estimate(&self, state: &[u32], scratch: &mut Vec<u32>) -> u32 {
        scratch.clone_from(&self.starts);
        scratch.resize(self.starts.len() + 2 * self.cells.len().div_ceil(32), 0);
        // A bit for each home that has been seen, and a Fenwick tree of the counts in those words.
        let (next, rest) = scratch.split_at_mut(self.starts.len());
        let ((seen, counts), mut inversions) =
            (rest.split_at_mut(self.cells.len().div_ceil(32)), 0);
        for &cell in &self.cells {
            let next = &mut next[self.objective.class(state[cell])];
            let home = self.homes[std::mem::replace(next, *next + 1) as usize];
            let (word, bit) = (home as usize / 32, home % 32);
            inversions += u64::from((seen[word] >> bit).count_ones());
            seen[word] |= 1 << bit;
            let (mut later, mut own) = (word + 1, word);
            while later < counts.len() {
                inversions += u64::from(counts[later]);
                later += 1 << later.trailing_zeros();
            }
            while own > 0 {
                counts[own] += 1;
                own &= own - 1;
            }
        }
        self.rate.bound(inversions)
    }
}
