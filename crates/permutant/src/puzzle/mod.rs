//! The one model of a puzzle. Cells hold labelled pieces, which may have an orientation. A move
//! permutes and twists them, slides one into a blank, slides a shaped piece, or takes the top of a
//! stack to another. It may have a guard, and may not lead to a forbidden state, split a block of
//! pieces, or follow a move that bars it.

mod apply;
mod board;
mod capabilities;
pub(crate) mod dialect;
mod goal;
mod goals;
mod guard;
mod layout;
pub(crate) mod limits;
mod moves;
mod pieces;
mod rules;
pub(crate) mod setup;
pub(crate) mod shapes;
mod sliding;
mod stacks;
mod state;
mod states;
#[cfg(test)]
mod tests;
mod undoing;
mod validate;
mod wildcards;

use std::sync::{Arc, OnceLock};

pub(crate) use board::Board;
pub(crate) use capabilities::Capabilities;
pub use goal::Goal;
pub(crate) use goal::{Condition, Pattern, Subgroup, Want};
pub(crate) use guard::Guard;
pub(crate) use layout::{Direction, Layout};
pub use moves::Move;
pub(crate) use moves::{Action, Effect, MoveRule, Moves};
pub(crate) use pieces::{PieceError, Pieces};
pub(crate) use rules::{Block, Successions};
pub use setup::{Closure, Metric, Notation};
use setup::{Setup, SetupError};
pub(crate) use shapes::Shapes;
pub(crate) use stacks::{EMPTY, Stacks};
pub use state::State;
pub(crate) use state::{Label, Piece};
pub use states::States;

use crate::error::{Error, ErrorKind, Result};
use crate::perm::{Change, Transform};
use crate::resources::check_room;

/// A puzzle: its cells, pieces, moves and goal. Cloning is cheap.
///
/// ```
/// use permutant::{Notation, Puzzle};
///
/// let puzzle = Puzzle::builtin("slide:2x3")?;
/// assert_eq!((puzzle.name(), puzzle.cells()), ("slide:2x3", 6));
/// assert_eq!(puzzle.format_state(puzzle.solved()), "1 2 3 4 5 0");
/// assert!(puzzle.goal().accepts(puzzle.solved()));
/// assert_eq!(puzzle.notation(), Some(Notation::Blank));
///
/// let moves = puzzle.search_moves();
/// assert_eq!((moves.len(), puzzle.move_name(moves[0])), (4, "D"));
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Puzzle(Arc<Model>);

#[derive(Debug)]
struct Model {
    setup: Setup,
    pieces: Pieces,
    /// For each label.
    colours: Vec<Option<[u8; 3]>>,
    solved: State,
    goal: Goal,
    board: Option<Board>,
    shapes: Option<Shapes>,
    stacks: Option<Stacks>,
    /// For each label; empty if every piece costs 1 to move.
    costs: Vec<u32>,
    moves: Moves,
    forbidden: Vec<Guard>,
    /// Those of them that name no orientation.
    forbidden_labels: Vec<Vec<(usize, Label)>>,
    blocks: Vec<Block>,
    successions: Successions,
    capabilities: OnceLock<Capabilities>,
}

impl Model {
    /// The first entry of `forbidden` that `state` matches.
    fn broken_rule(&self, state: &State) -> Option<usize> {
        self.forbidden.iter().position(|rule| rule.passes(state))
    }

    /// Checks that shaped pieces are whole, and that stacked ones lie as they may.
    fn check_form(&self, state: &State) -> Result<(), PieceError> {
        self.shapes.iter().try_for_each(|shapes| shapes.examine(state, &self.pieces))?;
        self.stacks.iter().try_for_each(|stacks| stacks.examine(state, &self.pieces))
    }
}

impl Puzzle {
    pub(crate) fn new(setup: Setup) -> Result<Self, SetupError> {
        validate::validate(setup, None).map(|model| Self(Arc::new(model)))
    }

