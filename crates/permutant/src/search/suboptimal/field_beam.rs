//! A beam on the fields of the general kernel, steered by the pieces' distances. It comes last for puzzles
//! with rules, and for boards with several blanks, costs or other moves too. It may find nothing.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::beam::{self, BeamLayer, BeamSpace, ONE};
use super::best::Best;
use crate::heuristic::{PieceDistances, Subject};
use crate::options::Context;
use crate::perm::members;
use crate::puzzle::{Goal, Pattern, Puzzle};
use crate::resources::{Halt, Quota, Stop};
use crate::search::Query;
use crate::space::{Objective, Operators};

/// The widest beam that is tried for a first solution.
const FIRST_WIDTH: usize = 1 << 12;
const MOST_WIDTH: usize = 1 << 24;
const MOST_PATTERNS: usize = 4;
/// The powers to which distances are raised, in a beam each. Squares suit boards, where every piece can be brought nearer.
const POWERS: [f32; 2] = [1.0, 2.0];
/// What a cell that fails the goal weighs, where a piece at the mean distance weighs 1.
const WRONG: f32 = 0.2;
const PATIENCE: usize = 40;

/// One pattern of the goal.
struct Aim {
    objective: Arc<Objective>,
    start: Vec<u32>,
    /// In moves, or a dear piece would outweigh all others. `None` if the puzzle is too large for them.
    distances: Option<PieceDistances>,
}

struct FieldSpace<'a> {
    puzzle: &'a Puzzle,
    operators: &'a Operators,
    aim: &'a Aim,
    /// The score of each distance. The last serves all beyond it.
    prices: Vec<i32>,
    /// The most that a move is charged: less than it can gain, or dear ones would never be made.
    surcharge: f32,
    /// A bit for each operator: none, and those that apply.
    sets: [Vec<u64>; 2],
    child: Vec<u32>,
}

/// Tries ever wider beams: until there is a solution, or if it `improves`, for as long as it has time.
pub(super) fn solve(
    puzzle: &Puzzle,
    context: &Context,
    query: Query<'_>,
    best: &Best<'_>,
    improves: bool,
) -> Result<(), Halt> {
    let is_wanted = |width: &usize| match improves {
        true => *width <= MOST_WIDTH && !best.is_optimal(),
        false => *width <= FIRST_WIDTH && best.cost() == u64::MAX,
    };
    let search = || {
        let Ok(operators) = Operators::of(puzzle, &context.budget)?.map(Arc::new) else {
            return Ok(());
        };
        let aim = |pattern: &Pattern| {
            query.deadline.check()?;
            let goal = Goal::new(vec![pattern.clone()]).with_wildcards(query.goal.wildcards);
            let (objective, encoding) = Objective::of(puzzle, &goal);
            let (operators, objective) = (&operators, Arc::new(objective));
            let distances = PieceDistances::by_cost(
                |_| 1,
                &Subject { operators, objective: &objective, geometry: None, context },
            );
            Ok(Aim { start: Objective::fields_of(&encoding, query.start), objective, distances })
        };
        let aims = query.goal.patterns.iter().take(MOST_PATTERNS).map(aim);
        let aims = aims.collect::<Result<Vec<_>, Halt>>()?;
        for width in (2..).map(|power| 1 << power).take_while(is_wanted) {
            let (beams, was_full) = (
                aims.iter().flat_map(|aim| POWERS.map(|power| (aim, power))),
                AtomicBool::new(false),
            );
            context.threads.for_each(beams, |(aim, power)| {
                let quota = &mut Quota::new(u64::MAX, &context.budget, query.deadline);
                let own =
                    FieldSpace::new(puzzle, &operators, aim, power).run(width, best, quota)?;
                was_full.fetch_or(own, Relaxed);
                Ok::<_, Stop>(())
            })?;
            if !was_full.into_inner() {
                break;
            }
        }
        Ok(())
    };
    match is_wanted(&1).then(search) {
        Some(Err(Stop::Halted(halt))) if halt != Halt::Memory => Err(halt),
        _ => Ok(()),
    }
}

impl<'a> FieldSpace<'a> {
    fn new(puzzle: &'a Puzzle, operators: &'a Operators, aim: &'a Aim, power: f32) -> Self {
        let (mean, most) = aim.distances.as_ref().map_or((1.0, 0), PieceDistances::mean_and_most);
        let price = |distance: u32| (ONE * (distance as f32 / mean).powf(power)).min(1e5) as i32;
        let surcharge = aim.distances.as_ref().map_or(0.0, |own| 0.5 * own.parts as f32 / mean);
        let sets = [(); 2].map(|()| vec![0; operators.words()]);
        Self {
            puzzle,
            operators,
            aim,
            prices: (0..=most).map(price).collect(),
            surcharge,
            sets,
            child: Vec::new(),
        }
    }

