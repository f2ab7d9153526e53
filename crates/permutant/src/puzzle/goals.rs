//! The goal of a definition: its patterns, what it asks of groups of cells, and what rotations make of it.

use std::collections::HashSet;

use super::limits::MAX_GOAL_CELLS;
use super::setup::{Part, Setup, SetupError};
use super::{
    Action, Condition, Goal, Label, Move, Moves, Pattern, Pieces, Puzzle, Shapes, Stacks, State,
    Want,
};
use crate::perm::{ColdSort, Transform, add_twists};

/// Groups of one label become patterns, which every engine takes, if those have at most so many cells in all.
const MOST_LISTED_CELLS: usize = 1 << 17;

pub(super) fn goal(
    setup: &Setup,
    pieces: &Pieces,
    solved: &State,
    (shapes, stacks): (Option<&Shapes>, Option<&Stacks>),
) -> Result<Goal, SetupError> {
    let mut conditions = alike(setup, pieces)?;
    for label in 0..pieces.labels.len() as Label {
        let falls =
            shapes.and_then(|shapes| shapes.slider(label)).is_some_and(|own| !own.holes.is_empty());
        conditions.extend(falls.then(|| Condition::Without((0..pieces.cells()).collect(), label)));
    }
    if let Some((stacks, own)) = stacks.zip(setup.stacks.as_ref()) {
        conditions.extend(stacks.at_home(&own.homes, pieces)?);
    }
    let help = "a goal holds the pieces of `solved`, or `?` for any piece";
    let resolved = |(index, wants): (usize, &Vec<_>)| {
        pieces.resolve(wants).map_err(|fault| Part::Goal(index).fault(fault.error.cause(), help))
    };
    // Groups give no condition where every state meets them.
    let has_groups =
        !setup.alike.is_empty() || setup.stacks.iter().any(|own| !own.homes.is_empty());
    let mut goal = match (&setup.goals[..], &conditions[..]) {
        ([], []) if !has_groups => return Ok(Goal::from(solved)),
        ([], _) => Goal::new(vec![vec![Want::Any; pieces.cells()]]),
        (goals, _) => Goal::new(goals.iter().enumerate().map(resolved).collect::<Result<_, _>>()?),
    };
    if shapes.is_none()
        && stacks.is_none()
        && !conditions.is_empty()
        && let Some(patterns) = coloured(&goal.patterns, &conditions, pieces)
    {
        let none = || {
            Part::Alike.fault(
                "the pieces cannot fill these groups",
                "each group needs as many pieces of one label",
            )
        };
        return (!patterns.is_empty()).then(|| Goal::new(patterns)).ok_or_else(none);
    }
    let cells: usize = conditions.iter().map(|own| own.cells().len()).sum();
    if cells.saturating_mul(goal.patterns.len()) > MAX_GOAL_CELLS {
        return Err(Part::Goal(0).fault("the goals are too large", "list fewer"));
    }
    let each = |number| conditions.iter().map(move |condition| (number, condition.clone()));
    goal.conditions = (0..goal.patterns.len()).flat_map(each).collect();
    Ok(goal)
}

fn alike(setup: &Setup, pieces: &Pieces) -> Result<Vec<Condition>, SetupError> {
    let mut is_taken = vec![false; pieces.cells()];
    for &cell in setup.alike.iter().flatten() {
        let (cause, help) = match is_taken.get_mut(cell).map(|taken| std::mem::replace(taken, true))
        {
            Some(false) => continue,
            Some(true) => {
                (format!("cell {} is listed twice", cell + 1), "join its groups into one".into())
            }
            None => (
                format!("there is no cell {}", cell + 1),
                format!("the puzzle has cells 1 to {}", pieces.cells()),
            ),
        };
        return Err(Part::Alike.fault(cause, help));
    }
    let group = |cells: &Vec<usize>| {
        let mut cells = cells.clone();
        cells.cold_sort();
        Condition::Alike(cells)
    };
    Ok(setup.alike.iter().map(group).collect())
}

