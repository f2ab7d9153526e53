//! Graphs to count, and their definition files.

use std::path::Path;

use anyhow::{Context, Result, bail};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

/// The states that some moves reach from a start.
#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    /// For each move and cell, the cell that its new piece comes from, counted from 0.
    pub moves: Vec<Vec<usize>>,
    pub start: Vec<usize>,
}

/// A graph with its published counts by distance.
pub struct Published {
    pub name: String,
    pub graph: Graph,
    pub counts: Vec<u64>,
}

impl Graph {
    pub fn lrx(cells: usize) -> Self {
        let shift = |by: usize| (0..cells).map(|cell| (cell + by) % cells).collect();
        let moves = vec![shift(1), shift(cells - 1), flip(2, cells)];
        Self { moves, start: (0..cells).collect() }
    }

    pub fn pancake(cells: usize) -> Self {
        let moves = (2..=cells).map(|count| flip(count, cells)).collect();
        Self { moves, start: (0..cells).collect() }
    }

    /// The same graph, with its cells in a random order.
    pub fn shuffled(&self, seed: u64) -> Self {
        let mut places: Vec<usize> = (0..self.start.len()).collect();
        places.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        let renumbered = |sources: &Vec<usize>| {
            let mut new = vec![0; places.len()];
            places.iter().zip(sources).for_each(|(&place, &source)| new[place] = places[source]);
            new
        };
        let mut start = vec![0; places.len()];
        places.iter().zip(&self.start).for_each(|(&place, &label)| start[place] = label);
        Self { moves: self.moves.iter().map(renumbered).collect(), start }
    }

    /// A definition file that says nothing of where the graph comes from.
    pub fn definition(&self) -> String {
        let labels: Vec<_> = self.start.iter().map(usize::to_string).collect();
        let moves = self.moves.iter().enumerate().map(|(i, list)| format!("m{i} = {list:?}\n"));
        format!("solved = \"{}\"\n\n[moves]\n{}", labels.join(" "), moves.collect::<String>())
    }
}

fn flip(count: usize, cells: usize) -> Vec<usize> {
    (0..count).rev().chain(count..cells).collect()
}

impl Published {
    pub fn states(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// A row has a family, a size, the moves, the start, the states, the depth and the counts.
    pub fn read(path: &Path) -> Result<Vec<Self>> {
        read_table(path, |fields| {
            let [family, size, moves, start, _, _, counts] = fields else {
                bail!("a row must have 7 fields");
            };
            let (moves, start) = (serde_json::from_str(moves)?, serde_json::from_str(start)?);
            let name = format!("{family} {size}").trim_end_matches(" -").to_owned();
            Ok(Self { name, graph: Graph { moves, start }, counts: serde_json::from_str(counts)? })
        })
    }
}

/// Reads each line that is not empty or a comment from its fields.
pub fn read_table<T>(path: &Path, read: impl Fn(&[&str]) -> Result<T>) -> Result<Vec<T>> {
    let text = std::fs::read_to_string(path).with_context(|| path.display().to_string())?;
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
    let row = |(number, line): (usize, &str)| {
        let fields: Vec<_> = line.split_whitespace().collect();
        read(&fields).with_context(|| format!("{}, line {number}", path.display()))
    };
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).map(row).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_definition_has_no_name() {
        let expected =
            "solved = \"0 1 2\"\n\n[moves]\nm0 = [1, 2, 0]\nm1 = [2, 0, 1]\nm2 = [1, 0, 2]\n";
        assert_eq!(Graph::lrx(3).definition(), expected);
    }

    #[test]
    fn shuffled_moves_carry_the_same_pieces() {
        let (plain, shuffled) = (Graph::pancake(7), Graph::pancake(7).shuffled(1));
        assert_ne!(plain, shuffled);
        for (before, after) in plain.moves.iter().zip(&shuffled.moves) {
            for (cell, &label) in shuffled.start.iter().enumerate() {
                assert_eq!(shuffled.start[after[cell]], before[label]);
            }
        }
    }
}
