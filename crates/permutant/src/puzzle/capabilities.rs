//! What engines may assume of a puzzle. Each is false until the moves show it to be true, by a match
//! that a new kind of move must be added to.

use super::{Action, Puzzle};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Capabilities {
    /// Each move does the same to the cells whenever it can be made.
    pub permutes: bool,
    /// That, and every move can be made at any time, so the moves generate a group.
    pub is_group: bool,
    /// The searched moves are all the slides of a board and no others, and no rule forbids one.
    pub only_slides: bool,
    /// Whether a move can be made depends on nothing but where the blanks are.
    pub is_free: bool,
}

impl Capabilities {
    pub(super) fn of(puzzle: &Puzzle) -> Self {
        let (has_board, is_free) = (puzzle.board().is_some(), !puzzle.has_rules());
        let mut all =
            Self { permutes: !has_board, is_group: false, only_slides: has_board, is_free };
        for rule in &puzzle.moves().rules {
            let (permutes, only_slides, is_free) = match rule.action {
                Action::Permute(_) => (true, !rule.searched, true),
                Action::Slide { .. } | Action::Step(_) => (false, rule.searched, true),
                Action::Line(..) => (false, true, true),
            };
            all.permutes &= permutes;
            all.only_slides &= only_slides;
            all.is_free &= is_free;
        }
        all.is_group = all.permutes && all.is_free;
        all.only_slides &= all.is_free;
        all
    }
}
