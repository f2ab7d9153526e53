//! Stacks, of which a move takes the top piece to another. Like `apply`, this is written to be obviously right.

use std::ops::Range;

use super::limits::{MAX_HEIGHT, MAX_STACKS};
use super::setup::{Onto, Part, Setup, SetupError, StacksSetup};
use super::{Condition, Label, Piece, PieceError, Pieces, State};

/// The label of an empty place.
pub(crate) const EMPTY: &str = "-";

#[derive(Debug)]
pub(crate) struct Stacks {
    /// The cells of each, from the bottom up.
    pub cells: Vec<Range<usize>>,
    pub empty: Label,
    pub pours: bool,
    /// Where no piece may lie on a smaller one, the size of each label.
    pub sizes: Option<Vec<u64>>,
    /// For each label, and each label that it might be put on.
    allowed: Vec<Vec<bool>>,
}

impl Stacks {
    pub(super) fn of(
        setup: &Setup,
        stacks: &StacksSetup,
        pieces: &Pieces,
    ) -> Result<Self, SetupError> {
        let rows = setup.layout.as_ref().map_or(&[][..], |layout| &layout.rows);
        if !(2..=MAX_STACKS).contains(&rows.len()) || rows.iter().any(|row| row.len() > MAX_HEIGHT)
        {
            let help = format!(
                "write from 2 to {MAX_STACKS} of them, with `/` between; each holds at most {MAX_HEIGHT} pieces"
            );
            return Err(Part::Solved.fault("the stacks are too few, too many or too high", help));
        }
        let empty = pieces.find(EMPTY, Part::Solved)?;
        let size = |label: Label| match pieces.info(label).name.parse() {
            _ if label == empty => Ok(0),
            Ok(size) => Ok(size),
            Err(_) => Err(Part::Key("onto").fault(
                format!("{} has no size", pieces.describe(label)),
                "label each piece with a whole number",
            )),
        };
        let labels = || 0..pieces.labels.len() as Label;
        let sizes: Option<Vec<u64>> =
            (stacks.onto == Onto::Larger).then(|| labels().map(size).collect()).transpose()?;
        let allows = |top: usize, below: usize| match (&stacks.onto, &sizes) {
            (_, Some(sizes)) => sizes[top] <= sizes[below],
            (Onto::Same, _) => top == below,
            (onto, _) => *onto == Onto::Any,
        };
        let row = |top: Label| {
            Vec::from_iter(labels().map(|below| below == empty || allows(top.into(), below.into())))
        };
        let mut allowed = Vec::from_iter(labels().map(row));
        if let Onto::Listed(lists) = &stacks.onto {
            let find = |name: &String| pieces.find(name, Part::Key("onto")).map(usize::from);
            for (top, below) in lists {
                let row = &mut allowed[find(top)?];
                below.iter().try_for_each(|name| find(name).map(|below| row[below] = true))?;
            }
        }
        let mut end = 0;
        let next = |row: &Vec<_>| {
            end += row.len();
            end - row.len()..end
        };
        Ok(Self {
            cells: rows.iter().map(next).collect(),
            empty,
            pours: stacks.pour,
            sizes,
            allowed,
        })
    }

    /// `below` may be the empty place.
    pub fn allows(&self, top: Label, below: Label) -> bool {
        self.allowed[usize::from(top)][usize::from(below)]
    }

    /// The pieces of one stack, from the bottom up.
    pub fn pile<'a>(&self, state: &'a State, stack: usize) -> &'a [Piece] {
        let all = &state.pieces[self.cells[stack].clone()];
        &all[..all.iter().take_while(|piece| piece.label != self.empty).count()]
    }

    /// The goal in which each stack holds nothing but its label of `homes`.
    pub(super) fn at_home(
        &self,
        homes: &[String],
        pieces: &Pieces,
    ) -> Result<Vec<Condition>, SetupError> {
        if !homes.is_empty() && homes.len() != self.cells.len() {
            let cause = format!("there are {} homes for {} stacks", homes.len(), self.cells.len());
            return Err(Part::Key("homes")
                .fault(cause, "give a label for each stack, or - for one that ends empty"));
        }
        let mut conditions = Vec::new();
        for (name, cells) in homes.iter().zip(&self.cells) {
            let own = pieces.find(name, Part::Key("homes"))?;
            let others = (0..pieces.labels.len() as Label)
                .filter(|&label| label != own && label != self.empty);
            conditions
                .extend(others.map(|label| Condition::Without(cells.clone().collect(), label)));
        }
        Ok(conditions)
    }

    pub(super) fn examine(&self, state: &State, pieces: &Pieces) -> Result<(), PieceError> {
        for cell in self.cells.iter().flat_map(|cells| cells.clone().skip(1)) {
            let [top, below] = [cell, cell - 1].map(|cell| state.pieces[cell].label);
            if top != self.empty && below == self.empty {
                return Err(PieceError::new(
                    Some(cell),
                    format!("{} lies on nothing", pieces.describe(top)),
                ));
            } else if top != self.empty && self.sizes.is_some() && !self.allows(top, below) {
                let cause = format!(
                    "{} lies on {}, which is smaller",
                    pieces.describe(top),
                    pieces.info(below).name
                );
                let PieceError { cell, error } = PieceError::new(Some(cell), cause);
                return Err(PieceError {
                    cell,
                    error: error.with_help("list each stack from the bottom up"),
                });
            }
        }
        Ok(())
    }

    pub(super) fn transfer(
        &self,
        state: &mut State,
        from: usize,
        to: usize,
    ) -> Result<(), &'static str> {
        let (source, target) = (self.pile(state, from), self.pile(state, to));
        let (top, room) =
            (source.last().ok_or("the stack is empty")?, self.cells[to].len() - target.len());
        if room == 0 {
            return Err("the other stack is full");
        } else if target.last().is_some_and(|below| !self.allows(top.label, below.label)) {
            return Err("the piece may not lie on the top one there");
        }
        let run = source.iter().rev().take_while(|piece| *piece == top).count();
        (0..if self.pours { run.min(room) } else { 1 })
            .for_each(|_| _ = self.carry(state, from, to));
        Ok(())
    }

    /// Moves one piece whatever the rule, and says whether there was one, and room for it.
    pub(super) fn carry(&self, state: &mut State, from: usize, to: usize) -> bool {
        let [taken, free] =
            [from, to].map(|stack| self.cells[stack].start + self.pile(state, stack).len());
        let can = taken > self.cells[from].start && free < self.cells[to].end;
        if can {
            state.pieces.swap(taken - 1, free);
        }
        can
    }
}
