//! All the states within some distance of a set of seeds, with their exact distances.
//!
//! This is Dijkstra's method without tentative distances. The states at distance `d` are the new
//! successors, by the moves of each cost `c`, of the states at `d - c`. So each tier of moves has a
//! cursor into the states, the tier whose successors would be nearest goes next, and a state's
//! distance is final when it is inserted. With one cost, that is breadth-first search.

use std::ops::Range;
use std::sync::Arc;

use super::list::List;
use super::set::StateSet;
use crate::resources::{Budget, Halt, Held, Watch};
use crate::space::{Completions, Space};

/// The frontier of a ball that holds every state that can be reached.
pub(crate) const UNBOUNDED: u64 = u64::MAX;
/// About how many words of successors one call of [`Ball::grow`] makes.
const GROWTH_WORDS: usize = 2048;
/// What a successor takes for each of its words and for its hash; and more in a ball of over so many bytes.
const STEPS_FOR_A_WORD: u64 = 13;
const CACHED_BYTES: u64 = 8 << 20;
const MISS_STEPS: u64 = 12;

/// Whether a state at some distance belongs in a ball.
pub(crate) type Filter<'a> = &'a dyn Fn(&[u64], u64) -> bool;

/// The first state to which a tier has not been applied.
#[derive(Clone, Copy, Debug, Default)]
struct Cursor {
    number: usize,
    layer: usize,
}

#[derive(Debug)]
pub(crate) struct Ball {
    space: Arc<Space>,
    set: StateSet,
    /// The distance, and the first state, of each run of states at one distance. None is empty.
    layers: List<[u64; 2]>,
    cursors: Vec<Cursor>,
    frontier: u64,
}

impl Ball {
    /// A ball with no seeds yet.
    pub fn new(space: &Arc<Space>, budget: &Budget) -> Result<Self, Halt> {
        Ok(Self {
            space: space.clone(),
            set: StateSet::new(space.words(), budget)?,
            layers: List::of(&[], budget)?,
            cursors: vec![Cursor::default(); space.tiers().len()],
            frontier: UNBOUNDED,
        })
    }

    /// Adds states at distance 0, before any growth.
    pub fn seed(&mut self, states: &[u64], watch: Watch<'_>) -> Result<(), Halt> {
        let result = self.insert(states, 0, watch);
        self.settle();
        result
    }

    /// Seeds the ball with every completion that is not forbidden.
    pub fn seed_all(&mut self, seeds: Completions<'_>, watch: Watch<'_>) -> Result<(), Halt> {
        seeds.pour(&self.space.clone(), GROWTH_WORDS, |batch| {
            watch.check().and_then(|()| self.seed(batch, watch))
        })
    }

