//! The gap heuristic (Helmert, 2010): the pairs of pieces that are neighbours in the goal but not in
//! the state, over the most that one move joins.

use std::sync::Arc;

use super::lookahead::{Lookahead, SpotState, Walks};
use super::{Children, Geometry, Heuristic, Rate, Subject};
use crate::resources::Held;
use crate::runtime::{CpuLevel, Kernel, Lanes};
use crate::space::{Objective, Operator, Operators};

/// The operators that are judged at once.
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
    /// For each `LANES` operators, each two spots and each of those: 1 if it parts the two, and -1 if it
    /// joins them. A *spot* is a place, numbered as a field is: the cell, and below it the turn.
    changes: Held<[u8; LANES]>,
    /// For each two spots, 1 if they are no neighbours.
    are_apart: Vec<u8>,
    spots: usize,
    lookahead: Option<Lookahead>,
    cpu: CpuLevel,
}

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
        let rows = all.len().div_ceil(LANES) * spots * spots;
        let has_spots = geometry.spans.iter().all(|span| span.1 <= 1 << bits);
        // Spots, fields and the sums of rows must fit in bytes.
        let fits = has_spots && spots <= 256 && rate.gain <= 60;
        if !fits || rows * LANES > MOST_ROW_BYTES || all.iter().any(|own| own.cost > 1) {
            return None;
        }
        let both_ways =
            |(a, b): (usize, usize)| [spot(a) * spots + spot(b), spot(b) * spots + spot(a)];
        let mut are_apart = vec![1; spots * spots];
        geometry.pairs.iter().copied().flat_map(both_ways).for_each(|pair| are_apart[pair] = 0);
        let mut changes = subject.context.budget.zeroed::<[u8; LANES]>(rows).ok()?;
        for (index, operator) in all.iter().enumerate() {
            let (rows, mut sources) = (
                &mut changes[index / LANES * spots * spots..],
                Vec::from_iter(0..geometry.points()),
            );
            geometry.shifts(operator).for_each(|(from, to)| sources[to] = from);
            for &(a, b) in &geometry.pairs {
                for (pair, change) in [((a, b), 1), ((sources[a], sources[b]), u8::MAX)] {
                    for lane in both_ways(pair) {
                        rows[lane][index % LANES] = rows[lane][index % LANES].wrapping_add(change);
                    }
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
        let lookahead =
            mends_one.then(|| Lookahead::new(&pairs, wanted, all.iter().map(images))).flatten();
        Some(Self { changes, are_apart, spots, lookahead, cpu: CpuLevel::best() })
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
        let followed = rows.cpu.run(RowSum { gaps: self, rows, parent, left, children });
        8 * followed + (2 * parent.len() + 2 * self.wanted.len() * children.open.len()) as u64
    }
}

struct RowSum<'a> {
    gaps: &'a Gaps,
    rows: &'a GapRows,
    parent: &'a [u32],
    left: u32,
    children: &'a mut Children,
}

impl Kernel for RowSum<'_> {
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
        for (number, word) in children.open.iter_mut().enumerate() {
            let changes = &rows.changes[number * pairs..][..pairs];
            let (mut sums, mut gaps) = ([0_u8; LANES], 0);
            for &[a, b] in wanted {
                let pair = spot(a) * rows.spots + spot(b);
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
                *word &= !tight
                    | lookahead.mending(state, (LANES * number, tight), left as usize - 1, walks);
                followed += u64::from(tight.count_ones());
            }
        }
        followed
    }
}
