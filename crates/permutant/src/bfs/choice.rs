//! Chooses the engine for a count, from what the structure of the puzzle says of its size.

use num_traits::ToPrimitive;

use super::Origin;
use super::dense::{Dense, DenseCount, Reach};
use super::packed::PackedCount;
use crate::analysis::Structure;
use crate::options::Context;
use crate::puzzle::{Puzzle, State};
use crate::resources::{Deadline, Halt, Quota, Stop};

/// This many are counted in about the time that it takes to set up a dense search.
const FEW_STATES: u64 = 50_000;
/// About how many times faster a dense search is.
pub(super) const DENSE_SPEEDUP: f64 = 200.0;
/// A group that takes longer to work out is far too large to count.
pub(super) const STEPS_FOR_STRUCTURE: u64 = 1 << 30;
/// Above this, a number of states is not exact as a float, nor would it fit any memory.
pub(super) const MOST_NUMBERED: f64 = (1u64 << if usize::BITS < 64 { 32 } else { 50 }) as f64;

pub(super) enum Choice {
    /// The search over packed states has finished the count.
    Finished,
    Dense(Box<DenseCount>),
    /// The bytes needed.
    TooLarge(f64),
}

/// The search over packed states goes first, so that a small count never waits for the structure.
pub(super) fn choose(
    puzzle: &Puzzle,
    origin: Origin<'_>,
    packed: &mut PackedCount<'_>,
    context: &Context,
    deadline: Deadline<'_>,
) -> Result<Choice, Halt> {
    // Where not even so few fit, the structure may still tell what would.
    let mut fill = match packed.fill(FEW_STATES) {
        Ok(true) => return Ok(Choice::Finished),
        Err(halt) if halt != Halt::Memory => return Err(halt),
        first => move |most| first.and_then(|_| packed.fill(most)),
    };
    let Context { options, budget, threads, .. } = context;
    let quota = &mut Quota::new(STEPS_FOR_STRUCTURE, budget, deadline);
    let structure = Structure::new(puzzle);
    if let Some((start, states)) = unless_too_costly(foresee(&structure, origin, quota))? {
        let mut needed = None;
        if states < MOST_NUMBERED && budget.could_allow(Dense::least_bytes(states) as u64) {
            if options.max_depth.is_some() && fill((states / DENSE_SPEEDUP) as u64)? {
                return Ok(Choice::Finished);
            }
            let dense = structure.anatomy(quota).and_then(|anatomy| {
                let reach =
                    Reach { anatomy, origin: &start, way: origin.way(), states: states as u64 };
                DenseCount::new(reach, threads, quota)
            });
            if let Some(dense) = unless_too_costly(dense)? {
                let bytes = dense.bytes();
                if budget.could_allow(bytes) {
                    return Ok(Choice::Dense(Box::new(dense)));
                }
                needed = Some(bytes as f64);
            }
        } else {
            needed = Some(Dense::usual_bytes(states));
        }
        // With either limit the user asks for the first layers, whether or not all would fit.
        if let Some(bytes) =
            needed.filter(|_| options.max_depth.is_none() && options.time.is_none())
        {
            return Ok(Choice::TooLarge(bytes));
        }
    }
    fill(u64::MAX).map(|_| Choice::Finished)
}

/// The one state that a count starts from, and its total. `None` if only a search
/// would tell.
pub(super) fn foresee(
    structure: &Structure,
    origin: Origin<'_>,
    quota: &mut Quota<'_>,
) -> Result<Option<(State, f64)>, Stop> {
    let Some(start) = origin.only_state() else { return Ok(None) };
    let Some(class) = structure.class(&start, quota)? else { return Ok(None) };
    Ok(Some((start, class.count(quota)?.to_f64().unwrap_or(f64::INFINITY))))
}

pub(super) fn unless_too_costly<T>(result: Result<Option<T>, Stop>) -> Result<Option<T>, Halt> {
    match result {
        Err(Stop::Spent | Stop::Halted(Halt::Memory)) => Ok(None),
        Err(Stop::Halted(halt)) => Err(halt),
        Ok(value) => Ok(value),
    }
}