    /// The ball, to be changed. It is copied first if others are using it.
    pub fn make_mut<'a>(ball: &'a mut Arc<Self>, budget: &Budget) -> Result<&'a mut Self, Halt> {
        if Arc::get_mut(ball).is_none() {
            *ball = Arc::new(ball.try_clone(budget)?);
        }
        Ok(Arc::get_mut(ball).expect("nobody else has the copy"))
    }

    fn try_clone(&self, budget: &Budget) -> Result<Self, Halt> {
        let (states, index) = self.set.parts();
        Ok(Self {
            space: self.space.clone(),
            set: StateSet::from_parts(self.space.words(), states, index, budget)?,
            layers: List::of(&self.layers, budget)?,
            cursors: self.cursors.clone(),
            frontier: self.frontier,
        })
    }

    pub fn space(&self) -> &Arc<Space> {
        &self.space
    }

    /// The states, nearest first.
    pub fn set(&self) -> &StateSet {
        &self.set
    }

    pub fn len(&self) -> usize {
        self.set.len()
    }

    pub fn bytes(&self) -> u64 {
        self.set.bytes() + self.layers.bytes()
    }

    /// Every state nearer than this is in the ball. Some that are just this far may be.
    pub fn frontier(&self) -> u64 {
        self.frontier
    }

    pub fn is_complete(&self) -> bool {
        self.frontier == UNBOUNDED
    }

    pub fn distance(&self, state: &[u64]) -> Option<u64> {
        self.set.find(state).map(|number| self.distance_of(number))
    }

    /// Whether no earlier state has the same arrangement as this one, after another move.
    pub fn is_first_visit(&self, number: usize) -> bool {
        self.set.is_first_visit(number, &self.space)
    }

    pub fn distance_of(&self, number: usize) -> u64 {
        self.layers[self.layers.partition_point(|&[_, first]| first <= number as u64) - 1][0]
    }

    /// The distance and the states of each layer, of which the last may be unfinished.
    pub fn layers(&self) -> impl Iterator<Item = (u64, Range<usize>)> {
        (0..self.layers.len()).map(|layer| (self.layers[layer][0], self.layer(layer)))
    }

    fn layer(&self, layer: usize) -> Range<usize> {
        let end = self.layers.get(layer + 1).map_or(self.len(), |&[_, first]| first as usize);
        self.layers[layer][1] as usize..end
    }

    /// About how many successors have been made.
    pub fn work(&self) -> u64 {
        let tiers = self.cursors.iter().zip(self.space.tiers());
        tiers.map(|(cursor, tier)| cursor.number as u64 * tier.branching).sum()
    }

    /// About how many successors the finished layers have yet to give.
    pub fn backlog(&self) -> u64 {
        let finished = match self.layers.last() {
            Some(&[distance, first]) if distance >= self.frontier => first as usize,
            _ => self.len(),
        };
        let tiers = self.cursors.iter().zip(self.space.tiers());
        tiers.map(|(cursor, tier)| (finished - cursor.number) as u64 * tier.branching).sum()
    }

    /// Takes a short step outwards. After a failure the ball is still right, and can grow on.
    pub fn grow(&mut self, watch: Watch<'_>) -> Result<(), Halt> {
        self.grow_within(None, watch)
    }

    /// With a filter, distances are those along paths that stay within it.
    pub fn grow_within(&mut self, keep: Option<Filter<'_>>, watch: Watch<'_>) -> Result<(), Halt> {
        let Some((distance, index)) = self.next_tier() else { return Ok(()) };
        let space = self.space.clone();
        let (tier, cursor) = (&space.tiers()[index], self.cursors[index]);
        let count = (GROWTH_WORDS / (space.words() * tier.branching as usize)).max(1);
        let end = self.layer(cursor.layer).end.min(cursor.number + count);
        let parents = self.set.states(cursor.number..end).to_vec();
        let before = self.len();
        let result = space.expand(tier, &parents, &mut |batch| {
            watch.check()?;
            let Some(keep) = keep else { return self.insert(batch, distance, watch) };
            let kept = batch.chunks_exact(space.words()).filter(|state| keep(state, distance));
            self.insert(&kept.flatten().copied().collect::<Vec<_>>(), distance, watch)
        });
        if result.is_ok() {
            self.cursors[index].number = end;
        }
        self.settle();
        let made = (end - cursor.number) as u64 * tier.branching;
        let miss = if self.bytes() > CACHED_BYTES { MISS_STEPS } else { 0 };
        watch.count(made, made * (STEPS_FOR_A_WORD * (1 + space.words() as u64) + miss));
        watch.control.add_states((self.len() - before) as u64);
        result
    }

    fn insert(&mut self, batch: &[u64], distance: u64, watch: Watch<'_>) -> Result<(), Halt> {
        let first = self.len();
        self.layers.reserve(1)?;
        self.set.insert_all(batch, watch)?;
        if self.len() > first && self.layers.last().is_none_or(|layer| layer[0] < distance) {
            self.layers.push([distance, first as u64])?;
        }
        Ok(())
    }

    fn settle(&mut self) {
        for cursor in &mut self.cursors {
            let reached = |layer: &[u64; 2]| layer[1] <= cursor.number as u64;
            while self.layers.get(cursor.layer + 1).is_some_and(reached) {
                cursor.layer += 1;
            }
        }
        self.frontier = self.next_tier().map_or(UNBOUNDED, |(distance, _)| distance);
    }

    /// The least distance that a successor still to be made can have, and its tier.
    fn next_tier(&self) -> Option<(u64, usize)> {
        let tiers = self.cursors.iter().zip(self.space.tiers()).enumerate();
        let unfinished = tiers.filter(|(_, (cursor, _))| cursor.number < self.len());
        unfinished.map(|(i, (cursor, tier))| (self.layers[cursor.layer][0] + tier.cost, i)).min()
    }

    /// A complete ball as one array: the lengths in words of its layers and its states, then
    /// those, and then the index.
    pub fn to_words(&self, budget: &Budget) -> Result<Held<u64>, Halt> {
        let (layers, (states, index)) = (self.layers.as_flattened(), self.set.parts());
        let head = [layers.len() as u64, states.len() as u64];
        let mut words = budget.zeroed(2 + layers.len() + states.len() + index.len() / 2)?;
        let mut rest = &mut *words;
        for part in [&head, layers, states] {
            let (filled, unfilled) = rest.split_at_mut(part.len());
            filled.copy_from_slice(part);
            rest = unfilled;
        }
        bytemuck::cast_slice_mut(rest).copy_from_slice(index);
        Ok(words)
    }

    /// The inverse of [`to_words`](Self::to_words); `None` if the lengths do not fit.
    pub fn from_words(
        words: &[u64],
        space: &Arc<Space>,
        budget: &Budget,
    ) -> Result<Option<Self>, Halt> {
        let split = || {
            let (&[layers, states], rest) = words.split_first_chunk()?;
            let (layers, rest) = rest.split_at_checked(layers as usize)?;
            let (states, index) = rest.split_at_checked(states as usize)?;
            let layers = bytemuck::try_cast_slice(layers).ok()?;
            index.len().is_power_of_two().then(|| (layers, states, bytemuck::cast_slice(index)))
        };
        let Some((layers, states, index)) = split() else { return Ok(None) };
        let set = StateSet::from_parts(space.words(), states, index, budget)?;
        let end = Cursor { number: set.len(), layer: layers.len().saturating_sub(1) };
        Ok(Some(Self {
            space: space.clone(),
            set,
            layers: List::of(layers, budget)?,
            cursors: vec![end; space.tiers().len()],
            frontier: UNBOUNDED,
        }))
    }
}
