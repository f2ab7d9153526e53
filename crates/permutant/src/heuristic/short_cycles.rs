//! For moves that part two pairs of neighbours and join the same four pieces anew, as reversals do.
//!
//! The broken adjacencies and those that are wanted fall into alternating cycles, and a cycle of k
//! takes k - 1 such moves. The most cycles are hard to find, but few can be of two, and the rest have
//! three or more (Kececioglu and Sankoff, 1995).

use std::sync::Arc;

use super::{Children, Geometry, Heuristic, Rate, Subject, UNREACHABLE};
use crate::runtime::{CpuLevel, Kernel, Lanes, MOST_LANES};
use crate::space::{Objective, Operator};

const MOST_PLACES: usize = 64;
/// The most places whose sets fit in a lane.
const LANE_PLACES: usize = 32;

struct ShortCycles {
    objective: Arc<Objective>,
    geometry: Arc<Geometry>,
    /// For each field, the place that wants it.
    homes: Vec<u8>,
    /// For each place, a bit for each neighbour.
    neighbours: [u64; MOST_PLACES],
    rate: Rate,
    ring: Option<Ring>,
}

/// The places, numbered so that only those next to each other on a ring are neighbours. The neighbours
/// of a set of them are then its rotations, so each lane of a vector can judge a child.
struct Ring {
    numbers: Vec<u8>,
    /// The places that have a neighbour. No other is on it.
    size: usize,
    /// A bit for each number whose place is a neighbour of the next.
    links: u32,
    /// The places a, d, b and c of each operator, which makes a-c and b-d of the pairs a-b and c-d.
    exchanges: [Vec<u32>; 4],
    costs: Vec<u32>,
    cpu: CpuLevel,
}

pub(super) fn build(subject: &Subject<'_>) -> Option<Arc<dyn Heuristic>> {
    let (Subject { operators, objective, .. }, geometry) = (*subject, subject.geometry?);
    let fits =
        geometry.points() <= MOST_PLACES && geometry.partners.iter().all(|own| own.len() <= 2);
    let homes = geometry.homes(objective).filter(|_| fits)?;
    let mut neighbours = [0_u64; MOST_PLACES];
    neighbours
        .iter_mut()
        .zip(&geometry.partners)
        .for_each(|(bits, own)| *bits = own.iter().map(|place| 1 << place).sum());
    let (mut images, mut rejoins) = (Vec::from_iter(0..geometry.points()), true);
    let rate = Rate::of(operators, |operator| {
        geometry.with_images(operator, &mut images, |images| {
            let is_parted =
                |&&(a, b): &&(usize, usize)| neighbours[images[a]] >> images[b] & 1 == 0;
            let parted = geometry.pairs.iter().filter(is_parted).count();
            // If each piece keeps its number of neighbours, those that lose one gain one.
            rejoins &= parted <= 2
                && (0..images.len()).all(|place| {
                    neighbours[place].count_ones() == neighbours[images[place]].count_ones()
                });
            parted.min(1)
        })
    })?;
    let homes = homes.into_iter().map(|home| home as u8).collect();
    rejoins.then(|| {
        let (objective, geometry) = (objective.clone(), geometry.clone());
        let ring = Ring::new(&geometry, &operators.all);
        Arc::new(ShortCycles { objective, geometry, homes, neighbours, rate, ring }) as _
    })
}

impl Ring {
    fn new(geometry: &Geometry, operators: &[Operator]) -> Option<Self> {
        let Geometry { pairs, partners, .. } = geometry;
        let count = Some(partners.len()).filter(|&count| count <= LANE_PLACES)?;
        let order =
            Vec::from_iter(geometry.paths()?.into_iter().filter(|own| own.len() > 1).flatten());
        let size = order.len();
        let is_linked = |&at: &usize| partners[order[at]].contains(&order[(at + 1) % size]);
        let links: u32 = (0..size).filter(is_linked).map(|at| 1 << at).sum();
        let mut numbers = vec![0; count];
        (0..).zip(&order).for_each(|(number, &place)| numbers[place] = number);
        let (mut images, mut exchanges) = (Vec::from_iter(0..count), <[Vec<u32>; 4]>::default());
        for operator in operators {
            let places = geometry.with_images(operator, &mut images, |images| {
                let meet = |a: usize, b: usize| partners[images[a]].contains(&images[b]);
                match Vec::from_iter(pairs.iter().filter(|&&(a, b)| !meet(a, b)))[..] {
                    [] => Some([0; 4]),
                    [&(a, b), &(c, d)] => {
                        [[a, d, b, c], [a, c, b, d]].into_iter().find(|&[a, d, b, c]| {
                            meet(a, c) && meet(b, d) && !partners[a].contains(&c)
                        })
                    }
                    _ => None,
                }
            })?;
            exchanges.iter_mut().zip(places).for_each(|(all, place)| all.push(place as u32));
        }
        exchanges.iter_mut().for_each(|all| all.resize(all.len().next_multiple_of(MOST_LANES), 0));
        let costs = operators.iter().map(|operator| operator.cost).collect();
        (links.count_ones() as usize == pairs.len()).then(|| Self {
            numbers,
            size,
            links,
            exchanges,
            costs,
            cpu: CpuLevel::best(),
        })
    }
}

impl Heuristic for ShortCycles {
    fn description(&self) -> String {
        "the short cycles of the broken adjacencies".into()
    }

