//! What is left of the group when only the residue of each giant counts. It permutes the places
//! of the other orbits, and adds to the residues of the giants. Those are its *spots*.

use super::matching::{Residue, Ways};
use super::orbits::PieceOrbits;
use crate::analysis::points::{PointAction, Sparse};
use crate::perm::{ColdSort, Perm, identity};
use crate::puzzle::{State, Want};
use crate::resources::{Quota, Stop};

#[derive(Debug)]
pub(super) struct Spots {
    pub giants: Vec<bool>,
    /// For each orbit, its first spot; and then the number of spots.
    pub first: Vec<usize>,
    /// For each spot, its orbit.
    owners: Vec<usize>,
}

impl Spots {
    pub fn new(orbits: &PieceOrbits, giants: Vec<bool>) -> Self {
        let (mut first, mut owners) = (vec![0], Vec::new());
        for (number, orbit) in orbits.list.iter().enumerate() {
            let count = if giants[number] { 2 * orbit.turns } else { orbit.places() };
            owners.resize(owners.len() + count, number);
            first.push(owners.len());
        }
        Self { giants, first, owners }
    }

    /// What an element with these residues does to the spots.
    pub fn project(
        &self,
        orbits: &PieceOrbits,
        element: &Sparse,
        residues: &[(usize, Residue)],
    ) -> Perm {
        let mut perm = identity(self.owners.len());
        for &(point, image) in element {
            if let Some(((orbit, to), (_, from))) = orbits.home(point).zip(orbits.home(image))
                && !self.giants[orbit]
            {
                perm[self.first[orbit] + to] = (self.first[orbit] + from) as u32;
            }
        }
        for &(orbit, residue) in residues.iter().filter(|(orbit, _)| self.giants[*orbit]) {
            let (first, turns) = (self.first[orbit], orbits.list[orbit].turns);
            for number in 0..2 * turns {
                let sum = Residue::numbered(number).plus(residue, turns);
                perm[first + number] = (first + sum.number()) as u32;
            }
        }
        perm
    }
}

/// Finds residues in time that depends only on what an element changes.
pub(super) struct ResidueFinder {
    /// The identity, between calls.
    element: Perm,
    seen: Vec<bool>,
}

impl ResidueFinder {
    pub fn new(points: &PointAction) -> Self {
        Self { element: identity(points.len()), seen: vec![false; points.len()] }
    }

    /// The orbits in which the residue of `element` is not zero, in order.
    pub fn residues(&mut self, orbits: &PieceOrbits, element: &Sparse) -> Vec<(usize, Residue)> {
        element.iter().for_each(|&(point, image)| self.element[point as usize] = image);
        let mut residues = Vec::new();
        for &(point, _) in element {
            let Some((number, place)) = orbits.home(point) else { continue };
            let orbit = &orbits.list[number];
            if place % orbit.turns == 0 && !self.seen[point as usize] {
                let visit = |first: u32| self.seen[first as usize] = true;
                let (length, twist) =
                    orbits.cycle(orbit, &self.element, place / orbit.turns, visit);
                residues.push((number, Residue { odd: length % 2 == 0, twist }));
            }
        }
        for &(point, _) in element {
            (self.element[point as usize], self.seen[point as usize]) = (point, false);
        }
        residues.cold_sort_by_key(|&(number, _)| number);
        let sum = |cycles: &[(usize, Residue)]| {
            let (number, turns) = (cycles[0].0, orbits.list[cycles[0].0].turns);
            let sum = cycles.iter().fold(Residue::default(), |sum, cycle| sum.plus(cycle.1, turns));
            (sum != Residue::default()).then_some((number, sum))
        };
        residues.chunk_by(|a, b| a.0 == b.0).filter_map(sum).collect()
    }
}

/// What an element of the quotient must do to take a state to a pattern.
pub(super) struct Constraint<'a> {
    pub points: &'a PointAction,
    pub orbits: &'a PieceOrbits,
    pub spots: &'a Spots,
    pub start: &'a State,
    pub pattern: &'a [Want],
    /// For each orbit.
    pub ways: Vec<Ways>,
}

impl Constraint<'_> {
    /// Whether the spot `to` may receive what the spot `from` has.
    pub fn allows(&self, to: usize, from: usize) -> bool {
        let number = self.spots.owners[to];
        let (orbit, first) = (&self.orbits.list[number], self.spots.first[number]);
        let (to, from) = (to - first, from - first);
        if self.spots.giants[number] {
            let residue = Residue::numbered(from).minus(Residue::numbered(to), orbit.turns);
            return self.ways[number].residues[residue.number()];
        }
        orbit.tracks.iter().all(|track| {
            let want = self.points.wanted(self.pattern, track[to]);
            want.accepts(self.points.shown(self.start, track[from]))
        })
    }

    /// The spots, the choosiest first and those that take anything last: the best order of bases.
    pub fn order(&self, quota: &mut Quota<'_>) -> Result<Vec<u32>, Stop> {
        let mut keys = Vec::new();
        for (to, &orbit) in self.spots.owners.iter().enumerate() {
            let sources = self.spots.first[orbit]..self.spots.first[orbit + 1];
            quota.spend(12 * sources.len())?;
            let count = sources.clone().filter(|&from| self.allows(to, from)).count();
            keys.push(if count == sources.len() { usize::MAX } else { count });
        }
        let mut order = identity(keys.len());
        order.cold_sort_by_key(|&spot| keys[spot as usize]);
        Ok(order)
    }
}
