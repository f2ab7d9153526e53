//! An arrangement given set by set, and what it is to a puzzle: its solved state, a state, or a
//! goal with labels of its own.

use std::collections::HashMap;

use crate::error::{Error, Result};
use crate::format::draft::Text;
use crate::puzzle::dialect::{Dialect, Sets};
use crate::puzzle::setup::{NamedPiece, NamedWant, Setup};
use crate::puzzle::{Piece, PieceError, Puzzle, State};

#[derive(Clone, Debug)]
pub(crate) struct WrittenPiece<'a> {
    pub piece: NamedPiece,
    /// How many orientations the piece shows: fewer than its set has if some are ignored.
    pub shown: u8,
    /// Where it is written.
    pub at: &'a str,
}

pub(crate) struct SetPosition<'a> {
    pub text: Text<'a>,
    /// One for each cell.
    pub slots: Vec<WrittenPiece<'a>>,
}

impl<'a> SetPosition<'a> {
    /// Each set numbered from 1, with no piece turned.
    pub fn numbered(sets: &Sets, text: Text<'a>, at: &'a str) -> Self {
        let slots = sets.list.iter().flat_map(|set| {
            let piece = |number| NamedPiece::upright(sets.label(set, number));
            (1..=set.cells.len() as u32).map(move |number| WrittenPiece {
                piece: piece(number),
                shown: set.orientations,
                at,
            })
        });
        Self { text, slots: slots.collect() }
    }

    /// The solved labels of `puzzle`, with no piece turned.
    pub fn upright(puzzle: &Puzzle, text: Text<'a>, at: &'a str) -> Self {
        let slot = |piece: &Piece| {
            let info = puzzle.pieces().info(piece.label);
            WrittenPiece { piece: NamedPiece::upright(&info.name), shown: info.orientations, at }
        };
        Self { text, slots: puzzle.solved().pieces.iter().map(slot).collect() }
    }

    pub fn copy(&mut self, state: &State, puzzle: &Puzzle) {
        for (slot, piece) in self.slots.iter_mut().zip(&state.pieces) {
            let info = puzzle.pieces().info(piece.label);
            slot.piece = NamedPiece { label: info.name.clone(), orientation: piece.orientation };
            slot.shown = info.orientations;
        }
    }

    /// Makes this the solved state of `setup`, whose cells have their orientations.
    pub fn define(&self, setup: &mut Setup) -> Result<()> {
        let mut shown = HashMap::new();
        setup.piece_orientations.clear();
        for (slot, &of_cell) in self.slots.iter().zip(&setup.orientations) {
            let label = &slot.piece.label;
            match shown.insert(label, slot.shown) {
                None if slot.shown < of_cell => {
                    setup.piece_orientations.push((label.clone(), slot.shown));
                }
                Some(other) if other != slot.shown => {
                    let cause = format!("the orientation of only some pieces {label} is ignored");
                    return Err(self.text.fault(slot.at, cause, "give them different numbers"));
                }
                _ => {}
            }
        }
        setup.solved = self.slots.iter().map(|slot| slot.piece.clone()).collect();
        Ok(())
    }

    /// A state may say more of a piece than the puzzle asks: its orientation where that is
    /// ignored, or its own label where the goal has merged some.
    pub fn state(&self, puzzle: &Puzzle) -> Result<State> {
        let merged = puzzle.sets().map(|sets| &sets.merged).filter(|merged| !merged.is_empty());
        self.renamed(puzzle, Some).or_else(|fault| {
            let state = merged.map(|to| self.renamed(puzzle, |label| to.get(label)));
            state.and_then(Result::ok).ok_or(fault)
        })
    }

    /// A goal that says more than the puzzle asks is no goal of that puzzle.
    pub fn goal(&self, puzzle: &Puzzle) -> Result<State> {
        let state = self.renamed(puzzle, Some)?;
        let asked = state.pieces.iter().map(|piece| puzzle.pieces().info(piece.label).orientations);
        match self.slots.iter().zip(asked).find(|(slot, asked)| slot.shown != *asked) {
            None => Ok(state),
            Some((slot, _)) => Err(self.text.fault(
                slot.at,
                format!("the puzzle ignores the orientation of piece {}", slot.piece.label),
                "ignore it here too",
            )),
        }
    }

