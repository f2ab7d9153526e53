//! The kernel of IDA* that takes any puzzle of the model, and any [heuristic](crate::heuristic::Heuristic).
//! Each pattern of a goal is a tree of its own.

mod choice;
mod pruning;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::HashMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use super::round::{Grain, Tree};
use super::{Ida, IdaKernel, Units, WorkLeft};
use crate::heuristic::{Geometry, Subject};
use crate::options::Context;
use crate::puzzle::{Goal, Move, Puzzle};
use crate::resources::{Deadline, Halt, Reservation};
use crate::search::policy::Demand;
use crate::search::subtree_log::Steps;
use crate::search::{Query, Started};
use crate::space::{Encoding, Objective, Operators};
use choice::HeuristicChoice;
use pruning::{MovePruning, PruningSlot};
use tree::GeneralRoot;

/// The patterns of a goal get a tree each if they have at most so many cells in all, and need at most
/// so many choices of heuristics. As many of those are kept.
const MOST_CELLS: usize = 1 << 18;
const MOST_CHOICES: usize = 200;
/// After so many goals in a row with weak heuristics, the next is taken to be like them.
const MOST_WEAK: usize = 4;
/// Under a strong heuristic, the last round mostly ends early, so forecasts are low. One that overruns pauses.
const MOST_GROWTH: f64 = 2.5;
/// The most that a move may cost, in multiples of the greatest number that divides all costs.
const MOST_UNITS: u32 = 10_000;
/// Making a child and entering it, apart from its cells and its heuristics.
const NODE_STEPS: u64 = 20;

/// Shared by all the threads of a solver. Making one costs nothing.
#[derive(Debug)]
pub(crate) struct General {
    puzzle: Puzzle,
    context: Arc<Context>,
    compiled: OnceLock<Result<Compiled, &'static str>>,
    known: Mutex<KnownGoals>,
    weak_goals: AtomicUsize,
}

/// What does not depend on the goal.
#[derive(Debug)]
struct Compiled {
    operators: Arc<Operators>,
    /// Without orientations, and with them.
    geometries: [OnceLock<Option<Arc<Geometry>>>; 2],
    pruning: PruningSlot,
    units: Units,
    /// The bytes of a move's number in a walk, highest first.
    width: usize,
}

#[derive(Debug, Default)]
struct KnownGoals {
    latest: Option<Arc<Patterns>>,
    choices: HashMap<Arc<Objective>, Arc<HeuristicChoice>>,
}

/// The patterns of a goal, by their heuristics. Each has the encoding that makes it their objective.
#[derive(Debug)]
struct Patterns {
    goal: Goal,
    groups: Vec<(Arc<HeuristicChoice>, Vec<Encoding>)>,
    _memory: Reservation,
}

/// One input.
struct GeneralKernel<'a> {
    engine: &'a General,
    compiled: &'a Compiled,
    pruning: Arc<MovePruning>,
    /// The trees that have each choice of heuristics.
    groups: Vec<(Arc<HeuristicChoice>, Vec<GeneralRoot<'a>>)>,
}

impl General {
    pub fn new(puzzle: &Puzzle, context: &Arc<Context>) -> Self {
        let (compiled, known, weak_goals) = Default::default();
        Self { puzzle: puzzle.clone(), context: context.clone(), compiled, known, weak_goals }
    }

    pub fn start<'a>(&'a self, query: Query<'a>) -> Started<'a> {
        let prepare = move |deadline: Deadline<'_>| self.prepare(Query { deadline, ..query });
        Ok(Box::new(Ida::new(&self.context, query, prepare)))
    }

    /// Whether its heuristics tell about as much as counting the states does. No table can then do much better.
    pub fn is_strong(&self, query: Query<'_>) -> bool {
        let is_strong = || match self.compiled() {
            Ok(Ok(compiled)) => {
                self.patterns(compiled, query).is_ok_and(|all| all.groups[0].0.is_strong)
            }
            _ => false,
        };
        let is_strong = self.weak_goals.load(Relaxed) < MOST_WEAK && is_strong();
        self.weak_goals
            .store(if is_strong { 0 } else { self.weak_goals.load(Relaxed) + 1 }, Relaxed);
        is_strong
    }

    /// The heuristics for the query's goal, for people.
    pub fn describe(&self, query: Query<'_>) -> Result<Vec<String>, Halt> {
        let Ok(compiled) = self.compiled()? else { return Ok(Vec::new()) };
        Ok(self.patterns(compiled, query)?.groups[0]
            .0
            .current()
            .all()
            .map(|own| own.description())
            .collect())
    }

