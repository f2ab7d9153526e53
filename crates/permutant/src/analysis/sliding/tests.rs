use super::*;
use crate::analysis::Verdict;
use crate::testing::{layers_from, random_board, seeded, shuffled, shuffled_goal};

fn verdict(puzzle: &Puzzle, start: &str, goal: &str) -> Verdict {
    let (start, goal) = (puzzle.parse_state(start).unwrap(), puzzle.parse_goal(goal).unwrap());
    SlidingBoard::of(puzzle).unwrap().verdict(&start, &goal)
}

/// Compares the verdicts on many goals with plain search, and counts those left open.
fn compare(puzzle: &Puzzle, seed: u64) -> usize {
    let rng = &mut seeded(seed);
    let (board, start) = (SlidingBoard::of(puzzle).unwrap(), shuffled(rng, puzzle));
    let reached = layers_from(puzzle, &start).concat();
    let is_open = |_: &_| {
        let goal = shuffled_goal(rng, puzzle);
        let (verdict, truth) =
            (board.verdict(&start, &goal), reached.iter().any(|s| goal.accepts(s)));
        let is_right = verdict == Verdict::Unknown || (verdict == Verdict::Solvable) == truth;
        assert!(is_right, "{verdict:?} for {start:?} to {goal:?} on\n{}", puzzle.to_definition());
        verdict == Verdict::Unknown
    };
    (0..40).filter(is_open).count()
}

#[test]
fn one_blank_is_decided_exactly_on_any_graph() {
    for seed in 0..600 {
        assert_eq!(compare(&random_board(&mut seeded(seed), 7, 1), seed), 0);
    }
}

#[test]
fn several_blanks_are_never_misjudged_and_rectangles_are_decided() {
    for seed in 0..600 {
        let puzzle = random_board(&mut seeded(seed), 7, 2 + seed as usize % 2);
        let open = compare(&puzzle, seed);
        assert!(open == 0 || puzzle.layout().and_then(|layout| layout.rectangle()).is_none());
    }
}

#[test]
fn the_exception_to_wilsons_theorem_is_known() {
    let edges = "[[1, 2], [2, 3], [3, 4], [4, 5], [5, 6], [6, 1], [1, 7], [7, 4]]";
    let board = |solved| format!("solved = \"{solved}\"\n[slide]\nblank = \"0\"\nedges = {edges}");
    for solved in ["1 2 3 4 5 6 0", "1 1 3 4 5 6 0", "1 2 3 4 5 0 0"] {
        let puzzle = Puzzle::from_definition(&board(solved)).unwrap();
        (0..10).for_each(|seed| assert_eq!(compare(&puzzle, seed), 0));
    }
    let puzzle = Puzzle::from_definition(&board("1 2 3 4 5 6 0")).unwrap();
    assert_eq!(SlidingBoard::of(&puzzle).unwrap().most_states(), 840.0);
}

#[test]
fn reasons_name_the_obstacle() {
    let reason = |name, start| match verdict(&Puzzle::builtin(name).unwrap(), start, "solved") {
        Verdict::Unsolvable(reason) => reason,
        other => panic!("{other:?}"),
    };
    assert!(reason("slide:3x3", "2 1 3 4 5 6 7 8 0").contains("parity"));
    assert!(reason("slide:2x2", "2 1 3 0").contains("ring"));
    assert!(reason("slide:1x4", "2 3 1 0").contains("single line"));
}

#[test]
fn the_largest_board_is_decided_without_recursion() {
    let puzzle = Puzzle::builtin("slide:255x257").unwrap();
    assert_eq!(verdict(&puzzle, "moves:U L", "solved"), Verdict::Solvable);
}

#[test]
fn one_wildcard_mends_no_parity_unless_a_cell_is_open() {
    let puzzle = Puzzle::builtin("slide:3x3").unwrap();
    let start = puzzle.parse_state("2 1 3 4 5 6 7 8 0").unwrap();
    let is_unsolvable = |goal, wildcards| {
        let goal = puzzle.parse_goal(goal).unwrap().with_wildcards(wildcards);
        matches!(SlidingBoard::of(&puzzle).unwrap().verdict(&start, &goal), Verdict::Unsolvable(_))
    };
    assert!(is_unsolvable("solved", 1) && !is_unsolvable("solved", 2));
    assert!(is_unsolvable("? 2 3 4 5 6 7 8 0", 0) && !is_unsolvable("? 2 3 4 5 6 7 8 0", 1));
}