    fn estimate(&self, state: &[u32], _scratch: &mut Vec<u32>) -> u32 {
        let (Self { objective, geometry, neighbours, .. }, points) = (self, self.geometry.points());
        let (mut homes, mut beside) = ([0; MOST_PLACES], [0_u64; MOST_PLACES]);
        for (place, home) in homes[..points].iter_mut().enumerate() {
            *home = self.homes[geometry.shown(objective, state, place) as usize];
        }
        if homes.iter().fold(0, |most, &home| home.max(most)) == points as u8 {
            return UNREACHABLE;
        }
        let pairs = || {
            geometry.pairs.iter().map(|&(a, b)| {
                [a, b].map(|place| usize::from(homes[place % MOST_PLACES]) % MOST_PLACES)
            })
        };
        for [a, b] in pairs() {
            beside[a] |= 1 << b;
            beside[b] |= 1 << a;
        }
        let (mut gaps, mut in_twos) = (0, 0);
        for [a, b] in pairs() {
            let [of_a, of_b] = [a, b].map(|home| neighbours[home] & !beside[home]);
            let broken = |home: usize| beside[home % MOST_PLACES] & !neighbours[home % MOST_PLACES];
            let across =
                broken(of_a.trailing_zeros() as usize) | broken((of_a | 1).ilog2() as usize);
            let is_gap = neighbours[a] >> b & 1 == 0;
            gaps += u64::from(is_gap);
            in_twos += u64::from(is_gap & (across & of_b != 0));
        }
        let twos = in_twos / 2;
        self.rate.bound(gaps - twos - (gaps - 2 * twos) / 3)
    }

    fn prunes(&self) -> bool {
        self.ring.is_some()
    }

    fn prune(&self, parent: &[u32], left: u32, children: &mut Children) -> u64 {
        let (Self { objective, geometry, rate, .. }, Some(ring)) = (self, &self.ring) else {
            return 0;
        };
        let (mut homes, mut beside) = ([0; LANE_PLACES], [0; LANE_PLACES]);
        for (place, home) in homes[..ring.numbers.len()].iter_mut().enumerate() {
            let own = self.homes[geometry.shown(objective, parent, place) as usize];
            *home = ring.numbers.get(usize::from(own)).copied().unwrap_or(0);
        }
        for [a, b] in geometry.pairs.iter().map(|&(a, b)| [homes[a], homes[b]]) {
            beside[usize::from(a)] |= 1 << b;
            beside[usize::from(b)] |= 1 << a;
        }
        let mut thirds = std::mem::take(&mut children.scratch);
        thirds.resize(ring.exchanges[0].len(), 0);
        ring.cpu.run(Thirds { ring, homes, beside, open: &children.open, thirds: &mut thirds });
        let asked =
            children.retain(|at| rate.allows(thirds[at].div_ceil(3).into(), ring.costs[at], left));
        children.scratch = thirds;
        (4 + asked / 4) * ring.size as u64
    }
}

/// For each open child, twice its gaps less its cycles of two: three times the moves that it needs.
struct Thirds<'a> {
    ring: &'a Ring,
    /// The home of what each place shows, and for each home those beside it; all as numbers on the ring.
    homes: [u8; LANE_PLACES],
    beside: [u32; LANE_PLACES],
    open: &'a [u64],
    thirds: &'a mut [u32],
}

impl Kernel for Thirds<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { ring: Ring { size, links, exchanges, .. }, homes, beside, open, thirds } = self;
        let (last, zero) = (size - 1, L::splat(0));
        let around =
            |at: usize| [at.checked_sub(1).unwrap_or(last), if at < last { at + 1 } else { 0 }];
        let mut unwanted = [zero; LANE_PLACES];
        for first in (0..thirds.len()).step_by(L::COUNT) {
            if open.get(first / 64).is_none_or(|word| word >> (first % 64) << (64 - L::COUNT) == 0)
            {
                continue;
            }
            let mut sides = [zero; 2];
            for (at, places) in exchanges.iter().enumerate() {
                sides[at / 2] =
                    sides[at / 2] | L::splat(1) << L::load(&places[first..]).pick(&homes);
            }
            let mut gaps = zero;
            for at in 0..=last {
                let ([before, after], own) = (around(at), 1 << at);
                let [one, other] = [(sides[0] & own).is_zero(), (sides[1] & own).is_zero()];
                let near = one.select(zero, sides[1]) ^ other.select(zero, sides[0]) ^ beside[at];
                gaps = gaps | (near & 1 << after).is_zero() & own;
                unwanted[at] = near & !((links >> at & 1) << after | links & 1 << before);
            }
            let (gaps, mut ends) = (gaps & *links, zero);
            for at in 0..=last {
                let [before, after] = around(at);
                let across = (gaps & 1 << at).is_zero().select(zero, unwanted[after])
                    | (gaps & 1 << before).is_zero().select(zero, unwanted[before]);
                let (down, up) = (across >> 1 | across << last as u32, across & gaps);
                let closing = down & gaps | up << 1 | up >> last as u32;
                ends = ends + (closing & unwanted[at]).count_ones();
            }
            // A cycle of two has four ends.
            ((gaps.count_ones() << 1) - (ends >> 2)).store(&mut thirds[first..]);
        }
    }
}
