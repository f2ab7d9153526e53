//! What every way of dealing shares: the request, the states at distance 0, and the solver.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::OnceLock;
use std::time::Duration;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::walk::Walker;
use crate::analysis::Structure;
use crate::bfs::Origin;
use crate::error::{Error, ErrorKind, Result};
use crate::options::{Context, Options};
use crate::perm::ColdSort;
use crate::puzzle::{Goal, Piece, Puzzle, State, Want};
use crate::resources::{Deadline, Halt, Quota, Stop};
use crate::runtime::Instant;
use crate::search::Query;
use crate::solver::{Engines, Status};
use crate::space::Way;

/// Swaps tried among the open cells of a goal, to get round forbidden states.
pub(super) const MOST_SWAPS: usize = 1 << 12;

/// Which states to deal. Start from the default, and set the fields that matter.
///
/// ```
/// use permutant::{Cache, Deal, Options, Origin, Puzzle, Solver};
///
/// let puzzle = Puzzle::builtin("slide:2x3")?;
/// let mut options = Options::default();
/// options.cache = Cache::Off;
/// let mut deal = Deal::default();
/// (deal.seed, deal.unsolvable) = (7, true);
/// let state = puzzle.scramble(Origin::To(puzzle.goal()), &deal, &options)?.next().unwrap()?.state;
/// assert_eq!(Solver::new(&puzzle, options).solvable(&state, puzzle.goal())?, Some(false));
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Deal {
    /// How many. The default is 1.
    pub count: usize,
    /// The same seed gives the same states on every platform, within one version of this crate.
    pub seed: u64,
    /// Only states whose cheapest solution costs this much.
    pub distance: Option<RangeInclusive<u64>>,
    /// No state twice.
    pub unique: bool,
    /// States that cannot be solved, in place of those that can.
    pub unsolvable: bool,
    /// Only the states whose cheapest solution costs the most.
    pub hardest: bool,
}

impl Default for Deal {
    fn default() -> Self {
        Self { count: 1, seed: 0, distance: None, unique: false, unsolvable: false, hardest: false }
    }
}

/// One random state.
///
/// ```
/// use permutant::{Cache, Deal, Options, Origin, Puzzle};
///
/// let puzzle = Puzzle::builtin("slide:2x2")?;
/// let (mut deal, mut options) = (Deal::default(), Options::default());
/// (deal.distance, options.cache) = (Some(6..=6), Cache::Off);
/// let hardest = puzzle.scramble(Origin::To(puzzle.goal()), &deal, &options)?.next().unwrap()?;
/// assert_eq!(hardest.distance, Some(6));
/// assert_eq!(puzzle.format_state(&hardest.state), "0 3 2 1");
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scramble {
    /// The state.
    pub state: State,
    /// The cost of its cheapest solution, if a distance was asked for.
    pub distance: Option<u64>,
}

pub(super) struct Dealer {
    pub engines: Engines,
    pub deal: Deal,
    /// The goal; or with `outwards`, the state from which moves start.
    pub goal: Goal,
    /// The real goal, if that is one subgroup. `goal` is then the puzzle's own.
    pub subgroup: Option<Goal>,
    pub outwards: bool,
    /// States at distance 0. There is at least one.
    pub anchors: Vec<State>,
    walker: OnceLock<Result<Walker, Halt>>,
    /// All the levels that can be solved, out to the greatest distance; `None` if they are too many to try.
    pub solved_levels: OnceLock<Option<Vec<Scramble>>>,
    /// When the dealer was made, and the time that was then left for the first state.
    first_time: (Instant, Duration),
}

