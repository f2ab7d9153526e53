//! Runs the phases in turn, each for a share of the time. A phase searches from all the endings of the
//! one before, by total cost, and so goes on from those that suit it best.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::super::alphabet::{MoveAlphabet, Word};
use super::super::element::Element;
use super::descent::{BATCH, Descent, Node};
use super::layout::PhaseLayout;
use super::phase::{Phase, Stride, Values};
use super::subgroups::{Positions, set_of};
use super::{Perimeters, Phases, perimeter};
use crate::options::Context;
use crate::perm::{identity, inverse};
use crate::resources::{Deadline, Halt, Quota, Stop};
use crate::runtime::lock;

const MOST_ENDINGS: usize = 1 << 22;
const BYTES_FOR_AN_ENDING: usize = 2 * size_of::<Ending>() + 32;
/// A phase overruns its time until it has so many endings that are sure to lead on.
const FEWEST_ENDINGS: usize = 2;
/// A phase whose tables leave so many bits untold gets a share of 1 of the time; or if it is the last, which
/// needs just one ending, the second.
const USUAL_UNTOLD: f64 = 10.0;
const LAST_SHARE: f64 = 0.025;
/// What the check of one ending may take.
const CHECK_STEPS: u64 = 1 << 20;

/// A way to see the input, and the steps that have been made in it.
struct Progress {
    view: usize,
    is_inverted: bool,
    /// A step that is to end the solution. It is made before the scramble.
    last: Option<u8>,
    steps: Vec<u8>,
    positions: Positions,
}

/// An ending of one phase, as the next sees it.
struct Ending {
    before: Arc<Progress>,
    steps: Box<[u8]>,
    /// Of all the steps so far, and the least that the next phase adds.
    cost: u32,
    bound: u8,
    values: Values,
    /// Whether it is in the subgroup: one of the three below.
    status: AtomicU8,
}

const UNCHECKED: u8 = 0;
const INSIDE: u8 = 1;
const OUTSIDE: u8 = 2;

impl Ending {
    fn total(&self) -> u32 {
        self.cost + u32::from(self.bound)
    }
}

pub(in super::super) struct PhaseSearch<'a> {
    phases: &'a Phases,
    list: Vec<Phase<'a>>,
    context: &'a Context,
    /// The cost of the best word so far, which a later run has to beat.
    cheapest: u32,
}

impl<'a> PhaseSearch<'a> {
    pub fn new(phases: &'a Phases, context: &'a Context) -> Self {
        let own = phases.plan.layouts.iter().zip(&phases.arrays);
        let list = own.map(|(layout, arrays)| Phase::new(&phases.space, layout, arrays)).collect();
        Self { phases, list, context, cheapest: u32::MAX }
    }

    pub fn use_perimeters(&mut self, perimeters: &'a Perimeters) {
        for (phase, arrays) in self.list.iter_mut().zip(&perimeters.arrays) {
            phase.filters = perimeter::filters(arrays.get(0));
        }
    }

    /// A word that the goal cannot tell from one of the `solutions`, found by about the end of `planned`.
    pub fn run(
        &mut self,
        alphabet: &MoveAlphabet,
        solutions: &[Element],
        planned: Deadline<'_>,
        deadline: Deadline<'_>,
    ) -> Result<Option<Word>, Stop> {
        let budget = &self.context.budget;
        let most =
            (budget.limit().saturating_sub(budget.held()) / 4) as usize / BYTES_FOR_AN_ENDING;
        let most = most.clamp(FEWEST_ENDINGS, MOST_ENDINGS);
        let share = |layout: &PhaseLayout| {
            let own = (layout.untold / USUAL_UNTOLD).clamp(0.3, 1.7).powi(2);
            if layout.sets[1] == 0 { own * LAST_SHARE } else { own }
        };
        let (shares, mut endings) =
            (Vec::from_iter(self.phases.plan.layouts.iter().map(share)), self.starts(solutions));
        for number in 0..self.list.len() {
            let _memory = budget.reserve((2 * most * BYTES_FOR_AN_ENDING) as u64)?;
            let turn = planned.within(
                planned
                    .remaining()
                    .min(Duration::from_secs(1 << 30))
                    .mul_f64(shares[number] / shares[number..].iter().sum::<f64>()),
            );
            endings = self.deepen(number, endings, most, [turn, deadline])?;
            deadline.explain(|| {
                let least = endings.iter().map(|ending| ending.cost).min().unwrap_or(0);
                format!(
                    "phase {} has {} endings, from a cost of {least}",
                    number + 1,
                    endings.len()
                )
            });
        }
        let Some(ending) = endings.iter().min_by_key(|ending| ending.cost) else { return Ok(None) };
        self.cheapest = ending.cost;
        let Progress { view, is_inverted, last, steps, .. } = self.progress(ending);
        let view = &self.phases.plan.views[view];
        let own =
            |&step: &u8| &self.phases.space.steps[usize::from(view.steps[usize::from(step)])].word;
        let word: Word = steps.iter().chain(&last).flat_map(own).copied().collect();
        Ok(Some(if is_inverted {
            alphabet.tidied(alphabet.undone(&word))
        } else {
            alphabet.tidied(word)
        }))
    }

