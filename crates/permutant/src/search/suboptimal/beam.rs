//! Beam search on states that are copied whole. The elements of a group and the fields of any cellwise
//! puzzle each bring their own moves and scores.

use hashbrown::HashSet;
use rand::Rng;

use super::best::Best;
use crate::resources::{Quota, Stop};

/// The score of a weight of 1.
pub(super) const ONE: f32 = 128.0;

/// States of one length, and moves that are known by their numbers. A lower score is better.
pub(super) trait BeamSpace {
    type Item: Copy + Default;

    fn start(&self) -> Vec<Self::Item>;

    /// About the steps that it takes to score every move of a state.
    fn work(&self) -> usize;

    /// The layers that may pass with no better score, where the best came at this `depth`.
    fn patience(&self, depth: usize) -> usize;

    /// For each move: its cost, and the weight of what that is beyond the cheapest.
    fn costs(&self) -> impl Iterator<Item = (u64, f32)>;

    /// Shows `take` the legal moves after `last`, each with what it adds to the score. It may leave out
    /// those that add `bar` or more.
    fn moves(
        &mut self,
        state: &[Self::Item],
        last: Option<u32>,
        bar: i64,
        take: impl FnMut(u32, i32),
    );

    /// Gives the child's hash. Two states with one hash lose one of them, which a beam may.
    fn make(&self, parent: &[Self::Item], step: u32, child: &mut [Self::Item]) -> u64;
}

#[derive(Clone, Copy, Default)]
struct Standing {
    score: i64,
    /// The score, and the weight of what its moves cost beyond the cheapest.
    rank: i64,
    cost: u64,
}

/// The states of one depth, the best first.
pub(super) struct BeamLayer<'a, T> {
    contents: &'a [T],
    length: usize,
    /// For each depth and state, its parent and the move that led to it.
    links: &'a [Vec<(u32, u32)>],
    /// How far the best score so far is below the start's.
    pub gain: i64,
}

impl<T> BeamLayer<'_, T> {
    pub fn states(&self) -> impl Iterator<Item = (usize, &[T])> + Clone {
        self.contents.chunks(self.length).enumerate()
    }

    pub fn depth(&self) -> usize {
        self.links.len()
    }

    pub fn path(&self, mut state: usize) -> impl Iterator<Item = u32> + use<T> {
        let back = |links: &Vec<(u32, u32)>| {
            let (parent, step) = links[state];
            state = parent as usize;
            step
        };
        Vec::from_iter(self.links.iter().rev().map(back)).into_iter().rev()
    }
}

/// Shows `visit` each layer, until it says that it has enough, or the scores have stopped falling. False
/// if no layer was full, so that a wider beam would do the same. Paths that cannot beat `best` are dropped.
pub(super) fn search<S: BeamSpace>(
    space: &mut S,
    (width, best): (usize, Option<&Best<'_>>),
    rng: &mut impl Rng,
    quota: &mut Quota<'_>,
    mut visit: impl FnMut(&BeamLayer<'_, S::Item>, &mut Quota<'_>) -> Result<bool, Stop>,
) -> Result<bool, Stop> {
    let (mut contents, work) = (space.start(), space.work());
    let length = contents.len();
    let mut memory =
        quota.budget.reserve((width * (2 * size_of_val(&contents[..]) + 200)) as u64)?;
    let mut standings = vec![Standing::default()];
    let (mut links, mut seen) = (Vec::<Vec<(u32, u32)>>::new(), HashSet::new());
    let (mut least, mut least_at, mut was_full) = (0, 0, false);
    let costs =
        Vec::from_iter(space.costs().map(|(cost, own)| (cost, (own.min(1e3) * ONE) as i64)));
    while !standings.is_empty() && links.len() < least_at + space.patience(least_at) {
        let bound = best.map_or(u64::MAX, Best::cost);
        memory.resize(memory.bytes() + 32 * standings.len() as u64)?;
        let (mut children, mut limit) = (Vec::<(i64, u32, u32)>::new(), i64::MAX >> 9);
        let noise = rng.random::<u64>() | 1;
        for ((state, &Standing { rank, cost, .. }), parent) in
            contents.chunks(length).zip(&standings).zip(0..)
        {
            quota.spend(work)?;
            let last = links.last().map(|links| links[parent as usize].1);
            space.moves(state, last, limit - rank, |step, change| {
                let (own, surcharge) = costs[step as usize];
                let rank = rank + i64::from(change) + surcharge;
                if rank < limit && cost + own < bound {
                    let tie = noise.wrapping_mul(u64::from(parent) << 20 ^ u64::from(step)) >> 56;
                    children.push((rank << 8 | tie as i64, parent, step));
                }
            });
            if children.len() >= 8 * width {
                limit = (children.select_nth_unstable(4 * width).1.0 >> 8) + 1;
                children.truncate(4 * width);
                was_full = true;
            }
        }
        children.sort_unstable();
        let (mut next, mut layer, mut next_standings) = (Vec::new(), Vec::new(), Vec::new());
        next.reserve_exact(width.min(children.len()) * length);
        for (key, parent, step) in children {
            if layer.len() == width {
                was_full = true;
                break;
            }
            quota.spend(3 * length + 40)?;
            next.resize((layer.len() + 1) * length, S::Item::default());
            let state = &contents[parent as usize * length..][..length];
            if seen.insert(space.make(state, step, &mut next[layer.len() * length..])) {
                let (before, (cost, surcharge), rank) =
                    (standings[parent as usize], costs[step as usize], key >> 8);
                let score = before.score + rank - before.rank - surcharge;
                next_standings.push(Standing { score, rank, cost: before.cost + cost });
                layer.push((parent, step));
            }
        }
        next.truncate(layer.len() * length);
        links.push(layer);
        (contents, standings) = (next, next_standings);
        if let Some(lowest) =
            standings.iter().map(|own| own.score).min().filter(|&lowest| lowest < least)
        {
            (least, least_at) = (lowest, links.len());
        }
        if visit(&BeamLayer { contents: &contents, length, links: &links, gain: -least }, quota)? {
            break;
        }
    }
    Ok(was_full)
}
