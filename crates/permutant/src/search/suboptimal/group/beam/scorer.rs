//! What steers the beam: a score for each piece in each slot, and one for each two pieces that lie
//! side by side but do not in the goal.

use std::collections::BTreeSet;

use super::super::Basis;
use super::super::aim::Aim;
use super::super::alphabet::Letter;
use super::super::element::scatter;
use super::super::target::Target;
use crate::perm::{adjacencies, parted_and_joined};
use crate::resources::{Quota, Reservation, Stop};

type Pair = (u16, u16);

/// An orbit whose places times moves are more gets no adjacencies and no distances.
const MOST_ARROWS: usize = 1 << 19;

/// Pairs of places that most moves keep together.
#[derive(Debug)]
pub(crate) struct Adjacency {
    pairs: Vec<Pair>,
    /// For each move, the pairs that it parts, and those that it joins.
    changes: Vec<[Vec<Pair>; 2]>,
}

impl Adjacency {
    pub fn of(basis: &Basis, quota: &mut Quota<'_>) -> Result<Self, Stop> {
        let (alphabet, mut all) = (&basis.alphabet, BTreeSet::new());
        for (span, movers) in basis.places.spans.iter().zip(&basis.movers) {
            if span.slots < 8
                || span.size() * movers.len() > MOST_ARROWS / 2
                || basis.places.spans.len() > 32
            {
                continue;
            }
            quota.spend(400 * span.size() * movers.len())?;
            let first = span.first as u16;
            let own = |&letter: &Letter| {
                alphabet.glyph(letter).sources[span.places()]
                    .iter()
                    .map(|place| place - first)
                    .collect()
            };
            let moves: Vec<Vec<u16>> = movers.iter().map(own).collect();
            let (pairs, most) = adjacencies(&moves, span.turns as u16..span.size() as u16);
            if pairs.len() >= 3 * most {
                all.extend(pairs.into_iter().map(|(a, b)| (a + first, b + first)));
            }
        }
        let glyphs = &alphabet.glyphs[..alphabet.plain];
        let changes = glyphs.iter().map(|glyph| parted_and_joined(&all, &glyph.sources)).collect();
        Ok(Self { pairs: all.into_iter().collect(), changes })
    }

    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }
}

/// The weights of a piece that does not fit, of the moves that would take it to where it does, and
/// of two that should not lie side by side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ScoreWeights {
    pub wrong: f32,
    pub distance: f32,
    pub gap: f32,
}

#[derive(Debug)]
pub(crate) struct Scorer<'a> {
    adjacency: &'a Adjacency,
    /// For each origin, where its rows start, less the first place of its orbit.
    rows: Vec<usize>,
    /// By origin and place.
    placed: Vec<u16>,
    /// By two origins.
    paired: Vec<u8>,
    gap: i32,
    /// For each origin, a number that it shares with those that look the same.
    pub looks: Vec<u64>,
    /// For each move, the slots that it changes, each with its source; none if only gaps count.
    changes: Vec<Vec<Pair>>,
    _memory: Reservation,
}

impl<'a> Scorer<'a> {
    /// The score of a weight of 1.
    pub const ONE: f32 = 128.0;

    pub fn new(
        basis: &Basis,
        adjacency: &'a Adjacency,
        (target, weighting): (&Target, ScoreWeights),
        quota: &mut Quota<'_>,
    ) -> Result<Self, Stop> {
        let entries: usize = basis.places.spans.iter().map(|span| span.size().pow(2)).sum();
        let changed = |letter: usize| {
            let sources = &basis.alphabet.glyphs[letter].sources;
            let changes = basis.slots.iter().map(|&slot| (slot, sources[usize::from(slot)]));
            changes
                .filter(|(slot, source)| {
                    slot != source && weighting.wrong + weighting.distance > 0.0
                })
                .collect()
        };
        let mut this = Self {
            _memory: quota
                .budget
                .reserve((4 * entries + 4 * basis.alphabet.plain * basis.slots.len()) as u64)?,
            adjacency,
            rows: Vec::new(),
            placed: Vec::with_capacity(entries),
            paired: Vec::with_capacity(entries),
            gap: (weighting.gap * Self::ONE) as i32,
            looks: Vec::new(),
            changes: (0..basis.alphabet.plain).map(changed).collect(),
        };
        for (orbit, aim) in target.aims.iter().enumerate() {
            quota.spend(10 * aim.span.size().pow(2))?;
            let size = aim.span.size();
            this.rows.extend(
                (0..size).map(|o| (this.placed.len() + o * size).wrapping_sub(aim.span.first)),
            );
            let look = |origin| {
                (0..aim.span.slots).fold(orbit as u64, |look, slot| {
                    let turned = |turns| aim.fits(slot, aim.span.turned(origin, turns));
                    (0..aim.span.turns).filter(|&turns| turned(turns)).fold(look, |look, turns| {
                        scatter(look ^ (slot * aim.span.turns + turns) as u64)
                    })
                })
            };
            this.looks.extend((0..size).map(look));
            this.add_placed(basis, orbit, aim, weighting, quota)?;
            this.add_paired(aim);
        }
        Ok(this)
    }

