//! Splits the colouring of a subgroup into coarser ones with few arrangements each, which can be
//! numbered and moved by tables.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::super::element::scatter;
use super::subgroups::{PhaseStep, StepSet, members};
use crate::analysis::Span;
use crate::perm::ColdSort;
use crate::resources::{Quota, Stop};

/// Two coordinates of this size make the largest table.
pub(super) const WANTED_VALUES: usize = 3000;
const MOST_VALUES: usize = u16::MAX as usize;
pub(super) const MOST_COORDINATES: usize = 8;

/// The arrangements of a colouring. Value 0 is the colouring itself.
#[derive(Clone, Debug)]
pub(super) struct PhaseCoordinate {
    /// For each origin; 0 where it does not matter.
    pub colours: Vec<u16>,
    /// For each value. A clash would only cost solutions, as each is checked.
    pub keys: Vec<u64>,
    /// A row for each value, with the value after each step of the phase.
    pub next: Vec<u16>,
    pub orbits: Vec<usize>,
}

/// The steps that one phase may make: those of `set`.
#[derive(Clone, Copy)]
pub(super) struct PhaseSteps<'a> {
    pub steps: &'a [PhaseStep],
    pub set: StepSet,
}

pub(super) fn weights(places: usize) -> Vec<u64> {
    (0..places as u64).map(scatter).collect()
}

#[inline]
pub(super) fn key(weights: &[u64], colours: impl Iterator<Item = u16>) -> u64 {
    let terms =
        weights.iter().zip(colours).map(|(weight, colour)| weight.wrapping_mul(colour.into()));
    terms.fold(0, u64::wrapping_add)
}

impl PhaseCoordinate {
    /// `None` if there are more than `most` values.
    fn new(
        PhaseSteps { steps, set }: PhaseSteps<'_>,
        colours: Vec<u16>,
        orbits: Vec<usize>,
        most: usize,
        quota: &mut Quota<'_>,
    ) -> Result<Option<Self>, Stop> {
        let (places, weights) = (colours.len(), weights(colours.len()));
        let _memory = quota.budget.reserve((most * (2 * places + 300)) as u64)?;
        let mut keys = vec![key(&weights, colours.iter().copied())];
        let (mut values, mut states) = (HashMap::from([(keys[0], 0u16)]), colours.clone());
        let (mut next, mut done, mut moved) = (Vec::new(), 0, Vec::new());
        while done < keys.len() {
            quota.spend(set.count_ones() as usize * (2 * places + 30))?;
            for step in members(set) {
                let state = &states[done * places..][..places];
                moved.clear();
                moved.extend(steps[step].sources.iter().map(|&source| state[usize::from(source)]));
                let key = key(&weights, moved.iter().copied());
                next.push(*values.entry(key).or_insert_with(|| {
                    states.extend(&moved);
                    keys.push(key);
                    (keys.len() - 1) as u16
                }));
                if keys.len() > most {
                    return Ok(None);
                }
            }
            done += 1;
        }
        Ok(Some(Self { colours, keys, next, orbits }))
    }

    pub fn values(&self) -> usize {
        self.keys.len()
    }

    fn joined(
        &self,
        other: &Self,
        phase: PhaseSteps<'_>,
        quota: &mut Quota<'_>,
    ) -> Result<Option<Self>, Stop> {
        let mut orbits = [&self.orbits[..], &other.orbits].concat();
        orbits.sort_unstable();
        orbits.dedup();
        Self::new(phase, refined(&self.colours, &other.colours), orbits, WANTED_VALUES, quota)
    }
}

/// The colouring that tells apart what either does.
fn refined(one: &[u16], other: &[u16]) -> Vec<u16> {
    let mut known = HashMap::from([((0, 0), 0)]);
    let colour = |(&a, &b): (&u16, &u16)| {
        let count = known.len() as u16;
        *known.entry((a, b)).or_insert(count)
    };
    one.iter().zip(other).map(colour).collect()
}

/// Coordinates that are all 0 only where the steps of `phase` have restored `colouring`. `None` if
/// they would be too many or too large.
pub(super) fn coordinates(
    phase: PhaseSteps<'_>,
    spans: &[Span],
    colouring: &[u16],
    quota: &mut Quota<'_>,
) -> Result<Option<Vec<PhaseCoordinate>>, Stop> {
    let mut chosen: Vec<PhaseCoordinate> = Vec::new();
    for (orbit, span) in spans.iter().enumerate() {
        let Some(parts) = parts(phase, orbit, span, colouring, quota)? else { return Ok(None) };
        let first = chosen.len();
        'parts: for part in parts {
            for earlier in &mut chosen[first..] {
                if let Some(joined) = earlier.joined(&part, phase, quota)? {
                    *earlier = joined;
                    continue 'parts;
                }
            }
            chosen.push(part);
        }
    }
    loop {
        chosen.cold_sort_by_key(|coordinate| Reverse(coordinate.values()));
        let [.., one, other] = &chosen[..] else { break };
        let Some(joined) = one.joined(other, phase, quota)? else { break };
        chosen.truncate(chosen.len() - 2);
        chosen.push(joined);
    }
    Ok((1..=MOST_COORDINATES).contains(&chosen.len()).then_some(chosen))
}

/// The smallest sets of one or two colours that together tell apart all the colours of one orbit.
fn parts(
    phase: PhaseSteps<'_>,
    orbit: usize,
    span: &Span,
    colouring: &[u16],
    quota: &mut Quota<'_>,
) -> Result<Option<Vec<PhaseCoordinate>>, Stop> {
    let colours: Vec<u16> =
        span.places().map(|p| p as u16).filter(|&p| colouring[usize::from(p)] == p).collect();
    let pairs = colours.iter().flat_map(|&a| colours.iter().map(move |&b| (a, b)));
    let sets: Vec<_> = pairs.filter(|(a, b)| a == b || (a < b && colours.len() <= 8)).collect();
    // What the phase cannot change is known from the start.
    let mut known = super::subgroups::colouring(phase.steps, phase.set);
    let count = |colours: &[u16]| {
        std::collections::HashSet::<&u16>::from_iter(&colours[span.places()]).len()
    };
    let (mut parts, mut offered) = (Vec::new(), Vec::new());
    for most in [WANTED_VALUES, MOST_VALUES] {
        for &(a, b) in &sets {
            let marks: Vec<u16> = colouring.iter().map(|&c| u16::from(c == a || c == b)).collect();
            if count(&refined(&known, &marks)) > count(&known) {
                offered.extend(PhaseCoordinate::new(phase, marks, vec![orbit], most, quota)?);
            }
        }
        offered.cold_sort_by_key(|part| part.values());
        for part in offered.drain(..) {
            // Where some places of a piece are, tells where its others are.
            let finer = (0..span.turns).fold(known.clone(), |finer, turns| {
                let turned = |place: usize| match span.places().contains(&place) {
                    true => part.colours[span.first + span.turned(place - span.first, turns)],
                    false => 0,
                };
                refined(&finer, &(0..colouring.len()).map(turned).collect::<Vec<_>>())
            });
            if count(&finer) > count(&known) {
                known = finer;
                parts.push(part);
            }
        }
        if count(&known) >= colours.len() {
            return Ok(Some(parts));
        }
    }
    Ok(None)
}
