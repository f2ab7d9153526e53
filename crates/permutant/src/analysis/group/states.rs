//! The states that the group makes of one: their number, and a fair draw among them.

use num_bigint::BigUint;
use rand::Rng;
use rand::seq::SliceRandom;

use super::matching::{OrbitContents, Residue};
use super::orbits::PieceOrbit;
use super::{Anatomy, Group, exactly};
use crate::perm::{Factorisation, is_odd};
use crate::puzzle::State;
use crate::resources::{Quota, Stop};

impl Group {
    /// The number of states that `start` reaches.
    pub fn count(&self, start: &State, quota: &mut Quota<'_>) -> Result<BigUint, Stop> {
        let Anatomy { points, orbits } = &self.anatomy;
        let pattern = exactly(start);
        let unchanged = self.anatomy.constraint(&self.spots, start, &pattern, quota)?;
        let mut tally = Factorisation::default();
        // A giant's arrangements fall into classes of one size, a class for each set of residues
        // that look alike. The quotient says how many combinations of classes are reached.
        for (number, orbit) in orbits.list.iter().enumerate() {
            if self.spots.giants[number] {
                let holding = OrbitContents::of(orbit, points, start);
                tally.times_orders(holding.kinds.iter().map(|kind| kind.slots.len()));
                for kind in &holding.kinds {
                    tally.times_power(holding.looks(kind), kind.slots.len() as i64);
                }
                tally.times(unchanged.ways[number].list().count());
                tally.over(2 * orbit.turns);
            }
        }
        let rebased = match start == points.puzzle.solved() {
            true => None,
            false => Some(self.chain.rebased(unchanged.order(quota)?, quota)?),
        };
        let chain = rebased.as_ref().unwrap_or(&self.chain);
        chain.count_cosets(&|to, from| unchanged.allows(to, from), &mut tally, quota)?;
        Ok(tally.value())
    }

    /// One of the states that `start` reaches, each as likely as any other.
    pub fn draw(&self, start: &State, rng: &mut impl Rng) -> State {
        let element = self.chain.random(rng);
        let mut state = start.clone();
        for (number, orbit) in self.anatomy.orbits.list.iter().enumerate() {
            let (first, end) = (self.spots.first[number], self.spots.first[number + 1]);
            let mut sources: Vec<_> =
                element[first..end].iter().map(|&s| s as usize - first).collect();
            if self.spots.giants[number] {
                sources = shuffled(orbit, Some(Residue::numbered(sources[0])), rng);
            }
            self.anatomy.rearrange(orbit, &sources, start, &mut state);
        }
        state
    }
}

impl Anatomy {
    /// What comes of taking the pieces out and putting them back at random, each in its orbit.
    pub fn reassemble(&self, start: &State, rng: &mut impl Rng) -> State {
        let mut state = start.clone();
        for orbit in &self.orbits.list {
            self.rearrange(orbit, &shuffled(orbit, None, rng), start, &mut state);
        }
        state
    }

    pub(super) fn rearrange(
        &self,
        orbit: &PieceOrbit,
        sources: &[usize],
        start: &State,
        state: &mut State,
    ) {
        for track in &orbit.tracks {
            for (&point, &source) in track.iter().zip(sources) {
                if let (cell, 0) = self.points.places[point as usize] {
                    state.pieces[cell] = self.points.shown(start, track[source]);
                }
            }
        }
    }
}

/// For each place, its source under a random rearrangement. With a residue, the orbit must have
/// two slots or more.
fn shuffled(orbit: &PieceOrbit, residue: Option<Residue>, rng: &mut impl Rng) -> Vec<usize> {
    let turns = orbit.turns;
    let mut slots: Vec<usize> = (0..orbit.slots).collect();
    slots.shuffle(rng);
    let mut twists: Vec<usize> = slots.iter().map(|_| rng.random_range(0..turns)).collect();
    if let Some(Residue { odd, twist }) = residue {
        if is_odd(slots.clone()) != odd {
            slots.swap(0, 1);
        }
        twists[0] = twist + turns - twists[1..].iter().sum::<usize>() % turns;
    }
    let places = |(slot, twist): (usize, usize)| {
        (0..turns).map(move |turn| slot * turns + (turn + twist) % turns)
    };
    slots.into_iter().zip(twists).flat_map(places).collect()
}
