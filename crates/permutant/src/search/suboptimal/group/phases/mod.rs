//! Solving in phases, each of which reaches a smaller subgroup with the moves of the last. The
//! chain is found from the moves alone; for Rubik's cube it is Kociemba's.

mod coordinates;
mod phase;
mod plan;
mod search;
mod subgroups;

use std::ops::Range;
use std::time::Duration;

use bytemuck::Pod;

use super::alphabet::Letter;
use super::basis::Basis;
use crate::options::Context;
use crate::resources::{Deadline, Held, Quota, Stop};
use crate::table::Key;
use phase::{Phase, PhaseAxis, PruningTable, Stride};
use subgroups::{PhaseStep, StepSet, members};

const MOST_PLACES: usize = 160;
/// What the search for a chain may take: about a second.
const PLAN_STEPS: u64 = 1 << 30;
/// How long another process may take over the same tables.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub(super) struct Phases {
    steps: Vec<PhaseStep>,
    list: Vec<Phase>,
    /// Symmetries, as what each letter becomes. The first changes none.
    views: Vec<Vec<Letter>>,
    weights: Vec<u64>,
    bytes: Held<u8>,
}

/// Takes the arrays of a plan in turn.
struct Arrays<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Arrays<'_> {
    fn range(&mut self) -> Option<Range<usize>> {
        let length = u64::from_ne_bytes(*self.bytes.get(self.at..)?.first_chunk()?);
        let start = self.at + 8;
        self.at = start.checked_add(usize::try_from(length).ok()?)?;
        (self.at <= self.bytes.len()).then_some(start..self.at)
    }

    fn take<T: Pod>(&mut self) -> Option<Vec<T>> {
        let items = self.bytes[self.range()?].chunks_exact(size_of::<T>());
        Some(items.map(bytemuck::pod_read_unaligned).collect())
    }
}

impl Phases {
    /// `None` if the puzzle is too large for phases.
    pub fn key(basis: &Basis) -> Option<Key> {
        subgroups::steps(&basis.alphabet).filter(|_| basis.alphabet.places <= MOST_PLACES)?;
        let mut content = Vec::new();
        for span in &basis.places.spans {
            content.extend([span.slots as u8, span.turns as u8]);
        }
        content.push(0);
        for info in &basis.alphabet.infos {
            content.extend(info.cost.to_le_bytes());
            content.extend(info.sources.iter().map(|&place| place as u8));
        }
        Some(Key { kind: "phases1", content })
    }

    /// Loads the tables, or builds and saves them. `None` if no chain suits the puzzle.
    pub fn of(
        basis: &Basis,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Option<Self>, Stop> {
        let Context { budget, threads, store, .. } = context;
        let Some((key, steps)) =
            Self::key(basis).and_then(|key| Some((key, subgroups::steps(&basis.alphabet)?)))
        else {
            return Ok(None);
        };
        let load = || store.load::<u8>(&key, budget, threads, deadline);
        let bytes = match store.load_or_claim(&key, PATIENCE, deadline, load)? {
            Ok(bytes) => bytes,
            Err(claim) => {
                let plan =
                    plan::plan(basis, &steps, &mut Quota::new(PLAN_STEPS, budget, deadline))?;
                let what = if plan.is_empty() { "no phases suit" } else { "the phases of" };
                if let Err(error) =
                    store.save(claim, &format!("{what} {}", basis.puzzle.name()), &plan)
                {
                    deadline.control.warn(error.to_string());
                }
                let mut bytes = budget.zeroed(plan.len())?;
                bytes.copy_from_slice(&plan);
                bytes
            }
        };
        let Some((views, mut list, sets)) = Self::read(basis, &steps, &bytes) else {
            return Ok(None);
        };
        for (at, phase) in list.iter_mut().enumerate() {
            let next = sets.get(at + 1).map_or(0, |&(set, _)| set);
            phase
                .strides
                .iter_mut()
                .for_each(|stride| stride.is_idle = next >> stride.step & 1 == 1);
            if sets[at].1 {
                phase.check = Some(subgroups::chain(
                    &steps,
                    next,
                    &mut Quota::new(u64::MAX, budget, deadline),
                )?);
            }
        }
        Ok(Some(Self {
            steps,
            list,
            views,
            weights: coordinates::weights(basis.alphabet.places),
            bytes,
        }))
    }

    /// The views, the phases, and for each its steps and whether its end needs a check.
    #[allow(clippy::type_complexity)]
    fn read(
        basis: &Basis,
        steps: &[PhaseStep],
        bytes: &[u8],
    ) -> Option<(Vec<Vec<Letter>>, Vec<Phase>, Vec<(StepSet, bool)>)> {
        let (alphabet, mut arrays) = (&basis.alphabet, Arrays { bytes, at: 0 });
        let views = arrays.take::<Letter>()?.chunks(alphabet.infos.len()).map(Vec::from).collect();
        let (mut list, mut sets) = (Vec::new(), Vec::new());
        while arrays.at < bytes.len() {
            let set = *arrays.take::<StepSet>()?.first()?;
            let [hides, count] = arrays.take::<u8>()?.try_into().ok()?;
            let (pairs, mut axes) = (arrays.take::<[u8; 2]>()?, Vec::new());
            for _ in 0..count {
                let (colours, keys) = (arrays.take()?, arrays.take::<u64>()?);
                let mut values: Vec<(u64, u16)> = keys.into_iter().zip(0..=u16::MAX).collect();
                values.sort_unstable();
                axes.push(PhaseAxis { colours, values, next: arrays.take()? });
            }
            let mut table = |[one, other]: [u8; 2]| {
                let strides = if one == other {
                    [1, 0]
                } else {
                    [axes.get(usize::from(other))?.values.len(), 1]
                };
                Some(PruningTable {
                    axes: [one.into(), other.into()],
                    strides,
                    bytes: arrays.range()?,
                })
            };
            let tables = pairs.into_iter().map(&mut table).collect::<Option<_>>()?;
            let stride = |step: usize| {
                let (own, others) = (steps[step].root, members(set).map(|other| steps[other].root));
                // Steps that commute are made in one order only.
                let may_follow =
                    |(_, root): &(usize, usize)| *root > own || !alphabet.commute(own, *root);
                let followers =
                    others.enumerate().filter(may_follow).fold(0, |set, (at, _)| set | 1 << at);
                Stride { step, cost: steps[step].cost, followers, is_idle: false }
            };
            list.push(Phase {
                strides: members(set).map(stride).collect(),
                axes,
                tables,
                check: None,
            });
            sets.push((set, hides != 0));
        }
        Some((views, list, sets))
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }
}
