//! The steps that phases search with, and the subgroups that some of them generate.

use std::collections::HashSet;
use std::sync::OnceLock;

use num_traits::ToPrimitive;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::super::alphabet::{MoveAlphabet, Word};
use crate::perm::ColdSort;
use crate::perm::{
    Chain, ChainBuilder, DisjointSets, Factorisation, Perm, compose, identity, members,
};
use crate::resources::{Quota, Stop};

pub(super) const MOST_PLACES: usize = 192;
/// A dearer step counts as this many units.
const MOST_COST: u64 = 12;
/// What one count of cosets may take.
const COUNTING_STEPS: u64 = 1 << 27;
/// The random elements by which the size of an orbit is estimated.
pub(super) const SAMPLES: usize = 8192;

/// A bit for each step.
pub(super) type StepSet = u128;
/// For each place, the least place of its colour.
pub(super) type Colouring = Vec<u8>;
/// For each piece, by the place that is its home, where it is.
pub(super) type Positions = Vec<u8>;

/// A power of a root.
#[derive(Debug)]
pub(super) struct PhaseStep {
    /// For each place, the one to which its content goes.
    pub targets: [u8; 256],
    pub word: Word,
    pub root: usize,
    /// In units.
    pub cost: u8,
    pub inverse: usize,
}

impl PhaseStep {
    #[inline]
    pub fn apply(&self, positions: &mut [u8]) {
        positions.iter_mut().for_each(|place| *place = self.targets[usize::from(*place)]);
    }
}

/// The steps of a puzzle, and what its goal tells apart.
#[derive(Debug)]
pub(super) struct StepSpace {
    pub steps: Vec<PhaseStep>,
    /// Places of one colour want the same.
    pub looks: Colouring,
    /// Places of one colour are turns of one slot.
    pub slots: Colouring,
    /// For each step, those that commute with it.
    pub commuting: Vec<StepSet>,
}

impl StepSpace {
    pub fn fits(alphabet: &MoveAlphabet) -> bool {
        let steps = alphabet.plain_roots().map(|(_, order)| usize::try_from(order - 1).ok());
        alphabet.places <= MOST_PLACES
            && steps.sum::<Option<usize>>().is_some_and(|all| all <= StepSet::BITS as usize)
    }

    /// `None` unless the puzzle [fits](Self::fits).
    pub fn new(alphabet: &MoveAlphabet, slots: &[u16], looks: &[u16]) -> Option<Self> {
        let mut steps = Self::fits(alphabet).then(Vec::new)?;
        for (root, order) in alphabet.plain_roots() {
            for exponent in 1..order {
                let (mut word, mut targets) = (Word::new(), [0; 256]);
                alphabet.spell(root, exponent, &mut word);
                let sources = alphabet.element(&word).into_iter();
                sources.zip(0..).for_each(|(source, place)| targets[usize::from(source)] = place);
                let cost = alphabet.cost(&word).div_ceil(alphabet.unit()).min(MOST_COST) as u8;
                let inverse = (steps.len() as i32 + order - 2 * exponent) as usize;
                steps.push(PhaseStep { targets, word, root, cost, inverse });
            }
        }
        let commuting = |own: &PhaseStep| {
            set_of(steps.iter().map(|other| alphabet.commute(own.root, other.root)))
        };
        let slot = |place| slots[slots.partition_point(|&first| first <= place) - 1] as u8;
        Some(Self {
            commuting: steps.iter().map(commuting).collect(),
            looks: looks.iter().map(|&look| look as u8).collect(),
            slots: (0..looks.len() as u16).map(slot).collect(),
            steps,
        })
    }

    pub fn places(&self) -> usize {
        self.looks.len()
    }

    pub fn all(&self) -> StepSet {
        set_of(self.steps.iter().map(|_| true))
    }

    /// For each place, whether no other wants the same.
    pub fn distinct(&self) -> Vec<bool> {
        let sizes = sizes(&self.looks);
        self.looks.iter().map(|&look| sizes[usize::from(look)] == 1).collect()
    }

    pub fn is_solved(&self, positions: &[u8]) -> bool {
        positions.iter().zip(&self.looks).all(|(&at, &look)| self.looks[usize::from(at)] == look)
    }

    /// The orbits of the group that `set` generates.
    pub fn orbits(&self, set: StepSet) -> Colouring {
        let alone = Vec::from_iter(0..self.places() as u8);
        members(set).fold(alone, |colours, step| merged(&colours, &self.steps[step].targets))
    }

