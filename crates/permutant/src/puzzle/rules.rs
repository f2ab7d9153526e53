//! The rules that make a move illegal: pieces bound into blocks, and moves that may not follow
//! one another.

use std::collections::HashMap;

use super::limits::MAX_FORBIDDEN_PAIRS;
use super::setup::{Part, Setup, SetupError};
use super::{Label, Move, Moves, Pieces, State};
use crate::perm::ColdSort;

/// Labels whose pieces a move must move or turn all together, or else leave alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Block {
    /// In order.
    pub labels: Vec<Label>,
    /// How many pieces bear them.
    pub size: usize,
}

impl Block {
    pub(super) fn all(setup: &Setup, pieces: &Pieces) -> Result<Vec<Self>, SetupError> {
        let block = |(index, names): (usize, &Vec<String>)| {
            let label = |name: &String| pieces.find(name, Part::Block(index));
            let mut labels = names.iter().map(label).collect::<Result<Vec<_>, _>>()?;
            labels.cold_sort();
            labels.dedup();
            Ok(Self { size: labels.iter().map(|&label| pieces.info(label).count).sum(), labels })
        };
        let blocks: Vec<_> =
            setup.blocks.iter().enumerate().map(block).collect::<Result<_, _>>()?;
        // One piece cannot be torn apart.
        Ok(blocks.into_iter().filter(|block| block.size > 1).collect())
    }

    /// Whether `cells` hold some of the block's pieces, but not all.
    pub(super) fn is_split_by(&self, state: &State, cells: &[usize]) -> bool {
        let is_member =
            |cell: &&usize| self.labels.binary_search(&state.pieces[**cell].label).is_ok();
        (1..self.size).contains(&cells.iter().filter(is_member).count())
    }
}

/// Which moves may not directly follow which. Moves that bar the same moves are of one class.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Successions {
    /// For each move. Class 0 bars nothing, and is also that of no move at all.
    class_of: Vec<u32>,
    /// For each class, the moves that it bars, in move order.
    barred: Vec<Vec<Move>>,
}

impl Default for Successions {
    fn default() -> Self {
        Self { class_of: Vec::new(), barred: vec![Vec::new()] }
    }
}

impl Successions {
    pub(super) fn of(setup: &Setup, moves: &Moves) -> Result<Self, SetupError> {
        if setup.forbidden_pairs.is_empty() && setup.forbidden_groups.is_empty() {
            return Ok(Self::default());
        }
        let mut after = vec![Vec::new(); moves.rules.len()];
        for (index, (first, second)) in setup.forbidden_pairs.iter().enumerate() {
            let part = Part::ForbiddenPair(index);
            let (first, second) = (moves.find(first, part)?, moves.find(second, part)?);
            moves
                .variants(first)
                .for_each(|first| after[first.index()].extend(moves.variants(second)));
        }
        let mut pairs = setup.forbidden_pairs.len();
        for (index, names) in setup.forbidden_groups.iter().enumerate() {
            let part = Part::ForbiddenGroup(index);
            pairs = pairs.saturating_add(names.len().saturating_mul(names.len()));
            if pairs > MAX_FORBIDDEN_PAIRS {
                let help = format!("they may make at most {MAX_FORBIDDEN_PAIRS} pairs in all");
                return Err(part.fault("the forbidden groups are too large", help));
            }
            let group: Vec<_> =
                names.iter().map(|n| moves.find(n, part)).collect::<Result<_, _>>()?;
            let group = Vec::from_iter(group.into_iter().flat_map(|step| moves.variants(step)));
            group.iter().for_each(|first| after[first.index()].extend(&group));
        }
        let mut barred = vec![Vec::new()];
        let mut classes = HashMap::from([(Vec::new(), 0)]);
        let class = |mut list: Vec<Move>| {
            list.cold_sort();
            list.dedup();
            *classes.entry(list).or_insert_with_key(|list| {
                barred.push(list.clone());
                barred.len() as u32 - 1
            })
        };
        let class_of = after.into_iter().map(class).collect();
        Ok(Self { class_of, barred })
    }

    /// Whether any move may follow any other.
    pub fn are_free(&self) -> bool {
        self.barred.len() == 1
    }

    pub fn classes(&self) -> usize {
        self.barred.len()
    }

    pub fn class(&self, step: Move) -> usize {
        self.class_of.get(step.index()).map_or(0, |&class| class as usize)
    }

    /// Whether `step` may not follow a move of `class`.
    pub fn bars(&self, class: usize, step: Move) -> bool {
        self.barred[class].binary_search(&step).is_ok()
    }

    pub fn allows(&self, first: Move, second: Move) -> bool {
        !self.bars(self.class(first), second)
    }
}