    /// Checks that there is memory for a puzzle of this size, before any of it is made.
    pub(crate) fn check_size(cells: usize, moves: usize, changes: usize) -> Result<()> {
        let bytes = cells as u64 * limits::BYTES_FOR_A_CELL
            + moves as u64 * limits::BYTES_FOR_A_MOVE
            + changes as u64 * size_of::<Change>() as u64;
        check_room(bytes, cells)
    }

    /// Checks that [`cap_puzzles`](crate::cap_puzzles) leaves room to search this puzzle.
    ///
    /// # Errors
    /// If it does not.
    pub fn check_room(&self) -> Result<()> {
        check_room(0, self.cells())
    }

    /// The puzzle's name, for people.
    pub fn name(&self) -> &str {
        &self.0.setup.name
    }

    /// The number of cells.
    pub fn cells(&self) -> usize {
        self.0.pieces.cells()
    }

    /// The solved state, from which scrambles start.
    pub fn solved(&self) -> &State {
        &self.0.solved
    }

    /// The goal that the definition gives: the solved state, unless it lists others. Where
    /// the definition names rotations, as a cube's does, the goal is met in any orientation.
    pub fn goal(&self) -> &Goal {
        &self.0.goal
    }

    /// The red, green and blue in which pieces of this label are drawn, if they have a colour.
    ///
    /// ```
    /// let cube = permutant::Puzzle::builtin("cube:2")?;
    /// assert_eq!(cube.colour("U"), Some([255, 255, 255]));
    /// assert_eq!(permutant::Puzzle::builtin("pancake:3")?.colour("1"), None);
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn colour(&self, label: &str) -> Option<[u8; 3]> {
        self.0.colours[usize::from(self.0.pieces.label(label)?)]
    }

    /// What the definition calls a cell, which is counted from 0.
    ///
    /// ```
    /// assert_eq!(permutant::Puzzle::builtin("cube:3")?.cell_name(8), Some("UFR"));
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn cell_name(&self, cell: usize) -> Option<&str> {
        self.0.setup.cell_names.iter().find(|own| own.1 == cell).map(|own| &*own.0)
    }

    /// The goals that the definition names, for [`Puzzle::parse_goal`].
    ///
    /// ```
    /// assert!(permutant::Puzzle::builtin("cube:3")?.goal_names().any(|name| name == "cross"));
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn goal_names(&self) -> impl Iterator<Item = &str> {
        self.0.setup.named_goals.iter().map(|(name, _)| &**name)
    }

    /// The moves that solutions may use, in move order.
    pub fn search_moves(&self) -> Vec<Move> {
        self.0.moves.searched().map(|(id, _)| id).collect()
    }

    /// The name of a move.
    pub fn move_name(&self, step: Move) -> &str {
        self.0.moves.rules.get(step.index()).map_or("?", |rule| &rule.name)
    }

    /// The total cost of `moves`.
    ///
    /// ```
    /// let puzzle = permutant::Puzzle::from_definition(
    ///     "[moves]\nnear = '(1 2)'\nfar = { perm = '(1 3)', cost = 5 }",
    /// )?;
    /// assert_eq!(puzzle.cost(&puzzle.parse_moves("near far near")?), 7);
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn cost(&self, moves: &[Move]) -> u64 {
        let rules = moves.iter().filter_map(|step| self.0.moves.rules.get(step.index()));
        rules.map(|rule| u64::from(rule.cost)).sum()
    }

    /// What the letters D, L, R and U mean; `None` unless the puzzle has one blank on a layout.
    pub fn notation(&self) -> Option<Notation> {
        self.0.moves.doing(&Action::Step(Direction::Down)).map(|_| self.0.setup.notation)
    }

    /// This puzzle, solved with the named moves only, each with what the closure derives from it.
    ///
    /// ```
    /// let puzzle = permutant::Puzzle::builtin("pancake:5")?.with_moves(&["R2", "R5"])?;
    /// assert_eq!(puzzle.format_moves(&puzzle.search_moves()), "R2 R5");
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the puzzle has no such move.
    pub fn with_moves<S: AsRef<str>>(&self, names: &[S]) -> Result<Self> {
        let names = names.iter().map(|name| name.as_ref().to_owned()).collect();
        self.edited(|setup| setup.selection = Some(names))
    }

