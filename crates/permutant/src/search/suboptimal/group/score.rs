//! What steers a beam on the elements of a group. That solves some puzzles outright, such as pancake stacks.
//! On the others it brings many pieces home at a move or so each, before cycles of three have to take over.

use super::adjacency::{Adjacency, GapKind, PlacePair};
use super::alphabet::{Letter, LetterInfo, Word};
use super::basis::Basis;
use super::element::{identity, scatter};
use super::frame::RotatingFrame;
use super::target::{OrbitGoal, Target};
use crate::resources::{Quota, Reservation, Stop};
use crate::search::suboptimal::beam::{BeamLayer, BeamSpace, ONE};

/// Squared distances serve where no move changes more slots.
const MOST_EXCHANGED: usize = 6;
/// An orbit gets no distances if they would take more steps.
const DISTANCE_STEPS: usize = 100 << 20;

/// The weights of a piece that does not fit; and of the moves that would take it to where it does, and of their
/// square.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ScoreWeights {
    pub wrong: f32,
    pub distance: f32,
    pub square: f32,
    pub gaps: Option<GapKind>,
    /// Whether the score tells which words to insert into. Otherwise a forecast does, which counts cycles, and
    /// does not see that those of near pieces are cheap.
    pub is_trusted: bool,
}

impl ScoreWeights {
    pub const NONE: Self =
        Self { wrong: 0.0, distance: 0.0, square: 0.0, gaps: None, is_trusted: false };
    pub const GAPS: Self = Self { gaps: Some(GapKind::Plain), ..Self::NONE };
    pub const GRADED_GAPS: Self =
        Self { wrong: 0.25, distance: 0.1, gaps: Some(GapKind::Graded), ..Self::NONE };
    /// Where neighbours are exchanged, some move nearly always lowers it. It is reckoned in a [`RotatingFrame`],
    /// if the puzzle has one.
    pub const SQUARES: Self = Self { square: 1.0, is_trusted: true, ..Self::NONE };

    pub fn suits(self, basis: &Basis) -> bool {
        let frame = RotatingFrame::root(basis).map(|(root, _)| root);
        let is_local = |(info, moved): (&LetterInfo, &Vec<u16>)| {
            moved.len() <= MOST_EXCHANGED || Some(info.root) == frame
        };
        let plain = &basis.alphabet.infos[..basis.alphabet.plain];
        self.square == 0.0 || plain.iter().zip(&basis.moved).all(is_local)
    }

    fn is_by_distance(self) -> bool {
        self.distance + self.square > 0.0
    }
}

/// A weighting, with the pairs of its gaps.
pub(super) type Guide<'a> = (ScoreWeights, Option<&'a Adjacency>);

/// What steers the beam: a score for each piece in each slot, and one for each gap.
#[derive(Debug)]
pub(super) struct Scorer<'a> {
    basis: &'a Basis,
    adjacency: Option<&'a Adjacency>,
    /// For each origin, where its rows start, less the first place of its orbit.
    rows: Vec<usize>,
    /// By origin and place.
    placed: Vec<u32>,
    /// By class and two origins.
    paired: Vec<u8>,
    /// With this, a state ends with the power of it that has been made.
    frame: Option<RotatingFrame>,
    /// For each origin, a number that it shares with those that look the same.
    looks: Vec<u64>,
    /// For each slot, what that is multiplied by in a hash.
    weights: Vec<u64>,
    /// For each move, the slots that it changes, each with its source; none if only gaps count.
    changes: Vec<Vec<(u16, u16)>>,
    _memory: Reservation,
}

