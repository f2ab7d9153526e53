//! Checks a [`Setup`] once, so that no later code can meet a bad puzzle.

use super::goals::{goal, in_any_orientation};
use super::limits::{MAX_CELLS, MAX_COST, MAX_LAYOUT_PLACES};
use super::setup::{Colour, Glide, Metric, NamedWant, Part, Setup, SetupError};
use super::shapes::Role;
use super::{
    Block, Board, Guard, Layout, Model, Moves, PieceError, Pieces, Shapes, Stacks, State,
    Successions, Want,
};

/// For pieces that must be told apart at a glance, and have no colour of their own.
const PALETTE: [[u8; 3]; 14] = [
    [0, 175, 175],
    [175, 95, 215],
    [175, 215, 95],
    [255, 175, 215],
    [175, 135, 95],
    [135, 175, 255],
    [0, 95, 95],
    [255, 215, 175],
    [135, 0, 95],
    [95, 255, 175],
    [95, 95, 175],
    [135, 135, 0],
    [215, 95, 135],
    [175, 255, 255],
];
const WALL: [u8; 3] = [95; 3];

/// `earlier` is the puzzle that `setup` is an edit of, if any.
pub(super) fn validate(setup: Setup, earlier: Option<&Model>) -> Result<Model, SetupError> {
    let cells = setup.solved.len();
    if !(1..=MAX_CELLS).contains(&cells) {
        let help = format!("a puzzle has from 1 to {MAX_CELLS} cells");
        return Err(Part::Solved.fault(format!("the puzzle has {cells} cells"), help));
    }
    if setup.generators.is_empty() && setup.slide.is_none() && setup.stacks.is_none() {
        return Err(
            Part::Moves.fault("the puzzle has no moves", "add `[moves]`, `[slide]` or `[stacks]`")
        );
    }
    if let Some(layout) = &setup.layout {
        check_layout(layout, cells)?;
    }
    let pieces = Pieces::of(&setup)?;
    let solved = solved_state(&setup, &pieces)?;
    let board = setup.slide.as_ref().map(|slide| Board::of(&setup, slide, &pieces)).transpose()?;
    let by_piece = setup.slide.as_ref().zip(board.as_ref()).filter(|_| setup.slides_by_piece());
    let shapes = by_piece
        .map(|(slide, board)| Shapes::of(&setup, slide, &pieces, board, &solved))
        .transpose()?;
    let stacks =
        setup.stacks.as_ref().map(|stacks| Stacks::of(&setup, stacks, &pieces)).transpose()?;
    let goal = goal(&setup, &pieces, &solved, (shapes.as_ref(), stacks.as_ref()))?;
    let is_cellwise = shapes.is_none() && stacks.is_none() && goal.conditions.is_empty();
    check_mixture(&setup, is_cellwise)?;
    let alike = earlier.filter(|earlier| {
        (earlier.setup.closure, &earlier.pieces.cell_orientations, &earlier.setup.generators)
            == (setup.closure, &pieces.cell_orientations, &setup.generators)
    });
    let mut model = Model {
        costs: costs(&setup, &pieces)?,
        forbidden: forbidden(&setup, &pieces)?,
        blocks: Block::all(&setup, &pieces)?,
        colours: Vec::new(),
        forbidden_labels: Vec::new(),
        moves: Moves::default(),
        successions: Successions::default(),
        capabilities: Default::default(),
        setup,
        pieces,
        solved,
        goal,
        board,
        shapes,
        stacks,
    };
    if let Err(PieceError { cell, error }) = model.check_form(&model.solved) {
        let help = error.help().unwrap_or("draw each piece whole, with a label of its own");
        return Err(cell.map_or(Part::Solved, Part::Cell).fault(error.cause(), help));
    }
    model.moves = Moves::of(&model, alike.map(|model| &model.moves))?;
    model.successions = Successions::of(&model.setup, &model.moves)?;
    model.goal = in_any_orientation(model.goal, &model.setup, &model.pieces, &model.moves)?;
    model.colours = colours(&model)?;
    let label = |(cell, wants): &(usize, Vec<Want>)| {
        if let Want::Label(label) = wants[0] { Some((*cell, label)) } else { None }
    };
    model.forbidden_labels =
        model.forbidden.iter().filter_map(|rule| rule.0.iter().map(label).collect()).collect();
    if let Some(index) = model.broken_rule(&model.solved) {
        return Err(Part::Forbidden(index)
            .fault("this forbids the solved state", "remove it, or change `solved`"));
    }
    Ok(model)
}

