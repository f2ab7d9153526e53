//! One pattern of a goal, with the trees that are searched for it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::geometric::{Geometric, Guide};
use super::ladder::{Demand, Ladder};
use super::tabled::Gauge;
use super::tree::{Root, Tree};
use super::{Sliding, assignments};
use crate::bound::sliding::{Frame, Tables};
use crate::puzzle::Label;
use crate::resources::{Halt, Watch};

/// Measuring one start with the tables takes about as long as this many nodes.
const NODES_TO_MEASURE: f64 = 1000.0;

pub(super) struct Target<'a> {
    engine: &'a Sliding,
    tiles: &'a [Label],
    blank: usize,
    guide: Arc<Guide>,
    /// `None` if tables do not serve the goal.
    frame: Option<&'a (Frame, Arc<Ladder>)>,
    /// The search that the input must have earned before its starts are measured.
    least_effort: u64,
    tables: Option<Arc<Tables>>,
    trees: Vec<Box<Tree<'a>>>,
}

impl<'a> Target<'a> {
    pub fn new(
        engine: &'a Sliding,
        tiles: &'a [Label],
        blank: usize,
        wants: Vec<Option<Label>>,
        has_tables: bool,
    ) -> Self {
        let board = &*engine.board;
        let home = wants.iter().position(|&want| want == Some(board.blank));
        let frame = home.filter(|_| has_tables).map(|home| engine.frame(home));
        let ways = frame.map_or(1.0, |_| assignments::count(board, &wants).0);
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
            frame,
            least_effort,
            tables: None,
            trees: vec![Box::new(root)],
        }
    }

    pub fn trees(&self) -> impl Iterator<Item = &Tree<'_>> {
        self.trees.iter().map(|tree| &**tree as &Tree<'_>)
    }

    /// Moves on to the best tables that there are, or that `demand` pays for. True if it did.
    pub fn take_up_tables(&mut self, demand: Demand, watch: Watch<'_>) -> Result<bool, Halt> {
        let Some((frame, ladder)) = self.frame.filter(|_| demand.own >= self.least_effort) else {
            return Ok(false);
        };
        let tables = ladder.tables(demand, &self.engine.context, watch)?;
        let is_new =
            |new: &Arc<Tables>| !self.tables.as_ref().is_some_and(|old| Arc::ptr_eq(old, new));
        let Some(tables) = tables.filter(is_new) else { return Ok(false) };
        let gauge = Arc::new(Gauge::new(tables.clone(), frame, self.engine.cpu));
        let ways = assignments::list(&self.engine.board, self.tiles, &self.guide.wants);
        self.trees = ways.iter().filter_map(|homes| gauge.tree(homes, self.blank)).collect();
        self.tables = Some(tables);
        Ok(true)
    }

    /// Counts search towards larger tables.
    pub fn charge(&self, nodes: u64) {
        if let Some((_, ladder)) = self.frame {
            ladder.spent.fetch_add(nodes, Relaxed);
        }
    }
}
