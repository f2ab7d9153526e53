//! Counts broken adjacencies (Helmert's gap bound, 2010), where the moves have any to count.
//!
//! It looks for a set of pairs of places that every move maps onto itself, but for a few. A pair is
//! broken if it holds pieces that no pair holds in a goal, and a move can mend only those few.

use std::collections::BTreeSet;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::perm::{PointPair, adjacencies, pair_image as image, parted_and_joined};
use crate::space::outline::Outline;

/// Two places, the lower first. The place after the last stands for one that nothing moves.
type PlacePair = (u8, u8);

/// The state as the code at each place.
pub(crate) type Contents = [u8; 256];

#[derive(Debug)]
pub(crate) struct Gaps {
    pairs: Vec<PlacePair>,
    /// The most pairs that one move breaks up.
    mended: u32,
    /// For each move, the pairs that it breaks up, and those that it brings together.
    changes: Vec<[Vec<PlacePair>; 2]>,
    /// For each move and place, where its content comes from.
    sources: Vec<Vec<u8>>,
    /// For each two codes, 1 if a pair that holds them is broken.
    broken: Vec<[u8; 256]>,
}

impl Gaps {
    /// `None` unless some set of pairs can give a bound of `least` or more.
    pub fn of(outline: &Outline, least: usize) -> Option<Self> {
        let places: usize = outline.orbits.iter().map(|o| o.slots.len() * o.turns).sum();
        let fixed = u16::from(u8::try_from(places).ok()?);
        let with_fixed =
            |step| outline.on_places(step).into_iter().map(|p| p as u16).chain([fixed]).collect();
        let sources: Vec<Vec<u16>> = outline.moves.iter().map(with_fixed).collect();
        let (mut pairs, most) = adjacencies(&sources, outline.orbits.first()?.turns as u16..fixed);
        if pairs.is_empty() || pairs.len() / most < least {
            return None;
        }
        complete(&mut pairs, &sources, most);
        let mut broken = vec![[1; 256]; 256];
        for goal in outline.goals.iter().map(|goal| Self::contents(outline, goal)) {
            for (a, b) in pairs.iter().map(|&(a, b)| (goal[usize::from(a)], goal[usize::from(b)])) {
                broken[usize::from(a)][usize::from(b)] = 0;
                broken[usize::from(b)][usize::from(a)] = 0;
            }
        }
        let narrow =
            |pairs: Vec<PointPair>| pairs.iter().map(|&(a, b)| (a as u8, b as u8)).collect();
        let changes =
            sources.iter().map(|step| parted_and_joined(&pairs, step).map(narrow)).collect();
        let pairs = narrow(pairs.into_iter().collect());
        let sources = sources.iter().map(|step| step.iter().map(|&p| p as u8).collect()).collect();
        let gaps = Self { pairs, mended: most as u32, changes, sources, broken };
        // Pairs that no move parts are never broken, so the test is a scramble.
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        let scramble = |contents, _| gaps.moved(rng.random_range(0..gaps.sources.len()), &contents);
        let scrambled = (0..20 * places).fold(Self::contents(outline, &outline.goals[0]), scramble);
        (4 * gaps.bound(gaps.broken(&scrambled)) as usize >= 3 * least).then_some(gaps)
    }

    /// There are no more codes than places, so the last code is free for the fixed place.
    pub fn contents(outline: &Outline, state: &[u8]) -> Contents {
        let (mut contents, mut place, mut first) = ([u8::MAX; 256], 0, 0);
        for orbit in &outline.orbits {
            for &code in &state[orbit.slots.clone()] {
                for turn in 0..orbit.turns {
                    contents[place] =
                        first + orbit.looks[usize::from(orbit.turned(code, turn as u8))];
                    place += 1;
                }
            }
            first += orbit.looks.len() as u8;
        }
        contents
    }

    #[inline]
    fn count(&self, pairs: &[PlacePair], contents: &Contents) -> u32 {
        let code = |place: u8| usize::from(contents[usize::from(place)]);
        pairs.iter().map(|&(a, b)| u32::from(self.broken[code(a)][code(b)])).sum()
    }

    pub fn broken(&self, contents: &Contents) -> u32 {
        self.count(&self.pairs, contents)
    }

    /// How many pairs will be broken after a move, if `broken` are before it.
    #[inline]
    pub fn broken_after(&self, step: usize, contents: &Contents, broken: u32) -> u32 {
        let [parted, joined] = &self.changes[step];
        broken + self.count(joined, contents) - self.count(parted, contents)
    }

    pub fn moved(&self, step: usize, contents: &Contents) -> Contents {
        let mut moved = *contents;
        moved
            .iter_mut()
            .zip(&self.sources[step])
            .for_each(|(code, &source)| *code = contents[usize::from(source)]);
        moved
    }

    /// The moves needed to mend so many pairs.
    #[inline]
    pub fn bound(&self, broken: u32) -> u32 {
        if self.mended == 1 { broken } else { broken.div_ceil(self.mended) }
    }
}

/// Adds the pairs that come free: with them, still no move parts more than `most`. Those that moves
/// make of the others come first, and then those with the fixed place.
fn complete(pairs: &mut BTreeSet<PointPair>, sources: &[Vec<u16>], most: usize) {
    let fixed = (sources[0].len() - 1) as u16;
    let lost_by = |step: &Vec<u16>| -> Vec<PointPair> {
        pairs.iter().map(|&pair| image(step, pair)).filter(|pair| !pairs.contains(pair)).collect()
    };
    let mut lost: Vec<Vec<PointPair>> = sources.iter().map(lost_by).collect();
    let mut untried: Vec<PointPair> = (0..fixed).rev().map(|place| (place, fixed)).collect();
    untried.extend(lost.iter().flatten().copied().collect::<BTreeSet<_>>());
    while let Some(pair) = untried.pop() {
        let loses =
            |step: &Vec<u16>| Some(image(step, pair)).filter(|i| *i != pair && !pairs.contains(i));
        let is_free = |(step, lost): (&Vec<u16>, &Vec<PointPair>)| {
            lost.len() < most || lost.contains(&pair) || loses(step).is_none()
        };
        if !pairs.contains(&pair) && sources.iter().zip(&lost).all(is_free) {
            for (step, lost) in sources.iter().zip(&mut lost) {
                lost.retain(|&other| other != pair);
                lost.extend(loses(step));
                untried.extend(loses(step));
            }
            pairs.insert(pair);
        }
    }
}
