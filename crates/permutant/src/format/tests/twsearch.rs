use super::*;
use crate::testing::layers_from;

pub const WHEELS: &str = "\
# Two wheels that share a rim piece
Name Wheels
Set RIM 4 2
Set HUB 2 3

Solved
HUB
5 9
0 ?
End

Move A   # the left wheel
RIM
2 3 1 4
HUB
1 2
1 0
End
MoveSequence B x A x
MoveAlias left A
MoveTransformation x
RIM
3 1 2 0
1 0 0 1
HUB
1 0
End
Illegal RIM 4 1
";

pub const SCRAMBLES: &str = "\
# The same state, five times
Scramble one
RIM
2 3 1 4
HUB
5 9
1 ?
End
ScrambleState two
HUB
4 8
1 2
RIM
1 2 0 3
End
StartState three
RIM
1 2 0 3
HUB
4 8
1 0
End
ScrambleAlg four
  A2,
  left' A2' A2
End
CPOS 240613
";

#[test]
fn twists_are_indexed_as_each_keyword_says() {
    let head = "Set P 3 2\nSolved\nEnd\n";
    let by_source = load("a.tws", format!("{head}Move M\nP\n2 3 1\n1 0 0\nEnd")).unwrap();
    assert_eq!(shown(&by_source, "M"), "2 3 -1");
    let by_destination = load("a.tws", format!("{head}MoveTransformation M\nP\n1 2 0\n1 0 0\nEnd"));
    assert_eq!(shown(&by_destination.unwrap(), "M"), "-2 3 1");
}

#[test]
fn every_keyword_is_read() {
    let puzzle = load("a.tws", WHEELS).unwrap();
    assert_eq!((puzzle.name(), &*searched(&puzzle)), ("Wheels", "A A' B B'"));
    assert_eq!(shown(&puzzle, "left"), "RIM.2 RIM.3 RIM.1 RIM.4 HUB.5^1 HUB.9");
    assert_eq!(shown(&puzzle, "B"), "RIM.1 RIM.3 -RIM.4 -RIM.2 HUB.5 HUB.9");
    let states = layers_from(&puzzle, puzzle.solved()).concat();
    assert!(states.iter().all(|state| !puzzle.format_state(state).contains("RIM.1 HUB")));
    let from_zero = load("a.tws", "Set P 3 1\nStartState\nP\n0 ? ?\nEnd\nMove M\nP\n2 3 1\nEnd");
    assert_eq!(shown(&from_zero.unwrap(), "M"), "255 255 1");
}

#[test]
fn illegal_counts_the_labels_in_order() {
    let text = "Set P 3 1\nSolved\nP\n20 7 20\nEnd\nMove M\nP\n2 3 1\nEnd\nIllegal P 1 1";
    let puzzle = load("a.tws", text).unwrap();
    assert!(puzzle.parse_state("7 20 20").is_err());
    assert_eq!(shown(&puzzle, "M'"), "20 20 7");
}

#[test]
fn faults_have_their_lines() {
    let deep = format!("{}A{}", "(".repeat(70), ")".repeat(70));
    assert_faults(
        "a.tws",
        WHEELS,
        &[
            ("2 3 1 4", "2 3 2 4", 14, "move A is no permutation of RIM: it lists 2 twice"),
            ("2 3 1 4", "1 2 0 3", 14, "it lists 0, which is not from 1 to 4"),
            ("2 3 1 4", "2 3 1", 14, "has 3 numbers, but RIM has 4"),
            ("1 0 0 1", "1 0 0 2", 24, "2 is no orientation of RIM"),
            ("1 0 0 1", "1 0 0 ?", 24, "a number is needed"),
            ("MoveAlias", "MoveAlais", 20, "MoveAlais is no keyword"),
            ("left A", "left right\nMoveAlias right left", 21, "left → right → left"),
            ("x A x", "x C x", 19, "no move C"),
            ("x A x", &deep, 19, "nested too deeply"),
            ("1 0\nEnd\nMoveS", "1 0\nMoveS", 12, "never ended"),
            ("HUB\n1 2", "HUBS\n1 2", 15, "no set HUBS"),
            ("Set HUB 2 3", "Set HUB 65532 3", 4, "has 65532 pieces"),
            ("Set HUB 2 3", "Set HUB 99999999999 3", 4, "99999999999 is too large"),
            ("Set HUB 2 3", "Set RIM 2 3", 4, "declared twice"),
            ("5 9", "5 5", 8, "only some pieces HUB.5"),
            ("RIM 4 1", "RIM 5 1", 28, "no slot 5"),
            ("RIM 4 1", "RIM 4 4", 28, "forbids the solved state"),
        ],
    );
}

#[test]
fn a_move_with_the_name_of_a_rotation_is_one_only_if_it_acts_as_one() {
    let ring = |others: &str| {
        let text = format!("Set P 3 1\nSolved\nEnd\nMove x\nP\n2 3 1\nEnd\n{others}");
        searched(&load("a.tws", text).unwrap())
    };
    let [a, b, c] = [("A", "2 1 3"), ("B", "1 3 2"), ("C", "3 2 1")]
        .map(|(name, list)| format!("Move {name}\nP\n{list}\nEnd\n"));
    assert_eq!(ring(""), "x x'");
    assert_eq!(ring(&format!("{a}{b}")), "x x' A B");
    assert_eq!(ring(&format!("{a}{b}{c}")), "A B C");
    // Files often list only some of a puzzle's turns.
    for (name, moves) in [("cube:3", &["R", "U"][..]), ("cube:2", &["R2"]), ("skewb", &["U"])] {
        let part = Puzzle::builtin(name).unwrap().with_moves(moves).unwrap();
        let copy = load("a.tws", part.export(crate::Format::Tws).unwrap()).unwrap();
        assert_eq!(searched(&copy), searched(&part));
    }
}
