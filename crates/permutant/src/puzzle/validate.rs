//! Checks a [`Setup`] once, so that no later code can meet a bad puzzle.

use std::collections::HashSet;

use super::limits::{MAX_CELLS, MAX_GOAL_CELLS, MAX_LAYOUT_PLACES};

use super::setup::{NamedWant, Part, Setup, SetupError};
use super::{
    Action, Block, Board, Goal, Label, Layout, Model, Moves, Pattern, PieceError, Pieces, State,
    Successions, Want,
};
use crate::perm::Transform;

/// `earlier` is the puzzle that `setup` is an edit of, if any.
pub(super) fn validate(setup: Setup, earlier: Option<&Model>) -> Result<Model, SetupError> {
    let cells = setup.solved.len();
    if !(1..=MAX_CELLS).contains(&cells) {
        let help = format!("a puzzle has from 1 to {MAX_CELLS} cells");
        return Err(Part::Solved.fault(format!("the puzzle has {cells} cells"), help));
    }
    if setup.generators.is_empty() && setup.slide.is_none() {
        return Err(
            Part::Moves.fault("the puzzle has no moves", "add `[moves]`, `[slide]` or both")
        );
    }
    if let Some(layout) = &setup.layout {
        check_layout(layout, cells)?;
    }
    let pieces = Pieces::of(&setup)?;
    let solved = solved_state(&setup, &pieces)?;
    let board = setup.slide.as_ref().map(|slide| Board::of(&setup, slide, &pieces)).transpose()?;
    let alike = earlier.filter(|earlier| {
        (earlier.setup.closure, &earlier.pieces.cell_orientations, &earlier.setup.generators)
            == (setup.closure, &pieces.cell_orientations, &setup.generators)
    });
    let moves = Moves::of(&setup, &pieces, board.as_ref(), alike.map(|model| &model.moves))?;
    let model = Model {
        goal: in_any_orientation(goal(&setup, &pieces, &solved)?, &setup, &pieces, &moves)?,
        colours: colours(&setup, &pieces)?,
        forbidden: forbidden(&setup, &pieces)?,
        blocks: Block::all(&setup, &pieces)?,
        successions: Successions::of(&setup, &moves)?,
        capabilities: Default::default(),
        setup,
        moves,
        pieces,
        solved,
        board,
    };
    if let Some(index) = model.broken_rule(&model.solved) {
        return Err(Part::Forbidden(index)
            .fault("this forbids the solved state", "remove it, or change `solved`"));
    }
    Ok(model)
}

fn check_layout(layout: &Layout, cells: usize) -> Result<(), SetupError> {
    if layout.rows.len().saturating_mul(layout.width()) > MAX_LAYOUT_PLACES {
        let help = format!("its rows times its columns may be at most {MAX_LAYOUT_PLACES}");
        return Err(Part::Layout.fault("the layout is too large", help));
    }
    let fault = |cell: usize, what: &str| {
        let help = format!("show each cell from 1 to {cells} once, with `.` for a gap");
        Err(Part::Layout.fault(format!("cell {} {what}", cell + 1), help))
    };
    let mut drawn = vec![false; cells];
    for (_, _, cell) in layout.places() {
        match drawn.get_mut(cell) {
            None => return fault(cell, "is in the layout, but not in the puzzle"),
            Some(true) => return fault(cell, "appears twice in the layout"),
            Some(seen) => *seen = true,
        }
    }
    drawn.iter().position(|seen| !seen).map_or(Ok(()), |c| fault(c, "is missing from the layout"))
}

fn piece_fault(part: Part, help: &str) -> impl Fn(PieceError) -> SetupError {
    move |fault| part.fault(fault.error.cause(), help)
}

fn solved_state(setup: &Setup, pieces: &Pieces) -> Result<State, SetupError> {
    let wants: Vec<_> = setup.solved.iter().cloned().map(NamedWant::Piece).collect();
    pieces
        .resolve(&wants)
        .map_err(piece_fault(Part::Solved, "check the orientations"))
        .map(|pattern| State { pieces: pattern.into_iter().filter_map(Want::piece).collect() })
}

fn goal(setup: &Setup, pieces: &Pieces, solved: &State) -> Result<Goal, SetupError> {
    if setup.goals.is_empty() {
        return Ok(Goal::from(solved));
    }
    let help = "a goal holds the pieces of `solved`, or `?` for any piece";
    let patterns = setup.goals.iter().enumerate();
    let patterns =
        patterns.map(|(i, wants)| pieces.resolve(wants).map_err(piece_fault(Part::Goal(i), help)));
    Ok(Goal::new(patterns.collect::<Result<_, _>>()?))
}

fn colours(setup: &Setup, pieces: &Pieces) -> Result<Vec<Option<[u8; 3]>>, SetupError> {
    let mut colours = vec![None; pieces.labels.len()];
    for (index, (name, colour)) in setup.colours.iter().enumerate() {
        colours[usize::from(pieces.find(name, Part::Colour(index))?)] = Some(colour.0);
    }
    Ok(colours)
}

fn forbidden(setup: &Setup, pieces: &Pieces) -> Result<Vec<Vec<(usize, Label)>>, SetupError> {
    let rule = |(index, pairs): (usize, &Vec<(usize, String)>)| {
        let part = Part::Forbidden(index);
        let pair = |(cell, name): &(usize, String)| match *cell < pieces.cells() {
            true => Ok((*cell, pieces.find(name, part)?)),
            false => Err(part.fault(
                format!("there is no cell {}", cell + 1),
                format!("the puzzle has cells 1 to {}", pieces.cells()),
            )),
        };
        pairs.iter().map(pair).collect()
    };
    setup.forbidden.iter().enumerate().map(rule).collect()
}

/// `goal`, followed by all that the rotations make of it, so that it is met however the puzzle is held.
fn in_any_orientation(
    mut goal: Goal,
    setup: &Setup,
    pieces: &Pieces,
    moves: &Moves,
) -> Result<Goal, SetupError> {
    let transform = |name: &String| match &moves.rules[moves.find(name, Part::Rotations)?.index()]
        .action
    {
        Action::Permute(transform) => Ok(transform),
        _ => Err(Part::Rotations.fault(format!("{name} is a slide"), "name moves of `[moves]`")),
    };
    let rotations: Vec<_> = setup.rotations.iter().map(transform).collect::<Result<_, _>>()?;
    if rotations.is_empty() {
        return Ok(goal);
    }
    let mut seen: HashSet<Pattern> = goal.patterns.iter().cloned().collect();
    let mut next = 0;
    while next < goal.patterns.len() {
        for rotation in &rotations {
            let pattern = rotated(&goal.patterns[next], rotation, pieces);
            if seen.insert(pattern.clone()) {
                goal.patterns.push(pattern);
            }
            if goal.patterns.len() * pieces.cells() > MAX_GOAL_CELLS {
                let cause =
                    format!("the rotations make goals of over {MAX_GOAL_CELLS} cells in all");
                return Err(Part::Rotations.fault(cause, "name only turns of the whole puzzle"));
            }
        }
        next += 1;
    }
    Ok(goal)
}

fn rotated(pattern: &Pattern, rotation: &Transform, pieces: &Pieces) -> Pattern {
    let mut after = pattern.clone();
    for change in rotation.changes() {
        after[change.to] = match pattern[change.from] {
            Want::Piece(piece) => Want::Piece(pieces.turned(piece, change.twist)),
            open => open,
        };
    }
    after
}
