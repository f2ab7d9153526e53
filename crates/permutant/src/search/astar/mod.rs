//! Best-first search with duplicate detection, on the [graph](crate::space::graph) of any puzzle. It is the
//! engine for shapes, gliding and stacks, where many paths meet in each state.

mod frontier;
mod search;
mod solutions;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex};

use search::{Search, Task};

use super::policy::{Demand, Offer, Policy};
use super::{Best, Finding, Query, Run, Step};
use crate::heuristic::discs::DiscTables;
use crate::options::{Context, Wanted};
use crate::puzzle::{Goal, Puzzle, State};
use crate::resources::{Deadline, Halt};
use crate::space::graph::{self, Graph};

/// Each disc more in the largest table leaves about this share of the search.
const SHARE_FOR_A_DISC: f64 = 0.55;
/// Tables are first thought of after so many steps, and then each time that those have grown by this part.
const FIRST_REVIEW: u64 = 50_000;
const REVIEW_PARTS: u64 = 8;
/// For short solutions: the quarters of the heuristic that count, from the greediest search on.
const QUARTERS: [u64; 5] = [40, 12, 8, 6, 5];

/// Shared by all the threads of a solver. Making one costs nothing.
#[derive(Debug)]
pub(crate) struct AStar {
    puzzle: Puzzle,
    context: Arc<Context>,
    latest: Mutex<Option<Arc<Aim>>>,
}

/// What the inputs with one goal share.
#[derive(Debug)]
struct Aim {
    goal: Goal,
    target: Option<State>,
    graph: Arc<dyn Graph>,
    policy: Policy,
    /// Locked while larger ones are being built.
    tables: Mutex<Option<Arc<DiscTables>>>,
}

struct AStarRun<'a> {
    engine: &'a AStar,
    query: Query<'a>,
    aim: Option<Arc<Aim>>,
    search: Option<Search<'a>>,
    floor: u64,
    /// The steps of its search, without those of its tables, and when those are next thought of.
    spent: u64,
    review: u64,
}

impl AStar {
    pub fn new(puzzle: &Puzzle, context: &Arc<Context>) -> Self {
        Self { puzzle: puzzle.clone(), context: context.clone(), latest: Mutex::default() }
    }

    pub fn start<'a>(&'a self, query: Query<'a>) -> Box<dyn Run + 'a> {
        Box::new(AStarRun {
            engine: self,
            query,
            aim: None,
            search: None,
            floor: 0,
            spent: 0,
            review: FIRST_REVIEW,
        })
    }

    /// Offers `best` the solutions of weighted A*, ever less greedy; or with `is_first`, only that of the greediest.
    pub fn find_short(
        &self,
        query: Query<'_>,
        best: &Best<'_>,
        is_first: bool,
    ) -> Result<(), Halt> {
        let (aim, Query { deadline, .. }) = (self.aim(query)?, query);
        for &quarters in if is_first { &QUARTERS[..1] } else { &QUARTERS[1..] } {
            let mut search = self.search(&aim, query, quarters)?;
            while search.best.is_none() && search.lower_bound().is_some() {
                search.advance(deadline)?;
            }
            let mut solutions = Vec::new();
            if search.best.is_some_and(|found| found.0 < best.cost()) {
                search.mark_one();
                search.list(
                    &self.puzzle,
                    Query { deadline, salvage: None, ..query },
                    1,
                    &mut solutions,
                    &self.context.budget,
                )?;
            }
            solutions.into_iter().for_each(|moves| best.offer(moves));
        }
        Ok(())
    }

    fn aim(&self, Query { goal, deadline, .. }: Query<'_>) -> Result<Arc<Aim>, Halt> {
        let latest = &mut *deadline.lock(&self.latest)?;
        latest.take_if(|aim| aim.goal != *goal);
        let new = || {
            let (graph, (policy, tables)) =
                (graph::for_search(&self.puzzle, goal), Default::default());
            deadline.explain(|| format!("a-star packs a state as {}", graph.description()));
            // A goal may show pieces as they cannot lie.
            let target = goal.only_state().filter(|state| self.puzzle.check_state(state).is_ok());
            Arc::new(Aim { goal: goal.clone(), target, graph, policy, tables })
        };
        Ok(latest.get_or_insert_with(new).clone())
    }

