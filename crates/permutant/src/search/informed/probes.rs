//! A bound from several pattern databases, each read through some symmetries.

use std::sync::Arc;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::automaton::Automaton;
use super::tree::Guide;
use super::views::View;
use crate::analysis::Skeleton;
use crate::bound::projection::{Cursor, Database};
use crate::puzzle::{Puzzle, State};
use crate::search::round::{Meter, Stop, Visit};
use crate::sys::prefetch;

const MOST_PROBES: usize = 12;
const MOST_VIEWS: usize = 6;
const SAMPLES: usize = 1200;
/// A further view must leave at most this share of the nodes.
const WORTH_A_PROBE: f64 = 0.95;
/// The children that are looked up together.
const BATCH: usize = 256;
/// A node carries this many of its first moves.
const ROUTE: usize = 12;

#[derive(Debug)]
struct Probe {
    database: Arc<Database>,
    view: usize,
    steps: Vec<u8>,
    /// For each move, whether it leaves the projection's goal alone.
    idle: Vec<bool>,
}

#[derive(Debug)]
pub(super) struct Probes {
    /// The strongest first.
    probes: Vec<Probe>,
    /// So many of the first probes have between them every move idle. The last move of a solution
    /// is then wasted on one, which must have reached 0 before it.
    covering: Option<usize>,
}

type Cursors = [Cursor; MOST_PROBES];

#[derive(Clone, Copy)]
struct Node {
    cursors: Cursors,
    route: [u8; ROUTE],
    state: u16,
    made: u16,
}

#[derive(Clone, Copy, Default)]
struct Child {
    entry: usize,
    parent: u16,
    state: u16,
    step: u8,
    /// Whether every distance so far is all the moves left.
    is_tight: bool,
}

/// A database's distances, through a view, along a walk from the goal.
fn distances(database: &Database, view: &View, walk: &[usize]) -> Vec<u16> {
    let follow = |cursor: &mut Cursor, &step: &usize| {
        let (values, entry) = database.moved(cursor.values, view.steps[step].into());
        *cursor = Cursor {
            values,
            distance: Database::distance(database.body(), entry, cursor.distance),
        };
        Some(cursor.distance)
    };
    walk.iter().scan(Cursor::default(), follow).collect()
}

/// In proportion to the nodes that a search would expand, were these its bounds along a walk.
fn survivors(bounds: impl Iterator<Item = u16>) -> f64 {
    bounds.skip(SAMPLES / 8).map(|bound| 0.3f64.powi(bound.into())).sum()
}

impl Probes {
    /// Takes, for each database, the views that prune the most of a random walk.
    pub fn new(databases: &[Arc<Database>], views: &[View]) -> Self {
        let moves = views.first().map_or(0, |view| view.steps.len());
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        let walk: Vec<usize> = (0..SAMPLES).map(|_| rng.random_range(0..moves)).collect();
        let (mut probes, mut bounds) = (Vec::new(), vec![0; SAMPLES]);
        for (index, database) in databases.iter().enumerate() {
            let samples: Vec<Vec<u16>> =
                views.iter().map(|view| distances(database, view, &walk)).collect();
            let first = probes.len();
            while probes.len() < (first + MOST_VIEWS).min(MOST_PROBES + index + 1 - databases.len())
            {
                let with = |view: usize| {
                    survivors(bounds.iter().zip(&samples[view]).map(|(a, b)| *a.max(b)))
                };
                let scores = (0..views.len()).map(|view| (with(view), view));
                let Some((score, view)) = scores.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
                // A table's first view is kept for the states near the goal, which no sample shows.
                if probes.len() > first && score > WORTH_A_PROBE * survivors(bounds.iter().copied())
                {
                    break;
                }
                bounds
                    .iter_mut()
                    .zip(&samples[view])
                    .for_each(|(bound, new)| *bound = (*bound).max(*new));
                let steps = views[view].steps.clone();
                let is_idle = |&step: &u8| database.moved(Default::default(), step.into()).1 == 0;
                probes.push(Probe {
                    database: database.clone(),
                    view,
                    idle: steps.iter().map(is_idle).collect(),
                    steps,
                });
            }
        }
        let covers = |&count: &usize| {
            (0..moves).all(|step| probes[..count].iter().any(|probe| probe.idle[step]))
        };
        Self { covering: (1..=probes.len()).find(covers), probes }
    }

