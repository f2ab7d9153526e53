//! Prunes move sequences that a shorter one does as well, or one as long that comes earlier in move
//! order. It is learnt by listing the words in order of length, and remembers the last few moves.

use hashbrown::HashMap;

use crate::analysis::Skeleton;
use crate::perm::{Perm, compose, identity};

#[derive(Debug)]
pub(super) struct Automaton {
    /// For each state, the moves that may follow, in order, each with the next state. The first
    /// state is that of no moves.
    pub next: Vec<Vec<(u8, u16)>>,
    /// For each two moves, whether they commute.
    commute: Vec<Vec<bool>>,
}

impl Automaton {
    /// Tries about `work` words. With `keep_ties`, a word as long as its twin is pruned only if the
    /// two differ in the order of two neighbouring moves.
    pub fn learn(skeleton: &Skeleton, work: usize, keep_ties: bool) -> Self {
        let moves: Vec<Perm> = skeleton.moves.iter().map(|step| skeleton.on_places(step)).collect();
        let commutes = |a: &Perm| moves.iter().map(|b| compose(a, b) == compose(b, a)).collect();
        let commute: Vec<Vec<bool>> = moves.iter().map(commutes).collect();
        let start = identity(moves.first().map_or(0, Vec::len));
        let mut lengths: HashMap<Perm, u32> = HashMap::from([(start.clone(), 0)]);
        // The words of one length: what each does, its last move, and the state of all but its first.
        let mut words = vec![(start, None, 0)];
        let mut next: Vec<Vec<(u8, u16)>> = Vec::new();
        for length in 1.. {
            let states = next.len() + words.len();
            let bound = states + words.len() * moves.len();
            let is_last =
                length > 1 && (bound * moves.len() > work || bound > usize::from(u16::MAX));
            let mut longer = Vec::new();
            for (effect, last, suffix) in &words {
                let every = (0..moves.len()).map(|step| (step as u8, 0)).collect();
                let mut allowed: Vec<(u8, u16)> = next.get(*suffix).cloned().unwrap_or(every);
                allowed.retain_mut(|(step, state)| {
                    let effect = compose(effect, &moves[usize::from(*step)]);
                    let is_swapped = last.is_some_and(|last: u8| {
                        *step < last && commute[usize::from(last)][usize::from(*step)]
                    });
                    match lengths
                        .insert(effect.clone(), lengths.get(&effect).copied().unwrap_or(length))
                    {
                        Some(known) if known < length || !keep_ties || is_swapped => return false,
                        _ if is_last => {}
                        _ => {
                            longer.push((effect, Some(*step), usize::from(*state)));
                            *state = (states + longer.len() - 1) as u16;
                        }
                    }
                    true
                });
                next.push(allowed);
            }
            words = longer;
            if words.is_empty() {
                break;
            }
        }
        Self { next, commute }
    }

    /// Whether `step` could be swapped back past a later-ordered move of `steps`. The sequence is
    /// then not the first of those that differ only in the order of moves that commute.
    pub fn is_reordered(&self, steps: &[u8], step: u8) -> bool {
        let passed = steps
            .iter()
            .rev()
            .take_while(|&&other| self.commute[usize::from(step)][usize::from(other)]);
        passed.into_iter().any(|&other| step < other)
    }
}
