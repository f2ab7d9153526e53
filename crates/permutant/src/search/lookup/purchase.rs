//! When a batch gets its [`Distances`].
//!
//! They save what any input costs, however easy, so the policy is told of inputs in groups. Counting
//! the states, numbering them and filling the tables are each paid for before they are begun.

use std::sync::{Mutex, OnceLock};

use super::distances::{Distances, TableAnchor};
use super::encoder::IndexEncoder;
use super::{Lookup, STEPS_FOR_STRUCTURE};
use crate::analysis::{Skeleton, Structure};
use crate::bfs::{Dense, DistanceTable, Reach, shape};
use crate::puzzle::{Goal, State};
use crate::resources::{Deadline, Halt, MILLISECOND, Quota, Stop, steps_in};
use crate::runtime::lock;
use crate::search::Query;
use crate::search::policy::{Demand, Offer, Policy};
use crate::space::Way;

const GROUP: usize = 16;
/// What an input takes beside its counted work: checks, a plan, and the replay.
const OVERHEAD: u64 = 8_000;
const COUNTING_STEPS: u64 = 2 * MILLISECOND;
const NUMBERING_STEPS: u64 = 3 * MILLISECOND;
/// The tables may take one part of the memory in this many.
const MEMORY_PARTS: u64 = 2;
/// A skeleton takes no larger puzzle, unless most of its cells never move.
const MOST_CELLS: usize = 1024;

#[derive(Debug, Default)]
pub(crate) struct Purchase {
    distances: OnceLock<Distances>,
    policy: Policy,
    group: Mutex<InputGroup>,
    /// Held by the one thread that is buying. The others search meanwhile.
    stage: Mutex<PurchaseStage>,
}

#[derive(Debug, Default)]
struct InputGroup {
    inputs: usize,
    steps: u64,
    hardest: u64,
}

#[derive(Debug, Default)]
enum PurchaseStage {
    #[default]
    Unseen,
    /// For each table, an anchor and how many states it reaches.
    Counted(Vec<TableAnchor>, Vec<(State, u64)>),
    Numbered(Vec<TableAnchor>, Vec<Dense>),
    Closed,
}

impl PurchaseStage {
    fn price(&self) -> Option<u64> {
        let to_number =
            |(_, states): &(_, u64)| NUMBERING_STEPS + steps_in(DistanceTable::least_time(*states));
        match self {
            Self::Unseen => Some(COUNTING_STEPS),
            Self::Counted(_, origins) => Some(origins.iter().map(to_number).sum()),
            Self::Numbered(_, all) => {
                Some(steps_in(all.iter().map(DistanceTable::fill_time).sum()))
            }
            Self::Closed => None,
        }
    }
}

impl Purchase {
    pub fn distances(&self) -> Option<&Distances> {
        self.distances.get()
    }

    /// Notes an input that took `steps`. If it ends a group, this gives the steps of that.
    pub fn book(&self, steps: u64) -> Option<u64> {
        let group = &mut *lock(&self.group);
        (group.inputs, group.steps) = (group.inputs + 1, group.steps + steps);
        group.hardest = group.hardest.max(steps);
        // The hardest may have paid for a table, which the next will not need to.
        let InputGroup { steps, hardest, .. } =
            (group.inputs == GROUP).then(|| std::mem::take(group))?;
        Some(steps - hardest + GROUP as u64 * OVERHEAD)
    }

