//! The kernel that slides one tile at a time: with Manhattan distance and linear conflicts, and then
//! with additive pattern databases.

use std::sync::Arc;

use super::automaton::Automaton;
use super::geometric::{Geometric, Guide};
use super::ladder::{Holding, Stock};
use super::tabled::Gauge;
use super::tree::{Root, Tree};
use super::{Additive, GROWTH, Method, NODE_STEPS, Sliding, Wants, assignments};
use crate::bound::sliding::Split;
use crate::puzzle::{Label, Move};
use crate::resources::{Halt, Watch};
use crate::search::ida::{Kernel, Metric};
use crate::search::ledger::Steps;
use crate::search::policy::Demand;
use crate::search::round;

/// Measuring one start with the tables takes about as long as this many nodes.
const NODES_TO_MEASURE: f64 = 1000.0;
/// A larger board has more groups to follow, and indexes that miss the processor's caches.
const SMALL_BOARD: usize = 20;

pub(super) struct Slides<'a> {
    engine: &'a Sliding,
    tiles: Vec<Label>,
    blank: usize,
    method: Method,
    metric: Metric,
    automaton: Arc<Automaton>,
    targets: Vec<Target<'a>>,
}

/// One pattern of the goal.
struct Target<'a> {
    guide: Arc<Guide>,
    /// `None` if tables do not serve the goal.
    tables: Option<(Arc<Additive>, Holding<Split>)>,
    /// The search that the input must have earned before its starts are measured.
    least_steps: f64,
    trees: Vec<Box<Tree<'a>>>,
}

impl<'a> Slides<'a> {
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
            let held = |additive: Arc<Additive>| (additive.clone(), Holding::of(&additive.ladder));
            let tables = engine.additive(&wants, method).map(held);
            let guide = Arc::new(Guide::new(board, &engine.grid, wants));
            let root = Root {
                position: Geometric::new(&engine.grid, guide.clone(), tiles.clone()),
                blank,
                parity: home.and_then(|home| board.walk_parity(blank, home)),
            };
            let least_steps = (ways - 1.0) * NODES_TO_MEASURE / 2.0 * node_steps as f64;
            Target { guide, tables, least_steps, trees: vec![Box::new(root)] }
        };
        let mut targets: Vec<_> = patterns.into_iter().map(target).collect();
        let count = targets.len();
        Holding::share_out(
            targets.iter_mut().filter_map(|t| Some(&mut t.tables.as_mut()?.1)),
            count,
        );
        let metric = Metric::new(Steps::Slides, &[1], node_steps, GROWTH.sqrt());
        Self { engine, tiles, blank, method, metric, automaton: engine.pruner.current(), targets }
    }

    fn trees(
        &self,
        target: &Target<'_>,
        additive: &Additive,
        stock: &Stock<Split>,
    ) -> Vec<Box<Tree<'a>>> {
        let (Sliding { board, cpu, .. }, wants) = (self.engine, &target.guide.wants);
        let gauge = Arc::new(Gauge::new(stock, &additive.frame, *cpu));
        let ways = match self.method {
            Method::Kinds => vec![assignments::any(&self.tiles, wants)],
            _ => assignments::list(board, &self.tiles, wants),
        };
        ways.iter().filter_map(|homes| gauge.tree(homes, self.blank)).collect()
    }
}

impl Kernel for Slides<'_> {
    type Rules = Automaton;

    fn metric(&self) -> &Metric {
        &self.metric
    }

    fn improve(&mut self, demand: Demand, watch: Watch<'_>) -> Result<Option<f64>, Halt> {
        let Sliding { board, context, pruner, .. } = self.engine;
        let mut left = None;
        for index in 0..self.targets.len() {
            let Target { tables, least_steps, .. } = &mut self.targets[index];
            if let Some((additive, holding)) = tables
                && demand.spent + demand.next >= *least_steps
                && let Some((stock, share)) = holding.improve(demand, context, watch)?
            {
                let additive = additive.clone();
                self.targets[index].trees = self.trees(&self.targets[index], &additive, &stock);
                *left.get_or_insert(1.0) -= (1.0 - share) / self.targets.len() as f64;
            }
        }
        let automaton = pruner.automaton(demand.times(left.unwrap_or(1.0)), board, context, watch);
        let is_same = Arc::ptr_eq(&automaton, &self.automaton);
        self.automaton = automaton;
        Ok(left.or((!is_same).then_some(1.0)))
    }

    fn with_trees<T>(
        &self,
        search: impl FnOnce(&Automaton, &[&dyn round::Tree<Automaton>]) -> T,
    ) -> T {
        let trees = self.targets.iter().flat_map(|target| &target.trees);
        search(&self.automaton, &Vec::from_iter(trees.map(|tree| &**tree as &Tree<'_>)))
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

    fn record(&self, steps: f64) {
        self.engine.pruner.record(steps);
        self.targets
            .iter()
            .flat_map(|target| &target.tables)
            .for_each(|(_, held)| held.record(steps));
    }
}
