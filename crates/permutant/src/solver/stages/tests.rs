//! Subgroups, free moves and stages against plain search on small puzzles.

use std::collections::BTreeSet;

use rand::Rng;
use rand::seq::IndexedRandom;

use crate::puzzle::{Goal, Move, Puzzle, State};
use crate::testing::{
    Features, Reference, layers_from, random_goal, random_puzzle, random_state, seeded,
};
use crate::{Cache, Halt, Options, Outcome, Request, Solver, Status, Wanted};

const GROUPS: Features = Features { slides: false, forbidden: false, ..Features::ALL };

fn options(wanted: Wanted, slack: u64) -> Options {
    Options { wanted, slack, cache: Cache::Off, ..Options::default() }
}

/// What a listener is told must be the answer's list.
fn solved(puzzle: &Puzzle, start: &State, goal: &Goal, options: Options) -> Outcome {
    let mut told = Vec::new();
    let outcome = Solver::new(puzzle, options)
        .list(start, goal, |moves, _| told.push(moves.to_vec()))
        .unwrap();
    assert_eq!(told, outcome.solutions);
    outcome
}

/// The puzzle with only some of its moves, which need not be searched ones.
fn with_some_moves(rng: &mut impl Rng, puzzle: &Puzzle, most: usize) -> Puzzle {
    let (rules, count) = (&puzzle.moves().rules, rng.random_range(1..=most));
    puzzle
        .with_moves(&Vec::from_iter(rules.choose_multiple(rng, count).map(|rule| &rule.name)))
        .unwrap()
}

fn reached(puzzle: &Puzzle, start: &State) -> Vec<State> {
    layers_from(puzzle, start).concat()
}

fn any_of(states: impl IntoIterator<Item = State>) -> Goal {
    Goal::new(states.into_iter().flat_map(|state| Goal::from(&state).patterns).collect())
}

#[test]
fn a_subgroup_is_solved_as_the_list_of_its_states() {
    let mut kinds = [0; 3];
    for seed in 0..900 {
        let rng = &mut seeded(seed);
        let puzzle = random_puzzle(rng, GROUPS);
        let (part, start) = (with_some_moves(rng, &puzzle, 2), random_state(rng, &puzzle));
        let states = reached(&part, puzzle.solved());
        let listed = any_of(states.iter().cloned());
        let reference = Reference::new(&puzzle, &start, &listed);
        // With no room for merged states, the merged puzzle gives only bounds.
        let (most_listed, most_merged) = [(0, 4096), (0, 0), (1024, 0)][seed as usize % 3];
        let is_hard = reference.cost().map_or(reached(&puzzle, &start).len() > 12, |cost| cost > 8);
        if most_merged == 0 && is_hard {
            continue;
        }
        let goal = part.solvable_states(most_listed, most_merged).unwrap();
        assert!(
            reached(&puzzle, &start)
                .iter()
                .take(40)
                .all(|own| goal.accepts(own) == states.contains(own)),
            "seed {seed}"
        );
        let any = solved(&puzzle, &start, &goal, options(Wanted::Any, 0));
        assert_eq!(any.report(&puzzle).shortest, reference.cost(), "seed {seed}");
        assert_eq!(any.status == Status::Unsolvable, reference.cost().is_none(), "seed {seed}");
        let verdict =
            Solver::new(&puzzle, options(Wanted::Any, 0)).solvable(&start, &goal).unwrap();
        assert!(verdict.is_none_or(|verdict| verdict == reference.cost().is_some()), "seed {seed}");
        let fast = Options { fast: true, effort: Some(1), ..options(Wanted::Any, 0) };
        let fast = solved(&puzzle, &start, &goal, fast);
        assert!(
            reference
                .cost()
                .is_none_or(|cost| fast.status != Status::Unsolvable && fast.lower_bound <= cost),
            "seed {seed}"
        );
        if reference.cost().is_some_and(|cost| cost <= 5) {
            let all =
                |goal| solved(&puzzle, &start, goal, options(Wanted::All, seed % 2)).solutions;
            assert_eq!(all(&goal), all(&listed), "seed {seed}");
            kinds[seed as usize % 3] += usize::from(reference.cost() > Some(0) && states.len() > 1);
        }
    }
    assert!(kinds.iter().all(|&count| count > 25), "{kinds:?}");
}

#[test]
fn free_moves_give_the_best_of_every_opening_and_ending() {
    let mut gains = 0;
    for seed in 0..600 {
        let rng = &mut seeded(seed);
        let puzzle = random_puzzle(rng, Features { slides: seed % 4 == 0, ..GROUPS });
        let (start, mut goal) = (random_state(rng, &puzzle), random_goal(rng, &puzzle));
        let free = with_some_moves(rng, &puzzle, 1);
        if seed % 4 == 1 {
            goal = with_some_moves(rng, &puzzle, 1).solvable_states(0, 4096).unwrap();
        }
        let list = puzzle.format_moves(&free.search_moves());
        let Ok(request) = Request::new(&puzzle, None, [goal.clone()], None).with_free(&list) else {
            continue;
        };
        let starts = reached(&free, &start);
        let mut ends = BTreeSet::from_iter(starts.iter().flat_map(|start| reached(&puzzle, start)));
        ends.retain(|end| reached(&free, end).iter().any(|end| goal.accepts(end)));
        let ends = any_of(ends);
        let references =
            Vec::from_iter(starts.iter().map(|start| Reference::new(&puzzle, start, &ends)));
        let least = references.iter().filter_map(Reference::cost).min();
        let any = solved(&puzzle, &start, &request.goal, options(Wanted::Any, 0));
        assert_eq!(any.report(&puzzle).shortest, least, "seed {seed}");
        assert_eq!(any.status == Status::Unsolvable, least.is_none(), "seed {seed}");
        gains += usize::from(least < Reference::new(&puzzle, &start, &goal).cost());
        if least.is_some_and(|cost| cost <= 5) {
            let all = solved(&puzzle, &start, &request.goal, options(Wanted::All, 0));
            let best = references
                .iter()
                .filter(|own| own.cost() == least)
                .flat_map(|own| own.solutions(usize::MAX));
            let mut found = Vec::from_iter((0..).map_while(|number| all.counted_moves(number)));
            found.sort();
            assert_eq!(found, Vec::from_iter(BTreeSet::from_iter(best)), "seed {seed}");
            assert!(
                all.solutions
                    .iter()
                    .all(|moves| goal.accepts(&puzzle.apply(&start, moves).unwrap()))
            );
        }
    }
    assert!(gains > 100, "{gains}");
}

