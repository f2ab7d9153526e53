//! How far one orbit is from solved, in cycles of three, and which cycles bring it nearer.
//!
//! Each piece has a home, so the pieces form *rounds*. Unless their `need` is 0, some cycle lowers it,
//! and so insertion always ends.

use std::cell::OnceCell;
use std::cmp::Reverse;

use rand::prelude::*;

use super::super::cycles::Triple;
use super::super::element::{inverse, scatter};
use super::super::target::{OrbitGoal, SlotMatching};
use crate::perm::ColdSort;

/// The gains that may be worked out for one list.
const MOST_TRIPLES: usize = 4000;
const LONGEST_LIST: usize = 120;

/// Where a slot is in its round.
#[derive(Clone, Copy, Debug, Default)]
struct Seat {
    round: u16,
    position: u16,
    /// The turn at which the walk round passes it.
    turn: u16,
}

#[derive(Debug)]
pub(crate) struct Sorting<'a> {
    goal: &'a OrbitGoal,
    prices: &'a Prices,
    /// For each place, the origin that it has.
    contents: Vec<u16>,
    matching: SlotMatching,
    seats: Vec<Seat>,
    /// The length and the twist of each.
    rounds: Vec<(u16, u16)>,
    /// The slots that are not solved, round by round.
    unsolved: Vec<u16>,
    pub need: u32,
    pub forecast: f32,
    pub wrong_cells: usize,
    pub hash: u64,
    list: OnceCell<(Vec<(Triple, f32)>, bool)>,
}

impl<'a> Sorting<'a> {
    /// `matching` must have the residue of `contents`. A better one is taken if it is found.
    pub fn new(
        goal: &'a OrbitGoal,
        prices: &'a Prices,
        contents: Vec<u16>,
        matching: SlotMatching,
    ) -> Self {
        let given = Self::with_matching(goal, prices, contents, matching);
        let other = (goal.has_choices && given.need > 0).then(|| given.reassigned()).flatten();
        other.filter(|other| other.need <= given.need).unwrap_or(given)
    }

    fn reassigned(&self) -> Option<Self> {
        let (goal, turns) = (self.goal, self.goal.span.turns);
        let sorting =
            |matching| Self::with_matching(goal, self.prices, self.contents.clone(), matching);
        let greedy = sorting(goal.assign(&self.contents).ok()?);
        let lacking = goal.residue(&self.matching).minus(goal.residue(&greedy.matching), turns);
        if lacking.number() == 0 {
            return Some(greedy);
        }
        // A round of even length, or a twisted one, takes up the change at no cost.
        let is_loose = |&slot: &usize| {
            let (length, twist) = greedy.rounds[usize::from(greedy.seats[slot].round)];
            if lacking.odd { length % 2 == 0 } else { twist != 0 }
        };
        let (slots, mut mended) = (0..goal.span.slots, None);
        goal.vary(&greedy.matching, slots.clone().filter(is_loose).chain(slots), |gain, varied| {
            mended = (gain == lacking).then(varied);
            mended.is_some()
        });
        mended.map(sorting)
    }

    fn with_matching(
        goal: &'a OrbitGoal,
        prices: &'a Prices,
        contents: Vec<u16>,
        matching: SlotMatching,
    ) -> Self {
        let (span, places) = (goal.span, inverse(&contents));
        let mut seats = vec![Seat { round: u16::MAX, ..Seat::default() }; span.slots];
        let (mut rounds, mut unsolved) = (Vec::new(), Vec::new());
        let (mut total, mut forecast, mut wrong_cells, mut hash) = (0, 0.0, 0, 0u64);
        for first in 0..span.slots {
            let origin = usize::from(contents[first * span.turns]);
            wrong_cells += usize::from(goal.misfit(first, origin));
            forecast += if goal.fits(first, origin) { 0.0 } else { prices.wrong };
            hash = scatter(hash ^ origin as u64);
            // The walk goes from each place to the one that has what it wants.
            let (mut slot, mut turn, before) = (first, 0, unsolved.len());
            while seats[slot].round == u16::MAX {
                let position = (unsolved.len() - before) as u16;
                seats[slot] = Seat { round: rounds.len() as u16, position, turn: turn as u16 };
                unsolved.push(slot as u16);
                let source = usize::from(places[usize::from(matching[slot])]);
                (slot, turn) = match span.turns {
                    1 => (source, 0),
                    turns => (source / turns, (source + turn) % turns),
                };
            }
            let length = unsolved.len() - before;
            if length > 0 {
                rounds.push((length as u16, turn as u16));
                total += need(length, turn != 0);
                forecast += prices.rounds[length][usize::from(turn != 0)];
                if length == 1 && turn == 0 {
                    unsolved.pop();
                }
            }
        }
        let list = OnceCell::new();
        let need = total;
        Self {
            goal,
            prices,
            contents,
            matching,
            seats,
            rounds,
            unsolved,
            need,
            forecast,
            wrong_cells,
            hash,
            list,
        }
    }

