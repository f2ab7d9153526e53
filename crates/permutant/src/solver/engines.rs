//! Picks the engine for each input, by the structure of the puzzle and the goal.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::advice::Adviser;
use super::facing::Facing;
use super::outcome::Outcome;
use super::outlook::Outlook;
use super::race::Race;
use super::sideline::Sideline;
use crate::analysis::{SlidingBoard, Structure, Verdict};
use crate::error::Result;
use crate::options::{Context, Options, Wanted};
use crate::puzzle::setup::NamedPiece;
use crate::puzzle::{Goal, Puzzle, State};
use crate::resources::{Effort, Halt, Reservation, Stop, Watch, bytes_for_lists};
use crate::search::{
    Best, Bidirectional, Complete, Fallback, Fast, Finding, Informed, Query, Slack, Sliding,
};
use crate::table::{Cache, CachedTable};

/// What the verdict may take before the search has had a turn: some milliseconds' worth.
pub(super) const FIRST_STEPS: u64 = 1 << 23;
/// Below this, the search from both ends and the full table are always fast.
const FEW_STATES: u64 = 100_000_000;

#[derive(Debug)]
pub(crate) struct Engines {
    pub puzzle: Puzzle,
    pub context: Arc<Context>,
    pub facing: Facing,
    pub(super) adviser: Adviser,
    bidirectional: Bidirectional,
    complete: Complete,
    race: Race,
    is_huge: OnceLock<bool>,
    pub structure: Arc<Structure>,
    sliding: OnceLock<Option<Sliding>>,
    slack: Option<Slack>,
    fast: OnceLock<Fast>,
    pub(super) sideline: Sideline,
    distinct: OnceLock<Option<Box<Self>>>,
    lists: OnceLock<Reservation>,
}

impl Engines {
    pub fn new(puzzle: &Puzzle, options: Options) -> Self {
        Self::within(puzzle, Context::new(options))
    }

    pub fn within(puzzle: &Puzzle, mut context: Context) -> Self {
        let options = &mut context.options;
        if options.fast {
            options.wanted = Wanted::Any;
        }
        let slack = (options.wanted == Wanted::All && options.slack > 0).then(|| {
            let most_solutions = options.most_solutions();
            // The engines then serve only to tell how far states are.
            options.wanted = Wanted::Any;
            Slack { extra: options.slack, most_solutions }
        });
        let (context, structure) = (Arc::new(context), Arc::new(Structure::new(puzzle)));
        Self {
            puzzle: puzzle.clone(),
            bidirectional: Bidirectional::new(puzzle, &context),
            complete: Complete::new(puzzle, &context),
            race: Race::new(Informed::new(puzzle, &structure, &context)),
            lists: OnceLock::new(),
            context,
            facing: Facing::default(),
            adviser: Adviser::default(),
            is_huge: OnceLock::new(),
            structure,
            sliding: OnceLock::new(),
            slack,
            fast: OnceLock::new(),
            sideline: Sideline::default(),
            distinct: OnceLock::new(),
        }
    }

    /// Reserves what the engines take without asking.
    pub(super) fn make_room_for_lists(&self) -> Result<(), Halt> {
        if self.lists.get().is_none() {
            let _ =
                self.lists.set(self.context.budget.reserve(bytes_for_lists(self.puzzle.cells()))?);
        }
        Ok(())
    }

    /// The methods that find short solutions.
    pub(super) fn fast(&self) -> Result<&Fast, Halt> {
        self.make_room_for_lists()?;
        Ok(self.fast.get_or_init(|| Fast::new(&self.puzzle, &self.structure, &self.context)))
    }

    pub(super) fn outlook(&self, query: Query<'_>) -> Outlook {
        let effort = &mut Effort::new(FIRST_STEPS, &self.context.budget, query.watch);
        Outlook::of(&self.puzzle, &self.structure, query, effort)
    }

    /// Whether `goal` is one state, in which every piece shows where it is from and how it lies.
    pub(super) fn tells_pieces_apart(&self, goal: &Goal) -> bool {
        let pieces = self.puzzle.pieces();
        let turns = pieces.labels.iter().map(|label| &label.orientations);
        turns.eq(&pieces.cell_orientations) && goal.only_state().is_some()
    }

    /// Engines for the same moves, whose solved state has each cell's number upright in it. The
    /// puzzle must have no rules or slides.
    pub(super) fn with_distinct_pieces(&self) -> Option<&Self> {
        let is_upright = self.puzzle.solved().pieces.iter().all(|piece| piece.orientation == 0);
        if is_upright && self.tells_pieces_apart(&self.puzzle.solved().into()) {
            return Some(self);
        }
        let new = || {
            let puzzle = self.puzzle.edited(|setup| {
                setup.solved = (0..setup.solved.len()).map(NamedPiece::upright).collect();
                (setup.goals, setup.rotations, setup.colours) = Default::default();
                (setup.piece_orientations, setup.blocks) = Default::default();
            });
            let context = self.context.beside(self.context.options.clone());
            Some(Box::new(Self::within(&puzzle.ok()?, context)))
        };
        self.distinct.get_or_init(new).as_deref()
    }

