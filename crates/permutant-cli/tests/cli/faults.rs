//! Inputs that other solvers are known to have got wrong.

use crate::support::{HARDEST_EIGHT, Sandbox, letters, run};

const THREE_CYCLES: &str = "[moves]\na = [2, 3, 1, 4]\nb = [1, 3, 4, 2]\n";

#[test]
fn parity_rules_and_bounds() {
    let cases = [
        (r#""1 2 3 4/5 6 7 8/9 10 11 0/13 14 15 12""#, "1"),
        (r#""1 3 4/8 0 2/7 6 5" --to snail"#, "4"),
        (r#""1 3 4/8 0 2/7 6 5""#, "-1"),
        (r#""1 1 2/3 4 5/7 6 0" --to "1 1 2/3 4 5/6 7 0""#, "22"),
        (r#"--from "1 1 2/3 4 5/7 6 0" --to "1 1 2/3 4 5/6 7 0""#, "22"),
        (r#"--from "1 1 2/3 4 5/7 6 0" "1 1 2/3 4 5/6 7 0""#, "22"),
        (r#""8 7 0/6 5 4/3 2 1""#, "26"),
        (r#""1 2 3/4 5 6/7 8 0""#, "0"),
    ];
    for (problem, length) in cases {
        assert_eq!(run(&format!("solve slide {problem} --length")).text(), length, "{problem}");
    }
}

#[test]
fn the_shape_of_a_flat_list_matters() {
    assert_eq!(run(r#"solve slide:2x3 "1 2 3 0 4 5" --length"#).text(), "2");
    assert_eq!(run(r#"solve slide:3x2 "1 2 3 0 4 5" --length"#).text(), "-1");
    run(r#"solve slide "1 2 3 0 4 5""#).exits(2).complains("slide:2x3");
}

#[test]
fn an_unreachable_state_may_still_reach_a_looser_goal() {
    let sandbox = Sandbox::new();
    sandbox.write("ab.toml", THREE_CYCLES);
    let status = |options: &str| {
        sandbox.run(&format!("solve ab.toml 2134 --json {options}")).exits(0).json()["status"]
            .take()
    };
    assert_eq!(status(""), "unsolvable");
    assert_eq!(status(r#"--to "1 2 ? ?""#), "optimal");
    assert_eq!(status("--to 1234 --to 1243"), "optimal");
    assert_eq!(status("--wildcards 1"), "unsolvable");
    assert_eq!(status("--wildcards 2"), "optimal");
}

#[test]
fn wildcards_loosen_every_kind_of_target() {
    // Without them, each of these takes two moves.
    let problems = [
        "123456078",
        "--from 123456078 solved",
        "--from 123456078 --to solved",
        r#"--input pairs "1 2 3 4 5 6 0 7 8 1 2 3 4 5 6 7 8 0""#,
    ];
    for problem in problems {
        let length = |k| run(&format!("solve slide:3x3 {problem} --length --wildcards {k}")).text();
        assert_eq!([0, 2, 3].map(length), ["2", "1", "0"], "{problem}");
    }
}

#[test]
fn the_length_does_not_depend_on_threads_or_the_cache() {
    let sandbox = Sandbox::new();
    let lengths = || {
        let solve = |n| format!(r#"solve slide:3x3 "{HARDEST_EIGHT}" --length --threads {n}"#);
        [1, 8].map(|threads| sandbox.run(&solve(threads)).text())
    };
    assert_eq!(lengths(), ["31", "31"]);
    sandbox.run("tables build slide:3x3").exits(0);
    assert_eq!(lengths(), ["31", "31"]);
}

#[test]
fn a_definition_means_the_same_however_it_is_saved() {
    let sandbox = Sandbox::new();
    let export = |text: String| {
        sandbox.write("ab.toml", text);
        sandbox.run("export ab.toml").text()
    };
    let clean = export(THREE_CYCLES.into());
    assert!(clean.contains("\nb = "), "{clean}");
    assert_eq!(export(THREE_CYCLES.replace('\n', "\r")), clean);
    assert_eq!(export(THREE_CYCLES.replace('\n', "\r\n")), clean);
    assert_eq!(export(format!("\u{feff}{THREE_CYCLES}")), clean);
}

#[test]
fn the_cheapest_solution_need_not_be_the_shortest() {
    let sandbox = Sandbox::new();
    sandbox.write("toll.toml", "[moves]\nA = '(1 2 3)'\nB = { perm = '(1 3 2)', cost = 5 }\n");
    let answer = sandbox.run("solve toll.toml --scramble A --json").exits(0).json();
    assert_eq!((letters(&answer["moves"]), &answer["cost"]), ("AA".into(), &2.into()));
    let answer = sandbox.run("solve toll.toml --scramble A --moves B").exits(0);
    answer.says("1 move at a cost of 5, proved cheapest");
    let verdict = sandbox.run("check toll.toml moves:A B --optimal --json").text();
    assert_eq!(verdict, r#"{"solves":true,"length":1,"cost":5,"shortest":2,"excess":3}"#);
}

#[test]
fn the_moves_searched_can_be_narrowed_and_widened() {
    let moves = |options: &str| {
        let answer = run(&format!("solve magic-square --scramble B --json {options}")).json();
        answer.get("moves").map(letters)
    };
    assert_eq!(moves("--moves B").unwrap(), "BBB");
    assert_eq!(moves("--moves B,D --closure inverses").unwrap(), "B'");
    assert_eq!(moves("--moves A,C"), None);
}