/// Refuses the keys that have no meaning together.
fn check_mixture(setup: &Setup, is_cellwise: bool) -> Result<(), SetupError> {
    let moves_pieces = setup.slides_by_piece() || setup.stacks.is_some();
    let costs = setup.slide.as_ref().filter(|slide| !slide.costs.is_empty());
    let (part, cause, help) = match () {
        () if setup.slide.is_some() && setup.stacks.is_some() => (
            Part::Stacks,
            "a puzzle cannot have both `[slide]` and `[stacks]`",
            "keep one; `[moves]` goes with either",
        ),
        () if moves_pieces && setup.orientations.iter().any(|&turns| turns > 1) => (
            Part::Orientations,
            "pieces that are stacked, shaped or gliding have no orientations",
            "remove the key",
        ),
        () if moves_pieces && !setup.blocks.is_empty() => (
            Part::Block(0),
            "pieces that are stacked, shaped or gliding cannot be in blocks",
            "for a piece of several cells, give them one label and set `shapes = true`",
        ),
        () if !is_cellwise && !setup.rotations.is_empty() => {
            (Part::Rotations, "this goal cannot be rotated", "list each orientation under `goals`")
        }
        () if costs.is_some_and(|slide| slide.glide == Some(Glide::All)) => (
            Part::Key("costs"),
            "a tilt moves all the pieces, so none has a cost of its own",
            "remove the key",
        ),
        () if costs.is_some() && !moves_pieces && setup.metric == Some(Metric::Multi) => (
            Part::Metric,
            "the metric `multi` moves several tiles, so none can have a cost of its own",
            "use `single` or `piece`",
        ),
        () => return Ok(()),
    };
    Err(part.fault(cause, help))
}

/// For each label; empty if every piece costs 1 to move.
fn costs(setup: &Setup, pieces: &Pieces) -> Result<Vec<u32>, SetupError> {
    let slide = setup.slide.iter().flat_map(|slide| &slide.costs);
    let (mut costs, part) = (vec![1; pieces.labels.len()], Part::Key("costs"));
    for (name, cost) in slide.chain(setup.stacks.iter().flat_map(|stacks| &stacks.costs)) {
        if *name == setup.slide.as_ref().map_or(super::EMPTY, |slide| &slide.blank) {
            return Err(
                part.fault(format!("{name} is an empty cell, and has no cost"), "name pieces")
            );
        } else if !(1..=MAX_COST).contains(cost) {
            return Err(part
                .fault(format!("{name} costs {cost}"), format!("a cost is from 1 to {MAX_COST}")));
        }
        costs[usize::from(pieces.find(name, part)?)] = *cost;
    }
    Ok(if costs.iter().all(|&cost| cost == 1) { Vec::new() } else { costs })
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
        .map(|pattern| State::new(pattern.into_iter().filter_map(Want::piece).collect()))
}

fn colours(
    Model { setup, pieces, shapes, stacks, .. }: &Model,
) -> Result<Vec<Option<[u8; 3]>>, SetupError> {
    let usual = |label: usize| {
        let initial = |(name, _): &&(&str, Colour)| {
            let own = pieces.labels[label].name.to_lowercase();
            *name == own || name[..1] == own
        };
        let named = Colour::NAMED.iter().find(initial).map(|(_, colour)| colour.0);
        match (shapes.as_ref().map(|shapes| &shapes.roles[label]), stacks) {
            (Some(Role::Wall), _) => Some(WALL),
            (Some(Role::Slider(_)), _) => named.or(Some(PALETTE[label % PALETTE.len()])),
            (None, Some(stacks)) if usize::from(stacks.empty) != label => {
                named.or(Some(PALETTE[label % PALETTE.len()]))
            }
            _ => None,
        }
    };
    let mut colours = Vec::from_iter(
        (0..pieces.labels.len())
            .map(|label| (shapes.is_some() || stacks.is_some()).then(|| usual(label)).flatten()),
    );
    for (index, (name, colour)) in setup.colours.iter().enumerate() {
        colours[usize::from(pieces.find(name, Part::Colour(index))?)] = Some(colour.0);
    }
    Ok(colours)
}

fn forbidden(setup: &Setup, pieces: &Pieces) -> Result<Vec<Guard>, SetupError> {
    let rule = |(index, pairs): (usize, &Vec<(usize, String)>)| {
        let tests = pairs.iter().map(|(cell, word)| (*cell, std::slice::from_ref(word)));
        Guard::of(tests, pieces, Part::Forbidden(index))
    };
    setup.forbidden.iter().enumerate().map(rule).collect()
}
