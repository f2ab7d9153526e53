//! Ranks the elements of the moves' group through a stabiliser chain, where all pieces differ. An
//! element is known by where it takes the bases, so a move and a rank cost the same however many
//! slots there are.
//!
//! The last levels are a small subgroup, and ranks that differ only there are one of its cosets. A
//! move takes a coset to a coset, so it is sifted once for them all, and the rest is a look-up.

use super::ranking::Ranking;
use crate::analysis::{Code, Skeleton, SlotMove};
use crate::perm::{ChainBuilder, identity, inverse};
use crate::resources::{Quota, Reservation, Stop};

/// A place is a byte.
const MOST_PLACES: usize = 256;
/// A group with more levels has over 2 to this power of elements.
const MOST_LEVELS: usize = 40;
/// The subgroup has a table of the square of its order.
const MOST_IN_A_COSET: u64 = 1024;

/// Where a permutation takes each place.
type Images = [u8; MOST_PLACES];

#[derive(Debug)]
struct Transversal {
    base: u8,
    representatives: Vec<Images>,
    /// For each place, the number and the inverse of the representative that takes the base there.
    numbers: [Option<u8>; MOST_PLACES],
    inverses: Vec<Images>,
}

#[derive(Debug)]
pub(in crate::bfs::dense) struct Sifted {
    levels: Vec<Transversal>,
    moves: Vec<Images>,
    /// For each place, its slot and its turn.
    places: Vec<(usize, u8)>,
    origin: Vec<Code>,
    /// For each code, the place in the origin of what it shows at turn 0.
    homes: [u8; 256],
    /// For each slot, its first place and its turns.
    slots: Vec<(usize, usize)>,
    /// The order of the subgroup, and the rank of the product of each two of its elements.
    coset: u64,
    products: Vec<u16>,
    memory: Reservation,
}

fn images(perm: &[u32]) -> Images {
    std::array::from_fn(|place| perm.get(place).map_or(0, |&image| image as u8))
}

impl Sifted {
    /// `None` if pieces repeat or hide some of their turns, a move has a guard, or there are too many places.
    pub fn new(
        skeleton: &Skeleton,
        moves: &[SlotMove],
        quota: &mut Quota<'_>,
    ) -> Result<Option<Self>, Stop> {
        let is_distinct = skeleton
            .kinds
            .iter()
            .all(|kind| kind.count == 1 && kind.codes.len() == skeleton.orbits[kind.orbit].1);
        if !is_distinct || moves.iter().any(|step| step.guard.is_some()) {
            return Ok(None);
        }
        // With distinct pieces, there are as many places as codes.
        let (mut places, mut slots, mut homes) = (Vec::new(), Vec::new(), [0; 256]);
        for (slot, turns) in skeleton
            .orbits
            .iter()
            .flat_map(|(slots, turns)| slots.clone().map(|slot| (slot, *turns)))
        {
            slots.push((places.len(), turns));
            for turn in 0..turns as u8 {
                homes[usize::from(skeleton.turned(skeleton.origin[slot], turn))] =
                    places.len() as u8;
                places.push((slot, turn));
            }
        }
        let destinations: Vec<Vec<u32>> =
            moves.iter().map(|step| inverse(&skeleton.on_places(step))).collect();
        let mut builder = ChainBuilder::new(identity(places.len()), Vec::new(), quota)?;
        destinations.iter().try_for_each(|step| builder.add(step.clone(), quota))?;
        let level = |(base, representatives): (u32, &[Vec<u32>])| {
            let mut numbers = [None; MOST_PLACES];
            let mut inverses = vec![[0; MOST_PLACES]; MOST_PLACES];
            for (number, representative) in representatives.iter().enumerate() {
                numbers[representative[base as usize] as usize] = Some(number as u8);
                inverses[representative[base as usize] as usize] = images(&inverse(representative));
            }
            Transversal {
                base: base as u8,
                representatives: representatives.iter().map(|r| images(r)).collect(),
                numbers,
                inverses,
            }
        };
        let levels: Vec<Transversal> = builder.finish(quota)?.transversals().map(level).collect();
        let order: f64 = levels.iter().map(|level| level.representatives.len() as f64).product();
        let moves = destinations.iter().map(|step| images(step)).collect();
        if order >= (1u64 << MOST_LEVELS) as f64 {
            return Ok(None);
        }
        // The table must not cost more to fill than it saves.
        let most = MOST_IN_A_COSET.min(order.sqrt() as u64);
        let orders = levels.iter().rev().scan(1, |order, level| {
            *order *= level.representatives.len() as u64;
            Some(*order)
        });
        let coset = orders.take_while(|&order| order <= most).last().unwrap_or(1);
        let memory = quota.budget.reserve(2 * coset * coset + ((levels.len() as u64) << 17))?;
        let (origin, products) = (skeleton.origin.clone(), Vec::new());
        let mut this =
            Self { levels, moves, places, origin, homes, slots, coset, products, memory };
        Ok(this.multiply().map(|products| {
            this.products = products;
            this
        }))
    }

