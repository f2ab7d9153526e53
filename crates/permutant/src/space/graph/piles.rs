//! A state as a field for each stack, which holds the codes of its pieces from the bottom up. Stacks
//! that nothing tells apart are kept in order.

use super::{Graph, Successors};
use crate::perm::members;
use crate::puzzle::limits::MAX_STACKS;
use crate::puzzle::{Action, Condition, Goal, Label, Piece, Puzzle, Stacks, State};

type Fields = [u64; MAX_STACKS];

#[derive(Debug)]
pub(super) struct Piles {
    puzzle: Puzzle,
    /// For each code. That of an empty place is 0.
    labels: Vec<Label>,
    costs: Vec<u32>,
    /// Of a code, and of a stack.
    bits: u32,
    width: u32,
    heights: Vec<u32>,
    /// For each number of bits in use, the pieces of a stack.
    lengths: [u8; 65],
    /// By the code of a piece, and then that of the one it may be put on.
    allowed: Vec<bool>,
    /// For each stack, a bit for each that it may move to.
    targets: Vec<u64>,
    pours: bool,
    interchangeable: Vec<Vec<usize>>,
    aim: Aim,
}

/// Which pieces may stay where they are. Each other piece, or run that is poured, has a move to make.
#[derive(Debug)]
enum Aim {
    /// Each stack ends of one label. For each code, whether all its pieces end in one stack, so
    /// that only one run at a bottom may stay.
    Sorted(Vec<bool>),
    /// By cell and then by code: whether such a piece may end there. It stays only if those below do.
    Placed(Vec<bool>),
}

impl Piles {
    pub fn new(puzzle: &Puzzle, goal: &Goal, uses_symmetry: bool) -> Option<Self> {
        let stacks = puzzle.stacks()?;
        let mut labels = Vec::from_iter(0..puzzle.pieces().labels.len() as Label);
        labels.swap(0, stacks.empty.into());
        let (bits, heights) = (
            (labels.len().max(2) - 1).ilog2() + 1,
            Vec::from_iter(stacks.cells.iter().map(|own| own.len() as u32)),
        );
        let width = Some(bits * heights.iter().max()?).filter(|&width| width <= 64)?;
        let mut targets = vec![0; heights.len()];
        for (_, rule) in puzzle.moves().searched() {
            if let Action::Transfer { from, to } = rule.action {
                targets[from] |= 1 << to;
            }
        }
        let is_symmetric = uses_symmetry && puzzle.setup().selection.is_none();
        Some(Self {
            costs: labels.iter().map(|&label| puzzle.piece_cost(label)).collect(),
            lengths: std::array::from_fn(|used| used.div_ceil(bits as usize) as u8),
            allowed: labels
                .iter()
                .flat_map(|&top| labels.iter().map(move |&below| stacks.allows(top, below)))
                .collect(),
            interchangeable: if is_symmetric { interchangeable(stacks, goal) } else { Vec::new() },
            aim: Aim::of(puzzle, stacks, goal, &labels),
            pours: stacks.pours,
            puzzle: puzzle.clone(),
            labels,
            bits,
            width,
            heights,
            targets,
        })
    }

    fn stacks(&self) -> &Stacks {
        self.puzzle.stacks().expect("it was made of them")
    }

    fn per_word(&self) -> usize {
        64 / self.width as usize
    }

    fn read(&self, node: &[u64], fields: &mut Fields) {
        for (fields, word) in fields[..self.heights.len()].chunks_mut(self.per_word()).zip(node) {
            (0..).zip(fields).for_each(|(at, field)| {
                *field = word >> (at * self.width) & u64::MAX >> (64 - self.width)
            });
        }
    }

