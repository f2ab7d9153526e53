//! What a front end needs to draw a puzzle, its moves and its counts.

use std::f32::consts::TAU;

use crate::bfs::Census;
use crate::error::Result;
use crate::puzzle::{Action, Label, Move, Piece, Puzzle, State};
use crate::space::Orbits;

/// The cells in a row, where a puzzle has no layout.
const ROW: usize = 12;
/// Between the faces of a cube, and between orbits, in cells.
const SEAM: f32 = 0.25;
/// From one cell of a ring to the next, which leaves room to see their link.
const RING_STEP: f32 = 1.7;
/// With more distances, a bar of a chart stands for several, and shows the largest.
const MOST_BARS: usize = 120;
const MOST_TICKS: usize = 10;

/// Where the cells of a puzzle are drawn: as its layout has them. Without one, a sliding board is a
/// ring, a puzzle whose moves all reverse the first cells is a stack, and any other is rows of orbits.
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
    pub fn figure(&self) -> Figure {
        let (mut places, mut links) = (vec![[0.0; 2]; self.cells()], Vec::new());
        let is_stack = self.layout().is_none() && self.board().is_none() && self.only_flips();
        if let Some(stacks) = self.stacks() {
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
        } else if let Some(board) = self.board() {
            let radius = (RING_STEP * self.cells() as f32 / TAU).max(1.0);
            for (cell, touching) in board.neighbours.iter().enumerate() {
                let (right, up) = (TAU * cell as f32 / self.cells() as f32).sin_cos();
                places[cell] = [radius * (1.0 + right), radius * (1.0 - up)];
                links.extend(
                    touching.iter().filter(|&&other| cell < other).map(|&other| (cell, other)),
                );
            }
        } else if is_stack {
            (0..self.cells()).for_each(|cell| places[cell][1] = cell as f32);
        } else {
            self.lay_in_rows(&mut places);
        }
        Figure { is_stack, places, links }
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
                is_blank: self.empty_label() == Some(piece.label),
            }
        };
        Ok(state.pieces.iter().zip(self.state_words(state)).zip(turned).map(token).collect())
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
                // The changed cells of each label are paired in order. A piece that has fallen has no journey.
                let changed = |label: Label, own: &State| {
                    let is_changed = |&cell: &usize| state.pieces[cell] != after.pieces[cell];
                    Vec::from_iter(
                        (0..self.cells())
                            .filter(is_changed)
                            .filter(|&cell| own.pieces[cell].label == label),
                    )
                };
                let labels = 0..self.pieces().labels.len() as Label;
                labels
                    .flat_map(|label| changed(label, state).into_iter().zip(changed(label, &after)))
                    .collect()
            }
        })
    }
}

impl Census {
    /// The counts as bars, in an SVG element for an HTML page. It is as wide as its parent, and has
    /// the colour of its text. Each bar is a list item, whose title gives its count.
    pub fn chart(&self) -> String {
        let span = self.counts.len().div_ceil(MOST_BARS).max(1);
        let (bars, peak) = (self.counts.chunks(span), *self.counts.iter().max().unwrap_or(&0));
        let (pitch, tick) = (100.0 / bars.len() as f64, bars.len().div_ceil(MOST_TICKS));
        let mut svg = format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='100%' height='204' overflow='visible' \
             font-size='12' fill='currentColor' role='list' aria-label='States at each distance'>\
             <text y='12'>most states: {}</text>",
            grouped(peak),
        );
        for (index, counts) in bars.enumerate() {
            let (start, x) = (index * span, index as f64 * pitch);
            let (distance, &count) = (start..).zip(counts).max_by_key(|at| at.1).unwrap_or((0, &0));
            // A layer that is not empty always shows.
            let height =
                if count == 0 { 0.0 } else { (150.0 * count as f64 / peak as f64).max(2.0) };
            let (states, plural) = (grouped(count), if count == 1 { "" } else { "s" });
            let (left, width, top) = (x + 0.1 * pitch, 0.8 * pitch, 170.0 - height);
            // The clear rectangle lets a pointer find a low bar.
            svg += &format!(
                "<g role='listitem'><title>{states} state{plural} at distance {distance}</title>\
                 <rect x='{x:.2}%' y='20' width='{pitch:.2}%' height='150' fill-opacity='0'/>\
                 <rect x='{left:.2}%' y='{top:.1}' width='{width:.2}%' height='{height:.1}' \
                 fill='#4a86cf'/></g>"
            );
            if index % tick == 0 {
                let middle = x + pitch / 2.0;
                svg +=
                    &format!("<text x='{middle:.2}%' y='185' text-anchor='middle'>{start}</text>");
            }
        }
        svg + "<text x='50%' y='201' text-anchor='middle'>distance</text></svg>"
    }
}

/// `1234567` as `1,234,567`.
fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

#[cfg(test)]
mod tests {
    use crate::Census;
    use crate::testing::Case;

    #[test]
    fn any_counts_make_a_small_chart_with_finite_numbers() {
        let chart = |counts| Census { counts, ..Census::default() }.chart();
        let deep = chart((1..=1_000_005).collect());
        assert!(deep.len() < 40_000 && deep.contains(">1,000,005 states at distance 1000004<"));
        for image in [vec![], vec![0], vec![1, 0, u64::MAX]].map(chart) {
            assert!(!image.contains("NaN") && !image.contains("inf"));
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
