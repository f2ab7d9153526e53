//! Published instances, from the folder that `PERMUTANT_TEST_DATA` names.

use std::fs;
use std::io::{self, Write};
use std::path::{self, PathBuf};

use crate::support::{Run, Sandbox};

pub fn data(name: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("PERMUTANT_TEST_DATA").filter(|folder| !folder.is_empty());
    if folder.is_none() {
        // The test runner would hide `eprintln!`.
        let _ = writeln!(io::stderr(), "skipped {name}: PERMUTANT_TEST_DATA is not set");
    }
    Some(path::absolute(folder?).unwrap().join(name))
}

fn solve_file(sandbox: &Sandbox, line: &str, file: &PathBuf) -> String {
    let mut command = sandbox.command(line);
    command.arg("--file").arg(file);
    Run::of(command, &[]).text()
}

/// Each line is a number, 16 tiles and the optimal length.
fn check_fifteen_puzzles(name: &str, goal: &str, count: usize) {
    let Some(file) = data(name) else { return };
    let text = fs::read_to_string(&file).unwrap();
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    let lengths: Vec<&str> = lines.filter_map(|line| line.split_whitespace().last()).collect();
    assert_eq!(lengths.len(), count);
    let line = format!("solve slide:4x4 --to {goal} --columns 2-17 --length");
    assert_eq!(solve_file(&Sandbox::new(), &line, &file), lengths.join("\n"));
}

#[test]
fn princeton_s_boards_up_to_length_50() {
    let Some(folder) = data("algs4") else { return };
    let (sandbox, mut solved) = (Sandbox::new(), 0);
    for file in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        // A name ends with the optimal length, or says that there is none.
        let name = file.file_stem().unwrap().to_str().unwrap();
        let length: i32 =
            if name.contains("unsolvable") { -1 } else { name[name.len() - 2..].parse().unwrap() };
        if length <= 50 {
            let answer = solve_file(&sandbox, "solve slide --length", &file);
            assert_eq!(answer, length.to_string(), "{name}");
            solved += 1;
        }
    }
    assert_eq!(solved, 148);
}

#[test]
fn korf_s_hundred() {
    check_fifteen_puzzles("korf100.txt", "blank-first", 100);
}

#[test]
#[ignore = "slow; run it with --release"]
fn the_seventeen_farthest_fifteen_puzzles() {
    check_fifteen_puzzles("fifteen_depth80.txt", "solved", 17);
}

#[test]
fn sliding_blocks_and_marbles() {
    for (name, puzzle, column, count) in [
        ("klotski.tsv", "klotski", 1, 40),
        ("klotski_more.tsv", "klotski", 1, 412),
        ("rush_hour.txt", "rush-hour", 0, 214),
        ("tilt.tsv", "tilt", 0, 7),
    ] {
        let Some(file) = data(&format!("blocks/{name}")) else { return };
        let text = fs::read_to_string(&file).unwrap();
        let length = |line: &str| {
            line.split_whitespace().nth(column).unwrap().parse::<i32>().unwrap().to_string()
        };
        let lengths = Vec::from_iter(text.lines().map(length));
        assert_eq!(lengths.len(), count);
        assert_eq!(
            solve_file(&Sandbox::new(), &format!("solve {puzzle} --length"), &file),
            lengths.join("\n")
        );
    }
}

#[test]
fn the_states_of_rush_hour_boards() {
    let Some(file) = data("blocks/rush_hour.txt") else { return };
    let sandbox = Sandbox::new();
    for line in fs::read_to_string(file).unwrap().lines() {
        let [_, board, states] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        assert_eq!(
            sandbox.run(&format!("explore rush-hour --from {board} --json")).json()["states"]
                .to_string(),
            states
        );
    }
}
