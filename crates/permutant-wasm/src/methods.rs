//! The methods of the package's `Puzzle`. Their names, options and results follow Python's.

use std::num::NonZeroUsize;
use std::time::Duration;

use permutant::{
    Cache, Engine, Format, Outcome, Pack, Puzzle, Request, Solver, Status, Wanted, parse_size,
    parse_time,
};
use permutant_api::record::{Counts, Names, Record};
use permutant_api::{Problem, Result, Source};
use serde::Deserialize;
use serde_json::{Value, json};

/// A batch has no thread to collect its answers, so it must hold all its inputs at once.
const INPUTS_AT_ONCE: usize = 2048;

/// The arguments of any method. web/src/puzzle.js allows each method only its own.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Call {
    puzzle: Source,
    inputs: Vec<String>,
    sequence: String,
    from_: Option<String>,
    to: Vec<String>,
    then: Vec<String>,
    free: Option<String>,
    wildcards: Option<usize>,
    fast: bool,
    first: bool,
    all: bool,
    limit: Option<NonZeroUsize>,
    slack: Option<u64>,
    max_depth: Option<u64>,
    time: Option<String>,
    memory: Option<String>,
    effort: Option<u64>,
    engine: Option<String>,
    no_cache: bool,
    farthest: Option<usize>,
    n: usize,
    seed: Option<u64>,
    distance: Option<(u64, u64)>,
    unique: bool,
    unsolvable: bool,
    hardest: bool,
    rising: bool,
    walk: Option<usize>,
    solutions: Option<NonZeroUsize>,
    as_moves: bool,
}

/// Keeps the last puzzle.
#[derive(Default)]
pub struct Methods(Option<(Source, Puzzle)>);

impl Methods {
    pub fn call(
        &mut self,
        method: &str,
        call: Call,
        options: permutant::Options,
        kept: &mut Option<Solver>,
        seed: u64,
    ) -> Result<Value> {
        let (puzzle, options) = (self.puzzle(&call)?, call.options(options)?);
        let first = call.inputs.first().map(String::as_str);
        let request = call.request(&puzzle, first)?;
        let own = &request.puzzle;
        let ends = || {
            first.map_or(Ok((request.start().clone(), request.goal.clone())), |text| {
                request.ends_of(text)
            })
        };
        if matches!(method, "explore" | "scramble" | "info") {
            *kept = None;
        }
        Ok(match method {
            "open" => json!({
                "name": own.name(), "cells": own.cells(), "moves": Names(own, &own.search_moves()),
                "solved": own.format_state(own.solved()), "definition": own.export(Format::Toml)?,
                "cell_names": Vec::from_iter((0..own.cells()).map(|cell| own.cell_name(cell))),
                "goal_names": Vec::from_iter(own.goal_names()),
            }),
            "apply" => own.format_state(&own.apply_text(request.start(), &call.sequence)?).into(),
            "check" => {
                let (start, goal) = ends()?;
                let moves = own.priced(&start, &own.parse_moves(&call.sequence)?);
                let reason = own.fault_of(&start, &goal, &moves);
                json!({ "solves": reason.is_none(), "length": moves.len(), "cost": own.cost(&moves), "reason": reason })
            }
            "solve" => {
                let (start, goal) = ends()?;
                solution(own, &solver(kept, own, &options).solve(&start, &goal)?)
            }
            "shorten" => {
                let ((start, goal), moves) = (ends()?, own.parse_moves(&call.sequence)?);
                solution(own, &solver(kept, own, &options).shorten(&start, &goal, &moves)?)
            }
            "solve_many" | "distances" => {
                call.batch(&request, &options, kept, method == "distances")?.into()
            }
            "explore" => {
                let is_towards = !call.to.is_empty() || call.wildcards.is_some();
                let origin = if is_towards {
                    request.origin()
                } else {
                    permutant::Origin::From(request.start())
                };
                json!(Counts::of(own, &own.explore(origin, call.farthest.unwrap_or(10), &options)?))
            }
            "info" => {
                let info = own.info(request.start(), &options)?;
                info.halt
                    .filter(|_| info.states.is_none())
                    .map_or(Ok(json!(info.states)), |halt| Err(permutant::Error::from(halt)))?
            }
            "scramble" => call.deal(&request, &options, seed)?.into(),
            _ => return Err(Problem::new(format!("there is no method {method}"))),
        })
    }

    fn puzzle(&mut self, call: &Call) -> Result<Puzzle> {
        let mut source = call.puzzle.clone();
        if source.builtin.as_ref().is_some_and(|name| name.eq_ignore_ascii_case("slide")) {
            let boards =
                Vec::from_iter(call.inputs.iter().take(1).chain(&call.from_).chain(&call.to));
            let shapeless = || {
                Problem::bad_input("nothing shows the board's shape", "name it, as in slide:4x4")
            };
            source.builtin = Some(Puzzle::slide_for(&boards)?.ok_or_else(shapeless)?.name().into());
        }
        let known = self.0.take().filter(|(known, _)| *known == source);
        let puzzle = known.map_or_else(|| source.load(), |(_, puzzle)| Ok(puzzle))?;
        Ok(self.0.insert((source, puzzle)).1.clone())
    }
}

fn solver(kept: &mut Option<Solver>, puzzle: &Puzzle, options: &permutant::Options) -> Solver {
    let same = kept.take().filter(|solver| solver.is_for(puzzle));
    kept.insert(same.map_or_else(
        || Solver::new(puzzle, options.clone()),
        |same| same.with_options(options.clone()),
    ))
    .clone()
}

fn solution(puzzle: &Puzzle, outcome: &Outcome) -> Value {
    let mut record = json!(Record::of(puzzle, outcome));
    record["solutions"] =
        outcome.solutions.iter().map(|moves| json!(Names(puzzle, moves))).collect();
    record
}

