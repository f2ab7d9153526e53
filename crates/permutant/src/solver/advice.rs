//! The way out of an `unsolvable` that rests on something that the user may not have meant.

use std::collections::HashSet;
use std::sync::OnceLock;

use crate::analysis::{Structure, Verdict};
use crate::puzzle::{Action, Block, Goal, Move, MoveRule, Puzzle, State};
use crate::resources::Quota;

/// Parts the cause in a reason from the advice.
pub(super) const HOWEVER: &str = "; however, ";
/// The work that advice may take: about a twentieth of a second.
pub(super) const STEPS: u64 = 1 << 26;
/// A larger puzzle is not built a second time, with all its moves.
const MOST_CELLS: usize = 2048;
/// The symmetries of a dodecahedron.
const MOST_ORIENTATIONS: usize = 120;
const MOST_NAMED: usize = 6;

#[derive(Debug, Default)]
pub(super) struct Adviser {
    named_goals: OnceLock<Vec<(&'static str, Goal)>>,
    left_out: OnceLock<Vec<Move>>,
    /// That of the puzzle with every move searched.
    unrestricted: OnceLock<Option<Structure>>,
}

/// An input that is proved unsolvable.
#[derive(Clone, Copy)]
pub(super) struct Case<'a> {
    pub puzzle: &'a Puzzle,
    pub structure: &'a Structure,
    pub start: &'a State,
    pub goal: &'a Goal,
}

impl Adviser {
    pub fn advice(&self, case: Case<'_>, quota: &mut Quota<'_>) -> Option<String> {
        let stuck = case.puzzle.blocks().iter().find_map(|block| case.stuck(block));
        let parts =
            [stuck, case.full(), self.other_goals(case, quota), self.other_moves(case, quota)];
        parts.into_iter().flatten().reduce(|one, other| format!("{one}; and {other}"))
    }

    /// A file of boards does not say which goal its author had in mind.
    fn other_goals(&self, case: Case<'_>, quota: &mut Quota<'_>) -> Option<String> {
        // Other labels may have come with `--to`, and would be lost if that were a name.
        case.puzzle.capabilities().is_cellwise.then_some(())?;
        let (blank, pieces) = (case.puzzle.board()?.blank, case.puzzle.pieces());
        let is_label = |tile: usize| pieces.label(&tile.to_string()).is_some();
        if pieces.info(blank).name != "0" || !(1..case.puzzle.cells()).all(is_label) {
            return None;
        }
        let named = self.named_goals.get_or_init(|| {
            case.puzzle.named_goals().iter().map(|(name, state)| (*name, state.into())).collect()
        });
        named.iter().find(|(_, goal)| goal == case.goal)?;
        let others = named.iter().filter(|(_, goal)| goal != case.goal);
        let reached = others.filter(|(_, goal)| Case { goal, ..case }.is_solvable(quota));
        let options = Vec::from_iter(reached.map(|(name, _)| *name));
        (!options.is_empty())
            .then(|| format!("it can be solved with --to {}", options.join(" or --to ")))
    }

    fn other_moves(&self, case: Case<'_>, quota: &mut Quota<'_>) -> Option<String> {
        let Case { puzzle, start, goal, .. } = case;
        let (setup, rule) = (puzzle.setup(), |step: Move| &puzzle.moves().rules[step.index()]);
        let left_out = self.left_out.get_or_init(|| {
            let written: HashSet<_> =
                setup.generators.iter().map(|generator| &generator.name).collect();
            let is_basic = |rule: &MoveRule| {
                written.contains(&rule.name)
                    || puzzle.board().is_some()
                    || puzzle.stacks().is_some()
            };
            let all = (0..puzzle.moves().rules.len() as u32).map(Move);
            all.filter(|&step| !rule(step).searched && is_basic(rule(step))).collect()
        });
        left_out.first()?;
        let unrestricted = self.unrestricted.get_or_init(|| {
            let all = Some(puzzle).filter(|puzzle| puzzle.cells() <= MOST_CELLS)?.edited(|setup| {
                setup.selection = None;
                setup.generators.iter_mut().for_each(|generator| generator.searched = true);
            });
            all.ok().as_ref().map(Structure::new)
        });
        let verb = match unrestricted.as_ref().and_then(|all| all.verdict(start, goal, quota).ok())
        {
            Some(Verdict::Unsolvable(_)) => return None,
            Some(Verdict::Solvable) => "can",
            // What a puzzle with rotations leaves out by itself is only other ways to turn it.
            _ if setup.selection.is_none() && !setup.rotations.is_empty() => return None,
            _ => "may",
        };
        let is_rotation = |step: &&Move| match &rule(**step).action {
            Action::Permute(transform) => 4 * transform.changes().len() >= 3 * puzzle.cells(),
            _ => false,
        };
        let rotations = Vec::from_iter(left_out.iter().filter(is_rotation).copied());
        if setup.selection.is_none()
            && let Some(moves) = case.turned_right(&rotations, quota)
        {
            let moves = puzzle.format_moves(&moves);
            let is_own = setup.rotations.is_empty() || goal == puzzle.goal();
            let other = if is_own { "or name rotations in --moves" } else { "or leave out --to" };
            return Some(format!(
                "it is held another way than the goal, and the search leaves out rotations: it can \
                 be solved after {moves}, so make that first, {other}"
            ));
        }
        let names = listed(left_out.iter().map(|&step| puzzle.move_name(step)));
        Some(format!(
            "the search leaves out {names}, and it {verb} be solved if --moves names more"
        ))
    }
}

