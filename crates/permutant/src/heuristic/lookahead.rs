//! Where a move mends at most one gap, and always at one place, as at the top of a stack of pancakes.
//!
//! A state with as many gaps as moves left must mend one with each, and the piece at that place tells
//! which moves can. So a few such moves can be followed without making any state, and most states
//! soon have none (Valenzano and Yang, 2017).

/// The moves that are followed.
const DEPTH: usize = 5;

/// A byte for each spot, or for each field.
pub(super) type Bytes = [u8; 256];

pub(super) struct Lookahead {
    /// The spot that every move gives a new neighbour.
    pivot: u8,
    moves: Vec<SpotMove>,
    /// For each spot, the move that joins it to the pivot.
    joining: [Option<u16>; 256],
    /// For each field, those that it wants as neighbours, and itself in the place of any that it lacks.
    partners: [[u8; 2]; 256],
}

struct SpotMove {
    images: Bytes,
    sources: Bytes,
    parted: [u8; 2],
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
            joined.push(
                pairs
                    .iter()
                    .map(|pair| through(sources, pair))
                    .find(|&pair| !are_neighbours(pair))?,
            );
            moves.push(SpotMove { images, sources, parted });
        }
        let pivot = joined
            .first()?
            .iter()
            .copied()
            .find(|spot| joined.iter().all(|pair| pair.contains(spot)))?;
        let (mut joining, mut partners) =
            ([None; 256], std::array::from_fn(|field| [field as u8; 2]));
        for (index, [a, b]) in (0..).zip(joined) {
            joining[usize::from(a ^ b ^ pivot)].replace(index).is_none().then_some(())?;
        }
        for (own, other) in
            wanted.iter().flat_map(|&[a, b]| [(a as u8, b as u8), (b as u8, a as u8)])
        {
            *partners[usize::from(own)].iter_mut().find(|free| **free == own)? = other;
        }
        Some(Self { pivot, moves, joining, partners })
    }

    /// Whether the `gaps` that `operator` leaves of `state` may be mended in as many moves.
    #[inline]
    pub fn may_mend(&self, state: &SpotState, operator: usize, gaps: usize) -> bool {
        self.goes_on(state, &mut [&self.moves[operator]; DEPTH], 1, gaps.min(DEPTH))
    }

    /// Whether the first `made` of `path` can be followed by so many `more` that each mend a gap.
    fn goes_on<'a>(
        &'a self,
        state: &SpotState,
        path: &mut [&'a SpotMove; DEPTH],
        made: usize,
        more: usize,
    ) -> bool {
        let field_at = |path: &[&SpotMove], spot: u8| {
            state.fields
                [usize::from(path.iter().rfold(spot, |spot, step| step.sources[usize::from(spot)]))]
        };
        let own = field_at(&path[..made], self.pivot);
        more == 0
            || self.partners[usize::from(own)].into_iter().filter(|&partner| partner != own).any(
                |partner| {
                    let spot = path[..made]
                        .iter()
                        .fold(state.spots[usize::from(partner)], |spot, step| {
                            step.images[usize::from(spot)]
                        });
                    let Some(step) = self.joining[usize::from(spot)]
                        .map(|index| &self.moves[usize::from(index)])
                    else {
                        return false;
                    };
                    let [a, b] = step.parted.map(|spot| field_at(&path[..made], spot));
                    if a != b && self.partners[usize::from(a)].contains(&b) {
                        return false;
                    }
                    more == 1 || {
                        path[made] = step;
                        self.goes_on(state, path, made + 1, more - 1)
                    }
                },
            )
    }
}