    fn search<'a>(
        &self,
        aim: &Aim,
        Query { start, goal, deadline, .. }: Query<'a>,
        quarters: u64,
    ) -> Result<Search<'a>, Halt> {
        let (target, tables) =
            (aim.target.clone(), aim.tables.try_lock().ok().and_then(|tables| tables.clone()));
        let task =
            Task { start, goal, target, least_cost: self.puzzle.least_cost(), quarters, tables };
        Search::new(aim.graph.clone(), task, &self.context.budget, deadline)
    }

    /// Gives `search` the tables that pay: to the goal for all inputs, and to the start for this one.
    fn improve(
        &self,
        aim: &Aim,
        search: &mut Search<'_>,
        demand: Demand,
        query: Query<'_>,
    ) -> Result<(), Halt> {
        let (Some(discs), Some(target)) = (aim.graph.as_discs(), &aim.target) else {
            return Ok(());
        };
        let (Context { budget, threads, .. }, deadline) = (&*self.context, query.deadline);
        let size =
            |tables: &Option<Arc<DiscTables>>| tables.as_ref().map_or(1, |tables| tables.size);
        let upgrade =
            |tables: &mut Option<Arc<DiscTables>>, policy: &Policy, demand, end: &State| {
                let (present, prospect) = (size(tables), policy.prospect(demand));
                let offer = |larger: usize| {
                    let (cost, _) = DiscTables::price(discs, larger)
                        .filter(|price| budget.allows(2 * price.1))?;
                    // Those of the other direction save the other half.
                    Some((
                        larger,
                        Offer {
                            cost,
                            saving: 1.0 - SHARE_FOR_A_DISC.powf((larger - present) as f64 / 2.0),
                        },
                    ))
                };
                let Some((larger, offer)) = prospect.choose((present + 1..).map_while(offer))
                else {
                    return Ok(());
                };
                let build = || {
                    let built =
                        DiscTables::build(discs, aim.graph.pack(end)[0], larger, budget, deadline)?;
                    Ok(Some(tables.insert(built.into()).description()))
                };
                policy
                    .buy(prospect, offer, deadline, build)
                    .map(drop)
                    .or_else(|halt| if halt == Halt::Memory { Ok(()) } else { Err(halt) })
            };
        let (mut shared, mut to_start) =
            (threads.resting(|| deadline.lock(&aim.tables))?, search.tables[1].clone());
        // Another input may have got tables that this one has yet to try.
        if size(&shared) == size(&search.tables[0]) {
            upgrade(&mut shared, &aim.policy, demand, target)?;
        }
        let to_goal = shared.clone();
        drop(shared);
        if search.frontiers.len() > 1 {
            upgrade(
                &mut to_start,
                &Policy::default(),
                Demand { waiting: 0, batch_ends: true, ..demand },
                query.start,
            )?;
        }
        let tables = [to_goal, to_start];
        if tables.each_ref().map(size) != search.tables.each_ref().map(size) {
            search.take_tables(tables)?;
        }
        Ok(())
    }
}

impl<'a> AStarRun<'a> {
    fn go_on(
        &mut self,
        aim: &Aim,
        search: &mut Search<'a>,
        deadline: Deadline<'_>,
        quota: u64,
    ) -> Result<Step, Halt> {
        let (AStar { puzzle, context, .. }, query, end) =
            (self.engine, Query { deadline, ..self.query }, deadline.steps().saturating_add(quota));
        // Where costs differ, the length of the answer must not depend on which solution is found first.
        let takes_any = context.options.wanted == Wanted::Any && puzzle.common_cost().is_some();
        let mut has_advanced = false;
        let cost = loop {
            let (bound, best) =
                (search.lower_bound().unwrap_or(u64::MAX), search.best.map(|best| best.0));
            self.floor = self.floor.max(bound.min(best.unwrap_or(u64::MAX)));
            match best {
                None if bound == u64::MAX => {
                    self.floor = 0;
                    return Ok(Step::Done(Finding::Unsolvable(
                        "no state that the moves reach meets the goal".into(),
                    )));
                }
                _ if self.floor > deadline.most_cost => return Err(Halt::Depth),
                Some(cost) if if takes_any { bound >= cost } else { !search.may_meet_at(cost) } => {
                    break cost;
                }
                _ if std::mem::replace(&mut has_advanced, true) && deadline.steps() >= end => {
                    return Ok(Step::Paused);
                }
                _ => {}
            }
            if self.spent >= self.review {
                self.review = self.spent + self.spent / REVIEW_PARTS;
                let demand = Demand { spent: self.spent as f64, ..Demand::of(query, context) };
                self.engine.improve(aim, search, demand, query)?;
                continue;
            }
            let before = deadline.steps();
            let advanced = search.advance(deadline);
            self.spent += (deadline.steps() - before).max(1);
            advanced?;
        };
        self.floor = cost;
        search
            .tables
            .iter()
            .flatten()
            .take(1)
            .for_each(|tables| deadline.note_table(|| tables.description()));
        if takes_any {
            search.mark_one()
        } else {
            search.mark_all(query, &context.budget)?
        }
        query.make_way()?;
        let mut solutions = Vec::new();
        let ended = search.list(
            puzzle,
            Query { deadline, ..query },
            context.most_solutions(),
            &mut solutions,
            &context.budget,
        );
        query.listed(solutions, ended).map(Step::Done)
    }
}

impl Run for AStarRun<'_> {
    fn step(&mut self, deadline: Deadline<'_>, quota: u64) -> Result<Step, Halt> {
        let query = Query { deadline, ..self.query };
        let aim = self.aim.take().map_or_else(|| self.engine.aim(query), Ok)?;
        let mut search =
            self.search.take().map_or_else(|| self.engine.search(&aim, self.query, 4), Ok)?;
        let step = self.go_on(&aim, &mut search, deadline, quota);
        (self.aim, self.search) = (Some(aim), Some(search).filter(|search| search.is_whole));
        step
    }

    fn lower_bound(&self) -> u64 {
        self.floor
    }

    fn release(&mut self) -> bool {
        self.search.take().is_some()
    }

    fn finish(&mut self, _spent: u64) {
        self.aim.iter().for_each(|aim| aim.policy.record(self.spent as f64));
    }
}