/// Each way to give every group a label; `None` if there are too many.
fn coloured(patterns: &[Pattern], groups: &[Condition], pieces: &Pieces) -> Option<Vec<Pattern>> {
    let mut work = 0;
    groups.iter().try_fold(patterns.to_vec(), |patterns, group| {
        let mut more = Vec::new();
        for (pattern, label) in patterns
            .iter()
            .flat_map(|own| (0..pieces.labels.len() as Label).map(move |label| (own, label)))
        {
            work += pattern.len();
            let mut wants = pattern.clone();
            let mut fill = |&cell: &usize| {
                wants[cell] =
                    if wants[cell] == Want::Any { Want::Label(label) } else { wants[cell] };
                wants[cell].label() == Some(label)
            };
            if group.cells().iter().all(&mut fill) {
                more.extend(pieces.pattern(wants));
            }
            (more.len() * pattern.len() <= MOST_LISTED_CELLS && work <= 64 * MOST_LISTED_CELLS)
                .then_some(())?;
        }
        Some(more)
    })
}

/// `goal`, followed by all that the rotations make of it, so that it is met however the puzzle is held.
pub(super) fn in_any_orientation(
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
    let most = (MAX_GOAL_CELLS / pieces.cells()).max(goal.patterns.len());
    goal.patterns = closure(goal.patterns, &rotations, pieces, most).ok_or_else(|| {
        let cause = format!("the rotations make goals of over {MAX_GOAL_CELLS} cells in all");
        Part::Rotations.fault(cause, "name only turns of the whole puzzle")
    })?;
    Ok(goal)
}

impl Puzzle {
    /// `patterns`, followed by all that the permutations among `moves` make of them. `None` if that is
    /// over `most`, or too large.
    pub(crate) fn closure(
        &self,
        patterns: Vec<Pattern>,
        moves: &[Move],
        most: usize,
    ) -> Option<Vec<Pattern>> {
        let transforms = Vec::from_iter(moves.iter().filter_map(|&step| self.transform(step)));
        closure(patterns, &transforms, self.pieces(), most.min(MAX_GOAL_CELLS / self.cells()))
    }

    /// `patterns` for each way to hold the puzzle: the same cells, but the labels that a rotation brings.
    pub(crate) fn however_held(&self, patterns: &[Pattern]) -> Option<Vec<Pattern>> {
        let (pieces, solved) = (self.pieces(), &self.solved().pieces);
        let rotations = Vec::from_iter(
            self.setup().rotations.iter().filter_map(|name| self.moves().named(name)),
        );
        let most = MAX_GOAL_CELLS / self.cells() / patterns.len().max(1);
        let mut homes = vec![0; pieces.labels.len()];
        (0..solved.len()).rev().for_each(|cell| homes[usize::from(solved[cell].label)] = cell);
        let (mut all, mut seen) = (Vec::new(), HashSet::new());
        for held in self.closure(Goal::from(self.solved()).patterns, &rotations, most)? {
            let renamed = |(cell, &want): (usize, &Want)| {
                let label = want.label()?;
                let home =
                    if solved[cell].label == label { cell } else { homes[usize::from(label)] };
                let (new, turns) = (held[home].piece()?, pieces.info(label).orientations);
                Some(want.piece().map_or(Want::Label(new.label), |piece| {
                    let turn =
                        add_twists(piece.orientation, turns - solved[home].orientation, turns);
                    Want::Piece(pieces.turned(new, turn))
                }))
            };
            for pattern in patterns {
                let wants = pattern.iter().enumerate().map(|own| renamed(own).unwrap_or(Want::Any));
                all.extend(
                    pieces.pattern(wants.collect()).ok().filter(|own| seen.insert(own.clone())),
                );
            }
        }
        Some(all)
    }
}

fn closure(
    mut patterns: Vec<Pattern>,
    transforms: &[&Transform],
    pieces: &Pieces,
    most: usize,
) -> Option<Vec<Pattern>> {
    if transforms.is_empty() {
        return Some(patterns);
    }
    let (mut seen, mut next) = (HashSet::<Pattern>::from_iter(patterns.iter().cloned()), 0);
    while next < patterns.len() {
        for transform in transforms {
            let pattern = rotated(&patterns[next], transform, pieces);
            if !seen.contains(&pattern) {
                seen.insert(pattern.clone());
                patterns.push(pattern);
            }
            (patterns.len() <= most).then_some(())?;
        }
        next += 1;
    }
    Some(patterns)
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
