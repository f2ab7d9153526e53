//! A first solution for [discs](crate::space::graph::Discs), by Frame and Stewart's recursion: the smaller
//! discs are set aside on one stack, the larger ones moved without it, and the smaller ones put back on top.
//! Any two states are joined through a tower.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

use crate::perm::members;
use crate::puzzle::limits::MAX_SEQUENCE_LENGTH;
use crate::puzzle::{Action, Move, Puzzle};
use crate::resources::{Budget, Deadline, Halt};
use crate::search::Query;
use crate::space::graph::Discs;

/// The stacks that it may be asked to use. With more, the choices take long to compare.
pub(super) const STACKS: RangeInclusive<usize> = 4..=7;
const STEPS_FOR_A_SPLIT: u64 = 20;

/// Some discs, to be made one tower.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Gathering {
    discs: (usize, usize),
    /// The stack that they are all on; or else they lie as in the state.
    from: Option<usize>,
    to: usize,
    /// A bit for each stack that they may use.
    usable: u64,
}

struct Planner<'a> {
    deadline: Deadline<'a>,
    /// The stack of each disc.
    state: Vec<usize>,
    /// The length of the best plan; and the first disc of its larger ones, with the stack for the smaller.
    plans: HashMap<Gathering, (u64, Option<(usize, usize)>)>,
}

/// With about `most_stacks`. `None` unless the puzzle is one of discs, with one state as its goal and a solution that can be held.
pub(super) fn solution(
    puzzle: &Puzzle,
    query: Query<'_>,
    most_stacks: usize,
    budget: &Budget,
) -> Result<Option<Vec<Move>>, Halt> {
    let target = query.goal.only_state().filter(|state| puzzle.check_state(state).is_ok());
    let (Some(labels), Some(stacks), Some(target)) =
        (Discs::labels(puzzle), puzzle.stacks(), target)
    else {
        return Ok(None);
    };
    let states = [query.start, &target].map(|state| {
        let holds = |cells: &Range<usize>, label| {
            state.pieces[cells.clone()].iter().any(|piece| piece.label == label)
        };
        let stack_of = |&label| stacks.cells.iter().position(|cells| holds(cells, label));
        Vec::from_iter(labels.iter().filter_map(stack_of))
    });
    let Some(largest) = (0..labels.len()).rfind(|&disc| states[0][disc] != states[1][disc]) else {
        return Ok(Some(Vec::new()));
    };
    // The stack of the goal's largest disc is always worth a try, and so is that of the start's.
    let usable = u64::MAX >> (64 - stacks.cells.len().min(most_stacks))
        | 1 << states[0][largest]
        | 1 << states[1][largest];
    let mut planners =
        states.map(|state| Planner { deadline: query.deadline, state, plans: HashMap::new() });
    let gathering = |to| Gathering { discs: (0, largest + 1), from: None, to, usable };
    let mut lengths = Vec::new();
    for to in members(usable) {
        let [there, back] = planners.each_mut().map(|own| own.length(gathering(to)));
        lengths.push((there?.saturating_add(back?), to));
    }
    let best = lengths.into_iter().min();
    let Some((length, to)) = best.filter(|best| best.0 <= MAX_SEQUENCE_LENGTH) else {
        return Ok(None);
    };
    let _memory = budget.reserve(16 * length)?;
    let [there, back] = planners.map(|planner| {
        let mut moves = Vec::new();
        planner.write(gathering(to), &mut moves);
        moves
    });
    let all = there.into_iter().chain(back.into_iter().rev().map(|[from, to]| [to, from]));
    Ok(all
        .map(|[from, to]| {
            puzzle.moves().doing(&Action::Transfer { from: from.into(), to: to.into() })
        })
        .collect())
}

impl Planner<'_> {
    fn stack_of(&self, gathering: Gathering, disc: usize) -> usize {
        gathering.from.unwrap_or_else(|| self.state[disc])
    }

    /// Without the largest discs, as far as those are in place.
    fn trimmed(
        &self,
        gathering @ Gathering { discs: (first, end), to, .. }: Gathering,
    ) -> Gathering {
        let last = (first..end).rfind(|&disc| self.stack_of(gathering, disc) != to);
        let end = last.map_or(first, |last| last + 1);
        let is_tower =
            first < end && self.state[first..end].iter().all(|&own| own == self.state[first]);
        let from = gathering.from.or(is_tower.then(|| self.state[first]));
        // A tower moves alike whichever discs it has.
        let discs = if from.is_some() { (0, end - first) } else { (first, end) };
        Gathering { discs, from, ..gathering }
    }

    fn parts(
        whole @ Gathering { discs: (first, end), usable, .. }: Gathering,
        (split, spare): (usize, usize),
    ) -> [Gathering; 3] {
        let smaller = Gathering { discs: (first, split), ..whole };
        [
            Gathering { to: spare, ..smaller },
            Gathering { discs: (split, end), usable: usable & !(1 << spare), ..whole },
            Gathering { from: Some(spare), ..smaller },
        ]
    }

    fn length(&mut self, gathering: Gathering) -> Result<u64, Halt> {
        let gathering @ Gathering { discs: (first, end), to, usable, .. } = self.trimmed(gathering);
        if end - first < 2 {
            return Ok((end - first) as u64);
        } else if let Some(plan) = self.plans.get(&gathering) {
            return Ok(plan.0);
        }
        let mut best = (u64::MAX, None);
        // For a tower, one spare stack is as good as another.
        let spares = members(usable & !(1 << to)).filter(|&spare| Some(spare) != gathering.from);
        for spare in spares.take(if gathering.from.is_some() { 1 } else { usize::MAX }) {
            self.deadline.count(0, STEPS_FOR_A_SPLIT * (end - first) as u64);
            self.deadline.check()?;
            for split in (first + 1..end).rev() {
                if self.stack_of(gathering, split) == spare {
                    break;
                }
                let [aside, larger, back] = Self::parts(gathering, (split, spare));
                let larger = self.length(larger)?;
                // More of them would take no fewer moves.
                if larger >= best.0 {
                    break;
                }
                let smaller = self.length(aside)?.saturating_add(self.length(back)?);
                best = best.min((larger.saturating_add(smaller), Some((split, spare))));
            }
        }
        self.plans.insert(gathering, best);
        Ok(best.0)
    }

    /// Its length must be known, and finite.
    fn write(&self, gathering: Gathering, moves: &mut Vec<[u8; 2]>) {
        let gathering @ Gathering { discs: (first, end), to, .. } = self.trimmed(gathering);
        match self.plans.get(&gathering).and_then(|plan| plan.1) {
            Some(choice) => {
                Self::parts(gathering, choice).into_iter().for_each(|part| self.write(part, moves))
            }
            None => moves
                .extend((first < end).then(|| [self.stack_of(gathering, first) as u8, to as u8])),
        }
    }
}
