//! Other solvers: how each is run, and how its output is read.

use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};

use crate::board::{Board, as_lines};
use crate::process::Run;

pub const FIFTEEN_SMALL: &str = "fifteen-small";
pub const FIFTEEN_LARGE: &str = "fifteen-large";
pub const TWENTY_FOUR: &str = "twenty-four";
pub const SLIDY: &str = "slidy";
pub const BFS: &str = "bfs";
pub const TWSEARCH: &str = "twsearch";
pub const VCUBE: &str = "vcube";
pub const PYTHON: &str = "python";
pub const MPIRUN: &str = "mpirun";
pub const PLAIN_EIGHT: &str = "plain-eight";
pub const PLAIN_PERM: &str = "plain-perm";
pub const PLAIN_SLIDE: &str = "plain-slide";
pub const KLOTSKI: &str = "klotski";
pub const RUSH: &str = "rush";
const NAMES: &[&str] = &[
    FIFTEEN_SMALL,
    FIFTEEN_LARGE,
    TWENTY_FOUR,
    SLIDY,
    BFS,
    TWSEARCH,
    VCUBE,
    PYTHON,
    MPIRUN,
    PLAIN_EIGHT,
    PLAIN_PERM,
    PLAIN_SLIDE,
    KLOTSKI,
    RUSH,
];
const LETTERS: [char; 4] = ['D', 'L', 'R', 'U'];

/// `NAME=COMMAND`. The command is a path, or words quoted as a shell would have them.
#[derive(Clone)]
pub struct Peer {
    pub name: String,
    words: Vec<String>,
}

impl FromStr for Peer {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, command) = text.split_once('=').context("write NAME=COMMAND")?;
        ensure!(NAMES.contains(&name), "the peers are {}", NAMES.join(", "));
        let words = match Path::new(command).is_file() {
            true => vec![command.to_owned()],
            false => shlex::split(command).context("a quote is never closed")?,
        };
        ensure!(!words.is_empty(), "the command is empty");
        Ok(Self { name: name.to_owned(), words })
    }
}

impl Peer {
    /// The command, with `argument` in the place of `{}`, or else at the end.
    fn command(&self, argument: &Path) -> Command {
        let mut command = Command::new(&self.words[0]);
        let words = &self.words[1..];
        command
            .args(words.iter().map(|word| if word == "{}" { argument } else { Path::new(word) }));
        if !words.iter().any(|word| word == "{}") {
            command.arg(argument);
        }
        command
    }

    /// Runs it as a Python that has the package, with tables from `cache`.
    pub fn as_python(&self, script: &str, cache: &Path, input: &str) -> Result<Run> {
        Run::of(
            self.command(Path::new("-c")).arg(script).env("PERMUTANT_CACHE", cache),
            input,
            None,
        )
    }

    /// Runs it with no added argument, on `input`.
    pub fn as_filter(&self, args: &[&str], input: &str) -> Result<Run> {
        Run::of(Command::new(&self.words[0]).args(&self.words[1..]).args(args), input, None)
    }

    /// Runs it as slidy. The output that is returned is the length of each solution.
    pub fn as_slidy(&self, boards: &[Board]) -> Result<Run> {
        self.run_slidy(boards, &[], slidy_length)
    }

    /// The same, where the slide of a line of tiles is one move.
    pub fn as_slidy_by_lines(&self, boards: &[Board]) -> Result<Run> {
        self.run_slidy(boards, &["--metric", "mtm"], |moves| moves.matches(LETTERS).count())
    }

    fn run_slidy(&self, boards: &[Board], args: &[&str], length: fn(&str) -> usize) -> Result<Run> {
        let input = as_lines(boards.iter().copied());
        let run = Run::of(self.command(Path::new("solve")).args(args), &input, None)?;
        let lengths = run.output.lines().map(|moves| format!("{}\n", length(moves)));
        Ok(Run { output: lengths.collect(), ..run })
    }

    /// Runs it as a reference program for counting. The output that is returned is the number of
    /// states, and then the diameter.
    pub fn as_bfs(&self, family: &str, cells: usize) -> Result<Run> {
        let run = Run::of(self.command(Path::new(family)).arg(cells.to_string()), "", None)?;
        let (states, diameter) = (figure(&run, " states ")?, figure(&run, " diameter ")?);
        Ok(Run { output: format!("{states}\n{diameter}\n"), ..run })
    }

    /// The command, with `options` before its own words.
    pub fn with_options(&self, options: &[&str], argument: &Path) -> Command {
        let mut peer = self.clone();
        peer.words.splice(1..1, options.iter().map(|&option| option.to_owned()));
        peer.command(argument)
    }

