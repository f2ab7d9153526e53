//! Search with [linked tables](crate::bound::sliding::linked), on a connected board of up to 32
//! cells whose moves slide one tile or a whole line.

mod course;
mod memo;
mod root;
#[cfg(test)]
mod tests;
mod walk;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock, PoisonError};

use super::Wants;
use super::deepening::{Deepening, Target};
use super::ladder::{Demand, Ladder, Ladders, Stock};
use crate::analysis::SlidingBoard;
use crate::bound::sliding::linked::{Aim, Lens, Outline};
use crate::bound::sliding::{Frame, MOST_CELLS, View};
use crate::options::Context;
use crate::puzzle::Label;
use crate::resources::{Halt, Watch};
use crate::search::Finding;
use crate::search::ledger::Steps;
use crate::search::round::{Tree, finding};
use course::Course;
use memo::{Memo, Packing};
use root::{Field, Root};

/// A node takes about as long as this many of the 15-puzzle's with additive tables.
const NODE_COST: u64 = 3;

#[derive(Debug)]
pub(super) struct Linked {
    board: Arc<SlidingBoard>,
    course: OnceLock<Course>,
    ladders: Ladders<Aim, Outline>,
}

impl Linked {
    pub fn new(board: &Arc<SlidingBoard>) -> Option<Self> {
        let fits = (2..=MOST_CELLS).contains(&board.cells()) && board.is_connected();
        fits.then(|| Self {
            board: board.clone(),
            course: OnceLock::new(),
            ladders: Ladders::default(),
        })
    }

    fn course(&self) -> &Course {
        self.course.get_or_init(|| Course::new(&self.board))
    }

    fn aim(&self, wants: &[Option<Label>]) -> (Aim, Vec<View>) {
        let SlidingBoard { puzzle, blank, neighbours, .. } = &*self.board;
        // If the blank may end anywhere, it most likely ends among the other open cells.
        let cell_for = |want| wants.iter().rposition(|&its| its == want);
        let home = cell_for(Some(*blank)).or(cell_for(None)).unwrap_or(0);
        let count = |label| puzzle.pieces().info(label).count;
        Aim::new(&Frame::new(neighbours, home), &self.course().lines, wants, (*blank, &count))
    }

    /// The tables for a pattern, and the views of the board in which they fit it.
    pub fn ladder(&self, wants: &[Option<Label>]) -> (Arc<Ladder<Outline>>, Vec<View>) {
        let (aim, views) = self.aim(wants);
        (self.ladders.get(&aim, || aim.kits()), views)
    }

    /// Makes the tables of this size those of the pattern for good.
    #[cfg(test)]
    pub fn pin(&self, wants: &[Option<Label>], size: usize, context: &Context) {
        use crate::bound::sliding::Recipe;
        let build = |outline: &Outline| outline.build(&[], context, context.watch()).unwrap();
        self.ladder(wants).0.pin(self.aim(wants).0.outlines(size).iter().map(build));
    }

    fn field<'a>(&'a self, tiles: &'a [Label], wants: Wants, context: &Context) -> Arc<Field<'a>> {
        Arc::new(Field {
            course: self.course(),
            tiles,
            blank: self.board.blank_in(tiles),
            packing: Packing::new(tiles, &wants, self.board.blank),
            wants,
            memo: None.into(),
            keeps_twins: context.most_solutions() > 1,
        })
    }

    /// Each pattern must be within reach.
    pub fn solve(
        &self,
        tiles: &[Label],
        patterns: Vec<Wants>,
        deepening: &mut Deepening<'_>,
    ) -> Result<Finding, Halt> {
        let (course, context) = (self.course(), deepening.context);
        let blank = self.board.blank_in(tiles);
        let pursue = |wants: Wants| {
            let (ladder, views) = self.ladder(&wants);
            let field = self.field(tiles, wants, context);
            let roots = Root::all(&field, Vec::new());
            Pursuit { context, field, ladder, views, stock: None, roots }
        };
        let mut targets: Vec<_> = patterns.into_iter().map(pursue).collect();
        let walks = deepening.run((&mut targets, Steps::Legs), |_| Arc::new(()), |_| ());
        let moves =
            |steps: &[u8]| course.follow(blank, steps).map(|l| course.leg(l).made).collect();
        finding(walks, moves, deepening.query)
    }
}

struct Pursuit<'a> {
    context: &'a Context,
    field: Arc<Field<'a>>,
    ladder: Arc<Ladder<Outline>>,
    views: Vec<View>,
    stock: Option<Stock<Outline>>,
    roots: Vec<Root<'a>>,
}

impl Target<()> for Pursuit<'_> {
    fn trees<'t>(&'t self) -> impl Iterator<Item = &'t dyn Tree>
    where
        (): 't,
    {
        self.roots.iter().map(|root| root as &dyn Tree)
    }

    fn take_up_tables(&mut self, demand: Demand, watch: Watch<'_>) -> Result<bool, Halt> {
        let cost = demand.times(NODE_COST);
        let stock = self.ladder.tables_after(self.stock.as_ref(), cost, self.context, watch)?;
        if self.field.packing.is_some() {
            let memo = &mut *self.field.memo.write().unwrap_or_else(PoisonError::into_inner);
            if let Some(larger) = Memo::grown(memo.as_ref(), demand.next, &self.context.budget) {
                *memo = Some(larger);
            }
        }
        let Some(stock) = stock else { return Ok(false) };
        self.roots = Root::all(&self.field, Lens::all(&stock, &self.views, &self.field.wants));
        self.stock = Some(stock);
        Ok(true)
    }

    fn charge(&self, nodes: u64) {
        self.ladder.spent.fetch_add(NODE_COST * nodes, Relaxed);
    }
}
