//! The requests that may take long: dealing, solving and counting.

use permutant::{Options, Origin, Solver};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::record::{Counts, Record};
use crate::{Puzzles, Result, Source, solving, texts};

const FARTHEST: usize = 6;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Deal {
    puzzle: Source,
    distance: Option<u64>,
    to: Option<String>,
    /// With this, a target is dealt.
    from: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Solve {
    puzzle: Source,
    state: String,
    /// The goal, in place of the puzzle's own.
    to: Option<String>,
    #[serde(default)]
    then: Vec<String>,
    free: Option<String>,
    wildcards: Option<usize>,
    after: Option<String>,
    #[serde(default)]
    fast: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Explore {
    puzzle: Source,
}

impl Deal {
    pub(crate) fn answer(self, puzzles: &Puzzles, options: &Options, seed: u64) -> Result<Value> {
        let mut request =
            texts::request(puzzles.get(&self.puzzle)?, None, self.to.as_deref(), None)?;
        request.from = self.from.map(|text| texts::state(&request.puzzle, &text)).transpose()?;
        let (puzzle, mut deal) = (&request.puzzle, permutant::Deal::default());
        (deal.seed, deal.distance) = (seed, self.distance.map(|distance| distance..=distance));
        let dealt = puzzle.scramble(request.origin(), &deal, options)?.next().transpose()?;
        Ok(json!({ "state": dealt.map(|dealt| puzzle.format_state(&dealt.state)) }))
    }
}

impl Solve {
    pub(crate) fn answer(
        self,
        puzzles: &Puzzles,
        mut options: Options,
        kept: &mut Option<Solver>,
    ) -> Result<Value> {
        let Self { puzzle, state, to, then, free, wildcards, after, fast } = self;
        let mut request =
            texts::request(puzzles.get(&puzzle)?, Some(&state), to.as_deref(), wildcards)?;
        for stage in &then {
            request = request.then(texts::checked(stage)?)?;
        }
        let request = free.iter().try_fold(request, |request, list| request.with_free(list))?;
        let puzzle = &request.puzzle;
        let (state, after) = (texts::state(puzzle, &state)?, texts::after(puzzle, after)?);
        options.fast = fast;
        let same = kept.take().filter(|solver| solver.is_for(puzzle));
        let solver = kept.insert(same.unwrap_or_else(|| Solver::new(puzzle, options.clone())));
        let outcome = solving::solve(solver, &request, &state, after, &options)?;
        Ok(json!(Record::of(puzzle, &outcome)))
    }
}

impl Explore {
    /// Distances run towards the goal, so that a farthest state is a hardest one to solve. With
    /// rotations that would count each state in every orientation, and the goal of a level has every
    /// arrangement of its other pieces, so for those they run from the solved state or the level.
    pub(crate) fn answer(self, puzzles: &Puzzles, options: &Options) -> Result<Value> {
        let puzzle = puzzles.get(&self.puzzle)?;
        let is_level = puzzle.is_family() || ["blocks", "marbles"].contains(&puzzle.figure().kind);
        let (origin, name) = match puzzle.has_rotations() || is_level {
            true => (Origin::From(puzzle.solved()), "solved"),
            false => (Origin::To(puzzle.goal()), "goal"),
        };
        let census = puzzle.explore(origin, FARTHEST, options)?;
        let mut record = json!(Counts::of(&puzzle, &census));
        record["origin"] = name.into();
        record["chart"] = census.chart().into();
        Ok(record)
    }
}
