//! Puzzles whose moves all commute, such as Lights Out. Only the number of times that each is made
//! matters, so the solutions are those of a system of linear equations: one of them, plus any vector of
//! the kernel. A branch-and-bound search of the kernel proves the cheapest.

mod coordinates;
mod lattice;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock};

use super::{Finding, Query, Run, Started, Step};
use crate::options::Context;
use crate::perm::ColdSort;
use crate::puzzle::{Goal, Move, Puzzle};
use crate::resources::{Deadline, Halt, Reservation};
use coordinates::Coordinates;
use lattice::Lattice;

/// The search of a kernel with more vectors would not end.
const MOST_KERNEL: f64 = 1e12;
/// The most cells in all the states that wildcards are spelt out to.
const MOST_CELLS: usize = 1 << 18;

/// Shared by all the threads of a solver. Making one costs nothing.
#[derive(Debug)]
pub(crate) struct Linear {
    puzzle: Puzzle,
    context: Arc<Context>,
    coordinates: OnceLock<Result<Coordinates, &'static str>>,
    /// The latest system, with the subgroups that it was made for.
    latest: Mutex<Option<(Vec<Lattice>, Arc<System>)>>,
}

/// A row has the coordinates of an element, and then the exponents of the axes that make it.
#[derive(Debug)]
struct System {
    lattice: Lattice,
    /// The axes whose exponents the earlier ones leave open.
    free: Vec<usize>,
    _memory: Reservation,
}

struct LinearRun<'a> {
    engine: &'a Linear,
    coordinates: &'a Coordinates,
    query: Query<'a>,
    goal: Goal,
    /// The pattern that is to come, and the system of the one before it.
    pattern: usize,
    system: Option<Arc<System>>,
    /// What is left of the search of that one, the next last: a solution, the free axes of it that are
    /// settled, and the cost of all axes before the next free one.
    pending: Vec<(Vec<u16>, usize, u64)>,
    least_cost: u64,
    cheapest: BTreeSet<Vec<Move>>,
    memory: Reservation,
}

impl Linear {
    pub fn new(puzzle: &Puzzle, context: &Arc<Context>) -> Self {
        let (coordinates, latest) = Default::default();
        Self { puzzle: puzzle.clone(), context: context.clone(), coordinates, latest }
    }

    pub fn start<'a>(&'a self, query: Query<'a>) -> Started<'a> {
        let Self { puzzle, context, .. } = self;
        let coordinates = || Coordinates::new(puzzle);
        let coordinates = self.coordinates.get_or_init(coordinates).as_ref().map_err(|why| *why)?;
        let goal = match query.goal.wildcards {
            0 => query.goal.clone(),
            _ => query
                .goal
                .without_wildcards(puzzle, MOST_CELLS / puzzle.cells())
                .ok_or("the wildcards allow too many goals")?,
        };
        let (memory, (pattern, system, pending, cheapest)) =
            (context.budget.reserve(0).map_err(|_| "it lacks memory")?, Default::default());
        Ok(Box::new(LinearRun {
            engine: self,
            coordinates,
            query,
            goal,
            pattern,
            system,
            pending,
            least_cost: u64::MAX,
            cheapest,
            memory,
        }))
    }

    /// Elements of `subgroups` count as no change.
    fn system(
        &self,
        coordinates: &Coordinates,
        subgroups: Vec<Lattice>,
        deadline: Deadline<'_>,
    ) -> Result<Arc<System>, Halt> {
        let mut latest = deadline.lock(&self.latest)?;
        if let Some((_, system)) = latest.as_ref().filter(|latest| latest.0 == subgroups) {
            return Ok(system.clone());
        }
        *latest = None;
        let (Coordinates { modulus, axes, columns, .. }, width) =
            (coordinates, coordinates.columns + coordinates.axes.len());
        let (memory, mut lattice) = (
            self.context.budget.reserve((width * (width + 64)) as u64)?,
            Lattice::new(width, *modulus),
        );
        let relations = coordinates
            .rows(&subgroups)
            .map(|(first, row)| Vec::from_iter((first..).zip(row.iter().copied())));
        let moves = axes
            .iter()
            .enumerate()
            .map(|(index, axis)| [&axis.entries[..], &[(columns + index, 1)]].concat());
        for entries in relations.chain(moves) {
            let mut row = vec![0; width];
            entries.into_iter().for_each(|(column, entry)| row[column] = entry);
            deadline.count(0, lattice.insert(row) / 8 + width as u64);
            deadline.check()?;
        }
        let free = (0..axes.len())
            .filter(|&axis| usize::from(lattice.pivot(columns + axis)) < axes[axis].costs.len())
            .collect();
        let system = Arc::new(System { lattice, free, _memory: memory });
        Ok(latest.insert((subgroups, system)).1.clone())
    }
}

