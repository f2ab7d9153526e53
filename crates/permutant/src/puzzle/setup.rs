//! A puzzle as a reader or the catalog describes it, before anything is checked.

use super::Layout;
use super::dialect::Dialect;
use crate::error::{Error, ErrorKind};
use crate::perm::Transform;

/// Which moves are derived from those that a definition lists.
///
/// ```
/// use permutant::{Closure, Puzzle};
///
/// let puzzle = Puzzle::builtin("lx:4")?.with_closure(Closure::Powers)?;
/// assert_eq!(puzzle.format_moves(&puzzle.search_moves()), "L L2 L' X");
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Closure {
    /// Only the moves as written.
    #[default]
    None,
    /// Each move `A`, and its inverse `A'`.
    Inverses,
    /// Every power of each move: `A`, `A2`, `A'` and so on.
    Powers,
}

/// What counts as one move.
///
/// ```
/// use permutant::{Metric, Puzzle};
///
/// let cube = Puzzle::builtin("cube:2")?;
/// assert_eq!(cube.parse_moves("R2 U")?.len(), 2);
/// assert_eq!(cube.with_metric(Metric::Quarter)?.parse_moves("R2 U")?.len(), 3);
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Metric {
    /// Every power of a move. The default where the closure is [`Closure::Powers`].
    Half,
    /// Only a move as written, or its inverse: `R2` is two moves.
    Quarter,
    /// The slide of one tile. The default on a sliding board.
    Single,
    /// The slide of a whole line of tiles, or of one shaped piece in a straight line: `R2` is one move.
    Multi,
    /// The slide of one piece, along any path.
    Piece,
}

/// What the letters D, L, R and U mean on a sliding board.
///
/// ```
/// use permutant::{Notation, Puzzle};
///
/// let blank = Puzzle::builtin("slide:2x2")?;
/// assert_eq!(blank.format_state(&blank.parse_state("moves:L")?), "1 2 0 3");
/// let tile = blank.with_notation(Notation::Tile)?;
/// assert_eq!(tile.format_state(&tile.parse_state("moves:R")?), "1 2 0 3");
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notation {
    /// The way that the blank goes.
    #[default]
    Blank,
    /// The way that the tile goes.
    Tile,
}

/// The steps in the side of a square cell.
pub(crate) const OUTLINE_STEPS: u32 = 1000;

/// A polygon of a piece, in [`OUTLINE_STEPS`]. The first two corners of its cell's outline are at 0,0 and 1,0.
pub(crate) type Facet = (Colour, Vec<[u32; 2]>);

/// Red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Colour(pub [u8; 3]);

impl Colour {
    pub const WHITE: Self = Self([255, 255, 255]);
    pub const YELLOW: Self = Self([255, 215, 0]);
    pub const RED: Self = Self([215, 0, 0]);
    pub const ORANGE: Self = Self([255, 135, 0]);
    pub const GREEN: Self = Self([0, 175, 0]);
    pub const BLUE: Self = Self([0, 95, 255]);
    pub const NAMED: &[(&str, Self)] = &[
        ("white", Self::WHITE),
        ("yellow", Self::YELLOW),
        ("red", Self::RED),
        ("orange", Self::ORANGE),
        ("green", Self::GREEN),
        ("blue", Self::BLUE),
    ];
}

/// A piece by the name of its label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct NamedPiece {
    pub label: String,
    pub orientation: u8,
}

impl NamedPiece {
    pub fn upright(label: impl ToString) -> Self {
        Self { label: label.to_string(), orientation: 0 }
    }
}

/// What a goal asks of one cell, by the name of the label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum NamedWant {
    Any,
    /// This label, however it is turned.
    Label(String),
    Piece(NamedPiece),
}

/// A move as written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Generator {
    pub name: String,
    pub transform: Transform,
    pub cost: u32,
    /// False for a move that scrambles may use but solutions may not, such as a rotation.
    pub searched: bool,
    /// It can be made only if each of these cells holds one of its pieces.
    pub when: Vec<(usize, Vec<String>)>,
}

impl Generator {
    pub fn new(name: impl Into<String>, transform: Transform) -> Self {
        Self { name: name.into(), transform, cost: 1, searched: true, when: Vec::new() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct SlideSetup {
    pub blank: String,
    /// `None` joins the cells that are neighbours in the layout.
    pub edges: Option<Vec<(usize, usize)>>,
    /// Pairs of cells that do not touch after all.
    pub barriers: Vec<(usize, usize)>,
    /// Labels that never move.
    pub walls: Vec<String>,
    /// Whether all the cells of a label are one piece.
    pub shapes: bool,
    pub lanes: Vec<(String, Lane)>,
    pub glide: Option<Glide>,
    /// The label of each kind of hole, and those of the pieces that must fall into it.
    pub holes: Vec<(String, Vec<String>)>,
    pub costs: Vec<(String, u32)>,
}

impl SlideSetup {
    /// Whether it has a key that only the move of a piece gives a meaning.
    pub fn is_by_piece(&self) -> bool {
        self.shapes
            || self.glide.is_some()
            || !(self.walls.is_empty() && self.lanes.is_empty() && self.holes.is_empty())
    }
}

/// The line that a piece never leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lane {
    Row,
    Column,
}

/// Which pieces go on until they are stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Glide {
    Each,
    All,
}

/// The rows of the layout are the stacks, each from the bottom up.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct StacksSetup {
    pub onto: Onto,
    /// Whether a move takes the whole top run of one label, as far as it fits.
    pub pour: bool,
    pub costs: Vec<(String, u32)>,
    /// For each stack, the only label that it may hold in the goal.
    pub homes: Vec<String>,
}

