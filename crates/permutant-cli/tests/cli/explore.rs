//! `explore`.

use std::fs;

use serde_json::json;

use crate::support::{Run, Sandbox, run};

#[test]
fn the_magic_square_by_distance() {
    assert_eq!(
        run("explore magic-square --json").text(),
        concat!(
            r#"{"states":40320,"depth":15,"#,
            r#""counts":[1,4,12,33,85,207,478,1055,2263,4567,7691,10261,9519,3840,302,2],"#,
            r#""farthest":["7 5 6 1 8 3 4 2","8 6 7 4 5 2 3 1"],"complete":true}"#
        )
    );
    assert_eq!(run("explore magic-square:ioi --json").json()["depth"], 22);
}

#[test]
fn two_eight_puzzles_lie_farthest() {
    let census = run("explore slide:3x3 --json").exits(0).json();
    assert_eq!((&census["states"], &census["depth"]), (&json!(181_440), &json!(31)));
    assert_eq!(census["farthest"], json!(["6 4 7 8 5 0 3 2 1", "8 6 7 2 5 4 3 0 1"]));
}

#[test]
fn identical_pieces_are_counted_once() {
    let sandbox = Sandbox::new();
    sandbox
        .write("pairs.toml", "solved = '1 1 2 2'\n[moves]\na = '(1 2)'\nb = '(2 3)'\nc = '(3 4)'");
    let table = sandbox.run("explore pairs.toml --csv").text();
    assert_eq!(table, "distance,states\n0,1\n1,1\n2,2\n3,1\n4,1");
}

#[test]
fn distances_run_from_the_start_or_towards_the_goals() {
    let neighbours = |options: &str| {
        let line = format!("explore magic-square --moves B --max-depth 1 --json {options}");
        run(&line).json()["farthest"].take()
    };
    assert_eq!(neighbours(""), json!(["4 1 2 3 6 7 8 5"]));
    assert_eq!(neighbours("--from 41236785"), json!(["3 4 1 2 7 8 5 6"]));
    assert_eq!(neighbours("--to solved"), json!(["2 3 4 1 8 5 6 7"]));
    assert_eq!(run(r#"explore pancake:4 --to "1 ? ? ?" --json"#).json()["counts"][0], 6);
    assert_eq!(run("explore pancake:4 --wildcards 2 --json").json()["counts"][0], 7);
}

#[test]
fn people_get_a_chart() {
    let expected = "\
Puzzle    pancake:4
Start     1 2 3 4

distance  states
       0       1  ####
       1       3  ###########
       2       6  ######################
       3      11  ########################################
       4       3  ###########

States    24
Mean      2.500 moves
Farthest  4 moves: 3 states, 2 shown
          2 4 1 3
          3 1 4 2";
    assert_eq!(run("explore pancake:4 --farthest 2").text(), expected);
    run("explore slide:2x2 --rows").exits(0).says("\n          0 3\n          2 1\n");
}

#[test]
fn the_chart_fits_the_columns_and_marks_thin_layers() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("explore magic-square --farthest 0");
    command.env("COLUMNS", "40");
    let run = Run::of(command, &[]).says("       0       1  .\n");
    assert_eq!(run.text().lines().map(str::len).max(), Some(39));
}

#[test]
fn a_plot_replaces_its_file_and_says_what_was_counted() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("out.svg", "old");
    assert_eq!(sandbox.run("explore pancake:4 --plot out.svg --json").json()["states"], 24);
    let image = fs::read_to_string(&file).unwrap();
    for part in
        ["pancake:4: states by", "24 states · mean distance 2.500", "11 states at distance 3"]
    {
        assert!(image.contains(part), "{part} is not in {image}");
    }
    assert!(!image.contains("Incomplete"));
    sandbox.run("explore pancake:4 --plot out.svg --max-depth 2").exits(3);
    assert!(fs::read_to_string(&file).unwrap().contains("Incomplete: the depth limit"));
    assert_eq!(fs::read_dir(file.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn a_plot_that_cannot_be_written_is_refused_before_the_count() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.write("file", "").with_file_name("folder.svg")).unwrap();
    let cases = [
        ("missing/a.svg", "its folder does not exist"),
        ("file/a.svg", "its folder does not exist"),
        ("folder.svg", "no ordinary file"),
        ("new.svg/", "no ordinary file"),
        ("a.png", "ends in .svg"),
    ];
    for (path, complaint) in cases {
        let run = sandbox.run(&format!("explore pancake:4 --plot {path}"));
        assert_eq!(run.exits(2).complains(complaint).out, "");
    }
}
