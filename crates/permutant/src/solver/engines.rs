//! Picks the engine for each input, by the structure of the puzzle and the goal.

use std::sync::{Arc, OnceLock};

use super::facing::Facing;
use crate::analysis::{SlidingBoard, Verdict};
use crate::error::Result;
use crate::options::{Context, Options};
use crate::puzzle::{Goal, Puzzle, State};
use crate::resources::Halt;
use crate::search::{Bidirectional, Finding, Query, Sliding};
use crate::table::CachedTable;

#[derive(Debug)]
pub(super) struct Engines {
    pub puzzle: Puzzle,
    pub context: Arc<Context>,
    pub facing: Facing,
    bidirectional: Bidirectional,
    board: OnceLock<Option<Arc<SlidingBoard>>>,
    sliding: OnceLock<Option<Sliding>>,
}

impl Engines {
    pub fn new(puzzle: &Puzzle, options: Options) -> Self {
        let context = Arc::new(Context::new(options));
        Self {
            puzzle: puzzle.clone(),
            bidirectional: Bidirectional::new(puzzle, &context),
            context,
            facing: Facing::default(),
            board: OnceLock::new(),
            sliding: OnceLock::new(),
        }
    }

    fn board(&self) -> Option<&Arc<SlidingBoard>> {
        self.board.get_or_init(|| SlidingBoard::for_reach(&self.puzzle).map(Arc::new)).as_ref()
    }

    /// The sliding engine, if it can take `goal` at all.
    fn sliding(&self, goal: &Goal) -> Option<&Sliding> {
        let engine = || Sliding::new(&Arc::new(SlidingBoard::of(&self.puzzle)?), &self.context);
        if goal.wildcards == 0 { self.sliding.get_or_init(engine).as_ref() } else { None }
    }

    pub fn verdict(&self, start: &State, goal: &Goal) -> Verdict {
        match self.board() {
            _ if goal.accepts(start) => Verdict::Solvable,
            Some(board) => board.verdict(start, goal),
            None => Verdict::Unknown,
        }
    }

    pub fn solve(&self, query: Query<'_>) -> Finding {
        if query.goal.accepts(query.start) {
            return Finding::Solved(vec![Vec::new()]);
        }
        if let Verdict::Unsolvable(reason) = self.verdict(query.start, query.goal) {
            return Finding::Unsolvable(reason);
        }
        let Some(sliding) = self.sliding(query.goal) else {
            return self.bidirectional.solve(query);
        };
        if sliding.suits(query.goal) {
            return sliding.solve(query);
        }
        // Iterative deepening is slower here, but needs no memory.
        match self.bidirectional.solve(query) {
            Finding::Halted { halt: Halt::Memory, lower_bound } => {
                sliding.solve(query).at_least(lower_bound)
            }
            finding => finding,
        }
    }

    pub fn build_tables(&self, goal: &Goal) -> Result<Vec<CachedTable>> {
        match self.sliding(goal).filter(|sliding| sliding.suits(goal)) {
            Some(sliding) => sliding.build_tables(goal, self.context.watch()),
            None => self.bidirectional.build_tables(goal, self.context.watch()),
        }
    }
}