impl LinearRun<'_> {
    /// Finds one solution for the next pattern, if it has any.
    fn begin(&mut self, deadline: Deadline<'_>) -> Result<Result<(), &'static str>, Halt> {
        let (engine, coordinates @ Coordinates { axes, columns, .. }) =
            (self.engine, self.coordinates);
        deadline.count(0, 200 * engine.puzzle.cells() as u64);
        let coset = match coordinates.coset(
            &engine.puzzle,
            self.query.start,
            &self.goal.patterns[self.pattern],
        ) {
            Ok(Some(coset)) => coset,
            other => return Ok(other.map(drop)),
        };
        let (system, mut row) =
            (engine.system(coordinates, coset.subgroups, deadline)?, vec![0; columns + axes.len()]);
        // What is subtracted to clear the inverse of the element adds up to the element.
        system.lattice.add(&mut row, &coset.element, coordinates.modulus - 1);
        if system.lattice.reduce(&mut row, 0..*columns, &mut 0).is_some() {
            return Ok(Ok(()));
        }
        let choices = |&axis: &usize| {
            axes[axis].costs.len() as f64 / f64::from(system.lattice.pivot(columns + axis))
        };
        if system.free.iter().map(choices).product::<f64>() > MOST_KERNEL {
            return Ok(Err("too many sequences do the same"));
        }
        let exponents = row.split_off(*columns);
        let cost = self.cost(&exponents, 0..system.free.first().copied().unwrap_or(axes.len()));
        self.pending.push((exponents, 0, cost));
        self.system = Some(system);
        Ok(Ok(()))
    }

    fn cost(&self, exponents: &[u16], axes: std::ops::Range<usize>) -> u64 {
        let each = self.coordinates.axes[axes.clone()].iter().zip(&exponents[axes]);
        let cost = |costs: &[u64], exponent: usize| {
            costs.get(exponent).copied().unwrap_or_else(|| costs[exponent % costs.len()])
        };
        each.map(|(axis, &exponent)| cost(&axis.costs, exponent.into())).sum()
    }

    /// Tries each exponent of the next free axis, the cheapest first. Gives the steps that it took.
    fn branch(
        &mut self,
        system: &System,
        mut exponents: Vec<u16>,
        settled: usize,
        cost: u64,
    ) -> u64 {
        let (Coordinates { axes, columns, .. }, System { lattice, free, .. }) =
            (self.coordinates, system);
        let axis = free[settled];
        let (row, end) = (
            lattice.row(columns + axis).unwrap_or_default(),
            free.get(settled + 1).copied().unwrap_or(axes.len()),
        );
        let (first, choices) = (self.pending.len(), axes[axis].costs.len() / usize::from(row[0]));
        for _ in 0..choices {
            let cost = cost + self.cost(&exponents, axis..end);
            if cost <= self.least_cost {
                self.pending.push((exponents.clone(), settled + 1, cost));
            }
            lattice.add(&mut exponents[axis..], row, 1);
        }
        self.pending[first..].sort_by_key(|branch| u64::MAX - branch.2);
        (choices * (30 + end - axis + axes.len() / 8)) as u64
    }

    fn keep(&mut self, exponents: &[u16], cost: u64) -> Result<(), Halt> {
        if cost < std::mem::replace(&mut self.least_cost, cost) {
            self.cheapest.clear();
        }
        let (most, mut all) = (self.engine.context.most_solutions(), vec![Vec::new()]);
        for (axis, &exponent) in self.coordinates.axes.iter().zip(exponents) {
            let mut ways = Vec::new();
            axis.spell(usize::from(exponent) % axis.costs.len(), &mut Vec::new(), &mut ways, most);
            if let [way] = &ways[..] {
                all.iter_mut().for_each(|moves| moves.extend(way));
                continue;
            }
            // More moves do not change the order of two solutions, so only the first need be kept.
            self.reserve(all.len() * ways.len(), all[0].len() + ways[0].len())?;
            all = all
                .iter()
                .flat_map(|moves| ways.iter().map(move |way| [&moves[..], way].concat()))
                .collect();
            all.iter_mut().for_each(|moves| moves.cold_sort());
            all.cold_sort();
            all.truncate(most);
        }
        self.reserve(all.len(), all[0].len())?;
        for mut moves in all {
            moves.cold_sort();
            self.cheapest.insert(moves);
            if self.cheapest.len() > most {
                self.cheapest.pop_last();
            }
        }
        Ok(())
    }

    /// For so many solutions more than are kept. The first is always granted.
    fn reserve(&mut self, solutions: usize, length: usize) -> Result<(), Halt> {
        self.memory.resize(
            ((self.cheapest.len() + solutions).saturating_sub(2) * (8 * length + 100)) as u64,
        )
    }
}

impl Run for LinearRun<'_> {
    fn step(&mut self, deadline: Deadline<'_>, quota: u64) -> Result<Step, Halt> {
        let (mut spent, mut counted) = (0, 0);
        loop {
            if let Some((system, (exponents, settled, cost))) =
                self.system.clone().zip(self.pending.pop())
            {
                if settled == system.free.len() && cost <= self.least_cost {
                    spent += 20 * exponents.len() as u64;
                    // It is tried again if memory is released for it.
                    self.keep(&exponents, cost)
                        .inspect_err(|_| self.pending.push((exponents.clone(), settled, cost)))?;
                } else if cost <= self.least_cost {
                    spent += self.branch(&system, exponents, settled, cost);
                }
            } else if self.pattern < self.goal.patterns.len() {
                if let Err(why) = self.begin(deadline)? {
                    return Ok(Step::Declined(why));
                }
                (self.pattern, spent) = (self.pattern + 1, spent + 10_000);
            } else if self.least_cost == u64::MAX {
                return Ok(Step::Done(Finding::Unsolvable(
                    "the moves commute, and no sum of them meets the goal".into(),
                )));
            } else if self.least_cost > deadline.most_cost {
                return Err(Halt::Depth);
            } else {
                return Ok(Step::Done(Finding::Solved(
                    std::mem::take(&mut self.cheapest).into_iter().collect(),
                )));
            }
            if spent > counted + 500_000 {
                deadline.count(0, spent - std::mem::replace(&mut counted, spent));
                deadline.check()?;
                if spent > quota {
                    return Ok(Step::Paused);
                }
            }
        }
    }

    fn lower_bound(&self) -> u64 {
        let is_whole = self.pattern == self.goal.patterns.len() && self.least_cost < u64::MAX;
        if is_whole {
            self.pending.iter().map(|branch| branch.2).fold(self.least_cost, u64::min)
        } else {
            0
        }
    }
}
