//! Lists the states that meet a goal, by filling the lowest empty cell in each way in turn.

use super::Placements;
use crate::puzzle::{Condition, Goal, Label, Pattern, Piece, Puzzle, Stacks, State};

const STEPS_BETWEEN_CALLS: u64 = 1 << 12;

/// A piece that could lie in some cells.
struct Choice {
    piece: Piece,
    cells: Vec<usize>,
    /// Which pieces it is one of, and its placement if it has one.
    stock: usize,
    placement: Option<usize>,
    /// The cells of the pattern that it fails.
    misses: usize,
}

/// Shows `visit` each state that meets `goal`, once for each of its patterns that it meets, and `None` now
/// and then, so that it can give up. Pieces of one shape that `telling` does not tell apart are identical.
pub(crate) fn arrangements<E>(
    puzzle: &Puzzle,
    goal: &Goal,
    telling: &Goal,
    mut visit: impl FnMut(Option<&State>) -> Result<(), E>,
) -> Result<(), E> {
    let placements = Placements::new(puzzle, telling);
    let mut steps = 0;
    for (number, pattern) in goal.patterns.iter().enumerate() {
        let conditions = Vec::from_iter(
            goal.conditions
                .iter()
                .filter(|own| own.0 == number && goal.wildcards == 0)
                .map(|own| &own.1),
        );
        let (mut choices, mut left) = choices(puzzle, placements.as_ref(), pattern);
        let is_barred = |choice: &Choice, condition: &&Condition| matches!(condition, Condition::Without(cells, label) if *label == choice.piece.label && cells.contains(&choice.cells[0]));
        for own in &mut choices {
            own.retain(|choice| {
                choice.misses <= goal.wildcards
                    && !conditions.iter().any(|own| is_barred(choice, own))
            });
        }
        // For each stock, one past the last cell at which one of its pieces can still be laid.
        let mut ends = vec![0; left.len()];
        choices
            .iter()
            .enumerate()
            .for_each(|(cell, own)| own.iter().for_each(|choice| ends[choice.stock] = cell + 1));
        let (mut leaders, mut has_one_below) =
            (vec![None; pattern.len()], vec![false; pattern.len()]);
        for condition in conditions.iter().filter(|own| matches!(own, Condition::Alike(_))) {
            condition
                .cells()
                .iter()
                .skip(1)
                .for_each(|&cell| leaders[cell] = Some(condition.cells()[0]));
        }
        puzzle
            .stacks()
            .iter()
            .flat_map(|own| &own.cells)
            .for_each(|cells| has_one_below[cells.start + 1..cells.end].fill(true));
        let (mut held, mut misses) = (vec![None::<Piece>; pattern.len()], 0);
        // The cell and the number of each choice that has been made; and of the one to try.
        let (mut made, mut cell, mut next) = (Vec::<(usize, usize)>::new(), 0, 0);
        loop {
            steps += 1;
            if steps % STEPS_BETWEEN_CALLS == 0 {
                visit(None)?;
            }
            let fits = |choice: &Choice| {
                let (label, below) =
                    (choice.piece.label, has_one_below[cell].then(|| held[cell - 1]).flatten());
                let rests = |(stacks, below): (&Stacks, Piece)| {
                    label == stacks.empty
                        || (below.label != stacks.empty
                            && (stacks.sizes.is_none() || stacks.allows(label, below.label)))
                };
                left[choice.stock].0 > 0
                    && misses + choice.misses <= goal.wildcards
                    && choice.cells.iter().all(|&cell| held[cell].is_none())
                    && leaders[cell]
                        .and_then(|leader| held[leader])
                        .is_none_or(|own| own.label == label)
                    && puzzle.stacks().zip(below).is_none_or(rests)
            };
            let is_dead =
                || left.iter().zip(&ends).any(|(&(left, spare), &end)| left > spare && end <= cell);
            let found = choices
                .get(cell)
                .filter(|_| !is_dead())
                .and_then(|own| (next..own.len()).find(|&at| fits(&own[at])));
            if let Some(index) = found {
                let choice = &choices[cell][index];
                choice.cells.iter().for_each(|&cell| held[cell] = Some(choice.piece));
                (left[choice.stock].0, misses) = (left[choice.stock].0 - 1, misses + choice.misses);
                made.push((cell, index));
                (cell, next) = (
                    (cell..held.len()).find(|&cell| held[cell].is_none()).unwrap_or(held.len()),
                    0,
                );
                continue;
            }
            if cell == held.len() {
                let state = match &placements {
                    Some(placements) => placements.state(
                        made.iter().filter_map(|&(cell, index)| choices[cell][index].placement),
                    ),
                    None => State::new(held.iter().flatten().copied().collect()),
                };
                if goal.accepts(&state) && puzzle.check_state(&state).is_ok() {
                    visit(Some(&state))?;
                }
            }
            let Some(last) = made.pop() else { break };
            let choice = &choices[last.0][last.1];
            choice.cells.iter().for_each(|&cell| held[cell] = None);
            (left[choice.stock].0, misses) = (left[choice.stock].0 + 1, misses - choice.misses);
            (cell, next) = (last.0, last.1 + 1);
        }
    }
    Ok(())
}

/// The choices whose lowest cell is each cell; and for each stock, its pieces and how many of those may be left over.
fn choices(
    puzzle: &Puzzle,
    placements: Option<&Placements>,
    pattern: &Pattern,
) -> (Vec<Vec<Choice>>, Vec<(usize, usize)>) {
    let (pieces, mut choices) =
        (puzzle.pieces(), Vec::from_iter(pattern.iter().map(|_| Vec::new())));
    let mut add = |piece: Piece, cells: Vec<usize>, stock, placement| {
        let misses = cells.iter().filter(|&&cell| !pattern[cell].accepts(piece)).count();
        choices[cells.iter().copied().min().unwrap_or(0)].push(Choice {
            piece,
            cells,
            stock,
            placement,
            misses,
        });
    };
    let mut stocks = Vec::from_iter(pieces.labels.iter().map(|info| (info.count, 0)));
    let Some(placements) = placements else {
        for (cell, (label, info)) in (0..pattern.len())
            .flat_map(|cell| (0..).zip(&pieces.labels).map(move |own| (cell, own)))
        {
            let turns = (0..info.orientations)
                .filter(|_| pieces.cell_orientations[cell].is_multiple_of(info.orientations));
            turns.for_each(|orientation| {
                add(Piece { label, orientation }, vec![cell], usize::from(label), None)
            });
        }
        return (choices, stocks);
    };
    let (shapes, blank) =
        (placements.shapes(), puzzle.board().map_or(0, |board| usize::from(board.blank)));
    shapes
        .background
        .iter()
        .enumerate()
        .for_each(|(cell, &piece)| add(piece, vec![cell], piece.label.into(), None));
    for kind in &placements.kinds {
        let (label, count): (Label, _) = (kind.labels[0], kind.labels.len());
        // A piece that has fallen leaves one more blank.
        let spare =
            if shapes.slider(label).is_some_and(|own| own.holes.is_empty()) { 0 } else { count };
        kind.labels.iter().for_each(|&label| stocks[usize::from(label)] = (0, 0));
        stocks[usize::from(label)] = (count, spare);
        stocks[blank] = (stocks[blank].0 + spare, stocks[blank].1 + spare);
        for number in kind.placements.clone() {
            add(
                Piece { label, orientation: 0 },
                placements.all[number].cells.clone(),
                label.into(),
                Some(number),
            );
        }
    }
    (choices, stocks)
}
