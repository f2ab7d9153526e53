//! The places that the moves change, and which of them are neighbours: a set of pairs that every move
//! maps onto itself, but for a few. In a stack of pancakes, those are the sides that touch.

use hashbrown::HashSet;

use crate::perm::{ColdSort, PointPair, grow_adjacencies, likely_partners, pair_image};
use crate::space::{Objective, Operator, Operators};

/// Neighbours are looked for among at most this many places, with moves of this many entries in all.
const MOST_PLACES: usize = 1 << 13;
const MOST_ENTRIES: usize = 1 << 21;
/// Pairs are of no use unless they are this many times those that one move parts.
const LEAST_WORTH: usize = 2;

/// A cell has a *place* for each of its orientations, if the goal cares for any. After those, one or
/// two *fixed* places stand for all that never moves.
#[derive(Debug)]
pub(crate) struct Geometry {
    /// For each place that is not fixed, its cell, and the twist through which it shows the piece there.
    pub(super) places: Vec<(usize, u8)>,
    /// For each cell that moves, its first place and their number.
    pub(super) spans: Vec<(usize, usize)>,
    pub(super) pairs: Vec<(usize, usize)>,
    /// For each place, its neighbours.
    pub(super) partners: Vec<Vec<usize>>,
}

impl Geometry {
    /// `turns` has the places that each cell needs. `None` if they are too many.
    pub fn new(operators: &Operators, turns: &[u8]) -> Option<Self> {
        if turns.iter().map(|&own| usize::from(own)).sum::<usize>() > 8 * MOST_PLACES {
            return None;
        }
        let mut spans = vec![(0, 0); turns.len()];
        for cell in operators.all.iter().flat_map(|operator| operator.transform.cells()) {
            spans[cell].1 = turns[cell].into();
        }
        let mut places = Vec::new();
        for (cell, (first, count)) in spans.iter_mut().enumerate() {
            *first = places.len();
            places.extend((0..*count).map(|turn| (cell, turn as u8)));
        }
        let mut this = Self { places, spans, pairs: Vec::new(), partners: Vec::new() };
        if (2..MOST_PLACES).contains(&this.places.len()) {
            this.pairs = this.find_pairs(operators);
        }
        let has_two_ends = this.tell_ends_apart(operators);
        this.partners = vec![Vec::new(); this.fixed() + 1 + usize::from(has_two_ends)];
        for &(a, b) in &this.pairs {
            this.partners[a].push(b);
            this.partners[b].push(a);
        }
        Some(this)
    }

    /// The first place that never moves.
    pub(super) fn fixed(&self) -> usize {
        self.places.len()
    }

    /// The number of all places.
    pub(super) fn points(&self) -> usize {
        self.partners.len()
    }

    /// The paths and then the rings of neighbours, each in order. `None` if a place has more than two.
    pub(super) fn paths(&self) -> Option<Vec<Vec<usize>>> {
        let (partners, mut is_seen) = (&self.partners, vec![false; self.points()]);
        let ends = (0..self.points()).filter(|&place| partners[place].len() < 2);
        let mut paths = Vec::new();
        for first in ends.chain(0..self.points()) {
            let mut visit = |place: &usize| !std::mem::replace(&mut is_seen[*place], true);
            let first = Some(first).filter(&mut visit);
            let next = |&place: &usize| partners[place].iter().copied().find(&mut visit);
            paths.push(Vec::from_iter(std::iter::successors(first, next)));
        }
        paths.retain(|path| !path.is_empty());
        partners.iter().all(|own| own.len() <= 2).then_some(paths)
    }

