//! Iterative-deepening A* for a board with one blank. It starts with a bound that needs no table,
//! and between rounds takes up larger tables and automata as the work earns them.

mod assignments;
mod automaton;
mod kernel;
mod manhattan;
mod method;
mod non_additive;
mod pruner;
mod route;
mod sieve;
mod tabled;
#[cfg(test)]
mod tests;
mod tier;
mod tiers;
mod tree;

use std::sync::{Arc, Mutex, OnceLock};

use super::round::Grain;
use super::{Ida, IdaKernel};
use crate::analysis::SlidingBoard;
use crate::error::Result;
use crate::heuristic::sliding::{BoardShape, Frame, MOST_CELLS, Split, TableSpec};
use crate::options::Context;
use crate::puzzle::{Goal, Label};
use crate::resources::Deadline;
use crate::runtime::{CpuLevel, lock};
use crate::search::{Query, Run};
use crate::table::CachedTable;
use automaton::MOST_NEIGHBOURS;
use kernel::SlidingKernel;
use manhattan::Grid;
use method::Method;
use non_additive::NonAdditive;
use pruner::Pruner;
use tiers::{TableTiers, TiersByGoal};

/// What a node of the 15-puzzle takes, with additive tables.
const NODE_STEPS: u64 = 12;
/// The most cells in all the states that wildcards are spelt out to.
const MOST_WILDCARD_CELLS: usize = 1 << 16;
/// About how many times larger each round is than the last, at most.
const GROWTH: f64 = 7.0;

/// Shared by all the threads of a solver.
#[derive(Debug)]
pub(crate) struct Sliding {
    board: Arc<SlidingBoard>,
    context: Arc<Context>,
    grid: Grid,
    pruner: Pruner,
    /// For each cell in which a goal may have the blank; empty if the board can have no additive
    /// tables.
    homes: Vec<OnceLock<Arc<Additive>>>,
    /// Cells that a symmetry exchanges share one.
    all_tiers: TiersByGoal<BoardShape, Split>,
    non_additive: Option<NonAdditive>,
    grain: Grain,
    cpu: CpuLevel,
    latest: Mutex<Option<(Goal, Option<Arc<SlidingGoal>>)>>,
}

/// A goal, as the engine searches for it.
#[derive(Debug)]
pub(crate) struct SlidingGoal {
    /// Whether the engine should be faster for it than search from both ends.
    pub suits: bool,
    method: Method,
    patterns: Vec<Wants>,
}

/// The additive tables for a pattern, and how the board lies in them.
#[derive(Debug)]
struct Additive {
    frame: Frame,
    tiers: Arc<TableTiers<Split>>,
}

/// What a goal has in each cell; `None` for a `?`.
type Wants = Vec<Option<Label>>;

impl Sliding {
    pub fn new(board: &Arc<SlidingBoard>, context: &Arc<Context>) -> Option<Self> {
        let non_additive = NonAdditive::new(board);
        if !board.has_one_blank()
            || board.neighbours.iter().any(|n| n.len() > MOST_NEIGHBOURS)
            || (board.slides_lines() && non_additive.is_none())
        {
            return None;
        }
        let adds_up = (2..=MOST_CELLS).contains(&board.cells())
            && board.is_bipartite()
            && board.is_connected();
        let homes = if adds_up { board.cells() } else { 0 };
        Some(Self {
            board: board.clone(),
            context: context.clone(),
            grid: Grid::of(board),
            pruner: Pruner::new(board),
            homes: (0..homes).map(|_| OnceLock::new()).collect(),
            all_tiers: TiersByGoal::default(),
            non_additive,
            grain: Grain::default(),
            cpu: CpuLevel::best(),
            latest: Mutex::default(),
        })
    }

