//! A puzzle's moves, as they act on packed states.

use super::encoding::Alphabet;
use super::fields::{Fields, Spot};
use crate::perm::{ColdSort, Transform, add_twists};
use crate::puzzle::{Action, Board, Direction, Move, MoveRule, Puzzle};
use crate::resources::Halt;

/// Which way a [`Space`](super::Space) follows the puzzle's moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Way {
    Forward,
    /// From each state to those that a move takes to it.
    Backward,
}

impl Way {
    pub fn opposite(self) -> Self {
        if self == Self::Forward { Self::Backward } else { Self::Forward }
    }
}

/// What a move adds to a distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Measure {
    Cost,
    Count,
}

/// The moves that cost the same.
#[derive(Debug, Default)]
pub(crate) struct CostClass {
    pub cost: u64,
    /// About how many successors they give a state.
    pub branching: u64,
    /// Each with the cells that it touches, if the puzzle has blocks.
    pub(super) shuffles: Vec<(Move, Shuffle, Vec<Spot>)>,
    /// For each cell, the slides into it and where they start. Empty if the cost class has none.
    pub(super) slides: Vec<Vec<(Move, Spot)>>,
    pub(super) lines: LineSlides,
}

impl CostClass {
    pub(super) fn bytes(&self) -> usize {
        let shuffles =
            self.shuffles.iter().map(|(_, shuffle, at)| shuffle.bytes() + size_of_val(&**at));
        let slides = self.slides.iter().map(|into| size_of_val(into) + size_of_val(&**into));
        size_of::<Self>() + self.lines.bytes() + shuffles.chain(slides).sum::<usize>()
    }
}

/// `admit` is told the bytes of each permutation, as all together may pass the limits.
pub(super) fn cost_classes(
    puzzle: &Puzzle,
    alphabet: &Alphabet,
    fields: &Fields,
    way: Way,
    measure: Measure,
    admit: &mut dyn FnMut(usize) -> Result<(), Halt>,
) -> Result<Vec<CostClass>, Halt> {
    let oriented = alphabet.orientations.iter().any(|&shown| shown > 1);
    let cost_of = |rule: &MoveRule| if measure == Measure::Cost { u64::from(rule.cost) } else { 1 };
    let mut costs: Vec<u64> = puzzle.moves().searched().map(|(_, rule)| cost_of(rule)).collect();
    costs.sort_unstable();
    costs.dedup();
    let empty = |&cost: &u64| CostClass { cost, ..CostClass::default() };
    let mut cost_classes: Vec<CostClass> = costs.iter().map(empty).collect();
    for (step, rule) in puzzle.moves().searched() {
        let cost_class = &mut cost_classes[costs.partition_point(|&cost| cost < cost_of(rule))];
        let mut add_slide = |from: usize, to: usize| {
            cost_class.slides.resize(puzzle.cells(), Vec::new());
            cost_class.slides[to].push((step, fields.spot(from)));
        };
        let inverse =
            (way == Way::Backward).then(|| rule.action.inverse(&puzzle.pieces().cell_orientations));
        match *inverse.flatten().as_ref().unwrap_or(&rule.action) {
            // A graph makes these.
            Action::Shift(..) | Action::Glide(..) | Action::Tilt(_) | Action::Transfer { .. } => {}
            Action::Permute(ref transform) => {
                let watched = if alphabet.blocks.is_empty() { 0 } else { usize::MAX };
                let moved = transform.cells().take(watched).map(|cell| fields.spot(cell));
                let shuffle = Shuffle::new(transform, fields, oriented);
                let moved: Vec<Spot> = moved.collect();
                admit(shuffle.bytes() + size_of_val(&*moved))?;
                cost_class.shuffles.push((step, shuffle, moved));
            }
            Action::Slide { from, to } => add_slide(from, to),
            Action::Line(direction, tiles) => {
                let Some(board) = puzzle.board() else { continue };
                cost_class.slides.resize(puzzle.cells(), Vec::new());
                cost_class.lines.add((step, direction, tiles), board, fields);
            }
            Action::Step(direction) => {
                for to in 0..puzzle.cells() {
                    if let Some(from) = puzzle.board().and_then(|b| b.beside(to, direction)) {
                        add_slide(from, to);
                    }
                }
            }
        }
    }
    let blanks = puzzle.board().map_or(0, |board| puzzle.pieces().info(board.blank).count);
    for cost_class in &mut cost_classes {
        let slides = cost_class.slides.iter().map(Vec::len).sum::<usize>() * blanks;
        let slides = slides.div_ceil(puzzle.cells()) + cost_class.lines.moves.len() / 2;
        cost_class.branching = (cost_class.shuffles.len() + slides).max(1) as u64;
    }
    Ok(cost_classes)
}

/// The fields that go from one word to another by the same rotation.
#[derive(Clone, Copy, Debug)]
struct RotationRun {
    to: u16,
    from: u16,
    rotation: u32,
    /// Where the fields arrive.
    mask: u64,
}

