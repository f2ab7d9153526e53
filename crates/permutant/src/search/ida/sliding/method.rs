//! Which bound serves a goal best, and whether any beats the search from both ends.

use super::{Sliding, Wants, assignments};
use crate::puzzle::Goal;

/// Additive tables for distinct tiles serve a goal that can be met in at most this many ways.
const MOST_WAYS: f64 = 6000.0;
/// Other tables are built for each pattern, so they serve at most this many.
const MOST_PATTERNS: usize = 8;
/// A non-additive table sees all tiles of a label or none, so with more of them it is never a small one.
const MOST_ALIKE: usize = 4;
/// Search from both ends does better up to this many states, unless the goal is a single state of
/// a board on which every tile can get anywhere.
const FEW_STATES: f64 = 2e7;
/// It also beats every bound but additive tables for distinct tiles up to this many.
const SOME_STATES: f64 = 7e10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    /// Additive tables for distinct tiles, with a start for each way to meet the goal.
    Ways,
    /// Additive tables that know which tiles are alike.
    Kinds,
    NonAdditive,
    /// No table.
    Distances,
}

impl Sliding {
    /// Whether this engine should be faster for `goal` than search from both ends.
    pub(super) fn suits(&self, goal: &Goal) -> bool {
        let ((ways, states), reachable) = (self.measure(goal), self.board.most_states());
        let is_seen = |wants: &Wants| self.rare_cells(wants).is_some();
        match (self.method(goal), states.min(reachable)) {
            // With no ring, the distances are exact, and a long board's states are too wide to keep.
            (Method::Distances, _) if ways == 1.0 && reachable <= self.board.cells() as f64 => true,
            (Method::Ways, ..=FEW_STATES) => ways == 1.0 && 3.0 * reachable > states,
            (Method::Ways, _) => true,
            (Method::NonAdditive, _) if !self.all_are(goal, Method::NonAdditive, &is_seen) => false,
            (Method::NonAdditive, states) if ways == 1.0 => states > FEW_STATES,
            (_, states) => states > SOME_STATES,
        }
    }

    /// The ways in which the tiles can meet `goal`, and the arrangements that it tells apart.
    fn measure(&self, goal: &Goal) -> (f64, f64) {
        let patterns = self.patterns(goal, Method::Distances);
        let counts = patterns.iter().map(|wants| assignments::count(&self.board, wants));
        counts.fold((0.0, 0.0), |all, (ways, states)| (all.0 + ways, states.max(all.1)))
    }

    pub(super) fn method(&self, goal: &Goal) -> Method {
        let (adds_up, cells) = (!self.homes.is_empty(), self.board.cells());
        // Where one kind fills much of the board, most moves do nothing for any tile.
        let is_mixed = |wants: &Wants| {
            let is_small = |set: &u32| 5 * set.count_ones() as usize <= 2 * cells;
            assignments::kinds(&self.board, wants).is_some_and(|sets| sets.iter().all(is_small))
        };
        // Where most tiles have a cell of their own, the sum of their distances beats a table that
        // sees a few.
        let is_sparse = |wants: &Wants| self.rare_cells(wants).is_some_and(|n| 5 * n < 3 * cells);
        if self.board.slides_lines() {
            Method::NonAdditive
        } else if adds_up && self.measure(goal).0 <= MOST_WAYS {
            Method::Ways
        } else if adds_up && self.all_are(goal, Method::Kinds, &is_mixed) {
            Method::Kinds
        } else if self.non_additive.is_some() && self.all_are(goal, Method::NonAdditive, &is_sparse)
        {
            Method::NonAdditive
        } else {
            Method::Distances
        }
    }

    fn all_are(&self, goal: &Goal, method: Method, test: &dyn Fn(&Wants) -> bool) -> bool {
        let patterns = self.patterns(goal, method);
        patterns.len() <= MOST_PATTERNS && patterns.iter().all(test)
    }

    /// The cells that want a tile which even a small non-additive table can see. `None` if they are too
    /// few of those that want anything for such tables to be of use.
    fn rare_cells(&self, wants: &Wants) -> Option<usize> {
        let tiles = wants.iter().flatten().filter(|&&label| label != self.board.blank);
        let is_rare = |label: &&_| self.board.puzzle.pieces().info(**label).count <= MOST_ALIKE;
        Some(tiles.clone().filter(is_rare).count()).filter(|&rare| 4 * rare > tiles.count())
    }

    /// The goal's patterns. Additive tables need the blank's cell, so for them a pattern that leaves
    /// it open becomes one for each `?`.
    pub(super) fn patterns(&self, goal: &Goal, method: Method) -> Vec<Wants> {
        let (blank, mut patterns) = (Some(self.board.blank), Vec::new());
        for pattern in &goal.patterns {
            let wants: Wants = pattern.iter().map(|want| want.label()).collect();
            if matches!(method, Method::NonAdditive | Method::Distances) || wants.contains(&blank) {
                patterns.push(wants);
                continue;
            }
            for cell in (0..wants.len()).filter(|&cell| wants[cell].is_none()) {
                patterns.push([&wants[..cell], &[blank], &wants[cell + 1..]].concat());
            }
        }
        patterns
    }
}
