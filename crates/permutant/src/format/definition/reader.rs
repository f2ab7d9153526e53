//! From the keys of a definition to a [`Setup`], and from a fault in that back to its key.

use std::collections::HashMap;

use super::moves::MoveReader;
use super::pieces::{self, SLIDE_KEYS, STACKS_KEYS};
use super::states::{self, CellEntry};
use super::value::{CLOSURES, KEYS, LATER_KEYS, METRICS, NOTATIONS, TomlTable, Value, parse_cell};
use super::{drawing, names};
use crate::error::{Error, ErrorKind, Result};
use crate::format::state::words::parse_want;
use crate::puzzle::dialect::Dialect;
use crate::puzzle::limits::{MAX_CELLS, MAX_GOAL_CELLS};
use crate::puzzle::setup::{NamedPiece, NamedWant, Part, Setup, SetupError};
use crate::puzzle::{Layout, Puzzle};

pub(super) fn puzzle(root: Value, name: &str) -> Result<Puzzle> {
    let file = root.table(&[KEYS, LATER_KEYS].concat())?;
    let setup = setup(&file, name)?;
    if setup.generators.is_empty() && setup.slide.is_none() && setup.stacks.is_none() {
        let help = "add `[moves]` with a line such as A = \"(1 2 3)\", or `[slide]` or `[stacks]`";
        return Err(file.get("moves").unwrap_or(root).key_fault("the puzzle has no moves", help));
    }
    let layout = setup.layout.clone();
    let puzzle =
        Puzzle::new(setup).map_err(|fault| locate(&fault, &file, root, layout.as_ref()))?;
    file.read("named_goals", |table| names::check_goals(table, &puzzle))?;
    Ok(puzzle)
}

fn setup(file: &TomlTable, name: &str) -> Result<Setup> {
    let board = file.read("slide", |slide| slide.table(SLIDE_KEYS))?;
    let slide = board.as_ref().map(pieces::slide).transpose()?;
    let stacks = file.read("stacks", |stacks| stacks.table(STACKS_KEYS))?;
    let layout = match (file.get("layout"), file.get("solved"), &stacks) {
        (Some(layout), _, Some(_)) => {
            return Err(layout.key_fault("stacks have no layout", "remove it; `solved` shows them"));
        }
        (None, None, Some(_)) => {
            let fault = |stacks: Value| {
                stacks.key_fault(
                    "nothing shows the stacks",
                    "add a line such as solved = \"a b/b a/-\"",
                )
            };
            return file.read("stacks", |stacks| Err(fault(stacks))).map(Option::unwrap_or_default);
        }
        (None, Some(solved), Some(stacks)) => {
            let height = stacks.get("height").and_then(|height| height.number(1..=MAX_CELLS).ok());
            Some(pieces::stacks_layout(stacks, &states::piles(solved, height)?, solved)?)
        }
        (Some(layout), ..) => Some(states::layout(layout)?),
        (None, Some(solved), None) => {
            let is_picture = slide.as_ref().is_some_and(|slide| slide.is_by_piece());
            states::layout_shown_by(solved, slide.as_ref().map(|s| &*s.blank), is_picture)?
        }
        (None, None, None) => None,
    };
    let written =
        file.read("solved", |solved| entries(solved, layout.as_ref(), None, stacks.is_some()))?;
    let drawn = layout.as_ref().map(|layout| layout.places().count());
    let listed = file.get("orientations").and_then(|list| Some(list.raw().as_array()?.len()));

    let mut moves = MoveReader::new(written.as_ref().map(Vec::len).or(drawn).or(listed));
    let generators = file.read("moves", |table| moves.read(table))?.unwrap_or_default();
    let edges = slide.iter().flat_map(|slide| slide.edges.iter().flatten());
    let highest = edges.map(|&(a, b)| a.max(b) + 1).fold(moves.cells_seen, usize::max);
    let cells = moves.cells.unwrap_or(highest);

    let orientations = file.read("orientations", |v| orientations(v, cells))?.unwrap_or_default();
    let notation = board.unwrap_or_default().read("notation", |value| value.choice(NOTATIONS))?;
    let mut setup = Setup {
        dialect: Dialect::Native,
        name: file.read("name", Value::word)?.unwrap_or(name).to_owned(),
        solved: match written {
            Some(entries) => solved(&entries, &orientations)?,
            None => (1..=cells).map(NamedPiece::upright).collect(),
        },
        orientations,
        piece_orientations: file.read("piece_orientations", coarser)?.unwrap_or_default(),
        goals: Vec::new(),
        named_goals: file.read("named_goals", names::goals)?.unwrap_or_default(),
        cell_names: file
            .read("cell_names", |table| names::cells(table, cells))?
            .unwrap_or_default(),
        rotations: file.read("rotations", names)?.unwrap_or_default(),
        alike: file
            .read("alike", |groups| pieces::alike(groups, layout.as_ref()))?
            .unwrap_or_default(),
        stacks: stacks.as_ref().map(pieces::stacks).transpose()?,
        family: None,
        layout,
        outlines: file.read("outlines", |list| drawing::outlines(list, cells))?.unwrap_or_default(),
        facets: Vec::new(),
        colours: file.read("colours", drawing::colours)?.unwrap_or_default(),
        layers: file.read("layers", |count| count.number(2..=MAX_CELLS))?,
        closure: file.read("closure", |value| value.choice(CLOSURES))?.unwrap_or_default(),
        generators,
        slide,
        forbidden: file.read("forbidden", |list| list.list(forbidden))?.unwrap_or_default(),
        blocks: file.read("blocks", |list| list.list(group))?.unwrap_or_default(),
        forbidden_pairs: file.read("forbidden_pairs", |list| list.list(pair))?.unwrap_or_default(),
        forbidden_groups: file
            .read("forbidden_groups", |list| list.list(group))?
            .unwrap_or_default(),
        metric: file.read("metric", |value| value.choice(METRICS))?,
        notation: notation.unwrap_or_default(),
        selection: file.read("search_moves", names)?,
    };
    setup.goals = file.read("goals", |list| goals(list, &setup))?.unwrap_or_default();
    setup.facets = file.read("facets", |table| drawing::facets(table, &setup))?.unwrap_or_default();
    Ok(setup)
}

