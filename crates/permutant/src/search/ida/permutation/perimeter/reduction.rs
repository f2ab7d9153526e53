//! Which states a perimeter takes to be one: the images of a state under a group of symmetries, and in a
//! quotient also those whose pieces look alike. Such states are equally far from the goal, or from what
//! looks like it.

use std::collections::HashMap;

use crate::heuristic::pdb::OrbitAbstraction;
use crate::resources::{Budget, Halt, Reservation};
use crate::runtime::{ByteBlock, MOST_IMAGES, Row, Rows, Sum};
use crate::search::ida::permutation::automaton::Automaton;
use crate::space::outline::{Outline, OutlineMove, OutlineSymmetry};

/// The symmetries that may be tried in vain as further generators.
const MOST_REFUSED: usize = 24;
/// The first generators that are tried.
const TRIES: usize = 6;
/// A child is hashed from its parent if that reads about so many rows fewer: in a search, and in a fill, which then
/// makes far fewer.
const LEAST_SAVED: [f64; 2] = [10.0, 6.0];

#[derive(Debug)]
pub(super) struct Reduction {
    /// For each slot and code, the least code that looks the same.
    looks: Vec<Vec<u8>>,
    /// A group.
    pub symmetries: Vec<OutlineSymmetry>,
    pub rows: Rows,
    /// The row of a state.
    pub own: Sum,
    /// For each move, and then for each inverse of one: the rows that it takes away from that, and those
    /// that it adds. Empty if the whole is as quick.
    pub moved: [Vec<[Sum; 2]>; 2],
    /// The blocks of a state, if no two states count as one. They are then hashed as they are.
    pub exact_blocks: Option<usize>,
    /// Only a quotient has one.
    pub lookahead: Option<Lookahead>,
    _memory: Reservation,
}

/// Hashes the inverses of a state's children, without making them. Moves that differ by an idle one
/// give inverses that look alike, so one look-up answers for all of them.
#[derive(Debug)]
pub(super) struct Lookahead {
    /// The row of the inverse state.
    pub inverse: Sum,
    /// For each set of such twins, what they add to that.
    pub changes: Vec<Sum>,
    /// For each move, the number of its set.
    pub twins: Vec<usize>,
    /// For each state of the automaton, a bit for each set that has a move which may follow.
    pub next: Vec<u64>,
}

impl Reduction {
    /// With `quotient`, which has an abstraction of each orbit, the states must have inverses.
    pub fn new(
        outline: &Outline,
        symmetries: &[OutlineSymmetry],
        quotient: Option<(&[OrbitAbstraction], &Automaton)>,
        budget: &Budget,
    ) -> Result<Self, Halt> {
        let of_orbit =
            |orbit: usize| quotient.map_or(&outline.orbits[orbit].looks, |q| &q.0[orbit].looks);
        let looks =
            Vec::from_iter((0..outline.slots()).map(|s| of_orbit(outline.orbit_of(s)).clone()));
        let symmetries = subgroup(outline, symmetries, &looks);
        // Few symmetries take several bytes each, which are independent.
        let (copies, mut rows) =
            (MOST_IMAGES / symmetries.len(), Rows::new(looks.iter().map(Vec::len).collect()));
        let random = |(slot, looks): (usize, &Vec<u8>)| {
            let word = |look, at| xxhash_rust::xxh3::xxh3_64(&[slot as u8, look, at as u8]);
            let bytes = |&look: &u8| std::array::from_fn(|at| word(look, at).to_le_bytes());
            looks.iter().map(bytes).collect()
        };
        let random: Vec<Vec<[[u8; 8]; 8]>> = looks.iter().enumerate().map(random).collect();
        let row = |slot: usize, code: u8| {
            let mut bytes = [0; MOST_IMAGES];
            for (own, symmetry) in bytes.chunks_mut(copies).zip(&symmetries) {
                let (slot, code) = symmetry.carry(slot, code);
                own.copy_from_slice(&random[slot][usize::from(code)].as_flattened()[..copies]);
            }
            Row::of(bytes)
        };
        let own = rows.add(row);
        let lookahead =
            quotient.map(|(_, automaton)| Lookahead::new(outline, automaton, &mut rows, row));
        let is_exact = symmetries.len() == 1
            && quotient.is_none()
            && looks
                .iter()
                .all(|own| own.iter().zip(0..=u8::MAX).all(|(&look, code)| look == code));
        let exact_blocks = is_exact.then_some(outline.width() / size_of::<ByteBlock>());
        let moved = [(&outline.moves, 0), (&outline.inverse_moves(), 1)].map(|(moves, way)| {
            let least = if is_exact { f64::INFINITY } else { LEAST_SAVED[way] };
            moved(outline, moves, least, &mut rows, own)
        });
        let _memory = budget.reserve(rows.bytes() as u64)?;
        Ok(Self { looks, symmetries, rows, own, moved, exact_blocks, lookahead, _memory })
    }

