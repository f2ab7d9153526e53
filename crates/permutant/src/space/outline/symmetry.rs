//! The maps of an outline's states that permute its moves and its goals, and so keep every distance
//! that no rule affects. Each is checked in full here, whatever suggested it.

use std::convert::Infallible;

use hashbrown::HashMap;

use super::{Encoder, Outline, OutlineOrbit};
use crate::analysis;
use crate::perm::{Change, Transform, add_twists};
use crate::puzzle::Action;
use crate::resources::Threads;

/// A set of them is the bits of a `u128`.
const MOST_SYMMETRIES: usize = 128;
/// The goals that are tried as the image of the first.
const MOST_IMAGES: usize = 60;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct OutlineSymmetry {
    /// For each slot, where its piece goes, and what each code becomes on the way.
    pub slots: Vec<(u8, Vec<u8>)>,
    /// For each move, the one that does the same to the image.
    pub steps: Vec<u8>,
}

/// How a symmetry carries one orbit, before its pieces are renamed.
struct OrbitMap {
    mirrors: bool,
    /// For each of its slots, the turns gained.
    gains: Vec<u8>,
}

impl OutlineSymmetry {
    /// The identity comes first.
    pub fn all(encoder: &Encoder, outline: &Outline, threads: &Threads) -> Vec<Self> {
        let (skeleton, puzzle) = (&encoder.skeleton, &encoder.skeleton.puzzle);
        let transform =
            |step: &super::OutlineMove| match &puzzle.moves().rules[step.id.index()].action {
                Action::Permute(transform) => Some((transform.clone(), step.cost)),
                _ => None,
            };
        let transforms: Vec<_> = outline.moves.iter().filter_map(transform).collect();
        let numbers: HashMap<_, u8> = transforms.iter().cloned().zip(0..=u8::MAX).collect();
        let slots_of_cells = skeleton.slots_of_cells();
        let in_outline = |cell: usize| encoder.slots.binary_search(&slots_of_cells[cell]?).ok();
        let carried = |found: &analysis::Symmetry| {
            let conjugate = found.conjugation(puzzle);
            let mut slots: Vec<usize> = (0..outline.slots()).collect();
            for &Change { to, from, .. } in &found.changes {
                if let Some(slot) = in_outline(from) {
                    slots[slot] = in_outline(to)?;
                }
            }
            let image = |(transform, cost): &(Transform, u32)| {
                numbers.get(&(conjugate(transform)?, *cost)).copied()
            };
            Self::checked(outline, &slots, transforms.iter().map(image).collect::<Option<_>>()?)
        };
        // Naming the goal keeps the finder from filling its group with maps that move it.
        let origin = skeleton.decode(&skeleton.origin);
        let is_exact = !puzzle.has_rules()
            && encoder.examples.iter().map(Vec::len).sum::<usize>()
                >= skeleton.kinds.iter().map(|kind| kind.codes.len()).sum()
            && encoder.encode(&origin, outline).is_some_and(|codes| outline.goals == [codes]);
        let found = analysis::Symmetry::group(puzzle, is_exact.then_some(&origin), MOST_SYMMETRIES);
        let Ok(others) = threads.map(&found[1..], |own| Ok::<_, Infallible>(carried(own)));
        std::iter::once(Self::identity(outline)).chain(others.into_iter().flatten()).collect()
    }

    fn identity(outline: &Outline) -> Self {
        let stays = |slot| (slot as u8, outline.orbits[outline.orbit_of(slot)].codes().collect());
        let steps = (0..=u8::MAX).take(outline.moves.len()).collect();
        Self { slots: (0..outline.slots()).map(stays).collect(), steps }
    }

    /// The symmetry that takes the slots and the moves to these, if there is one.
    fn checked(outline: &Outline, slots: &[usize], steps: Vec<u8>) -> Option<Self> {
        let mut sorted = slots.to_vec();
        sorted.sort_unstable();
        let frame = |orbit: &OutlineOrbit| {
            let image = &outline.orbits[outline.orbit_of(slots[orbit.slots.start])];
            let shape = |orbit: &OutlineOrbit| (orbit.slots.len(), orbit.turns, orbit.kinds);
            let ways = (shape(image) == shape(orbit)).then_some([false, true])?;
            ways.into_iter()
                .find_map(|mirrors| OrbitMap::of(outline, orbit, slots, &steps, mirrors))
        };
        let orbits = sorted.into_iter().eq(0..slots.len()).then_some(&outline.orbits)?;
        let frames: Vec<OrbitMap> = orbits.iter().map(frame).collect::<Option<_>>()?;
        outline.goals.iter().take(MOST_IMAGES).find_map(|image| {
            let mut this = Self { slots: Vec::new(), steps: steps.clone() };
            for (orbit, frame) in outline.orbits.iter().zip(&frames) {
                this.slots.extend(frame.renamed(outline, orbit, slots, image)?);
            }
            outline.goals.iter().all(|goal| outline.is_goal(&this.image(goal))).then_some(this)
        })
    }

