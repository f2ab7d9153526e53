//! Breadth-first search over packed states, compared whole. It needs no index, so it counts any
//! puzzle, as far as memory allows.
//!
//! It starts as one small set on one thread. Only when a layer is large does it look for symmetry,
//! spread over the threads, and drop the layers that no move can lead back to.

mod farthest;
mod fold;
mod layers;
mod shard;
mod slabs;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::sync::Arc;

use farthest::farthest_states;
use fold::Fold;
use layers::Layers;
use shard::StateGraph;
pub(super) use slabs::PackedSlabs;

use super::census::{Census, Origin};
use crate::options::Context;
use crate::puzzle::{Piece, Puzzle, State};
use crate::resources::{Activity, Deadline, Halt};
use crate::space::{Decoding, Encoding, Measure, Space};

/// A layer whose successors take this many words costs more than the search for symmetries.
const LARGE: usize = 1 << 18;
/// The words of goal states that are gathered before they are inserted.
const SEED_WORDS: usize = 4096;
/// The farthest states may take this many bytes even when the count has used up the budget.
const FREE_LISTING: usize = 1 << 20;

/// A count that can be paused. The caller's thread must count as busy.
pub(crate) struct PackedCount<'a> {
    puzzle: &'a Puzzle,
    origin: Origin<'a>,
    context: &'a Context,
    deadline: Deadline<'a>,
    encoding: Encoding,
    /// `None` until the states at distance 0 are all there.
    layers: Option<Layers<'a>>,
    /// For each whole layer.
    counts: Vec<u64>,
    /// Their sum.
    counted: u64,
    /// The only state at distance 0, if there is but one.
    centre: Option<Vec<u64>>,
    is_spread: bool,
    is_reversible: Option<bool>,
    /// [`LARGE`], but for tests.
    large: usize,
}

impl<'a> PackedCount<'a> {
    pub fn new(
        puzzle: &'a Puzzle,
        origin: Origin<'a>,
        context: &'a Context,
        deadline: Deadline<'a>,
    ) -> Self {
        Self {
            puzzle,
            origin,
            context,
            deadline,
            encoding: origin.encoding(puzzle),
            layers: None,
            counts: Vec::new(),
            counted: 0,
            centre: None,
            is_spread: false,
            is_reversible: None,
            large: LARGE,
        }
    }

    /// Counts on until it has found more than `most` arrangements, and says whether it finished.
    /// It never pauses within distance 0. After a failure, only the census is left to take.
    pub fn fill(&mut self, most: u64) -> Result<bool, Halt> {
        let mut layers = self.layers.take().map_or_else(|| self.seeded(), Ok)?;
        let result = self.grow(&mut layers, most);
        self.layers = Some(layers);
        result
    }

    fn grow(&mut self, layers: &mut Layers<'_>, most: u64) -> Result<bool, Halt> {
        let (control, max_depth) = (self.deadline.control, self.context.max_cost());
        loop {
            let (distance, before) = (self.counts.len() as u64, layers.found());
            if layers.total(|shard| shard.layer().end - shard.cursor) == 0 {
                if layers.total(|shard| shard.set.len() - shard.layer().end) == 0 {
                    return Ok(true);
                }
                self.finish_layer(layers)?;
                continue;
            }
            if self.counted + before > most {
                return Ok(false);
            }
            control.report(Activity::Counting, distance.min(max_depth));
            layers.grow()?;
            // The count is still complete if nothing lies beyond the greatest depth.
            if distance > max_depth && layers.found() > 0 {
                return Err(Halt::Depth);
            }
            control.add_states(layers.found() - before);
        }
    }

