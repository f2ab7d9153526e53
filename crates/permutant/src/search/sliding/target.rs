//! One pattern of a goal, searched with distances and conflicts, and then with additive tables.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::automaton::Automaton;
use super::deepening::Target;
use super::geometric::{Geometric, Guide};
use super::ladder::{Demand, Stock};
use super::tabled::Gauge;
use super::tree::{Root, Tree};
use super::{Additive, Method, Sliding, assignments};
use crate::bound::sliding::Split;
use crate::puzzle::Label;
use crate::resources::{Halt, Watch};
use crate::search::round;

/// Measuring one start with the tables takes about as long as this many nodes.
const NODES_TO_MEASURE: f64 = 1000.0;
const SMALL_BOARD: usize = 20;

pub(super) struct Quarry<'a> {
    engine: &'a Sliding,
    tiles: &'a [Label],
    blank: usize,
    guide: Arc<Guide>,
    /// `None` if tables do not serve the goal.
    additive: Option<Arc<Additive>>,
    method: Method,
    /// The search that the input must have earned before its starts are measured.
    least_effort: u64,
    stock: Option<Stock<Split>>,
    trees: Vec<Box<Tree<'a>>>,
}

impl<'a> Quarry<'a> {
    pub fn new(
        engine: &'a Sliding,
        tiles: &'a [Label],
        blank: usize,
        wants: Vec<Option<Label>>,
        method: Method,
    ) -> Self {
        let board = &*engine.board;
        let home = wants.iter().position(|&want| want == Some(board.blank));
        let ways = if method == Method::Ways { assignments::count(board, &wants).0 } else { 1.0 };
        let additive = engine.additive(&wants, method);
        let guide = Arc::new(Guide::new(board, &engine.grid, wants));
        let root = Root {
            position: Geometric::new(&engine.grid, guide.clone(), tiles.to_vec()),
            blank,
            parity: home.and_then(|home| board.walk_parity(blank, home)),
        };
        let least_effort = ((ways - 1.0) * NODES_TO_MEASURE / 2.0) as u64;
        Self {
            engine,
            tiles,
            blank,
            guide,
            additive,
            method,
            least_effort,
            stock: None,
            trees: vec![Box::new(root)],
        }
    }

    /// A large board has more groups to follow, and indexes that miss the processor's caches.
    fn node_cost(&self) -> u64 {
        if self.engine.board.cells() > SMALL_BOARD { 3 } else { 1 }
    }
}

impl Target<Automaton> for Quarry<'_> {
    fn trees<'t>(&'t self) -> impl Iterator<Item = &'t dyn round::Tree<Automaton>>
    where
        Automaton: 't,
    {
        self.trees.iter().map(|tree| &**tree as &Tree<'_>)
    }

    fn take_up_tables(&mut self, demand: Demand, watch: Watch<'_>) -> Result<bool, Halt> {
        let Sliding { board, context, cpu, .. } = self.engine;
        let Some(Additive { frame, ladder }) =
            self.additive.as_deref().filter(|_| demand.own >= self.least_effort)
        else {
            return Ok(false);
        };
        let demand = demand.times(self.node_cost());
        let Some(stock) = ladder.tables_after(self.stock.as_ref(), demand, context, watch)? else {
            return Ok(false);
        };
        let gauge = Arc::new(Gauge::new(&stock, frame, *cpu));
        let ways = match self.method {
            Method::Kinds => vec![assignments::any(self.tiles, &self.guide.wants)],
            _ => assignments::list(board, self.tiles, &self.guide.wants),
        };
        self.trees = ways.iter().filter_map(|homes| gauge.tree(homes, self.blank)).collect();
        self.stock = Some(stock);
        Ok(true)
    }

    fn charge(&self, nodes: u64) {
        if let Some(additive) = &self.additive {
            additive.ladder.spent.fetch_add(self.node_cost() * nodes, Relaxed);
        }
    }
}
