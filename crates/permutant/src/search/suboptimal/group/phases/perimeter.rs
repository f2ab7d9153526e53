//! The perimeter of a phase: for each radius, a Bloom filter of the values within so much of its end.
//! It sees all the coordinates at once, where a pruning table sees two.

use hashbrown::HashSet;

use super::super::element::scatter;
use super::layout::MOST_COORDINATES;
use super::phase::{Phase, Stride, Values};
use super::subgroups::{StepSet, set_of};
use crate::perm::members;
use crate::resources::{Quota, Stop};

/// More would take a short run too long to load.
const MOST_STATES: f64 = 2e7;
/// The widest filter has between these many times the entries of the largest table, and at most this share of the phase.
const TIMES_THE_TABLE: [f64; 2] = [0.5, 5.0];
const MOST_SHARE: f64 = 1.0 / 32.0;
/// So many of the nearest values are listed. The search goes on depth first from those.
const LISTED: usize = 1 << 12;
/// About this share of the words that go on from there lead to new values. Those from one are added in one go.
const NEW: f64 = 0.6;
const MOST_WORDS: f64 = 1e5;
/// For each state of the widest filter, and of the others.
const BITS: [f64; 2] = [8.0, 16.0];
const LEAST_LENGTH: usize = 256;
/// The words before the lengths of the filters: the listed value that the fill has got to, and the number of filters.
const HEAD: usize = 2;

/// A hash is the sum of the values times these.
pub(super) const FACTORS: [u64; MOST_COORDINATES] = {
    let (mut factors, mut at) = ([0; MOST_COORDINATES], 0);
    while at < MOST_COORDINATES {
        factors[at] = scatter(2000 + at as u64) | 1;
        at += 1;
    }
    factors
};

/// The word of `filter` for a hash, and the bits there that stand for it.
#[inline(always)]
pub(super) fn address(filter: &[u32], hash: u64) -> (usize, u32) {
    let bit = |shift: u32| 1_u32.wrapping_shl((hash >> shift) as u32);
    ((((hash >> 32) * filter.len() as u64) >> 32) as usize, bit(17) | bit(22) | bit(27))
}

#[inline(always)]
fn hash(values: impl Iterator<Item = u32>) -> u64 {
    let terms = values.zip(FACTORS).map(|(value, factor)| factor.wrapping_mul(value.into()));
    terms.fold(0, u64::wrapping_add)
}

/// By radius.
pub(super) fn filters(body: &[u32]) -> Vec<&[u32]> {
    let (lengths, mut words) = body[HEAD..].split_at(body[1] as usize);
    lengths.iter().filter_map(|&length| words.split_off(..length as usize)).collect()
}

/// Fills `body`, or goes on with it. It gets no filters where they would tell little more than the tables.
pub(super) fn fill(
    phase: &Phase<'_>,
    body: &mut Vec<u32>,
    quota: &mut Quota<'_>,
) -> Result<(), Stop> {
    // A draft does not keep the list, so making it must not use up the steps until the next draft.
    let layers = nearest(phase, &mut quota.with_steps(u64::MAX))?;
    let lengths = lengths(phase, &layers);
    let size = HEAD + lengths.len() + lengths.iter().sum::<usize>();
    let _memory = quota.budget.reserve(4 * size as u64)?;
    body.resize(size, 0);
    let (head, mut words) = body.split_at_mut(HEAD + lengths.len());
    head[1] = lengths.len() as u32;
    head[HEAD..].iter_mut().zip(&lengths).for_each(|(word, &length)| *word = length as u32);
    let mut filters = Vec::from_iter(lengths.iter().filter_map(|&own| words.split_off_mut(..own)));
    let listed =
        layers.iter().enumerate().flat_map(|(cost, all)| all.iter().map(move |own| (cost, own)));
    // The writes have a loop of their own, so that they overlap.
    let mut hashes = vec![Vec::new(); filters.len()];
    for (cost, values) in listed.skip(head[0] as usize).take_while(|_| !lengths.is_empty()) {
        hashes[cost].push(hash(values.iter().copied()));
        follow(phase, (values, cost), leaving(phase, cost, layers.len()), &mut hashes);
        for (radius, filter) in filters.iter_mut().enumerate() {
            for &hash in hashes[..=radius].iter().flatten() {
                let (word, bits) = address(filter, hash);
                filter[word] |= bits;
            }
        }
        head[0] += 1;
        quota.spend(12 * hashes.iter_mut().map(|own| own.drain(..).len()).sum::<usize>())?;
    }
    Ok(())
}

