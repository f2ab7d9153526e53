//! One round of iterative deepening: every walk within one bound, on as many threads as are free.

mod found;
mod promise;
mod shared;

use std::collections::{BTreeSet, HashSet};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, PoisonError};

pub(super) use promise::Promises;
pub(super) use shared::RoundLog;

use super::weighted::Weighting;
use crate::options::{Context, Wanted};
use crate::resources::{Budget, Deadline, Halt, MILLISECOND};
use crate::runtime::lock;
use crate::search::subtree_log::Tally;
use found::Found;

/// Limits are checked after this many nodes or steps, whichever come first.
const NODES_BETWEEN_CHECKS: u64 = 1 << 15;
const STEPS_BETWEEN_CHECKS: u64 = 8 * MILLISECOND;
const MOST_PARTS: u64 = 4096;
const MOST_PREFIX: u32 = 200;

/// The sizes of round at which the faster ways of searching begin to pay.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grain {
    /// The nodes from which it is sifted.
    pub sifted: u64,
    /// The steps from which weighted passes go before it.
    pub weighted: u64,
    /// The nodes of a part for one thread.
    pub part: u64,
}

impl Default for Grain {
    fn default() -> Self {
        Self { sifted: 100, weighted: 30_000, part: 25_000 }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum RoundStop {
    Halted(Halt),
    /// The round has used up its quota.
    Paused,
    /// Nothing more is wanted of the search that gets this.
    Enough,
}

impl From<Halt> for RoundStop {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

/// The walks of one tree, by its number, that start with a prefix.
pub(super) type Subtree = (usize, Vec<u8>);

#[derive(Debug)]
pub(super) enum Ending {
    /// With the wanted solutions as long as the bound, if there are any.
    Whole(Vec<Vec<u8>>),
    /// By a limit, or else by its quota. `left` has the parts that are not exhausted, if it had parts.
    Cut { halt: Option<Halt>, found: Vec<Vec<u8>>, left: Option<Vec<Subtree>> },
}

/// Receives a walk, as the number of each step among those that could be made.
pub(super) type Visit<'a, R = ()> =
    &'a mut dyn FnMut(&[u8], &mut Meter<'_, R>) -> Result<(), RoundStop>;

/// The walks from one start, under rules `R` that may change between rounds.
/// The calls are coarse, so that they may be virtual.
pub(super) trait Tree<R = ()>: Sync {
    /// The least length, from `floor` on, that a solution might have.
    fn least_bound(&self, floor: u32) -> u32;

    /// Visits, in move order, each walk of `length` steps that starts with `prefix` and may lead to
    /// a solution within the round's bound. Those as long as the bound are solutions. Where steps
    /// have costs, a solution of fewer steps is visited too.
    fn walk(
        &self,
        prefix: &[u8],
        length: u32,
        meter: &mut Meter<'_, R>,
        visit: Visit<'_, R>,
    ) -> Result<(), RoundStop>;

    /// Searches faster than [`Tree::walk`] can, by giving up the order. Gives `hit` some of the steps
    /// after `prefix` of every solution that starts with it, and perhaps of other walks too.
    fn sift(
        &self,
        prefix: &[u8],
        meter: &mut Meter<'_, R>,
        hit: Visit<'_, R>,
    ) -> Result<(), RoundStop>;

    /// What a solution shares with those that count as the same, if the walks may include several.
    fn family(&self, _steps: &[u8]) -> Option<Vec<u8>> {
        None
    }
}

pub(super) struct Round<'a, R = ()> {
    pub rules: &'a R,
    /// No solution is shorter.
    pub bound: u32,
    /// Whether any one solution will do.
    pub takes_any: bool,
    /// Any but the default may prune solutions.
    pub weighting: Weighting,
    /// Where its parts are entered, if others may have searched some, or will.
    pub round_log: Option<RoundLog<'a>>,
    /// Whether to pause at once, unless it has a solution.
    pub is_outdated: &'a (dyn Fn() -> bool + Sync),
    /// Is given each solution, once all that come before it are known.
    pub listener: &'a (dyn Fn(&[u8]) + Sync),
    context: &'a Context,
    deadline: Deadline<'a>,
    node_steps: u64,
    /// The steps after which it starts no part, and after which it breaks off those that it has.
    pause: [u64; 2],
    nodes: AtomicU64,
    steps: AtomicU64,
    finished: AtomicBool,
    found: Mutex<Found>,
}

/// Counts one thread's nodes, and now and then asks whether to go on.
pub(super) struct Meter<'a, R = ()> {
    pub round: &'a Round<'a, R>,
    /// That of the thread's part, which solutions found elsewhere may make needless.
    prefix: &'a [u8],
    nodes: u64,
    most_nodes: u64,
    /// Beyond those of the nodes.
    steps: u64,
    handed_in: Tally,
    has_found: bool,
    /// The least cost left at a node that was not pruned, if the tree tells; see [`Promises`].
    pub nearest: u32,
}