    /// `None` unless the method has additive tables.
    fn additive(&self, wants: &[Option<Label>], method: Method) -> Option<Arc<Additive>> {
        let home = wants.iter().position(|&want| want == Some(self.board.blank))?;
        let with_tiers = |frame: Frame| {
            let tiers = self.all_tiers.get(&frame.shape, || Split::specs(&frame.shape));
            Arc::new(Additive { frame, tiers })
        };
        let frame = || Frame::new(&self.board.neighbours, home);
        match method {
            Method::Ways => Some(self.homes[home].get_or_init(|| with_tiers(frame())).clone()),
            Method::Kinds => {
                Some(with_tiers(frame().with_alike(&assignments::kinds(&self.board, wants)?)))
            }
            Method::NonAdditive | Method::Distances => None,
        }
    }

    /// Or why it cannot take `goal`.
    pub fn aim(&self, goal: &Goal) -> Result<Arc<SlidingGoal>, &'static str> {
        let latest = &mut *lock(&self.latest);
        if latest.as_ref().is_none_or(|latest| latest.0 != *goal) {
            let exact = match goal.wildcards {
                0 => Some(goal.clone()),
                _ => goal.without_wildcards(
                    &self.board.puzzle,
                    MOST_WILDCARD_CELLS / self.board.cells(),
                ),
            };
            let aim = |exact: Goal| {
                let method = self.method(&exact);
                Arc::new(SlidingGoal {
                    suits: self.suits(&exact),
                    patterns: self.patterns(&exact, method),
                    method,
                })
            };
            *latest = Some((goal.clone(), exact.map(aim)));
        }
        latest
            .as_ref()
            .and_then(|latest| latest.1.clone())
            .ok_or("the wildcards allow too many goals")
    }

    /// The goal must be within reach.
    pub fn start<'a>(&'a self, goal: Arc<SlidingGoal>, query: Query<'a>) -> Box<dyn Run + 'a> {
        let method = goal.method;
        let input = move || {
            let tiles: Vec<Label> = query.start.pieces.iter().map(|piece| piece.label).collect();
            let mut patterns = goal.patterns.clone();
            if patterns.len() > 1 {
                patterns.retain(|wants| self.board.can_reach(&tiles, wants, self.board.blank));
            }
            (tiles, patterns)
        };
        match self.non_additive.as_ref().filter(|_| method == Method::NonAdditive) {
            Some(non_additive) => self.run(query, move || {
                let (tiles, patterns) = input();
                non_additive.kernel(&tiles, patterns, &self.context)
            }),
            None => self.run(query, move || {
                let (tiles, patterns) = input();
                SlidingKernel::new(self, tiles, patterns, method)
            }),
        }
    }

    fn run<'a, K: IdaKernel + 'a>(
        &'a self,
        query: Query<'a>,
        kernel: impl Fn() -> K + 'a,
    ) -> Box<dyn Run + 'a> {
        let mut ida = Ida::new(&self.context, query, move |_| Ok(Ok(kernel())));
        ida.grain = self.grain;
        Box::new(ida)
    }

    pub fn build_tables(
        &self,
        goal: &SlidingGoal,
        deadline: Deadline<'_>,
    ) -> Result<Vec<CachedTable>> {
        let (method, patterns) = (goal.method, goal.patterns.iter());
        match self.non_additive.as_ref().filter(|_| method == Method::NonAdditive) {
            Some(non_additive) => {
                self.build_each(patterns.map(|wants| non_additive.tiers(wants).0), deadline)
            }
            None => {
                let additives = patterns.filter_map(|wants| self.additive(wants, method));
                self.build_each(additives.map(|additive| additive.tiers.clone()), deadline)
            }
        }
    }

    fn build_each<R: TableSpec>(
        &self,
        all_tiers: impl Iterator<Item = Arc<TableTiers<R>>>,
        deadline: Deadline<'_>,
    ) -> Result<Vec<CachedTable>> {
        let (mut built, mut cached) = (Vec::new(), Vec::new());
        for tiers in all_tiers {
            if !built.iter().any(|known| Arc::ptr_eq(known, &tiers)) {
                cached.extend(tiers.build_all(&self.context, deadline)?);
                built.push(tiers);
            }
        }
        Ok(cached)
    }
}
