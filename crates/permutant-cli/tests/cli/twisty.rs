//! Twisty puzzles, and metrics.

use serde_json::json;

use crate::support::{HARDEST_EIGHT, Run, Sandbox, pipe, run};

#[test]
fn a_cube_is_scrambled_or_typed() {
    let solve = "solve cube:3 --scramble \"R U R' F2 D\"";
    run(solve).says("D' F2 R U' R'").says("B B B (in any orientation)");
    assert_eq!(run(&format!("{solve} --metric quarter --length")).text(), "6");
    let turned = "UUFUUFUUFRRRRRRRRRFFDFFDFFDDDBDDBDDBLLLLLLLLLUBBUBBUBB";
    assert_eq!(pipe(turned, "solve cube:3 --json").json()["moves"], json!(["R'"]));
    let right_face = format!("{}RRRRRRRRR{}", "?".repeat(9), "?".repeat(36));
    assert_eq!(
        run(&format!("solve cube:3 --scramble \"R U\" --to {right_face} --length")).text(),
        "1"
    );
    run("solve cube:3 --scramble F --moves U,R").says("unsolvable");
}

#[test]
fn a_square_one_is_dealt_fairly_and_answered_in_its_notation() {
    let dealt = run("scramble square-1 --seed 1");
    assert_eq!(dealt.err, "");
    let state = dealt.text();
    let answer = pipe(&state, "solve square-1 --fast --json").json();
    let moves: Vec<String> = serde_json::from_value(answer["moves"].clone()).unwrap();
    assert!(moves.len() <= 35, "{moves:?}");
    let check = format!("check square-1 \"{state}\" \"{}\" --json", moves.concat());
    assert_eq!(run(&check).json()["solves"], true);
}

#[test]
fn lights_out_is_solved_as_linear_equations() {
    let lit = ["11111"; 5].join("/");
    assert_eq!(run(&format!("solve lights-out:5x5 {lit} --engine linear --length")).text(), "15");
    let boards = "00001/00000/00000/00000/00000\n00011/00001/00000/00000/00000";
    assert_eq!(pipe(boards, "solve lights-out:5x5 --length").text(), "-1\n1");
}

#[test]
fn a_cuber_lists_crosses_and_two_face_solutions() {
    let scramble = "--scramble \"R U F2 D' L B2 U' R2 F D L2 B' U2 R F'\"";
    let cross = "--to \"????????? ????R??R? ????F??F? ?D?DDD?D? ????L??L? ????B??B?\"";
    run(&format!("solve cube:3 {scramble} {cross} --all")).says("17 solutions in all");
    let sune = "solve cube:3 --scramble \"R U R' U R U2 R'\" --moves U,R";
    let lengths = |options: &str| {
        let answer = run(&format!("{sune} --all {options} --json")).json();
        assert_eq!(answer["length"], 7);
        let solutions = answer["solutions"].as_array().unwrap().iter();
        solutions.map(|moves| moves.as_array().unwrap().len()).collect::<Vec<_>>()
    };
    assert_eq!(lengths("--slack 6"), [7, 13]);
    assert_eq!([lengths("--slack 5"), lengths("--slack 6 --max-depth 12")], [[7]; 2]);
    assert_eq!(lengths("--slack 99 --limit 2"), [7, 13]);
    run(&format!("{sune} --slack 1")).exits(2).complains("--all");
}

#[test]
fn info_shows_the_tables_that_the_memory_allows() {
    run("info cube:3 --memory 1G")
        .says("within 10 of the subgroup of squared moves, reduced by 48");
    run("info cube:3 --memory 200M").says("within 9 of the subgroup");
    run("info cube:3 --moves U,R,F --memory 100M").says("a pattern database of");
    run("info pancake:30").says("broken adjacencies");
}

#[test]
fn check_counts_in_the_metric() {
    let check = |line: &str| run(&format!("check {line} --optimal --json")).json();
    let verdict = |length, shortest| json!({"solves": true, "length": length, "cost": length, "shortest": shortest, "excess": length - shortest});
    assert_eq!(check("cube:2 moves:R2 R2 --metric quarter"), verdict(2, 2));
    assert_eq!(check("cube:2 moves:R2 \"R R\" --metric half"), verdict(2, 1));
    assert_eq!(check("slide 123456078 R2 --metric multi"), verdict(1, 1));
    assert_eq!(check("slide 123456078 RR --metric multi"), verdict(2, 1));
    assert_eq!(check("slide 123456078 R2 --metric single"), verdict(2, 2));
}

#[test]
fn lines_of_tiles_are_solved_and_counted() {
    let census = run("explore slide:3x3 --metric multi --json").json();
    assert_eq!([&census["states"], &census["depth"]], [181_440, 24]);
    let farthest = census["farthest"][0].as_str().unwrap();
    assert_eq!(pipe(farthest, "solve slide --metric multi --length").text(), "24");
    assert_eq!(pipe(HARDEST_EIGHT, "solve slide --metric single --length").text(), "31");
    let swapped = "2 1 3 4 5 6 7 8 9 10 11 12 13 14 15 0";
    assert_eq!(pipe(swapped, "solve slide --metric multi --length").text(), "-1");
    run("export slide:2x3 --metric multi").says("metric = \"multi\"");
    run("explore pancake:4 --metric multi").exits(2).complains("--metric");
}

#[test]
fn a_net_is_coloured_only_where_that_is_wanted() {
    let draw = |no_color: &str, force: &str| {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command("apply cube:2 R --rows");
        command.env("NO_COLOR", no_color).env("CLICOLOR_FORCE", force);
        Run::of(command, &[]).text()
    };
    let plain = ". . U F\n. . U F\nL L F D R R U B\nL L F D R R U B\n. . D B\n. . D B";
    assert_eq!([draw("", "0"), draw("1", "1")], [plain; 2]);
    let coloured = draw("", "1");
    assert!(coloured.contains("\x1b[48;5;231mU ") && coloured.contains("\x1b[48;5;160mR "));
    let mut parts = coloured.split('\x1b');
    let start = parts.next().unwrap().to_owned();
    let bare = parts.fold(start, |text, part| text + part.split_once('m').unwrap().1);
    assert!(bare.lines().map(str::trim_end).eq(plain.replace('.', " ").lines()), "{bare}");
}
