//! Iterative-deepening A* for a board with one blank. It starts with a bound that needs no table,
//! and between rounds takes up larger tables and automata as the work earns them.

mod assignments;
mod automaton;
mod geometric;
mod ladder;
mod pruner;
mod route;
mod sieve;
mod tabled;
mod target;
#[cfg(test)]
mod tests;
mod tree;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::round::{Grain, Round};
use super::{Finding, Query};
use crate::analysis::SlidingBoard;
use crate::bound::sliding::{Frame, MOST_CELLS};
use crate::error::Result;
use crate::options::Context;
use crate::puzzle::{Goal, Label, Move, Pattern};
use crate::resources::{Activity, Halt, Watch};
use crate::sys::CpuLevel;
use crate::table::CachedTable;
use automaton::MOST_NEIGHBOURS;
use geometric::Grid;
use ladder::{Demand, Ladder};
use pruner::Pruner;
use route::Route;
use target::Target;

/// Tables serve a goal that the tiles can meet in at most this many ways.
const MOST_WAYS: f64 = 6000.0;
/// Search from both ends does better up to this many states, unless the goal is a single state of
/// a board on which every tile can get anywhere.
const FEW_STATES: f64 = 2e7;
/// It also beats the bound that needs no table up to this many.
const SOME_STATES: f64 = 7e10;
/// The inputs that wait may count for at most this much, as the first few are a poor sample.
const MOST_LEVERAGE: u64 = 16;

/// Shared by all the threads of a solver.
#[derive(Debug)]
pub(crate) struct Sliding {
    board: Arc<SlidingBoard>,
    context: Arc<Context>,
    grid: Grid,
    pruner: Pruner,
    /// For each cell in which a goal may have the blank; empty if the board can have no tables.
    frames: Vec<OnceLock<(Frame, Arc<Ladder>)>>,
    /// Cells that a symmetry exchanges share one.
    ladders: Mutex<Vec<Arc<Ladder>>>,
    inputs: AtomicU64,
    grain: Grain,
    cpu: CpuLevel,
}

impl Sliding {
    pub fn new(board: &Arc<SlidingBoard>, context: &Arc<Context>) -> Option<Self> {
        if !board.has_one_blank() || board.neighbours.iter().any(|n| n.len() > MOST_NEIGHBOURS) {
            return None;
        }
        let has_tables = (2..=MOST_CELLS).contains(&board.cells())
            && board.is_bipartite()
            && board.is_connected();
        let frames = if has_tables { board.cells() } else { 0 };
        Some(Self {
            board: board.clone(),
            context: context.clone(),
            grid: Grid::of(board),
            pruner: Pruner::new(board),
            frames: (0..frames).map(|_| OnceLock::new()).collect(),
            ladders: Mutex::default(),
            inputs: 0.into(),
            grain: Grain::default(),
            cpu: CpuLevel::best(),
        })
    }

    /// Whether this engine should be faster for `goal` than search from both ends.
    pub fn suits(&self, goal: &Goal) -> bool {
        let (ways, states) = self.measure(goal);
        let (reachable, has_tables) = (self.board.most_states(), self.has_tables_for(ways));
        match states.min(reachable) {
            // With no ring, the distances are exact, and a long board's states are too wide to keep.
            _ if !has_tables && ways == 1.0 && reachable <= self.board.cells() as f64 => true,
            ..=FEW_STATES => has_tables && ways == 1.0 && 3.0 * reachable > states,
            states => has_tables || states > SOME_STATES,
        }
    }

    /// The ways in which the tiles can meet `goal`, and the arrangements that it tells apart.
    fn measure(&self, goal: &Goal) -> (f64, f64) {
        let counts = goal.patterns.iter().map(|p| assignments::count(&self.board, &wants(p)));
        counts.fold((0.0, 0.0), |all, (ways, states)| (all.0 + ways, states.max(all.1)))
    }

    fn has_tables_for(&self, ways: f64) -> bool {
        !self.frames.is_empty() && ways <= MOST_WAYS
    }

    fn frame(&self, home: usize) -> &(Frame, Arc<Ladder>) {
        self.frames[home].get_or_init(|| {
            let frame = Frame::new(&self.board.neighbours, home);
            let mut ladders = self.ladders.lock().unwrap_or_else(PoisonError::into_inner);
            let known = ladders.iter().find(|ladder| ladder.shape == frame.shape).cloned();
            let ladder = known.unwrap_or_else(|| {
                ladders.push(Arc::new(Ladder::new(frame.shape.clone())));
                ladders[ladders.len() - 1].clone()
            });
            (frame, ladder)
        })
    }

