//! Short solutions under rules, from those of the same puzzle without. A board also loses its costs, and all
//! moves but its slides.
//!
//! Such a solution is followed for as long as it is legal. Random moves then lead on to a state from which
//! the next may get round the rule. They also mend a parity that slides alone cannot.

use std::sync::Arc;

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::Suboptimal;
use super::best::Best;
use crate::analysis::Structure;
use crate::options::Context;
use crate::puzzle::{Move, Puzzle, State};
use crate::resources::Halt;
use crate::search::Query;

const MOST_ATTEMPTS: usize = 500;
/// Enough to take a piece a few cells out of its way.
const MOST_RANDOM_MOVES: usize = 40;

#[derive(Debug)]
pub(super) struct Relaxation {
    puzzle: Puzzle,
    relaxed: Puzzle,
    solver: Box<Suboptimal>,
}

impl Relaxation {
    /// `None` if not even that is a plain board or a group.
    pub fn new(puzzle: &Puzzle, context: &Arc<Context>) -> Option<Self> {
        let relaxed = puzzle.edited(|setup| {
            if let Some(slide) = &mut setup.slide {
                let generators = std::mem::take(&mut setup.generators);
                let is_slide = |name: &String| generators.iter().all(|own| own.name != *name);
                setup.selection.iter_mut().for_each(|names| names.retain(is_slide));
                slide.costs.clear();
            }
            setup.generators.iter_mut().for_each(|own| own.when.clear());
            (setup.forbidden, setup.blocks, setup.forbidden_pairs, setup.forbidden_groups) =
                Default::default();
            (setup.rotations, setup.named_goals) = Default::default();
        });
        let relaxed = relaxed.ok()?;
        let solver =
            Box::new(Suboptimal::new(&relaxed, &Arc::new(Structure::new(&relaxed)), context));
        (solver.turns.is_some() || solver.slides().is_some()).then_some(())?;
        Some(Self { puzzle: puzzle.clone(), relaxed, solver })
    }

    /// Offers one solution, if it finds any. If it `improves`, each attempt is improved for half of the time.
    pub fn solve(&self, query: Query<'_>, best: &Best<'_>, improves: bool) -> Result<(), Halt> {
        let (Self { puzzle, relaxed, solver }, deadline) = (self, query.deadline);
        let (mut state, mut moves) = (query.start.clone(), Vec::new());
        let (all, rng) = (puzzle.search_moves(), &mut ChaCha8Rng::seed_from_u64(0));
        for _ in 0..MOST_ATTEMPTS {
            let (own, rest) = (Best::new(relaxed), Query { start: &state, ..query });
            solver.begin(rest, &own)?;
            if improves && own.cost() < u64::MAX {
                let half = deadline.within(deadline.remaining() / 2);
                solver.improve(Query { deadline: half, ..rest }, &own).or(deadline.check())?;
            }
            let steps = own.take().into_iter().flatten();
            let mut steps = steps.map_while(|step| puzzle.moves().named(relaxed.move_name(step)));
            if steps.all(|step| self.extend(&mut state, &mut moves, step))
                && query.goal.accepts(&state)
            {
                best.offer(moves);
                break;
            }
            for _ in 0..rng.random_range(1..=MOST_RANDOM_MOVES) {
                all.choose_multiple(rng, all.len())
                    .any(|&step| self.extend(&mut state, &mut moves, step));
            }
            deadline.check()?;
        }
        Ok(())
    }

    /// Makes `step`, unless it is illegal.
    fn extend(&self, state: &mut State, moves: &mut Vec<Move>, step: Move) -> bool {
        let (puzzle, mut next) = (&self.puzzle, state.clone());
        let step = puzzle.variant(state, step);
        let is_legal =
            puzzle.may_follow(moves.last().copied(), step) && puzzle.make(&mut next, step).is_ok();
        if is_legal {
            *state = next;
            moves.push(step);
        }
        is_legal
    }
}
