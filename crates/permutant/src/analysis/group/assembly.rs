//! Random ways to put the pieces back so that they meet a pattern, each piece in its orbit.
//!
//! Slots are filled in turn, each from the pieces that are left and fit. A way is therefore drawn with
//! a chance of one in the product of the numbers of choices, which is its *weight*.

use num_bigint::BigUint;
use rand::Rng;
use rand::seq::{IndexedRandom, index};

use super::Anatomy;
use super::orbits::PieceOrbit;
use crate::perm::ColdSort;
use crate::puzzle::{Pattern, State, Want};
use crate::resources::{Quota, Stop};

/// What is worked out once for a pattern.
pub(crate) struct Assembly {
    pattern: Pattern,
    /// The orbit and the slot of each that wants something, the choosiest first.
    demands: Vec<(usize, usize)>,
}

impl Anatomy {
    pub fn assembly(
        &self,
        start: &State,
        pattern: &Pattern,
        quota: &mut Quota<'_>,
    ) -> Result<Assembly, Stop> {
        let mut demands = Vec::new();
        for (number, orbit) in self.orbits.list.iter().enumerate() {
            for slot in 0..orbit.slots {
                if orbit.points(slot).any(|point| pattern[self.points.cell(point)] != Want::Any) {
                    quota.spend(16 * orbit.places())?;
                    let misses = |&place: &usize| self.misses(orbit, start, place, pattern, slot);
                    let fitting = (0..orbit.places()).filter(|place| misses(place) == 0).count();
                    demands.push((fitting, (number, slot)));
                }
            }
        }
        demands.cold_sort();
        let demands = demands.into_iter().map(|(_, demand)| demand).collect();
        Ok(Assembly { pattern: pattern.clone(), demands })
    }

    /// The pieces of `start` in a way that misses the pattern in at most `wildcards` of the cells that
    /// move, with its weight. `None` if no piece was left for some slot.
    pub fn assemble(
        &self,
        start: &State,
        Assembly { pattern, demands }: &Assembly,
        mut wildcards: usize,
        rng: &mut impl Rng,
    ) -> Option<(State, BigUint)> {
        let orbits = &self.orbits.list;
        // Just these slots will miss, so that each way comes of only one such choice.
        let most = wildcards.min(demands.len());
        let count = rng.random_range(0..=most);
        let mut wrong = vec![false; demands.len()];
        index::sample(rng, demands.len(), count).iter().for_each(|demand| wrong[demand] = true);
        let mut weight =
            num_integer::binomial(demands.len().into(), BigUint::from(count)) * (most + 1);
        let mut left: Vec<Vec<usize>> = orbits.iter().map(|o| (0..o.slots).collect()).collect();
        let mut taken: Vec<_> = orbits.iter().map(|orbit| vec![None; orbit.slots]).collect();
        let mut order: Vec<_> = wrong.into_iter().zip(demands).collect();
        order.cold_sort_by_key(|&(is_wrong, _)| is_wrong);
        for (later, (is_wrong, &(number, slot))) in (0..order.len()).rev().zip(order) {
            let (orbit, left) = (&orbits[number], &mut left[number]);
            let allowed = if is_wrong { 1..=wildcards - later } else { 0..=0 };
            let choice = |nth: usize| {
                let place = left[nth / orbit.turns] * orbit.turns + nth % orbit.turns;
                let misses = self.misses(orbit, start, place, pattern, slot);
                allowed.contains(&misses).then_some((nth / orbit.turns, place, misses))
            };
            let choices: Vec<_> = (0..left.len() * orbit.turns).filter_map(choice).collect();
            let &(index, place, misses) = choices.choose(rng)?;
            left.swap_remove(index);
            taken[number][slot] = Some(place);
            (weight, wildcards) = (weight * choices.len(), wildcards - misses);
        }
        let mut state = start.clone();
        for ((orbit, mut left), taken) in orbits.iter().zip(left).zip(taken) {
            let mut sources = Vec::new();
            for place in taken {
                let place = place.unwrap_or_else(|| {
                    weight *= left.len() * orbit.turns;
                    let slot = left.swap_remove(rng.random_range(0..left.len()));
                    slot * orbit.turns + rng.random_range(0..orbit.turns)
                });
                sources.extend(turned(orbit, place));
            }
            self.rearrange(orbit, &sources, start, &mut state);
        }
        Some((state, weight))
    }

    /// The cells of a slot that would miss the pattern, if it took the piece at a place of the state.
    fn misses(
        &self,
        orbit: &PieceOrbit,
        state: &State,
        place: usize,
        pattern: &[Want],
        slot: usize,
    ) -> usize {
        let misses = |(to, from): (usize, usize)| {
            let is_missed = |track: &&Vec<u32>| {
                let (cell, turn) = self.points.places[track[to] as usize];
                turn == 0 && !pattern[cell].accepts(self.points.shown(state, track[from]))
            };
            orbit.tracks.iter().filter(is_missed).count()
        };
        (slot * orbit.turns..).zip(turned(orbit, place)).map(misses).sum()
    }
}

/// The places of one slot, from `place` round.
fn turned(orbit: &PieceOrbit, place: usize) -> impl Iterator<Item = usize> {
    let turns = orbit.turns;
    (0..turns).map(move |turn| place - place % turns + (place + turn) % turns)
}