#[test]
fn each_stage_is_cheapest_and_the_whole_claims_no_more() {
    let mut whole = 0;
    for seed in 0..900 {
        let rng = &mut seeded(seed);
        let puzzle = random_puzzle(rng, Features::ALL);
        let (start, first, last) =
            (random_state(rng, &puzzle), random_goal(rng, &puzzle), random_goal(rng, &puzzle));
        let goal = Goal { earlier: vec![first.clone()], ..last.clone() };
        if !puzzle.successions().are_free() {
            assert!(Solver::new(&puzzle, options(Wanted::Any, 0)).solve(&start, &goal).is_err());
            continue;
        }
        let opening = Reference::new(&puzzle, &start, &first);
        let direct = Reference::new(&puzzle, &start, &last).cost();
        let rest =
            |moves: &[Move]| Reference::new(&puzzle, &puzzle.apply(&start, moves).unwrap(), &last);
        let any = solved(&puzzle, &start, &goal, options(Wanted::Any, 0));
        assert!(direct.is_none_or(|cost| any.lower_bound <= cost), "seed {seed}");
        match any.status {
            Status::Unsolvable => {
                assert!(opening.cost().is_none() || direct.is_none(), "seed {seed}")
            }
            Status::Stopped(halt) => {
                assert!(halt == Halt::Stage && direct.is_some(), "seed {seed}")
            }
            status => {
                let (moves, stages) = (any.moves().unwrap(), &any.stages[0]);
                let costs =
                    Vec::from_iter(stages.iter().map(|own| own.report(&puzzle, moves).shortest));
                assert_eq!(
                    costs,
                    [opening.cost(), rest(&moves[stages[0].moves.clone()]).cost()],
                    "seed {seed}"
                );
                assert!(
                    status != Status::Optimal || Some(puzzle.cost(moves)) == direct,
                    "seed {seed}"
                );
                whole += 1;
            }
        }
        if any.moves().is_some_and(|moves| moves.len() <= 6) {
            let finished = |moves: Vec<Move>| {
                Vec::from_iter(
                    rest(&moves)
                        .solutions(usize::MAX)
                        .into_iter()
                        .map(|rest| [&moves[..], &rest].concat()),
                )
            };
            let mut expected =
                Vec::from_iter(opening.solutions(usize::MAX).into_iter().flat_map(finished));
            expected.sort_by_key(|moves| puzzle.cost(moves));
            assert_eq!(
                solved(&puzzle, &start, &goal, options(Wanted::All, 0)).solutions,
                expected,
                "seed {seed}"
            );
        }
    }
    assert!(whole > 300, "{whole}");
}

#[test]
fn a_dead_end_between_stages_is_no_proof() {
    let moves =
        "A = { perm = '(1 2)', when = { 1 = 'a' } }\nB = { perm = '(1 3)', when = { 1 = 'a' } }";
    let puzzle = Puzzle::from_definition(&format!("solved = 'a b c'\n[moves]\n{moves}")).unwrap();
    let status = |last| {
        let request =
            Request::new(&puzzle, None, puzzle.parse_goal("b a c"), None).then(last).unwrap();
        solved(&puzzle, puzzle.solved(), &request.goal, options(Wanted::Any, 0)).status
    };
    assert_eq!(
        [status("c b a"), status("a c b")],
        [Status::Stopped(Halt::Stage), Status::Unsolvable]
    );
}

#[test]
fn every_engine_tells_its_list_in_order() {
    for seed in 0..300 {
        let crate::testing::Case { puzzle, start, goal } = crate::testing::Case::random(seed);
        if Reference::new(&puzzle, &start, &goal).cost().is_some_and(|cost| cost <= 5) {
            let engine = crate::Engine::ALL[seed as usize % 8];
            let options = Options { engine, ..options(Wanted::All, seed % 3 / 2) };
            if Solver::new(&puzzle, options.clone()).solve(&start, &goal).is_ok() {
                solved(&puzzle, &start, &goal, options);
            }
        }
    }
}

/// Thistlethwaite's groups have the published indices, and the two-generator group its 120 orders of the corners.
#[test]
fn the_subgroups_of_the_cube_merge_into_few_states() {
    let cube = Puzzle::builtin("cube:3").unwrap();
    let solver = Solver::new(&cube, options(Wanted::Any, 0));
    for (name, states) in [("eo", 1), ("dr", 1), ("htr", 96), ("<U,R>", 120)] {
        let (goal, start) =
            (cube.parse_goal(name).unwrap(), cube.parse_state("moves:z2 x R F").unwrap());
        let route = super::Route::new(
            &solver,
            crate::search::Query::new(&start, &goal, solver.options.clock()),
        )
        .unwrap();
        let stage = route.stage(0, &start, true).ok().unwrap();
        let sizes = Vec::from_iter(
            stage.branches().map(|own| (own.1.is_exact(), own.1.goal.patterns.len())),
        );
        assert_eq!(sizes, [(true, states)], "{name}");
    }
}