/// The strides that take a value of this `cost` beyond so many `layers`.
fn leaving(phase: &Phase<'_>, cost: usize, layers: usize) -> StepSet {
    set_of(phase.strides.iter().map(|own| cost + usize::from(own.cost_back) >= layers))
}

/// Adds to `hashes`, by their costs, what the words that start with one of `allowed` make of some values.
fn follow(
    phase: &Phase<'_>,
    (values, cost): (&Values, usize),
    allowed: StepSet,
    hashes: &mut [Vec<u64>],
) {
    for at in members(allowed) {
        let (stride, coordinates) = (&phase.strides[at], 0..phase.moves.len());
        let cost = cost + usize::from(stride.cost_back);
        if let Some(own) = hashes.get_mut(cost) {
            own.push(hash(coordinates.map(|own| phase.value_after(values, at, own))));
        }
        if cost + 1 < hashes.len() {
            follow(phase, (&phase.after(values, at), cost), stride.followers, hashes);
        }
    }
}

/// Whole layers by cost, until they have [`LISTED`] values. Empty if the goals alone are more.
fn nearest(phase: &Phase<'_>, quota: &mut Quota<'_>) -> Result<Vec<Vec<Values>>, Stop> {
    let (mut layers, mut seen) = (vec![vec![Values::default()]], HashSet::new());
    let _memory =
        quota.budget.reserve((3 * LISTED * phase.strides.len() * size_of::<Values>()) as u64)?;
    seen.insert(Values::default());
    let mut done = 0;
    while let Some(&goal) = layers[0].get(done) {
        if done == LISTED {
            return Ok(Vec::new());
        }
        let idle = (0..phase.strides.len()).filter(|&at| phase.strides[at].is_idle);
        layers[0].extend(idle.map(|at| phase.after(&goal, at)).filter(|&own| seen.insert(own)));
        done += 1;
    }
    while seen.len() < LISTED && layers.len() < u8::MAX.into() {
        let mut layer = Vec::new();
        for (at, stride) in phase.strides.iter().enumerate() {
            let Some(cost) = layers.len().checked_sub(stride.cost_back.into()) else { continue };
            quota.spend(40 * layers[cost].len())?;
            let next = layers[cost].iter().map(|values| phase.after(values, at));
            layer.extend(next.filter(|&own| seen.insert(own)));
        }
        layers.push(layer);
    }
    Ok(layers)
}

/// The length of each filter. It goes by the words that the fill will follow, which also bounds its work.
fn lengths(phase: &Phase<'_>, layers: &[Vec<Values>]) -> Vec<usize> {
    let within = |radius| layers[..=radius].iter().map(Vec::len).sum::<usize>() as f64;
    let mut counts = Vec::from_iter((0..layers.len()).map(within));
    let Some(listed) = counts.last().copied() else { return Vec::new() };
    let table = phase.tables.iter().map(|own| own.entries.len()).max().unwrap_or(0) as f64;
    let [least, most] = TIMES_THE_TABLE.map(|times| times * table);
    let most = most.min(MOST_STATES).min(MOST_SHARE * table * phase.layout.untold.exp2());
    // By the most that they may cost, and by their first stride.
    let mut words: Vec<Vec<f64>> = Vec::new();
    let starting =
        |words: &[f64], firsts: StepSet| members(firsts).map(|at| words[at]).sum::<f64>();
    for radius in 0..u8::MAX.into() {
        let after = |own: &Stride| match usize::checked_sub(radius, own.cost_back.into()) {
            Some(rest) => 1.0 + starting(&words[rest], own.followers),
            None => 0.0,
        };
        words.push(phase.strides.iter().map(after).collect());
        if radius >= layers.len() {
            let from =
                |cost: usize| starting(&words[radius - cost], leaving(phase, cost, layers.len()));
            let all: f64 =
                layers.iter().enumerate().map(|(cost, own)| own.len() as f64 * from(cost)).sum();
            if listed + NEW * all > most || (0..layers.len()).any(|cost| from(cost) > MOST_WORDS) {
                break;
            }
            counts.push(listed + NEW * all);
        }
    }
    let last = counts[counts.len() - 1];
    let length =
        |&count: &f64| LEAST_LENGTH.max((count * BITS[usize::from(count < last)] / 32.0) as usize);
    counts.iter().filter(|_| (least..=most).contains(&last)).map(length).collect()
}