    /// Gives each end of a row a fixed place of its own, or a row that is back to front would look
    /// solved. Not if a move would then part more pairs than any did.
    fn tell_ends_apart(&mut self, operators: &Operators) -> bool {
        let (mut pairs, fixed) = (self.pairs.clone(), self.fixed());
        let [_, end] = &mut Vec::from_iter(pairs.iter_mut().filter(|pair| pair.1 == fixed))[..]
        else {
            return false;
        };
        end.1 += 1;
        let mut images = Vec::from_iter(0..fixed + 2);
        let mut most_parted = |pairs: &[(usize, usize)]| {
            let all = HashSet::<_>::from_iter(pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]));
            let parted = |images: &[usize]| {
                pairs.iter().filter(|&&(a, b)| !all.contains(&(images[a], images[b]))).count()
            };
            operators.all.iter().map(|own| self.with_images(own, &mut images, parted)).max()
        };
        let is_quick = operators.all.len() * pairs.len() <= MOST_ENTRIES;
        let is_no_worse = is_quick && most_parted(&pairs) <= most_parted(&self.pairs);
        if is_no_worse {
            self.pairs = pairs;
        }
        is_no_worse
    }

    /// What a fixed place shows: a field that no piece has.
    #[inline]
    pub(super) fn fixed_field(&self, objective: &Objective, place: usize) -> u32 {
        (objective.fields() + place - self.fixed()) as u32
    }

    /// From where and to where `operator` takes what places show.
    pub(super) fn shifts(&self, operator: &Operator) -> impl Iterator<Item = (usize, usize)> {
        operator.transform.changes().iter().flat_map(|change| {
            let ((from, turns), (to, _)) = (self.spans[change.from], self.spans[change.to]);
            (0..turns)
                .map(move |turn| (from + (turn + usize::from(change.twist)) % turns, to + turn))
        })
    }

    /// What a place shows of `state`, as a field.
    #[inline]
    pub(super) fn shown(&self, objective: &Objective, state: &[u32], place: usize) -> u32 {
        let turned = |&(cell, turn): &(usize, u8)| objective.turned(state[cell], turn);
        self.places.get(place).map_or_else(|| self.fixed_field(objective, place), turned)
    }

    /// The same for the goal, if it says.
    pub(super) fn wanted(&self, objective: &Objective, place: usize) -> Option<u32> {
        let Some(&(cell, turn)) = self.places.get(place) else {
            return Some(self.fixed_field(objective, place));
        };
        objective.wanted_field(cell).map(|field| objective.turned(field, turn))
    }

    /// Whether what `place` wants is shown in one place only, in any state.
    pub(super) fn wants_unique(&self, objective: &Objective, place: usize) -> bool {
        self.places.get(place).is_none_or(|&(cell, _)| {
            let is_unique = |class| {
                objective.counts[class] == 1
                    && objective.turns(class) as usize == self.spans[cell].1
            };
            objective.wanted_field(cell).is_some_and(|field| is_unique(objective.class(field)))
        })
    }

    /// For each field, the place that wants it, or else the number of places. `None` unless the goal is
    /// one arrangement of distinct pieces.
    pub(super) fn homes(&self, objective: &Objective) -> Option<Vec<u32>> {
        let mut homes =
            vec![self.points() as u32; self.fixed_field(objective, self.points()) as usize];
        for place in 0..self.points() {
            homes[self.wanted(objective, place).filter(|_| self.wants_unique(objective, place))?
                as usize] = place as u32;
        }
        (objective.wildcards == 0).then_some(homes)
    }

    /// Calls `visit` with the image of each place under `operator`. `images` must be the identity, and is left so.
    pub(super) fn with_images<T>(
        &self,
        operator: &Operator,
        images: &mut [usize],
        visit: impl FnOnce(&[usize]) -> T,
    ) -> T {
        self.shifts(operator).for_each(|(from, to)| images[from] = to);
        let result = visit(images);
        self.shifts(operator).for_each(|(from, _)| images[from] = from);
        result
    }

    fn find_pairs(&self, operators: &Operators) -> Vec<(usize, usize)> {
        let points = self.fixed() + 1;
        let images = |operator| {
            let mut images = Vec::from_iter(0..points as u16);
            self.shifts(operator).for_each(|(from, to)| images[to] = from as u16);
            images
        };
        // Whatever is found is measured against all the moves, so a sample of them will do here.
        let stride = (operators.all.len() * points).div_ceil(MOST_ENTRIES);
        let moves = Vec::from_iter(operators.all.iter().rev().step_by(stride).map(images));
        // Place 0 may be an end, which has no neighbour, so its likeliest partner is tried too.
        let partners = |anchor| likely_partners(&moves, anchor, 0..self.fixed() as u16);
        let mut seeds = [0, partners(0)[0]].into_iter().flat_map(|anchor| {
            let images = moves
                .iter()
                .map(move |step| step[usize::from(anchor)])
                .filter(move |&p| p != anchor);
            let all = partners(anchor).into_iter().take(4).chain(images.take(2));
            all.map(move |partner| (anchor.min(partner), anchor.max(partner)))
        });
        let (mut pairs, most) =
            grow_adjacencies(&mut seeds, &moves, self.fixed(), 4 * (points + moves.len()));
        if pairs.len() < LEAST_WORTH * most {
            return Vec::new();
        } else if stride == 1 {
            let tries = if moves.len() * points < MOST_ENTRIES / 16 { 3 } else { 0 };
            pairs = completed(&pairs, &moves, most, tries);
            for _ in 1..tries {
                pairs = completed(&pairs, &moves, most, tries);
            }
        }
        pairs.into_iter().map(|(a, b)| (a.into(), b.into())).collect()
    }
}

