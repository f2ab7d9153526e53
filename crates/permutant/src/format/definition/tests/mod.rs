mod errors;
mod files;
mod round_trip;

use crate::puzzle::setup::{NamedPiece, NamedWant};
use crate::puzzle::{Notation, Puzzle};

#[track_caller]
fn read(text: &str) -> Puzzle {
    Puzzle::from_definition(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// The solved state after `moves`, as labels with their orientations.
fn after(puzzle: &Puzzle, moves: &str) -> String {
    let state = puzzle.apply(puzzle.solved(), &puzzle.parse_moves(moves).unwrap()).unwrap();
    let word = |piece: &crate::puzzle::Piece| match (
        &puzzle.pieces().info(piece.label).name,
        piece.orientation,
    ) {
        (name, 0) => name.clone(),
        (name, turn) => format!("{name}^{turn}"),
    };
    state.pieces.iter().map(word).collect::<Vec<_>>().join(" ")
}

fn searched(puzzle: &Puzzle) -> String {
    puzzle.format_moves(&puzzle.search_moves())
}

#[test]
fn lists_and_cycles_go_the_documented_ways() {
    for form in ["[3, 1, 2]", "[2, 0, 1]", "'(1 2 3)'", "' (2,3, 1) '", "{ perm = [3, 1, 2] }"] {
        assert_eq!(after(&read(&format!("[moves]\nA = {form}")), "A"), "3 1 2", "{form}");
    }
}

#[test]
fn moves_keep_their_written_order() {
    let text =
        "[moves]\nz = '(1 2)'\nm.perm = '(2 3)'\nb = '(1 3)'\nm.cost = 4\n[moves.a]\nperm = '()'";
    assert_eq!(searched(&read(text)), "z m b a");
}

#[test]
fn the_cells_are_counted_from_whatever_shows_them() {
    for (text, cells) in [
        ("[moves]\nA = '(1 2)(7)'", 7),
        ("[moves]\nA = '(1 2)'\nB = [2, 1, 3, 4]", 4),
        ("layout = '1 2 / 3 . 4 5'\n[moves]\nA = '(1 2)'", 5),
        ("orientations = [2, 2, 1]\n[moves]\nA = '(1 2)'", 3),
        ("[slide]\nblank = 6\nedges = [[1, 6]]", 6),
    ] {
        assert_eq!(read(text).cells(), cells, "{text}");
    }
}

#[test]
fn rows_are_read_as_the_layout_draws_them() {
    let states =
        ["'a b c d'", "'a . b / d c'", "'a b/d c'", "'a.b/dc'", "'abcd'", "['a', 'b', 'c', 'd']"];
    for state in states {
        let text = format!(
            "solved = {state}\ngoals = [{state}, 'solved']\nlayout = '1 . 2 / 4 3'\n[moves]\nA = '()'"
        );
        let puzzle = read(&text);
        assert_eq!(after(&puzzle, ""), "a b c d", "{state}");
        let solved = ["a", "b", "c", "d"].map(|label| NamedWant::Piece(NamedPiece::upright(label)));
        assert_eq!(puzzle.setup().goals, [solved.clone(), solved], "{state}");
    }
}

#[test]
fn a_twist_belongs_to_the_cell_arrived_in() {
    for form in ["'(1 3^1 2)'", "{ perm = [2, 3, 1], twist = [0, 0, 1] }"] {
        let puzzle = read(&format!("orientations = 3\n[moves]\nA = {form}"));
        assert_eq!(after(&puzzle, "A"), "2 3 1^1");
    }
    let text =
        "solved = '-a b c^1'\norientations = [2, 2, 4]\npiece_orientations = { b = 1, c = 2 }";
    let puzzle = read(&format!("{text}\n[moves]\nA = {{ twist = [1, 1, 3] }}"));
    assert_eq!([after(&puzzle, ""), after(&puzzle, "A")], ["a^1 b c^1", "a b c"]);
}

#[test]
fn marks_are_part_of_a_label_where_nothing_turns() {
    let puzzle = read("solved = '-1 x^2'\n[moves]\nA = '(1 2)'");
    assert_eq!(puzzle.setup().solved, ["-1", "x^2"].map(NamedPiece::upright));
}

#[test]
fn forbidden_states_stop_a_move() {
    let puzzle = read("forbidden = [{ 1 = 2, 2 = '1' }]\n[moves]\nA = '(1 2)'\nB = '(2 3)'");
    assert_eq!(after(&puzzle, "B A"), "3 1 2");
    assert!(puzzle.apply(puzzle.solved(), &puzzle.parse_moves("A").unwrap()).is_err());
}

#[test]
fn search_may_use_fewer_moves_than_scrambles() {
    let moves = "[moves]\nA = '(1 2 3 4)'\nB = '(1 2)'\ny = { perm = '(1 3)', searched = false }";
    assert_eq!(searched(&read(&format!("closure = 'powers'\n{moves}"))), "A A2 A' B");
    let narrowed = read(&format!("closure = 'inverses'\nsearch_moves = ['A']\n{moves}"));
    assert_eq!([searched(&narrowed), after(&narrowed, "y B")], ["A A'", "2 3 1 4"]);
}

#[test]
fn a_board_may_have_its_own_notation_and_further_moves() {
    let puzzle =
        read("solved = '1 2 / 3 .'\n[moves]\nX = '(1 2)'\n[slide]\nblank = '.'\nnotation = 'tile'");
    assert_eq!(puzzle.notation(), Some(Notation::Tile));
    assert_eq!([searched(&puzzle), after(&puzzle, "X R")], ["X D L R U", "2 1 . 3"]);
}

#[test]
fn thousands_of_cells_load() {
    let cells = 6534;
    let shift =
        |by: usize| format!("m{by} = {:?}\n", Vec::from_iter((0..cells).map(|c| (c + by) % cells)));
    let puzzle = read(&format!("[moves]\n{}", (1..=10).map(shift).collect::<String>()));
    assert_eq!((puzzle.cells(), puzzle.search_moves().len()), (cells, 10));
    assert!(after(&puzzle, "m10").starts_with("11 12 "));
}