    fn add_placed(
        &mut self,
        basis: &Basis,
        orbit: usize,
        aim: &Aim,
        weighting: ScoreWeights,
        quota: &mut Quota<'_>,
    ) -> Result<(), Stop> {
        let (span, movers, mut distances) = (&aim.span, &basis.movers[orbit], Vec::new());
        let is_far =
            weighting.distance > 0.0 && span.size().pow(2) * movers.len() <= 200 * MOST_ARROWS;
        for origin in 0..span.size() {
            let fits = |&place: &usize| {
                aim.fits(place / span.turns, span.turned(origin, span.turns - place % span.turns))
            };
            let mut open: Vec<usize> = (0..span.size()).filter(fits).collect();
            let (mut row, mut done) = (vec![0u16; span.size()], 0);
            open.iter().for_each(|&place| row[place] = 1);
            while let Some(&place) = open.get(done).filter(|_| is_far && open.len() < row.len()) {
                quota.spend(3 * movers.len())?;
                for glyph in movers.iter().map(|&letter| basis.alphabet.glyph(letter)) {
                    let source = usize::from(glyph.sources[span.first + place]) - span.first;
                    if row[source] == 0 {
                        row[source] = row[place] + 1;
                        open.push(source);
                    }
                }
                done += 1;
            }
            distances.extend(row.into_iter().map(|count| count.checked_sub(1).unwrap_or(1)));
        }
        let mean = distances.iter().map(|&d| f64::from(d)).sum::<f64>() / distances.len() as f64;
        let step = weighting.distance / mean.max(0.1) as f32;
        let score = |distance: u16| {
            weighting.wrong * f32::from(distance.min(1)) + step * f32::from(distance)
        };
        self.placed.extend(distances.into_iter().map(|d| (Self::ONE * score(d)).ceil() as u16));
        Ok(())
    }

    fn add_paired(&mut self, aim: &Aim) {
        let (span, start) = (&aim.span, self.paired.len());
        self.paired.resize(start + span.size().pow(2), 1);
        let takers = |place: u16| {
            let (slot, turn) = (
                (place as usize - span.first) / span.turns,
                (place as usize - span.first) % span.turns,
            );
            let fitting = (0..span.size()).filter(move |&origin| aim.fits(slot, origin));
            fitting.map(move |origin| span.turned(origin, turn)).collect::<Vec<_>>()
        };
        let own = self.adjacency.pairs.iter().filter(|pair| span.places().contains(&pair.0.into()));
        for (ones, others) in own.filter(|_| self.gap > 0).map(|&(a, b)| (takers(a), takers(b))) {
            for (one, other) in
                ones.iter().flat_map(|one| others.iter().map(move |other| (one, other)))
            {
                self.paired[start + one * span.size() + other] = 0;
                self.paired[start + other * span.size() + one] = 0;
            }
        }
    }

    #[inline]
    fn placed(&self, origin: u16, place: u16) -> i32 {
        self.placed[self.rows[usize::from(origin)].wrapping_add(place.into())].into()
    }

    #[inline]
    fn gaps(&self, pairs: &[Pair], contents: &[u16]) -> i32 {
        let origin = |place: u16| usize::from(contents[usize::from(place)]);
        let is_gap = |&(a, b): &Pair| self.paired[self.rows[origin(a)].wrapping_add(origin(b))];
        pairs.iter().map(|pair| i32::from(is_gap(pair))).sum()
    }

    pub fn score(&self, basis: &Basis, contents: &[u16]) -> i32 {
        let placed = basis.slots.iter().map(|&slot| self.placed(contents[usize::from(slot)], slot));
        placed.sum::<i32>() + self.gap * self.gaps(&self.adjacency.pairs, contents)
    }

    /// What a move would add to the score.
    #[inline]
    pub fn change(&self, letter: usize, contents: &[u16]) -> i32 {
        let origin = |place: u16| contents[usize::from(place)];
        let change = |&(slot, source): &Pair| {
            self.placed(origin(source), slot) - self.placed(origin(slot), slot)
        };
        let placed: i32 = self.changes[letter].iter().map(change).sum();
        if self.gap == 0 {
            return placed;
        }
        let [parted, joined] = &self.adjacency.changes[letter];
        placed + self.gap * (self.gaps(joined, contents) - self.gaps(parted, contents))
    }

    /// About the steps that it takes to score every move once.
    pub fn work(&self) -> usize {
        self.changes.iter().map(|changes| 2 * changes.len() + 20).sum()
    }
}
