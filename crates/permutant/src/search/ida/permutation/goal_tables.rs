//! One outline, with all that has been learnt or built for it.

use std::sync::{Arc, Mutex, OnceLock};

use super::automaton::{Automaton, Lesson};
use super::descent::MoveSet;
use super::tiers::PdbTiers;
use crate::error::Result;
use crate::options::{Context, Wanted};
use crate::perm::{Perm, inverse};
use crate::puzzle::Puzzle;
use crate::resources::{Deadline, Halt, Reservation};
use crate::search::policy::Policy;
use crate::space::outline::{Encoder, Outline};
use crate::table::CachedTable;

/// For learning automata and choosing projections. The heap seldom gives it back.
const WORKING_BYTES: u64 = 4 << 20;

/// Shared by all the threads of a solver.
#[derive(Debug)]
pub(super) struct GoalTables {
    pub outline: Outline,
    pub encoder: Arc<Encoder>,
    pub context: Arc<Context>,
    /// That of the puzzle.
    pub name: String,
    pub move_set: MoveSet,
    backward: OnceLock<MoveSet>,
    /// How many times more sequences each further move makes.
    pub growth: f64,
    pub policy: Policy,
    tiers: Mutex<Option<PdbTiers>>,
    _memory: Reservation,
}

impl GoalTables {
    pub fn new(
        puzzle: &Puzzle,
        encoder: Arc<Encoder>,
        outline: Outline,
        context: &Arc<Context>,
    ) -> Result<Self, Halt> {
        let memory = context.budget.reserve(WORKING_BYTES)?;
        let Outline { effects, moves, .. } = &outline;
        let automaton = match puzzle.successions() {
            free if free.are_free() => {
                let keeps_ties = context.options.wanted == Wanted::All;
                Automaton::learn(Lesson { outline: &outline, effects, keeps_ties })
            }
            rules => {
                Automaton::of_successions(effects, |a, b| rules.allows(moves[a].id, moves[b].id))
            }
        };
        let counts = automaton.counts(|_| 1);
        let ((near, fewer), (far, more)) = (counts[counts.len() / 2], counts[counts.len() - 1]);
        Ok(Self {
            growth: (more / fewer).powf(1.0 / f64::from(far - near).max(1.0)).max(1.2),
            move_set: MoveSet::new(&outline, moves.clone(), automaton),
            name: puzzle.name().into(),
            context: context.clone(),
            backward: OnceLock::new(),
            policy: Policy::default(),
            tiers: Mutex::default(),
            _memory: memory,
            outline,
            encoder,
        })
    }

    /// The inverses of the moves. Any of them may follow any other.
    pub fn backward(&self) -> &MoveSet {
        self.backward.get_or_init(|| {
            let outline = &self.outline;
            let effects: Vec<Perm> = outline.effects.iter().map(|effect| inverse(effect)).collect();
            let automaton =
                Automaton::learn(Lesson { outline, effects: &effects, keeps_ties: false });
            MoveSet::new(outline, outline.inverse_moves(), automaton)
        })
    }

    /// Waits, lending this thread's place, while another builds tables.
    pub fn with_tiers<T>(
        &self,
        deadline: Deadline<'_>,
        work: impl FnOnce(&mut PdbTiers) -> T,
    ) -> Result<T, Halt> {
        let mut tiers = self.context.threads.resting(|| deadline.lock(&self.tiers))?;
        Ok(work(match &mut *tiers {
            Some(tiers) => tiers,
            none => none.insert(PdbTiers::new(self, deadline)?),
        }))
    }

    /// The bounds that endless hard inputs would earn, for people.
    pub fn describe(&self, deadline: Deadline<'_>) -> Result<Vec<String>, Halt> {
        self.with_tiers(deadline, |tiers| {
            if let Some(series) = tiers.planned_perimeter(self, deadline)? {
                let widest = series.offers(self).last().map(|f| series.description(self, f.radius));
                return Ok(vec![widest.unwrap_or_else(|| series.widest(self))]);
            }
            tiers.take_first_tables(self, deadline)?;
            let offers = tiers.plan(self).0.into_iter();
            Ok(offers.map(|offer| offer.projection.description(&self.outline)).collect())
        })?
    }

    /// Makes sure that the cache has those tables, and lists them.
    pub fn build_tables(&self, deadline: Deadline<'_>) -> Result<Vec<CachedTable>> {
        self.with_tiers(deadline, |tiers| {
            if let Some(series) = tiers.planned_perimeter(self, deadline)? {
                let halt = loop {
                    match series.widen(self, deadline) {
                        Ok(saved) => saved?,
                        Err(halt) => break halt,
                    }
                };
                let cached =
                    series.keys.iter().filter_map(|key| self.context.store.entry(key)).collect();
                tiers.regauge(self)?;
                return if halt == Halt::Memory { Ok(cached) } else { Err(halt.into()) };
            }
            tiers.take_first_tables(self, deadline)?;
            'planning: loop {
                let ((offers, builder), mut cached) = (tiers.plan(self), Vec::new());
                for offer in offers.into_iter().filter(|offer| offer.is_saved()) {
                    let key = offer.key.clone();
                    match offer.obtain(builder, deadline) {
                        // As in a search, a smaller table then takes its place.
                        Err(Halt::Memory) => {
                            tiers.withdraw(&key);
                            continue 'planning;
                        }
                        obtained => obtained?.1?,
                    }
                    cached.extend(self.context.store.entry(&key));
                }
                return Ok(cached);
            }
        })?
    }
}
