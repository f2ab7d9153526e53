use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::perm::Transform;
use crate::puzzle::setup::Generator;
use crate::{Closure, Puzzle};

fn builtin(name: &str) -> Puzzle {
    Puzzle::builtin(name).unwrap()
}

/// A ring of 50, on which each named move shifts by a different amount, and has an inverse.
fn named(names: &[&str]) -> Puzzle {
    let shift = |(name, by): (&&str, usize)| {
        let sources: Vec<_> = (0..50).map(|cell| (cell + by) % 50).collect();
        Generator::new(*name, Transform::from_sources(&sources, &[]).unwrap())
    };
    let generators = names.iter().zip([1, 7, 11, 13, 17, 19]).map(shift).collect();
    let puzzle = builtin("lrx:50").edited(|setup| setup.generators = generators).unwrap();
    puzzle.with_closure(Closure::Inverses).unwrap()
}

#[track_caller]
fn reads(puzzle: &Puzzle, text: &str, expected: &str) {
    assert_eq!(puzzle.format_moves(&puzzle.parse_moves(text).unwrap()), expected, "{text}");
}

#[track_caller]
fn refuses(puzzle: &Puzzle, text: &str, message: &str, column: usize) {
    let error = puzzle.parse_moves(text).unwrap_err();
    assert!(error.to_string().contains(message), "{error}");
    assert_eq!(error.place().unwrap().column, column, "{error}");
}

#[test]
fn separators_and_comments() {
    let puzzle = builtin("magic-square");
    for text in ["BCA", "B,C, A", "B.C.A", "\u{feff}B\u{a0}C\r\nA\n", "B// D\rCA // D", "(B)(C,A)"]
    {
        reads(&puzzle, text, "B C A");
    }
    reads(&puzzle, " // nothing", "");
}

#[test]
fn sliding_letters_alone_may_be_lower_case() {
    let board = builtin("slide:3x3");
    reads(&board, "urddr", "U R D D R");
    reads(&board, "DLU2L", "D L U U L");
    reads(&board, "U' -L D2'", "D R U U");
    refuses(&builtin("lrx:5"), "L r", "no move r; its moves are L R X", 3);
}

#[test]
fn an_inverse_must_be_a_move() {
    let puzzle = builtin("magic-square");
    reads(&puzzle, "A' -D", "A D");
    reads(&builtin("loopover:3x3"), "R1' -D2 L3’", "L1 U2 R3");
    refuses(&puzzle, "AB'", "no move that undoes B", 2);
    refuses(&puzzle, "[A, D C]", "no move that undoes C", 7);
    reads(&puzzle, "[A: C]", "A C A");
}

#[test]
fn an_amount_is_one_move_where_the_puzzle_has_it() {
    let puzzle = builtin("magic-square");
    reads(&puzzle, "B3 C1", "B B B C");
    reads(&puzzle.with_closure(Closure::Inverses).unwrap(), "B2 B3 B2'", "B B B' B' B'");
    reads(&puzzle.with_closure(Closure::Powers).unwrap(), "B2C3B2'B'2B5", "B2 C' B2 B2 B");
    refuses(&puzzle, "B0", "no move B0", 1);
}

#[test]
fn brackets() {
    let puzzle = named(&["A", "B", "C"]);
    reads(&puzzle, "(A B)3", "A B A B A B");
    reads(&puzzle, "(A B)2' -(A C)", "B' A' B' A' C' A'");
    reads(&puzzle, "[A, B]", "A B A' B'");
    reads(&puzzle, "[A, B]'", "B A B' A'");
    reads(&puzzle, "[(A, B): [B, C]]", "A B B C B' C' B' A'");
    refuses(&puzzle, "A (B", "never closed", 3);
    refuses(&puzzle, "A B)", "`)` is out of place", 4);
    refuses(&puzzle, "[A B]", "`]` is out of place", 5);
    refuses(&puzzle, "[A, B, C]", "`,` is out of place", 6);
}

#[test]
fn an_exact_name_wins_and_other_double_readings_are_refused() {
    let puzzle = named(&["f1", "f12", "A", "B", "AB", "2B"]);
    reads(&puzzle, "f12.-f1.-f12 AB f12f1", "f12 f1' f12' AB f12 f1");
    refuses(&puzzle, "f13", "no move f13", 1);
    refuses(&puzzle, "A ABA", "more than one way", 3);
    refuses(&puzzle, "A2B", "more than one way", 1);
    refuses(&puzzle, "(A)2B", "may be an amount", 4);
    refuses(&puzzle, "AAXA", "no move fits at XA", 3);
    refuses(&builtin("pancake:9"), "R23", "no move R23", 1);
}

