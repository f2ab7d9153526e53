//! One round of iterative deepening: every walk within one bound, on as many threads as are free.

mod shared;

use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, PoisonError};

pub(super) use shared::Sheet;

use super::found::Found;
use super::ledger::Tally;
use super::{Finding, Query};
use crate::options::{Context, Wanted};
use crate::puzzle::Move;
use crate::resources::{Halt, Watch};
use crate::sys::lock;

const NODES_BETWEEN_CHECKS: u64 = 1 << 15;
const MOST_PARTS: u64 = 4096;
const MOST_PREFIX: u32 = 200;

/// The sizes of round, in nodes, at which the faster ways of searching begin to pay.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grain {
    pub sifted: u64,
    /// The size of a part for one thread.
    pub part: u64,
}

impl Default for Grain {
    fn default() -> Self {
        Self { sifted: 100, part: 25_000 }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Stop {
    Halted(Halt),
    /// Nothing more is wanted of the search that gets this.
    Enough,
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

/// A limit has ended the search, which may have found some solutions by then.
#[derive(Debug)]
pub(super) struct Cut {
    pub halt: Halt,
    pub found: Vec<Vec<u8>>,
}

impl From<Halt> for Cut {
    fn from(halt: Halt) -> Self {
        Self { halt, found: Vec::new() }
    }
}

/// Solutions, as walks.
pub(super) type Walks = Result<Vec<Vec<u8>>, Cut>;

/// The finding of a search whose `walks` are these `moves`.
pub(super) fn finding(
    walks: Walks,
    moves: impl Fn(&[u8]) -> Vec<Move>,
    query: Query<'_>,
) -> Result<Finding, Halt> {
    let (walks, ended) = walks.map_or_else(|cut| (cut.found, Err(cut.halt)), |all| (all, Ok(())));
    query.listed(walks.into_iter().map(|steps| moves(&steps)).collect(), ended)
}

/// Receives a walk, as the number of each step among those that could be made.
pub(super) type Visit<'a, R = ()> = &'a mut dyn FnMut(&[u8], &mut Meter<'_, R>) -> Result<(), Stop>;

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
    ) -> Result<(), Stop>;

    /// Searches faster than [`Tree::walk`] can, by giving up the order. Gives `hit` some of the steps
    /// after `prefix` of every solution that starts with it, and perhaps of other walks too.
    fn sift(&self, prefix: &[u8], meter: &mut Meter<'_, R>, hit: Visit<'_, R>) -> Result<(), Stop>;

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
    /// Where its parts are entered, if others may have searched some, or will.
    pub sheet: Option<Sheet<'a>>,
    context: &'a Context,
    watch: Watch<'a>,
    nodes: AtomicU64,
    finished: AtomicBool,
    found: Mutex<Found>,
}

/// Counts one thread's nodes, and now and then asks whether to go on.
pub(super) struct Meter<'a, R = ()> {
    pub round: &'a Round<'a, R>,
    /// That of the thread's part, which solutions found elsewhere may make needless.
    prefix: &'a [u8],
    nodes: u64,
    handed_in: u64,
    has_found: bool,
}

impl<'a, R> Meter<'a, R> {
    fn new(round: &'a Round<'a, R>, prefix: &'a [u8]) -> Self {
        Self { round, prefix, nodes: 0, handed_in: 0, has_found: false }
    }

    fn total(&self) -> u64 {
        self.handed_in + self.nodes
    }

    #[inline(always)]
    pub fn count(&mut self, nodes: u64) -> Result<(), Stop> {
        self.nodes += nodes;
        if self.nodes < NODES_BETWEEN_CHECKS { Ok(()) } else { self.check() }
    }

    #[cold]
    fn check(&mut self) -> Result<(), Stop> {
        self.hand_in();
        if self.round.finished.load(Relaxed) || !lock(&self.round.found).has_room_for(self.prefix) {
            return Err(Stop::Enough);
        }
        Ok(self.round.watch.check()?)
    }

    fn hand_in(&mut self) {
        self.handed_in += self.nodes;
        self.round.nodes.fetch_add(self.nodes, Relaxed);
        self.round.watch.control.add_states(std::mem::take(&mut self.nodes));
    }
}

impl<R> Drop for Meter<'_, R> {
    fn drop(&mut self) {
        self.hand_in();
    }
}

/// The walks of a tree that start with a prefix.
type Part<'a, R> = (&'a dyn Tree<R>, Vec<u8>);

