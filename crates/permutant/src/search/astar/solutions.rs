//! Reads solutions out of a search. It marks the nodes that lie on them, and then follows the marks
//! with real states, which gives the moves their names.

use super::frontier::{NO_PARENT, gather};
use super::search::Search;
use crate::perm::ColdSort;
use crate::puzzle::{Move, Puzzle, State};
use crate::resources::{Budget, Halt};
use crate::search::Query;
use crate::search::bidirectional::reordering::Reorderings;
use crate::search::salvage::bytes_of;
use crate::space::graph::Successors;

const BATCH: usize = 64;

impl Search<'_> {
    /// Marks the path to the best solution.
    pub fn mark_one(&mut self) {
        let mut number = self.best.map_or(NO_PARENT, |best| best.1);
        while let Some(node) = self.frontiers[0].nodes.get_mut(number as usize) {
            (node.is_marked, number) = (1, node.parent);
        }
    }

    /// Marks all the cheapest solutions. No two open nodes [may meet](Self::may_meet_at) at their cost.
    pub fn mark_all(&mut self, query: Query<'_>, budget: &Budget) -> Result<(), Halt> {
        let (Some((best, _)), graph) = (self.best, self.graph.clone()) else { return Ok(()) };
        let (count, words) = (self.frontiers[0].nodes.len(), graph.words());
        let mut numbers = budget.zeroed::<u32>(count)?;
        (0..).zip(numbers.iter_mut()).for_each(|(number, own)| *own = number);
        let costs = |search: &Self, number: u32| search.frontiers[0].nodes[number as usize].cost;
        numbers.sort_unstable_by_key(|&number| std::cmp::Reverse(costs(self, number)));
        let (mut parents, mut batch, mut successors) =
            (Vec::new(), Vec::new(), Successors::default());
        let mut rest = &numbers[..];
        while let Some(spent) = rest.first().map(|&number| costs(self, number)) {
            query.deadline.check()?;
            let alike;
            (alike, rest) = rest.split_at(
                rest.iter().take(BATCH).take_while(|&&number| costs(self, number) == spent).count(),
            );
            let forward = &mut self.frontiers[0];
            parents.clear();
            for &number in alike {
                let (node, words) = (
                    &mut forward.nodes[number as usize],
                    forward.set.states(number as usize..number as usize + 1),
                );
                node.is_marked = (spent == best && query.goal.accepts(&graph.unpack(words))).into();
                parents.extend((spent < best && node.is_closed == 1).then_some(number));
            }
            gather(&forward.set, &parents, &mut batch);
            graph.expand(&batch, successors.cleared());
            query.deadline.count(0, 20 * successors.states.len() as u64);
            for (node, &[parent, cost]) in
                successors.states.chunks_exact(words).zip(&successors.links)
            {
                if self.leads_on(node, spent + u64::from(cost)) {
                    self.frontiers[0].nodes[parents[parent as usize] as usize].is_marked = 1;
                }
            }
        }
        Ok(())
    }

    /// Whether a solution that has been marked goes on from `node`, after it has `spent` so much.
    fn leads_on(&self, node: &[u64], spent: u64) -> bool {
        let from_goal = || self.frontiers.get(1)?.find(node)?.cost.checked_add(spent);
        self.frontiers[0].find(node).is_some_and(|own| own.is_marked == 1 && own.cost == spent)
            || from_goal().is_some_and(|cost| Some(cost) == self.best.map(|best| best.0))
    }

    /// Adds the marked solutions in move order, until there are `most`.
    pub fn list(
        &self,
        puzzle: &Puzzle,
        query @ Query { start, deadline, .. }: Query<'_>,
        most: usize,
        solutions: &mut Vec<Vec<Move>>,
        budget: &Budget,
    ) -> Result<(), Halt> {
        let (best, mut memory) = (self.best.map_or(0, |best| best.0), budget.reserve(0)?);
        // The first solution is the first of its reorderings too.
        let mut reorderings = (most > 1).then(|| Reorderings::starting_at(puzzle, start));
        let mut path = Vec::new();
        // For each move of the path that has others to try: their place, the state, the cost so far, and they.
        let mut pending: Vec<(usize, State, u64, Vec<Move>)> = Vec::new();
        let (mut state, mut spent, mut is_first) = (start.clone(), 0, true);
        loop {
            deadline.check()?;
            if is_first && spent == best {
                memory.resize(memory.bytes() + bytes_of(&path))?;
                query.found(&path);
                solutions.push(path.clone());
            } else if is_first {
                let moves = self.graph.moves(puzzle, &state, path.last().copied()).into_iter();
                let mut moves = Vec::from_iter(
                    moves
                        .filter(|(step, node)| self.leads_on(node, spent + puzzle.cost(&[*step])))
                        .map(|own| own.0),
                );
                moves.cold_sort_by(|a, b| b.cmp(a));
                // One solution needs no way back.
                pending.truncate(if most > 1 { usize::MAX } else { 0 });
                pending.push((path.len(), state, spent, moves));
            }
            while pending.pop_if(|last| last.3.is_empty()).is_some() {}
            let Some((place, before, so_far, moves)) =
                pending.last_mut().filter(|_| solutions.len() < most)
            else {
                return Ok(());
            };
            path.truncate(*place);
            path.extend(moves.pop());
            (state, spent) = (before.clone(), *so_far + puzzle.cost(&path[*place..]));
            is_first = puzzle.make(&mut state, path[*place]).is_ok()
                && reorderings
                    .as_mut()
                    .map_or(Ok(true), |own| own.is_first(&path, spent == best, &mut memory))?;
        }
    }
}