#[test]
fn names_may_hold_punctuation() {
    let puzzle = named(&["a.b", "a", "/", "(x)", "-é", "[:"]);
    let moves = puzzle.search_moves();
    assert_eq!(puzzle.parse_moves(&puzzle.format_moves(&moves)).unwrap(), moves);
    reads(&puzzle, "(a.b /)2", "a.b / a.b /");
    reads(&puzzle, "/2 // /", "/ /");
    assert!(named(&["(1,2)", "/"]).parse_moves("(1,14)").is_err());
}

#[test]
fn limits_hold() {
    let puzzle = builtin("slide:3x3");
    refuses(&puzzle, "D U100000000", "too long", 3);
    refuses(&puzzle, "((U D)999999999999999999)999999999999999999", "too long", 2);
    refuses(&puzzle, &"(".repeat(100_000), "nested too deeply", 65);
    // The 25th commutator from the inside is the first past the limit: 3 * 2^25 - 2 moves.
    refuses(&puzzle, &format!("{}U{}", "[".repeat(60), ",D]".repeat(60)), "too long", 36);
    reads(&puzzle, &format!("{}{}", "[".repeat(60), ",]".repeat(60)), "");
    assert_eq!(puzzle.parse_moves(&"ULD2R".repeat(100_000)).unwrap().len(), 500_000);
}

#[test]
fn any_text_is_read_or_refused_with_a_place() {
    let puzzle = named(&["A", "AB", "é", "2B"]);
    let marks: Vec<char> = "AABé20'’-()[],:./ \n".chars().collect();
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..20_000 {
        let length = rng.random_range(0..7);
        let text: String = (0..length).map(|_| marks.choose(&mut rng).unwrap()).collect();
        match puzzle.parse_moves(&text) {
            Ok(moves) if moves.len() > 100 => {}
            Ok(moves) => assert_eq!(puzzle.parse_moves(&puzzle.format_moves(&moves)), Ok(moves)),
            Err(error) => assert!(error.place().is_some(), "{text}"),
        }
    }
}

#[test]
fn the_length_that_a_solver_prints_is_no_move() {
    let cube = builtin("cube:3");
    for note in ["(2f)", "(2f*)", "(19f*)", "(2q)", "(2f, 2q*)", "(2 HTM) // two"] {
        reads(&cube, &format!("U3 . R3 {note}"), "U' R'");
    }
    reads(&cube, "(2f) U", "Fw U");
    refuses(&cube, "U R F (2f)", "a move, or a length", 7);
}

#[test]
fn a_group_may_be_repeated_with_a_times_sign() {
    let cube = builtin("cube:3");
    for times in ["x3", "×3", " × 3", "*3", "^(3)", "^{3}"] {
        reads(&cube, &format!("(R U){times}"), "R U R U R U");
    }
    reads(&cube, "(R) x4 (U) x2 (F)x", "R R R R U x2 F x");
    reads(&builtin("lrx:4"), "(L X)x2", "L X L X");
    refuses(&cube, "(R U)x2", "may repeat the group, or be a move", 6);
    refuses(&named(&["A", "x"]), "(A)x6", "may repeat the group, or be a move", 4);
}

#[test]
fn a_digit_between_moves_may_be_an_amount_or_a_layer() {
    for word in ["y3Rw", "U2r", "R3R", "y2-3Rw"] {
        assert!(builtin("cube:4").parse_moves(word).is_err(), "{word}");
    }
    refuses(&builtin("cube:4"), "y3Rw", "y3 Rw and y 3Rw", 1);
    reads(&builtin("cube:4"), "y5Rw y2x", "y Rw y2 x");
    reads(&builtin("cube:3"), "R2UF2r", "R2 U F2 r");
}

#[test]
fn a_list_of_moves_may_have_brackets_and_names_with_commas() {
    let puzzle = named(&["A", "B", "R[0,1]", "0,1"]).with_closure(Closure::None).unwrap();
    for (list, names) in [("<A, B>", "A B"), ("R[0,1],A", "A R[0,1]"), ("<0,1,B>", "B 0,1")] {
        let moves = puzzle.with_listed_moves(list).unwrap().search_moves();
        assert_eq!(puzzle.format_moves(&moves), names);
    }
    assert!(["<>", "A,C"].iter().all(|list| puzzle.with_listed_moves(list).is_err()));
}
