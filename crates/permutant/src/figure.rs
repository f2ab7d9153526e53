//! What a front end needs to draw a puzzle, and to show its moves.

use std::f32::consts::TAU;

use crate::error::Result;
use crate::puzzle::{Action, Move, Piece, Puzzle, State};
use crate::space::Orbits;

/// The cells in a row, where a puzzle has no layout.
const ROW: usize = 12;
/// Between the faces of a cube, and between orbits, in cells.
const SEAM: f32 = 0.25;
/// From one cell of a ring to the next, which leaves room to see their link.
const RING_STEP: f32 = 1.7;

/// What a puzzle looks like, as its definition implies.
///
/// ```
/// use permutant::internal::Shape;
/// use permutant::Puzzle;
///
/// assert_eq!(Puzzle::builtin("slide:2x2")?.figure().shape, Shape::Layout);
/// assert_eq!(Puzzle::builtin("lrx:5")?.figure().shape, Shape::Rows);
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// The cells lie as its layout has them.
    Layout,
    /// Every move reverses the top of one pile, as with pancakes.
    Stack,
    /// A sliding board without a layout: the cells lie round a ring.
    Graph,
    /// The cells lie in rows, each orbit apart.
    Rows,
}

/// Where the cells of a puzzle are drawn.
///
/// ```
/// use permutant::internal::Shape;
/// use permutant::Puzzle;
///
/// let triangle = "solved = 'a b 0'\n[slide]\nedges = [[1, 2], [2, 3], [1, 3]]";
/// let figure = Puzzle::from_definition(triangle)?.figure();
/// assert_eq!((figure.shape, figure.places.len()), (Shape::Graph, 3));
/// assert!(figure.links.contains(&(0, 2)));
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Figure {
    /// How they are arranged.
    pub shape: Shape,
    /// For each cell, how far right and how far down it starts. A cell is 1 by 1.
    pub places: Vec<[f32; 2]>,
    /// For a [`Shape::Graph`], the cells that touch.
    pub links: Vec<(usize, usize)>,
}

/// What one cell holds.
///
/// ```
/// let puzzle = permutant::Puzzle::builtin("burnt-pancake:3")?;
/// let top = &puzzle.tokens(&puzzle.parse_state("-3 1 2")?)?[0];
/// assert_eq!((top.word.as_str(), top.label.as_str()), ("-3", "3"));
/// assert_eq!((top.rank, top.turn, top.colour), (1.0, Some(0.5), None));
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Token {
    /// The piece as a state spells it, with its orientation.
    pub word: String,
    /// The same after one more step of its orientation.
    pub turned: String,
    /// Its label alone.
    pub label: String,
    /// Where the label comes among those of the solved state, from 0 to 1.
    pub rank: f32,
    /// The share of a full turn by which it is turned; `None` if it shows no orientation.
    pub turn: Option<f32>,
    /// Its red, green and blue, if the definition gives them.
    pub colour: Option<[u8; 3]>,
    /// Whether pieces slide into it.
    pub is_blank: bool,
}

impl Puzzle {
    /// Where the cells are drawn.
    ///
    /// ```
    /// use permutant::internal::Shape;
    /// use permutant::Puzzle;
    ///
    /// assert_eq!(Puzzle::builtin("slide:2x3")?.figure().places[4], [1.0, 1.0]);
    /// assert_eq!(Puzzle::builtin("pancake:5")?.figure().shape, Shape::Stack);
    /// # Ok::<(), permutant::Error>(())
    /// ```
    #[doc(hidden)]
    pub fn figure(&self) -> Figure {
        let (mut places, mut links) = (vec![[0.0; 2]; self.cells()], Vec::new());
        let shape = if let Some(layout) = self.layout() {
            let face = self.setup().layers.unwrap_or(usize::MAX);
            let spaced = |index: usize| index as f32 + SEAM * (index / face) as f32;
            layout
                .places()
                .for_each(|(row, column, cell)| places[cell] = [column, row].map(spaced));
            Shape::Layout
        } else if let Some(board) = self.board() {
            let radius = (RING_STEP * self.cells() as f32 / TAU).max(1.0);
            for (cell, touching) in board.neighbours.iter().enumerate() {
                let (right, up) = (TAU * cell as f32 / self.cells() as f32).sin_cos();
                places[cell] = [radius * (1.0 + right), radius * (1.0 - up)];
                links.extend(
                    touching.iter().filter(|&&other| cell < other).map(|&other| (cell, other)),
                );
            }
            Shape::Graph
        } else if self.is_stack() {
            (0..self.cells()).for_each(|cell| places[cell][1] = cell as f32);
            Shape::Stack
        } else {
            self.lay_in_rows(&mut places);
            Shape::Rows
        };
        Figure { shape, places, links }
    }

