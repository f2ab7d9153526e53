//! What engines may assume of a puzzle. Each is false until the moves show it to be true, by a match
//! that a new kind of move must be added to.

use super::{Action, Puzzle};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Capabilities {
    /// Each move is one of a few fixed rearrangements of cells, and a goal asks of each cell by itself.
    /// Any other puzzle is searched as a [graph](crate::space::graph).
    pub is_cellwise: bool,
    /// That, and each move does the same to the cells whenever it can be made.
    pub permutes: bool,
    /// That, and every move can be made at any time, so the moves generate a group.
    pub is_group: bool,
    /// The searched moves are all the slides of a board and no others, each at a cost of 1, and no rule forbids one.
    pub only_slides: bool,
    /// Whether a move can be made depends on nothing but where the blanks are.
    pub is_free: bool,
    /// No move has a guard, and no forbidden state names an orientation.
    pub is_unguarded: bool,
    /// No move has variants for pieces of different costs.
    pub is_unpriced: bool,
}

impl Capabilities {
    pub(super) fn of(puzzle: &Puzzle) -> Self {
        let (model, has_board) = (&*puzzle.0, puzzle.board().is_some());
        let mut all = Self {
            is_cellwise: model.goal.conditions.is_empty()
                && model.shapes.is_none()
                && model.stacks.is_none(),
            permutes: !has_board,
            only_slides: has_board,
            is_unguarded: model.forbidden.len() == model.forbidden_labels.len(),
            is_unpriced: true,
            ..Self::default()
        };
        for rule in &puzzle.moves().rules {
            let (is_cellwise, permutes, only_slides) = match rule.action {
                Action::Permute(_) => (true, true, !rule.searched),
                Action::Slide { .. } | Action::Step(_) => (true, false, rule.searched),
                Action::Line(..) => (true, false, true),
                Action::Shift(..)
                | Action::Glide(..)
                | Action::Tilt(_)
                | Action::Transfer { .. } => (false, false, false),
            };
            all.is_cellwise &= is_cellwise;
            all.permutes &= permutes;
            all.only_slides &= only_slides;
            all.is_unguarded &= rule.guard.is_empty();
            all.is_unpriced &= !rule.is_priced;
        }
        all.is_free = all.is_cellwise
            && all.is_unguarded
            && model.forbidden.is_empty()
            && model.blocks.is_empty()
            && model.successions.are_free();
        all.permutes &= all.is_cellwise;
        all.is_group = all.permutes && all.is_free;
        all.only_slides &= all.is_free && all.is_unpriced;
        all
    }
}
