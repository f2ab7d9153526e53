//! Short solutions, without the proof that none is shorter.

mod beam;
mod best;
mod board;
mod field_beam;
mod group;
mod groupoid;
mod relaxed;
mod towers;
mod two_phase;

use std::sync::{Arc, OnceLock};

pub(crate) use best::Best;
use board::BoardSolver;
use group::GroupSolver;
use groupoid::GroupoidSolver;
use relaxed::Relaxation;
use two_phase::TwoPhase;

use super::{AStar, Query};
use crate::analysis::{SlidingBoard, Structure};
use crate::error::Result;
use crate::options::Context;
use crate::puzzle::{Goal, Puzzle};
use crate::resources::{Deadline, Halt, Quota, Stop};
use crate::table::CachedTable;

/// Shared by all the threads of a solver. Making one costs nothing.
#[derive(Debug)]
pub(crate) struct Suboptimal {
    puzzle: Puzzle,
    context: Arc<Context>,
    slides: OnceLock<Option<BoardSolver>>,
    relaxed: OnceLock<Option<Relaxation>>,
    turns: Option<GroupSolver>,
    two_phase: TwoPhase,
    ruled: GroupoidSolver,
    /// Only where the puzzle is not cellwise.
    weighted: Option<AStar>,
}

impl Suboptimal {
    pub fn new(puzzle: &Puzzle, structure: &Arc<Structure>, context: &Arc<Context>) -> Self {
        let turns = GroupSolver::new(puzzle, structure, context);
        let weighted = (!puzzle.capabilities().is_cellwise).then(|| AStar::new(puzzle, context));
        Self {
            puzzle: puzzle.clone(),
            context: context.clone(),
            slides: OnceLock::new(),
            relaxed: OnceLock::new(),
            turns,
            two_phase: TwoPhase::default(),
            ruled: GroupoidSolver::new(puzzle, context),
            weighted,
        }
    }

    fn slides(&self) -> Option<&BoardSolver> {
        let engine = || BoardSolver::new(SlidingBoard::of(&self.puzzle)?, &self.context);
        self.slides.get_or_init(engine).as_ref()
    }

    /// By two phases; or else in the group of a shape or without the rules, and then by a beam. It says if it
    /// could have used more time.
    fn under_rules(&self, query: Query<'_>, best: &Best<'_>, improves: bool) -> Result<(), Halt> {
        let quota = &mut Quota::new(u64::MAX, &self.context.budget, query.deadline);
        match self.two_phase.solve(&self.puzzle, query, (best, improves), quota) {
            Ok(()) => return Ok(()),
            Err(Stop::Halted(halt)) if halt != Halt::Memory => return Err(halt),
            Err(_) => {}
        }
        let share = |quarters: u32| Query {
            deadline: query.deadline.within(query.deadline.remaining() / 4 * quarters),
            ..query
        };
        // That there are too many shapes may take long to find out.
        let quarters = if self.ruled.has_group() { 3 } else { 2 };
        let mut first = self.ruled.solve(share(quarters), best, improves);
        if (self.ruled.has_too_many_shapes() || first.is_err() && !self.ruled.has_group())
            && let Some(relaxed) =
                self.relaxed.get_or_init(|| Relaxation::new(&self.puzzle, &self.context))
        {
            first = first.and(relaxed.solve(share(2), best, improves));
        }
        field_beam::solve(&self.puzzle, &self.context, query, best, improves).and(first)
    }

    /// Offers `best` some solution as soon as it can. It ends without one only if no method serves.
    pub fn begin(&self, query: Query<'_>, best: &Best<'_>) -> Result<(), Halt> {
        if let Some(weighted) = &self.weighted {
            let stacks = *towers::STACKS.start();
            return match towers::solution(&self.puzzle, query, stacks, &self.context.budget)? {
                Some(moves) => {
                    best.offer(moves);
                    Ok(())
                }
                None => weighted.find_short(query, best, true),
            };
        }
        let first = match (self.slides(), &self.turns) {
            (_, Some(turns)) => return turns.begin(query, best),
            (Some(slides), _) if slides.is_complete() => return slides.begin(query, best),
            (Some(slides), _) => slides.begin(query, best),
            (None, None) => return self.under_rules(query, best, false),
        };
        field_beam::solve(&self.puzzle, &self.context, query, best, false).and(first)
    }

    /// Offers `best` ever cheaper solutions, planning for all the time that the query has left. It
    /// ends sooner if `best` is optimal, or there is nothing more to try.
    pub fn improve(&self, query: Query<'_>, best: &Best<'_>) -> Result<(), Halt> {
        if let Some(weighted) = &self.weighted {
            let stacks = self.puzzle.stacks().map_or(0, |stacks| stacks.cells.len());
            for most in towers::STACKS.skip(1).take_while(|&most| most <= stacks) {
                let moves = towers::solution(&self.puzzle, query, most, &self.context.budget)?;
                moves.into_iter().for_each(|moves| best.offer(moves));
            }
            return weighted.find_short(query, best, false);
        }
        let first = match (self.slides(), &self.turns) {
            (_, Some(turns)) => return turns.improve(query, best),
            (Some(slides), _) if slides.is_complete() => return slides.improve(query, best),
            (Some(slides), _) => slides.improve(query, best),
            (None, None) => return self.under_rules(query, best, true),
        };
        field_beam::solve(&self.puzzle, &self.context, query, best, true).and(first)
    }

    /// Builds and caches the tables that these methods would earn.
    pub fn build_tables(&self, goal: &Goal, deadline: Deadline<'_>) -> Result<Vec<CachedTable>> {
        self.turns.as_ref().map_or(Ok(Vec::new()), |turns| turns.build_tables(goal, deadline))
    }
}
