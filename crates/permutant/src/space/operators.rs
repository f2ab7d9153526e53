//! A puzzle as the general kernel and its heuristics see it. A state is a *field* for each cell: a
//! number for the class of the piece there and its orientation.

use num_integer::Integer;

use super::{Alphabet, BLANK, Encoding};
use crate::perm::{Change, Transform, members};
use crate::puzzle::{Action, Board, Goal, Move, Puzzle, State};
use crate::resources::{Budget, Halt, Reservation};

/// What an operator takes apart from its changes, with its entries in the lists of a search.
const OPERATOR_BYTES: usize = 128;

/// A move as it is made in one place. `U` on a board has one for each cell that the blank may be in.
#[derive(Debug)]
pub(crate) struct Operator {
    pub id: Move,
    /// In [units](Operators::unit).
    pub cost: u32,
    pub transform: Transform,
    /// For a slide: the cell that must hold a blank, and the next, which must not.
    pub slide: Option<[usize; 2]>,
}

#[derive(Debug)]
pub(crate) struct Operators {
    /// In move order.
    pub all: Vec<Operator>,
    /// The greatest number that divides all costs.
    pub unit: u64,
    /// For each cell, the slides that need a blank there and those that need a tile, a word of them at a
    /// time. Empty if there are none.
    slides: Vec<Vec<(usize, [u64; 2])>>,
    /// Where pieces have costs, for each cell: the cells that can slide into it, each with its variants.
    priced: Vec<Vec<(usize, Vec<usize>)>>,
    /// A bit for each of the others.
    always: Vec<u64>,
    _memory: Reservation,
}

/// A goal in fields. Goals that differ only in what the pieces are called give equal objectives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Objective {
    pub alphabet: Alphabet,
    /// For each class, its pieces.
    pub counts: Vec<u32>,
    /// The low bits of a field, which hold the orientation.
    pub turn_bits: u32,
    /// For each cell, what all the patterns ask of it. Heuristics aim at this.
    pub wants: Vec<FieldTest>,
    patterns: Vec<Vec<FieldTest>>,
    /// Where all classes show one orientation, or all two, the bits of a twist that a field flips by.
    flips: Option<u8>,
    /// How many cells may fail their tests.
    pub wildcards: usize,
}

/// The bits of a field that matter, and what they must be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct FieldTest {
    mask: u32,
    value: u32,
}

impl Operator {
    /// The changes that take a piece somewhere or turn it, but for a slide's blank.
    #[inline]
    pub fn carried(&self) -> impl Iterator<Item = &Change> + Clone {
        let blank = self.slide.map_or(usize::MAX, |[blank, _]| blank);
        self.transform.changes().iter().filter(move |change| change.from != blank)
    }
}

