//! `scramble`.

use std::collections::HashSet;

use crate::support::{pipe, run};

/// What `solve` answers, under the same options, for the states that `scramble` deals.
fn lengths(shared: &str, own: &str) -> HashSet<String> {
    let states = run(&format!("scramble {shared} {own} --seed 3")).text();
    pipe(states, &format!("solve {shared} --length")).text().lines().map(String::from).collect()
}

#[test]
fn solve_answers_the_distance_that_was_asked_for() {
    for (shared, distance) in [
        ("slide:3x3", "31"),
        ("slide:4x4 --to snail", "28"),
        ("slide:3x3 --metric multi", "9"),
        ("magic-square", "12"),
        ("magic-square --from solved", "12"),
        ("cube:3", "7"),
        ("cube:3 --moves U,R", "8"),
        ("lx:30", "28"),
    ] {
        let lengths = lengths(shared, &format!("-n 5 --distance {distance}"));
        assert_eq!(lengths, [distance.into()].into(), "{shared}");
    }
    assert_eq!(lengths("slide:2x3", "-n 99 --distance 4..5"), ["4".into(), "5".into()].into());
}

#[test]
fn deals_the_other_kind() {
    for puzzle in ["slide:5x5", "cube:3", "cube:5", "topspin:7,5"] {
        assert_eq!(lengths(puzzle, "-n 9 --unsolvable"), ["-1".into()].into(), "{puzzle}");
    }
    run("scramble pancake:5 --unsolvable").exits(3).complains("no such state");
}

#[test]
fn deals_each_state_once_or_says_why_not() {
    let all = run("scramble slide:2x2 -n 12 --unique").text();
    assert_eq!(all.lines().collect::<HashSet<_>>().len(), 12);
    run("scramble slide:2x2 -n 13 --unique").exits(2).complains("the most there are is 12");
    run("scramble slide:3x3 --distance 32").exits(2).complains("the farthest are at 31");
    run("scramble slide:3x3 --distance 9..3").exits(2).complains("smaller distance first");
}

#[test]
fn says_when_the_states_are_not_equally_likely() {
    run("scramble slide:5x5 --distance 30").exits(0).complains("not equally likely");
}

#[test]
fn json_gives_the_seed_that_repeats_the_deal() {
    let dealt = run("scramble slide:3x3 --distance 10 --json").exits(0).json();
    assert_eq!(dealt["distance"], 10);
    let again = run(&format!("scramble slide:3x3 --distance 10 --seed {}", dealt["seed"])).text();
    assert_eq!(dealt["state"], again);
    assert_eq!(run("scramble slide:2x2 --distance 0 -n 2 --rows").text(), "1 2\n3 0\n\n1 2\n3 0");
}

#[test]
fn a_board_with_corridors_is_dealt_at_a_distance_that_random_states_seldom_have() {
    let sandbox = crate::support::Sandbox::new();
    let layout = "layout = '1 2 3 4 / 5 . 6 7 / 8 9 10 11 / . 12 13 14'";
    sandbox
        .write("a.toml", format!("solved = '1 2 3 4 5 6 7 8 9 10 11 12 13 0'\n{layout}\n[slide]"));
    let states = sandbox.run("scramble a.toml -n 100 --distance 45 --seed 1").exits(0).out;
    assert_eq!(sandbox.pipe(states, "solve a.toml --length").out, "45\n".repeat(100));
}
