//! What a front end needs to draw a puzzle and its moves.

mod chart;
mod guide;

use std::f32::consts::TAU;

pub use guide::MoveGuide;

use crate::error::Result;
use crate::puzzle::setup::{Lane, OUTLINE_STEPS, Onto, Setup};
use crate::puzzle::shapes::Role;
use crate::puzzle::{Action, Label, Move, Piece, Puzzle, State};
use crate::space::Orbits;

/// The cells in a row, where a puzzle has no layout.
const ROW: usize = 12;
/// Between the faces of a cube, and between orbits, in cells.
const SEAM: f32 = 0.25;
/// From one cell of a ring to the next, which leaves room to see their link.
const RING_STEP: f32 = 1.7;

/// Where the cells of a puzzle are drawn: as its outlines or its layout have them. Without either, a sliding
/// board is a ring, as is a puzzle with a move that shifts all its cells; a puzzle whose moves all reverse the first cells is a stack, and any other is rows of orbits.
///
/// ```
/// use permutant::Puzzle;
///
/// let triangle = "solved = 'a b 0'\n[slide]\nedges = [[1, 2], [2, 3], [1, 3]]";
/// let figure = Puzzle::from_definition(triangle)?.figure();
/// assert_eq!((figure.is_stack, figure.places.len()), (false, 3));
/// assert!(figure.links.contains(&(0, 2)));
/// assert_eq!(Puzzle::builtin("slide:2x3")?.figure().places[4], [1.0, 1.0]);
/// assert!(Puzzle::builtin("pancake:5")?.figure().is_stack);
/// assert!(!Puzzle::builtin("lrx:5")?.figure().is_stack);
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Figure {
    /// Whether it is a stack, as of pancakes.
    pub is_stack: bool,
    /// For each cell, how far right and how far down it starts. A cell is 1 by 1.
    pub places: Vec<[f32; 2]>,
    /// For a ring, the cells that touch.
    pub links: Vec<(usize, usize)>,
    /// What the pieces are like: `tiles`, `blocks`, `marbles`, `pegs`, `tubes`, `pancakes`, `ring`,
    /// `stickers`, `lights`, or else `pieces`.
    pub kind: &'static str,
    /// For each cell, the corners of its polygon; or none, if all are squares.
    pub outlines: Vec<Vec<[f32; 2]>>,
    /// The cells of each peg or tube, from the bottom up.
    pub stacks: Vec<Vec<usize>>,
    /// The labels of the pieces that keep to a `row` or a `column`, each with which.
    pub lanes: Vec<(String, &'static str)>,
    /// The pairs of cells that have a wall between them.
    pub walls: Vec<(usize, usize)>,
    /// Whether a move takes a whole run of one label from a tube.
    pub pours: bool,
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
    /// `piece`, `blank`, `wall` or `hole`.
    pub role: &'static str,
    /// The polygons that it is drawn as in this cell, each with its colour; or none, if it fills the cell.
    pub facets: Vec<([u8; 3], Vec<[f32; 2]>)>,
}

fn corner(steps: &[u32; 2]) -> [f32; 2] {
    steps.map(|own| own as f32 / OUTLINE_STEPS as f32)
}

impl Puzzle {
    /// Where the cells are drawn.
    pub fn figure(&self) -> Figure {
        let (mut places, mut links) = (vec![[0.0; 2]; self.cells()], Vec::new());
        let is_stack = self.layout().is_none() && self.board().is_none() && self.only_flips();
        let is_ring = self.layout().is_none() && self.board().is_none() && self.has_shift();
        let outlines: Vec<Vec<_>> =
            self.setup().outlines.iter().map(|own| own.iter().map(corner).collect()).collect();
        if !outlines.is_empty() {
            for (place, corners) in places.iter_mut().zip(&outlines) {
                *place = [0, 1].map(|axis| {
                    corners.iter().map(|own| own[axis]).sum::<f32>() / corners.len() as f32 - 0.5
                });
            }
        } else if let Some(stacks) = self.stacks() {
            let top = self.layout().map_or(0, |layout| layout.width() - 1);
            for (stack, cells) in stacks.cells.iter().enumerate() {
                cells.clone().for_each(|cell| {
                    places[cell] = [stack as f32 * (1.0 + SEAM), (top + cells.start - cell) as f32]
                });
            }
        } else if let Some(layout) = self.layout() {
            let face = self.setup().layers.unwrap_or(usize::MAX);
            let spaced = |index: usize| index as f32 + SEAM * (index / face) as f32;
            layout
                .places()
                .for_each(|(row, column, cell)| places[cell] = [column, row].map(spaced));
        } else if is_ring || self.board().is_some() {
            let radius = (RING_STEP * self.cells() as f32 / TAU).max(1.0);
            for (cell, place) in places.iter_mut().enumerate() {
                let (right, up) = (TAU * cell as f32 / self.cells() as f32).sin_cos();
                *place = [radius * (1.0 + right), radius * (1.0 - up)];
                let next = [(cell + 1) % self.cells()];
                let touching = self.board().map_or(&next[..], |board| &board.neighbours[cell]);
                links.extend(
                    touching
                        .iter()
                        .filter(|&&other| is_ring || cell < other)
                        .map(|&other| (cell, other)),
                );
            }
        } else if is_stack {
            (0..self.cells()).for_each(|cell| places[cell][1] = cell as f32);
        } else {
            self.lay_in_rows(&mut places);
        }
        let stacks = self
            .stacks()
            .iter()
            .flat_map(|own| &own.cells)
            .map(|cells| cells.clone().collect())
            .collect();
        let lanes = self.setup().slide.iter().flat_map(|slide| &slide.lanes);
        let lanes = lanes
            .map(|(label, lane)| (label.clone(), if *lane == Lane::Row { "row" } else { "column" }))
            .collect();
        let kind = self.kind().unwrap_or(if is_stack {
            "pancakes"
        } else if is_ring {
            "ring"
        } else {
            "pieces"
        });
        let walls =
            self.setup().slide.iter().flat_map(|slide| slide.barriers.iter().copied()).collect();
        let pours = self.setup().stacks.as_ref().is_some_and(|stacks| stacks.pour);
        Figure { is_stack, places, links, kind, outlines, stacks, lanes, walls, pours }
    }

    /// Where that does not depend on how the cells are placed.
    fn kind(&self) -> Option<&'static str> {
        let setup = self.setup();
        let only_turns = || {
            setup
                .generators
                .iter()
                .flat_map(|own| own.transform.changes())
                .all(|own| own.from == own.to)
        };
        Some(match (&setup.stacks, &setup.slide) {
            (Some(stacks), _) if stacks.onto == Onto::Larger => "pegs",
            (Some(_), _) => "tubes",
            (_, Some(slide)) if slide.shapes => "blocks",
            (_, Some(slide)) if slide.glide.is_some() => "marbles",
            (_, Some(_)) => "tiles",
            _ if only_turns() => "lights",
            _ if !setup.colours.is_empty()
                && (self.has_rotations() || !setup.outlines.is_empty()) =>
            {
                "stickers"
            }
            _ => return None,
        })
    }

    /// Whether a move takes each of three or more cells to the next, or to the one before.
    fn has_shift(&self) -> bool {
        let cells = self.cells();
        let shifts = |by: usize| {
            let mut moves = self.setup().generators.iter().map(|own| own.transform.changes());
            moves.any(|own| {
                own.len() == cells && own.iter().all(|own| own.to == (own.from + by) % cells)
            })
        };
        cells > 2 && (shifts(1) || shifts(cells - 1))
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

    fn only_flips(&self) -> bool {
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
    pub fn tokens(&self, state: &State) -> Result<Vec<Token>> {
        self.check_state(state)?;
        let last = (self.pieces().labels.len() - 1).max(1) as f32;
        let turn = |&Piece { label, orientation }: &Piece| Piece {
            label,
            orientation: (orientation + 1) % self.pieces().info(label).orientations,
        };
        let turned = self.state_words(&State::new(state.pieces.iter().map(turn).collect()));
        let token = |(cell, (word, turned)): (usize, (String, String))| {
            let piece = &state.pieces[cell];
            let info = self.pieces().info(piece.label);
            Token {
                facets: self.facets(&info.name, cell),
                word,
                turned,
                label: info.name.clone(),
                rank: f32::from(piece.label) / last,
                turn: (info.orientations > 1)
                    .then(|| f32::from(piece.orientation) / f32::from(info.orientations)),
                colour: self.colour(&info.name),
                is_blank: self.empty_label() == Some(piece.label),
                role: match self.shapes().map(|shapes| &shapes.roles[usize::from(piece.label)]) {
                    Some(Role::Wall) => "wall",
                    Some(Role::Hole(_)) => "hole",
                    _ if self.empty_label() == Some(piece.label) => "blank",
                    _ => "piece",
                },
            }
        };
        Ok(self.state_words(state).into_iter().zip(turned).enumerate().map(token).collect())
    }

    fn facets(&self, label: &str, cell: usize) -> Vec<([u8; 3], Vec<[f32; 2]>)> {
        let Setup { facets, outlines, .. } = self.setup();
        let placed = |point: &[u32; 2]| {
            let [[x, y], [u, v], [along, across]] =
                [&outlines[cell][0], &outlines[cell][1], point].map(corner);
            [x + along * (u - x) - across * (v - y), y + along * (v - y) + across * (u - x)]
        };
        let own = facets.iter().find(|own| own.0 == label).into_iter().flat_map(|own| &own.1);
        own.map(|(colour, corners)| (colour.0, corners.iter().map(placed).collect())).collect()
    }

    /// Whether the forbidden pairs let `step` follow `last`. Any move may come first.
    pub fn may_follow(&self, last: Option<Move>, step: Move) -> bool {
        last.is_none_or(|last| self.successions().allows(last, step))
    }

    /// Whether the goal is met however the whole puzzle is held.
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
    pub fn journeys(&self, state: &State, step: Move) -> Result<Vec<(usize, usize)>> {
        let after = self.apply(state, &[step])?;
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
            Action::Shift(..) | Action::Glide(..) | Action::Tilt(_) | Action::Transfer { .. } => {
                // The changed cells of each label are paired in order, and all those of a shaped piece that has
                // any. A piece that has fallen has no journey.
                let has_shapes = self.setup().slide.as_ref().is_some_and(|slide| slide.shapes);
                let changed = |label: Label, own: &State| {
                    let is_changed = |&cell: &usize| state.pieces[cell] != after.pieces[cell];
                    let cells = (0..self.cells()).filter(|&cell| own.pieces[cell].label == label);
                    let is_whole = has_shapes
                        && self.empty_label() != Some(label)
                        && cells.clone().any(|cell| is_changed(&cell));
                    Vec::from_iter(cells.filter(|cell| is_whole || is_changed(cell)))
                };
                let labels = 0..self.pieces().labels.len() as Label;
                labels
                    .flat_map(|label| changed(label, state).into_iter().zip(changed(label, &after)))
                    .collect()
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Case;

    #[test]
    fn the_faces_of_a_solved_square_one_are_squares() {
        let puzzle = crate::Puzzle::builtin("square-1").unwrap();
        let copy =
            crate::Puzzle::from_definition(&puzzle.export(crate::Format::Toml).unwrap()).unwrap();
        let tokens = puzzle.tokens(puzzle.solved()).unwrap();
        assert_eq!(tokens, copy.tokens(copy.solved()).unwrap());
        for layer in [&tokens[..12], &tokens[14..]] {
            let tops = Vec::from_iter(
                layer.iter().filter(|own| own.facets.len() == 2).map(|own| &own.facets[0].1),
            );
            let reach =
                |&[x, y]: &[f32; 2]| (x - tops[0][0][0]).abs().max((y - tops[0][0][1]).abs());
            assert_eq!(tops.len(), 8);
            assert!(
                tops.iter()
                    .flat_map(|own| &own[1..])
                    .all(|own| (reach(own) - reach(&tops[0][1])).abs() < 0.01)
            );
        }
    }

    #[test]
    fn cells_lie_apart_and_journeys_account_for_every_change() {
        for Case { puzzle, start, .. } in (0..300).map(Case::any) {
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
                let has_fallen =
                    end.pieces.iter().filter(|own| Some(own.label) == puzzle.empty_label()).count()
                        > start
                            .pieces
                            .iter()
                            .filter(|own| Some(own.label) == puzzle.empty_label())
                            .count();
                assert!(has_fallen || after == labels(&end));
            }
        }
    }
}
