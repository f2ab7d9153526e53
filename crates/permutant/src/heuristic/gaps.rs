//! The gap heuristic (Helmert, 2010): the pairs of pieces that are neighbours in the goal but not in
//! the state, over the most that one move joins.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::lookahead::{Lookahead, SpotState, Walks, pair_number};
use super::{Children, Geometry, Heuristic, Rate, Subject};
use crate::resources::Held;
use crate::runtime::{CpuLevel, Kernel, Lanes};
use crate::space::{Objective, Operator, Operators};

/// The most operators that are judged at once.
const LANES: usize = 64;
const MOST_ROW_BYTES: usize = 32 << 20;

struct Gaps {
    objective: Arc<Objective>,
    geometry: Arc<Geometry>,
    /// The pairs of fields that the goal wants as neighbours, the lower first, in order and with repeats.
    wanted: Vec<[u32; 2]>,
    /// For each field, the first of those that does not start with a lower one.
    starts: Vec<u32>,
    /// The gaps that wildcards may leave.
    spared: usize,
    rate: Rate,
    rows: Option<GapRows>,
}

/// Where moves cost the same and each wanted field is shown in one place only, the gaps after all
/// moves are a sum of rows.
struct GapRows {
    /// For each `lanes` operators, each pair of spots and each of those: 1 if it parts the two, and -1 if it
    /// joins them. A *spot* is a place, numbered as a field is: the cell, and below it the turn.
    changes: Held<CacheLine>,
    /// Few operators get short rows, of which more stay in the nearest cache.
    lanes: usize,
    /// For each pair of spots, 1 if they are no neighbours.
    are_apart: Vec<u8>,
    spots: usize,
    lookahead: Option<Lookahead>,
    cpu: CpuLevel,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

/// Kept from node to node, as clearing it would take a tenth of the time.
pub(super) struct GapScratch {
    state: SpotState,
    walks: [Walks; 2],
}

impl GapScratch {
    const EMPTY: Self =
        Self { state: SpotState { fields: [0; 256], spots: [0; 256] }, walks: [Walks::NONE; 2] };
}

pub(super) fn build(subject: &Subject<'_>) -> Option<Arc<dyn Heuristic>> {
    let (Subject { operators, objective, .. }, geometry) = (*subject, subject.geometry?);
    let Geometry { pairs, partners, spans, .. } = &**geometry;
    let mut images = Vec::from_iter(0..partners.len());
    let rate = Rate::of(operators, |operator| {
        geometry.with_images(operator, &mut images, |images| {
            let parted = |(from, to): (usize, usize)| {
                let is_counted_here =
                    move |other: &&usize| images[**other] == **other || **other > from;
                partners[from]
                    .iter()
                    .filter(is_counted_here)
                    .filter(move |&&other| !partners[to].contains(&images[other]))
            };
            geometry.shifts(operator).filter(|(from, to)| from != to).flat_map(parted).count()
        })
    })?;
    let wanted = |&(a, b): &(usize, usize)| {
        let (a, b) = (geometry.wanted(objective, a)?, geometry.wanted(objective, b)?);
        Some([a.min(b), a.max(b)])
    };
    let known = || pairs.iter().filter(|pair| wanted(pair).is_some());
    let is_unique =
        known().flat_map(|&(a, b)| [a, b]).all(|place| geometry.wants_unique(objective, place));
    let mut wanted = Vec::from_iter(pairs.iter().filter_map(wanted));
    wanted.sort_unstable();
    let start = |field| wanted.partition_point(|pair| pair[0] < field) as u32;
    let of_cell = |&(first, count): &(usize, usize)| {
        partners[first..first + count].iter().map(Vec::len).sum::<usize>()
    };
    Some(Arc::new(Gaps {
        starts: (0..=objective.fields() as u32).map(start).collect(),
        spared: objective.wildcards * spans.iter().map(of_cell).max()?,
        rows: is_unique.then(|| GapRows::new(subject, geometry, &wanted, rate)).flatten(),
        objective: objective.clone(),
        geometry: geometry.clone(),
        wanted,
        rate,
    }))
}

impl GapRows {
    fn new(
        subject: &Subject<'_>,
        geometry: &Geometry,
        wanted: &[[u32; 2]],
        rate: Rate,
    ) -> Option<Self> {
        let (Operators { all, .. }, objective) = (&**subject.operators, subject.objective);
        let bits = objective.turn_bits;
        let spot = |place: usize| match geometry.places.get(place) {
            Some(&(cell, turn)) => cell << bits | usize::from(turn),
            None => (objective.wants.len() << bits) + place - geometry.fixed(),
        };
        let spots = spot(geometry.points());
        let (lanes, pairs) = (all.len().next_power_of_two().clamp(16, LANES), spots * spots);
        let bytes = all.len().next_multiple_of(lanes) * pairs;
        let has_spots = geometry.spans.iter().all(|span| span.1 <= 1 << bits);
        // Spots, fields and the sums of rows must fit in bytes.
        let fits = has_spots && spots <= 256 && rate.gain <= 60;
        if !fits || bytes > MOST_ROW_BYTES || all.iter().any(|own| own.cost > 1) {
            return None;
        }
        let number = |(a, b): (usize, usize)| pair_number([spot(a), spot(b)], spots);
        let mut are_apart = vec![1; pairs];
        geometry.pairs.iter().for_each(|&pair| are_apart[number(pair)] = 0);
        let mut changes =
            subject.context.budget.zeroed(bytes.div_ceil(size_of::<CacheLine>())).ok()?;
        for (index, operator) in all.iter().enumerate() {
            let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut changes);
            let own = &mut bytes[index / lanes * lanes * pairs + index % lanes..];
            let mut sources = Vec::from_iter(0..geometry.points());
            geometry.shifts(operator).for_each(|(from, to)| sources[to] = from);
            for &(a, b) in &geometry.pairs {
                for (pair, change) in [((a, b), 1), ((sources[a], sources[b]), u8::MAX)] {
                    own[number(pair) * lanes] = own[number(pair) * lanes].wrapping_add(change);
                }
            }
        }
        let images = |operator: &Operator| {
            let mut images = std::array::from_fn(|spot| spot as u8);
            geometry.shifts(operator).for_each(|(from, to)| images[spot(from)] = spot(to) as u8);
            images
        };
        let pairs =
            Vec::from_iter(geometry.pairs.iter().map(|&(a, b)| [spot(a) as u8, spot(b) as u8]));
        let mends_one = rate.gain == 1 && objective.wildcards == 0;
        let lookahead = mends_one
            .then(|| Lookahead::new(spots, &pairs, wanted, all.iter().map(images)))
            .flatten();
        Some(Self { changes, lanes, are_apart, spots, lookahead, cpu: CpuLevel::best() })
    }
}

