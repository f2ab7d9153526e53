//! Merges the powers of one move, also across moves that commute with it: `R L R` becomes `L R2`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;

use crate::perm::{ColdSort, Transform};
use crate::puzzle::{Action, Direction, Metric, Move, Puzzle};
use crate::resources::Deadline;

/// A move whose powers change more cells than this in all is left as it is.
const MOST_CHANGES: u64 = 1 << 20;
/// How many moves a power may pass.
const MOST_PASSED: usize = 256;
const MOVES_BETWEEN_CHECKS: usize = 256;

/// The puzzle must have no rules.
pub(super) fn merge(puzzle: &Puzzle, moves: Vec<Move>, deadline: Deadline<'_>) -> Vec<Move> {
    let mut merger = Merger::new(puzzle, &moves, deadline);
    let mut kept = Vec::with_capacity(moves.len());
    for part in moves.chunks(MOVES_BETWEEN_CHECKS) {
        match deadline.check() {
            Ok(()) => part.iter().for_each(|&step| merger.push(step, &mut kept)),
            Err(_) => kept.extend(part),
        }
    }
    kept
}

/// A cost, the number of a move, and the exponent of that move as a power of some root.
type PricedPower = (u64, u32, usize);

/// For each exponent below `order`, the least cost of making it of `members`, with the last of those.
pub(in crate::search) fn cheapest_powers(
    order: usize,
    members: &[PricedPower],
) -> Vec<PricedPower> {
    let mut cheapest = vec![(u64::MAX, 0, 0); order];
    let mut open = BinaryHeap::from_iter((order > 0).then_some(Reverse((0, 0, 0, 0))));
    while let Some(Reverse((cost, sum, last, exponent))) = open.pop() {
        if cost < cheapest[sum].0 {
            cheapest[sum] = (cost, last, exponent);
            let further = |&(more, step, exponent): &PricedPower| {
                let (cost, sum) = (cost + more, (sum + exponent) % order);
                (cost < cheapest[sum].0).then_some(Reverse((cost, sum, step, exponent)))
            };
            open.extend(members.iter().filter_map(further));
        }
    }
    cheapest
}

/// The searched moves that are powers of one.
struct PowerFamily<'a> {
    root: &'a Transform,
    cheapest: Vec<PricedPower>,
}

struct Merger<'a> {
    puzzle: &'a Puzzle,
    families: Vec<PowerFamily<'a>>,
    /// For each move, its family and its exponent there.
    places: Vec<Option<(usize, usize)>>,
    commutes: HashMap<(usize, Move), bool>,
}

impl<'a> Merger<'a> {
    fn new(puzzle: &'a Puzzle, moves: &[Move], deadline: Deadline<'_>) -> Self {
        let (places, families) = (vec![None; puzzle.moves().rules.len()], Vec::new());
        let mut this = Self { puzzle, families, places, commutes: HashMap::new() };
        let turns = &puzzle.pieces().cell_orientations;
        let mut is_used = vec![false; this.places.len()];
        moves.iter().for_each(|step| is_used[step.index()] = true);
        let used = (0..is_used.len() as u32).map(Move).filter(|step| is_used[step.index()]);
        let with_order = used.take_while(|_| deadline.check().is_ok()).filter_map(|step| {
            let root = this.transform(step)?;
            let is_small =
                |order: &u64| *order <= MOST_CHANGES / root.changes().len().max(1) as u64;
            Some((root.order(turns).filter(is_small)? as usize, step, root))
        });
        let mut roots: Vec<_> = with_order.collect();
        // `R2` belongs with `R`, and not in a family of its own.
        roots.cold_sort_by_key(|&(order, ..)| Reverse(order));
        for (order, step, root) in roots {
            if this.places[step.index()].is_none() && deadline.check().is_ok() {
                this.add_family(step, root, order);
            }
        }
        this
    }

