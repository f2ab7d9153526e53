//! Tests of what some cells hold: the guard of a move, and a rule that forbids states.

use super::setup::{Part, SetupError};
use super::{Action, Move, Piece, Pieces, Puzzle, State, Want};
use crate::perm::{ColdSort, Transform};

/// A state passes if each of the cells holds a piece that one of its wants accepts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Guard(pub Vec<(usize, Vec<Want>)>);

impl Guard {
    /// A word is a label, however it is turned; or a turned piece, such as `a^1` or `-a`.
    pub(super) fn of<'a>(
        tests: impl Iterator<Item = (usize, &'a [String])>,
        pieces: &Pieces,
        part: Part,
    ) -> Result<Self, SetupError> {
        let want = |word: &String| {
            let turned =
                word.rsplit_once('^').and_then(|(name, turn)| Some((name, turn.parse().ok()?)));
            let turned = turned.or(word.strip_prefix('-').map(|name| (name, 1)));
            let turned = turned.and_then(|(name, turn)| Some((pieces.label(name)?, turn)));
            match turned.filter(|_| pieces.label(word).is_none()) {
                None => pieces.find(word, part).map(Want::Label),
                Some((label, orientation)) if orientation < pieces.info(label).orientations => {
                    Ok(Want::Piece(Piece { label, orientation }))
                }
                Some((label, _)) => Err(part.fault(
                    format!("{} cannot lie as {word}", pieces.describe(label)),
                    format!("its highest orientation is {}", pieces.info(label).orientations - 1),
                )),
            }
        };
        let test = |(cell, words): (usize, &[String])| match cell < pieces.cells() {
            true => Ok((cell, words.iter().map(want).collect::<Result<_, _>>()?)),
            false => Err(part.fault(
                format!("there is no cell {}", cell + 1),
                format!("the puzzle has cells 1 to {}", pieces.cells()),
            )),
        };
        tests.map(test).collect::<Result<_, _>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn wants(&self) -> impl Iterator<Item = Want> {
        self.0.iter().flat_map(|test| test.1.iter().copied())
    }

    pub(super) fn passes(&self, state: &State) -> bool {
        self.0
            .iter()
            .all(|(cell, wants)| wants.iter().any(|want| want.accepts(state.pieces[*cell])))
    }

    /// The guard that a state passes after `transform` if it passed this one before.
    pub fn after(&self, transform: &Transform, pieces: &Pieces) -> Self {
        let carried = |(cell, wants): &(usize, Vec<Want>)| {
            let change = transform.changes().iter().find(|change| change.from == *cell);
            let (to, twist) = change.map_or((*cell, 0), |change| (change.to, change.twist));
            let turned = |want: &Want| {
                want.piece().map_or(*want, |own| Want::Piece(pieces.turned(own, twist)))
            };
            (to, wants.iter().map(turned).collect())
        };
        Self(self.0.iter().map(carried).collect()).in_order()
    }

    /// That of a power of the move that it guards: the move made so often, or undone so often.
    pub(super) fn raised(&self, transform: &Transform, exponent: i32, pieces: &Pieces) -> Self {
        if self.is_empty() {
            return Self::default();
        }
        let (first, back) = match exponent {
            0.. => (self.clone(), transform.inverse(&pieces.cell_orientations)),
            _ => (self.after(transform, pieces), transform.clone()),
        };
        let each = std::iter::successors(Some(first), |guard| Some(guard.after(&back, pieces)));
        Self(each.take(exponent.unsigned_abs() as usize).flat_map(|guard| guard.0).collect())
            .in_order()
    }

    /// So that guards which ask the same mostly compare equal.
    pub(super) fn in_order(mut self) -> Self {
        self.0.iter_mut().for_each(|test| test.1.cold_sort());
        self.0.cold_sort();
        self.0.dedup();
        self
    }
}

impl Puzzle {
    /// Whether two moves in a row can always be made in the other order, to the same effect.
    pub(crate) fn may_swap(&self, first: Move, second: Move) -> bool {
        let [one, other] = [first, second].map(|step| &self.moves().rules[step.index()]);
        let ignores = |Guard(tests): &Guard, action: &Action| {
            tests.iter().all(|test| matches!(action, Action::Permute(own) if !own.touches(test.0)))
        };
        first == second
            || one.action.commutes_with(&other.action, &self.pieces().cell_orientations)
                && ignores(&one.guard, &other.action)
                && ignores(&other.guard, &one.action)
                && self.forbidden_rules().is_empty()
    }
}
