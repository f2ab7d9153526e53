//! One pattern of a goal, as the pieces of one start are to meet it.
//!
//! A piece is known by its *origin*: the place that it has in the start. Within an orbit, places count
//! from its first.

use super::basis::Basis;
use super::element::identity;
use crate::analysis::{Residue, Span};
use crate::puzzle::{State, Want};
use crate::resources::{Quota, Reservation, Stop};

#[derive(Debug)]
pub(super) struct Target {
    pub orbits: Vec<OrbitGoal>,
    /// For each place, the least that wants the same.
    pub looks: Vec<u16>,
    /// The wildcards that are left.
    pub spare: usize,
    _memory: Reservation,
}

impl Target {
    /// The inner error has the cells of a slot for which no piece is left.
    pub fn new(
        basis: &Basis,
        start: &State,
        pattern: &[Want],
        spare: usize,
        quota: &mut Quota<'_>,
    ) -> Result<Result<Self, Vec<usize>>, Stop> {
        let places = &basis.places;
        let bytes: usize = places.spans.iter().map(|span| span.slots * span.size()).sum();
        let (_memory, mut orbits) = (quota.budget.reserve(bytes as u64)?, Vec::new());
        for span in &places.spans {
            quota.spend(4 * span.size() * span.size())?;
            match OrbitGoal::new(*span, places.misfits(span, start, pattern)) {
                Ok(goal) => orbits.push(goal),
                Err(slot) => return Ok(Err(places.cells(span, slot).collect())),
            }
        }
        Ok(Ok(Self { orbits, looks: places.looks(pattern), spare, _memory }))
    }

    /// For each origin, the look of a place that it may go to.
    pub fn looks_of_the_start(&self) -> Vec<u16> {
        let mut looks = self.looks.clone();
        for OrbitGoal { span, matchings, .. } in &self.orbits {
            for (slot, &origin) in matchings.iter().flatten().take(1).flatten().enumerate() {
                for turn in 0..span.turns {
                    looks[span.first + span.turned(origin.into(), turn)] =
                        self.looks[span.first + slot * span.turns + turn];
                }
            }
        }
        looks
    }

    /// How many cells are wrong, if each place has what `contents` names.
    pub fn wrong_cells(&self, contents: &[u16]) -> usize {
        let wrong = |goal: &OrbitGoal| {
            let origins = contents[goal.span.places()].iter().step_by(goal.span.turns).enumerate();
            let misfit = |(slot, &origin)| goal.misfit(slot, usize::from(origin) - goal.span.first);
            origins.map(|slot| usize::from(misfit(slot))).sum::<usize>()
        };
        self.orbits.iter().map(wrong).sum()
    }
}

const NONE: u16 = u16::MAX;

/// For each slot, the origin that it is to get.
pub(super) type SlotMatching = Vec<u16>;

/// What a goal asks of one orbit, and the ways to give each of its slots a piece that fits.
#[derive(Debug)]
pub(super) struct OrbitGoal {
    pub span: Span,
    /// A row for each slot: how many of its cells would be wrong with each origin.
    misfits: Vec<u8>,
    /// Whether some slot takes more than one origin.
    pub has_choices: bool,
    /// A way for each residue that was found to have one.
    pub matchings: Vec<Option<SlotMatching>>,
}

impl OrbitGoal {
    /// The error is a slot for which no piece is left.
    pub fn new(span: Span, misfits: Vec<u8>) -> Result<Self, usize> {
        let has_choices = misfits.iter().filter(|&&count| count == 0).count() > span.slots;
        let mut this = Self { span, misfits, has_choices, matchings: vec![None; 2 * span.turns] };
        let first = this.assign(&identity(span.size()))?;
        let mut matchings = this.matchings.clone();
        let mut open = vec![(this.residue(&first), first)];
        while let Some((residue, way)) = open.pop() {
            if matchings[residue.number()].is_none() {
                let mut wanted: Vec<bool> = matchings.iter().map(Option::is_none).collect();
                wanted[residue.number()] = false;
                this.vary(&way, 0..span.slots, |gain, varied| {
                    let next = residue.plus(gain, span.turns);
                    if std::mem::take(&mut wanted[next.number()]) {
                        open.push((next, varied()));
                    }
                    !wanted.contains(&true)
                });
                matchings[residue.number()] = Some(way);
            }
        }
        this.matchings = matchings;
        Ok(this)
    }

    #[inline]
    pub fn misfit(&self, slot: usize, origin: usize) -> u8 {
        self.misfits[slot * self.span.size() + origin]
    }

    #[inline]
    pub fn fits(&self, slot: usize, origin: usize) -> bool {
        self.misfit(slot, origin) == 0
    }

    pub fn residue(&self, matching: &[u16]) -> Residue {
        self.span.residue(matching.iter().map(|&origin| origin.into()))
    }

    /// The turns of the piece with this origin at which it fits `slot`, as origins.
    fn fitting(&self, slot: usize, origin: u16) -> impl Iterator<Item = u16> {
        let turned = move |turns| match turns {
            0 => usize::from(origin),
            _ => self.span.turned(origin.into(), turns),
        };
        (0..self.span.turns).map(turned).filter(move |&o| self.fits(slot, o)).map(|o| o as u16)
    }

