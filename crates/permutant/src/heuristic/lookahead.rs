//! Where a move mends at most one gap, and always at one place, as at the top of a stack of pancakes.
//!
//! A state with as many gaps as moves left must mend one with each, and the piece at that place tells
//! which moves can. So a few such moves can be followed without making any state, and most states
//! soon have none (Valenzano and Yang, 2017).

use crate::perm::members;

/// The most walks that are followed together.
const MOST_WALKS: usize = 128;

/// A byte for each spot, or for each field.
pub(super) type Bytes = [u8; 256];

pub(super) struct Lookahead {
    /// The spot that every move gives a new neighbour.
    pivot: u8,
    moves: Vec<SpotMove>,
    /// For each spot, the first move that joins it to the pivot; and the others, as all turns of a ring
    /// join its ends.
    joining: [Joining; 256],
    others: Vec<Vec<Joining>>,
    /// For each field, those that it wants as neighbours, and itself in the place of any that it lacks.
    partners: [[u8; 2]; 256],
    /// Whether several moves may mend a gap in one state. Otherwise none that does parts a wanted pair, on a stack.
    has_choices: bool,
}

struct SpotMove {
    images: Bytes,
    sources: Bytes,
}

#[derive(Clone, Copy, Default)]
struct Joining {
    exists: bool,
    operator: u8,
    parted: [u8; 2],
}

/// Walks as the numbers of their operators, a byte each, the first lowest.
pub(super) struct Walks {
    all: [u64; MOST_WALKS],
    count: usize,
}

/// A state, as the field at each spot and the spot of each field.
pub(super) struct SpotState {
    pub fields: Bytes,
    pub spots: Bytes,
}

impl Lookahead {
    /// `pairs` are the spots that are neighbours, and `wanted` the fields that should be. `images` has a
    /// permutation for each operator, and none may part two pairs.
    pub fn new(
        pairs: &[[u8; 2]],
        wanted: &[[u32; 2]],
        images: impl Iterator<Item = Bytes>,
    ) -> Option<Self> {
        let are_neighbours = |[a, b]: [u8; 2]| pairs.contains(&[a, b]) || pairs.contains(&[b, a]);
        let (mut moves, mut joined) = (Vec::new(), Vec::new());
        for images in images {
            let mut sources = [0; 256];
            (0..=u8::MAX).for_each(|spot| sources[usize::from(images[usize::from(spot)])] = spot);
            let through = |map: Bytes, pair: &[u8; 2]| pair.map(|spot| map[usize::from(spot)]);
            let parted = *pairs.iter().find(|pair| !are_neighbours(through(images, pair)))?;
            let mut sources_of_pairs = pairs.iter().map(|pair| through(sources, pair));
            joined.push((sources_of_pairs.find(|&pair| !are_neighbours(pair))?, parted));
            moves.push(SpotMove { images, sources });
        }
        let is_in_all = |spot: &u8| joined.iter().all(|(pair, _)| pair.contains(spot));
        let pivot = joined.first()?.0.into_iter().find(is_in_all)?;
        let (mut joining, mut partners) =
            ([Joining::default(); 256], std::array::from_fn(|field| [field as u8; 2]));
        let mut others = vec![Vec::new(); 256];
        for (operator, ([a, b], parted)) in joined.into_iter().enumerate() {
            let (spot, operator) = (usize::from(a ^ b ^ pivot), operator.try_into().ok()?);
            let (step, first) = (Joining { exists: true, operator, parted }, &mut joining[spot]);
            if first.exists { others[spot].push(step) } else { *first = step }
        }
        for (own, other) in
            wanted.iter().flat_map(|&[a, b]| [(a as u8, b as u8), (b as u8, a as u8)])
        {
            *partners[usize::from(own)].iter_mut().find(|free| **free == own)? = other;
        }
        let has_choices = (0..=u8::MAX).zip(partners).any(|(own, [_, second])| second != own)
            || others.iter().any(|own| !own.is_empty());
        Some(Self { pivot, moves, joining, others, partners, has_choices })
    }

    /// Of the `lanes`, which are operators from `first` on, those after which the `gaps` that they leave
    /// of `state` may be mended in as many moves.
    #[inline]
    pub fn mending(
        &self,
        state: &SpotState,
        (first, lanes): (usize, u64),
        gaps: usize,
        scratch: &mut [Walks; 2],
    ) -> u64 {
        let [mut walks, mut longer] = scratch.each_mut();
        walks.count = 0;
        members(lanes).for_each(|lane| walks.push((first + lane) as u64, true));
        let stages = [
            Self::extend::<1>,
            Self::extend::<2>,
            Self::extend::<3>,
            Self::extend::<4>,
            Self::extend::<5>,
            Self::extend::<6>,
            Self::extend::<7>,
        ];
        for extend in stages.into_iter().take(gaps) {
            if walks.count == 0 {
                break;
            }
            extend(self, state, walks, longer);
            // The array may have wrapped round, so the shorter walks are kept.
            if longer.count >= MOST_WALKS {
                break;
            }
            std::mem::swap(&mut walks, &mut longer);
        }
        walks.all[..walks.count]
            .iter()
            .fold(0, |set, &walk| set | 1 << (usize::from(walk as u8) - first))
    }

    /// Adds each move that mends a gap to `walks` of `MADE` moves. No branch could foretell which have one.
    fn extend<const MADE: usize>(&self, state: &SpotState, walks: &Walks, longer: &mut Walks) {
        longer.count = 0;
        for &walk in &walks.all[..walks.count] {
            let made: [_; MADE] =
                std::array::from_fn(|at| &self.moves[usize::from((walk >> (8 * at)) as u8)]);
            let field_at = |spot: u8| {
                state.fields[usize::from(
                    made.iter().rfold(spot, |spot, step| step.sources[usize::from(spot)]),
                )]
            };
            let spot_of = |partner: u8| {
                let spot = usize::from(state.spots[usize::from(partner)]);
                made.iter().fold(spot, |spot, step| step.images[spot].into())
            };
            let with = |step: Joining| walk | u64::from(step.operator) << (8 * MADE);
            let own = field_at(self.pivot);
            let partners = self.partners[usize::from(own)];
            if !self.has_choices {
                let step = self.joining[spot_of(partners[0])];
                longer.push(with(step), step.exists & (partners[0] != own));
                continue;
            }
            for (partner, spot) in partners.map(|partner| (partner, spot_of(partner))) {
                let mut add = |step: Joining| {
                    let [a, b] = step.parted.map(field_at);
                    let [one, other] = self.partners[usize::from(a)];
                    let parts_none = (a == b) | (one != b) & (other != b);
                    longer.push(with(step), (partner != own) & parts_none);
                };
                // Nearly all spots have a move, or few do.
                if self.joining[spot].exists {
                    add(self.joining[spot]);
                    self.others[spot].iter().copied().for_each(add);
                }
            }
        }
    }
}

impl Walks {
    pub const NONE: Self = Self { all: [0; MOST_WALKS], count: 0 };

    #[inline(always)]
    fn push(&mut self, walk: u64, is_kept: bool) {
        self.all[self.count % MOST_WALKS] = walk;
        self.count += usize::from(is_kept);
    }
}
