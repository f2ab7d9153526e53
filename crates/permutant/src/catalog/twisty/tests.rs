use std::path::PathBuf;

use crate::puzzle::{Metric, Puzzle};
use crate::{Input, InputOptions, InputReader};
use crate::{Options, Origin, Solver, Status};

fn builtin(name: &str) -> Puzzle {
    Puzzle::builtin(name).unwrap()
}

fn after(puzzle: &Puzzle, moves: &str) -> String {
    let state = puzzle.parse_state(&format!("moves:{moves}")).unwrap();
    puzzle.format_state(&state).replace(' ', "")
}

fn counts(puzzle: &Puzzle, depth: u64) -> Vec<u64> {
    let options = Options { max_depth: Some(depth), ..Options::default() };
    puzzle.explore(Origin::From(puzzle.solved()), 0, &options).unwrap().counts
}

fn solution(puzzle: &Puzzle, scramble: &str) -> Option<String> {
    let start = puzzle.parse_state(&format!("moves:{scramble}")).unwrap();
    let options = Options { wanted: crate::Wanted::First, ..Options::default() };
    let outcome = Solver::new(puzzle, options).solve(&start, puzzle.goal()).unwrap();
    assert!(matches!(outcome.status, Status::Optimal | Status::Unsolvable));
    outcome.moves().map(|moves| puzzle.format_moves(moves))
}

const SUPERFLIP: &str = "UBULURUFURURFRBRDRFUFLFRFDFDFDLDRDBDLULBLFLDLBUBRBLBDB";

#[test]
fn stickers_are_in_kociembas_order() {
    let cube = builtin("cube:3");
    assert_eq!(after(&cube, "R"), "UUFUUFUUFRRRRRRRRRFFDFFDFFDDDBDDBDDBLLLLLLLLLUBBUBBUBB");
    assert_eq!(after(&cube, "U"), "UUUUUUUUUBBBRRRRRRRRRFFFFFFDDDDDDDDDFFFLLLLLLLLLBBBBBB");
    assert_eq!(after(&cube, "U R2 F B R B2 R U2 L B2 R U' D' R2 F R' L B2 U2 F2"), SUPERFLIP);
    // The example of the Python package `kociemba`, with the solution that it prints.
    let state = cube.parse_state("DRLUUBFBRBLURRLRUBLRDDFDLFUFUFFDBRDUBRUFLLFDDBFLUBLRBD").unwrap();
    let moves = cube.parse_moves("D2 R' D' F2 B D R2 D2 R' F2 D' F2 U' B2 L2 U2 D R2 U").unwrap();
    assert_eq!(&cube.apply(&state, &moves).unwrap(), cube.solved());
}

#[test]
fn known_sequences_have_their_orders() {
    for (name, moves, order) in [
        ("cube:3", "R U", 105),
        ("cube:3", "R U'", 63),
        ("cube:3", "R U2 D' B D'", 1260),
        ("cube:3", "R y", 1260),
        ("cube:2", "R U", 15),
        ("pyraminx", "R' L R L'", 3),
        ("skewb", "R' L R L'", 6),
        ("pyraminx:tips", "U u", 3),
        ("megaminx", "R U", 63),
        ("megaminx", "R++ D-- U'", 2730),
        ("fto", "R BR' BL D", 180),
        ("square-1", "(1,0) / (-3,3) / (-1,0)", 4),
    ] {
        let puzzle = builtin(name);
        let moves = puzzle.parse_moves(moves).unwrap();
        let next = |state: &_| puzzle.apply(state, &moves).ok();
        let mut states = std::iter::successors(next(puzzle.solved()), next);
        assert_eq!(states.position(|state| state == *puzzle.solved()), Some(order - 1), "{name}");
    }
}

#[test]
fn the_small_puzzles_turn_clockwise_about_the_wca_corners() {
    assert_eq!(after(&builtin("pyraminx"), "U"), "RRRFFFFFFLLLLLLRRRDDDDDD");
    assert_eq!(after(&builtin("pyraminx"), "R"), "FFDFDDLLLLLLFRRFFRDRRDDR");
    assert_eq!(after(&builtin("skewb"), "R"), "UFUUURDDDDFFFFLDBBBBLLLULRBRRR");
    assert!(builtin("pyraminx").parse_moves("u").is_err());
}

/// The counts are those of Jaap Scherphuis's puzzle pages, and of cube20.org.
#[test]
fn states_by_distance_are_the_published_ones() {
    let quarters = |name| builtin(name).with_metric(Metric::Quarter).unwrap();
    assert_eq!(counts(&builtin("cube:2"), 6), [1, 9, 54, 321, 1847, 9992, 50136]);
    assert_eq!(counts(&quarters("cube:2"), 7), [1, 6, 27, 120, 534, 2256, 8969, 33058]);
    assert_eq!(counts(&builtin("cube:3"), 4), [1, 18, 243, 3240, 43239]);
    assert_eq!(counts(&quarters("cube:3"), 4), [1, 12, 114, 1068, 10011]);
    assert_eq!(counts(&builtin("skewb"), 6), [1, 8, 48, 288, 1728, 10248, 59304]);
    let pyraminx = [1, 8, 48, 288, 1728, 9896, 51808, 220111, 480467, 166276, 2457, 32];
    assert_eq!(counts(&builtin("pyraminx"), 11), pyraminx);
}