impl Heuristic for Gaps {
    fn description(&self) -> String {
        "the count of broken adjacencies".into()
    }

    fn estimate(&self, state: &[u32], is_joined: &mut Vec<u32>) -> u32 {
        let (Self { objective, geometry, wanted, starts, .. }, mut gaps) =
            (self, self.wanted.len());
        is_joined.clear();
        is_joined.resize(wanted.len(), 0);
        for &(a, b) in &geometry.pairs {
            let (a, b) = (geometry.shown(objective, state, a), geometry.shown(objective, state, b));
            let pair = [a.min(b), a.max(b)];
            let mut own = (starts[pair[0] as usize] as usize..wanted.len())
                .take_while(|&at| wanted[at] <= pair);
            if let Some(at) = own.find(|&at| wanted[at] == pair && is_joined[at] == 0) {
                is_joined[at] = 1;
                gaps -= 1;
            }
        }
        self.rate.bound(gaps.saturating_sub(self.spared) as u64)
    }

    fn steps(&self, _cells: usize) -> u64 {
        10 * self.geometry.pairs.len() as u64
    }

    fn prunes(&self) -> bool {
        self.rows.is_some()
    }

    fn prune(&self, parent: &[u32], left: u32, children: &mut Children) -> u64 {
        let Some(rows) = &self.rows else { return 0 };
        let followed = match rows.lanes {
            16 => rows.cpu.run(RowSum::<16> { gaps: self, rows, parent, left, children }),
            32 => rows.cpu.run(RowSum::<32> { gaps: self, rows, parent, left, children }),
            _ => rows.cpu.run(RowSum::<LANES> { gaps: self, rows, parent, left, children }),
        };
        8 * followed + (2 * parent.len() + 2 * self.wanted.len() * children.open.len()) as u64
    }
}

