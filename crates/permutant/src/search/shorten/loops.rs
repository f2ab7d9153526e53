//! Cuts out the moves between two visits to a state, and those after the first that meets the goal.
//!
//! States are known by a hash of 64 bits, which a move changes in the time that it takes to make.
//! A collision would fail the replay of the answer.

use hashbrown::HashMap;

use crate::perm::add_twists;
use crate::puzzle::{Action, Direction, Goal, Move, Piece, Puzzle, State};
use crate::resources::Budget;
use crate::search::Query;

/// The states that are remembered at once, so that their index stays in the processor's cache.
const MOST_REMEMBERED: usize = 100_000;
/// Cells changed between two checks of the deadline.
const WORK_BETWEEN_CHECKS: usize = 1 << 15;

pub(super) fn erase(
    puzzle: &Puzzle,
    query: Query<'_>,
    mut moves: Vec<Move>,
    budget: &Budget,
) -> Vec<Move> {
    let remembered = MOST_REMEMBERED.min(moves.len() + 1);
    let Ok(_memory) = budget.reserve((8 * moves.len() + 40 * remembered) as u64) else {
        return moves;
    };
    let mut state = HashedState::new(puzzle, query);
    // The moves that are kept lie at the front, and the hashes are those before and after each.
    let mut hashes = Vec::with_capacity(moves.len() + 1);
    let mut visits = HashMap::with_capacity(remembered);
    hashes.push(state.hash);
    visits.insert(state.hash, 0);
    let mut read = 0;
    while read < moves.len() && !state.is_solved() {
        if state.work > WORK_BETWEEN_CHECKS {
            if query.deadline.check().is_err() {
                moves.drain(hashes.len() - 1..read);
                return moves;
            }
            state.work = 0;
        }
        let step = moves[read];
        read += 1;
        state.make(step);
        // The moves that follow must be allowed after either visit.
        let hash = state.hash ^ mixed(puzzle.successions().class(step) as u64);
        match visits.get(&hash) {
            Some(&visit) if hashes.get(visit) == Some(&hash) => hashes.truncate(visit + 1),
            _ => {
                if visits.len() == MOST_REMEMBERED {
                    visits.clear();
                }
                visits.insert(hash, hashes.len());
                moves[hashes.len() - 1] = step;
                hashes.push(hash);
            }
        }
    }
    moves.truncate(hashes.len() - 1);
    moves
}

/// A state that takes legal moves only.
struct HashedState<'a> {
    puzzle: &'a Puzzle,
    goal: &'a Goal,
    is_idle: Vec<bool>,
    pieces: Vec<Piece>,
    lifted: Vec<Piece>,
    /// Kept only for the moves that name no cell, where there is one blank.
    blank: usize,
    hash: u64,
    /// For each pattern of the goal, the cells that differ from it.
    wrong: Vec<usize>,
    work: usize,
}

impl<'a> HashedState<'a> {
    fn new(puzzle: &'a Puzzle, query: Query<'a>) -> Self {
        let pieces = query.start.pieces.clone();
        let wrong = query.goal.patterns.iter().map(|pattern| {
            pattern.iter().zip(&pieces).filter(|(want, piece)| !want.accepts(**piece)).count()
        });
        let blank = puzzle.board().and_then(|b| pieces.iter().position(|p| p.label == b.blank));
        Self {
            puzzle,
            goal: query.goal,
            is_idle: idle_labels(puzzle, query),
            wrong: wrong.collect(),
            blank: blank.unwrap_or(0),
            pieces,
            lifted: Vec::new(),
            hash: 0,
            work: 0,
        }
    }

    fn is_solved(&self) -> bool {
        self.wrong.iter().any(|&wrong| wrong <= self.goal.wildcards)
            && (self.goal.conditions.is_empty()
                || self.goal.accepts(&State::new(self.pieces.clone())))
    }

    fn make(&mut self, step: Move) {
        let puzzle = self.puzzle;
        match puzzle.moves().rules[step.index()].action {
            Action::Permute(ref transform) => {
                self.lifted.clear();
                self.lifted.extend(transform.changes().iter().map(|c| self.pieces[c.from]));
                for (index, change) in transform.changes().iter().enumerate() {
                    let Piece { label, orientation } = self.lifted[index];
                    let modulus = puzzle.pieces().info(label).orientations;
                    let orientation = add_twists(orientation, change.twist, modulus);
                    self.put(change.to, Piece { label, orientation });
                }
            }
            Action::Slide { from, to } => self.swap(from, to),
            Action::Step(way) => self.shift(way, 1),
            Action::Line(way, tiles) => self.shift(way, tiles),
            Action::Shift(..) | Action::Glide(..) | Action::Tilt(_) | Action::Transfer { .. } => {
                let mut after = State::new(self.pieces.clone());
                // The moves are those of a solution.
                let _ = puzzle.make(&mut after, step);
                after
                    .pieces
                    .into_iter()
                    .enumerate()
                    .for_each(|(cell, piece)| self.put(cell, piece));
            }
        }
    }

    fn shift(&mut self, way: Direction, tiles: usize) {
        let Some(board) = self.puzzle.board() else { return };
        for cell in board.line(self.blank, way).skip(1).take(tiles) {
            self.swap(self.blank, cell);
        }
    }

    fn swap(&mut self, one: usize, other: usize) {
        let pieces = (self.pieces[one], self.pieces[other]);
        self.put(one, pieces.1);
        self.put(other, pieces.0);
    }

    fn put(&mut self, cell: usize, new: Piece) {
        let old = std::mem::replace(&mut self.pieces[cell], new);
        self.hash ^= self.key(cell, old) ^ self.key(cell, new);
        for (wrong, pattern) in self.wrong.iter_mut().zip(&self.goal.patterns) {
            *wrong += usize::from(pattern[cell].accepts(old));
            *wrong -= usize::from(pattern[cell].accepts(new));
        }
        if self.puzzle.board().is_some_and(|board| board.blank == new.label) {
            self.blank = cell;
        }
        self.work += self.wrong.len();
    }

    fn key(&self, cell: usize, Piece { label, orientation }: Piece) -> u64 {
        match self.is_idle[usize::from(label)] {
            true => 0,
            false => {
                mixed((cell as u64 + 1) << 32 | u64::from(label) << 8 | u64::from(orientation))
            }
        }
    }
}

/// The finaliser of SplitMix64. It keeps 0.
fn mixed(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// For each label, whether nothing depends on where its pieces are or which way they lie.
pub(super) fn idle_labels(puzzle: &Puzzle, query: Query<'_>) -> Vec<bool> {
    let mut is_idle = vec![!puzzle.has_rules(); puzzle.pieces().labels.len()];
    let wanted = query.goal.patterns.iter().flatten().filter_map(|want| want.label());
    for label in wanted.chain(puzzle.board().map(|board| board.blank)) {
        is_idle[usize::from(label)] = false;
    }
    is_idle
}