impl<'a, R> Meter<'a, R> {
    fn new(round: &'a Round<'a, R>, prefix: &'a [u8]) -> Self {
        let most_nodes = NODES_BETWEEN_CHECKS.min(STEPS_BETWEEN_CHECKS / round.node_steps.max(1));
        Self {
            round,
            prefix,
            nodes: 0,
            most_nodes,
            steps: 0,
            handed_in: Tally::default(),
            has_found: false,
            nearest: u32::MAX,
        }
    }

    #[inline(always)]
    pub fn count(&mut self, nodes: u64) -> Result<(), RoundStop> {
        self.nodes += nodes;
        if self.nodes < self.most_nodes && self.steps < STEPS_BETWEEN_CHECKS {
            Ok(())
        } else {
            self.check(self.round.pause[1])
        }
    }

    /// Counts work that not every node takes.
    #[inline(always)]
    pub fn count_steps(&mut self, steps: u64) {
        self.steps += steps;
    }

    #[cold]
    fn check(&mut self, most_steps: u64) -> Result<(), RoundStop> {
        self.hand_in();
        let (Round { finished, steps, deadline, is_outdated, .. }, found) =
            (self.round, lock(&self.round.found));
        if finished.load(Relaxed) || !found.has_room_for(self.prefix) {
            return Err(RoundStop::Enough);
        }
        let is_spent = (steps.load(Relaxed) > most_steps || is_outdated()) && found.is_empty();
        drop(found);
        deadline.check()?;
        if is_spent { Err(RoundStop::Paused) } else { Ok(()) }
    }

    fn hand_in(&mut self) -> Tally {
        let (round, nodes) = (self.round, std::mem::take(&mut self.nodes));
        let steps = std::mem::take(&mut self.steps) + nodes * round.node_steps;
        if steps > 0 {
            self.handed_in.nodes += nodes;
            self.handed_in.nanoseconds += steps;
            round.nodes.fetch_add(nodes, Relaxed);
            round.steps.fetch_add(steps, Relaxed);
            round.deadline.count(nodes, steps);
            round.deadline.control.add_states(nodes);
        }
        self.handed_in
    }
}

impl<R> Drop for Meter<'_, R> {
    fn drop(&mut self) {
        self.hand_in();
    }
}

impl<'a, R: Sync> Round<'a, R> {
    pub fn new(
        rules: &'a R,
        bound: u32,
        node_steps: u64,
        context: &'a Context,
        deadline: Deadline<'a>,
    ) -> Result<Self, Halt> {
        Ok(Self {
            rules,
            bound,
            takes_any: false,
            weighting: Weighting::default(),
            round_log: None,
            is_outdated: &|| false,
            listener: &|_| {},
            context,
            deadline,
            node_steps,
            pause: [u64::MAX; 2],
            nodes: 0.into(),
            steps: 0.into(),
            finished: false.into(),
            found: Mutex::new(Found::new(context)?),
        })
    }

