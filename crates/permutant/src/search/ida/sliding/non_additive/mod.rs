//! Search with [non-additive tables](crate::heuristic::sliding::non-additive), on a connected board of up to 32
//! cells whose moves slide one tile or a whole line.

mod graph;
mod root;
#[cfg(test)]
mod tests;
mod transpositions;
mod walk;

use std::sync::{Arc, OnceLock, PoisonError};

use super::tiers::{Holding, TableTiers, TiersByGoal};
use super::{GROWTH, NODE_STEPS, Wants};
use crate::analysis::SlidingBoard;
use crate::heuristic::sliding::non_additive::{Aim, NonAdditiveLookup, TilePattern};
use crate::heuristic::sliding::{CellMap, Frame, MOST_CELLS};
use crate::options::Context;
use crate::puzzle::{Label, Move};
use crate::resources::{Deadline, Halt};
use crate::search::ida::round::Tree;
use crate::search::ida::{IdaKernel, Units, WorkLeft};
use crate::search::policy::Demand;
use crate::search::subtree_log::Steps;
use graph::LegGraph;
use root::{LegProblem, LegRoot};
use transpositions::{Packing, TranspositionTable};

#[derive(Debug)]
pub(super) struct NonAdditive {
    board: Arc<SlidingBoard>,
    graph: OnceLock<LegGraph>,
    all_tiers: TiersByGoal<Aim, TilePattern>,
}

impl NonAdditive {
    pub fn new(board: &Arc<SlidingBoard>) -> Option<Self> {
        let fits = (2..=MOST_CELLS).contains(&board.cells()) && board.is_connected();
        fits.then(|| Self {
            board: board.clone(),
            graph: OnceLock::new(),
            all_tiers: TiersByGoal::default(),
        })
    }

    fn graph(&self) -> &LegGraph {
        self.graph.get_or_init(|| LegGraph::new(&self.board))
    }

    fn aim(&self, wants: &[Option<Label>]) -> (Aim, Vec<CellMap>) {
        let SlidingBoard { puzzle, blank, neighbours, .. } = &*self.board;
        // If the blank may end anywhere, it most likely ends among the other open cells.
        let cell_for = |want| wants.iter().rposition(|&its| its == want);
        let home = cell_for(Some(*blank)).or(cell_for(None)).unwrap_or(0);
        let count = |label| puzzle.pieces().info(label).count;
        Aim::new(&Frame::new(neighbours, home), &self.graph().lines, wants, *blank, &count)
    }

    /// The tables for a pattern, and the views of the board in which they fit it.
    pub fn tiers(&self, wants: &[Option<Label>]) -> (Arc<TableTiers<TilePattern>>, Vec<CellMap>) {
        let (aim, views) = self.aim(wants);
        (self.all_tiers.get(&aim, || aim.specs()), views)
    }

    /// Makes the tables of this size those of the pattern for good.
    #[cfg(test)]
    pub fn pin(&self, wants: &[Option<Label>], size: usize, context: &Context) {
        use crate::heuristic::sliding::TableSpec;
        let build =
            |pattern: &TilePattern| pattern.build(&[], context, context.deadline()).unwrap();
        self.tiers(wants).0.pin(self.aim(wants).0.patterns(size).iter().map(build));
    }

    fn field(&self, tiles: &[Label], wants: Wants, context: &Context) -> Arc<LegProblem<'_>> {
        Arc::new(LegProblem {
            graph: self.graph(),
            tiles: tiles.to_vec(),
            blank: self.board.blank_in(tiles),
            packing: Packing::new(tiles, &wants, self.board.blank),
            wants,
            transpositions: None.into(),
            keeps_twins: context.most_solutions() > 1,
        })
    }

    /// Each pattern must be within reach.
    pub fn kernel<'a>(
        &'a self,
        tiles: &[Label],
        patterns: Vec<Wants>,
        context: &'a Context,
    ) -> Legs<'a> {
        let target = |wants: Wants| {
            let (tiers, views) = self.tiers(&wants);
            let field = self.field(tiles, wants, context);
            let roots = LegRoot::all(&field, Vec::new());
            PatternRoots { field, holding: Holding::of(&tiers), views, roots }
        };
        let mut targets: Vec<_> = patterns.into_iter().map(target).collect();
        let count = targets.len();
        Holding::share_out(targets.iter_mut().map(|target| &mut target.holding), count);
        let growth = if self.board.slides_lines() { GROWTH } else { GROWTH.sqrt() };
        let units = Units::new(Steps::Legs, &[1], 3 * NODE_STEPS, growth);
        Legs { context, units, targets }
    }
}

/// The kernel whose moves are [legs](graph::Leg).
pub(super) struct Legs<'a> {
    context: &'a Context,
    units: Units,
    targets: Vec<PatternRoots<'a>>,
}

/// One pattern of the goal.
struct PatternRoots<'a> {
    field: Arc<LegProblem<'a>>,
    holding: Holding<TilePattern>,
    views: Vec<CellMap>,
    roots: Vec<LegRoot<'a>>,
}

impl IdaKernel for Legs<'_> {
    type Rules = ();

    fn units(&self) -> &Units {
        &self.units
    }

    fn improve(
        &mut self,
        demand: Demand,
        deadline: Deadline<'_>,
    ) -> Result<Option<WorkLeft>, Halt> {
        let (mut left, count) = (None, self.targets.len() as f64);
        for PatternRoots { field, holding, views, roots } in &mut self.targets {
            if let Some((set, share)) = holding.improve(demand, self.context, deadline)? {
                *roots = LegRoot::all(field, NonAdditiveLookup::all(&set, views, &field.wants));
                *left.get_or_insert(1.0) -= (1.0 - share) / count;
            }
            if field.packing.is_some() {
                let transpositions =
                    &mut *field.transpositions.write().unwrap_or_else(PoisonError::into_inner);
                let nodes = demand.next as u64 / self.units.node_steps;
                if let Some(larger) =
                    TranspositionTable::grown(transpositions.as_ref(), nodes, &self.context.budget)
                {
                    *transpositions = Some(larger);
                }
            }
        }
        Ok(left.map(WorkLeft::Share))
    }

    fn with_trees<T>(&self, search: impl FnOnce(&(), &[&dyn Tree]) -> T) -> T {
        let roots = self.targets.iter().flat_map(|target| &target.roots);
        search(&(), &Vec::from_iter(roots.map(|root| root as &dyn Tree)))
    }

    fn moves(&self, walk: &[u8]) -> Vec<Move> {
        let LegProblem { graph, blank, .. } = *self.targets[0].field;
        graph.follow(blank, walk).map(|leg| graph.leg(leg).made).collect()
    }

    fn spending(&self) -> u64 {
        self.targets.iter().map(|target| target.holding.spending()).sum()
    }

    fn record(&self, steps: f64) {
        self.targets.iter().for_each(|target| target.holding.record(steps));
    }
}
