//! What the writers of other tools' formats share, and the list of what a format cannot hold.

use std::collections::HashSet;

use super::notation::words::clipped;
use crate::perm::{ColdSort, Transform};
use crate::puzzle::{Action, Goal, MoveRule, Pattern, Puzzle};

/// What a format cannot hold.
#[derive(Default)]
pub(crate) struct Unsupported {
    pub found: Vec<String>,
    pub remedy: Option<&'static str>,
}

impl Unsupported {
    /// What none of the other formats can hold.
    pub fn of(puzzle: &Puzzle) -> Self {
        let mut lacks = Self::default();
        let goal = puzzle.goal();
        lacks.add_if(puzzle.board().is_some(), "sliding tiles");
        lacks.add_if(puzzle.stacks().is_some(), "stacks");
        lacks.add_if(!puzzle.capabilities().is_unguarded, "guards, or forbidden orientations");
        if puzzle.setup().goals.len() > 1 || !puzzle.setup().alike.is_empty() {
            lacks.add("a set of goals");
        } else if goal.patterns[0] != Goal::from(puzzle.solved()).patterns[0] {
            lacks.add("a goal other than the solved state");
        } else if reaches_rotated_goal(puzzle) {
            lacks.add("a goal that may be met in any rotation");
        }
        lacks.add_if(!puzzle.blocks().is_empty(), "blocks of joined pieces");
        lacks.add_if(!puzzle.successions().are_free(), "moves that may not follow one another");
        let costly = searched(puzzle).filter(|(rule, _)| rule.cost != 1);
        lacks.add_names("costs", costly.map(|(rule, _)| &*rule.name));
        let effects = effects(puzzle);
        let orientations = &puzzle.pieces().cell_orientations;
        let one_way = searched(puzzle).filter(|(_, t)| !effects.contains(&t.inverse(orientations)));
        lacks.add_names("one-way moves", one_way.map(|(rule, _)| &*rule.name));
        lacks
    }

    pub fn add(&mut self, what: impl Into<String>) {
        self.found.push(what.into());
    }

    pub fn add_if(&mut self, is_there: bool, what: &str) {
        self.found.extend(is_there.then(|| what.into()));
    }

    /// Adds nothing if there are no names.
    pub fn add_names<'a>(&mut self, what: &str, names: impl Iterator<Item = &'a str>) {
        let mut names: Vec<_> = names.take(9).map(clipped).collect();
        if let Some(last) = names.get_mut(8) {
            *last = "…".into();
        }
        self.add_if(!names.is_empty(), &format!("{what} ({})", names.join(" ")));
    }
}

/// The moves that permute, whether or not solutions may use them.
pub(super) fn permutations(puzzle: &Puzzle) -> impl Iterator<Item = (&MoveRule, &Transform)> {
    puzzle.moves().rules.iter().filter_map(|rule| match &rule.action {
        Action::Permute(transform) => Some((rule, transform)),
        _ => None,
    })
}

pub(super) fn searched(puzzle: &Puzzle) -> impl Iterator<Item = (&MoveRule, &Transform)> {
    permutations(puzzle).filter(|(rule, _)| rule.searched)
}

pub(super) fn effects(puzzle: &Puzzle) -> HashSet<&Transform> {
    searched(puzzle).map(|(_, transform)| transform).collect()
}

/// The name as one word that is safe in a comment and on a terminal.
pub(super) fn plain(name: &str) -> String {
    let is_odd = |c: char| c.is_whitespace() || c.is_control() || c == '#';
    name.replace(is_odd, "_")
}

/// The cells, in the groups that share pieces under `moves`.
pub(super) fn orbits<'a>(
    cells: usize,
    moves: impl Iterator<Item = &'a Transform>,
) -> Vec<Vec<usize>> {
    let mut sources = vec![Vec::new(); cells];
    for change in moves.flat_map(Transform::changes) {
        sources[change.to].push(change.from);
    }
    let mut seen = vec![false; sources.len()];
    let orbit = |first: usize| {
        let (mut orbit, mut waiting) = (Vec::new(), vec![first]);
        while let Some(cell) = waiting.pop() {
            if !std::mem::replace(&mut seen[cell], true) {
                orbit.push(cell);
                waiting.extend(&sources[cell]);
            }
        }
        Some(orbit).filter(|orbit| !orbit.is_empty())
    };
    (0..sources.len()).filter_map(orbit).collect()
}

/// Whether a goal that only a rotation makes can also be reached by the moves of a solution. It
/// cannot if it has other labels in some orbit than the solved state has.
fn reaches_rotated_goal(puzzle: &Puzzle) -> bool {
    let orbits = orbits(puzzle.cells(), searched(puzzle).map(|(_, transform)| transform));
    let labels = |pattern: &Pattern, orbit: &[usize]| {
        let label = |&cell: &usize| pattern[cell].label().map_or(usize::MAX, usize::from);
        let mut labels: Vec<_> = orbit.iter().map(label).collect();
        labels.cold_sort();
        labels
    };
    let patterns = &puzzle.goal().patterns;
    let agrees =
        |other| orbits.iter().all(|orbit| labels(other, orbit) == labels(&patterns[0], orbit));
    patterns[1..].iter().any(agrees)
}

pub(super) fn rotation_remark(puzzle: &Puzzle) -> Option<String> {
    let remark = "Here the puzzle is solved only as it is held at the start, not after a rotation";
    (!puzzle.setup().rotations.is_empty()).then(|| remark.into())
}

pub(crate) fn joined(items: impl Iterator<Item = impl ToString>, between: &str) -> String {
    let mut text = String::new();
    for (index, item) in items.enumerate() {
        text += if index > 0 { between } else { "" };
        text += &item.to_string();
    }
    text
}