impl Case<'_> {
    /// The empty places of a picture may have been left out, or read as pieces.
    fn full(self) -> Option<String> {
        let empty = self.puzzle.empty_label().filter(|_| self.puzzle.is_pictured())?;
        let mark = match self.puzzle.stacks() {
            Some(_) => "each empty stack as -".into(),
            None => format!("an empty cell as {}", self.puzzle.pieces().info(empty).name),
        };
        let is_full = self.start.pieces.iter().all(|piece| piece.label != empty);
        is_full.then(|| format!("no place is free: write {mark}"))
    }

    fn is_solvable(self, quota: &mut Quota<'_>) -> bool {
        self.structure.verdict(self.start, self.goal, quota) == Ok(Verdict::Solvable)
    }

    /// The fewest of `rotations` after which it is solvable.
    fn turned_right(self, rotations: &[Move], quota: &mut Quota<'_>) -> Option<Vec<Move>> {
        let mut held = vec![(self.start.clone(), Vec::new())];
        for next in 0..MOST_ORIENTATIONS {
            let (state, moves) = held.get(next)?.clone();
            if next > 0 && (Case { start: &state, ..self }).is_solvable(quota) {
                return Some(moves);
            }
            for &rotation in rotations.iter().take(MOST_ORIENTATIONS) {
                let turned = self.puzzle.apply(&state, &[rotation]).ok()?;
                if held.len() < MOST_ORIENTATIONS && held.iter().all(|(other, _)| *other != turned)
                {
                    held.push((turned, [&moves[..], &[rotation]].concat()));
                }
            }
        }
        None
    }

    /// A block that no move takes from where it starts stays there for ever.
    fn stuck(self, block: &Block) -> Option<String> {
        let Case { puzzle, start, .. } = self;
        let is_member = |cell: &usize| block.labels.contains(&start.pieces[*cell].label);
        let cells = Vec::from_iter((0..puzzle.cells()).filter(is_member));
        let board = puzzle.board();
        let has_blank = board.is_some_and(|board| block.labels.contains(&board.blank));
        let moves_it = |(_, rule): (Move, &MoveRule)| match rule.action {
            Action::Permute(ref transform) => cells.iter().all(|&cell| transform.touches(cell)),
            Action::Line(way, tiles) => board.is_some_and(|board| {
                let holds =
                    |&first: &usize| board.line(first, way).take(tiles).filter(is_member).count();
                has_blank || cells.iter().any(|first| holds(first) == cells.len())
            }),
            Action::Step(_) | Action::Slide { .. } => has_blank && cells.len() == 2,
            Action::Shift(..) | Action::Glide(..) | Action::Tilt(_) | Action::Transfer { .. } => {
                true
            }
        };
        let names =
            listed(block.labels.iter().map(|&label| puzzle.pieces().info(label).name.as_str()));
        let remedy = match board {
            Some(_) => {
                "a slide moves one tile at a time. For a piece of several cells, give them all one label, \
                 and set `shapes = true` under [slide]"
            }
            None => "no move takes all its pieces at once",
        };
        (!puzzle.moves().searched().any(moves_it))
            .then(|| format!("the block of {names} can never move, as {remedy}"))
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut names = Vec::from_iter(names.take(MOST_NAMED + 1));
    names.iter_mut().skip(MOST_NAMED).for_each(|last| *last = "…");
    names.join(" ")
}