struct RowSum<'a, const N: usize> {
    gaps: &'a Gaps,
    rows: &'a GapRows,
    parent: &'a [u32],
    left: u32,
    children: &'a mut Children,
}

impl<const N: usize> Kernel for RowSum<'_, N> {
    type Output = u64;

    #[inline(always)]
    fn run<L: Lanes>(self) -> u64 {
        let Self {
            gaps: Gaps { objective, geometry, wanted, spared, rate, .. },
            rows,
            parent,
            left,
            children,
        } = self;
        let bits = objective.turn_bits;
        let GapScratch { state, walks } =
            &mut **children.gaps.get_or_insert_with(|| GapScratch::EMPTY.into());
        let mut show = |field: u32, cell: usize, turn: u8| {
            let spot = (cell << bits) as u8 + turn;
            (state.spots[usize::from(field as u8)], state.fields[usize::from(spot)]) =
                (spot, field as u8);
        };
        match bits {
            0 => parent.iter().enumerate().for_each(|(cell, &field)| show(field, cell, 0)),
            1 => parent.iter().enumerate().for_each(|(cell, &field)| {
                [1, 0].into_iter().for_each(|turn| show(field ^ u32::from(turn), cell, turn))
            }),
            _ => geometry
                .places
                .iter()
                .for_each(|&(cell, turn)| show(objective.turned(parent[cell], turn), cell, turn)),
        }
        for (place, number) in (geometry.fixed()..geometry.points()).zip(0..) {
            show(geometry.fixed_field(objective, place), parent.len(), number);
        }
        let spot = |field: u32| usize::from(state.spots[usize::from(field as u8)]);
        let (pairs, mut followed) = (rows.are_apart.len(), 0);
        let bans = children.bans.as_deref().unwrap_or_default();
        let all_changes = bytemuck::cast_slice::<_, u8>(&rows.changes).as_chunks::<N>().0;
        let numbers = || wanted.iter().map(|&[a, b]| pair_number([spot(a), spot(b)], rows.spots));
        for (number, word) in children.open.iter_mut().enumerate() {
            let changes = &all_changes[number * pairs..][..pairs];
            let (mut sums, mut gaps) = ([0_u8; N], 0);
            for pair in numbers() {
                gaps += i64::from(rows.are_apart[pair]);
                sums.iter_mut()
                    .zip(changes[pair])
                    .for_each(|(sum, change)| *sum = sum.wrapping_add(change));
            }
            // A lane's top bit is set if its operator makes more gaps than there is room for.
            let room = (i64::from(left) - 1) * rate.gain as i64 + *spared as i64 - gaps;
            sums.iter_mut()
                .for_each(|sum| *sum = sum.wrapping_add((127 - room.clamp(-64, 64)) as u8));
            // Otherwise the compiler cuts the vector above into the words below.
            let sums = &std::hint::black_box(sums);
            let tops = |add: u64| {
                let tops = |&eight| {
                    (u64::from_le_bytes(eight).wrapping_add(add) & 0x8080_8080_8080_8080)
                        .wrapping_mul(0x0002_0408_1020_4081)
                        >> 56
                };
                sums.as_chunks().0.iter().map(tops).rfold(0, |high, low| high << 8 | low)
            };
            *word &= !tops(0);
            if let (Some(lookahead), ..=1) = (&rows.lookahead, room) {
                let tight = *word & tops(0x0101_0101_0101_0101);
                let hopeful = match left {
                    ..=1 => tight,
                    _ => lookahead.enabling((number, tight), numbers()),
                };
                *word &= !tight
                    | lookahead.mending(
                        (state, bans),
                        (LANES * number, hopeful),
                        left as usize - 1,
                        walks,
                    );
                followed += u64::from(hopeful.count_ones());
            }
        }
        followed
    }
}
