//! `apply`, `check`, `list` and `export`.

use crate::support::{Sandbox, run};

const CHECK: &str = r#"check slide "4 1 3/0 2 6/7 5 8""#;

#[test]
fn apply_prints_the_state_after_the_moves() {
    assert_eq!(run("apply magic-square CBCCB").text(), "6 4 2 8 1 3 5 7");
    assert_eq!(run("apply magic-square CBCCB --rows").text(), "6 4 2 8\n7 5 3 1");
    assert_eq!(run("apply magic-square --closure inverses -- -B").text(), "2 3 4 1 8 5 6 7");
    assert_eq!(
        run("apply slide DLU2L --from 413026758 --notation tile").text(),
        "1 2 3 4 5 6 7 8 0"
    );
    run("apply slide:2x2 U --steps").says("Step 1    U\n          1 0\n          3 2\n");
}

#[test]
fn apply_refuses_a_move_that_is_unknown_or_illegal() {
    run("apply magic-square B'").exits(2).complains("MOVES:1:");
    run("apply slide:2x2 UU").exits(2).complains("move 2 (U) cannot be made");
}

#[test]
fn check_says_whether_the_moves_solve_it() {
    run(&format!("{CHECK} urddr")).exits(0).says("solved in 5 moves");
    run(&format!("{CHECK} URDD")).exits(1).says("the moves end at 1 2 3 4 5 6 7 0 8");
    run(&format!("{CHECK} URDD --wildcards 2")).exits(0);
    run(&format!("{CHECK} DLU2L")).exits(1).says("cannot be made").says("--notation tile");
    run(&format!("{CHECK} DLU2L --notation tile")).exits(0);
    run(&format!("{CHECK} URDDQ")).exits(2);
    assert_eq!(run(&format!("{CHECK} U --json --optimal")).exits(1).json()["solves"], false);
}

#[test]
fn check_reads_its_state_as_solve_does() {
    run("check magic-square 41236785 B --from solved").exits(0);
    run("check magic-square 41236785 B").exits(1);
    run(r#"check slide:2x2 "1 1 0 2" R --to "1 1 2 0""#).exits(0);
}

#[test]
fn check_compares_with_the_shortest() {
    run(&format!("{CHECK} URDDR --optimal")).exits(0).says("Optimal   yes");
    run(&format!("{CHECK} URDDRLR --optimal")).exits(0).says("2 moves more than the shortest");
    assert_eq!(
        run(&format!("{CHECK} URDDRLR --optimal --json")).text(),
        r#"{"solves":true,"length":7,"cost":7,"shortest":5,"excess":2}"#
    );
    let stopped = run(&format!("{CHECK} URDDRLR --optimal --max-depth 4 --json")).exits(3).json();
    assert_eq!((&stopped["solves"], &stopped["lower_bound"]), (&true.into(), &5.into()));
    run("check lrx:5 moves:L R --optimal --moves L").exits(0).says("need more: 4 moves");
    run("check lrx:5 moves:L R --optimal --moves X").exits(0).says("do not solve it at all");
}

#[test]
fn every_listed_puzzle_exports_a_file_that_means_the_same() {
    let (sandbox, list) = (Sandbox::new(), run("list").text());
    for builtin in permutant::builtins() {
        assert!(list.contains(builtin.pattern) && list.contains(builtin.summary));
        sandbox.write("copy.toml", sandbox.run(&format!("export {}", builtin.example)).text());
        let count = |name| sandbox.run(&format!("explore {name} --max-depth 3 --json")).json();
        assert_eq!(count("copy.toml"), count(builtin.example));
    }
}

#[test]
fn an_export_keeps_the_options() {
    let sandbox = Sandbox::new();
    sandbox.write("b.toml", sandbox.run("export magic-square --moves B --closure powers").text());
    assert_eq!(sandbox.run("explore b.toml --csv").text(), "distance,states\n0,1\n1,3");
}
