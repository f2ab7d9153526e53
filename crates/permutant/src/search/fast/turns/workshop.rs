//! What the methods prepare once for a puzzle, each when it is first wanted.

use std::sync::{Arc, Mutex, OnceLock};

use super::beam::Adjacency;
use super::preparation::Preparation;
use super::{Basis, Kit, Phases};
use crate::analysis::Structure;
use crate::options::Context;
use crate::puzzle::Puzzle;
use crate::resources::{Effort, Halt, Reservation, Stop, Watch};
use crate::runtime::lock;
use crate::search::Query;

/// What any one preparation may take: some minutes.
const MOST_STEPS: u64 = 1 << 38;
/// Later kits gain little, unless their cycles are clumsy.
const HANDY_LEVEL: u32 = 4;
const LAST_LEVEL: u32 = 6;
const MOST_MARGIN: u64 = 12 << 20;

#[derive(Debug, Default)]
struct Kits {
    best: Option<Arc<Kit>>,
    coming: Option<Arc<Preparation<Arc<Kit>>>>,
    /// Whether a better one has failed for lack of memory.
    is_final: bool,
}

#[derive(Debug)]
pub(super) struct Workshop {
    puzzle: Puzzle,
    structure: Arc<Structure>,
    context: Arc<Context>,
    basis: OnceLock<Preparation<Option<Arc<Basis>>>>,
    /// For what one thread has freed, and the allocator keeps from the others.
    margin: OnceLock<Option<Reservation>>,
    kits: Mutex<Kits>,
    adjacency: OnceLock<Preparation<Adjacency>>,
    phases: OnceLock<Preparation<Option<Phases>>>,
}

impl Workshop {
    pub fn new(puzzle: &Puzzle, structure: &Arc<Structure>, context: &Arc<Context>) -> Self {
        let (basis, margin, kits, adjacency, phases) = Default::default();
        let (puzzle, structure, context) = (puzzle.clone(), structure.clone(), context.clone());
        Self { puzzle, structure, context, basis, margin, kits, adjacency, phases }
    }

    /// Work that takes too many steps fails as if it took too much memory.
    fn start<T: Send + Sync + 'static>(
        &self,
        work: impl FnOnce(&Context, &mut Effort<'_>) -> Result<T, Stop> + Send + 'static,
    ) -> Preparation<T> {
        let context = self.context.clone();
        let Context { budget, options, .. } = &*context;
        let margin = options.memory.map_or(0, |_| MOST_MARGIN.min(budget.limit() / 3));
        self.margin.get_or_init(|| budget.reserve(margin).ok());
        Preparation::start(move |watch| {
            work(&context, &mut Effort::new(MOST_STEPS, &context.budget, watch)).map_err(|stop| {
                match stop {
                    Stop::Halted(halt) => halt,
                    Stop::Spent => Halt::Memory,
                }
            })
        })
    }

    pub fn basis(&self, watch: Watch<'_>) -> Result<Option<&Arc<Basis>>, Halt> {
        // Others need the group too, so it is not left to work that may be paused.
        match self.structure.group(&Effort::new(Structure::MOST_STEPS, &self.context.budget, watch))
        {
            Err(Stop::Halted(halt)) => return Err(halt),
            Err(Stop::Spent) => return Ok(None),
            Ok(_) => {}
        }
        let start = || {
            let (puzzle, structure) = (self.puzzle.clone(), self.structure.clone());
            self.start(move |_, effort| Ok(Basis::of(&puzzle, &structure, effort)?.map(Arc::new)))
        };
        self.basis.get_or_init(start).wait(watch).map(Option::as_ref)
    }

    pub fn adjacency(&self, basis: &Arc<Basis>, watch: Watch<'_>) -> Result<&Adjacency, Halt> {
        let basis = basis.clone();
        self.adjacency
            .get_or_init(|| self.start(move |_, effort| Adjacency::of(&basis, effort)))
            .wait(watch)
    }

    pub fn phases(&self, basis: &Arc<Basis>, watch: Watch<'_>) -> Result<Option<&Phases>, Halt> {
        let basis = basis.clone();
        let start = || self.start(move |context, effort| Phases::of(&basis, context, effort.watch));
        match self.phases.get_or_init(start).wait(watch) {
            Err(Halt::Memory) => Ok(None),
            phases => phases.map(Option::as_ref),
        }
    }

    /// Whether [`Workshop::phases`] would answer at once.
    pub fn has_planned(&self, basis: &Basis) -> bool {
        self.phases.get().is_some_and(|preparation| preparation.result().is_some())
            || Phases::key(basis).is_none_or(|key| self.context.store.size(&key).is_some())
    }

    /// Any kit.
    pub fn kit(&self, basis: &Arc<Basis>, watch: Watch<'_>) -> Result<Arc<Kit>, Halt> {
        self.kit_until(basis, watch, |_| true)
    }

    /// The best kit that the time of this input, or of those that wait, pays for.
    pub fn best_kit(&self, basis: &Arc<Basis>, query: Query<'_>) -> Result<Arc<Kit>, Halt> {
        self.kit_until(basis, query.watch, |kit| {
            let (level, share) = match kit.is_clumsy(basis) {
                true => (LAST_LEVEL, 0.75),
                false => (HANDY_LEVEL, if query.waiting > 1 { 0.4 } else { 0.2 }),
            };
            kit.level >= level || kit.next_time > query.watch.remaining().mul_f64(share)
        })
    }

    fn kit_until(
        &self,
        basis: &Arc<Basis>,
        watch: Watch<'_>,
        is_enough: impl Fn(&Kit) -> bool,
    ) -> Result<Arc<Kit>, Halt> {
        loop {
            let mut kits = lock(&self.kits);
            if let Some(result) =
                kits.coming.as_ref().and_then(|preparation| Some(preparation.result()?.cloned()))
            {
                kits.is_final = result.is_err();
                (kits.best, kits.coming) = (result.ok().or(kits.best.take()), None);
            }
            let is_awaited =
                kits.coming.as_ref().is_some_and(|preparation| preparation.is_attended());
            match &kits.best {
                Some(best) if kits.is_final || is_awaited || is_enough(best) => {
                    return Ok(best.clone());
                }
                None if kits.is_final => return Err(Halt::Memory),
                _ => {}
            }
            let (basis, earlier) = (basis.clone(), kits.best.clone());
            let start = || {
                Arc::new(self.start(move |_, effort| {
                    Kit::after(earlier.as_deref(), &basis, effort).map(Arc::new)
                }))
            };
            let preparation = kits.coming.get_or_insert_with(start).clone();
            drop(kits);
            if let Err(halt @ (Halt::Time | Halt::Cancelled)) = preparation.wait(watch) {
                return Err(halt);
            }
        }
    }
}
