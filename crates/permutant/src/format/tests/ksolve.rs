use super::*;

pub const FREE: &str = "\
Name Two rings
Set P 5 2
Solved
End
Move x
P
2 3 4
1 5
End
Move S
P
1 2 3 5 4
0 0 0 3 0
End
Ignore
P
1 1 1 1 1
1 1 1 1 1
End
Multiplicators
x x = x2
End
";

pub const BOUND: &str = "\
Set P 4 0
Solved
End
Move A
P
2 1 3 4
End
Move B
P
1 3 2 4
End
Move C
P
3 4 1 2
End
Block
P
1 2
End
ForbiddenPairs
A C
End
ForbiddenGroups
B C
End
ParallelMoves
A B
End
";

pub const SCRAMBLES: &str = "\
ScrambleAlg half
x2 End
QTM
MaxDepth 7
ScrambleAlg quarters
x2
End
HTM
Scramble open
P
2 3 ? ?1 ?
0 0 ? ? ?
End
MoveLimits
x2 1
End
ScrambleAlg limited
x2
End
";

fn solve(text: &str) -> Option<String> {
    solution(&problems(inputs(&load("a.def", FREE).unwrap(), text))[0])
}

#[test]
fn no_move_is_a_rotation_and_vectors_may_wrap() {
    let puzzle = load("a.def", FREE).unwrap();
    assert_eq!((puzzle.name(), &*searched(&puzzle)), ("Two rings", "x x2 x' S S2 S'"));
    assert_eq!(shown(&puzzle, "S"), "1 2 3 5 -4");
}

#[test]
fn blocks_and_forbidden_moves_are_honoured() {
    let puzzle = load("a.def", BOUND).unwrap();
    let allows = |moves| puzzle.apply(puzzle.solved(), &puzzle.parse_moves(moves).unwrap()).is_ok();
    assert_eq!(["C A", "B", "A C", "C C", "A A"].map(allows), [true, false, false, false, true]);
    let cases = [("A C", "A D", 21, "no move D"), ("P\n1 2\n", "P\n1 7\n", 16, "labelled 7")];
    assert_faults("a.def", BOUND, &cases);
}

#[test]
fn settings_last_until_they_are_changed() {
    let found = problems(inputs(&load("a.def", FREE).unwrap(), SCRAMBLES));
    let solutions = Vec::from_iter(found.iter().map(|problem| solution(problem).unwrap()));
    assert_eq!(solutions, ["x2", "x x", "x'", "x2"]);
    let depths = Vec::from_iter(found.iter().map(|problem| problem.max_depth));
    assert_eq!(depths, [None, Some(7), Some(7), Some(7)]);
}

#[test]
fn a_limit_counts_one_move_or_all_its_powers() {
    let limited = |limits| solve(&format!("MoveLimits\n{limits}\nEnd\nScrambleAlg a\nx S x\nEnd"));
    assert_eq!(limited("x* 2").as_deref(), Some("x' S' x'"));
    assert_eq!(limited("x* 1\nS* 3"), None);
}

#[test]
fn a_cell_may_ask_for_an_orientation_alone() {
    assert_eq!(solve("Scramble a\nP\n1 2 3 ? ?\n0 0 0 1 1\nEnd").as_deref(), Some("S2"));
    assert_eq!(solve("Scramble a\nP\n1 2 3 ?5 ?4\nEnd").as_deref(), Some(""));
    assert_eq!(solve("Scramble a\nP\n1 2 3 5 4\n0 0 0 ? ?1\nEnd").as_deref(), Some("S"));
    let needed = inputs(&load("a.def", FREE).unwrap(), "Scramble a\nP\n5 2 3 4 ?\nEnd");
    assert_fault(needed[0].as_ref().unwrap_err(), 3, "it matters which piece");
}

#[test]
fn random_scrambles_are_solvable_and_slack_is_kept() {
    let text = "Slack 2\nRandomScramble a\nEnd\nRandomScramble b\nEnd";
    let found = inputs(&load("a.def", FREE).unwrap(), text);
    let found = problems(found);
    assert_eq!((found[0].slack, found[1].slack), (2, 2));
    assert_ne!(found[0].state, found[1].state);
    assert!(found.iter().all(|problem| solution(problem).is_some()));
}

const DIAL: &str =
    "Set P 4 1\nSet Q 2 1\nSolved\nEnd\nMove R\nP\n4 1 2 3\nEnd\nMove L\nQ\n2 1\nEnd\n";

#[test]
fn no_solution_gets_round_a_limit_by_repeating_or_reordering_moves() {
    let dial = load("a.def", DIAL).unwrap();
    let solve = |settings: &str| {
        solution(&problems(inputs(&dial, format!("{settings}\nScrambleAlg a\nR R\nEnd")))[0])
    };
    // Neither `R R` nor `R L R L`.
    assert_eq!(solve("MoveLimits\nR2 0\nEnd"), None);
    assert_eq!(solve("QTM\nMoveLimits\nR* 1\nEnd").as_deref(), Some("R2"));
    assert_eq!(solve("QTM").as_deref(), Some("R R"));
}

#[test]
fn a_group_of_powers_leaves_a_half_turn_in_the_quarter_metric() {
    let dial = load("a.def", format!("{DIAL}ForbiddenGroups\nR R2 R'\nEnd\n")).unwrap();
    let found = problems(inputs(&dial, "QTM\nScrambleAlg a\nR2\nEnd"));
    assert_eq!(solution(&found[0]).as_deref(), Some("R2"));
    // Only the rule that is written binds a scramble.
    assert!(dial.parse_state("moves:R L L").is_ok() && dial.parse_state("moves:R R").is_err());
}

#[test]
fn a_twist_without_orientations_marks_a_piece_in_every_power() {
    let text = "Set RIM 4 1\nSet HUB 2 1\nSolved\nEnd\nMove A\nRIM\n2 3 4 1\nHUB\n2 1\n1 0\nEnd\n\
                Block\nRIM\n1\nHUB\n2\nEnd\n";
    let puzzle = load("a.def", text).unwrap();
    assert_eq!(searched(&puzzle), "A A2 A'");
    assert_eq!(shown(&puzzle, "A2"), "RIM.3 RIM.4 RIM.1 RIM.2 HUB.1 HUB.2");
    assert!(load("a.def", text.replace("1 0", "0 0")).unwrap().parse_state("moves:A2").is_err());
    assert_faults(
        "a.def",
        text,
        &[
            ("Solved\n", "Solved\nRIM\n1 1 2 3\n", 14, "several pieces are RIM.1"),
            ("HUB\n2\nEnd", "RIM\n2\nEnd", 15, "only the last pieces"),
        ],
    );
}