    fn write(&self, fields: &mut Fields, words: &mut Vec<u64>) {
        for stacks in &self.interchangeable {
            // By insertion, as a move leaves all but two in order.
            for end in 1..stacks.len() {
                let (own, mut at) = (fields[stacks[end]], end);
                while at > 0 && fields[stacks[at - 1]] < own {
                    (fields[stacks[at]], at) = (fields[stacks[at - 1]], at - 1);
                }
                fields[stacks[at]] = own;
            }
        }
        let word = |fields: &[u64]| {
            (0..).zip(fields).fold(0, |word, (at, field)| word | field << (at * self.width))
        };
        words.extend(fields[..self.heights.len()].chunks(self.per_word()).map(word));
    }

    fn length(&self, field: u64) -> u32 {
        self.lengths[64 - field.leading_zeros() as usize].into()
    }

    /// From the bottom up.
    fn codes(&self, field: u64) -> impl DoubleEndedIterator<Item = usize> + Clone {
        (0..self.length(field))
            .map(move |level| (field >> (level * self.bits)) as usize & ((1 << self.bits) - 1))
    }

    /// `kept` has a place for each code.
    fn estimate_of(&self, fields: &Fields, kept: &mut [u64]) -> u64 {
        let mut sum = 0;
        kept.fill(0);
        for (&field, cells) in fields.iter().zip(&self.stacks().cells) {
            let (mut below, mut is_settled, mut settled) = (0, true, 0);
            for (code, cell) in self.codes(field).zip(cells.clone()) {
                let (was_settled, goes_with_that) = (is_settled, self.pours && code == below);
                let cost = if goes_with_that { 0 } else { u64::from(self.costs[code]) };
                match &self.aim {
                    Aim::Sorted(is_single) => {
                        is_settled &= below == 0 || code == below;
                        sum += if is_settled && !is_single[code] { 0 } else { cost };
                        if is_settled && is_single[code] {
                            settled += cost;
                            kept[code] = kept[code].max(settled);
                        }
                    }
                    Aim::Placed(may_end) => {
                        is_settled &= may_end[cell * kept.len() + code];
                        sum += if is_settled {
                            0
                        } else if was_settled {
                            self.costs[code].into()
                        } else {
                            cost
                        };
                    }
                }
                below = code;
            }
        }
        sum - kept.iter().sum::<u64>()
    }
}

impl Graph for Piles {
    fn description(&self) -> &'static str {
        "a field for each stack"
    }

    fn words(&self) -> usize {
        self.heights.len().div_ceil(self.per_word())
    }

    fn branching(&self) -> u64 {
        self.heights.len() as u64
    }

    fn is_reversible(&self) -> bool {
        let are_mutual = (0..self.targets.len())
            .all(|from| members(self.targets[from]).all(|to| self.targets[to] >> from & 1 == 1));
        are_mutual
            && !self.pours
            && (self.stacks().sizes.is_some()
                || !self.allowed[self.labels.len()..].contains(&false))
    }

    fn pack(&self, state: &State) -> Vec<u64> {
        let (mut fields, mut node) = ([0; MAX_STACKS], Vec::new());
        // The codes are the labels, but for one swap.
        let code = |piece: &Piece| u64::from(self.labels[usize::from(piece.label)]);
        for (stack, field) in fields[..self.heights.len()].iter_mut().enumerate() {
            *field = self
                .stacks()
                .pile(state, stack)
                .iter()
                .rfold(0, |above, piece| above << self.bits | code(piece));
        }
        self.write(&mut fields, &mut node);
        node
    }

    fn unpack(&self, node: &[u64]) -> State {
        let (mut fields, mut pieces) = ([0; MAX_STACKS], Vec::new());
        self.read(node, &mut fields);
        for (&field, &height) in fields.iter().zip(&self.heights) {
            let codes = self.codes(field).chain(std::iter::repeat(0)).take(height as usize);
            pieces.extend(codes.map(|code| Piece { label: self.labels[code], orientation: 0 }));
        }
        State::new(pieces)
    }

    fn expand(&self, parents: &[u64], successors: &mut Successors) {
        let (count, mut fields, mut child) = (self.heights.len(), [0; MAX_STACKS], [0; MAX_STACKS]);
        let (mut tops, mut lengths) = ([0; MAX_STACKS], [0; MAX_STACKS]);
        for (parent, node) in parents.chunks_exact(self.words()).enumerate() {
            self.read(node, &mut fields);
            let mut with_room = 0;
            for (stack, &field) in fields[..count].iter().enumerate() {
                (lengths[stack], tops[stack]) =
                    (self.length(field), self.codes(field).next_back().unwrap_or(0));
                with_room |= u64::from(lengths[stack] < self.heights[stack]) << stack;
            }
            for (from, &top) in tops[..count].iter().enumerate().filter(|own| *own.1 != 0) {
                let allowed = &self.allowed[top * self.labels.len()..];
                for to in members(self.targets[from] & with_room).filter(|&to| allowed[tops[to]]) {
                    let run = || {
                        self.codes(fields[from]).rev().take_while(|&code| code == top).count()
                            as u32
                    };
                    let moved =
                        if self.pours { run().min(self.heights[to] - lengths[to]) } else { 1 };
                    let below = (lengths[from] - moved) * self.bits;
                    child[..count].copy_from_slice(&fields[..count]);
                    child[to] |= fields[from] >> below << (lengths[to] * self.bits);
                    child[from] &= (1 << below) - 1;
                    self.write(&mut child, &mut successors.states);
                    successors.links.push([parent as u32, self.costs[top]]);
                }
            }
        }
    }

    fn estimate(&self, nodes: &[u64], estimates: &mut Vec<u64>) {
        let (mut fields, mut kept) = ([0; MAX_STACKS], vec![0; self.labels.len()]);
        for node in nodes.chunks_exact(self.words()) {
            self.read(node, &mut fields);
            estimates.push(self.estimate_of(&fields, &mut kept));
        }
    }
}

