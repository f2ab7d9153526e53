//! Beam search on the plain model, for what no other method takes: puzzles with rules, and boards
//! with several blanks or with other moves too. It may find nothing.

use std::collections::HashSet;
use std::hash::BuildHasher;

use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use super::best::Best;
use crate::puzzle::{Action, Move, Pattern, Puzzle, State};
use crate::resources::{Budget, Halt, Quota, Stop};
use crate::search::Query;

/// The widest beam that is tried for a first solution.
const FIRST_WIDTH: usize = 1 << 12;
const MOST_WIDTH: usize = 1 << 24;
/// With more labels times cells, pieces are only right or wrong.
const MOST_DISTANCES: usize = 1 << 22;

pub(super) fn begin(
    puzzle: &Puzzle,
    budget: &Budget,
    query: Query<'_>,
    best: &Best<'_>,
) -> Result<(), Halt> {
    widen(puzzle, budget, query, best, &|width| width <= FIRST_WIDTH && best.cost() == u64::MAX)
}

pub(super) fn improve(
    puzzle: &Puzzle,
    budget: &Budget,
    query: Query<'_>,
    best: &Best<'_>,
) -> Result<(), Halt> {
    widen(puzzle, budget, query, best, &|width| width <= MOST_WIDTH)
}

/// Tries ever wider beams, for as long as the next `is_wanted`.
fn widen(
    puzzle: &Puzzle,
    budget: &Budget,
    query: Query<'_>,
    best: &Best<'_>,
    is_wanted: &dyn Fn(usize) -> bool,
) -> Result<(), Halt> {
    let quota = &mut Quota::new(u64::MAX, budget, query.deadline);
    let mut search = || {
        let patterns = query.goal.patterns.iter().take(4);
        let goal_distances: Vec<_> =
            patterns.map(|p| GoalDistance::of(puzzle, p, quota)).collect::<Result<_, _>>()?;
        let mut width = 4;
        while is_wanted(width) && !best.is_optimal() {
            if !beam(puzzle, &goal_distances, query, best, width, quota)? {
                break;
            }
            width *= 2;
        }
        Ok(())
    };
    match search() {
        Err(Stop::Halted(halt)) if halt != Halt::Memory => Err(halt),
        _ => Ok(()),
    }
}

struct GoalDistance<'a> {
    pattern: &'a Pattern,
    /// For each label and cell, the moves that would take it to a cell that wants it.
    distances: Vec<Vec<u16>>,
}

impl<'a> GoalDistance<'a> {
    fn of(puzzle: &Puzzle, pattern: &'a Pattern, quota: &mut Quota<'_>) -> Result<Self, Stop> {
        let (cells, labels) = (puzzle.cells(), puzzle.pieces().labels.len());
        let mut sources = puzzle.board().map_or(vec![Vec::new(); cells], |b| b.neighbours.clone());
        for (_, rule) in puzzle.moves().searched() {
            if let Action::Permute(transform) = &rule.action {
                transform.changes().iter().for_each(|change| sources[change.to].push(change.from));
            }
        }
        let mut distances = Vec::new();
        for label in (0..labels).filter(|_| cells * labels <= MOST_DISTANCES) {
            let is_wanted = |&cell: &usize| pattern[cell].label() == Some(label as u16);
            let is_blank = puzzle.board().is_some_and(|board| usize::from(board.blank) == label);
            let mut open: Vec<usize> = (0..cells).filter(is_wanted).filter(|_| !is_blank).collect();
            let (mut row, mut done) = (vec![0u16; cells], 0);
            open.iter().for_each(|&cell| row[cell] = 1);
            while let Some(&cell) = open.get(done) {
                quota.spend(2 * sources[cell].len() + 4)?;
                for &source in &sources[cell] {
                    if row[source] == 0 {
                        row[source] = row[cell].saturating_add(1);
                        open.push(source);
                    }
                }
                done += 1;
            }
            distances.push(row.into_iter().map(|count| count.saturating_sub(1)).collect());
        }
        Ok(Self { pattern, distances })
    }

    fn score(&self, state: &State) -> u32 {
        let score = |(cell, &piece): (usize, &crate::puzzle::Piece)| {
            let distance = self.distances.get(usize::from(piece.label)).map_or(0, |row| row[cell]);
            2 * u32::from(distance) + u32::from(!self.pattern[cell].accepts(piece))
        };
        state.pieces.iter().enumerate().map(score).sum()
    }
}

/// False if the beam was never full, so that a wider one would do the same.
fn beam(
    puzzle: &Puzzle,
    goal_distances: &[GoalDistance<'_>],
    query: Query<'_>,
    best: &Best<'_>,
    width: usize,
    quota: &mut Quota<'_>,
) -> Result<bool, Stop> {
    let (moves, rules) = (puzzle.search_moves(), puzzle.successions());
    let mut memory = quota.budget.reserve((4 * width * (4 * puzzle.cells() + 64)) as u64)?;
    // Each state has its score, its cost, and its place among the links.
    let mut layer = vec![(0, 0, query.start.clone(), None::<usize>)];
    let (mut links, mut seen) = (Vec::<(Option<usize>, Move)>::new(), HashSet::new());
    let (mut least, mut least_at, mut depth, mut was_full) = (u32::MAX, 0, 0, false);
    while !layer.is_empty() && depth < 2 * least_at + 40 {
        memory.resize(memory.bytes() + 48 * layer.len() as u64)?;
        let (mut children, mut fresh) = (Vec::new(), HashSet::new());
        for (_, cost, state, link) in &layer {
            let may_follow =
                |&&step: &&Move| link.is_none_or(|link| rules.allows(links[link].1, step));
            for &step in moves.iter().filter(may_follow) {
                quota.spend(8 * puzzle.cells() + 50)?;
                let (mut child, cost) = (state.clone(), cost + puzzle.cost(&[step]));
                if cost >= best.cost() || puzzle.make(&mut child, step).is_err() {
                    continue;
                }
                if query.goal.accepts(&child) {
                    let back = std::iter::successors(*link, |&link| links[link].0);
                    let mut path: Vec<Move> = back.map(|link| links[link].1).collect();
                    path.reverse();
                    best.offer([path, vec![step]].concat());
                    continue;
                }
                let hash = Xxh3DefaultBuilder.hash_one((&child, rules.class(step)));
                if !seen.contains(&hash) && fresh.insert(hash) {
                    let score = goal_distances
                        .iter()
                        .map(|goal_distance| goal_distance.score(&child))
                        .min()
                        .unwrap_or(0);
                    children.push(((score, hash), cost, child, (*link, step)));
                }
                if children.len() > 2 * width {
                    children.select_nth_unstable_by_key(width, |child| child.0);
                    children.truncate(width + 1);
                }
            }
        }
        children.sort_unstable_by_key(|child| child.0);
        was_full |= children.len() > width;
        depth += 1;
        let keep = |((score, hash), cost, state, link)| {
            seen.insert(hash);
            links.push(link);
            (score, cost, state, Some(links.len() - 1))
        };
        layer = children.into_iter().take(width).map(keep).collect();
        if let Some(&(score, ..)) = layer.first().filter(|first| first.0 < least) {
            (least, least_at) = (score, depth);
        }
    }
    Ok(was_full)
}
