//! The distance of every state to the origin, at a few bits for each.
//!
//! An entry is 0 for a number that is no state, and otherwise 1 more than the distance modulo some
//! M. A move takes a state at most one nearer, and at most as much farther as it takes moves to
//! undo it. If M exceeds the span of those distances, an entry tells which moves lead nearer.

use std::sync::Arc;
use std::time::Duration;

use super::Dense;
use super::numbering::{LEAST_NANOSECONDS, Sweep};
use crate::analysis::{Code, Skeleton, SlotMove};
use crate::options::Context;
use crate::resources::{Activity, Deadline, Halt, Held};
use crate::runtime::CpuLevel;
use crate::table::{Key, Store};

const KIND: &str = "dense1";
/// The words of a layer that a thread takes on at a time.
const WORDS_IN_A_PART: usize = 1 << 15;
/// A move that takes longer to come round has its puzzle left to other engines.
const MOST_REPEATS: usize = 1 << 12;
/// The states whose numbers go into a key.
const PROBES: usize = 64;

/// What a table needs before it is filled or loaded.
#[derive(Debug)]
pub(crate) struct Blueprint {
    dense: Dense,
    /// The bits in an entry.
    planes: usize,
}

/// The planes of bits are interleaved by word, so an entry is in one cache line or two.
#[derive(Debug)]
pub(crate) struct FullTable {
    blueprint: Arc<Blueprint>,
    words: Held<u32>,
}

/// Equal for skeletons that can share a table, whatever their pieces are called.
pub(crate) fn shape(skeleton: &Skeleton) -> Vec<u8> {
    let mut numbers = vec![skeleton.orbits.len(), skeleton.kinds.len(), skeleton.moves.len()];
    numbers.extend(skeleton.orbits.iter().flat_map(|(slots, turns)| [slots.end, *turns]));
    for kind in &skeleton.kinds {
        numbers.extend([kind.orbit, kind.codes.end, kind.is_blank.into()]);
    }
    let mut bytes: Vec<u8> = numbers.iter().flat_map(|&n| (n as u16).to_le_bytes()).collect();
    bytes.extend(&skeleton.origin);
    for SlotMove { sources, guard, .. } in &skeleton.moves {
        bytes.extend(guard.map_or([0; 3], |(blank, tile)| [1, blank, tile]));
        bytes.extend(sources.iter().flat_map(|&(source, turns)| [source, turns]));
    }
    bytes
}

/// At least the most moves that it takes to undo one.
fn most_to_undo(skeleton: &Skeleton) -> Option<usize> {
    let undoing = |(step, inverse): (&SlotMove, SlotMove)| {
        if skeleton.moves.iter().any(|m| m.guard == inverse.guard && m.sources == inverse.sources) {
            return Some(1);
        }
        let images = step.guard.is_none().then(|| skeleton.on_places(step))?;
        let mut power = images.clone();
        (1..MOST_REPEATS).find(|_| {
            power.iter_mut().for_each(|place| *place = images[*place as usize]);
            power.iter().copied().eq(0..images.len() as u32)
        })
    };
    let mut all = skeleton.moves.iter().zip(skeleton.inverse_moves()).map(undoing);
    all.try_fold(1, |most, moves| Some(most.max(moves?)))
}

impl Dense {
    /// Some states with their numbers, which change with the code that numbers states. No recipe can
    /// show that.
    pub(super) fn probes(&self) -> Vec<(Vec<Code>, u64)> {
        let Self { skeleton, numbering, .. } = self;
        let (mut state, mut next) = (skeleton.origin.clone(), skeleton.origin.clone());
        let probe = |probe: usize| {
            let moves = skeleton.moves.iter().cycle().skip(probe * (probe + 1) / 2);
            if moves.take(skeleton.moves.len()).any(|m| skeleton.make(m, &state, &mut next)) {
                std::mem::swap(&mut state, &mut next);
            }
            (state.clone(), numbering.number(skeleton, &state).unwrap_or(u64::MAX))
        };
        (0..PROBES).map(probe).collect()
    }

    /// About how long a whole search takes on one thread.
    pub fn sweep_time(&self) -> Duration {
        sweep_time(&self.skeleton, self.states, self.numbering.nanoseconds())
    }
}

fn sweep_time(skeleton: &Skeleton, states: u64, nanoseconds: f64) -> Duration {
    let Skeleton { moves, origin, .. } = skeleton;
    let next = &mut origin.clone();
    let legal = moves.iter().filter(|step| skeleton.make(step, origin, next)).count();
    // Blanks start where they have few moves, and slides make many thin layers.
    let weight = if legal < moves.len() { 4 * legal } else { legal };
    Duration::from_nanos((states as f64 * nanoseconds * (weight + 4) as f64) as u64)
}

impl Blueprint {
    /// The least time that filling a table would take, whatever its numbering; none if `store` may
    /// have it already.
    pub fn least_fill_time(skeleton: &Skeleton, states: u64, store: &Store) -> Duration {
        match store.has_any(KIND, Dense::least_bytes(states as f64) as u64) {
            true => Duration::ZERO,
            false => sweep_time(skeleton, states, LEAST_NANOSECONDS),
        }
    }

