//! All the engines of one puzzle, with the tables that they keep between inputs.

use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock};

use super::admission::Admission;
use super::advice::Adviser;
use super::facing::Facing;
use super::optimal::Methods;
use super::outcome::Outcome;
use super::outlook::{Outlook, log_arrangements};
use super::plan::FIRST_STEPS;
use super::scheduler::Entry;
use super::stages::Derived;
use crate::analysis::{SlidingBoard, Structure, Verdict};
use crate::error::Result;
use crate::options::{Context, Engine, Options, Wanted};
use crate::puzzle::setup::NamedPiece;
use crate::puzzle::{Goal, Puzzle, State};
use crate::resources::{Deadline, Halt, Quota, Reservation, Stop, Work, bytes_for_lists};
use crate::search::{
    AStar, Best, Bidirectional, Finding, General, Linear, Lookup, Permutation, Query, Slack,
    Sliding, SlidingGoal, Suboptimal,
};
use crate::table::{Cache, CachedTable};

/// Below this, the search from both ends and the full table are always fast.
const FEW_STATES: u64 = 100_000_000;

#[derive(Debug)]
pub(crate) struct Engines {
    pub puzzle: Puzzle,
    pub context: Arc<Context>,
    pub structure: Arc<Structure>,
    pub facing: Facing,
    pub(super) adviser: Adviser,
    pub(super) admission: Admission,
    pub(super) bidirectional: Bidirectional,
    pub(super) lookup: Lookup,
    pub(super) permutation: Permutation,
    pub(super) general: General,
    pub(super) linear: Linear,
    pub(super) astar: AStar,
    sliding: OnceLock<Option<Sliding>>,
    /// Only where solutions that are not the cheapest are wanted too.
    pub(super) slack: Option<Slack>,
    fast: OnceLock<Suboptimal>,
    pub(super) methods: Methods,
    pub(super) derived: Derived,
    /// Whether IDA* solved the last input, and so starts on the next.
    pub(super) ida_won: AtomicBool,
    /// The steps that inputs have taken.
    pub(super) searched: AtomicU64,
    is_huge: OnceLock<bool>,
    has_one_cost: OnceLock<bool>,
    distinct: OnceLock<Option<Box<Self>>>,
    lists: OnceLock<Reservation>,
}

impl Engines {
    pub fn new(puzzle: &Puzzle, options: Options) -> Self {
        Self::within(puzzle, Context::new(options))
    }

    pub fn within(puzzle: &Puzzle, mut context: Context) -> Self {
        let (wanted, most_solutions, extra) = context.options.listing();
        let slack = (extra > 0).then_some(Slack { extra, most_solutions });
        // With slack, the engines serve only to tell how far states are.
        context.options.wanted = if extra > 0 { Wanted::Any } else { wanted };
        let (context, structure) = (Arc::new(context), Arc::new(Structure::new(puzzle)));
        Self {
            puzzle: puzzle.clone(),
            bidirectional: Bidirectional::new(puzzle, &context),
            lookup: Lookup::new(puzzle, &structure, &context),
            permutation: Permutation::new(puzzle, &structure, &context),
            general: General::new(puzzle, &context),
            linear: Linear::new(puzzle, &context),
            astar: AStar::new(puzzle, &context),
            context,
            structure,
            slack,
            facing: Facing::default(),
            adviser: Adviser::default(),
            admission: Admission::default(),
            methods: Methods::default(),
            derived: Derived::default(),
            ida_won: false.into(),
            searched: 0.into(),
            sliding: OnceLock::new(),
            fast: OnceLock::new(),
            is_huge: OnceLock::new(),
            has_one_cost: OnceLock::new(),
            distinct: OnceLock::new(),
            lists: OnceLock::new(),
        }
    }

