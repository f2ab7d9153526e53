//! Shortens a solution with the exact engines. Up to three ways of picking stretches take turns,
//! and each widens its stretches for as long as there is time.

use std::time::Duration;

use super::Engines;
use super::outcome::Outcome;
use crate::error::{Error, ErrorKind, Result};
use crate::options::USUAL_TIME;
use crate::puzzle::{Goal, Move, Piece, Puzzle, State};
use crate::resources::{Deadline, Halt};
use crate::search::{Best, Finding, Pass, Query, Stretch, cancel, target_of};

/// The first turn of each way is one part of the time in this many.
const PARTS: u32 = 16;
/// The first stretches are about one in this many sequences of their length.
const FIRST_SEQUENCES: f64 = 1e5;
/// Where the passes of one width start, in quarters of it.
const OFFSETS: [usize; 4] = [0, 2, 1, 3];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stretches {
    /// The last moves, which may end at any goal. Once they are all the moves, that is a proof.
    Ending,
    /// Stretches as permutations, whatever the pieces. All have one goal, and share its tables.
    Permutations,
    /// Stretches from one state to another, which may exchange identical pieces.
    States,
}

struct Track {
    way: Stretches,
    pass: Pass,
    /// The passes made at this width, and the length before them.
    passes: usize,
    length: usize,
    spent: Duration,
}

impl Track {
    fn new(way: Stretches, width: usize) -> Self {
        Self { way, pass: Pass { width, next: 0 }, passes: 0, length: 0, spent: Duration::ZERO }
    }
}

struct Shortening<'a> {
    engines: &'a Engines,
    query: Query<'a>,
    best: &'a Best<'a>,
    moves: Vec<Move>,
}

pub(super) fn answer(engines: &Engines, query: Query<'_>, moves: &[Move]) -> Result<Outcome> {
    let puzzle = &engines.puzzle;
    let best = Best::new(puzzle).shown_by(query.deadline.control);
    let planned = query.deadline.within(query.deadline.time_left().unwrap_or(USUAL_TIME));
    if query.goal.accepts(query.start) {
        best.offer(Vec::new());
    } else {
        best.raise_floor(puzzle.least_cost());
        best.offer(moves.to_vec());
        let time = planned.remaining().mul_f64(0.99);
        let deadline = planned.within(time.saturating_sub(3 * best.replay_time(query)));
        improve(engines, Query { deadline, ..query }, &best);
    }
    let halt = query.deadline.check().err().unwrap_or(Halt::Time);
    Ok(Outcome::of_best(&best, halt, puzzle, query)?.proved_if_tight(puzzle).needing_no_proof())
}

/// Whether `moves` are a solution that can be shortened.
pub(super) fn check(puzzle: &Puzzle, start: &State, goal: &Goal, moves: &[Move]) -> Result<()> {
    let end = puzzle.apply(start, moves)?;
    if !goal.accepts(&end) {
        let cause = format!("the moves do not solve it: they end at {}", puzzle.format_state(&end));
        return Err(Error::new(ErrorKind::Moves, cause).with_help("only a solution is shortened"));
    }
    // ksolve+ has rules that bind solutions, though not scrambles.
    if let Some(at) = moves.windows(2).position(|two| !puzzle.successions().allows(two[0], two[1]))
    {
        let [first, second] = [at, at + 1].map(|at| puzzle.move_name(moves[at]));
        let cause = format!("in a solution, move {} ({second}) may not follow {first}", at + 2);
        return Err(Error::new(ErrorKind::Moves, cause).with_help("merge the two, or swap them"));
    }
    let rules = &puzzle.moves().rules;
    let Some(index) = moves.iter().position(|step| !rules[step.index()].searched) else {
        return Ok(());
    };
    let (number, name) = (index + 1, puzzle.move_name(moves[index]));
    let cause = format!("move {number} ({name}) is not among those that solutions may use");
    Err(Error::new(ErrorKind::Moves, cause).with_help("add it to them, or do without it"))
}

/// Shortens the solution that `best` has, until the query's time is up or nothing is left to try.
pub(super) fn improve(engines: &Engines, query: Query<'_>, best: &Best<'_>) {
    let Some(moves) = best.moves() else { return };
    let puzzle = &engines.puzzle;
    let mut this = Shortening { engines, query, best, moves };
    this.cancel();
    let least_turn = query.deadline.remaining() / PARTS;
    let _ = this.solve_ending(this.moves.len(), query.deadline.within(least_turn));
    let width = FIRST_SEQUENCES.ln() / puzzle.choices().max(3.0).ln();
    let track = |way| Track::new(way, (width as usize).max(3));
    let mut tracks = vec![track(Stretches::Ending)];
    tracks.extend(puzzle.capabilities().is_group.then(|| track(Stretches::Permutations)));
    if !puzzle.capabilities().is_group || !engines.tells_pieces_apart(query.goal) {
        tracks.push(track(Stretches::States));
    }
    while !best.is_optimal() && query.deadline.check().is_ok() {
        let Some(index) = (0..tracks.len()).min_by_key(|&index| this.due(&tracks[index])) else {
            return;
        };
        let (track, began) = (&mut tracks[index], query.deadline.elapsed());
        let result = this.take_turn(track, query.deadline.within(least_turn.max(track.spent)));
        track.spent += query.deadline.elapsed() - began;
        let is_whole = track.way != Stretches::Ending && track.pass.width >= this.moves.len();
        if result == Err(Halt::Memory) || is_whole {
            tracks.remove(index);
        }
    }
}

