//! The ever wider filters of one perimeter, and what each would cost.
//!
//! The stored body (`perimeter1`) is the 64-bit words of a filter, and then the states that it was given.

use super::Perimeter;
use super::fill::{fill, working_bytes};
use super::reduction::Reduction;
use crate::error::Result;
use crate::heuristic::pdb::OrbitAbstraction;
use crate::resources::{Activity, Deadline, Halt};
use crate::runtime::{ByteBlock, as_atomic};
use crate::search::ida::permutation::descent::MoveSet;
use crate::search::ida::permutation::goal_tables::GoalTables;
use crate::search::ida::permutation::series::{TO_LOAD, patience};
use crate::space::outline::{Outline, OutlineSymmetry};
use crate::table::Key;

/// The bits for each state that a filter is given, the most that fit. About one other state in 200
/// passes at 16 bits; and one in 12 at 3 bits, if half of those given are repeats.
const BITS: [u8; 4] = [16, 6, 4, 3];
/// The first of those is only for filters of at most so many states.
const FEW_STATES: f64 = 2e7;
/// A smaller filter is filled about as fast as it is found.
const WORTH_SAVING: f64 = 2e6;
/// In steps: entering a state, and more for each block of it.
const TO_ENTER: (f64, f64) = (5.0, 15.0);
/// With so many states, translating the address of each takes as long again.
const UNMAPPED_STATES: f64 = 2e9;
/// Beyond so many codes of slots of moves, the rows for looking ahead would miss the caches.
const MOST_ROWS: usize = 1 << 16;
/// With fewer classes of states, the widest perimeter would be most of a quotient.
const LEAST_QUOTIENT: f64 = 1e11;

#[derive(Debug)]
pub(in crate::search::ida::permutation) struct PerimeterSeries {
    pub perimeter: Perimeter,
    /// The radii still to come, each with the number of sequences within it.
    radii: Vec<(u32, f64)>,
    /// The sequences within the last radius, and the states that its filter was given.
    last: (f64, f64),
    /// The power to which the growth of the former is raised, where rules forbid some of them.
    legality: f64,
    /// The filters that are kept in the cache.
    pub keys: Vec<Key>,
}

/// A filter that could be built or loaded.
pub(in crate::search::ida::permutation) struct FilterOffer {
    pub radius: u32,
    /// About as many as it would be given.
    pub states: f64,
    /// In steps.
    pub cost: f64,
    /// For each of those states; and the size of all, or of the file that has them.
    bits: u8,
    bytes: f64,
    key: Option<Key>,
}

impl PerimeterSeries {
    /// The plain one; and that of the quotient in which each move's square is idle, if that pays.
    pub fn all(target: &GoalTables, symmetries: &[OutlineSymmetry]) -> Result<Vec<Self>, Halt> {
        let mut all = vec![Self::new(target, symmetries, None)?];
        if Self::can_look_ahead(&target.outline) {
            let (quotient, size) = OrbitAbstraction::by_squares(&target.outline);
            let merges =
                quotient.iter().zip(&target.outline.orbits).any(|(a, b)| a.looks != b.looks);
            if merges && size >= LEAST_QUOTIENT * all[0].symmetries() as f64 {
                let series = Self::new(target, symmetries, Some(&quotient))?;
                // It takes a second look-up of each state that passes, so it must spare many.
                let twins = series.perimeter.twins().unwrap_or_default();
                all.extend(twins.iter().all(|set| 3 * set < 2 * twins.len()).then_some(series));
            }
        }
        Ok(all)
    }

    /// Whether a quotient could. Each move must cost as much, and a state as much as its inverse.
    pub fn can_look_ahead(outline: &Outline) -> bool {
        let codes = outline.orbits.iter().map(|orbit| orbit.slots.len() * orbit.looks.len());
        outline.moves.len() <= u64::BITS as usize
            && outline.moves.len() * codes.sum::<usize>() <= MOST_ROWS
            && outline.moves.iter().all(|step| step.cost == 1)
            && outline.rules.is_empty()
            && outline.orbits.iter().all(|orbit| outline.can_invert(orbit))
            && outline.is_reversible()
    }

    pub fn new(
        target: &GoalTables,
        symmetries: &[OutlineSymmetry],
        quotient: Option<&[OrbitAbstraction]>,
    ) -> Result<Self, Halt> {
        let GoalTables { outline, move_set, context, .. } = target;
        let quotient = quotient.map(|quotient| (quotient, &move_set.automaton));
        let reduction = Reduction::new(outline, symmetries, quotient, &context.budget)?;
        Ok(Self {
            perimeter: Perimeter { reduction: reduction.into(), filters: Vec::new() },
            radii: target.backward().automaton.counts(|step| outline.moves[step].cost),
            last: (1.0, outline.goals.len() as f64),
            legality: 1.0,
            keys: Vec::new(),
        })
    }

    pub fn symmetries(&self) -> usize {
        self.perimeter.reduction.symmetries.len()
    }

    /// The radii to come, each with about the states that its filter would be given.
    fn forecast(&self) -> impl Iterator<Item = (u32, f64)> {
        let states = |sequences: f64| self.last.1 * (sequences / self.last.0).powf(self.legality);
        self.radii.iter().map(move |&(radius, sequences)| (radius, states(sequences)))
    }

