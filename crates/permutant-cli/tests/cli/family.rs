//! Problems from other judges, each a definition file or one command line.

use crate::support::{letters, run};

#[test]
fn lengths() {
    let cases = [
        (r#"examples/magic-square.toml --from solved "6 4 2 8 1 3 5 7""#, "5"),
        (r#"examples/fifteen.toml "1 2 3 4/5 6 7 8/9 10 11 0/13 14 15 12""#, "1"),
        // AOJ 0121, Luogu P1379, LeetCode 773.
        (r#"slide:2x4 --to blank-first "7 6 5 4 3 2 1 0""#, "28"),
        ("slide:3x3 --to snail 283104765", "4"),
        ("slide:2x3 [[4,1,2],[5,0,3]]", "5"),
        ("slide [[1,2,3],[5,4,0]]", "-1"),
        // CSES 1670, Baekjoon 1327, AtCoder ABC224 D, SCOI2005.
        (r#"examples/swap-game.toml "2 1 3/7 5 9/8 4 6""#, "4"),
        (r#"examples/sort-game-2.toml "5 4 3 2 1""#, "10"),
        (r#"examples/sort-game-4.toml "3 2 4 1 5""#, "-1"),
        (r#"examples/graph-slide.toml "0 3 1 4 5 6 7 8 2""#, "5"),
        ("examples/knights.toml 10110/01*11/10111/01001/00000", "7"),
    ];
    for (problem, length) in cases {
        assert_eq!(run(&format!("solve {problem} --length")).text(), length, "{problem}");
    }
}

#[test]
fn first_solutions_in_move_order() {
    let rotation = |state: &str| format!(r#"examples/rotation-game.toml "{state}""#);
    let cases = [
        // USACO msquare, HDU 3567, UVa 1343.
        (r#"magic-square:ioi --from solved "2 6 8 4 5 7 3 1""#.into(), "BCABCCB"),
        ("slide:3x3 --from 564178X23 --to 7568X4123".into(), "URRULLDR"),
        (rotation("1 1 1 1 3 2 3 2 3 1 3 2 2 3 1 2 2 2 3 1 2 1 3 3"), "AC"),
        (rotation("1 1 1 1 1 1 1 1 2 2 2 2 2 2 2 2 3 3 3 3 3 3 3 3"), "DDHH"),
    ];
    for (problem, moves) in cases {
        let answer = run(&format!("solve {problem} --first --json")).exits(0).json();
        assert_eq!(letters(&answer["moves"]), moves, "{problem}");
    }
}

#[test]
fn poj_1077_has_four_solutions() {
    let solutions = |options: &str| -> Vec<String> {
        let line = format!(r#"solve slide:3x3 "2 3 4 1 5 x 7 6 8" --json --all {options}"#);
        let answer = run(&line).exits(0).json();
        assert_eq!(answer["moves"], answer["solutions"][0]);
        answer["solutions"].as_array().unwrap().iter().map(letters).collect()
    };
    let all = solutions("");
    assert_eq!(all.iter().map(String::len).collect::<Vec<_>>(), [19; 4]);
    assert!(all.is_sorted_by(|a, b| a < b), "{all:?}");
    assert_eq!(solutions("--limit 2"), all[..2]);
    assert_eq!(solutions("--threads 8"), all);
    for moves in all {
        run(&format!(r#"check slide "2 3 4 1 5 x 7 6 8" {moves}"#)).exits(0);
    }
}
