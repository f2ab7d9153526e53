//! `?` in a ksolve+ scramble. It frees one cell of the goal from its piece, or its orientation. It
//! also hides what is in that cell at the start, unless a hint follows, as in `?2`.

use std::collections::{HashMap, HashSet};

use super::lines::{TwsLines, Vectors};
use crate::error::Result;
use crate::format::sets::position::SetPosition;
use crate::puzzle::dialect::Sets;
use crate::puzzle::setup::{NamedPiece, NamedWant};
use crate::puzzle::{Goal, Puzzle};

pub(super) struct OpenCells<'a> {
    pub start: SetPosition<'a>,
    wants: Vec<NamedWant>,
    /// The solved state, where labels had to be made alike: a goal can ask for the orientation of
    /// any piece only if they all have one label.
    pub merged: Option<Vec<NamedPiece>>,
}

impl<'a> OpenCells<'a> {
    pub fn read(
        lines: &TwsLines<'a>,
        start: SetPosition<'a>,
        body: &[Vectors<'a, '_>],
        puzzle: &Puzzle,
        sets: &Sets,
    ) -> Result<Self> {
        let solved = &puzzle.setup().solved;
        let wants = solved.iter().cloned().map(NamedWant::Piece).collect();
        let mut open = Self { start, wants, merged: None };
        for vectors in body {
            open.hints(lines, vectors, sets)?;
            open.free(vectors, puzzle, sets)?;
        }
        Ok(open)
    }

    fn hints(
        &mut self,
        lines: &TwsLines<'a>,
        vectors: &Vectors<'a, '_>,
        sets: &Sets,
    ) -> Result<()> {
        let Vectors { set, labels, orientations } = vectors;
        let hint = |word: &'a str| word.strip_prefix('?').unwrap_or(word);
        for (index, slot) in self.start.slots[set.cells.clone()].iter_mut().enumerate() {
            slot.at = labels[index];
            if labels[index] != "?" {
                slot.piece.label = sets.label(set, lines.number(hint(labels[index]))?);
            }
            if let Some(&word) = orientations.get(index).filter(|&&word| word != "?") {
                slot.piece.orientation = lines.orientation(hint(word), set, sets)?;
            }
            slot.shown = set.orientations;
        }
        Ok(())
    }

    fn free(&mut self, vectors: &Vectors, puzzle: &Puzzle, sets: &Sets) -> Result<()> {
        let Vectors { set, labels, orientations } = vectors;
        let solved = &puzzle.setup().solved[set.cells.clone()];
        let is_free = |index: usize| labels[index].starts_with('?');
        let turns_freely = |index: usize| {
            set.orientations == 1 || orientations.get(index).is_some_and(|w| w.starts_with('?'))
        };
        let labels_of = |free: bool| -> HashSet<&String> {
            (0..solved.len()).filter(|&i| is_free(i) == free).map(|i| &solved[i].label).collect()
        };
        let (free, needed) = (labels_of(true), labels_of(false));
        let (text, slots) = (self.start.text, &mut self.start.slots[set.cells.clone()]);

        let mut given = HashMap::<String, usize>::new();
        for slot in slots.iter().filter(|slot| slot.at != "?") {
            *given.entry(slot.piece.label.clone()).or_default() += 1;
        }
        let mut missing = solved.iter().filter(|piece| {
            given
                .get_mut(&piece.label)
                .filter(|count| **count > 0)
                .map(|count| *count -= 1)
                .is_none()
        });
        for slot in slots.iter_mut().filter(|slot| slot.at == "?") {
            let label = missing.next().map_or(&slot.piece.label, |piece| &piece.label).clone();
            if needed.contains(&label) || puzzle.has_label_rules() {
                let cause = "it matters which piece is here";
                return Err(text.fault(slot.at, cause, "name it after the `?`, as in ?2"));
            }
            slot.piece.label = label;
        }

        let merges = (0..solved.len()).find(|&index| is_free(index) && !turns_freely(index));
        let alike = sets.label(set, 0);
        if let Some(index) = merges {
            if !free.is_disjoint(&needed) || needed.contains(&alike) || puzzle.has_label_rules() {
                let cause =
                    "with alike or joined pieces, a cell cannot ask for an orientation alone";
                return Err(text.fault(labels[index], cause, "leave its orientation open too"));
            }
            let merged = self.merged.get_or_insert_with(|| puzzle.setup().solved.clone());
            let pieces = slots.iter_mut().map(|slot| &mut slot.piece);
            for piece in pieces.chain(&mut merged[set.cells.clone()]) {
                if free.contains(&piece.label) {
                    piece.label.clone_from(&alike);
                }
            }
        }
        for (index, want) in self.wants[set.cells.clone()].iter_mut().enumerate() {
            let piece = solved[index].clone();
            *want = match (is_free(index), turns_freely(index)) {
                (true, true) => NamedWant::Any,
                (true, false) => NamedWant::Piece(NamedPiece { label: alike.clone(), ..piece }),
                (false, true) => NamedWant::Label(piece.label),
                (false, false) => NamedWant::Piece(piece),
            };
        }
        Ok(())
    }

    /// `puzzle` has the merged labels, if there are any.
    pub fn goal(&self, puzzle: &Puzzle) -> Result<Goal> {
        let pattern = puzzle.pieces().resolve(&self.wants).map_err(|fault| {
            self.start.text.blame(self.start.slots[fault.cell.unwrap_or(0)].at, fault.error)
        })?;
        Ok(Goal::new(vec![pattern]))
    }
}