    /// What the heuristics say of the start; 0 if they cannot be had.
    pub fn lower_bound(&self, query: Query<'_>) -> u64 {
        let Ok(Ok(kernel)) = self.prepare(query) else { return 0 };
        let least = kernel.roots().map(|root| root.least_bound(0)).min();
        least.map_or(0, u64::from) * kernel.units().unit
    }

    fn compiled(&self) -> Result<Result<&Compiled, &'static str>, Halt> {
        if self.compiled.get().is_none() {
            let operators = Operators::of(&self.puzzle, &self.context.budget)?.and_then(|own| {
                let fits =
                    own.all.iter().map(|own| own.cost).max().is_some_and(|most| most <= MOST_UNITS);
                fits.then_some(own).ok_or(
                    "the costs of its moves may be at most 10,000 times their common divisor",
                )
            });
            let compiled = operators.map(|operators| {
                let costs = Vec::from_iter(operators.all.iter().map(|operator| operator.cost));
                let node_steps = NODE_STEPS + (self.puzzle.cells() / 8 + operators.words()) as u64;
                let growth = (self.puzzle.choices() - 1.0).clamp(2.0, MOST_GROWTH);
                Compiled {
                    units: Units {
                        unit: operators.unit,
                        ..Units::new(Steps::Moves, &costs, node_steps, growth)
                    },
                    width: (self.puzzle.moves().rules.len().max(2) - 1).ilog2() as usize / 8 + 1,
                    pruning: PruningSlot::new(&self.puzzle, &operators),
                    geometries: Default::default(),
                    operators: operators.into(),
                }
            });
            let _ = self.compiled.set(compiled);
        }
        Ok(self.compiled.get().ok_or(Halt::Memory)?.as_ref().map_err(|why| *why))
    }

    fn patterns(&self, compiled: &Compiled, query: Query<'_>) -> Result<Arc<Patterns>, Halt> {
        let (Self { puzzle, context, .. }, Query { goal, deadline, .. }) = (self, query);
        let known = &mut *deadline.lock(&self.known)?;
        if let Some(latest) = known.latest.as_ref().filter(|latest| latest.goal == *goal) {
            return Ok(latest.clone());
        }
        let most = MOST_CELLS / puzzle.cells();
        let exact = goal.without_wildcards(puzzle, most);
        let whole = exact.as_ref().unwrap_or(goal);
        let count = Some(whole.patterns.len()).filter(|&count| count <= most).unwrap_or(0);
        let memory = context.budget.reserve((64 * (count + 1) * puzzle.cells()) as u64)?;
        let mut groups: Vec<(Objective, Vec<Encoding>)> = Vec::new();
        for pattern in &whole.patterns[..count] {
            let (objective, encoding) = Objective::of(
                puzzle,
                &Goal::new(vec![pattern.clone()]).with_wildcards(whole.wildcards),
            );
            match groups.iter().position(|group| group.0 == objective) {
                Some(known) => groups[known].1.push(encoding),
                None if groups.len() > MOST_CHOICES => break,
                None => groups.push((objective, vec![encoding])),
            }
        }
        if !(1..=MOST_CHOICES).contains(&groups.len()) {
            let (objective, encoding) = Objective::of(puzzle, goal);
            groups = vec![(objective, vec![encoding])];
        }
        if known.choices.len() > MOST_CHOICES {
            known.choices.clear();
        }
        let chosen = |(objective, encodings): (Objective, Vec<Encoding>)| {
            if !known.choices.contains_key(&objective) {
                let start = Objective::fields_of(&encodings[0], query.start);
                let choice = HeuristicChoice::new(
                    &self.subject(compiled, &objective.clone().into()),
                    start,
                    deadline,
                )?;
                known.choices.insert(choice.objective.clone(), choice.into());
            }
            Ok((known.choices[&objective].clone(), encodings))
        };
        let groups = groups.into_iter().map(chosen).collect::<Result<_, Halt>>()?;
        Ok(known
            .latest
            .insert(Arc::new(Patterns { goal: goal.clone(), groups, _memory: memory }))
            .clone())
    }

    fn subject<'a>(&'a self, compiled: &'a Compiled, objective: &'a Arc<Objective>) -> Subject<'a> {
        let (Compiled { operators, geometries, .. }, is_oriented) =
            (compiled, objective.turn_bits > 0);
        let geometry = || {
            let turns = self
                .puzzle
                .pieces()
                .cell_orientations
                .iter()
                .map(|&turns| if is_oriented { turns } else { 1 });
            Geometry::new(operators, &Vec::from_iter(turns)).map(Arc::new)
        };
        let geometry = (!operators.has_slides())
            .then(|| geometries[usize::from(is_oriented)].get_or_init(geometry).as_ref())
            .flatten();
        Subject { operators, objective, geometry, context: &self.context }
    }

    fn prepare(&self, query: Query<'_>) -> Result<Result<GeneralKernel<'_>, &'static str>, Halt> {
        let compiled = match self.compiled()? {
            Ok(compiled) => compiled,
            Err(why) => return Ok(Err(why)),
        };
        let group = |(choice, encodings): &(Arc<HeuristicChoice>, Vec<Encoding>)| {
            let root = |encoding| {
                GeneralRoot::new(
                    self,
                    compiled,
                    choice,
                    Objective::fields_of(encoding, query.start),
                )
            };
            (choice.clone(), Vec::from_iter(encodings.iter().filter_map(root)))
        };
        let mut groups = Vec::from_iter(self.patterns(compiled, query)?.groups.iter().map(group));
        groups.retain(|group| !group.1.is_empty());
        Ok(Ok(GeneralKernel {
            engine: self,
            compiled,
            pruning: compiled.pruning.current(),
            groups,
        }))
    }
}