    fn renamed<'s>(
        &'s self,
        puzzle: &Puzzle,
        rename: impl Fn(&'s String) -> Option<&'s String>,
    ) -> Result<State> {
        const HELP: &str = "a state needs the same pieces as its goal, which --to can change. \
                            Pieces are numbered from 1 here, also if the file counts from 0";
        let piece = |slot: &'s WrittenPiece| {
            let NamedPiece { label: name, orientation } = &slot.piece;
            let fault = |cause| self.text.fault(slot.at, cause, HELP);
            let label = rename(name).and_then(|name| puzzle.pieces().label(name));
            let label = label.ok_or_else(|| fault(format!("the goal has no piece {name}")))?;
            let asked = puzzle.pieces().info(label).orientations;
            if !slot.shown.is_multiple_of(asked) {
                let cause = format!("the orientation of piece {name} is left open, but counts");
                return Err(fault(cause));
            }
            Ok(Piece { label, orientation: orientation % asked })
        };
        let pieces: Vec<_> = self.slots.iter().map(piece).collect::<Result<_>>()?;
        puzzle.state(pieces).map_err(|PieceError { cell, error }| {
            self.text.blame(self.slots[cell.unwrap_or(0)].at, error)
        })
    }

    /// `puzzle` with this as its goal, and with the labels that it brings.
    pub fn relabel(&self, puzzle: &Puzzle, sets: &Sets) -> Result<Puzzle> {
        let mut setup = puzzle.setup().clone();
        if puzzle.has_label_rules() {
            let cause = "this goal brings its own labels, but the puzzle's rules name the old ones";
            return Err(self.text.fault(self.slots[0].at, cause, "use the puzzle's own labels"));
        }
        self.define(&mut setup)?;
        setup.goals = vec![setup.solved.iter().cloned().map(NamedWant::Piece).collect()];
        let merged = self.merges(&puzzle.setup().solved, sets);
        if let Some(merged) = &merged {
            let shown: HashMap<_, _> =
                self.slots.iter().map(|s| (&s.piece.label, s.shown)).collect();
            let merge = |piece: &NamedPiece| {
                let label = merged[&piece.label].clone();
                NamedPiece { orientation: piece.orientation % shown[&label], label }
            };
            setup.solved = puzzle.setup().solved.iter().map(merge).collect();
        }
        setup.dialect = Dialect::Sets(Sets { merged: merged.unwrap_or_default(), ..sets.clone() });
        Puzzle::new(setup).map_err(Error::from)
    }

    /// The label here of each label of `solved`, if these are those with some made alike. A label
    /// that is as frequent in both stays. Any other becomes the only one that its set has left, or
    /// else the one that is here in its solved cell.
    fn merges(&self, solved: &[NamedPiece], sets: &Sets) -> Option<HashMap<String, String>> {
        let mut surplus = HashMap::<&String, isize>::new();
        for (slot, piece) in self.slots.iter().zip(solved) {
            *surplus.entry(&slot.piece.label).or_default() += 1;
            *surplus.entry(&piece.label).or_default() -= 1;
        }
        let mut merged = HashMap::new();
        for set in &sets.list {
            let here = self.slots[set.cells.clone()].iter().map(|slot| &slot.piece.label);
            let mut left = here.clone().filter(|label| surplus[label] != 0);
            let only = left.next().filter(|&first| left.all(|label| label == first));
            let mut counts = HashMap::<&String, isize>::new();
            for (label, NamedPiece { label: own, .. }) in here.zip(&solved[set.cells.clone()]) {
                let new = if surplus[own] == 0 { own } else { only.unwrap_or(label) };
                if merged.insert(own.clone(), new.clone()).is_some_and(|other| other != *new) {
                    return None;
                }
                *counts.entry(new).or_default() += 1;
                *counts.entry(label).or_default() -= 1;
            }
            if counts.values().any(|&count| count != 0) {
                return None;
            }
        }
        Some(merged)
    }
}
