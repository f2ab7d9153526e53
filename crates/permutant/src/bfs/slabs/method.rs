//! Chooses how the states of a count in slabs are named. Every rank, and every later run, must
//! choose the same, so the choice depends on the memory only where nothing else would fit.

use super::checkpoint::Checkpoint;
use super::{Cut, Method, Site};
use crate::analysis::Structure;
use crate::bfs::Origin;
use crate::bfs::choice::{
    DENSE_SPEEDUP, MOST_NUMBERED, STEPS_FOR_STRUCTURE, foresee, unless_too_costly,
};
use crate::bfs::dense::{Dense, DenseCount, Reach};
use crate::bfs::packed::PackedSlabs;
use crate::puzzle::Puzzle;
use crate::resources::{Halt, Quota, Stop};

/// With more states, the first layers are counted sooner than a numbering is set up.
const SLOW_TO_NUMBER: f64 = (1u64 << 36) as f64;

/// The method, or else about the memory that this rank would need, if that is known.
pub(super) type Chosen<'a> = Result<Box<dyn Method + 'a>, Option<f64>>;

/// With `is_timed`, the first layers will do. A count that began with those, on packed states, gets a
/// numbering if starting again with that is sooner done.
pub(super) fn choose<'a>(
    puzzle: &'a Puzzle,
    origin: Origin<'a>,
    earlier: Option<&Checkpoint>,
    is_timed: bool,
    site: &Site<'_>,
) -> Result<Chosen<'a>, Halt> {
    let (context, budget) = (site.context, &site.context.budget);
    let packed = |states| {
        Ok(Ok(Box::new(PackedSlabs::new(puzzle, origin, states, budget, site.deadline)?) as _))
    };
    let quota = &mut Quota::new(STEPS_FOR_STRUCTURE, budget, site.deadline);
    let structure = Structure::new(puzzle);
    let Some((start, states)) = unless_too_costly(foresee(&structure, origin, quota))? else {
        return packed(None);
    };
    let has_depth = context.options.max_depth.is_some();
    let takes_first_layers = match earlier.map(|old| (old.cut, old.states() as f64)) {
        Some((Cut::Hashed { .. }, counted)) if counted * DENSE_SPEEDUP >= states => {
            return packed(Some(states));
        }
        Some((cut, _)) => matches!(cut, Cut::Hashed { .. }),
        None => has_depth || is_timed,
    };
    if takes_first_layers && has_depth && states > SLOW_TO_NUMBER {
        return packed(Some(states));
    }
    let own_states =
        if site.slab_store.is_some() { 0.0 } else { states / site.team.ranks() as f64 };
    let least = Dense::least_table_bytes(states) + Dense::least_bytes(own_states);
    if states >= MOST_NUMBERED || least > site.memory as f64 {
        let needed = Some(Dense::usual_bytes(own_states) + 2.0 * Dense::least_table_bytes(states));
        return if takes_first_layers { packed(Some(states)) } else { Ok(Err(needed)) };
    }
    let dense = structure.anatomy(quota).and_then(|anatomy| {
        let reach = Reach { anatomy, origin: &start, way: origin.way(), states: states as u64 };
        DenseCount::new(reach, &context.threads, quota)
    });
    match dense {
        Ok(Some(dense)) => Ok(Ok(Box::new(dense))),
        Err(Stop::Halted(Halt::Memory)) if !takes_first_layers => Ok(Err(None)),
        other => unless_too_costly(other).and_then(|_| packed(Some(states))),
    }
}
