//! What the methods prepare once for a puzzle, each when it is first wanted.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use super::adjacency::{Adjacency, GapKind};
use super::basis::Basis;
use super::library::CycleLibrary;
use super::phases::{Drafting, Perimeters, Phases, TableSize};
use super::preparation::Preparation;
use super::score::{Guide, ScoreWeights};
use crate::analysis::Structure;
use crate::options::Context;
use crate::puzzle::Puzzle;
use crate::resources::{Deadline, Halt, Quota, Reservation, Stop, steps_in};
use crate::runtime::lock;
use crate::search::Query;

/// What any one preparation may take: some minutes.
const MOST_STEPS: u64 = 1 << 38;
/// Later libraries gain little, unless their cycles are long.
const USUAL_LEVEL: u32 = 4;
const LAST_LEVEL: u32 = 6;
/// The kinds of goal that get phases of each size. With more, each would have too few inputs to finish its tables.
const MOST_GOALS: usize = 3;
const MOST_MARGIN: u64 = 12 << 20;

#[derive(Debug)]
struct GoalPhases {
    looks: Vec<u16>,
    phases: Preparation<Option<Arc<Phases>>>,
    perimeters: OnceLock<Preparation<Perimeters>>,
}

#[derive(Debug, Default)]
struct Libraries {
    best: Option<Arc<CycleLibrary>>,
    coming: Option<Arc<Preparation<Arc<CycleLibrary>>>>,
    /// Whether a better one has failed for lack of memory.
    is_final: bool,
}

#[derive(Debug)]
pub(super) struct Precomputation {
    puzzle: Puzzle,
    structure: Arc<Structure>,
    context: Arc<Context>,
    basis: OnceLock<Preparation<Option<Arc<Basis>>>>,
    /// For what one thread has freed, and the allocator keeps from the others.
    margin: OnceLock<Option<Reservation>>,
    libraries: Mutex<Libraries>,
    /// For each kind of gap.
    adjacencies: [OnceLock<Preparation<Adjacency>>; 2],
    phases: [[OnceLock<GoalPhases>; MOST_GOALS]; 2],
    /// Whether some phases are being built, and not just loaded.
    pub is_building: Arc<AtomicBool>,
}

impl Precomputation {
    pub fn new(puzzle: &Puzzle, structure: &Arc<Structure>, context: &Arc<Context>) -> Self {
        let (basis, margin, libraries, adjacencies, phases, is_building) = Default::default();
        let (puzzle, structure, context) = (puzzle.clone(), structure.clone(), context.clone());
        Self {
            puzzle,
            structure,
            context,
            basis,
            margin,
            libraries,
            adjacencies,
            phases,
            is_building,
        }
    }

    /// Work that takes too many steps fails as if it took too much memory.
    fn start<T: Send + Sync + 'static>(
        &self,
        work: impl Fn(&Context, &mut Quota<'_>) -> Result<T, Stop> + Send + Sync + 'static,
    ) -> Preparation<T> {
        let context = self.context.clone();
        let Context { budget, options, .. } = &*context;
        let margin = options.memory.map_or(0, |_| MOST_MARGIN.min(budget.limit() / 3));
        self.margin.get_or_init(|| budget.reserve(margin).ok());
        Preparation::start(context.threads.clone(), move |deadline| {
            work(&context, &mut Quota::new(MOST_STEPS, &context.budget, deadline)).map_err(|stop| {
                match stop {
                    Stop::Halted(halt) => halt,
                    Stop::Spent => Halt::Memory,
                }
            })
        })
    }

    pub fn basis(&self, deadline: Deadline<'_>) -> Result<Option<&Arc<Basis>>, Halt> {
        // Others need the group too, so it is not left to work that may be paused.
        match self.structure.group(&Quota::new(
            Structure::MOST_STEPS,
            &self.context.budget,
            deadline,
        )) {
            Err(Stop::Halted(halt)) => return Err(halt),
            Err(Stop::Spent) => return Ok(None),
            Ok(_) => {}
        }
        let start = || {
            let (puzzle, structure) = (self.puzzle.clone(), self.structure.clone());
            self.start(move |_, quota| Ok(Basis::of(&puzzle, &structure, quota)?.map(Arc::new)))
        };
        self.basis.get_or_init(start).wait(deadline).map(Option::as_ref)
    }

