//! Proofs that an orbit is a *giant*: the moves can make any even permutation of its pieces, with
//! any twists that add up to zero, while everything else stays as it is. Then only the parity and
//! the twist sum of the orbit matter, and it needs no chain.
//!
//! Call that subgroup N. Three kinds of witness prove that the group has it.
//!
//! 1. A cycle of slots whose length is a prime above half their number, and at least 3 below it.
//!    By Jordan's theorem the action on slots then has every even permutation.
//! 2. For each prime that divides the turns, an element that moves no piece of the orbit, and does
//!    not twist them all alike modulo that prime. Its conjugates give all twists of sum zero.
//! 3. For each other orbit, an element that leaves that one alone but moves a piece of this one.
//!    Its normal closure acts here as N or more. N is perfect, so commutators of such elements
//!    still give all of N, and leave all the other orbits alone at once.
//!
//! The last two are powers of random elements, and can be told from the cycles alone. An orbit
//! without its witnesses is left to the chain, which is slower and just as exact.

use std::collections::HashMap;

use num_integer::Integer;

use super::orbits::{PieceOrbit, PieceOrbits};
use crate::analysis::points::ProductReplacement;
use crate::perm::prime_factors;
use crate::resources::{Quota, Stop};

/// Fewer slots leave no room for Jordan's prime.
const LEAST_SLOTS: usize = 8;
/// One random element in 17 or more has Jordan's cycle, up to the largest puzzle allowed.
const ROUNDS: usize = 320;

/// The witnesses that an orbit still lacks.
struct MissingWitnesses {
    orbit: usize,
    cycle: bool,
    twist_primes: Vec<usize>,
    /// A bit for each orbit.
    independence: Vec<u64>,
}

/// For each orbit, whether it is proved a giant.
pub(super) fn giants(
    orbits: &PieceOrbits,
    mixer: &mut ProductReplacement,
    quota: &mut Quota<'_>,
) -> Result<Vec<bool>, Stop> {
    let count = orbits.list.len();
    let large = || (0..count).filter(|&orbit| orbits.list[orbit].slots >= LEAST_SLOTS);
    let _memory = quota.budget.reserve((large().count() * count / 8) as u64)?;
    let wanting = |orbit: usize| {
        let mut independence = vec![u64::MAX; count / 64];
        independence.push((1 << (count % 64)) - 1);
        independence[orbit / 64] ^= 1 << (orbit % 64);
        let twist_primes = prime_factors(orbits.list[orbit].turns).map(|(p, _)| p).collect();
        MissingWitnesses { orbit, cycle: true, twist_primes, independence }
    };
    let mut open: Vec<MissingWitnesses> = large().map(wanting).collect();
    let mut proved = vec![false; count];
    for _ in 0..ROUNDS {
        if open.is_empty() {
            break;
        }
        let element = mixer.next(quota)?;
        quota.spend(20 * element.len() + open.len() * (count / 16))?;
        let cycles = cycle_types(orbits, element);
        let dividing = orders_by_prime_power(orbits, &cycles);
        open.retain_mut(|wanting| {
            wanting.note(&orbits.list[wanting.orbit], &cycles[wanting.orbit], &dividing);
            proved[wanting.orbit] = wanting.is_satisfied();
            !proved[wanting.orbit]
        });
    }
    Ok(proved)
}

/// For each orbit, the lengths and twists that its cycles have.
fn cycle_types(orbits: &PieceOrbits, element: &[u32]) -> Vec<Vec<(usize, usize)>> {
    let mut seen = vec![false; element.len()];
    let of_orbit = |orbit: &PieceOrbit| {
        let mut cycles = Vec::new();
        for slot in 0..orbit.slots {
            if !seen[orbit.tracks[0][slot * orbit.turns] as usize] {
                cycles.push(orbits.cycle(orbit, element, slot, |p| seen[p as usize] = true));
            }
        }
        cycles.sort_unstable();
        cycles.dedup();
        cycles
    };
    orbits.list.iter().map(of_orbit).collect()
}

/// For each power of a prime, a bit for each orbit on which it divides the element's order.
fn orders_by_prime_power(
    orbits: &PieceOrbits,
    cycles: &[Vec<(usize, usize)>],
) -> HashMap<usize, Vec<u64>> {
    let mut dividing = HashMap::new();
    for (number, (orbit, cycles)) in orbits.list.iter().zip(cycles).enumerate() {
        for &(length, twist) in cycles {
            for (prime, count) in prime_factors(length * orbit.turns / orbit.turns.gcd(&twist)) {
                for power in (1..=count).map(|exponent| prime.pow(exponent)) {
                    let none = || vec![0; orbits.list.len() / 64 + 1];
                    dividing.entry(power).or_insert_with(none)[number / 64] |= 1 << (number % 64);
                }
            }
        }
    }
    dividing
}

impl MissingWitnesses {
    fn note(
        &mut self,
        orbit: &PieceOrbit,
        cycles: &[(usize, usize)],
        dividing: &HashMap<usize, Vec<u64>>,
    ) {
        for &(length, _) in cycles {
            for (prime, count) in prime_factors(length) {
                self.cycle &= !(2 * prime > orbit.slots && prime + 3 <= orbit.slots);
                // Raised to its order on an orbit without this bit, the element still moves ours.
                for (wanted, bits) in self.independence.iter_mut().zip(&dividing[&prime.pow(count)])
                {
                    *wanted &= bits;
                }
            }
        }
        self.twist_primes.retain(|&prime| !twists_unevenly(cycles, prime));
    }

    fn is_satisfied(&self) -> bool {
        !self.cycle && self.twist_primes.is_empty() && self.independence.iter().all(|&w| w == 0)
    }
}

/// Whether the least power that moves no piece twists some pieces by a multiple of `prime`, and
/// some not. It twists a piece by the twist of its cycle, times the rounds that the cycle makes.
fn twists_unevenly(cycles: &[(usize, usize)], prime: usize) -> bool {
    let height = |length| prime_factors(length).find(|f| f.0 == prime).map_or(0, |f| f.1);
    let highest = cycles.iter().map(|&(length, _)| height(length)).max();
    let shows = |&(length, twist): &(usize, usize)| {
        Some(height(length)) == highest && !twist.is_multiple_of(prime)
    };
    cycles.iter().any(shows) && !cycles.iter().all(shows)
}
