//! Picks the engine for each input, by the structure of the puzzle and the goal.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::facing::Facing;
use super::race::Race;
use crate::analysis::{SlidingBoard, Structure, Verdict};
use crate::error::Result;
use crate::options::{Context, Options};
use crate::puzzle::{Goal, Puzzle};
use crate::resources::{Effort, Halt, Stop};
use crate::search::{Bidirectional, Complete, Fallback, Finding, Query, Sliding};
use crate::table::{Cache, CachedTable};

/// What the verdict may take before the search has had a turn: some milliseconds' worth.
const FIRST_STEPS: u64 = 1 << 23;
/// Below this, the search from both ends and the full table are always fast.
const FEW_STATES: u64 = 100_000_000;

#[derive(Debug)]
pub(crate) struct Engines {
    pub puzzle: Puzzle,
    pub context: Arc<Context>,
    pub facing: Facing,
    bidirectional: Bidirectional,
    complete: Complete,
    race: Race,
    is_huge: OnceLock<bool>,
    pub structure: Structure,
    sliding: OnceLock<Option<Sliding>>,
}

impl Engines {
    pub fn new(puzzle: &Puzzle, options: Options) -> Self {
        let context = Arc::new(Context::new(options));
        Self {
            puzzle: puzzle.clone(),
            bidirectional: Bidirectional::new(puzzle, &context),
            complete: Complete::new(puzzle, &context),
            context,
            facing: Facing::default(),
            race: Race::default(),
            is_huge: OnceLock::new(),
            structure: Structure::new(puzzle),
            sliding: OnceLock::new(),
        }
    }

    /// The sliding engine, if it can take `goal` at all.
    fn sliding(&self, goal: &Goal) -> Option<&Sliding> {
        let engine = || Sliding::new(&Arc::new(SlidingBoard::of(&self.puzzle)?), &self.context);
        if goal.wildcards == 0 { self.sliding.get_or_init(engine).as_ref() } else { None }
    }

    /// An error if `steps` are too few to tell, or a limit comes first.
    pub fn verdict(&self, query: Query<'_>, steps: u64) -> Result<Verdict, Stop> {
        let effort = &mut Effort::new(steps, &self.context.budget, query.watch);
        self.structure.verdict(query.start, query.goal, effort)
    }

    /// While the verdict is too costly, it takes ever longer turns with the search, so that
    /// neither an easy input nor an unsolvable one waits long for the other's method.
    pub fn solve(&self, query: Query<'_>) -> Finding {
        if query.goal.accepts(query.start) {
            return Finding::Solved(vec![Vec::new()]);
        }
        let (mut steps, mut floor) = (FIRST_STEPS, 0);
        loop {
            match self.verdict(query, steps) {
                Ok(Verdict::Unsolvable(reason)) => return Finding::Unsolvable(reason),
                Err(Stop::Spent) if steps < Structure::MOST_STEPS => {}
                Ok(Verdict::Solvable) if self.is_huge(query) => {
                    let race = &|query: Query<'_>| {
                        self.race.solve(&self.puzzle, &self.bidirectional, &self.context, query)
                    };
                    return self.until_tabled(query, race).at_least(floor);
                }
                _ => return self.search(query).at_least(floor),
            }
            let watch = query.watch.within(Duration::from_nanos(steps));
            match self.search(Query { watch, ..query }).at_least(floor) {
                Finding::Halted { halt: Halt::Time | Halt::Memory, lower_bound }
                    if query.watch.check().is_ok() =>
                {
                    floor = lower_bound;
                }
                finding => return finding,
            }
            steps *= 4;
        }
    }

    /// Whether the moves form a group so large that IDA* might beat the search from both ends.
    fn is_huge(&self, query: Query<'_>) -> bool {
        let is_small = || {
            let effort = &mut Effort::new(FIRST_STEPS, &self.context.budget, query.watch);
            let class = self.structure.class(query.start, effort).ok().flatten();
            class.is_some_and(|class| class.count(effort).is_ok_and(|n| n < FEW_STATES.into()))
        };
        self.puzzle.is_unconditional() && *self.is_huge.get_or_init(|| !is_small())
    }

    fn search(&self, query: Query<'_>) -> Finding {
        let Some(sliding) = self.sliding(query.goal) else {
            return self.general(query);
        };
        if sliding.suits(query.goal) {
            return sliding.solve(query);
        }
        // Iterative deepening is slower here, but needs no memory.
        match self.general(query) {
            Finding::Halted { halt: Halt::Memory, lower_bound } => {
                sliding.solve(query).at_least(lower_bound)
            }
            finding => finding,
        }
    }

    fn general(&self, query: Query<'_>) -> Finding {
        self.until_tabled(query, &|query| self.bidirectional.solve(query))
    }

    /// Uses `solve` until it has paid for a full table, where one fits.
    fn until_tabled(&self, query: Query<'_>, solve: &dyn Fn(Query<'_>) -> Finding) -> Finding {
        let release = &|| self.bidirectional.release();
        self.complete.solve(query, &self.structure, Fallback { solve, release })
    }

    pub fn build_tables(&self, goal: &Goal) -> Result<Vec<CachedTable>> {
        let watch = self.context.watch();
        if let Some(sliding) = self.sliding(goal).filter(|sliding| sliding.suits(goal)) {
            return sliding.build_tables(goal, watch);
        }
        if let Some(tables) = self.complete.build_table(goal, &self.structure, watch)? {
            return Ok(tables);
        }
        let tables = self.bidirectional.build_tables(goal, watch)?;
        let state = self.facing.narrow(&self.puzzle, self.puzzle.solved(), goal).only_state();
        let is_huge = tables.is_empty() && self.context.options.cache != Cache::Off;
        let informed = |state| self.race.informed(&self.puzzle, state, &self.context, watch);
        match state.filter(|_| is_huge).and_then(informed) {
            Some(informed) => informed.build_tables(watch),
            None => Ok(tables),
        }
    }
}