    pub fn budget(&self) -> &'a Budget {
        &self.context.budget
    }

    /// Unless it has a solution by then, it starts no part after the first of `steps`, and gives up
    /// those in hand after the second.
    pub fn pause_after(&mut self, steps: [u64; 2]) {
        self.pause = steps;
    }

    /// Searches the parts that are `left`, or else all of `trees`: about `expected` nodes.
    pub fn run(
        self,
        trees: &[&dyn Tree<R>],
        left: Option<Vec<Subtree>>,
        expected: u64,
        grain: Grain,
        promises: &mut Promises,
    ) -> (Ending, Tally) {
        let roots =
            (0..trees.len()).filter(|&tree| trees[tree].least_bound(self.bound) == self.bound);
        let (mut tally, mut parts) = (Tally::default(), None);
        let result = match self.round_log {
            Some(round_log) => {
                self.share(roots.map(|tree| trees[tree]).collect(), round_log, &mut tally)
            }
            None => {
                let all = left.unwrap_or_else(|| roots.map(|tree| (tree, Vec::new())).collect());
                self.search_parts(trees, parts.insert(all), expected, grain, promises)
            }
        };
        let found =
            self.found.into_inner().unwrap_or_else(PoisonError::into_inner).into_solutions();
        let ending = match result {
            _ if self.finished.into_inner() => Ending::Whole(found),
            Err(RoundStop::Halted(halt)) => Ending::Cut { halt: Some(halt), found, left: parts },
            Err(RoundStop::Paused) => Ending::Cut { halt: None, found, left: parts },
            Ok(()) | Err(RoundStop::Enough) => Ending::Whole(found),
        };
        let nodes = tally.nodes.max(self.nodes.into_inner());
        (ending, Tally { nodes, nanoseconds: tally.nanoseconds.max(self.steps.into_inner()) })
    }

    /// Leaves those of `parts` that it has not finished.
    fn search_parts(
        &self,
        trees: &[&dyn Tree<R>],
        parts: &mut Vec<Subtree>,
        expected: u64,
        grain: Grain,
        promises: &mut Promises,
    ) -> Result<(), RoundStop> {
        let count = (expected / grain.part).min(MOST_PARTS) as usize;
        if count > 1 {
            self.split(trees, parts, count)?;
        }
        if self.takes_any && count > 1 {
            promises.order(parts);
        }
        let mut seen = vec![None; parts.len()];
        let is_listed = self.context.options.wanted == Wanted::All;
        let open = parts.iter().filter(|_| is_listed).map(|(tree, prefix)| (prefix.clone(), *tree));
        let open = Mutex::new(BTreeSet::from_iter(open));
        let search = |(number, ((tree, prefix), seen)): (usize, (&Subtree, &mut Option<_>))| {
            // The first part always starts, so that every step gets on.
            let (meter, quota) =
                (&mut Meter::new(self, prefix), self.pause[usize::from(number == 0)]);
            self.search(trees[*tree], meter, expected >= grain.sifted, quota)?;
            *seen = Some(meter.nearest);
            if is_listed {
                let open = &mut *lock(&open);
                open.remove(&(prefix.clone(), *tree));
                open.first()
                    .inspect(|(first, _)| lock(&self.found).tell_before(first, self.listener));
            }
            Ok(())
        };
        let mut all = parts.iter().zip(&mut seen).enumerate();
        let result = match count {
            0 | 1 => all.try_for_each(search),
            _ => self.context.threads.for_each(all, search),
        };
        for (part, seen) in std::mem::take(parts).into_iter().zip(seen) {
            match seen {
                None => parts.push(part),
                Some(nearest) if count > 1 => promises.note(part, nearest),
                Some(_) => {}
            }
        }
        result
    }

    /// Cuts the parts into at least `count`, if they have that many. Their sizes vary a lot.
    fn split(
        &self,
        trees: &[&dyn Tree<R>],
        parts: &mut Vec<Subtree>,
        count: usize,
    ) -> Result<(), RoundStop> {
        let mut meter = Meter::new(self, &[]);
        let shortest = parts.iter().map(|(_, prefix)| prefix.len() as u32).min().unwrap_or(0);
        for length in shortest + 1..self.bound.min(MOST_PREFIX) {
            if parts.is_empty() || parts.len() >= count.max(8) {
                break;
            }
            let mut longer = Vec::new();
            for (tree, prefix) in &*parts {
                trees[*tree].walk(prefix, length, &mut meter, &mut |steps, _| {
                    longer.push((*tree, steps.to_vec()));
                    Ok(())
                })?;
            }
            *parts = longer;
        }
        Ok(())
    }

    /// Searches the meter's part, unless the round has taken more than `quota` steps.
    fn search(
        &self,
        tree: &dyn Tree<R>,
        meter: &mut Meter<'_, R>,
        sifts: bool,
        quota: u64,
    ) -> Result<(), RoundStop> {
        let (prefix, way) = (meter.prefix, if sifts { Self::sift } else { Self::collect });
        self.unless_enough(meter.check(quota).and_then(|()| way(self, tree, prefix, meter)))
    }

    /// A part of which nothing more is wanted has not failed.
    fn unless_enough(&self, result: Result<(), RoundStop>) -> Result<(), RoundStop> {
        match result {
            Err(RoundStop::Enough) if !self.finished.load(Relaxed) => Ok(()),
            result => result,
        }
    }

    /// A sift has no order. Once the last wanted solution is known to start with `prefix`, the rest
    /// is sifted a step at a time, so that the later steps can be skipped.
    fn sift(
        &self,
        tree: &dyn Tree<R>,
        prefix: &[u8],
        meter: &mut Meter<'_, R>,
    ) -> Result<(), RoundStop> {
        if !lock(&self.found).has_room_for(prefix) {
            return Ok(());
        }
        let mut collected = HashSet::new();
        let sifted = tree.sift(prefix, meter, &mut |steps, meter| {
            if collected.insert(steps.to_vec()) {
                self.collect(tree, &[prefix, steps].concat(), meter)?;
            }
            // With no steps, all of the part has just been walked in order.
            if !steps.is_empty() && lock(&self.found).ends_within(prefix) {
                Err(RoundStop::Enough)
            } else {
                Ok(())
            }
        });
        if !matches!(sifted, Err(RoundStop::Enough)) || self.finished.load(Relaxed) {
            return sifted;
        }
        if !lock(&self.found).has_room_for(prefix) {
            return Ok(());
        }
        tree.walk(prefix, prefix.len() as u32 + 1, meter, &mut |longer, meter| {
            self.sift(tree, longer, meter)
        })
    }

    /// Keeps the wanted solutions that start with `prefix`.
    fn collect(
        &self,
        tree: &dyn Tree<R>,
        prefix: &[u8],
        meter: &mut Meter<'_, R>,
    ) -> Result<(), RoundStop> {
        if !lock(&self.found).has_room_for(prefix) {
            return Ok(());
        }
        self.unless_enough(tree.walk(prefix, self.bound, meter, &mut |steps, meter| {
            meter.has_found = true;
            self.keep(tree, steps)
        }))
    }

    /// Stops the walk that found `steps` if no later solution is wanted.
    fn keep(&self, tree: &dyn Tree<R>, steps: &[u8]) -> Result<(), RoundStop> {
        let (family, mut found) = (tree.family(steps), lock(&self.found));
        found.add(steps, family)?;
        if self.takes_any {
            self.finished.store(true, Relaxed);
        }
        if !self.takes_any && found.has_room_for(steps) { Ok(()) } else { Err(RoundStop::Enough) }
    }
}
