//! The `MoveLimits` of ksolve+. Each becomes a ring of further cells that its moves turn by one
//! step, with the last step forbidden. So every engine honours it, and proves its answers.

use super::lines::{TwsLines, words};
use super::successions::implied;
use crate::error::Result;
use crate::format::item::Problem;
use crate::format::notation::words::clipped;
use crate::format::writing::permutations;
use crate::perm::{Change, Transform};
use crate::puzzle::dialect::Dialect;
use crate::puzzle::limits::MAX_CELLS;
use crate::puzzle::setup::{Generator, NamedPiece};
use crate::puzzle::{Closure, Goal, Puzzle, Want};

#[derive(Debug)]
pub(super) struct MoveLimit {
    /// As written: `F2`, or `F*` for every power.
    name: String,
    most: usize,
}

impl MoveLimit {
    pub fn read_all(lines: &mut TwsLines, head: &str, puzzle: &Puzzle) -> Result<Vec<Self>> {
        let (mut limits, mut cells) = (Vec::<Self>::new(), puzzle.cells());
        while let Some(line) = lines.within(head)? {
            let [name, most] = lines.fields(line, "MOVE COUNT")?;
            let limit = Self { name: name.into(), most: lines.number(most)? as usize };
            if puzzle.moves().named(name.strip_suffix('*').unwrap_or(name)).is_none() {
                let cause = format!("the puzzle has no move {}", clipped(name));
                return Err(lines.text.fault(name, cause, "write a move's name, or it and `*`"));
            }
            cells += limit.most + 2;
            if cells > MAX_CELLS {
                let help = format!("with the puzzle's cells they may sum to {MAX_CELLS}");
                return Err(lines.text.fault(most, "the limits are too high to count", help));
            }
            limits.push(limit);
        }
        if words(head).count() > 1 {
            return Err(lines.text.fault(
                head,
                "a limit is out of place",
                "give each its own line",
            ));
        }
        Ok(limits)
    }

    fn counts(&self, name: &str, puzzle: &Puzzle) -> bool {
        let Some(stem) = self.name.strip_suffix('*') else { return name == self.name };
        let is_amount =
            |rest: &str| rest.bytes().all(|byte| byte.is_ascii_digit() || byte == b'\'');
        let is_written = || puzzle.setup().generators.iter().any(|other| other.name == name);
        name == stem || (name.strip_prefix(stem).is_some_and(is_amount) && !is_written())
    }
}

/// `puzzle` with a counter for each of `limits`.
pub(super) fn counting(puzzle: &Puzzle, limits: &[MoveLimit]) -> Result<Puzzle> {
    let puzzle = &implied(puzzle, true)?;
    puzzle.edited(|setup| {
        let mut rings = Vec::new();
        for (index, limit) in limits.iter().enumerate() {
            let ring = setup.solved.len()..setup.solved.len() + limit.most + 2;
            let marker = format!("count{}", index + 1);
            setup.solved.push(NamedPiece::upright(&marker));
            setup.solved.resize(ring.end, NamedPiece::upright(format!("room{}", index + 1)));
            setup.forbidden.push(vec![(ring.end - 1, marker)]);
            rings.push((limit, ring));
        }
        let generators = permutations(puzzle).filter_map(|(rule, transform)| {
            let rings = rings.iter().filter(|(limit, _)| limit.counts(&rule.name, puzzle));
            let steps = rings.flat_map(|(_, ring)| ring.clone().zip(ring.clone().cycle().skip(1)));
            let steps = steps.map(|(from, to)| Change { to, from, twist: 0 });
            let transform =
                Transform::from_changes(transform.changes().iter().copied().chain(steps))?;
            let (cost, searched) = (rule.cost, rule.searched);
            Some(Generator { cost, searched, ..Generator::new(&rule.name, transform) })
        });
        setup.generators = generators.collect();
        setup.orientations = puzzle.pieces().cell_orientations.clone();
        setup.orientations.resize(setup.solved.len(), 1);
        (setup.closure, setup.metric, setup.selection) = (Closure::None, None, None);
        (setup.dialect, setup.layout) = (Dialect::Native, None);
        setup.goals.clear();
    })
}

/// `problem` on `counting`, with no move counted yet, and any count allowed at the end.
pub(super) fn counted(mut problem: Problem, counting: &Puzzle) -> Problem {
    let Goal { mut patterns, .. } = problem.goal.unwrap_or_else(|| problem.puzzle.goal().clone());
    patterns.iter_mut().for_each(|pattern| pattern.resize(counting.cells(), Want::Any));
    problem.state.pieces.extend(&counting.solved().pieces[problem.puzzle.cells()..]);
    Problem { puzzle: counting.clone(), goal: Some(Goal::new(patterns)), ..problem }
}