impl<'a> Scorer<'a> {
    pub fn new(
        basis: &'a Basis,
        target: &Target,
        (weighting, adjacency): Guide<'a>,
        quota: &mut Quota<'_>,
    ) -> Result<Self, Stop> {
        let entries: usize = basis.places.spans.iter().map(|span| span.size().pow(2)).sum();
        let classes = adjacency.map_or(0, Adjacency::classes);
        quota.spend(3 * classes * entries)?;
        let changed = |letter: usize| {
            let sources = &basis.alphabet.infos[letter].sources;
            let changes = basis.slots.iter().map(|&slot| (slot, sources[usize::from(slot)]));
            changes
                .filter(|(slot, source)| {
                    slot != source && (weighting.wrong > 0.0 || weighting.is_by_distance())
                })
                .collect()
        };
        let mut this = Self {
            _memory: quota.budget.reserve(
                ((6 + classes) * entries + 4 * basis.alphabet.plain * basis.slots.len()) as u64,
            )?,
            basis,
            adjacency,
            weights: (0..basis.slots.len() as u64).map(|slot| scatter(slot) | 1).collect(),
            rows: Vec::new(),
            placed: Vec::with_capacity(entries),
            paired: adjacency.map_or(Vec::new(), |own| own.charges(target)),
            frame: (weighting.square > 0.0).then(|| RotatingFrame::of(basis)).flatten(),
            looks: Vec::new(),
            changes: (0..basis.alphabet.plain).map(changed).collect(),
        };
        for (orbit, goal) in target.orbits.iter().enumerate() {
            quota.spend(10 * goal.span.size().pow(2))?;
            let size = goal.span.size();
            this.rows.extend(
                (0..size).map(|o| (this.placed.len() + o * size).wrapping_sub(goal.span.first)),
            );
            let look = |origin| {
                (0..goal.span.slots).fold(orbit as u64, |look, slot| {
                    let turned = |turns| goal.fits(slot, goal.span.turned(origin, turns));
                    (0..goal.span.turns).filter(|&turns| turned(turns)).fold(look, |look, turns| {
                        scatter(look ^ (slot * goal.span.turns + turns) as u64)
                    })
                })
            };
            this.looks.extend((0..size).map(look));
            this.add_placed(orbit, goal, weighting, quota)?;
        }
        Ok(this)
    }

