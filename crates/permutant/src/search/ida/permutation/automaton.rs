//! Prunes move sequences that a cheaper one does as well, or one as cheap that comes earlier in move
//! order. It is learnt by listing the words in order of length, and remembers the last few moves.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use crate::perm::{Perm, compose, identity};
use crate::search::normal_form;
use crate::space::outline::Outline;

/// The places of all the words that learning tries.
const LEARNING: usize = 1 << 19;
/// Counts of sequences are followed up to this.
const MOST_SEQUENCES: f64 = 1e12;
const MOST_COSTS: usize = 200;

#[derive(Debug)]
pub(super) struct Automaton {
    /// For each state, the moves that may follow, in order, each with the next state. The first
    /// state is that of no moves.
    pub next: Vec<Vec<(u8, u16)>>,
    /// For each two moves: whether they commute, and whether no rule then minds their order.
    commute: Vec<Vec<bool>>,
    swap: Vec<Vec<bool>>,
}

/// What is to be pruned.
#[derive(Clone, Copy)]
pub(super) struct Lesson<'a> {
    pub outline: &'a Outline,
    /// Those of the outline's moves, or of their inverses.
    pub effects: &'a [Perm],
    /// Whether a word as cheap as its twin is pruned only if the two differ in the order of two
    /// neighbouring moves.
    pub keeps_ties: bool,
}

impl Automaton {
    pub fn learn(lesson: Lesson<'_>) -> Self {
        match lesson.outline.rules.is_empty() {
            true => Self::from_words(lesson, LEARNING / lesson.effects[0].len().max(32)),
            false => Self::from_pairs(lesson),
        }
    }

    fn empty(effects: &[Perm]) -> Self {
        let commutes = |a: &Perm| {
            let agree = |b: &Perm| (0..a.len()).all(|at| a[b[at] as usize] == b[a[at] as usize]);
            effects.iter().map(agree).collect()
        };
        let commute: Vec<Vec<bool>> = effects.iter().map(commutes).collect();
        Self { next: Vec::new(), swap: commute.clone(), commute }
    }

    /// Tries about `work` words. No rule may forbid a move.
    pub fn from_words(Lesson { outline, effects, keeps_ties }: Lesson<'_>, work: usize) -> Self {
        let (mut this, start) = (Self::empty(effects), identity(effects[0].len()));
        let mut best: HashMap<Perm, (u32, Vec<u8>)> =
            HashMap::from([(start.clone(), (0, Vec::new()))]);
        // The words of one length: what each does, its cost and moves, and the state of all but its first.
        let mut words = vec![(start, (0, Vec::new()), 0)];
        while !words.is_empty() {
            let states = this.next.len() + words.len();
            let bound = states + words.len() * effects.len();
            let is_last =
                states > 1 && (bound * effects.len() > work || bound > usize::from(u16::MAX));
            let mut longer = Vec::new();
            for (effect, (cost, word), suffix) in &words {
                let every = || (0..effects.len()).map(|step| (step as u8, 0)).collect();
                let mut allowed: Vec<(u8, u16)> =
                    this.next.get(*suffix).cloned().unwrap_or_else(every);
                allowed.retain_mut(|(step, state)| {
                    let effect = compose(effect, &effects[usize::from(*step)]);
                    let own = (
                        cost + outline.moves[usize::from(*step)].cost,
                        [word, &[*step][..]].concat(),
                    );
                    let known = best.entry(effect.clone()).or_insert_with(|| own.clone());
                    if known.0 < own.0
                        || (*known < own && !keeps_ties)
                        || this.is_reordered(word, *step)
                    {
                        return false;
                    }
                    if own < *known {
                        known.clone_from(&own);
                    }
                    if !is_last {
                        longer.push((effect, own, usize::from(*state)));
                        *state = (states + longer.len() - 1) as u16;
                    }
                    true
                });
                this.next.push(allowed);
            }
            words = longer;
        }
        this
    }

    /// Under rules a twin may be illegal, so only pairs are pruned, whose twins are sure not to be.
    fn from_pairs(Lesson { outline, effects, .. }: Lesson<'_>) -> Self {
        let (mut this, Outline { moves, rules, .. }) = (Self::empty(effects), outline);
        for (a, row) in this.swap.iter_mut().enumerate() {
            row.iter_mut().enumerate().for_each(|(b, swap)| *swap &= rules.can_swap(a, b));
        }
        let numbers: HashMap<&Perm, usize> = effects.iter().zip(0..).collect();
        let nothing = identity(effects[0].len());
        this.next = following(effects.len(), |a, b| {
            let effect = compose(&effects[a], &effects[b]);
            let is_cheaper = |&one: &usize| moves[one].cost < moves[a].cost + moves[b].cost;
            effect != nothing
                && !numbers
                    .get(&effect)
                    .is_some_and(|one| is_cheaper(one) && rules.can_stand_for(*one, a))
                && !this.is_reordered(&[a as u8], b as u8)
        });
        this
    }

    /// Where some moves may not follow others, any change to a sequence may make it illegal.
    pub fn of_successions(effects: &[Perm], allows: impl Fn(usize, usize) -> bool) -> Self {
        let swap = vec![vec![false; effects.len()]; effects.len()];
        Self { next: following(effects.len(), allows), swap, ..Self::empty(effects) }
    }

    /// Whether `step` could be swapped back past a later-ordered move of `steps`. The sequence is
    /// then not the first of those that differ only in the order of moves that commute.
    pub fn is_reordered(&self, steps: &[u8], step: u8) -> bool {
        let swaps = &self.swap[usize::from(step)];
        steps
            .iter()
            .rev()
            .take_while(|&&other| swaps[usize::from(other)])
            .any(|&other| step < other)
    }

    /// The first in move order of the sequences, legal or not, that differ from `steps` only in the
    /// order of moves that commute.
    pub fn normal_form(&self, steps: &[u8]) -> Vec<u8> {
        normal_form::of(steps, |earlier, step| {
            self.commute[usize::from(step)][usize::from(earlier)]
        })
    }

    /// The first costs that sequences have, each with the number of those that cost no more.
    pub fn counts(&self, cost: impl Fn(usize) -> u32) -> Vec<(u32, f64)> {
        let none = || vec![0.0; self.next.len()];
        let (mut open, mut counts, mut total) = (BTreeMap::from([(0, none())]), Vec::new(), 0.0);
        open.entry(0).and_modify(|by_state| by_state[0] = 1.0);
        let costs: Vec<u32> = (0..self.commute.len()).map(cost).collect();
        while let Some((spent, by_state)) = open.pop_first()
            && counts.len() < MOST_COSTS
            && total < MOST_SEQUENCES
        {
            for (edges, &count) in
                self.next.iter().zip(&by_state).filter(|(_, count)| **count > 0.0)
            {
                for &(step, state) in edges {
                    let later = open.entry(spent + costs[usize::from(step)]).or_insert_with(none);
                    later[usize::from(state)] += count;
                }
            }
            total += by_state.iter().sum::<f64>();
            counts.push((spent, total));
            // Later costs will not be reached.
            while open.len() > MOST_COSTS {
                open.pop_last();
            }
        }
        counts
    }
}

/// A state for no move, and one for each last move.
fn following(moves: usize, allows: impl Fn(usize, usize) -> bool) -> Vec<Vec<(u8, u16)>> {
    let after = |last: Option<usize>| {
        let steps = (0..moves).filter(|&step| last.is_none_or(|last| allows(last, step)));
        steps.map(|step| (step as u8, step as u16 + 1)).collect()
    };
    std::iter::once(None).chain((0..moves).map(Some)).map(after).collect()
}