    fn starts(&self, solutions: &[Element]) -> Vec<Ending> {
        let (Phases { space, plan, .. }, first, mut starts) =
            (self.phases, &self.list[0], Vec::new());
        // Identical pieces would be told apart by a goal that is moved, or undone.
        let is_free = self.list.len() > 1 && !space.distinct().contains(&false);
        // A word undone costs the same only if each step does.
        let is_even = space.steps.iter().all(|step| step.cost == space.steps[step.inverse].cost);
        let lasts = first.strides.iter().filter(|stride| !stride.is_idle && is_free);
        let lasts = Vec::from_iter([None].into_iter().chain(lasts.map(|stride| Some(stride.step))));
        let mut add = |view, is_inverted, positions: &[u8]| {
            for &last in &lasts {
                let step = last.map(|step| &space.steps[usize::from(step)]);
                let at = |home: usize| positions[step.map_or(home, |own| own.targets[home].into())];
                let positions = Vec::from_iter((0..positions.len()).map(at));
                let cost = step.map_or(0, |step| step.cost.into());
                let values = first.values(&mut first.places(&positions), |_| {}, u32::MAX);
                let before =
                    Arc::new(Progress { view, is_inverted, last, steps: Vec::new(), positions });
                let (steps, status) = (Box::default(), INSIDE.into());
                starts.extend(values.map(|(values, bound)| Ending {
                    before,
                    steps,
                    cost,
                    bound,
                    values,
                    status,
                }));
            }
        };
        for solution in solutions {
            for (number, view) in plan.views.iter().enumerate() {
                let positions = view.of(&Vec::from_iter(solution.iter().map(|&place| place as u8)));
                add(number, false, &positions);
                if is_free && is_even {
                    let undone = inverse(&Vec::from_iter(positions.into_iter().map(u32::from)));
                    add(number, true, &Vec::from_iter(undone.into_iter().map(|place| place as u8)));
                }
            }
        }
        starts
    }

    fn progress(&self, Ending { before, steps, .. }: &Ending) -> Progress {
        let mut positions = before.positions.clone();
        steps
            .iter()
            .for_each(|&step| self.phases.space.steps[usize::from(step)].apply(&mut positions));
        Progress { steps: [&before.steps[..], steps].concat(), positions, ..**before }
    }

    /// Whether the steps of phase `number` can solve an ending of the one before.
    fn is_inside(
        &self,
        number: usize,
        ending: &Ending,
        quota: &mut Quota<'_>,
    ) -> Result<bool, Stop> {
        if ending.status.load(Relaxed) == UNCHECKED {
            let (space, positions) = (&self.phases.space, self.progress(ending).positions);
            let mut looks = [0; 256];
            positions
                .iter()
                .zip(&space.looks)
                .for_each(|(&at, &look)| looks[usize::from(at)] = look);
            let is_inside = match self.phases.checks.get(number - 1).and_then(Option::as_ref) {
                None => space.is_solved(&positions),
                Some(chain) => {
                    let allows = |to: usize, from: usize| looks[from] == space.looks[to];
                    let order = |_: &mut Quota<'_>| Ok(identity(positions.len()));
                    match chain.find(&allows, order, &mut quota.with_steps(CHECK_STEPS)) {
                        Err(Stop::Spent) => false,
                        found => found?.is_some(),
                    }
                }
            };
            ending.status.store(if is_inside { INSIDE } else { OUTSIDE }, Relaxed);
        }
        Ok(ending.status.load(Relaxed) == INSIDE)
    }

