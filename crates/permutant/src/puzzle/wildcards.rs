//! A goal with wildcards as the states that meet it. Each can be searched for with the tables and
//! heuristics of an exact goal, which prune far more than those that allow for any wrong cells.

use std::collections::HashSet;

use super::{Goal, Pattern, Piece, Puzzle, Want};

impl Goal {
    /// `None` if it has no wildcards, leaves anything open, or might be met by more than `most` states.
    pub(crate) fn without_wildcards(&self, puzzle: &Puzzle, most: usize) -> Option<Self> {
        let wrong = Some(self.wildcards.min(puzzle.cells())).filter(|&wrong| wrong > 0)?;
        let turns = f64::from(puzzle.pieces().labels.iter().map(|label| label.orientations).max()?);
        let ways: f64 = (0..wrong).map(|taken| (puzzle.cells() - taken) as f64 * turns).product();
        // Most of those ways put some piece back, and give a state twice.
        if ways * self.patterns.len() as f64 > 4.0 * most as f64 {
            return None;
        }
        let (mut seen, mut patterns) = (HashSet::new(), Vec::new());
        for pattern in &self.patterns {
            let mut pieces = Self::new(vec![pattern.clone()]).only_state()?.pieces;
            each_subset(&mut Vec::new(), wrong, puzzle.cells(), &mut |cells| {
                rearrange(puzzle, &mut pieces, cells, &mut |pieces| {
                    let pattern: Pattern = pieces.iter().copied().map(Want::Piece).collect();
                    patterns.extend(seen.insert(pattern.clone()).then_some(pattern));
                });
            });
        }
        (patterns.len() <= most).then(|| Self::new(patterns))
    }
}

/// The sets of `size` numbers below `end` that go on from those `chosen`.
fn each_subset(chosen: &mut Vec<usize>, size: usize, end: usize, visit: &mut dyn FnMut(&[usize])) {
    if chosen.len() == size {
        return visit(chosen);
    }
    for next in chosen.last().map_or(0, |last| last + 1)..end {
        chosen.push(next);
        each_subset(chosen, size, end, visit);
        chosen.pop();
    }
}

/// Each way for the pieces in `cells` to lie in those, the present one first.
fn rearrange(
    puzzle: &Puzzle,
    pieces: &mut [Piece],
    cells: &[usize],
    visit: &mut dyn FnMut(&[Piece]),
) {
    let Some((&first, rest)) = cells.split_first() else { return visit(pieces) };
    for &other in cells {
        pieces.swap(first, other);
        let turns = puzzle.pieces().info(pieces[first].label).orientations;
        for _ in 0..turns {
            rearrange(puzzle, pieces, rest, visit);
            pieces[first].orientation = (pieces[first].orientation + 1) % turns;
        }
        pieces.swap(first, other);
    }
}
