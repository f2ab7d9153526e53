use std::collections::HashMap;

use num_bigint::BigUint;
use rand::Rng;
use rand::seq::SliceRandom;

use super::{Structure, Verdict};
use crate::options::{Context, Options};
use crate::puzzle::{Goal, Puzzle, State};
use crate::resources::Quota;
use crate::testing::{Case, Reference, layers_from, seeded};

pub(super) fn with_quota<T>(work: impl FnOnce(&mut Quota<'_>) -> T) -> T {
    let context = Context::new(Options::default());
    work(&mut Quota::new(Structure::MOST_STEPS, &context.budget, context.deadline()))
}

fn verdict(puzzle: &Puzzle, start: &State, goal: &Goal) -> Verdict {
    with_quota(|quota| Structure::new(puzzle).verdict(start, goal, quota).unwrap())
}

fn count(puzzle: &Puzzle, start: &State) -> Option<BigUint> {
    with_quota(|quota| {
        let structure = Structure::new(puzzle);
        structure.class(start, quota).unwrap().map(|class| class.count(quota).unwrap())
    })
}

#[test]
fn verdicts_and_counts_equal_plain_search() {
    let mut refuted = 0;
    for seed in 0..3000 {
        let Case { puzzle, start, goal } = Case::random(seed);
        let is_group = puzzle.capabilities().is_group;
        let solvable = Reference::new(&puzzle, &start, &goal).cost().is_some();
        match verdict(&puzzle, &start, &goal) {
            Verdict::Solvable => assert!(solvable, "seed {seed}"),
            Verdict::Unsolvable(reason) => {
                assert!(!solvable, "seed {seed}: {reason}");
                refuted += 1;
            }
            Verdict::Unknown => assert!(!is_group, "seed {seed}"),
        }
        match count(&puzzle, &start) {
            Some(count) => {
                let states = layers_from(&puzzle, &start).concat();
                assert_eq!(count, states.len().into(), "seed {seed}");
            }
            None => assert!(!is_group, "seed {seed}"),
        }
    }
    assert!(refuted > 100, "{refuted}");
}

#[test]
fn draws_are_uniform_over_the_states_reached() {
    let (mut excess, mut freedom) = (0.0, 0.0);
    for seed in 0..500 {
        let Case { puzzle, start, .. } = Case::random(seed);
        let structure = Structure::new(&puzzle);
        let class = with_quota(|quota| structure.class(&start, quota).unwrap());
        let states = layers_from(&puzzle, &start).concat();
        let Some(class) = class.filter(|_| states.len() <= 200) else { continue };
        let mut seen: HashMap<State, f64> = states.into_iter().map(|state| (state, 0.0)).collect();
        let rng = &mut seeded(seed);
        for _ in 0..20 * seen.len() {
            *seen.get_mut(&class.draw(rng)).unwrap_or_else(|| panic!("seed {seed}")) += 1.0;
        }
        assert!(seen.values().all(|&times| times > 0.0), "seed {seed}");
        excess += seen.values().map(|times| (times - 20.0).powi(2) / 20.0).sum::<f64>();
        freedom += seen.len() as f64 - 1.0;
    }
    assert!((excess - freedom).abs() < 4.0 * (2.0 * freedom).sqrt(), "{excess} for {freedom}");
}

#[test]
fn sliding_counts_equal_plain_search_on_any_graph() {
    let rng = &mut seeded(5);
    for _ in 0..150 {
        let cells = rng.random_range(3..=7);
        let mut edges: Vec<[usize; 2]> = (1..cells).map(|cell| [cell, cell + 1]).collect();
        for _ in 0..rng.random_range(0..3) {
            let from = rng.random_range(1..cells);
            edges.push([from, if from == 1 { cells } else { rng.random_range(from..cells) + 1 }]);
        }
        let kinds = rng.random_range(2..3 * cells);
        let mut tiles: Vec<String> = (1..cells).map(|tile| (tile % kinds).to_string()).collect();
        tiles.push("0".into());
        tiles.shuffle(rng);
        let solved = tiles.join(" ");
        let text = format!("solved = {solved:?}\n[slide]\nblank = \"0\"\nedges = {edges:?}");
        let puzzle = Puzzle::from_definition(&text).unwrap();
        if let Some(count) = count(&puzzle, puzzle.solved()) {
            assert_eq!(
                count,
                layers_from(&puzzle, puzzle.solved()).concat().len().into(),
                "{text}"
            );
        }
    }
}

#[test]
fn counts_huge_puzzles() {
    let factorial = |n: u32| (1..=n).map(BigUint::from).product::<BigUint>();
    for (name, states) in [
        ("pancake:1000", factorial(1000)),
        ("loopover:30x30", factorial(900)),
        ("loopover:9x9", factorial(81) / 2u8),
        ("lx:3000", factorial(3000)),
        ("slide:40x50", factorial(2000) / 2u8),
        // Reversing five is even, and keeps odd and even places apart.
        ("topspin:20,5", factorial(10).pow(2)),
    ] {
        let puzzle = Puzzle::builtin(name).unwrap();
        assert_eq!(count(&puzzle, puzzle.solved()), Some(states), "{name}");
    }
}

#[test]
fn names_the_two_pieces_that_cannot_swap() {
    let puzzle = Puzzle::from_definition("[moves]\na = [2, 3, 1, 4]\nb = [1, 3, 4, 2]").unwrap();
    let start = puzzle.parse_state("2 1 3 4").unwrap();
    let Verdict::Unsolvable(reason) = verdict(&puzzle, &start, puzzle.goal()) else { panic!() };
    assert!(reason.contains("2 (cell 1) and 1 (cell 2) would have to swap"), "{reason}");
    let open = puzzle.parse_goal("1 2 ? ?").unwrap();
    assert_eq!(verdict(&puzzle, &start, &open), Verdict::Solvable);
}
