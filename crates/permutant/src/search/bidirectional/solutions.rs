//! Reading the wanted solutions out of two closed sets that have met.

use super::meeting::Meeting;
use super::path_dag::PathDag;
use super::reordering::Reorderings;
use crate::options::Wanted;
use crate::puzzle::Move;
use crate::resources::Halt;
use crate::search::Query;
use crate::search::salvage::bytes_of;

/// Adds them to `found`.
pub(super) fn solutions(
    meeting: &Meeting<'_>,
    query: Query<'_>,
    found: &mut Vec<Vec<Move>>,
) -> Result<(), Halt> {
    let mut dag = PathDag::new(meeting);
    // With several costs, cheapest solutions may differ in length, which must not depend on how
    // the closed sets happened to grow. So then the first is given even if any would do.
    if meeting.context.options.wanted == Wanted::Any
        && meeting.spaces.forward.cost_classes().len() == 1
    {
        let junction =
            meeting.ends.forward.set().states(meeting.ends.junction..meeting.ends.junction + 1);
        return in_move_order(meeting, query, &mut dag, path_to_junction(meeting), junction, found);
    }
    dag.trace_back_if_quicker()?;
    in_move_order(meeting, query, &mut dag, Vec::new(), &meeting.problem.start, found)
}

/// Walks from the junction back to the start, each step to a state that is nearer by its cost.
fn path_to_junction(meeting: &Meeting<'_>) -> Vec<Move> {
    let (forward, mut number) = (&meeting.ends.forward, meeting.ends.junction);
    let (mut path, mut scratch) = (Vec::new(), Vec::new());
    // The start is state 0.
    while number > 0 {
        let (state, spent) =
            (forward.set().states(number..number + 1), forward.distance_of(number));
        let stop_if_nearer = |step, cost, before: &[u64]| match forward.set().find(before) {
            Some(nearer) if forward.distance_of(nearer) + cost == spent => Err((step, nearer)),
            _ => Ok(()),
        };
        let found = meeting.spaces.backward.visit_successors(state, &mut scratch, stop_if_nearer);
        let Err((step, nearer)) = found else { break };
        path.push(step);
        number = nearer;
    }
    path.reverse();
    path
}

/// The ways to finish `path`, which leads to `state`: depth first, and never into a dead end.
fn in_move_order(
    meeting: &Meeting<'_>,
    query: Query<'_>,
    dag: &mut PathDag<'_>,
    mut path: Vec<Move>,
    state: &[u64],
    solutions: &mut Vec<Vec<Move>>,
) -> Result<(), Halt> {
    let (Meeting { problem, spaces, context, deadline, .. }, best) = (meeting, meeting.ends.best);
    let (most, words, given) = (context.most_solutions(), state.len(), path.len());
    // The first solution is the first of its reorderings too.
    let mut reorderings = (most > 1).then(|| Reorderings::new(problem.puzzle));
    let mut memory = context.budget.reserve(0)?;
    let mut spent = problem.puzzle.cost(&path);
    let mut states = state.to_vec();
    let (mut scratch, mut next) = (Vec::new(), Vec::new());
    let mut undone = None;
    loop {
        // The first move after the one just undone that stays on a cheapest solution.
        let mut chosen: Option<(Move, u64)> = None;
        if spent < best {
            deadline.check()?;
            let state = &states[states.len() - words..];
            spaces.forward.visit_successors(state, &mut scratch, |step, cost, successor| {
                let in_turn = Some(step) > undone && chosen.is_none_or(|(first, _)| step < first);
                if in_turn && dag.holds(successor, spent + cost)? {
                    chosen = Some((step, cost));
                    successor.clone_into(&mut next);
                }
                Ok::<_, Halt>(())
            })?;
        } else {
            memory.resize(memory.bytes() + bytes_of(&path))?;
            query.found(&path);
            solutions.push(path.clone());
        }
        if let Some((step, cost)) = chosen {
            path.push(step);
            states.extend(&next);
            (spent, undone) = (spent + cost, None);
            if reorderings
                .as_mut()
                .map_or(Ok(true), |r| r.is_first(&path, spent == best, &mut memory))?
            {
                continue;
            }
        }
        if solutions.len() == most || path.len() == given {
            return Ok(());
        }
        undone = path.pop();
        spent -= problem.puzzle.cost(undone.as_slice());
        states.truncate(states.len() - words);
    }
}
