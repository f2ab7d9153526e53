//! Counts the cycles of a permutation that every move multiplies by a small one.
//!
//! That is either the permutation of the pieces, which suits swaps of any two; or the one that takes
//! each piece's neighbour in the state to its neighbour in the goal. The cycles of the second are those
//! of the breakpoint graph (Bafna and Pevzner, 1996 and 1998), and suit block moves and signed reversals.

use std::sync::Arc;

use super::{Children, Geometry, Heuristic, Rate, Subject, UNREACHABLE};
use crate::space::{Objective, Operator};

/// A move whose permutation has more points than this changes the cycles too much.
const MOST_POINTS: usize = 8;

/// The fewest factors of a kind that make a permutation, as a sum over its cycles.
#[derive(Clone, Copy, Debug)]
enum Norm {
    Swaps,
    SwapsOrThreeCycles,
    /// Swaps with this place (Akers and Krishnamurthy, 1989; Labarre and Cibulka, 2011).
    Star(usize),
}

struct CycleCount {
    objective: Arc<Objective>,
    geometry: Arc<Geometry>,
    /// For each field, the place that wants it; the number of places if none does.
    homes: Vec<u32>,
    /// For each place, the neighbours after and before it. Empty for the permutation of the pieces.
    neighbours: Vec<[u32; 2]>,
    norm: Norm,
    rate: Rate,
    /// For each operator, if no factor has more than three points.
    factors: Vec<Factor>,
    /// By length: the norm of a cycle, and what the star's place in it adds.
    weights: [[i16; 2]; 256],
}

#[derive(Clone, Copy)]
struct Factor {
    /// In the order of its cycle. Where it has fewer, the last is repeated.
    points: [u8; 3],
    /// Which of them the move takes to the star's place.
    star: u8,
    cost: u32,
}

impl Norm {
    fn weight(self, length: usize, has_star: bool) -> usize {
        match self {
            Self::SwapsOrThreeCycles => length / 2,
            Self::Star(_) if length > 1 && !has_star => length + 1,
            Self::Swaps | Self::Star(_) => length.saturating_sub(1),
        }
    }

    fn star(self) -> usize {
        if let Self::Star(place) = self { place } else { 0 }
    }
}

pub(super) fn build(subject: &Subject<'_>) -> Option<Arc<dyn Heuristic>> {
    let (objective, geometry) = (subject.objective, subject.geometry?);
    let homes = geometry.homes(objective)?;
    let views = [Some(Vec::new()), neighbours(geometry)].into_iter().flatten();
    let all = views
        .filter_map(|neighbours| CycleCount::new(subject, geometry, homes.clone(), neighbours));
    Some(Arc::new(all.max_by(|a, b| slope(a.norm, a.rate).total_cmp(&slope(b.norm, b.rate)))?))
}

/// About the bound of a random state, for each place.
fn slope(norm: Norm, Rate { cost, gain }: Rate) -> f64 {
    norm.weight(1000, false) as f64 * cost as f64 / gain as f64
}

/// Makes a ring of each path of neighbours. `None` if a place has more than two.
fn neighbours(geometry: &Geometry) -> Option<Vec<[u32; 2]>> {
    let mut neighbours = vec![[0; 2]; geometry.points()];
    for path in geometry.paths().filter(|_| !geometry.pairs.is_empty())? {
        for (&place, &next) in path.iter().zip(path.iter().cycle().skip(1)) {
            (neighbours[place][0], neighbours[next][1]) = (next as u32, place as u32);
        }
    }
    Some(neighbours)
}

/// The cycles of what `operator` multiplies the permutation by, on the right. `None` if it is large.
fn factor(
    geometry: &Geometry,
    neighbours: &[[u32; 2]],
    operator: &Operator,
    maps: &mut [Vec<usize>; 2],
) -> Option<Vec<Vec<usize>>> {
    let [images, sources] = maps;
    let shifts = Vec::from_iter(geometry.shifts(operator));
    shifts.iter().for_each(|&(from, to)| (images[from], sources[to]) = (to, from));
    let beside =
        |place: usize, side: usize| neighbours.get(place).map_or(place, |own| own[side] as usize);
    let image = |place: usize| match neighbours {
        [] => sources[place],
        _ => beside(sources[beside(images[place], 1)], 0),
    };
    let near = shifts.iter().flat_map(|&(from, _)| [from, beside(from, 0), beside(from, 1)]);
    let (mut cycles, mut points) = (Vec::<Vec<usize>>::new(), 0);
    for first in near.filter(|&place| image(place) != place) {
        if points <= MOST_POINTS && !cycles.iter().any(|cycle| cycle.contains(&first)) {
            let next = |&place: &usize| Some(image(place)).filter(|&next| next != first);
            cycles.push(std::iter::successors(Some(first), next).collect());
            points += cycles.last().map_or(0, Vec::len);
        }
    }
    shifts.iter().for_each(|&(from, to)| (images[from], sources[to]) = (from, to));
    (points <= MOST_POINTS).then_some(cycles)
}

