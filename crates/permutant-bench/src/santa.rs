//! The files of Santa 2023, and a replay that shares no code with permutant.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

pub const HEADER: &str = "id,puzzle_type,solution_state,initial_state,num_wildcards\n";

/// For each move, the cell that each cell's new piece comes from.
type Moves = HashMap<String, Vec<usize>>;

pub struct Contest {
    pub problems: Vec<Problem>,
    moves: HashMap<String, Moves>,
}

pub struct Problem {
    /// As in `puzzles.csv`.
    pub line: String,
    pub id: String,
    pub kind: String,
    pub goal: String,
    start: String,
    wildcards: usize,
    pub best_known: usize,
}

impl Contest {
    pub fn read(folder: &Path) -> Result<Self> {
        let rows = |name: &str| -> Result<Vec<String>> {
            let text = std::fs::read_to_string(folder.join(name)).context(name.to_owned())?;
            Ok(text.lines().skip(1).map(str::to_owned).collect())
        };
        let (mut moves, mut best, mut problems) = (HashMap::new(), HashMap::new(), Vec::new());
        for line in rows("puzzle_info.csv")? {
            let (kind, dict) = line.split_once(',').context("a type has no moves")?;
            let dict = dict.trim_matches('"').replace('\'', "\"");
            moves.insert(kind.to_owned(), serde_json::from_str(&dict)?);
        }
        for line in rows("best_known.csv")? {
            let [id, .., length] = line.split(',').collect::<Vec<_>>()[..] else { continue };
            best.insert(id.to_owned(), length.parse()?);
        }
        for line in rows("puzzles.csv")? {
            let fields: Vec<String> = line.split(',').map(str::to_owned).collect();
            let Ok([id, kind, goal, start, wildcards]) = <[String; 5]>::try_from(fields) else {
                bail!("a row of puzzles.csv does not have five fields");
            };
            let best_known = *best.get(&id).context("a puzzle has no best known length")?;
            let wildcards = wildcards.parse()?;
            problems.push(Problem { line, id, kind, goal, start, wildcards, best_known });
        }
        Ok(Self { problems, moves })
    }

    /// The length of `answer`, as a submission has it. An error unless it is a solution.
    pub fn replay(&self, problem: &Problem, answer: &str) -> Result<usize> {
        let moves = self.moves.get(&problem.kind).context("the type is not defined")?;
        let mut state: Vec<&str> = problem.start.split(';').collect();
        let names = answer.split('.').filter(|_| !answer.is_empty());
        for name in names.clone() {
            let forward = name.strip_prefix('-').unwrap_or(name);
            let sources = moves.get(forward).with_context(|| format!("{name} is no move"))?;
            let old = state.clone();
            for (cell, &source) in sources.iter().enumerate() {
                let (to, from) = if forward == name { (cell, source) } else { (source, cell) };
                state[to] = old[from];
            }
        }
        let wrong = problem.goal.split(';').zip(state).filter(|(want, has)| want != has).count();
        ensure!(wrong <= problem.wildcards, "{wrong} cells are wrong at the end");
        Ok(names.count())
    }
}

impl Problem {
    pub fn cells(&self) -> usize {
        self.goal.split(';').count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_solution_passes_the_replay() {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in [
            ("puzzle_info.csv", "puzzle_type,allowed_moves\na,\"{'r': [1, 2, 0]}\"\n".into()),
            ("best_known.csv", "id,puzzle_type,cells,best_known\n4,a,3,1\n".into()),
            ("puzzles.csv", format!("{HEADER}4,a,A;B;C,B;C;A,0\n")),
        ] {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let contest = Contest::read(folder.path()).unwrap();
        let lengths =
            ["-r", "r.r", "r", "", "r'"].map(|a| contest.replay(&contest.problems[0], a).ok());
        assert_eq!(lengths, [Some(1), Some(2), None, None, None]);
    }
}
