//! Search with [linked tables](crate::bound::sliding::linked), on a connected board of up to 32
//! cells whose moves slide one tile or a whole line.

mod course;
mod memo;
mod root;
#[cfg(test)]
mod tests;
mod walk;

use std::sync::{Arc, OnceLock, PoisonError};

use super::ladder::{Holding, Ladder, Ladders};
use super::{GROWTH, NODE_STEPS, Wants};
use crate::analysis::SlidingBoard;
use crate::bound::sliding::linked::{Aim, Lens, Outline};
use crate::bound::sliding::{Frame, MOST_CELLS, View};
use crate::options::Context;
use crate::puzzle::{Label, Move};
use crate::resources::{Halt, Watch};
use crate::search::ida::{Kernel, Metric};
use crate::search::ledger::Steps;
use crate::search::policy::Demand;
use crate::search::round::Tree;
use course::Course;
use memo::{Memo, Packing};
use root::{Field, Root};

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

    fn field(&self, tiles: &[Label], wants: Wants, context: &Context) -> Arc<Field<'_>> {
        Arc::new(Field {
            course: self.course(),
            tiles: tiles.to_vec(),
            blank: self.board.blank_in(tiles),
            packing: Packing::new(tiles, &wants, self.board.blank),
            wants,
            memo: None.into(),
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
            let (ladder, views) = self.ladder(&wants);
            let field = self.field(tiles, wants, context);
            let roots = Root::all(&field, Vec::new());
            Target { field, holding: Holding::of(&ladder), views, roots }
        };
        let mut targets: Vec<_> = patterns.into_iter().map(target).collect();
        let count = targets.len();
        Holding::share_out(targets.iter_mut().map(|target| &mut target.holding), count);
        let growth = if self.board.slides_lines() { GROWTH } else { GROWTH.sqrt() };
        let metric = Metric::new(Steps::Legs, &[1], 3 * NODE_STEPS, growth);
        Legs { context, metric, targets }
    }
}

/// The kernel whose moves are [legs](course::Leg).
pub(super) struct Legs<'a> {
    context: &'a Context,
    metric: Metric,
    targets: Vec<Target<'a>>,
}

/// One pattern of the goal.
struct Target<'a> {
    field: Arc<Field<'a>>,
    holding: Holding<Outline>,
    views: Vec<View>,
    roots: Vec<Root<'a>>,
}

impl Kernel for Legs<'_> {
    type Rules = ();

    fn metric(&self) -> &Metric {
        &self.metric
    }

    fn improve(&mut self, demand: Demand, watch: Watch<'_>) -> Result<Option<f64>, Halt> {
        let (mut left, count) = (None, self.targets.len() as f64);
        for Target { field, holding, views, roots } in &mut self.targets {
            if let Some((stock, share)) = holding.improve(demand, self.context, watch)? {
                *roots = Root::all(field, Lens::all(&stock, views, &field.wants));
                *left.get_or_insert(1.0) -= (1.0 - share) / count;
            }
            if field.packing.is_some() {
                let memo = &mut *field.memo.write().unwrap_or_else(PoisonError::into_inner);
                let nodes = demand.next as u64 / self.metric.node_steps;
                if let Some(larger) = Memo::grown(memo.as_ref(), nodes, &self.context.budget) {
                    *memo = Some(larger);
                }
            }
        }
        Ok(left)
    }

    fn with_trees<T>(&self, search: impl FnOnce(&(), &[&dyn Tree]) -> T) -> T {
        let roots = self.targets.iter().flat_map(|target| &target.roots);
        search(&(), &Vec::from_iter(roots.map(|root| root as &dyn Tree)))
    }

    fn moves(&self, walk: &[u8]) -> Vec<Move> {
        let Field { course, blank, .. } = *self.targets[0].field;
        course.follow(blank, walk).map(|leg| course.leg(leg).made).collect()
    }

    fn record(&self, steps: f64) {
        self.targets.iter().for_each(|target| target.holding.record(steps));
    }
}