    /// `None` unless the weighting suits the puzzle.
    pub fn guide(
        &self,
        basis: &Arc<Basis>,
        weighting: ScoreWeights,
        deadline: Deadline<'_>,
    ) -> Result<Option<Guide<'_>>, Halt> {
        let Some(kind) = weighting.gaps else {
            return Ok(weighting.suits(basis).then_some((weighting, None)));
        };
        let basis = basis.clone();
        let start = || self.start(move |_, quota| Adjacency::of(&basis, kind, quota));
        let preparation = self.adjacencies[kind as usize].get_or_init(start);
        let adjacency = match kind {
            GapKind::Plain => preparation.wait(deadline)?,
            GapKind::Graded => preparation.wait_in_time(deadline)?,
        };
        Ok((!adjacency.pairs.is_empty()).then_some((weighting, Some(adjacency))))
    }

    /// If they are built now, drafts are saved as suits a run of this `time`.
    pub fn phases(
        &self,
        basis: &Arc<Basis>,
        (looks, size): (&[u16], TableSize),
        time: Duration,
        deadline: Deadline<'_>,
    ) -> Result<Option<&Arc<Phases>>, Halt> {
        let start = || {
            let (basis, own, is_building) =
                (basis.clone(), looks.to_vec(), self.is_building.clone());
            let phases = self.start(move |context, quota| {
                let drafting =
                    Drafting { context, steps: steps_in(time), is_building: &is_building };
                let phases = Phases::of(&basis, (&own, size), drafting, quota);
                is_building.store(false, Relaxed);
                Ok(phases?.map(Arc::new))
            });
            GoalPhases { looks: looks.to_vec(), phases, perimeters: OnceLock::new() }
        };
        let mut all = self.phases[size as usize].iter().map(|own| own.get_or_init(start));
        match all.find(|own| own.looks == looks).map_or(Ok(&None), |own| own.phases.wait(deadline))
        {
            Err(Halt::Memory) => Ok(None),
            phases => phases.map(Option::as_ref),
        }
    }

    /// The same for the perimeters of some of those.
    pub fn perimeters(
        &self,
        phases: &Arc<Phases>,
        time: Duration,
        deadline: Deadline<'_>,
    ) -> Result<Option<&Perimeters>, Halt> {
        let has_them = |own: &&GoalPhases| match own.phases.result() {
            Some(Ok(Some(own))) => Arc::ptr_eq(own, phases),
            _ => false,
        };
        let own = self.phases.as_flattened().iter().filter_map(OnceLock::get).find(has_them);
        let Some(own) = own else { return Ok(None) };
        let (name, phases) = (self.puzzle.name().to_owned(), phases.clone());
        let start = || {
            self.start(move |context, quota| {
                let drafting =
                    Drafting { context, steps: steps_in(time), is_building: &false.into() };
                phases.perimeters(&name, drafting, quota)
            })
        };
        match own.perimeters.get_or_init(start).wait_in_time(deadline) {
            Err(Halt::Memory) => Ok(None),
            perimeters => perimeters.map(Some),
        }
    }

    /// Any library.
    pub fn library(
        &self,
        basis: &Arc<Basis>,
        deadline: Deadline<'_>,
    ) -> Result<Arc<CycleLibrary>, Halt> {
        self.library_until(basis, deadline, |_| true)
    }

    /// The best library that the time of this input, or of those that wait, pays for.
    pub fn best_library(
        &self,
        basis: &Arc<Basis>,
        query: Query<'_>,
    ) -> Result<Arc<CycleLibrary>, Halt> {
        self.library_until(basis, query.deadline, |library| {
            let (level, share) = match library.has_long_cycles(basis) {
                true => (LAST_LEVEL, 0.75),
                false => (USUAL_LEVEL, if query.waiting > 1 { 0.4 } else { 0.2 }),
            };
            library.level >= level || library.next_time > query.deadline.remaining().mul_f64(share)
        })
    }

    fn library_until(
        &self,
        basis: &Arc<Basis>,
        deadline: Deadline<'_>,
        is_enough: impl Fn(&CycleLibrary) -> bool,
    ) -> Result<Arc<CycleLibrary>, Halt> {
        loop {
            let mut libraries = lock(&self.libraries);
            if let Some(result) = libraries
                .coming
                .as_ref()
                .and_then(|preparation| Some(preparation.result()?.cloned()))
            {
                libraries.is_final = result.is_err();
                (libraries.best, libraries.coming) = (result.ok().or(libraries.best.take()), None);
            }
            let is_awaited =
                libraries.coming.as_ref().is_some_and(|preparation| preparation.is_attended());
            match &libraries.best {
                Some(best) if libraries.is_final || is_awaited || is_enough(best) => {
                    return Ok(best.clone());
                }
                None if libraries.is_final => return Err(Halt::Memory),
                _ => {}
            }
            let (basis, earlier) = (basis.clone(), libraries.best.clone());
            let start = || {
                Arc::new(self.start(move |_, quota| {
                    CycleLibrary::after(earlier.as_deref(), &basis, quota).map(Arc::new)
                }))
            };
            let preparation = libraries.coming.get_or_insert_with(start).clone();
            drop(libraries);
            if let Err(halt @ (Halt::Time | Halt::Cancelled)) = preparation.wait(deadline) {
                return Err(halt);
            }
        }
    }
}