    /// The same peer, with its binary in `folder`.
    pub fn copied_to(&self, folder: &Path) -> Result<Self> {
        let (mut peer, copy) = (self.clone(), folder.join(&self.name));
        std::fs::copy(&self.words[0], &copy)
            .with_context(|| format!("give the path of {}", self.name))?;
        peer.words[0] = copy.display().to_string();
        Ok(peer)
    }

    /// Has it count as twsearch. The output that is returned is the count at each distance.
    pub fn as_twsearch(&self, definition: &Path) -> Result<Run> {
        let run = Run::of(&mut self.with_options(&["-g"], definition), "", None)?;
        Ok(Run { output: twsearch_counts(&run.output), ..run })
    }

    /// Runs it as a reference program, which checks `lengths` against its own.
    pub fn as_reference(&self, boards: &[Board], lengths: &[String]) -> Result<Run> {
        let mut file = tempfile::NamedTempFile::new()?;
        ensure!(
            boards.len() == lengths.len(),
            "{} boards got {} answers",
            boards.len(),
            lengths.len()
        );
        for (index, (board, length)) in (1..).zip(boards.iter().zip(lengths)) {
            writeln!(file, "{index} {} {length}", board.twin().text(" "))?;
        }
        self.check(Run::of(&mut self.command(file.path()), "", None)?, boards.len())
    }

    /// Runs it as a reference program on the boards of `file` that have these indexes.
    pub fn as_reference_on(&self, file: &Path, indexes: &[&str]) -> Result<Run> {
        self.check(Run::of(self.command(file).args(indexes), "", None)?, indexes.len())
    }

    /// A reference program must have solved `count` boards, and dispute no length.
    fn check(&self, run: Run, count: usize) -> Result<Run> {
        let (solved, wrong) = (figure(&run, " n=")?, figure(&run, " wrong=")?);
        let name = &self.name;
        ensure!(solved == count as f64, "{name} solved {solved} of {count} boards");
        ensure!(wrong == 0.0, "{wrong} of {count} answers differ from {name}'s");
        Ok(run)
    }
}

/// A reference program's run, with only the time that it says it spent searching.
pub fn search_part(run: Run) -> Result<Run> {
    Ok(Run { seconds: figure(&run, " total=")?, ..run })
}

/// A reference program's run, with only the time that it says it spent on tables.
pub fn table_part(run: Run) -> Result<Run> {
    Ok(Run { seconds: figure(&run, "tables total ")?, ..run })
}

/// The number after the last `label` in the output.
fn figure(run: &Run, label: &str) -> Result<f64> {
    let rest = run.output.rsplit_once(label).map(|(_, rest)| rest);
    let digits = rest.and_then(|rest| rest.split(|c: char| !c.is_ascii_digit() && c != '.').next());
    let figure = digits.and_then(|digits| digits.parse().ok());
    figure.with_context(|| format!("the peer printed no number after `{}`", label.trim()))
}

/// The counts in lines such as `Dist 2 cnt 18 tot 25`.
fn twsearch_counts(output: &str) -> String {
    let count = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["Dist", _, "cnt", count, ..] if count != "0" => Some(format!("{count}\n")),
        _ => None,
    };
    output.lines().filter_map(count).collect()
}

/// The moves in such as `DLU2L`.
fn slidy_length(moves: &str) -> usize {
    let amounts = moves.split(LETTERS).skip(1);
    amounts.map(|amount| amount.trim().parse().unwrap_or(1)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_last_layer_is_no_distance() {
        let output = "Sizes [3]\nDist 0 cnt 1 tot 1\nDist 1 cnt 6 tot 7\nDist 2 cnt 0 tot 7\n";
        assert_eq!(twsearch_counts(output), "1\n6\n");
    }

    #[test]
    fn amounts_count_as_moves() {
        assert_eq!(["", "DLU2L", "R3 D"].map(slidy_length), [0, 5, 4]);
    }

    #[test]
    fn the_argument_goes_last_unless_it_has_a_place() {
        for (text, expected) in [("slidy=x 'a b'", ["a b", "F"]), ("slidy=x {} 12", ["F", "12"])] {
            let command = text.parse::<Peer>().unwrap().command(Path::new("F"));
            assert!(command.get_args().eq(expected));
        }
        assert!("slidey=x".parse::<Peer>().is_err());
    }

    #[test]
    fn both_times_are_read() {
        let output = "tables total 0.31s\nF n=100 wrong=0 total=1.2500s mean=12.5ms\n".into();
        let run = Run { output, ..Run::default() };
        assert_eq!(table_part(run.clone()).unwrap().seconds, 0.31);
        assert_eq!(search_part(run).unwrap().seconds, 1.25);
        assert!(search_part(Run::default()).is_err());
    }
}
