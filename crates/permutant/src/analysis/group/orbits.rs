//! The orbits of the pieces, and the pieces themselves, where a definition gives only stickers.
//!
//! Two points belong to one piece when whatever fixes one fixes the other. Then some map from the
//! orbit of one to the orbit of the other commutes with every move. Within an orbit, such a map
//! turns each piece in place, and its cycles are blocks of imprimitivity. Between two orbits, it
//! pairs stickers that never change places, such as the two of a large cube's wing.

use std::collections::HashMap;

use crate::analysis::points::{PointAction, ProductReplacement};
use crate::resources::{Quota, Stop};

const NONE: u32 = u32::MAX;
/// Random elements that go into the fingerprints.
const SAMPLES: usize = 12;
/// Also the most maps tried for one orbit.
const MOST_TURNS: usize = u8::MAX as usize;

/// Slots between which pieces can move.
#[derive(Debug)]
pub(super) struct PieceOrbit {
    pub slots: usize,
    /// The orientations in which moves can bring a piece to a slot.
    pub turns: usize,
    /// Each is an orbit of points, by slot and then by turn. Moves act alike on them all.
    pub tracks: Vec<Vec<u32>>,
}

impl PieceOrbit {
    /// The length of a track.
    pub fn places(&self) -> usize {
        self.slots * self.turns
    }

    /// The points of a slot, by turn and then by track.
    pub fn points(&self, slot: usize) -> impl Iterator<Item = u32> + '_ {
        let places = slot * self.turns..(slot + 1) * self.turns;
        places.flat_map(|place| self.tracks.iter().map(move |track| track[place]))
    }

    /// The cells of a slot, in order.
    pub fn cells(&self, slot: usize, points: &PointAction) -> Vec<usize> {
        let mut cells: Vec<usize> = self.points(slot).map(|point| points.cell(point)).collect();
        cells.sort_unstable();
        cells.dedup();
        cells
    }
}

#[derive(Debug, Default)]
pub(super) struct PieceOrbits {
    pub list: Vec<PieceOrbit>,
    /// The points that nothing moves, which are in no orbit.
    pub fixed: Vec<u32>,
    /// For each point of a first track, its orbit and its place there.
    homes: Vec<(u32, u32)>,
}

impl PieceOrbits {
    pub fn of(
        points: &PointAction,
        mixer: &mut ProductReplacement,
        quota: &mut Quota<'_>,
    ) -> Result<Self, Stop> {
        let mut finder = CentraliserSearch::new(points, quota)?;
        let prints = finder.fingerprints(mixer, quota)?;
        let mut this = Self { homes: vec![(NONE, NONE); points.len()], ..Self::default() };
        let mut seen = vec![false; points.len()];
        // The points of first tracks, by fingerprint and the size of their orbit.
        let mut leaders: HashMap<(u64, usize), Vec<u32>> = HashMap::new();
        for root in 0..points.len() as u32 {
            if finder.arrows[root as usize].is_empty() {
                this.fixed.push(root);
            } else if !seen[root as usize] {
                let members = finder.orbit(root, &mut seen);
                let key = |point: u32| (prints[point as usize], members.len());
                let kin = leaders.get(&key(root)).map_or(&[][..], Vec::as_slice);
                if !this.join(root, kin, &mut finder, quota)? {
                    members.iter().for_each(|&p| leaders.entry(key(p)).or_default().push(p));
                    let twins = members[1..].iter().filter(|&&point| key(point) == key(root));
                    let twin = finder.widest_turn(root, twins.copied(), quota)?;
                    finder.map(root, twin, quota)?;
                    this.found(&members, &finder.image);
                }
            }
        }
        Ok(this)
    }