    /// The cheapest endings of a phase from any of the `starts`: as many as its `turn` allows, up to
    /// about `most`.
    fn deepen(
        &self,
        number: usize,
        mut starts: Vec<Ending>,
        most: usize,
        [turn, deadline]: [Deadline<'_>; 2],
    ) -> Result<Vec<Ending>, Stop> {
        let (phase, next) = (&self.list[number], self.list.get(number + 1));
        let (endings, found, sure) =
            (Mutex::new(Vec::new()), AtomicUsize::new(0), AtomicUsize::new(0));
        // There may be no ending that can beat a known word, so the turn is not overrun to find some.
        let is_choosy = self.cheapest < u32::MAX && number + 2 == self.list.len();
        let is_enough = || match next {
            None => sure.load(Relaxed) > 0,
            Some(_) if sure.load(Relaxed) < FEWEST_ENDINGS && !is_choosy => false,
            Some(_) => found.load(Relaxed) >= most || turn.check().is_err(),
        };
        let steps = &self.phases.space.steps;
        let search = |batch: &[&Ending],
                      total: u32,
                      descent: &mut Descent<'_>,
                      own: &mut Vec<Ending>,
                      quota: &mut Quota<'_>| {
            let (mut made, mut places) = ([const { None }; BATCH], Vec::new());
            let mut visit = |root: usize, path: &[u8], quota: &mut Quota<'_>| {
                let (before, first): &(Arc<Progress>, Vec<u8>) =
                    made[root].get_or_insert_with(|| {
                        let progress = self.progress(batch[root]);
                        let places =
                            next.map_or(Vec::new(), |next| next.places(&progress.positions));
                        (progress.into(), places)
                    });
                quota.spend(300 + first.len() * path.len() / 2)?;
                let path = path.iter().map(|&at| phase.strides[usize::from(at)].step);
                places.clone_from(first);
                let advance = |places: &mut [u8]| {
                    path.clone().for_each(|step| steps[usize::from(step)].apply(places));
                };
                let values = next.map_or(Some(Default::default()), |next| {
                    next.values(&mut places, advance, self.cheapest - 1 - total)
                });
                let Some((values, bound)) = values else { return Ok(()) };
                let status =
                    if phase.layout.needs_check || next.is_none() { UNCHECKED } else { INSIDE }
                        .into();
                let ending = Ending {
                    before: before.clone(),
                    steps: path.collect(),
                    cost: total,
                    bound,
                    values,
                    status,
                };
                if next.is_none() || sure.load(Relaxed) < FEWEST_ENDINGS {
                    if !self.is_inside(number + 1, &ending, quota)? {
                        return Ok(());
                    }
                    sure.fetch_add(1, Relaxed);
                }
                own.push(ending);
                if own.len().is_multiple_of(64) {
                    found.fetch_add(64, Relaxed);
                }
                if next.is_none() { Err(Stop::Spent) } else { Ok(()) }
            };
            let root = |start: &&Ending| {
                // A root that ended the last phase has had all its powers tried there.
                let last = start.steps.last().map(|&step| steps[usize::from(step)].root);
                let is_allowed = |own: &Stride| Some(steps[usize::from(own.step)].root) != last;
                let left = u8::try_from(total - start.cost).ok()?;
                Some(Node::root(start.values, left, set_of(phase.strides.iter().map(is_allowed))))
            };
            descent.run(batch.iter().map_while(root), quota, &mut visit)
        };
        let least = starts.iter().map(Ending::total).min().unwrap_or(0);
        let mut within = 0;
        for total in least..self.cheapest.min(least + u32::from(u8::MAX)) {
            // Most starts are never reached, so they are not sorted.
            let first = within;
            for at in first..starts.len() {
                if starts[at].total() <= total {
                    starts.swap(within, at);
                    within += 1;
                }
            }
            let parts = starts[..within].chunks(1 + within / 256);
            let result = self.context.threads.for_each(parts, |part| {
                let quota = &mut Quota::new(u64::MAX, &self.context.budget, deadline);
                let (mut own, descent) = (Vec::new(), &mut Descent::new(phase, &is_enough));
                let result = part.chunks(BATCH).try_for_each(|starts| {
                    (!is_enough()).then_some(()).ok_or(Stop::Spent)?;
                    let mut batch = Vec::with_capacity(BATCH);
                    for start in starts {
                        quota.spend(300)?;
                        batch.extend(self.is_inside(number, start, quota)?.then_some(start));
                    }
                    search(&batch, total, descent, &mut own, quota)
                });
                found.fetch_add(own.len() % 64, Relaxed);
                lock(&endings).append(&mut own);
                result
            });
            match result {
                Err(Stop::Halted(Halt::Time)) if next.is_none() && sure.load(Relaxed) > 0 => break,
                Err(Stop::Spent) => break,
                other => other?,
            }
        }
        Ok(std::mem::take(&mut lock(&endings)))
    }
}