impl CycleCount {
    fn new(
        subject: &Subject<'_>,
        geometry: &Arc<Geometry>,
        homes: Vec<u32>,
        neighbours: Vec<[u32; 2]>,
    ) -> Option<Self> {
        let (operators, maps) =
            (subject.operators, &mut [(); 2].map(|()| Vec::from_iter(0..geometry.points())));
        let factors =
            operators.all.iter().map(|operator| factor(geometry, &neighbours, operator, maps));
        let factors: Vec<_> = factors.collect::<Option<_>>()?;
        // The permutation of neighbours is also conjugated by the move, which shifts the star's place.
        let next_star = |operator: &Operator, star: usize| {
            let shift =
                geometry.shifts(operator).find(|shift| shift.1 == star && !neighbours.is_empty());
            shift.map_or(star, |shift| shift.0)
        };
        // A cycle through both is a product of swaps, each with the star's place as it is by then.
        let is_star = |&star: &usize| {
            operators.all.iter().zip(&factors).all(|(operator, cycles)| match &cycles[..] {
                [] => next_star(operator, star) == star,
                [cycle] => cycle.contains(&star) && cycle.contains(&next_star(operator, star)),
                _ => false,
            })
        };
        let star = factors.iter().flatten().next()?.iter().copied().find(is_star);
        let rated = |norm: Norm| {
            let mut each = factors
                .iter()
                .map(|own| own.iter().map(|cycle| norm.weight(cycle.len(), true)).sum());
            Some((norm, Rate::of(operators, |_| each.next().unwrap_or(0))?))
        };
        let norms = [Norm::Swaps, Norm::SwapsOrThreeCycles].into_iter().chain(star.map(Norm::Star));
        let (norm, rate) =
            norms.filter_map(rated).max_by(|a, b| slope(a.0, a.1).total_cmp(&slope(b.0, b.1)))?;
        let small = |(operator, cycles): (&Operator, &Vec<Vec<usize>>)| {
            let points = match cycles[..].concat()[..] {
                [] => [norm.star(); 3],
                [a, b] => [a, b, b],
                [a, b, c] => [a, b, c],
                _ => return None,
            };
            let star = points.iter().rposition(|&point| point == next_star(operator, norm.star()));
            let factor = Factor {
                points: points.map(|point| point as u8),
                star: star.unwrap_or(0) as u8,
                cost: operator.cost,
            };
            // With the two fixed ones, places and fields must fit in bytes.
            (geometry.fixed().max(subject.objective.fields()) < 254).then_some(factor)
        };
        let weights = |length| {
            let [plain, starred] =
                [false, true].map(|has_star| norm.weight(length, has_star) as i16);
            [plain, starred - plain]
        };
        Some(Self {
            factors: operators
                .all
                .iter()
                .zip(&factors)
                .map(small)
                .collect::<Option<_>>()
                .unwrap_or_default(),
            objective: subject.objective.clone(),
            geometry: geometry.clone(),
            weights: std::array::from_fn(weights),
            homes,
            neighbours,
            norm,
            rate,
        })
    }
}

impl Heuristic for CycleCount {
    fn description(&self) -> String {
        let of = if self.neighbours.is_empty() { "pieces" } else { "broken adjacencies" };
        format!("the cycles of the {of}")
    }