    /// The plain twin of comparing hashes.
    pub fn are_one(&self, state: &[u8], other: &[u8]) -> bool {
        self.symmetries.iter().any(|symmetry| {
            state[..self.looks.len()].iter().enumerate().all(|(slot, &code)| {
                let (slot, code) = symmetry.carry(slot, code);
                self.looks[slot][usize::from(code)] == self.looks[slot][usize::from(other[slot])]
            })
        })
    }

    /// All that its hashes depend on.
    pub fn content(&self) -> Vec<u8> {
        let mut content = self.looks.concat();
        for (to, codes) in self.symmetries.iter().flat_map(|symmetry| &symmetry.slots) {
            content.push(*to);
            content.extend(codes);
        }
        // Stored filters of one image and kind 0 have another hash, so that pair is never asked for.
        let kind = match self.exact_blocks {
            Some(_) => 2,
            None => u8::from(self.lookahead.is_some() || self.symmetries.len() == 1),
        };
        content.push(kind);
        content
    }
}

/// See [`Reduction::moved`].
fn moved(
    outline: &Outline,
    moves: &[OutlineMove],
    least: f64,
    rows: &mut Rows,
    own: Sum,
) -> Vec<[Sum; 2]> {
    let changed = |step: &OutlineMove| {
        let slots = step.sources.iter().copied().take(outline.slots()).enumerate();
        Vec::from_iter(
            slots.filter(|&(slot, (source, turns))| slot != usize::from(source) || turns > 0),
        )
    };
    let changed = Vec::from_iter(moves.iter().map(changed));
    let mean = changed.iter().map(Vec::len).sum::<usize>() as f64 / moves.len() as f64;
    if outline.slots() as f64 - 1.5 * mean < least {
        return Vec::new();
    }
    let sums = |changed: Vec<(usize, (u8, u8))>| {
        let leaving = changed.iter().map(|&(slot, _)| (slot, (slot as u8, 0)));
        [&Vec::from_iter(leaving), &changed].map(|changes| {
            let terms = changes.iter().map(|&(slot, (source, turns))| {
                let orbit = &outline.orbits[outline.orbit_of(slot)];
                (slot, source.into(), move |code| orbit.turned(code, turns))
            });
            rows.rearranged(own, terms)
        })
    };
    changed.into_iter().map(sums).collect()
}

impl Lookahead {
    fn new(
        outline: &Outline,
        automaton: &Automaton,
        rows: &mut Rows,
        row: impl Fn(usize, u8) -> Row,
    ) -> Self {
        let inverted = |(slot, orbit): (usize, usize)| {
            let (orbit, row) = (&outline.orbits[orbit], &row);
            let inverse = |code| orbit.inverted(slot, code);
            orbit.codes().map(inverse).map(|(slot, code)| row(slot, code)).collect()
        };
        let slots = (0..outline.slots()).map(|slot| (slot, outline.orbit_of(slot)));
        let inverted: Vec<Vec<Row>> = slots.map(inverted).collect();
        let row = |slot: usize, code: u8| inverted[slot][usize::from(code)];
        let (inverse, mut changes) = (rows.add(row), Vec::new());
        let twins = outline.inverse_moves().into_iter().map(|OutlineMove { sources, .. }| {
            let change = rows.add(|slot, code| {
                let (orbit, (to, back)) = (&outline.orbits[outline.orbit_of(slot)], sources[slot]);
                row(slot, code) ^ row(to.into(), orbit.turned(code, orbit.back(back)))
            });
            let number = changes.iter().position(|known| *known == change).unwrap_or(changes.len());
            changes.extend((number == changes.len()).then_some(change));
            number
        });
        let twins = Vec::from_iter(twins);
        let sets = |edges: &Vec<(u8, u16)>| {
            edges.iter().fold(0, |sets, &(step, _)| sets | 1 << twins[usize::from(step)])
        };
        Self { next: automaton.next.iter().map(sets).collect(), inverse, changes, twins }
    }
}

