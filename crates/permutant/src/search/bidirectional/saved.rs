//! Complete closed sets in the table cache.

use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::time::Duration;

use super::problem::SearchProblem;
use crate::bfs::ClosedSet;
use crate::options::Context;
use crate::resources::{Deadline, Halt};
use crate::space::{Space, Way};
use crate::table::{Cache, Key};

/// The work after which a search looks in the cache: about a millisecond's.
pub(super) const WORTH_LOOKING: u64 = 1 << 16;

/// Keeps all that [`Hash`] feeds it, which is unambiguous for the values of one type. Were a
/// compiler to feed it other bytes, saved tables would be missed, but never misread; the test of
/// stored tables would show that.
struct Transcript(Vec<u8>);

impl Hasher for Transcript {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
    }

    fn finish(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(&self.0)
    }
}

/// Everything that the distances and the packing depend on. Names are not among it.
pub(super) fn key(problem: &SearchProblem<'_>) -> Key {
    let puzzle = problem.puzzle;
    let moves: Vec<_> = puzzle.moves().searched().map(|(_, r)| (&r.action, r.cost)).collect();
    let compass = puzzle.board().map(|board| &board.compass);
    let cells = &puzzle.pieces().cell_orientations;
    let mut transcript = Transcript(Vec::new());
    (cells, compass, moves, &problem.encoding.alphabet, problem.anchor()).hash(&mut transcript);
    if !puzzle.successions().are_free() || !problem.encoding.alphabet.guards.is_empty() {
        (puzzle.search_moves(), puzzle.successions()).hash(&mut transcript);
    }
    Key { kind: "complete1", content: transcript.0 }
}

pub(super) fn load(
    key: &Key,
    space: &Arc<Space>,
    context: &Context,
    deadline: Deadline<'_>,
) -> Result<Option<ClosedSet>, Halt> {
    let Context { store, budget, threads, .. } = context;
    let words = store.load::<u64>(key, budget, threads, deadline)?;
    words.map_or(Ok(None), |words| ClosedSet::from_words(&words, space, budget))
}

pub(super) fn description(closed_set: &ClosedSet, problem: &SearchProblem<'_>) -> String {
    let end = if problem.shared == Way::Forward { "from a start" } else { "to a goal" };
    format!("{}: the distances of all {} states {end}", problem.puzzle.name(), closed_set.len())
}

/// Saves a table that nobody asked for, so it waits for no other writer, and only warns.
pub(super) fn save_if_missing(
    closed_set: &ClosedSet,
    problem: &SearchProblem<'_>,
    context: &Context,
) {
    let Context { options, store, budget, .. } = context;
    let key = key(problem);
    if options.cache != Cache::Off
        && store.size(&key).is_none()
        && let Ok(claim) = store.claim(&key, Deadline::new(&options.control, Some(Duration::ZERO)))
        && let Ok(words) = closed_set.to_words(budget)
        && let Err(error) = store.save(&claim, &description(closed_set, problem), &words)
    {
        options.control.warn(error.to_string());
    }
}