/// A permutation move as a few rotations and masks.
#[derive(Debug)]
pub(super) struct Shuffle {
    runs: Vec<RotationRun>,
    twists: Vec<(Spot, u8)>,
}

impl Shuffle {
    /// With `oriented` false, no class shows an orientation and twists are left out.
    pub fn new(transform: &Transform, fields: &Fields, oriented: bool) -> Self {
        let changes = transform.changes().iter();
        let mut runs: Vec<RotationRun> =
            (changes.clone().filter(|change| change.to != change.from))
                .map(|change| {
                    let (to, from) = (fields.spot(change.to), fields.spot(change.from));
                    RotationRun {
                        to: to.word as u16,
                        from: from.word as u16,
                        rotation: (64 + to.shift - from.shift) % 64,
                        mask: fields.mask() << to.shift,
                    }
                })
                .collect();
        let route = |run: &RotationRun| (run.to, run.from, run.rotation);
        runs.cold_sort_by_key(route);
        runs.dedup_by(|run, kept| {
            let alike = route(run) == route(kept);
            if alike {
                kept.mask |= run.mask;
            }
            alike
        });
        runs.shrink_to_fit();
        let twisted = changes.filter(|change| oriented && change.twist != 0);
        Self {
            runs,
            twists: twisted.map(|change| (fields.spot(change.to), change.twist)).collect(),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.runs) + size_of_val(&*self.twists)
    }

    /// Moves the pieces of `before` into `after`, which starts as a copy of it.
    #[inline(always)]
    pub fn apply<const WORDS: usize>(
        &self,
        fields: &Fields,
        orientations: &[u8],
        before: &[u64],
        after: &mut [u64],
    ) {
        if WORDS == 1 {
            let (mut moved, mut touched) = (0, 0);
            for run in &self.runs {
                moved |= before[0].rotate_left(run.rotation) & run.mask;
                touched |= run.mask;
            }
            after[0] = before[0] & !touched | moved;
        } else {
            for run in &self.runs {
                let moved = before[usize::from(run.from)].rotate_left(run.rotation) & run.mask;
                let word = &mut after[usize::from(run.to)];
                *word = *word & !run.mask | moved;
            }
        }
        for &(spot, twist) in &self.twists {
            let (class, orientation) = fields.split(fields.get(after, spot));
            let turned = add_twists(orientation, twist, orientations[class as usize]);
            after[spot.word as usize] ^= u64::from(orientation ^ turned) << spot.shift;
        }
    }
}

/// Slides of two or more tiles in a line.
#[derive(Debug, Default)]
pub(super) struct LineSlides {
    /// Each with the way that the blank goes, and the tiles that it passes.
    pub moves: Vec<(Move, Direction, usize)>,
    /// For each cell, the cell beside it in each direction.
    beside: Vec<[Option<(usize, Spot)>; 4]>,
}

impl LineSlides {
    pub fn add(&mut self, line: (Move, Direction, usize), board: &Board, fields: &Fields) {
        if self.moves.is_empty() {
            let around = |cell| {
                Direction::ALL.map(|way| board.beside(cell, way).map(|to| (to, fields.spot(to))))
            };
            self.beside = (0..fields.cells()).map(around).collect();
        }
        self.moves.push(line);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.moves) + size_of_val(&*self.beside)
    }

    /// The cells that lie beyond `cell` in a straight line.
    pub fn beyond(&self, cell: usize, way: Direction) -> impl Iterator<Item = Spot> + Clone {
        let next = move |cell: usize| self.beside[cell][way as usize];
        std::iter::successors(next(cell), move |&(cell, _)| next(cell)).map(|(_, spot)| spot)
    }
}

/// Where some moves may not follow others, a packed state ends with one more word: the class of
/// the move that led to it. A start has class 0, and a goal may have any.
#[derive(Debug)]
pub(super) struct LastMove {
    puzzle: Puzzle,
    way: Way,
}

impl LastMove {
    pub fn of(puzzle: &Puzzle, way: Way) -> Option<Self> {
        (!puzzle.successions().are_free()).then(|| Self { puzzle: puzzle.clone(), way })
    }

    pub fn classes(&self) -> usize {
        self.puzzle.successions().classes()
    }

    /// The last words of the states that `step` joins to a state whose last word is `word`.
    pub fn across(&self, word: u64, step: Move) -> impl Iterator<Item = u64> {
        let successions = self.puzzle.successions();
        let (here, of_step) = (word as usize, successions.class(step));
        let candidates = match self.way {
            Way::Forward if !successions.bars(here, step) => of_step..of_step + 1,
            Way::Backward if here == of_step => 0..successions.classes(),
            _ => 0..0,
        };
        let fits = move |&class: &usize| self.way == Way::Forward || !successions.bars(class, step);
        candidates.filter(fits).map(|class| class as u64)
    }
}