    /// Shows `visit` the ways that differ from `way` by turning the piece of one of `slots`, or by
    /// swapping it with another, each with what it adds to the residue. It stops once told to.
    pub fn vary(
        &self,
        way: &[u16],
        slots: impl Iterator<Item = usize>,
        mut visit: impl FnMut(Residue, &dyn Fn() -> SlotMatching) -> bool,
    ) {
        let turns = self.span.turns;
        for slot in slots.filter(|_| self.has_choices) {
            for other in 0..way.len() {
                for mine in self.fitting(slot, way[other]) {
                    let theirs = self.fitting(other, way[slot]).next();
                    let Some(theirs) =
                        theirs.map(|theirs| if other == slot { mine } else { theirs })
                    else {
                        break;
                    };
                    let turn = |origin: u16| usize::from(origin) % turns;
                    let mut twist = turns + turn(mine) - turn(way[slot]);
                    if other != slot {
                        twist += turns + turn(theirs) - turn(way[other]);
                    }
                    let varied = || {
                        let mut varied = way.to_vec();
                        (varied[slot], varied[other]) = (mine, theirs);
                        varied
                    };
                    if visit(Residue { odd: other != slot, twist: twist % turns }, &varied) {
                        return;
                    }
                }
            }
        }
    }

    /// A way that takes few cycles of three from `contents`, whatever its residue: pieces that fit
    /// stay, and the others form as many triangles as greed finds, and then short rounds.
    pub fn assign(&self, contents: &[u16]) -> Result<SlotMatching, usize> {
        let Span { slots, turns, .. } = self.span;
        let piece = |slot: usize| contents[slot * turns];
        let takes = |slot: usize, source: usize| self.fitting(slot, piece(source)).next().is_some();
        // For each slot, the one whose piece it gets; and the reverse.
        let (mut sources, mut takers) = (vec![NONE; slots], vec![NONE; slots]);
        let (mut wrong, mut round) = (Vec::new(), Vec::new());
        let mut close = |round: &[usize], sources: &mut [u16]| {
            for (&slot, &source) in round.iter().zip(round.iter().cycle().skip(1)) {
                (sources[slot], takers[source]) = (source as u16, slot as u16);
            }
        };
        for slot in 0..slots {
            if takes(slot, slot) { close(&[slot], &mut sources) } else { wrong.push(slot) }
        }
        let (mut starts, mut offers) = (vec![0; slots + 1], Vec::new());
        for slot in 0..slots {
            if sources[slot] == NONE {
                offers.extend(wrong.iter().copied().filter(|&source| takes(slot, source)));
            }
            starts[slot + 1] = offers.len();
        }
        let offered = |slot: usize| offers[starts[slot]..starts[slot + 1]].iter().copied();
        for &a in wrong.iter().filter(|_| self.has_choices && slots <= 256) {
            let is_free = |&slot: &usize| sources[slot] == NONE;
            let closing = |b| offered(b).filter(is_free).find(|&c| takes(c, a)).map(|c| [a, b, c]);
            if is_free(&a)
                && let Some(triangle) = offered(a).filter(is_free).find_map(closing)
            {
                close(&triangle, &mut sources);
            }
        }
        let mut is_walked = vec![false; slots];
        for &first in &wrong {
            let mut next = Some(first).filter(|&slot| sources[slot] == NONE && !is_walked[slot]);
            round.clear();
            while let Some(slot) = next {
                round.push(slot);
                is_walked[slot] = true;
                if takes(slot, first) {
                    close(&round, &mut sources);
                    break;
                }
                let is_free = |&source: &usize| sources[source] == NONE && !is_walked[source];
                let closes = |&source: &usize| round.len() % 2 == 0 && takes(source, first);
                next = offered(slot).filter(is_free).find(closes).or(offered(slot).find(is_free));
            }
        }
        for slot in wrong {
            if sources[slot] == NONE && !augment(slot, &mut sources, &mut takers, takes) {
                return Err(slot);
            }
        }
        let home = |slot: usize| self.fitting(slot, piece(sources[slot].into())).next().ok_or(slot);
        (0..slots).map(home).collect()
    }
}

/// Gives `first` a source, by the shortest chain of slots that each pass theirs on.
fn augment(
    first: usize,
    sources: &mut [u16],
    takers: &mut [u16],
    takes: impl Fn(usize, usize) -> bool,
) -> bool {
    let (mut claimants, mut open, mut done) = (vec![NONE; sources.len()], vec![first], 0);
    while let Some(&slot) = open.get(done) {
        done += 1;
        for mut source in (0..sources.len()).filter(|&source| takes(slot, source)) {
            if claimants[source] != NONE {
                continue;
            }
            claimants[source] = slot as u16;
            if takers[source] != NONE {
                open.push(takers[source].into());
                continue;
            }
            while source != usize::from(NONE) {
                takers[source] = claimants[source];
                let slot = usize::from(claimants[source]);
                source = std::mem::replace(&mut sources[slot], source as u16).into();
            }
            return true;
        }
    }
    false
}
