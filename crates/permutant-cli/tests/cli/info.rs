//! `info`, and the verdicts that rest on the same structure.

use serde_json::{Value, json};

use crate::data::data;
use crate::support::{Run, Sandbox, run};

fn info(arguments: &str) -> Value {
    run(&format!("info {arguments} --json")).exits(0).json()
}

/// The solved cube, with the stickers in these cells, counted from 1, passed round.
fn cube_with(cycles: &[&[usize]]) -> String {
    let mut stickers: Vec<char> = "URFDLB".chars().flat_map(|face| [face; 9]).collect();
    for pair in cycles.iter().flat_map(|cycle| cycle.windows(2)) {
        stickers.swap(pair[0] - 1, pair[1] - 1);
    }
    stickers.into_iter().collect()
}

fn reason(arguments: &str) -> String {
    let answer = run(&format!("solve {arguments} --json")).exits(0).json();
    assert_eq!(answer["status"], "unsolvable");
    answer["reason"].as_str().unwrap().into()
}

#[test]
fn counts_the_published_numbers_of_states() {
    for (arguments, states) in [
        ("cube:2", "3674160"),
        ("cube:3", "43252003274489856000"),
        ("cube:3 --moves U,R", "73483200"),
        ("cube:3 --moves U2,D2,R2,L2,F2,B2", "663552"),
        ("pyraminx", "933120"),
        ("burnt-pancake:10", "3715891200"),
        ("magic-square", "40320"),
        ("slide:4x4", "10461394944000"),
        ("slide:4x4 --metric multi", "10461394944000"),
        ("slide:1x7", "7"),
    ] {
        assert_eq!(info(arguments)["states"], states, "{arguments}");
    }
}

#[test]
fn finds_the_pieces_and_the_symmetries_of_a_cube() {
    let cube = info("cube:3");
    assert_eq!((&cube["cells"], &cube["symmetries"]), (&json!(54), &json!("48")));
    assert_eq!(cube["moves"].as_array().unwrap().len(), 18);
    run("info cube:3")
        .says("43,252,003,274,489,856,000")
        .says("1 orbit of 8 pieces, each of 3 cells, with 3 orientations")
        .says("1 orbit of 12 pieces, each of 2 cells, with 2 orientations")
        .says("6 cells that no move changes");
    for (puzzle, symmetries) in
        [("slide:3x3", "8"), ("slide:3x4", "4"), ("lrx:9", "2"), ("pancake:7", "1")]
    {
        assert_eq!(info(puzzle)["symmetries"], symmetries, "{puzzle}");
    }
}

#[test]
fn says_what_is_wrong_with_a_cube() {
    let twisted = reason(&format!("cube:3 {}", cube_with(&[&[9, 10, 21]])));
    assert!(twisted.starts_with("the UFR corner is twisted"), "{twisted}");
    let flipped = reason(&format!("cube:3 {}", cube_with(&[&[8, 20]])));
    assert!(flipped.starts_with("the UF edge is flipped"), "{flipped}");
    let swapped = reason(&format!("cube:3 {}", cube_with(&[&[11, 20]])));
    assert!(swapped.contains("parity is wrong: the UR edge and the UF edge"), "{swapped}");
    let mirrored = reason(&format!("cube:3 {}", cube_with(&[&[10, 21]])));
    assert!(mirrored.contains("cells UFR, RUF and FUR move as one piece"), "{mirrored}");
    let restricted = reason("cube:3 --scramble F --moves U,R");
    assert!(restricted.starts_with("U and R never move"), "{restricted}");
}

#[test]
fn an_easy_input_does_not_wait_for_a_costly_group() {
    // These moves keep two halves apart, so the group is no giant, and its chain is huge.
    assert_eq!(run("solve topspin:2000,3 --scramble L --length").text(), "1");
}

#[test]
fn counts_a_puzzle_with_forbidden_states_one_by_one() {
    let sandbox = Sandbox::new();
    let moves = "[moves]\na = \"(1 2)\"\nb = \"(2 3)\"";
    sandbox.write("p.toml", format!("forbidden = [{{ 1 = \"3\" }}]\n{moves}"));
    assert_eq!(sandbox.run("info p.toml --json").exits(0).json()["states"], "4");
}

/// The JSON that a command prints when it is run in a folder of the data.
fn in_data(folder: &str, line: &str) -> Option<Value> {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&format!("{line} --json"));
    command.current_dir(data(folder)?);
    Some(Run::of(command, &[]).exits(0).json())
}

#[test]
fn counts_the_states_of_twsearch_definitions() {
    for (arguments, states) in [
        ("3x3x3.tws", "43252003274489856000"),
        ("3x3x3.tws --moves U,R", "73483200"),
        ("m24conway.tws", "244823040"),
        ("nautilus.tws", "4032"),
    ] {
        let Some(info) = in_data("twsearch/main", &format!("info {arguments}")) else { return };
        assert_eq!(info["states"], states, "{arguments}");
    }
}

#[test]
fn names_the_twist_that_makes_a_kpuzzle_target_unreachable() {
    for target in ["Cross", "LL"] {
        let goal = format!("--to {target}.target-pattern.json");
        let line = format!("solve 3x3x3-Reid.def.json T-perm.scramble.json {goal}");
        let Some(answer) = in_data("kpuzzle", &line) else { return };
        let reason = answer["reason"].as_str().unwrap();
        assert!(reason.contains("twisted among the 8 pieces like CORNERS"), "{reason}");
    }
}