    /// Makes the orbit of `root` a further track of one of the orbits of `kin`, if it can be.
    fn join(
        &mut self,
        root: u32,
        kin: &[u32],
        finder: &mut CentraliserSearch,
        quota: &mut Quota<'_>,
    ) -> Result<bool, Stop> {
        for &leader in kin.iter().take(MOST_TURNS) {
            if finder.map(leader, root, quota)? {
                let orbit = &mut self.list[self.homes[leader as usize].0 as usize];
                let track = orbit.tracks[0].iter().map(|&point| finder.image[point as usize]);
                orbit.tracks.push(track.collect());
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Adds an orbit whose slots are the cycles of `turn`.
    fn found(&mut self, members: &[u32], turn: &[u32]) {
        let (mut track, mut slots) = (Vec::new(), 0);
        for &first in members {
            slots += usize::from(self.homes[first as usize].0 == NONE);
            let mut point = first;
            while self.homes[point as usize].0 == NONE {
                self.homes[point as usize] = (self.list.len() as u32, track.len() as u32);
                track.push(point);
                point = turn[point as usize];
            }
        }
        self.list.push(PieceOrbit { slots, turns: track.len() / slots, tracks: vec![track] });
    }

    /// The orbit and place of a point, if it is on a first track.
    pub fn home(&self, point: u32) -> Option<(usize, usize)> {
        let (orbit, place) = self.homes[point as usize];
        (orbit != NONE).then_some((orbit as usize, place as usize))
    }

    /// The length and the twist of the cycle through `slot`, whose slots `visit` is shown.
    pub fn cycle(
        &self,
        orbit: &PieceOrbit,
        element: &[u32],
        slot: usize,
        mut visit: impl FnMut(u32),
    ) -> (usize, usize) {
        let (mut place, mut length) = (slot * orbit.turns, 0);
        loop {
            place = self.homes[element[orbit.tracks[0][place] as usize] as usize].1 as usize;
            length += 1;
            let turn = place % orbit.turns;
            visit(orbit.tracks[0][place - turn]);
            if place - turn == slot * orbit.turns {
                return (length, turn);
            }
        }
    }
}

/// Finds maps that commute with the moves.
struct CentraliserSearch {
    arrows: Vec<Vec<(u32, u32)>>,
    /// The latest map, which is defined on `mapped`.
    image: Vec<u32>,
    mapped: Vec<u32>,
}

impl CentraliserSearch {
    fn new(points: &PointAction, quota: &mut Quota<'_>) -> Result<Self, Stop> {
        let arrows = points.arrows(quota)?;
        Ok(Self { arrows, image: vec![NONE; points.len()], mapped: Vec::new() })
    }

    /// Points of one piece lie in cycles of the same length under any element. So they get the
    /// same fingerprint, and few others do.
    fn fingerprints(
        &self,
        mixer: &mut ProductReplacement,
        quota: &mut Quota<'_>,
    ) -> Result<Vec<u64>, Stop> {
        let of_moves = |arrows: &Vec<(u32, u32)>| {
            arrows.iter().fold(1, |print, &(generator, _)| mix(print, generator.into()))
        };
        let mut prints: Vec<u64> = self.arrows.iter().map(of_moves).collect();
        let mut cycle = Vec::new();
        for _ in 0..SAMPLES {
            quota.spend(6 * prints.len())?;
            let element = mixer.next(quota)?;
            let mut seen = vec![false; prints.len()];
            for mut point in 0..prints.len() {
                while !std::mem::replace(&mut seen[point], true) {
                    cycle.push(point);
                    point = element[point] as usize;
                }
                let length = cycle.len() as u64;
                cycle.drain(..).for_each(|point| prints[point] = mix(prints[point], length));
            }
        }
        Ok(prints)
    }

    /// In ascending order.
    fn orbit(&self, root: u32, seen: &mut [bool]) -> Vec<u32> {
        let (mut members, mut open) = (Vec::new(), vec![root]);
        seen[root as usize] = true;
        while let Some(point) = open.pop() {
            members.push(point);
            let images = self.arrows[point as usize].iter().map(|&(_, image)| image);
            open.extend(
                images.filter(|&image| !std::mem::replace(&mut seen[image as usize], true)),
            );
        }
        members.sort_unstable();
        members
    }

    /// Whether a map of the orbit of `from` that takes it to `to` commutes with every generator.
    /// Such a map is onto an orbit, so between orbits of one size it is a bijection.
    fn map(&mut self, from: u32, to: u32, quota: &mut Quota<'_>) -> Result<bool, Stop> {
        self.mapped.drain(..).for_each(|point| self.image[point as usize] = NONE);
        self.image[from as usize] = to;
        self.mapped.push(from);
        let mut done = 0;
        while let Some(&point) = self.mapped.get(done) {
            done += 1;
            let ours = &self.arrows[point as usize];
            let theirs = &self.arrows[self.image[point as usize] as usize];
            quota.spend(3 * ours.len())?;
            if ours.len() != theirs.len() {
                return Ok(false);
            }
            for (&(generator, next), &(same, image)) in ours.iter().zip(theirs) {
                if self.image[next as usize] == NONE {
                    self.image[next as usize] = image;
                    self.mapped.push(next);
                }
                if generator != same || self.image[next as usize] != image {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// The twin to which the commuting map of the highest order takes `root`; else `root`.
    fn widest_turn(
        &mut self,
        root: u32,
        twins: impl Iterator<Item = u32>,
        quota: &mut Quota<'_>,
    ) -> Result<u32, Stop> {
        let twins: Vec<u32> = twins.take(MOST_TURNS).collect();
        let (mut best, mut highest) = (root, 1);
        for &twin in &twins {
            if highest <= twins.len() && self.map(root, twin, quota)? {
                let onwards = |&point: &u32| (point != root).then(|| self.image[point as usize]);
                let order = std::iter::successors(Some(twin), onwards).count();
                if (highest + 1..=MOST_TURNS).contains(&order) {
                    (best, highest) = (twin, order);
                }
            }
        }
        Ok(best)
    }
}

/// Stirs `value` into a hash. Such hashes only ever rule things out.
fn mix(hash: u64, value: u64) -> u64 {
    let stirred =
        (hash.rotate_left(23) ^ value).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    stirred ^ (stirred >> 29)
}
