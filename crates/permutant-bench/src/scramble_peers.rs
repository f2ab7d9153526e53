//! The peers that solve scrambles, and say how long each took.

use std::path::Path;

use anyhow::Result;

use crate::peers::Peer;
use crate::process::Run;

/// A whole run, with what the peer printed of its parts.
pub struct Solved {
    pub whole: Run,
    pub table_seconds: f64,
    /// For each scramble, the length of its solution and the seconds of search.
    pub searches: Vec<(String, f64)>,
}

impl Solved {
    pub fn lengths(&self) -> Vec<String> {
        self.searches.iter().map(|(length, _)| length.clone()).collect()
    }

    /// The run, with only the search time of the scrambles of this length.
    pub fn search_part(&self, length: &str) -> Run {
        let own = self.searches.iter().filter(|search| search.0 == length);
        Run { seconds: own.map(|search| search.1).sum(), ..self.whole.clone() }
    }
}

pub fn twsearch(
    peer: &Peer,
    options: &[&str],
    definition: &Path,
    scrambles: &str,
) -> Result<Solved> {
    let options = [&["-M", "1024", "--nowrite"], options, &["-s"]].concat();
    Ok(read_twsearch(Run::of(&mut peer.with_options(&options, definition), scrambles, None)?))
}

/// It deepens its table in the middle of a search, and counts that as search time.
fn read_twsearch(whole: Run) -> Solved {
    let (mut table_seconds, mut within_search, mut searches) = (0.0, 0.0, Vec::new());
    for line in whole.output.lines() {
        let words: Vec<&str> = line.split_whitespace().collect();
        let after =
            |label| words.windows(2).find(|pair| pair[0] == label).map_or("", |pair| pair[1]);
        let seconds = after("in").parse().unwrap_or(0.0);
        match words.first().copied() {
            Some("Filling") => {
                (table_seconds, within_search) = (table_seconds + seconds, within_search + seconds);
            }
            Some("Solving") => within_search = 0.0,
            Some("Found") if !after("depth").is_empty() => {
                searches.push((after("depth").to_owned(), seconds - within_search))
            }
            _ => {}
        }
    }
    Solved { whole, table_seconds, searches }
}

/// Its lines are a number, the seconds, the length and the moves.
pub fn vcube(peer: &Peer, scrambles: &str) -> Result<Solved> {
    let whole = Run::of(&mut peer.with_options(&[], Path::new("--ordered")), scrambles, None)?;
    let search = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, seconds, length, ..] => Some((length.to_owned(), seconds.parse().ok()?)),
        _ => None,
    };
    Ok(Solved {
        searches: whole.output.lines().filter_map(search).collect(),
        table_seconds: 0.0,
        whole,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filling_is_not_search_time() {
        let output = "Found 7 canonical move states.\nFilling depth 3 val 0 saw 9 (9) in 2 rate 1\nSolving\n\
            Filling depth 4 val 0 saw 9 (9) in 1.5 rate 1\n R U\n\
            Found 1 solution max depth 2 probes 5 nodes 5 in 4 rate 1\n";
        let solved = read_twsearch(Run { output: output.into(), ..Run::default() });
        assert_eq!((solved.table_seconds, solved.searches), (3.5, vec![("2".into(), 2.5)]));
    }
}
