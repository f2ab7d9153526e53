//! Iterative-deepening A* for a puzzle too large to meet in the middle. It takes puzzles whose moves
//! form a group, cost the same and can each be undone by one, and a goal of one state.

mod automaton;
mod ladder;
mod probes;
#[cfg(test)]
mod tests;
mod tree;
mod views;

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

use super::round::{Grain, Round, Tree};
use super::{Finding, Query};
use crate::analysis::{Anatomy, Code, Skeleton, SlotMove};
use crate::bound::gaps::Gaps;
use crate::error::Result;
use crate::options::{Context, Wanted};
use crate::puzzle::{Puzzle, State};
use crate::resources::{Activity, Effort, Halt, Reservation, Watch};
use crate::table::CachedTable;
use automaton::Automaton;
use ladder::Ladder;
use probes::Probes;
use tree::{Guide, Root};
use views::View;

/// A step is a byte.
const MOST_MOVES: usize = 256;
/// The search recurses, and no deeper one could end.
const MOST_DEPTH: u32 = 600;
/// Broken adjacencies beat any table where they can give this bound.
const LEAST_GAPS: usize = 12;
/// The places of all the words that learning the automaton tries.
const LEARNING: usize = 1 << 19;
/// For learning the automaton and choosing projections. The heap seldom gives it back.
const WORKING_BYTES: u64 = 10 << 20;
/// The inputs that wait may count for at most this much, as the first few are a poor sample.
const MOST_LEVERAGE: u32 = 8;

/// The engine for one goal. Shared by all the threads of a solver.
#[derive(Debug)]
pub(crate) struct Informed {
    puzzle: Puzzle,
    context: Arc<Context>,
    goal: State,
    skeleton: Skeleton,
    /// Of each move.
    cost: u64,
    automaton: Automaton,
    gaps: Option<Gaps>,
    views: OnceLock<Vec<View>>,
    ladder: OnceLock<Mutex<Ladder>>,
    inputs: AtomicU32,
    grain: Grain,
    _memory: Reservation,
}

/// One input's search, which can be taken up again.
#[derive(Debug, Default)]
pub(crate) struct Attempt {
    /// No solution has fewer moves.
    bound: u32,
    /// The nodes and the time of the last round.
    last: (u64, Duration),
    /// How many times larger the next is expected to be.
    growth: u32,
    leverage: Option<u32>,
}

impl Informed {
    /// `None` if the puzzle is not of the kind that this engine takes.
    pub fn new(
        puzzle: &Puzzle,
        goal: &State,
        context: &Arc<Context>,
        effort: &mut Effort<'_>,
    ) -> Option<Self> {
        let mut costs = puzzle.moves().searched().map(|(_, rule)| u64::from(rule.cost));
        let cost = costs.next().filter(|&first| costs.all(|cost| cost == first))?;
        if !puzzle.is_unconditional() || puzzle.search_moves().len() > MOST_MOVES {
            return None;
        }
        let skeleton = Skeleton::of(&Anatomy::of(puzzle, effort).ok()?, goal)?;
        let is_a_move =
            |inverse: &SlotMove| skeleton.moves.iter().any(|step| step.sources == inverse.sources);
        if !skeleton.inverse_moves().iter().all(is_a_move) {
            return None;
        }
        let memory = context.budget.reserve(WORKING_BYTES).ok()?;
        let words = LEARNING / skeleton.on_places(&skeleton.moves[0]).len().max(32);
        Some(Self {
            puzzle: puzzle.clone(),
            context: context.clone(),
            goal: goal.clone(),
            cost,
            automaton: Automaton::learn(&skeleton, words, context.options.wanted == Wanted::All),
            gaps: Gaps::of(&skeleton, LEAST_GAPS),
            skeleton,
            views: OnceLock::new(),
            ladder: OnceLock::new(),
            inputs: 0.into(),
            grain: Grain::default(),
            _memory: memory,
        })
    }

    fn views(&self) -> &[View] {
        self.views.get_or_init(|| View::all(&self.puzzle, &self.skeleton, &self.goal))
    }

