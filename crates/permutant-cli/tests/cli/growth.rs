//! Published counts of states by distance. The benchmark checks the rows too large for a test.

use std::fs;

use serde_json::{Value, json};

use crate::data::data;
use crate::support::{Sandbox, run, spaced};

const MOST_STATES: u64 = 4_000_000;

/// The fields of each row of a table; none without the data.
fn rows(name: &str) -> Option<Vec<Vec<String>>> {
    let text = fs::read_to_string(data(name)?).unwrap();
    let lines = text.lines().filter(|line| !line.starts_with('#') && !line.is_empty());
    Some(lines.map(|line| line.split_whitespace().map(str::to_owned).collect()).collect())
}

/// The rows for boards of up to 10 cells, each as its size and the numbers that follow it.
fn small_boards(name: &str) -> Option<Vec<(String, Vec<u64>)>> {
    let cells = |size: &str| size.split('x').map(|n| n.parse::<u32>().unwrap()).product::<u32>();
    let small = rows(name)?.into_iter().filter(|row| cells(&row[0]) <= 10);
    let numbers = |row: &[String]| row.iter().map_while(|field| field.parse().ok()).collect();
    Some(small.map(|row| (row[0].clone(), numbers(&row[1..]))).collect())
}

#[test]
fn cayley_graphs_given_as_plain_files() {
    let Some(mut rows) = rows("growth.tsv") else { return };
    rows.retain(|row| row[4].parse::<u64>().unwrap() <= MOST_STATES);
    assert_eq!(rows.len(), 10);
    let sandbox = Sandbox::new();
    for row in rows {
        let [moves, start, counts] = [2, 3, 6].map(|i| row[i].parse::<Value>().unwrap());
        let mut definition = format!("solved = '{}'\n[moves]\n", spaced(start.as_array().unwrap()));
        for (index, sources) in moves.as_array().unwrap().iter().enumerate() {
            definition += &format!("m{index} = {sources}\n");
        }
        sandbox.write("graph.toml", definition);
        let census = sandbox.run("explore graph.toml --json").exits(0).json();
        assert_eq!(census["counts"], counts, "{} {}", row[0], row[1]);
    }
}

#[test]
fn sliding_boards_a_tile_at_a_time() {
    let Some(boards) = small_boards("distances_stm.txt") else { return };
    assert_eq!(boards.len(), 5);
    for (size, numbers) in boards {
        let census = run(&format!("explore slide:{size} --json")).exits(0).json();
        assert_eq!(census["counts"], json!(numbers[1..]), "{size}");
    }
}

#[test]
fn sliding_boards_a_line_at_a_time() {
    let Some(boards) = small_boards("diameters_mtm.txt") else { return };
    assert_eq!(boards.len(), 5);
    for (size, numbers) in boards {
        let census = run(&format!("explore slide:{size} --metric multi --json")).exits(0).json();
        let farthest = census["counts"].as_array().unwrap().last();
        assert_eq!(json!([census["depth"], farthest]), json!(numbers), "{size}");
    }
}
