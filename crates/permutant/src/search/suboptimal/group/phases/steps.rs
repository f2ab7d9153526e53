//! What phases search with: every power of every root, as one step.

use super::super::alphabet::{Alphabet, Word};
use super::super::element::{Element, inverse};
use crate::perm::{Chain, ChainBuilder, Perm};
use crate::resources::{Quota, Stop};

/// A bit for each step.
pub(super) type Set = u128;

/// A dearer step counts as this many units.
const MOST_COST: u64 = 12;

#[derive(Debug)]
pub(super) struct Step {
    pub sources: Element,
    pub word: Word,
    pub root: usize,
    /// In units.
    pub cost: u8,
    pub inverse: usize,
}

/// `None` if there are too many for a [`Set`].
pub(super) fn steps(alphabet: &Alphabet) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    for (root, order) in alphabet.roots.iter().map(|root| root.order()).enumerate() {
        if order == 0 || steps.len() + order as usize - 1 > Set::BITS as usize {
            return None;
        }
        for exponent in 1..order {
            let mut word = Word::new();
            alphabet.spell(root, exponent, &mut word);
            let cost = alphabet.cost(&word).div_ceil(alphabet.unit()).min(MOST_COST) as u8;
            let inverse = (steps.len() as i32 + order - 2 * exponent) as usize;
            steps.push(Step { sources: alphabet.element(&word), word, root, cost, inverse });
        }
    }
    debug_assert!(steps.iter().all(|step| steps[step.inverse].sources == inverse(&step.sources)));
    Some(steps)
}

pub(super) fn members(set: Set) -> impl Iterator<Item = usize> + Clone {
    let rest = std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)));
    rest.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

pub(super) fn widened(element: &[u16]) -> Perm {
    element.iter().map(|&place| place.into()).collect()
}

/// The group that `set` generates.
pub(super) fn chain(steps: &[Step], set: Set, quota: &mut Quota<'_>) -> Result<Chain, Stop> {
    let order = crate::perm::identity(steps[0].sources.len());
    let mut builder = ChainBuilder::new(order, Vec::new(), quota)?;
    members(set).try_for_each(|step| builder.add(widened(&steps[step].sources), quota))?;
    builder.finish(quota)
}