    fn estimate(&self, state: &[u32], scratch: &mut Vec<u32>) -> u32 {
        let (Self { objective, geometry, neighbours, norm, .. }, points) =
            (self, self.geometry.points());
        scratch.clear();
        scratch.extend(
            (0..points).map(|place| self.homes[geometry.shown(objective, state, place) as usize]),
        );
        if scratch.contains(&(points as u32)) {
            return UNREACHABLE;
        }
        scratch.extend_from_within(..);
        let (homes, next) = scratch.split_at_mut(points);
        for (&home, &[_, before]) in homes.iter().zip(neighbours) {
            next[home as usize] = neighbours[homes[before as usize] as usize][0];
        }
        let mut sum = 0;
        for (index, first) in [homes[norm.star()] as usize].into_iter().chain(0..points).enumerate()
        {
            let (mut point, mut length) = (first, 0);
            while next[point] != u32::MAX {
                point = std::mem::replace(&mut next[point], u32::MAX) as usize;
                length += 1;
            }
            sum += norm.weight(length, index == 0);
        }
        self.rate.bound(sum as u64)
    }

    fn prunes(&self) -> bool {
        !self.factors.is_empty()
    }

    /// A factor splits or merges the cycles through its points, so their order on those tells all.
    fn prune(&self, parent: &[u32], left: u32, children: &mut Children) -> u64 {
        let (Self { objective, geometry, neighbours, weights, .. }, points) =
            (self, self.geometry.points());
        let mut homes: [u8; 256] = std::array::from_fn(|place| place as u8);
        for (home, &(cell, turn)) in homes.iter_mut().zip(&geometry.places) {
            *home = self.homes[objective.turned(parent[cell], turn) as usize] as u8;
        }
        // For each point: the first of its cycle, how far it is from that, and the next.
        let (mut spots, mut lengths, mut moved, mut count) =
            ([[0; 4]; 256], [1; 256], [0; 256], 0_u8);
        for place in 0..points {
            let (home, before) =
                (homes[usize::from(place as u8)], neighbours.get(place).map(|own| own[1] as u8));
            let next = match before {
                Some(before) => neighbours[usize::from(homes[usize::from(before)])][0] as u8,
                None => homes[usize::from(home)],
            };
            spots[usize::from(home)] = [home, 0, next, 0];
            moved[usize::from(count)] = home;
            count += u8::from(next != home);
        }
        let (weight, mut sum) = (|length: u8| weights[usize::from(length)][0], 0);
        for &first in &moved[..count.into()] {
            if spots[usize::from(first)][0] == first {
                let (mut point, mut length) = (spots[usize::from(first)][2], 1);
                while point != first {
                    let spot = &mut spots[usize::from(point)];
                    (spot[0], spot[1], point, length) = (first, length, spot[2], length + 1);
                }
                lengths[usize::from(first)] = length;
                sum += weight(length);
            }
        }
        // Which case holds is as good as random, so none of this branches.
        let only = |holds: bool, length: u8| length & u8::from(holds).wrapping_neg();
        let asked = children.retain(|index| {
            let Factor { points, star, cost } = self.factors[index];
            let [a, b, c] = points.map(|point| spots[usize::from(homes[usize::from(point)])]);
            let [of_a, of_b, of_c] = [a, b, c].map(|spot| lengths[usize::from(spot[0])]);
            let (ab, bc, ca) = (a[0] == b[0], b[0] == c[0], c[0] == a[0]);
            let between = |from: [u8; 4], to: [u8; 4], length| {
                to[1].wrapping_sub(from[1]).wrapping_add(only(to[1] < from[1], length))
            };
            // A point takes over what follows the next. That closes a cycle if it leads back to it first.
            let closed = [
                only(ab, between(b, a, of_a)),
                only(bc, between(c, b, of_b)),
                only(ca, between(a, c, of_c)),
            ];
            let closes = !(ab & bc)
                | (closed.iter().map(|&own| u16::from(own)).sum::<u16>() == u16::from(of_a));
            let (closed, old) = (
                closed.map(|own| only(closes, own)),
                [of_a, only(!ab, of_b), only(!bc & !ca, of_c)],
            );
            let rest = old[0] + old[1] + old[2] - closed[0] - closed[1] - closed[2];
            let starred = closed[usize::from(star.min(2))];
            let norm = sum + weight(rest) + closed.map(weight).iter().sum::<i16>()
                - old.map(weight).iter().sum::<i16>()
                + weights[usize::from(starred | only(starred == 0, rest))][1];
            self.rate.allows(norm as u64, cost, left)
        });
        4 * points as u64 + 8 * asked
    }
}
