use std::collections::HashMap;

use super::*;
use crate::analysis::Groupoid;
use crate::resources::{Budget, Control, Deadline};
use crate::testing::seeded;
use crate::{Options, Origin};

fn with_quota(test: impl FnOnce(&mut Quota<'_>)) {
    let control = Control::default();
    test(&mut Quota::new(u64::MAX, &Budget::new(None, &control), Deadline::new(&control, None)));
}

/// Each kind of rule, with identical and turned pieces.
const RULED: [&str; 4] = [
    "solved = 'a b c d e'\nforbidden = [{1 = 'c'}, {1 = 'd'}, {2 = 'a', 3 = 'b'}]\n[moves]\nA = '(1 2 3)'\nB = '(3 4 5)'",
    "solved = 'a a b c 0'\n[moves]\nA = { perm = '(1 5)', when = { 5 = '0' } }\nB = '(1 2 3 4)'",
    "solved = 'a b c d e f'\nblocks = [['a', 'b']]\n[moves]\nA = '(1 2 3 4)'\nB = '(3 4 5 6)'",
    "solved = 'a b c'\norientations = 3\nforbidden = [{1 = 'a^1'}]\n[moves]\nA = '(1 2^1)'\nB = '(2 3)'",
];

#[test]
fn a_groupoid_counts_and_draws_the_states_that_a_search_finds() {
    with_quota(|quota| {
        let (rng, mut solved) = (&mut seeded(1), 0);
        for text in RULED {
            let puzzle = Puzzle::from_definition(&format!("closure = 'inverses'\n{text}")).unwrap();
            let census = puzzle.explore(Origin::From(puzzle.solved()), 0, &Options::default());
            let states: u64 = census.unwrap().counts.iter().sum();
            let groupoid = Groupoid::new(&puzzle, puzzle.solved(), quota).unwrap();
            assert_eq!(groupoid.count(quota), Ok(states.into()), "{text}");
            let mut draws = HashMap::new();
            (0..200 * states).for_each(|_| *draws.entry(groupoid.draw(rng)).or_insert(0) += 1);
            assert_eq!(draws.len() as u64, states, "{text}");
            assert!(draws.values().all(|count| (130..270).contains(count)), "{text}");
            for (state, cells) in draws.keys().flat_map(|state| [(state, (0, 1)), (state, (1, 2))])
            {
                let mut other = state.clone();
                other.pieces.swap(cells.0, cells.1);
                assert_eq!(groupoid.contains(&other, quota), Ok(draws.contains_key(&other)));
            }

            let (start, best) = (&groupoid.draw(rng), &Best::new(&puzzle));
            let query = Query::new(start, puzzle.goal(), quota.deadline);
            if TwoPhase::default().solve(&puzzle, query, (best, true), quota).is_ok() {
                assert_eq!(&puzzle.apply(start, &best.take().unwrap()).unwrap(), puzzle.solved());
                solved += 1;
            }
        }
        assert_eq!(solved, 3);
        let one_way = Puzzle::from_definition(RULED[0]).unwrap();
        assert_eq!(Groupoid::new(&one_way, one_way.solved(), quota).err(), Some(Stop::Spent));
    });
}

#[test]
fn a_random_square_one_is_solved_either_way_in_few_moves() {
    with_quota(|quota| {
        let (puzzle, solver) = (Puzzle::builtin("square-1").unwrap(), TwoPhase::default());
        let groupoid = &solver.plan(&puzzle, quota).unwrap().groupoid;
        // Jaap Scherphuis's count of the twistable positions.
        assert_eq!(groupoid.edges.len(), 3678);
        assert_eq!(groupoid.count(quota), Ok(11_958_666_854_400u64.into()));
        let mut solve = |start: &State, goal: &State| {
            let (best, aim) = (&Best::new(&puzzle), &goal.into());
            solver.solve(&puzzle, Query::new(start, aim, quota.deadline), (best, false), quota)?;
            let moves = best.take().unwrap();
            assert_eq!(&puzzle.apply(start, &moves).unwrap(), goal);
            assert!(moves.len() <= 31, "{}", puzzle.format_moves(&moves));
            Ok(())
        };
        let rng = &mut seeded(1);
        for state in (0..3).map(|_| groupoid.draw(rng)) {
            assert_eq!(
                [solve(&state, puzzle.solved()), solve(puzzle.solved(), &state)],
                [Ok(()); 2]
            );
        }
        let mut torn = puzzle.solved().clone();
        torn.pieces.swap(1, 4);
        assert_eq!(solve(&torn, puzzle.solved()), Err(Stop::Spent));
        assert_eq!(groupoid.contains(&torn, quota), Ok(false));
    });
}
