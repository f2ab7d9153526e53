//! The kernel that slides one tile at a time: with Manhattan distance and linear conflicts, and then
//! with additive pattern databases.

use std::sync::Arc;

use super::automaton::SlideAutomaton;
use super::manhattan::{GoalCells, Manhattan};
use super::tabled::AdditiveHeuristic;
use super::tiers::{Holding, TableSet};
use super::tree::{SlideRoot, SlideTree};
use super::{Additive, GROWTH, Method, NODE_STEPS, Sliding, Wants, assignments};
use crate::heuristic::sliding::Split;
use crate::puzzle::{Label, Move};
use crate::resources::{Deadline, Halt};
use crate::search::ida::round;
use crate::search::ida::{IdaKernel, Units, WorkLeft};
use crate::search::policy::Demand;
use crate::search::subtree_log::Steps;

/// Measuring one start with the tables takes about as long as this many nodes.
const NODES_TO_MEASURE: f64 = 1000.0;
/// A larger board has more groups to follow, and indexes that miss the processor's caches.
const SMALL_BOARD: usize = 20;

pub(super) struct SlidingKernel<'a> {
    engine: &'a Sliding,
    tiles: Vec<Label>,
    blank: usize,
    method: Method,
    units: Units,
    automaton: Arc<SlideAutomaton>,
    targets: Vec<PatternTrees<'a>>,
}

/// One pattern of the goal.
struct PatternTrees<'a> {
    goal: Arc<GoalCells>,
    /// `None` if tables do not serve the goal.
    tables: Option<(Arc<Additive>, Holding<Split>)>,
    /// The search that the input must have earned before its starts are measured.
    least_steps: f64,
    trees: Vec<Box<SlideTree<'a>>>,
}

impl<'a> SlidingKernel<'a> {
    pub fn new(
        engine: &'a Sliding,
        tiles: Vec<Label>,
        patterns: Vec<Wants>,
        method: Method,
    ) -> Self {
        let (board, blank) = (&*engine.board, engine.board.blank_in(&tiles));
        let node_steps = NODE_STEPS * if board.cells() > SMALL_BOARD { 3 } else { 1 };
        let target = |wants: Wants| {
            let home = wants.iter().position(|&want| want == Some(board.blank));
            let ways =
                if method == Method::Ways { assignments::count(board, &wants).0 } else { 1.0 };
            let held = |additive: Arc<Additive>| (additive.clone(), Holding::of(&additive.tiers));
            let tables = engine.additive(&wants, method).map(held);
            let goal = Arc::new(GoalCells::new(board, &engine.grid, wants));
            let root = SlideRoot {
                position: Manhattan::new(&engine.grid, goal.clone(), tiles.clone()),
                blank,
                parity: home.and_then(|home| board.walk_parity(blank, home)),
            };
            let least_steps = (ways - 1.0) * NODES_TO_MEASURE / 2.0 * node_steps as f64;
            PatternTrees { goal, tables, least_steps, trees: vec![Box::new(root)] }
        };
        let mut targets: Vec<_> = patterns.into_iter().map(target).collect();
        let count = targets.len();
        Holding::share_out(
            targets.iter_mut().filter_map(|t| Some(&mut t.tables.as_mut()?.1)),
            count,
        );
        let units = Units::new(Steps::Slides, &[1], node_steps, GROWTH.sqrt());
        Self { engine, tiles, blank, method, units, automaton: engine.pruner.current(), targets }
    }

    fn trees(
        &self,
        target: &PatternTrees<'_>,
        additive: &Additive,
        set: &TableSet<Split>,
    ) -> Vec<Box<SlideTree<'a>>> {
        let (Sliding { board, cpu, .. }, wants) = (self.engine, &target.goal.wants);
        let heuristic = Arc::new(AdditiveHeuristic::new(set, &additive.frame, *cpu));
        let ways = match self.method {
            Method::Kinds => vec![assignments::any(&self.tiles, wants)],
            _ => assignments::list(board, &self.tiles, wants),
        };
        ways.iter().filter_map(|homes| heuristic.tree(homes, self.blank)).collect()
    }
}

impl IdaKernel for SlidingKernel<'_> {
    type Rules = SlideAutomaton;

    fn units(&self) -> &Units {
        &self.units
    }

    fn improve(
        &mut self,
        demand: Demand,
        deadline: Deadline<'_>,
    ) -> Result<Option<WorkLeft>, Halt> {
        let Sliding { board, context, pruner, .. } = self.engine;
        let mut left = None;
        for index in 0..self.targets.len() {
            let PatternTrees { tables, least_steps, .. } = &mut self.targets[index];
            if let Some((additive, holding)) = tables
                && demand.spent + demand.next >= *least_steps
                && let Some((set, share)) = holding.improve(demand, context, deadline)?
            {
                let additive = additive.clone();
                self.targets[index].trees = self.trees(&self.targets[index], &additive, &set);
                *left.get_or_insert(1.0) -= (1.0 - share) / self.targets.len() as f64;
            }
        }
        for (_, holding) in
            self.targets.iter().flat_map(|own| &own.tables).filter(|_| left.is_none())
        {
            holding.unrank(demand, context, deadline)?;
        }
        let automaton =
            pruner.automaton(demand.times(left.unwrap_or(1.0)), board, context, deadline);
        let is_same = Arc::ptr_eq(&automaton, &self.automaton);
        self.automaton = automaton;
        Ok(left.or((!is_same).then_some(1.0)).map(WorkLeft::Share))
    }

    fn with_trees<T>(
        &self,
        search: impl FnOnce(&SlideAutomaton, &[&dyn round::Tree<SlideAutomaton>]) -> T,
    ) -> T {
        let trees = self.targets.iter().flat_map(|target| &target.trees);
        search(&self.automaton, &Vec::from_iter(trees.map(|tree| &**tree as &SlideTree<'_>)))
    }

    fn is_weighted(&self) -> bool {
        true
    }

    fn moves(&self, walk: &[u8]) -> Vec<Move> {
        let (board, mut blank) = (&self.engine.board, self.blank);
        let make = |&step: &u8| {
            let made = board.moves[blank][usize::from(step)];
            blank = board.neighbours[blank][usize::from(step)];
            made
        };
        walk.iter().map(make).collect()
    }

    fn spending(&self) -> u64 {
        self.targets.iter().flat_map(|target| &target.tables).map(|(_, held)| held.spending()).sum()
    }

    fn finished(&self) -> usize {
        self.engine.pruner.policy.finished()
    }

    fn record(&self, steps: f64) {
        self.engine.pruner.policy.record(steps);
        self.targets
            .iter()
            .flat_map(|target| &target.tables)
            .for_each(|(_, held)| held.record(steps));
    }
}