impl Aim {
    fn of(puzzle: &Puzzle, stacks: &Stacks, goal: &Goal, labels: &[Label]) -> Self {
        let is_exact = goal.patterns.len() == 1 && goal.wildcards == 0;
        let is_sorted = |cells: &std::ops::Range<usize>| {
            goal.conditions.contains(&(0, Condition::Alike(cells.clone().collect())))
        };
        if is_exact && stacks.cells.iter().all(is_sorted) {
            // A goal of homes allows any number of pieces.
            let is_counted = puzzle.setup().stacks.as_ref().is_some_and(|own| own.homes.is_empty());
            let lowest = stacks.cells.iter().map(|cells| cells.len()).min().unwrap_or(0);
            return Self::Sorted(
                labels
                    .iter()
                    .map(|&label| is_counted && puzzle.pieces().info(label).count < 2 * lowest)
                    .collect(),
            );
        }
        let may_end = |cell: usize, label: Label| {
            let bars = |own: &(usize, Condition)| matches!(&own.1, Condition::Without(cells, barred) if *barred == label && cells.contains(&cell));
            !is_exact
                || (goal.patterns[0][cell].label().is_none_or(|own| own == label)
                    && !goal.conditions.iter().any(bars))
        };
        Self::Placed(
            (0..puzzle.cells())
                .flat_map(|cell| labels.iter().map(move |&label| may_end(cell, label)))
                .collect(),
        )
    }
}

/// The classes of several stacks, of which any two can change places without changing the goal.
fn interchangeable(stacks: &Stacks, goal: &Goal) -> Vec<Vec<usize>> {
    let mut classes: Vec<Vec<usize>> = Vec::new();
    for (stack, cells) in stacks.cells.iter().enumerate() {
        let is_alike = |class: &&mut Vec<usize>| {
            let (other, mut images) =
                (stacks.cells[class[0]].clone(), Vec::from_iter(0..goal.patterns[0].len()));
            cells.clone().zip(other.clone()).for_each(|(a, b)| images.swap(a, b));
            cells.len() == other.len() && goal.is_kept_by(&images)
        };
        match classes.iter_mut().find(is_alike) {
            Some(class) => class.push(stack),
            None => classes.push(vec![stack]),
        }
    }
    classes.retain(|class| class.len() > 1);
    classes
}