impl Dealer {
    pub fn new(puzzle: &Puzzle, origin: Origin<'_>, deal: &Deal, options: Options) -> Result<Self> {
        let is_subgroup = |goal: &Goal| {
            goal.patterns.is_empty()
                && goal.subgroups.len() == 1
                && goal.earlier.is_empty()
                && goal.free.is_empty()
        };
        let (mut goal, outwards, subgroup) = match origin {
            Origin::From(start) => puzzle.check_state(start).map(|()| (start.into(), true, None)),
            Origin::To(goal) if is_subgroup(goal) => puzzle
                .check_stages(goal)
                .map(|()| (puzzle.goal().clone(), false, Some(goal.clone()))),
            Origin::To(goal) => puzzle.check_goal(goal).map(|()| (goal.clone(), false, None)),
        }?;
        let engines = Engines::new(puzzle, options);
        if let Some(name) = goal.name.clone() {
            goal = Goal {
                name: Some(name),
                ..engines.facing.narrow(puzzle, puzzle.solved(), &goal).into_owned()
            };
        }
        let first_time = (Instant::now(), engines.context.deadline().remaining());
        // A puzzle that may face any way is dealt facing as its solved state does.
        let is_own =
            goal.patterns == puzzle.goal().patterns && puzzle.goal().accepts(puzzle.solved());
        let anchors = match (origin, is_own) {
            (Origin::From(start), _) => vec![start.clone()],
            // Levels are made of its pieces, whether or not it meets the goal.
            _ if !puzzle.capabilities().is_cellwise => vec![puzzle.solved().clone()],
            (_, true) => anchors(puzzle, &engines.facing.narrow(puzzle, puzzle.solved(), &goal))?,
            (_, false) => anchors(puzzle, &goal)?,
        };
        let (deal, (walker, solved_levels)) = (deal.clone(), Default::default());
        Ok(Self {
            engines,
            deal,
            anchors,
            goal,
            subgroup,
            outwards,
            walker,
            solved_levels,
            first_time,
        })
    }

    /// Makes the deal one of about `count` states at one of its distances, and starts its clock anew.
    pub fn turn_to(&mut self, distance: u64, count: usize) {
        self.deal = Deal { count, distance: Some(distance..=distance), unique: false, ..self.deal };
        self.first_time = (Instant::now(), self.context().deadline().remaining());
    }

    /// Where the moves that make a state begin.
    pub fn source(&self) -> &State {
        if self.outwards { &self.anchors[0] } else { self.puzzle().solved() }
    }

    /// The start and the goal that `state` would be to the solver.
    pub fn ends<'a>(&'a self, state: &'a State) -> (&'a State, Cow<'a, Goal>) {
        match self.outwards {
            true => (self.source(), Cow::Owned(state.into())),
            false => (
                state,
                self.engines.facing.narrow(
                    self.puzzle(),
                    state,
                    self.subgroup.as_ref().unwrap_or(&self.goal),
                ),
            ),
        }
    }

    /// The choice of a method counts towards the time of the first state.
    pub fn first_deadline(&self) -> Deadline<'_> {
        let (began, time) = self.first_time;
        let deadline = self.context().deadline();
        if time == Duration::MAX {
            deadline
        } else {
            deadline.within(time.saturating_sub(began.elapsed()))
        }
    }

    pub fn puzzle(&self) -> &Puzzle {
        &self.engines.puzzle
    }

    pub fn context(&self) -> &Context {
        &self.engines.context
    }

    pub fn quota<'a>(&'a self, deadline: Deadline<'a>) -> Quota<'a> {
        Quota::new(Structure::MOST_STEPS, &self.context().budget, deadline)
    }

    pub fn walker(&self) -> Result<&Walker, Halt> {
        let way = if self.outwards { Way::Forward } else { Way::Backward };
        let walker = || {
            Walker::new(
                self.puzzle(),
                &self.goal,
                way,
                &self.context().budget,
                self.first_deadline(),
            )
        };
        self.walker.get_or_init(walker).as_ref().map_err(|&halt| halt)
    }

    pub fn anchor(&self, rng: &mut impl Rng) -> &State {
        &self.anchors[rng.random_range(0..self.anchors.len())]
    }

    pub fn qualifies(&self, distance: Option<u64>) -> bool {
        self.deal.distance.as_ref().zip(distance).is_some_and(|(range, d)| range.contains(&d))
    }

    /// Hands `ask` the input that `state` would be to the solver.
    pub fn with_query<T>(
        &self,
        state: &State,
        waiting: usize,
        deadline: Deadline<'_>,
        ask: impl FnOnce(Query<'_>) -> T,
    ) -> T {
        let (start, goal) = self.ends(state);
        ask(Query { waiting, ..Query::new(start, &goal, deadline) })
    }

    /// The cost of the cheapest solution; `None` if there is none within the greatest distance.
    pub fn distance(
        &self,
        state: &State,
        waiting: usize,
        deadline: Deadline<'_>,
    ) -> Result<Option<u64>> {
        let most = self.deal.distance.as_ref().map_or(u64::MAX, |range| *range.end());
        self.cost(state, waiting, deadline.up_to(most))
    }

    /// The same, within the greatest cost of `deadline`.
    pub fn cost(
        &self,
        state: &State,
        waiting: usize,
        deadline: Deadline<'_>,
    ) -> Result<Option<u64>> {
        let solve = |query: Query<'_>| self.engines.answer(query);
        let outcome = self.with_query(state, waiting, deadline, solve)?;
        match outcome.status {
            Status::Optimal => Ok(Some(outcome.lower_bound)),
            Status::Stopped(halt) if halt != Halt::Depth => Err(halt.into()),
            _ => Ok(None),
        }
    }
}

