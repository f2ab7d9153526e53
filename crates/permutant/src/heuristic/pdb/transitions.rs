//! What the moves and the symmetries do to each coordinate of a database, for filling it.

use std::borrow::Cow;

use super::Database;
use super::coordinate::OrbitCoordinate;
use super::database::as_powers;
use crate::options::Context;
use crate::resources::{Deadline, Halt, Reservation};
use crate::runtime::Weights;
use crate::space::outline::{Outline, OutlineSymmetry};

/// Stands for the image of a value that puts a piece where the head has one.
pub(super) const CLASH: u16 = u16::MAX;

pub(super) struct Transitions<'a> {
    outline: &'a Outline,
    database: &'a Database,
    /// For each coordinate, move and value. The second coordinate's are of the inverse moves.
    pub moves: Vec<Vec<Vec<u16>>>,
    /// For each coordinate and symmetry, the map of its values, unless that depends on the head.
    /// The second coordinate's are inverted too.
    symmetric: Vec<Vec<Option<Vec<u16>>>>,
    _memory: Reservation,
}

impl<'a> Transitions<'a> {
    pub fn new(
        outline: &'a Outline,
        database: &'a Database,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Self, Halt> {
        let Database { coordinates, symmetries, .. } = database;
        let values: usize = coordinates.iter().map(OrbitCoordinate::len).sum();
        let maps = outline.moves.len() + symmetries.len();
        let memory = context.budget.reserve((2 * values * maps) as u64)?;
        let (inverses, powers) = (outline.inverse_moves(), as_powers(outline));
        let mut moves = Vec::new();
        for (index, coordinate) in coordinates.iter().enumerate() {
            // A move's sources say where its inverse takes each piece.
            let undoing = if index == 1 { &outline.moves } else { &inverses };
            let orbit = &outline.orbits[coordinate.abstraction.orbit];
            let mut maps = vec![Vec::new(); undoing.len()];
            let mut roots = Vec::from_iter(undoing.iter().zip(&mut maps).zip(&powers));
            roots.retain(|(_, power)| power.1 == 1);
            context.threads.for_each(
                roots.chunks_mut((1 << 13) / coordinate.len() + 1),
                |part| {
                    for ((step, map), _) in part {
                        let weights = coordinate.through(outline, |slot, code| {
                            let (to, turns) = step.sources[slot];
                            (to.into(), orbit.turned(code, orbit.back(turns)))
                        });
                        **map = coordinate.images(&weights);
                    }
                    deadline.check()
                },
            )?;
            for (step, &(root, exponent)) in powers.iter().enumerate().filter(|own| own.1.1 > 1) {
                let mut map = maps[root].clone();
                for _ in 1..exponent {
                    map.iter_mut().for_each(|value| *value = maps[root][usize::from(*value)]);
                }
                maps[step] = map;
            }
            moves.push(maps);
        }
        let alone = |index: usize, symmetry: &OutlineSymmetry| {
            let coordinate @ OrbitCoordinate { abstraction, .. } = &coordinates[index];
            (index > 0 && abstraction.follows_from(abstraction, symmetry, outline)).then(|| {
                let weights = coordinate.through(outline, |slot, code| symmetry.carry(slot, code));
                directed(index, coordinate.images(&weights))
            })
        };
        let all = |index| symmetries.iter().map(|symmetry| alone(index, symmetry)).collect();
        let symmetric = (0..coordinates.len()).map(all).collect();
        Ok(Self { outline, database, moves, symmetric, _memory: memory })
    }

    pub fn depends_on_head(&self) -> bool {
        self.symmetric[1..].iter().flatten().any(Option::is_none)
    }

    /// A number that is the same for two values of the head only if the second coordinate's map is.
    pub fn kind(&self, head: usize) -> u32 {
        let symmetry = self.database.classes[head].1;
        self.symmetric[1][usize::from(symmetry)]
            .as_ref()
            .map_or(256 + head as u32, |_| symmetry.into())
    }

    /// The map of a coordinate under the symmetry that takes the value `head` to its class's first.
    #[inline]
    pub fn symmetric(&self, index: usize, head: usize) -> Cow<'_, [u16]> {
        let symmetry = usize::from(self.database.classes[head].1);
        match &self.symmetric[index][symmetry] {
            Some(map) => Cow::Borrowed(map),
            None => Cow::Owned(self.beside_head(index, head, &self.database.symmetries[symmetry])),
        }
    }

    fn beside_head(&self, index: usize, head: usize, symmetry: &OutlineSymmetry) -> Vec<u16> {
        let (first, own) = (&self.database.coordinates[0], &self.database.coordinates[index]);
        let (slots, codes) = (own.abstraction.slots(self.outline), own.abstraction.looks.len());
        // For each slot and look, the look that it becomes, if the head has left room for it.
        let (mut looks, mut places) = (vec![None; slots.len() * codes], Vec::new());
        for (slot, &held) in slots.clone().zip(first.part(head)) {
            let (to, images) = &symmetry.slots[slot];
            for code in (0..codes).filter(|&code| first.abstraction.looks[code] == held) {
                let look = usize::from(own.abstraction.looks[code]);
                looks[places.len() * codes + look] = Some(own.abstraction.look(images[code]));
            }
            places.push(usize::from(*to) - slots.start);
        }
        let weights = Weights::new(0..slots.len(), codes, |slot, look| {
            looks[slot * codes + usize::from(look)].map_or(0, |look| own.weight(places[slot], look))
        });
        let image = |value| {
            // Beside a head that it never meets, a value's image may be no value at all.
            let (part, image) = (own.part(value), own.value(weights.sum(own.part(value))));
            let (shown, mut slots) =
                (own.part(image), part.iter().zip(looks.chunks(codes)).zip(&places));
            let is_it =
                slots.all(|((&look, looks), &to)| looks[usize::from(look)] == Some(shown[to]));
            if is_it { image as u16 } else { CLASH }
        };
        directed(index, (0..own.len()).map(image).collect())
    }
}

fn directed(index: usize, images: Vec<u16>) -> Vec<u16> {
    if index != 1 {
        return images;
    }
    let mut sources = vec![0; images.len()];
    for (&image, value) in images.iter().zip(0..).filter(|(image, _)| **image != CLASH) {
        sources[usize::from(image)] = value;
    }
    sources
}