impl<'a, R: Sync> Round<'a, R> {
    pub fn new(
        rules: &'a R,
        bound: u32,
        context: &'a Context,
        watch: Watch<'a>,
    ) -> Result<Self, Halt> {
        let found = Mutex::new(Found::new(context)?);
        let (takes_any, (nodes, finished)) =
            (context.options.wanted == Wanted::Any, Default::default());
        Ok(Self { rules, bound, takes_any, sheet: None, context, watch, nodes, finished, found })
    }

    /// The solutions as long as the bound, and the work: about `expected` nodes. The time is given
    /// only for the parts in a ledger.
    pub fn run<'t>(
        self,
        trees: impl Iterator<Item = &'t dyn Tree<R>>,
        expected: u64,
        grain: Grain,
    ) -> (Walks, Tally)
    where
        R: 't,
    {
        let within_bound = trees.filter(|tree| tree.least_bound(self.bound) == self.bound);
        let root = |tree| (tree, Vec::new());
        let search = |(tree, prefix): &Part<'_, R>| {
            self.search(*tree, &mut Meter::new(&self, prefix), expected >= grain.sifted)
        };
        let mut tally = Tally::default();
        let result = match (self.sheet, (expected / grain.part).min(MOST_PARTS) as usize) {
            (Some(sheet), _) => self.share(within_bound.collect(), sheet, &mut tally),
            (None, 0 | 1) => within_bound.map(root).try_for_each(|part| search(&part)),
            (None, count) => self
                .split(within_bound.map(root).collect(), count)
                .and_then(|parts| self.context.threads.for_each(&parts, search)),
        };
        let found = self.found.into_inner().unwrap_or_else(PoisonError::into_inner);
        let result = match result {
            Err(Stop::Halted(halt)) if !self.finished.into_inner() => {
                Err(Cut { halt, found: found.into_solutions() })
            }
            _ => Ok(found.into_solutions()),
        };
        (result, Tally { nodes: tally.nodes.max(self.nodes.into_inner()), ..tally })
    }

    /// Cuts the trees into at least `count` parts, if they have that many. Their sizes vary a lot.
    fn split<'t>(
        &self,
        mut parts: Vec<Part<'t, R>>,
        count: usize,
    ) -> Result<Vec<Part<'t, R>>, Stop> {
        let mut meter = Meter::new(self, &[]);
        for length in 1..self.bound.min(MOST_PREFIX) {
            if parts.is_empty() || parts.len() >= count.max(8) {
                break;
            }
            for (tree, prefix) in std::mem::take(&mut parts) {
                tree.walk(&prefix, length, &mut meter, &mut |steps, _| {
                    parts.push((tree, steps.to_vec()));
                    Ok(())
                })?;
            }
        }
        Ok(parts)
    }

    /// Searches the meter's part.
    fn search(
        &self,
        tree: &dyn Tree<R>,
        meter: &mut Meter<'_, R>,
        sifts: bool,
    ) -> Result<(), Stop> {
        let (prefix, way) = (meter.prefix, if sifts { Self::sift } else { Self::collect });
        self.unless_enough(meter.check().and_then(|()| way(self, tree, prefix, meter)))
    }

    /// A part of which nothing more is wanted has not failed.
    fn unless_enough(&self, result: Result<(), Stop>) -> Result<(), Stop> {
        match result {
            Err(Stop::Enough) if !self.finished.load(Relaxed) => Ok(()),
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
    ) -> Result<(), Stop> {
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
                Err(Stop::Enough)
            } else {
                Ok(())
            }
        });
        if !matches!(sifted, Err(Stop::Enough)) || self.finished.load(Relaxed) {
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
    ) -> Result<(), Stop> {
        if !lock(&self.found).has_room_for(prefix) {
            return Ok(());
        }
        self.unless_enough(tree.walk(prefix, self.bound, meter, &mut |steps, meter| {
            meter.has_found = true;
            self.keep(tree, steps)
        }))
    }

    /// Stops the walk that found `steps` if no later solution is wanted.
    fn keep(&self, tree: &dyn Tree<R>, steps: &[u8]) -> Result<(), Stop> {
        let (family, mut found) = (tree.family(steps), lock(&self.found));
        found.add(steps, family)?;
        if self.takes_any {
            self.finished.store(true, Relaxed);
        }
        if !self.takes_any && found.has_room_for(steps) { Ok(()) } else { Err(Stop::Enough) }
    }
}