    /// The goal's patterns, and whether tables serve them. Tables need the blank's cell, so for
    /// them a pattern that leaves it open becomes one for each `?`.
    fn patterns(&self, goal: &Goal) -> (Vec<Vec<Option<Label>>>, bool) {
        let (blank, has_tables) =
            (Some(self.board.blank), self.has_tables_for(self.measure(goal).0));
        let mut patterns = Vec::new();
        for wants in goal.patterns.iter().map(wants) {
            if !has_tables || wants.contains(&blank) {
                patterns.push(wants);
                continue;
            }
            for cell in (0..wants.len()).filter(|&cell| wants[cell].is_none()) {
                patterns.push([&wants[..cell], &[blank], &wants[cell + 1..]].concat());
            }
        }
        (patterns, has_tables)
    }

    /// The goal must have no wildcards, and be within reach.
    pub fn solve(&self, query: Query<'_>) -> Finding {
        let tiles: Vec<Label> = query.start.pieces.iter().map(|piece| piece.label).collect();
        let blank = tiles.iter().position(|&tile| tile == self.board.blank).unwrap_or(0);
        let (mut patterns, has_tables) = self.patterns(query.goal);
        if patterns.len() > 1 {
            patterns.retain(|wants| self.board.can_reach(&tiles, wants, self.board.blank));
        }
        let target = |wants| Target::new(self, &tiles, blank, wants, has_tables);
        let mut targets: Vec<Target<'_>> = patterns.into_iter().map(target).collect();
        let mut bound = 0;
        match self.deepen(&mut targets, &mut bound, query) {
            Ok(walks) => {
                Finding::Solved(walks.iter().map(|steps| self.moves(blank, steps)).collect())
            }
            Err(halt) => Finding::Halted { halt, lower_bound: bound.into() },
        }
    }

    /// Raises `bound`, below which there is no solution, until there is one.
    fn deepen(
        &self,
        targets: &mut [Target<'_>],
        bound: &mut u32,
        Query { waiting, watch, .. }: Query<'_>,
    ) -> Result<Vec<Vec<u8>>, Halt> {
        let context = &*self.context;
        let started = self.inputs.fetch_add(1, Relaxed) + 1;
        let leverage = (1 + waiting as u64 / started).min(MOST_LEVERAGE);
        let mut demand = Demand { next: 0, own: 0, leverage };
        let (mut spent, mut last) = (0, 0);
        let raise = |targets: &[Target<'_>], bound: &mut u32| {
            let least = targets.iter().flat_map(Target::trees).map(|tree| tree.least_bound(*bound));
            *bound = least.min().unwrap_or(*bound);
            if u64::from(*bound) > watch.most_cost { Err(Halt::Depth) } else { Ok(()) }
        };
        loop {
            raise(targets, bound)?;
            let mut climbed = false;
            for target in targets.iter_mut() {
                climbed |= target.take_up_tables(demand, watch)?;
            }
            if climbed {
                raise(targets, bound)?;
                (demand.next, last) = (demand.next / 8, 0);
            }
            if targets.iter().flat_map(Target::trees).next().is_none() {
                return Ok(Vec::new());
            }
            watch.control.report(Activity::Searching, (*bound).into());
            let automaton = self.pruner.automaton(demand, &self.board, context, watch);
            let round = Round::new(&*automaton, *bound, context, watch)?;
            let (found, nodes) =
                round.run(targets.iter().flat_map(Target::trees), demand.next, self.grain);
            self.pruner.spent.fetch_add(nodes, Relaxed);
            targets.iter().for_each(|target| target.charge(nodes / targets.len() as u64));
            let found = found?;
            if !found.is_empty() {
                return Ok(found);
            }
            spent += nodes;
            demand.next = nodes * nodes.checked_div(last).unwrap_or(6).clamp(2, 8);
            (demand.own, last) = (spent + demand.next, nodes);
            *bound += 1;
        }
    }

    fn moves(&self, mut blank: usize, steps: &[u8]) -> Vec<Move> {
        let make = |&step: &u8| {
            let made = self.board.moves[blank][usize::from(step)];
            blank = self.board.neighbours[blank][usize::from(step)];
            made
        };
        steps.iter().map(make).collect()
    }

    pub fn build_tables(&self, goal: &Goal, watch: Watch<'_>) -> Result<Vec<CachedTable>> {
        let (patterns, has_tables) = self.patterns(goal);
        let home = |wants: &Vec<_>| wants.iter().position(|&want| want == Some(self.board.blank));
        let mut ladders: Vec<&Arc<Ladder>> = Vec::new();
        let mut cached = Vec::new();
        for (_, ladder) in
            patterns.iter().filter(|_| has_tables).filter_map(home).map(|h| self.frame(h))
        {
            if !ladders.iter().any(|known| Arc::ptr_eq(known, ladder)) {
                ladders.push(ladder);
                cached.extend(ladder.build_all(&self.context, watch)?);
            }
        }
        Ok(cached)
    }
}

fn wants(pattern: &Pattern) -> Vec<Option<Label>> {
    pattern.iter().map(|want| want.label()).collect()
}
