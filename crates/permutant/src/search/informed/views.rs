//! The symmetries that leave the goal as it is. A state is as far from the goal as its image under
//! any of them, so one table can be read through each.

use crate::analysis::{Code, Skeleton, Symmetry};
use crate::perm::{Change, Transform, add_twists};
use crate::puzzle::{Action, Puzzle, State};

const MOST_SYMMETRIES: usize = 120;

#[derive(Debug)]
pub(super) struct View {
    symmetry: Symmetry,
    /// For each move, the one that does the same to the image.
    pub steps: Vec<u8>,
}

impl View {
    /// The identity comes first.
    pub fn all(puzzle: &Puzzle, skeleton: &Skeleton, goal: &State) -> Vec<Self> {
        let transform =
            |step: usize| match &puzzle.moves().rules[skeleton.moves[step].id.index()].action {
                Action::Permute(transform) => Some(transform),
                _ => None,
            };
        let view = |symmetry: Symmetry| {
            let image = |step| {
                let image = conjugate(puzzle, transform(step)?, &symmetry)?;
                (0..skeleton.moves.len())
                    .find(|&other| transform(other) == Some(&image))
                    .map(|other| other as u8)
            };
            Some(Self {
                steps: (0..skeleton.moves.len()).map(image).collect::<Option<_>>()?,
                symmetry,
            })
        };
        Symmetry::group(puzzle, Some(goal), MOST_SYMMETRIES).into_iter().filter_map(view).collect()
    }

    pub fn of(&self, puzzle: &Puzzle, skeleton: &Skeleton, state: &State) -> Option<Vec<Code>> {
        let mut image = state.clone();
        for &Change { to, from, twist } in &self.symmetry.changes {
            image.pieces[to] = self.symmetry.carry(puzzle, state.pieces[from], twist);
        }
        skeleton.encode(&image)
    }
}

fn conjugate(puzzle: &Puzzle, transform: &Transform, symmetry: &Symmetry) -> Option<Transform> {
    let carried = |cell: usize| {
        let change = symmetry.changes.iter().find(|change| change.from == cell);
        change.map_or((cell, 0), |change| (change.to, change.twist))
    };
    Transform::from_changes(transform.changes().iter().map(|change| {
        let modulus = puzzle.pieces().cell_orientations[change.to];
        let ((to, gained), (from, lost)) = (carried(change.to), carried(change.from));
        let own = if symmetry.mirrors { modulus - change.twist } else { change.twist };
        Change {
            to,
            from,
            twist: add_twists(add_twists(own, gained, modulus), modulus - lost, modulus),
        }
    }))
}