    pub(super) fn has_one_cost(&self) -> bool {
        *self.has_one_cost.get_or_init(|| self.puzzle.common_cost().is_some())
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
    pub(super) fn fast(&self) -> Result<&Suboptimal, Halt> {
        self.make_room_for_lists()?;
        Ok(self.fast.get_or_init(|| Suboptimal::new(&self.puzzle, &self.structure, &self.context)))
    }

    pub(super) fn outlook(&self, query: Query<'_>) -> Outlook {
        let quota = &mut Quota::new(FIRST_STEPS, &self.context.budget, query.deadline);
        Outlook::of(&self.puzzle, &self.structure, query, quota)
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

    /// The sliding engine, or why it cannot take `goal`.
    pub(super) fn sliding(
        &self,
        goal: &Goal,
    ) -> Result<(&Sliding, Arc<SlidingGoal>), &'static str> {
        let engine = || Sliding::new(&Arc::new(SlidingBoard::of(&self.puzzle)?), &self.context);
        let sliding = self.sliding.get_or_init(engine).as_ref().ok_or(
            "it needs a board with one blank, on which every slide can be made and no other move",
        )?;
        Ok((sliding, sliding.aim(goal)?))
    }

    /// An error if `steps` are too few to tell, or a limit comes first.
    pub fn verdict(&self, query: Query<'_>, steps: u64) -> Result<Verdict, Stop> {
        let quota = &mut Quota::new(steps, &self.context.budget, query.deadline);
        self.structure.verdict(query.start, query.goal, quota)
    }

    /// A cheapest solution, replayed.
    pub fn answer(&self, query: Query<'_>) -> Result<Outcome> {
        if query.goal.accepts(query.start) {
            return self.checked(Finding::Solved(vec![Vec::new()]), query);
        }
        let plan = |query| [self.analysis(query)].into_iter().chain(self.plan(query)).collect();
        let work = Work::default();
        let query = Query { deadline: query.deadline.metered(&work), ..query };
        self.checked(self.run(plan(query), query.deadline), query)
    }

    pub(super) fn checked(&self, finding: Finding, query: Query<'_>) -> Result<Outcome> {
        Outcome::checked(finding, &self.puzzle, query, self.slack.map_or(0, |slack| slack.extra))
    }

    /// Whether the moves may reach so many states that IDA* might beat the search from both ends.
    pub(super) fn is_huge(&self, start: &State, deadline: Deadline<'_>) -> bool {
        if let Some(&is_huge) = self.is_huge.get() {
            return is_huge;
        } else if !self.puzzle.capabilities().permutes {
            return *self
                .is_huge
                .get_or_init(|| log_arrangements(&self.puzzle).exp() > FEW_STATES as f64);
        }
        let quota = &mut Quota::new(FIRST_STEPS, &self.context.budget, deadline);
        // Rules can only make the states fewer.
        match self.structure.group(quota).and_then(|group| group.count(start, quota)) {
            // A turn that was too short says nothing of the next.
            Err(Stop::Halted(Halt::Time)) => true,
            count => *self.is_huge.get_or_init(|| !count.is_ok_and(|n| n < FEW_STATES.into())),
        }
    }

    /// The exact engines. A board's goal must not be known to be out of reach.
    pub fn search(&self, query: Query<'_>) -> Finding {
        let work = Work::default();
        let query = Query { deadline: query.deadline.metered(&work).quiet(), ..query };
        self.run(self.plan(query), query.deadline)
    }

    /// As [`Engines::search`], for a goal that no other input will have. Only a board's tables
    /// serve more goals than one.
    pub(super) fn search_once(&self, query: Query<'_>) -> Finding {
        let has_tables = self.sliding(query.goal).is_ok_and(|(_, goal)| goal.suits);
        let is_chosen =
            has_tables || query.engine != Engine::Auto || !self.puzzle.capabilities().is_cellwise;
        self.search(if is_chosen {
            query
        } else {
            Query { engine: Engine::Bidirectional, ..query }
        })
    }

    fn run(&self, entries: Vec<Entry<'_>>, deadline: Deadline<'_>) -> Finding {
        match self.make_room_for_lists() {
            Ok(()) => self.scheduler(entries, &Best::new(&self.puzzle)).run(deadline),
            Err(halt) => Finding::Halted { halt, lower_bound: 0 },
        }
    }

    /// The bounds that IDA* would earn on endless hard inputs, for people.
    pub fn describe_bounds(&self, deadline: Deadline<'_>) -> Result<Vec<String>, Halt> {
        let goal = self.facing.narrow(&self.puzzle, self.puzzle.solved(), self.puzzle.goal());
        let query = Query::new(self.puzzle.solved(), &goal, deadline);
        if !self.puzzle.capabilities().is_cellwise
            || !self.is_huge(query.start, deadline)
            || self.sliding(&goal).is_ok()
            || self.linear.start(query).is_ok()
        {
            Ok(Vec::new())
        } else if self.general.is_strong(query) || self.permutation.objection(&goal).is_some() {
            self.general.describe(query)
        } else {
            self.permutation.describe(&goal, deadline)
        }
    }

    pub fn build_tables(
        &self,
        goal: &Goal,
        fast: bool,
        deadline: Deadline<'_>,
    ) -> Result<Vec<CachedTable>> {
        if fast {
            return self.fast()?.build_tables(goal, deadline);
        } else if !self.puzzle.capabilities().is_cellwise {
            return Ok(Vec::new());
        }
        if let Some((sliding, goal)) = self.sliding(goal).ok().filter(|(_, goal)| goal.suits) {
            return sliding.build_tables(&goal, deadline);
        }
        if let Some(tables) = self.lookup.build_table(goal, deadline)? {
            return Ok(tables);
        }
        let tables = self.bidirectional.build_tables(goal, deadline)?;
        let needs_more =
            || !self.general.is_strong(Query::new(self.puzzle.solved(), goal, deadline));
        match tables.is_empty() && self.context.options.cache != Cache::Off && needs_more() {
            true => self.permutation.build_tables(goal, deadline),
            false => Ok(tables),
        }
    }
}
