use std::num::NonZeroUsize;

use rand::Rng;
use rand::seq::IndexedRandom;

use super::*;
use crate::options::{Options, Wanted};
use crate::perm::{Change, Transform};
use crate::puzzle::setup::{Generator, NamedPiece, Setup};
use crate::puzzle::{Closure, State};
use crate::search::run_alone;
use crate::testing::{Case, Reference, random_goal, random_state, seeded};

/// Its orbits are small tori, which each move shifts and twists as a whole.
fn commuting_case(seed: u64) -> Case {
    let (rng, mut setup) = (&mut seeded(seed), Setup::default());
    let kinds = [
        [1, 1, 2],
        [1, 1, 3],
        [1, 1, 4],
        [1, 1, 6],
        [2, 1, 1],
        [2, 1, 2],
        [3, 1, 1],
        [2, 2, 1],
        [4, 1, 1],
        [2, 3, 1],
    ];
    let orbits = Vec::from_iter((0..rng.random_range(1..=4)).map(|_| *kinds.choose(rng).unwrap()));
    for &[rows, columns, turns] in &orbits {
        let (first, labels) = (setup.solved.len(), *[1, 2, 9, 9].choose(rng).unwrap());
        setup
            .solved
            .extend((0..rows * columns).map(|cell| NamedPiece::upright(first + cell % labels)));
        setup.orientations.resize(setup.solved.len(), turns as u8);
    }
    let is_costly = rng.random_bool(0.4);
    for number in 0..rng.random_range(1..=6) {
        let (mut changes, mut first) = (Vec::new(), 0);
        for &[rows, columns, turns] in &orbits {
            let [down, right, twist] = if rng.random_bool(0.6) {
                [rows, columns, turns].map(|end| rng.random_range(0..end))
            } else {
                [0; 3]
            };
            let to = |cell: usize| {
                first + (cell / columns + down) % rows * columns + (cell + right) % columns
            };
            changes.extend((0..rows * columns).map(|cell| Change {
                from: first + cell,
                to: to(cell),
                twist: twist as u8,
            }));
            first += rows * columns;
        }
        let generator =
            Generator::new(format!("m{number}x"), Transform::from_changes(changes).unwrap());
        setup.generators.push(Generator {
            cost: if is_costly { rng.random_range(1..=4) } else { 1 },
            ..generator
        });
    }
    setup.closure = *[Closure::None, Closure::Inverses, Closure::Powers].choose(rng).unwrap();
    let puzzle = Puzzle::new(setup).unwrap();
    Case { start: random_state(rng, &puzzle), goal: random_goal(rng, &puzzle), puzzle }
}

fn solve(puzzle: &Puzzle, start: &State, goal: &Goal, options: Options) -> Option<Finding> {
    let engine = Linear::new(puzzle, &Context::new(options).into());
    let query = Query::new(start, goal, engine.context.deadline());
    run_alone(&mut *engine.start(query).ok()?, query.deadline, 0)
}

#[test]
fn agrees_with_plain_search() {
    let (mut solved, mut unsolvable) = (0, 0);
    for seed in 0..3000 {
        let Case { puzzle, start, goal } =
            if seed % 3 == 0 { Case::random(seed) } else { commuting_case(seed) };
        let (wanted, most) = if seed % 2 == 0 { (Wanted::First, 1) } else { (Wanted::All, 12) };
        let options = Options { wanted, limit: NonZeroUsize::new(12), ..Options::default() };
        let Some(finding) =
            (!goal.accepts(&start)).then(|| solve(&puzzle, &start, &goal, options)).flatten()
        else {
            continue;
        };
        let expected = Reference::new(&puzzle, &start, &goal).solutions(most);
        if expected.is_empty() {
            assert!(matches!(finding, Finding::Unsolvable(_)), "seed {seed}");
            unsolvable += 1;
        } else {
            assert_eq!(finding, Finding::Solved(expected), "seed {seed}");
            solved += 1;
        }
    }
    assert!(solved > 700 && unsolvable > 50, "{solved} {unsolvable}");
}

/// The presses that turn all lights of an n by n board off are OEIS A075464.
#[test]
fn a_board_of_lights_that_are_all_on_takes_the_published_presses() {
    for (side, presses) in
        [(3, 5), (4, 4), (5, 15), (6, 28), (7, 33), (8, 40), (9, 25), (10, 44), (11, 55)]
    {
        let press = |cell: usize| {
            let is_near = |other: usize| {
                (cell / side).abs_diff(other / side) + (cell % side).abs_diff(other % side) < 2
            };
            format!(
                "p{cell}x = {{ twist = {:?} }}\n",
                Vec::from_iter((0..side * side).map(|other| u8::from(is_near(other))))
            )
        };
        let (solved, moves) =
            ("a ".repeat(side * side), String::from_iter((0..side * side).map(press)));
        let puzzle = Puzzle::from_definition(&format!(
            "solved = '{solved}'\norientations = 2\n[moves]\n{moves}"
        ))
        .unwrap();
        let mut start = puzzle.solved().clone();
        start.pieces.iter_mut().for_each(|piece| piece.orientation = 1);
        let Some(Finding::Solved(found)) =
            solve(&puzzle, &start, puzzle.goal(), Options::default())
        else {
            panic!("{side}")
        };
        assert_eq!(
            (found[0].len(), &puzzle.apply(&start, &found[0]).unwrap()),
            (presses, puzzle.solved())
        );
    }
}

#[test]
fn orbits_and_orders_past_the_limits_are_declined_before_they_are_listed() {
    let ring = |first: usize, cells: usize| {
        format!("({})", String::from_iter((first..first + cells).map(|cell| format!("{cell} "))))
    };
    let rings = String::from_iter((0..16).map(|number| ring(1 + 1000 * number, 1000)));
    let turned = format!(
        "orientations = 255\n[moves]\nA = '{}'\nB = {{ twist = {:?} }}",
        ring(1, 1000),
        [1; 1000]
    );
    for text in [format!("[moves]\nA = '{rings}'"), turned] {
        let puzzle = Puzzle::from_definition(&text).unwrap();
        assert!(Coordinates::new(&puzzle).unwrap_err().contains("too large"));
    }
    let powers =
        Puzzle::from_definition(&format!("closure = 'powers'\n[moves]\nA = '{}'", ring(1, 500)))
            .unwrap();
    assert_eq!(Coordinates::new(&powers).unwrap().axes.len(), 1);
}