    /// Whether a wider beam might do better.
    fn run(mut self, width: usize, best: &Best<'_>, quota: &mut Quota<'_>) -> Result<bool, Stop> {
        let (operators, objective) = (self.operators, &*self.aim.objective);
        let rng = &mut ChaCha8Rng::seed_from_u64(width as u64);
        let visit = |layer: &BeamLayer<'_, u32>, _: &mut Quota<'_>| {
            for (state, _) in layer.states().filter(|own| objective.accepts(own.1)) {
                best.offer(layer.path(state).map(|step| operators.all[step as usize].id).collect());
            }
            Ok(false)
        };
        beam::search(&mut self, (width, Some(best)), rng, quota, visit)
    }

    #[inline]
    fn price(&self, cell: usize, field: u32) -> i32 {
        let Aim { objective, distances, .. } = self.aim;
        let distance = distances.as_ref().map_or(0, |own| own.of(cell, field) as usize);
        self.prices[distance.min(self.prices.len() - 1)]
            + (WRONG * ONE) as i32 * i32::from(!objective.wants[cell].accepts(field))
    }
}

impl BeamSpace for FieldSpace<'_> {
    type Item = u32;

    fn start(&self) -> Vec<u32> {
        self.aim.start.clone()
    }

    fn work(&self) -> usize {
        let turns = self.operators.all.iter().filter(|own| own.slide.is_none());
        2 * self.aim.start.len()
            + turns.map(|own| 4 * own.transform.changes().len() + 20).sum::<usize>()
    }

    fn patience(&self, depth: usize) -> usize {
        depth + PATIENCE
    }

    fn costs(&self) -> impl Iterator<Item = (u64, f32)> {
        let Operators { all, unit, .. } = self.operators;
        let least = all.iter().map(|own| own.cost).min().unwrap_or(1) as f32;
        let surcharge = move |cost: u32| self.surcharge * (1.0 - least / cost as f32);
        all.iter().map(move |own| (u64::from(own.cost) * unit, surcharge(own.cost)))
    }

    fn moves(
        &mut self,
        state: &[u32],
        last: Option<u32>,
        bar: i64,
        mut take: impl FnMut(u32, i32),
    ) {
        let (objective, all, [none, open]) =
            (&*self.aim.objective, &self.operators.all, &mut self.sets);
        self.operators.applicable(objective, state, none, open);
        state.clone_into(&mut self.child);
        let (successions, is_free) =
            (self.puzzle.successions(), self.puzzle.capabilities().is_free);
        for (number, &word) in self.sets[1].iter().enumerate() {
            for index in members(word).map(|bit| 64 * number + bit) {
                let (operator, changes) = (&all[index], all[index].transform.changes());
                objective.apply(operator, state, &mut self.child);
                let change =
                    |cell| self.price(cell, self.child[cell]) - self.price(cell, state[cell]);
                let change: i32 = changes.iter().map(|own| change(own.to)).sum();
                let is_legal = || {
                    objective.allows(operator, state, &self.child)
                        && last.is_none_or(|last| {
                            successions.allows(all[last as usize].id, operator.id)
                        })
                };
                if i64::from(change) < bar && (is_free || is_legal()) {
                    take(index as u32, change);
                }
                changes.iter().for_each(|own| self.child[own.to] = state[own.to]);
            }
        }
    }

    fn make(&self, parent: &[u32], step: u32, child: &mut [u32]) -> u64 {
        let operator = &self.operators.all[step as usize];
        child.copy_from_slice(parent);
        self.aim.objective.apply(operator, parent, child);
        xxh3_64_with_seed(
            bytemuck::cast_slice(child),
            self.puzzle.successions().class(operator.id) as u64,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::Options;
    use crate::testing::{Case, Reference};

    /// A beam that is never full is breadth-first search, so it misses only what lies beyond its patience.
    #[test]
    fn wide_beams_solve_what_plain_search_does() {
        let (context, mut solved) = (Context::new(Options::default()), 0);
        for seed in 0..400 {
            let Case { puzzle, start, goal, .. } = Case::any(seed);
            if !puzzle.capabilities().is_cellwise
                || goal.patterns.len() > MOST_PATTERNS
                || goal.accepts(&start)
            {
                continue;
            }
            let (best, least) =
                (Best::new(&puzzle), Reference::new(&puzzle, &start, &goal).first());
            solve(&puzzle, &context, Query::new(&start, &goal, context.deadline()), &best, true)
                .unwrap();
            let Some(moves) = best.take() else {
                assert!(least.is_none_or(|moves| moves.len() > PATIENCE), "seed {seed}");
                continue;
            };
            assert_eq!(puzzle.fault_of(&start, &goal, &moves), None, "seed {seed}");
            if puzzle.common_cost().is_some() {
                assert_eq!(Some(moves.len()), least.map(|own| own.len()), "seed {seed}");
            }
            solved += 1;
        }
        assert!(solved > 50, "{solved}");
    }
}
