//! Elements of the group: for each place, the one whose content it gets.

use num_integer::Integer;

pub(super) type Element = Vec<u16>;

pub(super) fn identity(places: usize) -> Element {
    (0..places as u16).collect()
}

/// `first`, and then `second`.
pub(super) fn then(first: &[u16], second: &[u16]) -> Element {
    second.iter().map(|&place| first[usize::from(place)]).collect()
}

pub(super) fn inverse(element: &[u16]) -> Element {
    let mut inverse = vec![0; element.len()];
    element.iter().zip(0..).for_each(|(&source, place)| inverse[usize::from(source)] = place);
    inverse
}

/// The places that change.
pub(super) fn support(element: &[u16]) -> impl Iterator<Item = u16> {
    element.iter().zip(0..).filter(|&(&source, place)| source != place).map(|(_, place)| place)
}

fn for_each_cycle(element: &[u16], mut visit: impl FnMut(&[u16])) {
    let (mut seen, mut cycle) = (vec![false; element.len()], Vec::new());
    for mut place in support(element) {
        while !std::mem::replace(&mut seen[usize::from(place)], true) {
            cycle.push(place);
            place = element[usize::from(place)];
        }
        if !cycle.is_empty() {
            visit(&cycle);
            cycle.clear();
        }
    }
}

/// Each once, in order, and without 1.
pub(super) fn cycle_lengths(element: &[u16]) -> Vec<u64> {
    let mut lengths = Vec::new();
    for_each_cycle(element, |cycle| lengths.push(cycle.len() as u64));
    lengths.sort_unstable();
    lengths.dedup();
    lengths
}

/// `u64::MAX` if it is more.
pub(super) fn order(element: &[u16]) -> u64 {
    let grown = |order: u64, length: &u64| order.checked_mul(length / order.gcd(length));
    cycle_lengths(element).iter().try_fold(1, grown).unwrap_or(u64::MAX)
}

pub(super) fn power(element: &[u16], exponent: usize) -> Element {
    let mut power = identity(element.len());
    for_each_cycle(element, |cycle| {
        let sources = cycle.iter().cycle().skip(exponent % cycle.len());
        cycle.iter().zip(sources).for_each(|(&place, &source)| power[usize::from(place)] = source);
    });
    power
}

/// A number for `index` that looks random, and is the same everywhere.
#[inline]
pub(super) const fn scatter(index: u64) -> u64 {
    let stirred = index.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let stirred = (stirred ^ (stirred >> 31)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    stirred ^ (stirred >> 29)
}
