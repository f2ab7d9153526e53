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
x2 0
x' 0
End
ScrambleAlg limited
x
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
    assert_eq!(solutions, ["x2", "x x", "x'", "x x x"]);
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