    /// The filters to come, for as long as they fit in memory together.
    pub fn offers(&self, target: &GoalTables) -> impl Iterator<Item = FilterOffer> {
        let (GoalTables { outline, context, .. }, mut taken) = (target, 0.0);
        let blocks = (outline.width() / size_of::<ByteBlock>()) as f64;
        let to_enter = (TO_ENTER.0 + TO_ENTER.1 * blocks) * MoveSet::slowness(outline);
        self.forecast().map_while(move |(radius, states)| {
            let offer = |bits: u8| {
                let is_saved = states >= WORTH_SAVING && outline.rules.is_empty();
                let key = is_saved.then(|| self.key(target, radius, bits));
                let stored = key.as_ref().and_then(|key| context.store.size(key));
                let bytes = stored.map_or(states * f64::from(bits) / 8.0, |bytes| bytes as f64);
                let is_known = stored.is_some() || key.iter().any(|k| context.store.is_damaged(k));
                let cost = bytes * TO_LOAD
                    + if is_known {
                        0.0
                    } else {
                        states * to_enter * (1.0 + (states / UNMAPPED_STATES).min(1.0))
                    };
                (is_known, FilterOffer { radius, states, cost, bits, bytes, key })
            };
            let fits = |(_, offer): &(bool, FilterOffer)| {
                let bytes = (taken + 1.01 * offer.bytes) as u64;
                context.budget.allows(bytes.saturating_add(working_bytes(target, states)))
            };
            let sizes = BITS[usize::from(states > FEW_STATES)..].iter().map(|&bits| offer(bits));
            let (_, offer) = sizes.filter(fits).min_by_key(|(is_known, _)| !is_known)?;
            taken += offer.bytes;
            Some(offer)
        })
    }

    fn key(&self, GoalTables { outline, .. }: &GoalTables, radius: u32, bits: u8) -> Key {
        let shapes = outline.orbits.iter().flat_map(|o| [o.slots.end, o.turns, o.kinds]);
        let counts = [self.symmetries(), outline.moves.len(), outline.orbits.len()];
        let numbers = counts.into_iter().chain(shapes).map(|number| number as u32);
        let numbers =
            numbers.chain([radius, bits.into()]).chain(outline.moves.iter().map(|m| m.cost));
        let mut content = Vec::from_iter(numbers.flat_map(u32::to_le_bytes));
        let sources = outline.moves.iter().flat_map(|step| &step.sources);
        content.extend(sources.flat_map(|&(source, turns)| [source, turns]));
        content.extend(self.perimeter.reduction.content());
        content.extend(outline.goals.concat());
        Key { kind: "perimeter1", content }
    }

    /// Adds the next filter, and says how saving it went. After a lack of memory, it offers no more.
    pub fn widen(
        &mut self,
        target: &GoalTables,
        deadline: Deadline<'_>,
    ) -> Result<Result<()>, Halt> {
        let offer = self.offers(target).next().ok_or(Halt::Memory);
        let saved = offer.and_then(|offer| self.add(offer, target, deadline));
        if matches!(saved, Err(Halt::Memory)) {
            self.radii.clear();
        }
        saved
    }

    /// Adds the first filter, and those of fewer than so many `states`. None of them is saved.
    pub fn widen_to(
        &mut self,
        states: f64,
        target: &GoalTables,
        deadline: Deadline<'_>,
    ) -> Result<(), Halt> {
        while self.perimeter.filters.is_empty()
            || self.forecast().next().is_some_and(|next| next.1 < states)
        {
            drop(self.widen(target, deadline)?);
        }
        Ok(())
    }

    pub fn add(
        &mut self,
        FilterOffer { radius, states, cost, bits, key, .. }: FilterOffer,
        target: &GoalTables,
        deadline: Deadline<'_>,
    ) -> Result<Result<()>, Halt> {
        let GoalTables { outline, context, name, .. } = target;
        let (store, mut saved) = (&context.store, Ok(()));
        let stored = key.as_ref().map(|key| {
            store.load_or_claim(key, patience(cost), deadline, || {
                let body = store.load(key, &context.budget, &context.threads, deadline)?;
                Ok(body.filter(|body| body.len() > 1))
            })
        });
        let body = match stored.transpose()? {
            Some(Ok(body)) => body,
            claim => {
                deadline.control.report(Activity::BuildingTables, u64::from(radius) * outline.unit);
                let length = ((states * f64::from(bits) / 64.0) as usize).max(512);
                let mut body = context.budget.zeroed::<u64>(length.saturating_add(1))?;
                let (words, reduction) =
                    (as_atomic(&mut body[..length]), &self.perimeter.reduction);
                body[length] = fill(words, (radius, states), reduction, target, deadline)?;
                if let Some(Err(claim)) = claim {
                    let description = format!("{name}: {}", self.description(target, radius));
                    saved = store.save(&claim, &description, &body);
                }
                body
            }
        };
        self.last = (self.radii.remove(0).1, body[body.len() - 1] as f64);
        if self.last.0 > 100.0 && !outline.rules.is_empty() {
            self.legality = (self.last.1 / outline.goals.len() as f64).ln() / self.last.0.ln();
        }
        self.perimeter.filters.push((radius, body.into()));
        self.keys.extend(key);
        Ok(saved)
    }

    /// The description of its widest filter.
    pub fn widest(&self, target: &GoalTables) -> String {
        self.description(target, self.perimeter.beyond().saturating_sub(1))
    }

    /// Of the filter of this radius, for people.
    pub fn description(&self, target: &GoalTables, radius: u32) -> String {
        let radius = u64::from(radius) * target.outline.unit;
        let goal = match self.perimeter.twins() {
            Some(_) => "the subgroup of squared moves",
            None => "the goal",
        };
        match self.symmetries() {
            1 => format!("the states within {radius} of {goal}"),
            count => format!("the states within {radius} of {goal}, reduced by {count} symmetries"),
        }
    }
}