impl<'a> GeneralKernel<'a> {
    fn roots(&self) -> impl Iterator<Item = &GeneralRoot<'a>> {
        self.groups.iter().flat_map(|group| &group.1)
    }

    /// Each choice of heuristics, with its share of the trees.
    fn shares(&self) -> impl Iterator<Item = (&HeuristicChoice, f64)> {
        let all = self.roots().count() as f64;
        self.groups.iter().map(move |(choice, roots)| (&**choice, roots.len() as f64 / all))
    }
}

impl IdaKernel for GeneralKernel<'_> {
    type Rules = MovePruning;

    fn units(&self) -> &Units {
        &self.compiled.units
    }

    fn improve(
        &mut self,
        demand: Demand,
        deadline: Deadline<'_>,
    ) -> Result<Option<WorkLeft>, Halt> {
        let (General { puzzle, context, .. }, Compiled { operators, pruning, .. }) =
            (self.engine, self.compiled);
        let pruning = pruning.upgrade(demand, puzzle, operators, context, deadline);
        let mut left = (!Arc::ptr_eq(&pruning, &self.pruning)).then_some(1.0);
        self.pruning = pruning;
        let all = self.roots().count() as f64;
        for (choice, roots) in &mut self.groups {
            let (share, held) = (roots.len() as f64 / all, roots[0].heuristics.clone());
            let heuristics = choice.upgrade(&held, demand.times(share), context, deadline)?;
            heuristics
                .all()
                .filter(|_| heuristics.share < 1.0)
                .take(1)
                .for_each(|own| deadline.note_table(|| own.description()));
            if !Arc::ptr_eq(&heuristics, &held) {
                *left.get_or_insert(1.0) -= (1.0 - heuristics.share / held.share) * share;
                roots.iter_mut().for_each(|root| root.take(heuristics.clone()));
            }
        }
        Ok(left.map(WorkLeft::Share))
    }

    fn with_trees<T>(
        &self,
        search: impl FnOnce(&MovePruning, &[&dyn Tree<MovePruning>]) -> T,
    ) -> T {
        search(&self.pruning, &Vec::from_iter(self.roots().map(|root| root as &dyn Tree<_>)))
    }

    /// A round under a strong heuristic may be of any size, and only one with parts can pause without loss.
    fn cut_for(&self, nodes: u64) -> u64 {
        let part = Grain::default().part;
        if nodes < part / 4 {
            nodes
        } else {
            nodes.clamp(16 * part, 256 * part * self.engine.context.threads.total() as u64)
        }
    }

    fn is_weighted(&self) -> bool {
        true
    }

    fn moves(&self, walk: &[u8]) -> Vec<Move> {
        self.compiled.moves(walk).collect()
    }

    fn spending(&self) -> u64 {
        self.groups.iter().map(|group| group.0.policy.spending()).sum()
    }

    fn record(&self, steps: f64) {
        self.compiled.pruning.policy.record(steps);
        self.shares().for_each(|(choice, share)| choice.policy.record(steps * share));
    }
}

impl Compiled {
    fn moves(&self, walk: &[u8]) -> impl Iterator<Item = Move> {
        walk.chunks(self.width)
            .map(|bytes| Move(bytes.iter().fold(0, |high, &low| high << 8 | u32::from(low))))
    }

    fn walk(&self, moves: impl Iterator<Item = Move>) -> Vec<u8> {
        moves.flat_map(|step| step.0.to_be_bytes().into_iter().skip(4 - self.width)).collect()
    }
}
