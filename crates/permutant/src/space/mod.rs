//! A puzzle compiled for speed.
//!
//! An [`Encoding`] packs states into a few words, a [`Space`] moves them, forwards or backwards,
//! and a [`GoalTest`] tests them against a goal. A packed state is a `&[u64]`, and a batch of them
//! is their words end to end. Hot loops are compiled for one word, two words and any number, and
//! [`by_width`] chooses once for a batch.

mod completions;
mod encoding;
mod fields;
pub(crate) mod graph;
mod guards;
mod moves;
mod operators;
pub(crate) mod outline;

pub(crate) use completions::{Completed, Completions, Orbits, Stock};
pub(crate) use encoding::{Alphabet, Decoding, Encoding, GoalTest};
use encoding::{BLANK, Bandage};
use fields::Fields;
pub(crate) use fields::Spot;
use graph::{Graph, Successors};
use guards::Guards;
use moves::{CostClass, LastMove, cost_classes};
pub(crate) use moves::{Measure, Way};
pub(crate) use operators::{Objective, Operator, Operators};

use std::sync::Arc;

use crate::puzzle::{Goal, Move, Puzzle};
use crate::resources::{Budget, Deadline, Halt, Reservation};

/// Calls a method that is generic over the words in a state: 1, 2, or 0 for any number.
macro_rules! by_width {
    ($words:expr, $this:ident.$method:ident $(::<$($hole:tt),*>)? ($($argument:expr),*)) => {
        match $words {
            1 => $this.$method::<1 $($(, $hole)*)?>($($argument),*),
            2 => $this.$method::<2 $($(, $hole)*)?>($($argument),*),
            _ => $this.$method::<0 $($(, $hole)*)?>($($argument),*),
        }
    };
    ($words:expr, $function:ident($($argument:expr),*)) => {
        match $words {
            1 => $function::<1>($($argument),*),
            2 => $function::<2>($($argument),*),
            _ => $function::<0>($($argument),*),
        }
    };
}
pub(crate) use by_width;

/// The words in a state, as a constant wherever [`by_width`] knows it.
#[inline(always)]
pub(crate) fn width<const WORDS: usize>(words: usize) -> usize {
    if WORDS == 0 { words } else { WORDS }
}

/// Words of successors that are gathered before they are handed on: few enough for the first cache.
const BATCH_WORDS: usize = 1024;
/// So many bytes of moves are compiled too soon for a limit on time to matter.
const SMALL: u64 = 1 << 16;

/// The searched moves of a puzzle, acting on packed states.
#[derive(Debug)]
pub(crate) struct Space {
    fields: Fields,
    words: usize,
    orientations: Vec<u8>,
    /// Cheapest first.
    cost_classes: Vec<CostClass>,
    /// For each word, the class bits of its cells.
    class_bits: Vec<u64>,
    /// Each rule lists cells, with the class bits that it forbids there.
    forbidden: Vec<Vec<(Spot, u64)>>,
    blocks: Vec<Bandage>,
    last_move: Option<LastMove>,
    guards: Guards,
    /// Whether any of those four can make a move illegal.
    pub has_rules: bool,
    way: Way,
    /// As in its encoding.
    graph: Option<Arc<dyn Graph>>,
    _memory: Reservation,
}

impl Space {
    /// For an encoding that is [for listing](Encoding::for_listing) in this `way`.
    pub fn for_listing(
        puzzle: &Puzzle,
        encoding: &Encoding,
        (way, measure): (Way, Measure),
        budget: &Budget,
        deadline: Deadline<'_>,
    ) -> Result<Self, Halt> {
        let mut this = Self::new(puzzle, &encoding.alphabet, way, measure, budget, deadline)?;
        if let Some(graph) = &encoding.graph {
            this.cost_classes
                .iter_mut()
                .for_each(|cost_class| cost_class.branching = graph.branching());
            (this.words, this.graph) = (graph.words(), Some(graph.clone()));
        }
        Ok(this)
    }