    /// `dense` must run backward. `None` if some move is too hard to undo.
    pub fn new(dense: Dense) -> Option<Self> {
        let values = 1 + (2 + most_to_undo(&dense.skeleton)?);
        Some(Self { dense, planes: values.next_power_of_two().ilog2() as usize })
    }

    fn words(&self) -> usize {
        self.planes * self.dense.numbering.words()
    }

    fn modulus(&self) -> u32 {
        (1 << self.planes) - 1
    }

    /// The memory that the numbering holds already.
    pub fn bytes(&self) -> u64 {
        self.dense.bytes()
    }

    pub fn table_bytes(&self) -> u64 {
        4 * self.words() as u64
    }

    /// The memory that filling takes, the table included.
    pub fn fill_bytes(&self) -> u64 {
        self.table_bytes() + self.dense.sweep_bytes()
    }

    pub fn fill_time(&self) -> Duration {
        self.dense.sweep_time() + Duration::from_nanos(2 * self.table_bytes())
    }

    pub fn key(&self) -> Key {
        let Dense { skeleton, numbering, states } = &self.dense;
        let mut numbers = vec![*states, self.planes as u64, self.words() as u64];
        numbers.extend(self.dense.probes().iter().map(|(_, number)| number));
        let numbers = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
        Key { kind: KIND, content: [numbers, shape(skeleton), numbering.recipe()].concat() }
    }
}

impl FullTable {
    /// `None` if the search does not find as many states as the structure foretold.
    pub fn fill(
        blueprint: &Arc<Blueprint>,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Option<Self>, Halt> {
        let Dense { numbering, states, .. } = &blueprint.dense;
        let mut words = context.budget.zeroed(blueprint.words())?;
        let mut sweep = numbering.sweep(CpuLevel::best(), context)?;
        let (mut distance, mut total, mut count) = (0, 0, 1);
        while count > 0 {
            let entry = 1 + (distance % u64::from(blueprint.modulus())) as u32;
            record(&*sweep, entry, &mut words, blueprint.planes, context, deadline)?;
            (distance, total) = (distance + 1, total + count);
            deadline.control.report(Activity::BuildingTables, distance);
            count = sweep.advance(deadline)?;
        }
        Ok((total == *states).then(|| Self { blueprint: blueprint.clone(), words }))
    }

    /// The inverse of [`FullTable::words`].
    pub fn restore(blueprint: &Arc<Blueprint>, words: Held<u32>) -> Option<Self> {
        (words.len() == blueprint.words()).then(|| Self { blueprint: blueprint.clone(), words })
    }

    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The entry of a state with the origin's pieces; `None` if it cannot reach the origin.
    pub fn entry(&self, state: &[Code]) -> Option<u32> {
        let Blueprint { dense, planes } = &*self.blueprint;
        let number = dense.numbering.number(&dense.skeleton, state)?;
        let words = &self.words[(number / 32) as usize * planes..][..*planes];
        let entry = words.iter().rfold(0, |high, word| 2 * high + ((word >> (number % 32)) & 1));
        (entry != 0).then_some(entry)
    }

    /// Of the states that a move makes of one with `entry`, the nearer ones have this entry.
    pub fn nearer(&self, entry: u32) -> u32 {
        if entry == 1 { self.blueprint.modulus() } else { entry - 1 }
    }
}

/// Gives `entry` to the states of the last layer, in `words` that interleave `planes` planes.
pub(super) fn record(
    sweep: &dyn Sweep,
    entry: u32,
    mut words: &mut [u32],
    planes: usize,
    context: &Context,
    deadline: Deadline<'_>,
) -> Result<(), Halt> {
    let (mut runs, mut passed) = (sweep.layer().peekable(), 0);
    let mut part = move || {
        let (mut part, mut size) = (Vec::new(), 0);
        while let Some((start, seen)) = runs.next_if(|_| size < WORDS_IN_A_PART) {
            words.split_off_mut(..(start - passed) * planes)?;
            part.push((words.split_off_mut(..seen[0].len() * planes)?, seen));
            (passed, size) = (start + seen[0].len(), size + seen[0].len());
        }
        Some(part)
    };
    let mut parts = std::iter::from_fn(move || part().filter(|part| !part.is_empty()));
    let record_part = |part: Vec<(&mut [u32], _)>| {
        for (words, seen) in part {
            // With the planes known to the compiler, the common cases become vector code.
            match planes {
                1 => record_run(entry, words, 1, seen),
                2 => record_run(entry, words, 2, seen),
                _ => record_run(entry, words, planes, seen),
            }
        }
        deadline.check()
    };
    // A thin layer is not worth calling in other threads.
    parts.by_ref().take(2).try_for_each(record_part)?;
    context.threads.for_each(parts, record_part)
}

#[inline(always)]
fn record_run(entry: u32, words: &mut [u32], planes: usize, [latest, earlier]: [&[u32]; 2]) {
    for (words, (latest, earlier)) in words.chunks_exact_mut(planes).zip(latest.iter().zip(earlier))
    {
        for (plane, word) in words.iter_mut().enumerate() {
            *word |= (latest ^ earlier) & ((entry >> plane) & 1).wrapping_neg();
        }
    }
}
