//! The distances of a projection to its goals, at two or four bits an entry.
//!
//! The stored body (`pattern1`) is 64-bit words. First come the rows, each of whole words: one for
//! each class of the head and each value of the third and fourth coordinates, with an entry for each
//! value of the second. An entry says how far its distance is below `depth + 1`; 0 stands for that
//! or more. The largest entry stands for that far or farther, and a byte for every four words then
//! has one more than the least distance in them. The last word is `depth`.

use hashbrown::{HashMap, HashSet};

use super::Projection;
use super::coordinate::OrbitCoordinate;
use crate::options::Context;
use crate::perm::compose;
use crate::resources::{Deadline, Halt, Held};
use crate::runtime::prefetch;
use crate::space::outline::{Outline, OutlineSymmetry};
use crate::table::Key;

/// The words that share a least distance.
pub(super) const GROUP: usize = 4;
/// Filling needs to see the layer that lies a move below, and an entry has 14 exact values.
const MOST_COST: u32 = 13;
/// The powers of a move that are looked for among the others.
const MOST_POWERS: usize = 64;

#[derive(Debug)]
pub(crate) struct Database {
    pub(super) coordinates: Vec<OrbitCoordinate>,
    pub(super) symmetries: Vec<OutlineSymmetry>,
    /// For each value of the head: its class, and the symmetry that takes it to the class's first.
    pub(super) classes: Vec<(u16, u8)>,
    pub(super) firsts: Vec<u16>,
    /// In bits: what one more of the class, or of each other coordinate, adds to an entry's place.
    pub(super) strides: Vec<usize>,
    pub(super) bits: usize,
    /// The words of all the rows, a whole number of groups.
    pub(super) words: usize,
    /// About the share of the entries that stand for a state.
    pub(super) density: f64,
    /// The cost, in the outline's unit, of 1 in the table.
    pub(super) scale: u32,
    /// For each move, whether it takes the projection's goals to each other.
    pub idle: Vec<bool>,
    pub(super) body: Held<u64>,
}

/// The costs that tables count, each rounded down; and what 1 of them stands for.
pub(super) fn costs(outline: &Outline) -> (Vec<u32>, u32) {
    let scale = (outline.cheapest() / 2).max(1);
    (outline.moves.iter().map(|step| (step.cost / scale).min(MOST_COST)).collect(), scale)
}

/// The low bit of each entry.
#[inline(always)]
pub(super) fn low_bits(bits: usize) -> u64 {
    if bits == 2 { 0x5555_5555_5555_5555 } else { 0x1111_1111_1111_1111 }
}

/// The low bit of each entry that is 0.
#[inline(always)]
pub(super) fn zeros(word: u64, bits: usize) -> u64 {
    let pairs = word | word >> 1;
    !(pairs | pairs >> (bits - 2)) & low_bits(bits)
}

/// Each move as a power of the first that it is a power of: that move, and the exponent.
pub(super) fn as_powers(outline: &Outline) -> Vec<(usize, usize)> {
    let mut powers = HashMap::new();
    let as_power = |(number, step): (usize, Vec<u32>)| {
        if !powers.contains_key(&step) {
            let higher =
                |power: &Vec<u32>| Some(compose(power, &step)).filter(|next| *next != step);
            let all = std::iter::successors(Some(step.clone()), higher).zip(1..=MOST_POWERS);
            all.for_each(|(power, exponent)| _ = powers.entry(power).or_insert((number, exponent)));
        }
        powers[&step]
    };
    outline.moves.iter().map(|step| outline.on_places(step)).enumerate().map(as_power).collect()
}

/// The moves, less those that are powers of earlier ones.
fn generators(outline: &Outline) -> Vec<usize> {
    let powers = as_powers(outline);
    (0..powers.len()).filter(|&number| powers[number].0 == number).collect()
}

impl Database {
    pub fn key(outline: &Outline, symmetries: &[OutlineSymmetry], projection: &Projection) -> Key {
        let Projection { abstractions, bits, .. } = projection;
        let (generators, mut content) = (generators(outline), Vec::new());
        let counts =
            [*bits, abstractions.len(), outline.moves.len(), generators.len(), outline.goals.len()];
        let numbers = counts.into_iter().chain([projection.symmetries.len()]).chain(generators);
        content.extend(numbers.flat_map(|number| (number as u16).to_le_bytes()));
        content.extend(costs(outline).0.iter().map(|&cost| cost as u8));
        for abstraction in abstractions {
            let (slots, turns) =
                (abstraction.slots(outline), outline.orbits[abstraction.orbit].turns);
            let shape = [slots.start, slots.end, turns, abstraction.looks.len()];
            content.extend(shape.into_iter().flat_map(|number| (number as u16).to_le_bytes()));
            content.extend(&abstraction.looks);
            content
                .extend(outline.goals.iter().flat_map(|goal| abstraction.project(outline, goal)));
            let sources = outline.moves.iter().flat_map(|step| &step.sources[slots.clone()]);
            content.extend(sources.flat_map(|&(source, turns)| [source, turns]));
            for (to, codes) in
                projection.symmetries.iter().flat_map(|&s| &symmetries[s].slots[slots.clone()])
            {
                content.extend(std::iter::once(to).chain(codes));
            }
        }
        Key { kind: "pattern1", content }
    }