    fn add_placed(
        &mut self,
        orbit: usize,
        goal: &OrbitGoal,
        weighting: ScoreWeights,
        quota: &mut Quota<'_>,
    ) -> Result<(), Stop> {
        let basis = self.basis;
        let (span, movers, mut distances) = (&goal.span, &basis.movers[orbit], Vec::new());
        quota.spend(2 * span.size() * movers.len())?;
        let sources_of = |place: usize| {
            let all = movers
                .iter()
                .map(|&letter| basis.alphabet.info(letter).sources[span.first + place]);
            let mut sources = Vec::from_iter(
                all.map(|own| usize::from(own) - span.first).filter(|&own| own != place),
            );
            sources.dedup();
            sources
        };
        let has_room =
            weighting.is_by_distance() && span.size() * movers.len() <= DISTANCE_STEPS / 8;
        let sources = Vec::from_iter((0..span.size()).filter(|_| has_room).map(sources_of));
        let is_far =
            has_room && span.size() * sources.iter().map(Vec::len).sum::<usize>() <= DISTANCE_STEPS;
        for origin in 0..span.size() {
            let fits = |&place: &usize| {
                goal.fits(place / span.turns, span.turned(origin, span.turns - place % span.turns))
            };
            let mut open: Vec<usize> = (0..span.size()).filter(fits).collect();
            let (mut row, mut done) = (vec![0u16; span.size()], 0);
            open.iter().for_each(|&place| row[place] = 1);
            while let Some(&place) = open.get(done).filter(|_| is_far && open.len() < row.len()) {
                quota.spend(3 * sources[place].len() + 4)?;
                for &source in &sources[place] {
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
        // Squares must still differ once they are rounded.
        let square = weighting.square / (mean.max(0.1).powi(2) as f32).min(ONE);
        let score = |distance: u16| {
            let far = f32::from(distance);
            weighting.wrong * far.min(1.0) + (step + square * far) * far
        };
        self.placed.extend(distances.into_iter().map(|d| (ONE * score(d)).ceil().min(1e6) as u32));
        Ok(())
    }

    #[inline]
    fn placed(&self, origin: u16, place: u16) -> i32 {
        self.placed[self.rows[usize::from(origin)].wrapping_add(place.into())] as i32
    }

    #[inline]
    fn gaps(&self, pairs: &[PlacePair], contents: &[u16]) -> i32 {
        let charge = |&PlacePair { places, class }: &PlacePair| {
            let [one, other] = places.map(|place| usize::from(contents[usize::from(place)]));
            self.paired[self.rows[one].wrapping_add(usize::from(class) * self.placed.len() + other)]
        };
        pairs.iter().map(|pair| i32::from(charge(pair))).sum()
    }

    #[cfg(test)]
    pub fn score(&self, contents: &[u16]) -> i32 {
        let placed =
            self.basis.slots.iter().map(|&slot| self.placed(contents[usize::from(slot)], slot));
        placed.sum::<i32>() + self.adjacency.map_or(0, |own| self.gaps(&own.pairs, contents))
    }

    /// What a move would add to the score, where each place is `seen` as another.
    #[inline]
    pub fn change(&self, letter: usize, contents: &[u16], seen: impl Fn(u16) -> u16) -> i32 {
        let origin = |place: u16| contents[usize::from(place)];
        let change = |&(slot, source): &(u16, u16)| {
            self.placed(origin(source), seen(slot)) - self.placed(origin(slot), seen(slot))
        };
        let placed: i32 = self.changes[letter].iter().map(change).sum();
        let Some([parted, joined]) = self.adjacency.map(|own| &own.changes[letter]) else {
            return placed;
        };
        placed + self.gaps(joined, contents) - self.gaps(parted, contents)
    }
}

impl BeamSpace for Scorer<'_> {
    type Item = u16;

    fn start(&self) -> Vec<u16> {
        let mut start = identity(self.basis.alphabet.places);
        // Any power will do as the first, as the end is as many moves from the goal.
        start.extend(self.frame.as_ref().and_then(|frame| {
            let placed = |power, slot: u16| {
                i64::from(self.placed(slot, frame.places(power)[usize::from(slot)]))
            };
            (0..frame.order() as u16).min_by_key(|&power| {
                self.basis.slots.iter().map(|&slot| placed(power, slot)).sum::<i64>()
            })
        }));
        start
    }

    fn work(&self) -> usize {
        let is_scored =
            |letter: &usize| self.frame.as_ref().is_none_or(|own| own.exponents[*letter] == 0);
        let pairs = |letter: usize| self.adjacency.map_or(0, |own| own.changes[letter][0].len());
        (0..self.changes.len())
            .filter(is_scored)
            .map(|letter| 2 * (self.changes[letter].len() + pairs(letter)) + 20)
            .sum()
    }

    /// With few moves, it takes many to get anywhere.
    fn patience(&self, depth: usize) -> usize {
        depth / 3
            + 6
            + 120 / self.basis.alphabet.plain
            + self.frame.as_ref().map_or(0, RotatingFrame::order)
    }

    fn costs(&self) -> impl Iterator<Item = (u64, f32)> {
        let Basis { alphabet, unit, .. } = self.basis;
        alphabet.infos.iter().map(|info| (info.cost, info.cost as f32 / *unit as f32 - 1.0))
    }

    #[inline]
    fn moves(
        &mut self,
        state: &[u16],
        last: Option<u32>,
        _bar: i64,
        mut take: impl FnMut(u32, i32),
    ) {
        let alphabet = &self.basis.alphabet;
        let undoing = last.map(|last| alphabet.info(last as Letter).inverse);
        for letter in (0..alphabet.plain as Letter).filter(|&letter| Some(letter) != undoing) {
            let change = match &self.frame {
                None => self.change(letter.into(), state, |place| place),
                Some(frame) if frame.exponents[usize::from(letter)] > 0 => 0,
                Some(frame) => {
                    let places = frame.places(state[alphabet.places]);
                    self.change(letter.into(), state, |place| places[usize::from(place)])
                }
            };
            take(letter.into(), change);
        }
    }

    fn make(&self, parent: &[u16], step: u32, child: &mut [u16]) -> u64 {
        let sources = &self.basis.alphabet.info(step as Letter).sources;
        child.iter_mut().zip(sources).for_each(|(own, &source)| *own = parent[usize::from(source)]);
        if let Some(frame) = &self.frame {
            let power = usize::from(parent[sources.len()]) + frame.exponents[step as usize];
            child[sources.len()] = (power % frame.order()) as u16;
        }
        let look = |slot: u16| self.looks[usize::from(child[usize::from(slot)])];
        let terms = self.basis.slots.iter().zip(&self.weights);
        terms.map(|(&slot, weight)| look(slot).wrapping_mul(*weight)).fold(0, u64::wrapping_add)
    }
}

/// The states of a layer with their numbers, without the power of any frame.
pub(super) fn elements<'a>(
    basis: &Basis,
    layer: &'a BeamLayer<'_, u16>,
) -> impl Iterator<Item = (usize, &'a [u16])> + Clone {
    layer.states().map(|(number, state)| (number, &state[..basis.alphabet.places]))
}

pub(super) fn word_of(layer: &BeamLayer<'_, u16>, state: usize) -> Word {
    layer.path(state).map(|step| step as Letter).collect()
}
