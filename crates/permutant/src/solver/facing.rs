//! Which way a puzzle with rotations can face when it is solved.
//!
//! Its goal has a pattern for each orientation, but face turns leave a cube's centres where they
//! are. Dropping the patterns that are out of reach for such a reason commonly leaves one.

use std::borrow::Cow;
use std::sync::{Mutex, OnceLock};

use crate::perm::ColdSort;
use crate::puzzle::{Goal, Label, Pattern, Puzzle, State};
use crate::runtime::lock;
use crate::space::Orbits;

#[derive(Debug, Default)]
pub(crate) struct Facing {
    orbits: OnceLock<Orbits>,
    /// The last goal and the pieces of its start, which most inputs of a batch share, and what that became.
    latest: Mutex<Option<(Goal, Supply, Goal)>>,
}

/// How many pieces of each label each orbit holds.
type Supply = Vec<((u32, Label), usize)>;

impl Facing {
    /// A goal that accepts the same states as `goal`, of those that moves can make of `start`.
    pub fn narrow<'a>(&self, puzzle: &Puzzle, start: &State, goal: &'a Goal) -> Cow<'a, Goal> {
        let has_many = !(puzzle.setup().rotations.is_empty() && puzzle.setup().alike.is_empty());
        if !has_many
            || !goal.is_plain()
            || goal.patterns.len() == 1
            || !puzzle.capabilities().is_cellwise
        {
            return Cow::Borrowed(goal);
        }
        let orbits = self.orbits.get_or_init(|| Orbits::of(puzzle));
        let held = start.pieces.iter().enumerate().map(|(cell, p)| (orbits.holding(cell), p.label));
        let mut held: Vec<_> = held.collect();
        held.cold_sort();
        let supply: Supply = held.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect();
        if let Some((same, same_supply, narrowed)) = &*lock(&self.latest)
            && (same_supply, same) == (&supply, goal)
        {
            return Cow::Owned(narrowed.clone());
        }
        let is_supplied = |pattern: &&Pattern| {
            let mut left = supply.clone();
            let mut take = |kind| {
                let index = left.binary_search_by_key(&kind, |&(kind, _)| kind).ok()?;
                left[index].1 = left[index].1.checked_sub(1)?;
                Some(())
            };
            let wanted = pattern.iter().enumerate();
            let wanted =
                wanted.filter_map(|(cell, want)| Some((orbits.holding(cell), want.label()?)));
            wanted.filter(|&kind| take(kind).is_none()).nth(goal.wildcards).is_none()
        };
        let mut patterns: Vec<_> = goal.patterns.iter().filter(is_supplied).cloned().collect();
        if patterns.is_empty() {
            // An engine will say why this one is out of reach.
            patterns.extend(goal.patterns.first().cloned());
        }
        let narrowed = Goal::new(patterns).with_wildcards(goal.wildcards);
        *lock(&self.latest) = Some((goal.clone(), supply, narrowed.clone()));
        Cow::Owned(narrowed)
    }
}