    #[inline]
    pub fn carry(&self, slot: usize, code: u8) -> (usize, u8) {
        let (to, codes) = &self.slots[slot];
        (usize::from(*to), codes[usize::from(code)])
    }

    /// Whether `state` looks like its own image.
    pub fn keeps(&self, outline: &Outline, state: &[u8]) -> bool {
        (0..self.slots.len()).map(|slot| self.carry(slot, state[slot])).all(|(to, code)| {
            let looks = &outline.orbits[outline.orbit_of(to)].looks;
            looks[usize::from(code)] == looks[usize::from(state[to])]
        })
    }

    pub fn image(&self, state: &[u8]) -> Vec<u8> {
        let mut image = state.to_vec();
        for ((to, codes), &code) in self.slots.iter().zip(state) {
            image[usize::from(*to)] = codes[usize::from(code)];
        }
        image
    }
}

impl OrbitMap {
    /// The gains with which each move of `orbit` becomes its image, if there are any.
    fn of(
        outline: &Outline,
        orbit: &OutlineOrbit,
        slots: &[usize],
        steps: &[u8],
        mirrors: bool,
    ) -> Option<Self> {
        let (first, modulus) = (orbit.slots.start, orbit.turns as u8);
        let (mut gains, mut open) = (vec![None; orbit.slots.len()], vec![first]);
        gains[0] = Some(0);
        while let Some(slot) = open.pop() {
            for (step, &image) in outline.moves.iter().zip(steps) {
                let (source, own) = step.sources[slot];
                let (carried, theirs) = outline.moves[usize::from(image)].sources[slots[slot]];
                let gain = add_twists(gains[slot - first]?, orbit.back(theirs), modulus);
                let gain = add_twists(gain, if mirrors { orbit.back(own) } else { own }, modulus);
                match gains[usize::from(source) - first].replace(gain) {
                    _ if usize::from(carried) != slots[usize::from(source)] => return None,
                    None => open.push(source.into()),
                    Some(known) if known != gain => return None,
                    Some(_) => {}
                }
            }
        }
        Some(Self { mirrors, gains: gains.into_iter().collect::<Option<_>>()? })
    }

    /// For each slot of `orbit`, its image and its codes', renamed so that the first goal could
    /// become `image`. Codes look alike after it exactly if they did before.
    fn renamed(
        &self,
        outline: &Outline,
        orbit: &OutlineOrbit,
        slots: &[usize],
        image: &[u8],
    ) -> Option<Vec<(u8, Vec<u8>)>> {
        let reflected = |turns: u8| if self.mirrors { orbit.back(turns) } else { turns };
        let mut names = vec![0; orbit.kinds];
        for (slot, &gain) in orbit.slots.clone().zip(&self.gains) {
            let code = outline.goals[0][slot];
            let arrives = orbit.turned(image[slots[slot]], orbit.back(gain));
            names[orbit.kind(code)] =
                orbit.turned(arrives, orbit.back(reflected(orbit.turn(code))));
        }
        let renamed = |code| orbit.turned(names[orbit.kind(code)], reflected(orbit.turn(code)));
        let theirs = &outline.orbits[outline.orbit_of(slots[orbit.slots.start])].looks;
        let looks: Vec<u8> = orbit.codes().map(|code| theirs[usize::from(renamed(code))]).collect();
        let least = |look: &u8| looks.iter().position(|other| other == look).map(|at| at as u8);
        let carried = |(slot, &gain): (usize, &u8)| {
            (
                slots[slot] as u8,
                orbit.codes().map(|code| orbit.turned(renamed(code), gain)).collect(),
            )
        };
        let keeps_looks = looks.iter().filter_map(least).eq(orbit.looks.iter().copied());
        keeps_looks.then(|| orbit.slots.clone().zip(&self.gains).map(carried).collect())
    }
}