    /// The states at distance 0, as a new layer.
    fn seeded(&mut self) -> Result<Layers<'a>, Halt> {
        self.deadline.control.report(Activity::Counting, 0);
        let (count, budget) = ((self.origin.way(), Measure::Count), &self.context.budget);
        let space = Space::for_listing(self.puzzle, &self.encoding, count, budget, self.deadline)?;
        let space = Arc::new(space);
        let mut layers =
            Layers::new(StateGraph { space, fold: None }, self.context, self.deadline)?;
        match self.origin {
            Origin::From(start) => layers.insert(&self.encoding.pack(start))?,
            Origin::To(goal) => {
                let (space, words) = (layers.graph.space.clone(), self.encoding.words());
                space.pour_goal((self.puzzle, &self.encoding), goal, SEED_WORDS, |batch| {
                    self.deadline.check()?;
                    layers.insert(batch)?;
                    if !self.is_spread && layers.found() as usize * words > self.large {
                        self.is_spread = true;
                        unless_short_of_memory(layers.spread(None))?;
                    }
                    Ok(())
                })?;
            }
        }
        if layers.found() == 1 && !self.is_spread {
            self.centre = Some(layers.shards[0].set.states(0..1).to_vec());
        }
        self.deadline.control.add_states(layers.found());
        Ok(layers)
    }

    /// Takes the new layer as whole, and gets ready for the next.
    fn finish_layer(&mut self, layers: &mut Layers<'_>) -> Result<(), Halt> {
        let found = layers.found();
        self.counts.push(found);
        self.counted += found;
        layers.shards.iter_mut().for_each(|shard| shard.finish_layer(found > 0));
        if found == 0 || self.counts.len() as u64 > self.context.max_cost() {
            return Ok(());
        }
        let offspring = layers.graph.offspring();
        if !self.is_spread && found as usize * offspring >= self.large {
            self.is_spread = true;
            let centre = self.centre.as_ref().map(|c| Decoding::new(&self.encoding).unpack(c));
            let fold =
                |centre| Fold::new(self.puzzle, &self.encoding, centre, &self.context.budget);
            unless_short_of_memory(layers.spread(centre.as_ref().and_then(fold)))?;
        }
        if layers.total(|shard| shard.set.len()) * offspring >= self.large / 8 {
            layers.prepare(
                *self
                    .is_reversible
                    .get_or_insert_with(|| is_reversible(self.puzzle, &self.encoding)),
            )?;
        }
        Ok(())
    }

    /// The whole layers counted so far.
    pub fn into_counts(self) -> Vec<u64> {
        self.counts
    }

    /// The whole layers counted so far, with at most `farthest` states of the last.
    pub fn into_census(mut self, mut halt: Option<Halt>, farthest: usize) -> Census {
        let mut counts = std::mem::take(&mut self.counts);
        while counts.pop_if(|count| *count == 0).is_some() {}
        let bytes_each = size_of::<State>() + self.puzzle.cells() * size_of::<Piece>() + 16;
        let bytes_each = bytes_each + 2 * (size_of::<u64>() * self.encoding.words() + 32);
        let mut listed = farthest.min(counts.last().map_or(0, |&last| last as usize));
        if listed * bytes_each > FREE_LISTING
            && !self.context.budget.allows((listed * bytes_each) as u64)
        {
            listed = FREE_LISTING / bytes_each;
            halt = halt.or(Some(Halt::Memory));
        }
        let decoding = Decoding::new(&self.encoding);
        let list = |layers| farthest_states(&layers, listed, &decoding, &self.context.threads);
        let farthest = self.layers.take().map_or_else(Vec::new, list);
        Census { counts, farthest, halt, memory_needed: None }
    }
}

/// The count can go on without what there was no room for.
fn unless_short_of_memory(result: Result<(), Halt>) -> Result<(), Halt> {
    result.or_else(|halt| if halt == Halt::Memory { Ok(()) } else { Err(halt) })
}

/// Whether every move can be undone by the next, so that none leads back more than one layer.
fn is_reversible(puzzle: &Puzzle, encoding: &Encoding) -> bool {
    if let Some(graph) = &encoding.graph {
        return graph.is_reversible();
    }
    let actions: HashSet<_> = puzzle.moves().searched().map(|(_, rule)| &rule.action).collect();
    let orientations = &puzzle.pieces().cell_orientations;
    puzzle.successions().are_free()
        && puzzle.capabilities().is_unguarded
        && actions
            .iter()
            .all(|action| action.inverse(orientations).is_some_and(|own| actions.contains(&own)))
}
