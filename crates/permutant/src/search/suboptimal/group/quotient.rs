//! What cycles of three cannot mend: the other orbits, and the parity and twist sum of those that
//! have cycles. Its points are *spots*. Where pieces move in blocks, each block is a spot too, and is
//! solved before the pieces in it.

use std::cmp::Reverse;
use std::ops::Range;

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::alphabet::Word;
use super::basis::Basis;
use super::cycles::CycleSearch;
use super::minkwitz::WordChain;
use super::target::Target;
use crate::analysis::Residue;
use crate::perm::{Chain, ChainBuilder, ColdSort, DisjointSets, Perm, compose, identity};
use crate::resources::{Quota, Stop};

/// The spots that are tried as the next in the block of the first.
const MOST_PARTNERS: usize = 1000;

#[derive(Debug)]
pub(super) struct Quotient {
    /// For each orbit, whether only its residue matters here.
    is_cycled: Vec<bool>,
    /// For each spot, its orbit, and its place there or its residue.
    spots: Vec<(usize, usize)>,
    /// The blocks, which are the last spots, the largest first. Each is the spots that it holds.
    blocks: Vec<Vec<u32>>,
    chain: Chain,
    pub words: WordChain,
}

impl Quotient {
    pub fn of(
        basis: &Basis,
        search: &CycleSearch,
        is_cycled: Vec<bool>,
        level: u32,
        quota: &mut Quota<'_>,
    ) -> Result<Self, Stop> {
        let (mut spots, alphabet) = (Vec::new(), &basis.alphabet);
        for (orbit, span) in basis.places.spans.iter().enumerate() {
            let count = if is_cycled[orbit] { 2 * span.turns } else { span.size() };
            spots.extend((0..count).map(|spot| (orbit, spot)));
        }
        let _memory = quota.budget.reserve((8 * spots.len() * alphabet.infos.len()) as u64)?;
        let mut letters = Vec::new();
        for info in &alphabet.infos {
            quota.spend(8 * alphabet.places)?;
            letters.push(project(basis, &is_cycled, &info.sources));
        }
        let mut blocks = Vec::new();
        for own in spots.chunk_by(|a, b| a.0 == b.0).filter(|own| !is_cycled[own[0].0]) {
            let first = spots.partition_point(|spot| spot.0 < own[0].0);
            blocks.extend(block_systems(&letters, first..first + own.len(), quota)?.concat());
        }
        blocks.cold_sort_by_key(|block| Reverse(block.len()));
        letters = letters.into_iter().map(|letter| with_blocks(letter, &blocks)).collect();
        let degree = spots.len() + blocks.len();
        // The pieces of a block come together, so that a word which changes few blocks serves many levels.
        let mut order = Vec::from_iter(spots.len() as u32..degree as u32);
        let mut rest = identity(spots.len());
        rest.cold_sort_by_key(|spot| {
            Vec::from_iter((0..blocks.len()).filter(|&at| blocks[at].contains(spot)))
        });
        order.extend(rest);
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        let mut stirred = || {
            let length = 40 + rng.random_range(0..2) + letters.len();
            let product =
                |product: Perm, _| compose(&product, &letters[rng.random_range(0..letters.len())]);
            (0..length).fold(identity(degree), product)
        };
        let leaders = (0..ChainBuilder::LEADERS).map(|_| stirred()).collect();
        let mut builder = ChainBuilder::new(order, leaders, quota)?;
        letters.iter().try_for_each(|letter| builder.add(letter.clone(), quota))?;
        let chain = builder.finish(quota)?;
        let slight =
            (0..is_cycled.len()).filter(|&o| !is_cycled[o]).flat_map(|o| search.slight_words(o));
        let slight = slight.take(64).map(|(element, word)| {
            (with_blocks(project(basis, &is_cycled, element), &blocks), word)
        });
        let slight: Vec<_> = slight.collect();
        let words = WordChain::of(&chain, alphabet, &letters, &slight, level, quota)?;
        Ok(Self { is_cycled, spots, blocks, chain, words })
    }

