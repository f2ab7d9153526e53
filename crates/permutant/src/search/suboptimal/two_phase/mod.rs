//! Kociemba's two phases, on a groupoid. The *home* shapes are those near the solved one, and the moves
//! among them generate a subgroup. The first phase ends in a home shape and in that subgroup, and the
//! second stays there. Longer first phases are tried for as long as they may give a shorter whole.

mod coordinate;
mod phase;
mod plan;
#[cfg(test)]
mod tests;

use std::sync::{Mutex, OnceLock};

use super::best::Best;
use crate::perm::{Perm, identity};
use crate::puzzle::{Move, Puzzle, State};
use crate::resources::{Quota, Stop};
use crate::search::Query;
use coordinate::Coordinate;
use phase::{MOST_POINTS, Phase, Position};
use plan::{MOST_TABLES, Plan};

/// A puzzle with more moves is not looked at, and neither is one whose plan takes more steps.
const MOST_MOVES: usize = 512;
const MOST_STEPS: u64 = 1 << 28;
/// The steps for one second phase, at first. A long one costs more than many others that are short.
const FIRST_ALLOWANCE: u64 = 1 << 16;

/// Each part is kept once it is made, as a turn may end before all are.
#[derive(Debug, Default)]
pub(super) struct TwoPhase {
    plan: OnceLock<Option<Plan>>,
    cosets: OnceLock<Coordinate>,
    tables: [OnceLock<Coordinate>; MOST_TABLES],
    building: Mutex<()>,
}

fn kept<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T, Stop>) -> Result<&T, Stop> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

impl TwoPhase {
    fn plan(&self, puzzle: &Puzzle, quota: &Quota<'_>) -> Result<&Plan, Stop> {
        let _building = quota.deadline.lock(&self.building)?;
        let make = || {
            let pieces = puzzle.pieces();
            let points: usize = pieces.cell_orientations.iter().map(|&own| usize::from(own)).sum();
            let suits = points <= MOST_POINTS
                && puzzle.moves().rules.len() <= MOST_MOVES
                && pieces.labels.len() == puzzle.cells();
            match suits.then(|| Plan::new(puzzle, &mut quota.with_steps(MOST_STEPS))) {
                Some(Err(Stop::Spent)) => Ok(None),
                plan => plan.transpose(),
            }
        };
        kept(&self.plan, make)?.as_ref().ok_or(Stop::Spent)
    }

    fn phases<'a>(&'a self, plan: &'a Plan, quota: &mut Quota<'_>) -> Result<[Phase<'a>; 2], Stop> {
        let _building = quota.deadline.lock(&self.building)?;
        let Plan { all, home, is_redundant, .. } = plan;
        let cosets = kept(&self.cosets, || {
            let first = identity(plan.groupoid.group.degree());
            Coordinate::new(all, first, |own| plan.normalise(own), home.edges.len(), quota)
        })?;
        let tables = self.tables.iter().zip(&plan.tracked).map(|(cell, points)| {
            kept(cell, || Coordinate::new(home, points.clone(), |_| (), 1, quota))
        });
        let tables = tables.collect::<Result<_, _>>()?;
        let first = Phase::new(all, vec![cosets], is_redundant, quota)?;
        Ok([first, Phase::new(home, tables, is_redundant, quota)?])
    }

    /// Offers some solution, or with `improves`, ever cheaper ones. It gives up unless the goal is one
    /// state, and either that or the start has the shape of the solved state.
    pub fn solve(
        &self,
        puzzle: &Puzzle,
        query: Query<'_>,
        (best, improves): (&Best<'_>, bool),
        quota: &mut Quota<'_>,
    ) -> Result<(), Stop> {
        let goal = match &query.goal.patterns[..] {
            [only] => only.iter().map(|want| want.piece()).collect::<Option<_>>().map(State::new),
            _ => None,
        };
        let (goal, cost) = goal.zip(puzzle.common_cost()).ok_or(Stop::Spent)?;
        let plan = self.plan(puzzle, quota)?;
        let located = |from, to, is_reversed| Some((plan.groupoid.locate(from, to)?, is_reversed));
        let located =
            located(query.start, &goal, false).or_else(|| located(&goal, query.start, true));
        let ((shape, element), is_reversed) = located.ok_or(Stop::Spent)?;
        let ([mut first, mut second], mut coset) = (self.phases(plan, quota)?, element.clone());
        plan.normalise(&mut coset);
        let coset = *first.coordinates[0].numbers.get(&coset).ok_or(Stop::Spent)?;

        let fits = |length: usize| length < u8::MAX.into() && length as u64 * cost < best.cost();
        let mut offer = |_: &Position, path: &mut Vec<Move>, _: &mut Quota<'_>| {
            let undone = path.iter().rev().map(|step| plan.groupoid.inverses[step]);
            best.offer(if is_reversed { undone.collect() } else { path.clone() });
            Ok(true)
        };
        let (mut places, mut allowance) = (Perm::new(), FIRST_ALLOWANCE);
        let mut finish = |end: &Position, path: &mut Vec<Move>, quota: &mut Quota<'_>| {
            quota.spend(200)?;
            let (mut from, length) = (*end, path.len());
            for (index, points) in plan.tracked.iter().enumerate() {
                places.clear();
                places.extend(points.iter().map(|&point| u32::from(end.element[point as usize])));
                from.values[index] = second.coordinates[index].numbers[&places];
            }
            let (trial, mut ended) = (&mut quota.with_steps(allowance), Ok(false));
            for left in (second.estimate(&from)..).take_while(|left| fits(length + left)) {
                ended = second.descend(&from, left, path, &mut offer, trial);
                if ended != Ok(false) {
                    break;
                }
            }
            // A trial may be too short to look at the clock.
            (trial.left() < allowance).then(|| quota.deadline.check()).transpose()?;
            if ended == Err(Stop::Spent) {
                allowance += allowance / 128;
                path.truncate(length);
                return Ok(false);
            }
            Ok(ended? && (!improves || best.is_optimal()))
        };
        let element = std::array::from_fn(|point| element.get(point).map_or(0, |&to| to as u8));
        let start = Position { shape, element, values: [coset; MOST_TABLES] };
        for left in (first.estimate(&start)..).take_while(|&left| fits(left)) {
            if first.descend(&start, left, &mut Vec::new(), &mut finish, quota)? {
                break;
            }
        }
        (best.cost() < u64::MAX).then_some(()).ok_or(Stop::Spent)
    }
}