impl Shortening<'_> {
    /// The longer a solution is, the less its ending matters.
    fn due(&self, track: &Track) -> Duration {
        let is_slight = track.way == Stretches::Ending && self.moves.len() > 8 * track.pass.width;
        track.spent * if is_slight { 8 } else { 1 }
    }

    fn take_turn(&mut self, track: &mut Track, deadline: Deadline<'_>) -> Result<(), Halt> {
        if track.way == Stretches::Ending {
            let width = track.pass.width.min(self.moves.len());
            let shorter = self.solve_ending(width, deadline)?;
            // What has just shrunk is nearer to the goal than its length showed.
            track.pass.width = shorter + (width - shorter.min(width)).max(width / 8).max(1) * 2;
            return Ok(());
        }
        if track.passes == 0 && track.pass.next == 0 {
            track.length = self.moves.len();
        }
        let result = self.run_pass(track, deadline);
        if self.engines.puzzle.cost(&self.moves) < self.best.cost() {
            self.cancel();
        }
        result?;
        let Track { pass, passes, length, .. } = track;
        *passes = (*passes + 1) % OFFSETS.len();
        // A width is kept for as long as it gains much.
        if *passes == 0 && self.moves.len() >= *length - *length / 32 {
            pass.width += (pass.width / 5).max(1);
        }
        pass.next = pass.width * OFFSETS[*passes] / OFFSETS.len();
        Ok(())
    }

    fn run_pass(&mut self, track: &mut Track, deadline: Deadline<'_>) -> Result<(), Halt> {
        let (engines, puzzle) = (self.engines, &self.engines.puzzle);
        let twin = match track.way {
            Stretches::Permutations => Some(engines.with_distinct_pieces().ok_or(Halt::Memory)?),
            _ => None,
        };
        let (target, engine) = (target_of(puzzle, self.query), self.query.engine);
        let solve = |Stretch { moves, before, after, waiting }: Stretch<'_>| {
            let (start, goal) = match twin {
                Some(twin) => (solved_by(&twin.puzzle, moves), &twin.puzzle.solved().into()),
                None => (before, &target(&after)),
            };
            let deadline = deadline.up_to(puzzle.cost(moves) - 1);
            let query = Query { waiting, engine, ..Query::new(&start, goal, deadline) };
            match (deadline.check(), twin) {
                (Err(halt), _) => Finding::Halted { halt, lower_bound: 0 },
                _ if goal.accepts(&start) => Finding::Solved(vec![Vec::new()]),
                (_, Some(twin)) => twin.search(query),
                (_, None) => engines.search_once(query),
            }
        };
        track.pass.run(puzzle, self.query.start, &mut self.moves, &engines.context.threads, solve)
    }

    /// Replaces the last `width` moves by the cheapest that will do, and gives their number.
    fn solve_ending(&mut self, width: usize, deadline: Deadline<'_>) -> Result<usize, Halt> {
        let (puzzle, place) = (&self.engines.puzzle, self.moves.len() - width);
        let (head, ending) = self.moves.split_at(place);
        let start = puzzle.apply(self.query.start, head).map_err(|_| Halt::Memory)?;
        if self.query.goal.accepts(&start) {
            self.moves.truncate(place);
            self.best.offer(self.moves.clone());
            return Ok(0);
        }
        let deadline = deadline.up_to(puzzle.cost(ending) - 1);
        let (cheaper, floor, result) =
            match self.engines.search(Query { start: &start, deadline, ..self.query }) {
                Finding::Solved(mut found) => {
                    let cheaper = found.swap_remove(0);
                    let (cost, length) = (puzzle.cost(&cheaper), cheaper.len());
                    (Some(cheaper), cost, Ok(length))
                }
                Finding::Halted { halt: Halt::Depth, lower_bound } => {
                    (None, lower_bound, Ok(width))
                }
                Finding::Halted { halt, lower_bound } => (None, lower_bound, Err(halt)),
                Finding::Unsolvable(_) => (None, 0, Err(Halt::Memory)),
            };
        if place == 0 {
            self.best.raise_floor(floor);
        }
        let Some(cheaper) = cheaper else { return result };
        if head.last().is_some_and(|&last| !puzzle.successions().allows(last, cheaper[0])) {
            return Ok(width);
        }
        self.moves.splice(place.., cheaper);
        self.cancel();
        result
    }

    fn cancel(&mut self) {
        let Engines { puzzle, context, .. } = self.engines;
        self.moves = cancel(puzzle, self.query, std::mem::take(&mut self.moves), &context.budget);
        self.best.offer(self.moves.clone());
    }
}

/// The state that `moves` solve, in a puzzle whose labels are the numbers of their cells.
fn solved_by(puzzle: &Puzzle, moves: &[Move]) -> State {
    let mut state = puzzle.solved().clone();
    let made = puzzle.apply(&state, moves).expect("no rule can forbid a move");
    for (piece, label) in made.pieces.iter().zip(0..) {
        let turns = puzzle.pieces().info(piece.label).orientations;
        let orientation = (turns - piece.orientation) % turns;
        state.pieces[usize::from(piece.label)] = Piece { label, orientation };
    }
    state
}

/// What one pass makes of `moves`, in each way that suits the puzzle.
#[cfg(test)]
pub(super) fn one_pass_each(
    engines: &Engines,
    query: Query<'_>,
    moves: &[Move],
    width: usize,
) -> Vec<Vec<Move>> {
    let best = &Best::new(&engines.puzzle);
    let ways =
        engines.puzzle.capabilities().is_group.then_some(Stretches::Permutations).into_iter();
    let passed = ways.chain([Stretches::States]).map(|way| {
        let mut this = Shortening { engines, query, best, moves: moves.to_vec() };
        this.run_pass(&mut Track::new(way, width), query.deadline).unwrap();
        this.moves
    });
    passed.collect()
}