    /// A word after which only cycles of three are needed to take `contents` to the target.
    pub fn solve(
        &self,
        basis: &Basis,
        target: &Target,
        contents: &[u16],
        quota: &mut Quota<'_>,
    ) -> Result<Option<Word>, Stop> {
        let spans = &basis.places.spans;
        let residue = |orbit: usize| self.is_cycled[orbit].then(|| basis.residue(orbit, contents));
        let residues: Vec<Option<Residue>> = (0..spans.len()).map(residue).collect();
        let fits = |to: usize, from: usize| {
            let ((orbit, to), (_, from)) = (self.spots[to], self.spots[from]);
            let (span, goal) = (&spans[orbit], &target.orbits[orbit]);
            if let Some(residue) = residues[orbit] {
                let gain = Residue::numbered(from).minus(Residue::numbered(to), span.turns);
                return goal.matchings[residue.plus(gain, span.turns).number()].is_some();
            }
            let source = span.turned(from, span.turns - to % span.turns);
            goal.fits(to / span.turns, usize::from(contents[span.first + source]) - span.first)
        };
        let allows = |to: usize, from: usize| match to.checked_sub(self.spots.len()) {
            None => fits(to, from),
            Some(to) => {
                let sources = &self.blocks[from - self.spots.len()];
                self.blocks[to]
                    .iter()
                    .all(|&to| sources.iter().any(|&from| fits(to as usize, from as usize)))
            }
        };
        // The choosiest spots make the best bases.
        let order = |quota: &mut Quota<'_>| {
            quota.spend(4 * self.spots.len() * self.spots.len())?;
            let mut order = identity(self.spots.len());
            order.cold_sort_by_key(|&to| {
                let kin = || {
                    (0..self.spots.len())
                        .filter(|&from| self.spots[from].0 == self.spots[to as usize].0)
                };
                let allowed = kin().filter(|&from| allows(to as usize, from)).count();
                if allowed == kin().count() { usize::MAX } else { allowed }
            });
            order.extend(self.spots.len() as u32..self.chain.degree() as u32);
            Ok(order)
        };
        let perm = self.chain.find(&allows, order, quota)?;
        perm.map(|perm| self.words.word(&basis.alphabet, perm, quota)).transpose()
    }
}

fn project(basis: &Basis, is_cycled: &[bool], element: &[u16]) -> Perm {
    let mut perm = Perm::new();
    for (orbit, span) in basis.places.spans.iter().enumerate() {
        let first = perm.len();
        if is_cycled[orbit] {
            let gain = basis.residue(orbit, element);
            let sum = |number| Residue::numbered(number).plus(gain, span.turns).number();
            perm.extend((0..2 * span.turns).map(|number| (first + sum(number)) as u32));
        } else {
            let sources = element[span.places()].iter();
            perm.extend(sources.map(|&source| (first + usize::from(source) - span.first) as u32));
        }
    }
    perm
}

/// `perm`, and after its spots, what it does to the blocks.
fn with_blocks(mut perm: Perm, blocks: &[Vec<u32>]) -> Perm {
    let (first, mut start) = (perm.len(), 0);
    for system in blocks.chunk_by(|a, b| a.len() == b.len()) {
        let mut numbers = vec![0; first];
        system.iter().zip(first + start..).for_each(|(block, number)| {
            block.iter().for_each(|&spot| numbers[spot as usize] = number as u32)
        });
        perm.extend(Vec::from_iter(
            system.iter().map(|block| numbers[perm[block[0] as usize] as usize]),
        ));
        start += system.len();
    }
    perm
}

/// Ever coarser ways to part an orbit into blocks that each letter keeps together (Atkinson, 1975).
fn block_systems(
    letters: &[Perm],
    orbit: Range<usize>,
    quota: &mut Quota<'_>,
) -> Result<Vec<Vec<Vec<u32>>>, Stop> {
    let (mut systems, mut least) = (Vec::new(), identity(orbit.end));
    let size = |least: &[u32]| {
        least[orbit.clone()].iter().filter(|&&own| own as usize == orbit.start).count()
    };
    loop {
        let mut finest: Option<Perm> = None;
        for partner in
            orbit.clone().skip(1).filter(|&spot| least[spot] as usize == spot).take(MOST_PARTNERS)
        {
            let (mut sets, mut open) = (DisjointSets(least.clone()), vec![(orbit.start, partner)]);
            while let Some((a, b)) = open.pop() {
                if sets.least(a) != sets.least(b) {
                    quota.spend(8 * letters.len())?;
                    sets.join(a, b);
                    open.extend(letters.iter().map(|own| (own[a] as usize, own[b] as usize)));
                }
            }
            let own = sets.into_least();
            finest = finest.filter(|known| size(known) <= size(&own)).or(Some(own));
        }
        let Some(finest) = finest.filter(|own| size(own) < orbit.len()) else { return Ok(systems) };
        let mut spots = Vec::from_iter(orbit.start as u32..orbit.end as u32);
        spots.cold_sort_by_key(|&spot| finest[spot as usize]);
        systems.push(spots.chunks(size(&finest)).map(Vec::from).collect());
        least = finest;
    }
}