    /// This puzzle with another closure.
    ///
    /// ```
    /// use permutant::{Closure, Puzzle};
    ///
    /// let one_way = Puzzle::builtin("lx:5")?;
    /// assert!(one_way.parse_moves("L'").is_err());
    /// assert!(one_way.with_closure(Closure::Inverses)?.parse_moves("L'").is_ok());
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the closure would add too many moves, or two of one name.
    pub fn with_closure(&self, closure: Closure) -> Result<Self> {
        self.edited(|setup| {
            setup.closure = closure;
            if closure != Closure::Powers {
                setup.metric.take_if(|metric| matches!(metric, Metric::Half | Metric::Quarter));
            }
        })
    }

    /// This puzzle with another measure of what one move is.
    ///
    /// ```
    /// use permutant::{Metric, Puzzle};
    ///
    /// let single = Puzzle::builtin("slide:3x3")?;
    /// assert_eq!(single.parse_moves("L2 U2")?.len(), 4);
    /// assert_eq!(single.with_metric(Metric::Multi)?.parse_moves("L2 U2")?.len(), 2);
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the metric is for another kind of puzzle.
    pub fn with_metric(&self, metric: Metric) -> Result<Self> {
        self.edited(|setup| setup.metric = Some(metric))
    }

    /// This puzzle with another meaning for D, L, R and U.
    ///
    /// ```
    /// use permutant::{Notation, Puzzle};
    ///
    /// let puzzle = Puzzle::builtin("slide:2x2")?.with_notation(Notation::Tile)?;
    /// assert_eq!(puzzle.notation(), Some(Notation::Tile));
    /// assert!(Puzzle::builtin("pancake:4")?.with_notation(Notation::Tile).is_err());
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the puzzle has no such moves.
    pub fn with_notation(&self, notation: Notation) -> Result<Self> {
        if self.notation().is_none() {
            let cause = "a notation applies only to a board with one blank, moved by D, L, R and U";
            return Err(Error::new(ErrorKind::Usage, cause));
        }
        self.edited(|setup| setup.notation = notation)
    }

    pub(crate) fn edited(&self, edit: impl FnOnce(&mut Setup)) -> Result<Self> {
        let mut setup = self.0.setup.clone();
        edit(&mut setup);
        Ok(Self(Arc::new(validate::validate(setup, Some(&self.0))?)))
    }

    /// Whether one is a clone of the other.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Whether the two have the same pieces, moves and rules, whatever their names, goals and colours.
    pub(crate) fn plays_as(&self, other: &Self) -> bool {
        let (own, other) = (&*self.0, &*other.0);
        let board = |model: &Model| (model.setup.slide.clone(), model.setup.layout.clone());
        own.moves.rules == other.moves.rules
            && own.pieces.labels == other.pieces.labels
            && own.pieces.cell_orientations == other.pieces.cell_orientations
            && (&own.forbidden, &own.blocks) == (&other.forbidden, &other.blocks)
            && own.successions == other.successions
            && own.setup.stacks == other.setup.stacks
            && (own.stacks.is_none() || own.setup.layout == other.setup.layout)
            && own.shapes.as_ref().map(|own| (&own.roles, &own.background))
                == other.shapes.as_ref().map(|own| (&own.roles, &own.background))
            && (own.board.is_none() && other.board.is_none() || board(own) == board(other))
    }

    pub(crate) fn setup(&self) -> &Setup {
        &self.0.setup
    }

    pub(crate) fn pieces(&self) -> &Pieces {
        &self.0.pieces
    }

    pub(crate) fn moves(&self) -> &Moves {
        &self.0.moves
    }

    pub(crate) fn board(&self) -> Option<&Board> {
        self.0.board.as_ref()
    }