/// The FTO has 12 times its published count, as its face turns can leave it facing 12 ways.
#[test]
fn the_numbers_of_states_are_the_published_ones() {
    for (name, states) in [
        ("pyraminx:tips", "75582720"),
        ("fto", "376897600550338560000000"),
        ("megaminx", "100669616553523347122516032313645505168688116411019768627200000000000"),
    ] {
        let puzzle = builtin(name);
        let info = puzzle.info(puzzle.solved(), &Options::default()).unwrap();
        assert_eq!(info.states.unwrap(), states, "{name}");
    }
}

#[test]
fn competition_scrambles_are_read_as_they_are() {
    for (name, spelling, plain) in [
        ("megaminx", "R++ D-- U'\nR-- D++ U", "R++D--U'R--D++U"),
        ("megaminx", "D++ R--", "Dv2 U2 Lv2 L2'"),
        ("fto", "Rw", "Rv BL"),
        ("pyraminx:tips", "u l' r b", "b r l2 u"),
        ("square-1", "(1, 0) / ( -3 , 3 ) /", "(1,0)/(-3,3)/"),
        ("square-1", "(0,0)/(-6,−3) / (15, 0) // so far", "/ (6,-3) / (3,0)"),
        ("square-1", "(1,0)/(3,0) (/ (3,0))'", "(1,0)"),
    ] {
        let puzzle = builtin(name);
        assert_eq!(after(&puzzle, spelling), after(&puzzle, plain), "{name} {spelling}");
    }
    let square = builtin("square-1");
    assert_eq!(
        square.parse_moves(&square.format_moves(&square.search_moves())),
        Ok(square.search_moves())
    );
    for (text, message) in [
        ("(2,0) /", "forbidden state"),
        ("/ (1,0)", "forbidden state"),
        ("(1,0)//(3,0)", "a comment, or two moves"),
        ("(1,0)//", "a comment, or two moves"),
        ("(1,0,0)", "no move 1"),
        ("(99999999999,0)", "no move 9"),
    ] {
        let error = square.apply_text(square.solved(), text).unwrap_err().to_string();
        assert!(error.contains(message), "{text}: {error}");
    }
}

#[test]
fn definitions_and_states_read_back() {
    for (name, moves) in [
        ("megaminx", "R++ D-- U' FR2"),
        ("fto", "R BR' BL D T"),
        ("pyraminx:tips", "U l' R b"),
        ("square-1", "(1,0)/(-3,3)/(-1,0)/"),
        ("lights-out:3x4", "r1c1 r2c3"),
    ] {
        let puzzle = builtin(name);
        let copy = Puzzle::from_definition(&puzzle.export(crate::Format::Toml).unwrap()).unwrap();
        assert_eq!(copy.setup(), puzzle.setup(), "{name}");
        let state = puzzle.apply_text(puzzle.solved(), moves).unwrap();
        for text in [puzzle.format_state(&state), puzzle.draw_state(&state)] {
            assert_eq!(copy.parse_state(&text).as_ref(), Ok(&state), "{text}");
        }
    }
}

#[test]
fn every_spelling_of_a_turn_moves_its_layers() {
    for (name, spelling, plain) in [
        ("cube:2", "Rw", "R L'"),
        ("cube:2", "x y z", "R L' U D' F B'"),
        ("cube:3", "U1 R2 F3 D2'", "U R2 F' D2"),
        ("cube:3", "R2U2rF'", "R2 U2 Rw F'"),
        ("cube:3", "Rw", "x L"),
        ("cube:3", "M", "x' R L'"),
        ("cube:3", "E", "y' U D'"),
        ("cube:3", "S", "z F' B"),
        ("cube:3", "2R 3R 3Rw' 1-2u2", "M' L' x' Uw2"),
        ("cube:4", "2-3Rw", "2R 2L'"),
        ("cube:4", "3Fw2 3l'", "z2 B2 L' 2L' 2R"),
        ("cube:5", "3R 4R 5R", "M' 2L' L'"),
        ("cube:7", "[2-6Dw: 3r]", "y' U D' 3Rw y U' D"),
    ] {
        let cube = builtin(name);
        let scrambled = |moves| after(&cube, &format!("R U Fw D' L2 B {moves}"));
        assert_eq!(scrambled(spelling), scrambled(plain), "{name} {spelling}");
    }
    for word in ["5Rw", "0R", "3-2Rw", "M", "Rww", "2-R", "99999999999999999999999R"] {
        assert!(builtin("cube:4").parse_moves(word).is_err(), "{word}");
    }
}

