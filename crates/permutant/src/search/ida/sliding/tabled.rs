//! A position measured by additive tables: by each partition, through one or two symmetries.

use std::sync::Arc;

use super::route::Route;
use super::sieve::{MOST_SEEDS, Seed, Sieve};
use super::tree::{BlankState, Position, SlideMeter, SlideRoot, SlideTree, SlideVisit};
use crate::heuristic::sliding::{
    CellMap, EntryAddress, Frame, MOST_CELLS, MOST_GROUPS, MOST_PARTITIONS, Slot, Tables,
    UnrankedTables,
};
use crate::runtime::{CpuLevel, Lane};
use crate::search::ida::round::RoundStop;

const MOST_LENSES: usize = 2 * MOST_PARTITIONS;
/// A node with no more moves than this to spare is left to the sieve.
const SIFTED_SLACK: u32 = 4;

/// A partition's tables, and a view of the board through which they are read.
type AdditiveLookup = (Arc<Tables>, CellMap);

#[derive(Debug)]
pub(super) struct AdditiveHeuristic {
    lenses: Vec<AdditiveLookup>,
    cpu: CpuLevel,
}

impl AdditiveHeuristic {
    pub fn new(partitions: &[Arc<Tables>], frame: &Frame, cpu: CpuLevel) -> Self {
        let lenses = |tables: &Arc<Tables>| {
            let views = [Some(frame.views[0]), second_view(tables, frame)];
            views.map(|view| Some((tables.clone(), view?)))
        };
        Self { lenses: partitions.iter().flat_map(lenses).flatten().collect(), cpu }
    }

    /// The tree for a start, given as the goal cell of the tile in each cell. `None` if the tables
    /// show that it has no solution.
    pub fn tree(self: &Arc<Self>, homes: &[u8], blank: usize) -> Option<Box<SlideTree<'static>>> {
        let groups = self.lenses.iter().map(|(tables, _)| tables.groups.len()).max()?;
        Some(match (groups, self.lenses.len()) {
            (..=2, 1) => Box::new(Tabled::<2, 1>::root(self, homes, blank)?),
            (..=2, 2) => Box::new(Tabled::<2, 2>::root(self, homes, blank)?),
            (3, 1) => Box::new(Tabled::<3, 1>::root(self, homes, blank)?),
            (3, 2) => Box::new(Tabled::<3, 2>::root(self, homes, blank)?),
            (4, 1) => Box::new(Tabled::<4, 1>::root(self, homes, blank)?),
            (4, 2) => Box::new(Tabled::<4, 2>::root(self, homes, blank)?),
            (..=4, _) => Box::new(Tabled::<4, MOST_LENSES>::root(self, homes, blank)?),
            (_, 1) => Box::new(Tabled::<8, 1>::root(self, homes, blank)?),
            (_, 2) => Box::new(Tabled::<8, 2>::root(self, homes, blank)?),
            _ => Box::new(Tabled::<8, MOST_LENSES>::root(self, homes, blank)?),
        })
    }
}

/// Of the symmetries, the one whose groups have the least in common with those of the first.
fn second_view(tables: &Tables, frame: &Frame) -> Option<CellMap> {
    let pairs_shared = |view: &CellMap| {
        let mut shared = [[0; MOST_GROUPS]; MOST_GROUPS];
        for cell in 0..frame.shape.cells() {
            let group =
                |view: &CellMap| tables.groups.iter().position(|g| (g >> view[cell]) & 1 == 1);
            if let (Some(first), Some(second)) = (group(&frame.views[0]), group(view)) {
                shared[first][second] += 1;
            }
        }
        shared.as_flattened().iter().map(|count| count * count).sum::<u32>()
    };
    let other = frame.views[1..].iter().copied().min_by_key(pairs_shared);
    other.filter(|other| pairs_shared(other) < pairs_shared(&frame.views[0]))
}

/// A position with at most `G` groups, seen through at most `V` lenses.
#[derive(Clone, Debug)]
struct Tabled<const G: usize, const V: usize> {
    heuristic: Arc<AdditiveHeuristic>,
    slots: [[Slot<Lane>; G]; V],
    sums: [u32; V],
}

impl<const G: usize, const V: usize> Tabled<G, V> {
    fn root(
        heuristic: &Arc<AdditiveHeuristic>,
        homes: &[u8],
        blank: usize,
    ) -> Option<SlideRoot<Self>> {
        let mut this =
            Self { heuristic: heuristic.clone(), slots: [[Slot::default(); G]; V], sums: [0; V] };
        for (index, (tables, view)) in heuristic.lenses.iter().enumerate() {
            let mut seen = [0; MOST_CELLS];
            for (cell, &home) in homes.iter().enumerate() {
                seen[usize::from(view[cell])] = view[usize::from(home)];
            }
            for group in 0..tables.groups.len() {
                let (slot, distance) = tables.measure(group, &seen[..homes.len()])?;
                this.slots[index][group] = slot;
                this.sums[index] += distance;
            }
        }
        Some(SlideRoot { parity: Some(this.sums[0] % 2), position: this, blank })
    }

    fn seed<const W: usize>(
        &self,
        lenses: [usize; W],
        at: BlankState,
        left: u8,
        route: Route,
    ) -> Seed<G, W> {
        let (slots, sums) =
            (lenses.map(|lens| self.slots[lens]), lenses.map(|lens| self.sums[lens]));
        Seed { slots, sums, at, left, route }
    }