    pub fn after(&self, triple: Triple) -> Self {
        let mut contents = self.contents.clone();
        for turns in 0..self.goal.span.turns {
            let [a, b, c] = triple.map(|place| self.goal.span.turned(place.into(), turns));
            (contents[a], contents[b], contents[c]) = (contents[b], contents[c], contents[a]);
        }
        Self::new(self.goal, self.prices, contents, self.matching.clone())
    }

    #[inline]
    fn split(&self, place: u16) -> (usize, usize) {
        match self.goal.span.turns {
            1 => (place.into(), 0),
            turns => ((place / turns as u16).into(), (place % turns as u16).into()),
        }
    }

    /// By how much the cycle would lower the forecast, if it seems to lower the need.
    #[inline]
    pub fn gain(&self, triple: Triple) -> Option<f32> {
        let parts = triple.map(|place| self.split(place));
        if !self.goal.has_choices {
            return self.gain_in_rounds(parts);
        }
        let mut fitted = 0;
        for (at, &(slot, turn)) in parts.iter().enumerate() {
            let fits = |place: u16| {
                let origin = self.contents[usize::from(place)].into();
                let turns = self.goal.span.turns;
                self.goal.fits(
                    slot,
                    if turn == 0 { origin } else { self.goal.span.turned(origin, turns - turn) },
                )
            };
            fitted += i32::from(fits(triple[(at + 1) % 3])) - i32::from(fits(triple[at]));
        }
        let in_rounds = match fitted {
            2.. => self.prices.fitting[fitted as usize - 2],
            _ if fitted < 1 && self.unsolved.len() > 8 => return None,
            _ => self.gain_in_rounds(parts)?,
        };
        Some(in_rounds + fitted as f32 * self.prices.wrong)
    }

    /// The cycle cuts the rounds at three slots, and joins the pieces otherwise.
    fn gain_in_rounds(&self, parts: [(usize, usize); 3]) -> Option<f32> {
        let turns = self.goal.span.turns;
        let seats = parts.map(|(slot, _)| self.seats[slot]);
        let rounds = seats.map(|seat| self.rounds[usize::from(seat.round)]);
        if rounds.iter().filter(|&&round| round == (1, 0)).count() > 1 {
            return None;
        }
        let (mut lowered, mut gain) = (0, 0.0);
        let mut count = |length: usize, twist: usize, sign: i32| {
            let is_twisted = turns > 1 && !twist.is_multiple_of(turns);
            lowered += sign * need(length, is_twisted) as i32;
            gain += sign as f32 * self.prices.rounds[length][usize::from(is_twisted)];
        };
        // From each of the three to the next on its round: which that is, how far, and the twist.
        let arcs: [_; 3] = std::array::from_fn(|from| {
            let (seat, (length, twist)) = (seats[from], rounds[from]);
            let (mut to, mut steps) = (from, length);
            for other in (0..3).filter(|&other| other != from && seats[other].round == seat.round) {
                let ahead = seats[other].position.wrapping_sub(seat.position);
                let ahead = ahead.min(ahead.wrapping_add(length));
                (to, steps) = if ahead < steps { (other, ahead) } else { (to, steps) };
            }
            if seats[..from].iter().all(|earlier| earlier.round != seat.round) {
                count(length.into(), twist.into(), 1);
            }
            let height = |at: usize| turns + parts[at].1 - usize::from(seats[at].turn);
            let wrap = if seats[to].position <= seat.position { twist.into() } else { 0 };
            (to, usize::from(steps), 2 * turns + height(from) - height(to) + wrap)
        });
        let mut is_seen = [false; 3];
        for mut at in 0..3 {
            let (mut length, mut twist) = (0, 0);
            while !std::mem::replace(&mut is_seen[at], true) {
                let (to, steps, turn) = arcs[at];
                // What one place had, the one before it has now.
                (at, length, twist) = ((to + 2) % 3, length + steps, twist + turn);
            }
            if length > 0 {
                count(length, twist, -1);
            }
        }
        (lowered > 0).then_some(gain)
    }