impl Call {
    fn options(&self, mut options: permutant::Options) -> Result<permutant::Options> {
        let bad = |name: &str, example: &str| {
            Problem::bad_input(format!("this is no {name}"), &format!("write one as {example}"))
        };
        if [self.fast, self.first, self.all].into_iter().filter(|&is_set| is_set).count() > 1 {
            return Err(Problem::new("only one of fast, first and all can be used"));
        } else if !self.all && (self.limit.is_some() || self.slack.is_some()) {
            return Err(Problem::new("limit and slack need all"));
        }
        options.wanted = if self.all {
            Wanted::All
        } else if self.first {
            Wanted::First
        } else {
            Wanted::Any
        };
        (options.fast, options.limit, options.slack) =
            (self.fast, self.limit, self.slack.unwrap_or(0));
        (options.max_depth, options.effort) = (self.max_depth, self.effort);
        let time = |text: &String| {
            parse_time(text)
                .filter(|time| *time > Duration::ZERO)
                .ok_or_else(|| bad("time", "0.5 or \"10s\""))
        };
        options.time = self.time.as_ref().map(time).transpose()?;
        if let Some(text) = &self.memory {
            options.memory = Some(
                parse_size(text)
                    .filter(|&bytes| bytes <= 3 << 30)
                    .ok_or_else(|| bad("size of up to 3G", "\"512M\""))?,
            );
        }
        if let Some(name) = &self.engine {
            options.engine = Engine::named(name).ok_or_else(|| bad("engine", "\"auto\""))?;
        }
        options.cache = if self.no_cache { Cache::Off } else { Cache::Default };
        Ok(options)
    }

    fn request(&self, puzzle: &Puzzle, first: Option<&str>) -> Result<Request> {
        if self.from_.is_some() && !self.to.is_empty() && first.is_some() {
            return Err(Problem::new(
                "from_ and to leave nothing for a state to be; drop one of the three",
            ));
        } else if self.to.is_empty() && !self.then.is_empty() {
            return Err(Problem::new("then needs a first stage, in to"));
        }
        let puzzle = &puzzle
            .with_labels_for(self.from_.as_deref(), &self.to, first)?
            .unwrap_or_else(|| puzzle.clone());
        let from = self.from_.as_ref().map(|text| puzzle.parse_state(text)).transpose()?;
        let goals = self
            .to
            .iter()
            .map(|text| puzzle.parse_goal(text))
            .collect::<permutant::Result<Vec<_>>>()?;
        let request = self
            .then
            .iter()
            .try_fold(Request::new(puzzle, from, goals, self.wildcards), |so_far, text| {
                so_far.then(text)
            })?;
        Ok(self.free.iter().try_fold(request, |request, list| request.with_free(list))?)
    }

    /// Every input is read before any is solved, so that a bad one costs no work.
    fn batch(
        &self,
        request: &Request,
        options: &permutant::Options,
        kept: &mut Option<Solver>,
        wants_costs: bool,
    ) -> Result<Vec<Value>> {
        let read = |(index, text): (usize, &String)| {
            let own = request.for_input(text);
            let ends = own.as_ref().unwrap_or(request).ends_of(text).map_err(|error| {
                Problem::bad_input(
                    format!("state {index}: {}", error.cause()),
                    error.help().unwrap_or("mend it"),
                )
            })?;
            Ok((own.map(|own| own.puzzle), ends))
        };
        let mut inputs =
            self.inputs.iter().enumerate().map(read).collect::<Result<Vec<_>>>()?.into_iter();
        let (solver, mut all) = (solver(kept, &request.puzzle, options), Vec::new());
        while inputs.len() > 0 {
            let (mut feeder, answers) = solver.batch_for::<Puzzle>(request);
            feeder.read_ahead();
            wants_costs.then(|| feeder.want_only_costs());
            let most = (INPUTS_AT_ONCE * 64 / request.puzzle.cells().max(64)).max(1);
            for (puzzle, ends) in
                inputs.by_ref().take(if request.puzzle.is_family() { 1 } else { most })
            {
                puzzle.iter().for_each(|puzzle| feeder.switch_to(puzzle, options.clone()));
                feeder.push(puzzle.unwrap_or_else(|| request.puzzle.clone()), Ok(ends));
            }
            drop(feeder);
            for (puzzle, outcome) in answers {
                let outcome = outcome?;
                all.push(match outcome.status {
                    _ if !wants_costs => solution(&puzzle, &outcome),
                    Status::Optimal => json!(outcome.lower_bound),
                    Status::Unsolvable => json!(-1),
                    _ => json!(-2),
                });
            }
        }
        Ok(all)
    }

    fn deal(
        &self,
        request: &Request,
        options: &permutant::Options,
        seed: u64,
    ) -> Result<Vec<Value>> {
        let (puzzle, mut pack) = (&request.puzzle, Pack::default());
        let deal = &mut pack.deal;
        (deal.count, deal.seed, deal.unique) = (self.n, self.seed.unwrap_or(seed), self.unique);
        (deal.unsolvable, deal.hardest) = (self.unsolvable, self.hardest);
        deal.distance = self.distance.map(|(least, most)| least..=most);
        (pack.walk, pack.solutions, pack.rising, pack.with_moves) =
            (self.walk, self.solutions, self.rising, self.as_moves);
        let shown = |dealt: permutant::Result<permutant::Dealt>| {
            let dealt = dealt?;
            Ok(dealt.moves.map_or_else(
                || json!(puzzle.format_state(&dealt.state)),
                |moves| json!(Names(puzzle, &moves)),
            ))
        };
        puzzle.deal(request.origin_of_deals(), &pack, options)?.map(shown).collect()
    }
}
