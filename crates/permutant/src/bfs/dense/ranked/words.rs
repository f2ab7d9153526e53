//! States packed in a word, on which a move or a symmetry is a few look-ups or shifts. With
//! symmetries, only the least image of each successor is given, and it stands for its class.

use super::layout::{StateWord, WordLayout};
use super::map::WordMap;
use super::ranking::{COMPANIONS_SHIFT, Ranking};
use crate::analysis::{Code, Skeleton, SlotMove, SlotSymmetry};
use crate::resources::{Budget, Reservation};

/// Ranks all the arrangements of the origin's pieces, in the order of their words.
pub(in crate::bfs::dense) trait WordIndex:
    std::fmt::Debug + Send + Sync + Sized
{
    type Word: StateWord;
    /// As in [`Ranking`].
    const NAME: &str;
    const NANOSECONDS: f64;

    /// `None` if the tables would be too large.
    fn new(skeleton: &Skeleton, layout: &WordLayout, budget: &Budget) -> Option<Self>;

    fn len(&self) -> u64;

    fn bytes(&self) -> u64;

    fn push_ranks(&self, states: &[Self::Word], ranks: &mut Vec<u64>);

    /// `ranks` ascend.
    fn states(&self, ranks: &[u64]) -> Vec<Self::Word>;
}

/// The bits of a slot, and what they are when it is blank.
#[derive(Clone, Copy, Debug)]
struct Blank<W> {
    mask: W,
    value: W,
}

#[derive(Debug)]
struct WordMove<W> {
    map: WordMap<W>,
    /// The slot that must be blank and the one that must not.
    guard: Option<[Blank<W>; 2]>,
}

#[derive(Debug)]
pub(in crate::bfs::dense) struct WordRanking<I: WordIndex> {
    layout: WordLayout,
    index: I,
    moves: Vec<WordMove<I::Word>>,
    /// A group, but for its identity.
    symmetries: Vec<WordMap<I::Word>>,
    memory: Reservation,
}

impl<I: WordIndex> WordRanking<I> {
    /// `None` if states are too wide. `symmetries` lacks the identity.
    pub fn new(
        skeleton: &Skeleton,
        moves: &[SlotMove],
        symmetries: &[SlotSymmetry],
        budget: &Budget,
    ) -> Option<Self> {
        let layout = WordLayout::of::<I::Word>(skeleton)?;
        let index = I::new(skeleton, &layout, budget)?;
        let maps = (moves.len() + symmetries.len()) as u64;
        let memory = budget.reserve(maps * WordMap::<I::Word>::bytes(&layout)).ok()?;
        let blank = |slot: u8| {
            let field = layout.fields[usize::from(slot)];
            let code = field.codes().find(|&code| skeleton.kind(code).is_blank);
            // Where no blank can come, nothing matches.
            code.map_or(Blank { mask: 0.into(), value: 1.into() }, |code| Blank {
                mask: field.mask(),
                value: field.write(code),
            })
        };
        let step = |step: &SlotMove| WordMove {
            map: WordMap::new(&layout, &|slot| step.sources[slot].0.into(), &|slot, code| {
                skeleton.turned(code, step.sources[slot].1)
            }),
            guard: step.guard.map(|(empty, tile)| [empty, tile].map(blank)),
        };
        let symmetry = |s: &SlotSymmetry| {
            WordMap::new(&layout, &|slot| s.source(slot), &|slot, code| s.carry(slot, code))
        };
        let (moves, symmetries) =
            (moves.iter().map(step).collect(), symmetries.iter().map(symmetry).collect());
        Some(Self { layout, index, moves, symmetries, memory })
    }

    #[inline(always)]
    fn moved(&self, states: &[I::Word]) -> Vec<I::Word> {
        let (mut moved, mut legal) =
            (Vec::with_capacity(states.len() * self.moves.len()), Vec::new());
        for WordMove { map, guard } in &self.moves {
            let mut sources = states;
            if let Some([empty, tile]) = *guard {
                legal.resize(states.len(), 0.into());
                let mut count = 0;
                for &state in states {
                    legal[count] = state;
                    count += usize::from(
                        (state & empty.mask == empty.value) & (state & tile.mask != tile.value),
                    );
                }
                sources = &legal[..count];
            }
            map.push_images(sources, &mut moved);
        }
        moved
    }

    /// Adds the rank of the least image of each state, with the number of its other images.
    #[inline(always)]
    fn push_classes(&self, states: &[I::Word], found: &mut Vec<u64>) {
        let (mut least, mut fixed_by) = (states.to_vec(), vec![1u8; states.len()]);
        let mut images = Vec::with_capacity(states.len());
        for symmetry in &self.symmetries {
            symmetry.push_images(states, &mut images);
            let pairs = states.iter().zip(&images);
            for ((state, &image), (least, fixed_by)) in
                pairs.zip(least.iter_mut().zip(&mut fixed_by))
            {
                *least = image.min(*least);
                *fixed_by += u8::from(image == *state);
            }
            images.clear();
        }
        let (order, start) = (self.symmetries.len() as u64 + 1, found.len());
        self.index.push_ranks(&least, found);
        for (rank, fixed_by) in found[start..].iter_mut().zip(fixed_by) {
            let class = if fixed_by == 1 { order } else { order / u64::from(fixed_by) };
            *rank |= (class - 1) << COMPANIONS_SHIFT;
        }
    }
}

impl<I: WordIndex> Ranking for WordRanking<I> {
    const NAME: &str = I::NAME;
    const NANOSECONDS: f64 = I::NANOSECONDS;

    fn len(&self) -> u64 {
        self.index.len()
    }

    fn bytes(&self) -> u64 {
        self.memory.bytes() + self.index.bytes()
    }

    fn rank(&self, state: &[Code]) -> Option<u64> {
        let fields = self.layout.fields.iter().zip(state);
        let (state, mut rank) =
            (fields.map(|(f, &code)| f.write::<I::Word>(code)).sum(), Vec::new());
        self.index.push_ranks(&[state], &mut rank);
        rank.pop()
    }

    fn unrank(&self, _skeleton: &Skeleton, rank: u64) -> Vec<Code> {
        let state = self.index.states(&[rank])[0];
        self.layout.fields.iter().filter_map(|field| field.read(state)).collect()
    }

    #[inline(always)]
    fn successors(&self, ranks: &[u64], found: &mut Vec<u64>) {
        let moved = self.moved(&self.index.states(ranks));
        if self.symmetries.is_empty() {
            self.index.push_ranks(&moved, found);
        } else {
            self.push_classes(&moved, found);
        }
    }
}