/// Work that is too costly gives `None`, and only the caller's limits are errors.
pub(super) fn if_affordable<T>(result: Result<T, Stop>) -> Result<Option<T>, Halt> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Stop::Spent | Stop::Halted(Halt::Memory)) => Ok(None),
        Err(Stop::Halted(halt)) => Err(halt),
    }
}

/// Whether the goal accepts more than one state for each pattern.
pub(super) fn is_open(goal: &Goal) -> bool {
    goal.wildcards > 0 || goal.patterns.iter().flatten().any(|want| !matches!(want, Want::Piece(_)))
}

/// For each pattern that allows it, a state that matches, as like the solved state as may be.
fn anchors(puzzle: &Puzzle, goal: &Goal) -> Result<Vec<State>> {
    let anchors: Vec<State> = goal.patterns.iter().filter_map(|p| filled(puzzle, p)).collect();
    if anchors.is_empty() {
        let cause = "no state was found that meets the goal and is not forbidden";
        return Err(Error::new(ErrorKind::Usage, cause).with_help("give a goal in full"));
    }
    Ok(anchors)
}

fn filled(puzzle: &Puzzle, pattern: &[Want]) -> Option<State> {
    let (pieces, solved) = (puzzle.pieces(), &puzzle.solved().pieces);
    let mut left: Vec<usize> = pieces.labels.iter().map(|info| info.count).collect();
    pattern.iter().filter_map(|want| want.label()).for_each(|label| left[usize::from(label)] -= 1);
    let (mut state, mut open) = (solved.clone(), Vec::new());
    for (cell, &want) in pattern.iter().enumerate() {
        match want {
            Want::Piece(piece) => state[cell] = piece,
            Want::Label(label) if label != solved[cell].label => {
                state[cell] = Piece { label, orientation: 0 };
            }
            Want::Label(_) => {}
            Want::Any => open.push(cell),
        }
    }
    let mut take = |piece: &Piece| {
        let count = &mut left[usize::from(piece.label)];
        count.checked_sub(1).map(|less| *count = less).is_some()
    };
    let mut vacant: Vec<usize> = open.iter().copied().filter(|&c| !take(&solved[c])).collect();
    let mut spare: Vec<usize> = (0..solved.len()).filter(|&cell| take(&solved[cell])).collect();
    // Pieces go to cells with as many orientations as their own.
    vacant.cold_sort_by_key(|&cell| pieces.cell_orientations[cell]);
    spare.cold_sort_by_key(|&cell| pieces.cell_orientations[cell]);
    vacant.into_iter().zip(spare).for_each(|(to, from)| state[to] = solved[from]);
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    for _ in 0..MOST_SWAPS {
        match puzzle.state(state.clone()) {
            Err(_) if !open.is_empty() => {
                let [a, b] = [(); 2].map(|()| open[rng.random_range(0..open.len())]);
                state.swap(a, b);
            }
            result => return result.ok(),
        }
    }
    None
}
