//! Other tools' files, as the commands take them.

use serde_json::json;

use crate::support::Sandbox;

const RING: &str = "Set P 4 1\nSolved\nEnd\nMove R\nP\n2 3 4 1\nEnd\nMove S\nP\n2 1 3 4\nEnd\n";

fn column(sandbox: &Sandbox, line: &str, key: &str) -> serde_json::Value {
    sandbox.run(line).json_lines().iter().map(|answer| answer[key].clone()).collect()
}

#[test]
fn kaggle_rows_are_answered_by_id() {
    let sandbox = Sandbox::new();
    let info = "puzzle_type,allowed_moves\na,\"{'r': [1, 2, 0]}\"\nb,\"{'s': [1, 0]}\"\n";
    sandbox.write("info.csv", info);
    sandbox.write(
        "rows.csv",
        "id,puzzle_type,solution_state,initial_state,num_wildcards\n\
         0,a,A;B;C,B;C;A,0\n1,b,A;B,B;A,2\n2,b,A;B,B;B,0\n3,a,A;A;B,B;A;A,0\n",
    );
    let all = "solve info.csv --file rows.csv --json";
    assert_eq!(column(&sandbox, all, "id"), json!([0, 1, 2, 3]));
    assert_eq!(column(&sandbox, all, "moves"), json!([["-r"], [], null, ["r"]]));
    assert_eq!(column(&sandbox, &format!("{all} --type a"), "id"), json!([0, 3]));
    assert_eq!(sandbox.run("apply info.csv --type a r").text().trim(), "N1 N2 N0");
    sandbox.run("apply info.csv r").exits(2).complains("--type");
    sandbox.run("apply pancake:3 R2 --type a").exits(2).complains("does not apply");
    sandbox.run(&format!("{all} --type a --to solved")).exits(2).complains("its own goals");
}

#[test]
fn a_scramble_file_sets_the_metric_and_the_depth() {
    let sandbox = Sandbox::new();
    sandbox.write("ring.def", RING);
    let half = "ScrambleAlg half\nR2\nEnd\n";
    let limit = |name| format!("HTM\nMaxDepth 9\nMoveLimits\n{name} 0\nEnd\n{half}");
    let limited = limit("R") + &limit("R2");
    sandbox.write("all.txt", format!("{half}QTM\n{half}MaxDepth 1\n{half}{limited}"));
    let moves = column(&sandbox, "solve ring.def --file all.txt --json --first", "moves");
    // With limits, `R R` is no way round the lack of `R2`.
    let detour = ["R", "S", "R'", "S", "R'", "S"];
    assert_eq!(moves, json!([["R2"], ["R", "R"], null, ["R2"], detour]));
}

#[test]
fn a_pattern_file_stands_wherever_a_state_does() {
    let sandbox = Sandbox::new();
    sandbox.write("ring.tws", RING);
    sandbox.write("ring.json", sandbox.run("export ring.tws --format kpuzzle").text());
    sandbox.write("turned.json", r#"{"P": {"pieces": [1, 2, 3, 0]}}"#);
    sandbox.write("pairs.json", r#"{"P": {"pieces": [0, 0, 2, 2]}}"#);
    for (arguments, answer) in [
        ("turned.json", "R'"),
        ("--file turned.json", "R'"),
        ("--from turned.json --to solved", "R'"),
        ("solved --to turned.json", "R"),
        ("turned.json --to pairs.json", "R'"),
    ] {
        let line = format!("solve ring.json {arguments} --json");
        assert_eq!(column(&sandbox, &line, "moves"), json!([[answer]]), "{arguments}");
    }
    sandbox.run("check ring.json turned.json R3").exits(0);
    sandbox.run("solve ring.json absent.json").exits(2).complains("cannot read the file");
}

#[test]
fn illegal_is_honoured_by_every_command() {
    let sandbox = Sandbox::new();
    sandbox.write("ring.tws", format!("{RING}Illegal P 1 2\n"));
    assert_eq!(sandbox.run("explore ring.tws --json").json()["states"], 18);
    sandbox.run("apply ring.tws S").exits(2).complains("forbidden");
    sandbox.run("check ring.tws solved SS").exits(1).says("forbidden");
    sandbox.run("solve ring.tws 2134").exits(2).complains("forbids");
    sandbox.run("export ring.tws --format tws").says("Illegal P 1 2");
    sandbox.run("export ring.tws --format gap").exits(2).complains("forbidden states");
}

#[test]
fn rows_without_a_goal_have_that_of_their_own_type() {
    let sandbox = Sandbox::new();
    let types = "puzzle_type,allowed_moves\npair,\"{'s': [1, 0]}\"\nring,\"{'r': [1, 2, 0]}\"\n";
    sandbox.write("info.csv", types);
    let rows = "id,puzzle_type,initial_state\n0,ring,N1;N2;N0\n1,pair,N1;N0\n";
    assert_eq!(sandbox.pipe(rows, "solve info.csv --length").text(), "1\n1");
}