    /// `None` if a table shows that `state` has no solution.
    pub fn measure(
        &self,
        puzzle: &Puzzle,
        skeleton: &Skeleton,
        views: &[View],
        state: &State,
    ) -> Option<Cursors> {
        let mut cursors = Cursors::default();
        for (cursor, probe) in cursors.iter_mut().zip(&self.probes) {
            *cursor = probe
                .database
                .measure(skeleton, &views[probe.view].of(puzzle, skeleton, state)?)?;
        }
        Some(cursors)
    }

    #[inline(always)]
    fn moved(&self, cursors: &Cursors, step: u8, left: u32) -> Option<Cursors> {
        let mut moved = *cursors;
        for (cursor, Probe { database, steps, .. }) in moved.iter_mut().zip(&self.probes) {
            let (values, entry) = database.moved(cursor.values, steps[usize::from(step)].into());
            *cursor = Cursor {
                values,
                distance: Database::distance(database.body(), entry, cursor.distance),
            };
            if u32::from(cursor.distance) > left {
                return None;
            }
        }
        Some(moved)
    }

    /// Drops the children that a probe prunes. All their entries are asked for before any is read.
    fn filter(&self, index: usize, parents: &[Node], children: &mut Vec<Child>, left: u32) {
        let Probe { database, steps, .. } = &self.probes[index];
        let (body, all) = (database.body(), &mut children[..]);
        for child in all.iter_mut() {
            let values = parents[usize::from(child.parent)].cursors[index].values;
            child.entry = database.moved(values, steps[usize::from(child.step)].into()).1;
            prefetch(body, child.entry / 16);
        }
        let (is_decisive, mut kept) = (self.covering == Some(index + 1), 0);
        for at in 0..all.len() {
            let mut child = all[at];
            let parent = &parents[usize::from(child.parent)];
            let distance =
                u32::from(Database::distance(body, child.entry, parent.cursors[index].distance));
            let left = left - u32::from(parent.made) - 1;
            child.is_tight &= distance == left;
            all[kept] = child;
            kept += usize::from((distance <= left) & !(is_decisive & child.is_tight & (left > 0)));
        }
        children.truncate(kept);
    }
}

impl Guide for Probes {
    type Node = Cursors;

    fn estimate(&self, cursors: &Cursors) -> u32 {
        let least = self
            .covering
            .and_then(|count| cursors[..count].iter().map(|cursor| cursor.distance).min());
        let all = cursors.iter().map(|cursor| cursor.distance);
        all.chain(least.filter(|&least| least > 0).map(|least| least + 1)).max().unwrap_or(0).into()
    }

    fn child(&self, cursors: &Cursors, step: u8, left: u32) -> Option<Cursors> {
        self.moved(cursors, step, left).filter(|moved| self.estimate(moved) <= left)
    }

    fn sift(
        &self,
        cursors: &Cursors,
        (automaton, state): (&Automaton, u16),
        left: u32,
        meter: &mut Meter<'_>,
        hit: Visit<'_>,
    ) -> Result<(), Stop> {
        let mut stack = vec![Node { cursors: *cursors, route: [0; ROUTE], state, made: 0 }];
        let (mut parents, mut children) = (Vec::new(), Vec::new());
        while !stack.is_empty() {
            parents.clear();
            children.clear();
            while let Some(node) = stack.pop_if(|_| children.len() < BATCH && parents.len() < BATCH)
            {
                if u32::from(node.made) == left {
                    hit(&node.route[..ROUTE.min(node.made.into())], meter)?;
                    continue;
                }
                let parent = parents.len() as u16;
                let child = |&(step, state): &(u8, u16)| Child {
                    entry: 0,
                    parent,
                    state,
                    step,
                    is_tight: true,
                };
                children.extend(automaton.next[usize::from(node.state)].iter().map(child));
                parents.push(node);
            }
            meter.count(children.len() as u64)?;
            (0..self.probes.len())
                .for_each(|index| self.filter(index, &parents, &mut children, left));
            for &Child { parent, state, step, .. } in &children {
                let Node { cursors, mut route, made, .. } = parents[usize::from(parent)];
                route.iter_mut().skip(made.into()).take(1).for_each(|place| *place = step);
                stack.extend(self.moved(&cursors, step, left).map(|cursors| Node {
                    cursors,
                    route,
                    state,
                    made: made + 1,
                }));
            }
        }
        Ok(())
    }
}
