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
    let only_rotation = load("a.tws", "Set P 2 1\nSolved\nEnd\nMove x\nP\n2 1\nEnd").unwrap_err();
    assert!(only_rotation.help().unwrap().contains("rotations"));
}

#[test]
fn every_kind_of_scramble_is_read() {
    let puzzle = load("a.tws", WHEELS).unwrap();
    let found = problems(inputs(&puzzle, SCRAMBLES.replace('\n', "\r")));
    let ids = Vec::from_iter(found.iter().map(|problem| problem.id.as_deref()));
    assert_eq!(ids, [Some("one"), Some("two"), Some("three"), Some("four"), None]);
    assert!(found.iter().all(|problem| problem.state == after(&puzzle, "A")));
    assert_eq!(found.iter().filter(|problem| problem.continues).count(), 4);
    assert_eq!(puzzle.parse_state("CPOS 240613"), Ok(after(&puzzle, "A")));
    assert_fault(&puzzle.parse_state(SCRAMBLES).unwrap_err(), 9, "only one");
}

#[test]
fn a_bad_scramble_spoils_no_other() {
    let puzzle = load("a.tws", WHEELS).unwrap();
    let text =
        SCRAMBLES.replacen("End\n", "\n", 1).replace("left'", "right").replace("1 2\n", "? 2\n");
    let found = inputs(&puzzle, text + "Scrumble\nCPOS 240613");
    let faults = Vec::from_iter(found.iter().filter_map(|input| input.as_ref().err()));
    assert_eq!((found.len(), faults.len(), faults[0].id()), (6, 4, Some("one")));
    assert_fault(faults[0], 2, "never ended");
    assert_fault(faults[1], 11, "HUB.5 is left open");
    assert_fault(faults[2], 25, "no move right");
    assert_fault(faults[3], 28, "Scrumble is no keyword");
}
