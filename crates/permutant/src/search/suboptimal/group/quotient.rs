//! What cycles of three cannot mend: the other orbits, and the parity and twist sum of those that
//! have cycles. Its points are *spots*.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::alphabet::Word;
use super::basis::Basis;
use super::cycles::CycleSearch;
use super::minkwitz::WordChain;
use super::target::Target;
use crate::analysis::Residue;
use crate::perm::{Chain, ChainBuilder, Perm, compose, identity};
use crate::resources::{Quota, Stop};

#[derive(Debug)]
pub(super) struct Quotient {
    /// For each orbit, whether only its residue matters here.
    is_cycled: Vec<bool>,
    /// For each spot, its orbit, and its place there or its residue.
    spots: Vec<(usize, usize)>,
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
        let _memory = quota.budget.reserve((4 * spots.len() * alphabet.infos.len()) as u64)?;
        let mut letters = Vec::new();
        for info in &alphabet.infos {
            quota.spend(8 * alphabet.places)?;
            letters.push(project(basis, &is_cycled, &info.sources));
        }
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        let mut stirred = || {
            let length = 40 + rng.random_range(0..2) + letters.len();
            let product =
                |product: Perm, _| compose(&product, &letters[rng.random_range(0..letters.len())]);
            (0..length).fold(identity(spots.len()), product)
        };
        let leaders = (0..ChainBuilder::LEADERS).map(|_| stirred()).collect();
        let mut builder = ChainBuilder::new(identity(spots.len()), leaders, quota)?;
        letters.iter().try_for_each(|letter| builder.add(letter.clone(), quota))?;
        let chain = builder.finish(quota)?;
        let slight =
            (0..is_cycled.len()).filter(|&o| !is_cycled[o]).flat_map(|o| search.slight_words(o));
        let slight =
            slight.take(64).map(|(element, word)| (project(basis, &is_cycled, element), word));
        let slight: Vec<_> = slight.collect();
        let words = WordChain::of(&chain, alphabet, &letters, &slight, level, quota)?;
        Ok(Self { is_cycled, spots, chain, words })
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
        let allows = |to: usize, from: usize| {
            let ((orbit, to), (_, from)) = (self.spots[to], self.spots[from]);
            let (span, goal) = (&spans[orbit], &target.orbits[orbit]);
            if let Some(residue) = residues[orbit] {
                let gain = Residue::numbered(from).minus(Residue::numbered(to), span.turns);
                return goal.matchings[residue.plus(gain, span.turns).number()].is_some();
            }
            let source = span.turned(from, span.turns - to % span.turns);
            goal.fits(to / span.turns, usize::from(contents[span.first + source]) - span.first)
        };
        // The choosiest spots make the best bases.
        let order = |quota: &mut Quota<'_>| {
            quota.spend(4 * self.spots.len() * self.spots.len())?;
            let mut order = identity(self.spots.len());
            order.sort_by_cached_key(|&to| {
                let kin = || {
                    (0..self.spots.len())
                        .filter(|&from| self.spots[from].0 == self.spots[to as usize].0)
                };
                let allowed = kin().filter(|&from| allows(to as usize, from)).count();
                if allowed == kin().count() { usize::MAX } else { allowed }
            });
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