/// The most pairs that can be had by adding those that come free, perhaps in the place of one of the
/// `tries` that are parted most often. Such a one may join the two ends of a row, where each could have
/// the fixed place instead.
fn completed(pairs: &[PointPair], moves: &[Vec<u16>], most: usize, tries: usize) -> Vec<PointPair> {
    let (taken, mut by_partings) =
        (HashSet::<PointPair>::from_iter(pairs.iter().copied()), pairs.to_vec());
    let kept = |&pair: &PointPair| {
        moves.iter().filter(|step| taken.contains(&pair_image(step, pair))).count()
    };
    by_partings.cold_sort_by_key(kept);
    let barred = by_partings.into_iter().take(tries).map(Some).chain([None]);
    let all = barred.flat_map(|barred| {
        [false, true].map(|is_fixed_first| {
            let mut pairs =
                Vec::from_iter(pairs.iter().copied().filter(|&pair| Some(pair) != barred));
            complete(&mut pairs, moves, most, barred, is_fixed_first);
            pairs
        })
    });
    all.max_by_key(Vec::len).unwrap_or_default()
}

/// Adds pairs with which still no move parts more than `most`: those that moves make of the others,
/// and those with the fixed place.
fn complete(
    pairs: &mut Vec<PointPair>,
    moves: &[Vec<u16>],
    most: usize,
    barred: Option<PointPair>,
    is_fixed_first: bool,
) {
    let (fixed, mut taken) =
        ((moves[0].len() - 1) as u16, HashSet::<PointPair>::from_iter(pairs.iter().copied()));
    let lost_by = |step: &Vec<u16>| -> Vec<PointPair> {
        pairs
            .iter()
            .map(|&pair| pair_image(step, pair))
            .filter(|pair| !taken.contains(pair))
            .collect()
    };
    let mut lost: Vec<Vec<PointPair>> = moves.iter().map(lost_by).collect();
    let mut untried: Vec<PointPair> = (0..fixed).rev().map(|place| (place, fixed)).collect();
    // The ends of a row have the fewest neighbours, and are tried first.
    let mut degrees = vec![0; moves[0].len()];
    pairs.iter().flat_map(|&(a, b)| [a, b]).for_each(|place| degrees[usize::from(place)] += 1);
    untried.cold_sort_by(|a, b| degrees[usize::from(b.0)].cmp(&degrees[usize::from(a.0)]));
    let at = if is_fixed_first { 0 } else { untried.len() };
    untried.splice(at..at, lost.iter().flatten().copied());
    while let Some(pair) = untried.pop() {
        let loses = |step: &Vec<u16>| {
            Some(pair_image(step, pair)).filter(|to| *to != pair && !taken.contains(to))
        };
        let is_free = |(step, lost): (&Vec<u16>, &Vec<PointPair>)| {
            lost.len() < most || lost.contains(&pair) || loses(step).is_none()
        };
        if Some(pair) != barred && !taken.contains(&pair) && moves.iter().zip(&lost).all(is_free) {
            for (step, lost) in moves.iter().zip(&mut lost) {
                lost.retain(|&other| other != pair);
                lost.extend(loses(step));
                untried.extend(loses(step));
            }
            taken.insert(pair);
            pairs.push(pair);
        }
    }
}
