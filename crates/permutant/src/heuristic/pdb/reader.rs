//! Finds a state's entry in a database, as it looks through a symmetry, and perhaps inverted.

use super::Database;
use super::coordinate::OrbitCoordinate;
use crate::runtime::Weights;
use crate::space::outline::{Outline, OutlineSymmetry};

/// A way to see a state that keeps its distance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct View {
    pub symmetry: usize,
    /// Only where [`Database::can_invert`].
    pub inverts: bool,
}

impl Database {
    /// Whether the orbits that it sees hold a group element, whose inverse is as far from the goal.
    /// The moves must be reversible too.
    pub fn can_invert(&self, outline: &Outline) -> bool {
        let mut orbits = self.coordinates.iter().map(|coordinate| coordinate.abstraction.orbit);
        orbits.all(|orbit| outline.can_invert(&outline.orbits[orbit]))
    }

    /// The bounds of the images of `states`. For so few, that is quicker than making a reader for the
    /// symmetry. `plain` is that of the default view.
    pub fn bounds_through(
        &self,
        outline: &Outline,
        plain: &Reader,
        symmetry: &OutlineSymmetry,
        states: &[Vec<u8>],
    ) -> Vec<u32> {
        let is_seen =
            |slot| self.coordinates.iter().any(|c| c.abstraction.slots(outline).contains(&slot));
        let slots = symmetry.slots.iter().enumerate();
        let slots = Vec::from_iter(slots.filter(|(_, (to, _))| is_seen(usize::from(*to))));
        let mut image = vec![0; outline.width()];
        let places = Vec::from_iter(states.iter().map(|state| {
            for &(slot, (to, codes)) in &slots {
                image[usize::from(*to)] = codes[usize::from(state[slot])];
            }
            plain.place(self, &image)
        }));
        let entries = self.entries();
        places.into_iter().map(|place| entries.bound(place)).collect()
    }
}

#[derive(Debug)]
pub(crate) struct Reader {
    head: Weights<u32>,
    /// For each of the database's symmetries, the weights of each other coordinate.
    others: Vec<Vec<Weights<u32>>>,
}

impl Reader {
    pub fn new(
        database: &Database,
        outline: &Outline,
        symmetries: &[OutlineSymmetry],
        view: View,
    ) -> Self {
        let first = &symmetries[view.symmetry];
        let weights = |coordinate: &OrbitCoordinate, last: &OutlineSymmetry| {
            let (orbit, slots) =
                (coordinate.abstraction.orbit, coordinate.abstraction.slots(outline));
            let arrives =
                |own: &std::ops::Range<usize>| slots.contains(&first.carry(own.start, 0).0);
            let sources = outline.orbits.iter().map(|orbit| orbit.slots.clone()).find(arrives);
            outline.weights(
                sources.filter(|_| coordinate.len() > 1).unwrap_or(0..0),
                |slot, code| {
                    let seen = first.carry(slot, code);
                    let (slot, code) = if view.inverts {
                        outline.orbits[orbit].inverted(seen.0, seen.1)
                    } else {
                        seen
                    };
                    let (slot, code) = last.carry(slot, code);
                    coordinate.weight(slot - slots.start, code)
                },
            )
        };
        let Database { coordinates, symmetries, .. } = database;
        let others = |last| coordinates[1..].iter().map(|other| weights(other, last)).collect();
        Self {
            head: weights(&coordinates[0], &symmetries[0]),
            others: symmetries.iter().map(others).collect(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.head.bytes() + self.others.iter().flatten().map(Weights::bytes).sum::<usize>()
    }

    /// The place of the entry of `state`, in bits.
    pub fn place(&self, database: &Database, state: &[u8]) -> usize {
        self.beside(database, self.head(database, state), state)
    }

    /// The first half of that: the class of the head, and in the low byte its symmetry.
    #[inline(always)]
    pub fn head(&self, database: &Database, state: &[u8]) -> usize {
        let (class, symmetry) =
            database.classes[database.coordinates[0].value(self.head.sum(state))];
        usize::from(class) << 8 | usize::from(symmetry)
    }

    /// The second half.
    #[inline(always)]
    pub fn beside(&self, database: &Database, head: usize, state: &[u8]) -> usize {
        let Database { coordinates, strides, .. } = database;
        let mut place = (head >> 8) * strides[0];
        let others = coordinates[1..].iter().zip(&strides[1..]);
        for (weights, (coordinate, stride)) in self.others[head % 256].iter().zip(others) {
            place += coordinate.value(weights.sum(state)) * stride;
        }
        place
    }
}
