//! Lists the states within a radius of the goal. The nearest are searched best first, and of those
//! that count as one, only the first goes on. From there on, depth-first search lists some twice.
//!
//! The automaton still applies beyond a state that stands for others: the first of all the ways to
//! any of them begins with first ways only, and no rule of the automaton prunes a first way.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::reduction::Reduction;
use super::{BURST, bits, word};
use crate::resources::{Deadline, Halt};
use crate::runtime::{ByteBlock, Kernel, Lanes, Row, prefetch_to_write};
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
    let goals = outline.goals.iter().enumerate();
    let mut open =
        BinaryHeap::from_iter(goals.map(|(at, goal)| Reverse((0, at, vec![], 0, goal.clone()))));
    let (mut firsts, mut roots, mut made) =
        (HashMap::<u64, Vec<u8>>::new(), Vec::new(), open.len());
    let count = AtomicU64::new(0);
    while let Some(Reverse((cost, goal, steps, at, state))) = open.pop() {
        let hash = backward.cpu.run(Hashing(reduction, &state));
        if firsts.get(&hash).is_some_and(|first| reduction.are_one(&state, first)) {
            continue;
        }
        words[word(hash, words.len())].fetch_or(bits(hash), Relaxed);
        count.fetch_add(1, Relaxed);
        firsts.insert(hash, state.clone());
        if made > nearest(states) {
            roots.push((Node::new(at, radius - cost, u32::MAX), state));
            continue;
        }
        for &(step, next) in &backward.automaton.next[usize::from(at)] {
            let undoing = &backward.mover.steps[usize::from(step)];
            let (cost, state) = (cost + undoing.cost, outline.moved(undoing, &state));
            if cost <= radius && outline.rules.allows(step.into(), &state) {
                open.push(Reverse((cost, goal, [&steps, &[step][..]].concat(), next, state)));
                made += 1;
            }
        }
    }
    let per_part = if states > MANY_STATES { roots.len().div_ceil(PARTS) } else { roots.len() };
    context.threads.for_each(roots.chunks(per_part.max(1)), |part| {
        let (mut descent, mut unreported) = (Descent::new(outline, backward, |_| 1), 0);
        let (mut hashes, mut last) = (Vec::new(), Vec::new());
        part.iter().for_each(|(node, state)| descent.push(*node, state));
        while descent.expand() {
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

#[inline(always)]
fn enter(words: &[AtomicU64], hashes: &[u64]) {
    for &hash in hashes {
        words[word(hash, words.len())].fetch_or(bits(hash), Relaxed);
    }
}

pub(super) struct Hashing<'a>(pub &'a Reduction, pub &'a [u8]);

impl Kernel for Hashing<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<L: Lanes>(self) -> u64 {
        let Self(Reduction { rows, own, exact_blocks, .. }, state) = self;
        match *exact_blocks {
            // A length that is known here lets the hash be inlined.
            Some(blocks) => state.as_chunks().0[..blocks]
                .iter()
                .fold(0, |seed, block: &ByteBlock| xxh3_64_with_seed(block, seed)),
            None => rows.sum::<L>(Row::default(), *own, state).hash::<L>(),
        }
    }
}

/// Hashes the children, and enters those of the last batch, whose words have arrived by now.
struct Entering<'a>(&'a Reduction, &'a Descent<'a>, &'a [AtomicU64], &'a mut Vec<u64>, &'a [u64]);

impl Kernel for Entering<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self(reduction, Descent { children, batch, .. }, words, hashes, last) = self;
        hashes.clear();
        for children in children.chunks(BURST) {
            let started = hashes.len();
            for child in children {
                hashes.push(
                    Hashing(reduction, &batch.as_flattened()[child.start as usize..]).run::<L>(),
                );
            }
            hashes[started..]
                .iter()
                .for_each(|&hash| prefetch_to_write(words, word(hash, words.len())));
        }
        enter(words, last);
    }
}