    /// Hands `take` every state that meets `goal`, about `words` at a time, and now and then fewer or none.
    pub fn pour_goal<E>(
        &self,
        (puzzle, encoding): (&Puzzle, &Encoding),
        goal: &Goal,
        words: usize,
        mut take: impl FnMut(&[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.graph.is_none() {
            let (target, orbits) = (GoalTest::new(encoding, goal), Orbits::whole(puzzle));
            let stock = Stock::of(puzzle.solved(), &orbits, encoding);
            return Completions::new(puzzle, encoding, &target, &orbits, &stock)
                .pour(self, words, take);
        }
        let mut batch = Vec::new();
        graph::arrangements(puzzle, goal, goal, |state| {
            state.iter().for_each(|state| self.push_variants(&encoding.pack(state), &mut batch));
            if state.is_none() || batch.len() >= words {
                take(&std::mem::take(&mut batch))?;
            }
            Ok(())
        })?;
        take(&batch)
    }

    /// The puzzle must be cellwise.
    pub fn new(
        puzzle: &Puzzle,
        alphabet: &Alphabet,
        way: Way,
        measure: Measure,
        budget: &Budget,
        deadline: Deadline<'_>,
    ) -> Result<Self, Halt> {
        let last_move = LastMove::of(puzzle, way);
        let fields = Fields::new(puzzle.cells(), &alphabet.orientations, last_move.is_some());
        let pair = |&(cell, class): &(usize, _)| (fields.spot(cell), fields.join(class, 0));
        let mut memory = budget.reserve(0)?;
        let mut admit = |bytes: usize| {
            memory.resize(memory.bytes() + bytes as u64)?;
            if memory.bytes() > SMALL { deadline.check() } else { Ok(()) }
        };
        let cost_classes = cost_classes(puzzle, alphabet, &fields, way, measure, &mut admit)?;
        memory.resize(cost_classes.iter().map(CostClass::bytes).sum::<usize>() as u64)?;
        Ok(Self {
            _memory: memory,
            words: fields.words(),
            orientations: alphabet.orientations.clone(),
            cost_classes,
            class_bits: fields.pack((0..puzzle.cells()).map(|_| fields.class_mask())),
            forbidden: alphabet.forbidden.iter().map(|r| r.iter().map(pair).collect()).collect(),
            blocks: alphabet.blocks.clone(),
            last_move,
            guards: alphabet.guards.clone(),
            way,
            graph: None,
            has_rules: puzzle.has_rules(),
            fields,
        })
    }

    /// The words in a state.
    pub fn words(&self) -> usize {
        self.words
    }

    pub fn cost_classes(&self) -> &[CostClass] {
        &self.cost_classes
    }

    /// The cost of the cheapest move.
    pub fn cheapest(&self) -> u64 {
        self.cost_classes.first().map_or(1, |cost_class| cost_class.cost)
    }

    #[inline]
    pub fn forbids(&self, state: &[u64]) -> bool {
        let holds = |&(spot, class): &(Spot, u64)| {
            self.fields.get(state, spot) & self.fields.class_mask() == class
        };
        self.forbidden.iter().any(|rule| rule.iter().all(holds))
            || self.guards.forbid(|cell| self.fields.get(state, self.fields.spot(cell)))
    }

    /// How many packed states stand for one arrangement, told apart by the move that led to it.
    pub fn variants(&self) -> usize {
        self.last_move.as_ref().map_or(1, LastMove::classes)
    }

    /// Appends all the packed states that have the arrangement of `state`.
    pub fn push_variants(&self, state: &[u64], batch: &mut Vec<u64>) {
        match &self.last_move {
            None => batch.extend(state),
            Some(last_move) => (0..last_move.classes() as u64).for_each(|class| {
                batch.extend(&state[..self.words - 1]);
                batch.push(class);
            }),
        }
    }

    /// Hands `take` the successors of all `parents` by the moves of `cost_class`, a batch at a time.
    pub fn expand<E>(
        &self,
        cost_class: &CostClass,
        parents: &[u64],
        take: &mut dyn FnMut(&[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(graph) = &self.graph else {
            return by_width!(self.words, self.expand_as::<_>(cost_class, parents, take));
        };
        let mut successors = Successors::default();
        let count = BATCH_WORDS.div_ceil(self.words * cost_class.branching as usize);
        parents.chunks(count * self.words).try_for_each(|parents| {
            graph.expand(parents, successors.cleared());
            if self.cost_classes.len() > 1 {
                successors.keep_those_costing(cost_class.cost, self.words);
            }
            take(&successors.states)
        })
    }

    fn expand_as<const WORDS: usize, E>(
        &self,
        cost_class: &CostClass,
        parents: &[u64],
        take: &mut dyn FnMut(&[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let words = width::<WORDS>(self.words);
        let mut batch = Vec::with_capacity(BATCH_WORDS + words);
        for parent in parents.chunks_exact(words) {
            self.push_successors::<WORDS, E>(cost_class, parent, &mut batch, |_, batch| {
                if batch.len() >= BATCH_WORDS {
                    take(batch)?;
                    batch.clear();
                }
                Ok(())
            })?;
        }
        take(&batch)
    }

    /// Shows `visit` each legal move from `state`, with its cost and its result, in no set order.
    /// It stops at the first error. `scratch` saves an allocation. The puzzle must be cellwise.
    pub fn visit_successors<E>(
        &self,
        state: &[u64],
        scratch: &mut Vec<u64>,
        mut visit: impl FnMut(Move, u64, &[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        scratch.clear();
        self.cost_classes.iter().try_for_each(|cost_class| {
            let pushed = |step, successor: &mut Vec<u64>| {
                visit(step, cost_class.cost, successor)?;
                successor.clear();
                Ok(())
            };
            by_width!(self.words, self.push_successors::<_>(cost_class, state, scratch, pushed))
        })
    }

    /// Appends each successor to `batch`, and then calls `pushed`.
    #[inline(always)]
    fn push_successors<const WORDS: usize, E>(
        &self,
        cost_class: &CostClass,
        parent: &[u64],
        batch: &mut Vec<u64>,
        mut pushed: impl FnMut(Move, &mut Vec<u64>) -> Result<(), E>,
    ) -> Result<(), E> {
        let fields = &self.fields;
        let parent = &parent[..width::<WORDS>(self.words)];
        for (step, shuffle, moved) in &cost_class.shuffles {
            let start = batch.len();
            batch.extend_from_slice(parent);
            shuffle.apply::<WORDS>(fields, &self.orientations, parent, &mut batch[start..]);
            self.keep_if_legal((*step, parent), moved.iter().copied(), batch, &mut pushed)?;
        }
        if cost_class.slides.is_empty() {
            return Ok(());
        }
        for (word, (&bits, &class_bits)) in parent.iter().zip(&self.class_bits).enumerate() {
            // The blank's class is zero.
            let mut blanks = fields.nonzero(class_bits) & !fields.nonzero(bits & class_bits);
            while blanks != 0 {
                let (cell, to) = fields.cell_with_top(word, blanks.trailing_zeros());
                blanks &= blanks - 1;
                let blank = fields.get(parent, to);
                for &(step, from) in &cost_class.slides[cell] {
                    let tile = fields.get(parent, from);
                    if fields.split(tile).0 != BLANK {
                        let start = batch.len();
                        batch.extend_from_slice(parent);
                        batch[start + word] ^= (tile ^ blank) << to.shift;
                        batch[start + from.word as usize] ^= (tile ^ blank) << from.shift;
                        self.keep_if_legal(
                            (step, parent),
                            [from, to].into_iter(),
                            batch,
                            &mut pushed,
                        )?;
                    }
                }
                for &(step, way, tiles) in &cost_class.lines.moves {
                    let line = cost_class.lines.beyond(cell, way).take(tiles);
                    if line.clone().count() == tiles {
                        let start = batch.len();
                        batch.extend_from_slice(parent);
                        let end = line.clone().fold(to, |to, from| {
                            fields.set(&mut batch[start..], to, fields.get(parent, from));
                            from
                        });
                        fields.set(&mut batch[start..], end, blank);
                        self.keep_if_legal((step, parent), line.chain([to]), batch, &mut pushed)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Judges the successor at the end of `batch`, which `step` made of `parent` by touching the cells `moved`.
    #[inline(always)]
    fn keep_if_legal<E>(
        &self,
        (step, parent): (Move, &[u64]),
        moved: impl Iterator<Item = Spot> + Clone,
        batch: &mut Vec<u64>,
        pushed: &mut impl FnMut(Move, &mut Vec<u64>) -> Result<(), E>,
    ) -> Result<(), E> {
        match self.has_rules {
            true => self.keep_by_the_rules((step, parent), moved, batch, pushed),
            false => pushed(step, batch),
        }
    }

    #[inline(never)]
    fn keep_by_the_rules<E>(
        &self,
        (step, parent): (Move, &[u64]),
        moved: impl Iterator<Item = Spot> + Clone,
        batch: &mut Vec<u64>,
        pushed: &mut impl FnMut(Move, &mut Vec<u64>) -> Result<(), E>,
    ) -> Result<(), E> {
        let start = batch.len() - self.words;
        let class = |spot| self.fields.split(self.fields.get(&batch[start..], spot)).0;
        let is_split = |block: &Bandage| block.is_split_by(moved.clone().map(class));
        let before = if self.way == Way::Forward { parent } else { &batch[start..] };
        let is_barred = || {
            !self.guards.open_to(step, |cell| self.fields.get(before, self.fields.spot(cell)))
                || moved
                    .clone()
                    .map(class)
                    .any(|own| own != BLANK && !self.guards.takes(step, own as usize))
        };
        if self.forbids(&batch[start..])
            || self.blocks.iter().any(is_split)
            || (!self.guards.is_empty() && is_barred())
        {
            batch.truncate(start);
            return Ok(());
        }
        let Some(last_move) = &self.last_move else { return pushed(step, batch) };
        let successor = batch.split_off(start);
        let (arrangement, word) = successor.split_at(self.words - 1);
        last_move.across(word[0], step).try_for_each(|class| {
            batch.extend(arrangement);
            batch.push(class);
            pushed(step, batch)
        })
    }
}
