//! A state as a bit for each placement. Identical pieces need no sorting, a move flips two bits, and the
//! placements that are free to a piece come from two masks of the whole state.

use std::fmt::Debug;
use std::sync::Arc;

use num_traits::PrimInt;

use super::placements::{FALLS, LOST, Placement, Placements};
use super::{Graph, Successors};
use crate::puzzle::{Action, Goal, Move, Puzzle, State};
use crate::runtime::{CpuLevel, Kernel, Lanes};

const MOST_PLACEMENTS: usize = 128;
/// The pieces in a round.
const MOVERS: usize = 64;

pub(super) trait Bits: PrimInt + Debug + Default + Send + Sync + 'static {
    const WORDS: usize;

    fn of(node: &[u64]) -> Self;

    /// Only the first `WORDS` are of use.
    fn to_words(self) -> [u64; 2];
}

impl Bits for u64 {
    const WORDS: usize = 1;

    #[inline(always)]
    fn of(node: &[u64]) -> Self {
        node[0]
    }

    #[inline(always)]
    fn to_words(self) -> [u64; 2] {
        [self, 0]
    }
}

impl Bits for u128 {
    const WORDS: usize = 2;

    #[inline(always)]
    fn of(node: &[u64]) -> Self {
        Self::from(node[0]) | Self::from(node[1]) << 64
    }

    #[inline(always)]
    fn to_words(self) -> [u64; 2] {
        [self as u64, (self >> 64) as u64]
    }
}

#[derive(Debug)]
pub(super) struct Masks<B> {
    placements: Arc<Placements>,
    rows: [Row<B>; MOST_PLACEMENTS],
    costs: [u32; MOST_PLACEMENTS],
    distances: Vec<u64>,
    /// The placements whose distance is not 0.
    distant: B,
}

/// The masks of one placement.
#[derive(Clone, Copy, Debug, Default)]
struct Row<B> {
    overlapping: B,
    /// One step away.
    next: B,
    /// What the metric lets one move reach.
    range: B,
    /// Itself, unless the goal is symmetric.
    image: B,
}

/// A piece of one parent, which has placements left to go to.
#[derive(Clone, Copy, Default)]
struct Mover<B> {
    state: B,
    image: B,
    /// The free placements in its range that it has not been to, and those of them that it has been next to.
    unseen: B,
    pending: B,
    parent: u32,
    from: u32,
}

#[inline(always)]
fn members<B: Bits>(mut bits: B) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (!bits.is_zero()).then(|| bits.trailing_zeros() as usize % MOST_PLACEMENTS)?;
        bits = bits & (bits - B::one());
        Some(lowest)
    })
}

fn mask<B: Bits>(numbers: impl IntoIterator<Item = usize>) -> B {
    numbers.into_iter().fold(B::zero(), |bits, number| bits | B::one() << number)
}

impl<B: Bits> Masks<B> {
    pub fn new(placements: &Arc<Placements>, goal: &Goal, uses_symmetry: bool) -> Option<Self> {
        let all = &placements.all;
        let has_holes = || all.iter().any(|own| own.steps.contains(&FALLS));
        (all.len() <= 64 * B::WORDS && placements.shapes().glide.is_none() && !has_holes())
            .then_some(())?;
        let mut covering = vec![B::zero(); placements.puzzle.cells()];
        for (number, own) in all.iter().enumerate() {
            own.cells.iter().for_each(|&cell| covering[cell] = covering[cell] | B::one() << number);
        }
        let images = uses_symmetry.then(|| mirror(placements, goal)).flatten();
        let (mut rows, mut costs) = ([Row::default(); MOST_PLACEMENTS], [0; MOST_PLACEMENTS]);
        for (number, own) in all.iter().enumerate() {
            rows[number] = Row {
                overlapping: own.cells.iter().fold(B::zero(), |bits, &cell| bits | covering[cell]),
                next: mask(own.steps.into_iter().filter(|&next| next < LOST)),
                range: mask(
                    placements.range(number).0.into_iter().filter(|&other| other != number),
                ),
                image: B::one() << images.as_ref().map_or(number, |images| images[number]),
            };
            costs[number] = placements.kinds[own.kind].cost;
        }
        let distances = placements.distances(goal);
        let distant = mask((0..all.len()).filter(|&number| distances[number] > 0));
        Some(Self { placements: placements.clone(), rows, costs, distances, distant })
    }