    fn transform(&self, step: Move) -> Option<&'a Transform> {
        match &self.puzzle.moves().rules[step.index()].action {
            Action::Permute(transform) => Some(transform),
            _ => None,
        }
    }

    fn add_family(&mut self, first: Move, root: &'a Transform, order: usize) {
        let puzzle = self.puzzle;
        let powers = (2..order).zip(root.higher_powers(&puzzle.pieces().cell_orientations));
        let others = powers.filter_map(|(n, power)| Some((self.doing(Action::Permute(power))?, n)));
        let members: Vec<_> = [(first, 1 % order)].into_iter().chain(others).collect();
        let priced = members.iter().map(|&(step, n)| (puzzle.cost(&[step]), step.0, n));
        let cheapest = cheapest_powers(order, &Vec::from_iter(priced));
        for (step, exponent) in members {
            self.places[step.index()].get_or_insert((self.families.len(), exponent));
        }
        self.families.push(PowerFamily { root, cheapest });
    }

    fn doing(&self, action: Action) -> Option<Move> {
        let moves = self.puzzle.moves();
        moves.doing(&action).filter(|step| moves.rules[step.index()].searched)
    }

    fn push(&mut self, step: Move, kept: &mut Vec<Move>) {
        kept.push(step);
        match self.places[step.index()] {
            Some((family, _)) => self.gather(family, kept),
            None => self.join_slides(kept),
        }
    }

    /// Rewrites the family's moves that can be brought to the end of `kept`, if that is cheaper.
    fn gather(&mut self, family: usize, kept: &mut Vec<Move>) {
        let (mut sum, mut cost, mut passed, mut first) = (0, 0, 0, kept.len());
        for (index, &step) in kept.iter().enumerate().rev() {
            let place = self.places[step.index()];
            match place {
                Some((own, exponent)) if own == family => {
                    (sum, cost, first) = (sum + exponent, cost + self.puzzle.cost(&[step]), index);
                }
                _ if passed < MOST_PASSED && self.commutes(family, step) => passed += 1,
                _ => break,
            }
        }
        let cheapest = &self.families[family].cheapest;
        sum %= cheapest.len();
        if cheapest[sum].0 < cost {
            let is_other = |step: &Move| self.places[step.index()].is_none_or(|p| p.0 != family);
            let tail = kept.split_off(first);
            kept.extend(tail.into_iter().filter(is_other));
            while sum > 0 {
                let (_, last, exponent) = cheapest[sum];
                kept.push(Move(last));
                sum = (sum + cheapest.len() - exponent) % cheapest.len();
            }
        }
    }

    fn commutes(&mut self, family: usize, step: Move) -> bool {
        let (root, other) = (self.families[family].root, self.transform(step));
        let turns = &self.puzzle.pieces().cell_orientations;
        let test = || other.is_some_and(|other| root.commutes_with(other, turns));
        *self.commutes.entry((family, step)).or_insert_with(test)
    }

    /// Joins the last two moves, if they take the blank along one line.
    fn join_slides(&self, kept: &mut Vec<Move>) {
        let slide = |step: &Move| match self.puzzle.moves().rules[step.index()].action {
            Action::Step(way) => Some((way, 1)),
            Action::Line(way, tiles) => Some((way, tiles)),
            _ => None,
        };
        let Some([Some(one), Some(other)]) = kept.last_chunk().map(|[a, b]| [a, b].map(slide))
        else {
            return;
        };
        let (way, tiles): (Direction, usize) = match one.0 {
            way if way == other.0 => (way, one.1 + other.1),
            way if way != other.0.opposite() => return,
            way => (if one.1 > other.1 { way } else { other.0 }, one.1.abs_diff(other.1)),
        };
        // Most boards have no lines, and their moves are too many to look each pair up.
        let joined = match tiles {
            0 => None,
            _ if self.puzzle.setup().metric != Some(Metric::Multi) => return,
            1 => self.doing(Action::Step(way)),
            _ => self.doing(Action::Line(way, tiles)),
        };
        if tiles == 0 || joined.is_some() {
            kept.truncate(kept.len() - 2);
            kept.extend(joined);
        }
    }
}