fn names(list: Value) -> Result<Vec<String>> {
    list.list(|name| name.word().map(str::to_owned))
}

fn group(value: Value) -> Result<Vec<String>> {
    match value.raw().is_array() {
        true => names(value),
        false => Err(value.expected("a list of lists, as in [[\"a\", \"b\"], [\"c\", \"d\"]]")),
    }
}

fn pair(value: Value) -> Result<(String, String)> {
    let help = "name a move, and then one that may not follow it";
    let names = <[String; 2]>::try_from(group(value)?);
    names.map(Into::into).map_err(|_| value.fault("a forbidden pair has two moves", help))
}

fn entries<'a>(
    state: Value<'a>,
    layout: Option<&Layout>,
    cells: Option<usize>,
    is_stacked: bool,
) -> Result<Vec<CellEntry<'a>>> {
    match layout.filter(|_| is_stacked) {
        Some(layout) => states::stacked(state, layout),
        None => {
            states::entries(state, layout, cells.or(layout.map(|layout| layout.places().count())))
        }
    }
}

fn orientations(value: Value, cells: usize) -> Result<Vec<u8>> {
    if !value.raw().is_array() {
        return Ok(vec![value.byte(1)?; cells]);
    }
    match value.items()?.len() {
        count if count == cells => value.list(|count| count.byte(1)),
        count => Err(value.fault(
            format!("orientations are given for {count} cells, but the puzzle has {cells}"),
            "give one number for each cell, or one for all",
        )),
    }
}

fn coarser(table: Value) -> Result<Vec<(String, u8)>> {
    table.entries()?.into_iter().map(|count| Ok((count.key.to_owned(), count.byte(1)?))).collect()
}

fn forbidden(rule: Value) -> Result<Vec<(usize, String)>> {
    if !rule.raw().is_table() {
        return Err(rule.expected("cells with their labels, as in [{ 1 = \"a\", 4 = \"b\" }]"));
    }
    let pair = |label: Value| {
        let cell = parse_cell(label.key).map_err(|(cause, help)| label.key_fault(cause, help))?;
        Ok((cell, label.word()?.to_owned()))
    };
    rule.entries()?.into_iter().map(pair).collect()
}

fn solved(entries: &[CellEntry], orientations: &[u8]) -> Result<Vec<NamedPiece>> {
    let piece =
        |(cell, entry): (usize, &CellEntry)| {
            let turns = orientations.get(cell).copied().unwrap_or(1);
            match entry.want(|word| states::solved_word(word, turns))? {
                NamedWant::Piece(piece) => Ok(piece),
                _ => Err(entry
                    .fault("`solved` cannot hold `?`", "name a piece here; `goals` may hold `?`")),
            }
        };
    entries.iter().enumerate().map(piece).collect()
}