    /// Takes the steps that are paid for, after a group of `spent` steps. The query's goal is the shared
    /// end, from which distances are measured along `way`.
    pub fn advance(&self, engine: &Lookup, way: Way, query: Query<'_>, spent: u64) {
        let Ok(mut stage) = self.stage.try_lock() else { return };
        let demand = Demand::of(Query { waiting: query.waiting / GROUP, ..query }, &engine.context);
        let prospect = self.policy.prospect(Demand { spent: spent as f64, ..demand });
        self.policy.record(spent as f64);
        while let Some(offer) = stage.price().map(|cost| Offer { cost: cost as f64, saving: 1.0 })
            && prospect.pays_for(offer)
        {
            // Whatever stops a step, the inputs are answered without it.
            *stage = match std::mem::replace(&mut *stage, PurchaseStage::Closed) {
                PurchaseStage::Unseen => engine.counted(query.goal, query.deadline).ok().flatten(),
                PurchaseStage::Counted(anchors, origins) => {
                    let all = engine.numbered(way, &origins, query.deadline).ok().flatten();
                    all.map(|all| PurchaseStage::Numbered(anchors, all))
                }
                PurchaseStage::Numbered(anchors, all) => {
                    let _ = self.policy.buy(prospect, offer, query.deadline, || {
                        let filled = engine.filled(way, anchors, all, query.deadline)?;
                        Ok(filled.map(|new| self.distances.get_or_init(|| new).description.clone()))
                    });
                    None
                }
                PurchaseStage::Closed => None,
            }
            .unwrap_or(PurchaseStage::Closed);
        }
    }
}

impl Lookup {
    fn counted(&self, end: &Goal, deadline: Deadline<'_>) -> Result<Option<PurchaseStage>, Stop> {
        if self.objection(end).is_some() || self.puzzle.cells() > MOST_CELLS {
            return Ok(None);
        }
        let budget = &self.context.budget;
        let quota = &mut Quota::new(STEPS_FOR_STRUCTURE, budget, deadline);
        let (mut anchors, mut origins, mut shapes) = (Vec::new(), Vec::new(), Vec::new());
        for pattern in &end.patterns {
            let Some(state) = Goal::new(vec![pattern.clone()]).only_state() else {
                return Ok(None);
            };
            let Some(states) = self.count(&state, 0, quota)? else { return Ok(None) };
            let skeleton = Skeleton::of(self.structure.anatomy(quota)?, &state);
            let encoder =
                skeleton.as_ref().and_then(|skeleton| IndexEncoder::new(skeleton, &state));
            let Some((skeleton, encoder)) = skeleton.zip(encoder) else { return Ok(None) };
            let shape = shape(&skeleton);
            let table = shapes.iter().position(|known| *known == shape).unwrap_or_else(|| {
                shapes.push(shape);
                origins.push((state, states));
                origins.len() - 1
            });
            anchors.push(TableAnchor { _memory: budget.reserve(encoder.bytes())?, encoder, table });
        }
        let states: u64 = origins.iter().map(|(_, states)| states).sum();
        Ok((states <= budget.limit() / MEMORY_PARTS)
            .then_some(PurchaseStage::Counted(anchors, origins)))
    }

    fn numbered(
        &self,
        way: Way,
        origins: &[(State, u64)],
        deadline: Deadline<'_>,
    ) -> Result<Option<Vec<Dense>>, Stop> {
        let budget = &self.context.budget;
        let quota = &mut Quota::new(Structure::MOST_STEPS, budget, deadline);
        let anatomy = self.structure.anatomy(quota)?;
        let number = |(origin, states): &(State, u64)| {
            Dense::new(
                Reach { anatomy, origin, way, states: *states },
                &self.context.threads,
                quota,
            )
        };
        let all: Option<Vec<Dense>> = origins.iter().map(number).collect::<Result<_, _>>()?;
        Ok(all.filter(|all| {
            all.iter().map(DistanceTable::fill_bytes).sum::<u64>() <= budget.limit() / MEMORY_PARTS
        }))
    }

    fn filled(
        &self,
        way: Way,
        anchors: Vec<TableAnchor>,
        all: Vec<Dense>,
        deadline: Deadline<'_>,
    ) -> Result<Option<Distances>, Halt> {
        let fill = |dense| DistanceTable::fill(dense, way, &self.context, deadline);
        let tables: Option<Vec<_>> = all.into_iter().map(fill).collect::<Result<_, _>>()?;
        Ok(tables.map(|tables| Distances {
            cells: self.puzzle.cells(),
            anchors,
            tables,
            asked: 0.into(),
            memo: OnceLock::new(),
            move_cost: self.puzzle.least_cost(),
            description: format!(
                "{}: the distances of all states, for a batch",
                self.puzzle.name()
            ),
        }))
    }
}