impl Operators {
    /// Or why the puzzle has none, as a clause in lower case.
    pub fn of(puzzle: &Puzzle, budget: &Budget) -> Result<Result<Self, &'static str>, Halt> {
        if !puzzle.capabilities().is_cellwise {
            return Ok(Err(super::graph::NOT_CELLWISE));
        }
        let costs = puzzle.moves().searched().map(|(_, rule)| rule.cost);
        let unit = costs.reduce(|a, b| a.gcd(&b)).unwrap_or(1);
        let (mut all, mut memory) = (Vec::new(), budget.reserve(0)?);
        for (id, rule) in puzzle.moves().searched() {
            let cost = rule.cost / unit;
            let lines = |direction, tiles: usize| -> Vec<Vec<usize>> {
                let line =
                    |board: &Board, cell| board.line(cell, direction).take(tiles + 1).collect();
                let all = (0..puzzle.cells()).filter_map(|cell| Some(line(puzzle.board()?, cell)));
                all.filter(|line: &Vec<usize>| line.len() > tiles).collect()
            };
            let lines = match rule.action {
                Action::Permute(ref transform) => {
                    memory.resize(memory.bytes() + OPERATOR_BYTES as u64)?;
                    all.push(Operator { id, cost, transform: transform.clone(), slide: None });
                    continue;
                }
                Action::Slide { from, to } => vec![vec![to, from]],
                Action::Step(direction) => lines(direction, 1),
                Action::Line(direction, tiles) => lines(direction, tiles),
                Action::Shift(..)
                | Action::Glide(..)
                | Action::Tilt(_)
                | Action::Transfer { .. } => return Ok(Err(super::graph::NOT_CELLWISE)),
            };
            let bytes = lines.iter().map(|line| OPERATOR_BYTES + line.len() * size_of::<Change>());
            memory.resize(memory.bytes() + bytes.sum::<usize>() as u64)?;
            all.extend(lines.iter().map(|line| {
                let sources = line.iter().cycle().skip(1);
                let changes =
                    line.iter().zip(sources).map(|(&to, &from)| Change { to, from, twist: 0 });
                let transform = Transform::from_changes(changes).expect("a line has no cell twice");
                Operator { id, cost, transform, slide: Some([line[0], line[1]]) }
            }));
        }
        let (mut slides, mut always) = (Vec::new(), vec![0; all.len().div_ceil(64)]);
        for (index, operator) in all.iter().enumerate() {
            match operator.slide {
                Some(cells) => {
                    slides.resize(puzzle.cells(), Vec::<(usize, [u64; 2])>::new());
                    for (kind, cell) in cells.into_iter().enumerate() {
                        let words = &mut slides[cell];
                        if words.last().is_none_or(|last| last.0 < index / 64) {
                            words.push((index / 64, [0; 2]));
                        }
                        words
                            .last_mut()
                            .into_iter()
                            .for_each(|last| last.1[kind] |= 1 << (index % 64));
                    }
                }
                None => always[index / 64] |= 1 << (index % 64),
            }
        }
        let mut priced = vec![
            Vec::<(usize, Vec<usize>)>::new();
            if puzzle.is_priced() { slides.len() } else { 0 }
        ];
        for (index, operator) in all.iter().enumerate().filter(|_| puzzle.is_priced()) {
            let Some([blank, tile]) = operator.slide else { continue };
            match priced[blank].last_mut().filter(|last| last.0 == tile) {
                Some(last) => last.1.push(index),
                None => priced[blank].push((tile, vec![index])),
            }
        }
        Ok(Ok(Self { all, unit: unit.into(), slides, priced, always, _memory: memory }))
    }

    pub fn has_slides(&self) -> bool {
        !self.slides.is_empty()
    }

    /// For each of so many cells, whether any operator changes it.
    pub fn moving_cells(&self, cells: usize) -> Vec<bool> {
        let mut moves = vec![false; cells];
        self.all.iter().flat_map(|own| own.transform.cells()).for_each(|cell| moves[cell] = true);
        moves
    }

    /// The words in a set that has a bit for each operator.
    pub fn words(&self) -> usize {
        self.always.len()
    }

    /// Sets the bits of those that the blanks allow, and that are not `banned`.
    #[inline]
    pub fn applicable(
        &self,
        objective: &Objective,
        state: &[u32],
        banned: &[u64],
        open: &mut [u64],
    ) {
        open.copy_from_slice(&self.always);
        let mut with_blanks = |edit: fn(u64, [u64; 2]) -> u64| {
            for (slides, fields) in self.slides.chunks(32).zip(state.chunks(32)) {
                let blanks = fields
                    .iter()
                    .rfold(0, |high, &field| high << 1 | u32::from(objective.is_blank(field)));
                for &(word, needs) in members::<u64>(blanks.into()).flat_map(|cell| &slides[cell]) {
                    open[word] = edit(open[word], needs);
                }
            }
        };
        if self.priced.is_empty() && !self.slides.is_empty() {
            with_blanks(|open, [blank, _]| open | blank);
            if objective.counts[BLANK as usize] > 1 {
                with_blanks(|open, [_, tile]| open & !tile);
            }
        }
        let blanks = self.priced.iter().zip(state).filter(|(_, field)| objective.is_blank(**field));
        for (tile, variants) in blanks.flat_map(|own| own.0) {
            if let Some(variant) = objective.alphabet.guards.prices[objective.class(state[*tile])] {
                let index = variants[variant as usize];
                open[index / 64] |= 1 << (index % 64);
            }
        }
        open.iter_mut().zip(banned).for_each(|(open, banned)| *open &= !banned);
    }
}

impl FieldTest {
    #[inline]
    pub fn accepts(self, field: u32) -> bool {
        field & self.mask == self.value
    }

    pub fn is_open(self) -> bool {
        self.mask == 0
    }
}

impl Objective {
    /// With the encoding that turns states into its fields.
    pub fn of(puzzle: &Puzzle, goal: &Goal) -> (Self, Encoding) {
        let encoding = Encoding::merging(puzzle, goal, goal.patterns.iter().flatten().copied());
        let test = |&want| {
            let (mask, value) = encoding.test(want);
            FieldTest { mask: mask as u32, value: value as u32 }
        };
        let patterns: Vec<Vec<_>> =
            goal.patterns.iter().map(|p| p.iter().map(test).collect()).collect();
        let common = |cell: usize| {
            let first = patterns[0][cell];
            if patterns.iter().all(|other| other[cell] == first) {
                first
            } else {
                FieldTest::default()
            }
        };
        let mut counts = vec![0; encoding.alphabet.orientations.len()];
        puzzle
            .solved()
            .pieces
            .iter()
            .for_each(|piece| counts[encoding.class(piece.label) as usize] += 1);
        let objective = Self {
            alphabet: encoding.alphabet.clone(),
            flips: [0, 1]
                .into_iter()
                .find(|mask| encoding.alphabet.orientations.iter().all(|&turns| turns == mask + 1)),
            turn_bits: encoding.fields.join(1, 0).ilog2(),
            wants: (0..puzzle.cells()).map(common).collect(),
            wildcards: goal.wildcards.min(puzzle.cells()),
            counts,
            patterns,
        };
        (objective, encoding)
    }

