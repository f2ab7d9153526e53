//! One orbit with some of its pieces or turns merged.

use std::ops::Range;

use crate::perm::{DisjointSets, is_odd};
use crate::space::outline::{Outline, OutlineMove, OutlineSymmetry};

/// What each code of one orbit looks like. Codes that look alike still do when they are turned.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct OrbitAbstraction {
    pub orbit: usize,
    /// For each code, the least that looks the same.
    pub looks: Vec<u8>,
}

impl OrbitAbstraction {
    /// The finest abstraction in which the two codes of each pair look alike.
    pub fn merging(outline: &Outline, orbit: usize, pairs: impl Iterator<Item = (u8, u8)>) -> Self {
        let own = &outline.orbits[orbit];
        let mut sets = DisjointSets(own.looks.iter().map(|&look| look.into()).collect());
        for (a, b) in pairs {
            for turn in (0..own.turns).map(|turn| turn as u8) {
                sets.join(own.turned(a, turn).into(), own.turned(b, turn).into());
            }
        }
        Self { orbit, looks: sets.into_least().iter().map(|&look| look as u8).collect() }
    }

    /// For each orbit, the finest in which the square of every move is idle; and about the states
    /// that they tell apart together. Every symmetry of the moves keeps them.
    pub fn by_squares(outline: &Outline) -> (Vec<Self>, f64) {
        let (goal, laws) = (&outline.goals[0], OrbitInvariants::all(outline));
        let squares =
            outline.moves.iter().map(|step| outline.moved(step, &outline.moved(step, goal)));
        let squares = Vec::from_iter(squares);
        let of_orbit = |orbit: usize| {
            let slots = || outline.orbits[orbit].slots.clone();
            let pairs = squares.iter().flat_map(|state| slots().map(|at| (goal[at], state[at])));
            Self::merging(outline, orbit, pairs)
        };
        let all = Vec::from_iter((0..outline.orbits.len()).map(of_orbit));
        let size = all.iter().map(|abstraction| abstraction.size(outline, &laws)).product();
        (all, size)
    }

    /// Sees only the kinds that `is_followed`.
    pub fn following(outline: &Outline, orbit: usize, is_followed: impl Fn(usize) -> bool) -> Self {
        let own = &outline.orbits[orbit];
        let others = own.codes().filter(|&code| !is_followed(own.kind(code)));
        Self::merging(outline, orbit, others.clone().zip(others.skip(1)))
    }

    /// Tells apart what either does.
    pub fn joined(&self, other: &Self) -> Self {
        let pairs = || self.looks.iter().zip(&other.looks);
        let least = |pair| pairs().position(|other| other == pair).unwrap_or(0) as u8;
        Self { orbit: self.orbit, looks: pairs().map(least).collect() }
    }

    #[inline]
    pub fn look(&self, code: u8) -> u8 {
        self.looks[usize::from(code)]
    }

    pub fn slots(&self, outline: &Outline) -> Range<usize> {
        outline.orbits[self.orbit].slots.clone()
    }

    /// The part of a whole state that this sees.
    pub fn project(&self, outline: &Outline, state: &[u8]) -> impl Iterator<Item = u8> {
        state[self.slots(outline)].iter().map(|&code| self.look(code))
    }

    /// What `step` makes of such a part.
    pub fn moved(
        &self,
        outline: &Outline,
        step: &OutlineMove,
        part: &[u8],
    ) -> impl Iterator<Item = u8> {
        let orbit = &outline.orbits[self.orbit];
        step.sources[orbit.slots.clone()].iter().map(move |&(source, turns)| {
            self.look(orbit.turned(part[usize::from(source) - orbit.slots.start], turns))
        })
    }

    /// Whether what this sees of a state's image follows from what `given` sees of the state.
    pub fn follows_from(
        &self,
        given: &Self,
        symmetry: &OutlineSymmetry,
        outline: &Outline,
    ) -> bool {
        // The codes of other slots differ from the first's only by a turn.
        let slots = self.slots(outline);
        let (to, codes) = &symmetry.slots[slots.start];
        let agrees =
            |(&image, &like): (&u8, &u8)| self.look(image) == self.look(codes[usize::from(like)]);
        slots.contains(&usize::from(*to)) && codes.iter().zip(&given.looks).all(agrees)
    }

    /// About the arrangements that it tells apart.
    pub(super) fn size(&self, outline: &Outline, laws: &[OrbitInvariants]) -> f64 {
        let orbit = &outline.orbits[self.orbit];
        let (mut size, mut counts, mut shown_by_all) = (1.0, [0u16; 256], orbit.turns);
        for (placed, &code) in outline.goals[0][orbit.slots.clone()].iter().enumerate() {
            let looks = (0..orbit.turns).map(|turn| self.look(orbit.turned(code, turn as u8)));
            let shown = orbit.turns / looks.clone().filter(|&look| look == self.look(code)).count();
            let count = &mut counts[usize::from(looks.min().unwrap_or(0))];
            *count += 1;
            size *= (shown * (placed + 1)) as f64 / f64::from(*count);
            shown_by_all = shown_by_all.min(shown);
        }
        let OrbitInvariants { keeps_parity, keeps_twist } = laws[self.orbit];
        let has_parity = keeps_parity && orbit.slots.len() > 1 && counts.iter().all(|&n| n < 2);
        size / f64::from(1 + u8::from(has_parity))
            / if keeps_twist { shown_by_all as f64 } else { 1.0 }
    }
}

/// What every move keeps in one orbit.
#[derive(Clone, Copy, Debug)]
pub(super) struct OrbitInvariants {
    keeps_parity: bool,
    keeps_twist: bool,
}

impl OrbitInvariants {
    pub fn all(outline: &Outline) -> Vec<Self> {
        let twist = |sources: &[(u8, u8)]| sources.iter().map(|s| usize::from(s.1)).sum::<usize>();
        let laws = outline.orbits.iter().map(|orbit| {
            let moves = || outline.moves.iter().map(|step| &step.sources[orbit.slots.clone()]);
            let swaps_oddly = |sources: &[(u8, u8)]| {
                is_odd(sources.iter().map(|s| usize::from(s.0) - orbit.slots.start).collect())
            };
            Self {
                keeps_parity: !moves().any(swaps_oddly),
                keeps_twist: moves().all(|sources| twist(sources) % orbit.turns == 0),
            }
        });
        laws.collect()
    }
}