fn goals(list: Value, setup: &Setup) -> Result<Vec<Vec<NamedWant>>> {
    let (cells, layout) = (setup.solved.len(), setup.layout.as_ref());
    let count =
        list.items().map_err(|_| list.expected("a list of states, as in [\"1 2 ? ?\"]"))?.len();
    if count == 0 {
        return Err(list.fault("`goals` is empty", "list a state, or remove the key"));
    }
    if count.saturating_mul(cells) > MAX_GOAL_CELLS {
        let help = format!("they may have at most {MAX_GOAL_CELLS} cells in all");
        return Err(list.key_fault("there are too many goals", help));
    }
    let turns = label_orientations(setup);
    let (is_label, turns_over) =
        (|w: &str| turns.contains_key(w), |w: &str| turns.get(w) == Some(&2));
    list.list(|goal| {
        if goal.raw().as_str() == Some("solved") && cells > 1 {
            return Ok(setup.solved.iter().cloned().map(NamedWant::Piece).collect());
        }
        let entries = entries(goal, layout, Some(cells), setup.stacks.is_some())?;
        if entries.len() != cells {
            let cause =
                format!("this goal has {} cells, but the puzzle has {cells}", entries.len());
            return Err(goal.fault(cause, "give a label or `?` for each cell"));
        }
        entries.iter().map(|entry| entry.want(|w| parse_want(w, &is_label, &turns_over))).collect()
    })
}

/// How many orientations the pieces of each label show.
pub(super) fn label_orientations(setup: &Setup) -> HashMap<&str, u8> {
    let of_cells = setup.orientations.iter().copied().chain(std::iter::repeat(1));
    let labels = setup.solved.iter().map(|piece| piece.label.as_str());
    let coarser = setup.piece_orientations.iter().map(|(label, count)| (label.as_str(), *count));
    labels.zip(of_cells).chain(coarser).collect()
}

/// The error, at the value that gave the part at fault.
fn locate(fault: &SetupError, file: &TomlTable, root: Value, layout: Option<&Layout>) -> Error {
    let item = |list: Option<Value<'_>>, index| {
        Some(list?.items().ok()?.nth(index)?.fault(fault.error.cause(), help(fault)))
    };
    let entry = |key, index| file.get(key)?.entries().ok()?.get(index).copied();
    let in_slide =
        |key| TomlTable(file.get("slide").or(file.get("stacks"))?.entries().ok()?).get(key);
    let in_solved = |cell: usize| {
        let written =
            entries(file.get("solved")?, layout, None, file.get("stacks").is_some()).ok()?;
        Some(written.get(cell)?.fault(fault.error.cause(), help(fault)))
    };
    let at_key = |value: Value| value.key_fault(fault.error.cause(), help(fault));
    let at_value = |value: Value| value.fault(fault.error.cause(), help(fault));
    let error = match fault.part {
        _ if fault.error.kind() == ErrorKind::Limit => return fault.error.clone(),
        Part::Solved => file.get("solved").map(at_value),
        Part::Orientations => file.get("orientations").map(at_value),
        Part::PieceOrientations(index) => entry("piece_orientations", index).map(at_key),
        Part::Goal(index) => item(file.get("goals"), index),
        Part::Rotations => file.get("rotations").map(at_value),
        Part::Colour(index) => entry("colours", index).map(at_key),
        Part::Layout => file.get("layout").or(file.get("solved")).map(at_value),
        Part::Moves => file.get("moves").map(at_key),
        Part::Generator(index) => entry("moves", index).map(at_key),
        Part::Slide => file.get("slide").or(file.get("stacks")).map(at_key),
        Part::Edge(index) => item(in_slide("edges"), index),
        Part::Key(key) => in_slide(key).map(at_value),
        Part::Stacks => file.get("stacks").map(at_key),
        Part::Alike => file.get("alike").map(at_value),
        Part::Cell(cell) => in_solved(cell),
        Part::Forbidden(index) => item(file.get("forbidden"), index),
        Part::Block(index) => item(file.get("blocks"), index),
        Part::ForbiddenPair(index) => item(file.get("forbidden_pairs"), index),
        Part::ForbiddenGroup(index) => item(file.get("forbidden_groups"), index),
        Part::Metric => file.get("metric").map(at_value),
        Part::Selection => file.get("search_moves").map(at_value),
    };
    error.unwrap_or_else(|| at_key(root))
}

fn help(fault: &SetupError) -> &str {
    fault.error.help().unwrap_or("change this value")
}