    pub(crate) fn layout(&self) -> Option<&Layout> {
        self.0.setup.layout.as_ref()
    }

    pub(crate) fn shapes(&self) -> Option<&Shapes> {
        self.0.shapes.as_ref()
    }

    pub(crate) fn stacks(&self) -> Option<&Stacks> {
        self.0.stacks.as_ref()
    }

    /// The blank, or the empty place of a stack.
    pub(crate) fn empty_label(&self) -> Option<Label> {
        self.board().map(|board| board.blank).or(self.stacks().map(|stacks| stacks.empty))
    }

    /// What it costs to slide a piece, or to take it from a stack.
    pub(crate) fn piece_cost(&self, label: Label) -> u32 {
        self.0.costs.get(usize::from(label)).copied().unwrap_or(1)
    }

    pub(crate) fn is_priced(&self) -> bool {
        !self.capabilities().is_unpriced
    }

    /// A state is forbidden if it has all the `(cell, label)` pairs of one entry. Unless the puzzle is
    /// [unguarded](Capabilities::is_unguarded), there may be [others](Self::forbidden_turns).
    pub(crate) fn forbidden(&self) -> &[Vec<(usize, Label)>] {
        &self.0.forbidden_labels
    }

    /// The rules that name an orientation.
    pub(crate) fn forbidden_turns(&self) -> impl Iterator<Item = &Guard> {
        self.0.forbidden.iter().filter(|rule| rule.wants().any(|want| want.piece().is_some()))
    }

    pub(crate) fn forbidden_rules(&self) -> &[Guard] {
        &self.0.forbidden
    }

    pub(crate) fn blocks(&self) -> &[Block] {
        &self.0.blocks
    }

    pub(crate) fn successions(&self) -> &Successions {
        &self.0.successions
    }

    /// What `action` does wherever it can be made. A slide has a case for each cell that the blank
    /// can start in.
    pub(crate) fn effects(&self, action: &Action) -> Option<Vec<Effect>> {
        // The blank goes from the first cell of `line` to the last.
        let shift = |line: Vec<usize>| {
            let sources = line.iter().cycle().skip(1);
            let changes =
                line.iter().zip(sources).map(|(&to, &from)| Change { to, from, twist: 0 });
            Some((Transform::from_changes(changes)?, Some([line[0], line[1]])))
        };
        let (way, tiles) = match *action {
            Action::Permute(ref transform) => return Some(vec![(transform.clone(), None)]),
            Action::Slide { from, to } => return Some(vec![shift(vec![to, from])?]),
            Action::Step(way) => (way, 1),
            Action::Line(way, tiles) => (way, tiles),
            Action::Shift(..) | Action::Glide(..) | Action::Tilt(_) | Action::Transfer { .. } => {
                return None;
            }
        };
        let board = self.board()?;
        let line = |cell| board.line(cell, way).take(tiles + 1).collect::<Vec<_>>();
        (0..self.cells()).map(line).filter(|line| line.len() > tiles).map(shift).collect()
    }

    /// What each searched move costs, if all cost the same.
    pub(crate) fn common_cost(&self) -> Option<u64> {
        let mut costs = self.moves().searched().map(|(step, _)| self.cost(&[step]));
        costs.next().filter(|&first| costs.all(|cost| cost == first))
    }

    /// About how many searched moves can be made at a time.
    pub(crate) fn choices(&self) -> f64 {
        let moves = self.moves().searched().count();
        (if self.board().is_some() { moves.min(4) } else { moves }) as f64
    }

    /// The searched moves that are permutations, each with its cost.
    pub(crate) fn search_transforms(&self) -> impl Iterator<Item = (Move, u64, &Transform)> {
        self.moves().searched().filter_map(|(id, rule)| match &rule.action {
            Action::Permute(transform) => Some((id, rule.cost.into(), transform)),
            _ => None,
        })
    }

    /// What a move does, if it is a permutation.
    pub(crate) fn transform(&self, step: Move) -> Option<&Transform> {
        match &self.moves().rules.get(step.index())?.action {
            Action::Permute(transform) => Some(transform),
            _ => None,
        }
    }

