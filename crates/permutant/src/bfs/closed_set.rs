//! All the states within some distance of a set of seeds, with their exact distances.
//!
//! This is Dijkstra's method without tentative distances. The states at distance `d` are the new
//! successors, by the moves of each cost `c`, of the states at `d - c`. So each cost class of moves has a
//! cursor into the states, the cost class whose successors would be nearest goes next, and a state's
//! distance is final when it is inserted. With one cost, that is breadth-first search.

use std::ops::Range;
use std::sync::Arc;

use super::list::List;
use super::set::StateSet;
use crate::resources::{Budget, Deadline, Halt, Held};
use crate::space::{Completions, Space};

/// The frontier of a closed set that holds every state that can be reached.
pub(crate) const UNBOUNDED: u64 = u64::MAX;
/// About how many words of successors one call of [`ClosedSet::grow`] makes.
const GROWTH_WORDS: usize = 2048;
/// What a successor takes for each of its words and for its hash; and more in a closed set of over so many bytes.
const STEPS_FOR_A_WORD: u64 = 13;
const CACHED_BYTES: u64 = 8 << 20;
const MISS_STEPS: u64 = 12;

/// Whether a state at some distance belongs in a closed set.
pub(crate) type Filter<'a> = &'a dyn Fn(&[u64], u64) -> bool;

/// The first state to which a cost class has not been applied.
#[derive(Clone, Copy, Debug, Default)]
struct Cursor {
    number: usize,
    layer: usize,
}

#[derive(Debug)]
pub(crate) struct ClosedSet {
    space: Arc<Space>,
    set: StateSet,
    /// The distance, and the first state, of each run of states at one distance. None is empty.
    layers: List<[u64; 2]>,
    cursors: Vec<Cursor>,
    frontier: u64,
}

impl ClosedSet {
    /// A closed set with no seeds yet.
    pub fn new(space: &Arc<Space>, budget: &Budget) -> Result<Self, Halt> {
        Ok(Self {
            space: space.clone(),
            set: StateSet::new(space.words(), budget)?,
            layers: List::of(&[], budget)?,
            cursors: vec![Cursor::default(); space.cost_classes().len()],
            frontier: UNBOUNDED,
        })
    }

    /// Adds states at distance 0, before any growth.
    pub fn seed(&mut self, states: &[u64], deadline: Deadline<'_>) -> Result<(), Halt> {
        let result = self.insert(states, 0, deadline);
        self.settle();
        result
    }

    /// Seeds the closed set with every completion that is not forbidden.
    pub fn seed_all(&mut self, seeds: Completions<'_>, deadline: Deadline<'_>) -> Result<(), Halt> {
        seeds.pour(&self.space.clone(), GROWTH_WORDS, |batch| {
            deadline.check().and_then(|()| self.seed(batch, deadline))
        })
    }

    /// The closed set, to be changed. It is copied first if others are using it.
    pub fn make_mut<'a>(
        closed_set: &'a mut Arc<Self>,
        budget: &Budget,
    ) -> Result<&'a mut Self, Halt> {
        if Arc::get_mut(closed_set).is_none() {
            *closed_set = Arc::new(closed_set.try_clone(budget)?);
        }
        Ok(Arc::get_mut(closed_set).expect("nobody else has the copy"))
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

    /// Every state nearer than this is in the closed set. Some that are just this far may be.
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
        let cost_classes = self.cursors.iter().zip(self.space.cost_classes());
        cost_classes.map(|(cursor, cost_class)| cursor.number as u64 * cost_class.branching).sum()
    }

    /// About how many successors the finished layers have yet to give.
    pub fn backlog(&self) -> u64 {
        let finished = match self.layers.last() {
            Some(&[distance, first]) if distance >= self.frontier => first as usize,
            _ => self.len(),
        };
        let cost_classes = self.cursors.iter().zip(self.space.cost_classes());
        cost_classes
            .map(|(cursor, cost_class)| (finished - cursor.number) as u64 * cost_class.branching)
            .sum()
    }

    /// Takes a short step outwards. After a failure the closed set is still right, and can grow on.
    pub fn grow(&mut self, deadline: Deadline<'_>) -> Result<(), Halt> {
        self.grow_within(None, deadline)
    }

    /// With a filter, distances are those along paths that stay within it.
    pub fn grow_within(
        &mut self,
        keep: Option<Filter<'_>>,
        deadline: Deadline<'_>,
    ) -> Result<(), Halt> {
        let Some((distance, index)) = self.next_cost_class() else { return Ok(()) };
        let space = self.space.clone();
        let (cost_class, cursor) = (&space.cost_classes()[index], self.cursors[index]);
        let count = (GROWTH_WORDS / (space.words() * cost_class.branching as usize)).max(1);
        let end = self.layer(cursor.layer).end.min(cursor.number + count);
        let parents = self.set.states(cursor.number..end).to_vec();
        let before = self.len();
        let result = space.expand(cost_class, &parents, &mut |batch| {
            deadline.check()?;
            let Some(keep) = keep else { return self.insert(batch, distance, deadline) };
            let kept = batch.chunks_exact(space.words()).filter(|state| keep(state, distance));
            self.insert(&kept.flatten().copied().collect::<Vec<_>>(), distance, deadline)
        });
        if result.is_ok() {
            self.cursors[index].number = end;
        }
        self.settle();
        let made = (end - cursor.number) as u64 * cost_class.branching;
        let miss = if self.bytes() > CACHED_BYTES { MISS_STEPS } else { 0 };
        let words = (1 + space.words() as u64) * (1 + u64::from(space.has_rules));
        deadline.count(made, made * (STEPS_FOR_A_WORD * words + miss));
        deadline.control.add_states((self.len() - before) as u64);
        result
    }

    fn insert(&mut self, batch: &[u64], distance: u64, deadline: Deadline<'_>) -> Result<(), Halt> {
        let first = self.len();
        self.layers.reserve(1)?;
        self.set.insert_all(batch, deadline)?;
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
        self.frontier = self.next_cost_class().map_or(UNBOUNDED, |(distance, _)| distance);
    }

    /// The least distance that a successor still to be made can have, and its cost class.
    fn next_cost_class(&self) -> Option<(u64, usize)> {
        let cost_classes = self.cursors.iter().zip(self.space.cost_classes()).enumerate();
        let unfinished = cost_classes.filter(|(_, (cursor, _))| cursor.number < self.len());
        unfinished
            .map(|(i, (cursor, cost_class))| (self.layers[cursor.layer][0] + cost_class.cost, i))
            .min()
    }

    /// A complete closed set as one array: the lengths in words of its layers and its states, then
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
            cursors: vec![end; space.cost_classes().len()],
            frontier: UNBOUNDED,
        }))
    }
}
