//! Chooses how the states of a count in slabs are named. Every rank, and every later run, must
//! choose the same, so the choice depends on the memory only where nothing else would fit.

use super::{Cut, Method, Site};
use crate::analysis::Structure;
use crate::enumerate::Origin;
use crate::enumerate::choice::{MOST_NUMBERED, STEPS_FOR_STRUCTURE, foresee, unless_too_costly};
use crate::enumerate::dense::{Dense, DenseCount, Reach};
use crate::enumerate::packed::PackedSlabs;
use crate::puzzle::Puzzle;
use crate::resources::{Effort, Halt, Stop};

/// With more states, the first layers are counted sooner than a numbering is set up.
const SLOW_TO_NUMBER: f64 = (1u64 << 36) as f64;

/// The method, or else about the memory that this rank would need, if that is known.
pub(super) type Chosen<'a> = Result<Box<dyn Method + 'a>, Option<f64>>;

/// `cut` is that of the checkpoint, if there is one. With `is_timed`, the first layers will do.
pub(super) fn choose<'a>(
    (puzzle, origin): (&'a Puzzle, Origin<'a>),
    cut: Option<Cut>,
    is_timed: bool,
    site: &Site<'_>,
) -> Result<Chosen<'a>, Halt> {
    let (context, budget) = (site.context, &site.context.budget);
    let packed = |states| Ok(Ok(Box::new(PackedSlabs::new(puzzle, origin, states, budget)?) as _));
    let effort = &mut Effort::new(STEPS_FOR_STRUCTURE, budget, site.watch);
    let structure = Structure::new(puzzle);
    let Some((start, way, states)) = unless_too_costly(foresee(&structure, origin, effort))? else {
        return packed(None);
    };
    let has_depth = context.options.max_depth.is_some();
    let takes_first_layers = (has_depth || is_timed) && cut.is_none();
    if matches!(cut, Some(Cut::Hashed { .. }))
        || (has_depth && cut.is_none() && states > SLOW_TO_NUMBER)
    {
        return packed(Some(states));
    }
    let shares = site.team.ranks() as f64;
    let held = if site.vault.is_some() { 0.0 } else { Dense::usual_bytes(states) / shares };
    let least =
        Dense::least_table_bytes(states) + if held > 0.0 { states / 4.0 / shares } else { 0.0 };
    if states >= MOST_NUMBERED || least > site.memory as f64 {
        let needed = Some(held + Dense::least_table_bytes(states));
        return if takes_first_layers { packed(Some(states)) } else { Ok(Err(needed)) };
    }
    let dense = structure.anatomy(effort).and_then(|anatomy| {
        let reach = Reach { anatomy, origin: &start, way, states: states as u64 };
        DenseCount::new(reach, &context.threads, effort)
    });
    match dense {
        Ok(Some(dense)) => Ok(Ok(Box::new(dense))),
        Err(Stop::Halted(Halt::Memory)) if !takes_first_layers => Ok(Err(None)),
        other => unless_too_costly(other).and_then(|_| packed(Some(states))),
    }
}