    /// That group, as it acts on `places`, which it must keep together. They are numbered in that order.
    pub fn chain(&self, set: StepSet, places: &[u8], quota: &mut Quota<'_>) -> Result<Chain, Stop> {
        let (mut numbers, rng) = ([0; 256], &mut ChaCha8Rng::seed_from_u64(0));
        places.iter().zip(0..).for_each(|(&place, number)| numbers[usize::from(place)] = number);
        let own = |step: usize| {
            let target = |&place: &u8| self.steps[step].targets[usize::from(place)];
            debug_assert!(places.iter().all(|place| places.contains(&target(place))));
            places.iter().map(|place| numbers[usize::from(target(place))]).collect()
        };
        let (generators, mut order) =
            (Vec::from_iter(members(set).map(own)), identity(places.len()));
        // With the distinct pieces placed first, little is left to backtrack over.
        let distinct = self.distinct();
        order.cold_sort_by_key(|&number| !distinct[usize::from(places[number as usize])]);
        let mut stirred = || {
            let factors = (0..60 + rng.random_range(0..2)).filter_map(|_| generators.choose(rng));
            factors.fold(identity(places.len()), |product, next: &Perm| compose(&product, next))
        };
        let leaders = (0..ChainBuilder::LEADERS).map(|_| stirred()).collect();
        let mut builder = ChainBuilder::new(order, leaders, quota)?;
        generators.into_iter().try_for_each(|generator| builder.add(generator, quota))?;
        builder.finish(quota)
    }

    /// About the bits that a unit of cost can settle with the steps of `set`.
    pub fn rate(&self, set: StepSet) -> f64 {
        let roots: HashSet<usize> = members(set).map(|step| self.steps[step].root).collect();
        let pairs: u32 = members(set).map(|step| (self.commuting[step] & set).count_ones()).sum();
        // A root never follows itself, and two that commute come in one order.
        let commuting = f64::from(pairs) / f64::from(set.count_ones()).powi(2);
        let share = (1.0 - 0.5 * commuting - 0.5 / roots.len() as f64).max(0.3);
        let total = |rate: f64| {
            members(set).map(|s| (-rate * f64::from(self.steps[s].cost)).exp2()).sum::<f64>()
        };
        let (mut low, mut high) = (0.1, 10.0);
        for _ in 0..10 {
            let middle = f64::midpoint(low, high);
            (low, high) = if share * total(middle) > 1.0 { (middle, high) } else { (low, middle) };
        }
        high
    }
}

#[derive(Debug)]
pub(super) struct Subgroup {
    pub set: StepSet,
    pub chain: Chain,
    samples: OnceLock<Vec<u8>>,
}

impl Subgroup {
    pub fn new(space: &StepSpace, set: StepSet, quota: &mut Quota<'_>) -> Result<Self, Stop> {
        let chain = space.chain(set, &Vec::from_iter(0..space.places() as u8), quota)?;
        Ok(Self { set, chain, samples: OnceLock::new() })
    }

    /// The binary logarithm of the arrangements that it makes of a colouring; too high if they are
    /// slow to count.
    pub fn bits(&self, colours: &[u8], quota: &mut Quota<'_>) -> Result<f64, Stop> {
        let (mut tally, own) = (Factorisation::default(), &mut quota.with_steps(COUNTING_STEPS));
        let result = self.chain.count_cosets(&|a, b| colours[a] == colours[b], &mut tally, own);
        quota.spend((COUNTING_STEPS - own.left()) as usize)?;
        match result {
            Err(Stop::Spent) => Ok(self.chain.orbit_sizes().map(|n| (n as f64).log2()).sum()),
            _ => result.map(|()| tally.value().to_f64().unwrap_or(f64::MAX).log2()),
        }
    }

    /// Random elements, each as the positions to which it takes the pieces.
    pub fn samples(&self) -> impl Iterator<Item = &[u8]> + Clone {
        let draw = || {
            let rng = &mut ChaCha8Rng::seed_from_u64(0);
            let factors: Vec<Perm> = (0..64).map(|_| self.chain.random(rng)).collect();
            let (mut product, mut all) = (Vec::from_iter(0..self.chain.degree() as u8), Vec::new());
            for _ in 0..SAMPLES {
                let factor = &factors[rng.random_range(0..factors.len())];
                product.iter_mut().for_each(|place| *place = factor[usize::from(*place)] as u8);
                all.extend(&product);
            }
            all
        };
        self.samples.get_or_init(draw).chunks(self.chain.degree())
    }
}

/// The finest colouring that `colours` refines, and in which each place has the colour of its `other`.
pub(super) fn merged(colours: &[u8], others: &[u8]) -> Colouring {
    let mut sets = DisjointSets(colours.iter().map(|&least| least.into()).collect());
    for (place, (&own, &other)) in colours.iter().zip(others).enumerate() {
        debug_assert!(usize::from(own) <= place && colours[usize::from(own)] == own);
        if own != colours[usize::from(other)] {
            sets.join(own.into(), colours[usize::from(other)].into());
        }
    }
    sets.into_least().into_iter().map(|least| least as u8).collect()
}

/// For each colour, its places.
pub(super) fn sizes(colours: &[u8]) -> Vec<u8> {
    let mut sizes = vec![0; colours.len()];
    colours.iter().for_each(|&colour| sizes[usize::from(colour)] += 1);
    sizes
}

/// The places of each colour.
pub(super) fn classes(colours: &[u8]) -> Vec<Vec<u8>> {
    let mut classes = vec![Vec::new(); colours.len()];
    colours.iter().zip(0..).for_each(|(&colour, place)| classes[usize::from(colour)].push(place));
    classes.retain(|class| !class.is_empty());
    classes
}

pub(super) fn set_of(marks: impl Iterator<Item = bool>) -> StepSet {
    marks.enumerate().fold(0, |set, (at, is_in)| set | StepSet::from(is_in) << at)
}
