//! The cycles of three that big cubes are solved with by hand. If two words move just one piece in
//! common, their commutator cycles three. Here one is a letter, and the other a letter after a setup.

use rand::prelude::*;

use super::super::alphabet::{Letter, Word};
use super::super::basis::Basis;
use super::super::element::support;
use super::pool::set_up;
use crate::resources::{Quota, Stop};

/// The places of a letter that are looked at, to tell which other it is most like.
const SAMPLE: usize = 24;

/// The first of the two words. It may also be two letters that together move all but a slice. They then
/// turn the puzzle, and the second word must be undone as it lies after that.
struct Outer {
    word: Word,
    /// For each letter, the one that does much the same after `word`; none if they are the same.
    twins: Vec<Letter>,
}

/// Hands `take` the place in common, the word, and whether that is sure to change only three slots.
pub(super) fn find(
    basis: &Basis,
    most_for_an_orbit: usize,
    rng: &mut impl Rng,
    quota: &mut Quota<'_>,
    mut take: impl FnMut(u16, Word, bool, &mut Quota<'_>) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let (alphabet, spans) = (&basis.alphabet, &basis.places.spans);
    let (outers, by_place) = outers(basis, quota)?;
    let mut pairs = Vec::new();
    for &core in &alphabet.narrow {
        quota.spend(4 * alphabet.narrow.len())?;
        let parts = |&&setup: &&Letter| {
            !alphabet.commute(alphabet.info(setup).root, alphabet.info(core).root)
        };
        let setups = alphabet.narrow.iter().filter(parts).map(std::slice::from_ref);
        pairs.extend(setups.chain([&[][..]]).map(|setup| (setup, core)));
    }
    pairs.shuffle(rng);
    let (mut taken, mut shared) = (vec![0; spans.len()], vec![(0, 0); outers.len()]);
    for (setup, core) in pairs {
        shared.fill((0, 0));
        let mut steps = outers.len();
        for &slot in &basis.moved[usize::from(core)] {
            let place =
                setup.first().map_or(slot, |&l| alphabet.info(l).sources[usize::from(slot)]);
            for &outer in &by_place[usize::from(place)] {
                shared[outer] = (shared[outer].0 + 1, place);
            }
            steps += 2 + by_place[usize::from(place)].len();
        }
        quota.spend(steps)?;
        for (Outer { word, twins }, &(_, place)) in
            outers.iter().zip(&shared).filter(|own| own.1.0 == 1)
        {
            let count = &mut taken[basis.places.orbit_of(place)];
            if *count < most_for_an_orbit {
                *count += 1;
                let inner = set_up(alphabet, setup, &[core]);
                let twin = |&letter: &Letter| *twins.get(usize::from(letter)).unwrap_or(&letter);
                let first = set_up(alphabet, word, &Vec::from_iter(inner.iter().map(twin)));
                take(
                    place,
                    alphabet.tidied(first.into_iter().chain(alphabet.undone(&inner))),
                    twins.is_empty(),
                    quota,
                )?;
            }
        }
    }
    Ok(())
}

/// With each place, the outer words in whose slice it is.
fn outers(basis: &Basis, quota: &mut Quota<'_>) -> Result<(Vec<Outer>, Vec<Vec<usize>>), Stop> {
    let (alphabet, mut outers) = (&basis.alphabet, Vec::new());
    let mut by_place = vec![Vec::new(); alphabet.places];
    for &letter in &alphabet.narrow {
        quota.spend(3 * alphabet.places)?;
        support(&alphabet.info(letter).sources)
            .for_each(|p| by_place[usize::from(p)].push(outers.len()));
        outers.push(Outer { word: vec![letter], twins: Vec::new() });
    }
    let size = |letter: Letter| basis.moved[usize::from(letter)].len();
    let wide =
        Vec::from_iter((0..alphabet.plain as Letter).filter(|&l| 8 * size(l) > basis.slots.len()));
    let widest_slice = alphabet
        .narrow
        .iter()
        .filter(|&&l| usize::from(l) >= alphabet.plain)
        .map(|&l| size(l))
        .max();
    for (&one, &other) in wide.iter().flat_map(|a| wide.iter().map(move |b| (a, b))) {
        quota.spend(4)?;
        let left = basis.slots.len().saturating_sub(size(one) + size(other));
        if one > other
            || !(1..=widest_slice.unwrap_or(0)).contains(&left)
            || !alphabet.commute(alphabet.info(one).root, alphabet.info(other).root)
        {
            continue;
        }
        quota.spend(SAMPLE * alphabet.narrow.len().pow(2) + 4 * alphabet.places)?;
        let (turn, mut twins) =
            (alphabet.element(&[one, other]), Vec::from_iter(alphabet.letters()));
        let back = super::super::element::inverse(&turn);
        let is_like = |letter: Letter, twin: Letter| {
            let (own, theirs) = (&alphabet.info(letter).sources, &alphabet.info(twin).sources);
            let sample = basis.moved[usize::from(letter)].iter().step_by(1 + size(letter) / SAMPLE);
            let agrees = |&&p: &&u16| {
                turn[usize::from(theirs[usize::from(back[usize::from(p)])])] == own[usize::from(p)]
            };
            size(twin) == size(letter) && 3 * sample.clone().filter(agrees).count() > sample.count()
        };
        let mut found = 0;
        for &letter in &alphabet.narrow {
            if let Some(&twin) = alphabet.narrow.iter().find(|&&twin| is_like(letter, twin)) {
                (twins[usize::from(letter)], found) = (twin, found + 1);
            }
        }
        if 4 * found > 3 * alphabet.narrow.len() {
            let still = (0..).zip(&turn).filter(|(place, from)| place == *from);
            still.for_each(|(place, _): (u16, _)| by_place[usize::from(place)].push(outers.len()));
            outers.push(Outer { word: vec![one, other], twins });
        }
    }
    Ok((outers, by_place))
}
