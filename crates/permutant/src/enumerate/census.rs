//! Counting the states at each distance.

use std::ops::Range;
use std::sync::Arc;

use super::ball::Ball;
use crate::error::Result;
use crate::options::{Context, Options};
use crate::puzzle::{Goal, Piece, Puzzle, State};
use crate::resources::{Activity, Halt, Watch};
use crate::space::{Completions, Decoding, Encoding, Measure, Orbits, Space, Stock, Target, Way};

/// The farthest states may take this many bytes even when the count has used up the budget.
const FREE_LISTING: usize = 1 << 20;

/// Where [`Puzzle::explore`] measures distances.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Origin<'a> {
    /// From this state, along the moves as given.
    From(&'a State),
    /// Towards the nearest of all the arrangements that this goal accepts.
    To(&'a Goal),
}

/// How many states lie at each distance. Distances count moves, whatever they cost.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// The states at distance 0, 1, 2 and so on. Only distances counted in full are here, so it
    /// may be empty if a limit came very early, or every state that the goal accepts is forbidden.
    /// Forbidden pairs of moves can leave a distance with no states.
    pub counts: Vec<u64>,
    /// The first few states, in their own order, at the last of those distances.
    pub farthest: Vec<State>,
    /// The limit that ended the count; `None` if it is complete.
    pub halt: Option<Halt>,
}

impl Census {
    /// The number of states counted.
    pub fn states(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// The greatest distance counted.
    pub fn depth(&self) -> u64 {
        self.counts.len().saturating_sub(1) as u64
    }
}

impl Puzzle {
    /// Counts the states at each distance, and lists at most `farthest` of those that lie farthest.
    ///
    /// ```
    /// use permutant::{Options, Origin, Puzzle};
    ///
    /// let puzzle = Puzzle::builtin("pancake:4")?;
    /// let census = puzzle.explore(Origin::From(puzzle.solved()), 10, &Options::default())?;
    /// assert_eq!(census.counts, [1, 3, 6, 11, 3]);
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `origin` belongs to another puzzle. Reaching a limit is no error.
    pub fn explore(
        &self,
        origin: Origin<'_>,
        farthest: usize,
        options: &Options,
    ) -> Result<Census> {
        match origin {
            Origin::From(start) => self.check_state(start)?,
            Origin::To(goal) => self.check_goal(goal)?,
        }
        let context = Context::new(options.clone());
        let watch = context.watch();
        watch.control.report(Activity::Counting, 0);
        let encoding = Encoding::faithful(self);
        let mut ball = match seeded(self, origin, &encoding, &context, watch) {
            Ok(ball) => ball,
            Err(halt) => {
                return Ok(Census { counts: Vec::new(), farthest: Vec::new(), halt: Some(halt) });
            }
        };
        let mut tally = Tally::default();
        let mut halt = fill(&mut ball, &mut tally, context.max_cost(), watch).err();
        let mut counts = tally.counts;
        counts.truncate(ball.frontier().min(context.max_cost().saturating_add(1)) as usize);
        counts.truncate(counts.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1));
        let last = ball.layers().take(counts.len()).last().map_or(0..0, |(_, states)| states);

        let bytes_each = size_of::<State>() + self.cells() * size_of::<Piece>() + 16;
        let mut listed = farthest.min(last.len());
        if listed * bytes_each > FREE_LISTING
            && !context.budget.allows((listed * bytes_each) as u64)
        {
            listed = FREE_LISTING / bytes_each;
            halt = halt.or(Some(Halt::Memory));
        }
        Ok(Census {
            counts,
            farthest: least_states(&ball, last, listed, &Decoding::new(&encoding)),
            halt,
        })
    }
}

fn seeded(
    puzzle: &Puzzle,
    origin: Origin<'_>,
    encoding: &Encoding,
    context: &Context,
    watch: Watch<'_>,
) -> Result<Ball, Halt> {
    let way = if matches!(origin, Origin::From(_)) { Way::Forward } else { Way::Backward };
    let space = Space::new(puzzle, &encoding.alphabet, way, Measure::Count, &context.budget)?;
    let mut ball = Ball::new(&Arc::new(space), &context.budget)?;
    match origin {
        Origin::From(start) => ball.seed(&encoding.pack(start), watch)?,
        Origin::To(goal) => {
            let (target, orbits) = (Target::new(encoding, goal), Orbits::whole(puzzle));
            let stock = Stock::of(puzzle.solved(), &orbits, encoding);
            ball.seed_all(Completions::new(puzzle, encoding, &target, &orbits, &stock), watch)?;
        }
    }
    Ok(ball)
}

/// The arrangements at each distance, of which a ball may hold each several times.
#[derive(Default)]
struct Tally {
    counts: Vec<u64>,
    /// The ball's states that have been looked at.
    seen: usize,
}

impl Tally {
    /// Counts the ball's new states, which must lie at one distance.
    fn update(&mut self, ball: &Ball) {
        let new = self.seen..ball.len();
        self.seen = new.end;
        let first = new.start;
        let count = match ball.space().variants() {
            1 => new.len(),
            _ => new.filter(|&number| ball.is_first_visit(number)).count(),
        };
        if count > 0 {
            let distance = ball.distance_of(first) as usize;
            self.counts.resize(distance + 1, 0);
            self.counts[distance] += count as u64;
        }
    }
}

fn fill(ball: &mut Ball, tally: &mut Tally, max_depth: u64, watch: Watch<'_>) -> Result<(), Halt> {
    tally.update(ball);
    // The count is still complete if nothing lies beyond the greatest depth.
    while !ball.is_complete() {
        watch.control.report(Activity::Counting, ball.frontier().min(max_depth));
        let grown = ball.grow(watch);
        tally.update(ball);
        grown?;
        if tally.counts.len() as u64 > max_depth.saturating_add(1) {
            return Err(Halt::Depth);
        }
    }
    Ok(())
}

/// The least `count` of these states, in order.
fn least_states(
    ball: &Ball,
    numbers: Range<usize>,
    count: usize,
    decoding: &Decoding,
) -> Vec<State> {
    if count == 0 {
        return Vec::new();
    }
    let order = |a: &&[u64], b: &&[u64]| decoding.compare(a, b);
    let mut least: Vec<&[u64]> = Vec::new();
    let mut cutoff = None;
    for number in numbers.filter(|&number| ball.is_first_visit(number)) {
        let state = ball.set().states(number..number + 1);
        if cutoff.is_none_or(|cutoff| order(&state, &cutoff).is_lt()) {
            least.push(state);
        }
        if least.len() == 2 * count {
            cutoff = Some(*least.select_nth_unstable_by(count, order).1);
            least.truncate(count);
        }
    }
    least.sort_unstable_by(order);
    least.into_iter().take(count).map(|state| decoding.unpack(state)).collect()
}