    /// Cycles with their gains, among them one that is sure to lower the need; and whether they
    /// are nearly all that would. With `is_long`, there are more of them.
    pub fn list(&self, is_long: bool, rng: &mut impl Rng) -> &(Vec<(Triple, f32)>, bool) {
        self.list.get_or_init(|| {
            let (span, mut list) = (self.goal.span, Vec::new());
            let fits = |count: usize| count.pow(3) * span.turns.pow(2) / 3 <= MOST_TRIPLES;
            let mut slots = self.unsolved.clone();
            // A long round goes first, as any three of its slots in a row will do.
            let longest = (0..slots.len()).rev().max_by_key(|&at| {
                self.rounds[usize::from(self.seats[usize::from(slots[at])].round)].0
            });
            slots.rotate_left(longest.unwrap_or(0));
            slots.truncate(
                (5..).take_while(|&count| fits(count) && count <= 14).last().unwrap_or(5).max(5),
            );
            let is_whole = slots.len() == self.unsolved.len();
            let chosen = slots.len();
            if is_whole && (chosen <= 4 || self.goal.has_choices) {
                let solved = (0..span.slots as u16).filter(|slot| !self.unsolved.contains(slot));
                slots.extend(solved.take(256));
            }
            let places =
                |slot: u16| (0..span.turns as u16).map(move |turn| slot * span.turns as u16 + turn);
            for (first, second) in (0..chosen).flat_map(|b| (0..b).map(move |a| (a, b))) {
                let a = slots[first] * span.turns as u16;
                for b in places(slots[second]) {
                    for c in slots[second + 1..].iter().flat_map(|&slot| places(slot)) {
                        let gains =
                            [[a, b, c], [a, c, b]].map(|triple| Some((triple, self.gain(triple)?)));
                        list.extend(gains.into_iter().flatten());
                    }
                }
            }
            let is_all = is_whole && list.len() <= LONGEST_LIST;
            list.shuffle(rng);
            list.truncate(if is_whole || is_long { LONGEST_LIST } else { LONGEST_LIST / 8 });
            (list, is_all)
        })
    }

    /// A cycle that lowers the need under the matching as it is, which must not be 0.
    pub fn sure_cycle(&self) -> Triple {
        let (span, seat) = (self.goal.span, |slot: u16| self.seats[usize::from(slot)]);
        let length = |slot: u16| self.rounds[usize::from(seat(slot).round)].0;
        let mut slots = self.unsolved.clone();
        slots.cold_sort_by_key(|&slot| Reverse(length(slot)));
        slots.truncate(5);
        slots.extend((0..span.slots as u16).find(|slot| !self.unsolved.contains(slot)));
        let places = |slot: u16| (0..span.turns).map(move |turn| (usize::from(slot), turn));
        let all: Vec<_> = slots.into_iter().flat_map(places).collect();
        let pairs = all.iter().filter(|a| a.1 == 0).flat_map(|a| all.iter().map(move |b| (a, b)));
        let triples = pairs.flat_map(|(&a, &b)| all.iter().map(move |&c| [a, b, c]));
        let mut triples = triples.filter(|[a, b, c]| a.0 != b.0 && b.0 != c.0 && a.0 != c.0);
        let found = triples.find(|&parts| self.gain_in_rounds(parts).is_some());
        let found = found.expect("the residue is zero, so some cycle lowers the need");
        found.map(|(slot, turn)| (slot * span.turns + turn) as u16)
    }
}

/// In quarters of a cycle. A cycle can solve two pieces of a round, or all of a round of three.
fn need(length: usize, is_twisted: bool) -> u32 {
    let length = length as u32;
    match (length % 2, is_twisted) {
        (0, _) => 2 * length,
        (_, true) => 2 * length + 1,
        (_, false) => 2 * (length - 1),
    }
}

/// What insertion is forecast to cost, in units.
#[derive(Debug)]
pub(crate) struct Prices {
    /// For each length of a round, untwisted and twisted.
    pub rounds: Vec<[f32; 2]>,
    /// For each slot whose piece does not fit.
    pub wrong: f32,
    /// For the cycles that fit two pieces, and three.
    pub fitting: [f32; 2],
}

impl Prices {
    /// `base` is the cost of the cheapest cycle.
    pub fn new(goal: &OrbitGoal, base: f32) -> Self {
        // The shares are fitted on cubes and globes, whose solutions hardly depend on them. There is
        // `ease` in a long round, as it can be taken apart in many ways, some of them cheap.
        let shares = if goal.has_choices { [0.4, 0.25, 0.0] } else { [0.9, 0.0, 0.1] };
        let [cycle, wrong, ease] = shares.map(|share| share * base);
        let price = |length: usize, is_twisted| {
            let cycles = need(length, is_twisted) as f32 / 4.0;
            cycle * cycles - ease * (cycles - 1.0).max(0.0) * (length.clamp(1, 100) as f32).ln()
        };
        let rounds =
            (0..=goal.span.slots).map(|length| [price(length, false), price(length, true)]);
        Self { rounds: rounds.collect(), wrong, fitting: [0.75 * cycle, cycle] }
    }
}
