//! Goals that are met however the whole puzzle is held.

use std::collections::HashSet;

use super::limits::MAX_GOAL_CELLS;
use super::setup::{Part, Setup, SetupError};
use super::{Action, Goal, Moves, Pattern, Pieces, Want};
use crate::perm::Transform;

/// `goal`, followed by all that the rotations make of it.
pub(super) fn in_any_orientation(
    mut goal: Goal,
    setup: &Setup,
    pieces: &Pieces,
    moves: &Moves,
) -> Result<Goal, SetupError> {
    let transform = |name: &String| match &moves.rules[moves.find(name, Part::Rotations)?.index()]
        .action
    {
        Action::Permute(transform) => Ok(transform),
        _ => Err(Part::Rotations.fault(format!("{name} is a slide"), "name moves of `[moves]`")),
    };
    let rotations: Vec<_> = setup.rotations.iter().map(transform).collect::<Result<_, _>>()?;
    if rotations.is_empty() {
        return Ok(goal);
    }
    let mut seen: HashSet<Pattern> = goal.patterns.iter().cloned().collect();
    let mut next = 0;
    while next < goal.patterns.len() {
        for rotation in &rotations {
            let pattern = rotated(&goal.patterns[next], rotation, pieces);
            if seen.insert(pattern.clone()) {
                goal.patterns.push(pattern);
            }
            if goal.patterns.len() * pieces.cells() > MAX_GOAL_CELLS {
                let cause =
                    format!("the rotations make goals of over {MAX_GOAL_CELLS} cells in all");
                return Err(Part::Rotations.fault(cause, "name only turns of the whole puzzle"));
            }
        }
        next += 1;
    }
    Ok(goal)
}

fn rotated(pattern: &Pattern, rotation: &Transform, pieces: &Pieces) -> Pattern {
    let mut after = pattern.clone();
    for change in rotation.changes() {
        after[change.to] = match pattern[change.from] {
            Want::Piece(piece) => Want::Piece(pieces.turned(piece, change.twist)),
            open => open,
        };
    }
    after
}