    pub fn fields_of(encoding: &Encoding, state: &State) -> Vec<u32> {
        state.pieces.iter().map(|&piece| encoding.field(piece) as u32).collect()
    }

    /// No field is this high.
    pub fn fields(&self) -> usize {
        self.counts.len() << self.turn_bits
    }

    #[inline]
    pub fn class(&self, field: u32) -> usize {
        (field >> self.turn_bits) as usize
    }

    /// Only on a board.
    #[inline]
    pub fn is_blank(&self, field: u32) -> bool {
        self.class(field) == BLANK as usize
    }

    /// The orientations that a class shows.
    #[inline]
    pub fn turns(&self, class: usize) -> u32 {
        self.alphabet.orientations[class].into()
    }

    /// The class that `cell` wants, if it wants one.
    pub fn wanted_class(&self, cell: usize) -> Option<usize> {
        Some(self.wants[cell]).filter(|test| !test.is_open()).map(|test| self.class(test.value))
    }

    /// The field that `cell` wants, if only one will do.
    pub fn wanted_field(&self, cell: usize) -> Option<u32> {
        let FieldTest { mask, value } = self.wants[cell];
        let is_exact = |&class: &usize| mask & 1 == 1 || self.turns(class) == 1;
        self.wanted_class(cell).filter(is_exact).map(|_| value)
    }

    /// For each class, the cells that want it.
    pub fn homes(&self) -> Vec<Vec<usize>> {
        let mut homes = vec![Vec::new(); self.counts.len()];
        let wanted =
            (0..self.wants.len()).filter_map(|cell| Some((self.wanted_class(cell)?, cell)));
        wanted.for_each(|(class, cell)| homes[class].push(cell));
        homes
    }

    #[inline]
    pub fn turned(&self, field: u32, twist: u8) -> u32 {
        if let Some(mask) = self.flips {
            return field ^ u32::from(twist & mask);
        }
        let (turns, turn) = (self.turns(self.class(field)), field & ((1 << self.turn_bits) - 1));
        let sum = turn + u32::from(twist);
        // A division is slow, and only a piece with fewer orientations than its cell needs one.
        let sum = sum.min(sum.wrapping_sub(turns));
        field - turn + if sum < turns { sum } else { sum % turns }
    }

    /// The field that `twist` turns into this one.
    #[inline]
    pub fn unturned(&self, field: u32, twist: u8) -> u32 {
        if twist == 0 {
            return field;
        }
        let turns = self.turns(self.class(field));
        self.turned(field, (turns - u32::from(twist) % turns) as u8)
    }

    /// Makes `child`, which starts as a copy of `parent`.
    #[inline]
    pub fn apply(&self, operator: &Operator, parent: &[u32], child: &mut [u32]) {
        let changes = operator.transform.changes().iter();
        match self.flips {
            Some(mask) => {
                changes.for_each(|c| child[c.to] = parent[c.from] ^ u32::from(c.twist & mask))
            }
            None => changes.for_each(|c| child[c.to] = self.turned(parent[c.from], c.twist)),
        }
    }

    /// Whether `operator` can carry a piece of this class. A variant carries those of its cost only.
    pub fn carries(&self, operator: &Operator, class: usize) -> bool {
        self.alphabet.guards.takes(operator.id, class)
    }

    /// Whether the guards and the rules on states and blocks let `operator` have made `child` of `parent`.
    #[inline]
    pub fn allows(&self, operator: &Operator, parent: &[u32], child: &[u32]) -> bool {
        let (Alphabet { forbidden, blocks, guards, .. }, class) =
            (&self.alphabet, |cell| self.class(child[cell]) as u32);
        !forbidden.iter().any(|rule| rule.iter().all(|&(cell, barred)| class(cell) == barred))
            && !blocks.iter().any(|block| block.is_split_by(operator.transform.cells().map(class)))
            && guards.open_to(operator.id, |cell| parent[cell].into())
            && !guards.forbid(|cell| child[cell].into())
    }

    pub fn accepts(&self, state: &[u32]) -> bool {
        self.patterns.iter().any(|pattern| {
            let mut failing =
                pattern.iter().zip(state).filter(|(test, field)| !test.accepts(**field));
            failing.nth(self.wildcards).is_none()
        })
    }
}
