//! Runs the phases. Each word of the last phase but one is followed at once by a search for a last
//! phase that beats the best so far, as in Kociemba's method. Earlier phases hand on their best
//! words, more of them in each round.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

use super::super::alphabet::{Letter, Word};
use super::super::basis::Basis;
use super::super::element::{Element, identity, inverse, then};
use super::Phases;
use super::phase::{PhaseDfs, Values};
use super::subgroups::{StepSet, widened};
use crate::options::Context;
use crate::resources::{Deadline, Halt, Quota, Stop};
use crate::runtime::lock;

/// What one search of the last phase may take at the least. Long ones seldom pay.
const LEAST_STEPS: u64 = 200_000;

/// A way to see the problem, and the steps that have been made in it.
#[derive(Clone)]
struct PhaseStart {
    view: usize,
    is_inverted: bool,
    /// A step that is to end the solution. It is made before the scramble.
    ending: Option<usize>,
    path: Vec<usize>,
    cost: u32,
    element: Element,
}

struct Search<'a> {
    phases: &'a Phases,
    basis: &'a Basis,
    context: &'a Context,
    deadline: Deadline<'a>,
    offer: &'a (dyn Fn(&[Letter]) + Sync),
    /// The search ends with `trial`, unless it has beaten this cost by then.
    rival: u32,
    trial: Deadline<'a>,
    /// The cost of the best solution so far, in units.
    best: AtomicU32,
    spent: AtomicU64,
}

impl Phases {
    /// Offers ever cheaper words that do what `word` does. It gives up if half of the time shows none
    /// that is even nearly as cheap.
    pub fn shorten(
        &self,
        basis: &Basis,
        context: &Context,
        word: &[Letter],
        deadline: Deadline<'_>,
        offer: &(dyn Fn(&[Letter]) + Sync),
    ) -> Result<(), Halt> {
        let best =
            u32::try_from(basis.alphabet.cost(word).div_ceil(basis.unit)).unwrap_or(u32::MAX);
        let (rival, trial) =
            (best.saturating_add(best / 8 + 2), deadline.within(deadline.remaining() / 2));
        let search = Search {
            phases: self,
            basis,
            context,
            deadline,
            offer,
            rival,
            trial,
            best: rival.into(),
            spent: 0.into(),
        };
        match search.run(word) {
            Err(Stop::Halted(halt)) => Err(halt),
            _ => Ok(()),
        }
    }
}

