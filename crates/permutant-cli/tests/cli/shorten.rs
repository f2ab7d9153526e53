//! `shorten`.

use serde_json::json;

use crate::support::{letters, pipe, run};

#[test]
fn it_has_the_output_forms_of_solve() {
    let line = r#"shorten cube:3 "moves:F R2" "R L R L' U U' F'""#;
    run(line).exits(0).says("Moves     R2 F'").says("Given     7 moves").says("proved shortest");
    assert_eq!(run(&format!("{line} --length")).text(), "2");
    let answer = run(&format!("{line} --json")).exits(0).json();
    assert_eq!((&answer["status"], &answer["moves"]), (&json!("optimal"), &json!(["R2", "F'"])));
    assert_eq!(run("shorten slide:3x3 solved UD --length").text(), "0");
}

#[test]
fn it_keeps_to_the_goal_and_the_moves_allowed() {
    let moves = |line| letters(&run(line).exits(0).json()["moves"]);
    assert_eq!(moves(r#"shorten lx:5 "5 1 2 3 4" LLLLLL --json"#), "L");
    assert_eq!(moves(r#"shorten lrx:5 "2 3 4 5 1" LLLL --json"#), "R");
    assert_eq!(moves(r#"shorten lrx:5 "2 3 4 5 1" LLLL --moves L,X --json"#), "LLLL");
    assert_eq!(moves(r#"shorten lrx:5 "2 3 4 5 1" RRRR --from solved --json"#), "L");
    assert_eq!(moves(r#"shorten lrx:4 "1 0 1 0" XXXXLLL --to "0 1 0 1" --json"#).len(), 1);
}

#[test]
fn moves_that_are_no_solution_are_an_error() {
    run("shorten cube:3 moves:F F").exits(2).complains("the moves do not solve it");
    run("shorten slide:3x3 solved D").exits(2).complains("cannot be made");
    run("shorten cube:3 moves:F F3 --moves U,R").exits(2).complains("move 1 (F') is not among");
}

#[test]
fn a_long_solution_comes_from_standard_input_and_is_not_called_optimal() {
    let state = r#""moves:(R U2 F' Uw L B2 Rw')40""#;
    let moves = "(Rw B2 L' Uw' (R2 U2)6 F U2 R')40";
    let answer =
        pipe(moves, &format!("shorten cube:4 {state} - --json --time 300ms")).exits(0).json();
    assert_eq!(answer["status"], "found");
    assert!(answer["length"].as_u64().unwrap() <= 760 && answer["reason"].is_null());
    let names: Vec<&str> =
        answer["moves"].as_array().unwrap().iter().flat_map(|m| m.as_str()).collect();
    pipe(names.join(" "), &format!("check cube:4 {state} -")).exits(0);
}