    /// A database with no entries yet.
    pub fn new(
        outline: &Outline,
        symmetries: &[OutlineSymmetry],
        projection: &Projection,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Self, Halt> {
        let (Projection { abstractions, bits, .. }, generators) = (projection, generators(outline));
        let number = |abstraction| {
            OrbitCoordinate::new(outline, abstraction, &generators, &context.budget, deadline)
        };
        let coordinates = context.threads.map(abstractions, number)?;
        let symmetries: Vec<_> =
            projection.symmetries.iter().map(|&s| symmetries[s].clone()).collect();
        let (classes, firsts) = classify(outline, &coordinates[0], &symmetries);
        let (mut strides, mut size) = (vec![0], *bits);
        for coordinate in &coordinates[1..] {
            strides.push(size);
            size = size.checked_mul(coordinate.len()).ok_or(Halt::Memory)?.next_multiple_of(64);
        }
        strides[0] = size;
        let words = (size / 64).checked_mul(firsts.len()).ok_or(Halt::Memory)?;
        let project = |state: &[u8]| -> Vec<u8> {
            abstractions
                .iter()
                .flat_map(|abstraction| abstraction.project(outline, state))
                .collect()
        };
        let goals: HashSet<_> = outline.goals.iter().map(|goal| project(goal)).collect();
        let is_idle = |step| {
            outline.goals.iter().all(|goal| goals.contains(&project(&outline.moved(step, goal))))
        };
        Ok(Self {
            density: projection.states / projection.sizes.iter().product::<f64>(),
            idle: outline.moves.iter().map(is_idle).collect(),
            words: words.next_multiple_of(GROUP),
            scale: costs(outline).1,
            body: context.budget.zeroed(0)?,
            bits: *bits,
            coordinates,
            symmetries,
            classes,
            firsts,
            strides,
        })
    }

    pub(super) fn body_words(&self) -> usize {
        self.words + (self.words / GROUP).div_ceil(8) + 1
    }

    pub fn body(&self) -> &[u64] {
        &self.body
    }

    /// Takes a stored body. False if it does not fit.
    pub fn restore(&mut self, body: Held<u64>) -> bool {
        let fits = body.len() == self.body_words() && body.last() < Some(&256);
        self.body = body;
        fits
    }

    #[inline]
    pub fn entries(&self) -> Entries<'_> {
        let (rows, rest) = self.body.split_at(self.words);
        let (depth, floors) = rest.split_last().unwrap_or((&0, rest));
        Entries {
            rows,
            floors: bytemuck::cast_slice(floors),
            beyond: *depth as u32 + 1,
            largest: (1 << self.bits) - 1,
            scale: self.scale,
        }
    }
}

/// A filled body, borrowed for a hot loop.
#[derive(Clone, Copy)]
pub(crate) struct Entries<'a> {
    rows: &'a [u64],
    floors: &'a [u8],
    beyond: u32,
    largest: u32,
    scale: u32,
}

impl Entries<'_> {
    /// No bound is higher.
    pub fn highest(&self) -> u32 {
        self.beyond * self.scale
    }

    #[inline(always)]
    pub fn prefetch(&self, place: usize) {
        prefetch(self.rows, place / 64);
    }

    /// A cost that the state whose entry is at `place` cannot be solved for less than.
    #[inline(always)]
    pub fn bound(&self, place: usize) -> u32 {
        let entry = (self.rows[place / 64] >> (place % 64)) as u32 & self.largest;
        self.scale
            * match entry == self.largest {
                true => u32::from(self.floors[place / 64 / GROUP].saturating_sub(1)),
                false => self.beyond.saturating_sub(entry),
            }
    }
}

/// The class of each value with the symmetry that takes it to the first, and the first of each class.
fn classify(
    outline: &Outline,
    head: &OrbitCoordinate,
    symmetries: &[OutlineSymmetry],
) -> (Vec<(u16, u8)>, Vec<u16>) {
    let through =
        |symmetry: &OutlineSymmetry| head.through(outline, |slot, code| symmetry.carry(slot, code));
    let weights: Vec<_> = symmetries.iter().map(through).collect();
    let (mut classes, mut firsts): (Vec<(u16, u8)>, Vec<u16>) = Default::default();
    for value in 0..head.len() {
        let known = weights.iter().zip(0..=u8::MAX).skip(1).find_map(|(weights, symmetry)| {
            let image = head.value(weights.sum(head.part(value)));
            let &(class, _) = classes.get(image)?;
            (usize::from(firsts[usize::from(class)]) == image).then_some((class, symmetry))
        });
        classes.push(known.unwrap_or_else(|| {
            firsts.push(value as u16);
            (firsts.len() as u16 - 1, 0)
        }));
    }
    (classes, firsts)
}
