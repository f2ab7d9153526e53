use crate::{Metric, Notation, Options, Origin, Puzzle, Solver, Wanted};

fn read(text: &str) -> Puzzle {
    Puzzle::from_definition(text).unwrap()
}

/// The state that the moves make of the solved one, or why they cannot.
fn after(puzzle: &Puzzle, moves: &str) -> String {
    let end = puzzle.apply(puzzle.solved(), &puzzle.parse_moves(moves).unwrap());
    end.map_or_else(|error| error.to_string(), |state| puzzle.format_state(&state))
}

fn solutions(puzzle: &Puzzle, state: &str) -> Vec<String> {
    let solver = Solver::new(puzzle, Options { wanted: Wanted::All, ..Options::default() });
    let outcome = solver.solve(&puzzle.parse_state(state).unwrap(), puzzle.goal()).unwrap();
    outcome.solutions.iter().map(|moves| puzzle.format_moves(moves)).collect()
}

fn counts(puzzle: &Puzzle) -> Vec<u64> {
    puzzle.explore(Origin::From(puzzle.solved()), 0, &Options::default()).unwrap().counts
}

#[test]
fn a_block_moves_whole_and_a_twist_is_a_move() {
    let puzzle = read(
        "orientations = 2\nblocks = [[1, 2]]\n\
         [moves]\nA = '(1 3)(2 4)'\nB = '(2 3)'\nT = '(1^1)'\nW = '(1^1)(2^1)'",
    );
    assert_eq!(after(&puzzle, "W A T"), "-3 4 -1 -2");
    assert!(after(&puzzle, "A B").ends_with("it would split a block of pieces"));
    assert!(after(&puzzle, "T").contains("split"));
    assert_eq!(solutions(&puzzle, "-3 4 1 2"), ["T A"]);
    assert_eq!(solutions(&puzzle, "-1 2 3 4"), [""; 0]);
    assert!(puzzle.with_labels_of(&["a a b b"], Some("a b a b")).is_err());
}

#[test]
fn a_barred_move_may_need_a_detour() {
    let moves = "[moves]\nA = '(1 2 3)'\nB = '(4 5)'\nI = '()'";
    let puzzle = read(&format!("forbidden_groups = [['A', 'B']]\n{moves}"));
    assert_eq!(after(&puzzle, "A A"), "move 2 (A) cannot be made: it may not follow A");
    assert_eq!(solutions(&puzzle, "3 1 2 4 5"), ["A I A"]);
    assert_eq!(counts(&puzzle), [1, 2, 0, 2, 0, 1]);

    let puzzle = read(&format!("forbidden_pairs = [['A', 'B']]\n{moves}"));
    assert_eq!(solutions(&puzzle, "2 3 1 5 4"), ["B A"]);
    assert!(!puzzle.capabilities().is_group && read(moves).capabilities().is_group);
}

#[test]
fn a_line_of_tiles_is_one_move() {
    let board = Puzzle::builtin("slide:3x4").unwrap().with_metric(Metric::Multi).unwrap();
    assert_eq!(board.format_moves(&board.search_moves()), "D D2 L L2 L3 R R2 R3 U U2");
    assert_eq!(board.format_moves(&board.parse_moves("l3U2rr D2'").unwrap()), "L3 U2 R R U2");
    assert_eq!(after(&board, "L3 U2"), "0 2 3 4 1 6 7 8 5 9 10 11");
    assert!(after(&board, "L L3").contains("fewer tiles"));
    assert_eq!(solutions(&board, "moves:L L L U U"), ["D2 R3"]);
    assert_eq!(solutions(&board.with_notation(Notation::Tile).unwrap(), "moves:R3"), ["L3"]);
    let sideways = board.with_moves(&["L", "R2"]).unwrap();
    assert_eq!(sideways.format_moves(&sideways.search_moves()), "L L2 L3 R2");

    let swapped = board.parse_state("2 1 3 4 5 6 7 8 9 10 11 0").unwrap();
    let solver = Solver::new(&board, Options::default());
    assert_eq!(solver.solvable(&swapped, board.goal()), Ok(Some(false)));
}

/// The 3x3 is Hoey's (OEIS A087725), and the others are from slidy-cli's tables.
#[test]
fn diameters_by_lines_are_the_published_ones() {
    for (shape, diameter, farthest) in
        [("2x2", 6, 1), ("3x2", 20, 1), ("2x4", 25, 8), ("3x3", 24, 1)]
    {
        let board = Puzzle::builtin(&format!("slide:{shape}")).unwrap();
        let counts = counts(&board.with_metric(Metric::Multi).unwrap());
        assert_eq!((counts.len() - 1, counts[diameter]), (diameter, farthest), "{shape}");
    }
}

#[test]
fn a_metric_must_suit_the_puzzle() {
    let two_blanks = read("solved = '1 0 / 0 2'\n[slide]");
    for (puzzle, metric, help) in [
        (Puzzle::builtin("slide:2x2").unwrap(), Metric::Half, "use `single` or `multi`"),
        (Puzzle::builtin("cube:2").unwrap(), Metric::Multi, "use `half` or `quarter`"),
        (Puzzle::builtin("lrx:4").unwrap(), Metric::Quarter, "leave the metric out"),
        (two_blanks, Metric::Multi, "use `single`"),
    ] {
        assert!(puzzle.with_metric(metric).unwrap_err().help().unwrap().starts_with(help));
    }
}

#[test]
fn any_power_is_counted_in_quarters() {
    let puzzle = read("closure = 'powers'\nmetric = 'quarter'\n[moves]\nf1 = '(1 2 3 4 5 6 7)'");
    assert_eq!(counts(&puzzle), [1, 2, 2, 2]);
    assert_eq!(puzzle.format_moves(&puzzle.parse_moves("f12 f13'").unwrap()), "f1 f1 f1' f1' f1'");
    assert_eq!(counts(&puzzle.with_metric(Metric::Half).unwrap()), [1, 6]);
}