impl Search<'_> {
    /// Looks for words that do what `word` does, until the time is up or no more are to be had.
    fn run(&self, word: &[Letter]) -> Result<(), Stop> {
        let last = self.phases.list.len() - 1;
        for round in 0..24 {
            let (mut starts, most) =
                (self.starts(word), if last < 2 { usize::MAX } else { 4 << round });
            if last == 0 {
                let quota = &mut Quota::new(u64::MAX, &self.context.budget, self.deadline);
                return self.finish(starts.swap_remove(0), quota);
            }
            let bytes = (last > 1).then(|| 2 * most * (2 * starts[0].element.len() + 600));
            let _memory = self.context.budget.reserve(bytes.unwrap_or(0) as u64)?;
            for phase in 0..last - 1 {
                let next = Mutex::new(Vec::new());
                self.deepen(phase, &starts, most, &|start, _| {
                    lock(&next).push(start);
                    Ok(())
                })?;
                starts = std::mem::take(&mut lock(&next));
            }
            self.deepen(last - 1, &starts, most.saturating_mul(4), &|start, quota| {
                let steps = LEAST_STEPS.max(self.spent.load(Relaxed) / 8);
                let mut own = quota.with_steps(steps);
                let result = self.finish(start, &mut own);
                quota.spend((steps - own.left()) as usize)?;
                self.spent.fetch_add((steps - own.left()) / 8, Relaxed);
                result.or_else(|stop| if stop == Stop::Spent { Ok(()) } else { Err(stop) })
            })?;
            if last < 2 {
                break;
            }
        }
        Ok(())
    }

    fn starts(&self, word: &[Letter]) -> Vec<PhaseStart> {
        let (Phases { steps, list, views, .. }, mut starts) = (self.phases, Vec::new());
        let endings = list[0].strides.iter().filter(|stride| !stride.is_idle && list.len() > 1);
        let endings: Vec<_> =
            [None].into_iter().chain(endings.map(|stride| Some(stride.step))).collect();
        for (view, letters) in views.iter().enumerate() {
            let seen: Word = word.iter().map(|&letter| letters[usize::from(letter)]).collect();
            let solving = self.basis.alphabet.element(&seen);
            for (is_inverted, scramble) in [(false, inverse(&solving)), (true, solving)] {
                for &ending in &endings {
                    let element =
                        ending.map_or(scramble.clone(), |s| then(&steps[s].sources, &scramble));
                    let cost = ending.map_or(0, |step| steps[step].cost.into());
                    starts.push(PhaseStart {
                        view,
                        is_inverted,
                        ending,
                        path: Vec::new(),
                        cost,
                        element,
                    });
                }
            }
        }
        // A word undone costs the same only if each step does.
        let is_even = steps.iter().all(|step| step.cost == steps[step.inverse].cost);
        starts.retain(|start| is_even || !start.is_inverted);
        starts
    }

    /// The strides with which a phase may go on from `start`.
    fn allowed(&self, phase: usize, start: &PhaseStart) -> StepSet {
        let (steps, strides) =
            (&self.phases.steps, self.phases.list[phase].strides.iter().enumerate());
        let last = start.path.last().map(|&step| steps[step].root);
        strides
            .filter(|(_, stride)| Some(steps[stride.step].root) != last)
            .fold(0, |set, (at, _)| set | 1 << at)
    }

    /// `start`, after `path`; `None` if that is not in the next subgroup after all.
    fn extended(&self, phase: usize, start: &PhaseStart, path: &[usize]) -> Option<PhaseStart> {
        let mut element = identity(start.element.len());
        let sources = path.iter().rev().map(|&step| &self.phases.steps[step].sources);
        for sources in sources.chain([&start.element]) {
            element.iter_mut().for_each(|place| *place = sources[usize::from(*place)]);
        }
        let check = self.phases.list[phase].check.as_ref();
        check.is_none_or(|chain| chain.contains(&widened(&element))).then(|| {
            let cost: u32 = path.iter().map(|&step| u32::from(self.phases.steps[step].cost)).sum();
            PhaseStart {
                path: [&start.path, path].concat(),
                cost: start.cost + cost,
                element,
                ..*start
            }
        })
    }

    /// Hands `take` about the `most` cheapest ways into the next subgroup, from all the starts.
    fn deepen(
        &self,
        number: usize,
        starts: &[PhaseStart],
        most: usize,
        take: &(dyn Fn(PhaseStart, &mut Quota<'_>) -> Result<(), Stop> + Sync),
    ) -> Result<(), Stop> {
        let (phase, bytes, found) =
            (&self.phases.list[number], &*self.phases.bytes, AtomicUsize::new(0));
        let placed = |start| {
            let start: &PhaseStart = start;
            let values = phase.values(&self.phases.weights, &start.element)?;
            Some((start.cost + u32::from(phase.bound(bytes, &values)), start, values))
        };
        let mut placed: Vec<(u32, &PhaseStart, Values)> =
            starts.iter().filter_map(placed).collect();
        placed.sort_by_key(|entry| entry.0);
        let least = placed.first().map_or(u32::MAX, |entry| entry.0);
        for total in
            (least..least.saturating_add(200)).take_while(|&total| total < self.best.load(Relaxed))
        {
            let within = &placed[..placed.partition_point(|entry| entry.0 <= total)];
            self.context.threads.for_each(within.chunks(1 + within.len() / 256), |part| {
                let quota = &mut Quota::new(u64::MAX, &self.context.budget, self.deadline);
                for &(_, start, values) in part.iter().take_while(|_| found.load(Relaxed) < most) {
                    let visit = |path: &[usize], quota: &mut Quota<'_>| {
                        quota.spend(start.element.len() * (path.len() + 8) + 200)?;
                        let Some(next) = self.extended(number, start, path) else {
                            return Ok(false);
                        };
                        take(next, quota)?;
                        Ok(found.fetch_add(1, Relaxed) + 1 >= most
                            || total >= self.best.load(Relaxed))
                    };
                    let left = u8::try_from(total - start.cost).unwrap_or(0);
                    let mut dfs = PhaseDfs { phase, bytes, quota, path: Vec::new(), visit };
                    dfs.run(&values, left, self.allowed(number, start))?;
                }
                self.spent.fetch_add(u64::MAX - quota.left(), Relaxed);
                let is_on_trial = self.best.load(Relaxed) == self.rival;
                Ok::<_, Stop>(if is_on_trial { self.trial } else { self.deadline }.check()?)
            })?;
            if found.load(Relaxed) >= most {
                break;
            }
        }
        Ok(())
    }

    /// Offers the cheapest last phase, if with it `start` beats the best.
    fn finish(&self, start: PhaseStart, quota: &mut Quota<'_>) -> Result<(), Stop> {
        let number = self.phases.list.len() - 1;
        let (phase, bytes) = (&self.phases.list[number], &*self.phases.bytes);
        let Some(values) = phase.values(&self.phases.weights, &start.element) else {
            return Ok(());
        };
        let visit = |path: &[usize], _: &mut Quota<'_>| {
            let whole = self.extended(number, &start, path);
            let whole = whole.filter(|whole| whole.element == identity(whole.element.len()));
            whole.iter().for_each(|whole| self.report(whole));
            Ok(whole.is_some())
        };
        let mut dfs = PhaseDfs { phase, bytes, quota, path: Vec::new(), visit };
        for left in phase.bound(bytes, &values)..u8::MAX {
            if start.cost + u32::from(left) >= self.best.load(Relaxed)
                || dfs.run(&values, left, self.allowed(number, &start))?
            {
                break;
            }
        }
        Ok(())
    }

    fn report(&self, whole: &PhaseStart) {
        let (alphabet, back) = (&self.basis.alphabet, inverse(&self.phases.views[whole.view]));
        let steps = whole.path.iter().chain(&whole.ending).map(|&step| &self.phases.steps[step]);
        let word: Word = steps.flat_map(|step| &step.word).map(|&l| back[usize::from(l)]).collect();
        (self.offer)(&if whole.is_inverted {
            alphabet.tidied(alphabet.undone(&word))
        } else {
            alphabet.tidied(word)
        });
        self.best.fetch_min(whole.cost, Relaxed);
    }
}