    fn lay_in_rows(&self, places: &mut [[f32; 2]]) {
        let (orbits, mut runs, mut top) = (Orbits::of(self), Vec::<Vec<usize>>::new(), 0.0);
        for cell in 0..self.cells() {
            // Small orbits share a row, or the figure would be all gaps.
            match runs.last_mut() {
                Some(run) if run.len() < 4 || orbits.holding(cell) == orbits.holding(cell - 1) => {
                    run.push(cell)
                }
                _ => runs.push(vec![cell]),
            }
        }
        for run in runs {
            let width = run.len().div_ceil(run.len().div_ceil(ROW.max(self.cells().isqrt())));
            for row in run.chunks(width) {
                row.iter()
                    .enumerate()
                    .for_each(|(column, &cell)| places[cell] = [column as f32, top]);
                top += 1.0;
            }
            top += SEAM;
        }
    }

    fn is_stack(&self) -> bool {
        let reverses_top = |action: &Action| {
            let Action::Permute(transform) = action else { return false };
            let last = transform.cells().last().unwrap_or(0);
            (0..=last).all(|cell| transform.change_into(cell).from == last - cell)
        };
        !self.moves().rules.is_empty()
            && self.moves().rules.iter().all(|rule| reverses_top(&rule.action))
    }

    /// What each cell of `state` holds.
    ///
    /// ```
    /// let puzzle = permutant::Puzzle::builtin("slide:2x2")?;
    /// let tokens = puzzle.tokens(&puzzle.parse_state("1 0/3 2")?)?;
    /// assert_eq!(tokens.iter().position(|token| token.is_blank), Some(1));
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `state` belongs to another puzzle.
    #[doc(hidden)]
    pub fn tokens(&self, state: &State) -> Result<Vec<Token>> {
        self.check_state(state)?;
        let last = (self.pieces().labels.len() - 1).max(1) as f32;
        let turn = |&Piece { label, orientation }: &Piece| Piece {
            label,
            orientation: (orientation + 1) % self.pieces().info(label).orientations,
        };
        let turned = self.state_words(&State { pieces: state.pieces.iter().map(turn).collect() });
        let token = |((piece, word), turned): ((&Piece, String), String)| {
            let info = self.pieces().info(piece.label);
            Token {
                word,
                turned,
                label: info.name.clone(),
                rank: f32::from(piece.label) / last,
                turn: (info.orientations > 1)
                    .then(|| f32::from(piece.orientation) / f32::from(info.orientations)),
                colour: self.colour(&info.name),
                is_blank: self.board().is_some_and(|board| board.blank == piece.label),
            }
        };
        Ok(state.pieces.iter().zip(self.state_words(state)).zip(turned).map(token).collect())
    }

    /// Whether the forbidden pairs let `step` follow `last`. Any move may come first.
    #[doc(hidden)]
    pub fn may_follow(&self, last: Option<Move>, step: Move) -> bool {
        last.is_none_or(|last| self.successions().allows(last, step))
    }

    /// Whether the goal is met however the whole puzzle is held.
    #[doc(hidden)]
    pub fn has_rotations(&self) -> bool {
        !self.setup().rotations.is_empty()
    }

    /// For each piece that `step` moves or turns in `state`, the cell that it leaves and the one that
    /// it comes to. States alone would not show that for identical pieces.
    ///
    /// ```
    /// let puzzle = permutant::Puzzle::builtin("slide:2x2")?;
    /// let left = puzzle.parse_moves("L")?[0];
    /// assert_eq!(puzzle.journeys(puzzle.solved(), left)?, [(2, 3), (3, 2)]);
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the move cannot be made there.
    #[doc(hidden)]
    pub fn journeys(&self, state: &State, step: Move) -> Result<Vec<(usize, usize)>> {
        self.apply(state, &[step])?;
        let line = |way, tiles: usize| {
            let board = self.board()?;
            let blank = state.pieces.iter().position(|piece| piece.label == board.blank)?;
            let cells: Vec<usize> = board.line(blank, way).take(tiles + 1).collect();
            let slides = cells.windows(2).map(|pair| (pair[1], pair[0]));
            Some(slides.chain([(blank, *cells.last()?)]).collect())
        };
        Ok(match self.moves().rules[step.index()].action {
            Action::Permute(ref transform) => {
                transform.changes().iter().map(|c| (c.from, c.to)).collect()
            }
            Action::Slide { from, to } => vec![(from, to), (to, from)],
            Action::Step(way) => line(way, 1).unwrap_or_default(),
            Action::Line(way, tiles) => line(way, tiles).unwrap_or_default(),
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Case;

    #[test]
    fn cells_lie_apart_and_journeys_account_for_every_change() {
        for Case { puzzle, start, .. } in (0..300).map(Case::random) {
            let places = puzzle.figure().places;
            assert!(places.iter().enumerate().all(|(cell, place)| !places[..cell].contains(place)));
            for step in puzzle.search_moves() {
                let Ok(end) = puzzle.apply(&start, &[step]) else {
                    assert!(puzzle.journeys(&start, step).is_err());
                    continue;
                };
                let labels = |state| {
                    Vec::from_iter(puzzle.tokens(state).unwrap().into_iter().map(|t| t.label))
                };
                let (before, mut after) = (labels(&start), labels(&start));
                for (from, to) in puzzle.journeys(&start, step).unwrap() {
                    after[to].clone_from(&before[from]);
                }
                assert_eq!(after, labels(&end));
            }
        }
    }
}