    /// What the cheapest searched move costs.
    pub(crate) fn least_cost(&self) -> u64 {
        self.moves().searched().map(|(_, rule)| u64::from(rule.cost)).min().unwrap_or(0)
    }

    /// Whether anything but the blanks can make a move, or a variant of one, illegal.
    pub(crate) fn has_rules(&self) -> bool {
        !self.capabilities().is_free || self.is_priced()
    }

    pub(crate) fn capabilities(&self) -> Capabilities {
        *self.0.capabilities.get_or_init(|| Capabilities::of(self))
    }

    /// Checks that `pieces` are the puzzle's own, and in no forbidden arrangement.
    pub(crate) fn state(&self, pieces: Vec<Piece>) -> Result<State, PieceError> {
        let state = State::new(pieces);
        self.examine(&state).map(|()| state)
    }

    /// Guards the public interface against a state of another puzzle.
    pub(crate) fn check_state(&self, state: &State) -> Result<()> {
        self.examine(state).map_err(|fault| fault.error)
    }

    /// Guards the public interface against a goal of another puzzle, or one that is not plain.
    pub(crate) fn check_goal(&self, goal: &Goal) -> Result<()> {
        let (cause, help) = match (&goal.subgroups[..], goal.is_plain()) {
            (_, true) => return self.check_stages(goal),
            ([], _) => (
                "stages and free moves cannot be used here",
                "only `solve` takes them, with no work folder",
            ),
            _ => (
                "this subgroup has too many states to be used here",
                "`solve` takes it with no work folder, and so do `check`, `scramble` and `tables build`",
            ),
        };
        Err(Error::new(ErrorKind::Usage, cause).with_help(help))
    }

    /// The same, for those who take any goal of this puzzle.
    pub(crate) fn check_stages(&self, goal: &Goal) -> Result<()> {
        goal.stages().try_for_each(|stage| {
            let is_known =
                |own: &Condition| self.goal().conditions.iter().any(|known| known.1 == *own);
            let mut moves = stage.subgroups.iter().flat_map(|own| &own.moves).chain(&stage.free);
            if !stage.conditions.iter().all(|(_, own)| is_known(own))
                || moves.any(|&step| self.transform(step).is_none())
            {
                return Err(Error::new(ErrorKind::State, "this goal belongs to another puzzle"));
            } else if stage.wildcards > 0 && !stage.subgroups.is_empty() {
                let cause = "a subgroup of so many states cannot have wildcards";
                return Err(Error::new(ErrorKind::Usage, cause).with_help("leave them out"));
            }
            let check = |pattern: &Pattern| self.0.pieces.check(pattern.iter().copied());
            stage.patterns.iter().try_for_each(check).map_err(|fault| fault.error)
        })
    }

    fn examine(&self, state: &State) -> Result<(), PieceError> {
        let counted = self.0.pieces.check_state(state);
        let is_own = state.pieces.len() == self.cells()
            && !self.capabilities().is_cellwise
            && state
                .pieces
                .iter()
                .all(|piece| usize::from(piece.label) < self.0.pieces.labels.len());
        // A piece that is broken is miscounted too, but that tells less.
        is_own.then(|| self.0.check_form(state)).transpose()?;
        counted?;
        let Some(index) = self.0.broken_rule(state) else { return Ok(()) };
        let Guard(tests) = &self.0.forbidden[index];
        let describe = |&(cell, ref wants): &(usize, Vec<Want>)| {
            let turn =
                wants[0].piece().map_or(String::new(), |own| format!("^{}", own.orientation));
            format!(
                "{}{turn} in cell {}",
                self.0.pieces.describe(state.pieces[cell].label),
                cell + 1
            )
        };
        let what = tests.iter().map(describe).collect::<Vec<_>>().join(" with ");
        Err(PieceError::new(tests.first().map(|test| test.0), format!("the puzzle forbids {what}")))
    }
}