/// A group of at most [`MOST_IMAGES`] among `all`, which keeps the rules, and under which codes that
/// look alike still do. The first of `all` is the identity.
fn subgroup(outline: &Outline, all: &[OutlineSymmetry], looks: &[Vec<u8>]) -> Vec<OutlineSymmetry> {
    let look = |(slot, code): (usize, u8)| (slot, looks[slot][usize::from(code)]);
    let places = || {
        let codes = |slot: usize| (0..=u8::MAX).take(looks[slot].len()).map(move |c| (slot, c));
        (0..looks.len()).flat_map(codes)
    };
    // What it does to the moves and the slots is enough to find a product, but not to be sure of it.
    let name = |first: &OutlineSymmetry, then: &OutlineSymmetry| -> Vec<u8> {
        let steps = first.steps.iter().map(|&step| then.steps[usize::from(step)]);
        steps.chain(first.slots.iter().map(|(to, _)| then.slots[usize::from(*to)].0)).collect()
    };
    let all = if outline.rules.are_simple() { all } else { &all[..1] };
    let numbers: HashMap<_, _> =
        (0..all.len()).rev().map(|n| (name(&all[0], &all[n]), n)).collect();
    let product = |a: usize, b: usize| numbers.get(&name(&all[a], &all[b])).copied();
    let closure = |generators: &[usize]| {
        let (mut group, mut done) = (vec![0], 0);
        while let Some(&known) = group.get(done) {
            for &generator in generators {
                let next = product(known, generator).filter(|_| group.len() <= MOST_IMAGES)?;
                group.extend((!group.contains(&next)).then_some(next));
            }
            done += 1;
        }
        Some(group).filter(|group| group.len() <= MOST_IMAGES)
    };
    let grown = |first: usize| {
        let (mut group, mut generators, mut refused) = (vec![0], Vec::new(), 0);
        for number in (first..all.len()).chain(1..first) {
            if refused < MOST_REFUSED && 2 * group.len() <= MOST_IMAGES && !group.contains(&number)
            {
                generators.push(number);
                match closure(&generators) {
                    Some(larger) => group = larger,
                    None => (refused, _) = (refused + 1, generators.pop()),
                }
            }
        }
        (group, generators)
    };
    // Where not all fit, the first generator decides how many do.
    let tries = if all.len() > MOST_IMAGES { TRIES } else { 1 };
    let groups = (0..tries).map(|attempt| grown(1 + attempt * all.len() / tries));
    let (group, generators) = groups.rev().max_by_key(|own| own.0.len()).unwrap_or_default();
    let carry = |number: usize, (slot, code)| all[number].carry(slot, code);
    let is_sound = |&b: &usize| {
        let is_product = |&a: &usize| {
            product(a, b).is_some_and(|c| {
                places().all(|at| look(carry(c, at)) == look(carry(b, carry(a, at))))
            })
        };
        let forbids = |(slot, code)| outline.rules.forbids(slot, code);
        places().all(|at| {
            look(carry(b, at)) == look(carry(b, look(at))) && forbids(at) == forbids(carry(b, at))
        }) && group.iter().all(is_product)
    };
    let size = if generators.iter().all(is_sound) { group.len() } else { 1 };
    group[..size].iter().map(|&number| all[number].clone()).collect()
}
