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
    /// For each spot, a move that joins it to the pivot; and a bit for each if there are several, as all turns
    /// of a ring join its ends.
    joining: [Joining; 256],
    several: Vec<Option<Vec<u64>>>,
    /// For each field, those that it wants as neighbours, and itself in the place of any that it lacks.
    partners: [[u8; 2]; 256],
    /// Whether several moves may mend a gap in one state. Otherwise none that does parts a wanted pair, on a stack.
    has_choices: bool,
    /// For each word of operators and pair of spots, those after which a move would join the two. Empty
    /// unless few spots can be joined to the pivot, as on a ring.
    enabling: Vec<Vec<u64>>,
}

struct SpotMove {
    images: Bytes,
    sources: Bytes,
    joining: Joining,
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

/// Of two among so many `spots`, in either order.
#[inline(always)]
pub(super) fn pair_number([a, b]: [usize; 2], spots: usize) -> usize {
    a.min(b) * spots + a.max(b)
}

impl Lookahead {
    /// `pairs` are the spots that are neighbours, and `wanted` the fields that should be. `images` has a
    /// permutation for each operator, and none may part two pairs.
    pub fn new(
        spots: usize,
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
            joined.push(sources_of_pairs.find(|&pair| !are_neighbours(pair))?);
            let joining = Joining { exists: true, operator: moves.len().try_into().ok()?, parted };
            moves.push(SpotMove { images, sources, joining });
        }
        let is_in_all = |spot: &u8| joined.iter().all(|pair| pair.contains(spot));
        let pivot = joined.first()?.iter().copied().find(is_in_all)?;
        let (mut joining, mut partners) =
            ([Joining::default(); 256], std::array::from_fn(|field| [field as u8; 2]));
        let mut several = vec![None; 256];
        for (SpotMove { joining: step, .. }, [a, b]) in moves.iter().zip(joined) {
            let spot = usize::from(a ^ b ^ pivot);
            let other = std::mem::replace(&mut joining[spot], *step);
            if other.exists {
                let all = several[spot].get_or_insert(vec![0_u64; moves.len().div_ceil(64)]);
                for operator in [other.operator, step.operator] {
                    all[usize::from(operator / 64)] |= 1 << (operator % 64);
                }
            }
        }
        for (own, other) in
            wanted.iter().flat_map(|&[a, b]| [(a as u8, b as u8), (b as u8, a as u8)])
        {
            *partners[usize::from(own)].iter_mut().find(|free| **free == own)? = other;
        }
        let has_choices = (0..=u8::MAX).zip(partners).any(|(own, [_, second])| second != own)
            || several.iter().any(Option::is_some);
        let joinable = Vec::from_iter((0..spots).filter(|&spot| joining[spot].exists));
        let enabling = moves.chunks(64).filter(|_| 4 * joinable.len() <= spots).map(|moves| {
            let mut sets = vec![0; spots * spots];
            for (bit, SpotMove { sources, .. }) in moves.iter().enumerate() {
                for &spot in &joinable {
                    let pair = [pivot.into(), spot].map(|spot| sources[spot].into());
                    sets[pair_number(pair, spots)] |= 1 << bit;
                }
            }
            sets
        });
        Some(Self {
            pivot,
            enabling: enabling.collect(),
            moves,
            joining,
            several,
            partners,
            has_choices,
        })
    }

    /// Of the `lanes` of a word of operators, those after which a move may join one of the `wanted` pairs.
    #[inline(always)]
    pub fn enabling(
        &self,
        (word, lanes): (usize, u64),
        wanted: impl Iterator<Item = usize>,
    ) -> u64 {
        match self.enabling.get(word) {
            // Following a few is quicker.
            Some(sets) if lanes.count_ones() > 2 => {
                lanes & wanted.fold(0, |all, pair| all | sets[pair])
            }
            _ => lanes,
        }
    }

    /// Of the `lanes`, which are operators from `first` on, those after which the `gaps` that they leave
    /// of `state` may be mended in as many moves. See [`Bans`](super::Bans).
    #[inline]
    pub fn mending(
        &self,
        (state, bans): (&SpotState, &[[u64; 2]]),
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
            extend(self, state, bans, walks, longer);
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
    fn extend<const MADE: usize>(
        &self,
        state: &SpotState,
        bans: &[[u64; 2]],
        walks: &Walks,
        longer: &mut Walks,
    ) {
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
                    let Some(all) = &self.several[spot] else {
                        add(self.joining[spot]);
                        continue;
                    };
                    let row = (walk >> (8 * MADE - 8)) as usize * all.len();
                    for (word, all) in all.iter().enumerate() {
                        let open = all & !bans.get(row + word).map_or(0, |own| own[1]);
                        members(open).for_each(|bit| add(self.moves[64 * word + bit].joining));
                    }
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
