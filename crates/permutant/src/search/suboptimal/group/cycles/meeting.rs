//! Words that move few pieces, by meeting in the middle: two short words that agree on a random
//! third of the slots often agree on nearly all.

use hashbrown::HashSet;
use rand::Rng;

use super::super::alphabet::Word;
use super::super::basis::Basis;
use super::super::element::scatter;
use crate::resources::{Quota, Stop};

const ROUNDS: usize = 6;
/// Each word is compared with so many of those that agree with it.
const NEIGHBOURS: usize = 4;
/// A word that moves more pieces is of no use.
const MOST_MOVED: usize = 12;

/// Compares the `most` shortest products of `steps`. It hands `take` the number of slots in which
/// two differ, and the word that leads from one to the other.
pub(super) fn near_pairs(
    basis: &Basis,
    steps: &[Word],
    most: usize,
    rng: &mut impl Rng,
    quota: &mut Quota<'_>,
    mut take: impl FnMut(usize, &dyn Fn() -> Word, &mut Quota<'_>) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let alphabet = &basis.alphabet;
    quota.spend(alphabet.places * steps.iter().map(Vec::len).sum::<usize>())?;
    let elements: Vec<_> = steps.iter().map(|step| alphabet.element(step)).collect();
    let is_moved = |&slot: &u16| elements.iter().any(|element| element[usize::from(slot)] != slot);
    // Each word is a step and then an earlier word. A row is what its slots get.
    let mut rows: Vec<u16> = basis.slots.iter().copied().filter(is_moved).collect();
    let (slots, mut links) = (rows.len(), vec![(usize::MAX, 0)]);
    let Ok(_memory) = quota.budget.reserve((most * (4 * slots + 80)) as u64) else {
        return Ok(());
    };
    let weights: Vec<u32> = (0..slots as u64).map(|slot| scatter(slot) as u32).collect();
    // Words with one hash are taken to be the same, which at worst loses one.
    let hash = |row: &[u16], weights: &[u32]| {
        let terms =
            row.iter().zip(weights).map(|(&place, weight)| weight.wrapping_mul(place.into()));
        terms.fold(0, u32::wrapping_add)
    };
    let (mut seen, mut parent) = (HashSet::<u32>::from([hash(&rows, &weights)]), 0);
    while parent < links.len() && links.len() < most {
        quota.spend(steps.len() * (2 * slots + 30))?;
        for (step, sources) in elements.iter().enumerate() {
            let start = rows.len();
            rows.extend_from_within(parent * slots..(parent + 1) * slots);
            rows[start..].iter_mut().for_each(|place| *place = sources[usize::from(*place)]);
            match seen.insert(hash(&rows[start..], &weights)) {
                true => links.push((step, parent)),
                false => rows.truncate(start),
            }
        }
        parent += 1;
    }
    let word = |index: usize| {
        let indices = std::iter::successors(Some(index), |&index| Some(links[index].1));
        let steps = indices.take_while(|&index| index > 0).map(|index| &steps[links[index].0]);
        steps.flatten().copied().collect::<Word>()
    };
    let row = |index: usize| &rows[index * slots..][..slots];
    for _ in 0..ROUNDS {
        quota.spend(links.len() * (slots / 2 + 30))?;
        let chosen = weights.iter().map(|&weight| if rng.random_ratio(2, 5) { weight } else { 0 });
        let chosen: Vec<u32> = chosen.collect();
        let key = |at: usize| u64::from(hash(row(at), &chosen)) << 32 | at as u64;
        let mut keys: Vec<u64> = (0..links.len()).map(key).collect();
        keys.sort_unstable();
        for (at, &key) in keys.iter().enumerate() {
            for &other in
                keys[at + 1..].iter().take(NEIGHBOURS).take_while(|&k| k >> 32 == key >> 32)
            {
                quota.spend(slots / 4 + 10)?;
                let (one, other) = (key as u32 as usize, other as u32 as usize);
                // A first step in common cancels, and so the pair is met without it.
                if links[one].0 == links[other].0 {
                    continue;
                }
                let moved = row(one).iter().zip(row(other)).filter(|(a, b)| a != b).count();
                if moved <= MOST_MOVED {
                    let quotient =
                        || alphabet.tidied(alphabet.undone(&word(one)).chain(word(other)));
                    take(moved, &quotient, quota)?;
                }
            }
        }
    }
    Ok(())
}