    /// Each level starts with the identity, so the subgroup's elements have the first ranks.
    fn multiply(&self) -> Option<Vec<u16>> {
        let element = |rank| {
            let mut images: Images = std::array::from_fn(|place| place as u8);
            self.apply(rank, &mut images);
            images
        };
        let elements: Vec<Images> = (0..self.coset).map(element).collect();
        let (mut products, mut places) = (Vec::new(), vec![0; self.levels.len()]);
        for outer in &elements {
            for inner in &elements {
                for (place, level) in places.iter_mut().zip(&self.levels) {
                    *place = outer[usize::from(inner[usize::from(level.base)])];
                }
                products.push(self.sift(&mut places)? as u16);
            }
        }
        Some(products)
    }

    /// Where the element of this rank takes each of `places`.
    fn apply(&self, mut rank: u64, places: &mut [u8]) {
        for level in self.levels.iter().rev() {
            let count = level.representatives.len() as u64;
            let representative = &level.representatives[(rank % count) as usize];
            places.iter_mut().for_each(|place| *place = representative[usize::from(*place)]);
            rank /= count;
        }
    }

    /// The rank of the element that takes the bases to `places`, if one does.
    #[inline(always)]
    fn sift(&self, mut places: &mut [u8]) -> Option<u64> {
        let mut rank = 0;
        for level in &self.levels {
            let (first, rest) = places.split_first_mut()?;
            rank = rank * level.representatives.len() as u64
                + u64::from(level.numbers[usize::from(*first)]?);
            let inverse = &level.inverses[usize::from(*first)];
            rest.iter_mut().for_each(|place| *place = inverse[usize::from(*place)]);
            places = rest;
        }
        Some(rank)
    }
}

impl Ranking for Sifted {
    const NAME: &str = "sifted";
    const NANOSECONDS: f64 = 20.0;

    fn len(&self) -> u64 {
        self.levels.iter().map(|level| level.representatives.len() as u64).product()
    }

    fn bytes(&self) -> u64 {
        self.memory.bytes()
    }

    fn rank(&self, state: &[Code]) -> Option<u64> {
        let mut destinations = vec![0; self.places.len()];
        for (&(first, turns), &code) in self.slots.iter().zip(state) {
            let (home, turn) = self.places[usize::from(self.homes[usize::from(code)])];
            for step in 0..turns {
                destinations[self.slots[home].0 + (usize::from(turn) + step) % turns] =
                    (first + step) as u8;
            }
        }
        let mut bases: Vec<u8> =
            self.levels.iter().map(|level| destinations[usize::from(level.base)]).collect();
        let rank = self.sift(&mut bases)?;
        // The bases settle an element, but a state that is none may agree with one on them.
        let mut all: Vec<u8> = (0..self.places.len()).map(|place| place as u8).collect();
        self.apply(rank, &mut all);
        (all == destinations).then_some(rank)
    }

    fn unrank(&self, skeleton: &Skeleton, rank: u64) -> Vec<Code> {
        let mut destinations: Vec<u8> = (0..self.places.len()).map(|place| place as u8).collect();
        self.apply(rank, &mut destinations);
        let mut state = self.origin.clone();
        for (&(home, turn), &destination) in self.places.iter().zip(&destinations) {
            if let (slot, 0) = self.places[usize::from(destination)] {
                state[slot] = skeleton.turned(self.origin[home], turn);
            }
        }
        state
    }

    fn successors(&self, ranks: &[u64], found: &mut Vec<u64>) {
        let (mut places, mut moved) = ([0; MOST_LEVELS], [0; MOST_LEVELS]);
        let (places, moved) = (&mut places[..self.levels.len()], &mut moved[..self.levels.len()]);
        let mut rest = ranks;
        while let Some(&rank) = rest.first() {
            let first = rank - rank % self.coset;
            let members;
            (members, rest) =
                rest.split_at(rest.iter().take_while(|&&rank| rank < first + self.coset).count());
            places.iter_mut().zip(&self.levels).for_each(|(place, level)| *place = level.base);
            self.apply(first, places);
            for step in &self.moves {
                moved
                    .iter_mut()
                    .zip(&*places)
                    .for_each(|(moved, &place)| *moved = step[usize::from(place)]);
                if let Some(image) = self.sift(moved) {
                    let within = image % self.coset;
                    let products = &self.products[(within * self.coset) as usize..];
                    let product = |rank: u64| u64::from(products[(rank - first) as usize]);
                    found.extend(members.iter().map(|&rank| image - within + product(rank)));
                }
            }
        }
    }
}