/// What a piece may be put on, besides an empty stack.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Onto {
    #[default]
    Any,
    Same,
    /// A number that is no smaller. Every state must keep this rule too.
    Larger,
    Listed(Vec<(String, Vec<String>)>),
}

/// A built-in whose inputs each bring their own board and pieces. Only readers know of this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Klotski,
    RushHour,
    Tilt,
    BallSort,
    WaterSort,
}

/// Everything that defines a puzzle. Cells count from 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Setup {
    pub name: String,
    pub dialect: Dialect,
    pub solved: Vec<NamedPiece>,
    /// For each cell, the ways in which a piece can lie there. Empty means one everywhere.
    pub orientations: Vec<u8>,
    /// Labels that show fewer orientations than their cells have: 1 for a piece whose turn is
    /// ignored. The count travels with the piece.
    pub piece_orientations: Vec<(String, u8)>,
    /// Empty means `solved`.
    pub goals: Vec<Vec<NamedWant>>,
    /// Each name with the texts of its goals, any of which will do. They are read when they are asked for.
    pub named_goals: Vec<(String, Vec<String>)>,
    /// A cell may have several. A piece is called by the first name that any of its cells has.
    pub cell_names: Vec<(String, usize)>,
    /// The names of moves that turn the whole puzzle. What they make of a goal is a goal too.
    pub rotations: Vec<String>,
    pub layout: Option<Layout>,
    /// For each cell or for none, the corners of its polygon in a drawing, in [`OUTLINE_STEPS`].
    pub outlines: Vec<Vec<[u32; 2]>>,
    /// The labels that are drawn as polygons of their own.
    pub facets: Vec<(String, Vec<Facet>)>,
    /// The labels that are drawn in colour.
    pub colours: Vec<(String, Colour)>,
    /// The layers of a cube, whose sequences may then turn any range of them.
    pub layers: Option<usize>,
    pub closure: Closure,
    pub generators: Vec<Generator>,
    pub slide: Option<SlideSetup>,
    pub stacks: Option<StacksSetup>,
    /// In the goal, the cells of each of these groups hold one label.
    pub alike: Vec<Vec<usize>>,
    pub family: Option<Family>,
    /// A state is forbidden if it has all the `(cell, label)` pairs of one entry.
    pub forbidden: Vec<Vec<(usize, String)>>,
    /// Groups of labels. A move must move or turn all the pieces of a group, or none.
    pub blocks: Vec<Vec<String>>,
    /// The second move may not directly follow the first. Names are exact: `R` is not `R2`.
    pub forbidden_pairs: Vec<(String, String)>,
    /// No move of a group may directly follow one of the same group, itself included.
    pub forbidden_groups: Vec<Vec<String>>,
    /// `None` is `Half` for the generators, and `Single` for slides.
    pub metric: Option<Metric>,
    pub notation: Notation,
    /// The names of the moves that search is restricted to.
    pub selection: Option<Vec<String>>,
}

/// The part of a [`Setup`] at fault, so that a reader can point at its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Solved,
    Orientations,
    PieceOrientations(usize),
    Goal(usize),
    Rotations,
    Layout,
    Colour(usize),
    Moves,
    Generator(usize),
    Slide,
    Edge(usize),
    /// A key of `[slide]` or `[stacks]`.
    Key(&'static str),
    Stacks,
    Alike,
    /// One cell of the solved state.
    Cell(usize),
    Forbidden(usize),
    Block(usize),
    ForbiddenPair(usize),
    ForbiddenGroup(usize),
    Metric,
    Selection,
}

#[derive(Clone, Debug)]
pub(crate) struct SetupError {
    pub part: Part,
    pub error: Error,
}

impl Part {
    pub fn fault(self, cause: impl Into<String>, help: impl Into<String>) -> SetupError {
        let is_option = matches!(self, Self::Metric | Self::Selection);
        let kind = if is_option { ErrorKind::Usage } else { ErrorKind::Definition };
        SetupError { part: self, error: Error::new(kind, cause).with_help(help) }
    }
}

impl From<SetupError> for Error {
    fn from(fault: SetupError) -> Self {
        fault.error
    }
}

impl Setup {
    /// Whether a move is that of a piece, and not that of a blank.
    pub fn slides_by_piece(&self) -> bool {
        self.slide
            .as_ref()
            .is_some_and(|slide| slide.is_by_piece() || self.metric == Some(Metric::Piece))
    }

    fn written_rules(&self) -> Option<(usize, usize)> {
        if let Dialect::Sets(sets) = &self.dialect { sets.written_rules } else { None }
    }

    /// Whether the quarter metric only prices a power, and does not spell it as single turns.
    pub(super) fn keeps_powers(&self) -> bool {
        self.written_rules().is_some()
    }

    /// Whether a rule that keeps `second` from following `first` binds every sequence.
    pub(super) fn binds_sequences(&self, first: &str, second: &str) -> bool {
        self.written_rules().is_none_or(|(pairs, groups)| {
            let has_both =
                |group: &Vec<String>| [first, second].iter().all(|m| group.iter().any(|n| n == m));
            self.forbidden_pairs[..pairs].iter().any(|(a, b)| a == first && b == second)
                || self.forbidden_groups[..groups].iter().any(has_both)
        })
    }
}