    fn sieve<const W: usize>(
        &self,
        lenses: [usize; W],
        seeds: &[Seed<G, W>],
        meter: &mut SlideMeter<'_>,
        hit: SlideVisit<'_>,
    ) -> Result<(), RoundStop> {
        let AdditiveHeuristic { lenses: all, cpu } = &*self.heuristic;
        let (tables, views) = (lenses.map(|lens| &*all[lens].0), lenses.map(|lens| all[lens].1));
        if const { V > 2 && G <= UnrankedTables::MOST_GROUPS }
            && let Some(unranked) = all[0].0.unranked.get()
        {
            let readers = tables.map(|own| unranked.lookup(own));
            return cpu.run(Sieve { readers, views, seeds, meter, hit });
        }
        cpu.run(Sieve { readers: tables.map(Tables::lookup), views, seeds, meter, hit })
    }

    /// The highest lens, and the highest through another view if there is one. Partitions that
    /// share tables prune much the same nodes in the same view.
    fn best_pair(&self) -> [usize; 2] {
        let lenses = &self.heuristic.lenses;
        let first = (0..lenses.len()).rev().max_by_key(|&lens| self.sums[lens]).unwrap_or(0);
        let worth =
            |&lens: &usize| (lens != first, lenses[lens].1 != lenses[first].1, self.sums[lens]);
        [first, (0..lenses.len()).rev().max_by_key(worth).unwrap_or(0)]
    }

    /// Each lens costs the sieve as much as it saves, but which are the strongest changes only slowly
    /// along a walk. So all are read near the top of a tree, and each small subtree is sifted through
    /// its own best two. `heaps` gathers such subtrees for each pair.
    fn deal(
        &mut self,
        (mut at, left, route): (BlankState, u8, Route),
        (heaps, most_seeds): (&mut [[Vec<Seed<G, 2>>; V]; V], usize),
        meter: &mut SlideMeter<'_>,
        hit: SlideVisit<'_>,
    ) -> Result<(), RoundStop> {
        if left == 1
            || meter.round.weighting.most_estimate(left.into()) <= self.estimate() + SIFTED_SLACK
        {
            let pair = self.best_pair();
            let heap = &mut heaps[pair[0]][pair[1]];
            heap.push(self.seed(pair, at, left, route));
            if heap.len() == most_seeds {
                self.sieve(pair, heap, meter, hit)?;
                heap.clear();
            }
            return Ok(());
        }
        let automaton = meter.round.rules;
        while let Some((step, cursor)) = automaton.edges().take(&mut at.cursor) {
            meter.count(1)?;
            let blank = automaton.neighbours[at.blank][usize::from(step)];
            let undo = self.slide(blank, at.blank);
            if self.estimate() <= meter.round.weighting.most_estimate(u32::from(left) - 1) {
                self.deal(
                    (BlankState { blank, cursor }, left - 1, route.then(step)),
                    (heaps, most_seeds),
                    meter,
                    hit,
                )?;
            }
            self.undo(blank, at.blank, undo);
        }
        Ok(())
    }
}

impl<const G: usize, const V: usize> Position for Tabled<G, V> {
    /// The slots and the sums before.
    type Undo = ([[Slot<Lane>; G]; V], [u32; V]);

    fn estimate(&self) -> u32 {
        self.sums.into_iter().max().unwrap_or(0)
    }

    fn slide(&mut self, from: usize, to: usize) -> Self::Undo {
        let (before, lenses) = ((self.slots, self.sums), &self.heuristic.lenses);
        // All entries are asked for before any is read.
        let mut probes = [EntryAddress { byte: Lane(0), test: Lane(0) }; V];
        for ((slots, probe), (tables, view)) in self.slots.iter_mut().zip(&mut probes).zip(lenses) {
            let (lookup, [from, to]) =
                (tables.lookup(), [from, to].map(|cell| Lane(view[cell].into())));
            *probe = lookup.locate(lookup.begin_slide(slots, from, to));
            lookup.prefetch(probe.byte.0);
        }
        let views = self.slots.iter_mut().zip(&mut self.sums).zip(probes).zip(lenses);
        for (((slots, sum), probe), (tables, view)) in views {
            *sum =
                *sum + 2 * tables.lookup().finish_slide(slots, Lane(view[to].into()), probe).0 - 1;
        }
        before
    }

    fn undo(&mut self, _from: usize, _to: usize, undo: Self::Undo) {
        (self.slots, self.sums) = undo;
    }

    fn sift(
        &self,
        at: BlankState,
        left: u32,
        meter: &mut SlideMeter<'_>,
        hit: SlideVisit<'_>,
    ) -> Result<(), RoundStop> {
        let Ok(left @ 1..) = u8::try_from(left) else { return hit(&[], meter) };
        match V {
            1 => self.sieve([0], &[self.seed([0], at, left, Route::EMPTY)], meter, hit),
            2 => self.sieve([0, 1], &[self.seed([0, 1], at, left, Route::EMPTY)], meter, hit),
            _ => {
                let mut heaps = std::array::from_fn(|_| std::array::from_fn(|_| Vec::new()));
                // Long heaps keep the sieve's steps full. A thread has room for short ones unasked.
                let memory = meter
                    .round
                    .budget()
                    .reserve((V * V * MOST_SEEDS * size_of::<Seed<G, 2>>()) as u64);
                let most_seeds = if memory.is_ok() { MOST_SEEDS } else { MOST_SEEDS / 4 };
                self.clone().deal(
                    (at, left, Route::EMPTY),
                    (&mut heaps, most_seeds),
                    meter,
                    hit,
                )?;
                let heaps = heaps.as_flattened().iter().enumerate();
                heaps
                    .filter(|(_, heap)| !heap.is_empty())
                    .try_for_each(|(pair, heap)| self.sieve([pair / V, pair % V], heap, meter, hit))
            }
        }
    }
}