#[test]
fn search_turns_the_outer_blocks() {
    let searched = |name| {
        let puzzle = builtin(name).with_closure(crate::Closure::None).unwrap();
        puzzle.format_moves(&puzzle.search_moves())
    };
    assert_eq!(searched("cube:2"), "U R F");
    assert_eq!(searched("cube:3x3x3"), "U R F D L B");
    assert_eq!(searched("cube:4"), "U R F D L B Uw Rw Fw");
    assert_eq!(searched("cube:5"), "U R F D L B Uw Rw Fw Dw Lw Bw");
}

#[test]
fn a_puzzle_is_solved_as_it_is_held_after_the_scramble() {
    for (name, scramble, answer) in [
        ("cube:3", "x y", ""),
        ("cube:3", "R y", "F'"),
        ("cube:3", "Rw", "L'"),
        ("cube:3", "M", "R' L"),
        ("cube:2", "D", "U'"),
        ("cube:4", "Lw U", "U' Rw'"),
        ("cube:20", "R 7Uw2", "7Uw2 R'"),
        ("pyraminx", "R y", "L'"),
        ("skewb", "x z", ""),
        ("pyraminx:tips", "R u y", "L' u'"),
        ("megaminx", "D++ F", "F' U2'"),
        ("fto", "BR T", "D'"),
        ("square-1", "(1,0)/(-3,3)/", "/ (3,-3) / (-1,0)"),
    ] {
        assert_eq!(solution(&builtin(name), scramble).unwrap(), answer, "{name} {scramble}");
    }
    let slices = builtin("cube:3").with_moves(&["M", "U"]).unwrap();
    assert_eq!(solution(&slices, "M U2 M'").unwrap(), "M U2 M'");
}

#[test]
fn a_half_turn_is_two_quarters() {
    let cube = builtin("cube:3").with_metric(Metric::Quarter).unwrap();
    assert_eq!(cube.format_moves(&cube.parse_moves("R2 (U2 F)' D3").unwrap()), "R R F' U' U' D'");
    assert_eq!(solution(&cube, "R2 U").unwrap(), "U' R R");
    let halves = cube.with_moves(&["R2", "U"]).unwrap();
    assert_eq!(halves.format_moves(&halves.search_moves()), "U U' R2");
    assert_eq!(halves.cost(&halves.parse_moves("R2 U2").unwrap()), 4);
}

#[test]
fn a_cube_may_be_typed_in_any_usual_way() {
    let cube = builtin("cube:3");
    let state = cube.parse_state(SUPERFLIP).unwrap();
    let groups = |size| SUPERFLIP.as_bytes().chunks(size).map(|g| str::from_utf8(g).unwrap());
    let joined = |size, between| groups(size).collect::<Vec<_>>().join(between);
    let net = cube.draw_state(&state);
    let bare_net = net.replace('.', " ");
    let packed_net = bare_net.replace(' ', "");
    let lines = [(54, ""), (1, " "), (1, ","), (3, " "), (9, " "), (9, "/"), (9, "\n")];
    for text in lines
        .map(|(size, between)| joined(size, between))
        .into_iter()
        .chain([net, bare_net, packed_net])
    {
        assert_eq!(cube.parse_state(&text).as_ref(), Ok(&state), "{text}");
        let twice = format!("{text}\n{text}\n");
        let inputs = InputReader::new(twice.as_bytes(), InputOptions::default()).inputs(&cube);
        let states: Vec<_> = inputs.collect();
        assert_eq!(states, [(); 2].map(|()| Ok(Input::State(state.clone()))), "{text}");
    }
    let masked = cube.parse_goal(&format!("UBULURUFU{}", "?".repeat(45))).unwrap();
    assert!(masked.accepts(&state) && !masked.accepts(cube.solved()));
}

#[test]
fn the_start_of_a_shortest_scramble_is_shortest() {
    let Some(data) = std::env::var_os("PERMUTANT_TEST_DATA").map(PathBuf::from) else {
        return eprintln!("skipped: PERMUTANT_TEST_DATA is not set");
    };
    let table = std::fs::read_to_string(data.join("cube_scrambles.tsv")).unwrap();
    let cube = builtin("cube:3");
    let mut solved = 0;
    for row in table.lines().filter(|row| !row.starts_with('#')) {
        let (length, scramble) = row.split_once('\t').unwrap();
        let moves: Vec<_> = scramble.split(' ').collect();
        if length.parse() == Ok(moves.len()) {
            let answer = solution(&cube, &moves[..7].join(" ")).unwrap();
            assert_eq!(answer.split(' ').count(), 7, "{row}");
            solved += 1;
        }
    }
    assert!(solved > 0);
}