    /// Shows `visit` each move, as its parent and the placements from and to which it goes, with its node.
    ///
    /// Which pieces can move, and how far, cannot be foreseen. So the pieces of many parents are listed
    /// without a branch, and then go on by one placement in each round.
    #[inline(always)]
    fn visit(&self, parents: &[u64], mut visit: impl FnMut(usize, usize, usize, B)) {
        let mut movers = [Mover::<B>::default(); MOVERS + MOST_PLACEMENTS];
        let mut parents = (0..).zip(parents.chunks_exact(B::WORDS).map(B::of));
        let mut count = 0;
        loop {
            while count < MOVERS
                && let Some((parent, state)) = parents.next()
            {
                // The placements that at least one piece overlaps, and those that two do.
                let (mut once, mut twice, mut image) = (B::zero(), B::zero(), B::zero());
                for row in members(state).map(|number| &self.rows[number]) {
                    (twice, once, image) =
                        (twice | once & row.overlapping, once | row.overlapping, image | row.image);
                }
                for from in members(state) {
                    let row = &self.rows[from];
                    let unseen = !(twice | once & !row.overlapping) & row.range;
                    let pending = row.next & unseen;
                    movers[count] =
                        Mover { state, image, unseen, pending, parent, from: from as u32 };
                    count += usize::from(!pending.is_zero());
                }
            }
            if count == 0 {
                return;
            }
            for index in 0..std::mem::take(&mut count) {
                let mut mover = movers[index];
                let [from, to] = [mover.from, mover.pending.trailing_zeros()]
                    .map(|number| number as usize % MOST_PLACEMENTS);
                mover.unseen = mover.unseen ^ B::one() << to;
                mover.pending = (mover.pending | self.rows[to].next) & mover.unseen;
                movers[count] = mover;
                count += usize::from(!mover.pending.is_zero());
                let child = mover.state ^ B::one() << from ^ B::one() << to;
                let image = mover.image ^ self.rows[from].image ^ self.rows[to].image;
                visit(mover.parent as usize, from, to, child.min(image));
            }
        }
    }
}

struct Expansion<'a, B>(&'a Masks<B>, &'a [u64], &'a mut Successors);

impl<B: Bits> Kernel for Expansion<'_, B> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self(masks, parents, successors) = self;
        // A local one keeps its lengths in registers.
        let mut own = std::mem::take(successors);
        masks.visit(
            parents,
            #[inline(always)]
            |parent, from, _, child| {
                own.push(&child.to_words()[..B::WORDS], parent, masks.costs[from])
            },
        );
        *successors = own;
    }
}

impl<B: Bits> Graph for Masks<B> {
    fn description(&self) -> &'static str {
        "a bit for each placement of a piece"
    }

    fn words(&self) -> usize {
        B::WORDS
    }

    fn branching(&self) -> u64 {
        6
    }

    fn is_reversible(&self) -> bool {
        true
    }

    fn pack(&self, state: &State) -> Vec<u64> {
        let own: B = mask(self.placements.locate(state));
        let image = members(own).fold(B::zero(), |bits, number| bits | self.rows[number].image);
        own.min(image).to_words()[..B::WORDS].into()
    }

    fn unpack(&self, node: &[u64]) -> State {
        self.placements.state(members(B::of(node)))
    }

    fn expand(&self, parents: &[u64], successors: &mut Successors) {
        CpuLevel::best().run(Expansion(self, parents, successors));
    }

    fn estimate(&self, nodes: &[u64], estimates: &mut Vec<u64>) {
        let sum = |node: &[u64]| {
            members(B::of(node) & self.distant)
                .fold(0, |sum: u64, number| sum.saturating_add(self.distances[number]))
        };
        estimates.extend(nodes.chunks_exact(B::WORDS).map(sum));
    }

    /// The plain model would try hundreds of moves for each that can be made.
    fn moves(&self, puzzle: &Puzzle, state: &State, _last: Option<Move>) -> Vec<(Move, Vec<u64>)> {
        let (placements, mut moves) = (&*self.placements, Vec::new());
        let node = mask::<B>(placements.locate(state)).to_words();
        self.visit(&node[..B::WORDS], |_, from, to, child| {
            let ([from, to], shapes) =
                ([from, to].map(|own| placements.all[own].cells[0]), placements.shapes());
            let action = Action::Shift(
                shapes.mover(state.pieces[from].label, from, puzzle.pieces()),
                shapes.between(from, to),
            );
            moves.extend(
                puzzle
                    .moves()
                    .doing(&action)
                    .map(|step| (step, child.to_words()[..B::WORDS].into())),
            );
        });
        moves
    }
}

/// The image of each placement under a reflection or a half turn that keeps the board, the kinds and the goal.
fn mirror(placements: &Placements, goal: &Goal) -> Option<Vec<usize>> {
    let (shapes, all) = (placements.shapes(), &placements.all);
    let ends = |axis: usize| {
        let each = || shapes.places.iter().map(|place| place[axis]);
        each().min().unwrap_or(0) + each().max().unwrap_or(0)
    };
    let ends = [0, 1].map(ends);
    [[0, 1], [1, 0], [1, 1]].into_iter().find_map(|flips: [i16; 2]| {
        let image = |cell: usize| {
            shapes.shifted(
                cell,
                [0, 1].map(|axis| flips[axis] * (ends[axis] - 2 * shapes.places[cell][axis])),
            )
        };
        let cells: Vec<usize> = (0..shapes.places.len()).map(image).collect::<Option<_>>()?;
        let keeps_walls = cells
            .iter()
            .zip(&shapes.background)
            .all(|(&cell, own)| shapes.background[cell] == *own);
        (keeps_walls && goal.is_kept_by(&cells)).then_some(())?;
        let image = |own: &Placement| {
            let first = own
                .cells
                .iter()
                .map(|&cell| cells[cell])
                .min_by_key(|&cell| shapes.places[cell])?;
            placements.find(own.kind, first).filter(|&other| {
                own.cells.iter().all(|&cell| all[other].cells.contains(&cells[cell]))
            })
        };
        let images: Vec<usize> = all.iter().map(image).collect::<Option<_>>()?;
        let keeps_steps = |(own, &image): (&Placement, &usize)| {
            own.steps.iter().all(|&next| next >= LOST || all[image].steps.contains(&images[next]))
        };
        all.iter().zip(&images).all(keeps_steps).then_some(images)
    })
}
