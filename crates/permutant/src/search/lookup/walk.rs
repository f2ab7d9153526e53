//! Reading solutions out of a full table.

use crate::analysis::Skeleton;
use crate::bfs::FullTable;
use crate::options::Context;
use crate::puzzle::{Move, Puzzle};
use crate::resources::Halt;
use crate::search::bidirectional::reordering::Reorderings;
use crate::search::salvage::bytes_of;
use crate::search::{Finding, Query};

/// Making a child, numbering it and reading its entry.
const PROBE_STEPS: u64 = 100;

/// About what a walk takes in a table of so many `states`.
pub(super) fn steps(skeleton: &Skeleton, states: u64) -> u64 {
    let moves = skeleton.moves.len().max(2) as u64;
    PROBE_STEPS * moves * u64::from(states.max(1).ilog(moves))
}

/// The wanted solutions, depth first in move order. `None` if the start is not in the table, which
/// must have the shape of `skeleton`.
pub(super) fn solve(
    table: &FullTable,
    skeleton: &Skeleton,
    puzzle: &Puzzle,
    query: Query<'_>,
    context: &Context,
) -> Option<Finding> {
    let mut states = skeleton.encode(query.start)?;
    let mut entries = vec![table.entry(&states)?];
    let (slots, most) = (skeleton.slots(), context.most_solutions());
    let mut reorderings = (most > 1).then(|| Reorderings::new(puzzle));
    let mut solutions: Vec<Vec<Move>> = Vec::new();
    // The path as moves and as places in the skeleton's list, and the first place still to try.
    let (mut path, mut places, mut untried) = (Vec::new(), Vec::new(), 0);
    let (mut next, mut lower_bound) = (states.clone(), 0);
    let mut walk = || {
        let mut memory = context.budget.reserve(0)?;
        loop {
            let state = &states[states.len() - slots..];
            if *state == skeleton.origin {
                lower_bound = puzzle.cost(&path);
                if lower_bound > query.deadline.most_cost {
                    return Err(Halt::Depth);
                }
                memory.resize(memory.bytes() + bytes_of(&path))?;
                query.found(&path);
                solutions.push(path.clone());
            } else {
                query.deadline.check()?;
                let nearer = table.nearer(entries[path.len()]);
                let place = (untried..skeleton.moves.len()).find(|&place| {
                    skeleton.make(&skeleton.moves[place], state, &mut next)
                        && table.entry(&next) == Some(nearer)
                });
                let probes = place.map_or(skeleton.moves.len(), |place| place + 1) - untried;
                query.deadline.count(0, PROBE_STEPS * probes as u64);
                if let Some(place) = place {
                    path.push(skeleton.moves[place].id);
                    places.push(place);
                    entries.push(nearer);
                    states.extend(&next);
                    untried = 0;
                    let is_finished = next == skeleton.origin;
                    let is_first =
                        |r: &mut Reorderings| r.is_first(&path, is_finished, &mut memory);
                    if reorderings.as_mut().map_or(Ok(true), is_first)? {
                        continue;
                    }
                }
            }
            let Some(undone) = places.pop().filter(|_| solutions.len() < most) else {
                return Ok(());
            };
            untried = undone + 1;
            path.pop();
            entries.pop();
            states.truncate(states.len() - slots);
        }
    };
    let ended = query.make_way().and_then(|()| walk());
    Some(
        query.listed(solutions, ended).unwrap_or_else(|halt| Finding::Halted { halt, lower_bound }),
    )
}
