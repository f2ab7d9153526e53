//! The whole distance of every state, so that telling it takes no walk. Each bit of the distances has a
//! plane of its own, so a layer is noted a word at a time.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::Dense;
use super::table::record;
use crate::analysis::{Code, SlotMove};
use crate::options::Context;
use crate::perm::members;
use crate::puzzle::Move;
use crate::resources::{Activity, Budget, Deadline, Halt, Held, Reservation};
use crate::runtime::CpuLevel;
use crate::space::Way;

/// What it takes to note the distance of a state, with the clearing of its memory.
const NOTING_NANOSECONDS: u64 = 1;
/// The memory is forecast for distances of this many bits.
const USUAL_PLANES: u64 = 6;
const NUMBER_BITS: u32 = 24;

/// For each state that a path has left, 1 more than the place of its step, above the next state's number.
type Trails = (Vec<AtomicU32>, Reservation);

#[derive(Debug)]
pub(crate) struct DistanceTable {
    dense: Dense,
    /// For each number, 1 more than its distance, or 0 if it is no state. The lowest bit comes first.
    planes: Vec<Held<u32>>,
    way: Way,
    /// The moves that lead back to the origin.
    steps: Vec<SlotMove>,
    trails: OnceLock<Option<Trails>>,
}

impl DistanceTable {
    /// The least time that filling one takes.
    pub fn least_time(states: u64) -> Duration {
        Duration::from_nanos(NOTING_NANOSECONDS.saturating_mul(states))
    }

    pub fn fill_time(dense: &Dense) -> Duration {
        dense.sweep_time() + Self::least_time(dense.states)
    }

    /// The memory that filling takes, the table included.
    pub fn fill_bytes(dense: &Dense) -> u64 {
        4 * USUAL_PLANES * dense.numbering.words() as u64 + dense.sweep_bytes()
    }

    /// `dense` runs along `way`. `None` if a distance is too great, or the search does not find as many
    /// states as the structure foretold.
    pub fn fill(
        dense: Dense,
        way: Way,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Option<Self>, Halt> {
        let mut planes: Vec<Held<u32>> = Vec::new();
        let mut sweep = dense.numbering.sweep(CpuLevel::best(), context)?;
        let (mut total, mut count) = (0, 1);
        for entry in 1..=u8::MAX {
            if entry.is_power_of_two() {
                planes.push(context.budget.zeroed(dense.numbering.words())?);
            }
            for bit in members(u32::from(entry)) {
                record(&*sweep, 1, &mut planes[bit], 1, context, deadline)?;
            }
            deadline.control.report(Activity::BuildingTables, entry.into());
            total += count;
            count = sweep.advance(deadline)?;
            if count == 0 {
                break;
            }
        }
        drop(sweep);
        let steps = match way {
            Way::Forward => dense.skeleton.inverse_moves(),
            Way::Backward => dense.skeleton.moves.clone(),
        };
        let is_whole = count == 0 && total == dense.states;
        Ok(is_whole.then(|| Self { dense, planes, way, steps, trails: OnceLock::new() }))
    }

    pub fn states(&self) -> u64 {
        self.dense.states
    }

    /// `state` has the origin's pieces. If it has no number, it cannot be reached.
    #[inline]
    pub fn number(&self, state: &[Code]) -> Option<u64> {
        self.dense.numbering.number(&self.dense.skeleton, state)
    }

    /// In moves; `None` if the state cannot be reached.
    #[inline]
    pub fn distance(&self, number: u64) -> Option<u8> {
        let bit = |plane: &Held<u32>| (plane[(number / 32) as usize] >> (number % 32)) as u8 & 1;
        self.planes.iter().rfold(0, |high, plane| 2 * high + bit(plane)).checked_sub(1)
    }

    /// A shortest path between a state and the origin; if it leads to the origin, the first in move
    /// order. With a `budget`, its steps are kept for later paths. `None` only if the table is wrong.
    pub fn moves(&self, mut number: u64, budget: Option<&Budget>) -> Option<Vec<Move>> {
        let (Dense { skeleton, numbering, .. }, length) = (&self.dense, self.distance(number)?);
        let trails =
            budget.and_then(|budget| self.trails.get_or_init(|| self.new_trails(budget)).as_ref());
        let mut moves = Vec::with_capacity(length.into());
        // The state is empty while only its number is known.
        let (mut state, mut next) = (Vec::new(), Vec::new());
        for nearer in (0..length).rev() {
            let trail = trails.map(|(trails, _)| &trails[number as usize]);
            let place;
            (place, number) = match trail.map_or(0, |trail| trail.load(Relaxed)) {
                0 => {
                    if state.is_empty() {
                        state = numbering.state(skeleton, number);
                    }
                    next.resize(state.len(), 0);
                    let (place, number) =
                        self.steps.iter().enumerate().find_map(|(place, step)| {
                            let number = skeleton
                                .make(step, &state, &mut next)
                                .then(|| self.number(&next))??;
                            (self.distance(number) == Some(nearer)).then_some((place, number))
                        })?;
                    std::mem::swap(&mut state, &mut next);
                    let known = (place as u32 + 1) << NUMBER_BITS | number as u32;
                    trail.inspect(|trail| trail.store(known, Relaxed));
                    (place, number)
                }
                known => {
                    state.clear();
                    ((known >> NUMBER_BITS) as usize - 1, u64::from(known % (1 << NUMBER_BITS)))
                }
            };
            moves.push(self.steps[place].id);
        }
        if self.way == Way::Forward {
            moves.reverse();
        }
        Some(moves)
    }

    fn new_trails(&self, budget: &Budget) -> Option<Trails> {
        let numbers = 32 * self.dense.numbering.words();
        let fits = numbers <= 1 << NUMBER_BITS && self.steps.len() < 1 << (u32::BITS - NUMBER_BITS);
        let bytes = 4 * numbers as u64;
        // As much again is left for the inputs that the table does not answer.
        let memory = (fits && budget.allows(2 * bytes)).then(|| budget.reserve(bytes).ok())??;
        Some(((0..numbers).map(|_| AtomicU32::new(0)).collect(), memory))
    }
}