    /// Waits, lending this thread's place, while another builds tables.
    fn ladder(&self, watch: Watch<'_>) -> Result<MutexGuard<'_, Ladder>, Halt> {
        let ladder = self
            .ladder
            .get_or_init(|| Ladder::new(&self.skeleton, self.views(), &self.context).into());
        self.context.threads.resting(|| watch.lock(ladder))
    }

    /// Searches on, and begins no round after `slice`: it then halts for time. The goal must be
    /// within reach. It halts for memory if it can go no further at all.
    pub fn advance(&self, attempt: &mut Attempt, query: Query<'_>, slice: Duration) -> Finding {
        let (began, start) = (Instant::now(), self.skeleton.encode(query.start));
        let mut rounds = || loop {
            let found = self.round(attempt, start.as_ref().ok_or(Halt::Memory)?, query)?;
            if !found.is_empty() {
                return Ok(found);
            }
            if began.elapsed() > slice {
                return Err(Halt::Time);
            }
        };
        let moves = |steps: &Vec<u8>| {
            steps.iter().map(|&step| self.skeleton.moves[usize::from(step)].id).collect()
        };
        match rounds() {
            Ok(found) => Finding::Solved(found.iter().map(moves).collect()),
            Err(halt) => {
                Finding::Halted { halt, lower_bound: u64::from(attempt.bound) * self.cost }
            }
        }
    }

    fn round(
        &self,
        attempt: &mut Attempt,
        start: &[Code],
        query: Query<'_>,
    ) -> Result<Vec<Vec<u8>>, Halt> {
        if let Some(gaps) = &self.gaps {
            let contents = Gaps::contents(&self.skeleton, start);
            return self.search(
                attempt,
                gaps,
                (contents, gaps.broken(&contents)),
                start,
                query.watch,
            );
        }
        let probes = self.probes(attempt, query)?;
        let cursors = probes.measure(&self.puzzle, &self.skeleton, self.views(), query.start);
        let found =
            self.search(attempt, &*probes, cursors.ok_or(Halt::Memory)?, start, query.watch)?;
        if let Some(Ok(mut ladder)) = self.ladder.get().map(Mutex::try_lock) {
            ladder.spent += attempt.last.1;
        }
        Ok(found)
    }

    /// The tables to search with, after any climb that the next round pays for.
    fn probes(
        &self,
        attempt: &mut Attempt,
        Query { waiting, watch, .. }: Query<'_>,
    ) -> Result<Arc<Probes>, Halt> {
        let share =
            || (1 + waiting as u32 / (self.inputs.fetch_add(1, Relaxed) + 1)).min(MOST_LEVERAGE);
        let leverage = *attempt.leverage.get_or_insert_with(share);
        let mut ladder = self.ladder(watch)?;
        let work = (ladder.spent + attempt.last.1 * attempt.growth) * leverage;
        // An input that has shown no sign of being hard does not wait for the others' tables.
        let work = work.min(attempt.last.1 * attempt.growth * 1000);
        if ladder.climb(work, &self.skeleton, self.views(), &self.context, watch)? {
            attempt.last = (attempt.last.0 / 16, Duration::ZERO);
        }
        ladder.current.clone().ok_or(Halt::Memory)
    }

    fn search<G: Guide>(
        &self,
        attempt: &mut Attempt,
        guide: &G,
        node: G::Node,
        start: &[Code],
        watch: Watch<'_>,
    ) -> Result<Vec<Vec<u8>>, Halt> {
        let root =
            Root { guide, node, automaton: &self.automaton, skeleton: &self.skeleton, start };
        attempt.bound = root.least_bound(attempt.bound.max(1));
        if u64::from(attempt.bound) * self.cost > self.context.max_cost() {
            return Err(Halt::Depth);
        }
        if attempt.bound > MOST_DEPTH {
            return Err(Halt::Memory);
        }
        watch.control.report(Activity::Searching, u64::from(attempt.bound) * self.cost);
        // A first round may be of any size, and cutting up a small one costs little.
        let expected = if attempt.growth == 0 && self.gaps.is_some() {
            64 * self.grain.part
        } else {
            attempt.last.0 * u64::from(attempt.growth)
        };
        let (began, round) =
            (Instant::now(), Round::new(&(), attempt.bound, &self.context, watch)?);
        let (found, nodes) = round.run([&root as &dyn Tree].into_iter(), expected, self.grain);
        attempt.growth = (nodes / attempt.last.0.max(1))
            .clamp(2, self.skeleton.moves.len().max(2) as u64) as u32;
        attempt.last = (nodes, began.elapsed());
        let found = found?;
        attempt.bound += u32::from(found.is_empty());
        Ok(found)
    }

    pub fn build_tables(&self, watch: Watch<'_>) -> Result<Vec<CachedTable>> {
        match self.gaps {
            Some(_) => Ok(Vec::new()),
            None => self.ladder(watch)?.build_top(&self.skeleton, &self.context, watch),
        }
    }
}