    /// Drops the states that the exact engines retain between inputs.
    pub(super) fn release(&self) {
        self.bidirectional.release();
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

    /// The answer to one input, replayed.
    pub fn answer(&self, query: Query<'_>) -> Result<Outcome> {
        self.checked(self.find(query, &Best::new(&self.puzzle)), query)
    }

    /// The solutions that are wanted. If it has some but is stopped, it offers one to `best`.
    pub(super) fn find(&self, query: Query<'_>, best: &Best<'_>) -> Finding {
        match (self.solve(query), self.slack) {
            (Finding::Solved(cheapest), Some(slack)) => {
                best.offer(cheapest[0].clone());
                let solve = &|query: Query<'_>| self.search(query);
                slack.list((&self.puzzle, query), &cheapest[0], solve, &self.context.budget)
            }
            (finding, _) => finding,
        }
    }

    pub(super) fn checked(&self, finding: Finding, query: Query<'_>) -> Result<Outcome> {
        Outcome::checked(finding, &self.puzzle, query, self.slack.map_or(0, |slack| slack.extra))
    }

    /// Whether solutions that are not the cheapest are wanted too.
    pub(super) fn lists_longer(&self) -> bool {
        self.slack.is_some()
    }

    /// While the verdict is too costly, it takes ever longer turns with the search, so that
    /// neither an easy input nor an unsolvable one waits long for the other's method.
    fn solve(&self, query: Query<'_>) -> Finding {
        if query.goal.accepts(query.start) {
            return Finding::Solved(vec![Vec::new()]);
        }
        let (mut steps, mut floor) = (FIRST_STEPS, 0);
        loop {
            match self.verdict(query, steps) {
                Ok(Verdict::Unsolvable(reason)) => return Finding::Unsolvable(reason),
                Err(Stop::Spent) if steps < Structure::MOST_STEPS => {}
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

    /// Whether the moves may reach so many states that IDA* might beat the search from both ends.
    fn is_huge(&self, start: &State, watch: Watch<'_>) -> bool {
        if self.puzzle.board().is_some() || self.is_huge.get().is_some() {
            return self.is_huge.get() == Some(&true);
        }
        let effort = &mut Effort::new(FIRST_STEPS, &self.context.budget, watch);
        // Rules can only make the states fewer.
        match self.structure.group(effort).and_then(|group| group.count(start, effort)) {
            // A turn that was too short says nothing of the next.
            Err(Stop::Halted(Halt::Time)) => true,
            count => *self.is_huge.get_or_init(|| !count.is_ok_and(|n| n < FEW_STATES.into())),
        }
    }

    /// The exact engines. A board's goal must not be known to be out of reach.
    pub fn search(&self, query: Query<'_>) -> Finding {
        if let Err(halt) = self.make_room_for_lists() {
            return Finding::Halted { halt, lower_bound: 0 };
        }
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

    /// As [`Engines::search`], for a goal that no other input will have. Only a board's tables
    /// serve more goals than one.
    pub(super) fn search_once(&self, query: Query<'_>) -> Finding {
        match self.sliding(query.goal).filter(|sliding| sliding.suits(query.goal)) {
            Some(sliding) => sliding.solve(query),
            None => self.bidirectional.solve(query),
        }
    }

    /// Searches until that has paid for a full table, where one fits.
    fn general(&self, query: Query<'_>) -> Finding {
        let solve = &|query: Query<'_>| match self.is_huge(query.start, query.watch) {
            true => self.race.solve(&self.bidirectional, query, self.puzzle.has_rules()),
            false => self.bidirectional.solve(query),
        };
        let release = &|| self.bidirectional.release();
        self.complete.solve(query, &self.structure, Fallback { solve, release })
    }

    /// The bounds that IDA* would earn on endless hard inputs, for people.
    pub fn describe_bounds(&self, watch: Watch<'_>) -> Result<Vec<String>, Halt> {
        let goal = self.facing.narrow(&self.puzzle, self.puzzle.solved(), self.puzzle.goal());
        match self.is_huge(self.puzzle.solved(), watch) {
            true => self.race.informed.describe(&goal, watch),
            false => Ok(Vec::new()),
        }
    }

    pub fn build_tables(&self, goal: &Goal) -> Result<Vec<CachedTable>> {
        let watch = self.context.watch();
        if self.context.options.fast {
            return self.fast()?.build_tables(watch);
        }
        if let Some(sliding) = self.sliding(goal).filter(|sliding| sliding.suits(goal)) {
            return sliding.build_tables(goal, watch);
        }
        if let Some(tables) = self.complete.build_table(goal, &self.structure, watch)? {
            return Ok(tables);
        }
        let tables = self.bidirectional.build_tables(goal, watch)?;
        match tables.is_empty() && self.context.options.cache != Cache::Off {
            true => self.race.informed.build_tables(goal, watch),
            false => Ok(tables),
        }
    }
}
