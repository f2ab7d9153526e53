//! Lists the states within a radius of the goal. The nearest are searched best first, and of those
//! that count as one, only the first goes on. From there on, depth-first search lists some twice.
//!
//! The automaton still applies beyond a state that stands for others: the first of all the ways to
//! any of them begins with first ways only, and no rule of the automaton prunes a first way.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;

use super::hashing::{ChildHashing, Hashing};
use super::reduction::Reduction;
use super::{BURST, bits, word};
use crate::resources::{Deadline, Halt};
use crate::runtime::{Kernel, Lanes, prefetch_to_write};
use crate::search::ida::permutation::descent::{Descent, Node};
use crate::search::ida::permutation::goal_tables::GoalTables;

/// The parts into which a fill is cut for the threads, if it has many states.
const PARTS: usize = 300;
const MANY_STATES: f64 = 20_000.0;

/// How many of about so many `states` are searched best first.
fn nearest(states: f64) -> usize {
    (8.0 * states.sqrt()).clamp(64.0, 1e5) as usize
}

/// What a fill takes beside its filter.
pub(super) fn working_bytes(target: &GoalTables, states: f64) -> u64 {
    (nearest(states) * (200 + 2 * target.outline.width())) as u64
}

/// Enters about so many `states` in a filter. Says how many they were, with those entered twice.
pub(super) fn fill(
    words: &[AtomicU64],
    (radius, states): (u32, f64),
    reduction: &Reduction,
    target: &GoalTables,
    deadline: Deadline<'_>,
) -> Result<u64, Halt> {
    let (GoalTables { outline, context, .. }, backward) = (target, target.backward());
    let _memory = context.budget.reserve(working_bytes(target, states))?;
    let (mut roots, count) = (Vec::new(), AtomicU64::new(0));
    search_nearest(radius, nearest(states), reduction, target, |hash, root| {
        enter(words, &[hash]);
        count.fetch_add(1, Relaxed);
        roots.extend(root);
    });
    let per_part = if states > MANY_STATES { roots.len().div_ceil(PARTS) } else { roots.len() };
    context.threads.for_each(roots.chunks(per_part.max(1)), |part| {
        let (mut descent, mut unreported) = (Descent::new(outline, backward, |_| 1), 0);
        let (mut hashes, mut last) = (Vec::new(), Vec::new());
        part.iter().for_each(|(node, state)| descent.push(*node, state));
        while descent.expand() {
            ChildHashing::backward().prepare(reduction, &mut descent);
            backward.cpu.run(Entering(reduction, &descent, words, &mut hashes, &last));
            std::mem::swap(&mut hashes, &mut last);
            unreported += descent.children.len() as u64;
            descent.children.retain(|child| child.left > 0);
            descent.descend(|_| Ok::<(), Halt>(()))?;
            if unreported > 1 << 15 {
                count.fetch_add(unreported, Relaxed);
                deadline.control.add_states(std::mem::take(&mut unreported));
                deadline.check()?;
            }
        }
        enter(words, &last);
        count.fetch_add(unreported, Relaxed);
        deadline.check()
    })?;
    Ok(count.into_inner())
}

/// Shows `visit` the hash of one of each set of states that count as one, until it has made `most`.
/// Those from which it then does not go on come with their nodes.
fn search_nearest(
    radius: u32,
    most: usize,
    reduction: &Reduction,
    target: &GoalTables,
    mut visit: impl FnMut(u64, Option<(Node, Vec<u8>)>),
) {
    let (outline, backward) = (&target.outline, target.backward());
    // By their cost: the goal and the steps from it, the automaton's state, and the state.
    let goals = outline.goals.iter().enumerate().map(|(at, goal)| ((at, vec![]), 0, goal.clone()));
    let (mut open, mut made) = (BTreeMap::from([(0, Vec::from_iter(goals))]), outline.goals.len());
    let mut firsts = HashMap::<u64, Vec<u8>>::new();
    while let Some((cost, mut layer)) = open.pop_first() {
        layer.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        for ((goal, steps), at, state) in layer {
            let hash = backward.cpu.run(Hashing(reduction, &state));
            if firsts.get(&hash).is_some_and(|first| reduction.are_one(&state, first)) {
                continue;
            }
            firsts.insert(hash, state.clone());
            if made > most {
                visit(hash, Some((Node::new(at, radius - cost, u32::MAX), state)));
                continue;
            }
            visit(hash, None);
            for &(step, next) in &backward.automaton.next[usize::from(at)] {
                let undoing = &backward.mover.steps[usize::from(step)];
                let (cost, state) = (cost + undoing.cost, outline.moved(undoing, &state));
                if cost <= radius && outline.rules.allows(step.into(), &state) {
                    let steps = [&steps, &[step][..]].concat();
                    open.entry(cost).or_default().push(((goal, steps), next, state));
                    made += 1;
                }
            }
        }
    }
}

#[inline(always)]
fn enter(words: &[AtomicU64], hashes: &[u64]) {
    for &hash in hashes {
        words[word(hash, words.len())].fetch_or(bits(hash), Relaxed);
    }
}

/// Hashes the children, and enters those of the last batch, whose words have arrived by now.
struct Entering<'a>(&'a Reduction, &'a Descent<'a>, &'a [AtomicU64], &'a mut Vec<u64>, &'a [u64]);

impl Kernel for Entering<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self(reduction, descent, words, hashes, last) = self;
        let mut hashing = ChildHashing::backward();
        hashes.clear();
        for children in descent.children.chunks(BURST) {
            let started = hashes.len();
            for child in children {
                hashes.push(hashing.hash::<L>(reduction, descent, child));
            }
            hashes[started..]
                .iter()
                .for_each(|&hash| prefetch_to_write(words, word(hash, words.len())));
        }
        enter(words, last);
    }
}
