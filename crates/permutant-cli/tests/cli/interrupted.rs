//! A list of all solutions that is cut short keeps those found, and says that it is incomplete.

use std::collections::HashSet;

use serde_json::Value;

use crate::support::{Run, hopeless_board, run, spaced};

const SUNE: &str = r#"solve cube:3 --scramble "R U R' U R U2 R'" --moves U,R --all"#;

/// The blank crosses a board of like tiles in any order of its steps: in over 10^10 ways.
fn crossing() -> String {
    let tiles = spaced([1; 399]);
    format!(r#"solve slide:20x20 "0 {tiles}" --to "{tiles} 0" --all"#)
}

/// The solutions of an answer that is marked as incomplete, the first of which is proved shortest.
#[track_caller]
pub fn incomplete(answer: &Value, reason: &str) -> Vec<Value> {
    assert_eq!((&answer["status"], &answer["complete"]), (&"found".into(), &false.into()));
    assert_eq!(answer["lower_bound"], answer["length"]);
    assert!(answer["reason"].as_str().unwrap().contains(reason), "{}", answer["reason"]);
    let solutions = answer["solutions"].as_array().unwrap();
    assert_eq!(solutions[0], answer["moves"]);
    assert_eq!(solutions.iter().collect::<HashSet<_>>().len(), solutions.len());
    solutions.clone()
}

fn cut(line: &str, reason: &str) -> Vec<Value> {
    incomplete(&run(&format!("{line} --json")).exits(3).json(), reason)
}

#[test]
fn longer_solutions_are_kept_when_the_time_runs_out() {
    let some = cut(&format!("{SUNE} --slack 30 --time 3s"), "time");
    let whole = run(&format!("{SUNE} --slack 30 --limit {} --json", some.len())).exits(0).json();
    assert!(some.len() > 1 && whole["solutions"] == Value::from(some));
    assert_eq!(whole.get("complete"), None);
}

#[test]
fn a_depth_that_leaves_out_some_of_the_slack_is_a_limit() {
    assert_eq!(cut(&format!("{SUNE} --slack 7 --max-depth 13"), "depth").len(), 2);
    let Run { out, .. } = run(&format!("{SUNE} --slack 7 --max-depth 13")).exits(3);
    assert!(out.contains("2 solutions (1 not shortest) so far, and the list is incomplete"));
    assert!(out.matches("Moves ").count() == 2 && !out.contains("in all"), "{out}");
    run(&format!("{SUNE} --slack 6 --max-depth 13")).exits(0).says("in all");
}

#[test]
fn shortest_solutions_are_kept_when_the_time_or_the_memory_runs_out() {
    for (limit, reason) in [("--time 1s --memory 4G", "time"), ("--memory 20M", "memory")] {
        let line = format!("{} {limit}", crossing());
        let answer = run(&format!("{line} --length")).exits(3).complains(reason);
        assert_eq!(answer.out, "<=38\n");
    }
    assert!(cut(&format!("{} --memory 20M", crossing()), "memory").len() > 1000);
}

#[test]
fn iterative_deepening_keeps_what_its_last_round_found() {
    for (puzzle, deal) in [("pancake:40", "--seed 2"), ("slide:5x5", "--distance 50 --seed 2")] {
        let state = run(&format!("scramble {puzzle} {deal}")).text();
        let line = format!(r#"solve {puzzle} "{state}" --all --json --no-cache --threads 1"#);
        let whole = run(&line).exits(0).json()["solutions"].as_array().unwrap().clone();
        // The limit moves up and down until it falls within the last round.
        let mut seconds = 0.05;
        let is_within = |_| {
            let answer = run(&format!("{line} --time {seconds:.4}")).json();
            seconds *= if answer["status"] == "optimal" { 0.9 } else { 1.25 };
            answer["status"] == "found"
                && answer["lower_bound"] == answer["length"]
                && incomplete(&answer, "time").iter().filter(|s| whole.contains(s)).count() > 1
        };
        assert!((0..100).any(is_within), "{puzzle}");
    }
}

#[test]
fn a_solution_that_is_not_proved_is_no_list_of_the_shortest() {
    let line = format!(r#"solve slide:6x6 "{}" --all --time 1s"#, hopeless_board());
    let answer = run(&format!("{line} --json")).exits(3).json();
    assert_eq!(answer["complete"], false);
    assert!(answer["lower_bound"].as_u64() < answer["length"].as_u64());
    run(&line).exits(3).says("not proved shortest, and the list is incomplete");
    let stopped = run("solve pancake:4 2413 --all --max-depth 1 --json").exits(3);
    stopped.says(r#""solutions":[],"complete":false}"#);
}
